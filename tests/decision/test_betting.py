"""Each term of the betting test, against values worked out by hand."""

import numpy as np
import pytest

from enew.properties.montecarlo import betting

STAKES = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99]
OUTCOMES = np.array([0.9, 0.6, 1.0, 0.3, 0.8, 0.95])


def wealth(outcomes, m):
    return np.mean([np.prod([1 + stake / m * (x - m) for x in outcomes]) for stake in STAKES])


def test_a_bet_has_one_slot_of_the_budget():
    assert pytest.approx(1e-6 / 256, rel=1e-12, abs=0) == betting.SLOT


@pytest.mark.parametrize(
    ("test", "outcomes", "m", "won"),
    [
        (betting.exceeds, OUTCOMES, 0.4, wealth(OUTCOMES, 0.4)),
        (betting.exceeds, [*OUTCOMES, np.nan], 0.4, wealth([*OUTCOMES, 0], 0.4)),
        (betting.falls_short, 1 - OUTCOMES, 0.7, wealth(OUTCOMES, 0.3)),
        (betting.falls_short, [*(1 - OUTCOMES), np.nan], 0.7, wealth([*OUTCOMES, 0], 0.3)),
    ],
)
def test_a_claim_is_rejected_exactly_when_wealth_reaches_one_over_the_level(test, outcomes, m, won):
    assert test(np.array(outcomes), m, 1 / (won - 1e-9))
    assert not test(np.array(outcomes), m, 1 / (won + 1e-9))


@pytest.mark.parametrize(("m", "rejected"), [(-0.5, True), (0, False), (1, False), (1.5, False)])
def test_claims_at_and_beyond_the_ends_of_the_range(m, rejected):
    assert betting.exceeds(np.ones(3), m, 0.5) == rejected


def test_the_bounds_are_where_wealth_is_one_over_the_level():
    outcomes = np.tile(OUTCOMES, 20)
    low, high = betting.bounds(outcomes, 0.01)
    assert wealth(outcomes, low) == pytest.approx(100, rel=1e-5)
    assert wealth(1 - outcomes, 1 - high) == pytest.approx(100, rel=1e-5)
    assert betting.bounds(OUTCOMES[:1], 1e-300) == (0, 1)


@pytest.mark.parametrize("mean", [0.1, 0.5, 0.9])
def test_true_claim_is_rarely_rejected_however_often_one_looks(mean):
    streams = np.random.default_rng(0).random((300, 100)) < mean
    rejected = [
        any(betting.exceeds(x[:n] * 1.0, mean, 0.1) for n in range(5, 101, 5)) for x in streams
    ]
    assert 0 < np.mean(rejected) <= 0.1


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
