"""One request among earlier turns: checked, made to stand alone, and then searched for or answered."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from askance._dialogue.comparisons import comparison_in
from askance._dialogue.gaps import Gap, gap_before, open_descriptions
from askance._dialogue.intent import Intent, intent_of, topic_after
from askance._dialogue.lookups import lookup_in
from askance._dialogue.rewrite import unknown_fit
from askance._dialogue.threads import threads_of
from askance._dialogue.topic import Topic
from askance._models.calibration import Calibration
from askance._qa import explain
from askance._qa.abbreviations import glossed
from askance._qa.ambiguity.clarifier import Clarifier
from askance._qa.ambiguity.fit import LibraryFit
from askance._qa.ambiguity.subjects import is_one_thing
from askance._qa.candidate import as_passages
from askance._qa.decision import Decision
from askance._qa.editions import Shelf, names_of
from askance._qa.lookup import Lookups
from askance._qa.multihop.hops import hops_from, with_hops
from askance._qa.outcomes import Outcomes
from askance._qa.pipeline import Inquiry
from askance._qa.question import Question, as_question
from askance._qa.spelling import corrected
from askance._values import Answer, Clarification, Exchange, JournalEntry, Outcome, Passage, Turn

MOST_CLARIFICATIONS = 2

_MOST_EDITIONS = 3
_IN_DOUBT = "These editions differ, and nothing says which is in force. Settle that with `askance supersede`."


class Conversation:
    def __init__(self, question: Question, history: Sequence[Turn], inquiry: Inquiry) -> None:
        *earlier, self._thread = threads_of(history, question.text)
        self._earlier = [thread for thread in earlier if not _is_aside(thread.question)]
        self._question = self._thread.question  # until it is made to stand alone
        self._history, self._inquiry, self._trace = history, inquiry, inquiry.trace

    @property
    def typed(self) -> str:
        """All that the user wrote to ask this: the question, and their replies about it."""
        return " ".join([self._thread.question, *(reply for _, reply in self._thread.exchanges)])

    def search(self, top: int) -> tuple[Passage, ...]:
        found = self._inquiry.find(as_question(self._shelf(self._resolve().question).question), top)
        candidates = with_hops(found, hops_from(found, self._inquiry)).candidates[:top]
        self._trace.opened((candidate.chunk for candidate in candidates), "ranked")
        return as_passages(candidates)

    def places(self, most: int) -> tuple[Passage, ...]:
        """Each passage that has the question's words in a row, in the order of the documents."""
        store = self._inquiry.store
        chunks = store.documents.chunks(
            store.keywords.with_phrase(self._question, most, self._inquiry.within)
        )
        self._trace.searches.append(self._question)
        self._trace.opened(chunks, "ranked")
        return tuple(
            Passage(
                document=c.document,
                title=c.title,
                page=c.page,
                page_label=c.page_label,
                section=c.section,
                text=c.text,
                score=1,
            )
            for c in chunks
        )

    def ask(self, calibration: Calibration, risk: float) -> Outcome:
        if outcome := self._looked_up(calibration, risk):
            return outcome
        gap, lack = self._check()
        if gap:
            return Outcomes(self._question, self._trace).clarification(gap.prompt, gap.reason)
        typed, intent = self._question, self._resolve()
        # A question whose gaps were filled from the history needs no more of it.
        stands_alone = self._thread.exchanges or (intent.question != typed and not intent.borrowed)
        decision = Decision(
            self._inquiry,
            calibration,
            risk,
            may_ask=len(self._thread.exchanges) < MOST_CLARIFICATIONS,
            descriptions=open_descriptions(self._thread.question, lack),
            history=() if stands_alone else self._history,
        )
        shelf = self._shelf(intent.question)
        if shelf.question == intent.question or intent.choices or intent.each:
            return self._across_editions(decision, intent, shelf)
        outcome = self._across_editions(decision, replace(intent, question=shelf.question), shelf)
        return replace(outcome, question=intent.question)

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

    def _looked_up(self, calibration: Calibration, risk: float) -> Outcome | None:
        if not lookup_in(self._question) or not self._inquiry.store.documents.count():
            return None
        question = intent_of(self._thread, Topic(), unknown_fit).question  # with any document that was chosen
        if not (lookup := lookup_in(question)):
            return None
        self._shelf(question)
        earlier = cache(lambda: self._last_outcome(calibration, risk))
        return Lookups(self._inquiry, Outcomes(question, self._trace), earlier).outcome(lookup)

    def _last_outcome(self, calibration: Calibration, risk: float) -> Outcome | None:
        """A history has only words, and the same question in the same library leads to the same place."""
        asked = [at for at, turn in enumerate(self._history) if turn.role == "user"]
        for at in reversed(asked):
            lookup = lookup_in(text := self._history[at].text)
            if not lookup or lookup.kind not in ("help", "source"):
                return Conversation(as_question(text), self._history[:at], self._inquiry).ask(
                    calibration, risk
                )
        return None

    def _shelf(self, question: str) -> Shelf:
        shelf = Shelf.of(question, self._inquiry.within, self._inquiry.store)
        self._inquiry.hidden = shelf.hidden
        return shelf

    def _across_editions(self, decision: Decision, intent: Intent, shelf: Shelf) -> Outcome:
        """Where nothing says which edition is in force and they differ, each gives its answer."""
        outcome = decision.outcome(intent)
        if isinstance(outcome, Clarification):
            return outcome
        sources = outcome.citations if isinstance(outcome, Answer) else outcome.passages[:1]
        first = sources[0].document if sources else ""
        others = [
            other
            for other in shelf.in_doubt_with(first)
            if not isinstance(outcome, Answer)
            or any(shelf.differs(each, other) for each in outcome.citations)
        ][:_MOST_EDITIONS]
        results: list[Outcome] = [outcome]
        for other in others:
            inquiry = replace(self._inquiry, within=[other], hidden=frozenset())
            results.append(replace(decision, inquiry=inquiry, may_ask=False).outcome(intent))
        answers = [each if isinstance(each, Answer) else None for each in results]
        if others and any(answers):
            labelled = list(zip(names_of([first, *others]), answers, strict=True))
            return replace(Outcomes(intent.question, self._trace).answers(labelled), reason=_IN_DOUBT)
        if isinstance(outcome, Answer):
            note = shelf.note_on(outcome.citations)
        else:
            closest = outcome.excerpt
            note = shelf.doubt_about(closest.document, closest.text) if closest else None
        return replace(outcome, reason=f"{outcome.reason or ''} {note}".lstrip()) if note else outcome

    def _check(self) -> tuple[Gap | None, float | None]:
        """Before retrieval, so no document is opened. Also gives the clarifier's opinion, if it was asked."""
        documents = self._inquiry.store.documents.count()
        if self._thread.exchanges or not documents or comparison_in(self._question):
            return None, None
        # Naming a document, or having only one, says what "it" and "this study" mean.
        has_setting = bool(self._inquiry.within) or documents == 1
        lack = None if has_setting else Clarifier(self._inquiry.pack).lack(self._question, self._history)
        gap = gap_before(self._question, topic_after(self._earlier), lack, has_setting=has_setting)
        if gap and gap.may_be_the_subject and is_one_thing(self._question, self._inquiry.store, ()):
            gap = None
        self._trace.report("clarify", explain.lack(lack, is_asked=gap is not None))
        return gap, lack

    def _resolve(self) -> Intent:
        fit = LibraryFit(self._inquiry.store, self._inquiry.within)
        intent = intent_of(self._thread, topic_after(self._earlier, fit), fit)
        spelt = {
            text: corrected(glossed(text, self._inquiry.glossary), self._inquiry)
            for text in {intent.question, intent.unnarrowed}
        }
        intent = replace(intent, question=spelt[intent.question], unnarrowed=spelt[intent.unnarrowed])
        if intent.question != self._question:
            self._trace.report("rewrite", intent.question)
        self._question = intent.question
        return intent


def _is_aside(question: str) -> bool:
    lookup = lookup_in(question)
    return lookup is not None and lookup.keeps_the_topic
