"""What procedures need on the subject's side: wrappers for objects, and things sent by name.

This runs in the environment under test, so it keeps to Python 3.7 and NumPy.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

__all__ = ["adapt", "resolve"]


def adapt(formula: str, target: object) -> object:
    """``target`` as a plain function with the formula's signature."""
    if formula not in ADAPTERS:
        return target
    method, wrap = ADAPTERS[formula]
    return wrap(target) if hasattr(target, method) else target


def adapt_kfold(splitter: Any) -> Callable[..., Any]:
    build = builder(splitter, ("n_splits", "n_folds", "k"))
    return lambda y, k, seed: list(build(k, seed).split(np.arange(len(y))[:, None], y))


def adapt_holdout(splitter: Any) -> Callable[..., Any]:
    build = builder(splitter, ("test_size", "test_fraction", "valid_size"))
    return lambda y, share, seed: next(
        iter(build(share, seed).split(np.arange(len(y))[:, None], y))
    )


def builder(splitter: Any, size_names: tuple[str, ...]) -> Callable[[Any, int], Any]:
    """Makes splitters like ``splitter``, a class or an instance, for any size and seed."""
    kind = splitter if isinstance(splitter, type) else type(splitter)
    names = inspect.signature(kind).parameters
    if not any(name in names for name in size_names):
        raise TypeError(
            f"{kind.__name__} takes none of {', '.join(size_names)}, so the size of the split"
            " cannot be set. Wrap it in a function."
        )
    if splitter is kind:
        options = {"shuffle": True} if "shuffle" in names else {}
    else:
        options = {name: getattr(splitter, name) for name in names if hasattr(splitter, name)}
    options.pop("train_size", None)
    # scikit-learn refuses a seed that it would not use.
    seed_names = ("random_state", "random_seed", "seed") if options.get("shuffle", True) else ()

    def build(size: Any, seed: int) -> Any:
        sized = {name: size for name in size_names if name in names}
        seeded = {name: seed for name in seed_names if name in names}
        return kind(**{**options, **sized, **seeded})

    return build


def adapt_stream(kind: Any) -> Callable[..., Any]:
    if not isinstance(kind, type):
        raise TypeError("name the streaming bootstrap's class, not an instance of it")

    def feed(x: Any, batch_size: int, n_resamples: int, seed: int) -> Any:
        bootstrap = kind(n_resamples, seed)
        for start in range(0, len(x), batch_size):
            bootstrap.update(x[start : start + batch_size])
        return bootstrap.compute()

    return feed


ADAPTERS: dict[str, tuple[str, Callable[[Any], Callable[..., Any]]]] = {
    "kfold": ("split", adapt_kfold),
    "stratified-kfold": ("split", adapt_kfold),
    "holdout": ("split", adapt_holdout),
    "streaming-bootstrap": ("update", adapt_stream),
}
"""For each formula, the method that marks an object, and what wraps it."""


def length(x: Any, axis: int = -1) -> Any:
    return np.sum(np.ones(np.shape(x)), axis=axis)


class PlainRegressor:
    """A regressor with scikit-learn's interface, enough of it for ``clone``."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def fit(self, X: Any, y: Any) -> PlainRegressor:
        self.X_, self.y_ = np.asarray(X), np.ravel(y)
        return self


class FirstFeature(PlainRegressor):
    """Ignores its training set."""

    def predict(self, X: Any) -> Any:
        return np.array(X)[:, 0]


class PlainMean(PlainRegressor):
    def predict(self, X: Any) -> Any:
        return np.full(len(X), self.y_.sum() / len(self.y_))


class PlainLeastSquares(PlainRegressor):
    def predict(self, X: Any) -> Any:
        return np.asarray(X) @ np.linalg.lstsq(self.X_, self.y_, rcond=None)[0]


class NearestNeighbour(PlainRegressor):
    """By the first feature."""

    def predict(self, X: Any) -> Any:
        return self.y_[np.abs(np.asarray(X)[:, :1] - self.X_[:, 0]).argmin(axis=1)]


STATISTICS: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "sum": np.sum,
    "median": np.median,
    "maximum": np.max,
    "variance": np.var,
    "length": length,
}
LEARNERS: dict[str, type] = {
    "first-feature": FirstFeature,
    "mean": PlainMean,
    "least-squares": PlainLeastSquares,
    "nearest-neighbour": NearestNeighbour,
}


def resolve(name: str, value: object) -> object:
    """The statistic or learner that an argument names. Any other argument stays as it is."""
    if name == "statistic" and isinstance(value, str):
        return STATISTICS[value]
    if name == "learner" and isinstance(value, str):
        return LEARNERS[value]()
    return value
