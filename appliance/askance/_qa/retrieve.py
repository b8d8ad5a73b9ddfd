"""Keywords and vectors, fused."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from askance._chunk import StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.near_duplicates import varied
from askance._qa.question import Wording
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._store.library import Store
from askance._text.identifiers import identifiers
from askance._text.near_miss import near_miss, respelt
from askance._text.terms import query_terms


def retrieve(state: State, count: int = SETTINGS.depth) -> State:
    """At least `count` candidates. The question's identifiers are respelt as the documents spell them."""
    store, embedder, scope = state.store, state.pack.embedder, state.scope
    pool, typed = max(SETTINGS.pool, count), state.question.with_subject
    has_vectors = store.vectors.are_from(state.pack.manifest.models["embed"].fingerprint)
    embedding = embedder.questions([typed]) if has_vectors else None  # while the keywords are sought
    keywords = store.keywords.search(query_terms(typed), pool, scope)
    spellers = store.documents.chunks(list(keywords)[: SETTINGS.shortlist]) if identifiers(typed) else []
    text, held = respelt(typed, (chunk.with_context for chunk in spellers))

    nearest: dict[int, float] = {}
    cosines: dict[int, float] = {}
    if embedding:
        vector = next(embedding) if text == typed else embedder.question(text)
        nearest = store.index.nearest(vector, pool, scope)
        cosines = nearest | store.vectors.score_passages(vector, list(keywords))

    shares = _keyword_shares(keywords, cosines, is_cut_off=len(keywords) == pool)
    fused, wording = fuse(shares, cosines), state.wording_of(text)
    chunks, surplus = varied(_without_copies(_fetched(list(fused), store)), max(count, SETTINGS.shortlist))
    named = " ".join(chunk.title for chunk in chunks).lower()
    candidates = [
        Candidate(
            chunk=chunk,
            keyword=shares[chunk.id],
            cosine=cosines.get(chunk.id),
            fused=fused[chunk.id] + (_closeness(wording, chunk) if rank < SETTINGS.shortlist else 0),
            near_miss=(miss := near_miss(text, chunk.with_context)),
            is_demoted=miss is not None and (miss.asked in held or miss.asked.lower() in named),
        )
        for rank, chunk in enumerate(chunks + surplus)
    ]
    candidates[: len(chunks)] = sorted(candidates[: len(chunks)], key=lambda candidate: -candidate.score)
    state.trace.searches.append(text)
    state.trace.report(
        "retrieve",
        f"passages found: {len(keywords)} by keywords, {len(nearest)} by vectors",
        [f"keywords: {' '.join(query_terms(text))}"],
    )
    question = state.question if state.question.subject else replace(state.question, text=text)
    return replace(state, question=question, candidates=candidates)


def with_phrase(state: State, most: int) -> list[StoredChunk]:
    """Each passage that has the question's words in a row, in the order of the documents."""
    chunks = state.store.documents.chunks(state.store.keywords.with_phrase(state.asked, most, state.within))
    state.trace.searches.append(state.asked)
    state.trace.opened(chunks, "ranked")
    return chunks


def fuse(keyword_shares: Mapping[int, float], cosines: Mapping[int, float]) -> dict[int, float]:
    """Best first. Scores are fused, not ranks: a lone exact match should be able to run away."""
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    fused = {
        id_: share + SETTINGS.vector_weight * (1 - (high - cosines.get(id_, low)) / max(high - low, 1e-6))
        for id_, share in keyword_shares.items()
    }
    return dict(sorted(fused.items(), key=lambda pair: (-pair[1], pair[0])))


def _keyword_shares(
    scores: Mapping[int, float], others: Iterable[int], *, is_cut_off: bool
) -> dict[int, float]:
    best = max(scores.values(), default=1)
    unseen = SETTINGS.below_the_pool * min(scores.values()) if is_cut_off else 0
    return {id_: scores.get(id_, unseen) / best for id_ in (*scores, *others)}


def _closeness(wording: Wording, chunk: StoredChunk) -> float:
    """BM25 does not see whether the question's words stand together."""
    in_one_sentence = wording.best_sentence_coverage(chunk.text)
    return SETTINGS.sentence_weight * in_one_sentence + SETTINGS.phrase_weight * wording.phrasing(
        chunk.with_context
    )


def _fetched(ids: Sequence[int], store: Store) -> Iterator[StoredChunk]:
    """A shortlist at a time, since the first is usually all that is wanted."""
    for start in range(0, len(ids), SETTINGS.shortlist):
        yield from store.documents.chunks(ids[start : start + SETTINGS.shortlist])


def _without_copies(chunks: Iterable[StoredChunk]) -> Iterator[StoredChunk]:
    """The store tells copies by their text and context, but a file's name may be its title."""
    firsts: dict[tuple[str, str | None, str], StoredChunk] = {}
    return (c for c in chunks if firsts.setdefault((c.document_stamp, c.section, c.text), c) is c)
