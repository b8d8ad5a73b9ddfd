"""What has changed in some folders. A heuristic tells deleted files from a share that has gone missing."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from askance._ingest.walk import is_gone, walk
from askance._places import absolute
from askance._values import Problem

Signature = tuple[int, int, int, int]  # of a file: it changes when the file may have


class Identity(NamedTuple):
    device: int
    inode: int


@dataclass(frozen=True)
class Absences:
    """`deleted` are files. `missing` are folders, whose files may well come back."""

    deleted: frozenset[Path]
    missing: frozenset[Path]


def why_kept(folder: Path) -> str:
    return (
        f"The folder {str(folder)!r} seems to be missing or not mounted, so its documents are kept. "
        "If they were really deleted, run `askance remove` on it."
    )


def identity(folder: Path) -> Identity | None:
    with suppress(OSError):
        if folder.is_dir():
            status = folder.stat()
            return Identity(status.st_dev, status.st_ino)
    return None


class Survey:
    def __init__(
        self, roots: Sequence[Path], library: Path, seen: Mapping[Path, Identity] | None = None
    ) -> None:
        """`seen` is for a single look, and has the folders as they were at the last."""
        self.roots, self.library, self._is_watching = roots, library, seen is None
        # Each folder as it was when it last held a document's file.
        self._known = {folder: was for folder, was in (seen or {}).items() if folder not in roots}

    def may_read(self, path: Path) -> bool:
        """Wherever its links lead, it is in a watched folder and is none of the library's own."""
        real = absolute(path)
        return not real.is_relative_to(self.library) and any(map(real.is_relative_to, self.roots))

    def files(
        self, missing: Collection[Path], exclude: Sequence[str]
    ) -> Iterator[tuple[Path | Problem, Signature | None]]:
        """What lies where a share should be is left alone, or it would pass for the share's own."""
        for root in self.roots:
            for item in () if root in missing else walk(root, self.library, exclude):
                if isinstance(item, Problem):
                    yield item, None
                elif not any(item.is_relative_to(folder) for folder in missing):
                    yield item, _signature(item)

    def absences(self, held: Iterable[Path]) -> Absences:
        """`held` are the files that the library has documents from."""
        now, gone, witnessed = cache(identity), [], set[Path]()
        for file in held:
            folders = {folder: seen for folder in self._above(file) if (seen := now(folder))}
            if is_gone(str(file)):
                gone.append(file)
            else:
                witnessed.update(folders)
                self._known.update(folders)
        deleted, missing = set(), {root for root in self.roots if not now(root)}
        for file in gone:
            above = self._above(file)
            nearest = next((folder for folder in above if now(folder)), above[-1])
            lost = [folder for folder in above[: above.index(nearest)] if self._was_a_mount(folder)]
            if lost or (nearest not in witnessed and self._is_missing(nearest, now(nearest))):
                missing.add(lost[-1] if lost else nearest)
            else:
                deleted.add(file)
        return Absences(frozenset(deleted), frozenset(missing))

    def _above(self, file: Path) -> list[Path]:
        """From its own folder up to the watched one."""
        root = max(
            (root for root in self.roots if file.is_relative_to(root)), key=lambda root: len(root.parts)
        )
        return list(file.parents[: len(file.parts) - len(root.parts)]) or [root]

    def _was_a_mount(self, folder: Path) -> bool:
        known, parent = self._known.get(folder), self._known.get(folder.parent)
        return bool(known and parent and known.device != parent.device)

    def _is_missing(self, folder: Path, now: Identity | None) -> bool:
        """Of a folder that has none of its files left. The bare mount point of a share looks like that."""
        if not now:
            return True
        if (known := self._known.get(folder)) == now:
            return False
        is_a_root = self._is_watching and folder in self.roots
        return is_a_root or bool(known and known.device != now.device) or _is_empty(folder)


def _signature(file: Path) -> Signature | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return None


def _is_empty(folder: Path) -> bool:
    """But for hidden files, such as one that marks a mount point."""
    with suppress(OSError), os.scandir(folder) as entries:
        return all(entry.name.startswith(".") for entry in entries)
    return True
