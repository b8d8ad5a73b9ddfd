"""The USearch file against an exact scan, with seeded random vectors."""

import numpy as np
import pytest

from askance._chunk import Chunk
from askance._store.documents import Entry
from askance._store.library import Library
from askance._store.sql import write_setting
from askance._store.vectors import INDEX_SETTING


class Filled:
    def __init__(self, folder):
        self.library = Library(folder)
        self.random = np.random.default_rng(0)
        with self.library.writing() as store:
            store.vectors.start_over("test", "random")

    def vectors(self, count, around=0):
        vectors = (self.random.normal(size=(count, 32)) + around).astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def add(self, name, vectors):
        chunks = [Chunk(text=f"{name} {n}", context="", section=None, page=None) for n in range(len(vectors))]
        with self.library.writing() as store:
            entry = Entry(id=name, file=name, label="private", stamp=name, seen="")
            store.documents.put(entry, name, name, chunks)
            store.vectors.put([chunk.digest for chunk in chunks], list(vectors))
            store.index.refresh()

    def remove(self, name):
        with self.library.writing() as store:
            store.documents.delete([name])
            store.sweep()

    def recall(self, queries):
        with self.library.reading() as store:
            hits = 0
            for query in queries:
                exact = store.vectors.score_newer(query, after=0)
                hits += len(set(store.index.nearest(query, 10)) & set(sorted(exact, key=exact.get)[-10:]))
        return hits / 10 / len(queries)

    @property
    def file(self):
        (only,) = self.library.folder.glob("*.usearch")
        return only


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Threads insert in no fixed order, and so build a slightly different graph each time."""
    monkeypatch.setattr("askance._runtime.neighbours.thread_budget", lambda: 1)


@pytest.fixture
def filled(tmp_path):
    filled = Filled(tmp_path / "library")
    filled.add("bulk", filled.vectors(1500))
    return filled


def test_the_index_agrees_with_an_exact_scan(filled):
    assert filled.recall(filled.vectors(20)) >= 0.99


def test_a_few_new_vectors_are_found_without_rewriting_the_file(filled):
    before, new = filled.file, filled.vectors(20, around=5)
    filled.add("new", new)
    assert filled.file == before
    assert filled.recall(new) == 1


def test_many_new_vectors_extend_the_file(filled):
    before, new = filled.file, filled.vectors(400)
    filled.add("new", new)
    assert filled.file != before
    assert filled.recall(new[:20]) >= 0.99


def test_removed_neighbours_do_not_hide_the_living(tmp_path):
    filled = Filled(tmp_path / "library")
    cluster = filled.vectors(100, around=5)
    filled.add("cluster", cluster)
    filled.add("bulk", filled.vectors(1500))
    before = filled.file
    filled.remove("cluster")
    assert filled.file == before
    assert filled.recall(cluster[:10]) >= 0.99


@pytest.mark.parametrize("damage", ["missing", "truncated", "zeroed"])
def test_a_damaged_file_costs_no_result_and_is_rebuilt(filled, damage):
    filled.recall(filled.vectors(1))  # so that the file is mapped when the damage comes
    data = filled.file.read_bytes()
    if damage == "missing":
        filled.file.unlink()
    else:
        filled.file.write_bytes(data[: len(data) // 2].ljust(len(data) if damage == "zeroed" else 0, b"\0"))
    assert filled.recall(filled.vectors(10)) == 1
    with filled.library.writing() as store:
        assert not store.index.is_sound()
        store.index.refresh()
        assert store.index.is_sound()


def test_a_file_that_comes_out_the_same_is_not_replaced(filled):
    """Windows would refuse, while another process has it mapped."""
    before = filled.file.stat().st_ino
    with filled.library.writing() as store:
        write_setting(store._db, INDEX_SETTING, None)
        store.index.refresh()
        assert (store.index.is_sound(), filled.file.stat().st_ino) == (True, before)


def test_an_emptied_library_keeps_no_file_and_reuses_no_id(filled):
    filled.remove("bulk")
    assert not list(filled.library.folder.glob("*.usearch"))
    filled.add("again", filled.vectors(1))
    with filled.library.reading() as store:
        assert store.vectors.last_id() == 1501
