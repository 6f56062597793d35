"""Correct versions of the forecast and fairness formulas, in plain Python and in NumPy."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import linalg, special


def tallied(*columns):
    """Distinct rows with their counts, which keeps a loop over a million rows short."""
    return Counter(zip(*(np.ravel(column).tolist() for column in columns), strict=True))


def exact_mean(rows, term):
    return sum(n * Fraction(term(*row)) for row, n in rows.items()) / rows.total()


def root_mean_square(rows, term):
    terms = (math.sqrt(n) * float(term(*row)) for row, n in rows.items())
    return math.hypot(*terms) / math.sqrt(rows.total())


def floats(*columns):
    return [np.ravel(column).astype(float) for column in columns]


def centred(values):
    """Deviations from the mean. Taking off one value first removes a large offset exactly."""
    shifted = values - values[0]
    return shifted - shifted.mean()


def norm(values):
    """SciPy's norm neither overflows nor underflows in the squares, as NumPy's does."""
    return np.float64(linalg.norm(values, check_finite=False))


# Point forecasts


def mean_error_by_rows(y_true, y_pred):
    return float(exact_mean(tallied(y_true, y_pred), lambda y, p: Fraction(p) - Fraction(y)))


def mean_error_in_numpy(y_true, y_pred):
    y, p = floats(y_true, y_pred)
    return np.mean(p - y)


def nrmse_over_the_mean(y_true, y_pred):
    rows = tallied(y_true, y_pred)
    return root_mean_square(rows, lambda y, p: p - y) / float(exact_mean(rows, lambda y, p: y))


@np.errstate(divide="ignore", invalid="ignore")
def nrmse_over_the_deviation(y_true, y_pred):
    y, p = floats(y_true, y_pred)
    return norm(p - y) / norm(centred(y))


def kge_of_2009(y_true, y_pred):
    rows = tallied(y_true, y_pred)
    mean_y, mean_p = exact_mean(rows, lambda y, p: y), exact_mean(rows, lambda y, p: p)
    sd_y = root_mean_square(rows, lambda y, p: Fraction(y) - mean_y)
    sd_p = root_mean_square(rows, lambda y, p: Fraction(p) - mean_p)
    if 0 in (sd_y, sd_p, mean_y):
        return math.nan
    covariance = exact_mean(rows, lambda y, p: (Fraction(y) - mean_y) * (Fraction(p) - mean_p))
    r = covariance / Fraction(sd_y) / Fraction(sd_p)
    return 1 - math.hypot(r - 1, sd_p / sd_y - 1, mean_p / mean_y - 1)


def kge_of_2012(y_true, y_pred):
    y, p = floats(y_true, y_pred)
    dy, dp = centred(y), centred(p)
    total_y, total_p = math.fsum(y), math.fsum(p)
    if not (dy.any() and dp.any() and total_y and total_p):
        return np.nan
    r = np.sum((dy / norm(dy)) * (dp / norm(dp)))
    bias = total_p / total_y
    return 1 - norm(np.array([r, norm(dp) / norm(dy) / bias, bias]) - 1)


def rmsse_by_rows(y_true, y_pred, y_train, season):
    history = np.ravel(y_train).tolist()
    steps = Counter(zip(history, history[season:], strict=False))
    if not steps:
        return math.nan
    naive = root_mean_square(steps, lambda then, now: now - then)
    return root_mean_square(tallied(y_true, y_pred), lambda y, p: p - y) / naive


@np.errstate(divide="ignore", invalid="ignore")
def rmsse_in_numpy(y_true, y_pred, y_train, season):
    y, p, history = floats(y_true, y_pred, y_train)
    if len(history) <= season:
        return np.nan
    steps = history[season:] - history[: -int(season)]
    return norm(p - y) / norm(steps) * np.sqrt(len(steps) / len(y))


# Distributions and intervals


def crps_normal_by_rows(y_true, mean, sd):
    def score(y, mu, sigma):
        if sigma < 0:
            raise ValueError("a standard deviation is negative")
        if sigma == 0:
            return abs(y - mu)
        z = (y - mu) / sigma
        density = math.exp(-z * z / 2) / math.sqrt(math.tau)
        spread = sigma * (2 * density - 1 / math.sqrt(math.pi))
        return (y - mu) * math.erf(z / math.sqrt(2)) + spread

    return float(exact_mean(tallied(y_true, mean, sd), score))


@np.errstate(all="ignore")
def crps_normal_by_expectations(y_true, mean, sd):
    """E|X − y| − E|X − X′|/2, of which the first is the mean of a folded normal."""
    y, mu, sigma = floats(y_true, mean, sd)
    if (sigma < 0).any():
        return np.nan
    gap = np.abs(y - mu)
    z = np.where(sigma > 0, gap / sigma, np.inf)
    folded = sigma * np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2) + gap * (1 - 2 * special.ndtr(-z))
    return np.mean(folded - sigma / np.sqrt(np.pi))


def interval_score_by_rows(y_true, lower, upper, alpha):
    def score(y, low, high):
        if low > high:
            raise ValueError("an interval ends before it starts")
        return high - low + 2 * max(low - y, y - high, 0) / float(alpha)

    return float(exact_mean(tallied(y_true, lower, upper), score))


def interval_score_by_pinball(y_true, lower, upper, alpha):
    y, low, high = floats(y_true, lower, upper)
    tail = float(alpha) / 2
    margins = np.stack([y - low, high - y])
    return np.maximum(tail * margins, (tail - 1) * margins).sum(axis=0).mean() / tail


def coverage_by_rows(y_true, lower, upper):
    return float(exact_mean(tallied(y_true, lower, upper), lambda y, low, high: low <= y <= high))


def coverage_in_numpy(y_true, lower, upper):
    y, low, high = map(np.ravel, (y_true, lower, upper))
    return np.mean((low <= y) & (y <= high))


# Fairness


def selection_rates(y_true, y_pred, groups, among=(0, 1)):
    """Each group's share predicted 1 among the given classes, or 0 if it has none of them."""
    rows = tallied(y_true, y_pred, groups)
    sizes, chosen = Counter(), Counter()
    for (y, p, group), n in rows.items():
        sizes[group] += n * (y in among)
        chosen[group] += n * (y in among and p == 1)
    return [Fraction(chosen[group], size or 1) for group, size in sizes.items()]


