"""A passage on its way through the stages, with what each has found out about it."""

from dataclasses import dataclass

from askance._ask.gate import sigmoid
from askance._ask.near_miss import NearMiss
from askance._chunk import StoredChunk
from askance._values import Passage

_FUSED_WEIGHT = 3  # beside the reranker's logit; tuned on training questions from three fields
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
    logit: float | None = None  # the reranker's, for the few that it saw
    suspicion: str | None = None  # why it looks planted
    is_distrusted: bool = False  # a suspect, while a passage that is none is relevant

    @property
    def merit(self) -> float:
        merit = (self.logit or 0) + _FUSED_WEIGHT * self.fused - _NEAR_MISS_PENALTY * self.is_demoted
        return min(merit, _DISTRUSTED_MERIT) if self.is_distrusted else merit


def as_passages(candidates: list[Candidate]) -> tuple[Passage, ...]:
    """Scores never rise down the list: what was not reranked scores below all that was."""
    passages, lowest = [], 1.0
    for candidate in candidates:
        score = sigmoid((candidate.merit - _SCORE_CENTRE) / _SCORE_SPREAD)
        if candidate.logit is None:
            score *= lowest
        else:
            lowest = score
        chunk = candidate.chunk
        passages.append(
            Passage(
                document=chunk.document,
                title=chunk.title,
                page=chunk.page,
                page_label=chunk.page_label,
                section=chunk.section,
                text=chunk.text,
                score=round(score, 4),
            )
        )
    return tuple(passages)
