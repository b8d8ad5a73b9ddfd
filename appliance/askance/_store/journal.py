"""The journal: what was asked, read and sent. A file of its own, so that a library ships without it."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from askance._audit_values import Record, Verification
from askance._errors import InputError, SetupError
from askance._store import chain, retention
from askance._store.anchor import Anchor, read_anchor, write_anchor
from askance._store.chain import Head, Kind, Link, moment
from askance._store.journal_migrations import journal_migrations
from askance._store.keywords import Keywords
from askance._store.migrations import applied_migrations, known_migrations
from askance._store.seals import ERASED, ERASED_WORD, Fields, reworded
from askance._store.sql import connect, transaction
from askance._text.terms import STOP_WORDS, words
from askance._values import Exchange, JournalEntry

JOURNAL = "journal.db"

_WAIT = 10  # seconds
_ACKNOWLEDGE = "Once you know why, say so with `askance audit acknowledge REASON`."


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._known_migrations = known_migrations(journal_migrations)
        self.caller: str | None = None

    def on_behalf_of(self, caller: str) -> "Journal":
        """The same journal, which names this caller in what it records."""
        (named := copy(self)).caller = caller
        return named

    def record(self, entry: JournalEntry) -> None:
        """Gives the entry its id, and links a reply to the entry that asked for it."""
        answered = [exchange for exchange in entry.exchanges if exchange.reply is not None]
        awaits = _thread(entry.original, entry.exchanges) if len(answered) < len(entry.exchanges) else None
        with self._writing() as db:
            sql = "SELECT max(id) FROM entries WHERE awaits = ?"
            follows = db.execute(sql, [_thread(entry.original, answered)]).fetchone()[0] if answered else None
            chain.append(db, "entry", replace(entry, follows=follows, caller=self.caller), awaits)

    def commit(self, kind: Kind, fields: Fields) -> None:
        """Returns once the record would survive a power cut."""
        with self._writing("EXTRA") as db:
            self._append(db, kind, fields)

    def commit_request(self, judged: Callable[[int], Fields]) -> int:
        """As `commit`, and returns the record's id.

        `judged` is told the last day's tokens, and gives the record or raises. Nobody writes meanwhile.
        """
        with self._writing("EXTRA") as db:
            return self._append(db, "request", judged(_spent(db)))

    def note_policy(self, sha256: str | None, described: Callable[[], Fields]) -> None:
        """Records the policy, unless it is the one recorded last. None is no policy."""
        with self._reading() as db:
            if _policy(db) == sha256:
                return
        with self._writing() as db:
            if (previous := _policy(db)) != sha256:
                chain.append(db, "policy", {"policy": sha256, "previous": previous, **described()})

    def spent(self) -> int:
        """The tokens of the last 24 hours' requests, also those of a journal that was lost."""
        with self._reading() as db:
            lost = self._lost(db)
            return max(_spent(db), lost.spent if lost else 0)

    def loss(self) -> str | None:
        """In words, if the journal was deleted or replaced, and nobody has acknowledged that."""
        with self._reading() as db:
            if self._lost(db):
                return f"The journal has been deleted, replaced or cut short. {_ACKNOWLEDGE}"
            if id_ := chain.open_loss(db):
                return f"Before record {id_}, the journal was deleted, replaced or cut short. {_ACKNOWLEDGE}"
        return None

    def acknowledge(self, reason: str) -> None:
        if not self.loss():
            raise InputError("The journal has no loss to acknowledge.\nSee `askance audit verify`.")
        self.commit("acknowledgement", {"reason": reason})

    def entries(self, last: int, documents: Sequence[str] = ()) -> list[JournalEntry]:
        """Oldest first. With `documents`, only those that opened one of them."""
        with self._reading() as db:
            rows = _latest_entries(db, last, documents)
            return [replace(msgspec.json.decode(body, type=JournalEntry), id=id_) for id_, body in rows[::-1]]

    def records(self, last: int | None = None, documents: Sequence[str] = ()) -> Iterator[Record]:
        """Of every kind, oldest first. With `last`, those that belong with so many of the latest entries."""
        with self._reading() as db:
            earlier = [] if last is None else _latest_entries(db, last + 1, documents)[last:]
        for link in self._links(earlier[0][0] if earlier else 0, documents):
            with self._explaining_errors():
                fields = {name: value for name, value in link.sealed.fields.items() if name != "id"}
            yield Record(
                id=link.id, time=fields.pop("time", ""), kind=link.kind, fields=fields, hash=link.hash
            )

    def head(self) -> str:
        with self._reading() as db:
            return str(chain.head(db))

    def verify(self, head: str | None = None) -> Verification:
        saved = None if head is None else Head.parse(head)
        with self._reading() as db:
            first, last = chain.start(db), chain.last_id(db)
            losses = db.table("entries").count_where("kind = 'loss'") + bool(self._lost(db))
        found = chain.verified(self._links(0), first, last, saved)
        return replace(found, fault=found.fault or self.loss(), losses=losses)

    def check(self) -> None:
        """Raises if the file is damaged or the chain is broken."""
        with self._reading() as db:
            if (found := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(found)
        if fault := self.verify().fault:
            remedy = f"\nKeep {self._path} as evidence, and move it away to begin a new one."
            raise SetupError(fault if fault == self.loss() else fault + remedy)

    def documents(self) -> list[str]:
        """Those that any record concerns."""
        with self._reading() as db:
            return [id_ for (id_,) in db.execute("SELECT DISTINCT document FROM openings")]

    def forget(self, documents: Sequence[str], keywords: Keywords) -> None:
        """Erases what records may have taken from these documents, before the library deletes them."""
        if not documents or not self._path.exists():
            return
        gone = set(documents)
        is_theirs = cache(
            lambda word: word.lower() not in STOP_WORDS and keywords.is_only_in(word, documents)
        )
        with self._writing("EXTRA") as db:
            pieces, named, after = {}, set(), 0
            while links := chain.page(db, after, documents):
                for link in links:
                    sealed, after = link.sealed, link.id
                    try:
                        erased = sealed.erased_to(_without(sealed.fields, gone, is_theirs))
                    except (KeyError, TypeError, ValueError):
                        raise sqlite3.DatabaseError(f"record {link.id} has been altered") from None
                    if erased != sealed:
                        chain.rewrite(db, link.id, erased)
                        pieces[link.id] = erased.erased
                        named |= gone & chain.documents_of(sealed.fields)
            if pieces:
                self._append(db, "erasure", {"documents": sorted(named), "pieces": pieces})
        if pieces:  # despite secure_delete, a row that was once moved may have left a copy in its old page
            with self._reading() as db:
                db.vacuum()

    def expire(self, most: int | None, days: int | None) -> None:
        if most or days:
            with self._writing() as db:
                retention.expire(db, most, days)

    def _append(self, db: Database, kind: Kind, fields: Fields) -> int:
        return chain.append(db, kind, fields | ({"caller": self.caller} if self.caller else {}))

    def _lost(self, db: Database) -> Anchor | None:
        """The anchor, if it is that of another journal, or of a longer one."""
        anchor = read_anchor(self._path.parent)
        return anchor if anchor and not chain.holds(db, anchor.head) else None

    def _move_anchor(self, db: Database) -> None:
        anchor, head = read_anchor(self._path.parent), chain.head(db)
        if not head.id or (anchor and anchor.head == head):
            return
        if (
            anchor
            and anchor.head
            and anchor.head.id >= chain.latest(db, "request")
            and not chain.open_loss(db)
        ):
            write_anchor(self._path.parent, head, anchor.tokens, anchor.counted)  # nothing was sent since
        else:
            write_anchor(self._path.parent, head, _spent(db), moment())

    def _links(self, after: int, documents: Sequence[str] = ()) -> Iterator[Link]:
        """A page at a time, so that a slow reader keeps no question off the record."""
        while True:
            with self._reading() as db:
                links = chain.page(db, after, documents)
            if not links:
                return
            yield from links
            after = links[-1].id

    @contextmanager
    def _writing(self, synchronous: str = "NORMAL") -> Iterator[Database]:
        with self._explaining_errors(), self._lock(), closing(connect(self._path)) as db:
            if not self._is_current(db):
                journal_migrations.apply(db)
            db.execute(f"PRAGMA synchronous = {synchronous}")
            if lost := self._lost(db):
                with transaction(db):  # its own, since the caller's may be given up
                    unknown = max(0, lost.spent - _spent(db))
                    chain.append(db, "loss", {"head": lost.head and str(lost.head), "tokens": unknown})
                self._move_anchor(db)
            with transaction(db):
                yield db
            self._move_anchor(db)

    @contextmanager
    def _reading(self) -> Iterator[Database]:
        """One that does not exist reads as empty. An older one that is read-only is read from a copy."""
        exists = self._path.exists()
        is_writable = exists and all(os.access(path, os.W_OK) for path in (self._path, self._path.parent))
        with (
            self._explaining_errors(),
            self._lock() if is_writable else nullcontext(),
            closing(connect(self._path if exists else ":memory:")) as db,
            closing(connect(":memory:")) as stand_in,
        ):
            if self._is_current(db):
                yield db
                return
            if not is_writable:
                db.conn.backup(stand_in.conn)
            journal_migrations.apply(migrated := db if is_writable else stand_in)
            yield migrated

    def _is_current(self, db: Database) -> bool:
        known = self._known_migrations
        return applied_migrations(journal_migrations, db, known, f"journal {self._path}") == known

    def _lock(self) -> FileLock:
        return FileLock(self._path.with_suffix(".lock"), timeout=_WAIT)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError, Timeout, msgspec.MsgspecError) as error:
            raise SetupError(
                f"Cannot use the journal {self._path}: {error}.\n"
                "Check its permissions and free space, or move it away to begin a new one."
            ) from error


