#!/usr/bin/env python3
"""Asks each follow-up of follow_ups.jsonl after its first question, and then the same question in full."""

import argparse
import json
from collections import Counter
from pathlib import Path

from bench import rows_of

from askance import Abstention, Answer, Appliance, Clarification, Outcome, Turn
from askance._text.terms import stems


def said(outcome: Outcome) -> str:
    if isinstance(outcome, Abstention):
        return ""
    return outcome.prompt if isinstance(outcome, Clarification) else outcome.answer


def shown(outcome: Outcome) -> str:
    return outcome.excerpt.text if isinstance(outcome, Abstention) and outcome.excerpt else said(outcome)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", choices=("postgres", "manuals"))
    parser.add_argument("library", type=Path, help="that holds the collection")
    parser.add_argument("--rows", action="store_true", help="print those that fare worse as follow-ups")
    arguments, counts = parser.parse_args(), Counter[str]()
    rows = rows_of(Path(__file__).with_suffix(".jsonl"))
    with Appliance.open(arguments.library) as box:
        for row in (row for row in rows if row["collection"] == arguments.collection):
            first = box.ask(row["first"], cache=False)
            history = [Turn(role="user", text=row["first"]), Turn(role="assistant", text=said(first))]
            outcomes = {
                "follow-up": box.ask(row["follow_up"], history=history),
                "alone": box.ask(row["alone"], cache=False),
            }
            holds = {way: row["answer"].lower() in shown(each).lower() for way, each in outcomes.items()}
            counts["questions"] += 1
            counts["taken as in full"] += stems(outcomes["follow-up"].question) == stems(row["alone"])
            for way, outcome in outcomes.items():
                counts[f"{way} shown"] += holds[way]
                counts[f"{way} {'right' if holds[way] else 'wrong'}"] += isinstance(outcome, Answer)
            if arguments.rows and holds["alone"] > holds["follow-up"]:
                print(row["first"], row["follow_up"], outcomes["follow-up"].question, sep=" | ")
    print(json.dumps(dict(sorted(counts.items()))))


if __name__ == "__main__":
    main()
