"""Predictions in memory, and the formulas that apply to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.spec.formula import FORMULAS, Formula

Found = Iterator[tuple[str, str, float]]
"""Formula ids, each with a way to compute it and the value that this gives."""

THRESHOLD = 0.5
_ANY_NUMBER_OF_CLASSES = ("accuracy", "error-rate")


class Rows(NamedTuple):
    """What one formula is given."""

    truth: NDArray[Any]
    output: NDArray[Any]
    weight: Floats | None

    def take(self, index: Any) -> "Rows":
        weight = None if self.weight is None else self.weight[index]
        return Rows(self.truth[index], self.output[index], weight)

    def value(self, formula: Formula) -> float:
        with np.errstate(all="ignore"):
            return float(formula.fast(self.truth, self.output, sample_weight=self.weight))

    def merged(self) -> "Rows":
        """Labels with one row for each cell of the confusion matrix."""
        size = int(max(self.truth.max(), self.output.max())) + 1
        cells = self.truth * size + self.output
        seen = np.flatnonzero(np.bincount(cells))
        return Rows(seen // size, seen % size, np.bincount(cells, self.weight)[seen].astype(float))


@dataclass(frozen=True, eq=False)
class Predictions:
    """Labels, scores and targets, as far as the file has them. All share weights and folds."""

    labels: Rows | None = None
    """Positions in ``classes``. With two classes, 1 is positive."""
    scores: Rows | None = None
    targets: Rows | None = None
    classes: tuple[str, ...] = ()
    fold: Indices | None = None
    thresholded: bool = False
    """The predicted labels come from the scores, not from a column."""

    @property
    def first(self) -> Rows:
        return next(rows for rows in (self.labels, self.scores, self.targets) if rows)

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    @cached_property
    def cells(self) -> Rows | None:
        return self.labels.merged() if self.labels else None

    @cached_property
    def are_probabilities(self) -> bool:
        return bool(self.scores and self.scores.output.min() >= 0 and self.scores.output.max() <= 1)

    def rows(self, formula: Formula) -> Rows | None:
        """None where the formula does not apply."""
        return {
            "labels": self.labels if self.binary or formula.id in _ANY_NUMBER_OF_CLASSES else None,
            "classes": self.labels,
            "scores": self.scores,
            "probabilities": self.scores if self.are_probabilities else None,
            "targets": self.targets,
        }[formula.inputs]

    def formulas(self) -> list[Formula]:
        """Every formula that gives one number from these columns alone."""
        numbers = (f for f in FORMULAS.values() if f.shape == "scalar" and not f.parameter)
        return [f for f in numbers if self.rows(f) and not (self.binary and "multiclass" in f.id)]

    def value(self, formula: Formula) -> float:
        rows = self.rows(formula)
        rows = self.cells if rows and rows is self.labels else rows
        return rows.value(formula) if rows else np.nan

    def each(self, change: Callable[[Rows], Rows]) -> "Predictions":
        """With ``change`` applied to each kind of rows."""
        kinds = (self.labels, self.scores, self.targets)
        labels, scores, targets = (change(rows) if rows else None for rows in kinds)
        return replace(self, labels=labels, scores=scores, targets=targets)

    def folds(self) -> Iterator["Predictions"]:
        if self.fold is not None:
            order = np.argsort(self.fold, kind="stable")
            for index in np.split(order, np.flatnonzero(np.diff(self.fold[order])) + 1):
                yield replace(self.each(partial(Rows.take, index=index)), fold=None)

    def with_scores(self, score: Floats) -> "Predictions":
        """With other scores, and the labels that follow from them."""
        assert self.scores
        scores = self.scores._replace(output=score)
        return replace(self, scores=scores, labels=cut(scores) if self.thresholded else self.labels)


def cut(scores: Rows) -> Rows:
    return scores._replace(output=(scores.output > THRESHOLD).astype(np.intp))


def changed(data: Predictions, formulas: list[Formula], way: str) -> Found:
    """The formulas on data that a tool has changed in some way."""
    return ((formula.id, way, data.value(formula)) for formula in formulas if data.rows(formula))
