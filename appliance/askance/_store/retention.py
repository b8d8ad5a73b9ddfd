"""Which of the journal's records may go, by the policy's limits."""

import sqlite3
from datetime import datetime, timedelta

from sqlite_utils import Database

from askance._store import chain
from askance._store.chain import Kind, moment

_KEPT_OF_THE_LIMIT = 0.9  # so that records expire in batches, each with one record of its own
_LONGEST_GAP = timedelta(days=4)  # between two records; more may be a jump of the clock, and counts as this


def expire(db: Database, most: int | None, days: int | None) -> None:
    """Drops the oldest records, but none that counts against the day's budget, and no open loss."""
    oldest = db.execute("SELECT id, json_extract(body, '$.time') FROM entries LIMIT 1").fetchone()
    if not oldest:
        return
    last, through = chain.head(db).id, 0
    if most and last - oldest[0] >= most:
        through = last - int(_KEPT_OF_THE_LIMIT * most)
    if days and oldest[1] < moment(days_ago=days) and _is_a_new_day(db):
        through = max(through, min(_first_since(db, days, last + 1) - 1, _surely_older(db, days)))
    if through and (through := min(through, _first_to_keep(db, last + 1) - 1)) >= oldest[0]:
        (its_hash,) = db.execute("SELECT hash FROM entries WHERE id = ?", [through]).fetchone() or [""]
        chain.append(db, "expiry", {"through": through, "its_hash": its_hash})
        db.execute("DELETE FROM entries WHERE id <= ?", [through])


def _first_to_keep(db: Database, otherwise: int) -> int:
    return min(
        _first_since(db, 1, otherwise, "request"),
        _first_since(db, 1, otherwise, "loss"),
        chain.open_loss(db) or otherwise,
    )


def _first_since(db: Database, days: int, otherwise: int, kind: Kind | None = None) -> int:
    sql = "SELECT min(id) FROM entries WHERE kind = coalesce(?, kind) AND json_extract(body, '$.time') >= ?"
    return int(db.execute(sql, [kind, moment(days_ago=days)]).fetchone()[0] or otherwise)


def _is_a_new_day(db: Database) -> bool:
    sql = (
        "SELECT date(json_extract(body, '$.time')) FROM entries WHERE kind = 'entry' ORDER BY id DESC LIMIT 2"
    )
    days = db.execute(sql).fetchall()
    return len(set(days)) == len(days)


def _surely_older(db: Database, days: int) -> int:
    """The latest record that is so old even if the clock has jumped, going by the records since."""
    age, later = timedelta(), None
    for id_, time in db.execute("SELECT id, json_extract(body, '$.time') FROM entries ORDER BY id DESC"):
        try:
            then = datetime.fromisoformat(time)
            age += max(-_LONGEST_GAP, min((later or then) - then, _LONGEST_GAP))
        except (TypeError, ValueError):
            raise sqlite3.DatabaseError(f"record {id_} has been altered") from None
        if age > timedelta(days=days) + _LONGEST_GAP:
            return int(id_)
        later = then
    return 0
