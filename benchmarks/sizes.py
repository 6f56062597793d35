"""Measures the size of enew's tests and the coverage of its intervals.

python benchmarks/sizes.py
"""

import numpy as np
from scipy import stats

from enew import estimators as est

RUNS = 4000


def row(what, outcomes):
    error = np.std(outcomes) / len(outcomes) ** 0.5
    print(f"| {what} | {np.mean(outcomes):.3f} ± {error:.3f} |", flush=True)


def delong(rng, rows, auc):
    y, p, covered = np.arange(2 * rows) % 2, [], []
    means = 2**0.5 * stats.norm.ppf(auc) * y
    for shared, own in rng.standard_normal((RUNS, 2, 2 * rows)):
        a, b = means + shared, means + 0.7 * shared + 0.51**0.5 * own
        low, high = est.auc_interval(y, a)
        p.append(est.delong_test(y, a, b))
        covered.append(low <= auc <= high)
    row(f"DeLong's test, {rows} + {rows} rows, AUC {auc}", np.array(p) <= 0.05)
    row("its interval", covered)


def mcnemar_size(n, method):
    """The p-value falls with the smaller count, so the first that rejects bounds the sum."""
    for b in range(n // 2, -1, -1):
        first = np.arange(n) < b
        if est.mcnemar(np.ones(n, dtype=bool), first, ~first, method=method) <= 0.05:
            return 2 * stats.binom.cdf(b, n, 0.5)
    return 0.0


def t_tests(name, splits, halves):
    row(f"corrected t, {name}", est.corrected_t(splits, 80, 20) <= 0.05)
    row(f"plain t, {name}", est.resampled_t(splits) <= 0.05)
    row(f"5×2cv t, {name}", est.five_by_two_t(halves) <= 0.05)
    row(f"5×2cv F, {name}", est.five_by_two_f(halves) <= 0.05)


def two_learners(rng):
    """Each thresholds a line through one of two equally informative features, on 100 rows."""
    y = rng.integers(2, size=(RUNS, 100))
    features = rng.standard_normal((2, RUNS, 100, 1)) + y[..., None]

    def differences(splits):
        options = {"k": splits, "error": est.vote_error}
        a, b = (est.kfold_error(est.LeastSquares(), x, y, **options).fold_errors for x in features)
        return a - b

    splits = differences([est.holdout(y[0], 0.2, rng) for _ in range(15)])
    return splits, differences(est.repeated_kfold(y[0], 2, 5, rng)).reshape(RUNS, 5, 2)


def memoriser(rng):
    x, y = rng.random((RUNS // 4, 40, 1)), rng.integers(2, size=(RUNS // 4, 40))
    for name, estimate in ((".632", est.point632), (".632+", est.point632_plus)):
        row(f"{name} for 1-NN on 40 coins", estimate(est.NearestNeighbours(1), x, y, 100, rng))


def main():
    rng = np.random.default_rng(0)
    print("| size at 5%, coverage at 95%, or mean | measured |\n|---|---|")
    for rows, auc in ((50, 0.75), (10, 0.75), (50, 0.95)):
        delong(rng, rows, auc)
    for method in ("exact", "mid-p", "chi-squared", "corrected"):
        worst = max(mcnemar_size(n, method) for n in range(1, 201))
        print(f"| McNemar, {method}, worst for b + c ≤ 200 | {worst:.4f} |", flush=True)
    normal = rng.standard_normal((25 * RUNS, 26))
    correlated = 0.2**0.5 * normal[:, :1] + 0.8**0.5 * normal[:, 1:16]
    t_tests("normal differences", correlated, normal[:, 16:].reshape(-1, 5, 2))
    t_tests("two learners", *two_learners(rng))
    memoriser(rng)


if __name__ == "__main__":
    main()
