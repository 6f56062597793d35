"""Simulated files of two models' predictions, for benchmarks/audit_coverage.py.

A scenario is a layout, which says which rows form a group, and a way to fill it. Within a group,
half of the variance of everything is shared.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax

from enew.audit.predictions import Predictions
from enew.estimators.spec.table import FloatTable

POPULATION = 2_000_000
"""About this many rows give the true values."""


def even(units, size=1):
    return lambda rng, copies: np.arange(units * copies).repeat(size)


def uneven(units, spread):
    """Log-normal sizes. At a spread of 1.5, one group of 45 usually has a fifth of the rows."""

    def layout(rng, copies):
        sizes = np.ceil(rng.lognormal(1.2, spread, units * copies)).clip(max=1000)
        return np.arange(units * copies).repeat(sizes.astype(int))

    return layout


def normal(rng, n):
    return rng.normal(size=n)


def student(freedom):
    return lambda rng, n: rng.standard_t(freedom, n)


def log_normal(rng, n):
    return rng.lognormal(size=n) - 1


def spiked(rng, n):
    return rng.normal(size=n) * np.where(rng.random(n) < 0.02, 6, 1)


def noise(rng, group, draw=normal):
    if group[-1] + 1 == len(group):
        return draw(rng, len(group))
    return (draw(rng, group[-1] + 1)[group] + draw(rng, len(group))) / np.sqrt(2)


def binary(prevalence, area, whole_groups=False, fixed=False):
    """``area`` is the first model's ROC-AUC. ``fixed`` gives every file as many positive units."""

    def models(rng, group):
        units = group[-1] + 1
        if fixed:
            truth = (rng.permutation(units) < round(prevalence * units))[group]
        elif whole_groups:
            truth = (rng.random(units) < prevalence)[group]
        else:
            truth = noise(rng, group) < ndtri(prevalence)
        common, found = noise(rng, group), []
        for gap in np.sqrt(2) * ndtri(area) * np.array([1, 1.2]):
            margin = gap * (truth - 0.5) + 0.9 * common + np.sqrt(0.19) * noise(rng, group)
            score = expit(gap * margin + np.log(prevalence / (1 - prevalence)) / 2)
            table = FloatTable(truth.astype(int), score, None)
            found.append(Predictions(scores=table, classes=("0", "1")).cut_at(0.5))
        return found

    return models


def classes(shares, with_scores=False):
    names, edges = tuple(map(str, range(len(shares)))), np.cumsum(shares)[:-1] / np.sum(shares)

    def models(rng, group):
        truth = edges.searchsorted(ndtr(noise(rng, group)))
        common, found = np.column_stack([noise(rng, group) for _ in names]), []
        for gap in (2.0, 2.4):
            margins = gap * np.eye(len(names))[truth] + common + rng.normal(0, 0.5, common.shape)
            labels = FloatTable(truth, margins.argmax(1), None, len(names))
            scores = labels.changed(output=softmax(margins, 1)) if with_scores else None
            found.append(Predictions(labels, class_scores=scores, classes=names))
        return found

    return models


def regression(draw):
    def models(rng, group):
        truth, common = 20 + 2 * noise(rng, group), noise(rng, group, draw)
        errors = (size * common + noise(rng, group, draw) / 2 for size in (1, 0.8))
        return [Predictions(targets=FloatTable(truth, truth + e, None)) for e in errors]

    return models


def queries(skill):
    def models(rng, group):
        grades = rng.integers(1, 3, (len(group), 8)) * (rng.random((len(group), 8)) < 0.25)
        common = rng.normal(size=grades.shape)
        scores = (k * skill * grades + common + rng.normal(0, 0.5, grades.shape) for k in (1, 1.3))
        return [
            Predictions(queries=FloatTable(grades, s, None), parameters={"k": 3}) for s in scores
        ]

    return models


