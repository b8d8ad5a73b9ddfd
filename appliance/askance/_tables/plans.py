"""A plan: rows of a table, a column, and one operation. Running it is exact."""

import math
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from askance._tables.filters import Filter
from askance._tables.table import Column, Table

MOST_LISTED = 50  # values in one answer

Places = NDArray[np.intp]


class Operation(IntEnum):
    LIST = 0
    COUNT = auto()
    COUNT_DISTINCT = auto()
    SUM = auto()
    MEAN = auto()
    LARGEST = auto()
    SMALLEST = auto()
    FIRST = auto()
    LAST = auto()
    NEXT = auto()
    PREVIOUS = auto()
    COMMONEST = auto()
    DIFFERENCE = auto()  # this and those below take two rows
    CHANGE = auto()
    PERCENT_CHANGE = auto()
    RATIO = auto()
    SHARE = auto()


@dataclass(frozen=True)
class Result:
    """Cells, or a number. Neither, if the table lacks a value that the plan needs.

    `rows` gave it, and the rows `left_out` have a cell that is no number where the plan needs one.
    """

    rows: Places
    cells: tuple[str, ...] = ()
    number: float | None = None
    left_out: Places | None = None

    @property
    def is_empty(self) -> bool:
        return not self.cells and self.number is None


@dataclass(frozen=True)
class Plan:
    """`key` is the column that orders the rows, and `other` has the row that is compared with."""

    operation: Operation
    table: Table
    filter: Filter
    column: Column | None = None
    key: Column | None = None
    other: Filter | None = None

    @property
    def is_arithmetic(self) -> bool:
        return self.other is not None or self.operation in (Operation.SUM, Operation.MEAN)

    def run(self) -> Result:
        rows = np.flatnonzero(self.filter.rows)
        if not self.column:
            return Result(rows, number=len(rows))
        if self.other:
            return self._of_two(rows, np.flatnonzero(self.other.rows), self.column.numbers)
        if self.key:
            numbers = self.key.numbers[rows]
            extreme = (np.fmax if self.operation == Operation.LARGEST else np.fmin).reduce(numbers)
            chosen = rows[numbers == extreme]
            return Result(chosen, _cells(self.column, chosen), left_out=rows[np.isnan(numbers)])
        return self._of_column(rows, self.column)

    def _of_column(self, rows: Places, column: Column) -> Result:
        match self.operation:
            case Operation.SUM | Operation.MEAN:
                is_read = ~np.isnan(column.numbers[rows])
                total, count = math.fsum(column.numbers[rows[is_read]]), int(is_read.sum())
                number = total / (count if self.operation == Operation.MEAN else 1) if count else None
                return Result(rows[is_read], number=number, left_out=rows[~is_read])
            case Operation.COUNT_DISTINCT:
                rows = rows[column.filled[rows]]
                return Result(rows, number=len(np.unique(column.codes[rows])))
            case Operation.COMMONEST:
                rows = rows[column.filled[rows]]
                counts = np.bincount(column.codes[rows], minlength=1)
                rows = rows[counts[column.codes[rows]] == max(counts.max(), 2)]
            case Operation.FIRST | Operation.LAST:
                rows = rows[column.filled[rows]]
                rows = rows[:1] if self.operation == Operation.FIRST else rows[-1:]
            case Operation.NEXT:
                rows = rows[-1] + 1 + np.flatnonzero(self.table.body[rows[-1] + 1 :])[:1]
            case Operation.PREVIOUS:
                rows = np.flatnonzero(self.table.body[: rows[0]])[-1:]
        return Result(rows, _cells(column, rows))

    def _of_two(self, rows: Places, others: Places, numbers: NDArray[np.float64]) -> Result:
        one, other = math.fsum(numbers[rows]), math.fsum(numbers[others])
        divisor = other or math.nan
        number = {
            Operation.DIFFERENCE: abs(one - other),
            Operation.CHANGE: one - other,
            Operation.PERCENT_CHANGE: 100 * (one - other) / divisor,
            Operation.RATIO: one / divisor,
            Operation.SHARE: 100 * one / divisor,
        }[self.operation]
        return Result(np.concatenate([rows, others]), number=None if math.isnan(number) else number)


def _cells(column: Column, rows: Places) -> tuple[str, ...]:
    """Each value once, in the table's order. A dash is a value where it is all that was asked for."""
    kept = rows[column.filled[rows]] if len(rows) > 1 else rows
    return tuple(filter(None, (column.values[code] for code in dict.fromkeys(column.codes[kept].tolist()))))
