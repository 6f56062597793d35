"""The jackknife variance, against its definition in exact rationals."""

import itertools
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Evidence, NotApplicable, Suspects, law
from enew.properties.procedures.answers import Inputs, finite
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import require_unchanged
from enew.properties.procedures.resamplers.precision import (
    OFFSETS,
    as_cancellation,
    precision_of,
    precision_probe,
    statistic_error,
    why_unit_matters,
)

AVERAGE, ESTIMATE = "mean of the leave-one-out values", "estimate from all rows"


def exact_statistic(name: str, x: Sequence[Fraction]) -> Fraction:
    if name == "mean":
        return sum(x, Fraction()) / len(x)
    if name == "variance":
        return exact_statistic("mean", [value**2 for value in x]) - exact_statistic("mean", x) ** 2
    return max(x) if name == "maximum" else statistics.median(x)


def leave_one_out(x: Sequence[float], statistic: str) -> list[Fraction]:
    values = [Fraction(value) for value in x]
    if statistic == "mean":  # which a long input needs without a sum for each row
        total = sum(values, Fraction())
        return [(total - value) / (len(x) - 1) for value in values]
    return [exact_statistic(statistic, values[:i] + values[i + 1 :]) for i in range(len(x))]


def exact_variance(x: Sequence[float], statistic: str, centre: str) -> float:
    """V = ((n − 1)/n)·Σ(θ₋ᵢ − θ̄)². For the mean this is s²/n."""
    thetas, n = leave_one_out(x, statistic), len(x)
    middle = exact_statistic("mean", thetas)
    if centre == ESTIMATE:
        middle = exact_statistic(statistic, [Fraction(value) for value in x])
    return float(Fraction(n - 1, n) * sum((theta - middle) ** 2 for theta in thetas))


def require_variance(f: Tested, x: Any, statistic: str, centre: str, precision: str) -> float:
    got, n = finite(f(x, statistic)), len(x)
    exact = exact_variance(x.tolist(), statistic, centre)
    magnitude = float(np.abs(x).max()) ** (2 if statistic == "variance" else 1)
    # Each θ₋ᵢ − θ̄ is off by at most two such errors, and √V is about the length of that vector.
    slack = 2 * math.sqrt(n) * statistic_error(magnitude, n, precision)
    tolerance = slack * (2 * math.sqrt(exact) + slack)
    if abs(got - exact) > tolerance:
        summary = f"The variance of the {statistic} is {got:.6g}, where {exact:.6g} is right."
        broken = Broken("wrong-variance", summary, got, exact)
        raise broken.within(tolerance).asserting("ask()").suspecting(wrong_form, got, exact, n)
    return abs(got - exact) / tolerance if tolerance else 0.0


def wrong_form(got: float, exact: float, n: int) -> Suspects:
    forms = {
        Mistake("no-factor", "the factor (n − 1)/n is missing"): exact * n / (n - 1),
        Mistake(
            "plain-variance",
            "the plain variance of the leave-one-out values, without the factor n − 1",
        ): exact / (n - 1),
        Mistake("sample-variance", "the sample variance of the leave-one-out values"): exact
        * n
        / (n - 1) ** 2,
        Mistake("factor-twice", "the factor (n − 1)/n is applied twice"): exact * (n - 1) / n,
        Mistake("standard-error", "the standard error, not the variance"): math.sqrt(exact),
    }
    return {form: math.isclose(got, value, rel_tol=1e-5) for form, value in forms.items()}


@law()
def definition(
    f: Tested, x: Sequence[float], statistic: str, centre: str, precision: str
) -> Evidence:
    """It equals the definition in exact arithmetic, to within rounding."""
    values = np.array(x, dtype=float)
    try:
        return Evidence(require_variance(f, values, statistic, centre, precision))
    except Broken as broken:
        if broken.cause == "wrong-variance":
            broken.cause = what_goes_wrong(f, values, statistic, centre, precision)
        if broken.cause == "cancellation":
            as_cancellation(broken, lambda x: finite(f(x, "mean")), precision)
        if broken.cause == "not-equivariant":
            broken.explained("The same data in an everyday unit get the right answer.")
            broken.suspecting(why_unit_matters, broken)
        raise


def what_goes_wrong(f: Tested, x: Any, statistic: str, centre: str, precision: str) -> str:
    """If plainer data of the same shape come out right, the offset or the unit is to blame."""
    spread = np.ptp(x)
    far_from_zero, odd_unit = x.min() > 50 * spread, not 1e-3 < spread < 1e3
    if spread == 0 or not (far_from_zero or odd_unit):
        return "wrong-variance"
    try:
        require_variance(f, (x - x.min()) / spread, statistic, centre, precision)
    except Broken:
        return "wrong-variance"
    return "cancellation" if far_from_zero else "not-equivariant"


