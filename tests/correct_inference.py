"""Correct intervals, tests and estimates of error, two or more of each, in varied styles."""

import copy
import itertools
import math
import random
import statistics
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import special, stats

Z = statistics.NormalDist()


def wilson_by_roots(successes, n, confidence):
    z2, p = Z.inv_cdf((1 + confidence) / 2) ** 2, successes / n
    return np.sort(np.roots([1 + z2 / n, -2 * p - z2 / n, p * p]).real)


def clopper_pearson_by_f(x, n, confidence):
    def low(x):
        f = special.fdtri(2 * x, 2 * (n - x + 1), (1 - confidence) / 2) if x else 0
        return x * f / (n - x + 1 + x * f)

    return low(x), 1 - low(n - x)


def wald_with_a_rounded_z(successes, n, confidence):
    p, z = successes / n, round(Z.inv_cdf((1 + confidence) / 2), 3)
    half = z * math.sqrt(p * (1 - p) / n)
    return {"low": p - half, "high": p + half}


def placements_by_matrix(y, score):
    wins = (1 + np.sign(score[y == 1][:, None] - score[y == 0])) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def placements_by_ranks(y, score):
    ranks, m, n = stats.rankdata(score), np.sum(y == 1), np.sum(y == 0)
    within = [ranks[y == label] - stats.rankdata(score[y == label]) for label in (1, 0)]
    return within[0] / n, 1 - within[1] / m


def variance_from(rows, columns, ddof=1):
    return rows.var(ddof=ddof) / len(rows) + columns.var(ddof=ddof) / len(columns)


def variance_by_matrix(y_true, y_score):
    return variance_from(*placements_by_matrix(y_true, y_score))


def variance_by_ranks_in_single_precision(y_true, y_score):
    return variance_from(*(v.astype(np.float32) for v in placements_by_ranks(y_true, y_score)))


def unclipped_auc_interval(y_true, y_score, confidence):
    rows, columns = placements_by_matrix(y_true, y_score)
    half = Z.inv_cdf((1 + confidence) / 2) * variance_from(rows, columns) ** 0.5
    return rows.mean() - half, rows.mean() + half


def logit_auc_interval_above_half(y_true, y_score, confidence):
    rows, columns = placements_by_matrix(y_true, y_score)
    auc = max(rows.mean(), 1 - rows.mean())
    error = variance_from(rows, columns) ** 0.5 / (auc * (1 - auc))
    return special.expit(
        special.logit(auc) + np.array([-1, 1]) * error * Z.inv_cdf((1 + confidence) / 2)
    )


def delong_by_covariance(y_true, score_a, score_b):
    rows, columns = zip(*(placements_by_matrix(y_true, s) for s in (score_a, score_b)), strict=True)
    covariance = np.cov(rows) / len(rows[0]) + np.cov(columns) / len(columns[0])
    z = (rows[0].mean() - rows[1].mean()) / np.sqrt([1, -1] @ covariance @ [1, -1])
    return 2 * special.ndtr(-abs(z))


def delong_by_differences(y_true, score_a, score_b):
    a, b = (placements_by_matrix(y_true, score) for score in (score_a, score_b))
    z = float(a[0].mean() - b[0].mean()) / math.sqrt(variance_from(a[0] - b[0], a[1] - b[1]))
    return 2 * (1 - Z.cdf(abs(z)))


def discordant(y, a, b):
    return int(np.sum((a == y) & (b != y))), int(np.sum((a != y) & (b == y)))


def mcnemar_in_integers(y_true, pred_a, pred_b):
    b, c = discordant(y_true, pred_a, pred_b)
    return min(1, 2 * sum(math.comb(b + c, i) for i in range(min(b, c) + 1)) / 2 ** (b + c))


def mcnemar_exact_below_25(y_true, pred_a, pred_b):
    b, c = discordant(y_true, pred_a, pred_b)
    if b + c < 25:
        return mcnemar_in_integers(y_true, pred_a, pred_b)
    return special.chdtrc(1, (abs(b - c) - 1) ** 2 / (b + c))


