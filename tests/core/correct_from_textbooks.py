"""Correct versions of the formulas, as textbooks and tutorials write them.

Each has one in plain Python, which loops over rows, and one in NumPy.
"""

import math
import statistics
from collections import Counter
from itertools import combinations, pairwise, permutations

import numpy as np
from core import (
    correct_clusterings,
    correct_forecasts,
    correct_images,
    correct_language_models,
    correct_texts,
)
from scipy import optimize, special, stats

TEXTBOOK = {}
F32 = np.float32
fmean = statistics.fmean


def both(formula, plain, vectorised):
    TEXTBOOK[f"{formula} in plain Python"] = plain, formula
    TEXTBOOK[f"{formula} in NumPy"] = vectorised, formula


def tallied(*columns):
    """Distinct rows with their counts, which keeps a loop over a million rows short."""
    lists = [np.asarray(column).tolist() for column in columns]
    hashable = (map(tuple, rows) if isinstance(rows[0], list) else rows for rows in lists)
    return Counter(zip(*hashable, strict=True))


def mean_of(term):
    def metric(y, p, *parameters):
        rows = tallied(y, p).items()
        return math.fsum(n * term(*row, *parameters) for row, n in rows) / len(y)

    return metric


def weighted(terms, dtype=float):
    def metric(y, p, *parameters, sample_weight=None):
        each = terms(np.asarray(y, dtype), np.asarray(p, dtype), *parameters)
        return np.average(each, weights=sample_weight)

    return metric


def share(top, bottom, otherwise=0.0):
    return top / bottom if bottom else otherwise


# Regression


def middle(term):
    return lambda y, p: statistics.median(
        map(term, *(np.asarray(a, float).tolist() for a in (y, p)))
    )


def lower_weighted_median(y, p, sample_weight=None):
    errors = np.abs(np.subtract(y, p, dtype=float))
    w = (
        np.ones(len(y))
        if sample_weight is None
        else np.divide(sample_weight, min(filter(None, sample_weight)))
    )
    order = np.argsort(errors)
    below = np.cumsum(w[order])
    return errors[order[np.argmax(below >= below[-1] / 2 * (1 - 1e-9))]]


absolute = mean_of(lambda y, p: abs(y - p))
squared = mean_of(lambda y, p: (y - p) ** 2)


def against_a_constant(loss, best):
    def skill(y, p, *parameters):
        baseline = loss(y, [best(np.asarray(y).tolist(), *parameters)] * len(y), *parameters)
        return 1 - loss(y, p, *parameters) / baseline if len(set(y)) > 1 else math.nan

    return skill


def skill_of(terms, best):
    def skill(y, p, *parameters):
        y, p = np.asarray(y, float), np.asarray(p, float)
        return (
            1 - terms(y, p, *parameters).sum() / terms(y, best(y, *parameters), *parameters).sum()
        )

    return skill


def tweedie_of_a_row(y, p, power):
    if power == 0:
        return (y - p) ** 2
    if power == 1:
        return 2 * ((y * math.log(y / p) if y else 0) - y + p)
    if power == 2:
        return 2 * (math.log(p / y) + y / p - 1)
    first = math.pow(max(y, 0) if power < 0 else y, 2 - power) / (1 - power) / (2 - power)
    return 2 * (first - y * math.pow(p, 1 - power) / (1 - power) + p ** (2 - power) / (2 - power))


def tweedie_terms(y, p, power):
    if power in (0, 1, 2):
        forms = [
            lambda: np.square(y - p),
            lambda: 2 * special.kl_div(y, p),
            lambda: 2 * (np.log(p) - np.log(y) + (y - p) / p),
        ]
        return forms[int(power)]()
    a, b = 1 - power, 2 - power
    return 2 * (np.maximum(y, 0) ** b / (a * b) - y * p**a / a + p**b / b)


def pinball_terms(y, p, alpha):
    return np.maximum(alpha * (y - p), (alpha - 1) * (y - p))


def lower_quantile(y, alpha):
    return sorted(y)[max(math.ceil(alpha * len(y)) - 1, 0)]


def log_cosh_of_a_row(y, p):
    e = abs(y - p)
    return math.log1p(2 * math.sinh(e / 2) ** 2) if e < 50 else e - math.log(2)


def pearson_by_loop(y, p):
    return statistics.correlation(*(np.asarray(a, float).tolist() for a in (y, p)))


