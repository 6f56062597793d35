"""Worked example: polynomial ridge regression on ten noisy points of a cubic."""

from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.montecarlo.decision import HEAVY_TAIL, Decision, Looks, equal, positive
from enew.properties.records.figures import Mark, Panel, TextTable
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.drawing import measured
from enew.properties.theory.registry import EXAMPLES, monte_carlo
from enew.properties.theory.scenarios import CUBIC, cubic, data_sets, gauss_nodes

EXAMPLES.example(
    "example-ridge",
    "Ridge regression on a cubic",
    "x is uniform on [0, 1], y = 5 − 2x + x³ plus standard normal noise, and n = 10. A quartic is "
    "fitted with the penalty λ on the mean loss, so α = 10λ on the summed loss.",
    r"\min_\beta\ \frac1n\sum_{i=1}^n\left(y_i-\sum_{j=0}^4\beta_jx_i^j\right)^2"
    r"+\lambda\sum_{j=1}^4\beta_j^2",
)

_COLUMNS = ("bias²", "variance", "Ē_new", "Ē_train")
# (α, whether the intercept is penalised): the four columns, then the largest standard error.
# They come from 200,000 designs, with the noise and the new input integrated exactly.
_TABLE = {
    (0.01, False): (0.0010, 0.4825, 1.4835, 0.6787, 0.0009),
    (0.1, False): (0.0125, 0.2790, 1.2914, 0.7384, 0.0002),
    (0.7, False): (0.0333, 0.1884, 1.2217, 0.8112, 0.0001),
    (3.7, False): (0.0619, 0.1287, 1.1907, 0.8836, 0.0001),
    (7, False): (0.0766, 0.1179, 1.1945, 0.9169, 0.0001),
    (100, False): (0.1096, 0.1110, 1.2207, 0.9928, 0.0001),
    (0.156, True): (0.0550, 0.2532, 1.3082, 0.7841, 0.0002),
    (0.7, True): (0.2552, 0.1846, 1.4398, 1.0048, 0.0004),
    (7, True): (2.8649, 0.0699, 3.9347, 3.6292, 0.0010),
}
_NODES, _WEIGHTS = gauss_nodes(0, 1)
_GRID = (np.arange(400) + 0.5) / 400


def e_new_given_data(ridge: est.Ridge, x: Array, y: Array) -> Any:
    """E_new of each fit, integrated exactly."""
    return 1 + (ridge.fit(x, y).predict(_NODES) - cubic(_NODES)) ** 2 @ _WEIGHTS


def _label(column: str, alpha: float, penalised: bool = False) -> str:
    label = f"{column}, α = {alpha}"
    return f"{label}, intercept penalised" if penalised else label


@monte_carlo("example-ridge/table", seconds=2)
def the_table_is_matched(c: Check) -> None:
    """bias², variance, Ē_new and Ē_train match independently computed values at nine penalties."""

    def draw(rng: Rng, sets: int) -> Draws:
        data, seed, draws = data_sets(CUBIC, rng, sets, 10), int(rng.integers(2**63)), {}
        for alpha, penalised in _TABLE:
            ridge = est.Ridge(alpha, 4, penalise_intercept=penalised)
            found = est.bias_variance(ridge, CUBIC, 10, est.Simulation(sets, seed=seed), at=_GRID)
            terms = [term.replicates for term in (found.bias_squared, found.variance, found.e_new)]
            for column, values in zip(_COLUMNS, [*terms, est.e_train(ridge, *data)], strict=True):
                draws[_label(column, alpha, penalised)] = values
        return draws

    targets = [
        equal(_label(column, *key), value, scale=row[2], margin=0.03).simulated(row[4], 5e-5)
        for key, row in _TABLE.items()
        for column, value in zip(_COLUMNS, row[:4], strict=True)
    ]
    _show_table(c, c.simulate(draw, *targets))


