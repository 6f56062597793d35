"""Predictions in memory, and the formulas that apply to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from enew.estimators.formulas.inputs import Floats, Indices
from enew.estimators.spec.domain import (
    AMOUNTS,
    CLASS_LABELS,
    LABELS,
    POSITIVE_TARGETS,
    PROBABILITIES,
    SCORES,
    TARGETS,
    Domain,
)
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.estimators.spec.table import FloatTable

THRESHOLD = 0.5
_ANY_NUMBER_OF_CLASSES = ("accuracy", "error-rate")
NEEDS = {
    LABELS: "two classes",
    CLASS_LABELS: "class labels in --truth and --prediction",
    SCORES: "--score",
    PROBABILITIES: "a --score that lies in [0, 1]",
    **dict.fromkeys((TARGETS, POSITIVE_TARGETS, AMOUNTS), "numbers in --truth and --prediction"),
}
"""What a file must have for the formulas of each domain."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Labels, scores and targets, as far as the file has them. All share weights and folds."""

    labels: FloatTable | None = None
    """Positions in ``classes``. With two classes, 1 is positive."""
    scores: FloatTable | None = None
    targets: FloatTable | None = None
    classes: tuple[str, ...] = ()
    fold: Indices | None = None
    thresholded: bool = False
    """The predicted labels come from the scores, not from a column."""

    @property
    def first(self) -> FloatTable:
        return next(table for table in (self.labels, self.scores, self.targets) if table)

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def cells(self) -> FloatTable | None:
        return self.labels and self.labels.merged

    @cached_property
    def are_probabilities(self) -> bool:
        return bool(self.scores and self.scores.output.min() >= 0 and self.scores.output.max() <= 1)

    @property
    def tables(self) -> dict[Domain, FloatTable | None]:
        return {
            LABELS: self.labels if self.binary else None,
            CLASS_LABELS: self.labels,
            SCORES: self.scores,
            PROBABILITIES: self.scores if self.are_probabilities else None,
            **dict.fromkeys((TARGETS, POSITIVE_TARGETS, AMOUNTS), self.targets),
        }

    def table(self, formula: Formula) -> FloatTable | None:
        """None where the formula does not apply."""
        return (
            self.labels if formula.id in _ANY_NUMBER_OF_CLASSES else self.tables.get(formula.domain)
        )

    def formulas(self) -> list[Formula]:
        """Those that an audit shows unasked. They are the ones with a quick interval."""
        return [formula for formula in self.claimable() if formula.resampled]

    def claimable(self) -> list[Formula]:
        """Every formula that gives one number from these columns alone."""
        numbers = (f for f in FORMULAS.values() if f.shape == "scalar" and not f.parameters)
        return [f for f in numbers if self.table(f) and not (self.binary and "multiclass" in f.id)]

    def value(self, formula: Formula) -> float:
        table = self.table(formula)
        return formula.value(table) if table else np.nan

    def each(self, change: Callable[[FloatTable], FloatTable]) -> "Predictions":
        """With ``change`` applied to each table."""
        tables = (self.labels, self.scores, self.targets)
        labels, scores, targets = (table and change(table) for table in tables)
        return replace(self, labels=labels, scores=scores, targets=targets)

    def folds(self) -> Iterator["Predictions"]:
        if self.fold is not None:
            order = np.argsort(self.fold, kind="stable")
            for index in np.split(order, np.flatnonzero(np.diff(self.fold[order])) + 1):
                yield replace(self.each(partial(FloatTable.take, rows=index)), fold=None)

    def with_scores(self, score: Floats) -> "Predictions":
        """With other scores, and the labels that follow from them."""
        assert self.scores
        scores = self.scores.changed(output=score)
        return replace(self, scores=scores, labels=cut(scores) if self.thresholded else self.labels)


def cut(scores: FloatTable) -> FloatTable:
    return scores.changed(output=(scores.output > THRESHOLD).astype(np.intp))