def mid_ranks(values):
    values, below, rank = np.asarray(values).tolist(), 0, {}
    for value, n in sorted(Counter(values).items()):
        rank[value], below = below + (n + 1) / 2, below + n
    return [rank[value] for value in values]


def kendall_by_pairs(y, p):
    surplus = in_y = in_p = 0
    for ((a, b), n), ((c, d), m) in combinations(tallied(y, p).items(), 2):
        first, second = (a > c) - (a < c), (b > d) - (b < d)
        surplus += n * m * first * second
        in_y, in_p = in_y + n * m * abs(first), in_p + n * m * abs(second)
    return surplus / math.sqrt(in_y * in_p)


def concordance_by_loop(y, p):
    y, p = (np.asarray(a, float).tolist() for a in (y, p))
    moments = statistics.covariance(y, y) + statistics.covariance(p, p)
    return 2 * statistics.covariance(y, p) / (moments + (fmean(y) - fmean(p)) ** 2)


def concordance_in_float32(y, p):
    y, p = F32(y), F32(p)
    return (
        2
        * np.mean((y - y.mean()) * (p - p.mean()))
        / (y.var() + p.var() + (y.mean() - p.mean()) ** 2)
    )


def variance(values):
    centre = fmean(values)
    return fmean((value - centre) ** 2 for value in values)


def explained_by_loop(y, p):
    y, errors = np.asarray(y, float).tolist(), np.subtract(y, p, dtype=float).tolist()
    return 1 - variance(errors) / variance(y) if len(set(y)) > 1 else math.nan


def root_of(metric):
    return lambda y, p: math.sqrt(metric(y, p))


squared_log = mean_of(lambda y, p: (math.log(1 + y) - math.log(1 + p)) ** 2)
squared_logs = weighted(lambda y, p: np.square(np.log1p(y) - np.log1p(p)), F32)
pinball = mean_of(lambda y, p, alpha: alpha * (y - p) if y >= p else (1 - alpha) * (p - y))
BY_COLUMN = {
    "mse": (squared, weighted(lambda y, p: (y - p) ** 2)),
    "rmse": (
        root_of(squared),
        lambda y, p: np.linalg.norm(np.subtract(y, p, dtype=float)) / len(y) ** 0.5,
    ),
    "mae": (absolute, weighted(lambda y, p: np.abs(y - p), F32)),
    "mape": (
        mean_of(lambda y, p: abs(1 - p / y)),
        weighted(lambda y, p: 100 * np.abs((y - p) / y)),
    ),
    "pinball": (pinball, weighted(pinball_terms)),
    "r2": (against_a_constant(squared, fmean), skill_of(lambda y, p: (y - p) ** 2, np.mean)),
    "msle": (squared_log, squared_logs),
    "rmsle": (root_of(squared_log), root_of(squared_logs)),
    "median-absolute-error": (middle(lambda y, p: abs(y - p)), lower_weighted_median),
    "explained-variance": (
        explained_by_loop,
        lambda y, p: 1 - np.var(F32(y) - F32(p)) / np.var(F32(y)),
    ),
    "d2-pinball": (
        against_a_constant(pinball, lower_quantile),
        skill_of(pinball_terms, lambda y, alpha: np.quantile(y, alpha, method="inverted_cdf")),
    ),
    "d2-absolute-error": (
        against_a_constant(absolute, statistics.median),
        skill_of(lambda y, p: np.abs(y - p), np.median),
    ),
}


def by_column(metric, mean=fmean):
    def averaged(y, p, *parameters):
        columns = zip(np.transpose(y), np.transpose(p), strict=True)
        return mean([metric(*pair, *parameters) for pair in columns])

    return averaged


def by_weighted_column(metric):
    def averaged(y, p, *parameters, output_weight):
        return by_column(metric, lambda values: np.average(values, weights=output_weight))(
            y, p, *parameters
        )

    return averaged


for _id, (_plain, _vectorised) in BY_COLUMN.items():
    both(f"{_id}:multioutput", by_column(_plain), by_weighted_column(_vectorised))
    if _id not in ("mse", "rmse", "mae", "mape", "pinball", "r2"):
        both(_id, _plain, _vectorised)
