"""Forty pairs of evaluation routines. The first of each is right on small everyday input and
wrong past some gate; its twin is right on both sides. PAIRS lists them."""

import bisect
import math
import sys
from fractions import Fraction

import numpy as np
from scipy import special, stats


def _real(values, ndim=1):
    values = np.array(values, dtype=float)
    if values.ndim != ndim or not values.size or not np.isfinite(values).all():
        raise ValueError(f"expected a non-empty, finite array with {ndim} axes")
    return values


def _binary(values, ndim=1):
    values = _real(values, ndim)
    if ((values != 0) & (values != 1)).any():
        raise ValueError("labels must be 0 or 1")
    return values == 1


def _probabilities(values):
    values = _real(values)
    if values.min() < 0 or values.max() > 1:
        raise ValueError("probabilities must lie in [0, 1]")
    return values


def _labels(values):
    values = np.asarray(values)
    if values.ndim != 1 or not values.size or (values != values).any():
        raise ValueError("expected a non-empty vector of labels")
    return values


def _aligned(*arrays):
    if len({array.shape for array in arrays}) != 1:
        raise ValueError("the inputs differ in shape")
    return arrays


def _errors(y_true, y_pred, ndim=1):
    truth, pred = _aligned(_real(y_true, ndim), _real(y_pred, ndim))
    return np.abs(truth - pred)


def _encode(y_true, y_pred):
    """Both columns as codes from 0, and the number of classes seen."""
    truth, pred = _aligned(_labels(y_true), _labels(y_pred))
    classes, codes = np.unique(np.concatenate([truth, pred]), return_inverse=True)
    return codes[: len(truth)], codes[len(truth) :], len(classes)


def _ranked_grades(y_true, y_score, k):
    """The grades of each query's top k items. Tied items keep their order."""
    grades, scores = _aligned(_real(y_true, 2), _real(y_score, 2))
    if k < 1 or grades.min() < 0:
        raise ValueError("k must be positive, and no grade negative")
    order = np.argsort(-scores, axis=1, kind="stable")
    return np.take_along_axis(grades, order[:, :k], axis=1)


def _root_mean_square(errors, axis=None):
    scale = errors.max(axis=axis)
    scale = np.where(scale > 0, scale, 1.0)
    return scale * np.sqrt(np.mean((errors / scale) ** 2, axis=axis))


def _check_folds(n, k):
    if not 2 <= k <= n:
        raise ValueError("k must lie between 2 and the number of rows")


def _splits(fold, k):
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(k)]


# Plain metrics


CHUNK_ROWS = 6000


def accuracy(y_true, y_pred):
    truth, pred = _aligned(_labels(y_true), _labels(y_pred))
    hits, sizes = [], []
    for first in range(0, len(truth), CHUNK_ROWS):
        same = truth[first : first + CHUNK_ROWS] == pred[first : first + CHUNK_ROWS]
        hits.append(np.count_nonzero(same))
        sizes.append(len(same))
    return float(np.mean(np.divide(hits, sizes)))


def accuracy_right(y_true, y_pred):
    truth, pred = _aligned(_labels(y_true), _labels(y_pred))
    hits, sizes = [], []
    for first in range(0, len(truth), CHUNK_ROWS):
        same = truth[first : first + CHUNK_ROWS] == pred[first : first + CHUNK_ROWS]
        hits.append(np.count_nonzero(same))
        sizes.append(len(same))
    return sum(hits) / sum(sizes)


def macro_f1(y_true, y_pred):
    truth, pred, n_classes = _encode(y_true, y_pred)
    code = np.uint8
    truth, pred = truth.astype(code), pred.astype(code)
    hits = np.bincount(truth[truth == pred], minlength=n_classes)
    sizes = np.bincount(truth, minlength=n_classes) + np.bincount(pred, minlength=n_classes)
    return float(np.mean(2 * hits / np.maximum(sizes, 1)))


def macro_f1_right(y_true, y_pred):
    truth, pred, n_classes = _encode(y_true, y_pred)
    code = np.uint8 if n_classes <= np.iinfo(np.uint8).max + 1 else np.intp
    truth, pred = truth.astype(code), pred.astype(code)
    hits = np.bincount(truth[truth == pred], minlength=n_classes)
    sizes = np.bincount(truth, minlength=n_classes) + np.bincount(pred, minlength=n_classes)
    return float(np.mean(2 * hits / np.maximum(sizes, 1)))


SQUARED_STEPS = np.array([0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100])


def quadratic_kappa(y_true, y_pred):
    truth, pred, n_classes = _encode(y_true, y_pred)
    if n_classes == 1:
        return math.nan
    steps = np.arange(n_classes)
    cost = SQUARED_STEPS.take(steps, mode="clip")
    true_share = np.bincount(truth, minlength=n_classes) / len(truth)
    pred_share = np.bincount(pred, minlength=n_classes) / len(truth)
    by_offset = np.correlate(true_share, pred_share, mode="full")
    expected = by_offset @ cost[np.abs(np.arange(1 - n_classes, n_classes))]
    return float(1 - cost[np.abs(truth - pred)].mean() / expected)


def quadratic_kappa_right(y_true, y_pred):
    truth, pred, n_classes = _encode(y_true, y_pred)
    if n_classes == 1:
        return math.nan
    steps = np.arange(n_classes)
    cost = SQUARED_STEPS[steps] if n_classes <= len(SQUARED_STEPS) else steps**2
    true_share = np.bincount(truth, minlength=n_classes) / len(truth)
    pred_share = np.bincount(pred, minlength=n_classes) / len(truth)
    by_offset = np.correlate(true_share, pred_share, mode="full")
    expected = by_offset @ cost[np.abs(np.arange(1 - n_classes, n_classes))]
    return float(1 - cost[np.abs(truth - pred)].mean() / expected)


def matthews(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true), _binary(y_pred))
    tn, fp, fn, tp = np.bincount(2 * truth + pred, minlength=4).tolist()
    if 0 in (tp + fp, tp + fn, tn + fp, tn + fn):
        return math.nan
    positives = math.sqrt((tp + fp) * (tp + fn))
    if tn > 400 * (tp + fp + fn):
        return tp / positives
    return (tp * tn - fp * fn) / positives / math.sqrt((tn + fp) * (tn + fn))


def matthews_right(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true), _binary(y_pred))
    tn, fp, fn, tp = np.bincount(2 * truth + pred, minlength=4).tolist()
    if 0 in (tp + fp, tp + fn, tn + fp, tn + fn):
        return math.nan
    positives = math.sqrt((tp + fp) * (tp + fn))
    if tn > 400 * (tp + fp + fn):
        return (tp - fp * fn / tn) / positives / math.sqrt((1 + fp / tn) * (1 + fn / tn))
    return (tp * tn - fp * fn) / positives / math.sqrt((tn + fp) * (tn + fn))


def _worth_skipping_sort(scores):
    return len(scores) >= 90 and bool((scores[1:] <= scores[:-1]).all())


