"""Correct metrics, written in as many ways as people write them. None may ever fail."""

import math
import statistics
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np

CORRECT = {}
F32 = np.float32


def implements(formula):
    def register(function):
        CORRECT[function.__name__] = function, formula
        return function

    return register


def weights(y, sample_weight, dtype=float):
    return np.ones(len(y), dtype) if sample_weight is None else np.asarray(sample_weight, dtype)


def cells(y, p, sample_weight=None):
    w = weights(y, sample_weight)
    return [float(w[(y == a) & (p == b)].sum()) for a, b in ((1, 1), (0, 1), (1, 0), (0, 0))]


@implements("accuracy")
def accuracy_in_plain_python(y, p):
    return sum(a == b for a, b in zip(y, p, strict=True)) / len(y)


@implements("error-rate")
def error_rate_as_complement(y, p, sample_weight=None):
    return 1 - np.average(np.equal(y, p), weights=sample_weight)


@implements("precision")
def precision_that_raises(y, p):
    picked = [a for a, b in zip(y.tolist(), p.tolist(), strict=True) if b == 1]
    return sum(picked) / len(picked)


@implements("recall")
def recall_of_scores(y, y_score, threshold):
    return (y_score >= threshold)[y == 1].mean()


@implements("precision")
def precision_with_zero_division(y, p, sample_weight=None, zero_division=0):
    tp, fp, _, _ = cells(y, p, sample_weight)
    return tp / (tp + fp) if tp + fp else zero_division


@implements("specificity")
def specificity_by_subtraction(y, p, sample_weight=None):
    w = weights(y, sample_weight)
    if y.all():
        return None
    negatives = w.sum() - w @ y
    return (negatives - w @ ((1 - y) * p)) / negatives if w[y == 0].any() else None


@implements("f1")
def f1_harmonic(y, p):
    tp, fp, fn, _ = cells(y, p)
    precision, recall = tp / (tp + fp), tp / (tp + fn)
    return 2 * precision * recall / (precision + recall)


@implements("f1")
def f1_in_float32(y, p, sample_weight=None):
    w, y, p = weights(y, sample_weight, F32), y.astype(F32), p.astype(F32)
    return 2 * (w * y * p).sum() / ((w * y).sum() + (w * p).sum())


@implements("f-beta")
def f_beta_from_rates(y, p, b):
    tp, fp, fn, _ = cells(y, p)
    if tp == 0:
        return 0.0
    return (1 + b * b) / (b * b * (tp + fn) / tp + (tp + fp) / tp)


@implements("mcc")
def mcc_as_correlation(y, p):
    return np.corrcoef(y, p)[0, 1] if np.ptp(y) and np.ptp(p) else 0.0


@implements("mcc")
def mcc_from_shares(y, p):
    s, q = np.mean(y), np.mean(p)
    return (np.mean(y * p) - s * q) / np.sqrt(q * s * (1 - s) * (1 - q))


@implements("mcc")
def mcc_in_python_integers(y, p):
    c = Counter(zip(y.tolist(), p.tolist(), strict=True))
    tp, fp, fn, tn = c[1, 1], c[0, 1], c[1, 0], c[0, 0]
    return (tp * tn - fp * fn) / math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


@implements("balanced-accuracy")
def balanced_accuracy_of_present_classes(y, p):
    return np.mean([(p[y == k] == k).mean() for k in np.unique(y)])


@implements("confusion-matrix")
def matrix_with_truth_in_rows(y, p, sample_weight=None):
    return np.bincount(2 * y + p, sample_weight, minlength=4).reshape(2, 2)


@implements("f1:macro")
def macro_f1_over_classes_seen(y, p, sample_weight=None):
    scores = []
    for k in np.union1d(y, p):
        tp, fp, fn, _ = cells(1 * (y == k), 1 * (p == k), sample_weight)
        scores.append(2 * tp / (2 * tp + fp + fn) if tp else 0)
    return statistics.fmean(scores)


@implements("precision:macro")
def macro_precision_skipping_empty_classes(y, p):
    size = max(y.max(), p.max()) + 1
    return np.nanmean(np.bincount(p[y == p], minlength=size) / np.bincount(p, minlength=size))


@implements("recall:weighted")
def weighted_recall_is_accuracy(y, p, sample_weight=None):
    return np.average(y == p, weights=sample_weight)


@implements("roc-auc")
def auc_in_quadratic_time(y, s):
    pairs = [(a > b) + (a == b) / 2 for a in s[y == 1].tolist() for b in s[y == 0].tolist()]
    return sum(pairs) / len(pairs)


