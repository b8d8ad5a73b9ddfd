"""What every spreadsheet format shares: from a sheet's cells to the tables that lie on it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from askance._formats import pulse
from askance._formats.blocks import Block, Parsed, UnreadableError
from askance._formats.rows import Spanned, tidied
from askance._formats.tables import table_blocks
from askance._text.clean import one_line

MOST_CELLS = 20_000_000

_Rows = dict[int, dict[int, str]]  # the text of each filled cell, by row and then column
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[^\w]{0,4}\d[\d.,:/ -]*\S{0,5}")  # a year may head a column
_ROWS_BETWEEN_BEATS = 1000


@dataclass
class Sheet:
    name: str
    rows: _Rows = field(default_factory=dict)
    merged: list[tuple[range, range]] = field(default_factory=list)  # the rows and the columns of each
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)  # but not by a filter or a fold, which are views
    hidden_columns: list[range] = field(default_factory=list)
    comments: list[Block] = field(default_factory=list)

    def add_row(self, number: int, cells: Iterable[tuple[int, str]]) -> None:
        if filled := {column: text for column, cell in cells if (text := tidied(cell))}:
            self.rows[number] = filled
        if not number % _ROWS_BETWEEN_BEATS:
            pulse.beat()


def read_sheets(sheets: Iterable[Sheet], assumptions: Callable[[], tuple[str, ...]]) -> Parsed:
    """`assumptions` gives the warnings, once the sheets have been read."""
    blocks: list[Block] = []
    hiding = []
    for sheet in sheets:
        name = one_line(sheet.name) or "Sheet"
        _spread_merged_cells(sheet)
        if (rows := _shown_rows(sheet)) != sheet.rows:
            hiding.append(name)
        if rows:
            blocks.append(Block("heading", name, 1))
            for stacked in _stacked_tables(rows):
                blocks += [block for table in _side_by_side(stacked) for block in _titled_table(table)]
            blocks += sheet.comments
        pulse.beat()
    hidden = f"what is hidden in sheet {', '.join(hiding)} was not read; unhide it if it is still in force"
    return Parsed(blocks, warnings=(*assumptions(), *([hidden] if hiding else [])))


def _shown_rows(sheet: Sheet) -> _Rows:
    """They close up as on the screen, since a gap parts two tables."""
    if sheet.is_hidden or not (sheet.hidden_rows or sheet.hidden_columns):
        return {} if sheet.is_hidden else sheet.rows
    down = sorted(sheet.hidden_rows)
    across = [at for at in _columns(sheet.rows.values()) if any(at in each for each in sheet.hidden_columns)]
    if not across and sheet.hidden_rows.isdisjoint(sheet.rows):
        return sheet.rows
    rows = {
        number - bisect_left(down, number): {
            at - bisect_left(across, at): text for at, text in row.items() if at not in across
        }
        for number, row in sheet.rows.items()
        if number not in sheet.hidden_rows
    }
    return {number: row for number, row in rows.items() if row}


def merged_grid(sheet: Sheet) -> list[list[str]]:
    """All the cells as one table."""
    _spread_merged_cells(sheet)
    return _grid(list(sheet.rows.values()))


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise UnreadableError(f"one of its tables has more than {MOST_CELLS:,} cells; split it")


def _columns(rows: Iterable[dict[int, str]]) -> list[int]:
    return sorted({column for row in rows for column in row})


def _grid(rows: list[dict[int, str]]) -> list[list[str]]:
    filled = _columns(rows)
    # One empty column is kept of each gap, since it ends the reach of a header over several columns.
    columns = sorted({*filled, *(column + 1 for column in filled[:-1])})
    check_size(len(rows) * len(columns))
    return [[row.get(column, "") for column in columns] for row in rows]


def _within(numbers: list[int], span: range) -> list[int]:
    return numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]


def _spread_merged_cells(sheet: Sheet) -> None:
    """Repeats a merged cell wherever it reaches. A label or a lone title is only repeated downwards."""
    numbers, columns = sorted(sheet.rows), _columns(sheet.rows.values())
    for down, across in sorted(sheet.merged, key=lambda area: area[1].start):
        if text := sheet.rows.get(down.start, {}).get(across.start):
            is_label = across.start == columns[0] or (len(down) == 1 and _is_line(sheet.rows[down.start]))
            reach = [across.start] if is_label else _within(columns, across)
            for number in _within(numbers, down):
                sheet.rows[number].update(dict.fromkeys(reach, Spanned(text)) | {across.start: text})


def _is_line(row: dict[int, str]) -> bool:
    """A title or a remark, not a record."""
    return len(row) == 1


def _line_text(row: dict[int, str]) -> str:
    return str(next(iter(row.values())))


def _own_cells(row: dict[int, str]) -> dict[int, str]:
    return {column: text for column, text in row.items() if not isinstance(text, Spanned)}


def _figures(row: dict[int, str]) -> set[int]:
    return {column for column, text in row.items() if _FIGURE.fullmatch(text)}


def _stacked_tables(rows: _Rows) -> Iterator[_Rows]:
    """Empty rows part two tables, unless what follows them goes on under the same header."""
    bands: list[_Rows] = []
    for number in sorted(rows):
        bands += [] if number - 1 in rows else [{}]
        bands[-1][number] = rows[number]
    table: _Rows = {}
    lines: _Rows = {}  # these title the next table, or lie within this one
    columns: set[int] = set()
    last: dict[int, str] = {}
    for band in bands:
        records = [_own_cells(row) for row in band.values() if not _is_line(row)]
        if not records:
            lines |= band
            continue
        is_set_off = bool(lines) or min(band) - 2 not in rows or _is_line(band[min(band)])
        if table and _opens_table(records, columns, last, is_set_off):
            yield table
            table, columns = {}, set()
        table |= lines | band
        columns.update(*records)
        lines, last = {}, records[-1]
    yield from (part for part in (table, lines) if part)


def _opens_table(
    records: list[dict[int, str]], columns: set[int], last: dict[int, str], is_set_off: bool
) -> bool:
    """A heuristic: a header has words where records have figures, or lies over other columns."""
    first = records[0]
    if len(first.keys() - columns) > len(first) / 3:
        return True
    if len(records) == 1 or _figures(first):
        return False
    if (_figures(last) | _figures(records[1])) & first.keys():
        return True
    return is_set_off or set().union(*records) != columns


def _side_by_side(table: _Rows) -> Iterator[_Rows]:
    """A heuristic: an empty column parts two tables if each has labels of its own, and is else a spacer."""
    by_column: dict[int, dict[int, str]] = defaultdict(dict)
    for number, row in table.items():
        for column, text in () if _is_line(row) else row.items():
            by_column[column][number] = text
    columns = sorted(by_column)
    gaps = [at for at, pair in enumerate(pairwise(columns), 1) if pair[1] - pair[0] > 1]
    groups = [columns[start:stop] for start, stop in pairwise([0, *gaps, len(columns)])]
    edges = [
        right[0]
        for left, right in pairwise(groups)
        if _are_apart([by_column[column] for column in left], [by_column[column] for column in right])
    ]
    parts: list[_Rows] = [defaultdict(dict) for _ in range(len(edges) + 1)]
    for number, row in table.items():
        for column, text in row.items():
            parts[bisect_left(edges, column + 1)][number][column] = text
    yield from parts


def _are_apart(left: list[dict[int, str]], right: list[dict[int, str]]) -> bool:
    labels = sum(any(map(str.isalpha, text)) and not _FIGURE.fullmatch(text) for text in right[0].values())
    if min(len(left), len(right)) < 2 or labels < len(right[0]) * 2 / 3:
        return False
    have_figures = all(any(map(_figures, side)) for side in (left, right))
    return have_figures or left[0].keys() != right[0].keys()


def _titled_table(table: _Rows) -> list[Block]:
    """Lines above and below the records are prose. A lone title is the heading that tells tables apart."""
    rows = list(table.values())
    records = [at for at, row in enumerate(rows) if not _is_line(row)]
    if not records:
        return [Block("prose", _line_text(row)) for row in rows]
    above = [_line_text(row) for row in rows[: records[0]]]
    grid = _grid(rows[records[0] :])
    title = [Block("heading", above.pop(0), 2)] if above and len(above) <= 3 else []
    return [*title, *(Block("prose", line) for line in above), *table_blocks(grid, header="usual")]
