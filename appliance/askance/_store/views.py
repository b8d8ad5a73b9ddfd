"""The part of a library that a reader with only some of its labels may see."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from itertools import islice

from sqlite_utils import Database

from askance._facts import StoredMention
from askance._store.graph import Graph
from askance._store.sql import LISTED, listed
from askance._text.name_keys import name_key

_MOST_LOOKED_AT = 5000  # passages of one entity
_WITNESSES = 100  # passages that may vouch for a name
_WITH_ONLY = f"stamp NOT IN (SELECT stamp FROM main.documents WHERE label_of(file, label) NOT IN {LISTED})"
_OF_A_SEEN_PASSAGE = "EXISTS (SELECT 1 FROM temp.passages WHERE id = passage)"
# SQLite looks a name up in `temp` first, so these stand in for the tables in every query.
# The plus keeps it from going through all that is seen in order to find a few rows.
_LIMITED = {
    "documents": "* FROM main.documents WHERE +key IN seen",
    "passages": "* FROM main.passages WHERE +document IN seen",
    "tables": "* FROM main.tables WHERE +document IN seen",
    "mentions": f"rowid AS rowid, * FROM main.mentions WHERE {_OF_A_SEEN_PASSAGE}",
    "relations": f"rowid AS rowid, * FROM main.relations WHERE {_OF_A_SEEN_PASSAGE}",
    "aliases": f"* FROM main.aliases WHERE {_OF_A_SEEN_PASSAGE}",
}


class Views:
    def __init__(self, db: Database) -> None:
        self._db = db

    def documents(self, labels: Set[str]) -> list[str]:
        """Those with one of these labels, and no copy that has another."""
        sql = f"SELECT id FROM documents WHERE {_WITH_ONLY} ORDER BY id"
        return [id_ for (id_,) in self._db.execute(sql, [listed(labels)])]

    def limit_to(self, labels: Set[str]) -> None:
        """From now on, this connection finds no other documents, and no passage or fact of theirs."""
        self._db.execute("CREATE TEMP TABLE seen (key INTEGER PRIMARY KEY)")
        sql = f"INSERT INTO seen SELECT key FROM main.documents WHERE {_WITH_ONLY}"
        self._db.execute(sql, [listed(labels)])
        for name, rows in _LIMITED.items():
            self._db.execute(f"CREATE TEMP VIEW {name} AS SELECT {rows}")

    def graph(self, documents: Sequence[str], is_open: Callable[[int], bool]) -> "GraphView":
        return GraphView(self._db, documents, is_open)


class GraphView(Graph):
    """Entities have only the names and the facts that open passages give them. No `documents` means all."""

    def __init__(self, db: Database, documents: Sequence[str], is_open: Callable[[int], bool]) -> None:
        super().__init__(db)
        self._documents, self._is_open = documents, cache(is_open)
        self.named_in: dict[str, StoredMention] = {}  # where each name was first seen
        self.people: set[str] = set()

    def passages_with(self, entity: int, limit: int, within: Sequence[str] = ()) -> list[tuple[int, bool]]:
        found = super().passages_with(entity, _MOST_LOOKED_AT, within or self._documents)
        return list(islice((each for each in found if self._is_open(each[0])), limit))

    def passages_stating(self, entity: int, limit: int) -> list[int]:
        open_ = dict(self.passages_with(entity, _MOST_LOOKED_AT))
        return [each for each in super().passages_stating(entity, _MOST_LOOKED_AT) if each in open_][:limit]

    def mentions(self, passages: Sequence[int]) -> list[StoredMention]:
        for mention in (mentions := super().mentions(passages)):
            self.named_in.setdefault(mention.name, mention)
            self.people |= {mention.name} if mention.type == "person" else set()
        return mentions

    def entities_named(self, names: Iterable[str]) -> dict[str, list[int]]:
        found = {
            name: [entity for entity in entities if self._is_called(entity, name)]
            for name, entities in super().entities_named(names).items()
        }
        return {name: entities for name, entities in found.items() if entities}

    def names_with(self, pieces: Sequence[str]) -> list[str]:
        return []

    def _is_called(self, entity: int, name: str) -> bool:
        """An alias that only a closed passage gives must not lead to it."""
        asked = set(name_key(name).split())
        mentions = self.mentions([passage for passage, _ in self.passages_with(entity, _WITNESSES)])
        return any(each.entity == entity and asked <= set(name_key(each.name).split()) for each in mentions)
