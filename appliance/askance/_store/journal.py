"""The journal: why each passage was retrieved. A file of its own, so that a library ships without it."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from askance._errors import SetupError
from askance._store.migrations import journal_migrations, known_migrations
from askance._store.sql import LISTED, connect, listed, transaction
from askance._values import Exchange, JournalEntry

JOURNAL = "journal.db"
ERASED = "[erased with its document]"

_WAIT = 10  # seconds


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._known_migrations = known_migrations(journal_migrations)

    def record(self, entry: JournalEntry) -> None:
        """Gives the entry its id, and links a reply to the entry that asked for it."""
        answered = [exchange for exchange in entry.exchanges if exchange.reply is not None]
        is_open = len(answered) < len(entry.exchanges)
        with self._open() as db, transaction(db):
            sql = "SELECT max(id) FROM entries WHERE awaits = ?"
            follows = db.execute(sql, [_thread(entry.original, answered)]).fetchone()[0] if answered else None
            id_ = db.execute(
                "INSERT INTO entries (awaits, body) VALUES (?, ?)",
                [
                    _thread(entry.original, entry.exchanges) if is_open else None,
                    _body(replace(entry, follows=follows)),
                ],
            ).lastrowid
            documents = {opening.document for opening in entry.passages}
            db.conn.executemany(
                "INSERT INTO openings VALUES (?, ?)", ((document, id_) for document in documents)
            )

    def entries(self, last: int, documents: Iterable[str] = ()) -> list[JournalEntry]:
        """Oldest first. With `documents`, only those that opened one of them."""
        if not self._path.exists():
            return []
        with self._open() as db:
            return _entries(db, list(documents), last)[::-1]

    def forget(self, documents: Iterable[str]) -> None:
        """Erases the words that entries may have taken from these documents, and keeps the user's own."""
        if not (gone := list(documents)) or not self._path.exists():
            return
        with self._open() as db, transaction(db):
            for entry in _entries(db, gone, -1):
                erased = _body(_without(entry, set(gone)))
                db.execute("UPDATE entries SET awaits = NULL, body = ? WHERE id = ?", [erased, entry.id])

    @contextmanager
    def _open(self) -> Iterator[Database]:
        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=_WAIT), closing(connect(self._path)) as db:
                applied = {migration.name for migration in journal_migrations.applied(db)}
                if unknown := sorted(applied - self._known_migrations):
                    raise SetupError(
                        f"The journal {self._path} was written by a newer askance (migration {unknown[0]}).\n"
                        "Upgrade askance to open it."
                    )
                if applied != self._known_migrations:
                    journal_migrations.apply(db)
                yield db
        except (sqlite3.DatabaseError, OSError, Timeout, msgspec.MsgspecError) as error:
            raise SetupError(
                f"Cannot use the journal {self._path}: {error}.\n"
                "Check its permissions and free space, or move it away to begin a new one."
            ) from error


def _entries(db: Database, documents: list[str], last: int) -> list[JournalEntry]:
    scope = f"WHERE id IN (SELECT entry FROM openings WHERE document IN {LISTED})" if documents else ""
    sql = f"SELECT id, body FROM entries {scope} ORDER BY id DESC LIMIT ?"
    rows = db.execute(sql, [*([listed(documents)] if documents else []), last]).fetchall()
    return [replace(msgspec.json.decode(body, type=JournalEntry), id=id_) for id_, body in rows]


def _without(entry: JournalEntry, documents: set[str]) -> JournalEntry:
    def own(text: str) -> str:
        return text if text == entry.original else ERASED

    return replace(
        entry,
        exchanges=tuple(replace(exchange, question=ERASED) for exchange in entry.exchanges),
        question=own(entry.question),
        searches=tuple(map(own, entry.searches)),
        passages=tuple(replace(p, section=None) if p.document in documents else p for p in entry.passages),
    )


def _body(entry: JournalEntry) -> str:
    return msgspec.json.encode(entry).decode()


def _thread(original: str, exchanges: Iterable[Exchange]) -> bytes:
    """A digest of a dialogue up to its last clarifying question."""
    said = [original, *(text for exchange in exchanges for text in (exchange.question, exchange.reply))]
    return hashlib.sha256(msgspec.json.encode(said[:-1])).digest()
