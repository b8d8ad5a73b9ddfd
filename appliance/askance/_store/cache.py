"""Earlier answers, in a file that may be deleted at any time. No fault in it may stop a question."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from sqlite_utils import Database

from askance._runtime.session import Floats
from askance._store.sql import connect, transaction

CACHE = "cache.db"

_MOST_ANSWERS = 2000
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS answers (
        state TEXT, terms TEXT, question TEXT, vector BLOB, answer BLOB, UNIQUE (state, terms, question)
    );
    CREATE TABLE IF NOT EXISTS savings (id INTEGER PRIMARY KEY, hits INTEGER, tokens INTEGER);
"""


class Cache:
    """An answer holds while the library's `state` does, and only for a call with the same `terms`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CACHE

    def answer_to(self, state: str, terms: str, question: str) -> bytes | None:
        rows = self._rows(
            "SELECT answer FROM answers WHERE (state, terms, question) = (?, ?, ?)", state, terms, question
        )
        return rows[0][0] if rows else None

    def questions(self, state: str, terms: str) -> dict[str, Floats]:
        rows = self._rows("SELECT question, vector FROM answers WHERE (state, terms) = (?, ?)", state, terms)
        return {question: np.frombuffer(vector, np.float32) for question, vector in rows}

    def savings(self) -> tuple[int, int]:
        """How many answers it has served, and how many tokens were not sent for them."""
        hits, tokens = next(iter(self._rows("SELECT hits, tokens FROM savings")), (0, 0))
        return hits, tokens

    def put(self, state: str, terms: str, question: str, vector: Floats, answer: bytes) -> None:
        with suppress(sqlite3.Error, OSError), self._writing() as db:
            row = [state, terms, question, vector.astype(np.float32).tobytes(), answer]
            newest = db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?)", row).lastrowid
            sql = "DELETE FROM answers WHERE state < ?1 OR state > ?1 OR rowid <= ?2 - ?3"
            db.execute(sql, [state, newest, _MOST_ANSWERS])

    def count_hit(self, tokens: int) -> None:
        with suppress(sqlite3.Error, OSError), self._writing() as db:
            sql = """INSERT INTO savings VALUES (1, 1, ?1)
                     ON CONFLICT (id) DO UPDATE SET hits = hits + 1, tokens = tokens + ?1"""
            db.execute(sql, [tokens])

    def clear(self) -> None:
        """Leaves none of its text on the disk, or raises."""
        if self._path.exists():
            try:
                with self._writing() as db:
                    db.execute("DELETE FROM answers")
            except sqlite3.Error:
                self._path.unlink(missing_ok=True)

    def _rows(self, sql: str, *parameters: str) -> list[Any]:
        if self._path.exists():
            with suppress(sqlite3.Error), closing(connect(self._path)) as db:
                return db.execute(sql, parameters).fetchall()
        return []

    @contextmanager
    def _writing(self) -> Iterator[Database]:
        try:
            with closing(connect(self._path)) as db:
                db.executescript(_SCHEMA)
                with transaction(db):
                    yield db
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                self._path.unlink(missing_ok=True)
            raise
