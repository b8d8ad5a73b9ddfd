"""A passage's facts while they are still names, and not yet entities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from askance._chunk import Span
from askance._graph_values import Finder

# A heuristic has no probability to give, so all that one finds has this confidence.
BY_RULE = 0.5

VERBATIM = frozenset(("number", "quantity", "text"))  # the types in which every sign counts
NOT_THINGS = VERBATIM | {"time", "value"}  # those that describe something else
HAS_VALUE, REFERS_TO = "has value", "refers to"

PARTICLES = frozenset(("of", "the", "de", "del", "der", "di", "da", "du", "la", "le", "van", "von", "&"))


@dataclass(frozen=True)
class Name:
    """It has no `span` if it stands in the title, a heading or an earlier passage."""

    text: str
    type: str
    span: Span | None
    confidence: float = BY_RULE

    @classmethod
    def at(cls, text: str, span: Span, type_: str, confidence: float = BY_RULE) -> "Name":
        return cls(" ".join(span.of(text).split()), type_, span, confidence)

    @property
    def place(self) -> Span:
        return self.span or Span(0, 0)


@dataclass(frozen=True)
class Statement:
    """`kind` is the working schema's relation, to which `relation` may add which property it is."""

    head: Name
    relation: str
    tail: Name
    by: Finder
    confidence: float = BY_RULE
    kind: str = ""
    condition: str = ""


@dataclass(frozen=True)
class Synonym:
    """The text itself says that `other` means `name`: in this document, or wherever it is used."""

    other: Name
    name: Name
    reach: Literal["document", "library"]


@dataclass(frozen=True)
class Reading:
    """`subjects` are what the passage is about, the narrowest first. They are among its `names`."""

    names: Sequence[Name]
    statements: Sequence[Statement]
    subjects: Sequence[Name] = ()
    synonyms: Sequence[Synonym] = ()


def in_order(names: Iterable[Name]) -> list[Name]:
    return sorted(names, key=lambda name: name.place)


def overlaid(names: Sequence[Name], over: Sequence[Name]) -> list[Name]:
    """All of `over`, and those of `names` that it leaves whole."""
    taken = {at for name in over for at in range(*name.place)}
    return in_order([*over, *(name for name in names if taken.isdisjoint(range(*name.place)))])
