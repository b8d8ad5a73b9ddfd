"""The sets of rows that a question may mean."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations
from typing import Any, Literal

import numpy as np

from askance._tables.links import Link, Wording, is_close
from askance._tables.table import Column, Rows, Table

Test = Literal[
    "any", "is", "contains", "is either", "is not", "is from", "is filled", "is empty", "is yes", "is no",
    "is above", "is at least", "is below", "is at most", "is between", "is in",
    "is the same as for", "is above that of", "is below that of", "comes after", "comes before",
]  # fmt: skip

_BOUNDS: dict[Test, Callable[[Any, float], Any]] = {
    "is above": operator.gt,
    "is at least": operator.ge,
    "is below": operator.lt,
    "is at most": operator.le,
}
_YES = ("yes", "y", "true", "✓", "✔", "☑", "☒")
_MOST_LINKS, _MOST_PAIRS, _MOST_NUMBERS = 14, 24, 3
_FEWEST_UNNAMED = 4  # rows; of so few, a question need not name those that it means


@dataclass(frozen=True)
class Condition:
    """`words` are the question's words that it accounts for, and `links` the cells that it rests on."""

    test: Test
    column: int
    shown: str
    words: int
    rows: Rows
    links: tuple[Link, ...] = ()

    @property
    def is_a_bound(self) -> bool:
        return self.test in (*_BOUNDS, "is between", "is in", "is above that of", "is below that of")

    @property
    def is_relative(self) -> bool:
        return self.test in ("is the same as for", "is above that of", "is below that of")


@dataclass(frozen=True)
class Filter:
    """The rows that meet one condition or two."""

    conditions: tuple[Condition, ...]
    rows: Rows

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.rows))


