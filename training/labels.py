"""Questions whose answers point into fetched documents, so that no text of theirs is copied here.

An offset counts only the letters a to z of the text that `askance show` prints. White space, numbering and
punctuation may therefore change without moving it, and the hash finds a piece again if it does move.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

import msgspec

FOLDER = Path(__file__).resolve().parent / "labels"


class Piece(msgspec.Struct, frozen=True, array_like=True):
    offset: int
    length: int
    digest: str


class Label(msgspec.Struct, frozen=True, omit_defaults=True):
    """Each of the `answers` is enough by itself. With none, this document does not answer."""

    document: str
    kind: str
    question: str
    answers: list[list[Piece]]
    history: tuple[str, ...] = ()  # the user's and the assistant's last turn


def letters(text: str) -> str:
    return re.sub(r"[^a-z]+", "", text.lower())


def digest(piece: str) -> str:
    return hashlib.sha256(piece.encode()).hexdigest()[:8]


def locate(piece: Piece, document_letters: str) -> range | None:
    """The nearest place to its offset at which the piece stands."""
    size = len(document_letters)
    for distance in range(max(size, piece.offset) + 1):
        for start in (piece.offset - distance, piece.offset + distance):
            if 0 <= start < size and digest(document_letters[start : start + piece.length]) == piece.digest:
                return range(start, start + piece.length)
    return None


def read_labels(source: str) -> list[Label]:
    return msgspec.json.Decoder(Label).decode_lines((FOLDER / f"{source}.jsonl").read_bytes())


@cache
def read_second_looks() -> dict[str, list[Label]]:
    """By `question`, which here is only a hash, since it may be a public set's."""
    found: dict[str, list[Label]] = {}
    for label in read_labels("second-looks"):
        found.setdefault(label.question, []).append(label)
    return found
