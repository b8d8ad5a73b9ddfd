"""Reads the tables whose cells are drawn, merged ones too. Heuristics tell them from frames and charts."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from askance._formats.pdf.lines import FIGURE, FULL_LINE, Line, Page, Segment, Table, lines_of, run_on
from askance._formats.pdf.rules import SLACK, Rule, Rules
from askance._formats.rows import Label, spanning

_LEADER = re.compile(r"\s*(?:\.\s?){4,}$|\s\.{2,}$")
_LEAST_FILLED = 0.3  # of the cells; a chart's grid is emptier
_MOST_WORDS = 150  # in a cell; more make a framed column of prose
_MOST_HEADER_ROWS = 3


@dataclass(eq=False)
class _Cell:
    """One that is merged downwards is the same object in each of its rows."""

    columns: range
    left: float
    right: float
    segments: list[Segment] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = lines_of(self.segments)
        ends = [FULL_LINE * self._may_break_word(line) for line in lines[:-1]]
        text = run_on(_LEADER.sub("", line.text) + end for line, end in zip(lines, [*ends, ""], strict=False))
        return Label(text) if _is_bold([self]) else text

    def room_after(self, line: Line) -> float:
        """Taking the padding to be the same on both sides."""
        padding = min(min(one.left - self.left, self.right - one.right) for one in self.segments)
        return self.right - self.left - 2 * min(padding, line.size) - (line.right - line.left)

    def _may_break_word(self, line: Line) -> bool:
        is_one_word = line.text.isalnum() and line.text.isascii()
        return is_one_word and self.room_after(line) < line.size


def with_ruled_tables(page: Page, rules: Rules) -> Page:
    """The page with one segment in the place of each ruled table's text."""
    for grid in _grids(rules):
        xs = _edges([rule.at for rule in grid.upright], grid.level)
        ys = _heights(grid)
        rows = _rows(grid, xs, ys, [*page.segments, *page.turned])
        if table := _table(rows, xs):
            taken = {id(segment) for row in rows for cell in row for segment in cell.segments}
            first = next(segment for cell in rows[0] for segment in cell.segments)
            place = replace(first, text="", left=xs[0], right=xs[-1], table=table)
            page = replace(
                page,
                segments=[*(segment for segment in page.segments if id(segment) not in taken), place],
                turned=[segment for segment in page.turned if id(segment) not in taken],
            )
    return page


def _grids(rules: Rules) -> Iterator[Rules]:
    """Each set of rules that touch one another, the narrowest first, for it may lie within a frame."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for wall in rules.upright:
        floors = {floor for floor in rules.level if floor.covers(wall.at) and wall.covers(floor.at)}
        touched = [group for group in groups if group[0] & floors]
        groups = [group for group in groups if not group[0] & floors]
        walls = [wall, *(other for _, others in touched for other in others)]
        groups.append((floors.union(*(others for others, _ in touched)), walls))
    grids = [Rules(sorted(floors), sorted(walls)) for floors, walls in groups if len(floors) > 1]
    return iter(sorted(grids, key=lambda grid: max(floor.end - floor.start for floor in grid.level)))


def _edges(positions: list[float], across: list[Rule]) -> list[float]:
    """A table with open sides ends where the rules across it do."""
    edges = sorted(set(positions))
    start, end = min(rule.start for rule in across), max(rule.end for rule in across)
    return [start] * (start < edges[0] - SLACK) + edges + [end] * (end > edges[-1] + SLACK)


def _heights(grid: Rules) -> list[float]:
    """A row also ends where walls do, as under a name that spans columns and has no rule below it."""
    ys = _edges([rule.at for rule in grid.level], grid.upright)
    for end in {wall.end for wall in grid.upright}:
        if all(abs(end - y) > 2 * SLACK for y in ys):
            ys.append(end)
    return sorted(ys)


def _rows(grid: Rules, xs: list[float], ys: list[float], segments: list[Segment]) -> list[list[_Cell]]:
    """From the top down, without a title or a note that shares the table's frame."""
    bands: list[list[Segment]] = [[] for _ in ys]
    for segment in segments:
        height = segment.baseline + segment.size / 4
        if xs[0] < segment.middle < xs[-1] and ys[0] < height < ys[-1] and not segment.table:
            bands[bisect(ys, height) - 1].append(segment)
    rows: list[list[_Cell]] = []
    for band in reversed(range(len(ys) - 1)):
        walls = {wall.at for wall in grid.upright if wall.start < (ys[band] + ys[band + 1]) / 2 < wall.end}
        floors = [floor for floor in grid.level if floor.at == ys[band + 1]]
        starts = [0, *(at for at in range(1, len(xs) - 1) if xs[at] in walls)]
        above = {cell.columns: cell for cell in rows[-1]} if rows else {}
        row = []
        for start, stop in pairwise([*starts, len(xs) - 1]):
            columns = range(start, stop)
            is_closed = any(floor.covers((xs[start] + xs[stop]) / 2) for floor in floors)
            row.append(
                above[columns] if columns in above and not is_closed else _Cell(columns, xs[start], xs[stop])
            )
        for segment in bands[band]:
            row[bisect(starts, bisect(xs, segment.middle) - 1) - 1].segments.append(segment)
        rows.append(row)
    rows = [row for row in rows if any(cell.segments for cell in row)]
    divided = [at for at, row in enumerate(rows) if len(row) > 1]
    return rows[divided[0] : divided[-1] + 1] if divided else []