def flips_in_decimals(a, b, n_resamples, seed):
    sums = Counter([0])
    d = [Fraction(str(x)) - Fraction(str(y)) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    whole = [int(each * math.lcm(*(v.denominator for v in d))) for each in d]
    for value in whole:
        sums = Counter({s + value: n for s, n in sums.items()}) + Counter(
            {s - value: n for s, n in sums.items()}
        )
    return sum(n for s, n in sums.items() if abs(s) >= abs(sum(whole))) / 2 ** len(d)


def doubled_tail(null, seen, slack):
    hits = min(np.sum(null >= seen - slack), np.sum(null <= seen + slack))
    return min(1, 2 * (1 + hits) / (1 + len(null)))


def sampled_flips_doubled(a, b, n_resamples, seed):
    signs = np.random.default_rng(seed).choice([-1, 1], (n_resamples, len(a)))
    return doubled_tail(signs @ (a - b), np.sum(a - b), 1e-12 * np.abs([a, b]).sum())


def every_deal(a, b, n_resamples, seed):
    pooled = [*a.tolist(), *b.tolist()]
    centre, slack = sum(pooled) * len(a) / len(pooled), 1e-12 * sum(map(abs, pooled))
    null = [abs(sum(chosen) - centre) for chosen in itertools.combinations(pooled, len(a))]
    return sum(value >= null[0] - slack for value in null) / len(null)


def sampled_deals_doubled(a, b, n_resamples, seed):
    pooled = np.concatenate([a, b])
    dealt = np.random.default_rng(seed).permuted(np.tile(pooled, (n_resamples, 1)), axis=1)
    return doubled_tail(dealt[:, : len(a)].sum(axis=1), a.sum(), 1e-12 * np.abs(pooled).sum())


def corrected_with_numpy(differences, n_train, n_test):
    j = len(differences)
    t = differences.mean() / np.sqrt((1 / j + n_test / n_train) * differences.var(ddof=1))
    return 2 * special.stdtr(j - 1, -abs(t))


def corrected_by_correlation(differences, n_train, n_test):
    d, rho = differences.tolist(), n_test / (n_train + n_test)
    variance = statistics.variance(d) * (1 / len(d) + rho / (1 - rho))
    return special.fdtrc(1, len(d) - 1, statistics.fmean(d) ** 2 / variance)


def plain_t_without_sizes(differences):
    return corrected_with_numpy(differences, 1, 0)


def plain_t_with_sizes(differences, n_train, n_test):
    return corrected_by_correlation(differences, n_train, 0)


def within_repeats(d):
    return ((d - d.mean(axis=1, keepdims=True)) ** 2).sum()


def dietterich_by_means(differences):
    return 2 * special.stdtr(5, -abs(differences[0, 0]) / np.sqrt(within_repeats(differences) / 5))


def dietterich_by_lists(differences):
    rows = differences.tolist()
    return special.fdtrc(1, 5, rows[0][0] ** 2 / statistics.fmean(map(statistics.variance, rows)))


def alpaydin_by_means(differences):
    return 1 - special.fdtr(10, 5, (differences**2).sum() / (2 * within_repeats(differences)))


def alpaydin_by_beta(differences):
    within = float(within_repeats(differences))
    return special.betainc(2.5, 5, within / (within + float((differences**2).sum())))


def bootstrap_terms(learner, X, y, n_resamples, seed, by_row=True):
    """e, E and γ."""
    n, rng = len(y), random.Random(seed)
    wrong = np.full((n_resamples, n), np.nan)
    for each in wrong:
        train = rng.choices(range(n), k=n)
        each[:] = copy.deepcopy(learner).fit(X[train], y[train]).predict(X) != y
        each[train] = np.nan
    guesses = learner.fit(X, y).predict(X)
    left_out = np.nanmean(np.nanmean(wrong, axis=0 if by_row else 1))
    return np.mean(guesses != y), left_out, np.mean(guesses != y[:, None])


def point632_by_row(*arguments):
    e, left_out, _ = bootstrap_terms(*arguments)
    return 0.368 * e + 0.632 * left_out


def point632_by_resample(*arguments):
    e, left_out, _ = bootstrap_terms(*arguments, by_row=False)
    return e / math.e + (1 - 1 / math.e) * left_out


def plus_by_weights(*arguments):
    e, left_out, chance = bootstrap_terms(*arguments, by_row=False)
    capped = min(left_out, chance)
    weight = 0.632 / (1 - 0.368 * ((capped - e) / (chance - e) if capped > e else 0))
    return (1 - weight) * e + weight * capped


def plus_as_a_correction(*arguments):
    e, left_out, chance = bootstrap_terms(*arguments)
    capped = min(left_out, chance)
    rate = (capped - e) / (chance - e) if left_out > e and chance > e else 0
    return 0.368 * e + 0.632 * left_out + (capped - e) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)


def main_predictions(fits):
    return np.array([statistics.mode(column) for column in fits.T.tolist()])


def unsigned_from_resamples(learner, X_sets, y_sets, X_test, y_test, seed):
    rows = np.random.default_rng(seed).integers(y_sets.shape[1], size=y_sets.shape)
    fits = np.array([learner.fit(X_sets[0][r], y_sets[0][r]).predict(X_test) for r in rows])
    main = main_predictions(fits)
    return np.mean(fits != y_test), np.mean(main != y_test), np.mean(fits != main)


def net_by_subtraction(learner, X_sets, y_sets, X_test, y_test, seed):
    fits = np.array(
        [learner.fit(X, y).predict(X_test) for X, y in zip(X_sets, y_sets, strict=True)]
    )
    loss, bias = np.mean(fits != y_test), np.mean(main_predictions(fits) != y_test)
    return {"variance": loss - bias, "bias": bias, "loss": loss}


CORRECT = [
    ("proportion-interval", wilson_by_roots),
    ("proportion-interval", clopper_pearson_by_f),
    ("proportion-interval", wald_with_a_rounded_z),
    ("delong-variance", variance_by_matrix),
    ("delong-variance", variance_by_ranks_in_single_precision),
    ("auc-interval", unclipped_auc_interval),
    ("auc-interval", logit_auc_interval_above_half),
    ("delong-test", delong_by_covariance),
    ("delong-test", delong_by_differences),
    ("mcnemar", mcnemar_in_integers),
    ("mcnemar", mcnemar_exact_below_25),
    ("paired-permutation", flips_in_decimals),
    ("paired-permutation", sampled_flips_doubled),
    ("unpaired-permutation", every_deal),
    ("unpaired-permutation", sampled_deals_doubled),
    ("corrected-t", corrected_with_numpy),
    ("corrected-t", corrected_by_correlation),
    ("resampled-t", plain_t_without_sizes),
    ("resampled-t", plain_t_with_sizes),
    ("5x2cv-t", dietterich_by_means),
    ("5x2cv-t", dietterich_by_lists),
    ("5x2cv-f", alpaydin_by_means),
    ("5x2cv-f", alpaydin_by_beta),
    ("point632", point632_by_row),
    ("point632", point632_by_resample),
    ("point632-plus", plus_by_weights),
    ("point632-plus", plus_as_a_correction),
    ("zero-one-decomposition", unsigned_from_resamples),
    ("zero-one-decomposition", net_by_subtraction),
]
