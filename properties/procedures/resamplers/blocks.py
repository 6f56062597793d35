"""Block bootstraps, which resample runs of consecutive rows.

A replicate is one call, recorded as its indices.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import same_seed, seed_matters, seeded_cases
from enew.properties.procedures.replicates import (
    averages,
    consecutive_seeds,
    drawn,
    experiment,
    near,
)
from enew.properties.procedures.resamplers.samples import (
    CAUSE,
    counts_of,
    distinct_share,
    distinct_spelled,
    distinct_targets,
    read_sample,
    why_not_drawn_alike,
)
from enew.properties.procedures.single_calls import require_median

UNKNOWN = "unknown"
_FEWEST_BLOCKS = 20
"""With fewer, one block often starts by chance where the last has ended."""
FOLLOWS_ON = "the share of indices that follow on from the one before"
VARIANCE = "the variance of the resampled mean over its ideal value"


def probe_samples(f: Tested) -> Array:
    answers = f.each([(60, 5, seed) for seed in range(1, 129)])
    return np.array([read_sample(answer, 60) for answer in answers])


def follow_on(samples: Array) -> Array:
    return np.asarray(np.diff(samples) % samples.shape[-1] == 1)


def scheme(f: Tested) -> tuple[str, Any]:
    samples = probe_samples(f)
    steps, witness = follow_on(samples), samples[0, :12].tolist()
    if not steps[:, np.arange(1, 60) % 5 > 0].all():
        # Blocks of another fixed length always go on at some places. Random lengths never do.
        is_random = not steps.all(axis=0).any() and steps.mean() > 0.3
        return "stationary" if is_random else UNKNOWN, witness
    if not (samples[:, ::5] % 5).any():
        return "non-overlapping", witness
    return "circular" if (samples[:, ::5] > 55).any() else "moving", witness


@kept_with_its_argument
def why_not_blocks(f: Tested) -> Suspects:
    samples = probe_samples(f)
    steps, place = follow_on(samples), np.arange(1, 60)
    mistakes = {
        Mistake("no-blocks", "rows are drawn singly, whatever the block length"): steps.mean()
        < 0.04
    }
    for length in (4, 6):
        fits = (steps.all(axis=0) == (place % length > 0)).all()
        mistakes[Mistake(f"block-length={length}", f"blocks of 5 rows have {length}")] = fits
    return mistakes


@law()
def whole_blocks(f: Tested, n: int, block_length: int, seed: int, follows: str) -> None:
    """A sample has n indices in range, in runs of consecutive rows as long as the block."""
    sample = np.array(read_sample(f(n, block_length, seed), n))
    goes_on = np.diff(sample) == 1 if follows == "moving" else follow_on(sample)
    place = np.arange(1, n)
    if follows == "non-overlapping":  # a short last block may be drawn too
        is_short = (sample[:-1] == n - 1) & (n % block_length > 0)
        is_last = (sample[:-1] % block_length == block_length - 1) | is_short
        is_last |= (place % block_length == 0) & (n % block_length > 0)
        sound = goes_on | (is_last & (sample[1:] % block_length == 0))
    else:
        sound = goes_on | (place % block_length == 0) | (follows == "stationary")
    if not sound.all():
        at = int(np.argmin(sound))
        summary = (
            f"At place {at + 1}, inside a block, row {sample[at + 1]} follows row {sample[at]}."
        )
        broken = Broken("broken-blocks", summary, sample[: at + 2][-12:], "consecutive rows")
        broken.asserting(*_in_whole_blocks(follows))
        raise broken.suspecting(why_not_blocks, f)


def _in_whole_blocks(scheme: str) -> tuple[str, str]:
    step = "np.diff(sample)" if scheme == "moving" else "np.diff(sample) % n"
    breaks = f"sample = np.array(ask())\nnp.flatnonzero({step} != 1) + 1"
    return breaks, f"not any({'sample[got]' if scheme == 'non-overlapping' else 'got'} % block)"


@law(method="Monte Carlo")
def block_length(f: Tested, n: int, block_length: int, seed: int, follows: str) -> None:
    """Whatever the block length, runs of consecutive rows are about that long."""
    if n < _FEWEST_BLOCKS * block_length or follows == UNKNOWN:
        raise NotApplicable("The blocks' length, because they are too few, or of no known scheme.")

    def ratio(seed: int) -> float:
        sample = np.array(read_sample(f(n, block_length, seed), n))
        return float(n / (1 + np.sum(~follow_on(sample))) / block_length)

    spelled = "n / (1 + np.sum(np.diff(ask(seed=seed)) % n != 1)) / block"
    label = "the length of a run over that of a block"
    require_median(ratio, seed, spelled, (0.75, 1.3), label, "wrong-run-lengths")


def sample_indices(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    calls = [(case["n"], case["block_length"], seed) for seed in consecutive_seeds(rng, case)]
    return np.array([read_sample(answer, case["n"]) for answer in f.each(calls)])


def block_starts(samples: Array, case: Inputs) -> dict[str, Array]:
    """Blocks start alike at every row that the scheme allows, the last one included."""
    if case["follows"] == "stationary":
        starts, label = samples, "the share of indices that are row {}"
    else:
        starts, label = (
            samples[:, :: case["block_length"]],
            "the share of blocks that start at row {}",
        )
    return {label.format(row): (starts == row).mean(axis=1) for row in range(case["n"])}


def allowed_starts(case: Inputs) -> range:
    n, length = case["n"], case["block_length"]
    fitting = {"moving": range(n - length + 1), "non-overlapping": range(0, n, length)}
    return fitting.get(case["follows"], range(n))


def start_targets(case: Inputs) -> list[Target]:
    allowed, labels = allowed_starts(case), list(block_starts(np.zeros((1, case["n"])), case))
    return [near(labels[row], 1 / len(allowed), case["margin"]).within(0, 1) for row in allowed]


def starts_spelled(case: Inputs) -> list[str]:
    step = 1 if case["follows"] == "stationary" else case["block_length"]
    return [f"np.mean(np.array(ask(seed=seed))[::{step}] == {row})" for row in allowed_starts(case)]


def why_uneven_starts(f: Tested, case: Inputs) -> Suspects:
    seen = set(drawn(f)[:, :: case["block_length"]].ravel().tolist())
    last = Mistake("last-never", "the last row at which a block can start is never chosen")
    return {last: seen == set(allowed_starts(case)[:-1])}


def run_lengths(samples: Array, case: Inputs) -> dict[str, Array]:
    """Runs break as often as the block length says: a stationary one with the chance 1/b."""
    return {FOLLOWS_ON: follow_on(samples).mean(axis=1)}


def run_targets(case: Inputs) -> list[Target]:
    """A new block may by chance start where the one before would have gone on."""
    n, length, starts = case["n"], case["block_length"], allowed_starts(case)
    breaks = 1 / length if case["follows"] == "stationary" else (n / length - 1) / (n - 1)
    by_chance = sum((start + length) % n in starts for start in starts) / len(starts) ** 2
    return [near(FOLLOWS_ON, 1 - breaks * (1 - by_chance), 0.6 * case["margin"]).within(0, 1)]


def why_wrong_runs(f: Tested, case: Inputs) -> Suspects:
    shares = follow_on(drawn(f)).mean(axis=1)
    mistakes = {
        Mistake(
            f"run-length={length}",
            f"runs have the mean length {length}, not {case['block_length']}",
        ): averages(shares, 1 - (1 - 1 / case["n"]) / length)
        for length in (case["block_length"] - 1, case["block_length"] + 1)
    }
    return mistakes if case["follows"] == "stationary" else {}


def ideal_variance(x: Array, length: int, scheme: str) -> float:
    """Of the resampled mean, for a block length that divides n."""
    n = len(x)
    if scheme in ("moving", "non-overlapping"):
        means = np.convolve(x, np.ones(length) / length, "valid")
        return float(np.var(means if scheme == "moving" else means[::length]) * length / n)
    lag, centred = np.arange(n), x - x.mean()
    covariance = np.array([centred @ np.roll(centred, h) / n for h in lag])
    if scheme == "circular":
        weight = np.maximum(1 - lag / length, 0)
    else:
        weight = (1 - lag / n) * (1 - 1 / length) ** lag
    return float((2 * weight @ covariance - covariance[0]) / n)


def mean_variance(samples: Array, case: Inputs) -> dict[str, Array]:
    """The resampled mean varies as much as independent blocks make it."""
    n = case["n"]
    ideal = ideal_variance(np.arange(n), case["block_length"], case["follows"])
    return {VARIANCE: (samples.mean(axis=1) - (n - 1) / 2) ** 2 / ideal}


def variance_targets(case: Inputs) -> list[Target]:
    return [near(VARIANCE, 1, 6 * case["margin"])]


def variance_spelled(case: Inputs) -> list[str]:
    ideal = ideal_variance(np.arange(case["n"]), case["block_length"], case["follows"])
    return [f"(np.mean(ask(seed=seed)) - (n - 1) / 2) ** 2 / {ideal}"]


def sample_single_rows(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    return counts_of(f.each([(case["n"], 1, seed) for seed in consecutive_seeds(rng, case)]), case)


def _case(context: Context, n: int, length: int, seed: int) -> Inputs:
    return {"n": n, "block_length": length, "seed": seed, "follows": context.convention("scheme")}


def _small(context: Context) -> Iterator[Inputs]:
    for n, length, seed in itertools.product(range(2, 14), range(1, 7), (1, 2)):
        if length < n:
            yield _case(context, n, length, seed)


def _large(context: Context) -> Iterator[Inputs]:
    return (_case(context, n, 17, context.seed()) for n in (301, 4003, 70_003))


def _any_case(context: Context, d: Draw) -> Inputs:
    length = d.integer(1, 60)
    return _case(context, length + d.integer(1, 300), length, d.integer(0, 99))


def _of_rows(context: Context, n: int, room: int) -> Inputs:
    return _case(context, n, 3, context.seed())


def _of_blocks(context: Context, length: int, room: int) -> Inputs:
    return _case(context, 2 * _FEWEST_BLOCKS * room + 1, length, context.seed())


_AXES = (
    Axis("{} rows", _of_rows, ladder(4, 10_001), 10**6 + 1),
    Axis("blocks of {}", _of_blocks, ladder(1, 1001), 10_001),
)


def _few_rows(context: Context) -> list[Inputs]:
    if context.convention("scheme") == UNKNOWN:
        raise NotApplicable("Where blocks start and end, because they follow no known scheme.")
    return experiment(context, 256, n=12, block_length=3, follows=context.convention("scheme"))


_LAWS = (whole_blocks,)
_SCHEMES = {
    "circular": "Blocks start anywhere, and wrap around the end.",
    "moving": "Blocks start wherever they fit, so the first and last rows are rarer.",
    "stationary": "Blocks have random lengths.",
    "non-overlapping": "Blocks start at multiples of their length.",
    UNKNOWN: "Its blocks follow no known scheme.",
}

BLOCK_BOOTSTRAP = Procedure(
    "block-bootstrap",
    "Block bootstrap sample",
    "n indices in independent runs of consecutive rows. Blocks of one row are the plain bootstrap.",
    ("n", "block", "seed"),
    "rows",
    [
        Family("small", _small, _LAWS),
        Family("large", _large, _LAWS),
        Search(_any_case, _LAWS, 0.2),
        Climb(_AXES, (*_LAWS, block_length)),
        Family("seeds", lambda s: seeded_cases(s, 40, 4), (same_seed, seed_matters)),
        Family(
            "few-rows",
            _few_rows,
            (
                statistical(
                    "block-starts",
                    sample_indices,
                    block_starts,
                    start_targets,
                    starts_spelled,
                    "uneven-blocks",
                    by_betting=True,
                    suspects=why_uneven_starts,
                ),
                statistical(
                    "run-lengths",
                    sample_indices,
                    run_lengths,
                    run_targets,
                    lambda case: ["np.mean(np.diff(ask(seed=seed)) % n == 1)"],
                    "wrong-run-lengths",
                    by_betting=True,
                    suspects=why_wrong_runs,
                ),
                statistical(
                    "mean-variance",
                    sample_indices,
                    mean_variance,
                    variance_targets,
                    variance_spelled,
                    "wrong-variance",
                ),
            ),
            1,
        ),
        Family(
            "blocks-of-one",
            lambda context: experiment(context, 256, n=10, weights="multinomial"),
            (
                statistical(
                    "distinct-share",
                    sample_single_rows,
                    distinct_share,
                    distinct_targets,
                    distinct_spelled,
                    CAUSE,
                    by_betting=True,
                    suspects=why_not_drawn_alike,
                ),
            ),
            0.5,
            "Ten rows in blocks of one, which is the plain bootstrap.",
        ),
    ],
    (Probe("scheme", _SCHEMES, scheme, "the first indices of 60, in blocks of 5"),),
    latex=r"\operatorname{Var}^*\bar x^* = \frac1n\left(c_0 + 2\sum_{h\ge1} w_h c_h\right)",
    reference=est.block_bootstrap,
)
