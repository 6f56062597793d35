"""Bias and variance from one data set, for squared error and for 0–1 loss."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from enew.estimators import plotting
from enew.estimators.data import Data, Seed, codes, finite, frame, whole
from enew.estimators.fitting import ErrorFunction, Learner, fit, predict
from enew.estimators.formulas import misclassification, squared_error
from enew.estimators.resampling.folds import folds_of
from enew.estimators.resampling.grouped import Design
from enew.estimators.scoring import error_or_default, settled

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class _Terms:
    error: float

    def to_frame(self) -> "pd.DataFrame":
        """One row for each term."""
        terms = asdict(self)
        return frame({"quantity": list(terms), "value": list(terms.values())}, "quantity")


@dataclass(frozen=True)
class SquaredDecomposition(_Terms):
    """error = bias_squared_plus_noise + variance."""

    bias_squared_plus_noise: float
    """One target a row cannot tell a model that is off from a target that is noisy."""
    variance: float

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The two terms and their sum, as bars."""
        terms = {"bias² + noise": self.bias_squared_plus_noise, "variance": self.variance}
        return plotting.bars(ax, terms | {"error": self.error}, ylabel="mean squared error")


@dataclass(frozen=True)
class ZeroOneDecomposition(_Terms):
    """error = bias + net_variance, and net_variance = harmful_variance − helpful_variance."""

    bias: float
    """The share of rows whose main prediction, the commonest, is wrong. It includes the noise."""
    variance: float
    """The share of predictions that differ from the main one."""
    harmful_variance: float
    """Those among them that leave a right main prediction."""
    helpful_variance: float
    """Those among them that put a wrong main prediction right."""
    net_variance: float

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The three signed terms and their sum, as bars."""
        terms = {
            "bias + noise": self.bias,
            "harmful\nvariance": self.harmful_variance,
            "helpful\nvariance": 0.0 - self.helpful_variance,
            "error": self.error,
        }
        return plotting.bars(ax, terms, ylabel="share misclassified")


def zero_one_decomposition(predictions: ArrayLike, y_true: ArrayLike) -> ZeroOneDecomposition:
    """Domingos's decomposition of 0–1 loss, from the (fits, rows) predictions of many models.

    Variance adds to the error on a row whose main prediction is right, and takes from it on one
    whose main prediction is wrong. Of equally common predictions, the least is the main one.

    >>> result = zero_one_decomposition([[0], [0], [0], [1], [1]], [1])
    >>> result.bias, result.variance, result.net_variance, result.error
    (1.0, 0.4, -0.4, 0.6)
    """
    guesses, truth = np.asarray(predictions), np.asarray(y_true)
    if guesses.ndim != 2 or guesses.shape[1:] != truth.shape or not guesses.size:
        raise ValueError(
            f"predictions must have the shape (fits, rows), and y_true (rows,); got {guesses.shape}"
            f" and {truth.shape}"
        )
    labels = codes("predictions and y_true", np.vstack([guesses, truth]).ravel())
    guesses, truth = labels[: guesses.size].reshape(guesses.shape), labels[guesses.size :]
    main = np.array([np.bincount(column).argmax() for column in guesses.T])
    biased, differs = main != truth, guesses != main
    harmful = float(np.mean(differs & ~biased))
    helpful = float(np.mean(differs & (guesses == truth)))
    return ZeroOneDecomposition(
        error=float(np.mean(guesses != truth)),
        bias=float(biased.mean()),
        variance=float(differs.mean()),
        harmful_variance=harmful,
        helpful_variance=helpful,
        net_variance=harmful - helpful,
    )


def _squared_decomposition(predictions: NDArray[Any], y: NDArray[Any]) -> SquaredDecomposition:
    """The divisor R − 1 keeps the variance of the mean of R fits out of bias²."""
    fits, targets = finite("the predictions", predictions), finite("y", y)
    error, variance = np.mean((fits - targets) ** 2), fits.var(axis=0, ddof=1).mean()
    return SquaredDecomposition(float(error), float(error - variance), float(variance))


def bias_variance_from_data(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    k: Any = 5,
    *,
    n_resamples: int = 40,
    stratify: bool = False,
    groups: ArrayLike | None = None,
    error: ErrorFunction | None = None,
    seed: Seed = 0,
) -> SquaredDecomposition | ZeroOneDecomposition:
    """Predict each test fold from ``n_resamples`` bootstrap samples of its training rows.

    **Noise cannot be separated from bias here**, since that needs the noise-free targets. And a
    bootstrap sample stands in for a fresh training set: it holds 63% of the distinct rows, and all
    samples share them, so some of the variance shows as bias.

    ``error`` is ``squared_error`` or, by default for a classifier, ``misclassification``. With
    ``groups``, whole groups are held out and resampled. ``k`` and ``stratify`` are those of
    ``kfold_error``.

    >>> from enew.estimators import Mean
    >>> x = np.arange(40.0)
    >>> result = bias_variance_from_data(Mean(), x, x)
    >>> result.bias_squared_plus_noise > 20 * result.variance
    True
    """
    data, rng = Data.of(X, y).single(), np.random.default_rng(seed)
    if error not in (None, squared_error, misclassification):
        raise ValueError("error must be squared_error or misclassification, which decompose")
    error = error_or_default(error, [learner])
    fits = range(whole("n_resamples", n_resamples, 2))
    folds = folds_of(data, k, stratify, groups, rng)
    predictions = []
    for train, test in folds:
        if groups is None:
            design = Design.of(len(train), strata=data.y[0, train] if stratify else None)
        else:  # a group may hold several classes, so only the folds are stratified
            design = Design.of(len(train), groups=np.asarray(groups)[train])
        models = (fit(learner, data.take(train[design.resample(rng)]), rng) for _ in fits)
        held = data.take(test).x
        predictions.append(np.concatenate([predict(model, held) for model in models]))
    guesses, targets = np.hstack(predictions), data.y[0, np.concatenate(folds.tests)]
    if settled(error, targets, guesses) is squared_error:
        return _squared_decomposition(guesses, targets)
    return zero_one_decomposition(guesses, targets)
