"""The library's documents, and the files that could not be read."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.coordinate import Coordinate
from textual.message import Message
from textual.widgets import Input, Static

from askance import Document
from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Choice, Page, Prompt
from askance_tui._app.source import Reader, Spot, opened
from askance_tui._app.threads import in_thread
from askance_tui._app.view import Rows, View
from askance_tui._app.words import FAILURES, MUTED, Line, file_name, home_path, lines, shortened, text
from askance_tui._reports import edition_of
from askance_tui._text import counted, plain

_MOST_LISTED, _MOST_PROBLEMS, _LONGEST_NAME = 500, 200, 34
_LABELS = (
    "A label is one word. The policy says which labels may leave the machine, and which need a purpose. "
)


async def browse_sections(app: App[Any], backend: Backend, document: str) -> None:
    box = backend.box
    try:
        if not (paths := await backend.read(lambda why, _: box.outline(document, purpose=why))):
            backend.say(f"{file_name(document)} has no headings.")
            return
        options = ("  " * (len(path) - 1) + shortened(path[-1], 56) for path in paths)
        if (
            at := await app.push_screen_wait(Choice(file_name(document), "Read which section?", *options))
        ) is not None:
            name = " > ".join(paths[at])
            section = await backend.read(lambda why, _: box.show(document, section=name, purpose=why))
            app.push_screen(Page(shortened(paths[at][-1], 60), text(section)))
    except FAILURES as error:
        backend.say(error, "error")


class Documents(View):
    class Changed(Message):
        """Documents were removed, or else relabelled."""

        def __init__(self, removed: tuple[str, ...]) -> None:
            super().__init__()
            self.removed = removed

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "app.add", "Add"),
        Binding("d,delete", "remove", "Remove", key_display="d"),
        Binding("l", "label", "Label"),
        Binding("o", "open", "Open"),
        Binding("s", "sections", show=False),
        Binding("space", "select", "Select"),
        Binding("asterisk", "select_all", show=False),
        Binding("slash", "filter", "Filter"),
        Binding("u", "app.finish", show=False),
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, id="documents")
        self._every: tuple[Document, ...] = ()
        self._fitting: list[Document] = []
        self._selected: set[str] = set()
        self._filter, self._summary = Line(placeholder="Filter by name, title or label"), Static(id="summary")
        self._table = Rows()
        self._problems = Static()
        self._filter.display = False

    def compose(self) -> ComposeResult:
        yield from (self._summary, self._filter, self._table)
        yield VerticalScroll(self._problems, id="problems")

    def enter(self) -> None:
        self._table.focus()
        self.reload()

    def library_changed(self) -> None:
        if self.display:
            self.reload()

    @work(exclusive=True)
    async def reload(self) -> None:
        before = self._every
        try:
            self._every = await in_thread(lambda _: self.backend.box.documents())
        except FAILURES as error:
            self.backend.say(error, "error")
        if self._every != before:
            self._draw()
        self._draw_summary()
        self._draw_problems()

    def go_back(self) -> bool:
        if not (self._filter.display or self._selected):
            return False
        self._filter.value, self._filter.display, self._selected = "", False, set()
        self._table.focus()
        self._draw()
        return True

    def on_input_changed(self) -> None:
        self._draw()

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self._table.focus()

    def on_data_table_row_selected(self) -> None:
        if document := self._current:
            self.app.push_screen(Reader(self.backend, Spot.at_the_start(document.id)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._fitting) or action not in ("remove", "label", "open", "sections", "select")

    def action_filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    def action_select(self) -> None:
        if document := self._current:
            self._selected ^= {document.id}
            self._table.update_cell_at(Coordinate(self._table.cursor_row, 0), self._row(document)[0])
            self._draw_summary()
            self._table.action_cursor_down()

    def action_select_all(self) -> None:
        listed = {document.id for document in self._fitting}
        self._selected = set() if listed == self._selected else listed
        self._draw()

    @work(group="open", exclusive=True)
    async def action_open(self) -> None:
        if self._current and (reader := await opened(self.backend, Spot.at_the_start(self._current.id))):
            self.app.push_screen(reader)

    @work(group="open", exclusive=True)
    async def action_sections(self) -> None:
        if self._current:
            await browse_sections(self.app, self.backend, self._current.id)

    @work(group="chores")
    async def action_remove(self) -> None:
        ids, name = self._chosen()
        what = (
            "Its text is erased from the library, the audit trail and this conversation. No file is deleted."
        )
        if await self.app.push_screen_wait(Choice(f"Remove {name}?", what, "Keep", "Remove")):
            box = self.backend.box
            await self._change(f"Removing {name}", lambda: box.remove(*ids), f"Removed {name}.", ids)

    @work(group="chores")
    async def action_label(self) -> None:
        (ids, name), box = self._chosen(), self.backend.box
        in_use = f"In use: {shortened(', '.join(sorted({each.label for each in self._every})), 120)}."
        now = next(each.label for each in self._every if each.id in ids)
        if label := await self.app.push_screen_wait(Prompt(f"Label {name}", _LABELS + in_use, now)):
            done = f"Labelled {name} as {label}."
            await self._change(f"Labelling {name}", lambda: box.relabel(*ids, label=label), done, ())

    async def _change(
        self, title: str, call: Callable[[], object], done: str, removed: tuple[str, ...]
    ) -> None:
        try:
            await self.backend.chores.do(title, lambda _: call())
            self.backend.say(done)
        except FAILURES as error:
            self.backend.say(error, "error")
        self._selected = set()
        self._draw()
        self.post_message(self.Changed(removed))

    @property
    def _current(self) -> Document | None:
        return next(iter(self._fitting[self._table.cursor_row :]), None)

    def _chosen(self) -> tuple[tuple[str, ...], str]:
        ids = tuple(sorted(self._selected)) or ((self._current.id,) if self._current else ())
        return ids, shortened(file_name(ids[0]), 50) if len(ids) == 1 else counted(len(ids), "document")

    def _draw(self) -> None:
        wanted, row, current = self._filter.value.lower().split(), self._table.cursor_row, self._current
        self._fitting = [
            each
            for each in self._every
            if not wanted or all(word in f"{each.id} {each.title} {each.label}".lower() for word in wanted)
        ]
        self._selected &= {each.id for each in self._fitting}
        headers = ("  Document", "Label", "Passages", "Where")
        self._table.fill(headers, [self._row(each) for each in self._fitting[:_MOST_LISTED]])
        listed = [each.id for each in self._fitting[:_MOST_LISTED]]
        self._table.move_cursor(row=listed.index(current.id) if current and current.id in listed else row)
        self._draw_summary()
        if bool(current) != bool(self._fitting):
            self.refresh_bindings()

    def _row(self, document: Document) -> list[Text]:
        name, tick = file_name(document.id), "✓" if document.id in self._selected else " "
        folder = home_path(document.id).removesuffix(name)
        where = shortened(edition_of(document) or folder or document.title, 200)
        cells = (f"{tick} {shortened(name, _LONGEST_NAME)}", document.label, f"{document.passages:8,}", where)
        return [plain(cell) for cell in cells]

    def _draw_summary(self) -> None:
        passages = sum(each.passages for each in self._every)
        parts = [f"{counted(len(self._every), 'document')}, {counted(passages, 'passage')}."]
        parts += [f"{len(self._fitting):,} fit."] * bool(self._filter.value)
        parts += [f"The first {_MOST_LISTED} are listed."] * (len(self._fitting) > _MOST_LISTED)
        parts += [f"{len(self._selected):,} selected."] * bool(self._selected)
        summary = text(" ".join(parts) if self._every else "The library is empty. Press A to add documents.")
        if self.backend.is_unfinished and not self.backend.chores.count:
            summary += text(" Indexing is unfinished: press U.", "$text-warning")
        self._summary.update(summary)

    def _draw_problems(self) -> None:
        skipped, warnings = self.backend.skipped, self.backend.warnings
        rows = [
            text(f"{sign} {file_name(problem.path)}", style) + text(f": {problem.reason}", MUTED)
            for sign, style, problems in (("✗", "$text-error", skipped), ("!", "$text-warning", warnings))
            for problem in problems[:_MOST_PROBLEMS]
        ]
        self._problems.update(lines(*rows))
        frame = self.query_one("#problems")
        titles = [f"Could not be read: {len(skipped):,}"] * bool(skipped)
        frame.border_title = " · ".join(titles + [f"Warnings: {len(warnings):,}"] * bool(warnings))
        frame.display = bool(rows)
