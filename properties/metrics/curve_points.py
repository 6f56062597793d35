"""Compares a returned curve with the exact one, whichever optional points it holds."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enew.estimators.spec.exact import ExactCurve, Point
from enew.properties.metrics.answers import floats

Array = NDArray[np.float64]
_NAMES = {"x": ("fpr", "recall"), "y": ("tpr", "fnr", "precision")}


def read(value: Any, curve: ExactCurve, by_point: bool) -> tuple[Array, Array | None] | None:
    """The points as rows of (x, y), and the thresholds if there are any."""
    order = curve.columns
    if isinstance(value, dict):
        named = [value[name] for axis in "xy" for name in _NAMES[axis] if name in value]
        if len(named) == 2:
            order, by_point = "xy", False
            value = named + [column for name, column in value.items() if "thresh" in name]
        else:
            value = list(value.values())
    if by_point:
        table = floats(value)
        value = table.T if table is not None and table.ndim == 2 else None
    if not isinstance(value, list | np.ndarray) or len(value) not in (2, 3):
        return None
    columns = [c for c in map(floats, value) if c is not None and c.ndim == 1]
    if len(columns) != len(value) or len(columns[0]) != len(columns[1]) or not len(columns[0]):
        return None
    points = np.column_stack([columns[order.index(axis)] for axis in "xy"])
    points = flipped(points) if curve.upside_down else points
    return points, columns[2] if len(columns) == 3 else None


def flipped(points: Array) -> Array:
    return np.column_stack([points[:, 0], 1 - points[:, 1]])


def coordinates(points: list[Point] | tuple[Point, ...]) -> Array:
    return np.array([(float(point.x), float(point.y)) for point in points]).reshape(-1, 2)


def _corners(curve: ExactCurve) -> Array:
    """The points that no rendering of the curve can leave out."""
    path = [Point(Fraction(0), Fraction(0), math.inf), *curve.points]
    if not curve.straight:
        rises = [b for a, b in pairwise(path) if b.x > a.x]
        return coordinates([*(a for a, b in pairwise(rises) if a.y != b.y), rises[-1]])
    turns = [
        b
        for a, b, c in zip(path, path[1:], path[2:], strict=False)
        if (b.x - a.x) * (c.y - b.y) != (b.y - a.y) * (c.x - b.x)
    ]
    if not curve.upside_down:
        return coordinates([path[0], *turns, path[-1]])
    # A DET curve may begin with the best point at the least FPR that any score gives.
    first = [point for point in curve.points if point.x == curve.points[0].x][-1]
    return coordinates([turn for turn in turns if turn.y >= first.y])


def _farthest(points: Array, among: Array) -> float:
    """The largest distance from one of ``points`` to the nearest of ``among``."""
    distances = []
    for block in np.array_split(points, 1 + len(points) * len(among) // 10**5):
        gaps = np.maximum(*(np.abs(block[:, None, i] - among[:, i]) for i in (0, 1)))
        distances.append(np.fmin.reduce(gaps, axis=1, initial=math.inf).max(initial=0))
    return float(max(distances))


def _is_start(points: Array, curve: ExactCurve) -> NDArray[np.bool_]:
    """Nothing is called positive here, so precision has no value and any will do."""
    return np.asarray((points[:, 0] == 0) & ((points[:, 1] == 0) | (not curve.straight)))


def distance(points: Array, curve: ExactCurve) -> float:
    """How far a returned point is from the curve, or a corner from all returned points."""
    free = _is_start(points, curve) & ~((points[:, 1] < 0) | (points[:, 1] > 1))
    inner = points[~free]
    if not len(inner) and not curve.upside_down:
        return math.inf
    stray = _farthest(np.unique(inner, axis=0), coordinates(curve.points))
    missed = _farthest(_corners(curve), points)
    steps = np.diff(points if curve.straight else points[:, :1], axis=0)
    backwards = min(steps.max(initial=0), -steps.min(initial=0))
    return float(max(stray, missed, backwards))


def threshold_distance(points: Array, thresholds: Array, curve: ExactCurve) -> float:
    """How far a point is from the rates at its own threshold, by > or by ≥ throughout."""
    scores = -np.array([point.score for point in curve.points])
    exact = np.vstack([[0, 0], coordinates(curve.points)])
    spare = len(points) - len(thresholds)
    if spare not in (0, 1):
        return math.inf
    errors = []
    # The point at which nothing is called positive may lack a threshold, at either end.
    for skipped in range(spare + 1):
        paired = points[skipped : skipped + len(thresholds)]
        real = ~_is_start(paired, curve)
        for side in ("left", "right"):
            gaps = np.abs(paired - exact[np.searchsorted(scores, -thresholds, side)])[real]
            errors.append(np.nan_to_num(gaps, nan=math.inf).max(initial=0))
    return float(min(errors))