def _show_table(c: Check, found: Decision) -> None:
    alphas = [alpha for alpha, penalised in _TABLE if not penalised]
    lambdas = [alpha / 10 for alpha in alphas]
    marks = [Mark(axis="x", at=0.7, label="published best")]

    def panel(*columns: str) -> Panel:
        series = [
            measured(
                name,
                lambdas,
                found,
                [_label(name, a) for a in alphas],
                style="line-points",
                colour=_COLUMNS[::-1].index(name),
            )
            for name in columns
        ]
        return Panel(
            x_label="penalty, λ", y_label="squared error", x_log=True, series=series, marks=marks
        )

    rows = [
        ["penalised" if key[1] else "free", f"{key[0] / 10:g}"]
        + [
            f"{found.moments[_label(name, *key)].mean:.3f} ({row[i]:.3f})"
            for i, name in enumerate(_COLUMNS)
        ]
        for key, row in _TABLE.items()
    ]
    c.show(
        panel("bias²", "variance"),
        panel("Ē_train", "Ē_new"),
        TextTable(header=["intercept", "λ", *_COLUMNS], rows=rows),
        id="example-ridge",
        order=90,
        title="Worked example: ridge regression",
        caption="A quartic is fitted to ten noisy points of a cubic. The penalty removes variance "
        "and adds bias², so Ē_new has a flat minimum while Ē_train only rises. The table gives "
        f"this run's means over {found.replicates:,} replicates, and in brackets the independently "
        "computed values that they are checked against.",
    )


# What λ = 0.7 means in each convention: (α, whether the intercept is penalised, the best α).
_CONVENTIONS = {
    "mean loss, free intercept": (7, False, 3.7),
    "summed loss, free intercept": (0.7, False, 3.7),
    "mean loss, intercept penalised": (7, True, 0.156),
    "summed loss, intercept penalised": (0.7, True, 0.156),
}


@monte_carlo("example-ridge/published-optimum")
def the_published_optimum_is_not_reproduced(c: Check) -> None:
    """λ = 0.7 is the best under none of four conventions, but within 1% of it under the adopted."""
    rivals = {alpha: f"1.01 × E_new at α = {alpha} − at λ = 0.7" for alpha in (2, 3, 3.7, 5)}

    def draw(rng: Rng, sets: int) -> Draws:
        data = data_sets(CUBIC, rng, sets, 10)

        def error(alpha: float, penalised: bool = False) -> Any:
            return e_new_given_data(est.Ridge(alpha, 4, penalise_intercept=penalised), *data)

        draws = {label: 1.01 * error(alpha) - error(7) for alpha, label in rivals.items()}
        for name, (alpha, penalised, best) in _CONVENTIONS.items():
            draws[f"best, {name}"] = error(best, penalised)
            draws[f"excess, {name}"] = error(alpha, penalised) - draws[f"best, {name}"]
        return draws

    claims = [*(f"excess, {name}" for name in _CONVENTIONS), *rivals.values()]
    found = c.simulate(draw, *map(positive, claims))
    rows = []
    for name, (alpha, _, best) in _CONVENTIONS.items():
        excess = found.moments[f"excess, {name}"].mean / found.moments[f"best, {name}"].mean
        rows.append([name, f"{0.7 * best / alpha:.2g}", f"{excess:.1%} worse", "not reproduced"])
    c.show(
        TextTable(header=["convention", "best λ", "Ē_new at λ = 0.7", "λ ≈ 0.7"], rows=rows),
        id="example-ridge-optimum",
        order=91,
        title="The published optimum λ ≈ 0.7 is not reproduced",
        caption="The published example does not say how its penalty is scaled. Under each of "
        "four conventions another λ does better. Under the first, which enew adopts, the "
        "minimum is so flat that λ = 0.7 is within 1% of the best.",
    )


@monte_carlo("example-ridge/unpenalised-is-refused", expects_refusal=True)
def no_penalty_is_too_heavy_tailed(c: Check) -> None:
    """With no penalty E_new has infinite variance, and the rule rightly refuses to average it."""

    def draw(rng: Rng, sets: int) -> Draws:
        return {
            "E_new, α = 0": e_new_given_data(est.LeastSquares(4), *data_sets(CUBIC, rng, sets, 10))
        }

    found = c.observe(draw, equal("E_new, α = 0", 2104, margin=0.05), looks=Looks(largest=4096))
    c.same((found.verdict, found.intervals[0].reason), ("inconclusive", HEAVY_TAIL))