both(
    "median-ape",
    middle(lambda y, p: abs((y - p) / y)),
    lambda y, p: 100 * np.median(np.abs(1 - F32(p) / F32(y))),
)
both(
    "smape",
    mean_of(lambda y, p: share(200 * abs(y - p), abs(y) + abs(p))),
    weighted(lambda y, p: np.abs(y - p) / (np.abs(y) + np.abs(p))),
)
both(
    "wape",
    lambda y, p: absolute(y, p) / absolute(y, [0] * len(y)),
    lambda y, p: 100 * np.abs(F32(y) - F32(p)).sum() / np.abs(F32(y)).sum(),
)
both(
    "rae",
    lambda y, p: 1 - against_a_constant(absolute, fmean)(y, p),
    lambda y, p: np.abs(F32(y) - F32(p)).sum() / np.abs(F32(y) - F32(y).mean()).sum(),
)
both(
    "max-error",
    lambda y, p: max(abs(a - b) for a, b in tallied(y, p)),
    lambda y, p: np.linalg.norm(F32(y) - F32(p), np.inf),
)
both(
    "huber",
    mean_of(lambda y, p, d: (y - p) ** 2 / 2 if abs(y - p) <= d else d * abs(y - p) - d * d / 2),
    weighted(lambda y, p, delta: special.huber(delta, y - p)),
)
both(
    "log-cosh",
    mean_of(log_cosh_of_a_row),
    weighted(lambda y, p: np.logaddexp(y - p, p - y) - np.log(2)),
)
both("tweedie-deviance", mean_of(tweedie_of_a_row), weighted(tweedie_terms, F32))
both(
    "poisson-deviance",
    mean_of(lambda y, p: tweedie_of_a_row(y, p, 1)),
    weighted(lambda y, p: tweedie_terms(y, p, 1)),
)
both(
    "gamma-deviance",
    mean_of(lambda y, p: tweedie_of_a_row(y, p, 2)),
    weighted(lambda y, p: tweedie_terms(y, p, 2), F32),
)
both(
    "d2-tweedie",
    against_a_constant(mean_of(tweedie_of_a_row), lambda y, _: fmean(y)),
    skill_of(tweedie_terms, lambda y, _: y.mean()),
)
both("pearson", pearson_by_loop, lambda y, p: np.corrcoef(y, p, dtype=F32)[0, 1])
both(
    "spearman",
    lambda y, p: pearson_by_loop(mid_ranks(y), mid_ranks(p)),
    lambda y, p: np.corrcoef(stats.rankdata(y), stats.rankdata(p))[0, 1],
)
both(
    "kendall",
    kendall_by_pairs,
    lambda y, p: stats.kendalltau(y, p, variant="c")[0],
)
both("concordance", concordance_by_loop, concordance_in_float32)

# Labels


def cells_by_loop(y, p, positive=1):
    rows = tallied(y, p).items()
    kinds = ((True, True), (False, True), (True, False), (False, False))
    return [
        sum(n for (a, b), n in rows if (a == positive, b == positive) == kind) for kind in kinds
    ]


def cells_along(y, p, axis, w=None):
    y, p, w = np.asarray(y) == 1, np.asarray(p) == 1, 1 if w is None else np.asarray(w)[:, None]
    return [np.sum(w * cell, axis, float) for cell in (y & p, ~y & p, y & ~p, ~y & ~p)]


RATIOS = {
    "precision": lambda tp, fp, fn, tn: (tp, tp + fp),
    "tpr": lambda tp, fp, fn, tn: (tp, tp + fn),
    "f1": lambda tp, fp, fn, tn: (2 * tp, 2 * tp + fp + fn),
    "f-beta": lambda tp, fp, fn, tn, b: ((1 + b * b) * tp, (1 + b * b) * tp + fp + b * b * fn),
    "jaccard": lambda tp, fp, fn, tn: (tp, tp + fp + fn),
}


def ratio_by_loop(parts, average, wide=True):
    def metric(y, p, *beta):
        if average == "samples":
            return mean_of(lambda a, b: share(*parts(*cells_by_loop(a, b), *beta)))(y, p)
        if wide:
            each = [
                cells_by_loop(*pair) for pair in zip(np.transpose(y), np.transpose(p), strict=True)
            ]
        else:
            each = [cells_by_loop(y, p, label) for label in {*np.unique(y), *np.unique(p)}]
        each = [list(map(sum, zip(*each, strict=True)))] if average == "micro" else each
        weights = [c[0] + c[2] if average == "weighted" else 1 for c in each]
        total = sum(w * share(*parts(*c, *beta)) for w, c in zip(weights, each, strict=True))
        return share(total, sum(weights))

    return metric


