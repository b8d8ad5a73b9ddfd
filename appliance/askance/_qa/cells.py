"""Which cell of a table row a question asks for. Heuristics over the headers."""

from itertools import pairwise

from askance._chunk import Cell, Chunk
from askance._qa.question import Wording
from askance._text.quantities import unit_of_column
from askance._text.terms import STOP_WORDS, stem, stems, words

_LONGEST_NAME_WORDS = 4


def named_cell(row: Chunk, wording: Wording) -> Cell | None:
    """The one cell whose header the question names and whose value it does not already give."""

    def naming(cell: Cell) -> tuple[int, float]:
        header = stems(cell.header) - stems(unit_of_column(cell.header) or "")
        shared = len(header & wording.stems)
        return shared, shared / max(len(header), 1)

    wanted = sorted(open_cells(row, wording), key=naming, reverse=True)
    if len(wanted) == len(row.cells) > 1:  # nothing in the question picks this row rather than another
        return None
    if not wanted or not naming(wanted[0])[0] or (wanted[1:] and naming(wanted[0]) == naming(wanted[1])):
        return None
    return wanted[0]


def open_cells(row: Chunk, wording: Wording) -> list[Cell]:
    return [cell for cell in row.cells if wording.echo(cell.value.of(row.text)) < 0.5]


def other_subject(row: Chunk, question: str) -> str | None:
    """The "Casing bolt" of a row, when the question is about a "foot bolt"."""
    asked, known = [stem(word) for word in words(question)], stems(row.with_context)
    values = [cell.value.of(row.text) for cell in row.cells]
    if any(stems(value) and stems(value) <= set(asked) for value in values):
        return None
    for value in values:
        name = [stem(word) for word in words(value)]
        for modifier, noun in pairwise(asked) if 1 < len(name) <= _LONGEST_NAME_WORDS else ():
            if noun == name[-1] and modifier not in known and modifier not in STOP_WORDS:
                return value
    return None
