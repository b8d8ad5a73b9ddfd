"""The vectors themselves, as float16 in SQLite. Passages with the same text and context share one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from askance._runtime.neighbours import Batch
from askance._runtime.session import Floats
from askance._store.keywords import PASSAGES_WITHIN
from askance._store.sql import LISTED, last_passage, listed, read_setting, transaction, write_setting
from askance._store.tables import IS_FOR_MODELS

INDEX_SETTING = "index"
_EMBEDDER_SETTING = "embedder"
_DONE_SETTING = "embedded_through"
_STORED_AS = np.dtype("<f2")
_BATCH = 4096


@dataclass(frozen=True)
class Maker:
    """The embedder that made a library's vectors."""

    fingerprint: str
    name: str


class Vectors:
    def __init__(self, db: Database) -> None:
        self._db = db

    def embedder(self) -> Maker | None:
        return read_setting(self._db, _EMBEDDER_SETTING, Maker)

    def are_from(self, fingerprint: str) -> bool:
        return (maker := self.embedder()) is not None and maker.fingerprint == fingerprint

    def start_over(self, fingerprint: str, name: str) -> None:
        """One transaction, so that two embedders' vectors never lie side by side."""
        with transaction(self._db):
            self._db.execute("DELETE FROM vectors")
            write_setting(self._db, INDEX_SETTING, None)
            write_setting(self._db, _DONE_SETTING, None)
            write_setting(self._db, _EMBEDDER_SETTING, Maker(fingerprint, name))

    def pending(self) -> list[int]:
        """One passage for each vector that is missing, among those added since the last finished pass."""
        sql = f"""SELECT min(id) FROM passages WHERE id > ? AND digest NOT IN (SELECT digest FROM vectors)
                  AND {IS_FOR_MODELS} GROUP BY +digest ORDER BY 1"""
        return [id_ for (id_,) in self._db.execute(sql, [read_setting(self._db, _DONE_SETTING, int) or 0])]

    def twins(self) -> dict[int, bytes]:
        """Pending passages of a file that was copied or renamed, each with a digest whose vector will do.

        Such a passage differs from its twin only where the file's name is its title.
        """
        sql = """SELECT p.id, digest, stamp, section, p.text, digest IN (SELECT digest FROM vectors) AS done
                 FROM passages p JOIN documents d ON d.key = p.document
                 WHERE stamp IN (SELECT stamp FROM documents GROUP BY stamp HAVING count(*) > 1)
                 ORDER BY done DESC, p.id"""
        firsts: dict[tuple[str, ...], bytes] = {}
        twins = {}
        for id_, digest, *content, is_done in self._db.execute(sql):
            if (first := firsts.setdefault(tuple(content), digest)) != digest and not is_done:
                twins[id_] = first
        return twins

    def lend(self, twins: Mapping[int, bytes]) -> None:
        sql = """INSERT OR IGNORE INTO vectors (digest, vector)
                 SELECT p.digest, v.vector FROM passages p, vectors v WHERE p.id = ? AND v.digest = ?"""
        with transaction(self._db):
            self._db.conn.executemany(sql, twins.items())

    def damaged(self, dimensions: int) -> list[int]:
        """The ids of those that are not of unit length."""

        def is_sound(blob: bytes) -> bool:
            if not isinstance(blob, bytes) or len(blob) != dimensions * _STORED_AS.itemsize:
                return False
            return bool(abs(np.linalg.norm(np.frombuffer(blob, _STORED_AS).astype(np.float32)) - 1) < 0.05)

        return [id_ for id_, blob in self._db.execute("SELECT id, vector FROM vectors") if not is_sound(blob)]

    def drop(self, ids: Sequence[int]) -> None:
        """Also has `pending` look at every passage again."""
        with transaction(self._db):
            self._db.execute(f"DELETE FROM vectors WHERE id IN {LISTED}", [listed(ids)])
            write_setting(self._db, _DONE_SETTING, None)

    def missing(self, fingerprint: str) -> int:
        """How many passages have no vector from this embedder."""
        unmet = "AND digest NOT IN (SELECT digest FROM vectors)" if self.are_from(fingerprint) else ""
        sql = f"SELECT count(*) FROM passages WHERE {IS_FOR_MODELS} {unmet}"
        return int(self._db.execute(sql).fetchone()[0])

    def are_complete(self, fingerprint: str) -> bool:
        """A quick yes, from the mark that the last finished pass left. A no proves nothing."""
        return self.are_from(fingerprint) and read_setting(self._db, _DONE_SETTING, int) == last_passage(
            self._db
        )

    def mark_complete(self) -> None:
        write_setting(self._db, _DONE_SETTING, last_passage(self._db))

    def put(self, digests: Sequence[bytes], vectors: Sequence[Floats]) -> None:
        rows = zip(digests, (vector.astype(_STORED_AS).tobytes() for vector in vectors), strict=True)
        with transaction(self._db):
            self._db.conn.executemany("INSERT INTO vectors (digest, vector) VALUES (?, ?)", rows)

    def drop_orphans(self) -> None:
        self._db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")

    def count(self, *, after: int = 0) -> int:
        if not after:  # with no condition, SQLite counts in an index and reads no vector
            return self._db.table("vectors").count
        return int(self._db.execute("SELECT count(*) FROM vectors WHERE id > ?", [after]).fetchone()[0])

    def last_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()[0])

    def batches(self, *, after: int = 0) -> Iterator[Batch]:
        """Keyed by vector id, for the index."""
        return self._batches("SELECT id, vector FROM vectors WHERE id > ? ORDER BY id", after)

    def score_newer(self, query: Floats, *, after: int) -> dict[int, float]:
        return self._scores(query, "vectors.id > ?", after)

    def score_vectors(self, query: Floats, ids: Sequence[int]) -> dict[int, float]:
        return self._scores(query, f"vectors.id IN {LISTED}", listed(ids))

    def score_passages(self, query: Floats, ids: Sequence[int]) -> dict[int, float]:
        return self._scores(query, f"p.id IN {LISTED}", listed(ids))

    def score_documents(self, query: Floats, ids: Sequence[str]) -> dict[int, float]:
        return self._scores(query, f"p.id IN ({PASSAGES_WITHIN})", listed(ids))

    def _scores(self, query: Floats, condition: str, parameter: int | str) -> dict[int, float]:
        """Exact cosines, by passage id. Of passages that share a vector, the first stands for all."""
        sql = f"""SELECT min(p.id), vector FROM passages p JOIN vectors USING (digest)
                  WHERE {condition} GROUP BY vectors.id"""
        scores: dict[int, float] = {}
        for ids, matrix in self._batches(sql, parameter):
            # einsum, unlike BLAS, starts no threads that would spin beside the models'.
            scores.update(zip(ids, np.einsum("ij,j->i", matrix, query).tolist(), strict=True))
        return scores

    def _batches(self, sql: str, parameter: int | str) -> Iterator[Batch]:
        cursor = self._db.execute(sql, [parameter])
        while rows := cursor.fetchmany(_BATCH):
            matrix = np.frombuffer(b"".join(vector for _, vector in rows), dtype=_STORED_AS)
            yield [id_ for id_, _ in rows], matrix.reshape(len(rows), -1).astype(np.float32)