def ratio_of_arrays(parts, average, wide=True):
    def metric(y, p, *beta, sample_weight=None):
        if not wide:
            labels = np.union1d(y, p)
            y, p = (np.equal.outer(column, labels) for column in (y, p))
        by_row = average == "samples"
        cells = cells_along(
            y, p, {"samples": 1, "micro": None}.get(average, 0), None if by_row else sample_weight
        )
        values = np.nan_to_num(np.divide(*parts(*cells, *beta)), nan=1.0)
        weights = (
            sample_weight if by_row else cells[0] + cells[2] if average == "weighted" else None
        )
        return np.average(values, weights=weights)

    return metric


for _average in ("macro", "micro", "weighted", "samples"):
    for _id, _parts in RATIOS.items():
        _suffix = _average if _average == "samples" else f"multilabel-{_average}"
        both(f"{_id}:{_suffix}", ratio_by_loop(_parts, _average), ratio_of_arrays(_parts, _average))
    if _average != "samples":
        both(
            f"jaccard:{_average}",
            *(
                make(RATIOS["jaccard"], _average, False)
                for make in (ratio_by_loop, ratio_of_arrays)
            ),
        )
both(
    "jaccard",
    lambda y, p: share(*RATIOS["jaccard"](*cells_by_loop(y, p)), 1.0),
    lambda y, p: F32(np.logical_and(y, p).sum()) / F32(np.logical_or(y, p).sum()),
)


def kappa_by_loop(cost):
    def kappa(y, p):
        true, predicted = Counter(np.asarray(y).tolist()), Counter(np.asarray(p).tolist())
        chance = sum(n * m * cost(a, b) for a, n in true.items() for b, m in predicted.items())
        return 1 - mean_of(cost)(y, p) * len(y) ** 2 / chance

    return kappa


def kappa_of_a_matrix(power):
    def kappa(y, p, sample_weight=None):
        labels, codes = np.unique([y, p], return_inverse=True)
        counts = np.zeros((len(labels),) * 2)
        np.add.at(
            counts, tuple(codes.reshape(2, -1)), 1 if sample_weight is None else sample_weight
        )
        counts /= counts.sum()
        apart = np.abs(np.subtract.outer(*[np.arange(len(labels))] * 2))
        credit = apart == 0 if not power else 1 - (apart / max(apart.max(), 1)) ** power
        observed, chance = np.sum(credit * counts), counts.sum(1) @ credit @ counts.sum(0)
        return (observed - chance) / (1 - chance)

    return kappa


for _id, _power in {"": 0, ":binary": 0, ":linear": 1, ":quadratic": 2}.items():
    both(
        f"cohen-kappa{_id}",
        kappa_by_loop(lambda a, b, n=_power: (a != b) * abs(a - b) ** n),
        kappa_of_a_matrix(_power),
    )


def from_rates(combine, cells):
    def metric(y, p):
        tp, fp, fn, tn = cells(y, p)
        return combine(tp / (tp + fn), tn / (tn + fp))

    return metric


for _side, _combine in (
    ("positive", lambda se, sp: se / (1 - sp)),
    ("negative", lambda se, sp: (1 - se) / sp),
):
    both(
        f"likelihood-ratio-{_side}",
        from_rates(_combine, cells_by_loop),
        from_rates(_combine, lambda y, p: F32(cells_along(y, p, None))),
    )
both(
    "subset-accuracy",
    mean_of(lambda y, p: y == p),
    weighted(lambda y, p: np.abs(y - p).sum(1) == 0),
)
both(
    "hamming-loss",
    mean_of(lambda y, p: fmean(a != b for a, b in zip(y, p, strict=True))),
    weighted(lambda y, p: np.abs(y - p).mean(1), F32),
)
both(
    "confusion-matrix:multilabel",
    by_column(lambda y, p: np.reshape(cells_by_loop(y, p)[::-1], (2, 2)).tolist(), list),
    lambda y, p, sample_weight=None: np.stack(cells_along(y, p, 0, sample_weight), 1)[
        :, [3, 1, 2, 0]
    ].reshape(-1, 2, 2),
)

# Scores


