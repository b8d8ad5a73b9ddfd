"""From nothing to a library: the pack, a folder, and its indexing."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label, OptionList
from textual.widgets.option_list import Option

from askance import AddReport
from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Choice, Dialog
from askance_tui._app.host import PackOffer
from askance_tui._app.threads import in_thread
from askance_tui._app.words import FAILURES, MUTED, Line, file_name, home_path, text
from askance_tui._text import counted

_MOST_LISTED = 300
_WELCOME = "Welcome to askance"
_PITCH = "askance answers questions from your documents, and shows where each answer stands."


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


class Adding:
    """`on_change` is called when the library or the pack may have changed."""

    def __init__(self, app: App[None], backend: Backend, on_change: Callable[[], object]) -> None:
        self._app, self._backend, self._on_change = app, backend, on_change
        self._unfinished: list[Pick] = []

    @property
    def has_unfinished(self) -> bool:
        return not self._backend.chores.count and (bool(self._unfinished) or self._backend.is_unfinished)

    @property
    def parting_words(self) -> str | None:
        quote = '"{}"'.format if os.name == "nt" else shlex.quote
        calls = [
            f"askance add {quote(pick.path.as_posix())}"
            + (f" --label {quote(pick.label)}" if pick.label else "")
            for pick in self._unfinished
        ]
        return "\n  ".join(["Indexing is unfinished. To go on:", *calls]) if calls else None

    async def has_pack(self) -> bool:
        """Or soon will: it is offered if it is missing, and built while the user goes on."""
        if self._backend.is_building or not (
            offer := await in_thread(lambda _: self._backend.host.pack_offer())
        ):
            return True
        message = (
            f"{_PITCH}\n\nIt needs a pack of small models, built once from {offer.megabytes:,} MB of "
            "downloads. After that it works with the network off.\n\n"
            "No network here? Bring a pack with `askance pack import FILE`."
        )
        choice = Choice(_WELCOME, message, f"Download and build the {offer.name} pack", "Not now")
        if await self._app.push_screen_wait(choice) != 0:
            return False
        self._backend.is_building = True
        self._app.run_worker(self._build(offer), group="chores")
        return True

    async def first_pick(self) -> Pick | None:
        opening = "The pack is being built meanwhile." if self._backend.is_building else _PITCH
        message = f"{opening}\n\nWhich documents? PDF, Word, Excel, mail, web pages, text and more are read."
        options = ("Pick a folder", "Try a small sample first", "Not now")
        while (choice := await self._app.push_screen_wait(Choice(_WELCOME, message, *options))) == 0:
            if pick := await self._app.push_screen_wait(Picker()):
                return pick
        return Pick(self._backend.host.sample, None) if choice == 1 else None

    async def add(self, pick: Pick | None) -> bool:
        """Without a pick, finishes what the library holds. False if it failed."""
        box, paths, label = self._backend.box, [pick.path] if pick else [], pick.label if pick else None
        title = f"Adding {file_name(str(pick.path))}" if pick else "Finishing the index"
        if pick and pick not in self._unfinished:
            self._unfinished.append(pick)
        try:
            report = await self._backend.chores.do(
                title, lambda hear: box.add(*paths, label=label, on_event=hear)
            )
        except FAILURES as error:
            self._backend.say(error, "error")
            report = None
        finally:
            self._on_change()
        self._unfinished = [each for each in self._unfinished if each != pick]
        if report:
            self._tell(report, paths)
        return report is not None

    async def finish(self) -> None:
        picks: list[Pick | None] = [*self._unfinished]
        for pick in picks or [None]:
            await self.add(pick)

    async def _build(self, offer: PackOffer) -> None:
        try:
            await self._backend.chores.do(f"Building the {offer.name} pack", offer.build)
        except FAILURES as error:
            self._backend.say(error, "error")
        finally:
            self._backend.is_building = False
            self._on_change()

    def _tell(self, report: AddReport, paths: list[Path]) -> None:
        backend = self._backend
        for known, new in ((backend.skipped, report.skipped), (backend.warnings, report.warnings)):
            known[:] = [*new, *(old for old in known if not any(map(Path(old.path).is_relative_to, paths)))]
        counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
        done = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        if done or not paths:
            backend.say(f"Indexing is finished{': ' * bool(done)}{done}.")
        elif not report.skipped:
            backend.say("No document was found there.", "warning")
        if report.skipped:
            backend.say(f"{counted(len(report.skipped), 'file')} could not be read. F3 says why.", "warning")
