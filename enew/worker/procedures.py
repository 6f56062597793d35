"""What procedures need on the subject's side: wrappers for objects, and things sent by name.

This runs in the environment under test, so it keeps to Python 3.7 and NumPy.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

__all__ = ["adapt", "listed", "resolve"]

SETTINGS = {
    "k": ("n_splits", "n_folds", "k"),
    "test_fraction": ("test_size", "test_fraction", "valid_size"),
    "repeats": ("n_repeats", "repeats"),
    "gap": ("gap", "gap_size"),
    "embargo": ("embargo", "embargo_size"),
}
"""A splitter's arguments, each with the names that a constructor may have for it."""
SPLIT_DATA = ("n", "y", "groups", "start", "end", "seed")


def adapt(formula: str, target: object, signature: list[str]) -> object:
    """``target`` as a plain function with the formula's signature."""
    is_splitter = signature and set(signature) <= {*SETTINGS, *SPLIT_DATA}
    wrap = adapt_splitter if is_splitter else ADAPTERS.get(formula)
    return wrap(target, signature) if wrap else target


def adapt_splitter(target: Any, signature: list[str]) -> Any:
    """For a class or an object with split(), and for a function that gives splits or an object.

    With ``earlier``, the object first splits those other arguments, and more is reported.
    """
    make = builder(target, signature) if hasattr(target, "split") else target
    if isinstance(make, type) or not callable(make):
        return target
    gives_one = "test_fraction" in signature or signature == ["n", "seed"]

    seen: list[Any] = []

    def spell(call: str) -> dict[str, list[str]]:
        """A script does what ``split`` does. Only an object that was made shows how to use it."""
        if not seen:
            return {"ask": [f"answer = {getattr(make, 'spelled', call)}"]}
        rows = "n" if "n" in signature else f"len({signature[0]})"
        names = {"X": f"np.arange({rows})[:, None]", **{name: name for name in signature}}
        names.update({"groups": "np.arange(n)"} if "n" in signature else {})
        uses = {
            method: f"splitter.{method}({listed(*data_for(getattr(seen[0], method), names))})"
            for method in ("split", "get_n_splits")
            if hasattr(seen[0], method)
        }
        made = f"splitter = {getattr(make, 'spelled', call)}"
        splits = f"next(iter({uses['split']}), None)" if gives_one else f"list({uses['split']})"
        return {
            "ask": [made, f"answer = {splits}"],
            "make": [made, "return splitter"],
            "use": [f"return [np.hstack(pair).tolist() for pair in {uses['split']}]"],
            "count": [f"return {uses.get('get_n_splits')}"],
        }

    def split(*args: Any, earlier: Any = None, **kwargs: Any) -> Any:
        made = make(*args, **kwargs)
        if not hasattr(made, "split") or hasattr(made, "__getitem__"):  # tensors have split() too
            return made if earlier is None else None
        given = dict(zip(signature, args), **kwargs)
        seen[:] = [made]
        if earlier is None:
            splits = iter(on_data(made.split, given))
            return next(splits, None) if gives_one else list(splits)
        list(on_data(made.split, dict(zip(signature, earlier))))
        every = list(on_data(made.split, given))
        declared = on_data(made.get_n_splits, given) if hasattr(made, "get_n_splits") else None
        answer = next(iter(every), None) if gives_one else every
        return {"answer": answer, "given": len(every), "declared": declared}

    vars(split)["spell"] = spell
    with contextlib.suppress(ValueError):  # written in C, with no signature to read
        extra = inspect.Parameter("earlier", inspect.Parameter.KEYWORD_ONLY, default=None)
        parameters = [*inspect.signature(make).parameters.values(), extra]
        vars(split)["__signature__"] = inspect.Signature(sorted(parameters, key=lambda p: p.kind))
    return split


@functools.lru_cache(maxsize=8)
def parameters_of(function: Any, bound: int = 1) -> dict[str, inspect.Parameter]:
    """Without its self. To read a signature takes longer than most splits do."""
    every = list(inspect.signature(function).parameters.values())
    skipped = bound if every and every[0].kind != every[0].VAR_POSITIONAL else 0
    return {each.name: each for each in every[skipped:]}


def on_data(method: Any, given: dict[str, Any]) -> Any:
    """Calls split() or get_n_splits() as scikit-learn does. X holds the rows' numbers."""
    rows = np.arange(given["n"] if "n" in given else len(next(iter(given.values()))))
    each_moment = {"groups": rows} if "n" in given else {}  # is its own group
    args, kwargs = data_for(method, {"X": rows[:, None], **each_moment, **given})
    return method(*args, **kwargs)


