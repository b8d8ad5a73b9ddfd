"""What the user has removed stays out, until it is added by name."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from askance._ingest.names import documents_named, resolve
from askance._ingest.walk import file_path, is_gone
from askance._places import StrPath
from askance._store.documents import Entry
from askance._store.journal import Journal
from askance._store.library import Store
from askance._store.places import Departure
from askance._text.sketch import sketch_of


def removable(store: Store, journal: Journal, names: Iterable[StrPath]) -> dict[str, Sequence[str]]:
    """The ids that each name stands for. A document whose file has gone may still be in the journal."""
    departed = {each.id for each in store.places.departures() if each.removed_as}
    left = {id_ for id_ in journal.documents() if id_ not in departed and not store.documents.entry(id_)}
    named: dict[str, Sequence[str]] = {}
    for name in (os.fspath(given) for given in names):
        found = documents_named(store, name)
        with suppress(ValueError, OSError):  # no possible path
            path = file_path(name)
            found += sorted(id_ for id_ in left if name and (id_ == name or Path(id_).is_relative_to(path)))
        named[name] = found or resolve(store, [name])
    return named


def remove(named: Mapping[str, Sequence[str]], store: Store, journal: Journal) -> None:
    ids = [id_ for each in named.values() for id_ in each]
    journal.forget([*ids, *store.places.earlier_ids(ids)], store.keywords)
    with store.documents.together():
        for name, own in named.items():
            store.places.depart(own)
            store.places.keep_out(own, name if name in own else str(file_path(name)))
        entries = filter(None, map(store.documents.entry, ids))
        store.places.drop(Path(entry.file) for entry in entries if entry.id == entry.file)
        store.documents.delete(ids)


class Removed:
    def __init__(self, store: Store, named: Sequence[Path]) -> None:
        """Naming a file brings it back, and so does naming a folder that was removed whole."""
        every = [each for each in store.places.departures() if each.removed_as]
        back = {
            each.id
            for each in every
            for path in named
            if Path(each.file) == path
            or (Path(each.file).is_relative_to(path) and path.is_relative_to(each.removed_as or ""))
        }
        store.places.keep_out(back, None)
        self._store, self._named = store, set(named)
        out = [each for each in every if each.id not in back]
        self._last = {each.id: each for each in out}
        self._exact = {(each.id, each.stamp) for each in out}
        self._by_stamp: dict[str, list[Departure]] = {}
        for each in out:
            self._by_stamp.setdefault(each.stamp, []).append(each)

    def has_the_place_of(self, entry: Entry) -> bool:
        """Whatever its text is now."""
        last = self._last.get(entry.id)
        return last is not None and last.file == entry.file and Path(entry.file) not in self._named

    def remember(self, entry: Entry, text: str) -> None:
        """A new text in such a place stays out under any name too."""
        self._store.places.remember(replace(self._last[entry.id], stamp=entry.stamp, sketch=sketch_of(text)))

    def has_the_text_of(self, entry: Entry) -> bool:
        """Also under a new name, which is then remembered. Not if the library still has a copy of it."""
        alike = [each for each in self._by_stamp.get(entry.stamp, ()) if each.removed_as == each.id]
        if Path(entry.file) in self._named:
            self._store.places.keep_out([each.id for each in alike if is_gone(each.file)], None)
            return False
        if (entry.id, entry.stamp) in self._exact:
            return True
        if not alike or self._store.documents.copies_of(entry):
            return False
        self._store.places.remember(replace(alike[0], id=entry.id, file=entry.file, removed_as=entry.id))
        return True
