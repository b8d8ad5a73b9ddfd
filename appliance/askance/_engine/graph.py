"""The appliance's methods for the knowledge graph."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from askance._engine.core import Part, scope
from askance._graph_values import Conflict, Entity, Extraction, Fact, Named
from askance._kg.conflicts import all_conflicts
from askance._kg.export import write_graph, writer_for
from askance._kg.extract.passage import checked_text, extract_text
from askance._kg.naming import names_holding
from askance._kg.path import find_path
from askance._kg.show import USUAL_PASSAGES, describe, main_entities
from askance._kg.whole import WholeGraph
from askance._maintenance.catch_up import catch_up_graph
from askance._places import StrPath, absolute
from askance._store.library import Store
from askance._text.clean import clean
from askance._values import (
    Listener,
    ignore,
)


class Graph(Part):
    def extract(self, text: str) -> Extraction:
        """The entities and relations of a text. The library plays no part."""
        return extract_text(checked_text(text), self._pack.extractor)

    def entities(
        self,
        name: str,
        *,
        top: int = USUAL_PASSAGES,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[Entity, ...]:
        """What the graph holds on each entity that has this name, from its `top` passages."""
        with self._graph(purpose, on_event) as store:
            return describe(store, name, top)

    def entity_names(
        self,
        holding: str = "",
        *,
        top: int = 50,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[str, ...]:
        """Names for `entities` that hold these words or parts of words, the most mentioned first."""
        with self._graph(purpose, on_event) as store:
            return names_holding(store, holding, top)

    def main_entities(
        self, *, top: int = USUAL_PASSAGES, purpose: str | None = None, on_event: Listener | None = None
    ) -> tuple[Named, ...]:
        """For each type in turn, the `top` entities that have the most facts."""
        with self._graph(purpose, on_event) as store:
            return main_entities(store, top)

    def conflicts(
        self, *, within: Iterable[StrPath] = (), purpose: str | None = None, on_event: Listener | None = None
    ) -> tuple[Conflict, ...]:
        """Where documents that are in force give different values for the same thing, the surest first."""
        with self._graph(purpose, on_event) as store:
            return all_conflicts(store, self._pack.embedder, scope(store, within))

    def path(
        self, start: str, end: str, *, purpose: str | None = None, on_event: Listener | None = None
    ) -> tuple[Fact, ...]:
        """A chain of facts from one entity to another. Empty if none is found."""
        with self._graph(purpose, on_event) as store:
            return find_path(store, start, end)

    def export_graph(
        self,
        output: StrPath | TextIO,
        *,
        form: str | None = None,
        within: Iterable[StrPath] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> int:
        """Writes `json`, `graphml` or `html`, by default as the file's name ends. Counts the entities."""
        writer = writer_for(output, form)
        with self._graph(purpose, on_event) as store:
            graph = WholeGraph(store, ids := scope(store, within))
            write_graph(writer(graph), output)
        file = clean(str(absolute(output))) if isinstance(output, str | os.PathLike) else None
        self._core.record(
            "export", on_event, command="graph export", file=file, count=len(graph.nodes), documents=ids
        )
        return len(graph.nodes)

    @contextmanager
    def _graph(self, purpose: str | None, listener: Listener | None) -> Iterator[Store]:
        """An entity's names and facts are merged from all the documents, so it has all their labels."""
        catch_up_graph(self._library, lambda: self._pack, listener or ignore)
        with self._library.reading() as store:
            self._core.access("graph", purpose).require(store.labels.in_use)
            yield store
