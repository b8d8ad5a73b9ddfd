"""From the names that a user gives to the ids of documents."""

import os
from collections.abc import Iterable

from askance._errors import InputError
from askance._ingest.walk import file_path
from askance._places import StrPath
from askance._store.library import Store


def resolve(store: Store, names: Iterable[StrPath]) -> tuple[str, ...]:
    ids: list[str] = []
    for name in (os.fspath(given) for given in names):
        if not (found := documents_named(store, name)):
            raise InputError(
                f"There is no document {name!r} in the library.\nSee the ids with `askance list`."
            )
        ids += found
    return tuple(dict.fromkeys(ids))


def the_document(store: Store, name: StrPath) -> str:
    first, *others = resolve(store, [name])
    if others:
        raise InputError(f"{name} holds {1 + len(others)} documents.\nName one, such as {first}.")
    return first


def documents_named(store: Store, name: str) -> list[str]:
    """A name is an id, or else a path that stands for the documents from that file or folder."""
    try:
        if store.documents.entry(name):
            return [name]
        return sorted(store.documents.under(file_path(name))) if name else []
    except (ValueError, OSError):  # a NUL, half a surrogate pair, or too long for a path
        return []
