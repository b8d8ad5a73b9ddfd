"""How well an extractor does on held-out examples, and the thresholds at which it does best."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from msgspec.structs import replace

from askance._facts import Facts
from askance._models.extract import Extractor, Schema
from askance_packs.forge._extractor.examples import Example

# Even odds come first, so that they win a tie.
_THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3, 0.25)

Compared = tuple[Set[object], Set[object]]  # what was found, and what was wanted


@dataclass(frozen=True)
class Figures:
    """Names are compared without case, and types not at all. A pair is a triple less relation and order."""

    held_out: int
    entity_f1: float | None
    pair_f1: float | None
    triple_f1: float | None

    @classmethod
    def of(cls, results: Sequence[tuple[Example, Facts]]) -> "Figures":
        entities: list[Compared] = []
        pairs: list[Compared] = []
        triples: list[Compared] = []
        for example, facts in results:
            names, found, wanted = _as_names(example, facts)
            entities.append((names, {entity.text.casefold() for entity in example.entities}))
            if example.all_triples:
                triples.append((found, wanted))
                pairs.append(({frozenset(t[::2]) for t in found}, {frozenset(t[::2]) for t in wanted}))
        return cls(len(results), _f1(entities), _f1(pairs), _f1(triples))

    @property
    def summary(self) -> str:
        scores = {"entities": self.entity_f1, "triples": self.triple_f1}
        stated = [f"{score:.2f} for {name}" for name, score in scores.items() if score is not None]
        return f"its F1 is {' and '.join(stated) or 'unknown'}"


def tuned(extractor: Extractor, examples: Sequence[Example]) -> tuple[Schema, list[tuple[Example, Facts]]]:
    """The best thresholds, and what is found at them. A lower threshold only ever adds to a higher."""

    def found_at(mentions: float) -> list[Facts]:
        extractor.schema = replace(
            extractor.schema, mention_threshold=mentions, link_threshold=min(_THRESHOLDS)
        )
        return list(extractor.extract([example.text for example in examples]))

    def above(threshold: float) -> list[tuple[Example, Facts]]:
        links = (tuple(link for link in facts.links if link.confidence >= threshold) for facts in found)
        return [(e, Facts(f.mentions, kept)) for e, f, kept in zip(examples, found, links, strict=True)]

    def for_mentions(threshold: float) -> float:
        kept = (Facts(tuple(m for m in facts.mentions if m.confidence >= threshold), ()) for facts in found)
        return Figures.of(list(zip(examples, kept, strict=True))).entity_f1 or 0

    def for_links(threshold: float) -> float:
        figures = Figures.of(above(threshold))
        return (figures.pair_f1 or 0) + (figures.triple_f1 or 0)

    found = found_at(min(_THRESHOLDS))
    found = found_at(max(_THRESHOLDS, key=for_mentions))
    schema = replace(extractor.schema, link_threshold=max(_THRESHOLDS, key=for_links))
    return schema, above(schema.link_threshold)


def _as_names(example: Example, facts: Facts) -> tuple[set[str], set[tuple[str, ...]], set[tuple[str, ...]]]:
    """The entities found, the triples found and the triples wanted, with each alias as its entity."""
    text, full = example.text, {name: entity.text for name, entity in example.named().items()}
    unsure = [span for span, entity in example.mentions().items() if not entity]

    def key(name: str) -> str:
        return full.get(name, name).casefold()

    return (
        {key(each.span.of(text)) for each in facts.mentions if not any(map(each.span.overlaps, unsure))},
        {(key(link.head.span.of(text)), link.relation, key(link.tail.span.of(text))) for link in facts.links},
        {(key(head), relation, key(tail)) for head, relation, tail in example.triples},
    )


def _f1(compared: Sequence[Compared]) -> float | None:
    total = sum(len(found) + len(wanted) for found, wanted in compared)
    return 2 * sum(len(found & wanted) for found, wanted in compared) / total if total else None
