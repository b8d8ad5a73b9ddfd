"""Which names are one entity. Worked out when reading, so it never depends on the order of adding."""

from collections.abc import Iterable

from sqlite_utils import Database

from askance._store.sql import LISTED, listed

_IS_SUBJECT = "EXISTS (SELECT 1 FROM mentions WHERE entity = pair.{} AND is_subject = 1)"
_CLAIMANT = "(SELECT {}(entity) FROM aliases WHERE name = pair.name AND merges = 1)"
# An alias merges unless two entities claim it, or each side has a passage that is about it.
_PAIRS = f"""
    SELECT name, entity FROM (
        SELECT name, entity FROM aliases WHERE merges = 1 AND name IN {LISTED}
        UNION SELECT name, entity FROM aliases WHERE merges AND entity IN {LISTED}
    ) pair
    WHERE {_CLAIMANT.format("min")} = {_CLAIMANT.format("max")}
      AND NOT ({_IS_SUBJECT.format("name")} AND {_IS_SUBJECT.format("entity")})
"""


class Merges:
    """Remembers what it has found, so it is for one snapshot."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._groups: dict[int, frozenset[int]] = {}

    def members(self, entity: int) -> frozenset[int]:
        self._explore([entity])
        return self._groups[entity]

    def leaders(self, ids: Iterable[int]) -> dict[int, int]:
        """For each id, the one that stands for its group."""
        self._explore(wanted := dict.fromkeys(ids))
        return {id_: min(self._groups[id_]) for id_ in wanted}

    def _explore(self, ids: Iterable[int]) -> None:
        groups = self._groups
        new = {id_ for id_ in ids if id_ not in groups}
        while new:
            groups.update({id_: frozenset([id_]) for id_ in new if id_ not in groups})
            pairs = self._db.execute(_PAIRS, [listed(new)] * 2).fetchall()
            new = {id_ for pair in pairs for id_ in pair if id_ not in groups}
            for pair in pairs:
                joined = frozenset(member for id_ in pair for member in groups.get(id_, [id_]))
                groups.update(dict.fromkeys(joined, joined))
