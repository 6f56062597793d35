"""Every term of every interval, against arithmetic that shares no code with it."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from enew.properties.montecarlo.confidence import (
    Moments,
    clopper_pearson,
    empirical_bernstein,
    skew_corrected_t,
)
from enew.properties.montecarlo.decision import BUDGET, LEVEL, LOOKS, MARGIN, SLOTS


def exact_moments(values):
    values = [Fraction(value) for value in values]
    mean = sum(values) / len(values)
    return [float(x) for x in (mean, *(sum((v - mean) ** p for v in values) for p in (2, 3, 4)))]


def upper_t(tail, freedom):
    def log_excess(t):
        both = mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True)
        return mpmath.log(both / 2 / tail)

    return float(mpmath.findroot(log_excess, (2, 8), solver="anderson"))


def binomial_sum(n, chance, counts):
    p = mpmath.mpf(chance)
    return float(sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts))


def test_the_budget_is_split_over_slots_and_looks():
    assert (BUDGET, SLOTS, LOOKS, MARGIN) == (1e-6, 256, 12, 0.01)
    assert pytest.approx(3.255208333e-10, rel=1e-9, abs=0) == LEVEL


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("cuts", [[], [1], [7, 8, 30], [20]])
def test_merged_moments_are_those_of_the_whole(cuts, offset):
    values = offset + np.sort(np.random.default_rng(0).exponential(3, 40))
    merged = sum(map(Moments.of, np.split(values, cuts)), Moments())
    assert merged.n == 40
    got = [merged.mean, merged.sum2, merged.sum3, merged.sum4]
    assert got == pytest.approx(exact_moments(values), rel=1e-9 if offset else 1e-13)
    assert merged.deviation == pytest.approx(values.std(ddof=1))
    assert merged.standard_error == pytest.approx(values.std(ddof=1) / math.sqrt(40))


def test_a_constant_has_exactly_no_spread():
    block = Moments.of(np.full(1000, 0.1))
    assert Moments() + block + block + block == Moments(3000, 0.1, 0, 0, 0)
    assert skew_corrected_t(block, LEVEL) == (-math.inf, math.inf)


@pytest.mark.parametrize("level", [0.05, LEVEL])
@pytest.mark.parametrize(("k", "n"), [(1, 128), (30, 128), (127, 128), (205, 1024)])
def test_clopper_pearson_leaves_half_the_level_in_each_tail(k, n, level):
    low, high = clopper_pearson(k, n, level)
    assert binomial_sum(n, low, range(k, n + 1)) == pytest.approx(level / 2, rel=1e-7, abs=0)
    assert binomial_sum(n, high, range(k + 1)) == pytest.approx(
        level / 2, rel=1e-3 if k == 127 else 1e-7, abs=0
    )


def test_clopper_pearson_at_no_successes_and_at_no_failures():
    edge = (LEVEL / 2) ** (1 / 1024)
    assert clopper_pearson(0, 1024, LEVEL) == (0, pytest.approx(1 - edge, rel=1e-10))
    assert clopper_pearson(1024, 1024, LEVEL) == (pytest.approx(edge, rel=1e-12), 1)


def test_empirical_bernstein_by_hand():
    # N = 8, s = 3, R = 5 and ℓ = 9: 3·√(18/8) + 7·5·9/21 = 4.5 + 15.
    found = empirical_bernstein(Moments(8, 2.0, sum2=63), span=5, level=4 * math.exp(-9))
    assert found == pytest.approx((2 - 19.5, 2 + 19.5), rel=1e-13)


@pytest.mark.parametrize("level", [0.01, LEVEL])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_skew_corrected_interval_term_by_term(sign, level):
    values = sign * np.random.default_rng(1).gamma(3, 2, 900)
    mean, sum2, sum3, _ = exact_moments(values)
    z, skew = upper_t(level / 2, 899), abs(sum3) * 30 / sum2**1.5
    half = (z + skew * (2 * z * z + 1) / 90) * math.sqrt(sum2 / 899) / 30
    assert skew_corrected_t(Moments.of(values), level) == pytest.approx(
        (mean - half, mean + half), rel=1e-10
    )


@pytest.mark.parametrize(("sum4", "finite"), [(1600.0, True), (1600.001, False)])
def test_the_tail_guard_trips_below_one_hundred(sum4, finite):
    # N·m₂²/m₄ is sum2²/sum4, which is exactly 100 in the first case.
    low, high = skew_corrected_t(Moments(1024, 0.0, 400.0, 0.0, sum4), LEVEL)
    assert math.isfinite(high) == finite
    assert low == -high < 0


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_interval_scales_with_the_replicates(scale):
    values = np.random.default_rng(2).gamma(3, size=2000)
    scaled = np.divide(skew_corrected_t(Moments.of(scale * values), LEVEL), scale)
    assert scaled == pytest.approx(skew_corrected_t(Moments.of(values), LEVEL))
