"""One question, from start to outcome."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from askance._ask import explain
from askance._ask.candidate import as_passages
from askance._ask.draft import Draft
from askance._ask.gate import Option, Verdict, judge, probability
from askance._ask.question import Question
from askance._ask.read import chosen_to_read, read
from askance._ask.rerank import DEPTH, rerank, rerank_wider, trusting_suspects
from askance._ask.retrieve import Retrieved, retrieve
from askance._ask.risk import threshold_for
from askance._ask.screen import Screen
from askance._ask.shape import Shaper
from askance._ask.signals import option_for
from askance._ask.verify import opinions_of
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._store.library import Store
from askance._values import Abstention, Answer, Listener, Outcome, Passage, Step

_PASSAGES_SHOWN = 5
_CREDIBLE = 0.2  # a trusted passage with an answer this likely keeps a suspect from being read


@dataclass(frozen=True)
class Attempt:
    """One possible answer: its wordings, shortest first, and what the gate is told of each."""

    found: Retrieved
    drafts: list[Draft]
    options: list[Option]


@dataclass
class Inquiry:
    question: Question
    within: Sequence[str]
    store: Store
    pack: Pack
    listener: Listener

    def __post_init__(self) -> None:
        self._began = self._stage_began = time.perf_counter()

    def search(self, top: int) -> tuple[Passage, ...]:
        return as_passages(self.find(top).candidates[:top])

    def ask(self, calibration: Calibration, risk: float) -> Outcome:
        threshold, found = threshold_for(risk, calibration), self.find(DEPTH)
        doubts: list[tuple[Attempt, Verdict]] = []
        for attempt in self.attempts(found, calibration):
            verdict = judge(attempt.options, calibration, threshold)
            self._report("gate", *explain.verdict(attempt.drafts, verdict, threshold))
            if verdict.chosen is not None:
                return self._answer(attempt, attempt.drafts[verdict.chosen], verdict)
            doubts.append((attempt, verdict))
        if not doubts:
            return self._abstention(found, explain.nothing_read(self.store.documents.count()), None, None)
        attempt, verdict = max(doubts, key=lambda doubt: doubt[1].confidence)
        reason = explain.doubt(attempt.options, verdict, calibration, risk)
        return self._abstention(attempt.found, reason, attempt.drafts[0].guess, round(verdict.confidence, 4))

    def find(self, count: int) -> Retrieved:
        found = retrieve(self.question, self.within, count, self.store, self.pack)
        self._report("retrieve", *explain.retrieval(found))
        found = Screen(self.pack.embedder, self.store.documents.text).mark_suspects(found, 2 * DEPTH)
        if any(candidate.suspicion for candidate in found.candidates):
            self._report("screen", *explain.screening(found.candidates))
        found = rerank(found, self.pack.reranker)
        self._report("rerank", *explain.reranking(found.judged))
        return found

    def attempts(self, found: Retrieved, calibration: Calibration) -> Iterator[Attempt]:
        """Lazily, so that a caller who is sure of one pays for none of the rest."""
        if not (first := self._attempt(found)):
            return
        yield first
        best = first

        wider = rerank_wider(found, self.pack.reranker)
        has_news = _to_read(wider) != _to_read(found)
        self._report("widen", explain.widening(found, wider, has_news=has_news))
        if has_news and (second := self._attempt(wider)):
            yield (best := second)

        is_credible = any(probability(option, calibration) >= _CREDIBLE for option in best.options)
        if not is_credible and _to_read(trusting := trusting_suspects(wider)) != _to_read(wider):
            self._report("screen", "no trusted passage has a likely answer, so the suspects are read")
            if last := self._attempt(trusting):
                yield last

    def _attempt(self, found: Retrieved) -> Attempt | None:
        readings = read(found.question.text, found.wording, found.candidates, self.pack.reader)
        self._report("read", *explain.reading(readings))
        if not readings:
            return None
        shaper = Shaper(found.question, found.wording, self.pack.reranker, self.store.documents.unit_of)
        drafts = shaper.drafts(found.judged, readings[0])
        self._report("shape", explain.shapes(drafts))
        opinions = opinions_of(drafts[0], found, self.pack)
        if said := explain.opinions(opinions):
            self._report("verify", said)
        return Attempt(found, drafts, [option_for(draft, found, readings, opinions) for draft in drafts])

    def _answer(self, attempt: Attempt, draft: Draft, verdict: Verdict) -> Answer:
        return Answer(
            question=self.question.text,
            answer=draft.text,
            citations=draft.citations,
            guess=draft.guess,
            confidence=round(verdict.confidence, 4),
            passages=as_passages(attempt.found.candidates[:_PASSAGES_SHOWN]),
            ms=_ms_since(self._began),
        )

    def _abstention(
        self, found: Retrieved, reason: str, guess: str | None, confidence: float | None
    ) -> Abstention:
        return Abstention(
            question=self.question.text,
            reason=reason,
            guess=guess,
            confidence=confidence,
            passages=as_passages(found.candidates[:_PASSAGES_SHOWN]),
            ms=_ms_since(self._began),
        )

    def _report(self, stage: str, summary: str, details: Iterable[str] = ()) -> None:
        self.listener(
            Step(stage=stage, summary=summary, details=tuple(details), ms=_ms_since(self._stage_began))
        )
        self._stage_began = time.perf_counter()


def _to_read(found: Retrieved) -> list[int]:
    return [candidate.chunk.id for candidate in chosen_to_read(found.candidates)]


def _ms_since(moment: float) -> float:
    return round(1000 * (time.perf_counter() - moment), 1)
