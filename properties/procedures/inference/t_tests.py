"""Tests on the differences between two learners' scores over several splits."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import law
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.inference import p_values
from enew.properties.procedures.inference.forms import (
    STANDARD,
    Arguments,
    ClosedForms,
    FormValues,
    require_same,
)
from enew.properties.procedures.inference.tails import f_above, normal_tails, student_tails
from enew.properties.procedures.procedure import AnyFamily, Context, Procedure

ONE_SIDED = Mistake("one-tail", "one tail only")


def ratio(above: Fraction, below: Fraction) -> float:
    return float(above / below) if below else math.nan


def tails(t_squared: float, df: int) -> float:
    return math.nan if math.isnan(t_squared) else student_tails(t_squared, df)


def t_forms(differences: Sequence[float], overlap: Fraction) -> FormValues:
    """t = d̄/√((1/J + overlap)·s²), on J − 1 degrees of freedom."""
    d, j = [Fraction(value) for value in differences], len(differences)
    mean = sum(d) / Fraction(j)
    variance = sum((value - mean) ** 2 for value in d) / Fraction(j - 1)
    t_squared = ratio(mean**2, (Fraction(1, j) + overlap) * variance)
    p = tails(t_squared, j - 1)
    return {
        STANDARD: p,
        ONE_SIDED: p / 2,
        Mistake("upper-tail", "a one-sided test of a positive difference"): p / 2
        if mean > 0
        else 1 - p / 2,
        Mistake("divisor", "s² has the divisor J, not J − 1"): tails(
            t_squared * j / (j - 1), j - 1
        ),
        Mistake("freedom", "J degrees of freedom, not J − 1"): tails(t_squared, j),
        Mistake("normal-law", "the normal law in place of Student's"): normal_tails(
            math.sqrt(t_squared)
        ),
    }


def corrected_forms(differences: Sequence[float], n_train: int, n_test: int) -> FormValues:
    overlaps = {
        Mistake("no-correction", "the plain t-test, without the term n_test/n_train"): Fraction(0),
        Mistake("sizes-swapped", "n_train/n_test in place of n_test/n_train"): Fraction(
            n_train, n_test
        ),
        Mistake("test-share", "n_test/(n_train + n_test) in place of n_test/n_train"): Fraction(
            n_test, n_train + n_test
        ),
    }
    mistakes = {name: t_forms(differences, each)[STANDARD] for name, each in overlaps.items()}
    return {**t_forms(differences, Fraction(n_test, n_train)), **mistakes}


def resampled_forms(differences: Sequence[float], n_train: int, n_test: int) -> FormValues:
    corrected = t_forms(differences, Fraction(n_test, n_train))[STANDARD]
    return {
        **t_forms(differences, Fraction(0)),
        Mistake("corrected", "the corrected t-test"): corrected,
    }


def five_by_two(differences: Sequence[Sequence[float]]) -> tuple[list[Fraction], Fraction]:
    """The ten differences, and Σsᵢ² with sᵢ² = (dᵢ₁ − dᵢ₂)²/2."""
    d = [Fraction(value) for pair in differences for value in pair]
    return d, sum((d[i] - d[i + 1]) ** 2 for i in range(0, 10, 2)) / Fraction(2)


def five_by_two_t_forms(differences: Sequence[Sequence[float]]) -> FormValues:
    """t = d₁₁/√(Σsᵢ²/5), on 5 degrees of freedom."""
    d, spread = five_by_two(differences)
    t_squared = ratio(d[0] ** 2, spread / 5)
    return {
        STANDARD: tails(t_squared, 5),
        ONE_SIDED: tails(t_squared, 5) / 2,
        Mistake("mean-of-all", "the mean of all ten differences in place of d₁₁"): tails(
            ratio(sum(d) ** 2 / Fraction(20), spread), 5
        ),
        Mistake("mean-of-first", "the mean of the first repeat in place of d₁₁"): tails(
            ratio((d[0] + d[1]) ** 2 * 5 / 4, spread), 5
        ),
        Mistake("half-variance", "sᵢ² is half of what it should be"): tails(2 * t_squared, 5),
        Mistake("sum", "Σsᵢ² is not divided by 5"): tails(t_squared / 5, 5),
        **{
            Mistake(f"freedom={df}", f"{df} degrees of freedom, not 5"): tails(t_squared, df)
            for df in (4, 9, 10)
        },
    }


def five_by_two_f_forms(differences: Sequence[Sequence[float]]) -> FormValues:
    """F = Σd²/(2Σsᵢ²), on 10 and 5 degrees of freedom."""
    d, spread = five_by_two(differences)
    if not spread:
        return {STANDARD: math.nan}
    statistic = float(sum(value**2 for value in d) / (2 * spread))
    return {
        STANDARD: f_above(statistic, 10, 5),
        Mistake("freedom-swapped", "the degrees of freedom are swapped"): f_above(statistic, 5, 10),
        Mistake("doubled", "F is twice what it should be"): f_above(2 * statistic, 10, 5),
        Mistake("complement", "the lower tail of F"): 1 - f_above(statistic, 10, 5),
        Mistake("two-tails", "the upper tail of F is doubled"): min(
            1, 2 * f_above(statistic, 10, 5)
        ),
    }


def scaled(factor: float, differences: Any, *sizes: int) -> Arguments:
    return [(factor * np.array(differences)).tolist(), *sizes]


def negated(*arguments: Any) -> Arguments:
    return scaled(-1.0, *arguments)


@law()
def unit_free(f: Tested, arguments: Arguments) -> None:
    """The unit of the scores changes no p-value."""
    for power in (-10, -30, 30):
        change = f"Multiplying the differences by 2^{power}"
        require_same(f, arguments, scaled(2.0**power, *arguments), change, "not-equivariant")


def correlated(rng: np.random.RandomState) -> tuple[Any, ...]:
    """15 splits at 80/20 with the correlation 0.2, for which the corrected t is exactly Student."""
    return 0.2**0.5 * rng.standard_normal() + 0.8**0.5 * rng.standard_normal(15), 80, 20


def independent(rng: np.random.RandomState) -> tuple[Any, ...]:
    """The only null under which the plain t-test holds its level."""
    return rng.standard_normal(15), 80, 20


def independent_pairs(rng: np.random.RandomState) -> tuple[Any, ...]:
    return (rng.standard_normal((5, 2)),)


def _families(
    known: ClosedForms,
    arrange: Callable[[list[float]], Arguments],
    null: p_values.Null,
    *axes: Axis,
) -> list[AnyFamily]:
    """``arrange`` makes a call's arguments from 2 to 40 numbers."""

    def hundredths(context: Context) -> Iterator[Arguments]:
        yield from known.witnesses
        for _ in range(2 * context.cases):
            size = context.rng.integers(2, 31)
            values = context.rng.integers(-6, 7, size) + context.rng.integers(-4, 5)
            yield arrange([(values[0] + 13) / 100, *(values[1:] / 100).tolist()])

    def any_input(d: Draw) -> Arguments:
        values = np.array(d.integers(-9, 9, d.integer(2, 40))) + d.choice([0, 3, -20, 200])
        return arrange((values / 64).tolist())

    swap = p_values.swap.given(swapped=negated)
    return [
        known.family("small", hundredths, known.definition, swap, unit_free),
        known.search(any_input),
        *([known.climb(*axes)] if axes else []),
        p_values.identical([arrange([0.0] * size) for size in (10, 3)]),
        p_values.without_variance([arrange([value] * 10) for value in (0.25, -0.1)]),
        p_values.unsorted(known.witnesses[0]),
        p_values.under_the_null(null),
    ]