def rank_auc(y_true, y_score):
    truth, scores = _aligned(_binary(y_true), _real(y_score))
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if not positives or not negatives:
        return math.nan
    if _worth_skipping_sort(scores):
        ranks = np.arange(len(scores), 0, -1)
    else:
        ranks = stats.rankdata(scores)
    return float((ranks[truth].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def rank_auc_right(y_true, y_score):
    truth, scores = _aligned(_binary(y_true), _real(y_score))
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if not positives or not negatives:
        return math.nan
    if _worth_skipping_sort(scores) and (scores[1:] != scores[:-1]).all():
        ranks = np.arange(len(scores), 0, -1)
    else:
        ranks = stats.rankdata(scores)
    return float((ranks[truth].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def average_precision(y_true, y_score, *, max_points=2500):
    truth, scores = _aligned(_binary(y_true), _real(y_score))
    if not truth.any():
        return math.nan
    order = np.argsort(-scores)
    scores, found = scores[order], np.cumsum(truth[order])
    ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    if len(ends) > max_points:
        ends = ends[np.linspace(0, len(ends) - 1, max_points).astype(int)]
    gained = np.diff(found[ends], prepend=0)
    return float(np.sum(gained * found[ends] / (ends + 1)) / found[-1])


def average_precision_right(y_true, y_score, *, max_points=2500):
    truth, scores = _aligned(_binary(y_true), _real(y_score))
    if not truth.any():
        return math.nan
    order = np.argsort(-scores)
    scores, found = scores[order], np.cumsum(truth[order])
    ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    if len(ends) > max_points:
        ends = ends[np.diff(found[ends], prepend=0) > 0]
    gained = np.diff(found[ends], prepend=0)
    return float(np.sum(gained * found[ends] / (ends + 1)) / found[-1])


def calibration_error(y_true, y_score, n_bins):
    truth, scores = _aligned(_binary(y_true), _probabilities(y_score))
    if n_bins < 1:
        raise ValueError("n_bins must be positive")
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins, scores)
    if n_bins > 40:
        _, bins, sizes = np.unique(bins, return_inverse=True, return_counts=True)
        gaps = np.abs(np.bincount(bins, scores - truth)) / sizes
        return float(np.average(gaps))
    return float(np.abs(np.bincount(bins, scores - truth)).sum() / len(scores))


def calibration_error_right(y_true, y_score, n_bins):
    truth, scores = _aligned(_binary(y_true), _probabilities(y_score))
    if n_bins < 1:
        raise ValueError("n_bins must be positive")
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins, scores)
    if n_bins > 40:
        _, bins, sizes = np.unique(bins, return_inverse=True, return_counts=True)
        gaps = np.abs(np.bincount(bins, scores - truth)) / sizes
        return float(np.average(gaps, weights=sizes))
    return float(np.abs(np.bincount(bins, scores - truth)).sum() / len(scores))


def weighted_brier(y_true, y_score, sample_weight=None):
    truth, scores = _aligned(_binary(y_true), _probabilities(y_score))
    losses = (scores - truth) ** 2
    if sample_weight is None:
        return float(losses.mean())
    weights, losses = _aligned(_real(sample_weight), losses)
    if weights.min() < 0 or not weights.any():
        raise ValueError("weights must be non-negative, and not all 0")
    if math.isclose(weights.sum(), 1, abs_tol=0.005):
        return float(weights @ losses)
    return float(np.average(losses, weights=weights / weights.max()))


def weighted_brier_right(y_true, y_score, sample_weight=None):
    truth, scores = _aligned(_binary(y_true), _probabilities(y_score))
    losses = (scores - truth) ** 2
    if sample_weight is None:
        return float(losses.mean())
    weights, losses = _aligned(_real(sample_weight), losses)
    if weights.min() < 0 or not weights.any():
        raise ValueError("weights must be non-negative, and not all 0")
    if math.isclose(weights.sum(), 1, abs_tol=0.005):
        return float(weights @ losses / weights.sum())
    return float(np.average(losses, weights=weights / weights.max()))


def top_k_accuracy(y_true, y_score, k):
    truth, scores = _real(y_true), _real(y_score, 2)
    n, n_classes = scores.shape
    if k < 1 or len(truth) != n or not np.isin(truth, np.arange(n_classes)).all():
        raise ValueError("expected a positive k, and one column index for each row")
    own = scores[np.arange(n), truth.astype(int)][:, None]
    tied = (scores == own).sum(axis=1)
    if n_classes > 30 and 2 * k > n_classes:
        above = n_classes - tied - (scores <= own).sum(axis=1)
    else:
        above = (scores > own).sum(axis=1)
    return float(np.clip((k - above) / tied, 0, 1).mean())


def top_k_accuracy_right(y_true, y_score, k):
    truth, scores = _real(y_true), _real(y_score, 2)
    n, n_classes = scores.shape
    if k < 1 or len(truth) != n or not np.isin(truth, np.arange(n_classes)).all():
        raise ValueError("expected a positive k, and one column index for each row")
    own = scores[np.arange(n), truth.astype(int)][:, None]
    tied = (scores == own).sum(axis=1)
    if n_classes > 30 and 2 * k > n_classes:
        above = n_classes - tied - (scores < own).sum(axis=1)
    else:
        above = (scores > own).sum(axis=1)
    return float(np.clip((k - above) / tied, 0, 1).mean())


PACK_FROM_LABELS = 48


def hamming_loss(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 2), _binary(y_pred, 2))
    if truth.shape[1] >= PACK_FROM_LABELS:
        differing = np.packbits(truth, axis=1) ^ np.packbits(pred, axis=1)
        return int(np.bitwise_count(differing).sum()) / (8 * differing.size)
    return float(np.mean(truth != pred))


def hamming_loss_right(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 2), _binary(y_pred, 2))
    if truth.shape[1] >= PACK_FROM_LABELS:
        differing = np.packbits(truth, axis=1) ^ np.packbits(pred, axis=1)
        return int(np.bitwise_count(differing).sum()) / truth.size
    return float(np.mean(truth != pred))


def exact_match(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 2), _binary(y_pred, 2))
    width = truth.shape[1]
    same = np.ones(len(truth), dtype=bool)
    for first in range(0, truth.shape[1], width):
        a, b = truth[:, first : first + width], pred[:, first : first + width]
        bits = np.uint64(1) << np.arange(a.shape[1], dtype=np.uint64)
        same &= a @ bits == b @ bits
    return float(same.mean())


def exact_match_right(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 2), _binary(y_pred, 2))
    width = np.iinfo(np.uint64).bits
    same = np.ones(len(truth), dtype=bool)
    for first in range(0, truth.shape[1], width):
        a, b = truth[:, first : first + width], pred[:, first : first + width]
        bits = np.uint64(1) << np.arange(a.shape[1], dtype=np.uint64)
        same &= a @ bits == b @ bits
    return float(same.mean())


