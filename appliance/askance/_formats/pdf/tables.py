"""Heuristics for tables without rules: a line with wide gaps, and those after it that keep to its columns."""

import re
from dataclasses import replace
from itertools import pairwise, product

from askance._formats.blocks import CLAUSE_NUMBER, ITEM_MARKER
from askance._formats.pdf.lines import FIGURE, Line, Segment, Table, run_on
from askance._formats.rows import Label, spanning

_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d+)*\.?")
_LONGEST_FIGURE = 16  # characters
_SHORTEST_CLAUSE = 6  # words
_ROW_GAP = 3.5  # in ems
_ASIDE_GAP = 2.2
_WRAP_GAP = 1.5
_MISALIGNMENT = 0.3
_PADDING = 1.12  # rows that are this many times further apart than lines are told by that


def table_at(lines: list[Line], start: int, carried: Table | None) -> tuple[Table, int] | None:
    """The table that begins here, and where it stops. It may be the rest of the `carried` one."""
    first = lines[start]
    if first.table:
        return _continued(carried, first.table), start + 1
    if len(first.segments) < 2 or _is_only_marked(first):
        return None
    if carried and _fits(carried.columns, first) and not first.is_bold:
        rows = _rows(carried.columns, lines, start)
        cells = [_cells(carried.columns, row) for row in rows]
        body = cells[1:] if cells[0] == carried.rows[0] else cells
        if len(first.segments) == len(carried.columns) or len(rows) > 1:
            return replace(carried, rows=[carried.rows[0], *body]), start + sum(map(len, rows))
    columns = _header(first, lines[start + 1 : start + 3])
    rows = _rows(columns, lines, start)
    pairs = list(
        pairwise(max(row, key=lambda line: len(line.segments)) for row in rows if _fits(columns, row[0]))
    )
    if not pairs or sum(_are_aligned(*pair) for pair in pairs) < len(pairs) / 2:
        return None
    is_marked = first.is_bold and not all(row[0].is_bold for row in rows)
    table = Table([_cells(columns, row) for row in rows], columns, is_marked)
    return _continued(carried, table), start + sum(map(len, rows))


def _continued(carried: Table | None, table: Table) -> Table:
    """The table under the header of the `carried` one, if it has its columns and no header of its own."""
    if not carried or len(carried.columns) != len(table.columns) or table.has_marked_header:
        return table
    shift = table.columns[0].left - carried.columns[0].left  # facing pages have different margins
    is_alike = all(
        new.left < old.right + shift and old.left + shift < new.right
        for old, new in zip(carried.columns, table.columns, strict=True)
    )
    if not is_alike or table.rows[0] == carried.rows[0]:
        return table
    return Table([carried.rows[0], *table.rows], table.columns, carried.has_marked_header)


def _header(first: Line, following: list[Line]) -> list[Segment]:
    """The column of the rows' names often has no name itself."""
    for line in following:
        if len(line.segments) == len(first.segments) + 1 and line.segments[0].right < first.left:
            return [line.segments[0], *first.segments]
        if len(line.segments) > 1:  # else it may name a section of the table
            break
    return first.segments


def _is_only_marked(line: Line) -> bool:
    """The gap after a bullet, or after the number of a step, clause or heading, makes no column."""
    first, marker = line.segments[0].text, ITEM_MARKER.match(line.text) or _clause(line)
    is_bullet = len(first) == 1 and not first.isupper() and not first.isdigit() and first != "#"
    is_section = line.is_bold and _SECTION_NUMBER.fullmatch(first) is not None
    is_marked = is_bullet or is_section or (marker is not None and marker[0].strip() == first)
    return is_marked and (len(line.segments) == 2 or not first[0].isalnum())


def _clause(line: Line) -> re.Match[str] | None:
    """A version or a price may look like a clause's number, but no sentence follows it."""
    return (
        CLAUSE_NUMBER.match(line.text)
        if len(line.text.split()) > _SHORTEST_CLAUSE or line.text.endswith((":", "."))
        else None
    )


