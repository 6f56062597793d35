"""Jaccard's index, Cohen's κ and the likelihood ratios."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.cells import (
    Cells,
    binary_cells,
    count,
    margin_conditioning,
    resampled_cells,
    show_cells,
    show_classes,
)
from enew.estimators.formulas.ratio import (
    Parts,
    RatioForm,
    binary_formula,
    declare_averages,
    exactly,
    ratio_function,
    resampled_ratio,
    share_of,
)
from enew.estimators.spec.domain import CLASS_LABELS, LABELS
from enew.estimators.spec.exact import Number, Scalar, Undefined, ratio
from enew.estimators.spec.formula import FORMULAS, Convention, Formula, Variant
from enew.estimators.spec.mistakes import Definition, instead
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table

__all__ = ["cohen_kappa", "jaccard", "likelihood_ratio_negative", "likelihood_ratio_positive"]


def _overlap(c: Cells) -> tuple[Any, Any]:
    return c.tp, c.tp + c.fp + c.fn


jaccard = ratio_function("jaccard", _overlap, "TP/(TP + FP + FN), the intersection over the union.")


def cohen_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    penalty: str | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """1 less the disagreement over that expected by chance. NaN if both columns hold one class.

    With a ``penalty`` of "linear" or "quadratic", a disagreement counts by how far apart its two
    classes are among those that occur.

    >>> cohen_kappa([0, 0, 1, 1], [0, 0, 1, 0])
    0.5
    """
    if penalty not in _POWERS:
        raise ValueError(f"penalty must be None, 'linear' or 'quadratic', not {penalty!r}")
    truth, predicted, classes = inputs.class_indices(*inputs.label_pair(y_true, y_pred))
    weight = inputs.weights(sample_weight, truth)
    apart = np.abs(np.subtract.outer(*[np.arange(classes)] * 2))
    cost = (apart > 0) * apart ** _POWERS[penalty]
    first, second = (np.bincount(column, weight, classes) * 1.0 for column in (truth, predicted))
    observed = inputs.mean(cost[truth, predicted], weight) * first.sum() ** 2
    return 1 - inputs.over(observed, first @ cost @ second)


def likelihood_ratio_positive(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """TPR/FPR: how much a positive prediction multiplies the odds. NaN if FP = 0 or P = 0.

    >>> likelihood_ratio_positive([1, 1, 0, 0], [1, 1, 1, 0])
    2.0
    """
    return inputs.over(*_ODDS["positive"](binary_cells(y_true, y_pred, sample_weight, positive)))


def likelihood_ratio_negative(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    positive: object = None,
) -> float:
    """FNR/TNR: how much a negative prediction multiplies the odds. NaN if TN = 0 or P = 0.

    >>> likelihood_ratio_negative([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    return inputs.over(*_ODDS["negative"](binary_cells(y_true, y_pred, sample_weight, positive)))


_POWERS = {None: 0, "linear": 1, "quadratic": 2}
_ODDS: dict[str, Parts] = {
    "positive": lambda c: (c.tp * (c.fp + c.tn), c.fp * (c.tp + c.fn)),
    "negative": lambda c: (c.fn * (c.fp + c.tn), c.tn * (c.tp + c.fn)),
}


def _resampled_kappa(resamples: Resamples) -> Any:
    c = resampled_cells(resamples)
    return 1 - (c.fn * c.n).sum(-1) / ((c.tp + c.fn) * (c.tn + c.fn)).sum(-1)


def _disagreements(table: Table, power: int, places: str) -> tuple[Fraction, Fraction]:
    """The observed one, and that of independent columns with the same margins."""
    seen = sorted({label for y, p, _ in table for label in (y, p)})
    place = dict(zip(seen, range(len(seen)) if places == "seen" else seen, strict=True))
    true, predicted = defaultdict[int, Number](int), defaultdict[int, Number](int)
    for y, p, w in table:
        true[y] += w
        predicted[p] += w

    def cost(y: int, p: int) -> int:
        return int(abs(place[y] - place[p]) ** power) if y != p else 0

    chance = sum(a * sum(b * cost(y, p) for p, b in predicted.items()) for y, a in true.items())
    return table.mean_by_row(cost), Fraction(chance, table.total**2)


def _kappa(table: Table, power: int = 0, places: str = "seen") -> Scalar:
    observed, chance = _disagreements(table, power, places)
    return 1 - observed / chance if chance else Undefined("one class, all right")


def _kappa_conditioning(table: Table, error: float) -> float:
    """Written as (pₒ − pₑ)/(1 − pₑ), it cancels where one class dominates."""
    y, p, w = table.floats()
    true, predicted = (np.bincount(a.astype(int), w, int(max(*y, *p)) + 1) for a in (y, p))
    return error / chance if (chance := 1 - float(true @ predicted)) > 1e-15 else 0.0


def _scott(table: Table) -> Scalar:
    y, p, w = (tuple(column) for column in zip(*table, strict=True))
    return _kappa(Table(y + p, p + y, w + w))


def _likelihood_ratio(predicted: int) -> Definition:
    def definition(table: Table) -> Scalar:
        ill, well = ([(p, w) for y, p, w in table if y == label] for label in (1, 0))
        rates = [
            ratio(sum(w for p, w in rows if p == predicted), sum(w for _, w in rows), "")
            for rows in (ill, well)
        ]
        if not (isinstance(rates[0], Fraction) and isinstance(rates[1], Fraction)):
            return Undefined("one class", ("0", "1", "Infinity"))
        if not rates[1]:
            cause = f"no {'false positives' if predicted else 'true negatives'}"
            return Undefined(cause if rates[0] else "constant predictions", ("0", "1", "Infinity"))
        return rates[0] / rates[1]

    return definition


def _ratio_conditioning(predicted: int, table: Table, error: float) -> float:
    """Either rate may be found as 1 less its complement."""
    tn, fn, fp, tp = map(float, count(table))
    if not (tp + fn and (below := fp if predicted else tn)):
        return 0.0
    rate = below / (fp + tn)
    return (error + margin_conditioning(table, error)) * (1 + 1 / rate) / rate


_intersection = exactly(_overlap, "only true negatives")
declare_averages(
    binary_formula(
        _intersection,
        id="jaccard",
        aliases=("iou",),
        title="Jaccard index (IoU)",
        latex=r"J=\frac{\mathrm{TP}}{\mathrm{TP}+\mathrm{FP}+\mathrm{FN}}",
        statement="The intersection of the true and the predicted positives, over their union.",
        source="Jaccard (1912), The distribution of the flora in the alpine zone",
        fast=jaccard,
        resampled=resampled_ratio(_overlap),
        share=share_of(_overlap),
        perfect=1,
        traits=frozenset({"symmetric"}),
        identity=lambda t: (
            f / (2 - f) if isinstance(f := FORMULAS["f1"].definition(t), Fraction) else f
        ),
        identity_statement="It is F1/(2 − F1).",
    ),
    RatioForm({}, _intersection),
)
_KAPPA = Formula(
    id="cohen-kappa",
    aliases=("kappa",),
    title="Cohen's kappa",
    latex=r"\kappa=1-\frac{\sum_{ij}v_{ij}O_{ij}}{\sum_{ij}v_{ij}E_{ij}}",
    statement="Agreement beyond chance. O holds the counts and E those of independent columns."
    " v is 1 for two different classes.",
    source="Cohen (1960), A coefficient of agreement for nominal scales; weighted, Cohen (1968)",
    domain=CLASS_LABELS,
    definition=_kappa,
    fast=cohen_kappa,
    resampled=_resampled_kappa,
    working=show_classes,
    traits=frozenset({"symmetric", "class-blind", "multiplies-counts"}),
    bounds=(-1, 1),
    perfect=1,
    constant=lambda _: Fraction(0),
    no_skill=Fraction(0),
    conditioning=_kappa_conditioning,
    mistakes=(instead("scott", "the two margins are pooled, which is Scott's π", _scott),),
).declare()
replace(
    _KAPPA,
    id="cohen-kappa:binary",
    aliases=(),
    title="Cohen's kappa, two classes",
    domain=LABELS,
    working=show_cells,
).declare()
_PLACES = {
    "seen": "distances are counted among the classes that occur",
    "declared": "distances are those of the labels",
}
for _penalty, _cost in (("linear", "|i − j|"), ("quadratic", "(i − j)²")):
    replace(
        _KAPPA,
        id=f"cohen-kappa:{_penalty}",
        aliases=(),
        title=f"Cohen's kappa, {_penalty} weights",
        statement=f"Agreement beyond chance for ordered classes, with v = {_cost}.",
        definition=partial(_kappa, power=_POWERS[_penalty]),
        fast=partial(cohen_kappa, penalty=_penalty),
        resampled=None,
        traits=_KAPPA.traits - {"class-blind"},
        conventions=(Convention("classes", _PLACES, ([0, 1, 3, 3], [0, 3, 1, 3])),),
        variants=(
            Variant(
                {"classes": "declared"}, partial(_kappa, power=_POWERS[_penalty], places="declared")
            ),
        ),
        mistakes=(),
    ).declare()
for _side, _rates, _fast in (
    ("positive", r"\mathrm{TPR}}{\mathrm{FPR}", likelihood_ratio_positive),
    ("negative", r"\mathrm{FNR}}{\mathrm{TNR}", likelihood_ratio_negative),
):
    Formula(
        id=f"likelihood-ratio-{_side}",
        title=f"{_side.capitalize()} likelihood ratio",
        latex=rf"\frac{{{_rates}}}",
        statement=f"The factor by which a {_side} prediction multiplies the odds of class 1.",
        source="Deeks and Altman (2004), Diagnostic tests 4: likelihood ratios",
        domain=LABELS,
        definition=_likelihood_ratio(int(_side == "positive")),
        fast=_fast,
        resampled=resampled_ratio(_ODDS[_side]),
        working=show_cells,
        traits=frozenset({"multiplies-counts"}),
        bounds=(0, math.inf),
        constant=lambda _: Fraction(1),
        conditioning=partial(_ratio_conditioning, int(_side == "positive")),
    ).declare()
