"""One HTML page with a fact sheet for each entity and a drawing of its links. It needs no network."""

import json
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import PurePath

from askance._kg.extract.reading import NOT_THINGS
from askance._kg.whole import Edge, WholeGraph

MOST_LISTED = 3000
MOST_FACTS = 40  # of one entity

_LISTED_LAST = ("section", "item", "name")  # a title, or the key of a row, has many facts and says little
_LONGEST_QUOTE = 400  # characters


def picture(graph: WholeGraph) -> Iterator[str]:
    """Values are listed with their entity, and not drawn."""
    counts: dict[str, float] = defaultdict(float)
    for edge in graph.edges():
        counts[edge.source.id] += 1
        counts[edge.target.id] += 0.5
    things = [node for node in graph.nodes if node.type not in NOT_THINGS and node.id in counts]
    listed = sorted(things, key=lambda node: (node.type in _LISTED_LAST, -counts[node.id]))[:MOST_LISTED]
    places = {node.id: at for at, node in enumerate(listed)}
    facts: list[list[dict[str, object]]] = [[] for _ in places]
    for edge in graph.edges():
        ends = [places.get(node.id) for node in (edge.source, edge.target)]
        for end in ends:
            if end is not None and len(facts[end]) < MOST_FACTS:
                facts[end].append({"ends": ends, **_listed(edge)})
    data = {
        "total": len(things),
        "nodes": [
            {"name": node.name, "type": node.type, "aliases": node.aliases, "facts": own}
            for node, own in zip(listed, facts, strict=True)
        ],
    }
    before, after = (
        files(__package__).joinpath("picture.html").read_text(encoding="utf-8").split("GRAPH_DATA")
    )
    # With no "<" in it, no text can close the script element that holds it.
    yield from (before, json.dumps(data).replace("<", "\\u003c"), after)


def _listed(edge: Edge) -> dict[str, object]:
    fact, source = edge.fact, edge.fact.source
    document = PurePath(source.document)
    name = document.name if document.is_absolute() else source.title or source.document
    place = (name, source.page and f"page {source.page}", source.section, f"by {fact.by}")
    return {
        "triple": (fact.head, fact.relation, fact.tail),
        "condition": fact.condition,
        "quote": source.quote[:_LONGEST_QUOTE] + "…" * (len(source.quote) > _LONGEST_QUOTE),
        "document": source.document,
        "place": " · ".join(part for part in place if part),
    }
