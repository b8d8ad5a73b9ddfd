"""One request among earlier turns: checked, made to stand alone, and then searched for or answered."""

from collections.abc import Sequence
from datetime import UTC, datetime

from askance._ask import explain
from askance._ask.candidate import as_passages
from askance._ask.clarifier import Clarifier
from askance._ask.decision import Decision
from askance._ask.fit import LibraryFit
from askance._ask.hops import hops_from, with_hops
from askance._ask.outcomes import Outcomes
from askance._ask.pipeline import Inquiry
from askance._ask.question import Question, as_question
from askance._dialogue.comparisons import comparison_in
from askance._dialogue.gaps import Gap, gap_before, open_descriptions
from askance._dialogue.intent import Intent, intent_of, topic_after
from askance._dialogue.threads import threads_of
from askance._models.calibration import Calibration
from askance._values import Clarification, Exchange, JournalEntry, Outcome, Passage, Turn

MOST_CLARIFICATIONS = 2


class Conversation:
    def __init__(self, question: Question, history: Sequence[Turn], inquiry: Inquiry) -> None:
        *self._earlier, self._thread = threads_of(history, question.text)
        self._question = self._thread.question  # until it is made to stand alone
        self._history, self._inquiry, self._trace = history, inquiry, inquiry.trace

    @property
    def typed(self) -> str:
        """All that the user wrote to ask this: the question, and their replies about it."""
        return " ".join([self._thread.question, *(reply for _, reply in self._thread.exchanges)])

    def search(self, top: int) -> tuple[Passage, ...]:
        found = self._inquiry.find(as_question(self._resolve().question), top)
        candidates = with_hops(found, hops_from(found, self._inquiry)).candidates[:top]
        self._trace.opened((candidate.chunk for candidate in candidates), "ranked")
        return as_passages(candidates)

    def ask(self, calibration: Calibration, risk: float) -> Outcome:
        gap, lack = self._check()
        if gap:
            return Outcomes(self._question, self._trace).clarification(gap.prompt, gap.reason)
        decision = Decision(
            self._inquiry,
            calibration,
            risk,
            may_ask=len(self._thread.exchanges) < MOST_CLARIFICATIONS,
            descriptions=open_descriptions(self._thread.question, lack),
        )
        return decision.outcome(self._resolve())

    def entry(self, outcome: Outcome | None) -> JournalEntry:
        """For the journal, which gives it an id and a link. A search has no outcome."""
        exchanges = [Exchange(question=prompt.text, reply=reply) for prompt, reply in self._thread.exchanges]
        if isinstance(outcome, Clarification):
            exchanges.append(Exchange(question=outcome.prompt, reply=None))
        return JournalEntry(
            id=0,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            follows=None,
            command="ask" if outcome else "search",
            original=self._thread.question,
            exchanges=tuple(exchanges),
            question=outcome.question if outcome else self._question,
            searches=tuple(dict.fromkeys(self._trace.searches)),
            within=tuple(self._inquiry.within),
            passages=self._trace.openings,
            outcome=outcome.outcome if outcome else None,
            by=outcome.by if outcome else None,
        )

    def _check(self) -> tuple[Gap | None, float | None]:
        """Before retrieval, so no document is opened. Also gives the clarifier's opinion, if it was asked."""
        documents = self._inquiry.store.documents.count()
        if self._thread.exchanges or not documents or comparison_in(self._question):
            return None, None
        # Naming a document, or having only one, says what "it" and "this study" mean.
        has_setting = bool(self._inquiry.within) or documents == 1
        lack = None if has_setting else Clarifier(self._inquiry.pack).lack(self._question, self._history)
        gap = gap_before(self._question, topic_after(self._earlier), lack, has_setting=has_setting)
        self._trace.report("clarify", explain.lack(lack, is_asked=gap is not None))
        return gap, lack

    def _resolve(self) -> Intent:
        fit = LibraryFit(self._inquiry.store, self._inquiry.within)
        intent = intent_of(self._thread, topic_after(self._earlier, fit), fit)
        if intent.question != self._question:
            self._trace.report("rewrite", intent.question)
        self._question = intent.question
        return intent
