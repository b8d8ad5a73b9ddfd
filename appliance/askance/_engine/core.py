"""What the parts of an appliance and its front ends share: a library, its journal and policy, and a pack."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from typing import Self

from askance._access import Access
from askance._audit_values import Token
from askance._egress.policy_file import PolicyFile, read_policy
from askance._errors import InputError
from askance._eval.in_force import in_force
from askance._eval.marks import Marks
from askance._ingest.freshness import state_of
from askance._ingest.names import resolve
from askance._log import log
from askance._maintenance.catch_up import catch_up
from askance._maintenance.changes import or_off_the_record, record_labels, recorded_policy
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._places import StrPath, library_folder, pack_folder
from askance._qa.outcomes import noted
from askance._qa.question import as_question
from askance._qa.request import Request
from askance._qa.state import State
from askance._qa.trace import Trace
from askance._qa.vocabulary import read_glossary
from askance._store.chain import Kind
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._store.shares import share_warning
from askance._store.tokens import Tokens
from askance._values import (
    JournalEntry,
    Listener,
    Notice,
    Outcome,
    ignore,
)

_STALE = {
    "gone": "The file that this is from is gone, so it may be out of date.",
    "changed": "The file that this is from has changed, so it may be out of date: add it again.",
}


class Core:
    def __init__(self, library: StrPath | None, pack: StrPath | None) -> None:
        self.journal = Journal(folder := library_folder(library))
        self.library = Library(
            folder, lambda: read_policy(folder).label_rules, partial(record_labels, folder, self.journal)
        )
        if warning := share_warning(folder):
            log.warning("%s", warning)
        self.tokens = Tokens(folder, self.journal)
        self.marks = Marks(self.library)
        self.pack_folder = pack_folder(pack)
        self._pack: Pack | None = None
        self._lock = threading.Lock()

    @property
    def pack(self) -> Pack:
        with self._lock:
            self._pack = self._pack or Pack(self.pack_folder)
            return self._pack

    def close(self) -> None:
        with self._lock:
            if self._pack:
                self._pack.close()
            self._pack = None
        self.library.close()

    def used_by(self, token: Token) -> Self:
        """It shares the models, sees only what the token may, and names it in the journal."""
        core = copy(self)
        core._pack, core.journal = self.pack, self.journal.on_behalf_of(token.name)
        core.library = self.library.limited(frozenset(token.labels))
        core.library.on_relabel = partial(record_labels, self.library.folder, core.journal)
        return core

    def unlimited(self) -> Self:
        """For a change, which must reckon with every document."""
        (core := copy(self)).library = self.library.whole
        return core

    def policy(self) -> PolicyFile:
        return recorded_policy(self.library.folder, self.journal)

    def access(self, command: str, purpose: str | None = None, documents: Sequence[str] = ()) -> Access:
        return Access.recorded(self.policy(), self.journal, command, purpose, documents)

    def calibration(self, listener: Listener) -> Calibration:
        deciding = in_force(self.library.folder, self.pack.manifest)
        for problem in deciding.problems:
            listener(Notice(text=problem))
        return deciding.calibration

    @contextmanager
    def state(
        self,
        request: Request,
        access: Access | None = None,
        listener: Listener = ignore,
        calibration: Calibration | None = None,
    ) -> Iterator[State]:
        """What the pipeline begins with, on one snapshot of the library."""
        access = access or self.access("eval")
        # What catching up reports is of the whole library.
        is_indexed = catch_up(self.library.whole, self.pack, ignore if self.library.limited_to else listener)
        with ExitStack() as snapshot:
            store, asked = snapshot.enter_context(self.library.reading()), request.thread.question
            yield State(
                request=request,
                library=self.library,
                journal=self.journal,
                pack=self.pack,
                access=access,
                calibration=calibration or self.pack.manifest.calibration,
                glossary=read_glossary(self.library.folder, listener),
                is_indexed=is_indexed,
                store=store,
                snapshot=snapshot,
                trace=Trace(asked, access.listener(listener, store)),
                asked=asked,
                question=as_question(asked),
                within=scope(store, request.within),
            )

    def record(self, kind: Kind, listener: Listener | None, **fields: object) -> None:
        """Of what has been done, and stands even if this cannot be written."""
        with or_off_the_record(listener or ignore):
            if self.library.folder.exists():
                self.journal.commit(kind, fields)

    def record_entry(self, entry: JournalEntry, access: Access, listener: Listener) -> None:
        with or_off_the_record(listener):
            if self.library.exists:
                self.journal.record(entry)
                if not access.file.fault:  # which may be hiding a longer retention
                    kept = access.file.policy.journal
                    self.journal.expire(kept.keep_records, kept.keep_days)


class Part:
    """Some of the appliance's methods."""

    _core: Core

    @property
    def _library(self) -> Library:
        return self._core.library

    @property
    def _pack(self) -> Pack:
        return self._core.pack


def with_staleness(outcome: Outcome, store: Store) -> Outcome:
    """With a note if it quotes a file that is no longer what was read."""
    quoted = [*getattr(outcome, "citations", ()), *filter(None, [getattr(outcome, "excerpt", None)])]
    states = {state_of(entry) for each in quoted if (entry := store.documents.entry(each.document))}
    return next((noted(outcome, note) for state, note in _STALE.items() if state in states), outcome)


def scope(store: Store, within: Iterable[StrPath]) -> tuple[str, ...]:
    return resolve(store, [within] if isinstance(within, str | os.PathLike) else within, to_read=True)


def counted(number: int, things: str) -> int:
    if number < 1:
        raise InputError(f"Cannot take {number} {things}.\nAsk for 1 or more.")
    return number
