"""A table's cells, with what their files say of them, and a row as a block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from askance._chunk import Cell, Span
from askance._formats.blocks import Block
from askance._text.clean import one_line
from askance._text.identifiers import identifiers

_WIDEST_SPAN = 100

_DEFINITION = re.compile(r"(\S+?)(?::\s+|\s{2,}|\t| [-–—=] )(\S.*)")


class Label(str):
    """A cell that its file sets off from others: in bold, shaded, or as a header cell."""


class Spanned(str):
    """A cell's text again, in a further column that the cell covers."""


def spanning(text: str, columns: int) -> list[str]:
    return [text, *[Spanned(text)] * (min(columns, _WIDEST_SPAN) - 1)]


def tidied(cell: str) -> str:
    return type(cell)(one_line(cell))


def own_cells(row: list[str]) -> list[str]:
    return [cell for cell in row if cell and not isinstance(cell, Spanned)]


def distinct_cells(row: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(cell for cell in row if cell))


def has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)


def headless_row(row: list[str]) -> Block:
    values = own_cells(row)
    if ":" in values[1:-1]:  # a data sheet gives the colon a column
        at = values.index(":", 1)
        return row_block([(" ".join(values[:at]), "; ".join(values[at + 1 :]))])
    if len(values) == 2 and values[0].rstrip(":"):
        return row_block([(values[0].removesuffix(":"), values[1])])
    return row_block(("", value) for value in values)


def row_block(pairs: Iterable[tuple[str, str]], *, is_aligned: bool = False) -> Block:
    """It `is_aligned` if there is a pair for each column of its table."""
    text, cells = "", []
    for column, (header, value) in enumerate(pairs):
        if value:
            text += ("; " if text else "") + (f"{header}: " if header else "")
            place = Span(len(text), len(text) + len(value))
            cells.append(Cell(str(header), place, column if is_aligned else None))
            text += value
    return Block("row", text, cells=tuple(cells))


def with_records_as_rows(blocks: list[Block]) -> list[Block]:
    """A list of codes set as plain lines is a table in all but name, and its lines are easily confused."""
    return [part for block in blocks for part in _rows_or_whole(block)]


def _rows_or_whole(block: Block) -> Iterator[Block]:
    lines = [_DEFINITION.fullmatch(line) for line in block.text.split("\n")] if block.kind == "prose" else []
    records = [line for line in lines if line and identifiers(line[1])]
    if len(records) < max(len(lines), 2):
        yield block
        return
    for record in records:
        cells = (Cell("", Span(*record.span(1))), Cell(record[1], Span(*record.span(2))))
        yield replace(block, kind="row", text=record[0], cells=cells)
