"""A fact sheet: what the graph holds on one name, best first, with the words that each fact rests on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from askance._chunk import Span, StoredChunk
from askance._errors import InputError
from askance._facts import StoredMention, StoredRelation
from askance._graph_values import Entity, Fact, Named
from askance._kg.extract.reading import NOT_THINGS, REFERS_TO
from askance._kg.naming import fullest, meanings, shown_spelling, spellings
from askance._store.library import Store
from askance._text.citations import cite
from askance._text.sentences import sentences, sentences_around
from askance._values import Citation

USUAL_PASSAGES, MOST_PASSAGES = 20, 1000

# What a reader wants to know first. Any other relation stands where the empty name does.
_ORDER = ("is a", "does", "default", "has value", "maximum", "minimum", "accepts", "deadline", "")
_CANDIDATES = 400  # for the main entities


def describe(store: Store, name: str, passages: int) -> tuple[Entity, ...]:
    if not 1 <= passages <= MOST_PASSAGES:
        raise InputError(f"Cannot draw on {passages} passages.\nAsk for 1 to {MOST_PASSAGES}.")
    return tuple(_entity(store, entity, passages) for entity in meanings(store, name))


def main_entities(store: Store, top: int) -> tuple[Named, ...]:
    """The `top` of each type that have the most facts."""
    if not 1 <= top <= MOST_PASSAGES:
        raise InputError(f"Cannot list {top} of each type.\nAsk for 1 to {MOST_PASSAGES}.")
    by_type: dict[str, dict[str, None]] = defaultdict(dict)
    for entity in store.graph.most_stated(max(_CANDIDATES, 10 * top)):
        name, type_ = shown_spelling(store, entity)
        if type_ not in (*NOT_THINGS, "section"):
            by_type[type_][name] = None
    return tuple(
        Named(text=name, type=type_) for type_, names in by_type.items() for name in list(names)[:top]
    )


def sheet(store: Store, entity: int, chunks: Mapping[int, StoredChunk]) -> list[StoredRelation]:
    """What these passages say of it, each fact once. An edition that is out of force yields to any other."""
    relations = [each for each in store.graph.relations_in(list(chunks)) if entity in (each.head, each.tail)]
    replaced = store.editions.out_of_force()
    relations = [each for each in relations if chunks[each.passage].document not in replaced] or relations

    def rank(each: StoredRelation) -> tuple[bool, bool, bool, int, float]:
        order = _ORDER.index(each.kind if each.kind in _ORDER else "")
        return each.relation == REFERS_TO, each.head != entity, each.by == "words", order, -each.confidence

    firsts: dict[object, StoredRelation] = {}
    for each in sorted(relations, key=rank):
        firsts.setdefault((each.head, each.relation, each.tail, each.condition), each)
    return list(firsts.values())


def passages_on(store: Store, entity: int, limit: int) -> list[int]:
    mentioning = (passage for passage, _ in store.graph.passages_with(entity, limit))
    return list(dict.fromkeys([*store.graph.passages_stating(entity, limit), *mentioning]))[:limit]


def _entity(store: Store, entity: int, limit: int) -> Entity:
    passages = passages_on(store, entity, limit)
    mentions = [mention for mention in store.graph.mentions(passages) if mention.entity == entity]
    counts = spellings(mentions, entity)
    name, type_ = fullest(counts)
    rank = {passage: at for at, passage in enumerate(passages)}
    # One for each spelling in a passage, and one that is in the text before one that is not.
    mentions.sort(key=lambda each: (rank[each.passage], each.span is None))
    in_text = {each.passage for each in mentions if each.span}
    firsts = {(each.passage, each.name): each for each in reversed(mentions)}
    chunks = chunks_by_id(store, passages)
    return Entity(
        name=name,
        type=type_,
        aliases=tuple(sorted({written for written, _ in counts} - {name})),
        passages=store.graph.passage_count(entity),
        facts=facts(store, sheet(store, entity, chunks)),
        mentions=tuple(
            cite_mention(chunks[each.passage], each)
            for each in mentions
            if firsts[each.passage, each.name] is each and (each.span or each.passage not in in_text)
        ),
    )


def chunks_by_id(store: Store, passages: Sequence[int]) -> dict[int, StoredChunk]:
    return {chunk.id: chunk for chunk in store.documents.chunks(passages)}


def names_in(store: Store, passages: Sequence[int]) -> dict[tuple[int, int], str]:
    """Each entity as each passage writes it, for a reader who may not see other passages."""
    return {(each.passage, each.entity): each.name for each in store.graph.mentions(passages)}


def cite_mention(chunk: StoredChunk, mention: StoredMention) -> Citation:
    """Where only a title or heading has the name, the passage's opening stands for it."""
    if mention.span:
        return cite(chunk, mention.span, quote=sentences_around(chunk.text, mention.span))
    every = sentences(chunk.text)
    opening = next((sentence for sentence in every if sentence.end > chunk.body), every[0])
    return cite(chunk, Span(opening.start, opening.start), quote=opening)


def fact(chunk: StoredChunk, relation: StoredRelation, head: str, tail: str) -> Fact:
    return Fact(
        head=head,
        relation=relation.relation,
        tail=tail,
        by=relation.by,
        confidence=round(relation.confidence, 3),
        condition=relation.condition or None,
        source=cite(chunk, relation.evidence, quote=relation.evidence),
    )


def facts(store: Store, relations: Sequence[StoredRelation]) -> tuple[Fact, ...]:
    chunks = chunks_by_id(store, [relation.passage for relation in relations])
    name = cache(lambda entity: shown_spelling(store, entity)[0])
    return tuple(fact(chunks[each.passage], each, name(each.head), name(each.tail)) for each in relations)
