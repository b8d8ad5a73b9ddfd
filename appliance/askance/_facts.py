"""What one text says, as the inside of askance knows it: the things it names, and how they are related."""

from dataclasses import dataclass

from askance._chunk import Span


@dataclass(frozen=True, kw_only=True)
class Mention:
    span: Span
    type: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Link:
    """A relation between two mentions."""

    head: Mention
    relation: str
    tail: Mention
    confidence: float


@dataclass(frozen=True)
class Facts:
    """Mentions are in the order of the text, and do not overlap."""

    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
