#!/usr/bin/env python3
"""Times adding a long CSV file beside one a tenth as long, and a count over it beside ordinary questions."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from askance import Answer, Appliance

_CITIES = ("Leeds", "Porto", "Ghent", "Turku", "Graz", "Split", "Lille", "Malmo")
_STATES = ("shipped", "pending", "cancelled", "returned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder with documents/ and questions.jsonl")
    parser.add_argument("--rows", type=int, default=100_000)
    args = parser.parse_args()
    questions = [json.loads(line)["question"] for line in (args.cases / "questions.jsonl").open()]
    with tempfile.TemporaryDirectory() as scratch:
        with Appliance.open(Path(scratch, "prose")) as box:
            box.add(args.cases / "documents")
            ordinary = median(box.ask(question, cache=False).ms for question in questions)
        short, _ = _added_and_counted(Path(scratch), args.rows // 10)
        long, counting = _added_and_counted(Path(scratch), args.rows)
    print(f"add: {short:.1f} s, and {long:.1f} s for ten times the rows: {long / short:.1f} times")
    print(f"count: {counting:.0f} ms; a median question: {ordinary:.0f} ms; {counting / ordinary:.1f} times")


def _added_and_counted(scratch: Path, count: int) -> tuple[float, float]:
    """Seconds to add, and the median milliseconds of a count."""
    chance = random.Random(0)
    rows = [
        (f"A{at}", chance.choice(_CITIES), chance.choice(_STATES), f"{chance.uniform(1, 900):.2f}")
        for at in range(count)
    ]
    (file := scratch / f"orders {count}.csv").write_text(
        "Order,City,Status,Amount\n" + "\n".join(map(",".join, rows))
    )
    with Appliance.open(scratch / str(count)) as box:
        began = time.perf_counter()
        box.add(file)
        adding, times = time.perf_counter() - began, []
        for state in _STATES:
            outcome = box.ask(f"How many orders are {state}?", cache=False)
            wanted = f"{sum(row[2] == state for row in rows):,}"
            if not isinstance(outcome, Answer) or outcome.answer != wanted:
                raise SystemExit(f"{wanted} orders are {state}, but the outcome is {outcome}")
            times.append(outcome.ms)
    return adding, median(times)


if __name__ == "__main__":
    main()
