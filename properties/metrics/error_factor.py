"""Locates a fault that no mistake explains, where the answer is off by a factor.

If inputs that share their parameters, their number of rows or their truth also share the factor,
then the fault is in a term that depends on nothing else, such as a denominator.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics import answers, probes
from enew.properties.metrics.case import Case, parameter_settings
from enew.properties.metrics.oracle import Oracle

_GROUPS = 6
_LEAST_GROUPS = 3
_LEAST_IN_A_GROUP = 3
_SAME = 1e-5
"""As a share of how far the factor lies from 1."""
Group = list[Case]


def of_a_factor(oracle: Oracle) -> str:
    """A sentence, or nothing."""
    readings: dict[str, Callable[[float], float]] = {
        "The value": float,
        "1 minus the value": lambda value: 1 - value,
    }
    for shared, groups in _groupings(oracle):
        for what, read in readings.items():
            factors = [_factors(oracle, group, read) for group in groups]
            telling = [each for each in factors if len(each) >= _LEAST_IN_A_GROUP]
            wrong = [each for each in telling if not math.isclose(each[0], 1, rel_tol=_SAME)]
            if len(wrong) >= _LEAST_GROUPS and all(map(_is_one_factor, telling)):
                if _is_one_factor([each[0] for each in telling]):
                    return f"{what} is off by the factor {wrong[0][0]:.4g}."
                return f"{what} is off by a factor that depends only on {shared}."
    return ""


def _groupings(oracle: Oracle) -> Iterator[tuple[str, list[Group]]]:
    """The narrowest first."""
    formula = oracle.formula
    everyday = sorted(probes.ordinary(formula), key=lambda case: -len(case.cells))
    settings = parameter_settings(formula)
    if formula.parameters:
        names = " and ".join(each.name for each in formula.parameters)
        groups = [
            [replace(case, parameters=each) for case in everyday[:_GROUPS]]
            for each in settings[:_GROUPS]
        ]
        yield names, groups
    everyday = [replace(case, parameters=settings[0]) for case in everyday]
    also = "".join(f" and on {each.name}" for each in formula.parameters)
    if formula.domain.output.name and not formula.domain.output.is_irregular:
        sizes = range(5, 5 + _GROUPS)
        yield (
            f"the number of rows{also}",
            [[case.take(list(range(n))) for case in everyday if case.rows >= n] for n in sizes],
        )
        # A mean over queries or columns would mix several factors.
        single = [case.take([0]) if formula.domain.truth.wide else case for case in everyday]
        yield (
            f"{formula.domain.truth.name}{also}",
            [list(_with_other_outputs(case, single)) for case in single[-_GROUPS:]],
        )


def _with_other_outputs(case: Case, others: list[Case]) -> Iterator[Case]:
    """Its truth, with the predictions of the others as far as they are long enough."""
    shape = np.shape(case.output)
    for other in others:
        output = np.asarray(other.output)[tuple(map(slice, shape))]
        if output.shape == shape and other.classes <= case.classes:
            yield replace(case, output=as_tuples(output))


def _factors(oracle: Oracle, group: Group, read: Callable[[float], float]) -> list[float]:
    """One for each different right value."""
    factors = {}
    for case in map(oracle.prepare, group):
        got, exact = (
            answers.number(oracle.ask(case)),
            oracle.evaluate(oracle.conventions.borne_out, case),
        )
        if got is not None and isinstance(exact, Fraction) and read(float(exact)):
            factors[exact, got] = read(got) / read(float(exact))
    return (
        list(factors.values()) if len({exact for exact, _ in factors}) >= _LEAST_IN_A_GROUP else []
    )


def _is_one_factor(factors: list[float]) -> bool:
    allowed = _SAME * max(abs(factors[0] - 1), _SAME)
    return bool(factors[0]) and all(abs(each - factors[0]) <= allowed for each in factors)
