"""A few hashes of a text, by which an edited copy of it is known again."""

import heapq
import zlib

from askance._text.terms import words

SAME_TEXT = 0.5  # a resemblance

_SIZE = 128
_CLOSE = 0.8

Sketch = frozenset[int]


def sketch_of(text: str) -> Sketch:
    """The least hashes of its runs of three words (bottom-k MinHash)."""
    every = words(text)
    runs = {" ".join(every[at : at + 3]) for at in range(max(len(every) - 2, 1))}
    return frozenset(heapq.nsmallest(_SIZE, (zlib.crc32(run.encode()) for run in runs)))


def is_close(one: Sketch, other: Sketch) -> bool:
    """So alike that whatever resembles one may be known by the other."""
    return len(one & other) >= _CLOSE * max(len(one), len(other))


def resemblance(one: Sketch, other: Sketch) -> float:
    """The share of the shorter text that the other has too."""
    known_to = min(max(each) if len(each) == _SIZE else 2**32 for each in (one, other))
    ours, theirs = ({hash_ for hash_ in each if hash_ <= known_to} for each in (one, other))
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