def data_for(method: Any, data: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    names = parameters_of(method.__func__) if inspect.ismethod(method) else parameters_of(method, 0)
    by_name = ("groups", "start", "end")
    named = {name: data[name] for name in by_name if name in data and name in names}
    takes_any = any(each.kind == each.VAR_POSITIONAL for each in names.values())
    leading = [data["X"], data.get("y"), None if "n" in data else data.get("groups")]
    return leading[: 3 if takes_any else min(2, len(set(names) - set(by_name)))], named


def listed(args: list[Any], kwargs: dict[str, Any]) -> str:
    """Pieces of Python, as the arguments of a call."""
    return ", ".join([*map(str, args), *(f"{name}={text}" for name, text in kwargs.items())])


def builder(splitter: Any, signature: list[str]) -> Callable[..., Any]:
    """Makes splitters like ``splitter``, a class or an instance, for any settings and seed."""
    kind = splitter if isinstance(splitter, type) else type(splitter)
    names = inspect.signature(kind).parameters
    for argument in set(signature) & set(SETTINGS):
        if not set(SETTINGS[argument]) & set(names):
            what = "size of the split" if argument in ("k", "test_fraction") else argument
            raise TypeError(
                f"{kind.__name__} takes none of {', '.join(SETTINGS[argument])}, so the {what}"
                " cannot be set. Wrap it in a function."
            )
    if splitter is kind:
        options = {"shuffle": True} if "shuffle" in names and "seed" in signature else {}
    else:
        options = {name: getattr(splitter, name) for name in names if hasattr(splitter, name)}
    if "test_fraction" in signature:
        options.pop("train_size", None)
    # scikit-learn refuses a seed that it would not use.
    seed_names = ("random_state", "random_seed", "seed") if options.get("shuffle", True) else ()
    aliases = {**SETTINGS, "seed": seed_names, "start": ("start",), "end": ("end",)}

    def chosen(arguments: Any) -> dict[str, Any]:
        given = dict(zip(signature, arguments))
        return {name: given[a] for a in given for name in aliases.get(a, ()) if name in names}

    def build(*arguments: Any) -> Any:
        return kind(**{**options, **chosen(arguments)})

    as_text = {
        name: repr(options[name]) if splitter is kind else f"subject.{name}" for name in options
    }
    constructor = "subject" if splitter is kind else "type(subject)"
    vars(build)["spelled"] = f"{constructor}({listed([], {**as_text, **chosen(signature)})})"
    return build


def adapt_stream(kind: Any, signature: list[str]) -> Any:
    if not hasattr(kind, "update"):
        return kind
    if not isinstance(kind, type):
        raise TypeError("name the streaming bootstrap's class, not an instance of it")

    def feed(x: Any, batch_size: int, n_resamples: int, seed: int) -> Any:
        bootstrap = kind(n_resamples, seed)
        for start in range(0, len(x), batch_size):
            bootstrap.update(x[start : start + batch_size])
        return bootstrap.compute()

    loop = [
        "for start in range(0, len(x), batch_size):",
        "    stream.update(x[start:][:batch_size])",
    ]
    lines = ["stream = subject(n_resamples, seed)", *loop, "answer = stream.compute()"]
    vars(feed)["spell"] = lambda call: {"ask": lines}
    return feed


def record_fits(target: Any, signature: list[str]) -> Any:
    """Adds to the answer what each fit of the learner was trained on, and what it predicts."""
    if isinstance(target, type) or not callable(target):
        return target

    @functools.wraps(target)
    def recorded(learner: Any, *args: Any, **kwargs: Any) -> Any:
        given = dict(zip(signature[1:], args), **kwargs)
        asked, fits = np.array(given["X_test" if "X_test" in given else "X"]), []

        def fit(self: Any, X: Any, y: Any) -> Any:
            type(learner).fit(self, X, y)
            fits.append([self.X_[:, 0].copy(), self.y_.copy(), self.predict(asked)])
            return self

        # Copies and clones of the learner share its class, and so its record.
        recording = type(type(learner).__name__, (type(learner),), {"fit": fit})
        return {"answer": target(recording(), *args, **kwargs), "fits": fits}

    return recorded


def without_sizes(target: Any, signature: list[str]) -> Any:
    """The plain t-test has no use for n_train and n_test, so it need not take them."""
    try:
        inspect.signature(target).bind(*signature)
    except TypeError:
        if not callable(target):
            return target

        def on_differences(differences: Any, *sizes: int) -> Any:
            return target(differences)

        vars(on_differences)["spell"] = lambda call: {"ask": ["answer = subject(differences)"]}
        return on_differences
    return target


ADAPTERS: dict[str, Callable[[Any, list[str]], Any]] = {
    "streaming-bootstrap": adapt_stream,
    "point632": record_fits,
    "point632-plus": record_fits,
    "zero-one-decomposition": record_fits,
    "resampled-t": without_sizes,
}
"""Splitters are known by their signatures, and need no entry."""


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


class PlainClassifier(PlainRegressor):
    """For the labels 0, 1, 2, …. It uses the first feature only."""

    _estimator_type = "classifier"

    def __sklearn_tags__(self) -> Any:
        utils = __import__("sklearn.utils").utils  # only scikit-learn itself calls this
        targets = utils.TargetTags(required=True)
        return utils.Tags("classifier", targets, classifier_tags=utils.ClassifierTags())

    @property
    def classes_(self) -> Any:
        return np.unique(self.y_)

    def predict(self, X: Any) -> Any:
        """Always 0."""
        return np.zeros(len(X), dtype=int)

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == np.ravel(y)))


class NearestLabel(NearestNeighbour, PlainClassifier):
    pass


class NearestClassMean(PlainClassifier):
    def predict(self, X: Any) -> Any:
        labels = self.classes_
        means = [self.X_[self.y_ == label, 0].mean() for label in labels]
        return labels[np.abs(np.asarray(X)[:, :1] - means).argmin(axis=1)]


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
    "always-0": PlainClassifier,
    "nearest-label": NearestLabel,
    "nearest-class-mean": NearestClassMean,
}


def resolve(name: str, value: object) -> object:
    """The statistic or learner that an argument names. Any other argument stays as it is."""
    if name == "statistic" and isinstance(value, str):
        return STATISTICS[value]
    if name == "learner" and isinstance(value, str):
        return LEARNERS[value]()
    return value
