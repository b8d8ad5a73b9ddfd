"""One HTML page that draws the best-connected part of the graph, and needs no network."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import PurePath

from askance._kg.extract.reading import NOT_THINGS
from askance._kg.whole import Edge, Node, WholeGraph

MOST_DRAWN = 300
MOST_FACTS = 40  # of one entity

_COMPANIONS = 3
_LONGEST_QUOTE = 400  # characters


def picture(graph: WholeGraph) -> Iterator[str]:
    """Dates and amounts are listed with their entity, and not drawn."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for edge in graph.edges():
        if _joins_things(edge):
            neighbours[edge.source.id].add(edge.target.id)
            neighbours[edge.target.id].add(edge.source.id)
    things = [node for node in graph.nodes if node.type not in NOT_THINGS]
    ranked = sorted(things, key=lambda node: (-len(neighbours[node.id]), -len(node.documents)))
    # Entities with no line would bury the others, unless there are few.
    drawn = [node for node in ranked if neighbours[node.id] or len(things) <= MOST_DRAWN] or ranked
    drawn = _with_company(drawn, neighbours)
    places = {node.id: at for at, node in enumerate(drawn)}
    facts: list[list[dict[str, object]]] = [[] for _ in places]
    lines: dict[tuple[int, int], str] = {}
    for edge in graph.edges():
        ends = [places[node.id] for node in (edge.source, edge.target) if node.id in places]
        if len(ends) == 2:
            lines.setdefault((ends[0], ends[1]), edge.fact.relation)
        for end in ends:
            if len(facts[end]) < MOST_FACTS:
                facts[end].append(_listed(edge))
    data = {
        "total": len(things),
        "nodes": [
            {"name": node.name, "type": node.type, "aliases": node.aliases, "facts": listed}
            for node, listed in zip(drawn, facts, strict=True)
        ],
        "lines": [[*ends, relation] for ends, relation in lines.items()],
    }
    before, after = (
        files(__package__).joinpath("picture.html").read_text(encoding="utf-8").split("GRAPH_DATA")
    )
    # With no "<" in it, no text can close the script element that holds it.
    yield from (before, json.dumps(data).replace("<", "\\u003c"), after)


def _with_company(ranked: Sequence[Node], neighbours: Mapping[str, set[str]]) -> list[Node]:
    """The best that fit, each with its best neighbours, so that none is cut off from all its lines."""
    ranks = {node.id: at for at, node in enumerate(ranked)}
    chosen: set[int] = set()
    for at, node in enumerate(ranked):
        wider = chosen | {at, *sorted(ranks[other] for other in neighbours[node.id])[:_COMPANIONS]}
        if len(wider) > MOST_DRAWN:
            break
        chosen = wider
    return [ranked[at] for at in sorted(chosen)]


def _joins_things(edge: Edge) -> bool:
    return edge.source.type not in NOT_THINGS and edge.target.type not in NOT_THINGS


def _listed(edge: Edge) -> dict[str, object]:
    fact, source = edge.fact, edge.fact.source
    document = PurePath(source.document)
    name = document.name if document.is_absolute() else source.title or source.document
    place = (name, source.page and f"page {source.page}", source.section, f"by {fact.by}")
    return {
        "triple": (fact.head, fact.relation, fact.tail),
        "quote": source.quote[:_LONGEST_QUOTE] + "…" * (len(source.quote) > _LONGEST_QUOTE),
        "document": source.document,
        "place": " · ".join(part for part in place if part),
    }
