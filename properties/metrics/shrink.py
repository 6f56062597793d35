"""Makes a failing case as small and as plain as it can be while it still fails.

It works on the case and not on Hypothesis's draws, so corpus cases and users' data shrink too.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case, flat
from enew.properties.metrics.columns import FURTHER_VALUES, ColumnType, type_of
from enew.properties.metrics.feeds import calls_in
from enew.properties.metrics.hints import hazards

_ATTEMPTS = 150


def shrink(case: Case, formula: Formula, fails: Callable[[Case], bool]) -> Case:
    tried, column = {case}, type_of(formula.domain)
    budget = float(_ATTEMPTS)
    while budget > 0:
        size, allowed = _size(case, formula), set(hazards(case, column))
        for candidate in simpler_cases(case, formula):
            if candidate in tried or _size(candidate, formula) >= size:
                continue
            tried.add(candidate)
            # A new hazard could bring in another fault, and lose this one.
            if not allowed.issuperset(hazards(candidate, column)):
                budget -= len(flat(candidate.output)) / 2000
                continue
            budget -= _cost(candidate)
            if fails(candidate):
                case = candidate
                break
            if budget <= 0:
                break
        else:
            break
    return case


def _cost(case: Case) -> float:
    """An attempt on a larger case uses up more of the budget."""
    updates = case.rows * (case.feed == "rows")
    return 1 + case.rows / 30_000 + len(flat(case.output)) / 200 + updates / 100 + case.classes / 20


def _size(case: Case, formula: Formula) -> tuple[Any, ...]:
    extras = (case.form, case.feed, case.zero_division)
    numbers = (*flat(case.truth), *flat(case.output), *(case.weights or ()))
    numbers += tuple(value for _, values in case.others for value in values)
    return (
        sum(extra is not None for extra in extras),
        len(calls_in(case.feed)),
        len(hazards(case, type_of(formula.domain))),
        case.rows,
        len(case.truth),
        case.counts is not None,
        case.classes,
        len(numbers) - len(case.weights or ()),
        sum(each.rank(dict(case.parameters)[each.name]) for each in formula.parameters),
        sum(len(repr(number).removesuffix(".0")) for number in numbers),
        sum(map(abs, numbers)),
    )


def simpler_cases(case: Case, formula: Formula) -> Iterator[Case]:
    yield replace(case, form=None)
    yield replace(case, feed=None)
    calls = calls_in(case.feed)
    for gone in range(len(calls)):
        yield replace(case, feed=" ".join(calls[:gone] + calls[gone + 1 :]) or None)
    yield replace(case, zero_division=None)
    yield replace(case, weights=None)
    yield replace(case, counts=None)
    for each in formula.parameters:
        yield from (case.with_parameter(each.name, value) for value in each.every_value)
    for name, holds, _ in formula.domain.others:
        plain = {name: FURTHER_VALUES[holds][:1] * len(case.truth)}
        yield replace(case, others=tuple((dict(case.others) | plain).items()))
    yield from type_of(formula.domain).plainer(case)
    yield from _fewer_rows(case)
    yield from _plainer_weights(case)
    if len(case.truth) <= 8:
        yield from _one_plainer_value(case, type_of(formula.domain))


def _fewer_rows(case: Case) -> Iterator[Case]:
    n = len(case.truth)
    if case.counts:
        yield _merged(case)
        for share in (100, 10, 2):
            yield case.scaled_to(max(n, case.rows // share))
    chunk = n // 2
    while chunk:
        for start in range(0, n, chunk):
            smaller = case.take([*range(start), *range(start + chunk, n)])
            if smaller.weights is None or any(smaller.weights):
                yield smaller
        chunk //= 2
    for first in range(1, min(n, 8)):
        if case.weights is None or any(case.weights[:first]):
            yield case.take(list(range(first)))
    for row, count in enumerate(case.counts or ()):
        tidy = int(float(f"{count * 0.95:.0e}"))
        for fewer in (1, count // 10, count // 2, tidy):
            counts = list(case.counts or ())
            counts[row] = max(fewer, 1)
            yield replace(case, counts=tuple(counts))


def _merged(case: Case) -> Case:
    """Equal rows become one, with the sum of their counts."""
    first: dict[Case, int] = {}
    counts: dict[int, int] = {}
    for row, count in enumerate(case.counts or ()):
        at = first.setdefault(replace(case.take([row]), counts=None), row)
        counts[at] = counts.get(at, 0) + count
    return replace(case.take(list(counts)), counts=tuple(counts.values()))


def _plainer_weights(case: Case) -> Iterator[Case]:
    if case.weights:
        least = min(weight for weight in case.weights if weight)
        yield replace(case, weights=tuple(weight or least for weight in case.weights))
        for level in (2.0, 0.5, float(f"{least:.0e}")):
            yield replace(case, weights=(level,) * len(case.weights))
            yield replace(case, weights=tuple(level * round(w / least) for w in case.weights))
        yield replace(case, weights=tuple(float(round(w / least)) for w in case.weights))


def _one_plainer_value(case: Case, column: ColumnType) -> Iterator[Case]:
    for name in column.plain_columns if column.plain_values else ():
        values = getattr(case, name)
        for row, value in enumerate(values):
            for plain in (*column.plain_values, float(f"{value:.0e}")):
                changed: dict[str, Any] = {name: (*values[:row], plain, *values[row + 1 :])}
                yield replace(case, **changed)
