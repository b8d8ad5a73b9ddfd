"""Which cell of a table row a question asks for. Heuristics over the headers."""

from askance._chunk import Cell, Chunk
from askance._qa.question import Wording
from askance._text.quantities import unit_of_column
from askance._text.terms import stems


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
