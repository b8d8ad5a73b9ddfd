"""SQLite's own checks of the database."""

import sqlite3
import threading
import time

from sqlite_utils import Database

from askance._store.graph_growth import GRAPH_TABLES

# Keywords are checked apart.
_KEPT_TABLES = ("settings", "documents", "passages", "vectors", "tables", *GRAPH_TABLES)
_QUICK, _REST = 0.05, 20  # seconds; and how many times as long a slower check is not repeated


class Health:
    def __init__(self, db: Database) -> None:
        self._db = db

    def fault(self) -> str | None:
        for table in _KEPT_TABLES:
            if (found := self._db.execute(f"PRAGMA integrity_check({table})").fetchone()[0]) != "ok":
                return " ".join(found.split()[:20])
        return (
            "a passage has no document" if self._db.execute("PRAGMA foreign_key_check").fetchone() else None
        )

    def is_damaged(self) -> bool:
        """Reads every page, and compares no index with its table."""
        try:
            (found,) = self._db.execute("PRAGMA main.quick_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
                return True
            raise
        return bool(found != "ok")

    def has_keywords_for_all(self) -> bool:
        return self._db.table("keywords_docsize").count == self._db.table("passages").count

    def mend_keywords(self) -> bool:
        """Whether they needed it."""
        try:
            self._db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
        except sqlite3.DatabaseError:
            self._db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
            return True
        return False


class Monitor:
    """Keeps the last finding, so that polling a large library takes a small share of a core."""

    def __init__(self) -> None:
        self._lock, self._due, self._is_damaged = threading.Lock(), 0.0, False

    def is_damaged(self, health: Health) -> bool:
        with self._lock:
            if (began := time.monotonic()) >= self._due:
                self._is_damaged = health.is_damaged()
                self._due = began + _REST * (time.monotonic() - began - _QUICK)
            return self._is_damaged
