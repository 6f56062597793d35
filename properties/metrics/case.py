"""One input to a metric, small enough to store even when it stands for a million rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, product
from typing import Any, Self

import numpy as np
from pydantic import JsonValue

from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Number
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.table import as_tuples
from enew.properties.records.base import as_data

Values = tuple[Any, ...]
"""An input as nested tuples, one level for each axis, of numbers or texts."""
Named = tuple[tuple[str, Values], ...]

_STORED_AS_THEY_ARE = ("counts", "classes", "threshold", "form", "feed", "zero_division", "series")


@dataclass(frozen=True)
class Case:
    truth: Values
    output: Values
    """Predicted labels, scores or predicted values. Zeros where the formula has no such input."""
    weights: Values | None = None
    counts: tuple[int, ...] | None = None
    """How often each row occurs. The copies are shuffled."""
    classes: int = 2
    parameters: tuple[tuple[str, Any], ...] = ()
    threshold: float | None = None
    """Set where ``output`` holds scores that the subject is to cut."""
    form: str | None = None
    """Another representation than the base domain's."""
    feed: str | None = None
    """How a streaming metric gets the rows, if not in one batch."""
    zero_division: int | None = None
    others: Named = ()
    """Further inputs by row."""
    apart: Named = ()
    """The inputs that have no rows, such as a history."""
    series: bool | None = None
    """Flat columns are given as pandas Series."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A case is looked up a dozen times, by each law and for each formula."""
        values = self.truth, self.output, self.others, self.apart, self.weights, self.counts
        return hash((values, self.form, self.feed))

    def but(self, **changes: Any) -> Self:
        """The very same case if nothing changes, so that what is kept with it still serves."""
        same = all(getattr(self, name) == value for name, value in changes.items())
        return self if same else replace(self, **changes)

    @property
    def rows(self) -> int:
        return sum(self.counts) if self.counts else len(self.truth)

    @cached_property
    def mass(self) -> tuple[Number, ...]:
        """Each row's weight times its count, exactly."""
        counts = self.counts or (1,) * len(self.truth)
        if self.weights is None:
            return counts
        exact = (_exactly(w) * c for w, c in zip(self.weights, counts, strict=True))
        return tuple(m.numerator if m.denominator == 1 else m for m in exact)

    def take(self, rows: list[int]) -> Self:
        def pick(values: Any) -> Any:
            return values and tuple(values[i] for i in rows)

        columns = ("truth", "output", "weights", "counts")
        others = tuple((name, pick(values)) for name, values in self.others)
        return replace(self, others=others, **{name: pick(getattr(self, name)) for name in columns})

    def joined(self, other: Self) -> Self | None:
        """With the rows of ``other`` after its own. None unless both are plain and alike."""

        def shape(case: Case) -> object:
            return case.threshold, np.shape(case.truth[0]), np.shape(case.output[0])

        if shape(self) != shape(other) or self.counts or other.counts or self.others or self.apart:
            return None
        return replace(
            self,
            truth=self.truth + other.truth,
            output=self.output + other.output,
            weights=self.weights
            and self.weights + (other.weights or (max(self.weights),) * other.rows),
            classes=max(self.classes, other.classes),
        )

    def scaled_to(self, rows: int) -> Self:
        """The same rows in about the same proportions, ``rows`` in all."""
        counts = self.counts or (1,) * len(self.truth)
        scaled = [max(1, count * rows // self.rows) for count in counts]
        largest = scaled.index(max(scaled))
        scaled[largest] = max(1, scaled[largest] + rows - sum(scaled))
        return replace(self, counts=tuple(scaled))

    def with_rows(self, rows: int) -> Self:
        """As ``scaled_to``, but leaves out rows where there are too many different ones."""
        if rows >= len(self.truth):
            return self.scaled_to(rows)
        kept = replace(self, counts=None).take([i * len(self.truth) // rows for i in range(rows)])
        return kept if any(kept.weights or [1]) else replace(kept, weights=None)

    def in_float32(self) -> Self:
        return replace(
            self.with_floats(_float32), threshold=self.threshold and _float32(self.threshold)
        )

    def with_floats(self, change: Callable[[float], float]) -> Self:
        """With every real number changed, in the weights and in every input."""

        def changed(values: Values) -> Values:
            return mapped(
                lambda value: change(value) if isinstance(value, float) else value, values
            )

        return replace(
            self,
            truth=changed(self.truth),
            output=changed(self.output),
            weights=self.weights and changed(self.weights),
            others=tuple((name, changed(values)) for name, values in self.others),
            apart=tuple((name, changed(values)) for name, values in self.apart),
        )

    @property
    def cells(self) -> Values:
        """Every value of every input."""
        further = (values for _, values in (*self.others, *self.apart))
        return tuple(chain.from_iterable(map(flat, (self.truth, self.output, *further))))

    def inputs(self, domain: Domain) -> dict[str, Values]:
        """By name, in the order of the signature."""
        held = {domain.truth.name: self.truth, domain.output.name: self.output}
        held |= dict(self.others) | dict(self.apart)
        return {each.name: held[each.name] for each in domain.inputs}

    def with_inputs(self, domain: Domain, inputs: Mapping[str, Values]) -> Self:
        """``inputs`` has every one of the domain's."""
        truth = inputs.get(domain.truth.name, (0,))
        return replace(
            self,
            truth=truth,
            output=inputs.get(domain.output.name, (0,) * len(truth)),
            others=tuple((each.name, inputs[each.name]) for each in domain.by_row[2:]),
            apart=tuple(
                (each.name, inputs[each.name]) for each in domain.inputs if not each.by_row
            ),
        )

    def with_parameter(self, name: str, value: Any) -> Self:
        return replace(self, parameters=tuple((dict(self.parameters) | {name: value}).items()))

    def with_values(self, change: Callable[[Any], Any]) -> Self:
        """With every value of the truth and of the output changed."""
        return replace(self, truth=mapped(change, self.truth), output=mapped(change, self.output))

    def as_data(self, domain: Domain, output_name: str) -> dict[str, JsonValue]:
        """``output_name`` is y_score where a label metric is given scores to cut."""
        inputs = self.inputs(domain).items()
        given: dict[str, object] = {
            output_name if n == domain.output.name else n: v for n, v in inputs
        }
        given["sample_weight"] = self.weights
        given |= {name: getattr(self, name) for name in _STORED_AS_THEY_ARE}
        kept = {k: v for k, v in given.items() if v is not None and (k, v) != ("classes", 2)}
        return {name: as_data(value) for name, value in (kept | dict(self.parameters)).items()}

    @classmethod
    def from_data(cls, data: Mapping[str, object], formula: Formula) -> "Case":
        given, domain = {name: as_tuples(value) for name, value in data.items()}, formula.domain
        if domain.output.name and domain.output.name not in given:
            given[domain.output.name] = given.pop("y_score")
        inputs = {each.name: given.pop(each.name) for each in domain.inputs}
        parameters = tuple(
            (p.name, given.pop(p.name)) for p in formula.parameters if p.name in given
        )
        weights = given.pop("sample_weight", None)
        return cls((), (), weights, parameters=parameters, **given).with_inputs(domain, inputs)


def parameter_settings(formula: Formula) -> list[tuple[tuple[str, Any], ...]]:
    """Every combination of the parameters' values, as ``Case.parameters`` holds one."""
    return list(product(*([(p.name, v) for v in p.every_value] for p in formula.parameters)))


def mapped(change: Callable[[Any], Any], values: Values) -> Values:
    """Also inside the rows of a wide column."""
    return tuple(mapped(change, v) if isinstance(v, tuple) else change(v) for v in values)


def flat(values: Values) -> Values:
    while values and isinstance(values[0], tuple):
        values = tuple(chain(*values))
    return values


def _exactly(weight: float) -> Number:
    return Fraction(weight) if weight % 1 else int(weight)


def _float32(value: float) -> float:
    return float(np.float32(value))
