"""Heuristics that tell a table's header, of one row or several, from its title and its body."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import median_low
from typing import Literal

from askance._formats.rows import Label, Spanned, distinct_cells, has_digit, own_cells
from askance._text.quantities import unit_of_column

Header = Literal["marked", "usual", "unknown"]
Rows = list[list[str]]

LONGEST_HEADER = 50  # characters

_MOST_LAYERS = 5
_NAMED_SHARE = 0.5  # of the values, below which a first row is no header
# A year, or the "$000" of an account, may head a column.
_QUANTITY = re.compile(r"(?!(?:1[89]|20)\d\d\b(?![.,]\d)|\D*000s?\W*$)\W{0,4}\d[\d.,]*\s?\S{0,5}")


def split_header(rows: Rows, header: Header) -> tuple[Rows, list[str] | None, Rows]:
    """The rows above the header, the columns' names if there are any, and the body."""
    if layers := _layers(rows):
        return rows[: layers.start], _joined(rows[layers.start : layers.stop]), rows[layers.stop :]
    first = _end_of_preamble(rows)
    first -= first > 0 and _groups_columns(rows[first - 1 : first + 2])
    preamble, rows = rows[:first], rows[first:]
    if len(rows) < 2 or not (header == "marked" or _looks_like_header(rows, header == "usual")):
        return preamble, None, rows
    names, *body = rows
    if len(body) > 1 and (
        _gives_units(body[0]) or _continues_header(names, body[0]) or _groups_columns(rows[:3])
    ):
        return preamble, _joined([names, body[0]]), body[1:]
    return preamble, _joined([names]), body


def _layers(rows: Rows) -> range | None:
    """As in a report: two rows or more that leave the corner empty, above named rows of figures."""
    start = next((at for at, row in enumerate(rows) if len(distinct_cells(row)) > 1), len(rows))
    start -= start > 0 and not rows[start - 1][0] and _has_namesakes(rows[start : start + 1])
    stop = start
    for row in rows[start : start + _MOST_LAYERS]:
        has_figures = any(map(_QUANTITY.fullmatch, row[1:]))
        corners = {each[0] for each in rows[start:stop]} - {"", row[0]}
        completes = stop == start or (not corners and _has_namesakes(rows[start:stop]))
        is_aside = stop > start and not _is_scale(row) and sum(map(bool, row)) == 1 < len(row) - 2
        if not any(row[1:]) or (has_figures and row[0]) or ((row[0] or is_aside) and not completes):
            break
        stop += 1
    is_above_figures = any(row[0] and any(map(_QUANTITY.fullmatch, row[1:])) for row in rows[stop : stop + 4])
    has_header = stop - start > 1 and not (rows[start][0] and any(map(_QUANTITY.fullmatch, rows[start + 1])))
    return range(start, stop) if has_header and is_above_figures else None


def _has_namesakes(layers: Rows) -> bool:
    """Whether these rows leave two columns with one name."""
    names = _joined(layers)[1:]
    return len(set(names) - {""}) < len(names)


def _end_of_preamble(rows: Rows) -> int:
    """A title or a date above the header fills one cell, or far fewer than the rows below."""
    usual = median_low(sum(map(bool, row)) for row in rows) if rows else 0
    for number, row in enumerate(rows):
        is_title = len(distinct_cells(row)) == 1 and (bool(row[0]) or len(row) > 2)
        if not is_title and sum(map(bool, row)) > usual / 2:
            return number
    return len(rows)


def _looks_like_header(rows: Rows, is_usual: bool) -> bool:
    first = distinct_cells(rows[0])
    if any(map(_QUANTITY.fullmatch, first)) and not (is_usual and _names_figures(rows)):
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
    if max(map(len, first)) > LONGEST_HEADER:
        return False
    if max(len(distinct_cells(row)) for row in rows) > 2:
        return True
    # Two columns are as often a list of properties, unless the first row stands out.
    return not has_digit("".join(first)) and all(has_digit("".join(row)) for row in rows[1:4])


