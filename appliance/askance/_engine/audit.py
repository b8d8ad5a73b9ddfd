"""The appliance's methods for the journal and the daemon's tokens."""

import os
from collections.abc import Iterable, Iterator

from askance._access import RecordFilter
from askance._audit_values import Record, Token, Verification
from askance._engine.core import Part, counted
from askance._errors import InputError
from askance._ingest.names import documents_named
from askance._places import StrPath, absolute
from askance._text.clean import one_line
from askance._values import (
    JournalEntry,
    Listener,
)


class Audit(Part):
    def journal(
        self, *, last: int = 20, document: StrPath | None = None, purpose: str | None = None
    ) -> tuple[JournalEntry, ...]:
        """The latest entries, oldest first. With a `document`, only those that opened it."""
        entries = self._core.journal.entries(counted(last, "entries"), self._journalled(document))
        return RecordFilter(self._library, self._core.access("audit", purpose)).entries(entries)

    def records(
        self, *, last: int | None = None, document: StrPath | None = None, purpose: str | None = None
    ) -> Iterator[Record]:
        """Records of every kind, oldest first: all, or those that go with the `last` entries."""
        count = None if last is None else counted(last, "entries")
        blinds = RecordFilter(self._library, self._core.access("audit", purpose))
        return blinds.records(self._core.journal.records(count, self._journalled(document)))

    def journal_head(self) -> str:
        """Kept somewhere else, it lets `verify_journal` show that nothing up to now has changed or gone."""
        return self._core.journal.head()

    def verify_journal(self, *, head: str | None = None) -> Verification:
        return self._core.journal.verify(head)

    def acknowledge_loss(self, reason: str) -> None:
        """Records why the journal was deleted or replaced, after which the new one verifies."""
        if not (reason := one_line(reason)):
            raise InputError("That is no reason.\nSay what became of the journal.")
        self._core.journal.acknowledge(reason)

    def create_token(self, name: str, *, labels: Iterable[str] = (), write: bool = False) -> str:
        """A token for the daemon, which cannot be shown again. With `labels`, it sees only such documents."""
        return self._core.tokens.create(name, labels, write=write)

    def tokens(self) -> tuple[Token, ...]:
        return tuple(self._core.tokens.all())

    def revoke_token(self, name: str, *, on_event: Listener | None = None) -> None:
        self._core.tokens.revoke(name)
        self._core.record("token", on_event, command="revoke", name=name)

    def _journalled(self, document: StrPath | None) -> list[str]:
        """A document that has been removed keeps its records."""
        if document is None:
            return []
        with self._library.reading() as store:
            return documents_named(store, name := os.fspath(document)) or [name, str(absolute(name))]
