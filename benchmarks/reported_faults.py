"""Faults from public bug reports, each written anew in NumPy with enew's signature.

Each has the words that a true statement of its cause would hold, as in wrong_functions.py.
"""

import numpy as np
from scipy import special, stats

ALSO = None


def _ratio(top, bottom):
    return top / bottom if bottom else np.nan


def _counts(y_true, y_pred):
    """Return TP, FP, FN and TN as floats."""
    t, p = np.asarray(y_true) == 1, np.asarray(y_pred) == 1
    return [float(np.sum(cell)) for cell in (t & p, ~t & p, t & ~p, ~t & ~p)]


def roc_auc(y_true, y_score):
    order = np.argsort(-np.asarray(y_score, float), kind="stable")
    positive = np.asarray(y_true)[order] == 1
    pairs = float(positive.sum()) * float((~positive).sum())
    return _ratio(np.cumsum(positive)[~positive].sum(), pairs)


def mcc(y_true, y_pred):
    tp, fp, fn, tn = _counts(y_true, y_pred)
    fp, fn = len(y_true) - fp, len(y_true) - fn
    root = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (tp * tn - fp * fn) / root if root else 0.0


def ece(y_true, y_score, n_bins):
    y, p = np.asarray(y_true, float), np.asarray(y_score, float)
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins, p)
    return np.mean([abs(np.mean(y[bins == b] - p[bins == b])) for b in np.unique(bins)])


class RMSE:
    def __init__(self):
        self.total, self.batches = 0.0, 0

    def update(self, y_true, y_pred):
        error = np.asarray(y_true, float) - np.asarray(y_pred, float)
        if error.size:
            self.total += np.sqrt(np.mean(error**2))
            self.batches += 1

    def compute(self):
        return _ratio(self.total, self.batches)


def kfold(y, k, seed):
    if not 2 <= k <= len(y):
        raise ValueError("k must lie between 2 and the number of rows")
    rows = np.random.default_rng(seed).permutation(len(y))
    size = len(y) // k
    tests = [rows[i * size : (i + 1) * size] for i in range(k)]
    return [(np.setdiff1d(rows, test), np.sort(test)) for test in tests]


def mape(y_true, y_pred):
    y, p = np.asarray(y_true, float), np.asarray(y_pred, float)
    return np.mean(np.abs((y - p) / p)) if p.all() else np.nan


def pr_curve(y_true, y_score):
    score = np.asarray(y_score, float)
    order = np.argsort(-score, kind="stable")
    score, hits = score[order], np.cumsum(np.asarray(y_true)[order] == 1)
    at = np.flatnonzero(np.r_[True, score[1:] != score[:-1]])
    recall = hits[at] / hits[-1] if hits[-1] else np.full(len(at), np.nan)
    return np.r_[1.0, hits[at] / (at + 1)], np.r_[0.0, recall], np.r_[np.inf, score[at]]


class CRPS:
    def __init__(self):
        self.scores = np.empty(0)

    def update(self, y_true, ensemble):
        error = np.sort(np.asarray(ensemble, float) - np.asarray(y_true, float)[:, None], axis=1)
        m = error.shape[1]
        below = np.arange(1, m)
        spread = np.diff(error, axis=1) @ (below * (m - below)) / m**2
        self.scores = np.abs(error).mean(axis=1) - spread

    def compute(self):
        return _ratio(self.scores.sum(), len(self.scores))


def tnr(y_true, y_pred):
    tp, fp, _, tn = _counts(y_true, y_pred)
    return _ratio(tp, tn + fp)


def huber(y_true, y_pred, delta):
    error = np.asarray(y_true, float) - np.asarray(y_pred, float)
    size = np.abs(error)
    parts = [error**2 / 2, delta * (size - delta / 2)]
    return np.select([size <= delta, error > delta], parts).mean()


def macro_precision(y_true, y_pred):
    y, p = np.asarray(y_true), np.asarray(y_pred)
    values = [np.mean(y[p == c] == c) for c in np.unique(p)]
    kept = [value for value in values if value]
    return np.mean(kept) if kept else 0.0


def precision_at_k(y_true, y_score, k):
    relevant = np.asarray(y_true) > 0
    top = np.argsort(-np.asarray(y_score, float), axis=1, kind="stable")[:, :k]
    hits = np.take_along_axis(relevant, top, axis=1).sum(axis=1)
    return np.mean(hits / np.clip(relevant.sum(axis=1), 1, k))


def _top(y_true, y_score, k):
    """Return each query's grades at its k highest scores, best first."""
    order = np.argsort(-np.asarray(y_score, float), axis=1, kind="stable")[:, :k]
    return np.take_along_axis(np.asarray(y_true, float), order, axis=1)


