"""From a stated risk to the confidence that an answer needs, through a Clopper-Pearson bound."""

import math
from functools import lru_cache

import numpy as np

from askance._errors import InputError
from askance._models.calibration import Calibration, TableCalibration, Tally

DEFAULT_RISK = 0.15

_TAIL = 0.025  # the upper end of a 95% interval
_BISECTIONS = 30


def checked_risk(risk: float) -> float:
    if not 0 < risk < 1:
        raise InputError(
            f"A risk of {risk:g} is not possible.\nGive the share of answers that may be wrong, such as 0.15."
        )
    return risk


def threshold_for(risk: float, calibration: Calibration | TableCalibration) -> float:
    """Infinite, if no confidence is enough."""
    tally = tally_for(risk, calibration)
    return tally.threshold if tally else math.inf


def tally_for(risk: float, calibration: Calibration | TableCalibration) -> Tally | None:
    """The most lenient one whose bound is within the risk."""
    return next((t for t in reversed(calibration.tallies) if is_within(risk, t.wrong, t.answered)), None)


def lowest_risk(calibration: Calibration) -> float:
    """In whole hundredths."""
    bounds = (error_bound(tally.wrong, tally.answered) for tally in calibration.tallies)
    return math.ceil(100 * min(bounds, default=1)) / 100


@lru_cache(maxsize=4096)
def is_within(risk: float, wrong: int, answered: int) -> bool:
    """Would so few errors be a surprise, if the true rate were `risk` or more?"""
    if wrong >= risk * answered:
        return False
    counts = np.arange(wrong + 1)
    ways = np.concatenate([[0], np.cumsum(np.log((answered - counts[:-1]) / counts[1:]))])
    chances = ways + counts * math.log(risk) + (answered - counts) * math.log1p(-risk)
    return bool(np.exp(chances).sum() <= _TAIL)


def error_bound(wrong: int, answered: int) -> float:
    """The upper end of the 95% Clopper-Pearson interval for the error rate."""
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_within(middle, wrong, answered) else (middle, high)
    return high


def fewest_answers(risk: float) -> int:
    """How many answers it takes to show the risk, if not one is wrong."""
    return math.ceil(math.log(_TAIL) / math.log1p(-risk))
