"""The bootstrap sample: n rows drawn independently and uniformly, with replacement.

A replicate is one call, recorded as the number of times that each row was drawn.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.broken import Array, Broken, Inputs, Tested, behaves_like, rows
from enew.properties.procedures.procedure import (
    Context,
    Experiment,
    Family,
    Law,
    Probe,
    Procedure,
    experiment,
    near,
)
from enew.properties.procedures.repeatability import SAME_SEED, SEED_MATTERS, seeded_cases
from enew.properties.procedures.replicates import consecutive_seeds, draw, drawn
from enew.properties.procedures.splitters.shuffles import (
    adjacent_labels,
    adjacent_picks,
    require_movement,
    seed_mistakes,
    spread_around,
    spread_of,
)

CAUSE = "not-with-replacement"


def weights(f: Tested) -> tuple[str, Any]:
    sizes = [len(rows(answer, 100)) for answer in f.each([(100, seed) for seed in range(1, 65)])]
    return "poisson" if min(sizes) < 100 < max(sizes) else "multinomial", sizes[:4]


def read_sample(answer: Any, n: int, weights: str = "multinomial") -> list[int]:
    sample = rows(answer, n)
    if weights == "multinomial" and len(sample) != n:
        broken = Broken(
            "wrong-sample-size", f"A sample of {n} rows has {len(sample)}.", len(sample), n
        )
        raise broken.explained("A bootstrap sample should have as many rows as the data.")
    return sample


def sample_size(f: Tested, n: int, seed: int, weights: str) -> None:
    """A bootstrap sample has n indices from 0 to n − 1, or about n with Poisson weights."""
    read_sample(f(n, seed), n, weights)


def counts_of(answers: Sequence[Any], case: Inputs) -> Array:
    """How often each sample holds each row."""
    n = case["n"]
    samples = [np.array(read_sample(answer, n, case["weights"]), dtype=int) for answer in answers]
    return np.array([np.bincount(sample, minlength=n) for sample in samples], dtype=np.int16)


def sample_counts(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    return counts_of(f.each([(case["n"], seed) for seed in consecutive_seeds(rng, case)]), case)


def why_not_drawn_alike(f: Tested, case: Inputs) -> str:
    counts = drawn(f)
    never = np.flatnonzero(~counts.any(axis=0)).tolist()
    return behaves_like(
        {
            "rows are drawn without replacement": counts.max() == 1,
            **seed_mistakes(counts),
            "the last row cannot be drawn": never == [case["n"] - 1],
            "the first row cannot be drawn": never == [0],
        }
    )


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


def distinct_share(counts: Array, case: Inputs) -> dict[str, Array]:
    """A sample holds 1 − (1 − 1/n)ⁿ of the rows on average, which tends to 0.632."""
    return {"the share of rows in a sample": (counts > 0).mean(axis=1)}


def distinct_targets(case: Inputs) -> list[Target]:
    truth, margin = 1 - chance_of(0, case), 0.4 * case["margin"]
    return [near("the share of rows in a sample", truth, margin).within(0, 1)]


def adjacent_seeds(counts: Array, case: Inputs) -> dict[str, Array]:
    """What one seed repeats says nothing about what the next one does."""
    return adjacent_picks(counts > 1)


def adjacent_targets(case: Inputs) -> list[Target]:
    both = chance_of_repeat(case) ** 2
    return [rate(label, both, margin=case["margin"]) for label in adjacent_labels(case["n"])]


def spread(counts: Array, case: Inputs) -> dict[str, Array]:
    """In a long file, every stretch is drawn from alike, and not in blocks."""
    return spread_of(counts > 0)


def spread_targets(case: Inputs) -> list[Target]:
    return spread_around(case, 1 - chance_of(0, case))


def rows_move(f: Tested, **case: Any) -> None:
    """Every row is sometimes drawn and sometimes not, the first and last included."""
    require_movement(draw(f, sample_counts, case, 0, case["calls"]) > 0, CAUSE)


def sizes(context: Context) -> Iterator[Inputs]:
    for n in (*range(2, 13), 1, *context.rng.integers(13, 1000, context.cases).tolist()):
        yield {"n": n, "seed": 1 if n < 13 else context.seed(), **_weights(context)}


def large(context: Context) -> Iterator[Inputs]:
    return ({"n": n, "seed": context.seed(), **_weights(context)} for n in (301, 4003, 70_003))


def _weights(context: Context) -> Inputs:
    return {"weights": context.convention("weights")}


_experiment = partial(Experiment, explain=why_not_drawn_alike)
WEIGHTS = {
    "multinomial": "A resample has exactly n rows.",
    "poisson": "Each row has its own Poisson(1) weight, so a resample has about n rows.",
}

BOOTSTRAP_SAMPLE = Procedure(
    "bootstrap-sample",
    "Bootstrap sample",
    "n rows drawn independently and uniformly, with replacement.",
    ("n", "seed"),
    [
        Family("small", sizes, (Law("sample-size", sample_size),)),
        Family("large", large, (Law("sample-size", sample_size),)),
        Family("seeds", lambda context: seeded_cases(context, 20), (SAME_SEED, SEED_MATTERS)),
        Family(
            "few-rows",
            lambda context: experiment(context, 256, n=10, **_weights(context)),
            (
                _experiment("row-chance", sample_counts, row_repeats, row_targets, CAUSE),
                _experiment(
                    "distinct-share", sample_counts, distinct_share, distinct_targets, CAUSE
                ),
                _experiment(
                    "seed-independence",
                    sample_counts,
                    adjacent_seeds,
                    adjacent_targets,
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
                    "spread", sample_counts, spread, spread_targets, CAUSE, by_betting=True
                ),
                Law("rows-move", rows_move, "Monte Carlo"),
            ),
            1,
        ),
    ],
    (Probe("weights", WEIGHTS, weights, "the sizes of samples of 100 rows under seeds 1 to 4"),),
    reference=est.bootstrap_sample,
)
