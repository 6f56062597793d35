"""Holds an answer to what a law says of it: a known value, or its answer on another input."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from enew.estimators.spec.exact import Exact, ExactCurve, Undefined
from enew.estimators.spec.table import as_tuples
from enew.properties.metrics import answers
from enew.properties.metrics.case import Case
from enew.properties.metrics.judgement import Judgement, Requirement, as_floats
from enew.properties.metrics.oracle import Oracle
from enew.properties.records.base import as_data

Change = Callable[[Any], Any]
"""A linear function of an answer, which may be a number or an array."""


def _unchanged(answer: Any) -> Any:
    return answer


def predicts(oracle: Oracle, case: Case, value: Exact | None) -> Judgement | None:
    """The answer against what a law says it is, unless the subject's variant says otherwise."""
    exact = oracle.exact(case)
    if isinstance(value, Undefined) or isinstance(exact, Undefined | None) or value is None:
        return None
    if not oracle.conventions.is_reference and not _agree(oracle, case, value, exact):
        return None
    return None if oracle.refuses_an_extreme(case) else oracle.against(case, value)


def _agree(oracle: Oracle, case: Case, first: Exact, second: Exact) -> bool:
    if isinstance(first, ExactCurve) or isinstance(second, ExactCurve):
        return True
    a, b = as_floats(first), as_floats(second)
    return np.shape(a) == np.shape(b) and oracle.grade(case, first, np.abs(a - b) * 2).holds


def related(
    oracle: Oracle, case: Case, other: Case, how: str, change: Change = _unchanged
) -> Judgement | None:
    """The answer on ``other`` must be ``change`` of the answer on ``case``."""
    if other == case or other != oracle.prepare(other):
        return None
    if "laws-only" in oracle.formula.traits:
        return _without_a_reference(oracle, case, other, how, change)
    before, after = oracle.judge(case), oracle.judge(other)
    if not before or not after or oracle.ask(case).raised:
        return None
    if before.accepted or after.accepted:
        return before if before.accepted else after
    if isinstance(before.expected, Undefined) or isinstance(after.expected, Undefined):
        return None
    if isinstance(before.expected, ExactCurve):
        return replace(after, note=how) if before.holds else None
    image = change(as_floats(before.expected))
    if not oracle.conventions.is_reference and not _agree(oracle, other, after.expected, image):
        return None
    first = answers.floats(oracle.ask(case).value)
    if first is None or not np.isfinite(first).all() or first.size != np.size(image):
        return None
    moved = oracle.error(oracle.ask(other), change(first))
    # Each of the two answers may be off by its own tolerance.
    slack = np.max(np.abs(change(before.tolerance or 0.0) - change(0.0)))
    judgement = oracle.grade(other, after.expected, np.maximum(moved - slack, 0))
    if judgement.holds or (after.holds and before.holds and not oracle.conventions.is_reference):
        return replace(judgement, verdict="pass")
    culprit = after if not after.holds else before if not before.holds else None
    return _unrelated(oracle, case, other, how, change, culprit or judgement, bool(culprit))


def _unrelated(
    oracle: Oracle,
    case: Case,
    other: Case,
    how: str,
    change: Change,
    judgement: Judgement,
    wrong: bool,
) -> Judgement:
    """Describe a broken relation. Unless one answer is ``wrong``, only the two show it."""
    first, second = (answers.stored(oracle.ask(each)) for each in (case, other))
    due = as_data(change(answers.floats(first)))
    note = f"{how} should give {due}, but gives {second}"
    if due == first:
        note = f"{how} should not change the answer, but takes it from {first} to {second}"
    judgement = replace(judgement, note=note)
    if wrong:
        return judgement
    data = {"after": oracle.caller.stored(other), "plus": change(0)}
    data["times"] = change(1) - change(0)
    text = f"{due} after {how}"
    return replace(judgement, case=case, requirement=Requirement(text, data, second))


def _without_a_reference(
    oracle: Oracle, case: Case, other: Case, how: str, change: Change
) -> Judgement | None:
    """Where there is a value on one side, there must be one on the other."""
    first = oracle.exact(case)
    if first is None:
        return None
    image = np.vectorize(Fraction, otypes=[object])(change(as_floats(first))).tolist()
    judgement = oracle.against(other, as_tuples(image))
    if judgement is None or judgement.holds:
        return judgement
    return _unrelated(oracle, case, other, how, change, judgement, wrong=False)
