"""The frozen values of the public API that describe the knowledge graph."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from askance._values import Citation

# What found a relation: the trained model, a sentence's own linking words, a table's header, or structure.
# A path may also step from a passage's subject to something that it only mentions.
Finder = Literal["model", "words", "table", "structure", "subject"]


@dataclass(frozen=True, kw_only=True)
class Named:
    """Something that a text names, as it is written there."""

    text: str
    type: str


@dataclass(frozen=True, kw_only=True)
class Triple:
    """`by` is what found it: the trained model, or one of the heuristics, whose confidence is fixed."""

    head: str
    relation: str
    tail: str
    by: Finder
    confidence: float
    condition: str | None = None


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """What one text names and states."""

    entities: tuple[Named, ...]
    triples: tuple[Triple, ...]

    def to_dict(self) -> dict[str, Any]:
        """The JSON shape of `askance extract --json`."""
        return {
            "entities": [asdict(entity) for entity in self.entities],
            "triples": [[triple.head, triple.relation, triple.tail] for triple in self.triples],
            "relations": [asdict(triple) for triple in self.triples],
        }


@dataclass(frozen=True, kw_only=True)
class Fact(Triple):
    """A relation in the library's graph, with the words that state it."""

    source: Citation


@dataclass(frozen=True, kw_only=True)
class Entity:
    """`passages` counts all that mention it. The other fields come from the first of those."""

    name: str
    type: str
    aliases: tuple[str, ...]
    passages: int
    facts: tuple[Fact, ...]
    mentions: tuple[Citation, ...]


@dataclass(frozen=True, kw_only=True)
class StatedValue(Citation):
    """One document's side of a `Conflict`."""

    value: str


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Documents that give different values for one property of one thing, under the same condition."""

    entity: str
    relation: str
    values: tuple[StatedValue, ...]
