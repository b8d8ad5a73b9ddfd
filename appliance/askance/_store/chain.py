"""The journal's records as one hash chain: adding to it, reading it, and checking it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import msgspec
from sqlite_utils import Database

from askance._audit_values import Verification
from askance._errors import InputError
from askance._store.seals import FIRST_HASH, Fields, Sealed
from askance._store.sql import LISTED, listed

Kind = Literal[
    "entry", "access", "request", "result", "erasure", "expiry",
    "label", "policy", "export", "import", "token", "call", "loss", "acknowledgement",
]  # fmt: skip

_PAGE = 500


class Head(NamedTuple):
    """A record's id and hash, which vouch for it and for all before it."""

    id: int = 0
    hash: str = FIRST_HASH

    @classmethod
    def parse(cls, text: str) -> "Head":
        if not (found := re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", text.strip())):
            raise InputError("That is not a head of the journal.\nGive what `askance audit head` printed.")
        return cls(int(found[1]), found[2])

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}"


@dataclass(frozen=True)
class Link:
    """A record as it is stored. `openings` is what the index lists it under, as JSON."""

    id: int
    kind: Kind
    body: bytes
    seal: bytes
    hash: str
    openings: str

    @property
    def sealed(self) -> Sealed:
        return Sealed(msgspec.json.decode(self.body, type=Fields), self.seal)


def moment(*, days_ago: int = 0) -> str:
    return (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(timespec="seconds")


def documents_of(fields: Fields) -> set[str]:
    return {*fields.get("documents", ()), *(opening["document"] for opening in fields.get("passages", ()))}


def append(db: Database, kind: Kind, value: object, awaits: bytes | None = None) -> int:
    """Inside a transaction. `value` is whatever makes a JSON object."""
    fields = {"time": moment(), **msgspec.json.decode(msgspec.json.encode(value))}
    sealed, id_ = Sealed.of(fields), last_id(db) + 1
    db.execute(
        "INSERT INTO entries (id, kind, awaits, body, seal, hash) VALUES (?, ?, ?, ?, ?, ?)",
        [id_, kind, awaits, _body(fields), sealed.seal, sealed.hash(head(db).hash, id_, kind)],
    )
    db.conn.executemany("INSERT INTO openings VALUES (?, ?)", ((each, id_) for each in documents_of(fields)))
    return id_


def rewrite(db: Database, id_: int, erased: Sealed) -> None:
    sql = "UPDATE entries SET awaits = NULL, body = ?, seal = ? WHERE id = ?"
    db.execute(sql, [_body(erased.fields), erased.seal, id_])


def last_id(db: Database) -> int:
    """The highest ever given, so that a record which follows a cut-off tail shows the gap."""
    return int(db.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'entries'").fetchone()[0])


def head(db: Database) -> Head:
    return Head(*db.execute("SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1").fetchone() or ())


def start(db: Database) -> Head:
    """What the oldest record follows: the last that expired, if any has."""
    sql = """SELECT json_extract(body, '$.through') AS through, json_extract(body, '$.its_hash') FROM entries
             WHERE kind = 'expiry' AND json_valid(body) AND typeof(through) = 'integer'
             ORDER BY id DESC LIMIT 1"""
    return Head(*db.execute(sql).fetchone() or ())


def holds(db: Database, saved: Head | None) -> bool:
    """Whether this is the chain that the head was taken from, going by that one record."""
    sql = "SELECT 1 FROM entries WHERE (id, hash) = (?, ?)"
    return saved is not None and (bool(db.execute(sql, list(saved)).fetchone()) or saved == start(db))


def latest(db: Database, kind: Kind) -> int:
    """The id of the last record of a kind, or 0."""
    return int(db.execute("SELECT max(id) FROM entries WHERE kind = ?", [kind]).fetchone()[0] or 0)


def open_loss(db: Database) -> int | None:
    """The record of a loss that nobody has acknowledged."""
    return id_ if (id_ := latest(db, "loss")) > latest(db, "acknowledgement") else None


def among(documents: Sequence[str]) -> tuple[str, list[str]]:
    """A condition for the records that concern one of the documents, if any are given, and its parameters."""
    condition = f"id IN (SELECT entry FROM openings WHERE document IN {LISTED})"
    return (condition, [listed(documents)]) if documents else ("true", [])


def page(db: Database, after: int, documents: Sequence[str] = ()) -> list[Link]:
    condition, parameters = among(documents)
    sql = f"""SELECT id, kind, CAST(body AS BLOB), seal, hash,
                     (SELECT json_group_array(document) FROM openings WHERE entry = id)
              FROM entries WHERE id > ? AND {condition} ORDER BY id LIMIT {_PAGE}"""
    return [Link(*row) for row in db.execute(sql, [after, *parameters])]


def verified(links: Iterable[Link], first: Head, last: int, saved: Head | None) -> Verification:
    """`first` is what the links follow, and `last` the highest id that was ever given."""
    at, fault = first, None
    erased: dict[int, int] = {}
    declared: dict[str, int] = {}
    found = first.hash if saved and saved.id == first.id else None
    for link in links:
        if fault := _fault_of(link, at):
            break
        at, sealed = Head(link.id, link.hash), link.sealed
        found = at.hash if saved and saved.id == at.id else found
        erased |= {link.id: sealed.erased} if sealed.erased else {}
        declared |= sealed.fields["pieces"] if link.kind == "erasure" else {}

    if not fault and at.id < (end := max(last, saved.id if saved else 0)):
        fault = f"The journal ends at record {at.id}, and once went on to {end}."
    if not fault and (blanked := [id_ for id_, count in erased.items() if count > declared.get(str(id_), 0)]):
        fault = f"Record {blanked[0]} has lost text that no erasure accounts for."
    if not fault and saved and saved.id < first.id:
        fault = f"Record {saved.id} has expired, so that head vouches for nothing. Give a later one."
    if not fault and saved and found != saved.hash:
        fault = f"The chain up to record {saved.id} is not the one that the head was taken from."
    return Verification(
        records=at.id - first.id, expired=first.id, erased=len(erased), head=str(at), fault=fault
    )


def _fault_of(link: Link, previous: Head) -> str | None:
    if link.id != previous.id + 1:
        return f"Record {previous.id + 1} is missing."
    try:
        sealed = link.sealed
        is_sound = (
            link.hash == sealed.hash(previous.hash, link.id, link.kind)
            and link.body == _body(sealed.fields).encode()  # SQLite and Python differ on a repeated key
            and set(msgspec.json.decode(link.openings)) == documents_of(sealed.fields)
        )
    except (msgspec.MsgspecError, ValueError, TypeError):
        is_sound = False
    return None if is_sound else f"Record {link.id} has been altered."


def _body(fields: Fields) -> str:
    return msgspec.json.encode(fields).decode()
