"""enew's inputs and oracles, for Hypothesis tests of your own."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike, NDArray

from enew.estimators.spec.domain import Input
from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.formula import FORMULAS, Formula, Variant
from enew.properties import catalogue
from enew.properties.engine.search import digits_from
from enew.properties.metrics import evidence
from enew.properties.metrics.assumptions import Conventions
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import KINDS, CaseDraw
from enew.properties.metrics.families.family import FAMILIES
from enew.properties.metrics.families.representations import WEIGHTS
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.users.oracles import Reference, ReferenceOracle
from enew.properties.records.errors import UsageError
from enew.properties.records.subject import (
    Answer,
    Arguments,
    Capabilities,
    Implementation,
    Precision,
)
from enew.reports import explanation
from enew.subjects.connection import connect_formula
from enew.subjects.sources import own_formula
from enew.worker.calling import plain
from enew.worker.declarations import DECLARED, DeclaredFormula

__all__ = ["assert_close", "cases"]

_WORKERS = ExitStack()


def cases(
    formula: str | DeclaredFormula,
    *,
    family: str | None = None,
    weights: bool = False,
    defined: bool = True,
    precision: Precision = "float64",
) -> st.SearchStrategy[dict[str, Any]]:
    """Keyword arguments for a function that implements the formula.

    They come from all the families of small inputs, or from one ``family``. With ``weights``,
    some have a sample_weight. With ``defined=False``, the formula may have no value on some.
    For a function that computes in float32, ``precision`` keeps the values within its range.

    >>> from hypothesis import find
    >>> sorted(find(cases("roc-auc", family="tied-scores"), lambda case: True))
    ['y_score', 'y_true']
    """
    oracle = _oracle(formula, precision, Answer())
    drawn = {id: f for id, f in FAMILIES.items() if f.meets(oracle.formula, oracle.capabilities)}
    drawn = {id: f for id, f in drawn.items() if f.draw or id == "exhaustive"}
    if family is not None and family not in drawn:
        raise UsageError(
            f"{oracle.formula.id} has no family {family!r} to draw from. It has: {', '.join(drawn)}"
        )
    usual = [f for f in drawn.values() if f.draw and (weights or f.needs != "sample_weight")]
    chosen = usual if family is None else [drawn[family]]

    @st.composite
    def case(draw: st.DrawFn) -> Case:
        d = CaseDraw(digits_from(draw), oracle.column, precision == "float32", most_rows=12)
        each = d.choice(chosen)
        found = each.case(d) if each.draw else d.choice(list(d.type.tables()))
        if weights and not found.weights and d.integer(0, 1):
            found = replace(found, weights=d.choices((1.0, 2.0, 0.25), len(found.truth)))
        values = tuple((p.name, d.choice(p.every_value)) for p in oracle.formula.parameters)
        return oracle.prepare(replace(found, parameters=values))

    def has_a_value(case: Case) -> bool:
        if "laws-only" in oracle.formula.traits:
            return True
        return not isinstance(oracle.exact(case), Undefined) and oracle.judge(case) is not None

    return (case().filter(has_a_value) if defined else case()).map(oracle.caller.arguments)


def assert_close(
    got: object,
    formula: str | DeclaredFormula,
    /,
    *,
    precision: Precision = "float64",
    **arguments: Any,
) -> None:
    """Raise AssertionError unless ``got`` is the formula's value, to within rounding.

    The value is that of the definition which ``enew explain`` lists first. Where there is none,
    ``got`` must be NaN or a usual stand-in, such as 0.

    >>> assert_close(0.75, "accuracy", y_true=[1, 0, 1, 1], y_pred=[1, 0, 1, 0])
    """
    __tracebackhide__ = True
    oracle = _oracle(formula, precision, Answer(plain(got)))
    id, case = oracle.formula.id, _case(oracle, arguments)
    if "laws-only" in oracle.formula.traits:
        raise UsageError(f"{id} has no reference, so there is no value to compare with")
    judgement = oracle.judge(case)
    if judgement is None:
        raise UsageError(
            f"{id} has no value to compare with on {evidence.show(oracle.caller, case)}"
        )
    if not judgement.holds and judgement.fault != "precision":
        example = evidence.counterexample(oracle, judgement)
        raise AssertionError(f"{id}: {explanation.got_and_exact(example)}\non {example.shown}")


def _case(oracle: Oracle, arguments: dict[str, Any]) -> Case:
    formula, given = (
        oracle.formula,
        {k: v for k, v in arguments.items() if v is not None or k != "sample_weight"},
    )
    if not set(formula.signature) <= set(given) <= {*formula.signature, *oracle.capabilities.takes}:
        wanted = ", ".join(formula.signature)
        raise UsageError(
            f"{formula.id} takes {wanted} by name; got {', '.join(given) or 'nothing'}"
        )
    domain = formula.domain
    if "thresholding" in formula.traits:
        given[domain.truth.name] = np.zeros(len(given[domain.output.name]))
    lengths: dict[str, int] = {}
    if domain.inputs[0].is_irregular:
        try:
            given |= oracle.column.read({e.name: np.asarray(given[e.name]) for e in domain.inputs})
        except ValueError as error:
            raise UsageError(f"{formula.id}: {error}") from None
    else:
        for each in (*domain.inputs, WEIGHTS):
            if each.name in given:
                given[each.name] = _as_declared(each, given[each.name], lengths)
    case = Case.from_data(given, formula)
    case = replace(case, classes=oracle.column.case(*case.inputs(domain).values()).classes)
    defaults = {
        each.name: each.values[0] * len(case.truth[0])
        for each in formula.parameters
        if each.optional
    }
    return replace(case, parameters=tuple((defaults | dict(case.parameters)).items()))


def _as_declared(each: Input, given: ArrayLike, lengths: dict[str, int]) -> NDArray[Any]:
    """``lengths`` gains the length of each axis, which later inputs must then have."""
    dtype = KINDS[each.kind].dtypes[1]
    values = np.asarray(given, str if dtype == "str" else float)
    axes = (*each.axes, "4") if each.kind == "box" else each.axes
    shape = [
        int(axis) if axis.isdigit() else lengths.setdefault(axis, length)
        for axis, length in zip(axes, values.shape, strict=False)
    ]
    is_whole = dtype != "int64" or np.array_equal(values, values.astype(dtype))
    if not (values.size and values.ndim == len(axes) and list(values.shape) == shape and is_whole):
        kind = {"int64": "a whole number", "str": "a text"}.get(dtype, "a number")
        places = f"each place of {each}" if each.wide or not each.by_row else "each row"
        raise UsageError(f"{each.name} must have {kind} for {places}, and at least one row")
    return values.astype(dtype)


@dataclass(frozen=True)
class _Answered:
    """In place of an implementation: the one answer that the caller already has."""

    capabilities: Capabilities
    users_code: Mapping[str, Implementation]
    answer: Answer

    def call(self, arguments: Arguments, *, timeout: float | None = None) -> Answer:
        return self.answer


@cache
def _found(name: str | DeclaredFormula) -> tuple[Formula, Mapping[str, Implementation]]:
    if own := own_formula(name):
        return connect_formula(own, _WORKERS)
    if (id := catalogue.formula_id(str(name))) not in FORMULAS:
        raise UsageError(f"{id} is a procedure. These inputs and values are for metrics")
    return FORMULAS[id], {}


def _oracle(name: str | DeclaredFormula, precision: Precision, answer: Answer) -> Oracle:
    formula, code = _found(DECLARED.get(name, name) if isinstance(name, str) else name)
    takes: tuple[str, ...] = ("sample_weight",)
    if reference := code.get("reference"):
        takes = tuple(set(takes) & set(reference.capabilities.takes))
        formula = replace(formula, definition=Reference(formula, reference, math.inf))
    takes += tuple(each.name for each in formula.parameters)
    given: Any = _Answered(Capabilities(formula=formula.id, takes=takes), code, answer)
    conventions = Conventions(formula, Variant(formula.choices, formula.definition), precision)
    kind = ReferenceOracle if reference else Oracle
    return kind(MetricCalls(formula, given, math.inf), conventions)
