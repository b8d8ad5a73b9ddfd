"""The library's schema. Append only: a library made by any release must open in every later one."""

from sqlite_utils import Database, Migrations

from askance._errors import SetupError
from askance._store.documents import Documents
from askance._store.editions import Editions
from askance._store.old_passages import derive_trees
from askance._store.places import derive_places
from askance._store.tables import Tables

migrations = Migrations("library")


@migrations(name="001_documents_passages_vectors")
def _documents_passages_vectors(db: Database) -> None:
    # AUTOINCREMENT: an id is never reused, so a stale index can never name the wrong row.
    for statement in (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE documents (
            key INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            file TEXT NOT NULL,
            label TEXT NOT NULL,
            stamp TEXT NOT NULL,
            title TEXT NOT NULL,
            text TEXT NOT NULL
        )""",
        "CREATE INDEX documents_file ON documents (file)",
        """CREATE TABLE passages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents (key) ON DELETE CASCADE,
            digest BLOB NOT NULL,
            page INTEGER,
            section TEXT,
            kind TEXT NOT NULL,
            body INTEGER NOT NULL,
            unit INTEGER,
            cells TEXT NOT NULL,
            context TEXT NOT NULL,
            text TEXT NOT NULL,
            terms TEXT NOT NULL
        )""",
        "CREATE INDEX passages_document ON passages (document, unit)",
        "CREATE INDEX passages_digest ON passages (digest)",
        """CREATE VIRTUAL TABLE keywords USING fts5 (
            context, text, terms,
            content = 'passages', content_rowid = 'id', tokenize = 'porter unicode61 remove_diacritics 2'
        )""",
        """CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
            INSERT INTO keywords (rowid, context, text, terms)
            VALUES (new.id, new.context, new.text, new.terms);
        END""",
        """CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
            INSERT INTO keywords (keywords, rowid, context, text, terms)
            VALUES ('delete', old.id, old.context, old.text, old.terms);
        END""",
        """CREATE TABLE vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            digest BLOB NOT NULL UNIQUE,
            vector BLOB NOT NULL
        )""",
    ):
        db.execute(statement)


@migrations(name="002_page_labels")
def _page_labels(db: Database) -> None:
    db.execute("ALTER TABLE passages ADD COLUMN page_label TEXT")
    db.execute("CREATE INDEX documents_stamp ON documents (stamp)")  # to find copies


@migrations(name="003_graph")
def _graph(db: Database) -> None:
    # An entity is the hash of its name and exists while it is mentioned, so it needs no row of its own.
    passage = "passage INTEGER NOT NULL REFERENCES passages (id) ON DELETE CASCADE"
    for statement in (
        f"""CREATE TABLE mentions (
            {passage},
            entity INTEGER NOT NULL,
            name TEXT NOT NULL,
            type TEXT NOT NULL,
            start INTEGER,
            stop INTEGER,
            is_subject INTEGER NOT NULL,
            confidence REAL NOT NULL
        )""",
        "CREATE INDEX mentions_passage ON mentions (passage)",
        "CREATE INDEX mentions_entity ON mentions (entity, is_subject DESC, passage)",
        f"""CREATE TABLE relations (
            {passage},
            head INTEGER NOT NULL,
            relation TEXT NOT NULL,
            tail INTEGER NOT NULL,
            finder TEXT NOT NULL,
            start INTEGER NOT NULL,
            stop INTEGER NOT NULL,
            confidence REAL NOT NULL
        )""",
        "CREATE INDEX relations_passage ON relations (passage)",
        f"""CREATE TABLE aliases (
            {passage},
            name INTEGER NOT NULL,
            entity INTEGER NOT NULL,
            merges INTEGER NOT NULL,
            PRIMARY KEY (name, merges, entity, passage)
        ) WITHOUT ROWID""",
        "CREATE INDEX aliases_passage ON aliases (passage)",
        "CREATE INDEX aliases_entity ON aliases (entity, name) WHERE merges",
    ):
        db.execute(statement)


@migrations(name="004_tree")
def _tree(db: Database) -> None:
    # The column `unit` stays, unused: SQLite 3.34, which RHEL 9 has, cannot drop one.
    for statement in (
        "DROP INDEX passages_document",
        "CREATE INDEX passages_document ON passages (document)",
        "ALTER TABLE passages ADD COLUMN nodes TEXT NOT NULL DEFAULT '[]'",
        # A file shows more of its tree than its stored text does, so each is read again if it is still there.
        "CREATE TABLE rereadable (document INTEGER PRIMARY KEY REFERENCES documents (key) ON DELETE CASCADE)",
        "INSERT INTO rereadable SELECT key FROM documents",
    ):
        db.execute(statement)
    derive_trees(db)


@migrations(name="005_places_and_editions")
def _places_and_editions(db: Database) -> None:
    db.conn.create_function("lowered", 1, str.lower)  # SQLite's own knows only ASCII
    document = "INTEGER NOT NULL REFERENCES documents (key) ON DELETE CASCADE"
    for statement in (
        "ALTER TABLE documents ADD COLUMN seen TEXT NOT NULL DEFAULT '?'",
        "ALTER TABLE documents ADD COLUMN work TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE documents ADD COLUMN is_withdrawn INTEGER NOT NULL DEFAULT 0",
        "UPDATE documents SET label = lowered(label), seen = iif(file GLOB '*[/\\].uploads[/\\]*', '', seen)",
        "CREATE INDEX documents_work ON documents (work)",
        "CREATE INDEX documents_withdrawn ON documents (key) WHERE is_withdrawn",
        "CREATE TABLE places (path TEXT PRIMARY KEY, label TEXT)",
        """CREATE TABLE departures (
            id TEXT NOT NULL,
            file TEXT NOT NULL,
            label TEXT NOT NULL,
            stamp TEXT NOT NULL,
            sketch TEXT NOT NULL,
            removed_as TEXT,
            heir TEXT,
            UNIQUE (id, stamp)
        )""",
        f"CREATE TABLE editions (older {document}, newer {document}, is_ordered INTEGER NOT NULL)",
        "CREATE INDEX editions_older ON editions (older)",
        "CREATE INDEX editions_newer ON editions (newer)",
        "CREATE TABLE rulings (older TEXT PRIMARY KEY, newer TEXT)",
    ):
        db.execute(statement)
    derive_places(db)


@migrations(name="006_as_a_person_sees_it")
def _as_a_person_sees_it(db: Database) -> None:
    # Whenever the readers give other text, a migration lists the files for `add` to read again.
    db.execute("INSERT OR IGNORE INTO rereadable SELECT key FROM documents WHERE id = file")
    db.execute(
        "CREATE TABLE reread (document INTEGER PRIMARY KEY REFERENCES documents (key) ON DELETE CASCADE)"
    )


@migrations(name="007_tables")
def _tables(db: Database) -> None:
    for statement in (
        """CREATE TABLE tables (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents (key) ON DELETE CASCADE,
            first INTEGER NOT NULL,
            last INTEGER NOT NULL,
            data BLOB NOT NULL
        )""",
        "CREATE INDEX tables_document ON tables (document, first, last)",
        "CREATE VIRTUAL TABLE table_words USING fts5 (heading, cells, tokenize = 'porter unicode61')",
        """CREATE TRIGGER table_removed AFTER DELETE ON tables BEGIN
            DELETE FROM table_words WHERE rowid = old.id;
        END""",
    ):
        db.execute(statement)
    sql = "SELECT key, id FROM documents WHERE key IN (SELECT document FROM passages WHERE kind = 'row')"
    for key, id_ in db.execute(sql).fetchall():
        Tables(db).put(key, id_, Documents(db).chunks_of(id_))


@migrations(name="008_facts_outlast_edits")
def _facts_outlast_edits(db: Database) -> None:
    # An edit renumbers a document's passages, so no index by name holds that number.
    # A mention's `origin` is the number that its passage had when it was written.
    for statement in (
        "DROP INDEX mentions_entity",
        "ALTER TABLE mentions ADD COLUMN origin INTEGER NOT NULL DEFAULT 0",
        "UPDATE mentions SET origin = passage",
        "CREATE INDEX mentions_entity ON mentions (entity, is_subject DESC, origin)",
        "ALTER TABLE aliases RENAME TO old_aliases",
        """CREATE TABLE aliases (
            passage INTEGER NOT NULL REFERENCES passages (id) ON DELETE CASCADE,
            name INTEGER NOT NULL,
            entity INTEGER NOT NULL,
            merges INTEGER NOT NULL
        )""",
        "INSERT INTO aliases SELECT * FROM old_aliases ORDER BY passage",
        "DROP TABLE old_aliases",
        "CREATE INDEX aliases_passage ON aliases (passage)",
        "CREATE INDEX aliases_name ON aliases (name, merges, entity)",
        "CREATE INDEX aliases_entity ON aliases (entity, name) WHERE merges",
    ):
        db.execute(statement)


@migrations(name="009_snowball_stems")
def _snowball_stems(db: Database) -> None:
    # A document's `work` is made of stems, so the editions are found anew whenever the stemmer changes.
    db.execute("DELETE FROM editions")
    for (key,) in db.execute("SELECT key FROM documents ORDER BY key").fetchall():
        Editions(db).link(key)


@migrations(name="010_claims")
def _claims(db: Database) -> None:
    for column in ("kind", "condition"):
        db.execute(f"ALTER TABLE relations ADD COLUMN {column} TEXT NOT NULL DEFAULT ''")


def known_migrations(schema: Migrations) -> set[str]:
    with Database(memory=True, execute_plugins=False) as empty:
        return {migration.name for migration in schema.pending(empty)}


def applied_migrations(schema: Migrations, db: Database, known: set[str], name: str) -> set[str]:
    """sqlite-utils would open a newer database without a word."""
    applied = {migration.name for migration in schema.applied(db)}
    if unknown := sorted(applied - known):
        raise SetupError(
            f"The {name} was written by a newer askance (migration {unknown[0]}).\n"
            "Upgrade askance to open it."
        )
    return applied
