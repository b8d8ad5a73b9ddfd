"""A file's content: its bytes, the stamp that says whether it was read before, and its passages."""

import hashlib
import json
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from askance import _formats
from askance._chunk import Chunk
from askance._formats import jsonl
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import has_ocr
from askance._formats.rows import with_records_as_rows
from askance._ingest import chunk
from askance._models.manifest import TOKENIZER
from askance._models.pack import Pack
from askance._store.documents import Entry

LARGEST_FILE = 512 * 2**20

# Labels and removals follow the stored stamps, so a change in a reader must leave these alone.
_FILE, _FILE_WITH_OCR = " 3", " 3 ocr"
_FORMER_CHUNKER, _FORMER_KINDS = 1, ("", " 2", " 2 ocr")  # in library formats 1 to 3


@dataclass(frozen=True)
class Stamps:
    """A stamp stands for some content, as one chunker and one tokenizer cut it."""

    pack: Pack

    def of(self, content: bytes, readers: str = "", chunker: int = chunk.VERSION) -> str:
        embedder = self.pack.manifest.models["embed"]
        reading = f"{chunker} {embedder.files[TOKENIZER]} {embedder.card.token_limit}{readers}\n"
        return hashlib.sha256(reading.encode() + content).hexdigest()

    def of_file(self, path: Path, data: bytes, known: Entry | None = None) -> str:
        """A PDF is read again once OCR is installed, but keeps what OCR read if that goes away."""
        if path.suffix.lower() == ".pdf" and (has_ocr() or (known and known.stamp == self.with_ocr(data))):
            return self.with_ocr(data)
        return self.of(data, _FILE)

    def with_ocr(self, data: bytes) -> str:
        return self.of(data, _FILE_WITH_OCR)

    def ever_given(self, content: bytes) -> dict[str, bool]:
        """Each stamp that a library may have for this content, and whether OCR then read it."""
        kinds = [(kind, _FORMER_CHUNKER) for kind in _FORMER_KINDS]
        kinds += [(kind, chunk.VERSION) for kind in (_FILE, _FILE_WITH_OCR)]
        return {self.of(content, *kind): "ocr" in kind[0] for kind in kinds}


def record_content(record: jsonl.Record) -> bytes:
    return json.dumps([record.title, record.text]).encode()


def chunked(parsed: Parsed, pack: Pack) -> tuple[str, list[Chunk]]:
    """The text that `show` prints, and its passages."""
    chunker = chunk.Chunker(pack.embedder.token_offsets, pack.embedder.room)
    text, chunks = chunker.split(parsed.title or "", with_records_as_rows(parsed.blocks))
    return text, [replace(each, page_label=parsed.page_labels.get(each.page or 0)) for each in chunks]


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would wait for ever
            raise UnreadableError("it is not a regular file; save its text to one")
        if not jsonl.is_collection(path):
            _formats.check_type(path)
        if status.st_size > LARGEST_FILE:
            raise UnreadableError(f"it is larger than {LARGEST_FILE // 2**20} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}; check its path and permissions") from error
