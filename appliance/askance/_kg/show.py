"""All that the graph holds on one name."""

from askance._errors import InputError
from askance._graph_values import Entity
from askance._kg.evidence import chunks_by_id, cite_mention, facts
from askance._kg.naming import fullest, meanings, spellings
from askance._store.library import Store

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
