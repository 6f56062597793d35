"""Correct splitters and resamplers, in as many styles as people write them."""

import hashlib
import random
import statistics
from collections import defaultdict, namedtuple

import numpy as np
from core.correct_language_models import PAIRED_INTERVALS

Split = namedtuple("Split", "train test")


def array_split_folds(y, k, seed):
    parts = np.array_split(np.random.default_rng(seed).permutation(len(y)), k)
    for fold, test in enumerate(parts):
        yield np.concatenate(parts[:fold] + parts[fold + 1 :]), test


def masks_by_hash(y, k, seed):
    keys = [hashlib.sha256(f"{seed}:{row}".encode()).digest() for row in range(len(y))]
    fold = np.empty(len(y), dtype=int)
    fold[sorted(range(len(y)), key=keys.__getitem__)] = np.arange(len(y)) * k // len(y)
    return [(fold != each, fold == each) for each in range(k)]


def unshuffled_folds(y, k, seed):
    rows = range(len(y))
    return [([row for row in rows if row % k != fold], list(rows[fold::k])) for fold in range(k)]


class DealtByClass:
    """A splitter object that makes its generator in the constructor."""

    def __init__(self, n_splits=5, random_state=None):
        self.n_splits = n_splits
        self.rng = random.Random(random_state)

    def split(self, X, y):
        by_class = defaultdict(list)
        for row, label in enumerate(y):
            by_class[label].append(row)
        deck = [row for rows in by_class.values() for row in self.rng.sample(rows, len(rows))]
        for fold in range(self.n_splits):
            test = deck[fold :: self.n_splits]
            yield Split(sorted(set(deck) - set(test)), test)


def sampled_holdout(y, test_fraction, seed):
    test = random.Random(seed).sample(range(len(y)), round(test_fraction * len(y)))
    return {"test": test, "train": sorted(set(range(len(y))) - set(test))}


def holdout_of_each_class(y, test_fraction, seed):
    rng, held = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        held[rng.choice(rows, int(test_fraction * len(rows) + 0.5), replace=False)] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def last_rows_holdout(y, test_fraction, seed):
    cut = round(len(y) * (1 - test_fraction))
    return np.arange(cut), np.arange(cut, len(y))


def multinomial_sample(n, seed):
    return np.repeat(np.arange(n), np.random.default_rng(seed).multinomial(n, [1 / n] * n))


def poisson_sample(n, seed):
    return np.repeat(np.arange(n), np.random.default_rng(seed).poisson(size=n))


def pseudo_value_jackknife(x, statistic):
    n = len(x)
    pseudo = [n * statistic(x) - (n - 1) * statistic(np.delete(x, i)) for i in range(n)]
    return statistics.variance(map(float, pseudo)) / n


def single_precision_jackknife(x, statistic):
    x = x.astype(np.float32)
    thetas = np.array([statistic(np.delete(x, i)) for i in range(len(x))])
    return (len(x) - 1) * thetas.var()


def variance_with_divisor_b(x, statistic, n_resamples, seed):
    resamples = np.random.default_rng(seed).choice(np.sort(x), (n_resamples, len(x)))
    return np.var(statistic(resamples, axis=1))


def variance_about_the_estimate(x, statistic, n_resamples, seed):
    x = x.astype(np.float32)
    resamples = np.random.default_rng(seed).choice(x, (n_resamples, len(x)))
    return np.mean((statistic(resamples, axis=1) - statistic(x)) ** 2)


def poisson_variance(x, statistic, n_resamples, seed):
    weights = [np.random.default_rng(seed + b).poisson(size=len(x)) for b in range(n_resamples)]
    return np.var([statistic(np.repeat(x, w)) for w in weights], ddof=1)


def basic_interval_by_rank(x, statistic, confidence, seed):
    thetas = np.sort(statistic(np.random.default_rng(seed).choice(x, (400, len(x))), axis=1))
    tail = (1 - confidence) / 2
    low, high = thetas[int(400 * tail)], thetas[int(400 * (1 - tail))]
    return 2 * statistic(x) - high, 2 * statistic(x) - low


def normal_interval(x, statistic, confidence, seed):
    error = statistic(np.random.default_rng(seed).choice(x, (100, len(x))), axis=1).std(ddof=1)
    z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
    return np.array([-z, z]) * error + statistic(x)


class PoissonStream:
    def __init__(self, n_resamples, seed):
        self.rng = np.random.default_rng(seed)
        self.sums, self.counts = np.zeros((2, n_resamples))

    def update(self, batch):
        weights = self.rng.poisson(size=(len(self.sums), len(batch)))
        self.sums += weights @ batch
        self.counts += weights.sum(axis=1)

    def compute(self):
        means = self.sums / self.counts
        return means.mean(), means.std()


def plug_in_decomposition(learner, X_sets, y_sets, X_test, y_test, f_test, seed):
    fits = np.array(
        [learner.fit(X, y).predict(X_test) for X, y in zip(X_sets, y_sets, strict=True)]
    )
    error = np.mean((fits - np.ravel(y_test)) ** 2)
    return error, np.mean((fits.mean(axis=0) - f_test) ** 2), fits.var(axis=0).mean()


CORRECT = [
    ("kfold", array_split_folds),
    ("kfold", masks_by_hash),
    ("kfold", unshuffled_folds),
    ("stratified-kfold", DealtByClass),
    ("holdout", sampled_holdout),
    ("holdout", holdout_of_each_class),
    ("holdout", last_rows_holdout),
    ("bootstrap-sample", multinomial_sample),
    ("bootstrap-sample", poisson_sample),
    ("jackknife-variance", pseudo_value_jackknife),
    ("jackknife-variance", single_precision_jackknife),
    ("bootstrap-variance", variance_with_divisor_b),
    ("bootstrap-variance", variance_about_the_estimate),
    ("bootstrap-variance", poisson_variance),
    ("bootstrap-interval", basic_interval_by_rank),
    ("bootstrap-interval", normal_interval),
    *(("paired-bootstrap-interval", each) for each in PAIRED_INTERVALS),
    ("streaming-bootstrap", PoissonStream),
    ("decomposition", plug_in_decomposition),
]
