"""One writer at a time. A long one makes way for an urgent one, and for no other."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


class WriteLock:
    """Our own: before SQLite 3.51.3, two writers could rarely corrupt a WAL database.

    A writer first takes the lock of its kind, and keeps that while it makes way.
    """

    def __init__(self, folder: Path, wait: float) -> None:
        self._write, self._usual, self._urgent = (
            FileLock(folder / f"{name}.lock", timeout=wait) for name in ("write", "turn", "urgent")
        )

    @contextmanager
    def held(self, *, is_urgent: bool) -> Iterator[None]:
        with self._urgent if is_urgent else self._usual, self._write:
            yield

    def is_wanted(self) -> bool:
        with suppress(Timeout), self._urgent.acquire(timeout=0):
            return False
        return True

    def make_way(self) -> None:
        self._write.release()
        with self._urgent.acquire(timeout=-1):
            self._write.acquire(timeout=-1)
