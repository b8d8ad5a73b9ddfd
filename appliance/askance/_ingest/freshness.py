"""Whether a document's file is still what was read."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal

from askance._files import sha256_of
from askance._ingest.survey import Identity, identity
from askance._store.documents import UNRECORDED, Entry

State = Literal["current", "changed", "gone"]


def sighting(path: Path, data: bytes) -> str:
    """For `Entry.seen`. The time and size spare hashing a file that has not been touched."""
    device, inode = identity(path.parent) or (0, 0)
    return f"{hashlib.sha256(data).hexdigest()} {device} {inode} {_signature(path)}"


def folders_seen(entries: Iterable[Entry]) -> dict[Path, Identity]:
    """Each file's folder as it then was, which tells one that has been emptied from a bare mount point."""
    parts = ((Path(entry.file).parent, entry.seen.split()[1:3]) for entry in entries)
    return {folder: Identity(*map(int, numbers)) for folder, numbers in parts if numbers}


def modified_at(entry: Entry) -> float | None:
    """When its file had last been changed, as it was read. None if it has no file."""
    fields = entry.seen.split()
    return int(fields[-2]) / 1e9 if fields[1:] else None


def state_of(entry: Entry) -> State:
    """A file that cannot be looked at may still be there, and counts as current."""
    if not entry.seen:
        return "current"
    sha256, *rest = entry.seen.split(" ", 3)
    try:
        now = _signature(path := Path(entry.file))
        is_same = entry.seen == UNRECORDED or now in rest or (path.is_file() and _hash(path, now) == sha256)
    except (FileNotFoundError, NotADirectoryError):
        return "gone"
    except OSError:
        return "current"
    return "current" if is_same else "changed"


def _signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


@lru_cache(maxsize=4096)
def _hash(path: Path, _: str) -> str:
    return sha256_of(path)
