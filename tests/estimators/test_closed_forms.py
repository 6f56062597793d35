"""What is defined over n² pairs or rows is found without them, and has the defined value."""

import numpy as np
import pytest

from enew import estimators as est
from enew.estimators.resampling import no_information as pairs

RNG = np.random.default_rng(0)
Y, P = 1e6 + RNG.normal(size=300).round(1), 1e6 + RNG.exponential(size=300).round(2)


def huber(y, p):
    return np.where(np.abs(y - p) < 5, (y - p) ** 2, 10 * np.abs(y - p) - 25)


def over_all_pairs(error, y, p):
    return np.mean(error(np.repeat(y, len(p)), np.tile(p, len(y))))


@pytest.mark.parametrize(
    ("error", "y", "p"),
    [
        (est.squared_error, Y, P),
        (est.misclassification, RNG.choice(list("abc"), 300), RNG.choice(list("bcd"), 300)),
        (est.vote_error, RNG.integers(2, size=300), RNG.random(300).round(2)),
        (lambda y, p: np.maximum(0.9 * (y - p), 0.1 * (p - y)), Y, P),
        (lambda y, p: np.maximum(0.9 * (y - p), 0.1 * (p - y)), P, Y),
    ],
)
def test_the_no_information_error_is_the_mean_over_all_pairs(error, y, p):
    assert pairs.no_information(error, y, p) == pytest.approx(over_all_pairs(error, y, p), 1e-9)


@pytest.mark.parametrize(
    ("error", "tolerance"),
    [(lambda y, p: np.abs(y - p), 1e-9), (lambda y, p: (y - p) ** 2, 1e-9), (huber, 0.01)],
)
def test_so_it_is_for_the_callers_own_error_on_many_rows(monkeypatch, error, tolerance):
    monkeypatch.setattr(pairs, "_MOST_PAIRS", 0)
    assert pairs.no_information(error, Y, P) == pytest.approx(
        over_all_pairs(error, Y, P), tolerance
    )


def test_point632_plus_scores_a_fixed_number_of_pairs_for_each_row():
    x, scored = RNG.normal(size=20_000), []

    def absolute(y, p):
        scored.append(len(y))
        return np.abs(y - p)

    y = x + RNG.normal(size=len(x))
    found = est.point632_plus(est.LeastSquares(), x, y, 5, error=absolute)
    assert found == pytest.approx(np.sqrt(2 / np.pi), abs=0.02)
    assert sum(scored) < 30 * len(x)


@pytest.mark.parametrize("statistic", [np.mean, np.median, np.var, np.std, np.sum, np.min, np.max])
@pytest.mark.parametrize(
    "x", [Y[:40], Y[:41], [1, 2], [0.1] * 5, [1e-3, 2e-3, 4e-3, 1e12], [True, False, True]]
)
def test_the_jackknife_of_a_usual_statistic_leaves_each_row_out(statistic, x):
    expected = [float(statistic(np.delete(x, row))) for row in range(len(x))]
    assert est.jackknife(x, statistic).replicates == pytest.approx(expected, 1e-9)


@pytest.mark.parametrize("y", [np.arange(40) % 3 == 0, np.arange(40) == 0])
def test_so_does_that_of_the_auc_with_ties(y):
    score = Y[:40].round()
    expected = [est.roc_auc(np.delete(y, row), np.delete(score, row)) for row in range(40)]
    assert est.jackknife((y, score), est.roc_auc).replicates == pytest.approx(expected, nan_ok=True)
