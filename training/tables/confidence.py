#!/usr/bin/env python3
"""Fits the confidence of a table's answer, and its thresholds, on the tables that training held out."""

import argparse
from collections import Counter
from collections.abc import Container
from pathlib import Path

from examples import Example, gather, is_right

from askance._eval.fit import regress
from askance._models.calibration import Linear, TableCalibration, Tally
from askance._models.manifest import write_json
from askance._qa.confidence import sigmoid
from askance._qa.risk import DEFAULT_RISK, threshold_for
from askance._tables.ranker import CALIBRATION, rank
from askance._tables.working import objection_to

_PULL = 3.0
_PEOPLES_OWN = ("wtq", "tatqa")  # the written questions are easier, and would loosen the thresholds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    examples = [each for each in gather(parser.parse_args().data) if each.is_held_out]
    trials = [(each.source, options) for each in examples if (options := _options(each))]
    cases = [(features, is_correct, 1.0) for _, options in trials for features, is_correct in options]
    answer = regress(cases, Linear(0, dict.fromkeys(cases[0][0], 0.0)), _PULL)
    rated = [
        (source, [(sigmoid(answer(f)), is_correct) for f, is_correct in options])
        for source, options in trials
    ]

    def given(threshold: float, sources: Container[str]) -> list[bool]:
        sure = (
            [ok for chance, ok in options if chance >= threshold]
            for source, options in rated
            if source in sources
        )
        return [each[0] for each in sure if each]

    answered = {percent / 100: given(percent / 100, _PEOPLES_OWN) for percent in range(99, 29, -1)}
    tallies = tuple(Tally(threshold, len(each), each.count(False)) for threshold, each in answered.items())
    write_json(CALIBRATION, calibration := TableCalibration(answer, tallies))

    print(f"At a threshold of {(threshold := threshold_for(DEFAULT_RISK, calibration))}:")
    for source, asked in sorted(Counter(each.source for each in examples).items()):
        answers = given(threshold, [source])
        print(f"{source}: {answers.count(True)} right and {answers.count(False)} wrong, of {asked}")


def _options(example: Example) -> list[tuple[dict[str, float], bool]]:
    if not (table := example.table):
        return []
    ranking = rank(example.question, table, is_pointed_at=example.is_pointed_at)
    return [
        (ranking.features(each), any(is_right(part.result, example) for part in (each, each.also) if part))
        for each in ranking.options
        if not objection_to(each, ranking.unfound, example.question, "")
    ]


if __name__ == "__main__":
    main()
