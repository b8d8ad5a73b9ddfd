"""Stored mentions and relations as public values, each with its document and its words."""

from collections.abc import Sequence
from functools import cache, partial

from askance._chunk import Span, StoredChunk
from askance._facts import StoredMention, StoredRelation
from askance._graph.naming import shown_name
from askance._graph_values import Fact
from askance._language.sentences import sentences, sentences_around
from askance._store.library import Store
from askance._values import Citation


def chunks_by_id(store: Store, passages: Sequence[int]) -> dict[int, StoredChunk]:
    return {chunk.id: chunk for chunk in store.documents.chunks(passages)}


def cite_mention(chunk: StoredChunk, mention: StoredMention) -> Citation:
    """Where only a title or heading has the name, the passage's opening stands for it."""
    if mention.span:
        return _citation(chunk, sentences_around(chunk.text, mention.span), mention.span)
    every = sentences(chunk.text)
    opening = next((sentence for sentence in every if sentence.end > chunk.body), every[0])
    return _citation(chunk, opening, Span(opening.start, opening.start))


def fact(chunk: StoredChunk, relation: StoredRelation, head: str, tail: str) -> Fact:
    return Fact(
        head=head,
        relation=relation.relation,
        tail=tail,
        by=relation.by,
        confidence=round(relation.confidence, 3),
        source=_citation(chunk, relation.evidence, relation.evidence),
    )


def facts(store: Store, relations: Sequence[StoredRelation]) -> tuple[Fact, ...]:
    chunks = chunks_by_id(store, [relation.passage for relation in relations])
    name = cache(partial(shown_name, store))
    return tuple(fact(chunks[each.passage], each, name(each.head), name(each.tail)) for each in relations)


def _citation(chunk: StoredChunk, quote: Span, core: Span) -> Citation:
    return Citation(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        page_label=chunk.page_label,
        section=chunk.section,
        quote=quote.of(chunk.text),
        span=(core.start - quote.start, core.end - quote.start),
    )
