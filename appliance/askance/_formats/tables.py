"""A table becomes one block for each row, and each value keeps its header beside it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from statistics import median_low
from typing import Literal

from askance._formats.blocks import WARNING, Block, UnreadableError
from askance._formats.forms import form_blocks
from askance._formats.rows import Label, Spanned, has_digit, headless_row, own_cells, row_block, tidied
from askance._text.quantities import unit_of_column

Header = Literal["marked", "usual", "unknown"]

MOST_COLUMNS = 16_384  # as in Excel

_LONGEST_HEADER = 50
_LONGEST_REPEAT = 80  # characters of a cell that are given again under each header that it spans
_NAMED_SHARE = 0.5  # of the values, below which a first row is no header
_QUANTITY = re.compile(r"(?!(?:19|20)\d\d$)[^\w\s]?\s?\d[\d.,]*\s?\S{0,5}")  # a year may head a column


def table_blocks(table: Iterable[Sequence[str]], *, header: Header = "unknown") -> list[Block]:
    """`header` is what the format knows of the first full row. Unless it is marked, a heuristic decides."""
    rows = [row for row in (list(map(tidied, row)) for row in table) if any(row)]
    if any(len(row) > MOST_COLUMNS for row in rows):
        raise UnreadableError(f"it has a table of more than {MOST_COLUMNS:,} columns; turn them into rows")
    if len(rows) == 1 and WARNING.match(boxed := " ".join(_filled(rows[0]))):  # it belongs with its procedure
        return [Block("prose", boxed)]
    if form := form_blocks(rows, has_header=header == "marked"):
        return form
    first = _end_of_preamble(rows)
    first -= first > 0 and _groups_columns(rows[first - 1 : first + 2])
    blocks = [Block("prose", " | ".join(_filled(row))) for row in rows[:first]]
    rows = rows[first:]
    if len(rows) < 2 or not (header == "marked" or _looks_like_header(rows, header == "usual")):
        return blocks + [headless_row(row) for row in rows]
    names, *body = rows
    names = [name.removesuffix(":") for name in names]
    if len(body) > 1 and _gives_units(body[0]):
        units = [cell.strip("()[]-") for cell in body.pop(0)]
        names = [
            f"{name} ({unit})" if unit else name for name, unit in zip_longest(names, units, fillvalue="")
        ]
    elif len(body) > 1 and (_continues_header(names, body[0]) or _groups_columns(rows[:3])):
        names = _joined(names, body.pop(0))
    filled = {at for row in body for at, cell in enumerate(row) if cell}
    never_filled = [name for at, name in enumerate(names) if name and at not in filled]
    blocks += [Block("prose", " | ".join(never_filled))] if never_filled else []
    section = None
    for row in body:
        section = row[0] if _names_section(row) else section
        blocks.append(replace(row_block(_under(names, row)), caption=section and str(section)))
    return blocks


def _names_section(row: list[str]) -> bool:
    """A heuristic: a title alone in its row, set off or across the table, holds for the rows below it."""
    if len(row) < 3 or own_cells(row) != row[:1] or len(row[0]) > _LONGEST_HEADER:
        return False
    return isinstance(row[0], Label) or (_is_across(row) and row[0][0].isupper() and row[0][-1] != ".")


def _is_across(row: list[str]) -> bool:
    return len(row) > 1 and all(isinstance(cell, Spanned) for cell in row[1:])


def _filled(row: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(cell for cell in row if cell))


def _end_of_preamble(rows: list[list[str]]) -> int:
    """A title or a date above the header fills one cell, or far fewer than the rows below."""
    usual = median_low(sum(map(bool, row)) for row in rows) if rows else 0
    for number, row in enumerate(rows):
        is_title = len(_filled(row)) == 1 and (bool(row[0]) or len(row) > 2)
        if not is_title and sum(map(bool, row)) > usual / 2:
            return number
    return len(rows)


def _looks_like_header(rows: list[list[str]], is_usual: bool) -> bool:
    first = _filled(rows[0])
    if any(_QUANTITY.fullmatch(cell) for cell in first):
        return False
    if not is_usual and any(_are_alike_figures(*pair) for pair in zip(rows[0], rows[1], strict=False)):
        return False
    width = len(rows[0])
    stub = rows[0].index(first[0])  # the columns of the rows' names often have none
    own = (at for row in rows[1:] for at, cell in enumerate(row) if cell and not isinstance(cell, Spanned))
    values = [at for at in own if at >= stub]
    named = sum(at < width and bool(rows[0][at]) for at in values)
    has_second_row = _continues_header(rows[0], rows[1]) or _groups_columns(rows[:3])
    if named < _NAMED_SHARE * len(values) and not has_second_row:
        return False
    are_set_off = [all(isinstance(cell, Label) for cell in own_cells(row)) for row in rows[:2]]
    if is_usual or are_set_off == [True, False]:
        return True
    if max(map(len, first)) > _LONGEST_HEADER:
        return False
    if max(len(_filled(row)) for row in rows) > 2:
        return True
    # Two columns are as often a list of properties, unless the first row stands out.
    return not has_digit("".join(first)) and all(has_digit("".join(row)) for row in rows[1:4])


def _are_alike_figures(upper: str, lower: str) -> bool:
    """Such as two ranges or two dates. A year has no sign between its digits."""
    form = re.sub(r"\d+", "0", upper)
    return form.count("0") > 1 and not any(map(str.isalpha, form)) and form == re.sub(r"\d+", "0", lower)


def _gives_units(row: list[str]) -> bool:
    units = [cell.strip("()[]-") for cell in row]
    return not units[0] and all(unit_of_column(f"({unit})") for unit in units if unit)


def _continues_header(header: list[str], row: list[str]) -> bool:
    has_spans = len(_filled(header)) < len(header)
    return has_spans and row[0] in ("", header[0]) and not any(_QUANTITY.fullmatch(cell) for cell in row)


def _groups_columns(rows: list[list[str]]) -> bool:
    """A heuristic: names that span several columns, above the columns' own names, above figures."""
    if len(rows) < 3 or [any(map(_QUANTITY.fullmatch, row)) for row in rows] != [False, False, True]:
        return False
    upper, lower, _ = rows
    is_merged = any(left == right != "" for left, right in pairwise(upper))
    has_gap = any(below and not above for above, below in zip_longest(upper[1:], lower[1:]))
    names_repeat = len(_filled(lower)) < sum(map(bool, lower))
    return len(_filled(upper)) > 1 and (is_merged or (has_gap and (names_repeat or all(lower))))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    header, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or (group if below else "")
        header.append(" ".join(_filled([group, below])))
    return header


def _under(names: list[str], row: list[str]) -> list[tuple[str, str]]:
    """A value belongs to each column that it covers. A row's own name is given once."""
    if _is_across(row):
        return [("", row[0])]
    pairs: list[tuple[str, str]] = []
    for name, cell in zip_longest(names[: len(row)], row, fillvalue=""):
        if not isinstance(cell, Spanned) or not pairs:
            pairs.append((name, cell))
        elif len(pairs) > 1 and name not in ("", pairs[-1][0]):
            is_short = len(cell) <= _LONGEST_REPEAT
            pairs.append((name, cell) if is_short else (f"{pairs.pop()[0]}, {name}", cell))
    return pairs