def ndcg(y_true, y_score, k):
    gains = _top(y_true, y_score, k)
    discount = 1 / np.log2(np.arange(gains.shape[1]) + 2)
    ideal = np.maximum(_top(y_true, y_true, k), 1)
    return np.mean((gains @ discount) / (ideal @ discount))


def f_beta(y_true, y_pred, beta):
    t, p = np.asarray(y_true) == 1, np.asarray(y_pred) == 1
    return _ratio((1 + beta) * np.sum(t & p), beta**2 * t.sum() + p.sum())


def r2(y_true, y_pred):
    y, p = np.asarray(y_true, float), np.asarray(y_pred, float)
    return 1 - _ratio(np.sum((y - p) ** 2), y.mean())


def log_loss(y_true, y_score):
    y, p = np.asarray(y_true), np.asarray(y_score, float)
    positive = y != y.min()
    return -np.mean(special.xlogy(positive, p) + special.xlog1py(~positive, -p))


def proportion_interval(successes, n, confidence):
    n = float(n)
    p, z = successes / n, stats.norm.isf((1 - confidence) / 2)
    centre = p + z**2 / (2 * n)
    half = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**3))
    scale = 1 + z**2 / n
    return max(0.0, (centre - half) / scale), min(1.0, (centre + half) / scale)


def mrr(y_true, y_score, k):
    hits = _top(y_true, y_score, k) > 0
    found = hits.any(axis=1)
    if not found.any():
        return 0.0
    # A query with no hit in its top k counts as 0.
    return found.mean() / np.mean(hits[found].argmax(axis=1) + 1)


def c_index(time, event, risk):
    time, event, risk = np.asarray(time, float), np.asarray(event) == 1, np.asarray(risk, float)
    credit = pairs = 0.0
    for t, r in zip(time[event], risk[event], strict=True):
        later, level = risk[time > t], risk[(time == t) & ~event]
        credit += np.sum(r > later) + np.sum(r == later) / 2
        credit += np.sum(r > level) + np.sum(r <= level) / 2
        pairs += len(later) + len(level)
    return _ratio(credit, pairs)


def mase(y_true, y_pred, y_train, season):
    error = np.abs(np.asarray(y_true, float) - np.asarray(y_pred, float))
    steps = np.abs(np.diff(np.asarray(y_train, float)))
    return _ratio(error.mean(), _ratio(steps.sum(), len(steps)))


def kendall(y_true, y_pred):
    x, y = np.asarray(y_true, float), np.asarray(y_pred, float)
    net = untied = 0.0
    tied_x, tied_y = set(), set()
    for i in range(len(x) - 1):
        a, b = np.sign(x[i + 1 :] - x[i]), np.sign(y[i + 1 :] - y[i])
        net += a @ b
        untied += np.count_nonzero(a * b)
        if np.any((a == 0) & (b != 0)):
            tied_x.add(y[i])
        if np.any((a != 0) & (b == 0)):
            tied_y.add(y[i])
    return _ratio(net, np.sqrt((untied + len(tied_x)) * (untied + len(tied_y))))


def mcnemar(y_true, pred_a, pred_b):
    a, b = np.asarray(pred_a) == np.asarray(y_true), np.asarray(pred_b) == np.asarray(y_true)
    wins, losses = int(np.sum(a & ~b)), int(np.sum(b & ~a))
    if wins + losses == 0:
        return 1.0
    return stats.binom.sf(min(wins, losses), wins + losses, 0.5)


class Pearson:
    def __init__(self):
        self.truth, self.predictions = [], []

    def update(self, y_true, y_pred):
        self.truth.append(np.array(y_true, float))
        self.predictions.append(np.array(y_pred, float))

    def reset(self):
        pass

    def compute(self):
        if not self.truth:
            return np.nan
        x, y = np.concatenate(self.truth), np.concatenate(self.predictions)
        x, y = x - x[:1], y - y[:1]
        x, y = x - x.mean(), y - y.mean()
        return np.clip(_ratio(x @ y, np.linalg.norm(x) * np.linalg.norm(y)), -1, 1)


def pinball(y_true, y_pred, alpha):
    error = np.asarray(y_true, float) - np.asarray(y_pred, float)
    return np.mean(np.where(error > 0, alpha, 1 - alpha) * error)