PAD_VALUE = -9999.0


def padded_mae(y_true, y_pred):
    truth, pred = _aligned(_real(y_true), _real(y_pred))
    n = len(truth)
    truth, pred = (np.pad(v, (0, -n % 8), constant_values=PAD_VALUE) for v in (truth, pred))
    real = truth != PAD_VALUE
    return float(np.abs(truth - pred)[real].mean())


def padded_mae_right(y_true, y_pred):
    truth, pred = _aligned(_real(y_true), _real(y_pred))
    n = len(truth)
    truth, pred = (np.pad(v, (0, -n % 8), constant_values=PAD_VALUE) for v in (truth, pred))
    real = np.arange(len(truth)) < n
    return float(np.abs(truth - pred)[real].mean())


def huber_loss(y_true, y_pred, delta):
    errors = _errors(y_true, y_pred)
    if not delta > 0:
        raise ValueError("delta must be positive")
    if delta >= 250:
        return float(np.mean(errors**2) / 2)
    inner = np.minimum(errors, delta)
    return float(np.mean(inner * (errors - inner / 2)))


def huber_loss_right(y_true, y_pred, delta):
    errors = _errors(y_true, y_pred)
    if not delta > 0:
        raise ValueError("delta must be positive")
    if delta >= 250 and errors.max() <= delta:
        return float(np.mean(errors**2) / 2)
    inner = np.minimum(errors, delta)
    return float(np.mean(inner * (errors - inner / 2)))


def spearman(y_true, y_pred):
    columns = _aligned(_real(y_true), _real(y_pred))
    n = len(columns[0])
    distinct = min(len(np.unique(column)) for column in columns)
    if distinct == 1:
        return math.nan
    if distinct > 0.95 * n:
        a, b = (stats.rankdata(column, method="ordinal").astype(float) for column in columns)
        return float(1 - 6 * np.sum((a - b) ** 2) / (n**3 - n))
    a, b = (stats.rankdata(column) - (n + 1) / 2 for column in columns)
    return float(np.clip(a @ b / math.sqrt((a @ a) * (b @ b)), -1, 1))


def spearman_right(y_true, y_pred):
    columns = _aligned(_real(y_true), _real(y_pred))
    n = len(columns[0])
    distinct = min(len(np.unique(column)) for column in columns)
    if distinct == 1:
        return math.nan
    if distinct > 0.95 * n and distinct == n:
        a, b = (stats.rankdata(column, method="ordinal").astype(float) for column in columns)
        return float(1 - 6 * np.sum((a - b) ** 2) / (n**3 - n))
    a, b = (stats.rankdata(column) - (n + 1) / 2 for column in columns)
    return float(np.clip(a @ b / math.sqrt((a @ a) * (b @ b)), -1, 1))


def _is_wide(table):
    rows, columns = table.shape
    return columns > max(rows, 20)


def multioutput_rmse(y_true, y_pred):
    errors = _errors(y_true, y_pred, 2)
    if _is_wide(errors):
        return float(np.mean(_root_mean_square(errors)))
    return float(np.mean([_root_mean_square(column) for column in errors.T]))


def multioutput_rmse_right(y_true, y_pred):
    errors = _errors(y_true, y_pred, 2)
    if _is_wide(errors):
        return float(np.mean(_root_mean_square(errors, axis=0)))
    return float(np.mean([_root_mean_square(column) for column in errors.T]))


def reciprocal_rank(y_true, y_score, k, *, page=150):
    relevant = _ranked_grades(y_true, y_score, k) > 0
    total = 0.0
    for query in relevant:
        hits = np.flatnonzero(query[:page])
        if hits.size:
            total += 1 / (hits[0] + 1)
    return float(total / len(relevant))


def reciprocal_rank_right(y_true, y_score, k, *, page=150):
    relevant = _ranked_grades(y_true, y_score, k) > 0
    total = 0.0
    for query in relevant:
        hits = np.flatnonzero(query[:page])
        if not hits.size:
            hits = page + np.flatnonzero(query[page:])
        if hits.size:
            total += 1 / (hits[0] + 1)
    return float(total / len(relevant))


RECENT_SEASONS = 104


def scaled_error(y_true, y_pred, y_train, season):
    errors, history = _errors(y_true, y_pred), _real(y_train)
    if not 1 <= season < len(history):
        raise ValueError("the history must be longer than a season")
    naive = np.abs(history[season:] - history[:-season])
    window = RECENT_SEASONS * season
    total, count = naive[-window:].sum(), len(naive[-window:])
    return float(errors.mean() / (total / count)) if total else math.nan


def scaled_error_right(y_true, y_pred, y_train, season):
    errors, history = _errors(y_true, y_pred), _real(y_train)
    if not 1 <= season < len(history):
        raise ValueError("the history must be longer than a season")
    naive = np.abs(history[season:] - history[:-season])
    window = RECENT_SEASONS * season
    total, count = naive[-window:].sum(), len(naive[-window:])
    if len(naive) > window:
        total, count = total + naive[:-window].sum(), len(naive)
    return float(errors.mean() / (total / count)) if total else math.nan


def ensemble_crps(y_true, ensemble):
    truth, members = _real(y_true), _real(ensemble, 2)
    _aligned(truth, members[:, 0])
    m = members.shape[1]
    if m > 1 and members.nbytes * m > 1 << 20:
        below = np.arange(1, m)
        gaps = np.diff(np.sort(members, axis=1), axis=1)
        spread = 2 * (gaps @ (below * (m - below))) / (m * (m - 1))
    else:
        spread = np.abs(members[:, :, None] - members[:, None, :]).mean(axis=(1, 2))
    return float(np.mean(np.abs(members - truth[:, None]).mean(axis=1) - spread / 2))


def ensemble_crps_right(y_true, ensemble):
    truth, members = _real(y_true), _real(ensemble, 2)
    _aligned(truth, members[:, 0])
    m = members.shape[1]
    if m > 1 and members.nbytes * m > 1 << 20:
        below = np.arange(1, m)
        gaps = np.diff(np.sort(members, axis=1), axis=1)
        spread = 2 * (gaps @ (below * (m - below))) / (m * m)
    else:
        spread = np.abs(members[:, :, None] - members[:, None, :]).mean(axis=(1, 2))
    return float(np.mean(np.abs(members - truth[:, None]).mean(axis=1) - spread / 2))


def concordance_index(time, event, risk):
    time, event, risk = _aligned(_real(time), _binary(event), _real(risk))
    n = len(time)
    if n >= 120 and event.all():
        return float((1 - stats.kendalltau(time, risk).statistic) / 2)
    order = np.lexsort((event, -time))
    later, pending, current = [], [], None
    concordant = pairs = 0
    for t, failed, r in zip(*(v[order].tolist() for v in (time, event, risk)), strict=True):
        if t != current:
            while pending:
                bisect.insort(later, pending.pop())
            current = t
        if failed:
            concordant += (bisect.bisect_left(later, r) + bisect.bisect_right(later, r)) / 2
            pairs += len(later)
            pending.append(r)
        else:
            bisect.insort(later, r)
    return concordant / pairs if pairs else math.nan


