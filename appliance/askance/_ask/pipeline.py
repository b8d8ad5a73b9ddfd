"""One stand-alone question, from the search to the gate."""

from collections.abc import Iterator

from askance._ask import explain
from askance._ask.attempt import Attempt, Judged
from askance._ask.crossing import Crossing
from askance._ask.gate import CREDIBLE, judge, probability, standing
from askance._ask.read import chosen_to_read
from askance._ask.rerank import rerank_wider, trusting_suspects
from askance._ask.retrieve import Retrieved
from askance._ask.stages import Stages
from askance._ask.stepwise import gap_in, lacks_only_a_word
from askance._models.calibration import Calibration


class Inquiry(Stages):
    def decide(self, found: Retrieved, calibration: Calibration, threshold: float) -> Judged | None:
        """The first attempt that is sure, or else the surest. None if there is nothing to read."""
        doubts = []
        for attempt in self.attempts(found, calibration):
            judged = Judged(attempt, judge(attempt.options, calibration, threshold))
            self.trace.report("gate", *explain.verdict(attempt.drafts, judged.verdict, threshold))
            if judged.is_sure:
                return judged
            doubts.append(judged)
        return max(doubts, key=lambda doubt: standing(doubt.attempt.options, doubt.verdict), default=None)

    def attempts(self, found: Retrieved, calibration: Calibration) -> Iterator[Attempt]:
        """Lazily, so that a caller who is sure of one pays for none of the rest."""
        if not (first := self.attempt(found)):
            return
        singles = self._from_one_passage(first, calibration)
        if not (calibration.stepwise and calibration.joint):
            yield from singles
            return
        crossing, draft = Crossing(self, found), first.drafts[0]
        if gap_in(draft.candidate.chunk, draft.quote, found.question.text):
            # However sure it is, it may answer only a part of the question.
            if lacks_only_a_word(draft.candidate.chunk, found):
                yield next(singles)
            yield from crossing.attempts()
            yield from map(crossing.checked, singles)
        else:
            yield from singles
            yield from crossing.attempts()

    def _from_one_passage(self, first: Attempt, calibration: Calibration) -> Iterator[Attempt]:
        yield first
        best, found = first, first.found

        wider = rerank_wider(found, self.pack.reranker)
        has_news = _to_read(wider) != _to_read(found)
        self.trace.opened((candidate.chunk for candidate in wider.judged), "ranked")
        self.trace.report("widen", explain.widening(found, wider, has_news=has_news))
        if has_news and (second := self.attempt(wider)):
            yield (best := second)

        is_credible = any(probability(option, calibration) >= CREDIBLE for option in best.options)
        if not is_credible and _to_read(trusting := trusting_suspects(wider)) != _to_read(wider):
            self.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
            if last := self.attempt(trusting):
                yield last


def _to_read(found: Retrieved) -> list[int]:
    return [candidate.chunk.id for candidate in chosen_to_read(found.candidates)]
