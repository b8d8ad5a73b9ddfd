"""Documents and their passages."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from sqlite_utils import Database

from askance._chunk import Cell, Chunk, Node, StoredChunk
from askance._store.editions import Editions
from askance._store.graph_growth import GraphGrowth
from askance._store.sql import LISTED, last_passage, listed, revising, transaction
from askance._store.tables import Tables
from askance._store.traces import Traces
from askance._text.terms import extra_index_terms
from askance._values import Document

UNRECORDED = "?"  # as `seen`, of a file that an older askance read

_ENTRIES = "SELECT id, file, label_of(file, label) AS label, stamp, seen FROM documents"
_UNDER = "file = ? OR (file > ? AND file < ?)"
_CELLS, _NODES = msgspec.json.Decoder(tuple[Cell, ...]), msgspec.json.Decoder(tuple[Node, ...])
_CHUNKS = """
    SELECT p.id, p.text, context, section, page, page_label, kind, body, nodes, cells,
           d.id AS document, title, stamp AS document_stamp
    FROM passages p JOIN documents d ON d.key = p.document
"""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What `add` needs to know whether a document has changed.

    `seen` tells whether its file has. It is empty if there is none to look at, as for an upload.
    """

    id: str
    file: str
    label: str
    stamp: str
    seen: str


class Relabelling(NamedTuple):
    old: str
    new: str
    id: str


OnRelabel = Callable[[Sequence[Relabelling]], object]


