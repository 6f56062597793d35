"""Log loss and the Brier score over many classes, and the shares of them that a model removes."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.formulas.probability import (
    USUAL_CLIPS,
    WIDEST_CLIP,
    in_base,
    infinite_log_loss,
)
from enew.estimators.spec.domain import CLASS_PROBABILITIES
from enew.estimators.spec.exact import Exact, Scalar, Undefined, log, text
from enew.estimators.spec.formula import FORMULAS, Ask, Convention, Formula, Variant, like
from enew.estimators.spec.lift import CLASSES, MeanOfParts
from enew.estimators.spec.mistakes import Definition, Mistake, instead, on_output, times
from enew.estimators.spec.resamples import mean_of
from enew.estimators.spec.table import Table

__all__ = ["brier_multiclass", "d2_brier", "d2_log_loss", "log_loss_multiclass"]


def class_probabilities(y_true: ArrayLike, y_score: ArrayLike) -> tuple[Flags, Floats]:
    truth, p = inputs.class_scores(y_true, y_score)
    cells, sums = p.ravel(), p.sum(1)
    inputs.refuse((cells < 0) | (cells > 1), cells, "y_score", "holds a probability outside [0, 1]")
    inputs.refuse(np.abs(sums - 1) > 0.05, sums, "y_score", "has a row whose sum is far from 1")
    return truth, p


def log_loss_multiclass(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of −ln(probability given to the true class). Nothing is clipped or renormalised.

    ``y_true`` holds 0 to K − 1, and ``y_score`` has a column for each class.

    >>> round(log_loss_multiclass([0, 2], [[0.5, 0.25, 0.25]] * 2), 4)
    1.0397
    """
    truth, p = class_probabilities(y_true, y_score)
    with np.errstate(divide="ignore"):
        return inputs.mean_of_rows(0 - np.log(p[truth]), sample_weight)


