"""What a library remembers of paths: the labels given to them, and the documents that have left them."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from askance._store.sql import LISTED, listed, transaction
from askance._text.sketch import Sketch, sketch_of


@dataclass(frozen=True)
class Departure:
    """A text that was under this id. `removed_as` is the name by which the user removed it, if they did."""

    id: str
    file: str
    label: str
    stamp: str
    sketch: Sketch
    removed_as: str | None = None


class Places:
    def __init__(self, db: Database) -> None:
        self._db = db

    def labels(self) -> dict[Path, str | None]:
        """Each folder that was added by name, with any label, and each file that has a label of its own."""
        return {Path(path): label for path, label in self._db.execute("SELECT path, label FROM places")}

    def put(self, path: Path, label: str | None) -> None:
        with transaction(self._db):
            self._db.execute("INSERT OR REPLACE INTO places VALUES (?, ?)", [str(path), label])

    def drop(self, paths: Iterable[Path]) -> None:
        with transaction(self._db):
            self._db.execute(f"DELETE FROM places WHERE path IN {LISTED}", [listed(map(str, paths))])

    def departures(self) -> list[Departure]:
        """Oldest first."""
        sql = "SELECT id, file, label, stamp, sketch, removed_as FROM departures ORDER BY rowid"
        return [
            Departure(id_, file, label, stamp, frozenset(json.loads(sketch)), removed_as)
            for id_, file, label, stamp, sketch, removed_as in self._db.execute(sql)
        ]

    def sketches(self, id_: str, label: str) -> list[Sketch]:
        sql = "SELECT sketch FROM departures WHERE (id, label) = (?, ?)"
        return [frozenset(json.loads(sketch)) for (sketch,) in self._db.execute(sql, [id_, label])]

    def depart(self, ids: Sequence[str]) -> None:
        """While the library still has these documents. Only hashes of their text are kept."""
        sql = f"SELECT id, file, label_of(file, label), stamp, text FROM documents WHERE id IN {LISTED}"
        with transaction(self._db):
            for id_, file, label, stamp, text in self._db.execute(sql, [listed(ids)]):
                self.remember(Departure(id_, file, label, stamp, sketch_of(text)))

    def note_reread(self, id_: str) -> None:
        """That its text has changed although its file has not. The next change of text ends that."""
        with transaction(self._db):
            self._db.execute("INSERT OR IGNORE INTO reread SELECT key FROM documents WHERE id = ?", [id_])

    def was_reread(self, id_: str) -> bool:
        sql = "SELECT 1 FROM reread JOIN documents ON key = document WHERE id = ?"
        return self._db.execute(sql, [id_]).fetchone() is not None

    def remember(self, left: Departure) -> None:
        row = [left.id, left.file, left.label, left.stamp, listed(sorted(left.sketch)), left.removed_as]
        with transaction(self._db):
            self._db.execute("INSERT OR REPLACE INTO departures VALUES (?, ?, ?, ?, ?, ?, NULL)", row)

    def forget(self, departures: Iterable[Departure]) -> None:
        with transaction(self._db):
            rows = ((each.id, each.stamp) for each in departures)
            self._db.conn.executemany("DELETE FROM departures WHERE (id, stamp) = (?, ?)", rows)

    def keep_out(self, ids: Iterable[str], removed_as: str | None) -> None:
        """The last text of each. With None, they may come back."""
        last = f"rowid IN (SELECT max(rowid) FROM departures WHERE id IN {LISTED} GROUP BY id)"
        which = last if removed_as else f"id IN {LISTED}"
        with transaction(self._db):
            self._db.execute(f"UPDATE departures SET removed_as = ? WHERE {which}", [removed_as, listed(ids)])

    def follow(self, old_id: str, new_id: str) -> None:
        with transaction(self._db):
            self._db.execute("UPDATE departures SET heir = ?2 WHERE ?1 IN (id, heir)", [old_id, new_id])

    def earlier_ids(self, ids: Sequence[str]) -> list[str]:
        """What these documents were called before they moved, unless another is called so now."""
        sql = f"""SELECT DISTINCT id FROM departures
                  WHERE heir IN {LISTED} AND id NOT IN (SELECT id FROM documents)"""
        return [id_ for (id_,) in self._db.execute(sql, [listed(ids)])]

    def last_label(self, id_: str) -> str | None:
        sql = "SELECT label FROM departures WHERE id = ? ORDER BY rowid DESC"
        return next((label for (label,) in self._db.execute(sql, [id_])), None)


def derive_places(db: Database) -> None:
    """For a library that kept only its documents' labels. No folder is taken to be public."""
    folders: dict[str, dict[str, str]] = {}
    for file, label in db.execute("SELECT DISTINCT file, label FROM documents").fetchall():
        folders.setdefault(file.rpartition(os.sep)[0] or os.sep, {})[file] = label
    for folder, files in folders.items():
        first, *others = set(files.values())
        places = files if others or first == "public" else {folder: first}
        db.conn.executemany(
            "INSERT INTO places VALUES (?, ?)", (p for p in places.items() if p[1] != "public")
        )
