"""Whether deleted text may still be in the library's files. Erasing it takes a rewrite of the database."""

from sqlite_utils import Database

from askance._store.sql import read_setting, write_setting

_URGENT, _DEFERRED = "has_traces", "has_old_text"


class Traces:
    """Those of a document that has left are urgent. Those of an edit or a move may wait."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, *, are_urgent: bool) -> None:
        write_setting(self._db, _URGENT if are_urgent else _DEFERRED, True)

    def exist(self) -> bool:
        return self.are_urgent() or bool(read_setting(self._db, _DEFERRED, bool))

    def are_urgent(self) -> bool:
        return bool(read_setting(self._db, _URGENT, bool))

    def mark_gone(self) -> None:
        for mark in (_URGENT, _DEFERRED):
            write_setting(self._db, mark, None)
