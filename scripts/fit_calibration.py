#!/usr/bin/env python3
"""Fits a pack's calibration: how likely a span is to be right, and a passage to be the evidence.

Each DATA folder holds `corpus.jsonl.gz` (id, title, text) and `questions-train.jsonl.gz`
(id, question, answers, evidence, and optionally context: the documents to look within).
"""

import argparse
import gzip
import hashlib
import json
import string
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from askance import Appliance
from askance._ask.gate import Signals, passage_signals, span_signals
from askance._ask.rerank import DEPTH
from askance._models.manifest import Calibration, Linear, write_json

_WITHHELD = 4  # one document in this many is hidden, so that some questions have no answer
_NEWTON_STEPS = 25
_SHRINKAGE = 0.1

Case = tuple[Signals, bool]


@dataclass
class Cases:
    spans: list[Case] = field(default_factory=list)
    passages: list[Case] = field(default_factory=list)


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def seeded_order(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"calibration {name}".encode()).digest()[:4])


def gather(box: Appliance, folder: Path, limit: int, cases: Cases) -> None:
    box.add(folder / "corpus.jsonl.gz")
    kept = [document.id for document in box.documents() if seeded_order(document.id) % _WITHHELD]
    questions = sorted(rows_of(folder / "questions-train.jsonl.gz"), key=lambda row: seeded_order(row["id"]))
    for row in questions[:limit]:
        with box._inquiry(row["question"], row.get("context") or kept, None) as inquiry:
            found = inquiry.find(DEPTH)
            readings = inquiry.read(found)
            draft = inquiry.shape(found, readings[0])
        cases.passages.append(
            (passage_signals(found, draft), draft.candidate.chunk.document in row["evidence"])
        )
        if draft.is_read:
            cases.spans.append((span_signals(found, readings, draft), is_correct(draft.text, row["answers"])))
    print(f"{folder.name}: {len(questions[:limit])} questions", file=sys.stderr)


def scored_words(text: str) -> list[str]:
    unpunctuated = "".join(character for character in text.lower() if character not in string.punctuation)
    return [word for word in unpunctuated.split() if word not in {"a", "an", "the"}]


def f1(text: str, answers: Sequence[str]) -> float:
    ours = Counter(scored_words(text))
    bags = (Counter(scored_words(answer)) for answer in answers)
    return max((2 * (ours & bag).total() / max(ours.total() + bag.total(), 1) for bag in bags), default=0)


def is_correct(text: str, answers: Sequence[str]) -> bool:
    """Half of its words agree with a gold answer, or it is 50 words at most and contains one."""
    spaced, *golds = (f" {' '.join(scored_words(each))} " for each in (text, *answers))
    return f1(text, answers) >= 0.5 or (
        len(text.split()) <= 50 and any(g.strip() and g in spaced for g in golds)
    )


def fit(cases: Sequence[Case]) -> Linear:
    """Logistic regression by Newton's method."""
    names = list(cases[0][0])
    matrix = np.array([[1, *signals.values()] for signals, _ in cases])
    labels = np.array([label for _, label in cases])
    weights = np.zeros(matrix.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-matrix @ weights))
        curvature = (matrix.T * chances * (1 - chances)) @ matrix + _SHRINKAGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, matrix.T @ (labels - chances) - _SHRINKAGE * weights)
    bias, *rest = weights.round(4).tolist()
    return Linear(bias, dict(zip(names, rest, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pack", help="an installed pack")
    parser.add_argument("output", type=Path, help="the calibration file for its recipe")
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA")
    parser.add_argument("--limit", type=int, default=700, help="questions from each folder (default: 700)")
    parser.add_argument("--keep", type=Path, help="keep the libraries in this folder, to reuse them")
    arguments = parser.parse_args()
    cases = Cases()
    with tempfile.TemporaryDirectory() as scratch:
        for data in arguments.data:
            with Appliance.open((arguments.keep or Path(scratch)) / data.name, pack=arguments.pack) as box:
                gather(box, data, arguments.limit, cases)
    write_json(arguments.output, Calibration(span=fit(cases.spans), passage=fit(cases.passages)))


if __name__ == "__main__":
    main()
