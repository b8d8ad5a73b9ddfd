"""The one value that every stage takes. A stage that changes it returns a copy."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from askance._access import Access
from askance._chunk import StoredChunk
from askance._dialogue.intent import Intent
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._qa.candidate import Candidate
from askance._qa.question import Question, Wording, as_question
from askance._qa.request import Request
from askance._qa.risk import threshold_for
from askance._qa.trace import Trace
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._values import Clarification, Exchange, JournalEntry, Outcome

Result = TypeVar("Result")

_INTENT = ("original", "exchanges", "question", "searches", "within", "passages", "purpose")


@dataclass(frozen=True, kw_only=True, eq=False)
class State:
    # The same throughout one call.
    request: Request
    library: Library
    journal: Journal
    pack: Pack
    access: Access
    calibration: Calibration
    glossary: Mapping[str, str]
    is_indexed: bool
    store: Store  # can be read until `snapshot` is closed
    snapshot: ExitStack
    trace: Trace
    marked: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # a question's document and text
    memo: dict[Hashable, Any] = field(default_factory=dict)  # so that no model sees a text twice

    # What the stages have made of it so far.
    asked: str  # the question as the outcome shows it
    question: Question  # and as it is searched for
    within: Sequence[str]
    hidden: frozenset[str] = frozenset()  # editions that are not searched
    intent: Intent | None = None
    may_ask: bool = True  # whether the outcome may be a clarifying question
    is_compared: bool = False  # then a value is cut from a sentence of any length
    candidates: Sequence[Candidate] = ()  # best first

    def asking(self, text: str, last_turn: str = "") -> Self:
        """Another question, in the same call."""
        return replace(
            self, asked=text, question=replace(as_question(text), last_turn=last_turn), candidates=()
        )

    def rephrased(self, text: str) -> Self:
        return self.asking(text, self.question.last_turn)

    @property
    def scope(self) -> Sequence[str]:
        """The documents to search. None means all."""
        if not self.hidden:
            return self.within
        return [each for each in self.within or self.store.documents.ids() if each not in self.hidden]

    @property
    def reranked(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.relevance is not None]

    @property
    def threshold(self) -> float:
        """The confidence that an answer needs."""
        return threshold_for(self.request.risk, self.calibration)

    @property
    def wording(self) -> Wording:
        return self.wording_of(self.question.text)

    def wording_of(self, text: str) -> Wording:
        keywords, documents = self.store.keywords, self.store.documents
        return self.once(
            ("wording", text), lambda: Wording(text, keywords.frequency, documents.passage_count())
        )

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        result: Result = self.memo[key] if key in self.memo else self.memo.setdefault(key, compute())
        return result

    def is_guarded(self, chunk: StoredChunk) -> bool:
        return self.access.is_guarded(self.store, chunk)

    def load_models(self) -> None:
        """Side by side, and outside the time of the question."""
        self.pack.load(*self.pack.question_roles)
        self.trace.restart()

    def entry(self, outcome: Outcome | None) -> JournalEntry:
        """For the journal, which gives it an id and a link. A search has no outcome."""
        thread = self.request.thread
        exchanges = [Exchange(question=prompt.text, reply=reply) for prompt, reply in thread.exchanges]
        if isinstance(outcome, Clarification):
            exchanges.append(Exchange(question=outcome.prompt, reply=None))
        return JournalEntry(
            id=0,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            follows=None,
            command="ask" if outcome else "search",
            original=thread.question,
            exchanges=tuple(exchanges),
            question=outcome.question if outcome else self.trace.question,
            searches=tuple(dict.fromkeys(self.trace.searches)),
            within=tuple(self.within),
            passages=tuple(self.trace.openings.values()),
            outcome=outcome.outcome if outcome else None,
            by=outcome.by if outcome else None,
            purpose=self.access.purpose,
        )


Answerer = Callable[[State], Outcome]  # the later stages, for one that has to run them more than once


def grounds_of(entry: JournalEntry) -> dict[str, object]:
    """What goes on the record with whatever leaves for this entry."""
    return {name: value for name, value in asdict(entry).items() if name in _INTENT}
