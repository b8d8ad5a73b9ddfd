"""Which documents are editions of one another: found as each is stored, and corrected by the user."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from askance._store.sql import revising
from askance._text.editions import HEAD, Edition, may_be_editions, order_of

_MOST_COMPARED = 12  # the latest with the same title
_EDITIONS = f"SELECT key, title, iif(id = file, file, ''), substr(text, 1, {HEAD}) FROM documents"


class Pair(NamedTuple):
    """Two ids. Unless it `is_ordered`, nothing says which is in force."""

    older: str
    newer: str
    is_ordered: bool


class Editions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def pairs(self) -> list[Pair]:
        """The user's word comes first. No document is ever replaced by one that it replaces."""
        ruled = """SELECT older, newer, true FROM rulings
                   WHERE older IN (SELECT id FROM documents) AND newer IN (SELECT id FROM documents)"""
        found = """SELECT a.id, b.id, is_ordered FROM editions
                   JOIN documents a ON a.key = older JOIN documents b ON b.key = newer
                   WHERE NOT EXISTS (SELECT 1 FROM rulings r WHERE r.older = a.id AND r.newer IS NOT NULL
                                     OR r.older IN (a.id, b.id) AND r.newer IS NULL)
                   ORDER BY is_ordered DESC, a.id, b.id"""
        pairs, successors = list[Pair](), dict[str, set[str]]()
        for older, newer, is_ordered in (*self._db.execute(ruled), *self._db.execute(found)):
            if older not in _reached(newer, successors) and newer not in successors.get(older, ()):
                successors.setdefault(older, set()).add(newer)
                pairs.append(Pair(older, newer, bool(is_ordered)))
        return pairs

    def out_of_force(self) -> set[str]:
        """The documents that are withdrawn, or that a later edition replaces."""
        flagged = (id_ for (id_,) in self._db.execute("SELECT id FROM documents WHERE is_withdrawn"))
        return {
            *filter(self.is_withdrawn, flagged),
            *(pair.older for pair in self.pairs() if pair.is_ordered),
        }

    def of(self, id_: str) -> Edition:
        return Edition(*self._db.execute(f"{_EDITIONS} WHERE id = ?", [id_]).fetchone()[1:])

    def is_withdrawn(self, id_: str) -> bool:
        """By its own word, unless the user has said that it stands."""
        sql = """SELECT is_withdrawn FROM documents WHERE id = ?1
                 AND NOT EXISTS (SELECT 1 FROM rulings WHERE ?1 = coalesce(newer, older))"""
        return any(value for (value,) in self._db.execute(sql, [id_]))

    def rule(self, older: str, newer: str | None) -> None:
        """With no `newer`, the document is an edition of no other."""
        with revising(self._db):
            sql = "DELETE FROM rulings WHERE newer = ?1 AND (older = ?2 OR ?2 IS NULL)"
            self._db.execute(sql, [older, newer])
            self._db.execute("INSERT OR REPLACE INTO rulings VALUES (?, ?)", [older, newer])

    def follow(self, old_id: str, new_id: str) -> None:
        """A ruling stays with a file that has moved."""
        with revising(self._db):
            for column in ("older", "newer"):
                sql = f"UPDATE OR REPLACE rulings SET {column} = ? WHERE {column} = ?"
                self._db.execute(sql, [new_id, old_id])

    def link(self, key: int) -> None:
        """Compares a document with those stored before it. Inside a transaction."""
        own = Edition(*self._db.execute(f"{_EDITIONS} WHERE key = ?", [key]).fetchone()[1:])
        work, is_withdrawn = own.work, own.is_withdrawn
        if not (work or is_withdrawn):
            return
        sql = "UPDATE documents SET work = ?, is_withdrawn = ? WHERE key = ?"
        self._db.execute(sql, [work, is_withdrawn, key])
        for other_key, other in self._alike(key, own) if work else ():
            texts = self._text(key), self._text(other_key)
            if texts[0] != texts[1] and (order := order_of(own, other, texts)):
                keys = (key, other_key) if order == "older" else (other_key, key)
                self._db.execute("INSERT INTO editions VALUES (?, ?, ?)", [*keys, order != "unknown"])

    def _alike(self, key: int, own: Edition) -> Iterator[tuple[int, Edition]]:
        same = f"{_EDITIONS} WHERE work = ?1 AND key < ?2 ORDER BY key DESC LIMIT {_MOST_COMPARED}"
        others = "NOT is_withdrawn" if own.is_withdrawn else "is_withdrawn"
        reworded = f"SELECT key, work FROM documents WHERE {others} AND work NOT IN ('', ?1) AND key < ?2"
        rows, naming = self._db.execute(same, [own.work, key]).fetchall(), set(own.work.split())
        for other, work in self._db.execute(reworded, [own.work, key]).fetchall():
            if 2 * len(naming.intersection(work.split())) > len(naming):
                rows += self._db.execute(f"{_EDITIONS} WHERE key = ?", [other])
        editions = ((other, Edition(*said)) for other, *said in rows)
        return ((other, edition) for other, edition in editions if may_be_editions(own, edition))

    def _text(self, key: int) -> str:
        return str(self._db.execute("SELECT text FROM documents WHERE key = ?", [key]).fetchone()[0])


def _reached(start: str, successors: dict[str, set[str]]) -> set[str]:
    reached, waiting = {start}, [start]
    while waiting:
        fresh = successors.get(waiting.pop(), set()) - reached
        reached |= fresh
        waiting += fresh
    return reached
