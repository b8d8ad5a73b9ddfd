"""Choosing a folder or a file to add: type a path, or walk to it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label, OptionList
from textual.widgets.option_list import Option

from askance_tui._app.dialogs import Dialog
from askance_tui._app.threads import in_thread
from askance_tui._app.words import MUTED, Line, home_path, text

_MOST_LISTED = 300


@dataclass(frozen=True)
class Pick:
    path: Path
    label: str | None


@dataclass(frozen=True)
class _Row:
    caption: str
    path: Path
    is_final: bool  # it is added, and not looked into


class Picker(Dialog[Pick]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-8)", show=False),
        Binding("pagedown", "move(8)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._path = Line(_as_typed(Path.cwd()), id="path")
        self._label = Line(placeholder="private", id="label", compact=True, restrict=r"(\w[\w.:-]{0,63})?")
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._rows: list[_Row] = []
        self._listed: str | None = None

    def compose(self) -> ComposeResult:
        with self.frame("Add documents", "type a path · ↑↓ choose · enter go on · tab label · esc back"):
            yield self._path
            yield self._list
            with Horizontal(classes="field"):
                yield Label("Label, for the policy: ")
                yield self._label

    def action_move(self, rows: int) -> None:
        if self._rows:
            self._list.highlighted = max(0, (self._list.highlighted or 0) + rows)

    @on(Input.Changed, "#path")
    def _typed(self) -> None:
        self._look()

    def on_input_submitted(self) -> None:
        if self._listed != self._path.value:
            self._look(then_select=True)
        else:
            self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if (row := self._rows[event.option_index]).is_final:
            self.dismiss(Pick(row.path, self._label.value or None))
        else:
            self._path.value = _as_typed(row.path)
            self._path.action_end()

    @work(exclusive=True)
    async def _look(self, *, then_select: bool = False) -> None:
        """A share that has gone away can hang a listing."""
        typed = self._path.value
        try:
            self._rows, why = await in_thread(lambda _: _rows_for(typed)), "Nothing has that name."
        except OSError as error:
            self._rows, why = [], f"{error.strerror}."
        options = [Option(text(row.caption, "" if at else "bold")) for at, row in enumerate(self._rows)]
        self._list.set_options(options or [Option(text(why, MUTED), disabled=True)])
        self._list.highlighted, self._listed = 0 if options else None, typed
        if then_select:
            self._list.action_select()


def _as_typed(folder: Path) -> str:
    return home_path(str(folder)).rstrip(os.sep) + os.sep


def _rows_for(typed: str) -> list[_Row]:
    # A path that is dragged into a terminal comes in quotes.
    path = Path(os.path.abspath(os.path.expanduser(typed.strip().strip("'\""))))  # noqa: PTH100, PTH111
    if path.is_dir():
        up = [_Row("..", path.parent, is_final=False)] if path.parent != path else []
        this = _Row(f"Add this folder, with all that is below it: {path.name or path}", path, is_final=True)
        return [this, *up, *_entries(path, "")]
    if path.is_file():
        return [_Row(f"Add this file: {path.name}", path, is_final=True)]
    return _entries(path.parent, path.name)


def _entries(folder: Path, start: str) -> list[_Row]:
    with os.scandir(folder) as found:
        rows = [
            _Row(entry.name + os.sep * entry.is_dir(), Path(entry.path), is_final=not entry.is_dir())
            for entry in found
            if entry.name.lower().startswith(start.lower()) and (start or not entry.name.startswith("."))
        ]
    return sorted(rows, key=lambda row: (row.is_final, row.caption.lower()))[:_MOST_LISTED]
