"""Confidence intervals for a mean, each missing it with probability at most ``level``."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

FEWEST_EFFECTIVE = 100
"""The tail guard. Below this N·m₂²/m₄, a few replicates carry the whole variance."""


@dataclass(frozen=True)
class Moments:
    """A count, a mean, and the sums of the 2nd, 3rd and 4th powers of deviations from it."""

    n: int = 0
    mean: float = 0.0
    sum2: float = 0.0
    sum3: float = 0.0
    sum4: float = 0.0

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        # Measuring from the first value makes a constant's moments exactly zero.
        shifted = values - values[0]
        offset = shifted.mean()
        centred = shifted - offset
        square = centred * centred
        sums = float(square.sum()), float(square @ centred), float(square @ square)
        return cls(len(values), float(values[0] + offset), *sums)

    def about(self, centre: float) -> tuple[float, float, float]:
        """The three sums, taken about another centre."""
        d = self.mean - centre
        return (
            self.sum2 + self.n * d**2,
            self.sum3 + 3 * d * self.sum2 + self.n * d**3,
            self.sum4 + 4 * d * self.sum3 + 6 * d**2 * self.sum2 + self.n * d**4,
        )

    def __add__(self, other: "Moments") -> "Moments":
        n = self.n + other.n
        mean = self.mean + (other.mean - self.mean) * (other.n / n)
        sums = (a + b for a, b in zip(self.about(mean), other.about(mean), strict=True))
        return Moments(n, mean, *sums)

    @property
    def deviation(self) -> float:
        """The standard deviation, with divisor N − 1."""
        return math.sqrt(self.sum2 / (self.n - 1))

    @property
    def standard_error(self) -> float:
        return self.deviation / math.sqrt(self.n)


def clopper_pearson(successes: int, n: int, level: float) -> tuple[float, float]:
    """The exact interval for a rate."""
    from scipy.special import betainccinv, betaincinv

    failures = n - successes
    low = betaincinv(successes, failures + 1, level / 2) if successes else 0.0
    high = betainccinv(successes + 1, failures, level / 2) if failures else 1.0
    return float(low), float(high)


def empirical_bernstein(moments: Moments, span: float, level: float) -> tuple[float, float]:
    """m ± (s·√(2ℓ/N) + 7Rℓ/(3(N−1))) with ℓ = ln(4/a), for values within a range of length R."""
    n, log = moments.n, math.log(4 / level)
    half = moments.deviation * math.sqrt(2 * log / n) + 7 * span * log / (3 * (n - 1))
    return moments.mean - half, moments.mean + half


def skew_corrected_t(moments: Moments, level: float) -> tuple[float, float]:
    """m ± (z + |g|(2z²+1)/(3√N))·s/√N, or the whole line where the tail guard trips."""
    from scipy.special import stdtrit

    n = moments.n
    m2, m3, m4 = moments.sum2 / n, moments.sum3 / n, moments.sum4 / n
    if m4 == 0 or n * m2**2 / m4 < FEWEST_EFFECTIVE:
        return -math.inf, math.inf
    z = -float(stdtrit(n - 1, level / 2))
    skew = m3 / m2**1.5
    half = (z + abs(skew) * (2 * z**2 + 1) / (3 * math.sqrt(n))) * moments.standard_error
    return moments.mean - half, moments.mean + half
