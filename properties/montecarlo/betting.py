"""A test by betting, for outcomes in [0, 1] that are too dear to draw by the thousand.

Against "the mean is at most m", a gambler who stakes λ on each outcome has the wealth
Π(1 + λ(xᵢ − m)). If the claim is true, the chance that this ever reaches 1/a is at most a
(Ville's inequality). So the test may be looked at after every outcome.

>>> outcomes = np.tile([0.7, 0.8], 50)
>>> exceeds(outcomes, 0.51, SLOT), exceeds(outcomes, 0.75, SLOT), falls_short(outcomes, 0.9, SLOT)
(True, False, True)
"""

import math

import numpy as np
from numpy.typing import NDArray

from enew.properties.montecarlo.decision import BUDGET, SLOTS

Array = NDArray[np.float64]

SLOT = BUDGET / SLOTS
"""One check's whole share of the error budget: a bet needs no allowance for its looks."""
METHOD = "betting"
STAKES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99])
"""Each λ times m. Under 1, so that no outcome can ruin the gambler."""


def exceeds(outcomes: Array, m: float, level: float) -> bool:
    """Rejects "mean ≤ m". An undefined outcome (NaN) counts as 0, which never helps."""
    if not 0 < m < 1:
        return m < 0
    gains = np.nan_to_num(outcomes, nan=0.0) / m - 1
    log_wealths = np.log1p(np.outer(STAKES, gains)).sum(axis=1)
    return bool(np.logaddexp.reduce(log_wealths) - math.log(len(STAKES)) >= -math.log(level))


def falls_short(outcomes: Array, m: float, level: float) -> bool:
    """Rejects "mean ≥ m". An undefined outcome counts as 1."""
    return exceeds(1 - outcomes, 1 - m, level)


def bounds(outcomes: Array, level: float) -> tuple[float, float]:
    """The means that neither bet rejects. Each end is wrong with chance at most ``level``."""
    return _lower_bound(outcomes, level), 1 - _lower_bound(1 - outcomes, level)


def _lower_bound(outcomes: Array, level: float) -> float:
    rejected, standing = 0.0, 1.0
    for _ in range(30):  # wealth falls as m rises, so bisection finds the edge
        m = (rejected + standing) / 2
        rejected, standing = (m, standing) if exceeds(outcomes, m, level) else (rejected, m)
    return rejected
