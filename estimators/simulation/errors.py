"""Expected errors on a simulated problem, where new data can be drawn at will."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from enew.estimators.data import Floats, Seed, batches, frame, whole
from enew.estimators.fitting import (
    ErrorFunction,
    Learner,
    Model,
    predict_with_each,
    row_errors,
    set_batches,
)
from enew.estimators.scoring import error_or_default
from enew.estimators.simulation.problems import Problem, draw, new_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Estimate:
    """The mean of independent replicates. Subtracting two from the same data pairs them."""

    replicates: Floats

    @property
    def value(self) -> float:
        return float(self.replicates.mean())

    @property
    def standard_error(self) -> float:
        return float(self.replicates.std(ddof=1)) / math.sqrt(len(self.replicates))

    @property
    def heavy_tailed(self) -> bool:
        """A few replicates carry the variance, so the value and its error may be far off."""
        squares = (self.replicates - self.value) ** 2
        return bool(squares.sum() ** 2 < min(100, len(squares) / 50) * (squares**2).sum())

    def __float__(self) -> float:
        return self.value

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.replicates - other.replicates)

    def __repr__(self) -> str:
        warning = " (heavy tail: unreliable)" if self.heavy_tailed else ""
        return f"{self.value:.4g} ± {self.standard_error:.2g}{warning}"


@dataclass(frozen=True, eq=False)
class Estimates:
    """A record whose fields are all estimates."""

    def to_frame(self) -> "pd.DataFrame":
        """One row for each quantity."""
        names = [field.name for field in fields(self)]
        columns = {
            column: [getattr(getattr(self, name), column) for name in names]
            for column in ("value", "standard_error")
        }
        return frame({"quantity": names, **columns}, "quantity")


@dataclass(frozen=True, eq=False)
class ExpectedErrors(Estimates):
    e_train: Estimate
    """Ē_train: the training error, averaged over training sets."""
    e_new: Estimate
    """Ē_new: the error on new data, averaged over training sets."""
    gap: Estimate
    """The generalisation gap, Ē_new − Ē_train."""


@dataclass(frozen=True)
class Simulation:
    """How much to simulate, and how to score it."""

    replicates: int = 1000
    """Independent training sets."""
    n_test: int | None = None
    """New rows on which each fit is scored: by default 100, or the whole of a fixed design."""
    error: ErrorFunction | None = None
    """By default misclassification for a classifier, and otherwise the squared error."""
    seed: Seed = 0

    def __post_init__(self) -> None:
        whole("replicates", self.replicates, 2)


DEFAULT = Simulation()


def e_new(model: Model, problem: Problem, simulation: Simulation = DEFAULT) -> Estimate:
    """E_new of one fitted model: its mean error on ``replicates`` fresh samples of ``n_test`` rows.

    >>> from enew.estimators import Mean, Regression, normal_inputs
    >>> off_by_two = Mean().fit([0], [2])
    >>> round(e_new(off_by_two, Regression(normal_inputs(), lambda x: 0)).value, 1)  # 2² + σ²
    5.0
    """
    rng, rows = np.random.default_rng(simulation.seed), new_rows(problem, simulation.n_test)
    error, errors = error_or_default(simulation.error, [model]), np.empty(simulation.replicates)
    for part in batches(len(errors), rows):
        test = draw(problem, rng, len(errors[part]), rows)
        predictions = np.reshape(model.predict(np.concatenate(test.x)), (len(test.y), -1))
        errors[part] = row_errors(error, test.y, predictions).mean(axis=1)
    return Estimate(errors)


def expected_errors(
    learner: Learner, problem: Problem, n: int, simulation: Simulation = DEFAULT
) -> ExpectedErrors:
    """Ē_train, Ē_new and the gap of a learner trained on n rows.

    >>> from enew.estimators import Mean, Regression, normal_inputs
    >>> noise = Regression(normal_inputs(), lambda x: 0)
    >>> result = expected_errors(Mean(), noise, 5, Simulation(replicates=20_000))
    >>> round(result.e_train.value, 1), round(result.e_new.value, 1)  # σ²(1 ∓ 1/n)
    (0.8, 1.2)
    """
    return compare([learner], problem, n, simulation)[0]


def compare(
    learners: Sequence[Learner], problem: Problem, n: int, simulation: Simulation
) -> list[ExpectedErrors]:
    """The expected errors of several learners, all on the same data sets."""
    rng, rows = np.random.default_rng(simulation.seed), new_rows(problem, simulation.n_test)
    error = error_or_default(simulation.error, learners)
    errors: Any = np.empty((2, len(learners), simulation.replicates))
    for part in set_batches(learners, simulation.replicates, whole("n", n, 1) + rows):
        train, test = (draw(problem, rng, part.stop - part.start, size) for size in (n, rows))
        predicted = predict_with_each(learners, train, [train.x, test.x], rng)
        for out, data, predictions in zip(errors, (train, test), predicted, strict=True):
            out[:, part] = [row_errors(error, data.y, p).mean(1) for p in predictions]
    pairs = [(Estimate(train), Estimate(new)) for train, new in zip(*errors, strict=True)]
    return [ExpectedErrors(train, new, new - train) for train, new in pairs]
