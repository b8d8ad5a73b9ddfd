"""A record's hash, which stays the same when its words are erased, and changes with anything else.

A record is a frame, which never changes, with pieces of text in it. Each piece has a leaf: the hash of a
random salt and the piece. The record's hash covers the frame and the leaves. Erasing a piece puts its leaf
in the place of its salt. So the hash still holds, the piece cannot be guessed, and no other text fits there.

This is a stored format: see docs/upkeep.md before changing it.
"""

import hashlib
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

Fields = dict[str, Any]

ERASED, ERASED_WORD = "[erased with its document]", "…"
FIRST_HASH = "0" * 64  # what the first record follows

_TYPED = ("original", "reply", "purpose")  # each word that a user typed is a piece
_DERIVED = ("question", "searches", "section", "body")  # each of these is one piece
_BLANKS = (None, ERASED, ERASED_WORD)
_WORD = re.compile(rf"\w{{3,}}|{ERASED_WORD}")
_SIZE = 16  # bytes of a salt or a leaf
_NEVER_FILLED = bytes(_SIZE)


@dataclass(frozen=True)
class Sealed:
    """`seal` has a salt for each piece that stands, and a leaf for each that does not."""

    fields: Fields
    seal: bytes

    @classmethod
    def of(cls, fields: Fields) -> "Sealed":
        pieces = _parted(fields)[1]
        salts = (_NEVER_FILLED if piece in _BLANKS else secrets.token_bytes(_SIZE) for piece in pieces)
        return cls(fields, b"".join(salts))

    def hash(self, previous: str, id_: int, kind: str) -> str:
        """Raises a `ValueError` if the seal is not of this record's size."""
        frame = msgspec.json.encode([previous, id_, kind, _parted(self.fields)[0]])
        return hashlib.sha256(frame + b"".join(_leaf(*pair) for pair in self._pieces())).hexdigest()

    @property
    def erased(self) -> int:
        """How many of its pieces have been erased."""
        return sum(piece in _BLANKS and part != _NEVER_FILLED for piece, part in self._pieces())

    def erased_to(self, fields: Fields) -> "Sealed":
        pairs = zip(self._pieces(), _parted(fields)[1], strict=True)
        return Sealed(fields, b"".join(_leaf(*old) if new in _BLANKS else old[1] for old, new in pairs))

    def _pieces(self) -> list[tuple[str | None, bytes]]:
        parts = [self.seal[at : at + _SIZE] for at in range(0, len(self.seal), _SIZE)]
        return list(zip(_parted(self.fields)[1], parts, strict=True))


def reworded(
    fields: Fields, word: Callable[[str], str], whole: Callable[[str | None, str, Fields], str | None]
) -> Fields:
    """Passes each piece through `word`, or through `whole` with its name and the object that holds it."""

    def visit(value: Any, name: str, holder: Fields) -> Any:
        if isinstance(value, dict):
            return {key: visit(inner, key, value) for key, inner in value.items()}
        if isinstance(value, list):
            return [visit(inner, name, holder) for inner in value]
        is_as_typed = name in ("question", "searches") and value == fields.get("original") != ERASED
        if name in _TYPED or is_as_typed:
            return value and _WORD.sub(lambda match: word(match[0]), value)
        return whole(value, name, holder) if name in _DERIVED else value

    return {name: visit(value, name, fields) for name, value in fields.items()}


def _parted(fields: Fields) -> tuple[Fields, list[str | None]]:
    """The frame and the pieces."""
    pieces: list[str | None] = []

    def take(piece: str | None, *_: object) -> str:
        pieces.append(piece)
        return ERASED_WORD

    return reworded(fields, take, take), pieces


def _leaf(piece: str | None, part: bytes) -> bytes:
    return part if piece in _BLANKS else hashlib.sha256(part + msgspec.json.encode(piece)).digest()[:_SIZE]
