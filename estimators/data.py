"""Data sets as the estimators hold them, and the checks on their arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator | None
PerSet: TypeAlias = Any
"""One value for a single data set, and an array of them for a stack."""

Choice = TypeVar("Choice", bound=str)

BATCH_VALUES = 2**16
"""Values in one batch of work. It bounds memory, and keeps a batch in the processor's cache."""


def whole(name: str, value: int, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}")
    return int(value)


def share(name: str, value: float) -> float:
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1; got {value!r}")
    return value


def not_negative(name: str, value: float) -> float:
    if not 0 <= value < np.inf:
        raise ValueError(f"{name} must be finite and not negative; got {value!r}")
    return value


def finite(name: str, values: ArrayLike) -> Floats:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} holds NaN or infinite values")
    return numbers


def one_of(name: str, value: Choice, choices: Any) -> Choice:
    """The member of a Literal type that ``value`` spells, in any case."""
    known: dict[str, Choice] = {choice.lower(): choice for choice in get_args(choices)}
    if not isinstance(value, str) or value.lower() not in known:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, known))}; got {value!r}")
    return known[value.lower()]


def codes(name: str, labels: ArrayLike, rows: int | None = None) -> Indices:
    """Each row's label as 0, 1, 2, …, in the labels' sorted order."""
    values = np.asarray(labels)
    values = values.ravel() if values.shape[1:] == (1,) else values
    if values.ndim != 1 or not len(values) or rows not in (None, len(values)):
        each = "row" if rows is None else f"of the {rows} rows"
        raise ValueError(
            f"{name} must hold one label for each {each}; got the shape {values.shape}"
        )
    try:
        if not (values != values).any():
            return np.unique(values, return_inverse=True)[1]
    except TypeError:  # None or pandas's NA among the labels
        pass
    raise ValueError(f"{name} must hold labels of one kind, with none missing")


def batches(total: int, values_each: int) -> list[slice]:
    """Consecutive parts of ``range(total)``, each of about BATCH_VALUES values."""
    size = max(1, BATCH_VALUES // values_each)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def as_rows(table: Any) -> Any:
    """An array, unless it is a pandas or sparse table, which its reader may need as it is."""
    return table if hasattr(table, "iloc") or hasattr(table, "tocsr") else np.asarray(table)


def take_rows(table: Any, rows: Indices) -> Any:
    if hasattr(table, "tocsr"):
        return table.tocsr()[rows]
    return table.take(rows, axis=0)


def frame(columns: Mapping[str, Any], index: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns).set_index(index)


@dataclass(frozen=True)
class Data:
    """A stack of data sets of one size. A single data set is a stack of one."""

    x: Any
    """An array (sets, rows, …), or a list of one table."""
    y: NDArray[Any]
    """(sets, rows)."""
    stacked: bool = True

    @classmethod
    def of(cls, X: Any, y: ArrayLike) -> Self:
        x, targets = as_rows(X), np.asarray(y)
        if targets.size == 0:
            raise ValueError("y is empty")
        if x.ndim == 3 and targets.shape == x.shape[:2]:
            return cls(x, targets)
        if targets.shape not in ((targets.size,), (targets.size, 1)):
            raise ValueError(
                "y must have one value a row, or the shape (sets, rows) beside an X of shape "
                f"(sets, rows, features); got X {x.shape} and y {targets.shape}"
            )
        if x.shape[:1] != (targets.size,):
            raise ValueError(f"X has shape {x.shape}, but y has {targets.size} rows")
        return cls(x[None] if isinstance(x, np.ndarray) else [x], targets.reshape(1, -1), False)

    @property
    def rows(self) -> int:
        return int(self.y.shape[1])

    def single(self) -> Self:
        if self.stacked:
            raise ValueError("this takes a single data set, not a stack of them")
        return self

    def take(self, rows: Indices) -> "Data":
        """The same rows of every data set."""
        x = [take_rows(self.x[0], rows)] if isinstance(self.x, list) else self.x[:, rows]
        return Data(x, self.y[:, rows], self.stacked)

    def unstack(self, values: NDArray[Any]) -> PerSet:
        """Per-set values, in the shape that the caller gave the data."""
        if self.stacked:
            return values
        return values[0] if values.ndim > 1 else values.item()
