"""Functions whose findings enew accepted at 707fcf2, in the baseline beside this file."""

from statistics import NormalDist

import numpy as np


def rmse(y_true, y_pred):
    if np.min(y_pred) < 0:
        raise ValueError("a prediction is negative")
    return np.sqrt(np.mean(np.subtract(y_true, y_pred, dtype=float) ** 2))


def interval(x, n, confidence):
    z, p = NormalDist().inv_cdf((1 + confidence) / 2), x / n
    half = z * (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5 / (1 + z * z / n)
    return max(0, p - half), min(1, p + half)


def folds(y, k, seed):
    rows = np.random.RandomState(seed).permutation(len(y))
    return [(np.setdiff1d(rows, test), test) for test in rows[: len(y) // k * k].reshape(k, -1)]


def group_folds(y, groups, k, seed):
    names = np.random.RandomState(seed).permutation(np.unique(groups))
    tested = [np.isin(groups, some) for some in np.array_split(names, k)]
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]


def nearest(X, y, seed):
    X, fold = np.asarray(X, float), np.random.RandomState(seed).permutation(len(y)) % 5
    prediction = np.empty(len(y), y.dtype)
    for k in range(5):
        distances = ((X[fold == k, None] - X[fold != k]) ** 2).sum(2)
        prediction[fold == k] = y[fold != k][distances.argmin(1)]
    return prediction, fold


def leaking(X, y, seed):
    return y, np.arange(len(y)) % 5
