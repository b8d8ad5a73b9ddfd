"""Documents and their passages."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec
from sqlite_utils import Database

from askance._chunk import Cell, Chunk, Span, StoredChunk
from askance._language.terms import extra_index_terms
from askance._store.sql import LISTED, listed, read_setting, transaction, write_setting
from askance._values import Document

_TRACES_SETTING, _REVISION_SETTING = "has_traces", "revision"
_CHUNKS = """
    SELECT p.id, p.text, context, section, page, page_label, kind, body, unit, cells,
           d.id AS document, title, stamp AS document_stamp
    FROM passages p JOIN documents d ON d.key = p.document
"""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What `add` needs to know whether a document has changed."""

    id: str
    file: str
    label: str
    stamp: str


class Documents:
    def __init__(self, db: Database) -> None:
        self._db = db

    def entry(self, id_: str) -> Entry | None:
        rows = self._db.query("SELECT id, file, label, stamp FROM documents WHERE id = ?", [id_])
        return next((Entry(**row) for row in rows), None)

    def under(self, path: Path) -> dict[str, str]:
        """The documents that came from this file or from below this folder, each with its file."""
        folder = str(path).rstrip(os.sep)
        bounds = [str(path), folder + os.sep, folder + chr(ord(os.sep) + 1)]
        sql = "SELECT id, file FROM documents WHERE file = ? OR (file > ? AND file < ?)"
        return dict(self._db.execute(sql, bounds).fetchall())

    def all(self) -> list[Document]:
        sql = """SELECT id, title, label, (SELECT count(*) FROM passages WHERE document = key) AS passages
                 FROM documents ORDER BY id"""
        return [Document(**row) for row in self._db.query(sql)]

    def count(self) -> int:
        return self._db.table("documents").count

    def passage_count(self) -> int:
        return self._db.table("passages").count

    def text(self, id_: str) -> str:
        return str(self._db.execute("SELECT text FROM documents WHERE id = ?", [id_]).fetchone()[0])

    def chunks(self, ids: Sequence[int]) -> list[StoredChunk]:
        """In the order asked for."""
        found = {chunk.id: chunk for chunk in self._chunks(f"p.id IN {LISTED}", listed(ids))}
        return [found[id_] for id_ in ids]

    def unit_of(self, chunk: StoredChunk) -> list[StoredChunk]:
        """All the chunks of the list or procedure that this one is part of."""
        return self._chunks("d.id = ? AND unit = ? ORDER BY p.id", chunk.document, chunk.unit) or [chunk]

    def chunks_of(self, id_: str) -> list[StoredChunk]:
        return self._chunks("d.id = ? ORDER BY p.id", id_)

    def own_title(self, id_: str) -> str | None:
        """Its title, unless that may be a file's name: it must be in the text, or a row's own."""
        sql = "SELECT title FROM documents WHERE id = ? AND (id != file OR instr(text, title))"
        return next((title for (title,) in self._db.execute(sql, [id_])), None)

    def put(self, entry: Entry, title: str, text: str, chunks: Iterable[Chunk]) -> None:
        with self._revising():
            self._delete([entry.id])
            key = self._db.execute(
                """INSERT INTO documents (id, file, label, stamp, title, text)
                   VALUES (:id, :file, :label, :stamp, :title, :text)""",
                {**asdict(entry), "title": title, "text": text},
            ).lastrowid
            self._db.conn.executemany(
                """INSERT INTO passages (document, digest, page, page_label, section, kind, body, unit,
                                         cells, context, text, terms)
                   VALUES (:document, :digest, :page, :page_label, :section, :kind, :body, :unit,
                           :cells, :context, :text, :terms)""",
                ({"document": key, **_row(chunk)} for chunk in chunks),
            )

    def together(self) -> AbstractContextManager[None]:
        """What is put meanwhile is one transaction, which costs the keyword index far less than many."""
        return transaction(self._db)

    def amend(self, entry: Entry) -> None:
        with self._revising():
            self._db.execute(
                "UPDATE documents SET file = :file, label = :label WHERE id = :id", asdict(entry)
            )

    def relabel(self, ids: Iterable[str], label: str) -> None:
        with self._revising():
            self._db.execute(f"UPDATE documents SET label = ? WHERE id IN {LISTED}", [label, listed(ids)])

    def delete(self, ids: Iterable[str]) -> None:
        if ids := list(ids):
            with self._revising():
                self._delete(ids)

    def have_left_traces(self) -> bool:
        """Whether deleted text may still be somewhere in the files."""
        return bool(read_setting(self._db, _TRACES_SETTING, bool))

    def mark_traces_gone(self) -> None:
        write_setting(self._db, _TRACES_SETTING, None)

    def _chunks(self, condition: str, *parameters: object) -> list[StoredChunk]:
        rows = self._db.execute(f"{_CHUNKS} WHERE {condition}", parameters)
        names = [name for name, *_ in rows.description]
        return [_stored_chunk(dict(zip(names, row, strict=True))) for row in rows]

    @contextmanager
    def _revising(self) -> Iterator[None]:
        """A transaction that also makes every cached answer stale."""
        with transaction(self._db):
            yield
            write_setting(self._db, _REVISION_SETTING, secrets.token_hex(8))

    def _delete(self, ids: Iterable[str]) -> None:
        if self._db.execute(f"DELETE FROM documents WHERE id IN {LISTED}", [listed(ids)]).rowcount:
            write_setting(self._db, _TRACES_SETTING, True)


def _row(chunk: Chunk) -> dict[str, Any]:
    terms = " ".join(extra_index_terms(chunk.with_context))
    return {**vars(chunk), "digest": chunk.digest, "cells": json.dumps(chunk.cells), "terms": terms}


def _stored_chunk(row: dict[str, Any]) -> StoredChunk:
    cells = tuple(Cell(header, Span(*value)) for header, value in msgspec.json.decode(row["cells"]))
    fields: dict[str, Any] = row | {"cells": cells}
    return StoredChunk(**fields)