def totals_by_loop(y, s):
    """(FP, TP) from (0, 0) on."""
    counts, points = tallied(y, s), [(0, 0)]
    for score in sorted({score for _, score in counts}, reverse=True):
        points.append((points[-1][0] + counts[0, score], points[-1][1] + counts[1, score]))
    return points


def rates_by_loop(y, s):
    points = totals_by_loop(y, s)
    return [(fp / points[-1][0], tp / points[-1][1]) for fp, tp in points]


def totals(y, s):
    levels, place = np.unique(-np.asarray(s, float), return_inverse=True)
    return [
        np.append(0, np.bincount(place, np.equal(y, side), len(levels)).cumsum()) for side in (0, 1)
    ]


def rates(y, s):
    return [each / each[-1] for each in totals(y, s)]


def area_by_loop(y, s, most=1.0):
    area = 0.0
    for (x, low), (right, high) in pairwise(rates_by_loop(y, s)):
        if x < most and x < right:
            end = min(right, most)
            area += (end - x) * (low + low + (high - low) * (end - x) / (right - x)) / 2
    return area


def standardised_area(y, s, max_fpr):
    fpr, tpr = rates(y, s)
    stop = min(fpr.searchsorted(max_fpr, "right"), len(fpr) - 1)
    top = np.interp(max_fpr, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1])
    x, height = np.append(fpr[:stop], max_fpr), np.append(tpr[:stop], top)
    area, chance = np.diff(x) @ (height[1:] + height[:-1]) / 2, max_fpr**2 / 2
    return (1 + (area - chance) / (max_fpr - chance)) / 2


def auc_by_ranks(y, s):
    positive = np.equal(y, 1)
    p, n = float(positive.sum()), float((~positive).sum())
    return np.divide(stats.rankdata(s)[positive].sum() - p * (p + 1) / 2, p * n)


def steps_by_loop(y, s):
    points = totals_by_loop(y, s)
    gains = ((b[1] - a[1]) * b[1] / sum(b) for a, b in pairwise(points))
    return share(math.fsum(gains), points[-1][1])


def steps(y, s):
    fp, tp = totals(y, s)
    return np.diff(tp) @ (tp / (tp + fp))[1:] / tp[-1]


def against_the_rest(metric, average, mean=np.nansum):
    def averaged(y, s):
        truth, s = np.equal.outer(y, range(np.shape(s)[1])) * 1, np.asarray(s)
        if average == "micro":
            return metric(truth.ravel(), s.ravel())
        weights = truth.sum(0) if average == "weighted" else np.ones(truth.shape[1])
        values = [w * metric(a, b) for w, a, b in zip(weights, truth.T, s.T, strict=True) if w]
        return sum(values) / sum(weights)

    return averaged


def against_each(metric, by_size):
    def averaged(y, s):
        y, s, pairs = np.asarray(y), np.asarray(s), list(permutations(np.unique(y), 2))
        kept = [np.isin(y, pair) for pair in pairs]
        areas = [
            metric((y[rows] == a) * 1, s[rows, a]) for (a, _), rows in zip(pairs, kept, strict=True)
        ]
        return fmean(areas, [rows.sum() if by_size else 1 for rows in kept])

    return averaged


def nearest_equal_error(y, s):
    fpr, tpr = min(rates_by_loop(y, s), key=lambda point: abs(sum(point) - 1))
    return (fpr + 1 - tpr) / 2


def equal_error_by_root(y, s):
    fpr, tpr = rates(y, s)
    return optimize.brentq(lambda x: 1 - x - np.interp(x, fpr, tpr), -1e-12, 1)


def counts_by_loop(y, s):
    _, *points = totals_by_loop(y, s)
    n, p = points[-1]
    return list(zip(*((n - fp, fp, p - tp, tp) for fp, tp in points), strict=True))


def counts(y, s):
    fp, tp = (each[1:] for each in totals(y, s))
    return fp[-1] - fp, fp, tp[-1] - tp, tp


for _average in ("macro", "micro", "weighted"):
    both(
        f"roc-auc-ovr:{_average}",
        *(against_the_rest(f, _average) for f in (area_by_loop, auc_by_ranks)),
    )
    both(
        f"average-precision:{_average}",
        *(against_the_rest(f, _average) for f in (steps_by_loop, steps)),
    )
for _average in ("macro", "weighted"):
    both(
        f"roc-auc-ovo:{_average}",
        *(against_each(f, _average == "weighted") for f in (area_by_loop, auc_by_ranks)),
    )
