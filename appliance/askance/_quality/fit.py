"""Fits the gate's regressions, drawn towards those of an earlier calibration."""

from collections.abc import Iterator, Sequence

import numpy as np

from askance._ask.gate import Regression, Signals
from askance._models.calibration import Calibration, Linear
from askance._quality.trials import Rated, Trial

_FOLDS = 10
_NEWTON_STEPS = 50
_LEAST_VARIANCE = 0.1
_PULL_ON_BIAS = 0.5
# Public data has no tables or procedures, so their regressions learn from sentences too.
_RARE: tuple[Regression, ...] = ("cell", "passage")
_LEARNS_FROM: dict[Regression, tuple[Regression, ...]] = {
    "span": ("span",),
    "sentence": ("sentence",),
    "cell": (*_RARE, "sentence"),
    "passage": ("passage", "sentence"),
    "stepwise": ("stepwise",),
    "joint": ("joint",),
}

Case = tuple[Signals, bool, float]  # with its weight


def fit(trials: Sequence[Trial], prior: Calibration, pull: float) -> Calibration:
    """Uses the signals that `prior` has weights for. The stronger the `pull`, the less those move."""
    return Calibration(
        span=_regress(list(_cases(trials, "span")), prior.span, pull),
        sentence=_regress(list(_cases(trials, "sentence")), prior.sentence or prior.span, pull),
        cell=_regress(list(_cases(trials, "cell")), prior.cell or prior.span, pull),
        passage=_regress(list(_cases(trials, "passage")), prior.passage, pull),
        stepwise=prior.stepwise and _regress(list(_cases(trials, "stepwise")), prior.stepwise, pull),
        joint=prior.joint and _regress(list(_cases(trials, "joint")), prior.joint, pull),
    )


def held_out(trials: Sequence[Trial], prior: Calibration, pull: float) -> list[Rated]:
    """Each trial as rated by a fit that did not see it."""
    fits = [
        fit([trial for at, trial in enumerate(trials) if at % _FOLDS != fold], prior, pull)
        for fold in range(_FOLDS)
    ]
    return [Rated.by(fits[at % _FOLDS], trial) for at, trial in enumerate(trials)]


def _cases(trials: Sequence[Trial], regression: Regression) -> Iterator[Case]:
    for trial, marked in ((each, attempt) for each in trials for attempt in each.attempts):
        for option, is_right in zip(marked.options, marked.are_right, strict=True):
            if not option.objection and option.regression in _LEARNS_FROM[regression]:
                yield option.signals, is_right, 1 if option.regression in _RARE else trial.weight


def _regress(cases: Sequence[Case], prior: Linear, pull: float) -> Linear:
    """Logistic regression by Newton's method, with a Gaussian prior."""
    if not cases:
        return prior
    values = np.array([[signals.get(name, 0) for name in prior.weights] for signals, _, _ in cases])
    labels, counts = np.array([case[1:] for case in cases]).T
    means = values.mean(axis=0)
    matrix = np.column_stack([np.ones(len(cases)), values - means])
    slopes = np.array(list(prior.weights.values()))
    start = np.array([prior.bias + means @ slopes, *slopes])
    pulls = np.array([_PULL_ON_BIAS, *pull * np.maximum(values.var(axis=0), _LEAST_VARIANCE)])
    weights = np.zeros(len(start))  # from a confident prior, the first steps would overshoot
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 * (1 + np.tanh(matrix @ weights / 2))
        curvature = (matrix.T * counts * chances * (1 - chances)) @ matrix + np.diag(pulls)
        step = np.linalg.solve(
            curvature, matrix.T @ (counts * (labels - chances)) - pulls * (weights - start)
        )
        weights += step
        if np.abs(step).max() < 1e-6:
            break
    fitted = dict(zip(prior.weights, weights[1:].round(4).tolist(), strict=True))
    return Linear(round(float(weights[0] - means @ weights[1:]), 4), fitted)
