"""Fits the gate's regressions, drawn towards those of an earlier calibration."""

from collections.abc import Iterator, Sequence

import numpy as np

from askance._eval.trials import Rated, Trial
from askance._models.calibration import Calibration, Linear
from askance._qa.confidence import Features, Regression

_FOLDS = 10
_NEWTON_STEPS = 50
_LEAST_VARIANCE = 0.1
_PULL_ON_BIAS = 0.5

Case = tuple[Features, bool, float]  # with its weight


def fit(trials: Sequence[Trial], prior: Calibration, pull: float) -> Calibration:
    """The stronger the `pull`, the less the weights move from the prior's."""

    def fitted(regression: Regression) -> Linear:
        return regress(list(_cases(trials, regression)), getattr(prior, regression), pull)

    return Calibration(fitted("span"), fitted("passage"), fitted("stepwise"), fitted("joint"))


def held_out(trials: Sequence[Trial], prior: Calibration, pull: float) -> list[Rated]:
    """Each trial as rated by a fit that did not see it."""
    fits = [
        fit([trial for at, trial in enumerate(trials) if at % _FOLDS != fold], prior, pull)
        for fold in range(_FOLDS)
    ]
    return [Rated.by(fits[at % _FOLDS], trial) for at, trial in enumerate(trials)]


def _cases(trials: Sequence[Trial], regression: Regression) -> Iterator[Case]:
    for trial in trials:
        for option, is_right in zip(trial.options, trial.are_right, strict=False):
            if not option.objection and option.regression == regression:
                yield option.features, is_right, trial.weight


def regress(cases: Sequence[Case], prior: Linear, pull: float) -> Linear:
    """Logistic regression by Newton's method, with a Gaussian prior."""
    if not cases:
        return prior
    values = np.array([[features[name] for name in prior.weights] for features, _, _ in cases])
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
