"""The jackknife: its mean, variance and bias, and where it fails."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import equal
from enew.properties.theory import oracles
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.registry import RESAMPLING, closed_form, enumerated, exact, monte_carlo
from enew.properties.theory.scenarios import BETA, every, linear, small_integers


def _left_out(x: Any, statistic: Callable[[Any], Any]) -> list[Any]:
    return [statistic([*x[:i], *x[i + 1 :]]) for i in range(len(x))]


def _variances(samples: Any, statistic: Callable[..., Any]) -> Any:
    """V_J of many samples at once, as the components of one vector statistic."""
    return est.jackknife(samples.T, partial(statistic, axis=1), batched=True).standard_error ** 2


RESAMPLING.definition(
    "jackknife-mean",
    "The jackknife mean",
    "The mean of the statistic over the n samples that each omit one row.",
    r"\bar\theta=\frac1n\sum_{i=1}^n\theta_{-i}",
)


@exact("jackknife-mean/definition")
def the_jackknife_mean(c: Check) -> None:
    """For the sample mean it is x̄, and for any statistic it is the mean of the θ₋ᵢ."""
    for _ in c.repeat(30):
        x = small_integers(c, least=3)
        c.equal(est.jackknife(x, np.mean).mean, oracles.mean(x), x=x)
        found, left_out = est.jackknife(tuple(x), max), _left_out(x, max)
        c.equal([*found.replicates, found.mean], [*left_out, oracles.mean(left_out)], x=x)


RESAMPLING.definition(
    "jackknife-variance",
    "The jackknife variance",
    "The spread of the leave-one-out values, scaled up by n − 1. For a vector statistic, outer "
    "products give a covariance matrix.",
    r"V_J=\frac{n-1}{n}\sum_{i=1}^n(\theta_{-i}-\bar\theta)^2",
)


@exact("jackknife-variance/sample-mean")
def the_jackknife_variance_of_the_mean(c: Check) -> None:
    """For the sample mean it is s²/n on every data set, short or long."""
    for x in [*(small_integers(c) for _ in c.repeat(30)), small_integers(c, 300, 400)]:
        expected = oracles.variance(x, ddof=1) / len(x)
        c.equal(est.jackknife_variance(x, np.mean), expected, x=x)
        c.equal(
            est.jackknife(x, lambda rows: sum(rows) / len(rows)).standard_error ** 2, expected, x=x
        )
        table = np.column_stack([x - 1, x + 1])
        c.equal(est.jackknife_variance(table, np.mean), expected, x=table)


@closed_form("jackknife-variance/hc3", seconds=1.5)
def the_jackknife_covariance_of_least_squares(c: Check) -> None:
    """For least squares it is ((n − 1)/n)(HC3 − n·ddᵀ), with HC3 from statsmodels."""
    from statsmodels.regression.linear_model import OLS as Regression

    for _ in c.repeat(6):
        x, y = linear(BETA).sample(c.rng, 15)
        fit = Regression(y, x).fit()
        d = -np.linalg.pinv(x) @ fit.get_influence().resid_press / 15
        found = est.jackknife((x, y), lambda x, y: np.linalg.lstsq(x, y, rcond=None)[0])
        expected = 14 / 15 * (fit.cov_HC3 - 15 * np.outer(d, d))
        c.equal(found.variance, expected, 1e-9, x=x, y=y)
        c.equal([found.standard_error**2, found.bias], [np.diag(expected), 14 * d], 1e-9, x=x, y=y)


RESAMPLING.definition(
    "jackknife-bias",
    "The jackknife bias",
    "An estimate of the statistic's bias, relative to its large-sample limit.",
    r"\widehat{\text{bias}}=(n-1)(\bar\theta-\hat\theta)",
)


@exact("jackknife-bias/sample-variance")
def the_jackknife_corrects_the_variance(c: Check) -> None:
    """Subtracting it from the divisor-n variance gives s²."""
    for _ in c.repeat(30):
        x = small_integers(c)
        found, plain, s2 = est.jackknife(x, np.var), oracles.variance(x), oracles.variance(x, 1)
        c.equal([found.estimate, found.bias, found.corrected], [plain, plain - s2, s2], x=x)


RESAMPLING.theorem(
    "jackknife-conservative",
    "The Efron–Stein inequality",
    "For a symmetric statistic, the jackknife does not understate the variance on n − 1 rows, "
    "scaled by (n − 1)/n. It bounds nothing at size n.",
    r"\mathbb{E}[V_J]\ge\frac{n-1}{n}\operatorname{Var}\hat\theta_{n-1}",
)


@enumerated("jackknife-conservative/efron-stein")
def efron_stein(c: Check) -> None:
    """It holds for the mean (with equality), median, maximum and variance on finite laws."""
    for _ in c.repeat(4):
        values = c.rng.integers(-9, 10, 3).tolist()
        for n, statistic in product((2, 3, 4, 5), (np.mean, np.median, np.max, np.var)):
            bound = Fraction(n - 1, n) * oracles.variance(
                statistic(every(c, values, n - 1), axis=1)
            )
            expected = _variances(every(c, values, n), statistic).mean()
            c.at_most(bound, expected, population=values, n=n, statistic=statistic.__name__)
            if statistic is np.mean:
                c.equal(expected, bound, population=values, n=n)


@enumerated("jackknife-conservative/not-at-size-n")
def the_jackknife_can_understate(c: Check) -> None:
    """The median of three fair bits has the variance 1/4, and E[V_J] is only 1/12."""
    samples = every(c, (0, 1), 3)
    expected = np.mean([est.jackknife_variance(x, np.median) for x in samples])
    c.equal([expected, np.median(samples, axis=1).var()], [Fraction(1, 12), Fraction(1, 4)])
    c.witness(expected, "<", Fraction(1, 4), "E[V_J], against the variance", n=3)


RESAMPLING.tendency(
    "jackknife-consistent",
    "The jackknife needs a smooth statistic",
    "For smooth statistics the jackknife variance tends to be right. For the median it is not.",
    r"V_J/\operatorname{Var}\hat\theta\to1",
)


@monte_carlo("jackknife-consistent/mean")
def the_jackknife_is_right_for_the_mean(c: Check) -> None:
    """For the mean of ten Gaussian values, E[V_J] = σ²/n."""

    def draw(rng: Rng, sets: int) -> Draws:
        return {"V_J": _variances(rng.standard_normal((sets, 10)), np.mean)}

    c.simulate(draw, equal("V_J", 1 / 10))


@monte_carlo("jackknife-consistent/counterexample", seconds=0.5)
def the_jackknife_doubles_for_the_median(c: Check) -> None:
    """For the median of ten uniform values, E[V_J] is 2(n − 1)/n times the true variance."""
    n = 10
    variance = n / (4 * (n + 1) * (n + 2))

    def draw(rng: Rng, sets: int) -> Draws:
        return {"V_J": _variances(rng.random((sets, n)), np.median)}

    found = c.simulate(draw, equal("V_J", 2 * (n - 1) / n * variance, margin=0.05))
    c.witness(found.moments["V_J"].mean, ">", variance, "mean V_J, against the variance", n=n)
