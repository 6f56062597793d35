"""Judges an answer on input where the formula has no value."""

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from enew.estimators.spec.exact import Undefined
from enew.properties.metrics import answers
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case
from enew.properties.metrics.judgement import Judgement

if TYPE_CHECKING:
    from enew.properties.metrics.oracle import Oracle

_SLIPS = ("IndexError", "KeyError", "RuntimeError", "TypeError")
"""Exceptions that no library raises on purpose."""


def against_undefined(oracle: "Oracle", case: Case, undefined: Undefined) -> Judgement | None:
    raised = oracle.ask(case).raised
    if oracle.ask(case).fatal:
        return Judgement("fail", case, undefined, fault="crash")
    if oracle.formula.shape != "scalar":
        return None
    if raised and raised.type in _SLIPS and "undefined-class" in oracle.formula.choices:
        # A variant may divide by an absent class's 0 rows, but not trip over the class.
        literal = oracle.evaluate(oracle.formula.definition, case)
        if isinstance(literal, Fraction):
            return Judgement("fail", case, literal, fault="crash")
    got = oracle.stand_in(case)
    if undefined.otherwise is not None:
        if got not in ("NaN", "raises"):
            return oracle.against(case, undefined.otherwise)
        return Judgement("pass", case, undefined)
    return _against_stand_ins(oracle, case, undefined, got)


def _against_stand_ins(oracle: "Oracle", case: Case, undefined: Undefined, got: str) -> Judgement:
    """The answer must be the declared one, or else a usual one, and the same each time."""
    usual = oracle.conventions.undefined.get(undefined.cause)
    if usual and usual == oracle.capabilities.conventions.get(undefined_name(undefined.cause)):
        declared = replace(undefined, answers=(usual,))
        if got == usual:
            return Judgement("pass", case, declared)
        return Judgement("fail", case, declared, fault="undefined")
    any_usual = replace(undefined, answers=("NaN", "raises", *undefined.answers))
    if got not in any_usual.answers:
        value = answers.number(oracle.ask(case))
        if undefined.least is not None and value is not None and value < undefined.least:
            note = "its limit is infinite, and this answer makes a hopeless prediction look good."
            return Judgement("fail", case, any_usual, fault="undefined", note=note)
        return Judgement("warn", case, any_usual, fault="undefined")
    if usual in (None, got):
        return Judgement("pass", case, any_usual)
    assert usual
    does = "raises an error" if usual == "raises" else f"returns {usual}"
    note = f"on other such inputs it {does}, but not on this one."
    as_elsewhere = replace(undefined, answers=(usual,))
    return Judgement("warn", case, as_elsewhere, fault="undefined", note=note)
