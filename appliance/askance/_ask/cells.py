"""Which cell of a table row a question asks for. Heuristics over the headers."""

from askance._ask.wording import Wording
from askance._chunk import Cell, Chunk
from askance._language.quantities import unit_of_column
from askance._language.terms import stems


def named_cell(row: Chunk, wording: Wording) -> Cell | None:
    """The one cell whose header the question names and whose value it does not already give."""

    def naming(cell: Cell) -> tuple[int, float]:
        header = stems(cell.header)
        shared = len(header & wording.stems)
        return shared, shared / max(len(header), 1)

    wanted = sorted(open_cells(row, wording), key=naming, reverse=True)
    if not wanted or not naming(wanted[0])[0] or (wanted[1:] and naming(wanted[0]) == naming(wanted[1])):
        return None
    return wanted[0]


def open_cells(row: Chunk, wording: Wording) -> list[Cell]:
    return [cell for cell in row.cells if wording.echo(cell.value.of(row.text)) < 0.5]


def is_another_row(row: Chunk, wording: Wording) -> bool:
    """Asked about a "foot bolt" that no document mentions, the row for "casing bolt" is not close enough."""
    echoes = [wording.echo(cell.value.of(row.text)) for cell in row.cells]
    return bool(wording.unknown) and max(echoes, default=0) < 1


def cell_text(row: Chunk, cell: Cell) -> str:
    value, unit = cell.value.of(row.text), unit_of_column(cell.header)
    return f"{value} {unit}" if unit and value[-1].isdigit() else value
