"""Accuracy, error against coverage, and calibration."""

import math
from collections.abc import Sequence
from statistics import fmean

from askance._eval.trials import Rated, Result, tallies, tally
from askance._metrics import auroc
from askance._models.calibration import Tally
from askance._qa.risk import error_bound
from askance._values import ConfidenceBand, Coverage, Evaluation

_BANDS = 10


def evaluate(rated: Sequence[Rated], risk: float, threshold: float) -> Evaluation:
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
