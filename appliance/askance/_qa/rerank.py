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
    first = depth or SETTINGS.reranked_at_once
    state = _reordered(state, trusted[:first] + suspects[: SETTINGS.suspects_reranked])
    for start in () if depth else range(first, SETTINGS.depth, SETTINGS.reranked_at_once):
        turn = trusted[start : start + SETTINGS.reranked_at_once]
        state = _reordered(state, [c for c in turn if _is_within_reach(c, trusted[0], state.candidates[0])])
    state.trace.opened((candidate.chunk for candidate in state.reranked), "ranked")
    shown = [_described(each) for rank, each in enumerate(state.reranked) if rank < SHOWN or each.suspicion]
    state.trace.report("select", f"the best {len(state.reranked)} judged", shown)
    return state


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


def _is_within_reach(candidate: Candidate, first_found: Candidate, best: Candidate) -> bool:
    """The better the selector likes the best so far, the less far behind in the search another may be."""
    liking = max(best.score - SETTINGS.fused_weight * best.fused, SETTINGS.least_liking)
    return first_found.score - candidate.score + SETTINGS.liking_weight * liking < SETTINGS.reach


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
