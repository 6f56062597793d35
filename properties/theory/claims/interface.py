"""What the estimators promise their callers: any learner, honest errors, clear refusals."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.theory import oracles
from enew.properties.theory.check import Check
from enew.properties.theory.learners import PlainRidge
from enew.properties.theory.registry import MACHINERY, exact
from enew.properties.theory.scenarios import CUBIC, data_sets

MACHINERY.definition(
    "simulated-estimate",
    "A simulated value and its standard error",
    "Every simulated quantity is the mean of independent replicates, and comes with its standard "
    "error. One whose variance rests on a few replicates is marked as heavy-tailed.",
    r"\mathrm{se}=\frac{s}{\sqrt R}",
)


@exact("simulated-estimate/standard-error")
def estimates_carry_their_error(c: Check) -> None:
    """The value is the mean, the standard error is s/√R, and a difference is taken pair by pair."""
    for _ in c.repeat(20):
        a, b = c.rng.integers(-9, 10, (2, c.rng.integers(2, 9)))
        found = est.Estimate(a * 1.0) - est.Estimate(b * 1.0)
        expected = [oracles.mean(a - b), oracles.variance(a - b, ddof=1) / len(a)]
        c.equal([found.value, found.standard_error**2], expected, a=a, b=b)
    # If 2m replicates are ±1 and the rest are 0, then 2m of them carry the variance.
    for total, m, heavy in (4950, 49, True), (1000, 10, False), (9000, 49, True), (9000, 50, False):
        found = est.Estimate(5 + np.repeat([2.0, -2, 0], [m, m, total - 2 * m]))
        c.same((found.heavy_tailed, "heavy tail" in repr(found)), (heavy, heavy), total=total, m=m)
    c.same(repr(est.Estimate(np.array([1.0, 3.0]))), "2 ± 1")


@exact("simulated-estimate/curves")
def curves_are_made_of_expected_errors(c: Check) -> None:
    """Each point of a curve is that learner's expected errors, and the best has the least Ē_new."""
    how = est.Simulation(5, 7, seed=int(c.rng.integers(1000)))
    families: list[tuple[Any, Sequence[int]]] = [
        (est.NearestNeighbours, (1, 6, 3)),
        (PlainRidge, (0, 100, 1)),
        (lambda k: est.NearestNeighbours(k) if k else est.Mean(), (2, 0)),
    ]
    for (family, values), curve_of in product(
        families, (est.complexity_curve, est.iteration_curve)
    ):
        curve = curve_of(family, values, CUBIC, 8, how)
        alone = {value: est.expected_errors(family(value), CUBIC, 8, how) for value in values}
        for value, point in alone.items():
            c.equal(curve.points[value].gap.replicates, point.gap.replicates, value=value)
        c.equal(alone[curve.best].e_new.value, min(point.e_new.value for point in alone.values()))
    sizes = est.learning_curve(est.Mean(), (4, 5), CUBIC, how).points
    c.equal(sizes[4].gap.replicates, est.expected_errors(est.Mean(), CUBIC, 4, how).gap.replicates)
    again = est.expected_errors(est.Mean(), CUBIC, 5, how)
    c.same(sizes[5].gap.value == again.gap.value, False, why="each size has data of its own")


MACHINERY.definition(
    "result-tables",
    "Results as tables",
    "A result's table holds the same numbers as its fields.",
)


@exact("result-tables/to-frame", seconds=0.5)
def tables_hold_the_results(c: Check) -> None:
    """Each table has the stated index and columns, with the result's own numbers in them."""

    def holds(result: Any, index: str, keys: Sequence[Any], **columns: Any) -> None:
        table = result.to_frame()
        c.same(
            (table.index.name, list(table.index), list(table)), (index, list(keys), list(columns))
        )
        c.equal(table.to_numpy().T, list(columns.values()), index=index)

    how, (x, y) = est.Simulation(4, 3), data_sets(CUBIC, c.rng, 2, 7)
    curve = est.learning_curve(est.Mean(), [3], CUBIC, how)
    point = curve.points[3]
    three = {"e_train": point.e_train, "e_new": point.e_new, "gap": point.gap}
    values, errors = [e.value for e in three.values()], [e.standard_error for e in three.values()]
    holds(point, "quantity", list(three), value=values, standard_error=errors)
    columns: dict[str, Any] = {}
    for name, estimate in three.items():
        columns |= {name: [estimate.value], f"{name}_se": [estimate.standard_error]}
    holds(curve, "n", [3], **columns)
    folds = est.kfold_error(est.Mean(), x, y, 3)
    holds(folds, "fold", range(3), rows=[3, 2, 2], error=sum(folds.fold_errors) / 2)
    chosen = est.select_model({"mean": est.Mean()}, x, y)
    holds(chosen, "candidate", ["mean"], validation_error=[sum(chosen.validation_error) / 2])
    found = est.jackknife([0, 1, 5], np.max)
    holds(
        found, "component", [0], estimate=[5], mean=[11 / 3], bias=[-8 / 3], standard_error=[8 / 3]
    )


MACHINERY.definition(
    "any-learner",
    "Any learner and any table",
    "A learner needs only fit and predict. Each fit starts from a fresh copy of it and gets rows "
    "of its own, in the kind of table that the caller gave.",
)


@exact("any-learner/fresh-copies")
def learners_cannot_disturb_each_other(c: Check) -> None:
    """A learner that overwrites its inputs, or that was fitted before, changes no result."""

    class Careless(PlainRidge):
        def fit(self, X: Any, y: Any) -> None:
            super().fit(X, y + getattr(self, "stale", 0))
            X[:], y[:] = 0, 0

        def predict(self, X: Any) -> Any:
            predictions = super().predict(X)
            X[:] = 0
            return predictions[:, None]

    class Warm(Careless):
        stale = 100

        def __sklearn_clone__(self) -> Careless:
            return Careless(self.alpha)

    x, y = CUBIC.sample(c.rng, 9)
    expected, before = est.e_train(est.Ridge(1), x, y), [x[:, 0].copy(), y.copy()]
    for learner in Careless(1), Warm(1):
        c.equal([est.e_train(learner, x, y), est.e_train(learner, x, y[:, None])], [expected] * 2)
        c.same(hasattr(learner, "beta"), False)
    model = est.NearestNeighbours(1).fit(x, y)
    c.equal([x[:, 0], y], before)
    x[:], y[:] = 0, 0
    c.equal(model.predict(before[0]), before[1])


@exact("any-learner/tables", seconds=0.5)
def tables_reach_the_learner_as_they_are(c: Check) -> None:
    """Data frames keep their columns and sparse matrices stay sparse, and rows go by position."""
    import pandas as pd
    from scipy.sparse import coo_matrix

    class Reader(PlainRidge):
        def _terms(self, X: Any) -> Any:
            return super()._terms(X.toarray() if hasattr(X, "toarray") else X[["x"]].to_numpy())

    x, y = CUBIC.sample(c.rng, 9)
    table = pd.DataFrame({"x": x[:, 0], "y": y}, index=range(9, 0, -1))
    expected = est.kfold_error(PlainRidge(1), x, y, 3).fold_errors
    for learner, inputs in (
        (Reader(1), table),
        (Reader(1), coo_matrix(x)),
        (est.Ridge(1), table["x"]),
    ):
        c.equal(est.kfold_error(learner, inputs, table["y"], 3).fold_errors, expected, 1e-9)
    variance = est.jackknife_variance(table, lambda rows: rows["y"].mean())
    c.equal([variance, est.jackknife_variance(table["y"], np.mean)], [y.var(ddof=1) / 9] * 2)
