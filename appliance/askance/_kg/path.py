"""The likeliest chain of facts between two entities, by a bounded search from both ends."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askance._errors import InputError
from askance._facts import StoredMention, StoredRelation
from askance._graph_values import Fact
from askance._kg.extract.reading import BY_RULE, NOT_THINGS
from askance._kg.naming import meanings
from askance._kg.show import chunks_by_id, facts
from askance._store.graph import Graph
from askance._store.library import Store
from askance._text.sentences import sentences_around

MOST_STEPS = 6

_MOST_VISITS = 200  # entities, from each end
_MOST_PASSAGES = 300  # of one entity
_HUB = 100  # passages that mention an entity and are about something else
_MERE_MENTION = 2.5  # its cost, where a stated relation costs 1 to 2


class _Step(NamedTuple):
    """A stated relation, or else a mention in a passage that is about `head`."""

    head: int
    tail: int
    ground: StoredRelation | StoredMention


class _Route(NamedTuple):
    cost: float
    steps: tuple[_Step, ...]
    is_open: bool  # False at a date or an amount, which two things share by chance


def find_path(store: Store, start: str, end: str) -> tuple[Fact, ...]:
    starts, ends = meanings(store, start), meanings(store, end)
    if starts[0] == ends[0]:
        raise InputError(f"{start!r} and {end!r} are one entity.\nName two, or use `askance graph show`.")
    starts = [entity for entity in starts if entity != ends[0]]
    ends = [entity for entity in ends if entity not in starts]
    out, back = _routes(store.graph, starts), _routes(store.graph, ends)
    joined = sorted((out[at].cost + back[at].cost, at) for at in out.keys() & back.keys())
    for _, middle in joined:
        is_an_end = not (out[middle].steps and back[middle].steps)
        if is_an_end or (out[middle].is_open and not _is_hub(_passages(store.graph, middle))):
            steps = (*out[middle].steps, *reversed(back[middle].steps))
            return facts(store, [_as_relation(store, step) for step in steps])
    return ()


def _routes(graph: Graph, sources: Sequence[int]) -> dict[int, _Route]:
    """Dijkstra's search, in which going through an entity costs more the more it is mentioned."""
    routes = {source: _Route(0.0, (), True) for source in sources}
    queue, visited = sorted((0.0, source) for source in sources), set[int]()
    while queue and len(visited) < _MOST_VISITS:
        if (entity := heapq.heappop(queue)[1]) in visited:
            continue
        visited.add(entity)
        route, passages = routes[entity], _passages(graph, entity)
        if route.steps and _is_hub(passages):
            continue
        toll = math.log10(len(passages)) if route.steps else 0
        for other, step, cost, is_open in _neighbours(graph, entity, [passage for passage, _ in passages]):
            longer = _Route(route.cost + toll + cost, (*route.steps, step), is_open)
            if other not in routes or longer.cost < routes[other].cost:
                routes[other] = longer
                if is_open and 2 * len(longer.steps) < MOST_STEPS:
                    heapq.heappush(queue, (longer.cost, other))
    return routes


def _neighbours(graph: Graph, entity: int, passages: list[int]) -> Iterator[tuple[int, _Step, float, bool]]:
    mentions = graph.mentions(passages)
    closed = {mention.entity for mention in mentions if mention.type in NOT_THINGS}
    subjects: dict[int, list[int]] = {passage: [] for passage in passages}
    for mention in mentions:
        subjects[mention.passage] += [mention.entity] * mention.is_subject
    steps = [(_Step(r.head, r.tail, r), 2 - r.confidence) for r in graph.relations_in(passages)]
    steps += [
        (_Step(subject, mention.entity, mention), _MERE_MENTION)
        for mention in mentions
        for subject in subjects[mention.passage]
        if mention.span and subject != mention.entity
    ]
    for step, cost in steps:
        if entity in (step.head, step.tail):
            other = step.tail if step.head == entity else step.head
            yield other, step, cost, other not in closed


def _passages(graph: Graph, entity: int) -> list[tuple[int, bool]]:
    return graph.passages_with(entity, _MOST_PASSAGES)


def _is_hub(passages: Sequence[tuple[int, bool]]) -> bool:
    return sum(not is_subject for _, is_subject in passages) >= _HUB


def _as_relation(store: Store, step: _Step) -> StoredRelation:
    if isinstance(ground := step.ground, StoredRelation):
        return ground
    assert ground.span
    text = chunks_by_id(store, [ground.passage])[ground.passage].text
    return StoredRelation(
        passage=ground.passage,
        head=step.head,
        relation="mentions",
        tail=step.tail,
        by="subject",
        evidence=sentences_around(text, ground.span),
        confidence=BY_RULE,
    )
