"""Simulated problems: laws of (x, y) from which any number of data sets can be drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators.data import Data, Floats, finite, not_negative, whole

Inputs: TypeAlias = Callable[[np.random.Generator, int], ArrayLike]
"""inputs(rng, n) draws n independent rows."""
Function: TypeAlias = Callable[[Floats], ArrayLike]
"""Maps an array (rows, features) to one number for each row."""


class Problem(Protocol):
    """Anything that draws independent rows. ``bias_variance`` also needs ``truth(X)``."""

    def sample(self, rng: np.random.Generator, n: int, /) -> tuple[Any, Any]:
        """X and y, with n rows."""


@dataclass(frozen=True)
class Regression:
    """y = truth(x) + Gaussian noise with standard deviation ``noise``.

    >>> problem = Regression(uniform_inputs(0, 1), lambda x: 2 * x[:, 0], noise=0.1)
    >>> X, y = problem.sample(np.random.default_rng(0), 5)
    >>> X.shape, y.shape
    ((5, 1), (5,))
    """

    inputs: Inputs
    truth: Function
    noise: float = 1.0

    def __post_init__(self) -> None:
        not_negative("noise", self.noise)

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Floats, Floats]:
        x = as_table(self.inputs(rng, n))
        return x, evaluate(self.truth, x) + self.noise * rng.standard_normal(n)


@dataclass(frozen=True, eq=False)
class FixedDesign:
    """As Regression, but every data set has the inputs ``x``, and only the noise is new."""

    x: ArrayLike
    truth: Function
    noise: float = 1.0

    def __post_init__(self) -> None:
        not_negative("noise", self.noise)

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Floats, Floats]:
        x = as_table(self.x)
        if n != len(x):
            raise ValueError(f"this fixed design has {len(x)} rows, not {n}")
        return x, evaluate(self.truth, x) + self.noise * rng.standard_normal(n)


@dataclass(frozen=True)
class Classification:
    """y is 1 with probability truth(x), and otherwise 0."""

    inputs: Inputs
    truth: Function

    def sample(self, rng: np.random.Generator, n: int) -> tuple[Floats, NDArray[np.int64]]:
        x = as_table(self.inputs(rng, n))
        probability = evaluate(self.truth, x)
        if probability.min() < 0 or probability.max() > 1:
            raise ValueError("truth must give probabilities, between 0 and 1")
        return x, (rng.random(n) < probability).astype(np.int64)


def uniform_inputs(low: float, high: float, features: int = 1) -> Inputs:
    """Rows uniform on [low, high] in each feature."""
    return partial(_uniform, low, high, whole("features", features, 1))


def normal_inputs(features: int = 1) -> Inputs:
    """Rows of independent standard normal features."""
    return partial(_normal, whole("features", features, 1))


def _uniform(low: float, high: float, features: int, rng: np.random.Generator, n: int) -> Floats:
    return rng.uniform(low, high, (n, features))


def _normal(features: int, rng: np.random.Generator, n: int) -> Floats:
    return rng.standard_normal((n, features))


def as_table(x: ArrayLike) -> Floats:
    inputs = finite("the inputs", x)
    return inputs[:, None] if inputs.ndim == 1 else inputs


def evaluate(truth: Function, x: Floats) -> Floats:
    values = finite("truth(X)", truth(x))
    if values.shape not in ((), (len(x),), (len(x), 1)):
        raise ValueError(f"truth must give one value for each of {len(x)} rows; got {values.shape}")
    return np.broadcast_to(values.ravel(), len(x))


def draw(problem: Problem, rng: np.random.Generator, sets: int, n: int) -> Data:
    """Independent data sets of n rows. Rows are independent, so one long sample is cut up."""
    if isinstance(problem, FixedDesign):
        x, first = problem.sample(rng, n)
        rest = evaluate(problem.truth, x) + problem.noise * rng.standard_normal((sets - 1, n))
        return Data(np.broadcast_to(x, (sets, *x.shape)), np.vstack([first, rest]))
    if not hasattr(problem, "sample"):
        raise TypeError(f"a problem is an object with sample(rng, n); got {problem!r}")
    x, y = map(np.asarray, problem.sample(rng, sets * n))
    if len(x) != sets * n or y.size != sets * n:
        raise ValueError(f"sample(rng, {sets * n}) gave X {x.shape} and y {y.shape}")
    return Data(x.reshape(sets, n, -1), y.reshape(sets, n))


def new_rows(problem: Problem, n_test: int | None) -> int:
    """How many new rows score each fit: by default 100, or the whole of a fixed design."""
    if n_test is not None:
        return whole("n_test", n_test, 1)
    return len(as_table(problem.x)) if isinstance(problem, FixedDesign) else 100
