"""The journal's schema. Append only: a journal made by any release must open in every later one."""

from sqlite_utils import Database, Migrations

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
