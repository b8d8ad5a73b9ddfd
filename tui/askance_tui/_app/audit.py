"""The audit trail: what was asked, what it opened, and what left."""

from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from askance import JournalEntry, Record
from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Page
from askance_tui._app.threads import in_thread
from askance_tui._app.view import Rows, View
from askance_tui._app.words import FAILURES, MUTED, shortened, text
from askance_tui._journal import journal_view, verification_view
from askance_tui._text import plain

_QUESTIONS, _MOST_LISTED = 200, 500
_KINDS = {"request": "SENT", "result": "reply", "access": "purpose"}


class Audit(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "verify", "Verify the chain"),
        Binding("p", "app.policy", "Policy"),
        Binding("r", "reload", "Refresh"),
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, id="audit")
        self._records: list[JournalEntry | Record] = []
        self._table = Rows()
        self._detail = Static()

    def compose(self) -> ComposeResult:
        yield self._table
        yield VerticalScroll(self._detail, id="record")

    def enter(self) -> None:
        self._table.focus()
        self.action_reload()

    @work(exclusive=True)
    async def action_reload(self) -> None:
        try:
            self._records, why_none = await in_thread(lambda _: self._latest()), "Nothing has been asked yet."
        except FAILURES as error:
            self._records, why_none = [], str(error)
        self._detail.update(text(why_none, MUTED))
        self._table.fill(("No.", "When", "What", "About"), [_row(record) for record in self._records])
        self.on_data_table_row_highlighted()

    def on_data_table_row_highlighted(self) -> None:
        for record in self._records[self._table.cursor_row :][:1]:
            view = journal_view([record]) if isinstance(record, JournalEntry) else journal_view([], [record])
            self._detail.update(view)

    @work(group="verify", exclusive=True)
    async def action_verify(self) -> None:
        try:
            found = await in_thread(lambda _: self.backend.box.verify_journal())
            self.app.push_screen(Page("The chain", verification_view(found, None)))
        except FAILURES as error:
            self.backend.say(error, "error")

    def _latest(self) -> list[JournalEntry | Record]:
        box, purpose = self.backend.box, self.backend.purpose
        others = (
            record for record in box.records(last=_QUESTIONS, purpose=purpose) if record.kind != "entry"
        )
        every: list[JournalEntry | Record] = [*box.journal(last=_QUESTIONS, purpose=purpose), *others]
        return sorted(every, key=lambda record: -record.id)[:_MOST_LISTED]


def _row(record: JournalEntry | Record) -> list[Text]:
    style = "bold yellow" if isinstance(record, Record) and record.kind == "request" else ""
    return [
        plain(shortened(cell, 200), style) for cell in (str(record.id), _local(record.time), *_gist(record))
    ]


def _gist(record: JournalEntry | Record) -> tuple[str, str]:
    if isinstance(record, JournalEntry):
        by = f", {record.by}" if record.by not in (None, "local") else ""
        return f"{record.outcome or record.command}{by}", record.question
    about = (
        record.fields.get(name)
        for name in ("url", "failure", "status", "purpose", "name", "to", "mode", "file", "reason", "command")
    )
    return _KINDS.get(record.kind, record.kind), str(next(filter(None, about), ""))


def _local(time: str) -> str:
    try:
        return f"{datetime.fromisoformat(time).astimezone():%d %b %H:%M}"
    except ValueError:  # an altered record must still be shown
        return time
