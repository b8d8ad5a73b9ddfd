"""A file of texts with their entities and triples. Its types and relations are the extractor's schema."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from askance._chunk import Span
from askance._errors import InputError
from askance._models.claims import PHRASE
from askance._models.mentions import is_word_boundary
from askance_packs.forge._examples import read_lines

_FEWEST_EXAMPLES = 20
_MOST_LABELS = 500
_SHAPE = '{"text": "…", "entities": [{"text": "…", "type": "…"}], "triples": [["head", "relation", "tail"]]}'

Words = Annotated[str, Meta(pattern=r"\S")]


class Entity(Struct, frozen=True):
    text: Words
    type: Words
    aliases: tuple[Words, ...] = ()


class Claim(Struct, frozen=True):
    """Its parts are places in the text: a start and an end, in characters."""

    head: Span
    type: Words
    relation: Words
    tail: Span
    tail_type: Words = PHRASE
    property: Span | None = None
    condition: Span | None = None

    def parts(self) -> tuple[Span | None, ...]:
        return self.head, self.tail, self.property, self.condition


class Example(Struct, frozen=True):
    """Nothing is learnt about `unsure` words, nor about unlisted pairs unless there are `all_triples`.

    A list of `claims`, even an empty one, makes it a working document. Of that no pairs are learnt, and
    no names unless it has `entities`.
    """

    text: Words
    entities: tuple[Entity, ...] = ()
    triples: tuple[tuple[Words, Words, Words], ...] = ()
    unsure: tuple[Words, ...] = ()
    all_triples: bool = True
    claims: tuple[Claim, ...] | None = None
    source: str = "unstated"
    held_out: bool = False

    def __post_init__(self) -> None:
        named = self.named()
        if absent := [entity.text for entity in self.entities if entity.text not in self.text]:
            raise ValueError(f"the entity {absent[0]!r} is not in its text, letter for letter")
        if strangers := [end for head, _, tail in self.triples for end in (head, tail) if end not in named]:
            raise ValueError(f"a triple has {strangers[0]!r}, which is not among its entities")
        for part in (part for claim in self.claims or () for part in claim.parts() if part):
            if not (0 <= part.start < part.end <= len(self.text) and part.of(self.text).strip()):
                raise ValueError(f"a claim has the place {list(part)}, where its text has no words")

    @property
    def has_names(self) -> bool:
        return self.claims is None or bool(self.entities)

    def named(self) -> dict[str, Entity]:
        aliases = {alias: entity for entity in self.entities for alias in entity.aliases}
        return aliases | {entity.text: entity for entity in self.entities}

    def mentions(self) -> dict[Span, Entity | None]:
        """Wherever a name stands as whole words, the longest first. None stands for unsure words."""
        found: dict[Span, Entity | None] = {}
        named, taken = self.named(), bytearray(len(self.text))
        for name in (*sorted(named, key=len, reverse=True), *self.unsure):
            for start, end in (match.span() for match in re.finditer(re.escape(name), self.text)):
                is_whole = is_word_boundary(self.text, start) and is_word_boundary(self.text, end)
                if is_whole and not any(taken[start:end]):
                    taken[start:end] = b"\1" * (end - start)
                    found[Span(start, end)] = named.get(name)
        return dict(sorted(found.items()))


def read_examples(path: Path) -> list[Example]:
    examples = read_lines(path, Example, _SHAPE)
    if (count := len({example.text for example in examples if example.entities})) < _FEWEST_EXAMPLES:
        raise InputError(
            f"{path} has {count} different texts with entities.\n"
            f"Give at least {_FEWEST_EXAMPLES}; a useful model takes several hundred."
        )
    if (count := max(map(len, labels_of(examples)))) > _MOST_LABELS:
        raise InputError(
            f"{path} has {count:,} different entity types or relations.\n"
            f"Merge them into at most {_MOST_LABELS}, each with many examples."
        )
    return examples


def labels_of(examples: Sequence[Example]) -> list[tuple[str, ...]]:
    """The entity types and the relations, and then those of the claims."""
    types = {entity.type for example in examples for entity in example.entities}
    relations = {relation for example in examples for _, relation, _ in example.triples}
    claims = [claim for example in examples for claim in example.claims or ()]
    ends = {type_ for claim in claims for type_ in (claim.type, claim.tail_type)}
    return [tuple(sorted(each)) for each in (types, relations, ends, {claim.relation for claim in claims})]
