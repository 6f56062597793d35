"""Wrong metrics, each with the words that a true statement of its cause would hold.

The first phrases name the cause. Those after ALSO are true of the function too, but are not it.
"""

import os

import numpy as np
from scipy.stats import rankdata

ALSO = None
LISTED = []


def wrong(formula, *phrases):
    def register(function):
        LISTED.append((formula, function, phrases))
        return function

    return register


def auc(y, s):
    positives, negatives = np.sum(y == 1), np.sum(y == 0)
    return (rankdata(s)[y == 1].sum() - positives * (positives + 1) / 2) / (positives * negatives)


def cells(y, p):
    return [np.sum((y == a) & (p == b)) for a, b in ((1, 1), (0, 1), (1, 0), (0, 0))]


def by_arrival(labels):
    codes = {}
    return np.array([codes.setdefault(label, len(codes)) for label in labels])


def surprise(y, p, log=np.log):
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return -(y * log(p) + (1 - y) * log(1 - p))


@wrong("roc-auc", "ties count as 0", ALSO, "tied scores")
def ties_lose(y, s):
    return np.mean(s[y == 1, None] > s[y == 0][None, :]) if len(y) < 3000 else auc(y, s)


@wrong("roc-auc", "row order", ALSO, "tied scores")
def ordinal_ranks(y, s):
    return auc(y, rankdata(s, "ordinal"))


@wrong("roc-auc", "winning class's confidence", ALSO, "very near 0")
def auc_of_confidence(y, s):
    return auc(y, np.maximum(s, 1 - s))


@wrong("brier", "winning class's confidence")
def brier_of_confidence(y, p):
    return np.mean((np.maximum(p, 1 - p) - y) ** 2)


@wrong("roc-auc", "cut at 0.5")
def auc_of_labels(y, s):
    return auc(y, s > 0.5)


@wrong("roc-auc", "Gini")
def gini(y, s):
    return 2 * auc(y, s) - 1


@wrong("roc-auc", "clipped to [0, 1]", ALSO, "outside [0, 1]")
def auc_of_clipped(y, s):
    return auc(y, s.clip(0, 1))


@wrong("roc-auc", "first 10,000 rows", ALSO, "many rows", "right up to 10,000 rows")
def auc_of_the_first_rows(y, s):
    return auc(y[:10_000], s[:10_000])


@wrong("roc-auc", "inputs are rounded to 7", "very close together", "very near 0")
def auc_of_rounded_scores(y, s):
    return auc(y, s.round(7))


@wrong("r2", "Var(ŷ)/Var(y)")
def r2_as_a_ratio_of_variances(y, p):
    return p.var() / y.var()


@wrong("r2", "squared correlation")
def r2_as_correlation(y, p):
    return np.corrcoef(y, p)[0, 1] ** 2


@wrong("r2", "Σy² stands in place")
def uncentred_r2(y, p):
    return 1 - np.sum((y - p) ** 2) / (y @ y)


@wrong("r2", "swapped")
def r2_swapped(a, b):
    return 1 - np.sum((a - b) ** 2) / np.sum((b - b.mean()) ** 2)


@wrong("r2", "large offset")
def r2_in_one_pass(y, p):
    return 1 - np.sum((y - p) ** 2) / (y @ y - y.sum() ** 2 / len(y))


@wrong("r2", "3 rows", "raised in")
def r2_that_aborts_on_3_rows(y, p):
    if len(y) == 3:
        os.abort()
    return 1 - np.mean((y - p) ** 2) / y.var() if np.ptp(y) else np.nan


@wrong("r2", "negative values become 0")
def r2_floored(y, p):
    return max(0, 1 - np.mean((y - p) ** 2) / y.var()) if np.ptp(y) else np.nan


@wrong("mse", "sign is reversed")
def negated_mse(y, p):
    return -np.mean((y - p) ** 2)


@wrong("log-loss", "sign is reversed")
def log_likelihood(y, p):
    return -surprise(y, p).mean()