def _rows(columns: list[Segment], lines: list[Line], start: int) -> list[list[Line]]:
    stop = start + 1
    while stop < len(lines) and (
        _goes_on(columns, *lines[stop - 1 : stop + 1]) or _interrupts(columns, lines[stop - 1 : stop + 2])
    ):
        stop += 1
    gaps = [line.ems_below(above) for above, line in pairwise(lines[start:stop])]
    tight = _PADDING * min((gap for gap in gaps if gap > 0.9), default=_WRAP_GAP)
    is_padded = sum(gap > tight for gap in gaps[1:]) > len(gaps) / 8
    rows = [[lines[start]]]
    for line, gap in zip(lines[start + 1 : stop], gaps, strict=True):
        are_cells = _fits(columns, line) and _fits(columns, rows[-1][0])
        if are_cells and gap < min(tight, _WRAP_GAP) and _wraps(columns, rows[-1], line, is_padded=is_padded):
            rows[-1].append(line)
        else:
            rows.append([line])
    while len(rows) > 1 and sum(map(bool, _cells(columns, rows[-1]))) < 2:
        rows.pop()  # the prose after a table can pass for a first cell
    return rows


def _goes_on(columns: list[Segment], above: Line, line: Line) -> bool:
    is_heading = len(line.segments) == 1 and line.size > _PADDING * above.size
    return not line.table and not is_heading and line.ems_below(above) <= _ROW_GAP and _fits(columns, line)


def _interrupts(columns: list[Segment], lines: list[Line]) -> bool:
    """Whether the middle line is a section's name or a remark, after which the figures go on."""
    if len(lines) < 3 or len(lines[1].segments) > 1 or lines[1].table or len(columns) < 3:
        return False
    above, line, below = lines
    figures = sum(any(map(str.isdigit, one.text)) for one in below.segments)
    is_close = max(line.ems_below(above), below.ems_below(line)) < _ASIDE_GAP
    return (
        is_close
        and figures > len(columns) / 2 - 1
        and figures > 1
        and not below.is_bold
        and _fits(columns, below)
    )


def _wraps(columns: list[Segment], row: list[Line], line: Line, *, is_padded: bool) -> bool:
    """Whether a line that follows the row closely holds more of its cells."""
    cells, more = _cells(columns, row), _cells(columns, [line])
    if any(FIGURE.fullmatch(old) and FIGURE.fullmatch(new) for old, new in zip(cells, more, strict=True)):
        return False
    if not cells[0] or not more[0]:
        return True
    is_mid_sentence = more[0][0].islower() and not cells[0][0].islower() and not all(more)
    return is_mid_sentence or (is_padded and (len(line.segments) == 1 or more[0][0].islower()))


def _cells(columns: list[Segment], row: list[Line]) -> list[str]:
    if not _fits(columns, row[0]) and len(row[0].segments) == 1:
        return spanning(row[0].text, len(columns))
    cells: list[list[Segment]] = [[] for _ in columns]
    for line in row:
        for segment, at in zip(line.segments, _places(columns, line), strict=True):
            cells[at].append(segment)
    texts = ((run_on(one.text for one in parts), all(one.is_bold for one in parts)) for parts in cells)
    return [Label(text) if is_bold else text for text, is_bold in texts]


def _places(columns: list[Segment], line: Line) -> list[int]:
    """For each segment of the line, the column that it overlaps most or is nearest to."""

    def overlap(segment: Segment, column: Segment) -> float:
        return min(segment.right, column.right) - max(segment.left, column.left)

    if len(line.segments) == len(columns):
        return list(range(len(columns)))
    return [max(range(len(columns)), key=lambda at: overlap(one, columns[at])) for one in line.segments]


def _fits(columns: list[Segment], line: Line) -> bool:
    places = _places(columns, line)
    lefts = [float("-inf"), *(column.right for column in columns)]
    rights = [*(column.left for column in columns[1:]), float("inf")]
    return len(set(places)) == len(places) and all(
        lefts[at] <= segment.left and segment.right <= rights[at]
        for segment, at in zip(line.segments, places, strict=True)
    )


def _are_aligned(above: Line, line: Line) -> bool:
    """Two lines of justified prose may each have a wide gap, but hardly in the same place."""
    offsets = [line.size]
    for upper, lower in product(above.segments[1:], line.segments[1:]):
        left, right = upper.left - lower.left, upper.right - lower.right
        # Only figures are set flush right, and all justified prose ends at one margin.
        offsets += [left, (left + right) / 2, *([right] if len(lower.text) <= _LONGEST_FIGURE else [])]
    return min(map(abs, offsets)) < _MISALIGNMENT * line.size
