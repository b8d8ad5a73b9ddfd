"""The cross-encoder's second opinion on the best few."""

from collections.abc import Sequence
from dataclasses import replace

from askance._ask.candidate import Candidate
from askance._ask.retrieve import Retrieved
from askance._models.pairs import PairScorer

DEPTH = 12

_SUSPECTS_JUDGED = 2  # on top of the others, so that planted passages crowd nothing out
_RELEVANT = 0  # a logit
_HIGHEST_LOGIT = 9
_CLEAR_LEAD = 3  # in merit; with less, a newcomer would be doubted too
_ALWAYS_JUDGED = 2
# Tuned on training questions from two fields, where the best passage then never changed.
_HOPED_LOGIT, _OUT_OF_REACH = 4, 2.5


def rerank(found: Retrieved, reranker: PairScorer, depth: int = DEPTH) -> Retrieved:
    suspects = [candidate for candidate in found.candidates if candidate.suspicion]
    return _with_logits(found, _trusted(found)[:depth] + suspects[:_SUSPECTS_JUDGED], reranker)


def rerank_as_needed(found: Retrieved, reranker: PairScorer) -> Retrieved:
    """Passes over those that would trail far behind even if they were judged as well as the best."""
    others = _trusted(found)[_ALWAYS_JUDGED:DEPTH]
    found = rerank(found, reranker, _ALWAYS_JUDGED)
    if not others:
        return found
    best = found.candidates[0]
    needed = best.merit - max(best.logit or 0, _HOPED_LOGIT) - _OUT_OF_REACH
    behind = {candidate.chunk.id for candidate in others if candidate.merit < needed}
    marked = [replace(c, is_passed_over=True) if c.chunk.id in behind else c for c in found.candidates]
    wanted = [candidate for candidate in others if candidate.chunk.id not in behind]
    return _with_logits(replace(found, candidates=marked), wanted, reranker)


def rerank_wider(found: Retrieved, reranker: PairScorer) -> Retrieved:
    """As many again, except those that could not take a clear lead whatever the reranker said."""
    needed = found.candidates[0].merit + _CLEAR_LEAD
    waiting = [c for c in found.candidates if c.logit is None and not c.suspicion]
    waiting = waiting[: DEPTH + sum(candidate.is_passed_over for candidate in waiting)]
    return _with_logits(found, [c for c in waiting if c.merit + _HIGHEST_LOGIT > needed], reranker)


def rerank_also(found: Retrieved, wanted: Sequence[Candidate], reranker: PairScorer) -> Retrieved:
    """These are judged too, whether or not the search found them."""
    candidates = [*found.candidates, *(c for c in wanted if c not in found.candidates)]
    return _with_logits(
        replace(found, candidates=candidates), [c for c in wanted if c.logit is None], reranker
    )


def trusting_suspects(found: Retrieved) -> Retrieved:
    return _in_order(found, [replace(candidate, is_distrusted=False) for candidate in found.candidates])


def _trusted(found: Retrieved) -> list[Candidate]:
    return [candidate for candidate in found.candidates if not candidate.suspicion]


def _with_logits(found: Retrieved, chosen: Sequence[Candidate], reranker: PairScorer) -> Retrieved:
    scores = reranker.scores(found.question.text, [candidate.chunk.with_context for candidate in chosen])
    logits = {candidate.chunk.id: score for candidate, score in zip(chosen, scores, strict=True)}
    candidates = [
        replace(c, logit=logits[c.chunk.id]) if c.chunk.id in logits else c for c in found.candidates
    ]
    # A suspect gives way only to a passage that has something to say.
    has_rival = any(c.logit is not None and c.logit > _RELEVANT and not c.suspicion for c in candidates)
    return _in_order(found, [replace(c, is_distrusted=has_rival) if c.suspicion else c for c in candidates])


def _in_order(found: Retrieved, candidates: list[Candidate]) -> Retrieved:
    judged = [candidate for candidate in candidates if candidate.logit is not None]
    judged.sort(key=lambda candidate: -candidate.merit)
    return replace(found, candidates=judged + [c for c in candidates if c.logit is None])
