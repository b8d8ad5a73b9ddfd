"""What the four tabs have in common."""

from collections.abc import Sequence

from rich.text import Text
from textual.containers import Vertical
from textual.widgets import DataTable

from askance_tui._app.backend import Backend


class View(Vertical):
    def __init__(self, backend: Backend, *, id: str) -> None:  # noqa: A002 (Textual's name for it)
        super().__init__(id=id)
        self.backend = backend

    def enter(self) -> None:
        """Its tab has been chosen."""

    def library_changed(self) -> None:
        """Its status is not what it was."""

    def go_back(self) -> bool:
        """What Escape does here. False if there was nothing to put away."""
        return False


class Rows(DataTable[Text]):
    def __init__(self) -> None:
        super().__init__(cursor_type="row")

    def fill(self, headers: Sequence[str], rows: Sequence[Sequence[Text]]) -> None:
        """Left to itself it measures the columns later, and may keep what it has drawn before then."""
        self.clear(columns=True)
        for at, header in enumerate(headers):
            self.add_column(header, width=max([len(header), *(row[at].cell_len for row in rows)]))
        self.add_rows(rows)
