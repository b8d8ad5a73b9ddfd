"""Hashing files, keeping them private, and replacing them so that nobody sees half of one."""

import hashlib
import mmap
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_in_one_go(path: Path) -> str:
    """The same, but it never waits for the GIL, which a thread that loads a model holds for long."""
    with (
        suppress(OSError, ValueError),  # not every file can be mapped
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole,
    ):
        return hashlib.sha256(whole).hexdigest()
    return sha256_of(path)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def make_private(path: Path) -> None:
    """Creates the file or closes it to others, where that is allowed.

    One that exists is not opened, since closing it would drop the locks that SQLite holds on it.
    """
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & 0o700)


@contextmanager
def replacing(target: Path, *, is_private: bool = True) -> Iterator[Path]:
    """Yields a path beside `target`, which takes its place only if the block completes."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        if is_private:
            make_private(draft)
        yield draft
        flush_to_disk(draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
