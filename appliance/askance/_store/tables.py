"""Each document's tables, with typed columns. They are derived from its passages, and go when it does."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import msgspec
from sqlite_utils import Database

from askance._chunk import Chunk
from askance._store.keywords import quoted
from askance._store.sql import LISTED, listed
from askance._tables.table import Table, tables_in, words_of

_LONG_TABLE, _SAMPLE = 5000, 500  # passages
# Of a passage. Keywords and plans reach every row of a long table, and models read only its first.
IS_FOR_MODELS = f"""NOT EXISTS (SELECT 1 FROM tables t WHERE t.document = passages.document
    AND t.last - t.first >= {_LONG_TABLE} AND passages.id BETWEEN t.first + {_SAMPLE} AND t.last)"""

_DECODER = msgspec.msgpack.Decoder(Table)


@dataclass(frozen=True)
class StoredTable:
    document: str
    first: int  # passage
    table: Table

    def passage_of(self, row: int) -> int:
        return self.first + self.table.passages[row]

    def row_in(self, passage: int) -> int:
        return bisect_right(self.table.passages, passage - self.first) - 1


class Tables:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, document: int, id_: str, chunks: Sequence[Chunk]) -> None:
        """`chunks` are the document's passages, which have been put."""
        (start,) = self._db.execute("SELECT min(id) FROM passages WHERE document = ?", [document]).fetchone()
        path = PurePath(id_)
        for first, table in tables_in(chunks, subject=f"{path.parent.name} {path.stem}"):
            heading = " ".join(words_of(" ".join([table.context, *(each.header for each in table.columns)])))
            cells = " ".join(dict.fromkeys(word for each in table.columns for word in each.index.split()))
            row = [document, start + first, start + first + table.passages[-1], msgspec.msgpack.encode(table)]
            sql = "INSERT INTO tables (document, first, last, data) VALUES (?, ?, ?, ?)"
            indexed = [self._db.execute(sql, row).lastrowid, heading, cells]
            self._db.execute("INSERT INTO table_words (rowid, heading, cells) VALUES (?, ?, ?)", indexed)

    def search(self, terms: Sequence[str], count: int, within: Sequence[str] = ()) -> list[int]:
        """By BM25. In the documents that were named, one with none of the terms comes last."""
        scope = f"AND d.id IN {LISTED}" if within else ""
        documents = [listed(within)] if within else []
        tables = "tables t JOIN documents d ON d.key = t.document"
        sql = f"""SELECT t.id FROM table_words(?) w CROSS JOIN {tables} WHERE t.id = w.rowid {scope}
                  ORDER BY bm25(table_words, 2, 1) LIMIT ?"""
        found = self._db.execute(sql, [" OR ".join(map(quoted, terms or [""])), *documents, count]).fetchall()
        if within:
            sql = f"SELECT t.id FROM {tables} {scope} ORDER BY t.last - t.first DESC LIMIT ?"
            found += self._db.execute(sql, [*documents, count]).fetchall()
        return [id_ for (id_,) in dict.fromkeys(found)][:count]

    def holding(self, passage: int) -> int | None:
        sql = """SELECT t.id FROM passages p JOIN tables t USING (document)
                 WHERE p.id = ? AND p.id BETWEEN t.first AND t.last"""
        return next((id_ for (id_,) in self._db.execute(sql, [passage])), None)

    def get(self, id_: int) -> StoredTable:
        sql = "SELECT d.id, first, data FROM tables t JOIN documents d ON d.key = t.document WHERE t.id = ?"
        document, first, data = self._db.execute(sql, [id_]).fetchone()
        return StoredTable(document, first, _DECODER.decode(data))

    def purge(self) -> None:
        self._db.execute("INSERT INTO table_words (table_words) VALUES ('optimize')")
