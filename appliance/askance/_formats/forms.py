"""Heuristics for a grid of labels and values, which is pairs and has no header."""

import re
from itertools import pairwise

from askance._formats.blocks import WARNING, Block
from askance._formats.rows import Label, Spanned, has_digit, headless_row, own_cells, row_block

_LONGEST_FORM = 12  # rows, if nothing but its words shows it to be one


def form_blocks(rows: list[list[str]], *, has_header: bool) -> list[Block] | None:
    """None if it is no form. What `has_header` needs colons or emphasis to be one."""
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
