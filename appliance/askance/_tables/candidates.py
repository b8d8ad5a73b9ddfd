"""Every plan that a question's links to one table allow."""

from collections.abc import Iterator
from functools import cached_property
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from askance._tables.filters import Filter, Filters
from askance._tables.links import Wording
from askance._tables.plans import Operation, Plan
from askance._tables.table import Column, Table, words_of
from askance._text.terms import STOP_WORDS

NONE = -1  # in a plan's row, for a part that it lacks

_MOST_COLUMNS, _MOST_ACROSS, _MOST_OPERANDS = 14, 6, 6
_MOST_UNFILTERED = 60  # rows that are turned on their side though the question names none

_Row = tuple[int, int, int, int, int]


class View:
    """A table as it stands, or some `source_rows` of it on their side."""

    def __init__(self, table: Table, wording: Wording, source_rows: list[int] | None = None) -> None:
        self.table, self.source_rows, self.is_across = table, source_rows or [], source_rows is not None
        self.headers = [header_words(column) for column in table.columns]
        self.in_headers = [wording.among(words) for words in self.headers]
        self.header_bits = [wording.bits([row.any() for row in found]) for found in self.in_headers]
        strength = [(bits & wording.content).bit_count() for bits in self.header_bits]
        by_strength = sorted(range(len(strength)), key=lambda at: (at > 0, -strength[at]))
        self.columns = sorted(by_strength[:_MOST_COLUMNS])
        filters = Filters(table, wording, self.columns, is_across=self.is_across)
        self.in_cells = filters.in_cells
        self.named = filters.named(int(np.bitwise_or.reduce(self.header_bits)))
        self.columns = sorted({*self.columns, *(condition.column for condition in self.named)})
        self._headed = sorted((at for at in self.columns if strength[at]), key=lambda at: -strength[at])
        self.filters = filters.all(self.named, self._headed)

    def plans(self) -> Iterator[_Row]:
        """Rows of operation, filter, other filter, column and key."""
        columns = self.table.columns
        shown = [0] if self.is_across else self.columns
        keys = [at for at in self.columns if columns[at].is_ordered and not (self.is_across and not at)]
        figures = [at for at in keys if columns[at].kind in ("number", "duration")]
        for number, each in enumerate(self.filters):
            first = each.conditions[0]
            yield Operation.COUNT, number, NONE, NONE, NONE
            is_named = all(condition.links or condition.test == "any" for condition in each.conditions)
            choices: list[tuple[Operation, list[int]]] = []
            if each.count:
                choices += [(Operation.LIST, self.columns if is_named or not self.is_across else shown)]
            if each.count > 1 and not first.is_relative:
                choices += product((Operation.SUM, Operation.MEAN), [figures])
                orders = keys if is_named else [at for at in keys if at in (first.column, *self._headed)]
                for operation, key in product((Operation.LARGEST, Operation.SMALLEST), orders):
                    yield from ((operation, number, NONE, at, key) for at in dict.fromkeys((*shown, key)))
            if each.count > 1 and not first.is_relative and not self.is_across:
                choices += product((Operation.FIRST, Operation.LAST), [shown])
                choices += product((Operation.COMMONEST, Operation.COUNT_DISTINCT), [self._repeating])
            if (
                first.test in ("is", "contains", "is in")
                and 0 < each.count < len(self.table)
                and not self.is_across
            ):
                choices += product((Operation.NEXT, Operation.PREVIOUS), [shown])
            yield from ((operation, number, NONE, at, NONE) for operation, among in choices for at in among)
        yield from self._of_two([at for at in keys if columns[at].kind not in ("date", "version")])

    @cached_property
    def _repeating(self) -> list[int]:
        return [at for at in self.columns if len(self.table.columns[at].values) < len(self.table)]

    def _of_two(self, figures: list[int]) -> Iterator[_Row]:
        single = [at for at, each in enumerate(self.filters) if each.count == 1 and _names_a_row(each)]
        for (one, other), at in product(permutations(single[:_MOST_OPERANDS], 2), figures):
            if self.filters[one].rows.argmax() != self.filters[other].rows.argmax():
                operations = range(Operation.DIFFERENCE + (one > other), len(Operation))
                yield from ((operation, one, other, at, NONE) for operation in operations)
        for one, at in product(single[:2] if not self.table.totals else [], figures):
            yield Operation.SHARE, one, 0, at, NONE


class Candidates:
    """`rows` are plans, whose filters and columns are numbered through both views."""

    def __init__(self, table: Table, wording: Wording) -> None:
        self.wording = wording
        self.views = [down := View(table, wording)]
        if rows := _rows_to_turn(down):
            self.views.append(View(table.across(rows), wording, rows))
        self.filters = [(view, each) for view in self.views for each in view.filters]
        self.columns = [(view, at) for view in self.views for at in range(len(view.table.columns))]
        parts, offsets = [], np.zeros(5, np.int64)
        for view in self.views:
            plans = np.array(list(view.plans()), np.int64)
            parts.append(np.where(plans == NONE, NONE, plans + offsets))
            offsets += [0, *[len(view.filters)] * 2, *[len(view.table.columns)] * 2]
        self.rows: NDArray[np.int64] = np.vstack(parts)

    def column(self, number: int) -> Column:
        view, at = self.columns[number]
        return view.table.columns[at]

    def plan(self, at: int) -> tuple[View, Plan]:
        operation, one, other, column, key = self.rows[at].tolist()
        view, chosen = self.filters[one]
        shown, order = (None if at == NONE else self.column(at) for at in (column, key))
        second = None if other == NONE else self.filters[other][1]
        return view, Plan(Operation(operation), view.table, chosen, shown, order, second)


def header_words(column: Column) -> list[str]:
    words = words_of(f"{column.header[-200:]} {column.unit}")
    return [word for word in dict.fromkeys(words) if word not in STOP_WORDS] or words


def _names_a_row(each: Filter) -> bool:
    return all(condition.test in ("is", "contains", "is in") for condition in each.conditions)


def _rows_to_turn(view: View) -> list[int]:
    """None unless figures run across the table, and in one currency."""
    figures = [column for column in view.table.columns[1:] if column.kind == "number"]
    if len(figures) < 2 or len({each for column in figures for each in column.currencies}) > 1:
        return []
    named = [each for each in view.filters if 0 < each.count <= 3 and _names_a_row(each)]
    tested = [each.conditions[0].column for each in named]
    labels = [
        each
        for each, at in zip(named, tested, strict=True)
        if not at or view.table.columns[at].kind != "number"
    ]
    rows = [row for each in labels for row in np.flatnonzero(each.rows).tolist()]
    last = (
        [len(view.table) - 1]
        if len(view.table) <= _MOST_UNFILTERED and view.table.columns[0].kind == "text"
        else []
    )
    return list(dict.fromkeys(rows + last))[:_MOST_ACROSS]
