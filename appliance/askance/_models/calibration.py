"""What turns features into a probability, and a risk into a threshold. Stored in packs and in libraries."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from askance._errors import SetupError

Count = Annotated[int, Meta(ge=0)]


class Linear(Struct, frozen=True):
    """A fitted weighted sum of named features. It is of no use with any others."""

    bias: float
    weights: dict[str, float]

    def __call__(self, features: Mapping[str, float]) -> float:
        if unknown := sorted(features.keys() ^ self.weights.keys()):
            raise SetupError(
                f"The calibration was fitted to other features than askance has, such as `{unknown[0]}`.\n"
                "Run `askance calibrate --reset`, and build the pack again with `askance pack build`."
            )
        return self.bias + sum(self.weights[name] * value for name, value in features.items())


class Tally(Struct, frozen=True):
    """What the gate did with held-out questions when it asked for this much confidence."""

    threshold: float
    answered: Count
    wrong: Count

    def __post_init__(self) -> None:
        if self.wrong > self.answered:
            raise ValueError("more answers are wrong than were given")


class Calibration(Struct, frozen=True, omit_defaults=True):
    """Logistic regressions that each give log-odds. An older one is read, but only to be set aside."""

    span: Linear  # that a bare value is right
    passage: Linear  # that the chosen text is
    stepwise: Linear = Linear(0, {})  # that an answer found in two steps is
    joint: Linear = Linear(0, {})  # that one read from two passages at once is
    tallies: tuple[Tally, ...] = ()  # strictest first
    questions: Count = 0
    basis: dict[str, str] = {}  # the fingerprint of each thing that the features depend on


class TableCalibration(Struct, frozen=True):
    """The log-odds that a plan's result is right. It comes with the plan ranker, and not in a pack."""

    answer: Linear
    tallies: tuple[Tally, ...]
