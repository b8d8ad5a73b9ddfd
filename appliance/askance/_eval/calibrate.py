"""Moves the pack's calibration towards a user's own questions."""

from collections.abc import Sequence

from msgspec.structs import replace

from askance._errors import InputError
from askance._eval.fit import fit, held_out
from askance._eval.in_force import basis_of
from askance._eval.labelled import Labelled
from askance._eval.trials import Rated, Trial, evaluate, tallies, tally
from askance._models.calibration import Calibration, Tally
from askance._models.manifest import Manifest
from askance._qa.risk import error_bound, fewest_answers, tally_for, threshold_for
from askance._values import Evaluation, Listener, Notice

_FEWEST_QUESTIONS = 30
_PULL = 20  # towards the pack's weights: about as much as a hundred questions pull away from them


def require_enough(labelled: Sequence[Labelled], risk: float) -> None:
    """Fewer than the fewest will do only if they might show the risk by themselves."""
    if len(labelled) < _FEWEST_QUESTIONS and sum(bool(each.answers) for each in labelled) < fewest_answers(
        risk
    ):
        raise _too_few(len(labelled))


def _too_few(questions: int) -> InputError:
    return InputError(
        f"Too few questions: there are {questions}, and it takes {_FEWEST_QUESTIONS}.\n"
        "Label more, or mark answers in `askance tui`. The calibration is unchanged."
    )


def calibrate(
    trials: Sequence[Trial], manifest: Manifest, risk: float, listener: Listener
) -> tuple[Calibration, Evaluation]:
    """Questions too few to show the risk by themselves are counted together with the pack's."""
    shipped = manifest.calibration
    rated = held_out(trials, shipped, _PULL)
    own = replace(
        fit(trials, shipped, _PULL), tallies=tallies(rated), questions=len(trials), basis=basis_of(manifest)
    )
    is_shown = tally_for(risk, own) is not None
    if not is_shown and len(trials) < _FEWEST_QUESTIONS:
        raise _too_few(len(trials))
    calibration = own if is_shown else replace(own, tallies=_pooled(rated, shipped.tallies))
    threshold = threshold_for(risk, calibration)
    listener(Notice(text=_interval(tally(rated, threshold), is_shown=is_shown)))
    return calibration, evaluate(rated, risk, threshold)


def _pooled(rated: Sequence[Rated], shipped: Sequence[Tally]) -> tuple[Tally, ...]:
    """Without the thresholds at which the user's questions are clearly worse than the pack's."""
    pairs = ((theirs, tally(rated, theirs.threshold)) for theirs in shipped)
    return tuple(
        Tally(theirs.threshold, theirs.answered + ours.answered, theirs.wrong + ours.wrong)
        for theirs, ours in pairs
        if _lowest_error(ours) <= error_bound(theirs.wrong, theirs.answered)
    )


def _lowest_error(counted: Tally) -> float:
    return 1 - error_bound(counted.answered - counted.wrong, counted.answered)


def _interval(counted: Tally, *, is_shown: bool) -> str:
    low, high = _lowest_error(counted), error_bound(counted.wrong, counted.answered)
    rests = "" if is_shown else " They cannot show the risk alone, so it rests on the pack's questions too."
    return (
        f"Of your questions {counted.answered:,} are answered, {counted.wrong:,} wrongly: "
        f"an error between {low:.0%} and {high:.0%}, with 95% confidence.{rests}"
    )
