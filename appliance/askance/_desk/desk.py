"""The order of things in one call: the cache, the local stages, purpose, the gateway, and the record."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from askance._audit_values import Proposal
from askance._desk.access import Access
from askance._desk.errand import Errand, noted
from askance._desk.escalation import Escalation
from askance._desk.excerpts import labels_of, people_in
from askance._desk.glossary import read_glossary
from askance._desk.memory import Memory, Remembered
from askance._desk.request import Request
from askance._egress.gateway import Gateway
from askance._egress.payload import Excerpt
from askance._ingest.freshness import state_of
from askance._ingest.names import resolve
from askance._maintenance.catch_up import UNFINISHED, catch_up
from askance._maintenance.changes import or_off_the_record
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._places import StrPath
from askance._qa.conversation import Conversation
from askance._qa.outcomes import Outcomes
from askance._qa.pipeline import Inquiry
from askance._qa.trace import Trace
from askance._runtime.cancellation import CancelledError
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._values import Answer, Clarification, JournalEntry, Listener, Outcome, Passage, ignore

INTENT = ("original", "exchanges", "question", "searches", "within", "passages", "purpose")

_DECLINED = "No purpose was given, so this is not shown."
_STALE = {
    "gone": "The file that this is from is gone, so it may be out of date.",
    "changed": "The file that this is from has changed, so it may be out of date: add it again.",
}


@dataclass(frozen=True)
class Desk:
    """For one call, whose purpose, if it has one, is already on the record."""

    library: Library
    journal: Journal
    pack: Pack
    access: Access
    listener: Listener

    @cached_property
    def gateway(self) -> Gateway:
        people = partial(people_in, pack=self.pack)
        return Gateway(self.library.folder, self.access.file, self.journal, self._labels_now, people)

    @contextmanager
    def inquiry(self, within: Iterable[StrPath]) -> Iterator[Inquiry]:
        # What it reports is of the whole library.
        is_indexed = catch_up(
            self.library.whole, self.pack, ignore if self.library.limited_to else self.listener
        )
        with self.library.reading() as store:
            trace = Trace(self.access.listener(self.listener, store))
            is_guarded = partial(self.access.is_guarded, store)
            glossary = read_glossary(self.library.folder, self.listener)
            yield Inquiry(
                scope(store, within), store, self.pack, trace, is_indexed, is_guarded, glossary=glossary
            )

    def search(self, request: Request, top: int, *, phrase: bool = False) -> tuple[Passage, ...]:
        self.pack.load(*(role for role in ("embed", "select", "rerank") if role in self.pack.manifest.models))
        with self.inquiry(request.within) as inquiry:
            conversation = Conversation(request.question, request.history, inquiry)
            with self._recording_a_cancellation(conversation, "search"):
                found = conversation.places(top) if phrase else conversation.search(top)
                hits = self.access.hits(found, inquiry.store, self.listener)
        self._record(self._entry(conversation, None))
        return hits

    def ask(self, request: Request, calibration: Calibration) -> Outcome:
        with self.inquiry(request.within) as inquiry:
            conversation, trace = Conversation(request.question, request.history, inquiry), inquiry.trace
            caller = self.journal.caller, self.library.limited_to
            memory = Memory.of(request, inquiry, self.access, calibration, caller)
            if memory and (known := memory.recall(inquiry.store)):
                served = known.served(trace)
                self._record(replace(self._entry(conversation, served), passages=known.passages))
                return dated(served, inquiry.store)
            with self._recording_a_cancellation(conversation, "ask"):
                outcome, errand = self._planned(request, conversation, inquiry, calibration)
        # The snapshot is over, so a slow endpoint keeps no `remove` waiting.
        if errand:
            entry = asdict(self._entry(conversation, outcome))
            intent = {name: entry[name] for name in INTENT}
            with self._recording_a_cancellation(conversation, "ask"):
                outcome = errand.carried_out(self.gateway, outcome, intent, request.approve, self.pack, trace)
        if not inquiry.is_indexed and not isinstance(outcome, Clarification):
            outcome = noted(outcome, UNFINISHED)
        outcome = replace(outcome, ms=trace.ms)
        self._record(self._entry(conversation, outcome))
        # A local answer with a reason stands in for a written one, which may be had next time.
        is_final = inquiry.is_indexed and (outcome.by == "remote" or not outcome.reason)
        if memory and isinstance(outcome, Answer) and is_final:
            tokens = errand.parcel.proposal.tokens if errand else 0
            memory.keep(Remembered(outcome, trace.openings, tokens), self.library)
        with self.library.reading() as store:
            return dated(outcome, store)

    def preview(self, request: Request, calibration: Calibration) -> tuple[Proposal | None, str | None]:
        """What would be sent, or why nothing would."""
        with self.inquiry(request.within) as inquiry:
            conversation = Conversation(request.question, request.history, inquiry)
            outcome, errand = self._planned(request, conversation, inquiry, calibration)
        self._record(replace(self._entry(conversation, outcome), command="preview", outcome=None, by=None))
        return (errand.parcel.proposal, None) if errand else (None, outcome.reason)

    def _planned(
        self, request: Request, conversation: Conversation, inquiry: Inquiry, calibration: Calibration
    ) -> tuple[Outcome, Errand | None]:
        if request.is_declined:
            return Outcomes(request.question.text, inquiry.trace).abstention(_DECLINED), None
        self.pack.load(*self.pack.question_roles)
        inquiry.trace.restart()
        escalation = Escalation(self.gateway, self.access, request.escalate, inquiry)
        return escalation.planned(conversation.ask(calibration, request.risk), conversation.typed)

    @contextmanager
    def _recording_a_cancellation(self, conversation: Conversation, command: str) -> Iterator[None]:
        """The steps may have shown some of what was opened."""
        try:
            yield
        except CancelledError:
            self._record(replace(self._entry(conversation, None), command=command, outcome="cancelled"))
            raise

    def _labels_now(self, excerpts: Sequence[Excerpt]) -> set[str]:
        with self.library.reading() as store:
            return labels_of(excerpts, store)

    def _entry(self, conversation: Conversation, outcome: Outcome | None) -> JournalEntry:
        return replace(conversation.entry(outcome), purpose=self.access.purpose)

    def _record(self, entry: JournalEntry) -> None:
        with or_off_the_record(self.listener):
            if self.library.exists:
                self.journal.record(entry)
                if not self.access.file.fault:  # which may be hiding a longer retention
                    kept = self.access.file.policy.journal
                    self.journal.expire(kept.keep_records, kept.keep_days)


def dated(outcome: Outcome, store: Store) -> Outcome:
    """With a note if it quotes a file that is no longer what was read."""
    quoted = [*getattr(outcome, "citations", ()), *filter(None, [getattr(outcome, "excerpt", None)])]
    states = {state_of(entry) for each in quoted if (entry := store.documents.entry(each.document))}
    return next((noted(outcome, note) for state, note in _STALE.items() if state in states), outcome)


def scope(store: Store, within: Iterable[StrPath]) -> tuple[str, ...]:
    return resolve(store, [within] if isinstance(within, str | os.PathLike) else within, to_read=True)
