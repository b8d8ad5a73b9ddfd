#!/usr/bin/env python3
"""Adds the regressions for answers that take two passages to a calibration, and prints how they do."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from _datasets import not_withheld
from _hop_fields import INVENTED, libraries_of
from msgspec.structs import replace

from askance._ask.question import parse_question
from askance._ask.risk import DEFAULT_RISK, threshold_for
from askance._models.calibration import Calibration, Linear
from askance._models.manifest import write_json
from askance._quality.fit import fit
from askance._quality.trials import Rated, Trial, run_trial, tally
from askance._values import ignore

# How many questions of each field, and what each weighs.
FIELDS = {
    "hotpotqa": (100, 1.0),
    "2wiki": (130, 0.5),
    "musique": (100, 0.7),
    INVENTED: (12, 0.6),  # of each shelf
    "nq": (450, 1.0),
    "covidqa": (150, 1.0),
}
# These need one passage. Some documents are hidden, since a hop is most tempting where the answer is missing.
_SINGLE_HOP = ("nq", "covidqa")
_FOLDS, _PULL = 5, 2
_UNFITTED = Linear(0, {})


def gather(field: str, data: Path, libraries: Path, pack: str, prior: Calibration) -> Iterator[Trial]:
    count, weight = FIELDS[field]
    trying = replace(prior, stepwise=_UNFITTED, joint=_UNFITTED)
    for box, questions in libraries_of(field, data, libraries, pack):
        within = not_withheld(box) if field in _SINGLE_HOP else ()
        for asked in (each for each in questions[:count] if "comparison" not in each.kind):
            with box._inquiry(within, ignore) as inquiry:
                trial = run_trial(inquiry, parse_question(asked.question), asked.answers, trying)
            yield Trial(trial.is_answerable, trial.attempts, weight)


def with_chains(trials: Sequence[Trial], prior: Calibration) -> Calibration:
    """The other regressions and the tallies stay as they are."""
    options = [option for trial in trials for marked in trial.attempts for option in marked.options]

    def blank(regression: str) -> Linear:
        return Linear(
            0, {name: 0 for each in options if each.regression == regression for name in each.signals}
        )

    fitted = fit(trials, replace(prior, stepwise=blank("stepwise"), joint=blank("joint")), _PULL)
    return replace(prior, stepwise=fitted.stepwise, joint=fitted.joint)


def report(fields: Mapping[str, Sequence[Trial]], prior: Calibration) -> None:
    threshold = threshold_for(DEFAULT_RISK, prior)
    fits = [
        with_chains(
            [t for trials in fields.values() for at, t in enumerate(trials) if at % _FOLDS != fold], prior
        )
        for fold in range(_FOLDS)
    ]
    never = Linear(-99, {})
    print("| Field | Questions | From one passage: answers, wrong | With two, cross-validated |")
    for name, trials in fields.items():
        single = tally([Rated.by(replace(prior, stepwise=never, joint=never), t) for t in trials], threshold)
        both = tally([Rated.by(fits[at % _FOLDS], trial) for at, trial in enumerate(trials)], threshold)
        print(
            f"| {name} | {len(trials)} | {single.answered}, {single.wrong} | {both.answered}, {both.wrong} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("libraries", type=Path, help="a folder to keep their libraries in")
    parser.add_argument("pack", help="an installed pack that has this calibration")
    parser.add_argument("calibration", type=Path, help="the file that fit_calibration.py wrote")
    arguments = parser.parse_args()
    prior, fields = msgspec.json.decode(arguments.calibration.read_bytes(), type=Calibration), {}
    for name in FIELDS:
        print(f"Asking {name}", file=sys.stderr)
        fields[name] = list(gather(name, arguments.data, arguments.libraries, arguments.pack, prior))
    write_json(arguments.calibration, with_chains([t for trials in fields.values() for t in trials], prior))
    report(fields, prior)


if __name__ == "__main__":
    main()