def brier_multiclass(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean over rows of Σ(probability − one-hot truth)², from 0 to 2.

    >>> brier_multiclass([0], [[0.5, 0.25, 0.25]])
    0.375
    """
    truth, p = class_probabilities(y_true, y_score)
    return inputs.mean_of_rows(((p - truth) ** 2).sum(1), sample_weight)


def d2_log_loss(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 less the log loss over that of predicting the classes' shares. NaN with one class."""
    return _skill(log_loss_multiclass, y_true, y_score, sample_weight)


def d2_brier(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 less the Brier score over that of predicting the classes' shares. NaN with one class."""
    return _skill(brier_multiclass, y_true, y_score, sample_weight)


def _skill(loss: Callable[..., float], y_true: Any, y_score: Any, sample_weight: Any) -> float:
    truth, p = class_probabilities(y_true, y_score)
    weight = inputs.weights(sample_weight, truth)
    totals = truth.sum(0) if weight is None else weight @ truth
    shares = np.broadcast_to(totals / totals.sum(), p.shape)
    return 1 - inputs.over(*(loss(y_true, each, sample_weight=weight) for each in (p, shares)))


Guard = Callable[[Fraction], Fraction]
_ROWS = {
    "as given": "rows are used as they are",
    "renormalised": "rows are divided by their sums",
    "renormalised last": "rows are divided by their sums, after any clipping",
}


def _log_loss(table: Table, guard: Guard = Fraction, rows: str = "as given") -> Scalar:
    def of_true_class(y: int, scores: Any) -> Fraction:
        row = [Fraction(score) for score in scores]
        if rows == "renormalised last":
            return guard(row[y]) / sum(map(guard, row))
        return guard(row[y] / (sum(row) if rows == "renormalised" else 1))

    given = [(of_true_class(y, scores), w) for y, scores, w in table if w]
    if not all(q for q, _ in given):
        return infinite_log_loss(given, table)
    return Fraction(-sum(w * log(q) for q, w in given), table.total)


def _brier(table: Table) -> Fraction:
    return table.mean_by_row(
        lambda y, scores: sum((Fraction(s) - (y == k)) ** 2 for k, s in enumerate(scores))
    )


def _shares(table: Table) -> list[Fraction]:
    present = {y for y, _, w in table if w}
    return [Fraction(sum(w for y, _, w in table if y == k), table.total) for k in present]


def _entropy(table: Table) -> Fraction:
    return Fraction(-sum(share * log(share) for share in _shares(table)))


def _impurity(table: Table) -> Fraction:
    return Fraction(1 - sum(share**2 for share in _shares(table)))


def _why_no_baseline(table: Table, loss: Exact) -> str:
    """As with R², a function may guard against a single row, and 0/0 is not x/0."""
    if len(table.truth) == 1 and table.total == 1:
        return "one row"
    return "one class, predicted exactly" if loss == 0 else "one class"


def _removed(baseline: Callable[[Table], Fraction], loss: Definition, table: Table) -> Exact:
    least, value = baseline(table), loss(table)
    if not least:
        return Undefined(_why_no_baseline(table, value), ("0", "1", "-Infinity"))
    if isinstance(value, Undefined):  # an infinite loss
        return Undefined(value.cause, ("-Infinity",))
    return 1 - value / least if isinstance(value, Fraction) else value


def _skill_conditioning(
    baseline: Callable[[Table], Fraction], fast: Callable[..., float], table: Table, error: float
) -> float:
    """Both losses err by a share of 1, and the baseline is small where one class dominates."""
    y, p, w = table.floats()
    loss, least = min(fast(y, p, sample_weight=w), 40), float(baseline(table))
    return error * (1 + loss / least) / least if least else 0.0


def _guards(
    score: Callable[[Definition], Definition], loss_of: Callable[[float], float]
) -> Convention:
    """``score`` makes the formula from a log loss, and ``loss_of`` undoes that on the witness."""
    witness = ([0, 1, 2], [[0.0, 0.5, 0.5], [0.0, 0.5, 0.5], [0.0, 0.5, 0.5]])

    def measure(ask: Ask) -> list[Variant]:
        got = ask(witness)
        least = Fraction(0 if got is None else 4 * math.exp(-3 * max(loss_of(got), 1)))
        guards: dict[str, Guard] = {
            "raises to": lambda q: max(q, least),
            "clips at": lambda q: min(max(q, least), 1 - least),
            "adds": lambda q: q + least,
        }
        return [
            Variant(
                {"zero-probability": f"{verb} {float(least):.2g}", "rows": rows},
                score(partial(_log_loss, guard=guard, rows=rows)),
                "accepted" if least < WIDEST_CLIP else "if declared",
            )
            for verb, guard in (guards.items() if 0 < least < 0.1 else ())
            for rows in _ROWS
        ]

    return Convention("zero-probability", {"no guard": "nothing is clipped"}, witness, measure)


def _with_log_loss(
    score: Callable[[Definition], Definition], loss_of: Callable[[float], float]
) -> dict[str, Any]:
    almost_1 = ([0, 1, 2], [[0.5 + 2**-21, 0.25, 0.25]] * 3)
    return {
        "definition": score(_log_loss),
        "conventions": (_guards(score, loss_of), Convention("rows", _ROWS, almost_1)),
        "variants": (
            Variant({"rows": "renormalised"}, score(partial(_log_loss, rows="renormalised"))),
        ),
    }


def _clipped(least: float) -> Mistake:
    words = f"probabilities are clipped at {least:.2g}"
    return on_output("clipped", words, lambda scores: np.clip(scores, least, 1 - least))


def show_true_class(table: Table) -> str:
    shown = ", ".join(text(Fraction(scores[y])) for y, scores, _ in list(table)[:6])
    return f"the true class gets {shown}" + (", …" if len(table.truth) > 6 else "")


def _as_binary_columns(table: Table) -> Scalar:
    flat = FORMULAS["log-loss"].definition
    return MeanOfParts(flat, CLASSES)(table)


_LOSS: dict[str, Any] = {
    "domain": CLASS_PROBABILITIES,
    "working": show_true_class,
    "traits": frozenset({"class-blind"}),
    "perfect": 0,
}
_SKILL = like(_LOSS, bounds=(-math.inf, 1), perfect=1, no_skill=Fraction(0))
_OF_TWO = {
    "as for more": "two classes are scored as more are",
    "halved": "two classes get half the sum, which is the binary Brier score",
}
_SUMS = {
    "summed": "the classes' squared errors are summed",
    "halved": "their sum is halved, to lie in [0, 1]",
    "averaged": "they are averaged over the classes",
}
Formula(
    id="log-loss:multiclass",
    title="Log loss, many classes",
    latex=r"-\frac1n\sum_i\ln s_{i,y_i}",
    statement="The mean surprise at the true class. Equal probabilities give ln K.",
    source="Good (1952), Rational decisions",
    fast=log_loss_multiclass,
    resampled=mean_of(lambda y, p: -np.log(p[np.arange(len(y)), y])),
    bounds=(0, math.inf),
    mistakes=(
        in_base(2),
        in_base(10),
        instead("binary-columns", "each column gets a binary log loss", _as_binary_columns),
        times("mean-of-cells", "it is divided by K too", lambda t: Fraction(1, t.classes)),
        on_output(
            "softmax",
            "probabilities are taken for logits, and put through softmax",
            lambda s: np.exp(s) / np.exp(s).sum(1, keepdims=True),
        ),
        *map(_clipped, USUAL_CLIPS),
    ),
    **_with_log_loss(lambda loss: loss, float),
    **_LOSS,
).declare()
Formula(
    id="brier:multiclass",
    title="Brier score, many classes",
    latex=r"\frac1n\sum_i\sum_k(s_{ik}-\mathbb{1}[y_i=k])^2",
    statement="The squared distance of the probabilities from the one-hot truth.",
    source="Brier (1950), Verification of forecasts expressed in terms of probability",
    definition=_brier,
    fast=brier_multiclass,
    resampled=mean_of(lambda y, p: ((p - (y[:, None] == np.arange(p.shape[1]))) ** 2).sum(1)),
    bounds=(0, 2),
    conventions=(
        Convention("classes", _SUMS, ([0], [[0.5, 0.25, 0.25]])),
        Convention("two-classes", _OF_TWO, ([0, 1], [[0.75, 0.25], [0.5, 0.5]])),
    ),
    variants=(
        Variant({"two-classes": "halved"}, lambda t: _brier(t) / (2 if t.classes == 2 else 1)),
        Variant({"classes": "halved"}, lambda table: _brier(table) / 2),
        Variant({"classes": "averaged"}, lambda t: _brier(t) / t.classes, "if declared"),
    ),
    mistakes=(
        instead(
            "true-class-only",
            "only the true class's probability is scored",
            lambda t: t.mean_by_row(lambda y, scores: (1 - Fraction(scores[y])) ** 2),
        ),
    ),
    **_LOSS,
).declare()
Formula(
    id="d2-log-loss",
    title="D² of the log loss",
    latex=r"1-\frac{\sum_i\ln s_{i,y_i}}{\sum_i\ln\pi_{y_i}}",
    statement="The share of the log loss of the class shares π that the predictions remove.",
    source="McFadden (1974), Conditional logit analysis of qualitative choice behavior",
    fast=d2_log_loss,
    conditioning=partial(_skill_conditioning, _entropy, log_loss_multiclass),
    **_with_log_loss(
        lambda loss: partial(_removed, _entropy, loss), lambda skill: (1 - skill) * math.log(3)
    ),
    **_SKILL,
).declare()
Formula(
    id="d2-brier",
    aliases=("brier-skill",),
    title="D² of the Brier score",
    latex=r"1-\frac{\mathrm{Brier}}{1-\sum_k\pi_k^2}",
    statement="The share of the Brier score of the class shares π that the predictions remove.",
    source="Murphy (1973), Hedging and skill scores for probability forecasts",
    definition=partial(_removed, _impurity, _brier),
    fast=d2_brier,
    conditioning=partial(_skill_conditioning, _impurity, brier_multiclass),
    **_SKILL,
).declare()
