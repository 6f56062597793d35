"""A few telling inputs of each kind, and the formulas whose values on them are the given ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import chain, product
from typing import Any

import numpy as np

from enew.estimators.spec import domain
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Exact, ExactCurve, Undecidable, Undefined
from enew.estimators.spec.formula import Formula, Variant
from enew.properties.engine.draws import digits_of
from enew.properties.engine.plan import stream
from enew.properties.metrics import answers
from enew.properties.metrics.assumptions import Conventions
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import CaseDraw, type_of
from enew.properties.metrics.judgement import as_floats, distance
from enew.properties.metrics.oracle import completed
from enew.properties.metrics.users.formula import built_in
from enew.properties.records.subject import Answer, Capabilities

_SHARED_PROBES: dict[Domain, tuple[Domain, ...]] = {
    domain.POSITIVE_TARGETS: (domain.TARGETS, domain.POSITIVE_TARGETS, domain.AMOUNTS),
    domain.PROBABILITIES: (domain.SCORES, domain.PROBABILITIES),
    domain.LABELS: (domain.LABELS,),
    domain.CLASS_LABELS: (domain.CLASS_LABELS,),
    domain.CLASS_PROBABILITIES: (domain.CLASS_SCORES, domain.CLASS_PROBABILITIES),
    domain.GRADES: (domain.GRADES,),
    domain.SCORE_COLUMNS: (domain.SCORE_COLUMNS,),
    domain.LABEL_COLUMNS: (domain.LABEL_COLUMNS,),
}
"""Each kind of probe that serves several domains, with the domains that hold it."""
_WIDE_TARGETS = (domain.TARGET_COLUMNS, domain.AMOUNT_COLUMNS)
"""Left out: any function of real targets takes them, and is recognised on one column."""
_PROBES = 8
_ROWS, _FEW_ROWS = 18, 3
_ROWS_IN_GROUPS = 90
"""So that each group has both classes."""
_CLOSE = 2e-4
"""Wide enough for a function that rounds to 4 decimals. The checks that follow are strict."""
_FEW_VALUES = 3
_SCALES = (1, 100, -1)
_LEAST_CORRELATION = 0.8
Ask = Callable[[Case], Any]
"""The function's value on a probe, with the probe's parameters."""


@cache
def kinds() -> dict[Domain, tuple[Domain, ...]]:
    """Each kind of probe, with the domains that hold it.

    What an earlier kind explains is not asked of a later one: a mean absolute error is also the
    error rate of labels 0 and 1.
    """
    served = {*chain(*_SHARED_PROBES.values()), *_WIDE_TARGETS}
    further = (f.domain for f in built_in().values() if f.domain not in served)
    by_inputs: dict[object, list[Domain]] = defaultdict(list)
    for each in dict.fromkeys(further):
        by_inputs[each.inputs].append(each)
    return _SHARED_PROBES | {alike[0]: tuple(alike) for alike in by_inputs.values()}


@cache
def probes(kind: Domain) -> list[Case]:
    name = kind.id or " ".join(each.name for each in kind.inputs)
    source = CaseDraw(digits_of(stream(0, f"scan/{name}")), type_of(kind), most_rows=9)
    if kind is domain.GRADES:
        return [replace(source, least_rows=6).ordinary(3) for _ in range(_PROBES)]
    if not kind.id:
        rows = _FEW_ROWS if kind.truth.wide or kind.truth.is_irregular else _ROWS
        if any(each.kind == "group" for each in kind.by_row[2:]):
            rows = _ROWS_IN_GROUPS
        drawn = (replace(source, most_rows=_ROWS).ordinary(rows) for _ in range(_PROBES))
        reading = Reading.plain(formulas_on(kind)[0])
        return [replace(reading.completed(case), parameters=()) for case in drawn]

    def untied(rows: int) -> Case:
        case = source.ordinary(rows)
        reals = [c for c in (case.truth, case.output) if isinstance(c[0], float)]
        return case if all(len(set(column)) == rows for column in reals) else untied(rows)

    return [untied(rows) for rows in range(_ROWS, _ROWS + _PROBES)]


@cache
def _nearly_perfect(kind: Domain) -> list[Case]:
    """With the probes, these spread a formula's values over its range."""
    cases = []
    for case in probes(kind) if kind.id else ():
        perfect = type_of(kind).perfect(case).output
        row = next((row for row, value in enumerate(case.output) if value != perfect[row]), 0)
        cases.append(replace(case, output=case.output[: row + 1] + perfect[row + 1 :]))
    return cases


