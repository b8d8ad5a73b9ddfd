"""The USearch file: derived from the vectors, so that losing it costs time and never results."""

import heapq
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from askance._files import flush_to_disk, sha256_of
from askance._runtime.neighbours import IndexView, write_index
from askance._runtime.session import Floats
from askance._store.sql import read_setting, write_setting
from askance._store.vectors import INDEX_SETTING, Vectors

_STALE_SHARE = 0.1
_LONGEST_TAIL = 2000  # vectors newer than the index, which every question scans
_OVERSAMPLING = 2  # int8 distances only shortlist; the stored vectors decide


@dataclass(frozen=True)
class IndexRecord:
    """The file holds `size` vectors, with ids up to `watermark`."""

    sha256: str
    watermark: int
    size: int

    @property
    def file_name(self) -> str:
        # A new name for each version, since Windows cannot replace a file that a reader has mapped.
        return f"vectors-{self.sha256[:16]}.usearch"


class IndexFiles:
    """Keeps the current file mapped between questions, for as long as it is untouched on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._identity: object = None
        self._view: IndexView | None = None

    def view(self, record: IndexRecord) -> IndexView | None:
        """None if the file is missing or is not the one recorded."""
        path = self.folder / record.file_name
        with self._lock, suppress(OSError, RuntimeError, ValueError):
            status = path.stat()
            identity = (record, status.st_ino, status.st_size, status.st_mtime_ns)
            if identity != self._identity:
                self._view = IndexView(path) if sha256_of(path) == record.sha256 else None
                self._identity = identity
            return self._view
        return None

    def release(self) -> None:
        with self._lock:
            self._identity = self._view = None


class VectorIndex:
    def __init__(self, db: Database, vectors: Vectors, files: IndexFiles) -> None:
        self._db = db
        self._vectors = vectors
        self._files = files

    def nearest(self, query: Floats, count: int, within: Sequence[str] = ()) -> dict[int, float]:
        """The closest passages, with their cosines."""
        if within:  # USearch has no filter
            scores = self._vectors.score_documents(query, within)
        elif current := self._current():
            record, view = current
            scores = self._shortlist(view, query, count) | self._vectors.score_newer(
                query, after=record.watermark
            )
        else:
            scores = self._vectors.score_newer(query, after=0)
        return dict(heapq.nlargest(count, scores.items(), key=lambda pair: (pair[1], -pair[0])))

    def is_sound(self) -> bool:
        return self._current() is not None or not self._vectors.last_id()

    def refresh(self) -> None:
        """Writes a new file if the present one is lost, or lags too far behind the vectors."""
        record, _ = self._current() or (None, None)
        if record:
            newer = self._vectors.count(after=record.watermark)
            dead = record.size - (self._vectors.count() - newer)
            if dead > _STALE_SHARE * record.size:  # removing from a USearch index ruins its recall
                record = self._write(extending=None)
            elif newer > min(_STALE_SHARE * record.size, _LONGEST_TAIL):
                record = self._write(extending=record)
        else:
            record = self._write(extending=None)
        for path in self._files.folder.glob("vectors-*.usearch"):
            if not record or path.name != record.file_name:
                with suppress(OSError):  # still mapped, on Windows; the next refresh gets it
                    path.unlink()

    def _current(self) -> tuple[IndexRecord, IndexView] | None:
        record = read_setting(self._db, INDEX_SETTING, IndexRecord)
        view = self._files.view(record) if record else None
        return (record, view) if record and view is not None else None

    def _shortlist(self, view: IndexView, query: Floats, count: int) -> dict[int, float]:
        """The file may hold vectors since removed, so it is asked for more until enough are live."""
        asked = wanted = count * _OVERSAMPLING
        while True:
            scores = self._vectors.score_vectors(query, view.nearest(query, asked))
            if len(scores) >= wanted * (1 - _STALE_SHARE) or asked >= len(view):
                return scores
            asked *= 4

    def _write(self, extending: IndexRecord | None) -> IndexRecord | None:
        folder, record = self._files.folder, None
        if watermark := self._vectors.last_id():
            draft = folder / "vectors.draft"
            after = extending.watermark if extending else 0
            base = folder / extending.file_name if extending else None
            try:
                write_index(draft, self._vectors.batches(after=after), extending=base)
                flush_to_disk(draft)
                size = self._vectors.count(after=after) + (extending.size if extending else 0)
                record = IndexRecord(sha256_of(draft), watermark, size)
                if self._files.view(record) is None:  # else it is there already, and may be mapped
                    self._files.release()
                    draft.replace(folder / record.file_name)
            finally:
                draft.unlink(missing_ok=True)
        write_setting(self._db, INDEX_SETTING, record)
        return record
