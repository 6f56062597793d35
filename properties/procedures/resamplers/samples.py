"""The bootstrap sample: n rows drawn independently and uniformly, with replacement.

A replicate is one call, recorded as the number of times that each row was drawn.
"""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.law import Broken, Suspects, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, rows
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure
from enew.properties.procedures.repeatability import same_seed, seed_matters, seeded_cases
from enew.properties.procedures.replicates import consecutive_seeds, draw, drawn, experiment, near
from enew.properties.procedures.single_calls import deviation, require_spread
from enew.properties.procedures.splitters.shuffles import (
    adjacent_labels,
    adjacent_picks,
    require_movement,
    seed_mistakes,
    spread_around,
    spread_of,
    spread_spelled,
)

CAUSE = "not-with-replacement"
NO_REPLACEMENT = Mistake("no-replacement", "rows are drawn without replacement")


def weights(f: Tested) -> tuple[str, Any]:
    sizes = [len(rows(answer, 100)) for answer in f.each([(100, seed) for seed in range(1, 65)])]
    return "poisson" if min(sizes) < 100 < max(sizes) else "multinomial", sizes[:4]


def read_sample(
    answer: Any, n: int, weights: str = "multinomial", drawn: str = "ask()"
) -> list[int]:
    """``drawn`` is Python for the sample."""
    sample = rows(answer, n)
    if weights == "multinomial" and len(sample) != n:
        broken = Broken(
            "wrong-sample-size", f"A sample of {n} rows has {len(sample)}.", len(sample), n
        )
        broken.asserting(f"len({drawn})")
        raise broken.explained("A bootstrap sample should have as many rows as the data.")
    return sample


@law()
def sample_size(f: Tested, n: int, seed: int, weights: str) -> None:
    """A bootstrap sample has n indices from 0 to n − 1, or about n with Poisson weights."""
    read_sample(f(n, seed), n, weights)


def counts_of(answers: Iterable[Any], case: Inputs) -> Array:
    """How often each sample holds each row."""
    n = case["n"]
    samples = [np.array(read_sample(answer, n, case["weights"]), dtype=int) for answer in answers]
    return np.array([np.bincount(sample, minlength=n) for sample in samples], dtype=np.int16)


