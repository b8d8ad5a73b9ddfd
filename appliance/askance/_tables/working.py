"""A plan's result as an answer, its working in words, and the exact checks that may forbid it."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from askance._tables.filters import Condition, Filter
from askance._tables.plans import MOST_LISTED, Operation, Places, Plan
from askance._tables.ranker import Reading
from askance._tables.table import Column, Table, currencies_in, words_of
from askance._text.identifiers import OPTION, identifiers
from askance._text.quantities import unit_of_column
from askance._text.terms import stems

_MOST_NAMED = 5  # cells that were left out
_DATED = {"is above": "is after", "is below": "is before", "is at least": "is from", "is at most": "is up to"}
_SCALE = re.compile(r"\b[Ii]n ?(thousand|million|billion)s\b")
_PHRASES = {
    Operation.LIST: "{column} of {rows}",
    Operation.COUNT: "{rows}",
    Operation.COUNT_DISTINCT: "Different values of {column} among {rows}",
    Operation.SUM: "Sum of {column} over {rows}",
    Operation.MEAN: "Mean of {column} over {rows}",
    Operation.LARGEST: "{column} with the {largest} {key}, among {rows}",
    Operation.SMALLEST: "{column} with the {smallest} {key}, among {rows}",
    Operation.FIRST: "{column} of the first of {rows}",
    Operation.LAST: "{column} of the last of {rows}",
    Operation.NEXT: "{column} of the row below {rows}",
    Operation.PREVIOUS: "{column} of the row above {rows}",
    Operation.COMMONEST: "Commonest {column} among {rows}",
    Operation.DIFFERENCE: "Difference in {column} between {one} and {other}, in {source}",
    Operation.CHANGE: "Change in {column} from {other} to {one}, in {source}",
    Operation.PERCENT_CHANGE: "Change in {column} from {other} to {one}, as a percentage, in {source}",
    Operation.RATIO: "Ratio of {column} of {one} to {other}, in {source}",
    Operation.SHARE: "{column} of {one} as a percentage of {other}, in {source}",
}


def answer_of(reading: Reading) -> str:
    plan, result = reading.plan, reading.result
    if reading.also:
        both = (replace(reading, also=None), reading.also)
        return "; ".join(f"{_header(each)}: {answer_of(each)}".removeprefix(": ") for each in both)
    if result.number is None:
        assert plan.column
        if reading.view.is_across and plan.column is plan.table.columns[0]:
            return ", ".join(_own_part(cell, plan.column.values) for cell in result.cells)
        cells = [_with_units(cell.removesuffix(".") or cell, reading) for cell in result.cells]
        return ("; " if any(", " in cell for cell in cells) else ", ").join(cells)
    if not plan.column or plan.operation in (Operation.COUNT_DISTINCT, Operation.RATIO):
        return _figure(result.number)
    if plan.operation in (Operation.PERCENT_CHANGE, Operation.SHARE):
        return f"{_figure(result.number)}%"
    if plan.column.kind == "duration":
        minutes, seconds = divmod(abs(result.number), 60)
        return f"{'-' * (result.number < 0)}{minutes:.0f}:{'0' * (seconds < 10)}{_figure(seconds)}"
    figure, unit = _figure(abs(result.number)), plan.column.unit
    if unit[-1:] in ("$", "€", "£", "¥", "￥"):
        figure = f"{unit}{figure}"
    elif unit:
        figure += unit if unit == "%" else f" {unit}"
    return "-" * (result.number < 0) + _with_units(figure, reading)


def _header(lookup: Reading) -> str:
    assert lookup.plan.column
    is_across = lookup.view.is_across
    return (
        lookup.plan.table.columns[0].cell(lookup.result.rows[0]) if is_across else lookup.plan.column.header
    )


def _figure(number: float) -> str:
    """To two decimals, unless that would lose a small one."""
    return f"{number:,.2f}".removesuffix(".00") if abs(number) >= 0.1 or not number else f"{number:.3g}"


def _with_units(value: str, reading: Reading) -> str:
    """A bare figure takes the unit or the scale that its header gives."""
    assert reading.plan.column
    header = reading.plan.column.header
    if reading.plan.column.kind != "number" or not value[-1].isdigit():
        return value
    across = [
        reading.plan.table.columns[0].cell(row) for row in reading.result.rows[:1] if reading.view.is_across
    ]
    if scale := _SCALE.search(" ".join([header, *across])):
        return value if re.search(r"(?i)except|per share|%", header) else f"{value} {scale[1]}"
    unit = unit_of_column(header)
    return f"{value} {unit}" if unit and value.lstrip("-−")[0].isdigit() else value


def _own_part(header: str, headers: Sequence[str]) -> str:
    """The "2019" of "Year ended 31 March 2019"."""
    shared = set.intersection(*(set(each.split()) for each in headers))
    years = [re.findall(r"\b(?:19|20)\d\d\b", each) for each in (header, *headers)]
    if len(years[0]) == 1 and years.count(years[0]) == 2:
        return str(years[0][0])
    return " ".join(word for word in header.split() if word not in shared) or header


def working_of(reading: Reading, source: str) -> str:
    """`source` names the table."""
    plan, table = reading.plan, reading.plan.table
    noun = "column" if reading.view.is_across else "row"
    is_dated = plan.key is not None and plan.key.kind in ("date", "year")
    count = f"{plan.filter.count:,} {noun}{'s' * (plan.filter.count != 1)}"
    phrase = _PHRASES[plan.operation]
    if plan.key is plan.column and plan.key:
        phrase = phrase.replace("{column} with the", "The")
    text = phrase.format(
        column=_name(plan.column, table, noun) + (f" and {_header(reading.also)}" if reading.also else ""),
        key=_name(plan.key, table, noun),
        rows=f"{count} of {source}{_where(plan.filter, table, noun)}",
        largest="latest" if is_dated else "largest",
        smallest="earliest" if is_dated else "smallest",
        one=plan.other and _operand(plan, plan.filter),
        other=plan.other and _operand(plan, plan.other),
        source=source,
    )
    is_aggregate = plan.filter.count > 1 and not (plan.filter.rows & ~table.body).any()
    totals = (
        " Totals are not counted." if is_aggregate and table.totals and not reading.view.is_across else ""
    )
    return f"{text}.{totals}{_left_out(reading)}"


def _name(column: Column | None, table: Table, noun: str) -> str:
    if not column or column.header:
        return column.header if column else ""
    if table.has_sections and column is table.columns[-1]:
        return "section"
    return "header" if noun == "column" else "name"


def _where(chosen: Filter, table: Table, noun: str) -> str:
    def said(condition: Condition) -> str:
        column = table.columns[condition.column]
        test = (
            _DATED.get(condition.test, condition.test) if column.kind in ("date", "year") else condition.test
        )
        return f"{_name(column, table, noun)} {test} {condition.shown}".strip()

    tests = [said(condition) for condition in chosen.conditions if condition.test != "any"]
    return f" where {' and '.join(tests)}" if tests else ""


def _operand(plan: Plan, chosen: Filter) -> str:
    assert plan.column
    if chosen.count > 1:
        return f"the sum of {chosen.count:,} rows"
    row = int(chosen.rows.argmax())
    return f"{plan.column.cell(row)} ({', '.join(condition.shown for condition in chosen.conditions)})"


def _unread(reading: Reading) -> list[tuple[Column, Places]]:
    """Each column that had to give a number or a date, with the rows where it gives none."""
    plan, left_out = reading.plan, reading.result.left_out
    needed = plan.key or plan.column
    unread = [(needed, left_out)] if needed and left_out is not None else []
    for condition in (each for each in plan.filter.conditions if each.is_a_bound):
        column = plan.table.columns[condition.column]
        unread.append((column, np.flatnonzero(plan.table.body & np.isnan(column.numbers))))
    return [(column, rows) for column, rows in unread if len(rows)]


def _left_out(reading: Reading) -> str:
    notes = {}
    for column, rows in _unread(reading):
        named = [
            f"{reading.plan.table.columns[0].cell(row)} ({column.cell(row) or 'empty'})"
            for row in rows[:_MOST_NAMED]
        ]
        more = f" and {len(rows) - len(named):,} more" if len(rows) > len(named) else ""
        kind = "date" if column.kind in ("date", "year") else "number"
        notes[column.header] = (
            f" Left out, with no {kind} for {column.header or 'it'}: {', '.join(named)}{more}."
        )
    return "".join(notes.values())


def named_rows(reading: Reading) -> list[int]:
    """Those that the working may name, though they gave nothing to the answer."""
    if reading.view.is_across:
        return []
    return [int(row) for _, rows in _unread(reading) for row in rows[:_MOST_NAMED]]


def grid_of(reading: Reading) -> tuple[tuple[str, ...], ...]:
    plan, table = reading.plan, reading.table
    if reading.view.is_across:
        headers = {plan.table.columns[0].cell(row) for row in reading.result.rows}
        used = [column for column in table.columns if column.header in headers]
    else:
        tested = [table.columns[each.column] for each in plan.filter.conditions if each.test != "any"]
        used = [
            *tested,
            *filter(None, (plan.key, plan.column, reading.also.plan.column if reading.also else None)),
        ]
    columns = [
        column for column in table.columns if any(column is each for each in (table.columns[0], *used))
    ]
    rows = (tuple(column.cell(row) for column in columns) for row in reading.rows[:MOST_LISTED])
    return (tuple(column.header for column in columns), *rows) if reading.rows else ()


def objection_to(option: Reading, unfound: Set[str], question: str, source: str) -> str | None:
    """Why the result is no answer, however likely its plan."""
    columns, result = option.table.columns, option.result
    codes = (each.span.of(question) for each in identifiers(question) if each.family)
    lacking = [code for code in codes if unfound & {*words_of(code)} and any(map(str.isdigit, code))]
    for flag in OPTION.findall(question):  # as words, -t is -T and %t too
        lacking += [] if any(flag in value for each in columns for value in each.values) else [flag]
    if lacking:
        return f"{source} does not mention {lacking[0]}."
    asked, given = currencies_in(question), {each for column in columns for each in column.currencies}
    if (
        asked
        and given
        and asked.isdisjoint(given)
        and not any("lb" in words_of(c.header + c.unit) for c in columns)
    ):
        return f"{source} has no amount in that currency."
    if (doubt := ambiguity_in(option.table)) and _guesses_its_measure(option.plan, question):
        return doubt
    if result.is_empty:
        return f"The table has no value there: {working_of(option, source)}"
    if len(result.cells) > MOST_LISTED:
        return (
            f"That is {len(result.cells):,} values, and an answer lists {MOST_LISTED}. Narrow the question."
        )
    return None


def _guesses_its_measure(plan: Plan, question: str) -> bool:
    """Whether it orders or adds by something that the question does not name, and so may not mean."""
    measures = [plan.table.columns[each.column] for each in plan.filter.conditions if each.is_a_bound]
    measures += filter(None, [plan.key, plan.column if plan.is_arithmetic else None])
    is_by_place = plan.operation in (Operation.FIRST, Operation.LAST)
    return is_by_place or any(stems(each.header).isdisjoint(stems(question)) for each in measures)


def ambiguity_in(table: Table) -> str | None:
    for column in (each for each in table.columns if each.kind == "ambiguous"):
        example = next(value for value in column.values if re.search(r"\d[-./,]\d", value))
        return f"Nothing is computed over {column.header}, since “{example}” can be read in two ways."
    return None
