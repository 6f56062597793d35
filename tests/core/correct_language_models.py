"""Correct versions of the formulas that score language models, in plain Python and in NumPy."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from statistics import fmean

import numpy as np
from scipy import linalg

RESAMPLES = 500


def tallied(*columns):
    """Distinct rows with their counts, which keeps a loop over a million rows short."""
    return Counter(zip(*(np.ravel(column).tolist() for column in columns), strict=True))


def centred(marks):
    """Deviations from the mean. Taking off one mark first removes a large offset exactly."""
    marks = np.ravel(marks).astype(float)
    shifted = marks - marks[0]
    return shifted - shifted.mean()


def pass_at_k_by_combinations(attempts, passed, k):
    def chance(n, c):
        if n < k:
            return math.nan
        # C(n − c, k)/C(n, k) is symmetric in c and k, and the smaller is cheaper to choose.
        few, many = sorted((c, int(k)))
        ways = math.comb(n, few)
        return (ways - math.comb(n - many, few)) / ways

    rows = tallied(attempts, passed)
    return fmean([chance(int(n), int(c)) for n, c in rows], rows.values())


def pass_at_k_by_logarithms(attempts, passed, k):
    def chance(n, c):
        if n - c < k:
            return 1.0
        return -np.expm1(np.log1p(-c / (n - np.arange(k))).sum())

    # A complex number holds both counts, and sorts much faster than a row does.
    problems = np.ravel(attempts).astype(float) + 1j * np.ravel(passed).astype(float)
    rows, counts = np.unique(problems, return_counts=True)
    return np.average([chance(row.real, row.imag) for row in rows], weights=counts)


def mean_stderr_by_rows(marks):
    rows, n = tallied(marks).items(), len(marks)
    mean = sum(count * Fraction(mark) for (mark,), count in rows) / n
    errors = (math.sqrt(count) * float(Fraction(mark) - mean) for (mark,), count in rows)
    return math.hypot(*errors) / math.sqrt(n * (n - 1))


def mean_stderr_in_numpy(marks):
    n = len(marks)
    return linalg.norm(centred(marks)) / np.sqrt(n * (n - 1.0)) if n > 1 else 0.0


def corrected_clustered_stderr(marks, groups):
    rows, n = tallied(marks, groups).items(), len(marks)
    mean = sum(count * Fraction(mark) for (mark, _), count in rows) / n
    sums = defaultdict(Fraction)
    for (mark, group), count in rows:
        sums[group] += count * (Fraction(mark) - mean)
    if len(sums) == 1:
        return 0.0
    return math.sqrt(len(sums) / (len(sums) - 1)) * math.hypot(*sums.values()) / n


def uncorrected_clustered_stderr(marks, groups):
    groups = np.ravel(groups)
    order = np.argsort(groups)
    _, starts = np.unique(groups[order], return_index=True)
    if len(starts) == 1:
        return 0.0
    return linalg.norm(np.add.reduceat(centred(marks)[order], starts)) / len(groups)


def win_rate_with_ties_halved(ours, theirs):
    rows = tallied(ours, theirs)
    return fmean([(a > b) + (a == b) / 2 for a, b in rows], rows.values())


def win_rate_with_ties_dropped(ours, theirs):
    ours, theirs = np.ravel(ours), np.ravel(theirs)
    decided = np.count_nonzero(ours != theirs)
    return np.count_nonzero(ours > theirs) / decided if decided else np.nan


def pooled_perplexity(log_prob, lengths):
    texts = zip(np.asarray(log_prob).tolist(), np.ravel(lengths).tolist(), strict=True)
    tokens = Counter(token for text, length in texts for token in text[: int(length)])
    try:
        return math.exp(-fmean(tokens, tokens.values()))
    except OverflowError:
        return math.inf


@np.errstate(over="ignore")
def geometric_mean_of_perplexities(log_prob, lengths):
    """Leaves out a text without tokens."""
    log_prob, lengths = np.asarray(log_prob, float), np.ravel(lengths)
    scored = lengths > 0
    if not scored.any():
        return np.nan
    sums = log_prob.sum(axis=1, where=np.arange(log_prob.shape[1]) < lengths[:, None])
    return np.exp(-np.mean(sums[scored] / lengths[scored]))


def percentile_interval_by_rows(a, b, confidence, seed):
    gaps = np.ravel(a).astype(float) - np.ravel(b).astype(float)
    shifted, n = gaps - gaps[0], len(gaps)
    rng = np.random.default_rng(seed)
    batch = max(1, 1_000_000 // n)  # Bounds the memory that the drawn rows take.
    sizes = [min(batch, RESAMPLES - done) for done in range(0, RESAMPLES, batch)]
    means = np.concatenate([shifted[rng.integers(n, size=(k, n))].mean(axis=1) for k in sizes])
    low, high = gaps[0] + np.quantile(means, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def basic_interval_by_counts(a, b, confidence, seed):
    """Draws how often each distinct gap occurs, and reflects the quantiles about the mean."""
    gaps, counts = np.unique(np.subtract(a, b, dtype=float), return_counts=True)
    shifted, n = gaps - gaps[0], counts.sum()
    mean = counts @ shifted / n
    means = np.random.default_rng(seed).multinomial(n, counts / n, RESAMPLES) @ shifted / n
    tail = (1 - confidence) / 2
    low, high = gaps[0] + (2 * mean - np.quantile(means, [1 - tail, tail]))
    return float(low), float(high)


PAIRED_INTERVALS = (percentile_interval_by_rows, basic_interval_by_counts)

VERSIONS = {
    "pass-at-k": (pass_at_k_by_combinations, pass_at_k_by_logarithms),
    "mean-stderr": (mean_stderr_by_rows, mean_stderr_in_numpy),
    "clustered-stderr": (corrected_clustered_stderr, uncorrected_clustered_stderr),
    "win-rate": (win_rate_with_ties_halved, win_rate_with_ties_dropped),
    "perplexity": (pooled_perplexity, geometric_mean_of_perplexities),
}
