"""Finds the files that a path stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from askance._places import StrPath, absolute
from askance._values import Problem

_LOCK_FILE_PREFIX = "~$"
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def file_path(path: StrPath) -> Path:
    """A file's id: its absolute path. A link to a file keeps its own name."""
    given = Path(path)
    return absolute(given) if absolute(given).is_dir() else absolute(given.parent) / given.name


def walk(folder: Path, library: Path) -> Iterator[Path | Problem]:
    """The folder's files in order, but not hidden ones, lock files or the library's own."""
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if _is_wanted(name) and Path(parent, name) != library)
        for link in (path for name in folders if (path := Path(parent, name)).is_symlink()):
            if not absolute(link).is_relative_to(folder):
                yield Problem(
                    path=str(link), reason="it links to a folder elsewhere; add that folder by name"
                )
        yield from (Path(parent, name) for name in sorted(files) if _is_wanted(name))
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


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", _LOCK_FILE_PREFIX)) and name.lower() not in _SYSTEM_FILES
