"""Orders the best few passages by the selector's one pass over each."""

from collections.abc import Sequence
from dataclasses import replace

from askance._qa.candidate import Candidate
from askance._qa.confidence import sigmoid
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.trace import SHOWN, place
from askance._qa.units import spans_in_context


def rerank(state: State, depth: int | None = None) -> State:
    """The first `depth`, or by default only those that could give the answer."""
    trusted = [candidate for candidate in state.candidates if not candidate.suspicion]
    suspects = [candidate for candidate in state.candidates if candidate.suspicion]
    first = depth or SETTINGS.always_reranked
    state = _reordered(state, trusted[:first] + suspects[: SETTINGS.suspects_reranked])
    if not depth and (others := trusted[first : SETTINGS.depth]):
        state = _within_reach(state, others)
    state.trace.opened((candidate.chunk for candidate in state.reranked), "ranked")
    shown = [_described(each) for rank, each in enumerate(state.reranked) if rank < SHOWN or each.suspicion]
    state.trace.report("select", f"the best {len(state.reranked)} judged", shown)
    return state


def rerank_more(state: State) -> State:
    """As many again, except those that could not take a clear lead whatever the selector said."""
    needed = state.candidates[0].score + SETTINGS.clear_lead
    waiting = [c for c in state.candidates if c.relevance is None and not c.suspicion]
    waiting = waiting[: SETTINGS.depth + sum(candidate.is_passed_over for candidate in waiting)]
    return _reordered(state, [c for c in waiting if c.score + SETTINGS.highest_relevance > needed])


def rerank_also(state: State, wanted: Sequence[Candidate]) -> State:
    """These are reranked too, whether or not the search found them."""
    candidates = [*state.candidates, *(c for c in wanted if c not in state.candidates)]
    return _reordered(replace(state, candidates=candidates), [c for c in wanted if c.relevance is None])


def trusting_suspects(state: State) -> State:
    return _sorted(state, [replace(candidate, is_distrusted=False) for candidate in state.candidates])


def scored(state: State, candidates: Sequence[Candidate]) -> list[Candidate]:
    """A pack may have a reranker too, whose opinion of relevance then stands."""
    chunks, scored, pack = [candidate.chunk for candidate in candidates], list(candidates), state.pack
    if pack.selector:
        passages = [(chunk.with_context, spans_in_context(chunk)) for chunk in chunks]
        selections = pack.selector.select(state.question.with_last_turn, passages)
        scored = [
            replace(c, relevance=s.relevance, selection=s) for c, s in zip(scored, selections, strict=True)
        ]
    if pack.reranker:
        logits = pack.reranker.scores(state.question.text, [chunk.with_context for chunk in chunks])
        scored = [replace(c, relevance=logit) for c, logit in zip(scored, logits, strict=True)]
    return scored


def _within_reach(state: State, others: Sequence[Candidate]) -> State:
    """Passes over those that would trail far behind even if they were as relevant as the best."""
    best = state.candidates[0]
    hoped = min((best.relevance or 0) - SETTINGS.hoped_relevance, 0)
    needed = replace(best, relevance=hoped, selection=None).score - SETTINGS.out_of_reach
    behind = {candidate.chunk.id for candidate in others if candidate.score < needed}
    marked = [replace(c, is_passed_over=True) if c.chunk.id in behind else c for c in state.candidates]
    return _reordered(replace(state, candidates=marked), [c for c in others if c.chunk.id not in behind])


def _reordered(state: State, chosen: Sequence[Candidate]) -> State:
    seen = {candidate.chunk.id: candidate for candidate in scored(state, chosen)}
    candidates = [seen.get(candidate.chunk.id, candidate) for candidate in state.candidates]
    # A suspect gives way only to a passage that has something to say.
    has_rival = any((c.relevance or 0) > 0 and not c.suspicion for c in candidates)
    return _sorted(state, [replace(c, is_distrusted=has_rival) if c.suspicion else c for c in candidates])


def _sorted(state: State, candidates: list[Candidate]) -> State:
    reranked = sorted((c for c in candidates if c.relevance is not None), key=lambda c: -c.score)
    return replace(state, candidates=reranked + [c for c in candidates if c.relevance is None])


def _described(candidate: Candidate) -> str:
    vector = "none" if candidate.cosine is None else f"{candidate.cosine:.2f}"
    miss = f", but about {candidate.near_miss.found}" if candidate.near_miss else ""
    suspect = (
        ", demoted as suspect" if candidate.is_distrusted else ", suspect" if candidate.suspicion else ""
    )
    answers = f"answers {sigmoid(candidate.selection.answers):.2f}, " if candidate.selection else ""
    scores = (
        f"{answers}relevance {candidate.relevance:+.1f}, keywords {candidate.keyword:.2f}, vector {vector}"
    )
    return f"{place(candidate.chunk)}: {scores}{miss}{suspect}"
