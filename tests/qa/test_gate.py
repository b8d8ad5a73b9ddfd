"""The gate's arithmetic: its choice, the bound on its error, and its fit."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import SetupError
from askance._eval.fit import fit, held_out
from askance._eval.scoring import is_right
from askance._eval.trials import Rated, Trial, tallies
from askance._metrics import auroc
from askance._models.calibration import Calibration, Linear
from askance._qa.confidence import Option, choose, gate, sigmoid, standing
from askance._qa.risk import error_bound, fewest_answers, is_within, lowest_risk, threshold_for

AS_GIVEN = Linear(0, {"x": 1})
CALIBRATION = Calibration(span=AS_GIVEN, passage=AS_GIVEN)
shares = st.floats(0.01, 0.99)


def trial(signals, right):
    return Trial(True, [Option("span", signals)], [right])


@pytest.mark.parametrize(("of_two", "wins"), [(0.15, False), (0.3, True)])
def test_a_wild_guess_from_two_passages_gives_way_to_any_from_one(of_two, wins):
    two, one = (standing([Option(r, {})], choose([c], 0.8)) for r, c in (("joint", of_two), ("span", 0.1)))
    assert (two > one) == wins


@pytest.mark.parametrize(
    ("span", "sentence", "chosen"),
    [(0.8, 0.82, 0), (0.6, 0.9, 1), (0.76, 0.97, 1), (0.9, 0.5, 0), (0.6, 0.7, None)],
)
def test_a_doubtful_span_gives_way_to_a_sure_sentence(span, sentence, chosen):
    verdict = choose([span, sentence], threshold=0.75)
    assert verdict.chosen == chosen
    assert verdict.confidence == (sentence if chosen else span)


@given(st.lists(shares, min_size=1, max_size=3), shares)
def test_it_answers_exactly_when_an_option_is_sure_enough(confidences, threshold):
    verdict = choose(confidences, threshold)
    assert (verdict.chosen is not None) == (max(confidences) >= threshold)
    assert verdict.chosen is None or verdict.confidence >= threshold


def test_an_exact_check_overrules_every_signal():
    assert gate([Option("span", {"x": 20})], CALIBRATION, 0.05).chosen == 0
    assert gate([Option("span", {"x": 20}, "another code")], CALIBRATION, 0.05).chosen is None


@pytest.mark.parametrize(
    ("wrong", "answered", "bound"),  # the 97.5th percentile of Beta(wrong + 1, answered - wrong)
    [(0, 10, 0.3085), (1, 20, 0.2487), (10, 100, 0.1762), (5, 5, 1), (0, 0, 1)],
)
def test_the_bound_is_clopper_pearson(wrong, answered, bound):
    assert error_bound(wrong, answered) == pytest.approx(bound, abs=1e-4)


@given(st.integers(1, 90).map(lambda hundredths: hundredths / 100))
def test_the_fewest_answers_are_just_enough(risk):
    assert is_within(risk, 0, fewest_answers(risk))
    assert not is_within(risk, 0, fewest_answers(risk) - 1)


def simulated(seed, count):
    """Confidence is spread evenly and is honest, so the true error above a threshold t is (1 - t) / 2."""
    rng = np.random.default_rng(seed)
    rated = [Rated(trial({}, rng.random() < chance), [chance]) for chance in rng.random(count)]
    return Calibration(span=AS_GIVEN, passage=AS_GIVEN, tallies=tallies(rated))


def test_the_true_error_seldom_exceeds_the_risk():
    thresholds = [threshold_for(0.2, simulated(seed, 200)) for seed in range(60)]
    assert sum((1 - threshold) / 2 > 0.2 for threshold in thresholds) <= 6
    assert np.median(thresholds) < 0.85


def test_a_lower_risk_never_answers_more():
    calibration = simulated(0, 1000)
    thresholds = [threshold_for(hundredths / 100, calibration) for hundredths in range(1, 100)]
    assert thresholds == sorted(thresholds, reverse=True)
    assert math.isinf(threshold_for(lowest_risk(calibration) - 0.01, calibration))
    assert threshold_for(lowest_risk(calibration), calibration) < 1


def test_the_fit_finds_the_weights_and_keeps_those_it_cannot_see():
    rng = np.random.default_rng(0)
    trials = [trial({"x": x, "unseen": 0}, rng.random() < sigmoid(2 * x - 1)) for x in rng.normal(size=3000)]
    prior = Calibration(span=Linear(0, {"x": 0, "unseen": 0.7}), passage=AS_GIVEN)
    fitted = fit(trials, prior, pull=1)
    assert (fitted.span.bias, *fitted.span.weights.values()) == pytest.approx((-1, 2, 0.7), abs=0.2)
    assert fitted.passage == AS_GIVEN


def test_held_out_confidence_cannot_learn_noise():
    rng = np.random.default_rng(0)
    names = [f"noise {number}" for number in range(60)]
    trials = [trial(dict(zip(names, rng.normal(size=60), strict=True)), at % 3 == 0) for at in range(120)]
    prior = Calibration(span=Linear(0, dict.fromkeys(names, 0)), passage=AS_GIVEN)
    fitted = fit(trials, prior, pull=1)

    def ranking(rated):
        return auroc([each.at(0).confidence for each in rated], [each.at(0).is_right for each in rated])

    assert ranking([Rated.by(fitted, each) for each in trials]) > 0.8
    assert ranking(held_out(trials, prior, pull=1)) < 0.65


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The 16 BAR.", True),
        ("16", True),
        ("It must stay below 16 bar at all times.", True),
        ("It must stay below 160 bar at all times.", False),
        ("word " * 79 + "16 bar", False),
        ("61 bar", False),
        ("", False),
    ],
)
def test_what_counts_as_right(answer, expected):
    assert is_right(answer, ["the", "16 bar"]) == expected


STEPS = "Warning: the drum is hot. Loosen the 4 bolts on the cover. Do not bend the seal."


@pytest.mark.parametrize(
    ("answer", "accepted", "expected"),
    [
        ("65 Nm", "42 Nm", False),
        ("10 °C", "−10 °C", False),
        ("1200 kg", "1,200 kg", True),
        ("May 1998", "3 May 1998", True),
        ("The bearings must be greased.", "The bearings must not be greased.", False),
        (STEPS, STEPS, True),
        (STEPS.replace("4", "6"), STEPS, False),
        (STEPS.partition("hot. ")[2], STEPS, False),
    ],
)
def test_a_changed_figure_a_lost_negation_or_a_missing_warning_is_wrong(answer, accepted, expected):
    assert is_right(answer, [accepted]) == expected


def test_a_calibration_is_never_used_with_other_features():
    with pytest.raises(SetupError, match="other features"):
        gate([Option("span", {"x": 1, "new": 1})], CALIBRATION, 0.5)


def test_auroc_counts_a_tie_as_half():
    assert auroc([1, 2, 2, 3], [False, False, True, True]) == 0.875
    assert auroc([1, 2], [True, True]) is None
