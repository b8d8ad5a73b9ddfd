"""A table row: its first cell is its key, and the headers relate the other cells to that."""

from collections.abc import Sequence

from askance._chunk import Cell, Span
from askance._kg.extract.reading import NOT_THINGS, Name, Reading, Statement, in_order
from askance._text.quantities import unit_of_column

_LONGEST_VALUE = 8  # words
_LONGEST_HEADER = 60  # characters


def read_row(text: str, cells: Sequence[Cell], names: Sequence[Name], above: Sequence[Name]) -> Reading:
    """`above` are the subjects of the title and the headings."""
    held = [(cell.header[:_LONGEST_HEADER], _held(text, cell, names)) for cell in cells]
    found = [name for _, values in held for name in values]
    # A row number or a date is no key while the row has something better.
    keys = [(header, values[0]) for header, values in held[:2] if len(values) == 1]
    keys.sort(key=lambda pair: pair[1].type in NOT_THINGS - {"value"})
    if not keys:
        return Reading(in_order(dict.fromkeys([*above, *found])), (), above)
    key_header, first = keys[0]
    key = Name(first.text, "item", first.span) if first.type == "value" else first
    statements = [
        Statement(key, "means" if header == key.text else header, value, "table")
        for header, values in held
        for value in values
        if header and value != first
    ]
    if above and key_header:
        statements.append(Statement(above[0], key_header, key, "table"))
    rest = [name for name in found if name != first]
    return Reading(in_order(dict.fromkeys([*above, key, *rest])), statements, [key, *above])


def _held(text: str, cell: Cell, names: Sequence[Name]) -> list[Name]:
    """A short cell is one value. A longer one holds the names in it."""
    span = Span(cell.value.start, cell.value.start + len(cell.value.of(text).rstrip(". ")))
    inside = [name for name in names if span.start <= name.place.start and name.place.end <= cell.value.end]
    value = span.of(text)
    if value.lstrip("-−").replace(".", "").replace(",", "").isdigit():
        if unit := unit_of_column(cell.header):
            return [Name(f"{value} {unit}", "quantity", span)]
        return [name for name in inside if name.span == span] or [Name(value, "number", span)]
    is_all_names = sum(len(name.text) for name in inside) >= 0.7 * len(value)
    has_code = any(name.type == "code" for name in inside)
    is_long = len(value.split()) > _LONGEST_VALUE or len(value) > 15 * _LONGEST_VALUE
    return inside if is_all_names or has_code or is_long else [Name.at(text, span, "value")]
