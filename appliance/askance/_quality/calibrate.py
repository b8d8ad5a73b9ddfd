"""A calibration from a user's own questions, or the reason why they cannot give one."""

from collections.abc import Sequence

from msgspec.structs import replace

from askance._ask.risk import fewest_answers, is_within, lowest_risk, tally_for
from askance._errors import InputError
from askance._models.calibration import Calibration
from askance._models.manifest import Manifest
from askance._quality.evaluate import evaluate
from askance._quality.fit import fit, held_out
from askance._quality.in_force import basis_of
from askance._quality.trials import Trial, tallies
from askance._values import Evaluation

_PULL = 20  # towards the pack's weights: about as much as a hundred questions pull away from them
_MULTIPLES_TRIED = (1.5, 2, 3, 5, 10)
_UNCHANGED = "The calibration is unchanged."


def require_enough(answerable: int, risk: float) -> None:
    if answerable < (fewest := fewest_answers(risk)):
        raise InputError(
            f"Too few questions for a risk of {risk:g}: {answerable} have an answer, "
            f"and even with no mistake it takes {fewest}.\n"
            f"Label about {5 * fewest}, or accept a higher risk. {_UNCHANGED}"
        )


def calibrate(trials: Sequence[Trial], manifest: Manifest, risk: float) -> tuple[Calibration, Evaluation]:
    rated = held_out(trials, manifest.calibration, _PULL)
    fitted = fit(trials, manifest.calibration, _PULL)
    calibration = replace(fitted, tallies=tallies(rated), questions=len(trials), basis=basis_of(manifest))
    if not (chosen := tally_for(risk, calibration)):
        raise InputError(_shortfall(calibration, risk))
    return calibration, evaluate(rated, risk, chosen.threshold)


def _shortfall(calibration: Calibration, risk: float) -> str:
    lowest, count = lowest_risk(calibration), calibration.questions
    accept = f", or accept a risk of {lowest:g}" if lowest < 1 else ""
    for times in _MULTIPLES_TRIED:
        if any(
            is_within(risk, round(times * t.wrong), round(times * t.answered)) for t in calibration.tallies
        ):
            return (
                f"Too few questions for a risk of {risk:g}: these {count} cannot show it.\n"
                f"Label about {round(times * count)} like them{accept}. {_UNCHANGED}"
            )
    return (
        f"Too few of these {count} questions are answered rightly for a risk of {risk:g}.\n"
        f"Check their answers against the documents{accept}. {_UNCHANGED}"
    )
