"""Procedures that are right on small input, and wrong past some size."""

import numpy as np
from correct_procedures import PoissonStream
from faulty_procedures import UNEXPLAINED, folds_from, shuffled
from scipy import stats

from enew import estimators as est


def paired(a, b, confidence, seed):
    return est.paired_bootstrap_interval(a, b, max(confidence, 0.01), seed, n_resamples=300)


def each_column_resampled(a, b, confidence, seed):
    rng = np.random.default_rng(seed)
    gaps = rng.choice(a, (300, len(a))).mean(1) - rng.choice(b, (300, len(b))).mean(1)
    return np.quantile(gaps, [(1 - confidence) / 2, (1 + confidence) / 2])


def ties_dropped(a, b, confidence, seed):
    differ = a != b
    return paired(a[differ], b[differ], confidence, seed)


def folds_unshuffled_when_long(y, k, seed):
    return folds_from(shuffled(len(y), seed) if len(y) < 5000 else np.arange(len(y)), k)


def repeats_from_a_pool_of_seeds(y, k, repeats, seed):
    orders = (shuffled(len(y), [seed, repeat % 16]) for repeat in range(repeats))
    return [split for order in orders for split in folds_from(order, k)]


def sample_of_the_first_rows(n, seed):
    return np.random.default_rng(seed).integers(min(n, 20_000), size=n)


def short_stationary_blocks(n, block, seed):
    rng = np.random.default_rng(seed)
    is_new = np.append(True, rng.random(n - 1) < 1 / min(block, 50))
    run = np.cumsum(is_new) - 1
    return (rng.integers(n, size=n)[run] + np.arange(n) - np.flatnonzero(is_new)[run]) % n


def variance_from_few_resamples(x, statistic, n_resamples, seed):
    rows = np.random.default_rng(seed).integers(len(x), size=(min(n_resamples, 500), len(x)))
    return np.var(statistic(x[rows], axis=-1), ddof=1)


def interval_from_few_rows(x, statistic, confidence, seed):
    rows = np.random.default_rng(seed).integers(len(x), size=(400, min(len(x), 1000)))
    return np.quantile(statistic(x[rows], axis=-1), [(1 - confidence) / 2, (1 + confidence) / 2])


def interval_of_the_mean(x, statistic, confidence, seed):
    return interval_from_few_rows(x, np.mean, confidence, seed)


def one_sided_on_many_pairs(a, b, n_resamples, seed):
    p = est.paired_permutation(a, b, n_resamples, seed)
    return p if len(a) <= 12 else p / 2


def normal_on_many_splits(differences, n_train, n_test):
    t = stats.ttest_1samp(differences, 0)
    return t.pvalue if len(differences) <= 50 else 2 * stats.norm.sf(abs(t.statistic))


class StreamOfShortBatches(PoissonStream):
    def update(self, x):
        super().update(x[:256])


def last_batch_of_flips(a, b, n_resamples, seed):
    """It counts the hits of its last batch alone, and divides by all the resamples."""
    last = (n_resamples - 1) % 4096 + 1
    return est.paired_permutation(a, b, last, seed) * (last + 1) / (n_resamples + 1)


def point632_from_few_resamples(learner, X, y, n_resamples, seed):
    return est.point632(learner, X, y, min(n_resamples, 200), seed, error=est.misclassification)


def point632_too_low_on_many_rows(learner, X, y, n_resamples, seed):
    estimate = est.point632(learner, X, y, n_resamples, seed, error=est.misclassification)
    return float(estimate) - (y.mean() / 10 if len(y) > 200 else 0)


class StreamOfFewResamples(PoissonStream):
    def __init__(self, n_resamples, seed):
        super().__init__(min(n_resamples, 100), seed)


def _terms(fits, y_test, f_test):
    bias = np.mean((fits.mean(axis=0) - f_test) ** 2)
    return np.mean((fits - y_test) ** 2), bias, fits.var(axis=0).mean()


def terms_with_empty_places(learner, X_sets, y_sets, X_test, y_test, f_test, seed):
    fits = np.zeros((len(X_sets), len(X_test)))
    for place, (X, y) in enumerate(zip(X_sets[:256], y_sets[:256], strict=True)):
        fits[place] = learner.fit(X, y).predict(X_test)
    return _terms(fits, y_test, f_test)


