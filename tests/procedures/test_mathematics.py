import numpy as np
import pytest

from enew.properties.procedures import betting
from enew.properties.procedures.decompositions import true_terms
from enew.properties.procedures.shuffles import possible_splits
from enew.properties.procedures.variances import ideal_variance


@pytest.mark.parametrize("mean", [0.1, 0.5, 0.9])
def test_true_claim_is_rarely_rejected_however_often_one_looks(mean):
    streams = np.random.default_rng(0).random((300, 100)) < mean
    rejected = [
        any(betting.exceeds(x[:n] * 1.0, mean, 0.1) for n in range(5, 101, 5)) for x in streams
    ]
    assert 0 < np.mean(rejected) <= 0.1


def test_wealth_is_the_stated_product():
    outcomes, m = np.array([0.9, 0.4, 1.0]), 0.5
    wealth = np.mean([np.prod(1 + stake / m * (outcomes - m)) for stake in betting.STAKES])
    assert betting.exceeds(outcomes, m, 1 / (wealth - 1e-9))
    assert not betting.exceeds(outcomes, m, 1 / (wealth + 1e-9))


def test_bounds_are_where_the_bets_turn():
    outcomes = np.random.default_rng(1).beta(6, 4, 400)
    low, high = betting.bounds(outcomes, betting.SLOT)
    assert 0.5 < low < 0.6 < high < 0.7
    assert betting.exceeds(outcomes, low - 1e-6, betting.SLOT)
    assert not betting.exceeds(outcomes, low + 1e-6, betting.SLOT)
    assert betting.falls_short(outcomes, high + 1e-6, betting.SLOT)


def test_undefined_outcomes_only_widen_the_bounds():
    outcomes = np.full(300, 0.5)
    low, high = betting.bounds(outcomes, betting.SLOT)
    wider = betting.bounds(np.r_[outcomes, [np.nan] * 10], betting.SLOT)
    assert wider[0] < low < high < wider[1]


def test_ideal_variance_is_that_of_all_resamples():
    x = np.array([0.0, 1.0, 5.0, 5.0])
    resamples = x[np.indices([4] * 4).reshape(4, -1)]
    assert ideal_variance(x, "mean", "multinomial") == pytest.approx(resamples.mean(axis=0).var())
    assert ideal_variance(x, "sum", "multinomial") == pytest.approx(resamples.sum(axis=0).var())


def test_bootstrapped_neighbour_terms_are_those_of_all_resamples():
    nearest = np.indices([4] * 4).reshape(4, -1).min(axis=0)
    bias = np.sum((np.bincount(nearest) / len(nearest)) ** 2)
    assert true_terms("nearest-neighbour", 4, "bootstrap") == pytest.approx((bias, 1 - bias, 1))


def test_number_of_possible_splits():
    assert [possible_splits([0] * 8, k) for k in (4, None)] == [2520, 28]
    assert [possible_splits([0] * 4 + [1] * 4, k) for k in (4, None)] == [576, 16]
