"""Finds tables among a page's lines: a line with wide gaps, and those after it that keep to its columns."""

import re
from dataclasses import dataclass
from itertools import pairwise, product

from askance._formats.blocks import ITEM_MARKER
from askance._formats.pdf_lines import Line, Segment

_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d+)*\.?")
_LONGEST_FIGURE = 16  # characters
_ROW_GAP = 3.5  # in ems
_WRAP_GAP = 1.5
_MISALIGNMENT = 0.3


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    stop: int  # the position of the first line after it


def table_at(page: list[Line], start: int) -> Table | None:
    header = page[start]
    if len(header.segments) < 2 or _is_only_marked(header):
        return None
    rows = _rows(page, start)
    while len(rows) > 1 and len({column for line in rows[-1] for column in _columns(header, line)}) < 2:
        rows.pop()  # the prose after a table can pass for a first cell
    pairs = list(pairwise(row[0] for row in rows))
    if not pairs or sum(_are_aligned(*pair) for pair in pairs) < len(pairs) / 2:
        return None
    return Table([_cells(header, row) for row in rows], start + sum(map(len, rows)))


def continues_table(header: Line, first: Line) -> bool:
    """Whether a table that opens a page with `first` is the rest of the one with this header."""
    is_alike = len(first.segments) == len(header.segments) and _fits(header, first)
    return is_alike and first.text != header.text and not first.is_bold


def _is_only_marked(line: Line) -> bool:
    """The gap after a bullet, a step's number or a heading's number makes no column."""
    first, marker = line.segments[0].text, ITEM_MARKER.match(line.text)
    is_bullet = len(first) == 1 and not first.isupper() and not first.isdigit() and first != "#"
    is_section = line.is_bold and _SECTION_NUMBER.fullmatch(first) is not None
    return is_bullet or is_section or (marker is not None and marker[0].strip() == first)


def _rows(page: list[Line], start: int) -> list[list[Line]]:
    """Word processors write a whole cell before the next, so a row's lines may go down and up again."""
    header = page[start]
    rows = [[header]]
    for line in page[start + 1 :]:
        row, first_column = rows[-1], _columns(header, line)[0]
        gap = line.ems_below(min(row, key=lambda earlier: earlier.bottom))
        if not _fits(header, line) or gap > _ROW_GAP or line.ems_below(row[0]) < -_ROW_GAP:
            break
        last_column = _columns(header, row[-1])[-1]
        wraps = first_column > 0 and (len(line.segments) == 1 or line.text[0].islower())
        if gap < _WRAP_GAP and (first_column >= last_column or wraps):
            row.append(line)
        elif gap > 0.6:
            rows.append([line])
        else:
            break
    return rows


def _cells(header: Line, row: list[Line]) -> list[str]:
    cells: list[list[str]] = [[] for _ in header.segments]
    for line in row:
        for segment, column in zip(line.segments, _columns(header, line), strict=True):
            cells[column].append(segment.text)
    return [" ".join(parts) for parts in cells]


def _columns(header: Line, line: Line) -> list[int]:
    """For each segment of the line, the header's column that it overlaps most or is nearest to."""

    def overlap(segment: Segment, column: Segment) -> float:
        return min(segment.right, column.right) - max(segment.left, column.left)

    numbers = range(len(header.segments))
    return [max(numbers, key=lambda at: overlap(segment, header.segments[at])) for segment in line.segments]


def _fits(header: Line, line: Line) -> bool:
    columns = _columns(header, line)
    lefts = [float("-inf"), *(column.right for column in header.segments)]
    rights = [*(column.left for column in header.segments[1:]), float("inf")]
    return len(set(columns)) == len(columns) and all(
        lefts[at] <= segment.left and segment.right <= rights[at]
        for segment, at in zip(line.segments, columns, strict=True)
    )


def _are_aligned(above: Line, line: Line) -> bool:
    """Two lines of justified prose may each have a wide gap, but hardly in the same place."""
    offsets = [line.size]
    for upper, lower in product(above.segments[1:], line.segments[1:]):
        left, right = upper.left - lower.left, upper.right - lower.right
        # Only figures are set flush right, and all justified prose ends at one margin.
        offsets += [left, (left + right) / 2, *([right] if len(lower.text) <= _LONGEST_FIGURE else [])]
    return min(map(abs, offsets)) < _MISALIGNMENT * line.size
