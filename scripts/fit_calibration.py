#!/usr/bin/env python3
"""Fits a pack's calibration: which span to choose, and how likely it is to be right.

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
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askance import Appliance
from askance._ask.choose import Option, Signals, ranked
from askance._ask.draft import Draft
from askance._ask.gate import answer_signals, passage_signals
from askance._ask.question import parse_question
from askance._ask.rerank import DEPTH
from askance._ask.retrieve import Retrieved
from askance._ask.shape import Shaper
from askance._models.manifest import Calibration, Linear, write_json
from askance._values import ignore

_WITHHELD = 4  # one document in this many is hidden, so that some questions have no answer
_STEPS = 3000
_SHRINKAGE = 1e-3


@dataclass(frozen=True)
class Example:
    answers: list[str]
    evidence: list[str]
    found: Retrieved
    options: list[Option]
    shaper: Shaper

    def draft(self, choice: Linear) -> Draft:
        return self.shaper.shape(self.found.candidates, ranked(self.options, choice))


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def seeded_order(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"calibration {name}".encode()).digest()[:4])


def gather(box: Appliance, folder: Path, limit: int) -> list[Example]:
    box.add(folder / "corpus.jsonl.gz")
    kept = [document.id for document in box.documents() if seeded_order(document.id) % _WITHHELD]
    questions = sorted(rows_of(folder / "questions-train.jsonl.gz"), key=lambda row: seeded_order(row["id"]))
    examples = []
    for row in questions[:limit]:
        with box._inquiry(parse_question(row["question"]), row.get("context") or kept, ignore) as inquiry:
            found = inquiry.find(DEPTH)
            # Only answers that grow from a span are fitted, so the rest of a list is never needed.
            shaper = Shaper(found.question, found.wording, inquiry.pack.reranker, lambda chunk: [chunk])
            if options := inquiry.read(found):
                examples.append(Example(row["answers"], row["evidence"], found, options, shaper))
    print(f"{folder.name}: {len(examples)} questions", file=sys.stderr)
    return examples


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


def fit(rows: Sequence[Signals], slope: Callable[[np.ndarray], np.ndarray]) -> Linear:
    """Gradient ascent with momentum. `slope` is the objective's derivative by each row's score."""
    names = sorted({name for row in rows for name in row})
    raw = np.array([[row.get(name, 0) for name in names] for row in rows])
    centre, spread = raw.mean(axis=0), raw.std(axis=0).clip(min=0.25)
    matrix = np.column_stack([(raw - centre) / spread, np.ones(len(rows))])
    weights = velocity = np.zeros(len(names) + 1)
    for _ in range(_STEPS):
        velocity = 0.9 * velocity + matrix.T @ slope(matrix @ weights) - _SHRINKAGE * weights
        weights = weights + 0.1 * velocity
    unscaled = weights[:-1] / spread
    bias = round(float(weights[-1] - unscaled @ centre), 4)
    return Linear(bias, dict(zip(names, unscaled.round(4).tolist(), strict=True)))


def fit_choice(examples: Sequence[Example]) -> Linear:
    """Maximises the F1 to be expected from a softmax over each question's spans."""
    gains = np.array(
        [f1(option.reading.text, example.answers) for example in examples for option in example.options]
    )
    question = np.repeat(np.arange(len(examples)), [len(example.options) for example in examples])

    def slope(scores: np.ndarray) -> np.ndarray:
        chances = np.exp(scores)
        chances /= np.bincount(question, chances)[question]
        advantage: np.ndarray = gains - np.bincount(question, chances * gains)[question]
        return np.asarray(chances * advantage / len(examples))

    return Linear(
        0, fit([option.signals for example in examples for option in example.options], slope).weights
    )


def fit_odds(cases: Sequence[tuple[Signals, bool]]) -> Linear:
    labels = np.array([label for _, label in cases])
    return fit(
        [signals for signals, _ in cases], lambda scores: (labels - 1 / (1 + np.exp(-scores))) / len(cases)
    )


def calibrate(examples: Sequence[Example]) -> Calibration:
    choice = fit_choice(examples)
    spans, passages = [], []
    for example in examples:
        wording, candidates = example.found.wording, example.found.candidates
        if (draft := example.draft(choice)).option:
            spans.append(
                (answer_signals(wording, draft, candidates), is_correct(draft.text, example.answers))
            )
        is_evidence = candidates[0].chunk.document in example.evidence
        passages.append((passage_signals(wording, candidates[0], candidates), is_evidence))
    return Calibration(choice, fit_odds(spans), fit_odds(passages))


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
    with tempfile.TemporaryDirectory() as scratch:
        folders = [(arguments.keep or Path(scratch)) / data.name for data in arguments.data]
        boxes = [Appliance.open(folder, pack=arguments.pack) for folder in folders]
        gathered = [
            gather(box, data, arguments.limit) for box, data in zip(boxes, arguments.data, strict=True)
        ]
        write_json(arguments.output, calibrate([example for examples in gathered for example in examples]))


if __name__ == "__main__":
    main()