class Filters:
    """`columns` are those of the table that the question may be about."""

    def __init__(self, table: Table, wording: Wording, columns: Sequence[int], *, is_across: bool) -> None:
        self._table, self._wording, self._is_across = table, wording, is_across
        self._columns = [(at, table.columns[at]) for at in columns]
        searched = table.columns[:1] if is_across else table.columns
        self._found = [wording.standing_in(column) for column in searched]
        self.in_cells = [int(np.bitwise_or.reduce(found)) for found in self._found]

    def named(self, elsewhere: int) -> list[Condition]:
        """Cells that the question names, likeliest first. The words `elsewhere` have no need of a synonym."""
        table, wording = self._table, self._wording
        unfound = ~reduce(operator.or_, self.in_cells, elsewhere)
        conditions: dict[tuple[int, bytes], Condition] = {}
        for at, (column, found) in enumerate(zip(table.columns, self._found, strict=False)):
            for link in wording.links(column, found, unfound):
                rows = link.values[column.codes]
                if (rows & table.body).any() and not link.is_one_value:
                    rows = rows & table.body
                test: Test = "is" if link.is_one_value else "contains"
                named = Condition(test, at, link.shown, link.words, rows, (link,))
                conditions.setdefault((at, np.packbits(rows).tobytes()), named)

        def strength(condition: Condition) -> float:
            (link,), content = condition.links, (condition.words & wording.content).bit_count()
            return (
                content
                + 2 * link.share
                - link.by_synonym
                - link.rank / 4
                - float(np.mean(condition.rows)) / 2
            )

        return sorted(conditions.values(), key=strength, reverse=True)[:_MOST_LINKS]

    def all(self, named: Sequence[Condition], headed: Sequence[int]) -> list[Filter]:
        """The first has every row. `headed` are the columns whose headers the question names."""
        table = self._table
        everything = Condition("any", 0, "", 0, table.body)
        several = [*self._unions(named), *self._exceptions(named), *self._fillings(headed)]
        bounds = [*self._bounds(), *self._dates()]
        simple = [everything, *named, *several, *bounds, *self._relative(named), *self._unnamed(named)]
        filters = [Filter((condition,), condition.rows) for condition in simple]
        pairs = [*combinations(named[:8], 2)]
        pairs += [(one, other) for one in named[:3] for other in (*several, *bounds)]
        pairs += [
            (one, other) for one, other in combinations(bounds, 2) if {one.column, other.column} <= {*headed}
        ]
        both = []
        for one, other in pairs:
            shared = one.words & other.words & self._wording.content
            if not shared and (one.column != other.column or self._is_across):
                each = Filter((one, other), one.rows & other.rows)
                if 0 < each.count < min(np.count_nonzero(one.rows), np.count_nonzero(other.rows)):
                    both.append(each)
        both.sort(key=lambda each: not all(c.links or c.column in headed for c in each.conditions))
        return filters + both[:_MOST_PAIRS]

    def _unions(self, named: Sequence[Condition]) -> Iterator[Condition]:
        """Two or more values of one column, each named by a word that the others lack."""

        def union(parts: Sequence[Condition]) -> Condition:
            parts = sorted(parts, key=lambda part: _own_words(part, parts) & -_own_words(part, parts))
            words = reduce(operator.or_, (part.words for part in parts))
            rows = reduce(operator.or_, (part.rows for part in parts))
            shown = " or ".join(part.shown for part in parts)
            return Condition(
                "is either", parts[0].column, shown, words, rows, sum((p.links for p in parts), ())
            )

        def are_apart(parts: Sequence[Condition]) -> bool:
            is_each_named = all(_own_words(part, parts) & self._wording.content for part in parts)
            return is_each_named and len({part.column for part in parts}) == 1

        twos = [parts for parts in combinations(named[:10], 2) if are_apart(parts)][:5]
        threes = [parts for parts in combinations(named[:8], 3) if are_apart(parts)][:2]
        yield from map(union, twos + threes)
        for both in map(union, twos[:1]):
            first, *_, last = [*np.flatnonzero(both.rows)] * 2
            between = np.isin(np.arange(len(both.rows)), range(first, last + 1)) & self._table.body
            if (between & ~both.rows).any():
                yield replace(both, test="is from", shown=both.shown.replace(" or ", " to "), rows=between)

    def _exceptions(self, named: Sequence[Condition]) -> Iterator[Condition]:
        for each in named[:2] if not self._is_across else ():
            if (rows := ~each.rows & self._table.body).any() and (each.rows & self._table.body).any():
                yield replace(each, test="is not", rows=rows)

    def _fillings(self, headed: Sequence[int]) -> Iterator[Condition]:
        for at in headed[:3] if not self._is_across else ():
            filled, body = self._table.columns[at].filled, self._table.body
            if answers := _yes_and_no(self._table.columns[at]):
                yield from (Condition(test, at, "", 0, rows & body) for test, rows in answers)
            elif (filled & body).any() and (~filled & body).any():
                yield Condition("is filled", at, "", 0, filled & body)
                yield Condition("is empty", at, "", 0, ~filled & body)

    def _bounds(self) -> Iterator[Condition]:
        numbers, body = self._wording.numbers[:_MOST_NUMBERS], self._table.body
        for at, column in self._columns:
            if column.kind not in ("number", "year", "date", "duration"):
                continue
            values = column.numbers // 10_000 if column.kind == "date" else column.numbers
            fitting = [
                (bit, size)
                for bit, sizes in numbers
                for size in sizes
                if (1500 < size < 2100 if column.kind in ("year", "date") else is_close(size, values))
            ]
            for bit, size in fitting:
                for test, holds in _BOUNDS.items():
                    yield Condition(test, at, f"{size:.12g}", bit, holds(values, size) & body)
                if column.kind != "number" and size % 10 == 0:
                    yield Condition("is in", at, f"the {size:.0f}s", bit, (values // 10 == size / 10) & body)
            for (one, low), (other, high) in combinations(sorted(fitting, key=lambda each: each[1]), 2):
                if one != other:
                    rows = (low <= values) & (values <= high) & body
                    yield Condition("is between", at, f"{low:.12g} and {high:.12g}", one | other, rows)

    def _dates(self) -> Iterator[Condition]:
        for bits, date in self._wording.dates[:2]:
            shown = " ".join(word for at, word in enumerate(self._wording.words) if bits >> at & 1)
            for at, column in self._columns:
                if column.kind == "date":
                    values = column.numbers if date > 10_000 else column.numbers % 10_000
                    values = values if date % 100 else values // 100 * 100
                    for test in ("is in", "is above", "is below"):
                        rows = (
                            _BOUNDS[test](values, date) if test in _BOUNDS else values == date
                        ) & self._table.body
                        yield Condition(test, at, shown, bits, rows)

    def _relative(self, named: Sequence[Condition]) -> Iterator[Condition]:
        """Other rows, by how they compare with the one that the question names."""
        single = [each for each in named[:3] if np.count_nonzero(each.rows) == 1 and not self._is_across]
        for anchor in single[:1]:
            row, others = int(anchor.rows.argmax()), ~anchor.rows & self._table.body
            places = np.arange(len(others))
            found: list[tuple[Test, int, Rows]] = [
                ("comes after", anchor.column, places > row),
                ("comes before", anchor.column, places < row),
            ]
            for at, column in (each for each in self._columns if each[0] != anchor.column):
                found += [("is the same as for", at, column.codes == column.codes[row])]
                found += _more_and_less(at, column, row) if column.is_ordered else []
            for test, at, rows in found:
                if (rows & others).any():
                    yield replace(anchor, test=test, column=at, rows=rows & others)

    def _unnamed(self, named: Sequence[Condition]) -> Iterator[Condition]:
        """A total, or one of a few years."""
        table = self._table
        taken = {int(each.rows.argmax()) for each in named if np.count_nonzero(each.rows) == 1}
        few = range(len(table)) if self._is_across and len(table) <= _FEWEST_UNNAMED else table.totals[-1:]
        for row in (row for row in few if row not in taken):
            yield Condition("is", 0, table.columns[0].cell(row), 0, np.arange(len(table)) == row)


def _own_words(part: Condition, parts: Sequence[Condition]) -> int:
    return part.words & ~reduce(operator.or_, (other.words for other in parts if other is not part))


def _yes_and_no(column: Column) -> list[tuple[Test, Rows]]:
    """A question names such a column and not its cells: "Which are dimmable?"."""
    said = [value.lower() for value in column.values[:5]]
    yes = np.isin(column.codes, [code for code, value in enumerate(said) if value in _YES])
    return [("is yes", yes), ("is no", ~yes)] if yes.any() and len(column.values) < 5 else []


def _more_and_less(at: int, column: Column, row: int) -> list[tuple[Test, int, Rows]]:
    numbers = column.numbers
    return [
        ("is above that of", at, numbers > numbers[row]),
        ("is below that of", at, numbers < numbers[row]),
    ]
