"""What the four tabs have in common."""

from textual.containers import Vertical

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
