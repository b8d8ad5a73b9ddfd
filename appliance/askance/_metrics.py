"""How good scores and probabilities are, given what was true."""

from collections.abc import Sequence

import numpy as np


def auroc(scores: Sequence[float], labels: Sequence[bool]) -> float | None:
    """The chance that a true case outscores a false one. None, unless there are both."""
    values, is_true = np.asarray(scores), np.asarray(labels, dtype=bool)
    true, false = values[is_true], np.sort(values[~is_true])
    if not len(true) or not len(false):
        return None
    beaten = np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")  # a tie is half
    return float(beaten.mean() / (2 * len(false)))