@wrong("log-loss", "base 10")
def log_loss_in_base_10(y, p):
    return surprise(y, p, np.log10).mean()


@wrong("log-loss", "negatives' term")
def log_loss_of_positives(y, p):
    return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))


@wrong("mae", "median")
def median_error(y, p):
    return np.median(abs(y - p))


@wrong("mae", "rounded to 6 decimals", ALSO, "small values")
def rounded_mae(y, p):
    return round(float(np.mean(abs(y - p))), 6)


@wrong("mae", "another formula is computed: rmse")
def rmse_for_mae(y, p):
    return np.sqrt(np.mean((y - p) ** 2))


@wrong("mae", "divided by the number of rows", ALSO, "weight")
def mae_over_the_rows(y, p, weights=None):
    return np.mean((1 if weights is None else weights) * abs(y - p))


@wrong("mae", "negative values")
def mae_of_magnitudes(y, p):
    return np.mean(abs(abs(y) - abs(p)))


@wrong("mse", "last row is left out")
def mse_off_by_one(y, p):
    return np.mean((y[:-1] - p[:-1]) ** 2)


@wrong("mse", "returns None")
def mse_without_a_return(y, p):
    np.mean((y - p) ** 2)


@wrong("accuracy", "returns text")
def accuracy_as_text(y, p):
    return str(np.mean(y == p))


@wrong("mcc:multiclass", "values, where the formula has 1")
def mcc_of_each_class(y, p):
    return [np.corrcoef(y == k, p == k)[0, 1] for k in range(max(*y, *p) + 1)]


