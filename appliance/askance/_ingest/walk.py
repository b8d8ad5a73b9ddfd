"""Finds the files that a path stands for."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from askance._formats import is_binary_type
from askance._places import StrPath, absolute
from askance._values import Problem

_LOCK_FILE_PREFIX = "~$"
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def file_path(path: StrPath) -> Path:
    """A file's id: its absolute path. A link to a file keeps its own name."""
    given = Path(path)
    return absolute(given) if absolute(given).is_dir() else absolute(given.parent) / given.name


def walk(folder: Path, library: Path, exclude: Sequence[str] = ()) -> Iterator[Path | Problem]:
    """The folder's files in order, but not hidden, lock, binary or excluded ones, or the library's own."""
    errors: list[OSError] = []

    def is_wanted(path: Path) -> bool:
        is_plain = (
            not path.name.startswith((".", _LOCK_FILE_PREFIX)) and path.name.lower() not in _SYSTEM_FILES
        )
        return is_plain and not is_excluded(path, folder, exclude)

    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(
            name for name in folders if is_wanted(path := Path(parent, name)) and path != library
        )
        for link in (path for name in folders if (path := Path(parent, name)).is_symlink()):
            if not absolute(link).is_relative_to(folder):
                yield Problem(
                    path=str(link), reason="it links to a folder elsewhere; add that folder by name"
                )
        paths = (Path(parent, name) for name in sorted(files))
        yield from (path for path in paths if is_wanted(path) and not is_binary_type(path))
    for error in errors:
        yield Problem(path=str(error.filename), reason=f"{error.strerror}; check the folder's permissions")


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
