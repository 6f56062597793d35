"""What every confidence interval is returned as."""

from statistics import NormalDist
from typing import Any, NamedTuple

from enew.estimators.data import share


class ConfidenceInterval(NamedTuple):
    low: Any
    high: Any


def tail_of(confidence: float) -> float:
    return (1 - share("confidence", confidence)) / 2


def z_of(confidence: float) -> float:
    return -NormalDist().inv_cdf(tail_of(confidence))
