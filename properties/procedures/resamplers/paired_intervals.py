"""A bootstrap interval for the mean difference of two columns, such as two models' marks.

It has the laws of any bootstrap interval, on the differences, and two about the pairing.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from enew import estimators as est
from enew.properties.engine.law import Broken, NotApplicable, law
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Family, Procedure
from enew.properties.procedures.repeatability import (
    NOT_REPEATABLE,
    inputs_unchanged,
    same_seed,
    seeded_cases,
)
from enew.properties.procedures.resamplers import intervals
from enew.properties.procedures.resamplers.intervals import WAVE, asking, ends, partner
from enew.properties.procedures.single_calls import require_median

_NEIGHBOURING_RANK = 0.05
"""Of the width. Rounding may move an end to the next order statistic."""


@law()
def pairs_kept(f: Tested, x: Sequence[float], seed: int) -> None:
    """Under one seed, what is added to both values of a pair changes nothing."""
    a, b, *rest = asking(f, np.array(x), 0.95, seed)
    got = ends(f(a, b, *rest))
    # Not x itself: rounding makes a − b differ from it, and may part values that were tied.
    plain = a - b, np.zeros(len(x)), *rest
    expected = ends(f(*plain))
    if ends(f.afresh(*plain)) != expected:
        raise NotApplicable(NOT_REPEATABLE)
    tolerance = _NEIGHBOURING_RANK * abs(expected[1] - expected[0])
    if not np.allclose(got, expected, rtol=0, atol=tolerance):
        summary = "Two inputs with the same differences a − b get different intervals."
        broken = Broken("unpaired", summary, got, expected).within(tolerance)
        broken.asserting("ask()", "np.allclose(got, ask(a - b, 0 * b), 0, tolerance)")
        raise broken.explained("Resample the differences, so that each pair stays together.")


@law("around-the-estimate", method="Monte Carlo")
def around_the_mean_difference(f: Tested, n: int, confidence: float, seed: int) -> None:
    """An interval lies around the mean of a − b, over all the rows, tied pairs included."""

    def distance(seed: int) -> float:
        x = np.sort(np.random.RandomState(seed).exponential(size=n) * (np.arange(n) % 2))
        found = ends(f.afresh(*asking(f, x, confidence, seed)))
        return float((np.mean(found) - x.mean()) * n**0.5)

    steps = f"x = np.sort(rng.exponential(size={n}) * (np.arange({n}) % 2))"
    spelled = f"{steps}\n(np.mean(ask(x + b, b, seed=seed)) - x.mean()) * {n} ** 0.5"
    label = "the midpoint's distance from the mean of a − b, in standard errors,"
    require_median(distance, seed, spelled, (-1.0, 1.0), label, "off-centre")


_SECOND = partner(len(WAVE))

PAIRED_BOOTSTRAP_INTERVAL = Procedure(
    "paired-bootstrap-interval",
    "Paired bootstrap interval",
    "An interval for the mean of a − b, from resamples in which each pair stays together.",
    ("a", "b", "confidence", "seed"),
    ("low", "high"),
    [
        Family(
            "seeds",
            lambda context: seeded_cases(
                context, (_SECOND + WAVE).tolist(), _SECOND.tolist(), 0.95
            ),
            (same_seed, inputs_unchanged),
        ),
        Family("small", intervals.small_samples, (intervals.nested, pairs_kept)),
        Climb(intervals.AXES, (intervals.width_at_any_size, around_the_mean_difference), 2),
        intervals.normal_mean(is_paired=True),
    ],
    (intervals.CONSTANT_DATA,),
    reference=partial(est.paired_bootstrap_interval, n_resamples=500),
)
