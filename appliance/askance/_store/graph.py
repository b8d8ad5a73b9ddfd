"""Reads the graph. Every entity id that it gives stands for all the names that are merged with it."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlite_utils import Database

from askance._chunk import Span
from askance._facts import StoredMention, StoredRelation
from askance._store.keywords import PASSAGES_WITHIN
from askance._store.merges import Merges
from askance._store.sql import LISTED, listed
from askance._text.name_keys import amount_id, name_id

MENTION_COLUMNS = "passage, entity, name, type, start, stop, is_subject, confidence"
RELATION_COLUMNS = "passage, head, relation, tail, finder, start, stop, confidence, kind, condition"

_MOST_MEANINGS = 20  # of one alias
_MOST_NAMES = 20_000


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._merges = Merges(db)

    def mentions(self, passages: Sequence[int]) -> list[StoredMention]:
        """By passage id, and then in the order of the text."""
        sql = f"SELECT {MENTION_COLUMNS} FROM mentions WHERE passage IN {LISTED} ORDER BY passage, rowid"
        rows = self._db.execute(sql, [listed(passages)]).fetchall()
        leaders = self._merges.leaders(row[1] for row in rows)
        return [stored_mention(row, leaders[row[1]]) for row in rows]

    def relations_in(self, passages: Sequence[int]) -> list[StoredRelation]:
        sql = f"SELECT {RELATION_COLUMNS} FROM relations WHERE passage IN {LISTED} ORDER BY passage, rowid"
        rows = self._db.execute(sql, [listed(passages)]).fetchall()
        leaders = self._merges.leaders(id_ for row in rows for id_ in (row[1], row[3]))
        return [
            StoredRelation(
                passage=passage,
                head=leaders[head],
                relation=relation,
                tail=leaders[tail],
                by=finder,
                evidence=Span(start, stop),
                confidence=confidence,
                kind=kind,
                condition=condition,
            )
            for passage, head, relation, tail, finder, start, stop, confidence, kind, condition in rows
            if leaders[head] != leaders[tail]
        ]

    def passages_with(self, entity: int, limit: int, within: Sequence[str] = ()) -> list[tuple[int, bool]]:
        """Each with whether the entity is its subject. Those come first."""
        scope = f"AND +passage IN ({PASSAGES_WITHIN})" if within else ""
        sql = f"""SELECT DISTINCT passage, is_subject FROM mentions WHERE entity = ? {scope}
                  ORDER BY is_subject DESC, origin LIMIT ?"""
        found: dict[int, bool] = {}
        for member in self._merges.members(entity):  # one by one, so that the index gives the order
            parameters = [member, *([listed(within)] if within else []), limit]
            for passage, is_subject in self._db.execute(sql, parameters):
                found[passage] = found.get(passage, False) or bool(is_subject)
        return sorted(found.items(), key=lambda pair: (not pair[1], pair[0]))[:limit]

    def passages_stating(self, entity: int, limit: int) -> list[int]:
        """Those that say most of it first."""
        sql = f"""SELECT passage FROM relations
                  WHERE passage IN (SELECT passage FROM mentions WHERE entity IN {LISTED})
                  AND head IN {LISTED} GROUP BY passage ORDER BY sum(confidence) DESC, passage LIMIT ?"""
        members = listed(self._merges.members(entity))
        return [passage for (passage,) in self._db.execute(sql, [members, members, limit])]

    def most_stated(self, limit: int) -> list[int]:
        """The entities that have the most facts."""
        sql = "SELECT head FROM relations GROUP BY head ORDER BY count(DISTINCT tail) DESC, head LIMIT ?"
        heads = [head for (head,) in self._db.execute(sql, [limit])]
        return list(dict.fromkeys(self._merges.leaders(heads).values()))

    def passage_count(self, entity: int) -> int:
        sql = f"SELECT count(DISTINCT origin) FROM mentions WHERE entity IN {LISTED}"
        return int(self._db.execute(sql, [listed(self._merges.members(entity))]).fetchone()[0])

    def entities_named(self, names: Iterable[str]) -> dict[str, list[int]]:
        """What each name may stand for, its own entity first. An unknown name is left out."""
        ids = {name: (amount_id(name), name_id(name)) for name in names}
        sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM {} = value)"
        every = [listed(id_ for pair in ids.values() for id_ in pair)]
        mentioned, aliases = (
            {id_ for (id_,) in self._db.execute(sql.format(place), every)}
            for place in ("mentions WHERE entity", "aliases WHERE name")
        )
        meanings = {
            name: [id_ for id_ in pair if id_ in mentioned]
            + (self._meant_by(pair[1]) if pair[1] in aliases else [])
            for name, pair in ids.items()
        }
        leaders = self._merges.leaders(id_ for some in meanings.values() for id_ in some)
        return {
            name: list(dict.fromkeys(leaders[id_] for id_ in some)) for name, some in meanings.items() if some
        }

    def names_with(self, pieces: Sequence[str]) -> list[str]:
        """Names that hold any of these, whatever the case of their ASCII letters. It reads every mention."""
        sql = """SELECT DISTINCT name FROM mentions WHERE type != 'text'
                 AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(name), value)) LIMIT ?"""
        return [name for (name,) in self._db.execute(sql, [listed(pieces), _MOST_NAMES])]

    def documents_by_passage(self, within: Sequence[str] = ()) -> dict[int, str]:
        """In an order that does not depend on when the documents were added."""
        scope = f"WHERE d.id IN {LISTED}" if within else ""
        sql = (
            f"SELECT p.id, d.id FROM passages p JOIN documents d ON d.key = p.document {scope} ORDER BY 2, 1"
        )
        return dict(self._db.execute(sql, [listed(within)] if within else []).fetchall())

    def _meant_by(self, alias: int) -> list[int]:
        sql = "SELECT DISTINCT entity FROM aliases WHERE name = ? LIMIT ?"
        return [entity for (entity,) in self._db.execute(sql, [alias, _MOST_MEANINGS])]


def stored_mention(row: Sequence[Any], entity: int) -> StoredMention:
    passage, _, name, type_, start, stop, is_subject, confidence = row
    return StoredMention(
        passage=passage,
        entity=entity,
        name=name,
        type=type_,
        span=None if start is None else Span(start, stop),
        is_subject=bool(is_subject),
        confidence=confidence,
    )
