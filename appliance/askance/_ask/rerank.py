"""The cross-encoder's second opinion on the best few."""

from dataclasses import replace

from askance._ask.candidate import Candidate
from askance._models.rerank import Reranker

DEPTH = 12


def rerank(question: str, candidates: list[Candidate], reranker: Reranker) -> list[Candidate]:
    head, tail = candidates[:DEPTH], candidates[DEPTH:]
    logits = reranker.scores(question, [candidate.chunk.with_context for candidate in head])
    judged = [replace(candidate, logit=logit) for candidate, logit in zip(head, logits, strict=True)]
    return sorted(judged, key=lambda candidate: -candidate.merit) + tail