class Documents:
    """`on_relabel` hears of each change of a stored label before it is made, and may refuse it.

    What another writer has `removed_meanwhile`, while this one made way, has no text and is not put back.
    """

    def __init__(self, db: Database, on_relabel: OnRelabel | None = None) -> None:
        self._db, self._on_relabel = db, on_relabel
        self.removed_meanwhile: set[str] = set()

    def entry(self, id_: str) -> Entry | None:
        return next(iter(self._entries("WHERE id = ?", id_)), None)

    def entries(self, path: Path | None = None) -> list[Entry]:
        """All, or those from this file or from below this folder."""
        return self._entries(f"WHERE {_UNDER}", *_bounds(path)) if path else self._entries("")

    def files(self) -> list[Entry]:
        """One entry for each file that can be looked at."""
        return self._entries("WHERE seen != '' GROUP BY file, seen")

    def copies_of(self, entry: Entry) -> list[Entry]:
        return self._entries("WHERE stamp = ? AND id != ?", entry.stamp, entry.id)

    def under(self, path: Path) -> dict[str, str]:
        """The documents that came from this file or from below this folder, each with its file."""
        return dict(
            self._db.execute(f"SELECT id, file FROM documents WHERE {_UNDER}", _bounds(path)).fetchall()
        )

    def all(self) -> list[Document]:
        sql = """SELECT id, title, label_of(file, label) AS label,
                        (SELECT count(*) FROM passages WHERE document = key) AS passages
                 FROM documents ORDER BY id"""
        return [Document(**row) for row in self._db.query(sql)]

    def ids(self) -> list[str]:
        return [id_ for (id_,) in self._db.execute("SELECT id FROM documents")]

    def count(self) -> int:
        return self._db.table("documents").count

    def passage_count(self) -> int:
        return self._db.table("passages").count

    def text(self, id_: str) -> str:
        if id_ in self.removed_meanwhile:
            return ""
        return str(self._db.execute("SELECT text FROM documents WHERE id = ?", [id_]).fetchone()[0])

    def chunks(self, ids: Sequence[int]) -> list[StoredChunk]:
        """In the order asked for."""
        found = {chunk.id: chunk for chunk in self._chunks(f"p.id IN {LISTED}", listed(ids))}
        return [found[id_] for id_ in ids]

    def around(self, chunk: StoredChunk, reach: int) -> list[StoredChunk]:
        """It and its neighbours in the document, in order."""
        condition = "d.id = ? AND p.id BETWEEN ? AND ? ORDER BY p.id"
        return self._chunks(condition, chunk.document, chunk.id - reach, chunk.id + reach)

    def chunks_of(self, id_: str) -> list[StoredChunk]:
        return self._chunks("d.id = ? ORDER BY p.id", id_)

    def rereadable(self) -> list[Entry]:
        """Those that an older askance read, and whose files have not been looked at since."""
        return self._entries("JOIN rereadable ON document = key")

    def rereadable_passages(self, most: int) -> int:
        sql = "SELECT count(*) FROM (SELECT 1 FROM rereadable CROSS JOIN passages USING (document) LIMIT ?)"
        return int(self._db.execute(sql, [most]).fetchone()[0])

    def mark_reread(self) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM rereadable")

    def own_title(self, id_: str) -> str | None:
        """Its title, unless that may be a file's name: it must be in the text, or a row's own."""
        sql = "SELECT title FROM documents WHERE id = ? AND (id != file OR instr(text, title))"
        return next((title for (title,) in self._db.execute(sql, [id_])), None)

    def put(self, entry: Entry, title: str, text: str, chunks: Sequence[Chunk]) -> None:
        if entry.id in self.removed_meanwhile:
            return
        self._announce("?", "id = ?", entry.label, entry.id)
        with revising(self._db):
            GraphGrowth(self._db).hand_on(self._successors(entry, chunks))
            self._delete([entry.id], is_urgent=False)
            key = self._db.execute(
                """INSERT INTO documents (id, file, label, stamp, seen, title, text)
                   VALUES (:id, :file, :label, :stamp, :seen, :title, :text)""",
                {**asdict(entry), "title": title, "text": text},
            ).lastrowid
            self._db.conn.executemany(
                """INSERT INTO passages (document, digest, page, page_label, section, kind, body, nodes,
                                         cells, context, text, terms)
                   VALUES (:document, :digest, :page, :page_label, :section, :kind, :body, :nodes,
                           :cells, :context, :text, :terms)""",
                ({"document": key, **_row(chunk)} for chunk in chunks),
            )
            assert key, "a row was inserted"
            Editions(self._db).link(key)
            Tables(self._db).put(key, entry.id, chunks)

    def together(self) -> AbstractContextManager[None]:
        """What is put meanwhile is one transaction, which costs the keyword index far less than many."""
        return transaction(self._db)

    @contextmanager
    def noting_removals(self) -> Iterator[None]:
        before = set(self.ids())
        yield
        self.removed_meanwhile |= before.difference(self.ids())

    def amend(self, entry: Entry) -> None:
        self._announce("?", "id = ?", entry.label, entry.id)
        with revising(self._db):
            self._db.execute(
                "UPDATE documents SET file = :file, label = :label, seen = :seen WHERE id = :id",
                asdict(entry),
            )

    def relabel(self, ids: Iterable[str], label: str) -> None:
        self._announce("?", f"id IN {LISTED}", label, chosen := listed(ids))
        with revising(self._db):
            self._db.execute(f"UPDATE documents SET label = ? WHERE id IN {LISTED}", [label, chosen])

    def keep_labels_in_effect(self) -> None:
        """Those that the policy has tightened then hold without it."""
        self._announce("label_of(file, label)", "true")
        with transaction(self._db):
            self._db.execute(
                "UPDATE documents SET label = label_of(file, label) WHERE label != label_of(file, label)"
            )

    def stop_watching(self, files: Iterable[str]) -> None:
        with transaction(self._db):
            self._db.execute(f"UPDATE documents SET seen = '' WHERE file IN {LISTED}", [listed(files)])

    def delete(self, ids: Iterable[str], *, have_moved: bool = False) -> None:
        if ids := list(ids):
            with revising(self._db):
                self._delete(ids, is_urgent=not have_moved)

    def _successors(self, entry: Entry, chunks: Sequence[Chunk]) -> dict[int, int]:
        """The id that each unchanged passage is about to get. Nothing passes from one label to another."""
        sql = """SELECT digest, p.id FROM passages p JOIN documents d ON d.key = p.document
                 WHERE d.id = ? AND label = ?"""
        old = dict(self._db.execute(sql, [entry.id, entry.label]).fetchall())
        new = enumerate(chunks, last_passage(self._db) + 1)
        return {old[chunk.digest]: id_ for id_, chunk in new if chunk.digest in old}

    def _announce(self, new: str, condition: str, *parameters: str) -> None:
        sql = f"SELECT label, {new} AS new, id FROM documents WHERE {condition} AND new != label"
        if self._on_relabel and (rows := self._db.execute(sql, parameters).fetchall()):
            self._on_relabel([Relabelling(*row) for row in rows])

    def _chunks(self, condition: str, *parameters: object) -> list[StoredChunk]:
        rows = self._db.execute(f"{_CHUNKS} WHERE {condition}", parameters)
        names = [name for name, *_ in rows.description]
        return [_stored_chunk(dict(zip(names, row, strict=True))) for row in rows]

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        return [Entry(**row) for row in self._db.query(f"{_ENTRIES} {condition}", parameters)]

    def _delete(self, ids: Iterable[str], *, is_urgent: bool) -> None:
        if self._db.execute(f"DELETE FROM documents WHERE id IN {LISTED}", [listed(ids)]).rowcount:
            Traces(self._db).note(are_urgent=is_urgent)


def _bounds(path: Path) -> list[str]:
    folder = str(path).rstrip(os.sep)
    return [str(path), folder + os.sep, folder + chr(ord(os.sep) + 1)]


def _row(chunk: Chunk) -> dict[str, Any]:
    terms = " ".join(extra_index_terms(chunk.with_context))
    structure = {"cells": json.dumps(chunk.cells), "nodes": json.dumps(chunk.nodes)}
    return {**vars(chunk), **structure, "digest": chunk.digest, "terms": terms}


def _stored_chunk(row: dict[str, Any]) -> StoredChunk:
    fields: dict[str, Any] = row | {
        "cells": _CELLS.decode(row["cells"]),
        "nodes": _NODES.decode(row["nodes"]),
    }
    return StoredChunk(**fields)