def results(result_of):
    """``result_of`` turns a standard normal ease into an item's mark or number."""

    def models(rng, group):
        common = noise(rng, group)
        eases = (gain + 0.8 * common + 0.6 * noise(rng, group) for gain in (0, 0.2))
        columns = (np.asarray(result_of(ease), float) for ease in eases)
        return [Predictions(results=FloatTable(np.zeros(len(group)), c, None)) for c in columns]

    return models


def by_size(rng, group):
    ease = 2.2 - 0.45 * np.log(np.bincount(group)[group])
    return results(lambda own: own + ease > 0)(rng, group)


def weighted(models):
    def with_weights(rng, group):
        weight = rng.lognormal(size=len(group))
        return [data.each(lambda t: t.changed(weight=weight)) for data in models(rng, group)]

    return with_weights


@dataclass(frozen=True)
class Fixed:
    """The models are given, so every file has the same true values."""

    layout: object
    models: object
    rows: int = POPULATION

    def population(self, rng):
        copies = self.rows // len(self.layout(rng, 100)) * 100
        return self.models(rng, self.layout(rng, copies))

    def file(self, rng):
        """Its two models, and None for the population that all files share."""
        group = self.layout(rng, 1)
        named = group if group[-1] + 1 < len(group) else None
        return [replace(data, group=named) for data in self.models(rng, group)], None