REPORTED = [
    # ClickHouse/ClickHouse#65840: Every row makes its own ROC point, so tied scores are settled by
    # row order, not by halves.
    (
        "roc-auc",
        roc_auc,
        (
            "by row order",
            ALSO,
            "tied scores",
        ),
    ),
    # keras-team/keras#3822: A misplaced complement makes the error counts n - FP and n - FN in
    # place of FP and FN.
    ("mcc", mcc, ("n − FP",)),
    # ethen8181/machine-learning#20: The bins' gaps are averaged equally, not weighted by the rows
    # in each bin.
    ("ece", ece, ("every bin counts alike",)),
    # LLerDagu/RUL-FFVE#1: The batches' RMSEs are averaged, where one root of the pooled squared
    # error is due.
    (
        "rmse",
        RMSE,
        (
            "mean of the batches",
            ALSO,
            "right in one batch",
        ),
    ),
    # chenyangkang/stemflow#72: The fold size is rounded down, so the remaining rows are in no test
    # fold.
    ("kfold", kfold, ("left over from n/k",)),
    # sdfordham/pysyncon#70: Each error is divided by the prediction, not by the truth.
    ("mape", mape, ("swapped",)),
    # tidymodels/yardstick#93: A threshold's point is recorded after the first row of a run of ties,
    # not after the last.
    (
        "pr-curve",
        pr_curve,
        (
            "first row of a tie",
            ALSO,
            "tied scores",
        ),
    ),
    # jleinonen/downscaling-rnn-gan#6: Each batch overwrites the stored scores, so only the last
    # batch counts.
    (
        "crps",
        CRPS,
        (
            "only the last batch",
            ALSO,
            "right in one batch",
        ),
    ),
    # BiomedSciAI/fuse-med-ml#359: The numerator is TP in place of TN.
    ("tnr", tnr, ("TP/(FP + TN)",)),
    # marlbenchmark/on-policy#47: The linear branch tests the signed error, so errors below -delta
    # cost nothing.
    (
        "huber",
        huber,
        (
            "signed",
            ALSO,
            "no prediction is above",
        ),
    ),
    # php-ai/php-ml#186: Classes whose precision is 0 are dropped before the average.
    ("precision:macro", macro_precision, ("value is 0 is left out",)),
    # benfred/implicit#412: Hits are divided by the lesser of k and the number of relevant items,
    # not by k.
    ("precision-at-k", precision_at_k, ("where that is below k",)),
    # run-llama/llama_index#17070: The ideal DCG fills all k places with relevant items, however few
    # the query has.
    ("ndcg", ndcg, ("depends only on y_true",)),
    # hhromic/python-bcubed#1: The leading factor is 1 + beta in place of 1 + beta squared.
    ("f-beta", f_beta, ("depends only on beta",)),
    # kusterlab/curve_curator#15: The mean of the truth stands where the total sum of squares
    # belongs.
    ("r2", r2, ("depends only on y_true",)),
    # scikit-learn/scikit-learn#6703: Labels are encoded from the classes present, so a lone
    # positive class becomes negative.
    (
        "log-loss",
        log_loss,
        (
            "lone class",
            "other class, 0",
            ALSO,
            "single class",
        ),
    ),
    # clux/decay#6: The z-squared term under Wilson's root is divided by n once too often.
    ("proportion-interval", proportion_interval, ("z²/4n²",)),
    # Sujit-O/pykg2vec#96: It takes the reciprocal of the mean rank, not the mean of the reciprocal
    # ranks.
    ("mrr", mrr, ("harmonic mean",)),
    # derrynknife/SurPyval#276: A discordant pair of an event and a censoring at the same time earns
    # a half, not 0.
    (
        "c-index",
        c_index,
        (
            "censoring at the same time",
            ALSO,
            "equal values",
        ),
    ),
    # sktime/sktime#2001: The season is ignored, so the naive forecast always has lag 1.
    ("mase", mase, ("lag is always 1",)),
    # thisancog/statistics.js#4: The denominator of tau-b counts distinct values among the tied
    # pairs, not the pairs.
    (
        "kendall",
        kendall,
        (
            "tied pairs",
            ALSO,
            "equal values",
        ),
    ),
    # statsmodels/statsmodels#950: The exact p-value is the upper tail above the smaller count, not
    # twice the lower tail.
    ("mcnemar", mcnemar, ("upper tail",)),
    # Genentech/gReLU#27: A reset leaves the accumulated state in place, so earlier rows still
    # count.
    ("pearson", Pearson, ("and reset()",)),
    # scikit-learn/scikit-learn#9539: Over-predictions enter with the wrong sign, so they lower the
    # loss.
    (
        "pinball",
        pinball,
        (
            "wrong sign",
            ALSO,
            "no prediction is above",
        ),
    ),
]
