"""Codes, part numbers, versions and setting names, however they are spelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from askance._chunk import Span

OPTION = re.compile(r"(?<![^\s,|`'\"])--?[A-Za-z][\w-]*")  # of a command

_JOINERS = "-_‐‑–"
_TOKEN = re.compile(
    rf"(?<![A-Za-z0-9])(?:[A-Z]{{1,4}} (?=\d))?"
    rf"[A-Za-z0-9]++(?:(?:[{_JOINERS}]|(?<=\d)\.(?=\d))[A-Za-z0-9]++)*+"
)
_PIECE = re.compile(rf"[^{_JOINERS} ]+")
_RUN = re.compile(r"[a-z]+|\d+(?:\.\d+)*")
_VERSION = re.compile(r"v?(\d+(?:\.\d+){2,})", re.IGNORECASE)
_MOST_PIECES = 6


@dataclass(frozen=True)
class Identifier:
    """`key` is the same for `E-047`, `e047` and `E47`, and is one token to the keyword index.

    `family` is what `XR-200` shares with `XR-300`, one version with another, or `log_size`
    with `log_level`. A quantity such as `5th` or `230V` has none.
    """

    key: str
    family: str | None
    span: Span


@lru_cache(maxsize=64)  # a question is held against every candidate
def identifiers(text: str) -> tuple[Identifier, ...]:
    """Each identifier in the text, whole."""
    found = (
        _identify(text, Span(*token.span())) for token in _TOKEN.finditer(text) if not token[0].isalpha()
    )
    return tuple(filter(None, found))


@lru_cache(maxsize=64)
def identifiers_and_parts(text: str) -> tuple[Identifier, ...]:
    """Also those inside longer ones, such as the `XR-200` of `XR-200-series`."""
    found = []
    for whole in identifiers(text):
        parts = (_identify(text, span) for span in _parts(text, whole.span))
        found += [whole, *(part for part in parts if part and part.family and not part.key.isalpha())]
    return tuple(found)


def _parts(text: str, whole: Span) -> Iterator[Span]:
    pieces = list(_PIECE.finditer(text, *whole))
    if len(pieces) <= _MOST_PIECES:
        for first, piece in enumerate(pieces):
            spans = (Span(piece.start(), last.end()) for last in pieces[first:])
            yield from (span for span in spans if span != whole)


def _identify(text: str, span: Span) -> Identifier | None:
    token = span.of(text).lower()
    if token.isalpha():
        return None
    if version := _VERSION.fullmatch(token):
        return Identifier(version[1].replace(".", "p"), "version", span)
    runs = _RUN.findall(token)
    has_letters, has_digits = any(run.isalpha() for run in runs), any(not run.isalpha() for run in runs)
    if not has_letters or not (has_digits or "_" in token):
        return None
    key = ""
    for run in runs:
        if key[-1:].isdigit() and run[0].isdigit():
            key += "x"  # so that A-1-23 is not A-12-3
        key += re.sub(r"^0+(?=\d)", "", run).replace(".", "p")
    family = re.sub(r"\d+", "#", key) if has_digits else f"{runs[0]}_"
    return Identifier(key, None if key[0].isdigit() else family, span)