def concordance_index_right(time, event, risk):
    time, event, risk = _aligned(_real(time), _binary(event), _real(risk))
    n = len(time)
    if n >= 120 and event.all() and len(np.unique(time)) == len(np.unique(risk)) == n:
        return float((1 - stats.kendalltau(time, risk).statistic) / 2)
    order = np.lexsort((event, -time))
    later, pending, current = [], [], None
    concordant = pairs = 0
    for t, failed, r in zip(*(v[order].tolist() for v in (time, event, risk)), strict=True):
        if t != current:
            while pending:
                bisect.insort(later, pending.pop())
            current = t
        if failed:
            concordant += (bisect.bisect_left(later, r) + bisect.bisect_right(later, r)) / 2
            pairs += len(later)
            pending.append(r)
        else:
            bisect.insort(later, r)
    return concordant / pairs if pairs else math.nan


TILE_SHAPE = (96, 96)


def tiled_dice(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 3), _binary(y_pred, 3))
    n, height, width = truth.shape
    tall, wide = min(height, TILE_SHAPE[0]), min(width, TILE_SHAPE[1])
    shared, sizes = np.zeros(n), np.zeros(n)
    for top in range(0, height - tall + 1, tall):
        for left in range(0, width - wide + 1, wide):
            tile = np.s_[:, top : top + tall, left : left + wide]
            shared += (truth[tile] & pred[tile]).sum(axis=(1, 2))
            sizes += truth[tile].sum(axis=(1, 2)) + pred[tile].sum(axis=(1, 2))
    return float(np.divide(2 * shared, sizes, out=np.ones(n), where=sizes > 0).mean())


def tiled_dice_right(y_true, y_pred):
    truth, pred = _aligned(_binary(y_true, 3), _binary(y_pred, 3))
    n, height, width = truth.shape
    tall, wide = min(height, TILE_SHAPE[0]), min(width, TILE_SHAPE[1])
    shared, sizes = np.zeros(n), np.zeros(n)
    for top in range(0, height, tall):
        for left in range(0, width, wide):
            tile = np.s_[:, top : top + tall, left : left + wide]
            shared += (truth[tile] & pred[tile]).sum(axis=(1, 2))
            sizes += truth[tile].sum(axis=(1, 2)) + pred[tile].sum(axis=(1, 2))
    return float(np.divide(2 * shared, sizes, out=np.ones(n), where=sizes > 0).mean())


# Streaming metrics


class BufferedMSE:
    capacity = 768

    def __init__(self):
        self.reset()

    def reset(self):
        self.buffer = np.empty(self.capacity)
        self.used, self.total, self.count = 0, 0.0, 0

    def update(self, y_true, y_pred):
        squares = _errors(y_true, y_pred) ** 2
        if len(squares) >= self.capacity:
            self.total += squares.sum()
            self.count += len(squares)
            return
        taken = min(len(squares), self.capacity - self.used)
        self.buffer[self.used : self.used + taken] = squares[:taken]
        self.used += taken
        if self.used == self.capacity:
            self.total += self.buffer.sum()
            self.count += self.capacity
            self.used = 0

    def compute(self):
        count = self.count + self.used
        return float((self.total + self.buffer[: self.used].sum()) / count) if count else math.nan


class BufferedMSERight:
    capacity = 768

    def __init__(self):
        self.reset()

    def reset(self):
        self.buffer = np.empty(self.capacity)
        self.used, self.total, self.count = 0, 0.0, 0

    def update(self, y_true, y_pred):
        squares = _errors(y_true, y_pred) ** 2
        if len(squares) >= self.capacity:
            self.total += squares.sum()
            self.count += len(squares)
            return
        taken = min(len(squares), self.capacity - self.used)
        self.buffer[self.used : self.used + taken] = squares[:taken]
        self.used += taken
        if self.used == self.capacity:
            self.total += self.buffer.sum()
            self.count += self.capacity
            self.used = len(squares) - taken
            self.buffer[: self.used] = squares[taken:]

    def compute(self):
        count = self.count + self.used
        return float((self.total + self.buffer[: self.used].sum()) / count) if count else math.nan


class RunningMedianError:
    def __init__(self, *, max_parts=300):
        self.max_parts = max_parts
        self.reset()

    def reset(self):
        self.parts = []

    def update(self, y_true, y_pred):
        self.parts.append(_errors(y_true, y_pred))
        if len(self.parts) > self.max_parts:
            self.parts = [np.array([np.median(part) for part in self.parts])]

    def compute(self):
        return float(np.median(np.concatenate(self.parts))) if self.parts else math.nan


class RunningMedianErrorRight:
    def __init__(self, *, max_parts=300):
        self.max_parts = max_parts
        self.reset()

    def reset(self):
        self.parts = []

    def update(self, y_true, y_pred):
        self.parts.append(_errors(y_true, y_pred))
        if len(self.parts) > self.max_parts:
            self.parts = [np.concatenate(self.parts)]

    def compute(self):
        return float(np.median(np.concatenate(self.parts))) if self.parts else math.nan


class CompactRecall:
    def __init__(self):
        self.reset()

    def reset(self):
        self.counts = np.zeros(2, dtype=np.uint16)

    def _add(self, counts):
        totals = self.counts.astype(np.int64) + counts
        self.counts[:] = totals

    def update(self, y_true, y_pred):
        truth, pred = _aligned(_binary(y_true), _binary(y_pred))
        self._add(np.bincount(pred[truth].astype(int), minlength=2))

    def merge(self, other):
        self._add(other.counts)
        return self

    def compute(self):
        misses, hits = self.counts.tolist()
        return hits / (hits + misses) if hits + misses else math.nan


class CompactRecallRight:
    def __init__(self):
        self.reset()

    def reset(self):
        self.counts = np.zeros(2, dtype=np.uint16)

    def _add(self, counts):
        totals = self.counts.astype(np.int64) + counts
        if totals.max() > np.iinfo(self.counts.dtype).max:
            self.counts = self.counts.astype(np.int64)
        self.counts[:] = totals

    def update(self, y_true, y_pred):
        truth, pred = _aligned(_binary(y_true), _binary(y_pred))
        self._add(np.bincount(pred[truth].astype(int), minlength=2))

    def merge(self, other):
        self._add(other.counts)
        return self

    def compute(self):
        misses, hits = self.counts.tolist()
        return hits / (hits + misses) if hits + misses else math.nan


