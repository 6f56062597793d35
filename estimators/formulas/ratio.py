"""What every ratio of confusion counts shares: four formulas come from one declaration."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, Protocol, get_args

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas.averaging import (
    AVERAGED_CLASSES,
    CLASSES,
    UNDEFINED_CLASS,
    Average,
    Averaged,
    PerClass,
)
from enew.estimators.formulas.cells import (
    Cells,
    binary_cells,
    class_cells,
    count,
    margin_conditioning,
    resampled_cells,
    show_cells,
    show_classes,
)
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import CLASS_LABELS, LABELS
from enew.estimators.spec.exact import Scalar, ratio
from enew.estimators.spec.formula import Convention, Formula, Variant
from enew.estimators.spec.mistakes import Mistake, instead
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table, Term

Parts = Callable[[Cells], tuple[Any, Any]]
"""The numerator and denominator."""


class RatioFunction(Protocol):
    def __call__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        average: Average | None = None,
        positive: object = None,
    ) -> float: ...


def evaluate(parts: Parts, cells: Cells, average: Average | None) -> Any:
    """A ratio of float cells, averaged over the classes along their last axis."""
    if average not in (None, *get_args(Average)):
        raise ValueError(f"average must be 'macro', 'micro' or 'weighted', not {average!r}")
    if average == "micro":
        cells = Cells(*(cell.sum(-1) for cell in cells))
    with np.errstate(invalid="ignore"):
        values = np.divide(*parts(cells))
        if average in (None, "micro"):
            return values
        shares = cells.tp + cells.fn if average == "weighted" else np.ones_like(values)
        return np.where(shares > 0, values * shares, 0).sum(-1) / shares.sum(-1)


def resampled_ratio(parts: Parts) -> Callable[..., Any]:
    def resampled(resamples: Resamples, average: Average | None = None) -> Any:
        cells = resampled_cells(resamples)
        if average != "macro":
            values = evaluate(parts, cells, average)
            return values if average else values[:, -1]
        # A resample may lose a class altogether.
        return np.mean(evaluate(parts, cells, None), -1, where=cells.tp + cells.fn + cells.fp > 0)

    return resampled


def share_of(parts: Parts) -> Term:
    def flags(truth: Array, predicted: Array) -> tuple[Any, Any]:
        y, p = truth == 1, predicted == 1
        above, below = parts(Cells(~y & ~p, y & ~p, ~y & p, y & p))
        return above > 0, below > 0

    return flags


def cells_for(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: ArrayLike | None,
    average: Average | None,
    positive: object,
) -> Cells:
    if average is None:
        return binary_cells(y_true, y_pred, sample_weight, positive)
    if positive is not None:
        raise ValueError("positive has no meaning with average: every class takes a turn")
    return class_cells(y_true, y_pred, sample_weight)


def ratio_function(name: str, parts: Parts, doc: str) -> RatioFunction:
    def function(
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        average: Average | None = None,
        positive: object = None,
    ) -> float:
        cells = cells_for(y_true, y_pred, sample_weight, average, positive)
        return float(evaluate(parts, cells, average))

    function.__name__ = function.__qualname__ = name
    function.__module__ = "enew.estimators"
    function.__doc__ = (
        f"{doc}\n\nLabels are 0 and 1, or any two with ``positive`` naming one. With ``average`` "
        "each label seen\nis taken against the rest. A zero denominator gives NaN."
    )
    return function


def exactly(parts: Parts, cause: str) -> PerClass:
    return lambda cells, _: ratio(*parts(cells), cause)


@dataclass(frozen=True)
class RatioForm:
    """One way to get a class's value from its cells."""

    choices: dict[str, str]
    per_class: PerClass
    undefined_class: tuple[str, ...] = tuple(UNDEFINED_CLASS.choices)


def of_positives(per_class: PerClass) -> Callable[[Table], Scalar]:
    return lambda table: per_class(count(table), table)


