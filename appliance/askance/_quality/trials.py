"""Labelled questions, asked once and recorded, to replay the gate with any weights or threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from askance._ask.gate import Option, choose, probability, standing
from askance._ask.pipeline import Inquiry
from askance._ask.question import Question
from askance._models.calibration import Calibration, Tally
from askance._quality.scoring import is_right

THRESHOLDS = [hundredths / 100 for hundredths in range(99, 4, -1)]


class Marked(NamedTuple):
    """An attempt's options, and whether each is right."""

    options: Sequence[Option]
    are_right: Sequence[bool]


@dataclass(frozen=True)
class Trial:
    is_answerable: bool
    attempts: Sequence[Marked]
    weight: float = 1  # in the regressions of spans and sentences


class Result(NamedTuple):
    is_answered: bool
    is_right: bool
    confidence: float


@dataclass(frozen=True)
class Rated:
    """A trial with a calibration's confidence in each option."""

    trial: Trial
    confidences: Sequence[Sequence[float]]

    @classmethod
    def by(cls, calibration: Calibration, trial: Trial) -> "Rated":
        return cls(
            trial, [[probability(o, calibration) for o in marked.options] for marked in trial.attempts]
        )

    def at(self, threshold: float) -> Result:
        """What `ask` would do, if it never asked back."""
        doubts = []
        for marked, confidences in zip(self.trial.attempts, self.confidences, strict=True):
            verdict = choose(confidences, threshold)
            result = Result(
                verdict.chosen is not None, marked.are_right[verdict.chosen or 0], verdict.confidence
            )
            if result.is_answered:
                return result
            doubts.append((standing(marked.options, verdict), result))
        return max(doubts, key=itemgetter(0))[1] if doubts else Result(False, False, 0)


def run_trial(
    inquiry: Inquiry, question: Question, answers: Sequence[str], calibration: Calibration
) -> Trial:
    attempts = inquiry.attempts(inquiry.find_best(question), calibration)
    marked = [
        Marked(each.options, [is_right(draft.text, answers) for draft in each.drafts]) for each in attempts
    ]
    return Trial(bool(answers), marked)


def tally(rated: Iterable[Rated], threshold: float) -> Tally:
    given = [result for each in rated if (result := each.at(threshold)).is_answered]
    return Tally(threshold, len(given), sum(not result.is_right for result in given))


def tallies(rated: Sequence[Rated]) -> tuple[Tally, ...]:
    """Strictest first. Of thresholds that give the same answers, only the strictest was put to the test."""
    distinct: dict[tuple[int, int], Tally] = {}
    for counted in (tally(rated, threshold) for threshold in THRESHOLDS):
        distinct.setdefault((counted.answered, counted.wrong), counted)
    return tuple(distinct.values())
