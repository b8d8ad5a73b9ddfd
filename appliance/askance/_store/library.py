"""A library folder: many readers at any time, and one writer."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from copy import copy
from functools import cache
from pathlib import Path

from filelock import Timeout
from sqlite_utils import Database

from askance._errors import InputError, SetupError
from askance._label_rules import LabelRules
from askance._runtime.cancellation import checking
from askance._store.cache import Cache
from askance._store.documents import Documents, OnRelabel
from askance._store.editions import Editions
from askance._store.graph import Graph
from askance._store.graph_growth import GraphGrowth
from askance._store.health import Health, Monitor
from askance._store.index import IndexFiles, VectorIndex
from askance._store.keywords import Keywords
from askance._store.labels import Labels
from askance._store.migrations import applied_migrations, known_migrations, migrations
from askance._store.places import Places
from askance._store.sql import connect, scratch_in_memory, uri_of
from askance._store.tables import Tables
from askance._store.traces import Traces
from askance._store.vectors import Vectors
from askance._store.views import Views
from askance._store.write_lock import WriteLock

DATABASE = "documents.db"

_WAIT_FOR_WRITER = 10  # seconds
_READ_ONLY = "It is read-only: make it writable, or `askance export` it and `import` it elsewhere."
_REMEDIES = {
    "SQLITE_FULL": "Free some disk space and run the command again.",
    "ENOSPC": "Free some disk space and run the command again.",
    "EROFS": _READ_ONLY,
    "EACCES": _READ_ONLY,
    "SQLITE_READONLY": _READ_ONLY,
    "SQLITE_NOTADB": "Restore it from a copy, or move it away and add the documents again.",
    "SQLITE_CORRUPT": "Restore it from a copy, or move it away and add the documents again.",
}


class StillInUseError(SetupError):
    """A reader keeps removed text on the disk."""


class Store:
    """One connection's view of a library. With labels to be `limited_to`, it has only those documents."""

    def __init__(
        self,
        db: Database,
        files: IndexFiles,
        label_rules: Callable[[], LabelRules],
        *,
        limited_to: Set[str] = frozenset(),
        on_relabel: OnRelabel | None = None,
    ) -> None:
        self._db, self._label_rules = db, cache(label_rules)
        rules = self._label_rules  # and not `self`, which the connection would keep alive
        db.conn.create_function("label_of", 2, lambda file, label: rules().in_effect(file, label))
        self.documents = Documents(db, on_relabel)
        self.editions = Editions(db)
        self.places = Places(db)
        self.keywords = Keywords(db, is_limited=bool(limited_to))
        self.tables = Tables(db)
        self.vectors = Vectors(db)
        self.index = VectorIndex(db, self.vectors, files)
        self.graph = Graph(db)
        self.graph_growth = GraphGrowth(db)
        self.health = Health(db)
        self.labels = Labels(db)
        self.traces = Traces(db)
        self.views = Views(db)
        self.cache = Cache(files.folder)
        if limited_to:
            if self.label_rules.are_in_doubt:
                raise SetupError(
                    "The library's policy is faulty, so its labels are in doubt.\n"
                    "Ask whoever keeps it to run `askance policy check`."
                )
            self.views.limit_to(limited_to)

    @property
    def label_rules(self) -> LabelRules:
        return self._label_rules()

    def state(self) -> list[tuple[str, str]]:
        """Changes with any document or label, and whenever a pass of `add` ends."""
        return list(self._db.execute("SELECT name, value FROM settings ORDER BY name"))

    def file_by_file(self) -> AbstractContextManager[None]:
        """Around changes that are each the size of one file, and so fit in memory."""
        return scratch_in_memory(self._db)

    def sweep(self) -> None:
        """Erases whatever is left of documents that have been removed or replaced."""
        self.cache.clear()
        self.vectors.drop_orphans()
        self.keywords.purge()
        self.tables.purge()
        self.index.refresh()
        # Despite secure_delete, a row that SQLite has once moved may leave a copy in its old page's gap.
        self._db.vacuum()
        if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StillInUseError(
                "Removed text is out of the library, but still on the disk while another process reads it.\n"
                "Run `askance doctor` once that has finished."
            )
        self.traces.mark_gone()

    def take_over(self, database: Path) -> None:
        """Replaces all that the library holds, in one transaction."""
        with closing(connect(database)) as source:
            source.conn.backup(self._db.conn)


