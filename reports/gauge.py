"""Where a Monte Carlo interval and its region fall on a small horizontal scale."""

import math
from dataclasses import dataclass

from enew.properties.records.run import Interval


@dataclass(frozen=True)
class Gauge:
    """Positions from 0 to 100. An end at infinity lies on the edge."""

    region: tuple[float, float]
    interval: tuple[float, float]
    mean: float


def gauge(interval: Interval) -> Gauge:
    points = [*interval.region, interval.low, interval.high, interval.mean]
    finite = [point for point in points if math.isfinite(point)] or [0.0]
    least, span = min(finite), max(finite) - min(finite)

    def place(point: float) -> float:
        if not math.isfinite(point):
            return 100.0 if point > 0 else 0.0
        return round(12 + 76 * ((point - least) / span), 1) if span else 50.0

    start, end, low, high, mean = map(place, points)
    return Gauge((start, end), (low, high), mean)
