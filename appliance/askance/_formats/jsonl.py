"""JSON Lines: many documents in one file, each a row of `id`, `title` and `text`."""

import gzip
import io
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.decode import decode
from askance._formats.text import text_blocks
from askance._text.clean import clean, one_line


@dataclass(frozen=True)
class Record:
    id: str
    title: str
    text: str

    def parse(self) -> Parsed:
        blocks = text_blocks(self.text) or text_blocks(self.title)
        warnings = () if blocks else (f"document {self.id} has no text; give it some, or drop its line",)
        return Parsed(blocks, self.title, warnings)


def is_collection(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def read_lines(
    path: Path, data: bytes, *, largest: int, encoding: str | None = None
) -> tuple[list[str], tuple[str, ...]]:
    """The file's lines, and any warning about its encoding."""
    if path.suffix.lower() == ".gz":
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(largest + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableError(f"it is not a whole gzip file ({error}); copy it again") from error
        if len(data) > largest:
            raise UnreadableError(f"it unpacks to more than {largest // 2**20} MB; split it")
    text, warnings = decode(data, encoding)  # not cleaned: U+2028 inside a JSON string is no line end
    return text.split("\n"), warnings


def parse_record(line: str) -> Record:
    remedy = 'each line must be like {"id": "a1", "title": "…", "text": "…"}'
    try:
        row = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not JSON; {remedy}") from error
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise UnreadableError(f'it has no "text"; {remedy}')
    if type(row.get("id")) not in (str, int) or not (name := str(row["id"])).strip() or clean(name) != name:
        raise UnreadableError(f'it has no usable "id"; {remedy}')
    return Record(name, one_line(str(row.get("title") or "")), clean(row["text"]))