def _names_figures(rows: Rows) -> bool:
    """Whether some column has words above nothing but figures, or the corner alone is empty."""
    columns = list(zip_longest(*rows[:6], fillvalue=""))
    if not columns[0][0]:
        return all(columns[0][1:])
    return any(top and not has_digit(top) and all(map(_QUANTITY.fullmatch, rest)) for top, *rest in columns)


def _are_alike_figures(upper: str, lower: str) -> bool:
    """Such as two ranges or two dates. A year has no sign between its digits."""
    form = re.sub(r"\d+", "0", upper)
    return form.count("0") > 1 and not any(map(str.isalpha, form)) and form == re.sub(r"\d+", "0", lower)


def _gives_units(row: list[str]) -> bool:
    units = [cell.strip("()[]-") for cell in row]
    return not units[0] and all(unit_of_column(f"({unit})") for unit in units if unit)


def _is_scale(row: list[str]) -> bool:
    """A lone "(in millions)" holds for every column, wherever it stands."""
    notes = [cell for cell in row[1:] if cell]
    return len(notes) == 1 and bool(re.match(r"\(|.*\b[Ii]n \w+s\b", notes[0]))


def _continues_header(header: list[str], row: list[str]) -> bool:
    has_spans = len(distinct_cells(header)) < len(header)
    return has_spans and row[0] in ("", header[0]) and not any(map(_QUANTITY.fullmatch, row))


def _groups_columns(rows: Rows) -> bool:
    """Names that span several columns, above the columns' own names, above figures."""
    if len(rows) < 3 or [any(map(_QUANTITY.fullmatch, row)) for row in rows] != [False, False, True]:
        return False
    upper, lower, _ = rows
    is_merged = any(left == right != "" for left, right in pairwise(upper))
    has_gap = any(below and not above for above, below in zip_longest(upper[1:], lower[1:]))
    names_repeat = len(distinct_cells(lower)) < sum(map(bool, lower))
    return len(distinct_cells(upper)) > 1 and (is_merged or (has_gap and (names_repeat or all(lower))))


def _joined(layers: Rows) -> list[str]:
    width = max(map(len, layers), default=0)
    layers = [[cell.removesuffix(":") for cell in row] + [""] * (width - len(row)) for row in layers]
    below = [[row for row in layers[at + 1 :] if not _is_scale(row)] for at in range(len(layers))]
    spread = [_spread(row, below[at], is_first=not at) for at, row in enumerate(layers)]
    return [" ".join(distinct_cells(column)) for column in zip(*spread, strict=True)]


def _spread(row: list[str], below: Sequence[list[str]], *, is_first: bool) -> list[str]:
    """A group's name, given to each of its columns. It may stand over the first or the middle one."""
    if not is_first and _gives_units(row):
        return [f"({unit})" if (unit := cell.strip("()[]-")) else "" for cell in row]
    groups, width = [cell for cell in row[1:] if cell], len(row) - 1
    if not is_first and _is_scale(row):
        return [row[0], *groups * width]
    named = [at for at in range(1, len(row)) if any(each[at] for each in below)]
    size = len(named) // max(len(groups), 1)
    blocks = [named[at : at + size] for at in range(0, len(named), size)] if size else []
    found = [[row[at] for at in block if row[at]] for block in blocks]
    names = {tuple(each[at] for each in below for at in block) for block in blocks}
    if len(names) == 1 and len(found) > 1 and found == [[group] for group in groups]:
        own = {at: group for block, group in zip(blocks, groups, strict=True) for at in block}
        return [own.get(at, cell) for at, cell in enumerate(row)]
    spread = row[:1]
    for at, cell in enumerate(row[1:], 1):
        spread.append(cell or (spread[-1] if at in named and (at > 1 or below[0][0]) else ""))
    return spread
