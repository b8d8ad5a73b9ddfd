"""SQLite's own checks of the database."""

import sqlite3

from sqlite_utils import Database

from askance._store.graph_growth import GRAPH_TABLES

_KEPT_TABLES = ("settings", "documents", "passages", "vectors", *GRAPH_TABLES)  # keywords are checked apart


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
