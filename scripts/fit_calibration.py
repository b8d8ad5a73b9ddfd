#!/usr/bin/env python3
"""Fits the calibration that a recipe ships, and prints what each signal adds to it.

It uses the training questions that the adapters have not seen, and invented manuals.
"""

import argparse
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from _datasets import FIELDS, not_withheld, training_questions
from _invented import Inventor

from askance import Appliance
from askance._ask.question import parse_question
from askance._ask.risk import DEFAULT_RISK, error_bound, threshold_for
from askance._models.calibration import Calibration, Linear, Tally
from askance._models.manifest import read_manifest, write_json
from askance._places import pack_folder
from askance._quality.evaluate import evaluate
from askance._quality.fit import fit, held_out
from askance._quality.in_force import basis_of
from askance._quality.labelled import Labelled
from askance._quality.trials import THRESHOLDS, Marked, Rated, Trial, tally
from askance._values import ignore

INVENTED = "invented"

_MOST_UNANSWERABLE = 1 / 3  # of a field's questions
_SHELVES = 10
_INVENTED_WEIGHT = 0.15  # more would pull the regressions away from what suits people's questions
_PULL = 3  # towards zero

_OF_PASSAGES = {
    "reranker": ("reranker", "lead", "is_alone"),
    "wording": ("coverage", "quote_coverage", "phrasing"),
    "kind": ("is_amount", "is_yes_no", "is_row", "is_procedure", "sentences"),
    "critic": ("critic", "critic_against", "critic_lead"),
    "verifier": ("verifier",),
}
_OF_READINGS = {
    "reader": ("margin", "sentence_lead"),
    "agreement": ("agreement", "reading_lead"),
}

Fields = Mapping[str, Sequence[Trial]]


def ask_field(box: Appliance, folder: Path, limit: int | None) -> list[Trial]:
    box.add(folder / "corpus.jsonl.gz")
    kept = not_withheld(box)
    rows = training_questions(folder, "calibration")[:limit]
    labelled = [
        Labelled(parse_question(row["question"]), tuple(row["answers"]), tuple(row.get("context") or kept))
        for row in rows
    ]
    return [
        replace(trial, is_answerable=trial.is_answerable and bool(set(row["evidence"]) & set(asked.within)))
        for trial, row, asked in zip(box._trials(labelled, ignore), rows, labelled, strict=True)
    ]


def ask_invented(libraries: Path, pack: str) -> Iterator[Trial]:
    inventor = Inventor("calibration", seed=2)
    for number in range(_SHELVES):
        shelf = inventor.shelf()
        with Appliance.open(libraries / f"shelf-{number}", pack=pack) as box:
            box.add(folder := shelf.write(libraries / f"shelf-{number}-files"))
            labelled = [Labelled(parse_question(asked.question), asked.answers) for asked in shelf.questions]
            # The notes again, as if they were all that the library held.
            notes = tuple(str(folder / name) for name in shelf.files if name.startswith("note"))
            labelled += [replace(each, within=notes) for each in labelled[-shelf.about_notes :]]
            yield from box._trials(labelled, ignore)


def balanced(trials: Sequence[Trial]) -> list[Trial]:
    answerable = [trial for trial in trials if trial.is_answerable]
    room = round(len(answerable) * _MOST_UNANSWERABLE / (1 - _MOST_UNANSWERABLE))
    return answerable + [trial for trial in trials if not trial.is_answerable][:room]


def blank(without: Collection[str] = ()) -> Calibration:
    def zeros(*tables: Mapping[str, Sequence[str]]) -> Linear:
        groups = (names for table in tables for group, names in table.items() if group not in without)
        signals = [name for names in groups for name in names]
        return Linear(0, dict.fromkeys([*signals, "is_narrow", *(f"narrow_{name}" for name in signals)], 0))

    read = zeros(_OF_PASSAGES, _OF_READINGS)
    return Calibration(span=read, sentence=read, cell=zeros(_OF_PASSAGES), passage=zeros(_OF_PASSAGES))