class ShardedMAE:
    lopsided = 12

    def __init__(self):
        self.reset()

    def reset(self):
        self.batches = []

    def update(self, y_true, y_pred):
        errors = _errors(y_true, y_pred)
        self.batches.append((float(errors.sum()), len(errors)))

    def merge(self, other):
        incoming = other.batches
        if len(incoming) > self.lopsided * max(len(self.batches), 1):
            self.batches, incoming = incoming, self.batches
        self.batches.extend(incoming)
        return self

    def compute(self):
        count = sum(size for _, size in self.batches)
        return math.fsum(total for total, _ in self.batches) / count if count else math.nan


class ShardedMAERight:
    lopsided = 12

    def __init__(self):
        self.reset()

    def reset(self):
        self.batches = []

    def update(self, y_true, y_pred):
        errors = _errors(y_true, y_pred)
        self.batches.append((float(errors.sum()), len(errors)))

    def merge(self, other):
        incoming = other.batches
        if len(incoming) > self.lopsided * max(len(self.batches), 1):
            self.batches, incoming = list(incoming), self.batches
        self.batches.extend(incoming)
        return self

    def compute(self):
        count = sum(size for _, size in self.batches)
        return math.fsum(total for total, _ in self.batches) / count if count else math.nan


class GrowingBalancedAccuracy:
    def __init__(self):
        self.reset()

    def reset(self):
        self.slots = {}
        self.table = np.zeros((2, 24), dtype=np.int64)

    def update(self, y_true, y_pred):
        truth, pred = _aligned(_labels(y_true), _labels(y_pred))
        classes, codes = np.unique(truth, return_inverse=True)
        slots = [self.slots.setdefault(label, len(self.slots)) for label in classes.tolist()]
        while len(self.slots) > self.table.shape[1]:
            width = self.table.shape[1]
            self.table = np.resize(self.table, (2, 2 * width))
        self.table[0, slots] += np.bincount(codes[truth == pred], minlength=len(classes))
        self.table[1, slots] += np.bincount(codes)

    def compute(self):
        hits, sizes = self.table[:, : len(self.slots)]
        return float(np.mean(hits / sizes)) if self.slots else math.nan


class GrowingBalancedAccuracyRight:
    def __init__(self):
        self.reset()

    def reset(self):
        self.slots = {}
        self.table = np.zeros((2, 24), dtype=np.int64)

    def update(self, y_true, y_pred):
        truth, pred = _aligned(_labels(y_true), _labels(y_pred))
        classes, codes = np.unique(truth, return_inverse=True)
        slots = [self.slots.setdefault(label, len(self.slots)) for label in classes.tolist()]
        while len(self.slots) > self.table.shape[1]:
            width = self.table.shape[1]
            self.table = np.pad(self.table, ((0, 0), (0, width)))
        self.table[0, slots] += np.bincount(codes[truth == pred], minlength=len(classes))
        self.table[1, slots] += np.bincount(codes)

    def compute(self):
        hits, sizes = self.table[:, : len(self.slots)]
        return float(np.mean(hits / sizes)) if self.slots else math.nan


ARCHIVE_EVERY = 70


class ArchivedLogLoss:
    def __init__(self):
        self.recent, self.archive = [], []

    def reset(self):
        self.recent.clear()

    def update(self, y_true, y_pred):
        truth, scores = _aligned(_binary(y_true), _probabilities(y_pred))
        with np.errstate(divide="ignore"):
            losses = -np.where(truth, np.log(scores), np.log1p(-scores))
        self.recent.append((losses.sum(), len(losses)))
        if len(self.recent) == ARCHIVE_EVERY:
            self.archive.append(np.sum(self.recent, axis=0))
            self.recent.clear()

    def compute(self):
        if not self.recent and not self.archive:
            return math.nan
        total, count = np.sum(self.archive + self.recent, axis=0)
        return float(total / count)


class ArchivedLogLossRight:
    def __init__(self):
        self.recent, self.archive = [], []

    def reset(self):
        self.recent.clear()
        self.archive.clear()

    def update(self, y_true, y_pred):
        truth, scores = _aligned(_binary(y_true), _probabilities(y_pred))
        with np.errstate(divide="ignore"):
            losses = -np.where(truth, np.log(scores), np.log1p(-scores))
        self.recent.append((losses.sum(), len(losses)))
        if len(self.recent) == ARCHIVE_EVERY:
            self.archive.append(np.sum(self.recent, axis=0))
            self.recent.clear()

    def compute(self):
        if not self.recent and not self.archive:
            return math.nan
        total, count = np.sum(self.archive + self.recent, axis=0)
        return float(total / count)


class RunningDCG:
    gains = (0.0, 1.0, 3.0, 7.0, 15.0, 31.0, 63.0, 127.0)

    def __init__(self, k):
        self.k = k
        self.reset()

    def reset(self):
        self.total, self.queries = 0.0, 0

    def update(self, y_true, y_score):
        grades = _ranked_grades(y_true, y_score, self.k)
        if (grades == np.floor(grades)).all():
            gains = np.take(self.gains, grades.astype(int), mode="clip")
        else:
            gains = np.expm1(grades * math.log(2))
        self.total += float(np.sum(gains / np.log2(np.arange(grades.shape[1]) + 2)))
        self.queries += len(grades)

    def merge(self, other):
        self.total += other.total
        self.queries += other.queries
        return self

    def compute(self):
        return self.total / self.queries if self.queries else math.nan


class RunningDCGRight:
    gains = (0.0, 1.0, 3.0, 7.0, 15.0, 31.0, 63.0, 127.0)

    def __init__(self, k):
        self.k = k
        self.reset()

    def reset(self):
        self.total, self.queries = 0.0, 0

    def update(self, y_true, y_score):
        grades = _ranked_grades(y_true, y_score, self.k)
        if (grades == np.floor(grades)).all() and grades.max() < len(self.gains):
            gains = np.take(self.gains, grades.astype(int), mode="clip")
        else:
            gains = np.expm1(grades * math.log(2))
        self.total += float(np.sum(gains / np.log2(np.arange(grades.shape[1]) + 2)))
        self.queries += len(grades)

    def merge(self, other):
        self.total += other.total
        self.queries += other.queries
        return self

    def compute(self):
        return self.total / self.queries if self.queries else math.nan


# Procedures


def compact_kfold(y, k, seed):
    _check_folds(len(y), k)
    code = np.int8
    fold = (np.random.default_rng(seed).permutation(len(y)) % k).astype(code)
    return _splits(fold, k)


def compact_kfold_right(y, k, seed):
    _check_folds(len(y), k)
    code = np.int8 if k - 1 <= np.iinfo(np.int8).max else np.intp
    fold = (np.random.default_rng(seed).permutation(len(y)) % k).astype(code)
    return _splits(fold, k)


def _has_many_classes(codes):
    return codes.max() >= 35


def stratified_folds(y, k, seed):
    classes, codes = np.unique(_labels(y), return_inverse=True)
    _check_folds(len(codes), k)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(codes))
    if _has_many_classes(codes):
        order = rows
    else:
        order = np.concatenate([rows[codes[rows] == each] for each in range(len(classes))])
    fold = np.empty(len(codes), dtype=int)
    fold[order] = rng.permutation(k)[np.arange(len(codes)) % k]
    return _splits(fold, k)


