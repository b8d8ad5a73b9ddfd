"""Answer or abstain: a pure function of the features, the calibration and the threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from askance._models.calibration import Calibration
from askance._qa.settings import SETTINGS

Regression = Literal["span", "passage", "stepwise", "joint"]
Features = Mapping[str, float]


_NEVER_CERTAIN = 0.01


@dataclass(frozen=True)
class Option:
    """All that the gate knows of one draft. An `objection` is an exact check that failed, in plain words."""

    regression: Regression
    features: Features
    objection: str | None = None


@dataclass(frozen=True)
class Verdict:
    confidences: tuple[float, ...]  # of each option
    chosen: int | None

    @property
    def confidence(self) -> float:
        """Of the answer, or failing that of the shortest option."""
        return self.confidences[self.chosen or 0]


def gate(options: Sequence[Option], calibration: Calibration, threshold: float) -> Verdict:
    """`options` are wordings of one answer, shortest first."""
    return choose([probability(option, calibration) for option in options], threshold)


def probability(option: Option, calibration: Calibration) -> float:
    if option.objection:
        return 0.0
    return sigmoid(getattr(calibration, option.regression)(option.features))


def choose(confidences: Sequence[float], threshold: float) -> Verdict:
    needed = max(threshold, max(confidences) - SETTINGS.worth_the_words)
    chosen = (at for at, confidence in enumerate(confidences) if confidence >= needed)
    return Verdict(tuple(confidences), next(chosen, None))


def is_of_two(options: Sequence[Option]) -> bool:
    """Whether the answer took two passages."""
    return options[0].regression in ("stepwise", "joint")


def standing(options: Sequence[Option], doubt: Verdict) -> float:
    """A wild guess from two passages gives way to any from one, whose reason says more."""
    return -1 if is_of_two(options) and doubt.confidence < SETTINGS.credible else max(doubt.confidences)


def log_odds(chance: float) -> float:
    return math.log((chance + _NEVER_CERTAIN) / (1 - chance + _NEVER_CERTAIN))


def sigmoid(value: float) -> float:
    return 0.5 * (1 + math.tanh(value / 2))
