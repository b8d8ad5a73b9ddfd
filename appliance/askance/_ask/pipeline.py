"""One stand-alone question, from the search to the gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from askance._ask import explain
from askance._ask.candidate import Candidate
from askance._ask.draft import Draft
from askance._ask.gate import Option, Verdict, judge, probability
from askance._ask.question import Question
from askance._ask.read import Reading, chosen_to_read, read
from askance._ask.rerank import DEPTH, rerank, rerank_wider, trusting_suspects
from askance._ask.retrieve import Retrieved, retrieve
from askance._ask.screen import Screen
from askance._ask.shape import Shaper
from askance._ask.signals import option_for
from askance._ask.trace import Trace
from askance._ask.verify import opinions_of
from askance._chunk import StoredChunk
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._store.library import Store

_CREDIBLE = 0.2  # a trusted passage with an answer this likely keeps a suspect from being read


@dataclass(frozen=True)
class Attempt:
    """One possible answer: its wordings, shortest first, and what the gate is told of each."""

    found: Retrieved
    drafts: list[Draft]
    options: list[Option]


@dataclass(frozen=True)
class Judged:
    attempt: Attempt
    verdict: Verdict

    @property
    def is_sure(self) -> bool:
        return self.verdict.chosen is not None

    @property
    def confidence(self) -> float:
        """Of its surest wording."""
        return max(self.verdict.confidences)

    @property
    def draft(self) -> Draft:
        return self.attempt.drafts[self.verdict.chosen or 0]


@dataclass
class Inquiry:
    within: Sequence[str]
    store: Store
    pack: Pack
    trace: Trace
    _readings: dict[tuple[str, StoredChunk], list[Reading]] = field(default_factory=dict)

    def find(self, question: Question, count: int = DEPTH) -> Retrieved:
        found = retrieve(question, self.within, count, self.store, self.pack)
        self.trace.searches.append(found.question.text)
        self.trace.report("retrieve", *explain.retrieval(found))
        found = Screen(self.pack.embedder, self.store.documents.text).mark_suspects(found, 2 * DEPTH)
        if any(candidate.suspicion for candidate in found.candidates):
            self.trace.report("screen", *explain.screening(found.candidates))
        found = rerank(found, self.pack.reranker)
        self.trace.opened((candidate.chunk for candidate in found.judged), "ranked")
        self.trace.report("rerank", *explain.reranking(found.judged))
        return found

    def decide(self, found: Retrieved, calibration: Calibration, threshold: float) -> Judged | None:
        """The first attempt that is sure, or else the surest. None if there is nothing to read."""
        doubts = []
        for attempt in self.attempts(found, calibration):
            judged = Judged(attempt, judge(attempt.options, calibration, threshold))
            self.trace.report("gate", *explain.verdict(attempt.drafts, judged.verdict, threshold))
            if judged.is_sure:
                return judged
            doubts.append(judged)
        return max(doubts, key=lambda doubt: doubt.verdict.confidence, default=None)

    def attempts(self, found: Retrieved, calibration: Calibration) -> Iterator[Attempt]:
        """Lazily, so that a caller who is sure of one pays for none of the rest."""
        if not (first := self._attempt(found)):
            return
        yield first
        best = first

        wider = rerank_wider(found, self.pack.reranker)
        has_news = _to_read(wider) != _to_read(found)
        self.trace.opened((candidate.chunk for candidate in wider.judged), "ranked")
        self.trace.report("widen", explain.widening(found, wider, has_news=has_news))
        if has_news and (second := self._attempt(wider)):
            yield (best := second)

        is_credible = any(probability(option, calibration) >= _CREDIBLE for option in best.options)
        if not is_credible and _to_read(trusting := trusting_suspects(wider)) != _to_read(wider):
            self.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
            if last := self._attempt(trusting):
                yield last

    def read(self, found: Retrieved, candidates: Sequence[Candidate]) -> list[Reading]:
        """Best first. The reader sees each passage once, however often it is asked for."""
        question = found.question.text
        unread = [candidate for candidate in candidates if (question, candidate.chunk) not in self._readings]
        fresh = read(question, found.wording, unread, self.pack.reader)
        for candidate in unread:
            self._readings[question, candidate.chunk] = [r for r in fresh if r.candidate is candidate]
        self.trace.opened((candidate.chunk for candidate in unread), "read")
        readings = [r.of(c) for c in candidates for r in self._readings[question, c.chunk]]
        return sorted(readings, key=lambda reading: -reading.merit)

    def drafts(self, found: Retrieved, among: Sequence[Candidate], best: Reading) -> list[Draft]:
        shaper = Shaper(found.question, found.wording, self.pack.reranker, self.store.documents.unit_of)
        return shaper.drafts(among, best)

    def _attempt(self, found: Retrieved) -> Attempt | None:
        readings = self.read(found, chosen_to_read(found.candidates))
        self.trace.report("read", *explain.reading(readings))
        if not readings:
            return None
        drafts = self.drafts(found, found.judged, readings[0])
        self.trace.report("shape", explain.shapes(drafts))
        opinions = opinions_of(drafts[0], found, self.pack)
        if said := explain.opinions(opinions):
            self.trace.report("verify", said)
        return Attempt(found, drafts, [option_for(draft, found, readings, opinions) for draft in drafts])


def _to_read(found: Retrieved) -> list[int]:
    return [candidate.chunk.id for candidate in chosen_to_read(found.candidates)]
