"""Labelled questions, asked once, to replay and measure the gate with any weights or threshold."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from askance._eval.scoring import is_right
from askance._metrics import auroc
from askance._models.calibration import Calibration, Tally
from askance._qa.confidence import Option, choose, probability
from askance._qa.pipeline import respond
from askance._qa.risk import error_bound
from askance._qa.state import State
from askance._values import Answer, Clarification, ConfidenceBand, Coverage, Evaluation

THRESHOLDS = [hundredths / 100 for hundredths in range(99, 4, -1)]

_BANDS = 10


@dataclass(frozen=True)
class Trial:
    """The wordings that the gate chose among, and whether each is right.

    An outcome that was put together from several answers has no `options`, but a `confidence` of its own.
    One that `is_withheld`, as by asking back, is given at no threshold.
    """

    is_answerable: bool
    options: Sequence[Option]
    are_right: Sequence[bool]
    confidence: float = 0
    is_withheld: bool = False
    weight: float = 1  # in the regressions


class Result(NamedTuple):
    is_answered: bool
    is_right: bool
    confidence: float


@dataclass(frozen=True)
class Rated:
    """A trial with a calibration's confidence in each option."""

    trial: Trial
    confidences: Sequence[float]

    @classmethod
    def by(cls, calibration: Calibration, trial: Trial) -> "Rated":
        return cls(
            trial, [probability(option, calibration) for option in trial.options] or [trial.confidence]
        )

    def at(self, threshold: float) -> Result:
        verdict = choose(self.confidences, threshold)
        is_answered = verdict.chosen is not None and not self.trial.is_withheld
        return Result(is_answered, self.trial.are_right[verdict.chosen or 0], verdict.confidence)


def run_trial(state: State, answers: Sequence[str]) -> Trial:
    outcome = respond(state)
    deciding, confidence = state.trace.deciding, outcome.confidence or 0
    is_sure, text = confidence >= state.threshold, outcome.guess or ""
    if isinstance(outcome, Answer):
        is_withheld, text = False, outcome.answer
    else:
        is_withheld = isinstance(outcome, Clarification) or is_sure or not deciding or deciding.is_sure
    texts = [draft.text for draft in deciding.drafts] if deciding else [text]
    return Trial(
        is_answerable=bool(answers),
        options=deciding.options if deciding else (),
        are_right=[is_right(each, answers) for each in texts],
        confidence=confidence,
        is_withheld=is_withheld,
    )


def tally(rated: Iterable[Rated], threshold: float) -> Tally:
    given = [result for each in rated if (result := each.at(threshold)).is_answered]
    return Tally(threshold, len(given), sum(not result.is_right for result in given))


def tallies(rated: Sequence[Rated]) -> tuple[Tally, ...]:
    """Strictest first. Of thresholds that give the same answers, only the strictest was put to the test."""
    distinct: dict[tuple[int, int], Tally] = {}
    for counted in (tally(rated, threshold) for threshold in THRESHOLDS):
        distinct.setdefault((counted.answered, counted.wrong), counted)
    return tuple(distinct.values())


def evaluate(rated: Sequence[Rated], risk: float, threshold: float) -> Evaluation:
    """Accuracy, error against coverage, and calibration."""
    results = [each.at(threshold) for each in rated]
    answerable = [each for each in rated if each.trial.is_answerable]
    bands = _bands(results)
    return Evaluation(
        questions=len(rated),
        answerable=len(answerable),
        risk=risk,
        at_risk=_coverage(tally(rated, threshold), len(rated)),
        accuracy=round(fmean(each.at(0).is_right for each in answerable), 4),
        ece=round(sum(band.questions * abs(band.confidence - band.right) for band in bands) / len(rated), 4),
        auroc=auroc([result.confidence for result in results], [result.is_right for result in results]),
        curve=tuple(_coverage(counted, len(rated)) for counted in tallies(rated) if counted.answered),
        bands=bands,
    )


def _coverage(counted: Tally, questions: int) -> Coverage:
    return Coverage(
        threshold=None if math.isinf(counted.threshold) else counted.threshold,
        answered=counted.answered,
        wrong=counted.wrong,
        coverage=round(counted.answered / questions, 4),
        error=round(counted.wrong / counted.answered, 4) if counted.answered else None,
        error_bound=round(error_bound(counted.wrong, counted.answered), 4),
    )


def _bands(results: Sequence[Result]) -> tuple[ConfidenceBand, ...]:
    groups = ([r for r in results if min(int(r.confidence * _BANDS), _BANDS - 1) == n] for n in range(_BANDS))
    return tuple(
        ConfidenceBand(
            questions=len(group),
            confidence=round(fmean(result.confidence for result in group), 4),
            right=round(fmean(result.is_right for result in group), 4),
        )
        for group in groups
        if group
    )
