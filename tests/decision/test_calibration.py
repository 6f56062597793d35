"""A small, seeded version of benchmarks/calibration.py."""

from collections import Counter

import pytest

from enew.properties.montecarlo.decision import Looks, Target, decide, equal, rate

EXACTLY = (-1e-12, 1e-12)


def verdicts(sample, target, runs, **looks):
    def draw(rng, n):
        return {"d": sample(rng, n)}

    return Counter(
        decide("calibration", draw, [target], seed=seed, looks=Looks(**looks)).verdict
        for seed in range(runs)
    )


def variance(n, divisor):
    return lambda rng, sets: rng.chisquare(n - 1, sets) / divisor


@pytest.mark.parametrize(("first", "looks"), [(1024, 2), (128, 5)])
@pytest.mark.parametrize(
    ("sample", "target", "least"),
    [
        (lambda rng, n: rng.normal(size=n), Target("d", EXACTLY), 10),
        (lambda rng, n: rng.chisquare(1, n), Target("d", EXACTLY, shift=1), 1),
        (lambda rng, n: rng.pareto(1.5, n), Target("d", EXACTLY, shift=2), 0),
        (lambda rng, n: rng.random(n) < 0.2, rate("d", 0.2, margin=1e-12), 10),
        (lambda rng, n: rng.random(n), Target("d", EXACTLY, shift=0.5).within(0, 1), 0),
    ],
)
def test_a_true_claim_with_no_margin_fails_within_the_budget(sample, target, least, first, looks):
    found = verdicts(sample, target, 250, first=first, largest=2048, level=0.2 / looks)
    assert least <= found["fail"] <= 0.2 * 250


def test_a_truth_on_the_margin_passes_within_half_the_budget():
    found = verdicts(variance(2, 1), Target("d", (0, 1)), 300, largest=4096, level=0.2 / 3)
    assert 0 < found["pass"] <= 0.1 * 300


@pytest.mark.parametrize(
    ("n", "divisor", "verdict"),
    [
        (10, 9, "pass"),
        (10, 10, "fail"),
        (50, 50, "fail"),
        (100, 100, "inconclusive"),
        (200, 200, "pass"),
    ],
)
def test_power_against_a_wrong_divisor(n, divisor, verdict):
    assert verdicts(variance(n, divisor), equal("d", 1), 4, largest=2**18) == {verdict: 4}


def test_a_heavy_tail_is_refused():
    found = verdicts(lambda rng, n: rng.pareto(1.125, n), equal("d", 8), 30, largest=8192)
    assert found == {"inconclusive": 30}


def test_an_event_too_rare_to_be_drawn_defeats_the_rule():
    found = verdicts(lambda rng, n: rng.normal(1e9 * (rng.random(n) < 1e-9)), equal("d", 1), 5)
    assert found == {"fail": 5}


def test_an_oracles_own_error_cannot_earn_a_pass():
    # The true value is 0.95, so the subject is on the margin. Its simulation came out at 0.974.
    claim = equal("d", 0.95 + 6 * 0.004, scale=1, margin=0.05)
    assert verdicts(variance(10, 9), claim, 5, largest=2**16) == {"pass": 5}
    assert verdicts(variance(10, 9), claim.simulated(0.004), 5, largest=2**16) == {
        "inconclusive": 5
    }


def test_the_detectable_effect_would_have_been_detected():
    sample, claim = variance(10, 9), equal("d", 1, margin=0.05)
    passed = decide("first", lambda rng, n: {"d": sample(rng, n)}, [claim], seed=0)
    effect = passed.intervals[0].detectable_effect
    found = verdicts(lambda *a: sample(*a) + effect, claim, 30, largest=passed.replicates)
    assert (passed.verdict, found) == ("pass", {"fail": 30})