@dataclass(frozen=True)
class CrossValidated:
    """Each fold is predicted by a model fitted to the others.

    A file's true values are those of its own fitted models, pooled, on new rows.
    """

    rows: int
    features: int
    folds: int
    learner: object
    has_classes: bool
    new_rows = 8000

    def population(self, rng):
        return None

    def file(self, rng):
        X, y = self._sample(rng, self.rows)
        fold = np.arange(self.rows) % self.folds
        own = [replace(data, fold=fold) for data in self._predicted(X, y, X, y)]
        return own, self._predicted(X, y, *self._sample(rng, self.new_rows))

    def _sample(self, rng, rows):
        X = rng.normal(size=(rows, self.features))
        y = X[:, :2].sum(1) * 0.7 + rng.normal(size=rows)
        return X, np.sign(y) if self.has_classes else y

    def _predicted(self, X, y, new_X, new_y):
        """The second model sees only the first half of the features."""
        found, fold = [], np.arange(len(y)) % self.folds
        for seen in (self.features, self.features // 2):
            output = np.empty(len(new_y))
            for k in range(self.folds):
                test = slice(k, None, self.folds)
                output[test] = self.learner(X[fold != k, :seen], y[fold != k], new_X[test, :seen])
            if self.has_classes:
                table = FloatTable((new_y > 0).astype(int), expit(2 * output), None)
                found.append(Predictions(scores=table, classes=("0", "1")).cut_at(0.5))
            else:
                found.append(Predictions(targets=FloatTable(new_y, output, None)))
        return found


def least_squares(X, y, new_X):
    return new_X @ np.linalg.solve(X.T @ X, X.T @ y)


def nearest_neighbour(X, y, new_X):
    return y[((X**2).sum(1) - 2 * new_X @ X.T).argmin(1)]


BINARY = (
    *("roc-auc", "average-precision", "log-loss", "brier", "accuracy", "balanced-accuracy"),
    *("precision", "tpr", "tnr", "f1", "mcc", "cohen-kappa", "f1:macro"),
    "likelihood-ratio-positive",
)
CLASSES = (
    *("accuracy", "balanced-accuracy:multiclass", "precision:macro", "f1:macro", "f1:weighted"),
    *("mcc:multiclass", "cohen-kappa"),
)
CLASS_SCORES = ("roc-auc-ovr:macro", "log-loss:multiclass", "brier:multiclass")
ERRORS = ("mse", "rmse", "mae", "r2", "mape", "median-absolute-error")
RANKS = ("ndcg", "map-at-k", "mrr", "precision-at-k", "recall-at-k", "hit-rate")
MEAN = ("mean",)

SCENARIOS = {
    "Two classes, 200 rows": (Fixed(even(200), binary(0.3, 0.8)), BINARY),
    "Two classes, 30 rows": (Fixed(even(30), binary(0.4, 0.85)), BINARY),
    "25 positives in 240 rows, area 0.96": (
        Fixed(even(240), binary(25 / 240, 0.96, fixed=True)),
        BINARY,
    ),
    "About 8 positives in 200 rows": (Fixed(even(200), binary(0.04, 0.88)), BINARY),
    "150 rows, area 0.998": (Fixed(even(150), binary(0.5, 0.998)), BINARY),
    "200 rows, log-normal weights": (Fixed(even(200), weighted(binary(0.3, 0.85))), BINARY),
    "50 groups of 8": (Fixed(even(50, 8), binary(0.3, 0.8)), BINARY),
    "12 groups of 15": (Fixed(even(12, 15), binary(0.3, 0.9)), BINARY),
    "120 patients of 8 rows, 7 sick": (
        Fixed(even(120, 8), binary(7 / 120, 0.93, fixed=True)),
        BINARY,
    ),
    "45 very uneven groups": (Fixed(uneven(45, 1.5), binary(0.4, 0.88)), BINARY),
    "Four classes, one of 4%, 200 rows": (Fixed(even(200), classes([56, 25, 15, 4])), CLASSES),
    "Ten classes, 40 uneven groups": (Fixed(uneven(40, 1), classes([1] * 10), 10**6), CLASSES),
    "Three classes with scores, 45 rows": (
        Fixed(even(45), classes([5, 3, 2], with_scores=True)),
        CLASS_SCORES,
    ),
    "Normal errors, 200 rows": (Fixed(even(200), regression(normal)), ERRORS),
    "Normal errors, 25 rows": (Fixed(even(25), regression(normal)), (*ERRORS, "pearson")),
    "Normal errors, 20 uneven groups": (Fixed(uneven(20, 1), regression(normal)), ERRORS),
    "Student's t errors (5), 200 rows": (Fixed(even(200), regression(student(5))), ERRORS),
    "Student's t errors (5), 50 groups of 8": (Fixed(even(50, 8), regression(student(5))), ERRORS),
    "Log-normal errors, 200 rows": (Fixed(even(200), regression(log_normal)), ERRORS),
    "Log-normal errors, 50 rows": (Fixed(even(50), regression(log_normal)), (*ERRORS, "pearson")),
    "40 queries, nearly all answered": (Fixed(even(40), queries(1.5), 200_000), RANKS),
    "Marks, 97% right, 100 items": (Fixed(even(100), results(lambda e: e > -1.9)), MEAN),
    "Marks, 15 uneven groups": (Fixed(uneven(15, 1), results(lambda e: e > -0.8)), MEAN),
    "Ratings, mostly 5 of 5, 60 items": (
        Fixed(even(60), results(lambda e: np.clip(np.ceil(6.5 + 2 * e), 1, 5))),
        MEAN,
    ),
    "Log-normal numbers, 60 items": (Fixed(even(60), results(np.exp)), MEAN),
    "10 folds, linear classifier, 100 rows by 20": (
        CrossValidated(100, 20, 10, least_squares, True),
        BINARY,
    ),
    "5 folds, nearest neighbour, 150 rows": (
        CrossValidated(150, 4, 5, nearest_neighbour, True),
        BINARY[4:],
    ),
    "10 folds, least squares, 100 rows by 40": (
        CrossValidated(100, 40, 10, least_squares, False),
        ERRORS[:4],
    ),
}
UNSEEN = {
    "2% of errors six times as large, 100 rows": (Fixed(even(100), regression(spiked)), ERRORS),
    "Marks, 45 very uneven groups, large ones worse": (Fixed(uneven(45, 1.5), by_size), MEAN),
}
"""Many of these files lack the very rows that decide the true value, and show no sign of it."""