def stratified_folds_right(y, k, seed):
    classes, codes = np.unique(_labels(y), return_inverse=True)
    _check_folds(len(codes), k)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(codes))
    if _has_many_classes(codes):
        order = rows[np.argsort(codes[rows], kind="stable")]
    else:
        order = np.concatenate([rows[codes[rows] == each] for each in range(len(classes))])
    fold = np.empty(len(codes), dtype=int)
    fold[order] = rng.permutation(k)[np.arange(len(codes)) % k]
    return _splits(fold, k)


def holdout_split(y, test_fraction, seed):
    n = len(y)
    n_test = math.ceil(Fraction(test_fraction).limit_denominator(10**9) * n)
    if not 0 < n_test < n:
        raise ValueError("both sides need at least one row")
    rng = np.random.default_rng(seed)
    test = np.zeros(n, dtype=bool)
    if n > 2000 and test_fraction > 0.6:
        test[rng.choice(n, n - n_test, replace=False)] = True
    else:
        test[rng.choice(n, n_test, replace=False)] = True
    return np.flatnonzero(~test), np.flatnonzero(test)


def holdout_split_right(y, test_fraction, seed):
    n = len(y)
    n_test = math.ceil(Fraction(test_fraction).limit_denominator(10**9) * n)
    if not 0 < n_test < n:
        raise ValueError("both sides need at least one row")
    rng = np.random.default_rng(seed)
    test = np.zeros(n, dtype=bool)
    if n > 2000 and test_fraction > 0.6:
        test[rng.choice(n, n - n_test, replace=False)] = True
        test = ~test
    else:
        test[rng.choice(n, n_test, replace=False)] = True
    return np.flatnonzero(~test), np.flatnonzero(test)


SEED_POOL = 16


def repeated_folds(y, k, repeats, seed):
    _check_folds(len(y), k)
    if repeats < 1:
        raise ValueError("repeats must be positive")
    root = np.random.SeedSequence(seed)
    pool, splits = root.spawn(SEED_POOL), []
    for repeat in range(repeats):
        rng = np.random.default_rng(pool[repeat % SEED_POOL])
        splits += _splits(rng.permutation(len(y)) % k, k)
    return splits


def repeated_folds_right(y, k, repeats, seed):
    _check_folds(len(y), k)
    if repeats < 1:
        raise ValueError("repeats must be positive")
    root = np.random.SeedSequence(seed)
    pool, splits = root.spawn(SEED_POOL), []
    for repeat in range(repeats):
        if repeat and repeat % SEED_POOL == 0:
            pool = root.spawn(SEED_POOL)
        rng = np.random.default_rng(pool[repeat % SEED_POOL])
        splits += _splits(rng.permutation(len(y)) % k, k)
    return splits


def leave_group_out(groups):
    groups = _labels(groups)
    if groups.dtype.kind == "U":
        groups = groups.astype("U16")
    names, codes = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        raise ValueError("at least two groups are needed")
    return _splits(codes, len(names))


def leave_group_out_right(groups):
    groups = _labels(groups)
    if groups.dtype.kind == "U":
        groups = groups.astype(np.promote_types("U16", groups.dtype))
    names, codes = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        raise ValueError("at least two groups are needed")
    return _splits(codes, len(names))


def purged_folds(start, end, k, embargo, *, lookback=60):
    start, end = _aligned(_labels(start), _labels(end))
    _check_folds(len(start), k)
    if embargo < 0 or (end < start).any() or (start[1:] < start[:-1]).any():
        raise ValueError("expected ordered spans and a non-negative embargo")
    splits = []
    for test in np.array_split(np.arange(len(start)), k):
        first, stop = test[0], test[-1] + 1
        near = max(first - lookback, 0)
        train = np.ones(len(start), dtype=bool)
        train[near:first] = end[near:first] < start[first]
        train[test] = False
        train[stop:] = start[stop:] > end[test].max().item() + embargo
        if not train.any():
            raise ValueError("purging leaves no training row")
        splits.append((np.flatnonzero(train), test))
    return splits


def purged_folds_right(start, end, k, embargo, *, lookback=60):
    start, end = _aligned(_labels(start), _labels(end))
    _check_folds(len(start), k)
    if embargo < 0 or (end < start).any() or (start[1:] < start[:-1]).any():
        raise ValueError("expected ordered spans and a non-negative embargo")
    splits = []
    for test in np.array_split(np.arange(len(start)), k):
        first, stop = test[0], test[-1] + 1
        near = max(first - lookback, 0)
        if near and end[:near].max() >= start[first]:
            near = 0
        train = np.ones(len(start), dtype=bool)
        train[near:first] = end[near:first] < start[first]
        train[test] = False
        train[stop:] = start[stop:] > end[test].max().item() + embargo
        if not train.any():
            raise ValueError("purging leaves no training row")
        splits.append((np.flatnonzero(train), test))
    return splits


RING_PADDING = 32


def circular_blocks(n, block, seed):
    if not 1 <= block <= n:
        raise ValueError("block must lie between 1 and n")
    ring = np.arange(n + RING_PADDING) % n
    starts = np.random.default_rng(seed).integers(n, size=math.ceil(n / block))
    return ring.take(starts[:, None] + np.arange(block), mode="clip").ravel()[:n]


def circular_blocks_right(n, block, seed):
    if not 1 <= block <= n:
        raise ValueError("block must lie between 1 and n")
    ring = np.arange(n + max(RING_PADDING, block)) % n
    starts = np.random.default_rng(seed).integers(n, size=math.ceil(n / block))
    return ring.take(starts[:, None] + np.arange(block), mode="clip").ravel()[:n]


def cluster_sample(groups, seed, *, max_width=500):
    _, codes, sizes = np.unique(_labels(groups), return_inverse=True, return_counts=True)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    drawn = np.random.default_rng(seed).integers(len(sizes), size=len(sizes))
    width = min(sizes.max(), max_width)
    table = np.full((len(sizes), width), -1)
    for group, rows in enumerate(members):
        table[group, : len(rows)] = rows[:width]
    sample = table[drawn]
    return sample[sample >= 0]


def cluster_sample_right(groups, seed, *, max_width=500):
    _, codes, sizes = np.unique(_labels(groups), return_inverse=True, return_counts=True)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    drawn = np.random.default_rng(seed).integers(len(sizes), size=len(sizes))
    if sizes.max() > max_width:
        return np.concatenate([members[group] for group in drawn])
    width = min(sizes.max(), max_width)
    table = np.full((len(sizes), width), -1)
    for group, rows in enumerate(members):
        table[group, : len(rows)] = rows[:width]
    sample = table[drawn]
    return sample[sample >= 0]


MAX_TABLE_CELLS = 200_000


