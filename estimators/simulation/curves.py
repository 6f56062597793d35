"""Expected errors against complexity, training size or iterations, and what they suggest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from enew.estimators import plotting
from enew.estimators.data import finite, frame, whole
from enew.estimators.fitting import Learner
from enew.estimators.simulation.errors import (
    DEFAULT,
    ExpectedErrors,
    Simulation,
    compare,
    expected_errors,
)
from enew.estimators.simulation.problems import Problem

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Curve:
    parameter: str
    points: dict[Any, ExpectedErrors]

    def __post_init__(self) -> None:
        if not self.points:
            raise ValueError("a curve needs at least one point")

    @property
    def best(self) -> Any:
        """The parameter's value with the least estimated Ē_new."""
        return min(self.points, key=lambda value: self.points[value].e_new.value)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each point: Ē_train, Ē_new and the gap, with their standard errors."""
        columns: dict[str, Any] = {self.parameter: list(self.points)}
        for name in ("e_train", "e_new", "gap"):
            estimates = [getattr(point, name) for point in self.points.values()]
            columns[name] = [estimate.value for estimate in estimates]
            columns[f"{name}_se"] = [estimate.standard_error for estimate in estimates]
        return frame(columns, self.parameter)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Ē_train and Ē_new, each with a band of two standard errors."""
        table, names = self.to_frame(), {"training rows": "e_train", "new rows": "e_new"}
        series = {label: (table[name], 2 * table[f"{name}_se"]) for label, name in names.items()}
        y_label = "expected error (± 2 standard errors)"
        return plotting.lines(ax, list(self.points), series, xlabel=self.parameter, ylabel=y_label)


def complexity_curve(
    make_learner: Callable[[Any], Learner],
    values: Iterable[Any],
    problem: Problem,
    n: int,
    simulation: Simulation = DEFAULT,
) -> Curve:
    """The expected errors of ``make_learner(value)`` for each value, all on the same data sets.

    >>> from enew.estimators import LeastSquares, Regression, uniform_inputs
    >>> parabola = Regression(uniform_inputs(-1, 1), lambda x: 3 * x[:, 0] ** 2)
    >>> complexity_curve(LeastSquares, range(5), parabola, n=30).best
    2
    """
    learners = {value: make_learner(value) for value in values}
    points = compare(list(learners.values()), problem, n, simulation) if learners else []
    return Curve("complexity", dict(zip(learners, points, strict=True)))


def iteration_curve(
    make_learner: Callable[[int], Learner],
    iterations: Iterable[int],
    problem: Problem,
    n: int,
    simulation: Simulation = DEFAULT,
) -> Curve:
    """The learning curve against iterations: ``make_learner(t)`` stops after t of them.

    >>> from enew.estimators import GradientDescent, Regression, normal_inputs
    >>> line = Regression(normal_inputs(), lambda x: 3 * x[:, 0])
    >>> iteration_curve(lambda t: GradientDescent(0.1, t), [1, 10, 100], line, n=20).best
    100
    """
    counts = [whole("iterations", count, 0) for count in iterations]
    return Curve(
        "iterations", complexity_curve(make_learner, counts, problem, n, simulation).points
    )


def learning_curve(
    learner: Learner, sizes: Iterable[int], problem: Problem, simulation: Simulation = DEFAULT
) -> Curve:
    """The learning curve against the number of training rows. Each size has its own data sets.

    >>> from enew.estimators import Mean, Regression, normal_inputs
    >>> curve = learning_curve(Mean(), [2, 10], Regression(normal_inputs(), lambda x: 0))
    >>> curve.to_frame()["e_new"].round(1).to_dict()  # σ²(1 + 1/n)
    {2: 1.5, 10: 1.1}
    """
    running = replace(simulation, seed=np.random.default_rng(simulation.seed))
    return Curve("n", {n: expected_errors(learner, problem, n, running) for n in sizes})


Fit = Literal["underfitting", "balanced", "overfitting"]

_ADVICE: dict[Fit, str] = {
    "underfitting": "Try a more flexible model, unless the error is noise that none can remove.",
    "balanced": "The error on new data meets the target.",
    "overfitting": "Try a less flexible model, a heavier penalty or more data.",
}


@dataclass(frozen=True)
class Diagnosis:
    fit: Fit
    gap: float
    advice: str


def diagnose(e_train: float, e_new: float, target: float) -> Diagnosis:
    """Say which term keeps the error on new data above ``target``. This is a rule of thumb.

    The excess is (e_train − target) + gap. If the gap is the larger part the model is overfitting,
    and otherwise it is underfitting. ``e_new`` may be a hold-out or k-fold estimate.

    >>> diagnose(e_train=0.01, e_new=0.30, target=0.10).fit
    'overfitting'
    >>> diagnose(e_train=0.28, e_new=0.30, target=0.10).fit
    'underfitting'
    """
    train, new, goal = finite("the errors", [float(e_train), float(e_new), target]).tolist()
    gap = new - train
    fit: Fit = (
        "balanced" if new <= goal else "overfitting" if gap > train - goal else "underfitting"
    )
    return Diagnosis(fit, gap, _ADVICE[fit])
