"""What turns signals into a probability, and a risk into a threshold. Stored in packs and in libraries."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]


class Linear(Struct, frozen=True):
    """A fitted weighted sum of named signals. A signal without a weight counts for nothing."""

    bias: float
    weights: dict[str, float]

    def __call__(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(self.weights.get(name, 0) * value for name, value in signals.items())


class Tally(Struct, frozen=True):
    """What the gate did with held-out questions when it asked for this much confidence."""

    threshold: float
    answered: Count
    wrong: Count

    def __post_init__(self) -> None:
        if self.wrong > self.answered:
            raise ValueError("more answers are wrong than were given")


class Calibration(Struct, frozen=True, omit_defaults=True):
    """Logistic regressions that each give log-odds. One of pack format 1 has only the first two."""

    span: Linear  # that the reader's span is right
    passage: Linear  # that an answer which the document's structure gave is right
    sentence: Linear | None = None  # that the span's sentence is right
    cell: Linear | None = None  # that the table cell which the reader chose is right
    stepwise: Linear | None = None  # that an answer found in two steps is right
    joint: Linear | None = None  # that one read from two passages at once is; without both, neither is tried
    tallies: tuple[Tally, ...] = ()  # strictest first; of several fields, the worst at each threshold
    questions: Count = 0
    basis: dict[str, str] = {}  # the fingerprint of each thing that the signals depend on