def declare_averages(
    binary: Formula, *forms: RatioForm, told_apart_by: tuple[Convention, ...] = ()
) -> None:
    """Declare ID:macro, ID:micro and ID:weighted. The first form is the reference's."""
    per_class = forms[0].per_class
    own = [replace(each, witness=AVERAGED_CLASSES.witness) for each in told_apart_by]
    for average in get_args(Average):
        default, *variants = _variants(average, forms)
        conventions = (*own, AVERAGED_CLASSES, UNDEFINED_CLASS)
        Formula(
            id=f"{binary.id}:{average}",
            aliases=tuple(f"{alias}:{average}" for alias in binary.aliases),
            title=f"{binary.title}, {average} average",
            latex=_LATEX[average],
            statement=f"r is {binary.id}, with each class k in turn as the positive one.",
            source="Sokolova and Lapalme (2009), A systematic analysis of performance measures",
            domain=CLASS_LABELS,
            definition=default.definition,
            fast=partial(binary.fast, average=average),
            resampled=binary.resampled and partial(binary.resampled, average=average),  # type: ignore[call-arg]
            working=show_classes,
            parameters=binary.parameters,
            traits=frozenset({"class-blind"}),
            bounds=(0, 1),
            perfect=binary.perfect,
            conditioning=margin_conditioning,
            conventions=tuple(each for each in conventions if each.name in default.choices),
            variants=tuple(variants),
            mistakes=(
                *_other_averages(per_class, average, "0"),
                *(_in_each_class(each, binary, average) for each in binary.mistakes),
                *_other_averages(per_class, average, "left out", "1"),
                instead("positive-class", "only class 1 is scored", binary.definition),
            ),
        ).declare()
    averages = _other_averages(per_class, None, "0", "left out", "1")
    replace(binary, mistakes=(*binary.mistakes, *averages)).declare()


_LATEX = {
    "macro": r"\frac{1}{K}\sum_{k} r(\mathrm{TP}_k,\mathrm{FP}_k,\mathrm{FN}_k,\mathrm{TN}_k)",
    "micro": r"r\left(\sum_k\mathrm{TP}_k,\sum_k\mathrm{FP}_k,\sum_k\mathrm{FN}_k,"
    r"\sum_k\mathrm{TN}_k\right)",
    "weighted": r"\sum_{k}\frac{P_k}{n}\,r(\mathrm{TP}_k,\mathrm{FP}_k,\mathrm{FN}_k,"
    r"\mathrm{TN}_k)",
}


def _variants(average: Average, forms: tuple[RatioForm, ...]) -> Iterator[Variant]:
    for form in forms:
        for classes in CLASSES:
            choices = {**form.choices, "classes": classes}
            if average == "micro":
                # Summing over the true classes alone loses rows, which no definition intends.
                if classes != "true":
                    yield Variant(choices, Averaged(form.per_class, average, classes))
                continue
            for fill in form.undefined_class:
                definition = Averaged(form.per_class, average, classes, fill)
                yield Variant({**choices, "undefined-class": fill}, definition)


def _other_averages(per_class: PerClass, right: Average | None, *fills: str) -> Iterator[Mistake]:
    for other, fill in product(get_args(Average), fills):
        if other != right:
            wrong = Averaged(per_class, other, undefined_class=fill)
            yield instead(f"{other}-average", f"the {other} average is taken", wrong)


def _in_each_class(mistake: Mistake, binary: Formula, average: Average) -> Mistake:
    def per_class(cells: Cells, table: Table) -> Scalar:
        value = mistake.compute(binary.definition, four_rows(cells, table))
        return value if isinstance(value, Fraction) else Fraction(0)

    return replace(mistake, compute=lambda _, table: Averaged(per_class, average)(table))


def four_rows(cells: Cells, table: Table) -> Table:
    """One row for each cell, with the table's parameters."""
    return Table((0, 1, 0, 1), (0, 0, 1, 1), cells, parameters=table.parameters)


def binary_formula(per_class: PerClass, **declaration: Any) -> Formula:
    """A ratio's binary formula, with what all ratios have in common filled in."""
    common: dict[str, Any] = {
        "domain": LABELS,
        "definition": of_positives(per_class),
        "working": show_cells,
        "bounds": (0, 1),
        "conditioning": margin_conditioning,
    }
    return Formula(**common | declaration).declare()
