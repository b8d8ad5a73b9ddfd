"""One stand-alone question, from the search to the gate."""

from collections.abc import Iterator

from askance._models.calibration import Calibration
from askance._qa import explain
from askance._qa.attempt import Attempt, Judged
from askance._qa.confidence import CREDIBLE, gate, standing
from askance._qa.multihop.crossing import Crossing
from askance._qa.multihop.stepwise import gap_in, lacks_only_a_word
from askance._qa.rank import in_contention, rank_wider, trusting_suspects
from askance._qa.retrieve import Retrieved
from askance._qa.risk import DEFAULT_RISK, threshold_for
from askance._qa.stages import Stages


class Inquiry(Stages):
    def decide(self, found: Retrieved, calibration: Calibration, threshold: float) -> Judged | None:
        """None if there is nothing to read."""
        if not (attempt := self._best_attempt(found)):
            return None
        judged = Judged(attempt, gate(attempt.options, calibration, threshold))
        self.trace.report("gate", *explain.verdict(attempt.drafts, judged.verdict, threshold))
        return judged

    def _best_attempt(self, found: Retrieved) -> Attempt | None:
        """The first that is sure, or else the surest.

        The pack's calibration steers this, so that a risk or a refit decides only whether it is given.
        """
        doubts = []
        for attempt in self.attempts(found):
            if (judged := self._by_the_pack(attempt)).is_sure:
                return attempt
            doubts.append((standing(attempt.options, judged.verdict), attempt))
        return max(doubts, key=lambda doubt: doubt[0])[1] if doubts else None

    def attempts(self, found: Retrieved) -> Iterator[Attempt]:
        """Lazily, so that a caller who is sure of one pays for none of the rest."""
        if not (first := self.attempt(found)):
            return
        singles, crossing, draft = self._from_one_passage(first), Crossing(self, found), first.drafts[0]
        if gap_in(draft.candidate.chunk, draft.quote, found.question.text):
            # However sure it is, it may answer only a part of the question.
            if lacks_only_a_word(draft.candidate.chunk, found):
                yield next(singles)
            yield from crossing.attempts()
            yield from map(crossing.checked, singles)
        else:
            yield from singles
            yield from crossing.attempts()

    def _from_one_passage(self, first: Attempt) -> Iterator[Attempt]:
        yield first
        best, found = first, first.found

        wider = rank_wider(found, self.pack)
        has_news = _to_read(wider) != _to_read(found)
        self.trace.opened((candidate.chunk for candidate in wider.judged), "ranked")
        self.trace.report("widen", explain.widening(found, wider, has_news=has_news))
        if has_news and (second := self.attempt(wider)):
            yield (best := second)

        is_credible = self._by_the_pack(best).confidence >= CREDIBLE
        if not is_credible and _to_read(trusting := trusting_suspects(wider)) != _to_read(wider):
            self.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
            if last := self.attempt(trusting):
                yield last

    def _by_the_pack(self, attempt: Attempt) -> Judged:
        shipped = self.pack.manifest.calibration
        return Judged(attempt, gate(attempt.options, shipped, threshold_for(DEFAULT_RISK, shipped)))


def _to_read(found: Retrieved) -> list[int]:
    return [candidate.chunk.id for candidate in in_contention(found.candidates)]
