import numpy as np
import pytest

from enew.properties.procedures.decomposition import true_terms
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
