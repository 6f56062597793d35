"""Confidence intervals for a proportion, such as the accuracy on a test set."""

import math
from typing import Literal

from enew.estimators.data import one_of, whole
from enew.estimators.inference.interval import ConfidenceInterval, tail_of, z_of

ProportionMethod = Literal["wilson", "clopper-pearson", "jeffreys", "agresti-coull", "wald"]


def proportion_interval(
    successes: int, n: int, confidence: float = 0.95, *, method: ProportionMethod = "wilson"
) -> ConfidenceInterval:
    """An interval within [0, 1] for the chance of a success in each of n independent trials.

    Only "clopper-pearson" covers at least as often as stated for every chance. "wilson" does so on
    average, and is narrower. "wald", p̂ ± z√(p̂(1 − p̂)/n), covers far too rarely near 0 and 1.

    >>> [round(end, 3) for end in proportion_interval(18, 20)]
    [0.699, 0.972]
    """
    from scipy.special import betainccinv, betaincinv

    x, n, z = whole("successes", successes, 0), whole("n", n, 1), z_of(confidence)
    if x > n:
        raise ValueError(f"successes must be at most n={n}; got {x}")
    method = one_of("method", method, ProportionMethod)
    if method in ("clopper-pearson", "jeffreys"):
        prior, tail = 0.5 if method == "jeffreys" else 0.0, tail_of(confidence)
        low = float(betaincinv(x + prior, n - x + 1 - prior, tail))
        high = float(betainccinv(x + 1 - prior, n - x + prior, tail))
    elif method == "wilson":
        return wilson(x, n, z)
    else:
        trials = n if method == "wald" else n + z**2
        centre = (x + (trials - n) / 2) / trials
        half = z * math.sqrt(centre * (1 - centre) / trials)
        low, high = centre - half, centre + half
    return _within_0_and_1(low, high, x, n)


def wilson(x: float, n: float, z: float) -> ConfidenceInterval:
    """The counts need not be whole, so that an effective number of trials can stand for n."""
    centre = (x + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(x * (n - x) / n + z**2 / 4) / (n + z**2)
    return _within_0_and_1(centre - half, centre + half, x, n)


def _within_0_and_1(low: float, high: float, x: float, n: float) -> ConfidenceInterval:
    return ConfidenceInterval(max(low, 0.0) if x else 0.0, min(high, 1.0) if x < n else 1.0)
