"""Ranks the reader's spans with a fitted linear model, which also weighs what the reader cannot see."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from askance._ask.question import Question
from askance._ask.read import Reading
from askance._ask.wording import Wording
from askance._language.sentences import sentences_around
from askance._language.terms import words
from askance._models.manifest import Linear

Signals = dict[str, float]

_NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|\w+teen|\w+ty)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Option:
    reading: Reading
    signals: Signals


def options(question: Question, wording: Wording, readings: Sequence[Reading]) -> list[Option]:
    bags = [Counter(words(reading.text)) for reading in readings]
    best_merit = max((reading.candidate.merit for reading in readings), default=0)
    described = []
    for reading, bag in zip(readings, bags, strict=True):
        votes = [
            (other, other.share * _overlap(bag, theirs)) for other, theirs in zip(readings, bags, strict=True)
        ]
        signals = {
            "margin": reading.margin,
            "share": math.log(max(reading.share, 1e-9)),
            "merit_behind": best_merit - reading.candidate.merit,
            # The overlap to be expected with the true answer, if the reader's probabilities are right.
            "consensus": sum(vote for other, vote in votes if other.candidate is reading.candidate),
            "corroboration": sum(vote for other, vote in votes if other.candidate is not reading.candidate),
        }
        described.append(Option(reading, signals | _fit(question, wording, reading)))
    return described


def ranked(described: Sequence[Option], choice: Linear) -> list[Option]:
    return sorted(described, key=lambda option: -choice(option.signals))


def _fit(question: Question, wording: Wording, reading: Reading) -> Signals:
    """How the span suits the question, by its form and surroundings."""
    text, span = reading.candidate.chunk.text, reading.span
    sentence = sentences_around(text, span)
    return {
        f"length_{question.kind}": math.log(len(reading.text.split())),
        "echo": wording.echo(reading.text),
        "sentence_coverage": wording.coverage(sentence.of(text)),
        "sentence_phrasing": wording.phrasing(sentence.of(text)),
        "ends_sentence": float(not words(text[span.end : sentence.end])),
        "lacks_number": float(question.kind in ("amount", "when") and not _NUMBER.search(reading.text)),
        "lacks_name": float(question.kind in ("who", "where") and reading.text.islower()),
    }


def _overlap(ours: Counter[str], theirs: Counter[str]) -> float:
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