@law("integer-data")
def integers(f: Tested, x: Sequence[float], statistic: str, centre: str, precision: str) -> None:
    """Whole numbers stored as integers give the same answer, or an exception."""
    try:
        require_variance(f, np.array(x, dtype=float), statistic, centre, precision)
    except Broken:
        reason = "The answer is wrong on floats too, which the definition's check reports."
        raise NotApplicable(reason) from None
    try:
        require_variance(f, np.array(x, dtype=np.int64), statistic, centre, precision)
    except Broken as broken:
        if broken.cause == "wrong-variance":
            if_cut = (len(x) - 1) * np.var([int(theta) for theta in leave_one_out(x, statistic)])
            mistake = Mistake("cut-to-integers", "each θ₋ᵢ is cut to an integer")
            is_cut = np.isclose(np.asarray(broken.got), if_cut, rtol=1e-9, atol=0)
            broken.cause = "integers-misread"
            broken.explained("The same values as floats get the right answer.")
            broken.asserting("ask(x.astype(int))", may_raise=True)
            raise broken.suspecting(lambda: {mistake: is_cut}).as_warning() from None


@law()
def inputs_unchanged(f: Tested, x: Sequence[float], statistic: str) -> None:
    """The caller's array is left as it was."""
    require_unchanged(f, (np.array(x, dtype=float), statistic))


def centre(f: Tested) -> tuple[str, Any]:
    got = finite(f(np.array([0.0, 1.0, 3.0, 7.0]), "maximum"))
    return ESTIMATE if math.isclose(got, 12, rel_tol=1e-5) else AVERAGE, got


def detect_precision(f: Tested) -> tuple[str, Any]:
    return precision_of(lambda x: math.sqrt(abs(finite(f(x, "mean")))))


Data = Callable[[Context], Iterator[list[float]]]
SMOOTH_AND_NOT = ("mean", "variance", "median", "maximum")


def small(context: Context) -> Iterator[list[float]]:
    yield from ([3.0, 0.0, 1.0], [3.0, 0.0, 7.0, 1.0], [2.0, 0.0])
    for _ in range(context.cases):
        yield context.rng.normal(size=context.rng.integers(3, 13)).tolist()


def tied(context: Context) -> Iterator[list[float]]:
    yield from ([1.0, 0.0, 0.0], [1.0, 1.0, 1.0], [0.0] * 4, [2.0, 0.0, 2.0, 5.0, 0.0])
    for _ in range(context.cases):
        yield context.rng.integers(0, 3, context.rng.integers(4, 13)).astype(float).tolist()


def rescaled(context: Context) -> Iterator[list[float]]:
    offset = OFFSETS[context.convention("precision")]
    for x in itertools.islice(small(context), 3 + context.cases // 4):
        yield from ([a * value + b for value in x] for a, b in ((1, offset), (1e-9, 0), (1e9, 0)))


def long(context: Context) -> Iterator[list[float]]:
    for _ in range(1 + context.cases // 32):
        yield (context.rng.integers(0, 1000, 257) / 8).tolist()


def any_data(context: Context, d: Draw) -> Inputs:
    """Ties, an outlier, a unit and an offset together."""
    shared = {name: context.convention(name) for name in ("centre", "precision")}
    statistic = d.choice(SMOOTH_AND_NOT)
    x = np.array(d.integers(0, d.choice([2, 99]), d.integer(2, 40))) / 8
    x[0] += d.choice([0, 100, -100])
    if statistic != "variance":  # squares would leave the range of float32
        largest_offset = int(math.log10(OFFSETS[shared["precision"]]))
        unit = d.choice([1.0, 2.0**-20, 2.0**20])
        x = unit * (x + 10 ** d.integer(0, largest_offset) - 1)
    return {"x": x.tolist(), "statistic": statistic, **shared}


def _cases(data: Data, names: Sequence[str], context: Context) -> Iterator[Inputs]:
    shared = {name: context.convention(name) for name in ("centre", "precision")}
    for x, statistic in itertools.product(data(context), names):
        yield {"x": x, "statistic": statistic, **shared}


def _of_rows(context: Context, n: int, room: int) -> Inputs:
    x = (context.rng.integers(0, 1000, n) / 8).tolist()
    return next(_cases(lambda _: iter([x]), ["mean"], context))


def _for_the_maximum(context: Context, n: int, room: int) -> Inputs:
    """A shortcut for long input may hold for the mean alone."""
    return {**_of_rows(context, n, room), "statistic": "maximum"}


_AXES = (
    Axis("{} rows", _of_rows, ladder(2, 1001), 10_001),
    Axis("the maximum of {} rows", _for_the_maximum, ladder(2, 101), 501),
)

JACKKNIFE_VARIANCE = Procedure(
    "jackknife-variance",
    "Jackknife variance",
    "The spread of a statistic over the n samples that leave out one row each.",
    ("x", "statistic"),
    "number",
    [
        Family(
            "small",
            partial(_cases, small, SMOOTH_AND_NOT),
            (definition, inputs_unchanged),
        ),
        Family(
            "tied-values",
            partial(_cases, tied, SMOOTH_AND_NOT),
            (definition, integers),
        ),
        Family("rescaled", partial(_cases, rescaled, ("mean", "median")), (definition,)),
        Family("large", partial(_cases, long, ("mean",)), (definition,), 0.3),
        Search(any_data, (definition,)),
        Climb(_AXES, (definition,)),
    ],
    (
        Probe(
            "centre",
            {AVERAGE: "", ESTIMATE: "Deviations are taken from the estimate on all rows."},
            centre,
            "the maximum of (0, 1, 3, 7)",
        ),
        precision_probe(detect_precision),
    ),
    latex=r"V_J = \frac{n-1}{n}\sum_{i=1}^n (\theta_{-i} - \bar\theta)^2",
    reference=est.jackknife_variance,
)
