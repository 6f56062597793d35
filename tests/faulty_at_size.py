"""Procedures that are right on small input, and wrong past some size."""

import numpy as np
from correct_procedures import PoissonStream
from faulty_procedures import folds_from, shuffled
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


# check, fault, cause, words of the diagnosis
PLANTED = [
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
]
