"""Where documents give different values for one property of one thing.

A regression, which benchmarks/conflicts.py fits, says how likely two values are to be of the same property.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from importlib.resources import files
from itertools import groupby, islice

import msgspec
import numpy as np

from askance._chunk import StoredChunk
from askance._errors import InputError
from askance._graph_values import Conflict, StatedValue
from askance._kg.values import Passage, Value, Words, words_of
from askance._models.calibration import Linear
from askance._models.embed import Embedder
from askance._runtime.session import Floats
from askance._store.library import Store
from askance._text.citations import cite
from askance._text.clean import one_line
from askance._text.measures import order_of
from askance._text.name_keys import name_key
from askance._text.near_miss import near_miss
from askance._text.sentences import NEGATION
from askance._text.terms import words

WEIGHTS = "conflicts.json"

MOST_VALUES = 20_000  # each is compared with every other

_NEAREST, _LEAST_COSINE = 6, 0.3
_BATCH = 500  # passages

Pair = tuple[Value, Value]
Features = dict[str, float]


class Comparer:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        count, frequency = store.documents.passage_count(), store.keywords.frequency
        self._rarity = cache(lambda word: math.log((count + 2) / (frequency(word) + 1)))
        self._embedder, self._vectors = embedder, dict[Value, Floats]()

    def compared(self, values: Sequence[Value], among: Sequence[Value]) -> dict[Pair, Features]:
        """Each value with the few of other documents that are nearest in meaning, and not ruled out."""
        new = [each for each in dict.fromkeys([*values, *among]) if each not in self._vectors]
        texts = [one_line(f"{each.thing or each.label}: {each.clause}") for each in new]
        self._vectors.update(zip(new, self._embedder.questions(texts), strict=True))
        matrix, found = np.array([self._vectors[each] for each in among]), dict[frozenset[Value], Pair]()
        for value in values if among else ():
            cosines = matrix @ self._vectors[value]
            near = np.flatnonzero(cosines >= _LEAST_COSINE)
            alike = (among[at] for at in near[np.argsort(-cosines[near])] if may_be_alike(value, among[at]))
            for other in islice(alike, _NEAREST):
                found.setdefault(frozenset((value, other)), (value, other))
        return {pair: self._features(*pair) for pair in found.values()}

    def _features(self, a: Value, b: Value) -> Features:
        both = ((a, b), (b, a))
        shared = sorted(self._shared(*each) for each in both)
        labels = sorted(self._share(words_of(x.label), y.all_words) for x, y in both)
        things = [self._share(words_of(x.thing), y.all_words) for x, y in both if x.thing]
        conditions = [self._share(words_of(x.condition), y.all_words) for x, y in both if x.condition]
        common = a.own_words.keys() & b.own_words.keys()
        dimensions = [x.measure.dimension for x in (a, b) if x.measure and x.measure.dimension]
        return {
            "meaning": float(self._vectors[a] @ self._vectors[b]),
            "least_shared": shared[0],
            "most_shared": shared[1],
            "rare_in_common": math.log1p(sum(self._rarity(a.own_words[stem]) for stem in common)),
            "least_label": labels[0],
            "most_label": labels[1],
            "same_setting": bool(a.settings & b.settings),
            "lone_setting": any(x.settings and x.settings.isdisjoint(y.all_words) for x, y in both),
            "titles": self._share(words_of(a.chunk.title), b.all_words)
            + self._share(words_of(b.chunk.title), a.all_words),
            "same_kind": bool(a.kind and b.kind),
            "lone_kind": bool(a.kind) != bool(b.kind),
            "same_dimension": len(dimensions) == 2,
            "lone_dimension": len(dimensions) == 1,
            "same_next_word": bool(words(a.after)[:1]) and words(a.after)[:1] == words(b.after)[:1],
            "same_last_word": bool(words(a.before)) and words(a.before)[-1:] == words(b.before)[-1:],
            "is_zero": any(x.measure and not x.measure.high for x in (a, b)),
            "far_apart": _orders_apart(a, b),
            "said_nearby": any(x.text in words(y.quote.of(y.chunk.text)) for x, y in both),
            "facts": len(things),
            "things_shared": sum(things),
            "conditions_apart": len(conditions) - sum(conditions),
            "is_word": not a.measure,
        }

    def _shared(self, one: Value, other: Value) -> float:
        return self._share(one.own_words, other.all_words)

    def _share(self, wanted: Words, held: Words) -> float:
        total = sum(map(self._rarity, wanted.values()))
        return sum(self._rarity(word) for stem, word in wanted.items() if stem in held) / (total or 1)


def conflicting(compared: Mapping[Pair, Features], weights: Linear | None = None) -> list[Pair]:
    """The surest first. Two values conflict only if each is the other's likeliest match in its document."""
    scores = {pair: (weights or _shipped())(features) for pair, features in compared.items()}
    likely = sorted((pair for pair in scores if scores[pair] >= 0), key=lambda pair: -scores[pair])
    best: dict[tuple[Value, str], Value] = {}
    for a, b in likely:
        best.setdefault((a, b.chunk.document), b)
        best.setdefault((b, a.chunk.document), a)
    return [
        (a, b)
        for a, b in likely
        if (best[a, b.chunk.document], best[b, a.chunk.document]) == (b, a) and differ(a, b)
    ]


