"""A passage on its way through the stages, with what each has found out about it."""

from dataclasses import dataclass
from itertools import accumulate

from askance._chunk import StoredChunk
from askance._models.select import Selection
from askance._qa.confidence import sigmoid
from askance._qa.near_miss import NearMiss
from askance._values import Passage

_RELEVANCE_WEIGHT, _ANSWERS_WEIGHT, _FUSED_WEIGHT = 0.4, 1.7, 3  # tuned on the development questions
_NEAR_MISS_PENALTY = 10
_DISTRUSTED_MERIT = 0  # below any relevant passage, above an irrelevant one
_SCORE_CENTRE, _SCORE_SPREAD = 5, 4


@dataclass(frozen=True, kw_only=True)
class Candidate:
    chunk: StoredChunk
    keyword: float  # BM25, as a share of the best
    cosine: float | None
    fused: float
    near_miss: NearMiss | None
    is_demoted: bool  # a near miss, while other passages have the very thing asked about
    logit: float | None = None  # of its relevance, for the few that were ranked
    selection: Selection | None = None
    is_passed_over: bool = False  # in ranking, as too far behind the best
    suspicion: str | None = None  # why it looks planted
    is_distrusted: bool = False  # a suspect, while a passage that is none is relevant
    hop_chance: float | None = None  # set if it ranks where it does because a hop led to it

    @classmethod
    def unsearched(cls, chunk: StoredChunk) -> "Candidate":
        return cls(chunk=chunk, keyword=0, cosine=None, fused=0, near_miss=None, is_demoted=False)

    @property
    def merit(self) -> float:
        logit = self.logit or 0
        if self.selection:
            logit = _RELEVANCE_WEIGHT * logit + _ANSWERS_WEIGHT * self.selection.answers
        merit = logit + _FUSED_WEIGHT * self.fused - _NEAR_MISS_PENALTY * self.is_demoted
        return min(merit, _DISTRUSTED_MERIT) if self.is_distrusted else merit


def as_passages(candidates: list[Candidate]) -> tuple[Passage, ...]:
    return tuple(
        Passage(
            document=chunk.document,
            title=chunk.title,
            page=chunk.page,
            page_label=chunk.page_label,
            section=chunk.section,
            text=chunk.text,
            score=round(score, 4),
        )
        for chunk, score in zip((each.chunk for each in candidates), _scores(candidates), strict=True)
    )


def _scores(candidates: list[Candidate]) -> list[float]:
    """They never rise down the list: what was not ranked scores below all that was."""
    scores: list[float] = []
    lowest = 1.0
    for candidate in candidates:
        score = sigmoid((candidate.merit - _SCORE_CENTRE) / _SCORE_SPREAD)
        if candidate.hop_chance is not None:
            score = candidate.hop_chance * scores[0]
        elif candidate.logit is None:
            score *= lowest
        else:
            lowest = score
        scores.append(score)
    # A hop is worth at least what it has overtaken.
    return list(accumulate(reversed(scores), max))[::-1]
