"""BM25 over FTS5."""

from collections.abc import Sequence

from sqlite_utils import Database

from askance._store.sql import LISTED, listed

_ROOM_FOR_COPIES = 20
PASSAGES_WITHIN = f"SELECT p.id FROM passages p JOIN documents d ON d.key = p.document WHERE d.id IN {LISTED}"


class Keywords:
    def __init__(self, db: Database, *, is_limited: bool = False) -> None:
        self._db = db
        # No view can stand in for this table, which has the words of every passage.
        self._is_seen = "EXISTS (SELECT 1 FROM passages WHERE id = keywords.rowid)" if is_limited else "true"

    def search(self, terms: Sequence[str], count: int, within: Sequence[str] = ()) -> dict[int, float]:
        """The best passages that hold any of the terms, with their scores. Copies count once."""
        if not terms:
            return {}
        return self._best(" OR ".join(map(quoted, terms)), count, within)

    def search_by_name(
        self, name: Sequence[str], terms: Sequence[str], count: int, within: Sequence[str] = ()
    ) -> dict[int, float]:
        """Among passages with the last word of a name. Its other words count twice as much as `terms`."""
        if not name:
            return {}
        wished = " OR ".join(map(quoted, [*name, *name[:-1], *terms]))
        return self._best(f"{quoted(name[-1])} AND ({wished})", count, within)

    def with_phrase(self, phrase: str, count: int, within: Sequence[str] = ()) -> list[int]:
        """The passages whose own text has it, in order."""
        scope = f"AND +rowid IN ({PASSAGES_WITHIN})" if within else ""
        sql = f"SELECT rowid FROM keywords(?) WHERE {self._is_seen} {scope} ORDER BY rowid LIMIT ?"
        documents = [listed(within)] if within else []
        return [id_ for (id_,) in self._db.execute(sql, [f"text : {quoted(phrase)}", *documents, count])]

    def first_places(self, phrase: str, within: Sequence[str] = ()) -> list[int]:
        """In each document, the first passage whose own text has it."""
        scope = f"WHERE +id IN ({PASSAGES_WITHIN})" if within else ""
        sql = f"SELECT min(id) FROM keywords(?) k JOIN passages ON id = k.rowid {scope} GROUP BY document"
        documents = [listed(within)] if within else []
        return [id_ for (id_,) in self._db.execute(sql, [f"text : {quoted(phrase)}", *documents])]

    def _best(self, query: str, count: int, within: Sequence[str]) -> dict[int, float]:
        # The plus stops SQLite from running the whole query once for each id.
        scope = f"AND +rowid IN ({PASSAGES_WITHIN})" if within else ""
        sql = f"""
            SELECT min(id), max(score) FROM passages JOIN (
                SELECT rowid AS id, -bm25(keywords) AS score FROM keywords
                WHERE keywords MATCH ? AND {self._is_seen} {scope}
                ORDER BY score DESC, rowid LIMIT ?
            ) USING (id) GROUP BY digest ORDER BY 2 DESC, 1 LIMIT ?"""
        documents = [listed(within)] if within else []
        return dict(self._db.execute(sql, [query, *documents, count * _ROOM_FOR_COPIES, count]).fetchall())

    def frequency(self, term: str) -> int:
        """How many passages hold the term."""
        sql = f"SELECT count(*) FROM keywords(?) WHERE {self._is_seen}"
        return int(self._db.execute(sql, [quoted(term)]).fetchone()[0])

    def is_in_several_documents(self, term: str, beside: Sequence[str]) -> bool:
        """In a passage that also has one of the terms `beside` it, if there are any."""
        query = quoted(term) + (f" AND ({' OR '.join(map(quoted, beside))})" if beside else "")
        sql = "SELECT DISTINCT document FROM passages WHERE id IN (SELECT rowid FROM keywords(?)) LIMIT 2"
        return len(self._db.execute(sql, [query]).fetchall()) > 1

    def is_only_in(self, term: str, documents: Sequence[str]) -> bool:
        sql = f"SELECT min(rowid IN ({PASSAGES_WITHIN})) FROM keywords(?)"
        return bool(self._db.execute(sql, [listed(documents), quoted(term)]).fetchone()[0])

    def purge(self) -> None:
        """FTS5 keeps a deleted passage's words until its segments are merged."""
        self._db.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")


def quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
