"""From the names that a user gives to the ids of documents."""

import os
from collections.abc import Iterable

from askance._errors import InputError
from askance._ingest.walk import file_path
from askance._places import StrPath
from askance._store.library import Store


def resolve(store: Store, names: Iterable[StrPath], *, to_read: bool = False) -> tuple[str, ...]:
    """What is only `to_read` may be named by its file's bare name. What is to be changed may not."""
    ids: list[str] = []
    for name in (os.fspath(given) for given in names):
        if not (found := documents_named(store, name) or (_with_file_name(store, name) if to_read else [])):
            raise InputError(
                f"There is no document {name!r} in the library.\nSee the ids with `askance list`."
            )
        ids += found
    return tuple(dict.fromkeys(ids))


def _with_file_name(store: Store, name: str) -> list[str]:
    found = (
        [id_ for id_ in store.documents.ids() if id_.endswith(os.sep + name)] if os.sep not in name else []
    )
    if found[1:]:
        raise InputError(
            f"{len(found)} documents are called {name!r}.\nName one by its path, such as {found[0]}."
        )
    return found


def the_document(store: Store, name: StrPath, *, to_read: bool = False) -> str:
    first, *others = resolve(store, [name], to_read=to_read)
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
