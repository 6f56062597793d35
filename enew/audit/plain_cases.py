"""Made-up values for a counterexample that was shrunk from a user's rows."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from itertools import accumulate, pairwise

from enew.properties.metrics.case import Case, flat

_CUT_TO_ONE_DIGIT = Context(prec=1, rounding=ROUND_DOWN)
"""Downwards, so that probabilities stay below 1."""


def is_plain(case: Case) -> bool:
    """No value has enough digits to be anybody's own: each is like 0.3, 2000 or 0.75."""
    values = (*_amounts(case), *(case.weights or ()))
    return all(value == _one_digit(value) or value in (0.25, 0.75) for value in values)


def made_up(case: Case) -> Iterator[Case]:
    """Cases that keep only the order and the rough size of the values."""
    weights = case.weights and tuple(map(_one_digit, case.weights))
    case = replace(case, weights=weights)
    yield case.with_values(lambda value: _one_digit(value) if isinstance(value, float) else value)
    # Rounding the gaps in their place keeps distinct values apart, also far from 0.
    distinct = sorted(set(_amounts(case)))
    gaps = (_CUT_TO_ONE_DIGIT.create_decimal(repr(b - a)) for a, b in pairwise([0.0, *distinct]))
    spaced = dict(zip(distinct, map(float, accumulate(gaps)), strict=True))
    yield case.with_values(lambda value: spaced[value] if isinstance(value, float) else value)


def _amounts(case: Case) -> list[float]:
    """Classes are whole numbers that enew gave them."""
    return [value for value in (*flat(case.truth), *flat(case.output)) if isinstance(value, float)]


def _one_digit(value: float) -> float:
    return float(f"{value:.0e}")