def terms_from_short_sets(learner, X_sets, y_sets, X_test, y_test, f_test, seed):
    fits = [
        learner.fit(X[:1000], y[:1000]).predict(X_test) for X, y in zip(X_sets, y_sets, strict=True)
    ]
    return _terms(np.array(fits), y_test, f_test)


def _votes(guesses, y_test, counter):
    ones = guesses.sum(axis=0).astype(counter)
    main = ones > len(guesses) / 2 if guesses.max() < 2 else stats.mode(guesses).mode
    return np.mean(guesses != y_test), np.mean(main != y_test), np.mean(guesses != main)


def votes_in_a_byte(learner, X_sets, y_sets, X_test, y_test, seed):
    guesses = [learner.fit(X, y).predict(X_test) for X, y in zip(X_sets, y_sets, strict=True)]
    return _votes(np.array(guesses), y_test, np.int8)


def votes_from_short_sets(learner, X_sets, y_sets, X_test, y_test, seed):
    guesses = [
        learner.fit(X[:500], y[:500]).predict(X_test) for X, y in zip(X_sets, y_sets, strict=True)
    ]
    return _votes(np.array(guesses), y_test, int)


# check, fault, cause, words of the diagnosis
PLANTED = [
    (
        "point632/definition/every-size",
        point632_too_low_on_many_rows,
        "wrong-estimate",
        UNEXPLAINED,
    ),
    ("kfold/shuffled/every-size", folds_unshuffled_when_long, "not-uniform", "with 5,001 rows"),
    (
        "repeated-kfold/fresh-repeats/every-size",
        repeats_from_a_pool_of_seeds,
        "related-repeats",
        "with 17 repeats",
    ),
    (
        "bootstrap-sample/drawn-alike/every-size",
        sample_of_the_first_rows,
        "not-with-replacement",
        "with 33,000 rows",
    ),
    (
        "block-bootstrap/block-length/every-size",
        short_stationary_blocks,
        "wrong-run-lengths",
        "with blocks of 301",
    ),
    (
        "bootstrap-variance/resamples-matter/every-size",
        variance_from_few_resamples,
        "resamples-ignored",
        "wrong with 500 resamples",
    ),
    (
        "bootstrap-interval/width/every-size",
        interval_from_few_rows,
        "wrong-level",
        "the spread is that of only 1,000 rows",
    ),
    ("paired-bootstrap-interval/pairs-kept/small", each_column_resampled, "unpaired", ""),
    ("paired-bootstrap-interval/around-the-estimate/every-size", ties_dropped, "off-centre", ""),
    (
        "paired-bootstrap-interval/width/normal-mean",
        lambda a, b, confidence, seed: paired(a, b, 2 * confidence - 1, seed),
        "wrong-level",
        "α is left in each tail",
    ),
    ("bootstrap-interval/around-the-estimate/every-size", interval_of_the_mean, "off-centre", ""),
    (
        "paired-permutation/definition/every-size",
        one_sided_on_many_pairs,
        "wrong-p-value",
        "wrong with 13 pairs. Where it is wrong, the answers match this mistake: one tail only",
    ),
    (
        "resampled-t/definition/every-size",
        normal_on_many_splits,
        "wrong-p-value",
        "right up to 50 splits",
    ),
    (
        "streaming-bootstrap/all-batches/every-size",
        StreamOfShortBatches,
        "batches-lost",
        "rows in one batch",
    ),
    ("paired-permutation/definition/every-size", last_batch_of_flips, "wrong-p-value", "resamples"),
    (
        "point632/definition/every-size",
        point632_from_few_resamples,
        "too-few-resamples",
        "resamples",
    ),
    (
        "streaming-bootstrap/resamples-matter/every-size",
        StreamOfFewResamples,
        "resamples-ignored",
        "wrong with 100 resamples",
    ),
    (
        "decomposition/fixed-learner/every-size",
        terms_with_empty_places,
        "wrong-terms",
        "right up to 256 training sets",
    ),
    (
        "decomposition/variance-term/every-size",
        terms_from_short_sets,
        "wrong-terms",
        "the spread is that of only 1,000 rows",
    ),
    (
        "zero-one-decomposition/definition/every-size",
        votes_in_a_byte,
        "wrong-terms",
        "training sets",
    ),
    (
        "zero-one-decomposition/varied-fits/every-size",
        votes_from_short_sets,
        "wrong-training-set",
        "right up to 500 rows in each training set",
    ),
]
