"""The learning curve of a learner on one data set."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators import plotting
from enew.estimators.data import Data, Floats, Indices, Seed, codes, frame
from enew.estimators.fitting import ErrorFunction, Learner, fit
from enew.estimators.resampling.folds import folds_of
from enew.estimators.responses import Metric, Response
from enew.estimators.scoring import Scorer

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class LearningCurve:
    sizes: Indices
    """The numbers of training rows."""
    train: Floats = field(repr=False)
    """(sizes, folds): each model's error, or metric, on its own training rows."""
    test: Floats = field(repr=False)
    """(sizes, folds): the same on its test fold."""
    measure: str
    response: Response = "predict"
    """The model's method whose output was scored."""

    def to_frame(self) -> "pd.DataFrame":
        """One row for each size: means over the folds, and standard deviations between them."""
        columns: dict[str, Any] = {"n": self.sizes}
        for name, values in (("train", self.train), ("test", self.test)):
            columns |= {name: values.mean(axis=1), f"{name}_sd": values.std(axis=1)}
        return frame(columns, "n")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Both curves, with one standard deviation between folds. That is no standard error."""
        sides = {"training rows": self.train, "test rows": self.test}
        series = {name: (values.mean(axis=1), values.std(axis=1)) for name, values in sides.items()}
        y_label = f"{self.measure.replace('_', ' ')} (± 1 sd between folds)"
        return plotting.lines(
            ax, list(self.sizes), series, xlabel="rows trained on", ylabel=y_label
        )


def learning_curve_from_data(
    learner: Learner,
    X: Any,
    y: ArrayLike,
    sizes: Iterable[float] = (0.1, 0.25, 0.5, 0.75, 1.0),
    k: Any = 5,
    *,
    stratify: bool = False,
    groups: ArrayLike | None = None,
    error: ErrorFunction | None = None,
    metric: Metric | None = None,
    response: Response | None = None,
    seed: Seed = 0,
) -> LearningCurve:
    """Cross-validate on more and more of each fold's training rows. Test rows stay the same.

    An integer size counts rows, and a float is a share of the smallest training set. The rows are
    nested random subsets, which keep the classes in proportion if ``stratify`` is set. The other
    arguments are those of ``kfold_error``.

    >>> from enew.estimators import LeastSquares
    >>> x = np.arange(20.0)
    >>> curve = learning_curve_from_data(LeastSquares(), x, 2 * x, sizes=[4, 1.0])
    >>> curve.to_frame()["test"].round(6).to_dict()
    {4: 0.0, 16: 0.0}
    """
    data, rng = Data.of(X, y).single(), np.random.default_rng(seed)
    scorer = Scorer.of(learner, data, error, metric, response)
    folds = folds_of(data, k, stratify, groups, rng)
    counts = _row_counts(sizes, int(folds.train_sizes.min()))
    scores = np.empty((2, len(counts), len(folds.tests)))
    for fold, (train, test) in enumerate(folds):
        order, held = rng.permutation(train), data.take(test)
        if stratify:
            order = order[_interleaved(codes("y", data.y[0, order]))]
        for point, count in enumerate(counts):
            part = data.take(np.sort(order[:count]))
            model = fit(learner, part, rng)
            scores[:, point, fold] = scorer(model, part)[0], scorer(model, held)[0]
    scorer.warn_if_undefined(scores)
    return LearningCurve(counts, scores[0], scores[1], scorer.name, scorer.response or "predict")


def _row_counts(sizes: Iterable[float], most: int) -> Indices:
    counts = []
    for size in sizes:
        is_count = isinstance(size, Integral)
        if not 0 < size <= (most if is_count else 1):
            raise ValueError(
                f"a size is a share up to 1.0, or up to the {most} rows of the smallest training"
                f" set; got {size!r}"
            )
        counts.append(int(size) if is_count else max(1, round(size * most)))
    if not counts:
        raise ValueError("a curve needs at least one size")
    return np.unique(counts)


def _interleaved(labels: Indices) -> Indices:
    """An order of which every beginning has the classes in proportion."""
    progress = np.empty(len(labels))
    for label, count in enumerate(np.bincount(labels)):
        progress[labels == label] = np.arange(count) / count
    return np.argsort(progress, kind="stable")