def may_be_alike(a: Value, b: Value) -> bool:
    """Not if both have a dimension, a bound, a setting, a product or a subject, and it is another."""
    if a.chunk.document_stamp == b.chunk.document_stamp or bool(a.measure) != bool(b.measure):
        return False
    if a.titled and b.titled and not (a.titled & b.products or b.titled & a.products):
        return False

    def traits(x: Value) -> tuple[Set[object], ...]:
        dimension = {x.measure.dimension} - {""} if x.measure else set()
        is_negated = {bool(NEGATION.search(x.condition))} if x.condition else set()
        return dimension, {x.kind} - {""}, x.settings, x.products, x.subjects, is_negated

    is_other = any(
        one and other and one.isdisjoint(other) for one, other in zip(traits(a), traits(b), strict=True)
    )
    return not is_other and not near_miss(a.chunk.title, b.chunk.title)


def differ(a: Value, b: Value) -> bool:
    """A bare number is compared with another's number, whatever its unit."""
    if not a.measure or not b.measure:
        return name_key(a.text) != name_key(b.text)
    if a.measure.dimension == b.measure.dimension:
        if a.measure.dimension == "data" and a.measure.unit != b.measure.unit:  # a kB may be 1,024 bytes
            return not math.isclose(a.measure.low, b.measure.low, rel_tol=0.08)
        return order_of(a.measure, b.measure) in ("less", "more")
    return re.findall(r"[\d.]+", a.text) != re.findall(r"[\d.]+", b.text) and a.measure.low != b.measure.low


def _orders_apart(a: Value, b: Value) -> float:
    sizes = [abs(x.measure.low) for x in (a, b) if x.measure and x.measure.low]
    is_comparable = len(sizes) == 2 and a.measure and b.measure and a.measure.dimension == b.measure.dimension
    return min(abs(math.log10(sizes[0] / sizes[1])), 2) if is_comparable else 0


@cache
def _shipped() -> Linear:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS).read_bytes(), type=Linear)


def values_in(store: Store, chunks: Sequence[StoredChunk]) -> Iterator[Value]:
    """A row that the graph has not read, as in a long table, has none."""
    ids = [chunk.id for chunk in chunks]
    mentions = {id_: list(own) for id_, own in groupby(store.graph.mentions(ids), lambda m: m.passage)}
    relations = {id_: list(own) for id_, own in groupby(store.graph.relations_in(ids), lambda r: r.passage)}
    for chunk in (chunk for chunk in chunks if not chunk.cells or chunk.id in mentions):
        graph = mentions.get(chunk.id, ()), relations.get(chunk.id, ())
        before = (each for each in store.documents.around(chunk, 1) if each.id < chunk.id)
        yield from Passage(chunk, *graph, next(before, None)).values()


def all_values(store: Store, within: Sequence[str] = ()) -> list[Value]:
    """Of the documents that are in force, and of only one of several copies."""
    replaced, values, firsts = store.editions.out_of_force(), list[Value](), dict[str, str]()
    passages = [id_ for id_, of in store.graph.documents_by_passage(within).items() if of not in replaced]
    for at in range(0, len(passages), _BATCH):
        chunks = store.documents.chunks(passages[at : at + _BATCH])
        chunks = [c for c in chunks if firsts.setdefault(c.document_stamp, c.document) == c.document]
        values += values_in(store, chunks)
        if len(values) > MOST_VALUES:
            raise InputError(
                f"The documents state more than {MOST_VALUES:,} values, which is too many to compare.\n"
                "Name some documents or folders with --within."
            )
    return values


def all_conflicts(store: Store, embedder: Embedder, within: Sequence[str]) -> tuple[Conflict, ...]:
    values = all_values(store, within)
    return grouped(conflicting(Comparer(store, embedder).compared(values, values)))


def grouped(pairs: Iterable[Pair]) -> tuple[Conflict, ...]:
    groups: dict[Value, tuple[Value, ...]] = {}
    for a, b in pairs:
        joined = tuple(dict.fromkeys([*groups.get(a, [a]), *groups.get(b, [b])]))
        groups.update(dict.fromkeys(joined, joined))
    return tuple(dict.fromkeys(map(as_conflict, dict.fromkeys(groups.values()))))


def as_conflict(values: Sequence[Value]) -> Conflict:
    """It is named by a value that the graph has a fact for, or else by the words around the first."""
    named = min(values, key=lambda each: (not each.relation, len(each.clause)))
    stated = (
        StatedValue(value=each.text, **vars(cite(each.chunk, each.span, each.quote))) for each in values
    )
    return Conflict(
        entity=named.thing or named.label or named.chunk.title,
        relation=named.relation or one_line(f"{named.before} … {named.after}").strip(" .,;:…"),
        values=tuple(stated),
    )
