#!/usr/bin/env python3
"""Asks each question of ambiguous.jsonl, and gives its reply if askance asks back.

`postgres` is the pages of the PostgreSQL manual that follow_ups.py uses. `servers` is the folders borg,
mosquitto and supervisor that training/fetch.py gathers, from which no model learns.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from bench import rows_of
from follow_ups import said, shown

from askance import Appliance, Clarification, Turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", choices=("postgres", "servers"))
    parser.add_argument("library", type=Path, help="that holds the collection")
    parser.add_argument("--rows", action="store_true", help="print what each question got")
    arguments, counts = parser.parse_args(), Counter[str]()
    rows = rows_of(Path(__file__).with_suffix(".jsonl"))
    with Appliance.open(arguments.library) as box:
        for row in (row for row in rows if row["collection"] == arguments.collection):
            first = last = box.ask(row["question"], cache=False)
            counts[first.outcome] += 1
            if isinstance(first, Clarification):
                history = [Turn(role="user", text=row["question"]), Turn(role="assistant", text=first.prompt)]
                last = box.ask(row["reply"], history=history)
                counts["the reply leads to the answer or its excerpt"] += (
                    row["answer"].lower() in shown(last).lower()
                )
            if arguments.rows:
                print(row["question"], first.outcome, repr(said(first)), repr(shown(last)[:90]), sep=" | ")
    print(json.dumps(dict(sorted(counts.items()))))


if __name__ == "__main__":
    main()