def calibrated(fields: Fields, prior: Calibration) -> tuple[Calibration, dict[str, list[Rated]]]:
    """The bound must hold in each field of people's questions. Invented ones only shape the weights."""
    trials = [trial for field in fields.values() for trial in field]
    every = iter(held_out(trials, prior, _PULL))
    rated = {name: [next(every) for _ in field] for name, field in fields.items()}
    real = [field for name, field in rated.items() if name != INVENTED]
    worst = tuple(max((tally(field, threshold) for field in real), key=_bound) for threshold in THRESHOLDS)
    fitted = fit(trials, prior, _PULL)
    return msgspec.structs.replace(fitted, tallies=worst, questions=sum(map(len, real))), rated


def _bound(counted: Tally) -> float:
    return error_bound(counted.wrong, counted.answered)


def outcome(rated: Sequence[Rated], threshold: float) -> str:
    counted, answerable = tally(rated, threshold), sum(each.trial.is_answerable for each in rated)
    right = counted.answered - counted.wrong
    return f"{counted.wrong / max(counted.answered, 1):.3f}, {right / answerable:.2f}"


def variants(fields: Fields) -> Iterator[tuple[str, Fields, Calibration]]:
    yield "nothing", fields, blank()
    for group in {**_OF_PASSAGES, **_OF_READINGS}:
        yield group, fields, blank([group])
    for name, attempts, options in (("sentence fallback", None, 1), ("wider search", 1, None)):
        cut = {
            field: [
                replace(
                    t,
                    attempts=[
                        Marked(m.options[:options], m.are_right[:options]) for m in t.attempts[:attempts]
                    ],
                )
                for t in trials
            ]
            for field, trials in fields.items()
        }
        yield name, cut, blank()


def report(fields: Fields) -> None:
    print(f"Questions: { {name: len(trials) for name, trials in fields.items()} }")
    print(f"\n| Left out | AUROC | Threshold | {' | '.join(fields)} |  (error, yield)")
    for name, variant, prior in variants(fields):
        calibration, rated = calibrated(variant, prior)
        threshold = threshold_for(DEFAULT_RISK, calibration)
        ranking = evaluate([each for field in rated.values() for each in field], DEFAULT_RISK, 1).auroc
        cells = " | ".join(outcome(field, threshold) for field in rated.values())
        print(f"| {name} | {ranking:.3f} | {threshold} | {cells} |")
    print("\n| Field left out | Error, yield on it |")
    for name, trials in fields.items():
        calibration, _ = calibrated({other: fields[other] for other in fields if other != name}, blank())
        unseen = [Rated.by(calibration, trial) for trial in trials]
        print(f"| {name} | {outcome(unseen, threshold_for(DEFAULT_RISK, calibration))} |")


def gather(data: Path, libraries: Path, pack: str, limit: int | None) -> dict[str, list[Trial]]:
    fields = {}
    for name in FIELDS:
        print(f"Asking {name}", file=sys.stderr)
        with Appliance.open(libraries / name, pack=pack) as box:
            fields[name] = ask_field(box, data / name, limit)
    return {**fields, INVENTED: [replace(t, weight=_INVENTED_WEIGHT) for t in ask_invented(libraries, pack)]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder with {', '.join(FIELDS)}")
    parser.add_argument("libraries", type=Path, help="a folder to keep their libraries in")
    parser.add_argument("pack", help="an installed pack")
    parser.add_argument("output", type=Path, help="the calibration file for its recipe")
    parser.add_argument("--limit", type=int, help="questions from each field")
    arguments = parser.parse_args()
    asked = gather(arguments.data, arguments.libraries, arguments.pack, arguments.limit)
    fields = {name: balanced(trials) for name, trials in asked.items()}
    basis = basis_of(read_manifest(pack_folder(arguments.pack)))
    write_json(arguments.output, msgspec.structs.replace(calibrated(fields, blank())[0], basis=basis))
    report(fields)


if __name__ == "__main__":
    main()
