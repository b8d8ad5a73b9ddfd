"""A passage on its way through the stages, with what each has found out about it."""

import math
from dataclasses import dataclass

from askance._chunk import StoredChunk
from askance._models.select import Selection
from askance._qa.settings import SETTINGS
from askance._qa.units import Unit, units_of
from askance._text.near_miss import NearMiss


@dataclass(frozen=True, kw_only=True)
class Candidate:
    chunk: StoredChunk
    keyword: float  # BM25, as a share of the best
    cosine: float | None
    fused: float
    near_miss: NearMiss | None
    is_demoted: bool  # a near miss, while other passages have the very thing asked about
    relevance: float | None = None  # a logit, for the few that were reranked
    selection: Selection | None = None
    judgement: float = -math.inf  # the judge's logit, for the still fewer that it reads
    suspicion: str | None = None  # why it looks planted
    is_distrusted: bool = False  # a suspect, while a passage that is none is relevant
    hop_chance: float | None = None  # set if it ranks where it does because a hop led to it

    @classmethod
    def unsearched(cls, chunk: StoredChunk) -> "Candidate":
        return cls(chunk=chunk, keyword=0, cosine=None, fused=0, near_miss=None, is_demoted=False)

    @property
    def unit_logits(self) -> dict[Unit, float]:
        """Best first."""
        assert self.selection, "the selector has seen it"
        return dict(sorted(zip(units_of(self.chunk), self.selection.units, strict=True), key=lambda p: -p[1]))

    @property
    def score(self) -> float:
        logit = self.relevance or 0
        if self.selection:
            logit = SETTINGS.relevance_weight * logit + SETTINGS.answers_weight * self.selection.answers
        score = logit + SETTINGS.fused_weight * self.fused - SETTINGS.near_miss_penalty * self.is_demoted
        return min(score, 0) if self.is_distrusted else score  # below any relevant passage
