"""Approximate nearest neighbours in a USearch int8 index."""

import mmap
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from usearch.index import Index

from askance._runtime.session import Floats
from askance._runtime.workers import thread_budget

Batch = tuple[list[int], Floats]

_SEARCH_BREADTH = 128


def write_index(path: Path, batches: Iterable[Batch], *, extending: Path | None = None) -> None:
    """`path` must be a new file: saving over one that another process views kills that process."""
    index = Index.restore(_mapped(extending)) if extending else None
    for keys, vectors in batches:
        if index is None:
            index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
        index.add(np.array(keys, dtype=np.uint64), _to_int8(vectors), threads=thread_budget())
    if index is None:
        raise ValueError("an index needs at least one vector")
    # USearch's own writer gives no errno, and does not always notice a full disk.
    path.touch(0o600)
    path.write_bytes(memoryview(index.save()))


class IndexView:
    """A memory-mapped index. Check the file's hash first: USearch loads a damaged one silently."""

    def __init__(self, path: Path) -> None:
        self._file = _mapped(path)  # which must outlive the view
        self._index = Index.restore(self._file, view=True, enable_key_lookups=False)
        self._index.expansion_search = _SEARCH_BREADTH

    def __len__(self) -> int:
        return len(self._index)

    def nearest(self, vector: Floats, count: int) -> list[int]:
        return [int(key) for key in self._index.search(_to_int8(vector), count, threads=1).keys]


def _mapped(path: Path) -> mmap.mmap:
    """On Windows, USearch itself cannot open a path that is not ASCII."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _to_int8(vectors: Floats) -> np.ndarray:
    # Cosine ignores length, so each vector may fill the whole range. At unit length it would use a fifth.
    largest = np.abs(vectors).max(axis=-1, keepdims=True).clip(min=1e-9)
    scaled: Floats = np.rint(vectors * (127 / largest))
    return scaled.astype(np.int8)
