#!/usr/bin/env python3
"""Loads synthetic vectors straight into a library, and prints how well and how fast they are searched.

Like a text's, the vectors lie in clusters, and mostly in a few of their dimensions. Linux only.
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from askance._bench.run import cpu_name, p95
from askance._chunk import Chunk
from askance._runtime.memory import MB, peak_memory
from askance._runtime.session import Floats
from askance._store.documents import Entry
from askance._store.library import Library

_DIMENSIONS, _MAIN_DIMENSIONS, _CLUSTERS = 384, 64, 1000
_SPREAD, _NOISE = 0.8, 0.3  # beside a cluster's centre of 1
_BATCH, _QUERIES = 10_000, 200
_POOL, _TOP = 50, 10  # a question asks for this pool


class Cloud:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self._centres = self._normal(_CLUSTERS, _MAIN_DIMENSIONS)
        self._axes = self._normal(_MAIN_DIMENSIONS, _DIMENSIONS) / _MAIN_DIMENSIONS**0.5

    def vectors(self, count: int) -> Floats:
        main = self._random.choice(self._centres, count) + _SPREAD * self._normal(count, _MAIN_DIMENSIONS)
        vectors = main @ self._axes + _NOISE * self._normal(count, _DIMENSIONS)
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def _normal(self, *shape: int) -> Floats:
        return self._random.standard_normal(shape, np.float32)


def load(folder: Path, count: int) -> tuple[Floats, list[set[int]]]:
    """Queries, and each one's nearest passages by an exact scan."""
    cloud = Cloud()
    queries, ids, cosines = cloud.vectors(_QUERIES), [], []
    with Library(folder).writing() as store:
        store.vectors.start_over("synthetic", "synthetic")
        for done in range(0, count, _BATCH):
            name, vectors = str(done), cloud.vectors(_BATCH)
            chunks = [Chunk(text=str(done + at), context="", section=None, page=None) for at in range(_BATCH)]
            store.documents.put(
                Entry(id=name, file=name, label="private", stamp=name, seen=""), name, name, chunks
            )
            store.vectors.put([chunk.digest for chunk in chunks], list(vectors))
            best = np.argpartition(-(exact := queries @ vectors.T), _TOP)[:, :_TOP]
            ids.append(best + done + 1)
            cosines.append(np.take_along_axis(exact, best, axis=1))
        start = time.perf_counter()
        store.index.refresh()
    print(f"Building the index: {time.perf_counter() - start:,.0f} s, {own_peak_mb():,} MB at its peak")
    nearest = np.take_along_axis(np.hstack(ids), np.argsort(-np.hstack(cosines))[:, :_TOP], axis=1)
    return queries, [set(row) for row in nearest.tolist()]


def search(folder: Path, queries: Floats, nearest: list[set[int]]) -> None:
    library, times, hits = Library(folder), [], 0
    for query, wanted in zip(queries, nearest, strict=True):
        start = time.perf_counter()
        with library.reading() as store:
            hits += len(wanted.intersection(list(store.index.nearest(query, _POOL))[:_TOP]))
        times.append(1000 * (time.perf_counter() - start))
    first, *warm = times
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    print(f"Recall@{_TOP} of {len(queries)} queries: {hits / _TOP / len(queries):.3f}")
    print(
        f"Search: {statistics.median(warm):.1f} ms median, {p95(warm):.1f} ms p95; the first {first:,.0f} ms"
    )
    print(
        f"Memory: {own_peak_mb():,} MB, of which {int(status['RssAnon'].split()[0]) // 1024} not mapped files"
    )


def own_peak_mb() -> int:
    return peak_memory(os.getpid()) // MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000, help=f"a multiple of {_BATCH}")
    count = parser.parse_args().count
    print(cpu_name())
    with tempfile.TemporaryDirectory() as name:
        queries, nearest = load(folder := Path(name), count)
        for file in (folder / "documents.db", *folder.glob("*.usearch")):
            print(f"{file.suffix} on disk: {file.stat().st_size / 2**20:,.0f} MB", flush=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that its memory is the search's own
            fresh.submit(search, folder, queries, nearest).result()


if __name__ == "__main__":
    main()