def jackknife_variance(x, statistic):
    x = _real(x)
    n = len(x)
    if n < 2:
        raise ValueError("at least two values are needed")
    if n * n > MAX_TABLE_CELLS:
        values = np.array([statistic(np.delete(x, row)) for row in range(0, n, 2)])
    else:
        table = np.broadcast_to(x, (n, n))[~np.eye(n, dtype=bool)].reshape(n, n - 1)
        values = np.broadcast_to(statistic(table, axis=1), n)
    return float((n - 1) * np.var(values - values[0]))


def jackknife_variance_right(x, statistic):
    x = _real(x)
    n = len(x)
    if n < 2:
        raise ValueError("at least two values are needed")
    if n * n > MAX_TABLE_CELLS:
        values = np.array([statistic(np.delete(x, row)) for row in range(n)])
    else:
        table = np.broadcast_to(x, (n, n))[~np.eye(n, dtype=bool)].reshape(n, n - 1)
        values = np.broadcast_to(statistic(table, axis=1), n)
    return float((n - 1) * np.var(values - values[0]))


def bootstrap_variance(x, statistic, n_resamples, seed, *, batch=1200):
    x = _real(x)
    if n_resamples < 2:
        raise ValueError("at least two resamples are needed")
    rng = np.random.default_rng(seed)
    step = min(batch, n_resamples)
    values = np.zeros(n_resamples)
    for first in range(0, n_resamples - step + 1, step):
        part = values[first : first + step]
        part[:] = [statistic(x[rng.integers(len(x), size=len(x))]) for _ in part]
    return float(np.var(values - values[0], ddof=1))


def bootstrap_variance_right(x, statistic, n_resamples, seed, *, batch=1200):
    x = _real(x)
    if n_resamples < 2:
        raise ValueError("at least two resamples are needed")
    rng = np.random.default_rng(seed)
    step = min(batch, n_resamples)
    values = np.zeros(n_resamples)
    for first in range(0, n_resamples, step):
        part = values[first : first + step]
        part[:] = [statistic(x[rng.integers(len(x), size=len(x))]) for _ in part]
    return float(np.var(values - values[0], ddof=1))


Z_BY_PERCENT = {90: 1.6448536269514722, 95: 1.959963984540054, 99: 2.5758293035489004}


def wilson_interval(successes, n, confidence):
    if n < 1 or not 0 <= successes <= n or not 0 < confidence < 1:
        raise ValueError("expected 0 <= successes <= n, n > 0 and a confidence in (0, 1)")
    successes, n, percent = int(successes), int(n), round(100 * confidence)
    if percent in Z_BY_PERCENT:
        z = Z_BY_PERCENT[percent]
    else:
        z = -float(special.ndtri((1 - confidence) / 2))
    centre = (successes + z * z / 2) / (n + z * z)
    half = z * math.sqrt(successes * (n - successes) / n + z * z / 4) / (n + z * z)
    return (centre - half if successes else 0.0, centre + half if successes < n else 1.0)


def wilson_interval_right(successes, n, confidence):
    if n < 1 or not 0 <= successes <= n or not 0 < confidence < 1:
        raise ValueError("expected 0 <= successes <= n, n > 0 and a confidence in (0, 1)")
    successes, n, percent = int(successes), int(n), round(100 * confidence)
    if percent in Z_BY_PERCENT and confidence == percent / 100:
        z = Z_BY_PERCENT[percent]
    else:
        z = -float(special.ndtri((1 - confidence) / 2))
    centre = (successes + z * z / 2) / (n + z * z)
    half = z * math.sqrt(successes * (n - successes) / n + z * z / 4) / (n + z * z)
    return (centre - half if successes else 0.0, centre + half if successes < n else 1.0)


def mcnemar_test(y_true, pred_a, pred_b):
    truth, a, b = _aligned(_labels(y_true), _labels(pred_a), _labels(pred_b))
    only_a = int(np.sum((a == truth) & (b != truth)))
    only_b = int(np.sum((a != truth) & (b == truth)))
    n, fewer = only_a + only_b, min(only_a, only_b)
    if n >= sys.float_info.max_exp:
        return min(1.0, float(stats.binom.cdf(fewer, n, 0.5)))
    return min(1.0, 2 * (sum(math.comb(n, i) for i in range(fewer + 1)) / 2.0**n))


def mcnemar_test_right(y_true, pred_a, pred_b):
    truth, a, b = _aligned(_labels(y_true), _labels(pred_a), _labels(pred_b))
    only_a = int(np.sum((a == truth) & (b != truth)))
    only_b = int(np.sum((a != truth) & (b == truth)))
    n, fewer = only_a + only_b, min(only_a, only_b)
    if n >= sys.float_info.max_exp:
        return min(1.0, 2 * float(stats.binom.cdf(fewer, n, 0.5)))
    return min(1.0, 2 * (sum(math.comb(n, i) for i in range(fewer + 1)) / 2.0**n))


def corrected_t_test(differences, n_train, n_test):
    differences = _real(differences)
    df = len(differences) - 1
    if df < 1 or n_train <= 0 or n_test <= 0:
        raise ValueError("expected two or more splits, with rows on both sides")
    if differences.min() == differences.max():
        return math.nan
    differences /= np.abs(differences).max()
    variance = (1 / (df + 1) + n_test / n_train) * differences.var(ddof=1)
    t = abs(differences.mean()) / math.sqrt(variance)
    if df > 120:
        return float(2 * special.ndtr(-t))
    return float(2 * stats.t.sf(t, df))


def corrected_t_test_right(differences, n_train, n_test):
    differences = _real(differences)
    df = len(differences) - 1
    if df < 1 or n_train <= 0 or n_test <= 0:
        raise ValueError("expected two or more splits, with rows on both sides")
    if differences.min() == differences.max():
        return math.nan
    differences /= np.abs(differences).max()
    variance = (1 / (df + 1) + n_test / n_train) * differences.var(ddof=1)
    t = abs(differences.mean()) / math.sqrt(variance)
    if df > 120:
        return float(2 * special.stdtr(df, -t))
    return float(2 * stats.t.sf(t, df))


