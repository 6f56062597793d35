"""Regression with several targets a row: the mean of the columns' values."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.residuals import mean_square, variance_of
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import Parameter
from enew.estimators.spec.exact import Scalar, sqrt
from enew.estimators.spec.formula import FORMULAS, Convention, Formula, Variant
from enew.estimators.spec.lift import COLUMNS, MeanOfParts, Parts, lift
from enew.estimators.spec.mistakes import instead, on_parameter
from enew.estimators.spec.table import Table

__all__ = ["multioutput"]


def multioutput(
    metric: Callable[..., float],
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    output_weight: ArrayLike | None = None,
    **options: Any,
) -> float:
    """The mean of ``metric`` over the columns. ``output_weight`` has a weight for each column.

    >>> from enew.estimators import mae
    >>> multioutput(mae, [[0, 0], [0, 0]], [[1, 5], [1, 5]], output_weight=[3, 1])
    2.0
    """
    truth, predicted = inputs.matrices(y_true, y_pred, "y_pred")
    values = np.array([metric(y, p, **options) for y, p in zip(truth.T, predicted.T, strict=True)])
    if output_weight is not None and np.shape(output_weight) != values.shape:
        raise ValueError(f"output_weight must have a weight for each of {len(values)} columns")
    return inputs.mean_of_rows(values, output_weight)


def _fast(flat: Formula) -> Callable[..., float]:
    def fast(
        y_true: Any,
        y_pred: Any,
        *values: Any,
        output_weight: Any = None,
        sample_weight: Any = None,
        **named: Any,
    ) -> float:
        def metric(y: Array, p: Array) -> Any:
            return flat.fast(y, p, *values, **named, sample_weight=sample_weight)

        return multioutput(metric, y_true, y_pred, output_weight=output_weight)

    return fast


def _by_variance(table: Table) -> Parts:
    return ((variance_of(part), part) for _, part in COLUMNS.parts(table))


def _root_of_the_mean(squares: Callable[[Table], Any]) -> Callable[[Table], Scalar]:
    def definition(table: Table) -> Scalar:
        mean = MeanOfParts(squares, _OUTPUTS)(table)
        return sqrt(mean) if isinstance(mean, Fraction) else mean

    return definition


# What a column with no value gets is the flat formula's own convention, and is judged there.
_OUTPUTS = replace(COLUMNS, gap=None)
_WEIGHTS = Parameter("output_weight", ((1.0,), (2.0, 1.0, 4.0), (0.25, 0.5)), optional=True)
_WITNESS = ([[1.0, 0.0], [2.0, 8.0], [4.0, 2.0]], [[1.0, 3.0], [3.0, 2.0], [4.0, 7.0]])
_WAYS = {
    "averaged": "the columns' values are averaged",
    "root of the mean": "the root is taken after the columns are averaged",
    "weighted by variance": "each column counts by the variance of its target",
}


def _declare(id: str, *others: Variant) -> None:
    flat = FORMULAS[id]
    ways = {way: _WAYS[way] for way in ("averaged", *(v.choices["columns"] for v in others))}
    lift(
        flat,
        _OUTPUTS,
        (
            on_parameter(
                "output-weight", "output_weight is ignored", "output_weight", lambda _: None
            ),
            instead(
                "pooled", "the columns are joined", MeanOfParts(flat.definition, COLUMNS.pooled())
            ),
        ),
        [Convention("columns", ways, _WITNESS)] if others else [],
        others,
        id=f"{id}:multioutput",
        title=f"{flat.title}, several targets",
        latex=r"\frac{\sum_j v_j\,r(y_{\cdot j},\hat y_{\cdot j})}{\sum_j v_j}",
        statement=f"r is {id}, and v is output_weight, which a function need not take.",
        parameters=(*flat.parameters, _WEIGHTS),
        fast=_fast(flat),
    )


for _id in (
    "mse",
    "mae",
    "mape",
    "msle",
    "median-absolute-error",
    "pinball",
    "d2-pinball",
    "d2-absolute-error",
):
    _declare(_id)
for _id, _squares in (("rmse", mean_square), ("rmsle", FORMULAS["msle"].definition)):
    _declare(_id, Variant({"columns": "root of the mean"}, _root_of_the_mean(_squares)))
for _id in ("r2", "explained-variance"):
    _weighted = MeanOfParts(FORMULAS[_id].definition, replace(_OUTPUTS, parts=_by_variance))
    _declare(_id, Variant({"columns": "weighted by variance"}, _weighted))