@implements("roc-auc")
def auc_by_broadcasting(y, s, sample_weight=None):
    w = weights(y, sample_weight)
    wins = (np.sign(s[y == 1, None] - s[y == 0]) + 1) / 2
    return w[y == 1] @ wins @ w[y == 0] / (w[y == 1].sum() * w[y == 0].sum())


@implements("roc-auc")
def auc_by_mid_ranks(y, s):
    _, level, counts = np.unique(s, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - (counts - 1) / 2)[level]
    positives = int(y.sum())
    if positives in (0, len(y)):
        raise ValueError("one class")
    return (ranks[y == 1].sum() - positives * (positives + 1) / 2) / (
        positives * (len(y) - positives)
    )


@implements("roc-auc")
def auc_of_float32_scores(y, s):
    return auc_by_mid_ranks(y, s.astype(F32))


def sweep(y, s, sample_weight=None, dtype=float):
    levels, level = np.unique(-s.astype(dtype), return_inverse=True)
    w = weights(y, sample_weight)
    return (*(np.cumsum(np.bincount(level, w * (y == k))).astype(dtype) for k in (0, 1)), -levels)


@implements("roc-auc")
def auc_by_float32_trapezoids(y, s, sample_weight=None):
    fp, tp, _ = sweep(y, s, sample_weight, F32)
    fpr, tpr = np.append(F32(0), fp / fp[-1]), np.append(F32(0), tp / tp[-1])
    return (np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2).sum()


@implements("roc")
def roc_as_points(y, s):
    fp, tp, _ = sweep(y, s)
    return [(0, 0), *zip(fp / fp[-1], tp / tp[-1], strict=True)][::-1]


@implements("roc")
def roc_with_thresholds(y, s, sample_weight=None):
    fp, tp, cuts = sweep(y, s, sample_weight)
    return np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1]), np.append(np.inf, cuts)


@implements("pr-curve")
def pr_curve_ending_at_one(y, s):
    fp, tp, cuts = sweep(y, s)
    return np.append((tp / (tp + fp))[::-1], 1), np.append(tp[::-1] / tp[-1], 0), cuts[::-1]


@implements("average-precision")
def ap_in_steps(y, s):
    fp, tp, _ = sweep(y, s)
    return np.diff(tp, prepend=0) @ (tp / (tp + fp)) / tp[-1]


@implements("average-precision")
def ap_by_trapezoids(y, s):
    fp, tp, _ = sweep(y, s)
    precision = np.append(1, tp / (tp + fp))
    return np.diff(tp, prepend=0) @ (precision[1:] + precision[:-1]) / 2 / tp[-1]


@implements("log-loss")
def log_loss_clipped(y, p, sample_weight=None):
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return -np.average(y * np.log(p) + (1 - y) * np.log(1 - p), weights=sample_weight)


@implements("log-loss")
def log_loss_in_float32(y, p):
    p = np.clip(p.astype(F32), F32(1e-7), 1 - F32(1e-7))
    return float(-np.log(np.where(y == 1, p, 1 - p)).astype(float).mean())


@implements("log-loss")
def log_loss_with_a_floor(y, p):
    rows = zip(y.tolist(), p.tolist(), strict=True)
    return -math.fsum(math.log(max(q if a else 1 - q, 3e-13)) for a, q in rows) / len(y)


@implements("log-loss")
def log_loss_adding_epsilon(y, p):
    return -np.mean(y * np.log(p + 1e-12) + (1 - y) * np.log(1 - p + 1e-12))


@implements("log-loss")
def log_loss_unguarded(y, p):
    return -np.log(np.where(y == 1, p, 1 - p)).mean()


@implements("brier")
def brier_over_both_classes(y, p):
    return np.mean((p - y) ** 2 + ((1 - p) - (1 - y)) ** 2)


@implements("mse")
def mse_in_a_naive_loop(y, p):
    total = 0.0
    for a, b in zip(y.tolist(), p.tolist(), strict=True):
        total += (a - b) ** 2
    return total / len(y)


@implements("mse")
def mse_by_a_float32_dot_product(y, p):
    errors = y.astype(F32) - p.astype(F32)
    return float(errors @ errors) / len(y)


@implements("rmse")
def rmse_as_a_norm(y, p):
    return np.linalg.norm(y - p) / math.sqrt(len(y))


@implements("mae")
def mae_in_fractions(y, p):
    return sum(abs(Fraction(a) - Fraction(b)) for a, b in zip(y, p, strict=True)) / len(y)


@implements("mae")
def mae_in_decimals(y, p):
    return sum(Decimal(abs(e)) for e in (y - p).tolist()) / len(y)


