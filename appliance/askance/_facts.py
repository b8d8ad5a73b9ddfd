"""What one text says, as the inside of askance knows it: the things it names, and how they are related."""

from dataclasses import dataclass

import msgspec

from askance._chunk import Span
from askance._graph_values import Finder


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


@dataclass(frozen=True, kw_only=True)
class Claim(Link):
    """What a working document says of a thing. Its ends may overlap any mention, and its tail be a phrase."""

    property: Span | None  # the words that say which value the tail is
    condition: Span | None


@dataclass(frozen=True)
class Facts:
    """Mentions are in the order of the text, and do not overlap."""

    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
    claims: tuple[Claim, ...] = ()
    doubted: tuple[Claim, ...] = ()  # below the threshold
    is_working: bool = False  # whether it reads like a working document


class StoredMention(msgspec.Struct, frozen=True, kw_only=True):
    """A mention in the graph. It has no `span` if the name stands in the title, a heading or earlier on."""

    passage: int
    entity: int
    name: str
    type: str
    span: Span | None
    is_subject: bool
    confidence: float


class StoredRelation(msgspec.Struct, frozen=True, kw_only=True):
    """A relation between two entities. `evidence` is the sentences of the passage that state it."""

    passage: int
    head: int
    relation: str
    tail: int
    by: Finder
    evidence: Span
    confidence: float
    kind: str = ""  # of the working schema
    condition: str = ""


@dataclass(frozen=True, kw_only=True)
class Alias:
    """A passage's reason to think that the name with the id `name` may stand for `entity`.

    One that `merges` holds in other documents too, unless something there speaks against it.
    """

    passage: int
    name: int
    entity: int
    merges: bool


@dataclass(frozen=True)
class PassageGraph:
    mentions: tuple[StoredMention, ...]
    relations: tuple[StoredRelation, ...]
    aliases: tuple[Alias, ...]
