"""One stand-alone question, from the search to the gate."""

from collections.abc import Iterator

from askance._ask import explain
from askance._ask.attempt import Attempt, Judged
from askance._ask.chain import Chain
from askance._ask.gate import judge, probability
from askance._ask.hops import hops_from
from askance._ask.jointly import joint_attempt
from askance._ask.read import chosen_to_read
from askance._ask.rerank import rerank_wider, trusting_suspects
from askance._ask.retrieve import Retrieved
from askance._ask.stages import Stages
from askance._ask.stepwise import Stepwise
from askance._models.calibration import Calibration

_CREDIBLE = 0.2  # a trusted passage with an answer this likely keeps a suspect from being read
_HOPS_READ, _WORTH_READING = 2, 0.15  # the latter is a hop's chance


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
        return max(doubts, key=lambda doubt: doubt.verdict.confidence, default=None)

    def attempts(self, found: Retrieved, calibration: Calibration) -> Iterator[Attempt]:
        """Lazily, so that a caller who is sure of one pays for none of the rest."""
        if not (first := self.attempt(found)):
            return
        yield first
        best = first

        wider = rerank_wider(found, self.pack.reranker)
        has_news = _to_read(wider) != _to_read(found)
        self.trace.opened((candidate.chunk for candidate in wider.judged), "ranked")
        self.trace.report("widen", explain.widening(found, wider, has_news=has_news))
        if has_news and (second := self.attempt(wider)):
            yield (best := second)

        is_credible = any(probability(option, calibration) >= _CREDIBLE for option in best.options)
        if not is_credible and _to_read(trusting := trusting_suspects(wider)) != _to_read(wider):
            self.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
            if last := self.attempt(trusting):
                yield last

        if calibration.stepwise and calibration.joint:
            yield from self._across_passages(found)

    def _across_passages(self, found: Retrieved) -> Iterator[Attempt]:
        hops = hops_from(found, self, _HOPS_READ)
        chains = [chain for hop in hops if hop.chance >= _WORTH_READING and (chain := Chain.over(hop))]
        chains.sort(key=lambda chain: -chain.chance)
        if stepwise := Stepwise(self, found, chains).attempt():
            yield stepwise
        for chain in chains:
            if joint := joint_attempt(self, found, chain, stepwise):
                yield joint


def _to_read(found: Retrieved) -> list[int]:
    return [candidate.chunk.id for candidate in chosen_to_read(found.candidates)]
