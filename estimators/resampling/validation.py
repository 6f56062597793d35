"""Estimates of error from data: training error, hold-out, k-fold, and selection with a test set.

Each takes one data set, or a stack of them as X (sets, rows, features) and y (sets, rows). The
sets of a stack share one split, and every number in the result becomes an array over the sets.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.data import Data, Floats, Indices, PerSet, Seed, finite, frame
from enew.estimators.fitting import (
    ErrorFunction,
    Learner,
    fit,
    mean_errors,
    predict,
    row_errors,
    unstack_models,
)
from enew.estimators.inference.interval import ConfidenceInterval
from enew.estimators.learners import LeastSquares, Ridge
from enew.estimators.learners.base import as_inputs
from enew.estimators.learners.ridge_folds import out_of_fold
from enew.estimators.resampling.fold_interval import fold_interval
from enew.estimators.resampling.folds import Folds, folds_of
from enew.estimators.resampling.splitters import (
    Split,
    ThreeWaySplit,
    holdout,
    train_validation_test,
)
from enew.estimators.responses import Metric, Response
from enew.estimators.scoring import Scale, Scorer, error_or_default
from enew.estimators.selection import erm

if TYPE_CHECKING:
    import pandas as pd


def e_train(
    learner: Learner, X: Any, y: ArrayLike, *, error: ErrorFunction | None = None, seed: Seed = 0
) -> PerSet:
    """E_train: the mean error of the fitted model on its own training rows.

    >>> from enew.estimators import Mean
    >>> e_train(Mean(), [0, 1], [-1, 1])
    1.0
    """
    data, error = Data.of(X, y), error_or_default(error, [learner])
    return data.unstack(mean_errors(fit(learner, data, np.random.default_rng(seed)), data, error))


@dataclass(frozen=True, eq=False)
class HoldOut:
    error: PerSet
    """E_hold-out, which is unbiased for E_new of ``model``."""
    standard_error: PerSet
    """Given the model. It is NaN for a single held-out row."""
    e_train: PerSet
    model: Any = field(repr=False)
    split: Split = field(repr=False)


def holdout_error(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    test: float | ArrayLike = 0.25,
    *,
    error: ErrorFunction | None = None,
    seed: Seed = 0,
) -> HoldOut:
    """Fit on some rows and take the mean error on the rest.

    ``test`` is the share to hold out at random, or the indices of the rows to hold out.

    >>> from enew.estimators import Mean
    >>> holdout_error(Mean(), [0, 1, 2, 3], [1, 3, 4, 6], test=[2, 3])
    HoldOut(error=10.0, standard_error=6.0, e_train=1.0)
    """
    data, rng = Data.of(X, y), np.random.default_rng(seed)
    error, split = error_or_default(error, [learner]), _held_out(data, test, rng)
    train, held = data.take(split.train), data.take(split.test)
    model = fit(learner, train, rng)
    errors = row_errors(error, held.y, predict(model, held.x))
    variance = errors.var(axis=1, ddof=1) if held.rows > 1 else np.full(len(errors), np.nan)
    return HoldOut(
        error=data.unstack(errors.mean(axis=1)),
        standard_error=data.unstack(np.sqrt(variance / held.rows)),
        e_train=data.unstack(mean_errors(model, train, error)),
        model=unstack_models(model, data),
        split=split,
    )


def _held_out(data: Data, test: Any, rng: np.random.Generator) -> Split:
    if not np.ndim(test):
        return holdout(data.y[0], test, rng)
    rows, everything = np.asarray(test), np.arange(data.rows)
    train = np.setdiff1d(everything, rows)
    if rows.dtype.kind not in "iu" or not 0 < len(train) == data.rows - len(rows) < data.rows:
        raise ValueError(
            f"test must list some, not all, of the rows 0 … {data.rows - 1}, once each"
        )
    return Split(train, rows)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    error: PerSet
    """E_k-fold: the mean over folds of each fold's mean error, or of its ``metric``."""
    pooled_error: PerSet
    """The same over all tested rows at once. A metric then compares different models' outputs."""
    fold_errors: Floats = field(repr=False)
    """(k,), or (sets, k). They are dependent, so their spread is no standard error."""
    model: Any = field(repr=False)
    """The final model, fitted to every row."""
    splits: Folds = field(repr=False)
    """Iterates over the (train, test) pairs."""
    response: Response = field(default="predict", repr=False)
    """The model's method whose output was scored."""
    _scale: Scale = field(default_factory=Scale, repr=False)

    @property
    def folds(self) -> Indices:
        """Each row's fold: the first if several test it, and −1 if none does."""
        return self.splits.labels

    def interval(self, confidence: float = 0.95) -> ConfidenceInterval:
        """Nadeau and Bengio's corrected interval: mean ± t·√((1/k + n_test/n_train)·s²).

        It assumes that the folds' scores are normal, and that any two have the correlation
        n_test/(n_train + n_test). That is a rule of thumb for random splits, and no theorem. The
        interval is for the learner's average over training sets of the folds' size, not for
        ``model``.

        For enew's own errors and metrics it stays within their range. An error rate's is at least
        Wilson's for the tested rows, and an unbounded error's upper end is taken on the log scale.
        If all folds have the same score, only an error rate or an accuracy has an interval.
        """
        return fold_interval(self.fold_errors, self.splits, self._scale, confidence)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each fold. For a stack, the errors are means over its data sets."""
        sizes, errors = self.splits.test_sizes, np.atleast_2d(self.fold_errors).mean(axis=0)
        return frame({"fold": range(len(sizes)), "rows": sizes, "error": errors}, "fold")


def kfold_error(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    k: Any = 10,
    *,
    stratify: bool = False,
    groups: ArrayLike | None = None,
    error: ErrorFunction | None = None,
    metric: Metric | None = None,
    response: Response | None = None,
    seed: Seed = 0,
) -> CrossValidation:
    """k-fold cross-validation, and the final fit to every row.

    ``k`` is the number of random folds, a label for each row that names its fold, a scikit-learn
    splitter, or a list of (train, test) pairs. Random folds keep each of the ``groups`` whole.

    ``error`` scores each row. By default it is misclassification for a classifier, and otherwise
    the squared error. ``metric`` scores a whole fold instead, as AUC does. ``response`` is the
    model's method whose output is scored. For a classifier, the default is found by trying the
    metric on made-up labels and scores, and a metric that could mean either is refused.

    >>> from enew.estimators import Mean
    >>> result = kfold_error(Mean(), [0, 1, 2, 3], [1, 3, 4, 6], k=["a", "a", "b", "b"])
    >>> result.error, result.model.predict([9])
    (10.0, array([3.5]))
    """
    data, rng = Data.of(X, y), np.random.default_rng(seed)
    scorer = Scorer.of(learner, data, error, metric, response)
    folds = folds_of(data, k, stratify, groups, rng)
    targets = data.y[:, np.concatenate(folds.tests)]
    outputs = _predict_by_fold(learner, data, folds, scorer, rng)
    fold_errors, pooled = scorer.by_part(targets, outputs, folds.test_sizes)
    scorer.warn_if_undefined(fold_errors)
    return CrossValidation(
        error=data.unstack(fold_errors.mean(axis=1)),
        pooled_error=data.unstack(pooled),
        fold_errors=data.unstack(fold_errors),
        model=unstack_models(fit(learner, data, rng), data),
        splits=folds,
        response=scorer.response or "predict",
        _scale=scorer.scale,
    )


def leave_one_out_error(
    learner: Learner, X: Any, y: ArrayLike, *, error: ErrorFunction | None = None, seed: Seed = 0
) -> CrossValidation:
    """k-fold cross-validation with one row in each fold.

    >>> from enew.estimators import Mean
    >>> leave_one_out_error(Mean(), [0, 1, 2], [0, 0, 3]).fold_errors
    array([2.25, 2.25, 9.  ])
    """
    return kfold_error(learner, X, y, np.arange(Data.of(X, y).rows), error=error, seed=seed)


def _predict_by_fold(
    learner: Learner, data: Data, folds: Folds, scorer: Scorer, rng: np.random.Generator
) -> np.ndarray:
    """Out-of-fold predictions: those of the first fold's rows, then the second's, and so on."""
    is_ridge = isinstance(learner, Ridge) and type(learner) in (Ridge, LeastSquares)
    if is_ridge and folds.trains is None:
        predictions = out_of_fold(
            cast(Ridge, learner), as_inputs(data.x), finite("y", data.y), folds.labels
        )
        if predictions is not None:
            return predictions[:, np.concatenate(folds.tests)]
    parts = [
        scorer.outputs(fit(learner, data.take(train), rng), data.take(test))
        for train, test in folds
    ]
    return np.concatenate(parts, axis=1)


@dataclass(frozen=True, eq=False)
class Selection:
    choice: PerSet
    """The name of the candidate with the least validation error, or the first of several."""
    validation_error: PerSet
    """Its validation error, which is optimistic because it was the least."""
    test_error: PerSet
    """Its error on rows that played no part in the choice."""
    validation_errors: dict[Any, PerSet] = field(repr=False)
    models: dict[Any, Any] = field(repr=False)
    """Every candidate, fitted to the training part."""
    split: ThreeWaySplit = field(repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each candidate. For a stack, the errors are means over its data sets."""
        errors = [np.mean(errors) for errors in self.validation_errors.values()]
        return frame({"candidate": list(self.models), "validation_error": errors}, "candidate")