def _axes(is_corrected: bool) -> list[Axis]:
    def arguments(context: Context, splits: int, n_train: int, n_test: int) -> Arguments:
        """t is near 2, where Student's law differs most from the normal one."""
        error = (1 / splits + is_corrected * n_test / n_train) ** 0.5
        noise = context.rng.standard_normal(splits)
        differences = (noise - noise.mean()) / noise.std(ddof=1) + context.rng.uniform(
            1.5, 2.5
        ) * error
        return [(differences / 64).round(6).tolist(), n_train, n_test]

    splits = Axis(
        "{} splits", lambda context, j, _: arguments(context, j, 80, 20), ladder(2, 1001), 10_001
    )
    sizes = [
        Axis(
            "n_train = {}",
            lambda context, n, _: arguments(context, 10, n, 20),
            ladder(1, 10**6 + 1),
            is_a_size=False,
        ),
        Axis(
            "n_test = {}",
            lambda context, n, _: arguments(context, 10, 80, n),
            ladder(1, 10**6 + 1),
            is_a_size=False,
        ),
    ]
    return [splits, *sizes] if is_corrected else [splits]


def _with_sizes(values: list[float]) -> Arguments:
    return [values, *((80, 20), (90, 10), (7, 3), (50, 50), (6667, 3333))[len(values) % 5]]


