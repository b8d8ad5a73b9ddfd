"""How well an extractor does on held-out examples, and the thresholds at which it does best."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from msgspec.structs import replace

from askance._facts import Facts, Link
from askance._models.extract import Extractor, Schema
from askance_packs.forge._extractor.examples import Claim, Example

# Even odds come first, so that they win a tie.
_THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3, 0.25)

_CLAIM_THRESHOLDS = [each / 20 for each in range(3, 19)]
_CLAIM_PRECISION = 0.77  # against the labels, which miss some claims that are true

Compared = tuple[Set[object], Set[object]]  # what was found, and what was wanted


@dataclass(frozen=True)
class Figures:
    """Names are compared without case, and types not at all. A pair is a triple less relation and order.

    A claim is right if it has a label's relation, a tail that overlaps its tail, and much the same head.
    """

    held_out: int
    entity_f1: float | None
    pair_f1: float | None
    triple_f1: float | None
    claim_precision: float | None
    claim_recall: float | None

    @classmethod
    def of(cls, results: Sequence[tuple[Example, Facts]]) -> "Figures":
        entities: list[Compared] = []
        pairs: list[Compared] = []
        triples: list[Compared] = []
        right, claimed, labelled = 0, 0, 0
        for example, facts in results:
            names, found, wanted = _as_names(example, facts)
            if example.has_names:
                entities.append((names, {entity.text.casefold() for entity in example.entities}))
            if example.claims is not None:
                right += sum(any(_is_same(c, e, example.text) for c in facts.claims) for e in example.claims)
                claimed, labelled = claimed + len(facts.claims), labelled + len(example.claims)
            elif example.all_triples:
                triples.append((found, wanted))
                pairs.append(({frozenset(t[::2]) for t in found}, {frozenset(t[::2]) for t in wanted}))
        shares = (min(right / total, 1) if total else None for total in (claimed, labelled))
        return cls(len(results), _f1(entities), _f1(pairs), _f1(triples), *shares)

    @property
    def summary(self) -> str:
        scores = {"entities": self.entity_f1, "triples": self.triple_f1}
        stated = [f"{score:.2f} for {name}" for name, score in scores.items() if score is not None]
        return f"its F1 is {' and '.join(stated) or 'unknown'}"


def tuned(extractor: Extractor, examples: Sequence[Example]) -> tuple[Schema, list[tuple[Example, Facts]]]:
    """The best thresholds, and what is found at them. A lower threshold only ever adds to a higher."""

    def found_at(mentions: float) -> list[Facts]:
        extractor.schema = replace(
            extractor.schema,
            mention_threshold=mentions,
            link_threshold=min(_THRESHOLDS),
            claim_threshold=min(_CLAIM_THRESHOLDS),
        )
        return list(extractor.extract([example.text for example in examples]))

    def above(links: float, claims: float = 1) -> list[tuple[Example, Facts]]:
        kept = (
            Facts(
                facts.mentions,
                tuple(link for link in facts.links if link.confidence >= links),
                tuple(claim for claim in facts.claims if claim.confidence >= claims),
            )
            for facts in found
        )
        return list(zip(examples, kept, strict=True))

    def is_precise(threshold: float) -> bool:
        return (Figures.of(above(1, threshold)).claim_precision or 1) >= _CLAIM_PRECISION

    def for_mentions(threshold: float) -> float:
        kept = (Facts(tuple(m for m in facts.mentions if m.confidence >= threshold), ()) for facts in found)
        return Figures.of(list(zip(examples, kept, strict=True))).entity_f1 or 0

    def for_links(threshold: float) -> float:
        figures = Figures.of(above(threshold))
        return (figures.pair_f1 or 0) + (figures.triple_f1 or 0)

    found = found_at(min(_THRESHOLDS))
    found = found_at(max(_THRESHOLDS, key=for_mentions))
    schema = replace(
        extractor.schema,
        link_threshold=max(_THRESHOLDS, key=for_links),
        claim_threshold=next(filter(is_precise, _CLAIM_THRESHOLDS), _CLAIM_THRESHOLDS[-1]),
    )
    return schema, above(schema.link_threshold, schema.claim_threshold)


def _is_same(found: Link, wanted: Claim, text: str) -> bool:
    short, long = sorted((span.of(text).casefold() for span in (found.head.span, wanted.head)), key=len)
    return found.relation == wanted.relation and found.tail.span.overlaps(wanted.tail) and short in long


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