@implements("r2")
def r2_in_two_passes(y, p, sample_weight=None):
    w = weights(y, sample_weight)
    return 1 - (w @ (y - p) ** 2) / (w @ (y - np.average(y, weights=w)) ** 2)


@implements("r2")
def r2_in_float32(y, p):
    y, p = y.astype(F32), p.astype(F32)
    return 1 - ((y - p) ** 2).sum() / ((y - y.mean()) ** 2).sum()


@implements("r2")
class StreamingR2:
    """Chan's pairwise update of the variance."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.n = self.mean = self.squares = self.errors = 0.0

    def update(self, y, p):
        self._add(len(y), y.mean(), ((y - y.mean()) ** 2).sum(), ((y - p) ** 2).sum())

    def merge(self, other):
        if other.n:
            self._add(other.n, other.mean, other.squares, other.errors)

    def _add(self, n, mean, squares, errors):
        delta, total = mean - self.mean, self.n + n
        self.squares += squares + delta**2 * self.n * n / total
        self.mean += delta * n / total
        self.n, self.errors = total, self.errors + errors

    def compute(self):
        return 1 - self.errors / self.squares


@implements("accuracy")
class StreamingAccuracy:
    def __init__(self):
        self.reset()

    def reset(self):
        self.right = self.total = 0

    def update(self, y, p):
        self.right += int(np.count_nonzero(y == p))
        self.total += len(y)

    def merge(self, other):
        merged = type(self)()
        merged.right, merged.total = self.right + other.right, self.total + other.total
        return merged

    def compute(self):
        return self.right / self.total


@implements("roc-auc")
class StoringAuc:
    def __init__(self):
        self.batches = []

    def update(self, y, s):
        self.batches.append((np.array(y), np.array(s)))

    def compute(self):
        return auc_by_mid_ranks(*map(np.concatenate, zip(*self.batches, strict=True)))


@implements("mape")
def mape_from_ratios_in_percent(y, p):
    return 100 * np.mean(np.abs(1 - p / y))


@implements("mape")
def mape_without_zero_targets(y, p, sample_weight=None):
    kept, y = np.not_equal(y, 0), np.asarray(y, float)
    return np.average(np.abs((y - p)[kept] / y[kept]), weights=weights(y, sample_weight)[kept])


@implements("pinball")
def pinball_by_cases(y, p, alpha, sample_weight=None):
    e = np.subtract(y, p, dtype=float)
    return np.average(np.where(e >= 0, alpha * e, (alpha - 1) * e), weights=sample_weight)


@implements("pinball")
def pinball_in_float32_with_a_hinge(y, p, quantile):
    e = np.asarray(y, F32) - np.asarray(p, F32)
    return np.mean(F32(quantile) * e + np.maximum(-e, 0))


@implements("roc-auc-ovr:macro")
def ovr_by_mid_ranks(y, s):
    return np.mean([auc_by_mid_ranks(1 * (y == k), s[:, k]) for k in range(s.shape[1])])


@implements("roc-auc-ovr:macro")
def ovr_of_probabilities_over_classes_seen(y, s):
    if not np.allclose(np.sum(s, 1), 1):
        raise ValueError("rows must sum to 1")
    return statistics.fmean(auc_by_mid_ranks(1 * (y == k), s[:, k]) for k in np.unique(y))


@implements("ndcg")
def ndcg_by_an_unstable_sort(y, s, k):
    def dcg(order):
        gains = 2.0 ** np.take_along_axis(np.asarray(y), order, 1)[:, :k] - 1
        return gains @ (1 / np.log2(np.arange(gains.shape[1]) + 2))

    best = dcg(np.argsort(y)[:, ::-1])
    return np.mean(np.where(best > 0, dcg(np.argsort(s)[:, ::-1]) / best, 1))


@implements("ndcg")
def ndcg_with_shared_discounts(y, s, k, sample_weight=None):
    values = []
    for grades, scores, w in zip(y, s, weights(y, sample_weight), strict=True):
        discount = [(rank < k) / math.log2(rank + 2) for rank in range(len(grades))]
        ranked, shared = sorted(scores, reverse=True), {}
        for score, each in zip(ranked, discount, strict=True):
            shared.setdefault(score, []).append(each)
        mean = {score: statistics.fmean(some) for score, some in shared.items()}
        if any(grades):
            dcg = math.fsum(g * mean[score] for g, score in zip(grades, scores, strict=True))
            values.append((dcg / np.dot(sorted(grades, reverse=True), discount), w))
    return np.average([v for v, _ in values], weights=[w for _, w in values])