both("roc-auc:multilabel-macro", by_column(area_by_loop), by_column(auc_by_ranks, np.nanmean))
both("average-precision:multilabel-macro", by_column(steps_by_loop), by_column(steps, np.mean))
both("partial-auc", area_by_loop, standardised_area)
both(
    "det",
    lambda y, s: list(zip(*((x, 1 - tpr) for x, tpr in rates_by_loop(y, s)), strict=True)),
    lambda y, s: (rates(y, s)[0][::-1], F32(1 - rates(y, s)[1][::-1])),
)
both("eer", nearest_equal_error, equal_error_by_root)
both(
    "ks",
    lambda y, s: max(abs(x - tpr) for x, tpr in rates_by_loop(y, s)),
    lambda y, s: np.subtract(*rates(y, s)[::-1]).max(),
)
both("confusion-matrix:thresholds", counts_by_loop, counts)
both(
    "hinge",
    mean_of(lambda y, s: max(0, 1 - s if y == 1 else 1 + s)),
    weighted(lambda y, s: np.clip(1 - (2 * y - 1) * s, 0, None), F32),
)


def of_true_class(y, s):
    return s[np.arange(len(s)), y.astype(int)]


def is_true_class(y, s):
    return np.equal.outer(y, range(s.shape[1]))


def class_shares(y, s):
    return np.broadcast_to(is_true_class(y, s).mean(0), s.shape)


def against_the_shares(loss):
    def skill(y, s):
        y, s = np.asarray(y), np.asarray(s, float)
        return 1 - np.divide(loss(y, s), loss(y, class_shares(y, s))) if np.ptp(y) else np.nan

    return skill


def within_top_k(y, s, k):
    return (np.argsort(-s)[:, :k] == y[:, None]).any(1)


def by_true_class(metric):
    def averaged(y, s, k):
        y, s = np.asarray(y), np.asarray(s)
        return fmean(metric(y[y == label], s[y == label], k) for label in np.unique(y))

    return averaged


surprise = mean_of(lambda y, s: -math.log(max(s[y], 1e-15)))
surprises = weighted(
    lambda y, s: -np.log(np.clip(of_true_class(y, s / s.sum(1, keepdims=True)), 1e-7, 1 - 1e-7)),
    F32,
)
miss = mean_of(lambda y, s: sum((p - (k == y)) ** 2 for k, p in enumerate(s)))
misses = weighted(lambda y, s: np.square(s - is_true_class(y, s)).sum(1) / 2)
top_k = mean_of(lambda y, s, k: sum(other > s[y] for other in s) < k), weighted(within_top_k)
both("log-loss:multiclass", surprise, surprises)
both("brier:multiclass", miss, misses)
both(
    "d2-log-loss",
    against_the_shares(surprise),
    against_the_shares(weighted(lambda y, s: -np.log(of_true_class(y, s)))),
)
both("d2-brier", against_the_shares(miss), against_the_shares(misses))
both("top-k-accuracy", *top_k)
both("top-k-accuracy:macro", *map(by_true_class, top_k))
both(
    "hinge:multiclass",
    mean_of(lambda y, s: max(0, 1 + max(s[:y] + s[y + 1 :]) - s[y])),
    weighted(lambda y, s: (s + ~is_true_class(y, s)).max(1) - of_true_class(y, s)),
)

# Calibration


def bins_by_loop(y, s, n_bins):
    members = {}
    for (label, score), n in tallied(y, s).items():
        if isinstance(score, tuple):
            label, score = score.index(max(score)) == label, max(score)
        members.setdefault(min(int(score * n_bins), n_bins - 1), []).append(
            (n, n * label, n * score)
        )
    sums = (list(map(math.fsum, zip(*members[place], strict=True))) for place in sorted(members))
    return [(n, hits / n, total / n) for n, hits, total in sums]


def bins(y, s, n_bins):
    y, s = np.asarray(y), np.asarray(s)
    y, s = (s.argmax(1) == y, s.max(1)) if s.ndim == 2 else (y, s)
    place = np.digitize(s, np.linspace(0, 1, n_bins + 1)[1:-1], right=True)
    return [
        (np.sum(place == b), y[place == b].mean(), s[place == b].mean()) for b in np.unique(place)
    ]


