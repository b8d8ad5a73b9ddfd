"""The journal: why each passage was retrieved. A file of its own, so that a library ships without it."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from askance._errors import SetupError
from askance._language.terms import STOP_WORDS
from askance._store.journal_migrations import journal_migrations
from askance._store.keywords import Keywords
from askance._store.migrations import applied_migrations, known_migrations
from askance._store.sql import LISTED, connect, listed, transaction
from askance._values import Exchange, JournalEntry

JOURNAL = "journal.db"
ERASED = "[erased with its document]"

_WORD = re.compile(r"\w{3,}")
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

    def forget(self, documents: Sequence[str], keywords: Keywords) -> None:
        """Erases what entries may have taken from these documents, which the library must still have."""
        if not documents or not self._path.exists():
            return
        is_theirs = cache(lambda word: keywords.is_only_in(word, documents))
        with self._open() as db, transaction(db):
            for entry in _entries(db, list(documents), -1):
                erased = _body(_without(entry, set(documents), is_theirs))
                db.execute("UPDATE entries SET awaits = NULL, body = ? WHERE id = ?", [erased, entry.id])

    def check(self) -> None:
        """Raises if the file or any entry is damaged."""
        if self._path.exists():
            with self._open() as db:
                if (found := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(found)
                for (body,) in db.execute("SELECT body FROM entries"):
                    msgspec.json.decode(body, type=JournalEntry)

    @contextmanager
    def _open(self) -> Iterator[Database]:
        is_writable = os.access(self._path.parent, os.W_OK)
        lock = FileLock(self._path.with_suffix(".lock"), timeout=_WAIT) if is_writable else nullcontext()
        try:
            with lock, closing(connect(self._path)) as db:
                known = self._known_migrations
                if applied_migrations(journal_migrations, db, known, f"journal {self._path}") != known:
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


def _without(entry: JournalEntry, documents: set[str], is_theirs: Callable[[str], bool]) -> JournalEntry:
    def typed(text: str) -> str:
        """The user may have quoted a document, so words that no other has go too."""
        return _WORD.sub(
            lambda word: "…" if word[0].lower() not in STOP_WORDS and is_theirs(word[0]) else word[0], text
        )

    def derived(text: str) -> str:
        return typed(text) if text == entry.original else ERASED

    return replace(
        entry,
        original=typed(entry.original),
        exchanges=tuple(
            Exchange(question=ERASED, reply=each.reply and typed(each.reply)) for each in entry.exchanges
        ),
        question=derived(entry.question),
        searches=tuple(map(derived, entry.searches)),
        passages=tuple(replace(p, section=None) if p.document in documents else p for p in entry.passages),
    )


def _body(entry: JournalEntry) -> str:
    return msgspec.json.encode(entry).decode()


def _thread(original: str, exchanges: Iterable[Exchange]) -> bytes:
    """A digest of a dialogue up to its last clarifying question."""
    said = [original, *(text for exchange in exchanges for text in (exchange.question, exchange.reply))]
    return hashlib.sha256(msgspec.json.encode(said[:-1])).digest()
