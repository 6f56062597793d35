"""Bootstrap confidence intervals, of any kind: percentile, basic, normal, BCa or studentised."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.montecarlo.decision import Target
from enew.properties.procedures.answers import Inputs, finite, number, parts
from enew.properties.procedures.caller import Call, Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.inference.tails import z_for
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure
from enew.properties.procedures.repeatability import (
    NOT_REPEATABLE,
    inputs_unchanged,
    same_seed,
    seeded_cases,
)
from enew.properties.procedures.replicates import experiment, near, seeds
from enew.properties.procedures.resamplers.precision import (
    as_cancellation,
    changes_of_unit,
    precision_of,
    precision_probe,
    why_unit_matters,
)
from enew.properties.procedures.single_calls import (
    as_for_fewer_rows,
    require_median,
)

Z = 1.959963984540054
"""The normal quantile for a two-sided 95% interval."""
COVERAGE = "the coverage of a 95% interval"
WIDTH = "the width over that of the normal interval"
_MOST_FOR_A_MEDIAN = 500
"""On more rows, the medians of all resamples take too long."""
LEAN = "the midpoint for x plus that for −x, in widths"


def ends(answer: Any) -> list[float]:
    return [finite(end) for end in parts(answer, ("low", "high"))]


def partner(n: int) -> Array:
    """The second of two paired columns. It varies far more than their difference."""
    return np.asarray(8.0 * (np.arange(n) % 5))


def asking(f: Tested, x: Array, confidence: float, seed: int) -> Call:
    """The call that asks for an interval for the mean of x, which may be that of a difference."""
    if "statistic" in f.signature:
        return x, "mean", confidence, seed
    return x + partner(len(x)), partner(len(x)), confidence, seed


def _spelled_asking(is_paired: bool) -> str:
    b = "8.0 * (np.arange(len(x)) % 5)"
    return f"ask(x + {b}, {b}, seed=seed)" if is_paired else "ask(x, seed=seed)"


def on_constant_data(f: Tested) -> tuple[str, Any]:
    """Several methods divide by a spread of 0 here, so the interval may be undefined."""
    try:
        answer = f(*asking(f, np.full(32, 2.0), 0.95, 1))
        found = [number(end) for end in parts(answer, ("low", "high"))]
    except Broken as refusal:
        return "raises", refusal.got
    if np.isnan(found).all():
        return "NaN", found
    if not np.allclose(found, 2.0):
        summary = "Constant data get an interval that is neither the constant nor undefined."
        broken = Broken("wrong-interval", summary, found, [2.0, 2.0])
        raise broken.asserting("ask()", "np.allclose(got, 2) or all(np.isnan(got))", may_raise=True)
    return "point", found


def detect_precision(f: Tested) -> tuple[str, Any]:
    return precision_of(lambda x: abs(ends(f(x, "mean", 0.95, 1))[1]))


@law()
def nested(f: Tested, x: Sequence[float], seed: int) -> None:
    """The ends are in order, and a higher confidence gives a wider interval around a lower one."""
    narrow, wide = (ends(f(*asking(f, np.array(x), level, seed))) for level in (0.5, 0.99))
    if wide[0] < narrow[0] < narrow[1] < wide[1]:
        return
    if narrow[0] > narrow[1] or wide[0] > wide[1]:
        summary = "An interval's lower end lies above its upper end."
    elif narrow[0] == narrow[1]:
        summary = "The 50% interval has no width, although the data vary."
    elif narrow == wide:
        summary = "The 50% interval is the same as the 99% one."
    elif wide[0] <= narrow[0] and narrow[1] <= wide[1]:
        summary = "The 99% interval ends where the 50% one does on one side."
    else:
        summary = "The 50% interval does not lie inside the 99% one."
    broken = Broken("wrong-level", summary, [narrow, wide], "a 50% interval well inside a 99% one")
    both = "np.array([ask(confidence=0.5), ask(confidence=0.99)])"
    broken.asserting(both, "got[1, 0] < got[0, 0] < got[0, 1] < got[1, 1]")
    raise broken.suspecting(why_wrong_level, f, {})


def why_wrong_level(f: Tested, case: Inputs) -> Suspects:
    """Measures the half-width in standard errors at two levels, which tells the mistakes apart."""
    data = np.random.RandomState(0).standard_normal((64, 100))
    errors = data.std(axis=1, ddof=1) / 10
    found = [
        np.array([ends(f(*asking(f, x, level, seed))) for seed, x in enumerate(data, start=1)])
        for level in (0.95, 0.8)
    ]
    reach = np.array([np.mean((both[:, 1] - both[:, 0]) / (2 * errors)) for both in found])
    right = np.array([Z, 1.2816])
    forms = {
        Mistake("alpha-each-tail", "α is left in each tail, not α/2"): [1.6449, 0.8416],
        Mistake("alpha-quarter", "α/4 is left in each tail, not α/2"): [2.2414, 1.6449],
        Mistake("confidence-as-alpha", "the confidence is read as α"): [0.0627, 0.2533],
        Mistake("ends-swapped", "the ends are swapped"): -right,
        Mistake("data-spread", "the spread of the data, not that of the statistic"): 10 * right,
        Mistake("root-n-twice", "the spread of the statistic is divided by √n once more"): right
        / 10,
    }
    return {
        Mistake("no-width", "both ends are the same number"): not reach.any(),
        Mistake("confidence-ignored", "the confidence is ignored"): np.array_equal(
            found[0], found[1]
        ),
        **{form: np.allclose(reach, z, rtol=0.06, atol=0) for form, z in forms.items()},
    }


@law()
def equivariance(f: Tested, **case: Any) -> None:
    """Under one seed, the interval for a·x + b is a times that for x, plus b."""
    x, scale, shift, seed = np.array(case["x"]), case["scale"], case["shift"], case["seed"]
    base = ends(f(x, "mean", 0.95, seed))
    if ends(f.afresh(x, "mean", 0.95, seed)) != base:
        raise NotApplicable(NOT_REPEATABLE)
    expected = [scale * end + shift for end in base]
    got = ends(f(scale * x + shift, "mean", 0.95, seed))
    # Rounding may move an end to a neighbouring order statistic, a few percent of the width.
    tolerance = 0.05 * scale * abs(base[1] - base[0])
    if np.allclose(got, expected, rtol=0, atol=tolerance):
        return

    def variance(data: Array) -> float:
        return float(np.diff(ends(f(data, "mean", 0.95, seed)))[0] / (2 * Z)) ** 2

    summary = f"The interval for {scale:g}·x + {shift:g} is not x's, moved likewise."
    broken = Broken("not-equivariant", summary, got, expected).within(tolerance)
    moved = f"{scale} * ask() + {shift}"
    broken.asserting(f"ask({scale} * x + {shift})", f"np.allclose(got, {moved}, 0, tolerance)")
    if shift > 100:
        raise as_cancellation(broken, variance, case["precision"])
    raise broken.suspecting(why_unit_matters, broken)


def sample_normal(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    """The interval for a normal mean of 1, and the sample's standard error."""
    data = 1 + 2 * rng.standard_normal((case["block"], case["n"]))
    calls = [asking(f, data[call], 0.95, seed) for call, seed in enumerate(seeds(rng, case))]
    errors = data.std(axis=1, ddof=1) / np.sqrt(case["n"])
    return np.column_stack([[ends(answer) for answer in f.each(calls)], errors])


