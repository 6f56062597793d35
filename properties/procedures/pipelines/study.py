"""The data that a pipeline is given, and the ways in which its features are changed.

X is a float array or a DataFrame.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from enew.estimators.spec.arrays import Array

FEW_VALUES = 20


class Simulated(NamedTuple):
    """Where simulated features came from, for a script that draws them again."""

    X: Any
    kind: str
    steps: list[str]
    """Python that makes ``rng``, and brings it to where the features were drawn."""


class Study:
    """``numbers`` are the rows' names in a message. ``origin`` says where the data are from."""

    def __init__(
        self,
        X: Any,
        y: Array,
        groups: Any = None,
        time: Any = None,
        numbers: Any = None,
        origin: str = "your data",
        simulated: Simulated | None = None,
    ) -> None:
        self.simulated = simulated
        self.X, self.y, self.groups, self.time, self.origin = X, y, groups, time, origin
        self.numbers = np.arange(len(y)) if numbers is None else numbers

    def but(self, **changed: Any) -> "Study":
        return Study(**{**vars(self), **changed})

    def reordered(self, rows: Array) -> "Study":
        names = [n for n in ("y", "groups", "time", "numbers") if getattr(self, n) is not None]
        return self.but(X=take_rows(self.X, rows), **{n: getattr(self, n)[rows] for n in names})

    def arguments(self, takes: Sequence[str], seed: int) -> tuple[Any, ...]:
        """``takes`` lists which of groups and time the pipeline has."""
        return (self.X.copy(), self.y, *[getattr(self, name) for name in takes], seed)

    def has_classes(self) -> bool:
        return self.y.dtype.kind not in "iuf" or has_few_values(self.y)


def has_few_values(values: Array) -> bool:
    distinct = np.unique(values)
    return len(distinct) <= FEW_VALUES and bool((distinct == np.floor(distinct)).all())


def codes_of(values: Any) -> Array:
    """Each value's place among the distinct ones, in sorted order."""
    return np.unique(values, return_inverse=True)[1]


def take_rows(X: Any, rows: Array) -> Any:
    return X.iloc[rows].reset_index(drop=True) if hasattr(X, "iloc") else X[rows]


def columns_of(X: Any) -> list[Any]:
    """Copies, which are indexed by position and keep their types."""
    if hasattr(X, "iloc"):
        return [X[name].array.copy() for name in X.columns]
    return list(X.T.copy())


def with_columns(X: Any, columns: Sequence[Any]) -> Any:
    if not hasattr(X, "iloc"):
        return np.column_stack(columns)
    import pandas as pd

    typed = [pd.Series(column, dtype=X.dtypes.iloc[j]) for j, column in enumerate(columns)]
    return pd.DataFrame(dict(enumerate(typed))).set_axis(X.columns, axis=1)


def gaps_in(column: Any) -> Array:
    return np.asarray(column.isna() if hasattr(column, "isna") else np.isnan(column))


def is_quantity(column: Any) -> bool:
    """It holds measurements, and not categories or their codes."""
    if column.dtype.kind not in "iuf":
        return False
    return not has_few_values(np.asarray(column[~gaps_in(column)], dtype=float))


def disturbed(
    X: Any, rows: Array, rng: np.random.RandomState, extreme: bool, spared: Sequence[int] = ()
) -> Any:
    """Other values in these rows. Gaps stay where they are, and no category comes or goes.

    ``extreme`` values lie above all the others, and so move any mean, range or quantile.
    """
    columns = columns_of(X)
    for column in [each for place, each in enumerate(columns) if place not in spared]:
        known = np.flatnonzero(~gaps_in(column))
        cells = np.intersect1d(rows, known)
        if not is_quantity(column):
            column[cells] = column[rng.permutation(cells)]
        elif extreme and column.dtype.kind == "f":
            low, high = np.min(np.asarray(column[known])), np.max(np.asarray(column[known]))
            column[cells] = column[rng.choice(known, len(cells))] + 2 * (high - low)
        else:
            column[cells] = column[rng.choice(known, len(cells))]
    return with_columns(X, columns)


def without_gaps(X: Any, rng: np.random.RandomState) -> Any:
    columns = columns_of(X)
    for column in columns:
        gaps = gaps_in(column)
        if gaps.any() and not gaps.all():
            column[gaps] = column[rng.choice(np.flatnonzero(~gaps), gaps.sum())]
    return with_columns(X, columns)


def with_more_gaps(X: Any, rng: np.random.RandomState) -> Any:
    """Each column of numbers that has a gap loses a third of its other values."""
    columns = columns_of(X)
    for column in columns:
        if column.dtype.kind == "f" and gaps_in(column).any():
            column[rng.random_sample(len(column)) < 1 / 3] = np.nan
    return with_columns(X, columns)


def has_gaps(X: Any) -> bool:
    return any(gaps_in(column).any() for column in columns_of(X))


def revealing(X: Any, signal: Array, rng: np.random.RandomState) -> Any:
    """Each quantity takes one of its own values that is as high as the row's signal, ±1."""
    columns = columns_of(X)
    heights = 0.5 + 0.3 * np.sign(signal) + rng.uniform(-0.1, 0.1, len(signal))
    for column in filter(is_quantity, columns):
        known = np.flatnonzero(~gaps_in(column))
        rising = known[np.argsort(np.asarray(column[known], dtype=float))]
        column[known] = column[rising[(heights[known] * len(known)).astype(int)]]
    return with_columns(X, columns)
