"""Small helpers that the store's modules share."""

import json
import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from sqlite_utils import Database

from askance._errors import SetupError
from askance._files import make_private

Value = TypeVar("Value")

# `x IN {LISTED}` with `listed(values)` takes any number of values as one parameter.
LISTED = "(SELECT value FROM json_each(?))"

_WAIT_WHILE_BUSY = 10  # seconds
_OLDEST_SQLITE = (3, 33)  # for the integrity check of one table


def connect(path: Path | str) -> Database:
    """A string is a URI."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SetupError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and askance needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later.\n"
            "Install askance with a Python that brings its own, such as conda-forge's or uv's."
        )
    if isinstance(path, Path):  # SQLite gives its logs the database's own permissions
        make_private(path)
    connection = sqlite3.connect(path, timeout=_WAIT_WHILE_BUSY, uri=isinstance(path, str))
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
        connection.execute(f"PRAGMA {pragma}")
    return Database(connection, execute_plugins=False)


def uri_of(path: Path) -> str:
    """SQLite refuses a URI that has a host, so a UNC path's server goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Takes the write lock at once. `db.atomic()` defers it, and then fails rather than waits.

    Inside another, it is part of that one.
    """
    if db.conn.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


@contextmanager
def revising(db: Database) -> Iterator[None]:
    """A transaction that also makes every cached answer stale."""
    with transaction(db):
        yield
        write_setting(db, "revision", secrets.token_hex(8))


@contextmanager
def scratch_in_memory(db: Database) -> Iterator[None]:
    """SQLite would write each page that a statement with a trigger changes to a temporary file first."""
    db.execute("PRAGMA temp_store = MEMORY")
    try:
        yield
    finally:
        db.execute("PRAGMA temp_store = DEFAULT")


def last_passage(db: Database) -> int:
    """The highest id ever given."""
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
    return int(row[0]) if row else 0


def read_setting(db: Database, name: str, shape: type[Value]) -> Value | None:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return msgspec.json.decode(row[0], type=shape) if row else None


def write_setting(db: Database, name: str, value: object | None) -> None:
    if value is None:
        db.execute("DELETE FROM settings WHERE name = ?", [name])
    else:
        db.execute(
            "INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, msgspec.json.encode(value).decode()]
        )
