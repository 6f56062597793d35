"""A bootstrap sample to train on, and the rows that it lacks to test on."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.law import Broken, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, Split, read_split, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import same_seed, seed_matters, seeded_cases
from enew.properties.procedures.replicates import consecutive_seeds, experiment
from enew.properties.procedures.resamplers.samples import (
    CAUSE,
    counts_of,
    distinct_share,
    distinct_targets,
    read_sample,
    require_drawn_alike,
    why_not_drawn_alike,
)
from enew.properties.procedures.splitters.reuse import used_object

SAFE_ROWS = 30
"""From here on, fewer than one sample in 10¹¹ holds every row."""


def require_rest(answer: Any, n: int) -> Split:
    train, test = read_split(answer, n)
    rest = sorted(set(range(n)) - set(read_sample(train, n, drawn="ask()[0][0]")))
    if sorted(test) != rest:
        row = min(row for row in range(n) if test.count(row) != (row in rest))
        how = "not drawn" if row in rest else "trained on"
        summary = f"Row {row} is {how}, and appears {test.count(row)} times in the test set."
        broken = Broken("not-the-rest", summary, sorted(test), rest)
        steps = "(train, test), = ask()\nsorted(test)"
        raise broken.asserting(steps, "got == sorted(set(range(n)) - set(train))")
    return train, test


@law()
def the_rest(f: Tested, n: int, seed: int) -> None:
    """The training set is n draws, and the test set is the rows that were not drawn, once each."""
    require_rest(f(n, seed), n)


@law()
def not_empty(f: Tested, n: int, seed: int) -> None:
    """A sample that holds every row is drawn again, or gives None or an exception."""
    answer = refused_or(f, n, seed)
    if answer is not None and not require_rest(answer, n)[1]:
        broken = Broken("empty-split", "The test set is empty.", [], "at least one row")
        broken.asserting("ask()[0][1]", "got", may_raise=True)
        raise broken.explained(
            "The sample holds every row. Draw it again, or skip it."
        ).as_warning()


@law(method="Monte Carlo")
def drawn_alike(f: Tested, n: int, seed: int) -> None:
    """However long the input, a sample comes from all parts of it, and holds 63% of the rows."""
    require_drawn_alike(read_split(f(n, seed), n)[0], n, "ask()[0][0]", "multinomial")


def _of_rows(context: Context, n: int, room: int) -> Inputs:
    return {"n": n, "seed": context.seed()}


def empty_test(f: Tested) -> tuple[str, Any]:
    """Half of the samples of two rows hold both."""
    f(SAFE_ROWS, 1)
    answers = [refused_or(f, 2, seed) for seed in range(1, 41)]
    skipped = sum(answer is None for answer in answers)
    if any(answer is not None and not read_split(answer, 2)[1] for answer in answers):
        return "kept", skipped
    return "skipped" if skipped else "redrawn", skipped


def sample_counts(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    answers = f.each([(case["n"], seed) for seed in consecutive_seeds(rng, case)])
    return counts_of([require_rest(answer, case["n"])[0] for answer in answers], case)


def out_chance(counts: Array, case: Inputs) -> dict[str, Array]:
    """Each row is left out of the sample with the chance (1 − 1/n)ⁿ."""
    label = "the chance that row {} is left out"
    return {label.format(row): counts[:, row] == 0 for row in range(case["n"])}


def out_targets(case: Inputs) -> list[Target]:
    n = case["n"]
    labels = out_chance(np.zeros((1, n)), case)
    return [rate(label, (1 - 1 / n) ** n, margin=2 * case["margin"]) for label in labels]


def out_spelled(case: Inputs) -> list[str]:
    return [f"{row} not in ask(seed=seed)[0][0]" for row in range(case["n"])]


def _sizes(sizes: tuple[int, ...], seeds: int) -> Iterator[Inputs]:
    return ({"n": n, "seed": seed} for n in sizes for seed in range(1, seeds + 1))


def _few_rows(context: Context) -> list[Inputs]:
    return experiment(context, 256, n=SAFE_ROWS, weights="multinomial")


_experiment = partial(statistical, cause=CAUSE, suspects=why_not_drawn_alike)
_LAWS = (the_rest,)
_EMPTY = {
    "redrawn": "A sample that leaves no row out is drawn again.",
    "skipped": "A sample that leaves no row out gives None or an exception.",
    "kept": "A sample that leaves no row out is returned.",
}

OUT_OF_BAG = Procedure(
    "out-of-bag",
    "Out-of-bag split",
    "A bootstrap sample to train on, and the rows that it lacks, at least one, to test on.",
    ("n", "seed"),
    "split",
    [
        Family("small", lambda _: _sizes((SAFE_ROWS, 31, 50), 4), _LAWS),
        Family("large", lambda _: _sizes((301, 4003, 70_003), 1), _LAWS),
        Search(lambda _, d: {"n": d.integer(SAFE_ROWS, 999), "seed": d.integer(0, 99)}, _LAWS, 0.2),
        Climb(
            [Axis("{} rows", _of_rows, ladder(SAFE_ROWS, 100_001), 10**6 + 1)],
            (*_LAWS, drawn_alike),
        ),
        Family(
            "tiny",
            lambda _: _sizes((2, 3, 4, 5), 20),
            (not_empty,),
            about="So few rows that some bootstrap samples hold them all.",
        ),
        Family("seeds", lambda s: seeded_cases(s, SAFE_ROWS), (same_seed, seed_matters)),
        used_object((SAFE_ROWS, 1), (50, 1)),
        Family(
            "few-rows",
            _few_rows,
            (
                _experiment("out-chance", sample_counts, out_chance, out_targets, out_spelled),
                _experiment(
                    "distinct-share",
                    sample_counts,
                    distinct_share,
                    distinct_targets,
                    lambda case: ["len(set(ask(seed=seed)[0][0])) / n"],
                    by_betting=True,
                ),
            ),
            1,
        ),
    ],
    (Probe("empty-test", _EMPTY, empty_test, "how many of 40 splits of two rows are skipped"),),
    reference=est.out_of_bag,
)
