"""What every ratio of confusion counts shares: four formulas come from one declaration."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Protocol, get_args

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas.averaging import (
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
    show_cells,
    show_classes,
)
from enew.estimators.spec.exact import Scalar, Table, ratio
from enew.estimators.spec.formula import Formula, Variant, WrongForm, declare

Parts = Callable[[Cells], tuple[Any, Any]]
"""The numerator and denominator."""

_CLASS_WITNESS = ([0, 0, 0, 1, 1, 1, 1, 4, 4], [0, 0, 2, 1, 1, 1, 0, 1, 0])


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


def evaluate(parts: Parts, cells: Cells, average: Average | None) -> float:
    """A ratio of float cells, averaged over their classes."""
    if average not in (None, *get_args(Average)):
        raise ValueError(f"average must be 'macro', 'micro' or 'weighted', not {average!r}")
    if average == "micro":
        cells = Cells(*(cell.sum() for cell in cells))
    with np.errstate(invalid="ignore"):
        values = np.divide(*parts(cells))
        if average == "weighted":
            support = cells.tp + cells.fn
            return float((values * support)[support > 0].sum() / support.sum())
    return float(np.mean(values))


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
        return evaluate(parts, cells_for(y_true, y_pred, sample_weight, average, positive), average)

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
    undefined_class: tuple[str, ...] = UNDEFINED_CLASS


def of_positives(per_class: PerClass) -> Callable[[Table], Scalar]:
    return lambda table: per_class(count(table), table)


def declare_averages(binary: Formula, *forms: RatioForm, wrong: tuple[WrongForm, ...] = ()) -> None:
    """Declare ID:macro, ID:micro and ID:weighted. The first form is the reference's.

    The definitions of ``wrong`` are of the binary formula, and are averaged here.
    """
    for average in get_args(Average):
        default, *variants = _variants(average, forms)
        declare(
            Formula(
                id=f"{binary.id}:{average}",
                aliases=tuple(f"{alias}:{average}" for alias in binary.aliases),
                title=f"{binary.title}, {average} average",
                latex=_LATEX[average],
                statement=f"r is {binary.id}, with each class k in turn as the positive one.",
                inputs="classes",
                definition=default.definition,
                fast=partial(binary.fast, average=average),
                working=show_classes,
                parameter=binary.parameter,
                traits=frozenset({"class-blind"}),
                bounds=(0, 1),
                perfect=binary.perfect,
                conditioning=margin_conditioning,
                choices=default.choices,
                variants=tuple(variants),
                witnesses=dict.fromkeys(default.choices, _CLASS_WITNESS),
                wrong_forms=tuple(_wrong_averages(average, forms[0].per_class, wrong)),
            )
        )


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


def _wrong_averages(
    average: Average, per_class: PerClass, wrong: tuple[WrongForm, ...]
) -> Iterator[WrongForm]:
    for other in get_args(Average):
        if other != average:
            definition = Averaged(per_class, other, undefined_class="0")
            yield WrongForm(f"{other}-average", f"the {other} average", definition)
    for form in wrong:
        definition = Averaged(_from_cells(form), average, undefined_class="0")
        yield replace(form, definition=definition)


def _from_cells(form: WrongForm) -> PerClass:
    def per_class(cells: Cells, table: Table) -> Scalar:
        four_rows = replace(table, truth=(0, 1, 0, 1), output=(0, 0, 1, 1), weight=tuple(cells))
        value = form.definition(four_rows)
        return value if isinstance(value, Fraction) else Fraction(0)

    return per_class


def binary_formula(per_class: PerClass, **declaration: Any) -> Formula:
    """A ratio's binary formula, with what all ratios have in common filled in."""
    common: dict[str, Any] = {
        "inputs": "labels",
        "definition": of_positives(per_class),
        "working": show_cells,
        "bounds": (0, 1),
        "conditioning": margin_conditioning,
    }
    return declare(Formula(**common | declaration))
