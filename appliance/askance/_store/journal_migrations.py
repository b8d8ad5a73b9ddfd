"""The journal's schema. Append only: a journal made by any release must open in every later one."""

import msgspec
from sqlite_utils import Database, Migrations

from askance._store.seals import FIRST_HASH, Sealed

journal_migrations = Migrations("journal")


@journal_migrations(name="001_entries")
def _entries(db: Database) -> None:
    # `awaits` is the digest of a dialogue that ends in an open question, by which its reply finds it.
    for statement in (
        "CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, awaits BLOB, body TEXT NOT NULL)",
        "CREATE INDEX entries_awaits ON entries (awaits) WHERE awaits IS NOT NULL",
        """CREATE TABLE openings (
            document TEXT NOT NULL,
            entry INTEGER NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
            PRIMARY KEY (document, entry)
        ) WITHOUT ROWID""",
    ):
        db.execute(statement)


@journal_migrations(name="002_chain")
def _chain(db: Database) -> None:
    for statement in (
        "ALTER TABLE entries ADD COLUMN kind TEXT NOT NULL DEFAULT 'entry'",
        "ALTER TABLE entries ADD COLUMN seal BLOB",
        "ALTER TABLE entries ADD COLUMN hash TEXT",
        "CREATE INDEX entries_kind ON entries (kind)",
        "CREATE INDEX requests_time ON entries (json_extract(body, '$.time')) WHERE kind = 'request'",
        "CREATE INDEX openings_entry ON openings (entry)",
    ):
        db.execute(statement)
    previous = FIRST_HASH
    for (id_,) in db.execute("SELECT id FROM entries ORDER BY id").fetchall():
        (body,) = db.execute("SELECT body FROM entries WHERE id = ?", [id_]).fetchone()
        sealed = Sealed.of(msgspec.json.decode(body))
        previous = sealed.hash(previous, id_, "entry")
        db.execute("UPDATE entries SET seal = ?, hash = ? WHERE id = ?", [sealed.seal, previous, id_])
