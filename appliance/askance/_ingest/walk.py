"""Finds the files that a path stands for."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from askance._formats import is_binary_type
from askance._places import StrPath, absolute
from askance._values import Problem

_LOCK_FILE_PREFIX = "~$"
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_DEPENDENCIES = ("node_modules", "bower_components", "site-packages", "dist-packages", "__pycache__")
_SETTINGS = (
    "",
    ".cfg",
    ".conf",
    ".csv",
    ".env",
    ".ini",
    ".json",
    ".properties",
    ".toml",
    ".txt",
    ".xml",
    ".yaml",
    ".yml",
)
_NAMED_FOR_SECRETS = re.compile(
    r"(?:^|[\W_])(?:credentials?|secrets?|passwords|(?:api|access)[\W_]?keys?|kubeconfig)(?:$|\.)"
    r"|^client[_-]secret|^service[_-]?account|^id_(?:rsa|dsa|ecdsa|ed25519)$"
)
_KEY_FILES = (".env", ".jks", ".kdbx", ".key", ".p12", ".pem", ".pfx", ".ppk", ".tfstate", ".tfvars")
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\[rn]){0,40}[A-Za-z0-9+/]"
)
_LOOKED_AT = 2**16  # bytes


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
        is_plain = (
            not path.name.startswith((".", _LOCK_FILE_PREFIX)) and path.name.lower() not in _SYSTEM_FILES
        )
        return is_plain and not is_excluded(path, folder, exclude)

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
    if path.name.lower() in _DEPENDENCIES or os.path.lexists(path / "pyvenv.cfg"):
        return "it holds a program's dependencies; add it by name, or pass it over with --exclude"
    return None


def _why_not_read(path: Path, folder: Path, library: Path) -> str | None:
    if path.is_symlink():
        real = absolute(path)
        if not real.is_relative_to(folder) or real.is_relative_to(library):
            return "it links to a file outside the folder; add it by name, or copy that file here"
    if _holds_credentials(path):
        return "it seems to hold credentials; add it by name if you want it, or pass it over with --exclude"
    return None


def _holds_credentials(path: Path) -> bool:
    """A heuristic, by its name or by a private key near its start. A document about passwords is none."""
    suffix = path.suffix.lower()
    if suffix not in _SETTINGS:
        return suffix in _KEY_FILES
    if _NAMED_FOR_SECRETS.search(path.stem.lower()):
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_PRIVATE_KEY.search(file.read(_LOOKED_AT)))
    return False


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
