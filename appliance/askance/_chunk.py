"""A passage as the inside of askance knows it: with the structure that shapes an answer."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

SECTION_SEPARATOR = " > "

ChunkKind = Literal["prose", "list", "row"]
NodeKind = Literal["heading", "prose", "item", "step", "clause", "term", "code", "warning", "row", "menu"]


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Cell(NamedTuple):
    """A column's header, and where its value stands in the text of a row."""

    header: str
    value: Span
    column: int | None = None  # known in a table that has a header


class Node(NamedTuple):
    """A block of a document's tree, or as much of it as one chunk holds. Blocks are numbered in order."""

    number: int
    parent: int | None
    kind: NodeKind
    span: Span


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """`text` is a verbatim slice of its document.

    `context` is the title, headings and lead-in above it. If the text opens with a heading, `body` is
    where the rest begins.
    """

    text: str
    context: str
    section: str | None
    page: int | None
    page_label: str | None = None
    kind: ChunkKind = "prose"
    body: int = 0
    nodes: tuple[Node, ...] = ()
    cells: tuple[Cell, ...] = ()

    @cached_property
    def with_context(self) -> str:
        """What the models are shown."""
        return f"{self.context}\n{self.text}" if self.context else self.text

    @cached_property
    def digest(self) -> bytes:
        """Chunks with one digest share one vector."""
        return hashlib.sha256(self.with_context.encode()).digest()[:16]


@dataclass(frozen=True, kw_only=True)
class StoredChunk(Chunk):
    id: int
    document: str
    title: str
    document_stamp: str
    part: Literal["sentence", "column"] | None = None  # set on a copy that has been cut down to one
