"""Proper scores for predicted probabilities: log loss and the Brier score."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.spec.domain import PROBABILITIES
from enew.estimators.spec.exact import Number, Scalar, Undefined, log, ratio, text
from enew.estimators.spec.formula import Ask, Convention, Formula, Variant
from enew.estimators.spec.mistakes import (
    LONE_CLASS,
    Mistake,
    instead,
    on_input,
    on_output,
    on_value,
)
from enew.estimators.spec.resamples import mean_of
from enew.estimators.spec.table import Table, weighted_sum

__all__ = ["brier", "log_loss"]

# A clip wider than this changes the loss of ordinary, confident predictions.
WIDEST_CLIP = 1.1e-5
USUAL_CLIPS = (2.0**-52, 1e-15, 1e-16, 1e-7, 2.0**-23)
_SUMMED = {"the positive one": "only the positive class counts", "both": "both classes are summed"}


def probabilities(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None, positive: object
) -> tuple[Flags, Floats, Floats | None]:
    truth, p, weight = inputs.scored(y_true, y_score, sample_weight, positive)
    inputs.refuse((p < 0) | (p > 1), p, "y_score", "holds a probability outside [0, 1]")
    return truth, p, weight


def log_loss(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """The mean of −ln(probability given to the true class). Nothing is clipped.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 4), log_loss([1], [0.0])
    (0.6931, inf)
    """
    truth, p, weight = probabilities(y_true, y_score, sample_weight, positive)
    return inputs.mean(_surprise(truth, p), weight)


def _surprise(truth: Flags, p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return 0 - np.where(truth, np.log(p), np.log1p(-p))


def _squared_miss(truth: Flags, p: Floats) -> Floats:
    return (p - truth) ** 2


def brier(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """The mean of (p − y)².

    >>> brier([1, 0], [0.5, 0.0])
    0.125
    """
    truth, p, weight = probabilities(y_true, y_score, sample_weight, positive)
    return inputs.mean(_squared_miss(truth, p), weight)


def _of_true_class(y: float, p: float) -> Fraction:
    return Fraction(p) if y == 1 else 1 - Fraction(p)


def infinite_log_loss(rows: list[tuple[Fraction, Number]], table: Table) -> Undefined:
    """``rows`` holds the probability of each row's true class, with its weight."""
    hopeless = sum(weight for probability, weight in rows if probability == 0)
    least = -log(Fraction(WIDEST_CLIP)) * hopeless / table.total
    return Undefined("probability 0 for the true class", ("Infinity",), least=least)


def _log_loss(
    table: Table, guard: Callable[[float, Fraction], Fraction] = lambda y, q: q
) -> Scalar:
    rows = [(guard(y, _of_true_class(y, p)), w) for y, p, w in table if w]
    if any(q == 0 for q, _ in rows):
        return infinite_log_loss(rows, table)
    return ratio(-weighted_sum((w, log(q)) for q, w in rows), table.total, "no weight")


def _clips(ask: Ask) -> list[Variant]:
    """Read the ε that keeps the logarithm finite from the loss of a certain, wrong prediction."""
    losses = [ask(([0, 1], [p, p])) for p in (1.0, 0.0)]
    # One ε a class: 1 − (1 − ε) is not ε in floating point, and may be 0.
    floor = [Fraction(math.exp(-2 * loss) if loss and loss > 0 else 0) for loss in losses]
    if not any(floor):
        return []
    epsilon = floor[1] or floor[0]
    guards: dict[str, Callable[[float, Fraction], Fraction]] = {
        "clips at": lambda y, q: min(max(q, floor[int(y)]), 1 - floor[1 - int(y)]),
        "raises to": lambda y, q: max(q, floor[int(y)]),
        "adds": lambda y, q: q + floor[int(y)],
    }
    return [
        Variant(
            {"zero-probability": f"{verb} {float(epsilon):.2g}"},
            lambda table, guard=guard: _log_loss(table, guard),  # type: ignore[misc]
            "accepted" if max(floor) < WIDEST_CLIP else "if declared",
        )
        for verb, guard in guards.items()
    ]


def _clipped(least: float) -> Mistake:
    def as_positives(table: Table) -> Table:
        """With the true class's probability as the score, since 1 − ε may round to 1."""
        truth, p, _ = table.arrays()
        given = np.clip(np.where(truth, p, 1 - p), least, 1 - least)
        return table.changed(truth=np.ones_like(truth), output=given)

    return on_input("clipped", f"probabilities are clipped at {least:.2g}", as_positives)


def _without_negatives(table: Table) -> Table:
    return table.changed(output=np.multiply(table.truth, table.output))


def in_base(base: int) -> Mistake:
    description = f"logarithms are to base {base}"
    return on_value(f"base-{base}", description, lambda loss: loss / log(Fraction(base)))


def _brier(table: Table) -> Fraction:
    return table.mean(lambda y, p: (p - y) ** 2)


def _brier_by_true_class(table: Table) -> Scalar:
    errors = sum(w * (1 - _of_true_class(y, p)) ** 2 for y, p, w in table)
    return ratio(errors, table.total, "no weight")


def _show(table: Table) -> str:
    shown = ", ".join(text(_of_true_class(y, p)) for y, p, _ in list(table)[:6])
    return f"the true class gets {shown}" + ", …" * (len(table.truth) > 6)


Formula(
    id="log-loss",
    source="Good (1952), Rational decisions",
    aliases=("cross-entropy",),
    title="Log loss",
    latex=r"-\frac1n\sum_i\left(y_i\ln p_i+(1-y_i)\ln(1-p_i)\right)",
    statement="The mean surprise at the true class, in natural units.",
    domain=PROBABILITIES,
    definition=_log_loss,
    fast=log_loss,
    resampled=mean_of(_surprise),
    working=_show,
    traits=frozenset({"class-blind"}),
    bounds=(0, math.inf),
    perfect=0,
    conventions=(
        Convention(
            "zero-probability", {"no guard": "nothing is clipped"}, ([0, 1], [0.0, 0.0]), _clips
        ),
    ),
    mistakes=(
        in_base(2),
        in_base(10),
        *map(_clipped, USUAL_CLIPS),
        on_input("positives-only", "the negatives' term is left out", _without_negatives),
    ),
).declare()
Formula(
    id="brier",
    source="Brier (1950), Verification of forecasts expressed in terms of probability",
    aliases=("brier-score",),
    title="Brier score",
    latex=r"\frac1n\sum_i(p_i-y_i)^2",
    statement="The mean squared error of a probability.",
    domain=PROBABILITIES,
    definition=_brier,
    fast=brier,
    resampled=mean_of(_squared_miss),
    working=_show,
    traits=frozenset({"class-blind"}),
    bounds=(0, 1),
    perfect=0,
    identity=_brier_by_true_class,
    identity_statement="It is the mean squared shortfall of the true class's probability.",
    conventions=(Convention("classes-summed", _SUMMED, ([0, 1], [0.25, 0.5])),),
    variants=(Variant({"classes-summed": "both"}, lambda table: 2 * _brier(table)),),
    mistakes=(
        LONE_CLASS,
        on_output("hard-labels", "probabilities are cut at 0.5 first", lambda p: 1.0 * (p > 0.5)),
        instead("not-squared", "errors are not squared", lambda t: t.mean(lambda y, p: abs(p - y))),
    ),
).declare()
