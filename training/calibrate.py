#!/usr/bin/env python3
"""Fits the calibration that the standard recipe ships, on the development questions, and prints how it does.

The pack's present calibration steers which answer is offered, so build the pack and run this a second time.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from fetch import SOURCES
from public_data import chance
from questions import OPEN, TWO_HOP, Asked, Folders, opened, synthetic_sources
from second_looks import Doubt, doubt_about

from askance import Appliance
from askance._eval.fit import fit, held_out
from askance._eval.in_force import basis_of
from askance._eval.trials import Rated, Trial, evaluate, run_trial, tallies
from askance._models.calibration import Calibration, Linear
from askance._models.manifest import read_manifest, write_json
from askance._places import pack_folder
from askance._qa.question import parse_question
from askance._qa.request import Request
from askance._qa.risk import DEFAULT_RISK, threshold_for

_MOST = {"doc2dial": 200, "cuad": 140, "epqa": 110, "nq": 240, "covidqa": 100, "squad2": 280, **TWO_HOP}
_MOST_OF_OURS, _MOST_INVENTED = 160, 30
_WITHHELD = 0.25  # of the documents of nq and covidqa, so that some questions have no answer
_UNCOUNTED = {
    "invented": 0.5,
    "hotpotqa": 0.5,
    "2wiki": 0.25,
}  # they shape the weights so much, and not the bound
_SHORT_ANSWERS = ("nq", "covidqa", "squad2", "invented", *TWO_HOP)
_PULL = 8
_OF_ROWS = re.compile("is_row|is_named|row_.*")

Fields = Mapping[str, Sequence[Trial]]


def trials_of(source: str, asked: Sequence[Asked], box: Appliance, doubts: list[Doubt]) -> Iterator[Trial]:
    kept = tuple(each.id for each in box.documents() if source in OPEN and chance(each.id) > _WITHHELD)
    for each in asked:
        is_about_a_collection = source in SOURCES and SOURCES[source]["use"] == "development"
        within = () if is_about_a_collection else each.within or kept
        request = Request(parse_question(each.question), within, each.history)
        with box._core.state(request) as state:
            trial = run_trial(state, each.answers + each.also_right)
            if (deciding := state.trace.deciding) and not any(trial.are_right):
                evidence = deciding.evidence
                if deciding.draft.form in ("cell", "named cell") and evidence.text in each.answers:
                    continue  # the label is the whole row, and says nothing of the cell
                doubts.append(doubt_about(each, evidence, deciding.confidence, state.store))
        if each.source not in _SHORT_ANSWERS:  # labels that are sentences say nothing of a bare value
            if not (trial.options or trial.is_withheld):
                continue  # such as one that was computed from a table
            trial = replace(trial, options=trial.options[-1:], are_right=trial.are_right[-1:])
        is_answerable = trial.is_answerable and (not kept or each.document in kept)
        yield replace(trial, is_answerable=is_answerable, weight=_UNCOUNTED.get(each.source, 1))


def gather(folders: Folders, pack: str, doubts: list[Doubt]) -> dict[str, list[Trial]]:
    fields: dict[str, list[Trial]] = {}
    ours = [name for name, source in SOURCES.items() if source["use"] in ("development", "by document")]
    for source in (*ours, *_MOST, *synthetic_sources("development", folders)):
        print(f"Asking {source}", file=sys.stderr, flush=True)
        with opened(source, folders, pack) as (box, every):
            most = _MOST.get(source, _MOST_OF_OURS if source in SOURCES else _MOST_INVENTED)
            asked = [each for each in every if each.use == "development"][:most]
            fields.setdefault(asked[0].source, []).extend(trials_of(source, asked, box, doubts))
    return fields


def calibrated(fields: Fields, present: Calibration) -> tuple[Calibration, dict[str, list[Rated]]]:
    """Bare values and answers from two passages are few.

    So a value starts as sure as its sentence, and the weights for two passages start from the present ones.
    Those for a quoted row stay as they are, since the table stage leaves only odd questions to a quote.
    """
    of_rows = {
        name: weight * bool(_OF_ROWS.fullmatch(name)) for name, weight in present.passage.weights.items()
    }
    span, passage = Linear(0, {"whole": 1}), Linear(0, of_rows)
    prior = msgspec.structs.replace(present, span=span, passage=passage)
    trials = [
        replace(trial, weight=0) if any(option.features.get("is_row") for option in trial.options) else trial
        for field in fields.values()
        for trial in field
    ]
    every = iter(held_out(trials, prior, _PULL))
    rated = {name: [next(every) for _ in field] for name, field in fields.items()}
    counted = [each for name, field in rated.items() if name not in _UNCOUNTED for each in field]
    fitted = fit(trials, prior, _PULL)
    return msgspec.structs.replace(fitted, tallies=tallies(counted), questions=len(counted)), rated


def report(rated: Mapping[str, Sequence[Rated]], calibration: Calibration) -> None:
    threshold = threshold_for(DEFAULT_RISK, calibration)
    print(f"Threshold {threshold}\n\n| Field | Questions | Accuracy | AUROC | Error | Yield |")
    for name, field in rated.items():
        result = evaluate(field, DEFAULT_RISK, threshold)
        right = (result.at_risk.answered - result.at_risk.wrong) / result.answerable
        figures = (result.accuracy, result.auroc, result.at_risk.error, right)
        print(f"| {name} | {len(field)} | {' | '.join(f'{figure or 0:.2f}' for figure in figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "documents", "libraries", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pack", default="standard")
    parser.add_argument("--doubts", type=Path, help="where to write the apparent errors, for a second look")
    args = parser.parse_args()
    doubts, manifest = list[Doubt](), read_manifest(pack_folder(args.pack))
    fields = gather(Folders(args.data, args.documents, args.libraries), args.pack, doubts)
    calibration, rated = calibrated(fields, manifest.calibration)
    write_json(args.output, msgspec.structs.replace(calibration, basis=basis_of(manifest)))
    if args.doubts:
        args.doubts.write_bytes(msgspec.json.Encoder().encode_lines(doubts))
    report(rated, calibration)


if __name__ == "__main__":
    main()
