"""One question, from start to outcome."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from askance._ask import explain
from askance._ask.candidate import as_passages
from askance._ask.draft import Draft
from askance._ask.gate import Verdict, judge
from askance._ask.question import Question
from askance._ask.read import Reading, read
from askance._ask.rerank import DEPTH, rerank
from askance._ask.retrieve import Retrieved, retrieve
from askance._ask.shape import Shaper
from askance._models.pack import Pack
from askance._store.library import Store
from askance._values import Abstention, Answer, Listener, Outcome, Passage, Step

_PASSAGES_SHOWN = 5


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

    def ask(self) -> Outcome:
        found = self.find(DEPTH)
        if not (readings := self.read(found)):
            return self._outcome(found, None, Verdict(0, self._why_nothing_was_read()))
        draft = self.shape(found, readings[0])
        verdict = judge(found, readings, draft, self.pack.manifest.calibration)
        self._report("gate", *explain.verdict(verdict))
        return self._outcome(found, draft, verdict)

    def find(self, count: int) -> Retrieved:
        found = retrieve(self.question, self.within, count, self.store, self.pack)
        self._report("retrieve", *explain.retrieval(found))
        found = replace(found, candidates=rerank(found.question.text, found.candidates, self.pack.reranker))
        self._report("rerank", *explain.reranking(found.judged))
        return found

    def read(self, found: Retrieved) -> list[Reading]:
        readings = read(found.question.text, found.wording, found.candidates, self.pack.reader)
        self._report("read", *explain.reading(readings))
        return readings

    def shape(self, found: Retrieved, best: Reading) -> Draft:
        shaper = Shaper(found.question, found.wording, self.pack.reranker, self.store.documents.unit_of)
        draft = shaper.shape(found.judged, best)
        self._report("shape", draft.form)
        return draft

    def _why_nothing_was_read(self) -> str:
        if self.store.documents.count():
            return "No passage has anything to quote for this."
        return "The library is empty. Add documents with `askance add PATH`."

    def _outcome(self, found: Retrieved, draft: Draft | None, verdict: Verdict) -> Outcome:
        passages = as_passages(found.candidates[:_PASSAGES_SHOWN])
        confidence = round(verdict.confidence, 4) if draft else None
        question, ms = self.question.text, _ms_since(self._began)
        if draft and not verdict.objection:
            return Answer(
                question=question,
                answer=draft.text,
                citations=draft.citations,
                guess=draft.guess,
                confidence=confidence,
                passages=passages,
                ms=ms,
            )
        guess, reason = draft.guess if draft else None, verdict.objection or ""
        return Abstention(
            question=question, reason=reason, guess=guess, confidence=confidence, passages=passages, ms=ms
        )

    def _report(self, stage: str, summary: str, details: Iterable[str] = ()) -> None:
        self.listener(
            Step(stage=stage, summary=summary, details=tuple(details), ms=_ms_since(self._stage_began))
        )
        self._stage_began = time.perf_counter()


def _ms_since(moment: float) -> float:
    return round(1000 * (time.perf_counter() - moment), 1)