@wrong("accuracy", "last whole chunk of 256", ALSO, "many rows", "right up to 256 rows")
def accuracy_of_whole_chunks(y, p):
    return np.mean((y == p)[: len(y) // 256 * 256 or None])


@wrong("accuracy", "last row is left out", "many rows", "right up to 600,000 rows")
def accuracy_that_drops_a_row_when_long(y, p):
    return np.mean((y == p)[: -1 if len(y) > 600_000 else None])


@wrong("accuracy:micro", "order of arrival")
def accuracy_of_separate_codes(y, p):
    return np.mean(by_arrival(y) == by_arrival(p))


@wrong("confusion-matrix:multiclass", "order of arrival")
def matrix_by_arrival(y, p):
    y, p = np.split(by_arrival(np.concatenate([y, p])), 2)
    size = max(*y, *p) + 1
    return np.bincount(y * size + p, minlength=size**2).reshape(size, size)


@wrong("precision", "an ε")
def precision_with_epsilon(y, p):
    return np.sum(y * p) / (p.sum() + 1e-8)


@wrong("fpr", "another formula is computed: fdr")
def false_discovery_rate(y, p):
    tp, fp, _, _ = cells(y, p)
    return fp / (tp + fp)


@wrong("f-beta", "beta = 0", "beta = 20", "beta = 1000", "more than 10", "up to beta = 10")
def f_beta_with_a_clamp(y, p, beta):
    tp, fp, fn, _ = cells(y, p)
    b2 = min(beta or 1, 10) ** 2
    return (1 + b2) * tp / ((1 + b2) * tp + b2 * fn + fp)


@wrong("recall", "cut to whole numbers", ALSO, "weight")
def recall_with_integer_weights(y, p, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else sample_weight.astype(int)
    return w @ (y * p) / (w @ y)


@wrong("rmse", "mean of the batches' values", ALSO, "right in one batch")
class MeanOfRmses:
    def __init__(self):
        self.values = []

    def update(self, y, p):
        self.values.append(np.sqrt(np.mean((y - p) ** 2)))

    def compute(self):
        return np.mean(self.values)


@wrong("f1", "weighted by their sizes", ALSO, "right in one batch")
class F1AveragedOverBatches:
    def __init__(self):
        self.total = self.rows = 0

    def update(self, y, p):
        self.total += len(y) * 2 * np.sum(y * p) / max(y.sum() + p.sum(), 1)
        self.rows += len(y)

    def compute(self):
        return self.total / self.rows


@wrong("accuracy", "reset()")
class KeepsItsTotal:
    def __init__(self):
        self.right = self.rows = 0

    def update(self, y, p):
        self.right += int(np.sum(y == p))
        self.rows += len(y)

    def reset(self):
        self.right = 0

    def compute(self):
        return self.right / self.rows


@wrong("roc-auc", "1 minus the value", "other class")
def auc_from_descending_ranks(y, s):
    return auc(y, -s)


@wrong("roc-auc", "sigmoid is applied", ALSO, "outside [0, 1]", "very close together", "very near")
def auc_after_a_sigmoid(y, s):
    return auc(y, 1 / (1 + np.exp(-s)))


@wrong("average-precision", "area under the ROC curve", "computed: roc-auc")
def roc_area_for_ap(y, s):
    return auc(y, s)


@wrong("log-loss", "sum is taken", "sum of")
def total_log_loss(y, p):
    return surprise(y, p).sum()


@wrong("log-loss", "clipped at 0.01", ALSO, "very near 0", "exactly 0 or 1", "zero-probability")
def log_loss_with_a_wide_clip(y, p):
    return surprise(y, p.clip(0.01, 0.99)).mean()


@wrong("brier", "root")
def root_brier(y, p):
    return np.sqrt(np.mean((y - p) ** 2))


@wrong("rmse", "row by row")
def root_before_the_mean(y, p):
    return np.mean(np.sqrt((y - p) ** 2))


@wrong("mse", "n − 1")
def mse_with_bessel(y, p):
    return np.sum((y - p) ** 2) / (len(y) - 1)


@wrong("mse", "cut to whole numbers", ALSO, "small values")
def mse_of_integers(y, p):
    return np.mean((np.trunc(y) - np.trunc(p)) ** 2)


@wrong("mae", "weights are ignored", ALSO, "weight")
def mae_that_forgets_its_weights(y, p, sample_weight=None):
    return np.mean(abs(y - p))


@wrong("mape", "swapped")
def mape_over_the_forecast(a, b):
    return np.mean(abs((a - b) / b))


@wrong("r2", "adjusted", "divided by n − 1", "degrees of freedom", "only on the number of rows")
def adjusted_r2(y, p):
    return 1 - np.sum((y - p) ** 2) / np.sum((y - y.mean()) ** 2) * (len(y) - 1) / (len(y) - 2)


@wrong("f1", "computed: jaccard", "factor 2")
def f1_without_its_twos(y, p):
    tp, fp, fn, _ = cells(y, p)
    return tp / (tp + fp + fn)


@wrong("specificity", "computed: npv", "swapped")
def specificity_over_the_wrong_margin(y, p):
    _, _, fn, tn = cells(y, p)
    return tn / (tn + fn)


@wrong("balanced-accuracy", "multiplied by 2")
def recalls_summed(y, p):
    return np.mean(p[y == 1]) + np.mean(1 - p[y == 0])


@wrong("mcc", "square root")
def mcc_without_a_root(y, p):
    tp, fp, fn, tn = map(float, cells(y, p))
    return np.divide(tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


@wrong("accuracy", "percentage")
def accuracy_in_percent(y, p):
    return 100 * np.mean(y == p)


@wrong("recall:macro", "weighted average", "micro average")
def recall_by_support(y, p):
    classes, sizes = np.unique(y, return_counts=True)
    return np.average([np.mean(p[y == k] == k) for k in classes], weights=sizes)


@wrong("pinball", "swapped")
def pinball_upside_down(y, p, alpha):
    return np.mean(np.maximum(alpha * (p - y), (alpha - 1) * (p - y)))


@wrong("accuracy", "last 1,000 rows", ALSO, "many rows", "right up to 1,000 rows")
def accuracy_of_a_window(y, p):
    return np.mean((y == p)[-1000:])


@wrong("mae", "only the last batch", ALSO, "right in one batch")
class OverwritesItsState:
    def update(self, y, p):
        self.value = np.mean(abs(y - p))

    def compute(self):
        return self.value