def coverage(found: Array, case: Inputs) -> dict[str, Array]:
    """A 95% interval covers the true value about 95 times in 100."""
    return {COVERAGE: (found[:, 0] <= 1) & (found[:, 1] >= 1)}


def coverage_targets(case: Inputs) -> list[Target]:
    """The region is wide because a right interval covers a little less on finite data."""
    return [Target(COVERAGE, (0.90, 0.99), bounds=(0, 1), centre=0.95)]


def width(found: Array, case: Inputs) -> dict[str, Array]:
    """For a normal mean, a 95% interval is about 2 × 1.96 standard errors wide.

    Every method is close to x̄ ± 1.96·s/√n here. This sees a 90% interval, as coverage cannot.
    """
    return {WIDTH: (found[:, 1] - found[:, 0]) / (2 * Z * found[:, 2])}


def width_targets(case: Inputs) -> list[Target]:
    return [near(WIDTH, 1, 0.1)]


def _on_normal_data(outcome: str, is_paired: bool) -> Callable[[Inputs], list[str]]:
    def spelled(case: Inputs) -> list[str]:
        data = f"x = 1 + 2 * rng.standard_normal({case['n']})"
        return [f"{data}\nlow, high = {_spelled_asking(is_paired)}\n{outcome}"]

    return spelled


