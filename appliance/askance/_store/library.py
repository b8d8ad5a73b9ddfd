"""A library folder: many readers at any time, and one writer."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from askance._errors import InputError, SetupError
from askance._store.documents import Documents
from askance._store.index import IndexFiles, VectorIndex
from askance._store.keywords import Keywords
from askance._store.migrations import known_migrations, migrations
from askance._store.sql import connect
from askance._store.vectors import Vectors

DATABASE = "documents.db"

_WAIT_FOR_WRITER = 10  # seconds
_REMEDIES = {
    "SQLITE_FULL": "Free some disk space and run the command again.",
    "SQLITE_NOTADB": "Restore it from a copy, or move it away and add the documents again.",
    "SQLITE_CORRUPT": "Restore it from a copy, or move it away and add the documents again.",
}


class Store:
    """One connection's view of a library."""

    def __init__(self, db: Database, files: IndexFiles) -> None:
        self._db = db
        self.documents = Documents(db)
        self.keywords = Keywords(db)
        self.vectors = Vectors(db)
        self.index = VectorIndex(db, self.vectors, files)

    def sweep(self) -> None:
        """Clears away whatever was derived from documents that have been removed."""
        self.vectors.drop_orphans()
        self.keywords.purge()
        self.index.refresh()
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


class Library:
    """Each use has a connection of its own, so any thread may use one library."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"The library {folder} is a file.\nName a folder.")
        self.folder = folder
        self._path = folder / DATABASE
        self._files = IndexFiles(folder)
        self._known_migrations = known_migrations(migrations)

    @property
    def exists(self) -> bool:
        return self._path.exists()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """One consistent snapshot. A library that does not exist reads as empty, and is not created."""
        with self._explaining_errors(), self._connect_to_read() as db:
            db.execute("BEGIN")
            yield Store(db, self._files)

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[Store]:
        # A lock of our own: before SQLite 3.51.3, two writers could rarely corrupt a WAL database.
        lock = FileLock(self.folder / "write.lock", timeout=_WAIT_FOR_WRITER if wait else 0)
        with self._explaining_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with lock, closing(connect(self._path)) as db:
                if self._applied_migrations(db) != self._known_migrations:
                    db.enable_wal()
                    migrations.apply(db)
                yield Store(db, self._files)

    def close(self) -> None:
        self._files.release()

    @contextmanager
    def _connect_to_read(self) -> Iterator[Database]:
        if self.exists:
            with closing(connect(self._path)) as db:
                if applied := self._applied_migrations(db):  # else its first writer has only just begun
                    if applied != self._known_migrations:
                        with self.writing():  # migrates it
                            pass
                    yield db
                    return
        with closing(connect(":memory:")) as empty:
            migrations.apply(empty)
            yield empty

    def _applied_migrations(self, db: Database) -> set[str]:
        applied = {migration.name for migration in migrations.applied(db)}
        if unknown := sorted(applied - self._known_migrations):
            raise SetupError(
                f"The library {self.folder} was written by a newer askance (migration {unknown[0]}).\n"
                "Upgrade askance to open it."
            )
        return applied

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise SetupError(
                f"Another askance is writing to {self.folder}.\nTry again when it has finished."
            ) from None
        except (sqlite3.DatabaseError, OSError) as error:
            remedy = _REMEDIES.get(
                getattr(error, "sqlite_errorname", ""), "Check its permissions and free space."
            )
            raise SetupError(f"Cannot use the library {self.folder}: {error}.\n{remedy}") from error
