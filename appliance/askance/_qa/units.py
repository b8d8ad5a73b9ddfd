"""The units that an answer is made of: sentences, and whole headings, terms, rows and code."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from askance._chunk import Node, Span, StoredChunk
from askance._text.sentences import sentences

_WHOLE = ("heading", "term", "code", "row")


class Unit(NamedTuple):
    """`span` is in the chunk's text, and lies within the node's."""

    chunk: StoredChunk
    node: Node
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.chunk.text)

    @property
    def words(self) -> int:
        return len(self.text.split())


@lru_cache(maxsize=512)
def units_of(chunk: StoredChunk) -> tuple[Unit, ...]:
    units = []
    for node in chunk.nodes:
        text, shift = node.span.of(chunk.text), node.span.start
        parts = [Span(0, len(text))] if node.kind in _WHOLE else sentences(text)
        units += [Unit(chunk, node, Span(start + shift, end + shift)) for start, end in parts]
    return tuple(units)


def words_in(units: Iterable[Unit]) -> int:
    return sum(unit.words for unit in units)


def spans_in_context(chunk: StoredChunk) -> list[Span]:
    """Where the units stand in `chunk.with_context`, which is what the selector reads."""
    shift = len(chunk.with_context) - len(chunk.text)
    return [Span(start + shift, end + shift) for _, _, (start, end) in units_of(chunk)]