def sample_mirrored(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    n = case["n"]
    data = [rng.permutation(n) < rng.randint(n // 4, n // 2) for _ in range(case["block"])]
    if case.get("untied"):
        data = [x + rng.uniform(-0.2, 0.2, n) for x in data]
    calls = [
        (sign * data[call], "mean", 0.95, seed)
        for call, seed in enumerate(seeds(rng, case))
        for sign in (1.0, -1.0)
    ]
    midpoints = np.mean([ends(answer) for answer in f.each(calls)], axis=1)
    return np.asarray((midpoints[0::2] + midpoints[1::2]) / (2 * Z * np.std(data, axis=1) / n**0.5))


def lean(found: Array, case: Inputs) -> dict[str, Array]:
    """On 0/1 data, as in an accuracy, the interval for −x mirrors that for x.

    Only on average: rules for a sample quantile differ by a rank between the two tails.
    """
    return {LEAN: np.clip(found, -0.5, 0.5)}


def why_it_leans(f: Tested, case: Inputs) -> Suspects:
    """Ties are to blame only if the lean goes when they are broken."""
    untied = sample_mirrored(f, np.random.RandomState(0), {**case, "block": 128, "untied": True})
    advice = (
        "The lean goes when the ties in the data are broken. Resamples that tie with the estimate,"
        " as in the bias correction of BCa, should count half on each side of it."
    )
    mistake = Mistake("ties-on-one-side", "ties with the estimate count on one side", advice=advice)
    return {mistake: abs(np.mean(untied)) <= 0.04}


def lean_spelled(case: Inputs) -> list[str]:
    n = case["n"]
    steps = [
        f"x = 1.0 * (rng.permutation({n}) < rng.randint({n // 4}, {n // 2}))",
        "midpoints = np.mean(ask(x, seed=seed)) + np.mean(ask(-x, seed=seed))",
        f"np.clip(midpoints / (2 * {Z:.4f} * x.std() / {n} ** 0.5), -0.5, 0.5)",
    ]
    return ["\n".join(steps)]


def lean_targets(case: Inputs) -> list[Target]:
    return [near(LEAN, 0, 0.1).within(-0.5, 0.5)]


@law("width", method="Monte Carlo")
def width_at_any_size(f: Tested, n: int, confidence: float, seed: int) -> None:
    """For a normal mean, an interval is about 2z standard errors wide."""
    z = z_for(confidence)

    def ratio(seed: int) -> float:
        x = np.random.RandomState(seed).standard_normal(n)
        low, high = ends(f.afresh(*asking(f, x, confidence, seed)))
        return float((high - low) / (2 * z * x.std(ddof=1) / n**0.5))

    asked = _spelled_asking(is_paired="statistic" not in f.signature)
    steps = f"x = rng.standard_normal({n})\nlow, high = {asked}"
    spelled = f"{steps}\n(high - low) / (2 * {z:.4f} * x.std(ddof=1) / {n} ** 0.5)"
    try:
        require_median(ratio, seed, spelled, (0.8, 1.25), WIDTH, "wrong-level")
    except Broken as broken:
        if isinstance(broken.got, float):
            broken.matching(as_for_fewer_rows(f, n, broken.got**2))
        raise broken.suspecting(why_wrong_level, f, {}) from None


@law(method="Monte Carlo")
def around_the_estimate(f: Tested, n: int, confidence: float, seed: int) -> None:
    """An interval lies around the statistic that was asked for, and of all the rows."""
    statistic = "median" if n < _MOST_FOR_A_MEDIAN else "mean"

    def distance(seed: int) -> float:
        x = np.sort(np.random.RandomState(seed).exponential(size=n))
        found = [
            number(end) for end in parts(f.afresh(x, statistic, confidence, seed), ("low", "high"))
        ]
        # BCa may have no value for a median. NaN lies outside no band.
        return float((np.mean(found) - getattr(np, statistic)(x)) * n**0.5)

    steps = f"x = np.sort(rng.exponential(size={n}))"
    spelled = f"{steps}\n(np.mean(ask(x, seed=seed)) - statistic(x)) * {n} ** 0.5"
    label = f"the midpoint's distance from the {statistic}, in standard errors,"
    require_median(distance, seed, spelled, (-1.0, 1.0), label, "off-centre")


def _sized(context: Context, n: int, confidence: float) -> Inputs:
    return {"n": n, "confidence": confidence, "seed": context.seed()}


AXES = (
    Axis("{} rows", lambda context, n, _: _sized(context, n, 0.95), ladder(32, 3001)[1:], 40_001),
    # Past 99%, a right subject with few resamples has none far enough out.
    Axis(
        "a confidence of {}",
        lambda context, level, _: _sized(context, 200, level),
        (0.6, 0.85, 0.98),
        is_a_size=False,
    ),
)


def normal_mean(is_paired: bool) -> Family:
    return Family(
        "normal-mean",
        lambda context: experiment(context, 64, n=100),
        (
            statistical(
                "width",
                sample_normal,
                width,
                width_targets,
                _on_normal_data(
                    f"(high - low) / (2 * {Z:.4f} * x.std(ddof=1) / len(x) ** 0.5)", is_paired
                ),
                "wrong-level",
                suspects=why_wrong_level,
            ),
            statistical(
                "coverage",
                sample_normal,
                coverage,
                coverage_targets,
                _on_normal_data("low <= 1 <= high", is_paired),
                "wrong-level",
                by_betting=True,
                suspects=why_wrong_level,
            ),
        ),
        10,
        "100 normal values, drawn afresh for each call.",
    )


def small_samples(context: Context) -> Iterator[Inputs]:
    yield {"x": WAVE, "seed": 1}
    for _ in range(context.cases // 4):
        yield {"x": context.rng.normal(size=32).round(3).tolist(), "seed": context.seed()}


WAVE = np.sin(np.arange(32.0)).round(2).tolist()
_CONSTANT = {
    "point": "Constant data get an interval of one point.",
    "NaN": "Constant data get NaN.",
    "raises": "Constant data raise an exception.",
}
CONSTANT_DATA = Probe("constant-data", _CONSTANT, on_constant_data, "the mean of 32 values of 2")

BOOTSTRAP_INTERVAL = Procedure(
    "bootstrap-interval",
    "Bootstrap confidence interval",
    "An interval from resampled statistics that covers the true value about as often as stated.",
    ("x", "statistic", "confidence", "seed"),
    ("low", "high"),
    [
        Family(
            "seeds", lambda s: seeded_cases(s, WAVE, "mean", 0.95), (same_seed, inputs_unchanged)
        ),
        Family("small", small_samples, (nested,)),
        Family("rescaled", changes_of_unit, (equivariance,)),
        Climb(AXES, (width_at_any_size, around_the_estimate), 2),
        normal_mean(is_paired=False),
        Family(
            "tied-values",
            lambda context: experiment(context, 16, n=24),
            (
                statistical(
                    "mirror",
                    sample_mirrored,
                    lean,
                    lean_targets,
                    lean_spelled,
                    "ties-shift-interval",
                    by_betting=True,
                    suspects=why_it_leans,
                    # The published BCa correction counts only the resamples below the estimate.
                    warns=True,
                ),
            ),
            2,
        ),
    ],
    (
        CONSTANT_DATA,
        precision_probe(detect_precision),
    ),
    reference=partial(est.bootstrap_interval, n_resamples=500),
)
