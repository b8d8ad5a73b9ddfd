"""The appliance's methods that change, list and look after documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from askance._access import listed
from askance._engine.core import Part
from askance._errors import InputError, SetupError
from askance._files import sha256_of
from askance._ingest.labelling import relabel
from askance._ingest.names import resolve, the_document
from askance._ingest.removed import removable, remove
from askance._ingest.texts import TextPass, Wishes, existing_paths
from askance._label_rules import checked_label
from askance._maintenance.catch_up import index_pending
from askance._maintenance.doctor import Doctor, status_of
from askance._maintenance.transfer import export_library, import_library
from askance._places import StrPath, absolute
from askance._qa.sections import Sections
from askance._runtime.cancellation import with_safe_points
from askance._store.library import Store
from askance._text.clean import clean
from askance._values import (
    AddReport,
    Check,
    Document,
    Listener,
    Status,
    ignore,
)


class Documents(Part):
    def add(
        self,
        *paths: StrPath,
        label: str | None = None,
        exclude: Iterable[str] = (),
        password: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        on_event: Listener | None = None,
    ) -> AddReport:
        """Adds or refreshes files and folders, and returns when the whole library is indexed.

        Without a `label`, a new document has its folder's or is `private`, and a known one keeps its own.
        `exclude` has patterns such as `*.log`. The `password` opens encrypted PDFs, and is not stored.
        An `encoding` such as `cp1252` takes the place of a guess for text files, which are read again.
        With `replace`, a row of a JSON Lines file may take the id of a document from another file.
        """
        wishes = Wishes.checked(label, exclude, password, encoding=encoding, replace=replace)
        found, pack, listener = existing_paths(paths), self._pack, with_safe_points(on_event or ignore)
        pack.load("embed")  # a bad pack is refused before anything is written
        self._core.policy()  # which labels what is added
        with pack.indexing(listener), self._library.writing() as store:
            report = TextPass(store, self._library.folder, pack, wishes, listener).run(found)
            index_pending(store, pack, self._core.marks, listener)
        return report

    def remove(self, *ids: StrPath) -> tuple[str, ...]:
        """Forgets documents and returns their ids. If one is unknown, none is removed."""
        with self._library.reading() as store:
            named = removable(store, self._core.journal, ids)
        if found := tuple(dict.fromkeys(id_ for each in named.values() for id_ in each)):
            with self._library.writing(is_urgent=True) as store:
                remove(named, store, self._core.journal)
                self._core.marks.sweep()
                if store.traces.exist():  # else only the journal had them
                    store.sweep()
        return found

    def relabel(self, *ids: StrPath, label: str) -> tuple[str, ...]:
        """Gives documents a label, without reading their files, and returns their ids."""
        label = checked_label(label)
        with self._library.reading() as store:
            found = resolve(store, ids)
        if found:
            with self._library.writing() as store:
                relabel(found, label, store)
        return found

    def supersede(self, document: StrPath, *, by: StrPath | None) -> None:
        """Says that another edition replaces this one or, with None, that it is an edition of no other."""
        with self._library.reading() as store:
            older, newer = the_document(store, document), None if by is None else the_document(store, by)
        if older == newer:
            raise InputError("A document cannot supersede itself.\nName two.")
        with self._library.writing() as store:
            store.editions.rule(older, newer)

    def export_library(
        self, archive: StrPath, *, purpose: str | None = None, on_event: Listener | None = None
    ) -> int:
        """Writes a consistent copy, without the journal or the policy, and counts its documents."""
        with self._library.reading() as store:
            (access := self._core.access("export", purpose)).require(labels := store.labels.in_use)
        count = export_library(self._library, path := absolute(archive), access.file.guarded(labels))
        self._core.record("export", on_event, command="export", **_copy(path, count), labels=sorted(labels))
        return count

    def import_library(
        self, archive: StrPath, *, replace: bool = False, on_event: Listener | None = None
    ) -> int:
        """Takes in such a copy. A library that has documents gives them up only with `replace`."""
        count = import_library(self._library, self._core.policy(), path := absolute(archive), replace=replace)
        self._core.record("import", on_event, **_copy(path, count), replace=replace)
        self._core.marks.sweep()
        return count

    def doctor(self, *, on_event: Listener | None = None) -> tuple[Check, ...]:
        """Checks the pack, the library and the journal, and mends what is derived from the documents."""
        if self._core.marks.exist:  # a `remove` may have been cut short
            with suppress(SetupError):  # the checks must still run
                self._core.marks.sweep()
        return tuple(
            Doctor(self._library, self._core.journal, lambda: self._pack, on_event or ignore).checks()
        )

    def status(self) -> Status:
        return status_of(self._library, self._core.journal, self._core.pack_folder, lambda: self._pack)

    def documents(self, *, purpose: str | None = None) -> tuple[Document, ...]:
        """Without a `purpose`, a guarded document's title is withheld."""
        with self._library.reading() as store:
            return tuple(listed(store, self._core.access("list", purpose)))

    def show(self, document: StrPath, *, section: str | None = None, purpose: str | None = None) -> str:
        """The text extracted from a document, or from one `section`, by its number or its heading.

        Every quote is verbatim in it.
        """
        with self._opened(document, purpose) as (store, found):
            return (
                store.documents.text(found)
                if section is None
                else Sections(store.documents.chunks_of(found)).text(section)
            )

    def outline(self, document: StrPath, *, purpose: str | None = None) -> tuple[tuple[str, ...], ...]:
        """A document's headings in order, each after those above it."""
        with self._opened(document, purpose) as (store, found):
            return tuple(Sections(store.documents.chunks_of(found)).outline())

    @contextmanager
    def _opened(self, document: StrPath, purpose: str | None) -> Iterator[tuple[Store, str]]:
        with self._library.reading() as store:
            found = the_document(store, document, to_read=True)
            self._core.access("show", purpose, [found]).require(store.labels.of(found))
            yield store, found


def _copy(archive: Path, count: int) -> dict[str, object]:
    return {"file": clean(str(archive)), "file_sha256": sha256_of(archive), "count": count}