def _table(rows: list[list[_Cell]], xs: list[float]) -> Table | None:
    cells = [cell for row in rows for cell in row]
    filled = [cell for cell in cells if cell.segments]
    if not any(sum(bool(cell.segments) for cell in row) > 1 for row in rows):
        return None
    if len(filled) < _LEAST_FILLED * len(cells) and not _is_bold(rows[0]):
        return None
    if any(_holds_columns(cell) for cell in filled):
        return None
    depth = _header_depth(rows)
    is_body_unruled = len(rows) == depth + 1
    parts = [rows[0]] if depth > 1 else _unstacked(rows[0], is_expected=False)
    body = parts[1:] + [
        part
        for row in rows[depth:]
        for part in _ungrouped(row) or _unstacked(row, is_expected=is_body_unruled)
    ]
    header = rows[:depth] if depth > 1 else parts[:1]
    if any(len(cell.text.split()) > _MOST_WORDS for row in [*header, *body] for cell in row):
        return None
    names, *values = (
        [text for cell in row for text in spanning(cell.text, len(cell.columns))]
        for row in [header[0], *body]
    )
    if depth > 1:
        names = [
            " ".join(dict.fromkeys(cell.text for row in header for cell in row if at in cell.columns)).strip()
            for at in range(len(xs) - 1)
        ]
    is_bold = _is_bold(header[0])
    columns = [Segment(name, xs[at], xs[at + 1], 0, 1, is_bold) for at, name in enumerate(names)]
    return Table([names, *values], columns, depth > 1 or (is_bold and not all(map(_is_bold, body))))


def _holds_columns(cell: _Cell) -> bool:
    """Then the rules frame sections of the page, and are not those of its cells."""
    return sum(len(line.segments) > 2 for line in lines_of(cell.segments)) > 1


def _is_bold(row: list[_Cell]) -> bool:
    return all(segment.is_bold for cell in row for segment in cell.segments)


def _header_depth(rows: list[list[_Cell]]) -> int:
    """A header goes on while the next row divides its cells, and gives names rather than figures."""
    depth = 1
    while depth < min(len(rows) - 1, _MOST_HEADER_ROWS):
        upper, lower = rows[depth - 1 : depth + 1]
        has_figures = any(FIGURE.fullmatch(cell.text) for cell in lower if cell not in upper)
        if len(lower) <= len(upper) or (has_figures and lower[0] is not upper[0]):
            break
        depth += 1
    return depth


def _ungrouped(row: list[_Cell]) -> list[list[_Cell]]:
    """Rows that share a box: its cells have one line, which holds for all, or a line for each."""
    stacks = {cell: lines for cell in row if len(lines := lines_of(cell.segments)) > 1}
    if len(stacks) < 2 or len({len(lines) for lines in stacks.values()}) > 1:
        return []
    levels = list(zip(*stacks.values(), strict=True))
    are_level = all(abs(line.ems_below(level[0])) < 0.3 for level in levels for line in level)
    if not are_level or sum(not _is_wrapped(*stack) for stack in stacks.items()) <= max(1, len(stacks) / 2):
        return []
    return [
        [replace(cell, segments=stacks[cell][at].segments) if cell in stacks else cell for cell in row]
        for at in range(len(levels))
    ]


def _is_wrapped(cell: _Cell, lines: list[Line]) -> bool:
    """Unless its lines are figures of one form, or each had room for the word that begins the next."""
    if len({re.sub(r"[\d.,]+", "0", line.text) for line in lines}) == 1:
        return False
    return any(
        (below.text[0].islower() and not above.text[0].islower())
        or cell.room_after(above)
        < (below.right - below.left) * (len(below.text.split()[0]) + 1) / len(below.text)
        for above, below in pairwise(lines)
    )


def _unstacked(row: list[_Cell], *, is_expected: bool) -> list[list[_Cell]]:
    """Some tables have a rule under every fifth row, or under none. Stacked figures give that away."""
    stacks = [lines_of(cell.segments) for cell in row]
    has_figures = any(
        len(lines) > 1 and all(FIGURE.fullmatch(_LEADER.sub("", line.text)) for line in lines)
        for lines in stacks
    )
    first, *others = [lines for lines in stacks if lines] or [[]]

    def opens_row(line: Line) -> bool:
        beside = [other for lines in others for other in lines if abs(other.ems_below(line)) < 0.5]
        if has_figures:
            return any(FIGURE.fullmatch(_LEADER.sub("", one.text)) for one in [line, *beside])
        return len(beside) == len(others) and not line.text[0].islower()

    if not others or not (has_figures or is_expected):
        return [row]
    tops = [-line.baseline - line.size / 2 for line in first[1:] if opens_row(line)]
    if not has_figures and len(tops) < 2:
        return [row]
    parts = [[replace(cell, segments=[]) for cell in row] for _ in range(len(tops) + 1)]
    for at, cell in enumerate(row):
        for segment in cell.segments:
            parts[bisect(tops, -segment.baseline)][at].segments.append(segment)
    return parts