def sample_counts(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    return counts_of(f.each([(case["n"], seed) for seed in consecutive_seeds(rng, case)]), case)


def why_not_drawn_alike(f: Tested, case: Inputs) -> Suspects:
    counts = drawn(f)
    never = np.flatnonzero(~counts.any(axis=0)).tolist()
    return {
        NO_REPLACEMENT: counts.max() == 1,
        **seed_mistakes(counts),
        Mistake("last-never", "the last row cannot be drawn"): never == [case["n"] - 1],
        Mistake("first-never", "the first row cannot be drawn"): never == [0],
    }


def chance_of(times: int, case: Inputs) -> float:
    """That one row is drawn so many times."""
    n = case["n"]
    if case["weights"] == "poisson":
        return math.exp(-1) / math.factorial(times)
    return float(math.comb(n, times) * n**-times * (1 - 1 / n) ** (n - times))


def chance_of_repeat(case: Inputs) -> float:
    return 1 - chance_of(0, case) - chance_of(1, case)


def row_repeats(counts: Array, case: Inputs) -> dict[str, Array]:
    """Each row's count is binomial. Being drawn twice or more is the rarer, cheaper event."""
    label = "the chance that row {} is drawn more than once"
    return {label.format(row): counts[:, row] > 1 for row in range(case["n"])}


def row_targets(case: Inputs) -> list[Target]:
    labels = row_repeats(np.zeros((1, case["n"])), case)
    return [rate(label, chance_of_repeat(case), margin=case["margin"]) for label in labels]


def rows_spelled(case: Inputs) -> list[str]:
    return [f"ask(seed=seed).count({row}) > 1" for row in range(case["n"])]


def distinct_share(counts: Array, case: Inputs) -> dict[str, Array]:
    """A sample holds 1 − (1 − 1/n)ⁿ of the rows on average, which tends to 0.632."""
    return {"the share of rows in a sample": (counts > 0).mean(axis=1)}


def distinct_targets(case: Inputs) -> list[Target]:
    truth, margin = 1 - chance_of(0, case), 0.4 * case["margin"]
    return [near("the share of rows in a sample", truth, margin).within(0, 1)]


def distinct_spelled(case: Inputs) -> list[str]:
    return ["len(set(ask(seed=seed))) / n"]


def adjacent_seeds(counts: Array, case: Inputs) -> dict[str, Array]:
    """What one seed repeats says nothing about what the next one does."""
    return adjacent_picks(counts > 1)


def adjacent_targets(case: Inputs) -> list[Target]:
    both = chance_of_repeat(case) ** 2
    return [rate(label, both, margin=case["margin"]) for label in adjacent_labels(case["n"])]


def adjacent_spelled(case: Inputs) -> list[str]:
    both = "ask(seed=seed).count({}) > 1 and ask(seed=seed + 1).count({}) > 1"
    return [both.format(*pair) for pair in adjacent_labels(case["n"]).values()]


def spread(counts: Array, case: Inputs) -> dict[str, Array]:
    """In a long file, every stretch is drawn from alike, and not in blocks."""
    return spread_of(counts > 0)


def spread_targets(case: Inputs) -> list[Target]:
    return spread_around(case, 1 - chance_of(0, case))


@law(method="Monte Carlo")
def rows_move(f: Tested, **case: Any) -> None:
    """Every row is sometimes drawn and sometimes not, the first and last included."""
    require_movement(draw(f, sample_counts, case, 0, case["calls"]) > 0, CAUSE, "ask(seed=seed)")


def require_drawn_alike(sample: list[int], n: int, spelled: str, weights: str) -> None:
    """``spelled`` is Python for the sample."""
    require_spread(sample, n, spelled, "a sample", CAUSE)
    # One draw changes the number of different rows by 1 at most, so McDiarmid's inequality holds.
    share, due = len(set(sample)) / n, 1 - chance_of(0, {"n": n, "weights": weights})
    if abs(share - due) > (allowed := deviation(n)):
        summary = f"A sample holds {share:.1%} of the {n:,} rows, where about {due:.1%} is due."
        broken = Broken(CAUSE, summary, round(share, 4), round(due, 4)).within(allowed)
        broken.matching({NO_REPLACEMENT: share == 1})
        raise broken.asserting(f"len(set({spelled})) / n")


@law(method="Monte Carlo")
def drawn_alike(f: Tested, n: int, seed: int, weights: str) -> None:
    """However long the input, a sample comes from all parts of it, and holds 63% of the rows."""
    require_drawn_alike(rows(f(n, seed), n), n, "ask()", weights)


def _of_rows(context: Context, n: int, room: int) -> Inputs:
    return {"n": n, "seed": context.seed(), **_weights(context)}


def sizes(context: Context) -> Iterator[Inputs]:
    for n in (*range(2, 13), 1, *context.rng.integers(13, 1000, context.cases).tolist()):
        yield {"n": n, "seed": 1 if n < 13 else context.seed(), **_weights(context)}


def large(context: Context) -> Iterator[Inputs]:
    return ({"n": n, "seed": context.seed(), **_weights(context)} for n in (301, 4003, 70_003))


def _weights(context: Context) -> Inputs:
    return {"weights": context.convention("weights")}


_experiment = partial(statistical, suspects=why_not_drawn_alike)
WEIGHTS = {
    "multinomial": "A resample has exactly n rows.",
    "poisson": "Each row has its own Poisson(1) weight, so a resample has about n rows.",
}

BOOTSTRAP_SAMPLE = Procedure(
    "bootstrap-sample",
    "Bootstrap sample",
    "n rows drawn independently and uniformly, with replacement.",
    ("n", "seed"),
    "rows",
    [
        Family("small", sizes, (sample_size,)),
        Family("large", large, (sample_size,)),
        Climb(
            [Axis("{} rows", _of_rows, ladder(1, 100_001), 10**6 + 1)], (sample_size, drawn_alike)
        ),
        Family("seeds", lambda context: seeded_cases(context, 20), (same_seed, seed_matters)),
        Family(
            "few-rows",
            lambda context: experiment(context, 256, n=10, **_weights(context)),
            (
                _experiment(
                    "row-chance", sample_counts, row_repeats, row_targets, rows_spelled, CAUSE
                ),
                _experiment(
                    "distinct-share",
                    sample_counts,
                    distinct_share,
                    distinct_targets,
                    distinct_spelled,
                    CAUSE,
                ),
                _experiment(
                    "seed-independence",
                    sample_counts,
                    adjacent_seeds,
                    adjacent_targets,
                    adjacent_spelled,
                    "related-seeds",
                    per_outcome=2,
                ),
            ),
            3,
        ),
        Family(
            "long-sorted",
            lambda context: experiment(context, 32, n=1003, calls=192, **_weights(context)),
            (
                _experiment(
                    "spread",
                    sample_counts,
                    spread,
                    spread_targets,
                    partial(spread_spelled, picks="ask(seed=seed)"),
                    CAUSE,
                    by_betting=True,
                ),
                rows_move,
            ),
            1,
        ),
    ],
    (Probe("weights", WEIGHTS, weights, "the sizes of samples of 100 rows under seeds 1 to 4"),),
    reference=est.bootstrap_sample,
)
