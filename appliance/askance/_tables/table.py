"""A table with typed columns, put together from the passages that are its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from askance._chunk import Chunk
from askance._tables.cells import CURRENCIES, Kind, is_blank, typed

Rows = NDArray[np.bool_]

_WORD = re.compile(r"\d+(?:[.:]\d+)*|[^\W\d_]+|[$€£¥%#]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_TOTAL = re.compile(r"\W*(?:grand |sub-? ?)?totals?\b(?! [A-Z]\w+ \w+ \w+)|.*\btotals?\W*\Z", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MOST_COLUMNS = 200  # a wider table is only quoted
_LONGEST_CELL = 400  # characters in which a question's words are looked for
_LONGEST_CONTEXT = 200  # characters of the text just above a table
_FEWEST_SUMMED = 3  # rows, above a last one that is their sum

_Key = tuple[
    int | None, str, int
]  # a cell's place if that is known, its header, and which of that name it is


def words_of(text: str) -> list[str]:
    """Letters and digits part, so that XR200 meets XR-200."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _WORD.findall(_THOUSANDS.sub("", text).lower())


class Column(Struct, frozen=True, dict=True):
    """Each distinct value stands once, and `codes` says which each row has.

    `index` has a line of words for each value, between spaces, so that a search of it finds the values.
    """

    header: str
    kind: Kind
    unit: str
    values: list[str]
    index: str
    packed_codes: bytes
    packed_numbers: bytes

    @classmethod
    def of(cls, header: str, cells: Sequence[str]) -> "Column":
        places = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
        kind, numbers, unit = typed(header, values := list(places))
        index = "".join(f" {' '.join(words_of(value[:_LONGEST_CELL]))} \n" for value in values)
        codes = np.array([places[cell] for cell in cells], "<i4")
        return cls(header, kind, unit, values, index, codes.tobytes(), np.array(numbers, "<f8").tobytes())

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        return np.frombuffer(self.packed_codes, "<i4")

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """For each row."""
        return np.frombuffer(self.packed_numbers, "<f8")[self.codes]

    @cached_property
    def filled(self) -> Rows:
        return np.array([len(value) > 5 or not is_blank(value) for value in self.values])[self.codes]

    @cached_property
    def line_ends(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.frombuffer(self.index.encode("utf-32-le"), "<u4") == ord("\n"))

    @cached_property
    def currencies(self) -> set[str]:
        """A header's code counts before a sign, which several currencies may share."""
        return currencies_in(self.header) or currencies_in(self.unit)

    @property
    def is_ordered(self) -> bool:
        return self.kind not in ("text", "ambiguous")

    def cell(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def values_with(self, text: str) -> NDArray[np.intp]:
        """The codes of those whose line in the index has it."""
        places = [match.start() for match in re.finditer(re.escape(text), self.index)]
        return np.searchsorted(self.line_ends, places)

    def words(self, code: int) -> list[str]:
        return self.index[self.line_ends[code - 1] if code else 0 : self.line_ends[code]].split()


class Table(Struct, frozen=True, dict=True):
    """`passages` counts, for each row, the passages from the table's first. `totals` are rows.

    Where rows stand under sections, a last column with no header gives each row's section.
    """

    context: str
    columns: list[Column]
    passages: list[int]
    totals: list[int]
    has_sections: bool = False

    def __len__(self) -> int:
        return len(self.passages)

    @cached_property
    def body(self) -> Rows:
        """All but the totals."""
        return np.isin(np.arange(len(self)), self.totals, invert=True)

    @cached_property
    def name_columns(self) -> list[Column]:
        """Those that say what a row is: the first, or the first few of text."""
        leading = next((at for at, column in enumerate(self.columns) if column.kind != "text"), 1)
        return self.columns[: min(max(leading, 1), 2)]

    @property
    def is_of_records(self) -> bool:
        """Its columns are unlike properties, and not figures of one kind, such as years."""
        return any(
            column.kind != "number" for column in self.columns[1 : len(self.columns) - self.has_sections]
        )

    def name_of(self, row: int) -> str:
        return " ".join(filter(None, (column.cell(row) for column in self.name_columns)))

    def across(self, rows: Sequence[int]) -> "Table":
        """These rows' figures turned on their side, so that what runs across, such as years, runs down."""
        figures = [column for column in self.columns[1:] if column.kind == "number"]
        columns = [Column.of("", [column.header for column in figures])]
        for row in rows:
            section = self.columns[-1].cell(row) if self.has_sections else ""
            name = f"{section} > {self.name_of(row)}".strip(" >")
            plain = Column.of(name, [column.cell(row) for column in figures])
            numbers = np.zeros(len(plain.values), "<f8")
            numbers[plain.codes] = [
                column.numbers[row] for column in figures
            ]  # as their own columns read them
            columns.append(structs.replace(plain, kind="number", packed_numbers=numbers.tobytes()))
        is_year = [len(set(_YEAR.findall(column.header))) == 1 for column in figures]
        totals = [  # beside the years, a column of their change is as derived as a total
            at
            for at, column in enumerate(figures)
            if _TOTAL.match(column.header) or (sum(is_year) > 1 and not is_year[at])
        ]
        return Table(self.context, columns, [0] * len(figures), totals if len(totals) < len(figures) else [])


def currencies_in(text: str) -> set[str]:
    return {CURRENCIES.get(word, word.removesuffix("s")) for word in words_of(text)} & {*CURRENCIES.values()}


def tables_in(chunks: Sequence[Chunk], subject: str = "") -> Iterator[tuple[int, Table]]:
    """Each with the position of its first passage."""
    for run in _runs(chunks):
        first = run[0][0]
        above = (
            chunks[first - 1].text[-_LONGEST_CONTEXT:] if first and chunks[first - 1].kind != "row" else ""
        )
        if table := _table(f"{subject}\n{chunks[first].context}\n{above}".strip(), run):
            yield first, table


def _runs(chunks: Sequence[Chunk]) -> Iterator[list[tuple[int, dict[_Key, str]]]]:
    """Rows that follow each other under one parent, with the same headers."""
    run: list[tuple[int, dict[_Key, str]]] = []
    keys: set[_Key] = set()
    for at, chunk in enumerate(chunks):
        cells, last = _cells(chunk), chunks[at - 1]
        follows = bool(run and chunk.nodes and last.nodes and chunk.nodes[0].parent == last.nodes[0].parent)
        if follows and chunk.kind == "row" and chunk.nodes[0].number == last.nodes[0].number:  # a long row
            row = run[-1][1]
            row |= {key: f"{row.get(key, '')} {value}".strip() for key, value in cells.items()}
            continue
        if run and not (follows and chunk.kind == "row" and _fits(cells, keys)):
            yield run
            run, keys = [], set()
        if chunk.kind == "row" and cells:
            run.append((at, cells))
            keys |= cells.keys()
    yield from [run] if run else []


def _cells(row: Chunk) -> dict[_Key, str]:
    seen: Counter[str] = Counter()
    cells = {}
    for header, value, column in row.cells:
        seen[header] += column is None
        cells[column, header, seen[header]] = value.of(row.text)
    return cells


def _fits(cells: dict[_Key, str], keys: set[_Key]) -> bool:
    new = cells.keys() - keys
    if len(cells) == 1 or len(keys) == 1:  # a section's name
        return True
    if all(column is not None for column, _, _ in cells):
        return not {column for column, _, _ in new} & {column for column, _, _ in keys}
    return len(new) <= len(cells) / 2


def _table(context: str, run: Sequence[tuple[int, dict[_Key, str]]]) -> Table | None:
    full = [row for _, row in run if len(row) > 1]
    keys = sorted(dict.fromkeys(key for row in full for key in row), key=lambda key: key[0] or 0)
    if not full or len(keys) > _MOST_COLUMNS or not any(header for _, header, _ in keys):
        return None
    is_headless = keys[0][0] is None and not keys[0][1]
    if is_headless and len(keys) > 2 * max(map(len, full)):
        return None
    rows: list[list[str]] = []
    passages, sections, totals, section = [], [], [], ""
    for at, cells in run:
        key, name = next(iter(cells.items()))
        if len(cells) == 1 and not key[0] and (len(keys) > 2 or name.endswith(":") or key not in keys):
            section = name.removesuffix(":")
            continue
        if _is_total(cells.values()):
            totals.append(len(rows))
        rows.append([cells.get(key, "") for key in keys])
        passages.append(at - run[0][0])
        sections.append(section)
        section = "" if totals[-1:] == [len(rows) - 1] else section
    columns = [Column.of(key[1], cells) for key, cells in zip(keys, zip(*rows, strict=True), strict=True)]
    totals += [len(rows) - 1] if not totals and _ends_with_sum(columns) else []
    columns += [Column.of("", sections)] if any(sections) else []
    return Table(context, columns, passages, totals if len(totals) < len(rows) else [], any(sections))


def _is_total(cells: Iterable[str]) -> bool:
    return any(_TOTAL.match(cell) for cell, _ in zip(cells, range(2), strict=False) if len(cell) < 80)


def _ends_with_sum(columns: Sequence[Column]) -> bool:
    """A total shows in its figures, whatever it is called. One column of small ones may add up by chance."""
    figures = [column.numbers for column in columns if column.kind == "number" and column.numbers[-1] > 0]
    sums = [each[-1] for each in figures if np.isclose(np.nansum(each[:-1]), each[-1], rtol=1e-3)]
    is_telling = len(sums) > 1 or max(sums, default=0) > 100
    return len(columns[0].codes) > _FEWEST_SUMMED and is_telling and len(sums) >= len(figures) / 2
