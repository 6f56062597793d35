import itertools

import numpy as np
import pytest
from scipy import stats

from enew.properties.procedures.decomposition import true_terms
from enew.properties.procedures.inference import tails
from enew.properties.procedures.resamplers import blocks
from enew.properties.procedures.resamplers.variances import ideal_variance
from enew.properties.procedures.splitters.shuffles import possible_splits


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


@pytest.mark.parametrize("scheme", ["circular", "moving", "non-overlapping"])
def test_variance_of_fixed_blocks_is_that_of_all_resamples(scheme):
    x = np.array([0.0, 1, 5, 2, 2, 9])
    starts = {"circular": range(6), "moving": range(4), "non-overlapping": (0, 3)}[scheme]
    sums = np.array([np.roll(x, -start)[:3].sum() for start in starts])
    assert blocks.ideal_variance(x, 3, scheme) == pytest.approx(np.var((sums[:, None] + sums) / 6))


def test_variance_of_stationary_blocks_is_that_of_their_markov_chain():
    x, paths = np.array([0.0, 1, 5, 2]), np.indices([4] * 4).reshape(4, -1)
    chances = np.prod((np.diff(paths, axis=0) % 4 == 1) * 2 / 3 + 1 / 12, axis=0) / 4
    expected = chances @ (x[paths].mean(axis=0) - x.mean()) ** 2
    assert blocks.ideal_variance(x, 3, "stationary") == pytest.approx(expected)


def test_the_oracles_tails_are_scipys():
    for x, a, b in itertools.product((1e-7, 0.3, 0.5, 0.999), (0.5, 3, 1e3), (0.5, 7, 2e6)):
        assert tails.beta_below(x, a, b) == pytest.approx(stats.beta.cdf(x, a, b), 1e-7, 1e-300)
    assert tails.student_tails(81, 14) == pytest.approx(2 * stats.t.sf(9, 14))
    assert tails.f_above(2.5, 10, 5) == pytest.approx(stats.f.sf(2.5, 10, 5))
    assert tails.z_for(0.99) == pytest.approx(stats.norm.isf(0.005), 1e-11)
