"""The rows of a computed answer, as a small table in plain lines."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

SHOWN_ROWS = 12

_WIDEST = 28  # columns of the terminal, for one cell


def grid_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first row is the header."""
    shown = rows[: SHOWN_ROWS + 1]
    widths = [min(max(map(cell_len, column)), _WIDEST) for column in zip(*shown, strict=True)]
    lines = [" │ ".join(map(_fitted, row, widths)).rstrip() for row in shown]
    rule = ["─┼─".join("─" * width for width in widths)] if lines else []
    return [*lines[:1], *rule, *lines[1:], *["…"] * (len(rows) > len(shown))]


def _fitted(cell: str, width: int) -> str:
    return set_cell_size(cell, width - 1) + "…" if cell_len(cell) > width else set_cell_size(cell, width)