def _in_pairs(values: list[float]) -> Arguments:
    return [np.resize([*values, *values[::-1][1:]], (5, 2)).tolist()]


_SPLITS = [
    _with_sizes(d) for d in ([0.02, 0.01, 0.03, 0.0, 0.04], [-0.05, 0.01, -0.03, -0.04, 0.0, -0.02])
]
_PAIRS = [
    [[[0.03, 0.01], [0.02, 0.01], [0.0, 0.02], [0.01, 0.01], [0.02, 0.03]]],
    [[[-0.02, -0.05], [0.01, -0.03], [-0.04, 0.0], [-0.02, -0.03], [0.01, -0.01]]],
]
_WITH_SIZES = ("differences", "n_train", "n_test")

CORRECTED_T = Procedure(
    "corrected-t",
    "Corrected resampled t-test",
    "A paired t-test over J splits of one data set, whose variance allows for their overlap.",
    _WITH_SIZES,
    "number",
    _families(
        ClosedForms("p-value", corrected_forms, _SPLITS),
        _with_sizes,
        correlated,
        *_axes(is_corrected=True),
    ),
    latex=r"t = \frac{\bar d}{\sqrt{(1/J + n_\mathrm{test}/n_\mathrm{train})\,s^2}}",
    reference=est.corrected_t,
)
RESAMPLED_T = Procedure(
    "resampled-t",
    "Plain resampled t-test",
    "The paired t-test over J splits. Even a right one rejects far too often when the splits are of"
    " one data set.",
    _WITH_SIZES,
    "number",
    _families(
        ClosedForms("p-value", resampled_forms, _SPLITS),
        _with_sizes,
        independent,
        *_axes(is_corrected=False),
    ),
    latex=r"t = \frac{\bar d}{\sqrt{s^2/J}}",
    reference=est.resampled_t,
)
FIVE_BY_TWO_T = Procedure(
    "5x2cv-t",
    "5×2cv t-test",
    "From five repeats of 2-fold cross-validation: the first difference over the spread within"
    " repeats, on 5 degrees of freedom.",
    ("differences",),
    "number",
    _families(ClosedForms("p-value", five_by_two_t_forms, _PAIRS), _in_pairs, independent_pairs),
    latex=r"t = \frac{d_{11}}{\sqrt{\sum_i s_i^2/5}},\quad s_i^2 = \frac{(d_{i1} - d_{i2})^2}{2}",
    reference=est.five_by_two_t,
)
FIVE_BY_TWO_F = Procedure(
    "5x2cv-f",
    "5×2cv F-test",
    "From five repeats of 2-fold cross-validation: all squared differences over the spread within"
    " repeats, on 10 and 5 degrees of freedom.",
    ("differences",),
    "number",
    _families(ClosedForms("p-value", five_by_two_f_forms, _PAIRS), _in_pairs, independent_pairs),
    latex=r"F = \frac{\sum_{i,j} d_{ij}^2}{2\sum_i s_i^2}",
    reference=est.five_by_two_f,
)