def _latest_entries(db: Database, count: int, documents: Sequence[str]) -> list[tuple[int, str]]:
    condition, parameters = chain.among(documents)
    sql = f"SELECT id, body FROM entries WHERE kind = 'entry' AND {condition} ORDER BY id DESC LIMIT ?"
    return list(db.execute(sql, [*parameters, count]))


def _spent(db: Database) -> int:
    tokens, is_recent = "total(json_extract(body, '$.tokens'))", "json_extract(body, '$.time') >= ?1"
    sql = f"""SELECT (SELECT {tokens} FROM entries INDEXED BY requests_time
                      WHERE kind = 'request' AND {is_recent})
                   + (SELECT {tokens} FROM entries WHERE kind = 'loss' AND {is_recent})"""
    return int(db.execute(sql, [moment(days_ago=1)]).fetchone()[0])


def _policy(db: Database) -> str | None:
    sql = "SELECT json_extract(body, '$.policy') FROM entries WHERE id = ?"
    return next((sha256 for (sha256,) in db.execute(sql, [chain.latest(db, "policy")])), None)


def _without(fields: Fields, gone: set[str], is_theirs: Callable[[str], bool]) -> Fields:
    def word(text: str) -> str:
        """The user may have quoted a document, so words that no other has go too."""
        return ERASED_WORD if text != ERASED_WORD and is_theirs(text) else text

    def whole(text: str | None, name: str, holder: Fields) -> str | None:
        if name == "section":
            return None if holder["document"] in gone else text
        if name == "body" and gone.isdisjoint(fields["documents"]):  # it was opened, and none of it was sent
            return ERASED if any(map(is_theirs, words(fields["original"]))) else text
        return ERASED

    return reworded(fields, word, whole)


def _thread(original: str, exchanges: Iterable[Exchange]) -> bytes:
    """A digest of a dialogue up to its last clarifying question."""
    said = [original, *(text for exchange in exchanges for text in (exchange.question, exchange.reply))]
    return hashlib.sha256(msgspec.json.encode(said[:-1])).digest()
