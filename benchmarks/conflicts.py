#!/usr/bin/env python3
"""Adds each collection with the documents of graph/planted, and counts the conflicts that are found.

With --fit, it first fits the regression on the development collections, and tries it on each in turn
without that one. A listed conflict that was not planted counts as false.
"""

import argparse
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench import rows_of

from askance import Appliance, Conflict
from askance._eval.fit import regress
from askance._kg import conflicts
from askance._models.calibration import Linear
from askance._models.manifest import write_json

FOLDER = Path(__file__).with_name("graph")
PLANTED = rows_of(FOLDER / "conflicts.jsonl")

_PULL = 3
_LENIENCY = 1.5  # added to the bias: as much as keeps false conflicts to a fifth in development


def planted_in(conflict: Conflict, collection: str) -> dict[str, Any] | None:
    def gives(value: str, said: str) -> bool:
        short, long = sorted((value, said), key=len)
        return bool(re.search(rf"(?<!\w){re.escape(short)}(?!\w)", long))

    originals = [each for each in conflict.values if FOLDER.name not in Path(each.document).parts[-4:]]
    for row in (row for row in PLANTED if row["collection"] == collection):
        own = [each for each in conflict.values if Path(each.document).name == row["document"]]
        if any(gives(each.value, row["planted"]) and row["planted"] in each.quote for each in own) and any(
            gives(each.value, row["original"]) for each in originals
        ):
            return row
    return None


def figures(listed: dict[str, tuple[Conflict, ...]]) -> dict[str, int]:
    hits = [planted_in(conflict, name) for name, own in listed.items() for conflict in own]
    return {
        "planted": sum(row["collection"] in listed for row in PLANTED),
        "found": len({id(row) for row in hits if row}),
        "listed": len(hits),
        "false": hits.count(None),
    }


def fitted(cases: Iterable[list[tuple[dict[str, float], bool, float]]]) -> Linear:
    every = [case for own in cases for case in own]
    weights = regress(every, Linear(0, dict.fromkeys(every[0][0], 0)), _PULL)
    return Linear(round(weights.bias + _LENIENCY, 4), weights.weights)


def fit(boxes: dict[str, Appliance]) -> None:
    cases, features = {}, {}
    for name, box in boxes.items():
        with box._library.reading() as store:
            comparer, values = conflicts.Comparer(store, box._pack.embedder), conflicts.all_values(store)
            features[name] = comparer.compared(values, values)
        cases[name] = [
            (own, bool(planted_in(conflicts.as_conflict(pair), name)), 1.0)
            for pair, own in features[name].items()
            if conflicts.differ(*pair)
        ]
    listed = {
        name: conflicts.grouped(conflicts.conflicting(own, fitted(v for k, v in cases.items() if k != name)))
        for name, own in features.items()
    }
    print("development", json.dumps(figures(listed)))
    write_json(Path(conflicts.__file__).with_name(conflicts.WEIGHTS), fitted(cases.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="what training/fetch.py gathered")
    parser.add_argument("libraries", type=Path, help="a scratch folder")
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()

    def added(part: str) -> dict[str, Appliance]:
        names = dict.fromkeys(row["collection"] for row in PLANTED if row["set"] == part)
        boxes = {name: Appliance.open(args.libraries / f"{name}-planted") for name in names}
        for name, box in boxes.items():
            box.add(args.documents / name, FOLDER / "planted" / name)
            box.close()
        return boxes

    if args.fit:
        fit(added("development"))
    print("held-out", json.dumps(figures({name: box.conflicts() for name, box in added("held-out").items()})))


if __name__ == "__main__":
    main()
