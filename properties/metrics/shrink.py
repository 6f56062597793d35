"""Makes a failing case as small and as plain as it can be while it still fails.

It works on the case and not on Hypothesis's draws, so corpus cases and users' data shrink too.

It tries simpler cases in turn, takes the first that still fails, and starts again from there. Two
rules hold throughout. Each step lowers ``Size``, so the search ends. No step brings in a hazard
that the case lacks, since that could exchange this fault for another.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import type_of
from enew.properties.metrics.columns.base import ColumnType
from enew.properties.metrics.feeds import calls_in, feed_of
from enew.properties.metrics.hints import hazards

_ATTEMPTS = 150
"""The budget, in calls on a small case. Beyond it, shrinking seldom gains a reader anything."""
# What one unit of the budget buys. These keep a large case to about the time of a small one.
_ROWS_PER_ATTEMPT = 30_000
_VALUES_PER_ATTEMPT = 400
_UPDATES_PER_ATTEMPT = 100
_CLASSES_PER_ATTEMPT = 20
_VALUES_PER_REFUSED_CANDIDATE = 4000
_FEW_ROWS = 8
"""Up to so many, each row and each value gets an attempt of its own."""


class Size(NamedTuple):
    """What makes a case hard to read. Sizes compare field by field, so the first matter most."""

    circumstances: int
    """Another representation, batches, or an option for undefined values."""
    calls: int
    hazards: int
    rows: int
    distinct_rows: int
    has_counts: bool
    classes: int
    values: int
    unusual_parameters: int
    characters: int
    magnitude: float


def shrink(case: Case, formula: Formula, fails: Callable[[Case], bool]) -> Case:
    tried, column = {case}, type_of(formula.domain)
    budget = float(_ATTEMPTS)
    while budget > 0:
        size, allowed = _size(case, formula), set(hazards(case, column))
        for candidate in simpler_cases(case, formula):
            if candidate in tried or _size(candidate, formula) >= size:
                continue
            tried.add(candidate)
            if not allowed.issuperset(hazards(candidate, column)):
                budget -= len(candidate.cells) / _VALUES_PER_REFUSED_CANDIDATE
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
    updates = len(feed_of(case).moves(case)) if case.feed else 0
    return (
        1
        + case.rows / _ROWS_PER_ATTEMPT
        + len(case.cells) / _VALUES_PER_ATTEMPT
        + updates / _UPDATES_PER_ATTEMPT
        + case.classes / _CLASSES_PER_ATTEMPT
    )


def _size(case: Case, formula: Formula) -> Size:
    cells = case.cells
    written = (*cells, *(case.weights or ()))
    chosen = dict(case.parameters)
    return Size(
        circumstances=sum(each is not None for each in (case.form, case.feed, case.zero_division)),
        calls=len(calls_in(case.feed)),
        hazards=len(hazards(case, type_of(formula.domain))),
        rows=case.rows,
        distinct_rows=len(case.truth),
        has_counts=case.counts is not None,
        classes=case.classes,
        values=len(cells),
        unusual_parameters=sum(each.rank(chosen[each.name]) for each in formula.parameters),
        characters=sum(len(repr(value).removesuffix(".0")) for value in written),
        magnitude=sum(abs(value) for value in written if not isinstance(value, str)),
    )


def simpler_cases(case: Case, formula: Formula) -> Iterator[Case]:
    """The largest steps first: circumstances, then all values at once, rows, and single values."""
    yield replace(case, form=None)
    yield replace(case, feed=None)
    calls = calls_in(case.feed)
    for gone in range(len(calls)):
        yield replace(case, feed=" ".join(calls[:gone] + calls[gone + 1 :]) or None)
    yield replace(case, zero_division=None)
    yield replace(case, weights=None)
    yield replace(case, counts=None)
    if case.counts:
        yield _merged(case)
    for each in formula.parameters:
        # A value that is not listed comes from a climb, and may lie just past a gate.
        is_listed = dict(case.parameters).get(each.name) in each.every_value
        plainer = each.every_value if is_listed else each.values[:1]
        yield from (case.with_parameter(each.name, value) for value in plainer)
    yield from type_of(formula.domain).plainer(case)
    yield from _fewer_rows(case)
    yield from _plainer_weights(case)
    if len(case.truth) <= _FEW_ROWS:
        yield from _one_plainer_value(case, type_of(formula.domain))


def _fewer_rows(case: Case) -> Iterator[Case]:
    n = len(case.truth)
    if case.counts:
        for share in (100, 10, 2):
            yield case.scaled_to(max(n, case.rows // share))
    chunk = n // 2
    while chunk:
        for start in range(0, n, chunk):
            smaller = case.take([*range(start), *range(start + chunk, n)])
            if smaller.weights is None or any(smaller.weights):
                yield smaller
        chunk //= 2
    for first in range(1, min(n, _FEW_ROWS)):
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
