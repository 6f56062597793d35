"""Worked example: k nearest neighbours on a noisy two-class problem."""

from collections.abc import Sequence

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import Looks, equal, positive
from enew.properties.records.figures import Mark, Panel, Regions, TextTable
from enew.properties.theory.check import Check, Draws, Rng
from enew.properties.theory.drawing import error_series, line, replicates_of
from enew.properties.theory.registry import EXAMPLES, monte_carlo
from enew.properties.theory.scenarios import WAVY, boundary

EXAMPLES.example(
    "example-knn",
    "k-NN on a noisy boundary",
    "x is uniform on [−1, 1]² and n = 200. The label is 1 with probability 0.8 above the boundary "
    "and 0.2 below it, so no classifier errs less than 0.2. A training row is its own neighbour, "
    "and a tied vote is a coin toss.",
    r"P(y=1\mid x)=0.2+0.6\cdot\mathbb{1}\{x_2>0.3\sin\pi x_1\}",
)

SLOW = Looks(first=512)
"""A replicate here takes about a millisecond."""

# From 24,000 data sets, with standard errors of at most 0.0002. Then the published figure.
_TABLE = {
    "E_train, k = 70": (0.2370, 0.24),
    "E_new, k = 70": (0.2458, 0.25),
    "E_train, k = 20": (0.2203, 0.22),
    "E_new, k = 20": (0.2346, 0.23),
    "E_train, k = 2": (0.1650, 0.17),
    "E_new, k = 2": (0.3324, 0.30),
}


def knn_curve(rng: Rng, sets: int, n_test: int = 200, ks: Sequence[int] = (2, 20, 70)) -> est.Curve:
    how = est.Simulation(sets, n_test, est.vote_error, rng)
    return est.complexity_curve(est.NearestNeighbours, ks, WAVY, 200, how)


@monte_carlo("example-knn/table", seconds=2)
def the_table_is_matched(c: Check) -> None:
    """Ē_train and Ē_new at k = 2, 20, 70 match independent values, not the published 0.30."""
    ks = (1, 2, 3, 5, 10, 20, 40, 70, 100)

    def draw(rng: Rng, sets: int) -> Draws:
        draws = replicates_of(knn_curve(rng, sets, ks=ks), "k")
        return draws | {"E_new at k = 2 − 0.305": draws["E_new, k = 2"] - 0.305}

    targets = [equal(name, row[0], scale=1).simulated(2e-4, 5e-5) for name, row in _TABLE.items()]
    found = c.simulate(draw, *targets, positive("E_new at k = 2 − 0.305"), looks=SLOW)
    rows = [
        [
            "Ē" + name[1:],
            f"{found.moments[name].mean:.3f} ± {found.moments[name].standard_error:.3f}",
            f"{ours:.4f}",
            f"{published:.2f}",
            _agreement(ours, published),
        ]
        for name, (ours, published) in _TABLE.items()
    ]
    curve = Panel(
        x_label="neighbours, k",
        y_label="misclassification",
        x_log=True,
        series=error_series(found, "k", ks, style="line-points"),
        marks=[Mark(axis="y", at=0.2, label="best possible")],
    )
    c.show(
        curve,
        TextTable(
            header=[
                "quantity",
                "this run",
                "independent value",
                "published",
                "published figure, by the independent value",
            ],
            rows=rows,
        ),
        id="example-knn",
        order=100,
        title="Worked example: k nearest neighbours",
        caption="Small k fits the noise, and large k blurs the boundary. The published Ē_new "
        "of 0.30 at k = 2 is not reproduced: this run gives "
        f"{found.moments['E_new, k = 2'].mean:.3f}, "
        "and with even-handed ties no boundary can give less than 0.32. The published example "
        "names no boundary. Ours was the closest of four tried, so the agreement elsewhere is "
        "a fit, not a confirmation.",
    )
    _show_regions(c)


def _agreement(ours: float, published: float) -> str:
    distance = round(abs(ours - published), 4)
    if distance == 0.005:
        return "on the rounding edge"
    return "reproduced" if distance < 0.005 else "not reproduced"


def _show_regions(c: Check) -> None:
    x, y = WAVY.sample(c.rng, 200)
    ticks = (np.arange(60) + 0.5) / 30 - 1
    grid = np.array([(x1, x2) for x2 in ticks for x1 in ticks])
    series = [
        *(line(f"class {k}", *x[y == k].round(2).T, style="points", colour=k) for k in (0, 1)),
        line("true boundary", ticks[::2], boundary(ticks[::2]), style="dashed", colour=2),
    ]
    panels = []
    for k, fit in (70, "underfit"), (20, "balanced"), (2, "overfit"):
        votes = est.NearestNeighbours(k).fit(x, y).predict(grid).reshape(60, 60)
        # A tie is a coin toss, which a chequered patch stands for.
        classes = np.where(votes == 0.5, np.indices(votes.shape).sum(axis=0) % 2, votes > 0.5)
        regions = Regions(extent=(-1, 1, -1, 1), rows=["".join(map(str, row)) for row in classes])
        panels.append(
            Panel(
                title=f"k = {k}: {fit}", x_label="x₁", y_label="x₂", series=series, regions=regions
            )
        )
    c.show(
        *panels,
        id="example-knn-regions",
        order=101,
        title="What k-NN decides on one data set",
        caption="The same 200 rows, classified with three values of k. Chequered patches are tied "
        "votes.",
    )
