"""Finds the files that a path stands for."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from askance._formats.file_types import (
    DEPENDENCIES,
    holds_credentials,
    is_binary_type,
    is_clutter,
    opening_of,
)
from askance._places import StrPath, absolute
from askance._values import Problem


def file_path(path: StrPath) -> Path:
    """A file's id: its absolute path. A link to a file keeps its own name."""
    given = Path(path)
    return absolute(given) if absolute(given).is_dir() else absolute(given.parent) / given.name


def walk(folder: Path, library: Path, exclude: Sequence[str] = ()) -> Iterator[Path | Problem]:
    """The folder's files in order, but not hidden, lock, binary or excluded ones, or the library's own.

    What nobody means to add with a folder is passed over too, and named.
    """
    errors: list[OSError] = []

    def is_wanted(path: Path) -> bool:
        return not is_clutter(path.name) and not is_excluded(path, folder, exclude)

    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(
            name for name in folders if is_wanted(path := Path(parent, name)) and path != library
        )
        for path in [Path(parent, name) for name in folders]:
            if reason := _why_not_entered(path, folder):
                folders.remove(path.name)
                yield Problem(path=str(path), reason=reason)
        for path in (Path(parent, name) for name in sorted(files)):
            if is_wanted(path) and not is_binary_type(path):
                reason = _why_not_read(path, folder, library)
                yield Problem(path=str(path), reason=reason) if reason else path
    for error in errors:
        yield Problem(path=str(error.filename), reason=f"{error.strerror}; check the folder's permissions")


def _why_not_entered(path: Path, folder: Path) -> str | None:
    if path.is_symlink() and not absolute(path).is_relative_to(folder):
        return "it links to a folder elsewhere; add that folder by name"
    if path.name.lower() in DEPENDENCIES or os.path.lexists(path / "pyvenv.cfg"):
        return "it holds a program's dependencies; add it by name, or pass it over with --exclude"
    return None


def _why_not_read(path: Path, folder: Path, library: Path) -> str | None:
    if path.is_symlink():
        real = absolute(path)
        if not real.is_relative_to(folder) or real.is_relative_to(library):
            return "it links to a file outside the folder; add it by name, or copy that file here"
    if holds_credentials(path, partial(opening_of, path)):
        return "it seems to hold credentials; add it by name if you want it, or pass it over with --exclude"
    return None


def is_gone(path: str) -> bool:
    """Only a file that is certainly absent: one that cannot be looked at may still be there."""
    try:
        Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def is_excluded(path: Path, folder: Path, patterns: Sequence[str]) -> bool:
    """A pattern is for a name, a path from the folder that is added, or a whole path. Case is ignored."""
    names = [name.lower() for name in (path.name, path.relative_to(folder).as_posix(), path.as_posix())]
    forms = (pattern.lower().removeprefix("./").rstrip("/") for pattern in patterns)
    return any(
        fnmatchcase(name, form)
        for each in forms
        for form in (each, each.removeprefix("**/"))
        for name in names
    )
