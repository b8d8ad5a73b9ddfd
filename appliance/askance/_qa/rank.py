"""Orders the best few passages by the selector's one pass over each."""

from collections.abc import Sequence
from dataclasses import replace

from askance._models.pack import Pack
from askance._qa.candidate import Candidate
from askance._qa.question import Question
from askance._qa.retrieve import Retrieved
from askance._qa.units import spans_in_context

DEPTH = 12

_SUSPECTS_JUDGED = 2  # on top of the others, so that planted passages crowd nothing out
_RELEVANT = 0  # a logit
_HIGHEST_LOGIT = 9
_CLEAR_LEAD = 3  # in merit; with less, a newcomer would be doubted too
_ALWAYS_JUDGED = 2
_MOST_JUDGED, _HOPELESS = 3, 5  # passages, and how far behind the best in merit
# Tuned on training questions from two fields, where the best passage then never changed.
_HOPED_LOGIT, _OUT_OF_REACH = 4, 2.5


def rank(found: Retrieved, pack: Pack, depth: int = DEPTH) -> Retrieved:
    suspects = [candidate for candidate in found.candidates if candidate.suspicion]
    return _with_logits(found, _trusted(found)[:depth] + suspects[:_SUSPECTS_JUDGED], pack)


def rank_as_needed(found: Retrieved, pack: Pack) -> Retrieved:
    """Passes over those that would trail far behind even if they were judged as well as the best."""
    others = _trusted(found)[_ALWAYS_JUDGED:DEPTH]
    found = rank(found, pack, _ALWAYS_JUDGED)
    if not others:
        return found
    best = found.candidates[0]
    needed = (
        replace(best, logit=min((best.logit or 0) - _HOPED_LOGIT, 0), selection=None).merit - _OUT_OF_REACH
    )
    behind = {candidate.chunk.id for candidate in others if candidate.merit < needed}
    marked = [replace(c, is_passed_over=True) if c.chunk.id in behind else c for c in found.candidates]
    wanted = [candidate for candidate in others if candidate.chunk.id not in behind]
    return _with_logits(replace(found, candidates=marked), wanted, pack)


def rank_wider(found: Retrieved, pack: Pack) -> Retrieved:
    """As many again, except those that could not take a clear lead whatever the selector said."""
    needed = found.candidates[0].merit + _CLEAR_LEAD
    waiting = [c for c in found.candidates if c.logit is None and not c.suspicion]
    waiting = waiting[: DEPTH + sum(candidate.is_passed_over for candidate in waiting)]
    return _with_logits(found, [c for c in waiting if c.merit + _HIGHEST_LOGIT > needed], pack)


def rank_also(found: Retrieved, wanted: Sequence[Candidate], pack: Pack) -> Retrieved:
    """These are judged too, whether or not the search found them."""
    candidates = [*found.candidates, *(c for c in wanted if c not in found.candidates)]
    return _with_logits(replace(found, candidates=candidates), [c for c in wanted if c.logit is None], pack)


def trusting_suspects(found: Retrieved) -> Retrieved:
    return _in_order(found, [replace(candidate, is_distrusted=False) for candidate in found.candidates])


def in_contention(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The passages whose answers are worth the judge's time."""
    close = (c for c in candidates[:_MOST_JUDGED] if c.merit > candidates[0].merit - _HOPELESS)
    return [candidate for candidate in close if candidate.selection and not candidate.is_distrusted]


def scored(question: Question, candidates: Sequence[Candidate], pack: Pack) -> list[Candidate]:
    """A pack may have a reranker too, whose opinion of relevance then stands."""
    chunks, scored = [candidate.chunk for candidate in candidates], list(candidates)
    if pack.selector:
        passages = [(chunk.with_context, spans_in_context(chunk)) for chunk in chunks]
        selections = pack.selector.select(question.with_last_turn, passages)
        scored = [replace(c, logit=s.relevance, selection=s) for c, s in zip(scored, selections, strict=True)]
    if pack.reranker:
        logits = pack.reranker.scores(question.text, [chunk.with_context for chunk in chunks])
        scored = [replace(candidate, logit=logit) for candidate, logit in zip(scored, logits, strict=True)]
    return scored


def _trusted(found: Retrieved) -> list[Candidate]:
    return [candidate for candidate in found.candidates if not candidate.suspicion]


def _with_logits(found: Retrieved, chosen: Sequence[Candidate], pack: Pack) -> Retrieved:
    seen = {candidate.chunk.id: candidate for candidate in scored(found.question, chosen, pack)}
    candidates = [seen.get(candidate.chunk.id, candidate) for candidate in found.candidates]
    # A suspect gives way only to a passage that has something to say.
    has_rival = any(c.logit is not None and c.logit > _RELEVANT and not c.suspicion for c in candidates)
    return _in_order(found, [replace(c, is_distrusted=has_rival) if c.suspicion else c for c in candidates])


def _in_order(found: Retrieved, candidates: list[Candidate]) -> Retrieved:
    judged = [candidate for candidate in candidates if candidate.logit is not None]
    judged.sort(key=lambda candidate: -candidate.merit)
    return replace(found, candidates=judged + [c for c in candidates if c.logit is None])