def parity_difference_between_groups(y_true, y_pred, groups):
    rates = selection_rates(y_true, y_pred, groups)
    return float(max(rates) - min(rates))


def parity_ratio_between_groups(y_true, y_pred, groups):
    rates = selection_rates(y_true, y_pred, groups)
    return float(min(rates) / max(rates)) if any(rates) else 0.0


def larger_odds_difference(y_true, y_pred, groups):
    by_class = (selection_rates(y_true, y_pred, groups, among=(y,)) for y in (0, 1))
    return float(max(max(rates) - min(rates) for rates in by_class))


def outcomes(y_true, y_pred, groups):
    """Counts by group, class and prediction."""
    names, group = np.unique(np.ravel(groups), return_inverse=True)
    cells = 4 * group + 2 * (np.ravel(y_true) == 1) + (np.ravel(y_pred) == 1)
    return np.bincount(cells, minlength=4 * len(names)).reshape(-1, 2, 2)


def rates_and_overall_rate(y_true, y_pred, groups):
    counts = outcomes(y_true, y_pred, groups).sum(axis=1)
    return counts[:, 1] / counts.sum(axis=1), counts[:, 1].sum() / counts.sum()


def parity_difference_to_overall(y_true, y_pred, groups):
    rates, overall = rates_and_overall_rate(y_true, y_pred, groups)
    return np.abs(rates - overall).max()


@np.errstate(invalid="ignore")
def parity_ratio_to_overall(y_true, y_pred, groups):
    rates, overall = rates_and_overall_rate(y_true, y_pred, groups)
    return np.min(np.minimum(rates, overall) / np.maximum(rates, overall))


@np.errstate(invalid="ignore")
def mean_odds_difference(y_true, y_pred, groups):
    counts = outcomes(y_true, y_pred, groups)
    return np.ptp(counts[:, :, 1] / counts.sum(axis=2), axis=0).mean()


VERSIONS = {
    "mean-error": (mean_error_by_rows, mean_error_in_numpy),
    "nrmse": (nrmse_over_the_mean, nrmse_over_the_deviation),
    "kge": (kge_of_2009, kge_of_2012),
    "rmsse": (rmsse_by_rows, rmsse_in_numpy),
    "crps-normal": (crps_normal_by_rows, crps_normal_by_expectations),
    "interval-score": (interval_score_by_rows, interval_score_by_pinball),
    "interval-coverage": (coverage_by_rows, coverage_in_numpy),
    "demographic-parity-difference": (
        parity_difference_between_groups,
        parity_difference_to_overall,
    ),
    "demographic-parity-ratio": (parity_ratio_between_groups, parity_ratio_to_overall),
    "equalized-odds-difference": (larger_odds_difference, mean_odds_difference),
}
