"""All that the graph holds on one name, with the words that each mention and fact rests on."""

from collections.abc import Sequence
from functools import cache, partial

from askance._chunk import Span, StoredChunk
from askance._errors import InputError
from askance._facts import StoredMention, StoredRelation
from askance._graph_values import Entity, Fact
from askance._kg.naming import fullest, meanings, shown_name, spellings
from askance._store.library import Store
from askance._text.citations import cite
from askance._text.sentences import sentences, sentences_around
from askance._values import Citation

USUAL_PASSAGES, MOST_PASSAGES = 20, 1000


def describe(store: Store, name: str, passages: int) -> tuple[Entity, ...]:
    if not 1 <= passages <= MOST_PASSAGES:
        raise InputError(f"Cannot draw on {passages} passages.\nAsk for 1 to {MOST_PASSAGES}.")
    return tuple(_entity(store, entity, passages) for entity in meanings(store, name))


def _entity(store: Store, entity: int, limit: int) -> Entity:
    passages = [passage for passage, _ in store.graph.passages_with(entity, limit)]
    mentions = [mention for mention in store.graph.mentions(passages) if mention.entity == entity]
    counts = spellings(mentions, entity)
    name, type_ = fullest(counts)
    rank = {passage: at for at, passage in enumerate(passages)}
    relations = [each for each in store.graph.relations_in(passages) if entity in (each.head, each.tail)]
    relations.sort(key=lambda each: (each.head != entity, rank[each.passage]))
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
        facts=facts(store, relations),
        mentions=tuple(
            cite_mention(chunks[each.passage], each)
            for each in mentions
            if firsts[each.passage, each.name] is each and (each.span or each.passage not in in_text)
        ),
    )


def chunks_by_id(store: Store, passages: Sequence[int]) -> dict[int, StoredChunk]:
    return {chunk.id: chunk for chunk in store.documents.chunks(passages)}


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
        source=cite(chunk, relation.evidence, quote=relation.evidence),
    )


def facts(store: Store, relations: Sequence[StoredRelation]) -> tuple[Fact, ...]:
    chunks = chunks_by_id(store, [relation.passage for relation in relations])
    name = cache(partial(shown_name, store))
    return tuple(fact(chunks[each.passage], each, name(each.head), name(each.tail)) for each in relations)
