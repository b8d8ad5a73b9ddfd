"""The whole graph as nodes and edges. The edges are read as they are needed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from askance._graph_values import Fact
from askance._kg.naming import Spelling, fullest
from askance._kg.show import chunks_by_id, fact
from askance._store.library import Store

_BATCH = 500  # passages


@dataclass(frozen=True, kw_only=True)
class Node:
    id: str
    name: str
    type: str
    aliases: tuple[str, ...]
    documents: tuple[str, ...]


@dataclass(frozen=True)
class Edge:
    source: Node
    target: Node
    fact: Fact


class WholeGraph:
    def __init__(self, store: Store, within: Sequence[str]) -> None:
        self._store = store
        self._documents = store.graph.documents_by_passage(within)
        passages = list(self._documents)
        self._batches = [passages[at : at + _BATCH] for at in range(0, len(passages), _BATCH)]
        self._nodes = self._gather()

    @property
    def nodes(self) -> list[Node]:
        return sorted(self._nodes.values(), key=lambda node: (node.name, node.id))

    def edges(self) -> Iterator[Edge]:
        for batch in self._batches:
            chunks = chunks_by_id(self._store, batch)
            relations = self._store.graph.relations_in(batch)
            for relation in sorted(relations, key=lambda each: self._documents[each.passage]):
                head, tail = self._nodes[relation.head], self._nodes[relation.tail]
                yield Edge(head, tail, fact(chunks[relation.passage], relation, head.name, tail.name))

    def _gather(self) -> dict[int, Node]:
        counts: dict[int, Counter[Spelling]] = defaultdict(Counter)
        documents: dict[int, set[str]] = defaultdict(set)
        for batch in self._batches:
            for mention in self._store.graph.mentions(batch):
                counts[mention.entity][mention.name, mention.type] += 1
                documents[mention.entity].add(self._documents[mention.passage])
        nodes = {}
        for entity, spellings in counts.items():
            name, type_ = fullest(spellings)
            nodes[entity] = Node(
                id=f"e{entity:016x}",
                name=name,
                type=type_,
                aliases=tuple(sorted({written for written, _ in spellings} - {name})),
                documents=tuple(sorted(documents[entity])),
            )
        return nodes
