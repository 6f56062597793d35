"""Keeps cases within the domain that a subject declares.

Values are moved inside it wherever that is possible. To leave such cases out would leave hardly
any: nearly every draw of real numbers has a negative one.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from enew.estimators.spec.domain import Input, Irregular
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case, Values, flat, mapped
from enew.properties.metrics.families.representations import WEIGHTS
from enew.properties.records.conditions import Condition

_NO_QUANTITIES = ("label", "class", "group", "text", "box", *get_args(Irregular))
_STEPS_ACROSS = 1024
"""A value on an excluded bound moves inwards by at most this part of the range."""


def is_inside(caller: Caller, case: Case, conditions: Sequence[Condition]) -> bool:
    if not conditions:
        return True
    values: dict[str, Any] = caller.table(case) | dict(case.parameters) | caller.options(case)
    values["rows"] = case.rows
    values["classes"] = len(set(flat(case.truth)))
    values["items"] = len(flat(case.output)) // len(case.output)
    values["dimensions"] = np.ndim(values[caller.inputs[0].name])
    return all(condition.holds(values) for condition in conditions)


def moved_inside(caller: Caller, case: Case, conditions: Sequence[Condition]) -> Case:
    """As far as bounds on a column or on the number of rows allow. Other conditions may fail."""
    if not conditions:
        return case
    domain = caller.formula.domain
    as_called = {domain.output.name: domain.output._replace(name=caller.output_name)}
    inputs = case.inputs(domain)
    for each in domain.inputs:
        inputs[each.name] = _moved(inputs[each.name], as_called.get(each.name, each), conditions)
    weights = case.weights and _moved(case.weights, WEIGHTS, conditions)
    case = replace(case.with_inputs(domain, inputs), weights=weights)
    if domain.made_valid:
        case = caller.column.fitted(case)
    fewest, most = _Range.of("rows", conditions).whole_ends()
    if case.rows < fewest and "per-row" not in caller.formula.traits:
        return case.scaled_to(int(fewest))
    return case.with_rows(int(most)) if case.rows > most >= 1 else case


def likely_conditions(caller: Caller) -> Iterator[str]:
    """Those that functions most often have, for a suggestion."""
    for name in (each.name for each in (*caller.inputs, WEIGHTS) if each.kind != "text"):
        yield from (f"{name} >= 0", f"{name} > 0", f"0 <= {name} <= 1")
    yield from ("rows >= 2", "classes >= 2", "items >= 2", "dimensions <= 2")
    if "k" in caller.formula.signature:
        yield from ("k <= items", "k < items")


class _Range(NamedTuple):
    low: float
    high: float
    excluded: frozenset[float]

    @classmethod
    def of(cls, name: str, conditions: Sequence[Condition]) -> "_Range":
        low, high, excluded = -math.inf, math.inf, set()
        for condition in conditions:
            if condition.high == name and isinstance(condition.low, float):
                bound = condition.low
                low = max(low, bound)
            elif condition.low == name and isinstance(condition.high, float):
                bound = condition.high
                high = min(high, bound)
            else:
                continue
            if condition.strict:
                excluded.add(bound)
        return cls(low, high, frozenset(excluded))

    def whole_ends(self) -> tuple[float, float]:
        low, high = self.low, self.high
        if math.isfinite(low):
            low = math.ceil(low) + (low in self.excluded and low.is_integer())
        if math.isfinite(high):
            high = math.floor(high) - (high in self.excluded and high.is_integer())
        return low, high

    def reflected(self, value: float) -> float:
        """As between two mirrors, which keeps the scale of the values and their ties."""
        if self.low <= value <= self.high:
            return value
        if math.isinf(self.high):
            return 2 * self.low - value
        if math.isinf(self.low):
            return 2 * self.high - value
        width = self.high - self.low
        return self.high - abs((value - self.low) % (2 * width) - width)


def _moved(values: Values, column: Input, conditions: Sequence[Condition]) -> Values:
    allowed = _Range.of(column.name, conditions)
    # Other classes would be another problem, and a row of probabilities has to keep its sum.
    is_fixed = column.kind in _NO_QUANTITIES or (column.wide and column.kind == "probability")
    if is_fixed or allowed.low >= allowed.high:
        return values
    if column.kind in ("grade", "count"):
        least, most = allowed.whole_ends()
        return mapped(lambda grade: int(min(max(grade, least), most)), values)
    values = mapped(allowed.reflected, values)
    gaps = [abs(value - end) for value in flat(values) for end in allowed.excluded if value != end]
    step = min(min(gaps, default=1.0), (allowed.high - allowed.low) / _STEPS_ACROSS)

    def off_the_bound(value: float) -> float:
        if value not in allowed.excluded:
            return value
        return value + step if value == allowed.low else value - step

    return mapped(off_the_bound, values)
