"""The causes that enew states for scikit-learn's findings are true of scikit-learn."""

import math
import warnings

import numpy as np
import pytest
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning

import enew

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

CLASSES = [0, 1, 2]
ROW = [0.5, 0.25, 0.25]
EPSILON = np.finfo(float).eps


@pytest.fixture(scope="module")
def run():
    return enew.check(
        "sklearn",
        only=[
            "d2-tweedie/definition/constant-column",
            "median-absolute-error/definition/equal-weights",
            "median-absolute-error/definition/tiny-weights",
            "d2-brier/definition/exhaustive",
            "d2-log-loss/definition/exhaustive",
            "hinge/definition/exhaustive",
        ],
        jobs=1,
    )


@pytest.fixture(scope="module")
def findings(run):
    return {finding.id: finding for finding in run.findings}


def test_d2_tweedie_is_nan_because_its_baseline_multiplies_0_by_infinity(findings):
    reason = findings["d2-tweedie/if-constant-target"].reason
    assert "0 × 0^−0.5" in reason
    assert "documentation" not in reason

    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        assert math.isnan(metrics.d2_tweedie_score([0, 0], [1, 1], power=1.5))
    messages = [str(warning.message) for warning in raised]
    assert "divide by zero encountered in power" in messages
    assert "invalid value encountered in multiply" in messages
    # The predictions' own deviance is sound, so the NaN is the baseline's.
    assert metrics.mean_tweedie_deviance([0, 0], [1, 1], power=1.5) == 4


def test_d2_tweedie_crashes_or_is_huge_on_other_constants(findings):
    assert "ZeroDivisionError or a huge number" in findings["d2-tweedie/if-constant-target"].reason
    with pytest.raises(ZeroDivisionError):
        metrics.d2_tweedie_score([1, 1], [2, 2], power=1.5)
    assert metrics.d2_tweedie_score([0.1] * 3, [2] * 3, power=0) < -1e30


def median_of_three_0s_and_three_1s(weights):
    return metrics.median_absolute_error([0, 0, 0, 1, 1, 1], [0] * 6, sample_weight=weights)


def test_the_weighted_median_is_moved_by_a_running_sum_and_not_by_an_epsilon(findings):
    finding = findings["median-absolute-error/weights"]
    assert "running sum" in finding.reason
    assert "0.8999" in finding.reason
    assert finding.counterexample.inputs["sample_weight"] == [0.3] * 6

    # A power of two keeps every rounding, and puts the gap far from any absolute epsilon.
    for scale in (1, 2.0**40):
        running = np.cumsum([0.3 * scale] * 6)
        assert running[2] < running[-1] / 2
        assert median_of_three_0s_and_three_1s([0.3 * scale] * 6) == 1
    assert median_of_three_0s_and_three_1s([0.25] * 6) == 0.5


def test_tiny_weights_move_the_median_once_they_are_within_the_epsilon(findings):
    assert "2.2e-16" in findings["median-absolute-error/tiny-weights"].reason

    def median(unit):
        """The first weight exceeds half the total by exactly ``unit``."""
        return metrics.median_absolute_error([0, 1], [0, 0], sample_weight=[3 * unit, unit])

    assert median(2 * EPSILON) == 0
    assert median(EPSILON) == 0.5


@pytest.mark.parametrize("score", [metrics.d2_brier_score, metrics.d2_log_loss_score])
def test_the_nan_for_one_row_is_a_deliberate_guard(score):
    with pytest.warns(UndefinedMetricWarning, match="less than two samples"):
        assert math.isnan(score([0], [ROW], labels=CLASSES))


def test_d2_brier_is_not_accused_for_its_guard(run, findings):
    assert metrics.d2_brier_score([0, 0], [ROW, ROW], labels=CLASSES) == -math.inf
    (result,) = (each for each in run.results if each.id == "d2-brier/definition/exhaustive")
    assert result.verdict == "pass"
    assert "d2-brier/if-one-class" not in findings


def test_d2_log_loss_divides_by_a_clipped_baseline_and_is_not_held_to_its_guard(findings):
    finding = findings["d2-log-loss/if-one-class"]
    assert "clips probabilities" in finding.reason
    assert len(finding.counterexample.inputs["y_true"]) > 1
    assert finding.counterexample.exact != "NaN"

    got = metrics.d2_log_loss_score([0, 0], [ROW, ROW], labels=CLASSES)
    assert got == pytest.approx(1 - math.log(2) / EPSILON)


def test_hinge_loss_takes_a_lone_class_for_negative(findings):
    finding = findings["hinge/lone-class"]
    assert finding.verdict == "fail"
    assert "hinge_loss([1, 1], [5.0, 5.0]) gives 6" in finding.reason
    # That argument is documented for many classes only.
    assert "labels" not in finding.reason
    assert "labels=" not in finding.script

    assert metrics.hinge_loss([1, 1], [5.0, 5.0]) == 6
    assert metrics.hinge_loss([-1, -1], [5.0, 5.0]) == 6
    assert metrics.hinge_loss([1, 1, -1], [5.0, 5.0, -5.0]) == 0