class Library:
    """Each use has a connection of its own, so any thread may use one library."""

    def __init__(
        self,
        folder: Path,
        label_rules: Callable[[], LabelRules] = LabelRules,
        on_relabel: OnRelabel | None = None,
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"The library {folder} is a file.\nName a folder.")
        self.folder, self._label_rules, self.on_relabel = folder, label_rules, on_relabel
        self.limited_to: Set[str] = frozenset()
        self._path = folder / DATABASE
        self._files, self._monitor = IndexFiles(folder), Monitor()
        self._known_migrations = known_migrations(migrations)

    def limited(self, labels: Set[str]) -> "Library":
        """The same library, in which a reader sees only documents with these labels. With none, all."""
        (view := copy(self)).limited_to = labels
        return view

    @property
    def whole(self) -> "Library":
        return self.limited(frozenset())

    @property
    def exists(self) -> bool:
        return self._path.exists()

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK) and os.access(self._path, os.W_OK)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """One consistent snapshot. A library that does not exist reads as empty, and is not created."""
        with self._explaining_errors(), self._connect_to_read() as db:
            db.execute("BEGIN")
            yield Store(db, self._files, self._label_rules, limited_to=self.limited_to)

    @contextmanager
    def writing(self, *, wait: bool = True, is_urgent: bool = False) -> Iterator[Store]:
        """An urgent writer only removes documents. Any other lets it go first, at a safe point."""
        lock = WriteLock(self.folder, _WAIT_FOR_WRITER if wait else 0)
        with self._explaining_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with lock.held(is_urgent=is_urgent), closing(connect(self._path)) as db:
                if self._applied_migrations(db) != self._known_migrations:
                    db.enable_wal()
                    migrations.apply(db)
                store = Store(db, self._files, self._label_rules, on_relabel=self.on_relabel)

                def make_way() -> None:
                    if wait and not is_urgent and not db.conn.in_transaction and lock.is_wanted():
                        with store.documents.noting_removals():
                            lock.make_way()

                with checking(make_way):
                    yield store

    def erase_old_text(self) -> None:
        """What edits have left, if there is any and the library can be written."""
        with self.reading() as store:
            has_traces = store.traces.exist()
        if has_traces and self.is_writable:
            with self.writing() as store:
                store.sweep()

    def require_sound(self) -> None:
        """Raises if the database is damaged anywhere, also where no question has looked yet."""
        with self.whole.reading() as store:
            if self._monitor.is_damaged(store.health):
                raise SetupError(
                    f"The library {self.folder} is damaged.\n"
                    "Run `askance doctor`. If that cannot mend it, restore it or add the documents again."
                )

    def copy_to(self, database: Path) -> int:
        """One consistent snapshot, with no trace of removed text. Returns its number of documents."""
        with self._explaining_errors(), self._connect_to_read() as db, closing(connect(database)) as copy:
            db.conn.backup(copy.conn)
            copy.execute("PRAGMA journal_mode = DELETE").fetchall()
            store = Store(copy, self._files, self._label_rules)
            store.documents.keep_labels_in_effect()
            store.places.forget(store.places.departures())
            store.keywords.purge()
            store.tables.purge()
            store.vectors.drop_orphans()
            copy.vacuum()
            return store.documents.count()

    def close(self) -> None:
        self._files.release()

    @contextmanager
    def _connect_to_read(self) -> Iterator[Database]:
        with closing(self._open_as_it_is()) as db:
            applied = self._applied_migrations(db)
            # With none applied, it does not exist or its first writer has only just begun.
            if applied and applied != self._known_migrations and self.is_writable:
                with suppress(SetupError), self.writing():  # migrates it, unless another writer is at that
                    applied = self._known_migrations
            if applied == self._known_migrations:
                yield db
                return
            with closing(connect(":memory:")) as stand_in:
                db.conn.backup(stand_in.conn)
                migrations.apply(stand_in)
                yield stand_in

    def _open_as_it_is(self) -> Database:
        if not self.exists:
            return connect(":memory:")
        try:
            db = connect(self._path)
            with ExitStack() as on_failure:
                on_failure.callback(db.close)
                db.table_names()
                on_failure.pop_all()
        except sqlite3.OperationalError:
            # On a read-only or full disk SQLite cannot make its shared-memory file, and nobody can write.
            log = self._path.with_name(f"{DATABASE}-wal")
            if log.exists() and log.stat().st_size:
                raise
            return connect(f"{uri_of(self._path)}?immutable=1")
        return db

    def _applied_migrations(self, db: Database) -> set[str]:
        return applied_migrations(migrations, db, self._known_migrations, f"library {self.folder}")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise SetupError(
                f"Another askance is writing to {self.folder}.\nTry again when it has finished."
            ) from None
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorname", None) or errno.errorcode.get(
                getattr(error, "errno", 0), ""
            )
            remedy = _REMEDIES.get(code, "Check its permissions and free space, and run `askance doctor`.")
            raise SetupError(f"Cannot use the library {self.folder}: {error}.\n{remedy}") from error
