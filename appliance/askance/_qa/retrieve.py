"""Keywords and vectors, fused."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from askance._chunk import StoredChunk
from askance._models.pack import Pack
from askance._qa.candidate import Candidate
from askance._qa.near_duplicates import varied
from askance._qa.near_miss import near_miss, respelt
from askance._qa.question import Question
from askance._qa.wording import Wording
from askance._store.library import Store
from askance._text.identifiers import identifiers
from askance._text.terms import query_terms

_POOL = 50  # from each of the two searches
_SHORTLIST = 30
# Beside a weight of 1 for keywords; tuned on training questions from three fields.
_VECTOR_WEIGHT, _SENTENCE_WEIGHT, _PHRASE_WEIGHT = 0.85, 0.7, 0.5
_BELOW_THE_POOL = 0.8  # a passage that missed the keyword pool is given this share of its last score


@dataclass(frozen=True)
class Retrieved:
    question: Question  # with its identifiers spelt as in the documents
    wording: Wording
    candidates: list[Candidate]
    by_keywords: int
    by_vectors: int

    @property
    def judged(self) -> list[Candidate]:
        """Those that have been ranked."""
        return [candidate for candidate in self.candidates if candidate.logit is not None]

    @property
    def seeds(self) -> list[Candidate]:
        """Where a walk may begin: the same however many hits are wanted, and never a suspect."""
        return [c for c in self.candidates[:_SHORTLIST] if not c.is_distrusted]


def retrieve(question: Question, within: Sequence[str], count: int, store: Store, pack: Pack) -> Retrieved:
    pool, typed = max(_POOL, count), question.text
    has_vectors = store.vectors.are_from(pack.manifest.models["embed"].fingerprint)
    embedding = pack.embedder.questions([typed]) if has_vectors else None  # while the keywords are sought
    keywords = store.keywords.search(query_terms(question.text), pool, within)
    spellers = store.documents.chunks(list(keywords)[:_SHORTLIST]) if identifiers(question.text) else []
    text, held = respelt(question.text, (chunk.with_context for chunk in spellers))
    question = replace(question, text=text)

    cosines: dict[int, float] = {}
    if embedding:
        vector = next(embedding) if text == typed else pack.embedder.question(text)
        cosines = store.index.nearest(vector, pool, within)
        by_vectors = len(cosines)
        cosines |= store.vectors.score_passages(vector, list(keywords))
    else:
        by_vectors = 0

    shares = _keyword_shares(keywords, cosines, is_cut_off=len(keywords) == pool)
    fused = fuse(shares, cosines)
    wording = Wording(question.text, store.keywords.frequency, store.documents.passage_count())
    chunks, surplus = varied(_without_copies(_fetched(list(fused), store)), max(count, _SHORTLIST))
    named = " ".join(chunk.title for chunk in chunks).lower()
    candidates = [
        Candidate(
            chunk=chunk,
            keyword=shares[chunk.id],
            cosine=cosines.get(chunk.id),
            fused=fused[chunk.id] + (_closeness(wording, chunk) if rank < _SHORTLIST else 0),
            near_miss=(miss := near_miss(question.text, chunk.with_context, chunk.title)),
            is_demoted=miss is not None and (miss.asked in held or miss.asked.lower() in named),
        )
        for rank, chunk in enumerate(chunks + surplus)
    ]
    candidates[: len(chunks)] = sorted(candidates[: len(chunks)], key=lambda candidate: -candidate.merit)
    return Retrieved(question, wording, candidates, len(keywords), by_vectors)


def reworded(found: Retrieved, question: str, store: Store) -> Retrieved:
    """The same passages, for a narrower question."""
    wording = Wording(question, store.keywords.frequency, store.documents.passage_count())
    return replace(found, question=replace(found.question, text=question), wording=wording)


def fuse(keyword_shares: Mapping[int, float], cosines: Mapping[int, float]) -> dict[int, float]:
    """Best first. Scores are fused, not ranks: a lone exact match should be able to run away."""
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    fused = {
        id_: share + _VECTOR_WEIGHT * (1 - (high - cosines.get(id_, low)) / max(high - low, 1e-6))
        for id_, share in keyword_shares.items()
    }
    return dict(sorted(fused.items(), key=lambda pair: (-pair[1], pair[0])))


def _keyword_shares(
    scores: Mapping[int, float], others: Iterable[int], *, is_cut_off: bool
) -> dict[int, float]:
    best = max(scores.values(), default=1)
    unseen = _BELOW_THE_POOL * min(scores.values()) if is_cut_off else 0
    return {id_: scores.get(id_, unseen) / best for id_ in (*scores, *others)}


def _closeness(wording: Wording, chunk: StoredChunk) -> float:
    """BM25 does not see whether the question's words stand together."""
    in_one_sentence = wording.best_sentence_coverage(chunk.text)
    return _SENTENCE_WEIGHT * in_one_sentence + _PHRASE_WEIGHT * wording.phrasing(chunk.with_context)


def _fetched(ids: Sequence[int], store: Store) -> Iterator[StoredChunk]:
    """A shortlist at a time, since the first is usually all that is wanted."""
    for start in range(0, len(ids), _SHORTLIST):
        yield from store.documents.chunks(ids[start : start + _SHORTLIST])


def _without_copies(chunks: Iterable[StoredChunk]) -> Iterator[StoredChunk]:
    """The store tells copies by their text and context, but a file's name may be its title."""
    firsts: dict[tuple[str, str | None, str], StoredChunk] = {}
    return (c for c in chunks if firsts.setdefault((c.document_stamp, c.section, c.text), c) is c)
