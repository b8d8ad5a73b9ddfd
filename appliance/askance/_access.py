"""Purpose before access: text with a guarded label is given only once a reason for it is on the record."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache

import msgspec

from askance._audit_values import Record
from askance._chunk import StoredChunk
from askance._egress.policy_file import PolicyFile
from askance._errors import PurposeError
from askance._store.chain import documents_of
from askance._store.journal import Journal
from askance._store.labels import REMOVED
from askance._store.library import Library, Store
from askance._store.seals import ERASED, Fields, reworded
from askance._text.clean import one_line
from askance._text.terms import words
from askance._values import (
    Answer,
    Clarification,
    Document,
    Event,
    JournalEntry,
    Listener,
    Notice,
    Opening,
    Outcome,
    Passage,
    Step,
)

PURPOSE_PROMPT = "What do you need this for?"
LONGEST_PURPOSE = 500

_REFUSALS = frozenset(
    """no nope nah not none nothing never mind nevermind cancel stop quit exit abort skip forget it that
    thanks thank you yes yeah ok okay y n a na please i d don t do dont won rather say tell telling want
    to know idk reason purpose of your business just because sorry""".split()  # noqa: SIM905
)
_ASKS = re.compile(
    r"\W*(?:(?:what|which|who|when|where|why|how|tell me|show me)\b"
    r"|(?:is|are|was|does|do|did|can|may|should) (?:the|an?|i|we|it|there|you|my|our)\b)|.*\?\W*\Z",
    re.IGNORECASE,
)
WITHHELD = "[needs a purpose]"


def is_a_question(reply: str) -> bool:
    """A heuristic."""
    return bool(_ASKS.match(reply))


def is_a_purpose(reply: str) -> bool:
    """Whether these words will do as a `purpose`. By a heuristic, a refusal or a question will not."""
    return not (_REFUSALS.issuperset(words(reply)) or is_a_question(reply))


@dataclass(frozen=True)
class Access:
    """What one call may be shown. With a `purpose`, which is on the record by now, that is everything."""

    file: PolicyFile
    purpose: str | None

    @classmethod
    def recorded(
        cls,
        file: PolicyFile,
        journal: Journal,
        command: str,
        purpose: str | None,
        documents: Sequence[str] = (),
    ) -> "Access":
        """Raises if the purpose is needed and cannot be recorded."""
        if purpose is not None:
            if len(purpose) > LONGEST_PURPOSE or not is_a_purpose(purpose := one_line(purpose)):
                raise PurposeError(
                    f"That is no purpose.\nSay why in words, and in up to {LONGEST_PURPOSE} characters."
                )
            if file.guards_any:
                journal.commit("access", {"command": command, "purpose": purpose, "documents": documents})
        return cls(file, purpose)

    @property
    def may_leave(self) -> Set[str]:
        """The labels of the text that this call could send."""
        allowed = self.file.policy.escalation.labels
        return allowed - self.closed(allowed)

    def closed(self, labels: Set[str]) -> Set[str]:
        return frozenset() if self.purpose else self.file.guarded(labels)

    def hides_any(self, store: Store) -> bool:
        return self.file.guards_any and bool(self.closed(store.labels.in_use))

    def is_guarded(self, store: Store, chunk: StoredChunk) -> bool:
        return self.hides_any(store) and bool(self.closed(store.labels.of(chunk.document, chunk.text)))

    def require(self, labels: Set[str]) -> None:
        if closed := self.closed(labels):
            raise PurposeError(f"{_why_asked(closed)}\nSay what you need it for, with --purpose.")

    def hits(self, hits: Sequence[Passage], store: Store, listener: Listener) -> tuple[Passage, ...]:
        """Raises if the best is guarded. Lesser ones are only left out."""
        if hits and self.hides_any(store):
            self.require(store.labels.of(hits[0].document, hits[0].text))
        if len(shown := self._open(hits, store)) < len(hits):
            listener(Notice(text="Some passages are left out, as the policy wants a purpose for them."))
        return shown

    def outcome(self, outcome: Outcome, openings: Iterable[Opening], store: Store) -> Outcome:
        """Without guarded passages or, if it may rest on one, the question of purpose in its place."""
        if not self.hides_any(store):
            return outcome
        # An answer in the words of its quotes owes nothing to the other passages that were read.
        is_quoted = isinstance(outcome, Answer) and all(
            any(text in each.quote for each in outcome.citations)
            for text in (outcome.answer, outcome.guess or "")
        )
        used = [
            each.passage for each in openings if each.use == "cited" or (each.use == "read" and not is_quoted)
        ]
        labels = (store.labels.of(chunk.document, chunk.text) for chunk in store.documents.chunks(used))
        if closed := self.closed(set[str]().union(*labels)):
            return asking_why(outcome, closed)
        return replace(outcome, passages=self._open(outcome.passages, store))

    def listener(self, listener: Listener, store: Store) -> Listener:
        """A step may quote any passage that was looked at, so it keeps only its name and its time."""

        def muted(event: Event) -> object:
            if isinstance(event, Step):
                event = replace(event, summary="not shown without a purpose", details=())
            return listener(event)

        return muted if self.hides_any(store) else listener

    def _open(self, passages: Sequence[Passage], store: Store) -> tuple[Passage, ...]:
        if not self.hides_any(store):
            return tuple(passages)
        return tuple(each for each in passages if not self.closed(store.labels.of(each.document, each.text)))


def asking_why(outcome: Outcome, closed: Set[str]) -> Clarification:
    return Clarification(
        stage="after",
        prompt=PURPOSE_PROMPT,
        options=(),
        reason=f"{_why_asked(closed)} Your reply goes on the record.",
        question=outcome.question,
        guess=None,
        confidence=None,
        passages=(),
        ms=outcome.ms,
    )


def _why_asked(labels: Set[str]) -> str:
    return f"The policy wants a purpose for text labelled {' or '.join(sorted(labels))}."


def listed(store: Store, access: Access) -> Iterator[Document]:
    pairs, hides_any = store.editions.pairs(), access.hides_any(store)
    replaced = {pair.older for pair in pairs if pair.is_ordered}
    newest_last = sorted(pairs, key=lambda pair: pair.newer not in replaced)
    successors = {pair.older: pair.newer for pair in newest_last if pair.is_ordered}
    rivals = {
        a: b
        for older, newer, is_ordered in pairs
        if not is_ordered
        for a, b in ((older, newer), (newer, older))
    }
    for document in store.documents.all():
        is_closed = hides_any and access.closed(store.labels.of(document.id))
        yield replace(
            document,
            title=WITHHELD if is_closed else document.title,
            superseded_by=successors.get(document.id),
            rival_edition=rivals.get(document.id),
        )


class RecordFilter:
    """Takes out of a record what `remove` would: the headings, rewrites, prompts and bodies."""

    def __init__(self, library: Library, access: Access) -> None:
        self._library, self._access = library, access
        self._is_closed = cache(self._look_up)

    def entries(self, entries: Iterable[JournalEntry]) -> tuple[JournalEntry, ...]:
        plain = (msgspec.json.decode(msgspec.json.encode(entry)) for entry in entries)
        return tuple(msgspec.convert(self._filtered(fields), JournalEntry) for fields in plain)

    def records(self, records: Iterable[Record]) -> Iterator[Record]:
        return (replace(record, fields=self._filtered(dict(record.fields))) for record in records)

    def _filtered(self, fields: Fields) -> Fields:
        if self._access.purpose or not self._access.file.guards_any:
            return fields
        closed = set(filter(self._is_closed, documents_of(fields)))

        def whole(text: str | None, name: str, holder: Fields) -> str | None:
            if name == "body":
                is_closed = self._access.closed(set(fields["labels"])) or closed & set(fields["documents"])
            else:
                is_closed = closed & {holder["document"]} if name == "section" else closed
            return WITHHELD if is_closed and text not in (None, ERASED) else text

        return reworded(fields, lambda word: word, whole)

    def _look_up(self, document: str) -> bool:
        """One that has left the library goes by its last label. With none known, it might have had any."""
        with self._library.reading() as store:
            labels = store.labels.of(document)
            if labels == {REMOVED} and (last := store.places.last_label(document)):
                labels = {last}
        return labels == {REMOVED} or bool(self._access.closed(labels))
