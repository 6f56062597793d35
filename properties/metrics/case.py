"""One input to a metric, small enough to store even when it stands for a million rows."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, product
from typing import Any, Self

import numpy as np

from enew.estimators.spec.exact import Number
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.table import as_tuples
from enew.properties.records.base import as_data

Values = tuple[Any, ...]


@dataclass(frozen=True)
class Case:
    truth: Values
    output: Values
    """Predicted labels, scores or predicted values."""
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
    others: tuple[tuple[str, Values], ...] = ()
    """The domain's further columns."""
    series: bool | None = None
    """Flat columns are given as pandas Series."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A case is looked up a dozen times, by each law and for each formula."""
        return hash((self.truth, self.output, self.weights, self.counts, self.form, self.feed))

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
        def rounded(values: Any) -> Any:
            return values and mapped(lambda v: v if isinstance(v, int) else _float32(v), values)

        return replace(
            self,
            truth=rounded(self.truth),
            output=rounded(self.output),
            weights=rounded(self.weights),
            threshold=self.threshold and _float32(self.threshold),
        )

    def with_parameter(self, name: str, value: Any) -> Self:
        return replace(self, parameters=tuple((dict(self.parameters) | {name: value}).items()))

    def with_values(self, change: Callable[[Any], Any]) -> Self:
        """With every value of the truth and of the output changed."""
        return replace(self, truth=mapped(change, self.truth), output=mapped(change, self.output))

    def as_data(self, output_name: str) -> dict[str, Any]:
        names = {"truth": "y_true", "output": output_name, "weights": "sample_weight"}
        given = {names.get(f.name, f.name): getattr(self, f.name) for f in fields(self)}
        named = dict((*given.pop("others"), *given.pop("parameters")))
        kept = {k: v for k, v in given.items() if v is not None and (k, v) != ("classes", 2)}
        return {name: as_data(value) for name, value in (kept | named).items()}

    @classmethod
    def from_data(cls, data: dict[str, Any], formula: Formula) -> Self:
        given = {name: as_tuples(value) for name, value in data.items()}
        others, parameters = (
            tuple((each.name, given.pop(each.name)) for each in declared if each.name in given)
            for declared in (formula.domain.others, formula.parameters)
        )
        names = {"y_true": "truth", "y_pred": "output", "y_score": "output"}
        names["sample_weight"] = "weights"
        renamed = {names.get(name, name): value for name, value in given.items()}
        return cls(**renamed, others=others, parameters=parameters)


def parameter_settings(formula: Formula) -> list[tuple[tuple[str, Any], ...]]:
    """Every combination of the parameters' values, as ``Case.parameters`` holds one."""
    return list(product(*([(p.name, v) for v in p.every_value] for p in formula.parameters)))


def mapped(change: Callable[[Any], Any], values: Values) -> Values:
    """Also inside the rows of a wide column."""
    return tuple(mapped(change, v) if isinstance(v, tuple) else change(v) for v in values)


def flat(values: Values) -> Values:
    return tuple(chain(*values)) if values and isinstance(values[0], tuple) else values


def _exactly(weight: float) -> Number:
    return Fraction(weight) if weight % 1 else int(weight)


def _float32(value: float) -> float:
    return float(np.float32(value))
