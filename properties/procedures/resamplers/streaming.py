"""A bootstrap of the mean that sees its data one batch at a time."""

from functools import partial

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs, number, parts
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Climb, Context, Family, Procedure
from enew.properties.procedures.repeatability import require_that_resamples_matter
from enew.properties.procedures.replicates import averages, draw, experiment, near, seeds
from enew.properties.procedures.single_calls import require_median

ROWS = 24
RESAMPLES = 16
MEAN = "the mean of the resampled means"
RATIO = "the squared standard error over its ideal value"


def sample_stream(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    """The data rise evenly from 0 to 1, so that batches differ."""
    x = np.linspace(0, 1, case["n"])
    answers = f.each([(x, case["batch_size"], RESAMPLES, seed) for seed in seeds(rng, case)])
    return np.array([_mean_and_error(answer, len(x)) for answer in answers])


def _mean_and_error(answer: object, rows: int) -> list[float]:
    found = [number(part) for part in parts(answer, ("mean", "error"))]
    for value in found:
        if not np.isfinite(value):
            summary = f"After {rows} rows its mean or standard error is not a finite number."
            broken = Broken("batches-lost", summary, value, "a finite number")
            raise broken.asserting("ask()", "all(np.isfinite(got))")
    return found


def centre(found: Array, case: Inputs) -> dict[str, Array]:
    """The resampled means centre on the mean of all batches."""
    return {MEAN: np.clip(found[:, 0], 0, 1)}


def more_calls(f: Tested, case: Inputs) -> Array:
    """A failure may show in a few calls, which are too few to tell mistakes apart."""
    return draw(f, sample_stream, case, 0, 64)


def why_off_centre(f: Tested, case: Inputs) -> Suspects:
    means, x = more_calls(f, case)[:, 0], np.linspace(0, 1, case["n"])
    size = case["batch_size"]
    return {
        Mistake("last-batch", "only the last batch counts"): averages(means, x[-size:].mean()),
        Mistake("first-batch", "only the first batch counts"): averages(means, x[:size].mean()),
    }


def why_wrong_spread(f: Tested, case: Inputs) -> Suspects:
    batches = np.linspace(0, 1, case["n"]).reshape(-1, case["batch_size"])
    squares, within = more_calls(f, case)[:, 1] ** 2, batches.var(axis=1).mean() / case["n"]
    fits = any(
        averages(1e3 * squares, 1e3 * within * b / RESAMPLES) for b in (RESAMPLES - 1, RESAMPLES)
    )
    words = "each batch is resampled to its own size, which hides the variation between batches"
    return {Mistake("by-batch", words): fits and len(batches) > 1}


def centre_targets(case: Inputs) -> list[Target]:
    return [near(MEAN, 0.5, 2 * case["margin"]).within(0, 1)]


def spread(found: Array, case: Inputs) -> dict[str, Array]:
    """The standard error is that of a bootstrap of all rows, however they were batched.

    The ratio is about χ²₁₅/15, which passes 3 once in 14,000 times, so clipping costs nothing.
    """
    ideal = np.var(np.linspace(0, 1, case["n"])) / case["n"]
    return {RATIO: np.minimum(found[:, 1] ** 2 / ideal, 3)}


def spread_targets(case: Inputs) -> list[Target]:
    """The divisor B lowers it by 1/B, and Poisson weights raise it by about 1/n."""
    return [near(RATIO, 1, 4 * case["margin"], reach=(1 / RESAMPLES, 1 / (ROWS - 2))).within(0, 3)]


def _batches(batch_size: int, context: Context) -> list[Inputs]:
    return experiment(context, 8, n=ROWS, batch_size=batch_size)


@law("all-batches", method="Monte Carlo")
def centre_at_any_size(
    f: Tested, n: int, batch_size: int, seed: int, n_resamples: int = RESAMPLES
) -> None:
    """The resampled means centre on the mean of all batches."""
    x = np.linspace(0, 1, n)
    error = float(x.std() / n**0.5)

    def distance(seed: int) -> float:
        return (_mean_and_error(f(x, batch_size, n_resamples, seed), n)[0] - 0.5) / error

    label = "the distance from the mean of all rows, in standard errors,"
    require_median(
        distance, seed, f"(ask(seed=seed)[0] - 0.5) / {error}", (-1.0, 1.0), label, "batches-lost"
    )


@law("standard-error", method="Monte Carlo")
def spread_at_any_size(
    f: Tested, n: int, batch_size: int, seed: int, n_resamples: int = RESAMPLES
) -> None:
    """The standard error is that of a bootstrap of all rows, however they were batched."""
    x = np.linspace(0, 1, n)
    ideal = x.var() / n

    def ratio(seed: int) -> float:
        return float(_mean_and_error(f(x, batch_size, n_resamples, seed), n)[1] ** 2 / ideal)

    require_median(
        ratio, seed, f"ask(seed=seed)[1] ** 2 / {ideal}", (0.7, 1.35), RATIO, "stream-variance"
    )


@law()
def resamples_matter(f: Tested, n: int, batch_size: int, seed: int, n_resamples: int = 0) -> None:
    """Under one seed, more resamples give another answer."""
    if not n_resamples:
        raise NotApplicable  # this case is about another size
    require_that_resamples_matter(f, (np.linspace(0, 1, n), batch_size), n_resamples, seed)


def _sized(context: Context, n: int, batch_size: int) -> Inputs:
    return {"n": n, "batch_size": batch_size, "seed": context.seed()}


def _of_resamples(context: Context, count: int, room: int) -> Inputs:
    """With fewer rows, one of thousands of Poisson resamples might be empty."""
    return {**_sized(context, 2 * ROWS, ROWS), "n_resamples": count}


_AXES = (
    Axis(
        "{} rows in one batch",
        lambda context, n, _: _sized(context, n, n),
        ladder(ROWS, 10_001),
        100_001,
    ),
    Axis(
        "{} batches of one row",
        lambda context, n, _: _sized(context, n, 1),
        ladder(ROWS, 301),
        4001,
    ),
    Axis("{} resamples", _of_resamples, ladder(RESAMPLES, 301), 5001),
)
_LAWS = (
    statistical(
        "all-batches",
        sample_stream,
        centre,
        centre_targets,
        lambda case: ["np.clip(ask(seed=seed)[0], 0, 1)"],
        "batches-lost",
        by_betting=True,
        suspects=why_off_centre,
    ),
    statistical(
        "standard-error",
        sample_stream,
        spread,
        spread_targets,
        lambda case: ["min(ask(seed=seed)[1] ** 2 / (x.var() / len(x)), 3)"],
        "stream-variance",
        by_betting=True,
        suspects=why_wrong_spread,
    ),
)

STREAMING_BOOTSTRAP = Procedure(
    "streaming-bootstrap",
    "Streaming bootstrap",
    "A bootstrap of the mean, fed in batches, gives the mean and standard error that one"
    " bootstrap of all the rows would give.",
    ("x", "batch_size", "n_resamples", "seed"),
    ("mean", "error"),
    [
        *(
            Family(name, partial(_batches, size), _LAWS, ROWS / size, f"24 rising values, {fed}.")
            for name, size, fed in (
                ("one-batch", ROWS, "in one batch"),
                ("sorted-batches", ROWS // 2, "in two batches"),
                ("single-rows", 1, "one at a time"),
            )
        ),
        Climb(_AXES, (centre_at_any_size, spread_at_any_size, resamples_matter)),
    ],
)
