"""A table becomes one block for each row, and each value keeps its header beside it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from askance._chunk import SECTION_SEPARATOR
from askance._formats.blocks import WARNING, Block, UnreadableError
from askance._formats.headers import LONGEST_HEADER, Header, split_header
from askance._formats.rows import (
    Label,
    Spanned,
    distinct_cells,
    has_digit,
    headless_row,
    own_cells,
    row_block,
    tidied,
)

MOST_COLUMNS = 16_384  # as in Excel

_LONGEST_REPEAT = 80  # characters of a cell that are given again under each header that it spans

_LONGEST_FORM = 12  # rows, if nothing but its words shows it to be one

_NUMBERED = re.compile(r"(?:Table|Tab\.|Exhibit|Schedule) [A-Z]?\d")
_LONGEST_CAPTION_WORDS = 16


def table_blocks(table: Iterable[Sequence[str]], *, header: Header = "unknown") -> list[Block]:
    """`header` is what the format knows of the first full row. Unless it is marked, a heuristic decides."""
    rows = [row for row in (list(map(tidied, row)) for row in table) if any(row)]
    if any(len(row) > MOST_COLUMNS for row in rows):
        raise UnreadableError(f"it has a table of more than {MOST_COLUMNS:,} columns; turn them into rows")
    if len(rows) == 1 and WARNING.match(
        boxed := " ".join(distinct_cells(rows[0]))
    ):  # it belongs with its procedure
        return [Block("prose", boxed)]
    if form := _form_blocks(rows, has_header=header == "marked"):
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


def _form_blocks(rows: list[list[str]], *, has_header: bool) -> list[Block] | None:
    """A heuristic: labels and values are pairs. What `has_header` needs colons or emphasis to be a form."""
    if not has_header and _is_plain_form(rows):
        rows = [[cell if at % 2 else Label(cell) for at, cell in enumerate(row)] for row in rows]
    return [block for row in rows for block in _form_row(row)] if _is_form(rows) else None


def _is_form(rows: list[list[str]]) -> bool:
    """Labels and values alternate along most rows, the first among them."""
    records = [row for row in rows if len(own_cells(row)) > 1]
    if not records or not _pairs(records[0]):
        return False
    return sum(bool(_pairs(row)) for row in records) > len(records) * 2 / 3


def _is_plain_form(rows: list[list[str]]) -> bool:
    """With no emphasis: every other column has names, and the rest have mixed values."""
    if not 1 < len(rows) <= _LONGEST_FORM or {len(row) for row in rows} not in ({4}, {6}):
        return False
    labels = [cell for row in rows for cell in row[::2] if cell]
    if len(set(labels)) < len(labels) or any(map(has_digit, labels)) or not any(map(has_digit, rows[0])):
        return False
    forms = [
        {re.sub(r"[^\W\d]+", "a", re.sub(r"[\d.,]+", "0", row[at])) for row in rows[1:]}
        for at in range(1, len(rows[0]), 2)
    ]
    return all(len(each) > 1 and not each <= {"", "0", "-0", "-"} for each in forms)


def _pairs(row: list[str]) -> list[tuple[str, str]]:
    """Empty unless each value follows a label. A label with nothing beside it is a field left blank."""
    cells = [cell for cell in row if not isinstance(cell, Spanned)]
    has_colons = any(cell.endswith(":") for cell in cells)
    pairs: list[tuple[str, str]] = []
    for before, cell in pairwise(["", *cells]):
        is_label = cell.endswith(":") if has_colons else isinstance(cell, Label)
        is_awaited = bool(pairs) and not pairs[-1][1]
        if not cell:
            continue
        if is_label and not (is_awaited and before) and cell != ":":
            pairs.append((cell.removesuffix(":").strip(), ""))
        elif is_awaited and not is_label:
            pairs[-1] = pairs[-1][0], cell
        else:
            return []
    return pairs if any(value for _, value in pairs) else []


def _form_row(row: list[str]) -> list[Block]:
    if len(own_cells(row)) == 1:
        return [Block("prose", str(own_cells(row)[0]))]
    if len(own_cells(row)) == 2 and WARNING.match(
        boxed := ": ".join(cell.rstrip(":") for cell in own_cells(row))
    ):
        return [Block("prose", boxed)]
    pairs = [(label, value) if value else ("", f"{label}:") for label, value in _pairs(row)]
    return [row_block([pair]) for pair in pairs] or [headless_row(row)]


def with_captions(blocks: list[Block]) -> Iterator[Block]:
    """A heuristic: a short line just above a table may be all that tells its rows from another table's."""
    caption = None
    for block in blocks:
        if block.kind == "row":
            yield replace(
                block, caption=SECTION_SEPARATOR.join(filter(None, (caption, block.caption))) or None
            )
        else:
            caption = block.text.removesuffix(":") if _is_caption(block) else None
            yield block


def _is_caption(block: Block) -> bool:
    if block.kind != "prose" or block.caption or "\n" in block.text or WARNING.match(block.text):
        return False
    is_sentence = block.text.endswith((".", "!", "?")) and not _NUMBERED.match(block.text)
    return not is_sentence and len(block.text.split()) <= _LONGEST_CAPTION_WORDS
