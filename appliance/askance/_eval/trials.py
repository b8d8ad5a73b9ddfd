"""Labelled questions, asked once as `ask` asks them, to replay the gate with any weights or threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from askance._eval.scoring import is_right
from askance._models.calibration import Calibration, Tally
from askance._qa.confidence import Option, choose, probability
from askance._qa.pipeline import respond
from askance._qa.state import State
from askance._values import Answer, Clarification

THRESHOLDS = [hundredths / 100 for hundredths in range(99, 4, -1)]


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
