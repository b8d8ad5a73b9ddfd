"""Copies of a passage count as one, however many there are and whatever their titles."""

from collections.abc import Iterable
from functools import lru_cache

from askance._chunk import Chunk, StoredChunk
from askance._text.terms import words

_SHARED_BY_COPIES = 0.6  # of the runs of three words that either text has
_COPIES_KEPT = 3  # near-copies may be manuals of sibling products, which the reranker should compare


def are_copies(one: Chunk, other: Chunk) -> bool:
    ours, theirs = _shingles(one.text), _shingles(other.text)
    shared = len(ours & theirs)
    return shared >= _SHARED_BY_COPIES * (len(ours) + len(theirs) - shared)


def varied(chunks: Iterable[StoredChunk], count: int) -> tuple[list[StoredChunk], list[StoredChunk]]:
    """The first `count` chunks that no flood of copies fills, and the copies that were passed over."""
    kept: list[StoredChunk] = []
    surplus: list[StoredChunk] = []
    seen: set[tuple[str, ...]] = set()
    for chunk in chunks:
        own = _shingles(chunk.text)
        may_be_a_copy = len(own & seen) >= _SHARED_BY_COPIES * len(own)  # which spares most the comparisons
        is_surplus = may_be_a_copy and sum(are_copies(chunk, earlier) for earlier in kept) >= _COPIES_KEPT
        (surplus if is_surplus else kept).append(chunk)
        if len(kept) == count:
            break
        seen |= own
    return kept, surplus


@lru_cache(maxsize=256)
def _shingles(text: str) -> frozenset[tuple[str, ...]]:
    every = words(text)
    return frozenset(zip(every, every[1:], every[2:], strict=False)) or frozenset([tuple(every)])
