"""Boxes, as x0, y0, x1, y1: a true one, and a found one that overlaps it."""

from collections.abc import Iterator

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span


class Boxes(ColumnType):
    name = "boxes"
    dtypes = ("float64", "float64")
    truths = outputs = ((0.0, 0.0, 1.0, 1.0), (0.0, 0.0, 2.0, 1.0), (1.0, 1.0, 2.0, 3.0))
    exhaustive_rows = 2
    distinct_rows = 24
    large_sizes = (5_000,)
    values = Span("a box whose sides are {}", 1e-3, 100.0, 1e5)

    def with_value(self, values: Values, value: float) -> Values:
        """The first box has sides of that length."""
        first, *rest = values
        if isinstance(first[0], tuple):
            return self.with_value(first, value), *rest
        left, top = first[:2]
        return (left, top, left + value, top + value), *rest

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        truth, output = [], []
        for _ in range(n or d.size()):
            corner, sides = np.array(d.integers(4, 99, 2)), np.array(d.integers(8, 60, 2))
            box = np.concatenate([corner, corner + sides]) / 2
            truth.append(box)
            output.append(box + np.array(d.integers(-3, 3, 4)) / 2)
        return Case(as_tuples(np.array(truth)), as_tuples(np.array(output)))

    def hazards(self, case: Case) -> dict[str, bool]:
        boxes = np.array([*case.truth, *case.output])
        sides = boxes[:, 2:] - boxes[:, :2]
        return {
            "empty-box": bool((sides == 0).any()),
            "below-0": bool(boxes.min() < 0),
            "small-scale": bool(((sides > 0) & (sides < 0.1)).any()),
            "large-scale": bool(boxes.max() > 100),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        """Any rising map of the coordinates keeps each box a box."""
        yield case.with_values(sorted(set(case.cells)).index).with_values(float)
        yield case.with_values(round).with_values(float)

    def decoy(self, case: Case) -> str:
        return "{0} + 1"


BOX = Boxes()