@dataclass(frozen=True, eq=False)
class Reading:
    """One thing that a function may compute."""

    formula: Formula
    variant: Variant
    fixed: tuple[tuple[str, Any], ...] = ()
    """The parameter that it has built in."""

    @classmethod
    def plain(cls, formula: Formula) -> "Reading":
        return cls(formula, Variant({}, formula.definition))

    def fits(self, ask: Ask, cases: list[Case], scale: int = 1) -> bool:
        """On every case that has a value, and those values are no few plain numbers."""
        if self.difference(ask, cases, scale):
            return False
        return len({self.value(case) for case in cases} - {None}) > _FEW_VALUES

    def difference(self, ask: Ask, cases: list[Case], scale: int = 1) -> Case | None:
        """The first case that has a value, and gets another answer."""
        for case in cases:
            exact = self.value(case)
            if exact is not None and not _is_close(ask(self.completed(case)), exact, scale):
                return case
        return None

    def completed(self, case: Case) -> Case:
        """With the formula's parameters."""
        return _completed(self, case)

    def value(self, case: Case) -> Exact | None:
        return _value(self, case)

    @property
    def caller(self) -> Caller:
        return Caller(self.formula, Capabilities(formula=self.formula.id))


@cache
def _completed(reading: Reading, case: Case) -> Case:
    return completed(reading.caller, replace(case, parameters=reading.fixed))


@cache
def _value(reading: Reading, case: Case) -> Exact | None:
    table = Conventions(reading.formula, reading.variant).table(_completed(reading, case))
    try:
        value = reading.variant.definition(table)
    except Undecidable:
        return None
    return None if isinstance(value, Undefined) else value


def _is_close(got: Any, exact: Any, scale: int) -> bool:
    if got is None or isinstance(exact, ExactCurve):
        return got is not None and scale == 1 and bool(distance(got, exact) <= _CLOSE)
    size = as_floats(exact)
    if isinstance(got, float) and isinstance(size, float):  # by far the commonest case
        return abs(got - size * scale) <= _CLOSE * abs(scale) * max(1, abs(size))
    return bool(
        np.all(distance(got, size * scale) <= _CLOSE * abs(scale) * np.maximum(1, abs(size)))
    )


@cache
def formulas_on(kind: Domain) -> list[Formula]:
    formulas = (f for f in built_in().values() if f.domain in kinds()[kind])
    return [formula for formula in formulas if "thresholding" not in formula.traits]


def _readings(kind: Domain, parameters: tuple[str, ...]) -> list[Reading]:
    """Those of a call that is given these parameters. It has the others built in."""
    readings = []
    for formula in formulas_on(kind):
        if not set(parameters) <= {each.name for each in formula.parameters}:
            continue
        others = [each for each in formula.parameters if each.name not in parameters]
        choices = list(product(*([(p.name, value) for value in p.values] for p in others)))
        # The conventions for ties and for undefined values make no difference on these probes.
        telling: dict[object, Variant] = {}
        for variant in (Variant({}, formula.definition), *formula.variants):
            if variant.standing != "approximate" and len(formula.departures(variant)) < 3:
                last = Reading(formula, variant, choices[-1])
                telling.setdefault(tuple(_value(last, case) for case in probes(kind)[:2]), variant)
        readings += [Reading(formula, v, fixed) for v in telling.values() for fixed in choices]
    return readings


@cache
def _by_first_probe(
    kind: Domain, parameters: tuple[str, ...]
) -> dict[Case, list[tuple[Reading, Any]]]:
    """The readings with their values on it, by the input that the function then gets."""
    groups, first = defaultdict(list), probes(kind)[0]
    for reading in _readings(kind, parameters):
        asked = _completed(reading, first) if parameters else first
        groups[asked].append((reading, _value(reading, first)))
    return groups


def matches(ask: Ask, kind: Domain, parameters: tuple[str, ...]) -> Iterator[tuple[Reading, int]]:
    """Each reading that gives the function's answers, with its scale."""
    for case, readings in _by_first_probe(kind, parameters).items():
        got = ask(case)
        is_number = answers.number(Answer(got)) is not None
        for (reading, exact), scale in product(readings, _SCALES if is_number else [1]):
            if is_number == (reading.formula.shape == "scalar"):
                is_possible = exact is None or _is_close(got, exact, scale)
                if is_possible and reading.fits(ask, probes(kind), scale):
                    yield reading, scale


def mistake_in(ask: Ask, kind: Domain, formula: Formula) -> str:
    """The usual mistake in this formula that gives the function's answers, if any."""
    for mistake in formula.every_mistake:
        wrong = Variant({}, partial(mistake.compute, formula.definition))
        if Reading(formula, wrong).fits(ask, probes(kind)):
            return mistake.description
    return ""


def roughly_follows(ask: Ask, kind: Domain, formula: Formula) -> bool:
    """Its answers rise and fall with the formula's, so it reads its input as the formula does."""
    reading = Reading.plain(formula)
    cases = [*probes(kind), *_nearly_perfect(kind)]
    pairs = [(_value(reading, case), ask(_completed(reading, case))) for case in cases]
    if not all(isinstance(exact, Fraction) and isinstance(got, float) for exact, got in pairs):
        return False
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(np.array(pairs, float).T)[0, 1] > _LEAST_CORRELATION)
