"""Writes the graph. It covers the passages up to a watermark, and each fact goes when its passage does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from sqlite_utils import Database

from askance._chunk import ChunkKind
from askance._facts import PassageGraph, StoredMention
from askance._store.graph import MENTION_COLUMNS, RELATION_COLUMNS, stored_mention
from askance._store.sql import LISTED, listed, read_setting, transaction, write_setting
from askance._store.tables import IS_FOR_MODELS
from askance._store.traces import Traces

GRAPH_TABLES = ("mentions", "relations", "aliases")

_SETTING = "graph"
_ALIAS_COLUMNS = "passage, name, entity, merges"

_Row = tuple[Any, ...]  # its passage comes first


@dataclass(frozen=True)
class _Mark:
    maker: str
    through: int


class GraphGrowth:
    """A `maker` names the extractor and the version of the heuristics."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def maker(self) -> str | None:
        return self._mark().maker or None

    def missing(self, maker: str | None = None) -> int:
        """How many passages this maker has yet to read. Without one, those that none has read."""
        mark = self._mark()
        through = mark.through if maker in (None, mark.maker) else 0
        sql = f"SELECT count(*) FROM passages WHERE id > ? AND {IS_FOR_MODELS}"
        return int(self._db.execute(sql, [through]).fetchone()[0])

    def start_over(self, maker: str) -> None:
        with transaction(self._db):
            for table in GRAPH_TABLES:
                self._db.execute(f"DELETE FROM {table}")
            write_setting(self._db, _SETTING, _Mark(maker, 0))

    def unread(self, count: int) -> Iterator[list[int]]:
        """The passages past the watermark, so many at a time."""
        sql = f"SELECT id FROM passages WHERE id > ? AND {IS_FOR_MODELS} ORDER BY id LIMIT ?"
        after = self._mark().through
        while ids := [id_ for (id_,) in self._db.execute(sql, [after, count])]:
            yield ids
            after = ids[-1]

    def read_so_far(self, document: str) -> list[tuple[ChunkKind, list[StoredMention]]]:
        """The mentions of each of a document's passages, as they were put: nothing is merged."""
        sql = f"""SELECT {MENTION_COLUMNS}, kind FROM mentions JOIN passages p ON p.id = passage
                  WHERE document = (SELECT key FROM documents WHERE id = ?) AND passage <= ?
                  ORDER BY passage, mentions.rowid"""
        passages = groupby(self._db.execute(sql, [document, self._mark().through]), lambda r: (r[0], r[-1]))
        return [(kind, [stored_mention(row[:-1], row[1]) for row in rows]) for (_, kind), rows in passages]

    def hand_on(self, successors: Mapping[int, int]) -> None:
        """In the transaction of an edit, gives passages' facts to those that are about to replace them.

        They are read again like any other. But where nothing has changed, the indexes by name, whose
        pages lie all over the file, are then not written.
        """
        if successors:
            self._db.execute("PRAGMA defer_foreign_keys = ON")
            for table in GRAPH_TABLES:
                sql = f"UPDATE {table} SET passage = ?2 WHERE passage = ?1"
                self._db.conn.executemany(sql, successors.items())

    def put(self, graphs: Sequence[PassageGraph], *, through: int) -> None:
        mentions = (
            (m.passage, m.entity, m.name, m.type, *(m.span or (None, None)), m.is_subject, m.confidence)
            for graph in graphs
            for m in graph.mentions
        )
        relations = (
            (r.passage, r.head, r.relation, r.tail, r.by, *r.evidence, r.confidence, r.kind, r.condition)
            for graph in graphs
            for r in graph.relations
        )
        aliases = ((a.passage, a.name, a.entity, a.merges) for graph in graphs for a in graph.aliases)
        revise = partial(self._revise, through=through)
        with transaction(self._db):
            revise("mentions", MENTION_COLUMNS, mentions)
            revise("relations", RELATION_COLUMNS, relations)
            revise("aliases", _ALIAS_COLUMNS, aliases)
            write_setting(self._db, _SETTING, replace(self._mark(), through=through))

    def _revise(self, table: str, columns: str, rows: Iterable[_Row], *, through: int) -> None:
        """Writes the rows of each passage, unless it was handed the very same."""
        sql = f"SELECT {columns} FROM {table} WHERE passage > ? AND passage <= ? ORDER BY passage, rowid"
        old, new = _by_passage(self._db.execute(sql, [self._mark().through, through])), _by_passage(rows)
        if stale := [passage for passage in old if old[passage] != new.get(passage)]:
            self._db.execute(f"DELETE FROM {table} WHERE passage IN {LISTED}", [listed(stale)])
            Traces(self._db).note(are_urgent=False)
        values = ", ".join("?" for _ in columns.split())
        if table == "mentions":
            columns, values = f"{columns}, origin", f"{values}, ?1"
        self._db.conn.executemany(
            f"INSERT INTO {table} ({columns}) VALUES ({values})",
            (row for passage, own in new.items() if own != old.get(passage) for row in own),
        )

    def _mark(self) -> _Mark:
        return read_setting(self._db, _SETTING, _Mark) or _Mark("", 0)


def _by_passage(rows: Iterable[_Row]) -> dict[int, list[_Row]]:
    return {passage: list(own) for passage, own in groupby(rows, lambda row: row[0])}
