"""A table becomes one block for each row, and each value keeps its header beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from askance._formats.blocks import WARNING, Block, UnreadableError
from askance._formats.forms import form_blocks
from askance._formats.headers import LONGEST_HEADER, Header, split_header
from askance._formats.rows import Label, Spanned, distinct_cells, headless_row, own_cells, row_block, tidied

MOST_COLUMNS = 16_384  # as in Excel

_LONGEST_REPEAT = 80  # characters of a cell that are given again under each header that it spans


def table_blocks(table: Iterable[Sequence[str]], *, header: Header = "unknown") -> list[Block]:
    """`header` is what the format knows of the first full row. Unless it is marked, a heuristic decides."""
    rows = [row for row in (list(map(tidied, row)) for row in table) if any(row)]
    if any(len(row) > MOST_COLUMNS for row in rows):
        raise UnreadableError(f"it has a table of more than {MOST_COLUMNS:,} columns; turn them into rows")
    if len(rows) == 1 and WARNING.match(
        boxed := " ".join(distinct_cells(rows[0]))
    ):  # it belongs with its procedure
        return [Block("prose", boxed)]
    if form := form_blocks(rows, has_header=header == "marked"):
        return form
    preamble, names, body = split_header(rows, header)
    blocks = [Block("prose", " | ".join(distinct_cells(row))) for row in preamble]
    if names is None:
        return blocks + [headless_row(row) for row in body]
    filled = {at for row in body for at, cell in enumerate(row) if cell}
    never_filled = [name for at, name in enumerate(names) if name and at not in filled]
    blocks += [Block("prose", " | ".join(never_filled))] if never_filled else []
    section = None
    for row in body:
        section = row[0] if _names_section(row) else section
        blocks.append(
            replace(row_block(_under(names, row), is_aligned=True), caption=section and str(section))
        )
    return blocks


def _names_section(row: list[str]) -> bool:
    """A heuristic: a title alone in its row, set off or across the table, holds for the rows below it."""
    if len(row) < 3 or own_cells(row) != row[:1] or len(row[0]) > LONGEST_HEADER:
        return False
    return isinstance(row[0], Label) or (_is_across(row) and row[0][0].isupper() and row[0][-1] != ".")


def _is_across(row: list[str]) -> bool:
    return len(row) > 1 and all(isinstance(cell, Spanned) for cell in row[1:])


def _under(names: list[str], row: list[str]) -> list[tuple[str, str]]:
    """A value belongs to each column that it covers. A row's own name is given once."""
    if _is_across(row):
        return [("", row[0])]
    pairs: list[tuple[str, str]] = []
    origin = 0
    for name, cell in zip_longest(names[: len(row)], row, fillvalue=""):
        if not isinstance(cell, Spanned) or not pairs:
            pairs.append((name, cell))
            origin = len(pairs) - 1
        elif not origin or not name or name == names[len(pairs) - 1]:
            pairs.append((name, ""))
        elif len(cell) <= _LONGEST_REPEAT:
            pairs.append((name, cell))
        else:
            pairs[origin] = f"{pairs[origin][0]}, {name}", cell
            pairs.append((name, ""))
    return pairs
