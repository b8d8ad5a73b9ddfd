"""Stored mentions and relations as public values, each with its document and its words."""

from collections.abc import Sequence
from functools import cache, partial

from askance._chunk import Span, StoredChunk
from askance._facts import StoredMention, StoredRelation
from askance._graph_values import Fact
from askance._kg.naming import shown_name
from askance._store.library import Store
from askance._text.citations import cite
from askance._text.sentences import sentences, sentences_around
from askance._values import Citation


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