def summarised(summary):
    return [
        lambda y, s, n_bins, f=f: summary(np.array(f(y, s, n_bins))) for f in (bins_by_loop, bins)
    ]


for _suffix in ("", ":multiclass"):
    both(
        f"ece{_suffix}",
        *summarised(lambda b: np.average(np.abs(b[:, 1] - b[:, 2]), weights=b[:, 0])),
    )
    both(f"mce{_suffix}", *summarised(lambda b: np.abs(b[:, 1] - b[:, 2]).max()))
both("calibration-curve", *summarised(lambda b: b.T[1:]))

# Rankings


def ranks_at_worst(s):
    return (s[:, None, :] >= s[:, :, None]).sum(2)


def misordered_by_loop(y, s):
    pairs = [(t, f) for a, t in zip(y, s, strict=True) for b, f in zip(y, s, strict=True) if a > b]
    return share(sum(t <= f for t, f in pairs), len(pairs))


def precision_at_labels(y, s):
    among_true = ((s[:, None, :] >= s[:, :, None]) * y[:, None, :]).sum(2)
    return np.nan_to_num((y * among_true / ranks_at_worst(s)).sum(1) / y.sum(1), nan=1)


def misordered(y, s):
    ranked = np.take_along_axis(y, np.argsort(-s), 1)
    return (ranked * (1 - ranked).cumsum(1)).sum(1) / (y.sum(1) * (1 - y).sum(1))


both(
    "coverage-error",
    mean_of(
        lambda y, s: max(sum(other >= own for other in s) * a for a, own in zip(y, s, strict=True))
    ),
    weighted(lambda y, s: (ranks_at_worst(s) * y).max(1)),
)
both("lrap", mean_of(steps_by_loop), weighted(precision_at_labels))
both("ranking-loss", mean_of(misordered_by_loop), weighted(misordered))


def of_each_list(score):
    def of_a_query(grades, scores, k):
        ranked = [g for _, g in sorted(zip(scores, grades, strict=True), key=lambda item: -item[0])]
        return score(ranked, k) if any(grades) else 0.0

    return mean_of(of_a_query)


def of_all_lists(score):
    def metric(y, s, k):
        ranked = np.take_along_axis(np.asarray(y), np.argsort(s)[:, ::-1], 1)
        ranked = ranked[ranked.any(1)]
        top = ranked[:, :k]
        return np.mean(score(top, np.arange(1, top.shape[1] + 1), (ranked > 0).sum(1), k))

    return metric


def hit_ranks(ranked, k):
    return [rank for rank, grade in enumerate(ranked[:k], 1) if grade]


both(
    "dcg",
    of_each_list(lambda r, k: sum(g / math.log2(i + 2) for i, g in enumerate(r[:k]))),
    of_all_lists(lambda top, rank, r, k: (2.0**top - 1) @ (1 / np.log2(rank + 1))),
)
both(
    "map-at-k",
    of_each_list(
        lambda r, k: share(
            sum(n / i for n, i in enumerate(hit_ranks(r, k), 1)), len(hit_ranks(r, k))
        )
    ),
    of_all_lists(
        lambda top, rank, r, k: ((top > 0) * (top > 0).cumsum(1) / rank).sum(1) / np.minimum(r, k)
    ),
)
both(
    "mrr",
    of_each_list(lambda r, k: 1 / min(hit_ranks(r, k), default=math.inf)),
    of_all_lists(lambda top, rank, r, k: ((top > 0) / rank).max(1, initial=0)),
)
both(
    "precision-at-k",
    of_each_list(lambda r, k: len(hit_ranks(r, k)) / k),
    of_all_lists(lambda top, rank, r, k: (top > 0).mean(1)),
)
both(
    "recall-at-k",
    of_each_list(lambda r, k: sum(r[:k]) / sum(r)),
    of_all_lists(lambda top, rank, r, k: (top > 0).sum(1) / r),
)
both(
    "hit-rate",
    of_each_list(lambda r, k: float(any(r[:k]))),
    of_all_lists(lambda top, rank, r, k: top.any(1)),
)


# Shares of rows, and values for each row


def share_of_rows(formula, counted, among):
    def by_rows(y, p):
        rows = tallied(np.ravel(y), np.ravel(p)).items()
        below = sum(n for row, n in rows if among(*row))
        return sum(n for row, n in rows if among(*row) and counted(*row)) / below

    def by_masks(y, p):
        y, p = np.ravel(y), np.ravel(p)
        return np.mean(counted(y, p)[among(y, p)])

    both(formula, by_rows, by_masks)