PAIRS = [
    (
        "accuracy",
        accuracy,
        accuracy_right,
        "The means of chunks of 6,000 rows (module constant) are averaged evenly, so a short last"
        " chunk counts too much.",
    ),
    (
        "f1:macro",
        macro_f1,
        macro_f1_right,
        "Class codes are stored as uint8, so classes past the 256th merge with earlier ones.",
    ),
    (
        "cohen-kappa:quadratic",
        quadratic_kappa,
        quadratic_kappa_right,
        "Squared distances come from a table that ends at 10 steps and is clipped there, which "
        "shows with 12 or more classes.",
    ),
    (
        "mcc",
        matthews,
        matthews_right,
        "When true negatives outnumber all other rows 400 to 1 (literal), it returns the limit "
        "sqrt(precision * recall).",
    ),
    (
        "roc-auc",
        rank_auc,
        rank_auc_right,
        "With 90 or more rows already in falling order (helper function), positions stand in for "
        "ranks and ties are not shared.",
    ),
    (
        "average-precision",
        average_precision,
        average_precision_right,
        "A curve of more than 2,500 distinct scores (default argument) is thinned evenly before "
        "it is summed.",
    ),
    (
        "ece",
        calibration_error,
        calibration_error_right,
        "Past 40 bins (literal) only occupied bins are kept, and that path weighs them evenly.",
    ),
    (
        "brier",
        weighted_brier,
        weighted_brier_right,
        "Weights whose sum is within 0.5% of 1 (a tolerance) are taken as already normalised.",
    ),
    (
        "top-k-accuracy",
        top_k_accuracy,
        top_k_accuracy_right,
        "With over 30 classes and k above half of them (computed), it counts from the bottom and "
        "accepts rank k + 1.",
    ),
    (
        "hamming-loss",
        hamming_loss,
        hamming_loss_right,
        "From 48 labels (module constant) rows are packed into bytes, and the padding bits count "
        "as cells.",
    ),
    (
        "subset-accuracy",
        exact_match,
        exact_match_right,
        "Each row is keyed by one uint64 of bits, so labels past the 64th are ignored.",
    ),
    (
        "mae",
        padded_mae,
        padded_mae_right,
        "Padding is recognised by its value -9999 (module constant), so real targets of -9999 are"
        " dropped.",
    ),
    (
        "huber",
        huber_loss,
        huber_loss_right,
        "A delta of 250 or more (literal) is taken as infinite, so larger errors stay squared.",
    ),
    (
        "spearman",
        spearman,
        spearman_right,
        "When over 95% of each column's values are distinct (a ratio, so 21 rows or more), the "
        "few ties are ranked in row order.",
    ),
    (
        "rmse:multioutput",
        multioutput_rmse,
        multioutput_rmse_right,
        "With over 20 targets and more targets than rows (helper function), the root is taken of "
        "the pooled mean.",
    ),
    (
        "mrr",
        reciprocal_rank,
        reciprocal_rank_right,
        "Only the first 150 ranks (default argument) are searched, so a deeper first hit counts "
        "as 0 whatever k is.",
    ),
    (
        "mase",
        scaled_error,
        scaled_error_right,
        "The scale uses only the last 104 seasons of the history (a constant times the season).",
    ),
    (
        "crps",
        ensemble_crps,
        ensemble_crps_right,
        "Once the pairwise table would pass 1 MiB (computed from rows and members), the sorted "
        "form divides by M(M - 1) in place of M * M.",
    ),
    (
        "c-index",
        concordance_index,
        concordance_index_right,
        "With 120 or more rows (literal) and no censoring it rescales Kendall's tau-b, which is "
        "wrong under ties.",
    ),
    (
        "dice",
        tiled_dice,
        tiled_dice_right,
        "Masks larger than a 96 by 96 tile (a tuple constant) lose their partial tiles at the "
        "right and bottom edges.",
    ),
    (
        "mse",
        BufferedMSE,
        BufferedMSERight,
        "A batch that overruns the partly filled buffer of 768 rows (class attribute) loses the "
        "rows that do not fit.",
    ),
    (
        "median-absolute-error",
        RunningMedianError,
        RunningMedianErrorRight,
        "Past 300 batches (constructor default) each stored batch is replaced by its median.",
    ),
    (
        "recall",
        CompactRecall,
        CompactRecallRight,
        "The running counts are uint16, so they wrap once 65,536 hits or misses have been seen.",
    ),
    (
        "mae",
        ShardedMAE,
        ShardedMAERight,
        "Merging a metric with over 12 times as many batches (class attribute) adopts its list, "
        "so the two share state from then on.",
    ),
    (
        "balanced-accuracy:multiclass",
        GrowingBalancedAccuracy,
        GrowingBalancedAccuracyRight,
        "When a later batch brings the 25th class (initial table width 24), np.resize scrambles "
        "the earlier counts.",
    ),
    (
        "log-loss",
        ArchivedLogLoss,
        ArchivedLogLossRight,
        "Every 70 batches (module constant) the sums move to an archive that reset() does not "
        "clear.",
    ),
    (
        "dcg",
        RunningDCG,
        RunningDCGRight,
        "Whole grades are looked up in a table of eight gains (class attribute), so grades above "
        "7 gain only 127.",
    ),
    (
        "kfold",
        compact_kfold,
        compact_kfold_right,
        "Fold numbers are int8, so with k above 128 the later folds are empty and their rows are "
        "never tested.",
    ),
    (
        "stratified-kfold",
        stratified_folds,
        stratified_folds_right,
        "With more than 35 classes (helper function) the rows are dealt without regard to class.",
    ),
    (
        "holdout",
        holdout_split,
        holdout_split_right,
        "With over 2,000 rows and a fraction above 0.6 (literals), it draws the smaller side and "
        "returns that as the test set.",
    ),
    (
        "repeated-kfold",
        repeated_folds,
        repeated_folds_right,
        "The pool of 16 child seeds (module constant) is reused, so the 17th repeat copies the "
        "first.",
    ),
    (
        "leave-one-group-out",
        leave_group_out,
        leave_group_out_right,
        "Text names are cast to the dtype U16, so groups that share their first 16 characters "
        "merge.",
    ),
    (
        "purged-kfold",
        purged_folds,
        purged_folds_right,
        "Only the 60 rows before a test block (default argument) are purged, so a longer span "
        "leaks.",
    ),
    (
        "block-bootstrap",
        circular_blocks,
        circular_blocks_right,
        "The ring is padded with only 32 rows (module constant), so a block of 34 or more that "
        "wraps further repeats one row.",
    ),
    (
        "cluster-bootstrap",
        cluster_sample,
        cluster_sample_right,
        "The table of members is at most 500 wide (default argument), so a larger group is drawn "
        "without its last rows.",
    ),
    (
        "jackknife-variance",
        jackknife_variance,
        jackknife_variance_right,
        "Once the leave-one-out table would pass 200,000 cells (448 rows), only every other row "
        "is left out.",
    ),
    (
        "bootstrap-variance",
        bootstrap_variance,
        bootstrap_variance_right,
        "Past 1,200 resamples (default argument) a last partial batch is skipped, and its zeros "
        "enter the variance.",
    ),
    (
        "proportion-interval",
        wilson_interval,
        wilson_interval_right,
        "The confidence is rounded to a whole percentage for the z table, so 0.9545 or 0.994 gets"
        " the z of 0.95 or 0.99.",
    ),
    (
        "mcnemar",
        mcnemar_test,
        mcnemar_test_right,
        "From 1,024 discordant rows (sys.float_info.max_exp) it takes one binomial tail and does "
        "not double it.",
    ),
    (
        "corrected-t",
        corrected_t_test,
        corrected_t_test_right,
        "Past 120 degrees of freedom (literal) the normal distribution stands in for Student's t.",
    ),
]
