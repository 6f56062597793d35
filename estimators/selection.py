"""Choosing a model by its training loss: ERM, SRM, description length and the VC bound.

Candidates lie along the last axis. Any axes before it hold separate choices.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Floats, PerSet, finite, not_negative, share, whole


def erm(losses: ArrayLike) -> PerSet:
    """Empirical risk minimisation: the index of the least training loss, or the first of several.

    >>> erm([0.4, 0.1, 0.1])
    1
    """
    return _index(_candidates("losses", losses).argmin(axis=-1))


def srm(losses: ArrayLike, complexities: ArrayLike, weight: float = 1.0) -> PerSet:
    """Structural risk minimisation: argmin of loss + weight·complexity, with ties to the simpler.

    >>> srm(losses=[4, 1], complexities=[1, 5])
    0
    """
    loss, complexity = _candidates("losses", losses), _candidates("complexities", complexities)
    if loss.shape[-1] != complexity.shape[-1]:
        raise ValueError("there must be one complexity for each loss")
    score = loss + not_negative("weight", weight) * complexity
    least = score == score.min(axis=-1, keepdims=True)
    return _index(np.where(least, complexity, np.inf).argmin(axis=-1))


def mdl(model_bits: ArrayLike, data_bits: ArrayLike) -> PerSet:
    """Minimum description length: argmin of L(model) + L(data | model), with ties to the simpler.

    >>> mdl(*coin_code([1] * 19 + [0]))  # the biased coin
    1
    """
    return srm(data_bits, model_bits)


class Code(NamedTuple):
    """The two parts of each candidate's description length, in bits."""

    model_bits: Floats
    data_bits: Floats


def coin_code(bits: ArrayLike) -> Code:
    """A complete code for n bits with k ones, under a fair coin and under a biased one.

    The lengths are 1 + n, and 1 + log₂(n+1) + log₂C(n, k).

    >>> coin_code([1, 1, 1])
    Code(model_bits=array([1., 3.]), data_bits=array([3., 0.]))
    """
    flips = finite("bits", bits)
    if flips.ndim != 1 or ((flips != 0) & (flips != 1)).any():
        raise ValueError("bits must be a sequence of zeros and ones")
    n, ones = len(flips), int(flips.sum())
    orders = (math.lgamma(n + 1) - math.lgamma(ones + 1) - math.lgamma(n - ones + 1)) / math.log(2)
    return Code(np.array([1, 1 + math.log2(n + 1)]), np.array([n, orders]))


def regression_code(mean_squared_errors: ArrayLike, coefficients: ArrayLike, n: int) -> Code:
    """(p/2)·log₂n bits for p coefficients, and (n/2)·log₂(RSS/n) for the residuals.

    >>> mdl(*regression_code([4.0, 1.0, 0.98], coefficients=[1, 2, 3], n=30))
    1
    """
    errors = finite("mean_squared_errors", mean_squared_errors)
    if (errors <= 0).any():
        raise ValueError("mean_squared_errors must be positive: an exact fit has no finite length")
    model_bits = finite("coefficients", coefficients) / 2 * math.log2(whole("n", n, 1))
    return Code(model_bits, n / 2 * np.log2(errors))


def vc_bound(n: int, growth: int | Callable[[int], float], eta: float = 0.05) -> float:
    """√((8/n)·ln(4·S(2n)/η)): with probability 1 − η, no |E_new − E_train| in the class is larger.

    ``growth`` is the growth function S, or the VC dimension d, for which Sauer's lemma gives
    S(m) ≤ C(m, 0) + … + C(m, d).

    >>> round(vc_bound(100, growth=1), 3)  # the rules [x > t]
    0.88
    """
    m = 2 * whole("n", n, 1)
    labelings = growth(m) if callable(growth) else _sauer(m, whole("growth", growth, 0))
    if not labelings >= 1:
        raise ValueError(f"the growth function must be at least 1; got {labelings!r}")
    return math.sqrt(8 / n * (math.log(labelings) + math.log(4 / share("eta", eta))))


def _sauer(m: int, dimension: int) -> int:
    total = term = 1
    for i in range(min(dimension, m)):
        term = term * (m - i) // (i + 1)
        total += term
    return total


def _candidates(name: str, values: ArrayLike) -> Floats:
    numbers = finite(name, values)
    if not numbers.ndim or not numbers.size:
        raise ValueError(f"{name} must hold one value for each candidate")
    return numbers


def _index(indices: Any) -> PerSet:
    return indices if np.ndim(indices) else int(indices)