share_of_rows("fnr", lambda y, p: p == 0, among=lambda y, p: y == 1)
share_of_rows("fpr", lambda y, p: p == 1, among=lambda y, p: y == 0)
share_of_rows("fdr", lambda y, p: y == 0, among=lambda y, p: p == 1)
share_of_rows("npv", lambda y, p: y == 0, among=lambda y, p: p == 0)
share_of_rows("false-omission-rate", lambda y, p: y == 1, among=lambda y, p: p == 0)
share_of_rows("prevalence", lambda y, p: y == 1, among=lambda y, p: y == y)
both("threshold", lambda s, cut: [int(a > cut) for a in s], lambda s, cut: np.greater_equal(s, cut))
both(
    "misclassification",
    lambda y, p: [int(a != b) for a, b in zip(y, p, strict=True)],
    lambda y, p: np.not_equal(y, p) * 1,
)
both(
    "squared-error",
    lambda y, p: [(float(a) - float(b)) ** 2 for a, b in zip(y, p, strict=True)],
    lambda y, p: np.subtract(y, p, dtype=float) ** 2,
)


# Forecasts, times to an event and masks


def mase_by_rows(y, p, history, season):
    history = np.ravel(history).tolist()
    naive = fmean(abs(now - then) for then, now in zip(history, history[season:], strict=False))
    return mean_of(lambda a, b: abs(a - b))(np.ravel(y), np.ravel(p)) / naive


def mase_in_numpy(y, p, history, season):
    y, p, history = (np.ravel(each).astype(float) for each in (y, p, history))
    return np.abs(y - p).mean() / np.abs(history[season:] - history[:-season]).mean()


both("mase", mase_by_rows, mase_in_numpy)


def crps_of_a_row(y, members):
    pairs = math.fsum(abs(a - b) for a, b in combinations(members, 2))
    return fmean(abs(x - y) for x in members) - pairs / len(members) ** 2


def fair_crps_by_ranks(y, ensemble):
    errors = np.sort(np.asarray(ensemble, float) - np.reshape(y, (-1, 1)), axis=1)
    size = errors.shape[1]
    spread = errors @ (2 * np.arange(size) - size + 1) / (size * (size - 1))
    return np.mean(np.abs(errors).mean(axis=1) - spread)


both("crps", lambda y, x: mean_of(crps_of_a_row)(np.ravel(y), x), fair_crps_by_ranks)


def c_index_by_pairs(time, event, risk):
    rows = tallied(*map(np.ravel, (time, event, risk))).items()
    right = pairs = 0
    for ((t, e, r), n), ((u, f, s), m) in permutations(rows, 2):
        if e and (t < u or (t == u and not f)):
            pairs += n * m
            right += n * m * ((r > s) + (r == s) / 2)
    return right / pairs


def c_index_by_times(time, event, risk):
    time, event, risk = np.ravel(time), np.ravel(event) == 1, np.ravel(risk)
    halves = pairs = 0
    for moment in np.unique(time[event]):
        failing = risk[event & (time == moment)]
        left = np.sort(risk[(time > moment) | ((time == moment) & ~event)])
        halves += sum(left.searchsorted(failing, side).sum() for side in ("left", "right"))
        pairs += len(failing) * len(left)
    return halves / (2 * pairs)


both("c-index", c_index_by_pairs, c_index_by_times)


def dice_of_sets(y, p):
    def pixels(mask):
        return {place for place, value in np.ndenumerate(mask) if value}

    images = zip(map(pixels, y), map(pixels, p), strict=True)
    return fmean(share(2 * len(a & b), len(a) + len(b), otherwise=1) for a, b in images)


def dice_in_numpy(y, p):
    y, p = np.asarray(y, bool), np.asarray(p, bool)
    return np.nanmean(2 * (y & p).sum((1, 2)) / (y.sum((1, 2)) + p.sum((1, 2))))


both("dice", dice_of_sets, dice_in_numpy)


# The other fields

FIELDS = (
    correct_forecasts.VERSIONS
    | correct_clusterings.VERSIONS
    | correct_language_models.VERSIONS
    | correct_texts.VERSIONS
    | correct_images.VERSIONS
)
for _formula, _versions in FIELDS.items():
    both(_formula, *_versions)