def select_model(
    candidates: Mapping[Any, Learner],
    X: Any,
    y: ArrayLike,
    *,
    error: ErrorFunction | None = None,
    seed: Seed = 0,
) -> Selection:
    """Fit every candidate on 60% of the rows, choose on 20%, and score the choice on the rest.

    >>> from enew.estimators import Mean
    >>> x = np.arange(20.0)
    >>> select_model({"flat": Mean(), "line": LeastSquares()}, x, 2 * x).choice
    'line'
    """
    if not isinstance(candidates, Mapping) or not candidates:
        raise ValueError("candidates must map at least one name to a learner")
    data, rng = Data.of(X, y), np.random.default_rng(seed)
    error = error_or_default(error, candidates.values())
    split = train_validation_test(data.y[0], rng)
    train, validation, test = map(data.take, split)
    names: list[Hashable] = list(candidates)
    models = [fit(learner, train, rng) for learner in candidates.values()]
    errors = np.array([mean_errors(model, validation, error) for model in models])
    chosen = erm(errors.T)
    test_error = np.empty(len(chosen))
    for index in np.unique(chosen):
        test_error[chosen == index] = mean_errors(models[index], test, error)[chosen == index]
    return Selection(
        choice=data.unstack(np.fromiter(names, dtype=object)[chosen]),
        validation_error=data.unstack(errors.min(axis=0)),
        test_error=data.unstack(test_error),
        validation_errors=dict(zip(names, map(data.unstack, errors), strict=True)),
        models={
            name: unstack_models(model, data) for name, model in zip(names, models, strict=True)
        },
        split=split,
    )
