"""Tells a formula from other quantities that have its values on everyday input.

Somers' D is Kendall's τ until values tie, a purity is an accuracy until the predictions are poor,
and an error of angles is a plain error until values are large. enew need not know the neighbour:
a function that differs from the formula on such inputs is not taken for it.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enew.estimators.spec import domain
from enew.estimators.spec.domain import Domain
from enew.properties.metrics import answers, evidence
from enew.properties.metrics.case import Case, mapped
from enew.properties.metrics.columns import type_of
from enew.properties.metrics.judgement import as_floats
from enew.properties.metrics.probes import of_every_family
from enew.reports.words import number
from enew.scan.matching import Ask, Reading, probes

_ROWS = (4, 7, 12)
"""Short inputs come first, so that a difference is shown on one that people can follow."""
_EACH = 3
_LARGE = 1000
_LEVELS = 4
_BEYOND = 1e-3
"""Far more than rounding."""
_REALS = ("real", "positive", "amount")
_LEAST_SPREAD = 0.05
"""Answers that vary less from probe to probe would agree with anything."""


@cache
def _telling(kind: Domain, own: Domain) -> list[Case]:
    """``own`` is the formula's domain, which may be wider than the probes' kind."""
    has_reals = kind.truth.kind in _REALS and kind.output.kind in _REALS
    cases = []
    for case in probes(kind)[:_EACH]:
        cases += [case, _with_poor_predictions(case, kind)]
        if has_reals:
            cases += [_tied(case), case.with_floats(lambda value: value * _LARGE)]
            cases += [_with_zeros(case), replace(case, truth=mapped(_shrunk, case.truth))]
    if own is domain.TARGETS:
        cases += probes(own)[:_EACH]
    if kind.output.wide or not kind.id:  # few rows of these may lack a class, or be invalid
        return cases
    short = [case.with_rows(rows) for rows in _ROWS for case in cases if case.rows > rows]
    return [*filter(_is_varied, short), *cases]


def _is_varied(case: Case) -> bool:
    """What a function does about a missing class is for the checks to judge."""
    least = case.classes if isinstance(case.truth[0], int) else 2
    return all(len(set(column)) >= least for column in (case.truth, case.output))


def _with_poor_predictions(case: Case, kind: Domain) -> Case:
    if kind.output.kind in ("label", "class"):
        return replace(case, output=mapped(lambda c: (c + 1) % case.classes, case.output))
    if not kind.id or kind.output.wide:
        return case
    ascending = sorted(case.output)
    return replace(case, output=tuple(ascending[-1 - ascending.index(p)] for p in case.output))


def _shrunk(value: float) -> float:
    return value / _LARGE


def _with_zeros(case: Case) -> Case:
    """Some functions take 0 for a missing value."""
    first, last = mapped(lambda _: 0.0, case.truth[:1]), mapped(lambda _: 0.0, case.output[-1:])
    return replace(case, truth=first + case.truth[1:], output=case.output[:-1] + last)


def _tied(case: Case) -> Case:
    """A few levels, so that values tie within each column and between the two."""
    ascending = sorted(case.truth)
    levels = ascending[:: len(ascending) // _LEVELS]
    return case.with_values(lambda value: min(levels, key=lambda level: abs(level - value)))


def difference_from(reading: Reading, ask: Ask, kind: Domain, scale: int) -> str:
    """Words for an input on which no accepted form of the formula gives its answer, if any.

    An input that it refuses tells nothing.
    """
    formula = reading.formula
    telling = _telling(kind, formula.domain)
    if kind.inputs[0].is_irregular:  # such as a distance by object, on a mask with several
        drawn = of_every_family(formula)
        telling = [*telling, *(c for c in drawn if not (c.weights or c.counts or c.form))]
    answered = [case for case in telling if ask(reading.completed(case)) is not None]
    case = reading.difference(ask, answered, scale)
    if not case:
        return ""
    for variant in formula.variants:
        other = replace(reading, variant=variant)
        if variant.standing == "accepted" and other.fits(ask, [*probes(kind), *answered], scale):
            return ""
    return described(reading, ask, case, scale)


def differs_on_poor_predictions(reading: Reading, ask: Ask, kind: Domain, scale: int) -> bool:
    """No slip in a method does that, but taking an absolute value or the better side does."""
    poor = [_with_poor_predictions(case, kind) for case in probes(kind)[:_EACH]]
    return reading.difference(ask, poor, scale) is not None


def described(reading: Reading, ask: Ask, case: Case, scale: int = 1) -> str:
    """The input, with its answer and the formula's value."""
    case = reading.completed(case)
    exact: Any = reading.value(case)
    shown = evidence.show(reading.caller, case)
    got = answers.floats(ask(case))
    if got is None or got.size != 1 or reading.formula.shape != "scalar":
        return f"on {shown}"
    value = float(as_floats(exact)) * scale
    return f"on {shown} it gives {number(got.item())}, and {reading.formula.id} {number(value)}"


def measures_reals(ask: Ask) -> bool:
    """On labels, a distance between two columns may come out as their error rate."""
    plain = probes(domain.POSITIVE_TARGETS)
    shifted = (case.with_values(lambda value: value + 1) for case in plain)
    further = (replace(case, output=_further_off(case)) for case in plain)
    before, after, worse = (
        answers.floats([_mean(ask(case)) for case in cases]) for cases in (plain, shifted, further)
    )
    if before is None or after is None or before.shape != after.shape:
        return False
    only_tests_equality = worse is not None and np.array_equal(before, worse)
    varies = np.ptp(before) > _LEAST_SPREAD and not only_tests_equality
    return bool(varies and np.allclose(before, after, 1e-3))


def _mean(answer: Any) -> Any:
    """Of an answer that has a value for each row."""
    values = answers.floats(answer)
    return values.mean() if values is not None and values.size > 1 else answer


def _further_off(case: Case) -> tuple[float, ...]:
    return tuple(p + 3 * (p > y) for y, p in zip(case.truth, case.output, strict=True))


def ignores_the_names_of_classes(ask: Ask, kind: Domain) -> bool:
    """Then it compares two clusterings, and its "precision" is one of pairs of rows."""
    if kind.output.kind not in ("label", "class") or kind.output.wide:
        return False
    renamed = (_with_poor_predictions(case, kind) for case in probes(kind))
    before, after = (answers.floats([ask(c) for c in cases]) for cases in (probes(kind), renamed))
    return before is not None and after is not None and np.array_equal(before, after)


def out_of_bounds(reading: Reading, ask: Ask, kind: Domain, scale: int) -> bool:
    """On perfect predictions, it leaves the range that every variant of the formula keeps."""
    if not (reading.formula.bounds and kind.id):
        return False
    low, high = reading.formula.bounds
    got = answers.floats(ask(reading.completed(type_of(kind).perfect(probes(kind)[0]))))
    value = got.item() / scale if got is not None and got.size == 1 else low
    return not low - _BEYOND <= value <= high + _BEYOND and not np.isnan(value)
