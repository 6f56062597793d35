"""The rows that a formula is given: as exact numbers for a check, or as arrays for an audit."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, wraps
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from enew.estimators.spec.exact import Number, Undecidable

T = TypeVar("T")
Term = Callable[[Any, Any], Any]
"""Arithmetic on a truth and an output, which may be two fractions or two arrays."""
MOST_LISTED = 10_000
"""A file with more values is not gone through row by row, as exact definitions do."""


@dataclass(frozen=True, eq=False)
class Table:
    """Columns as tuples. ``output`` holds predicted labels, scores or predicted values."""

    truth: Any
    output: Any
    weight: Any
    classes: int = 2
    """The labels that the caller declared are 0 to classes - 1. 0 where there are no classes."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    integer_type: str | None = None
    """The NumPy integer type that the values arrived in, if any."""
    others: Mapping[str, Any] = field(default_factory=dict)
    """The inputs beside the truth and the output, by name."""
    counts: tuple[int, ...] | None = None
    """How often each row occurs. ``weight`` already includes it."""
    exact: ClassVar[bool] = True

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[Any, Any, Number]]) -> Self:
        truth, output, weight = zip(*rows, strict=True)
        return cls(truth, output, weight)

    def __iter__(self) -> Iterator[tuple[Any, Any, Number]]:
        return zip(self.truth, self.output, self.weight, strict=True)

    def rows_with(self, name: str) -> Iterator[tuple[Any, Any, Any, Number]]:
        """The rows that have weight, each with its value in a further input before that weight."""
        rows = zip(iter(self), as_tuples(self.others[name]), strict=True)
        return ((y, p, value, w) for (y, p, w), value in rows if w)

    def repeated_rows(self) -> list[tuple[Any, Any, int]]:
        """For a formula that counts pairs of rows, to which only a whole weight means anything."""
        if any(weight % 1 for _, _, weight in self):
            raise Undecidable
        return [(y, p, int(weight)) for y, p, weight in self if weight]

    @cached_property
    def total(self) -> Number:
        return sum(self.weight)

    @cached_property
    def _as_fractions(self) -> list[tuple[Fraction, Fraction, Number]]:
        return [(Fraction(y), Fraction(p), w) for y, p, w in self]

    def mean(self, term: Term) -> Fraction:
        return weighted_sum((w, term(y, p)) for y, p, w in self._as_fractions) / self.total

    def mean_by_row(self, term: Callable[[Any, Any], Number]) -> Fraction:
        """``term`` gets each row that has weight, as it stands."""
        return weighted_sum((w, term(y, p)) for y, p, w in self if w) / self.total

    def floats(self) -> tuple[Any, Any, Any]:
        """Truth, output and weights that sum to 1, without the rows of weight 0."""
        weight = np.ones(len(self.truth)) if self.weight is None else np.array(self.weight, float)
        truth, output = (np.asarray(a, float)[weight > 0] for a in (self.truth, self.output))
        return truth, output, weight[weight > 0] / weight.sum()

    def number(self, value: Fraction) -> Any:
        """``value`` in the form that a ``Term`` on this table can calculate with."""
        return value if self.exact else float(value)

    def arrays(self) -> tuple[Any, Any, Any]:
        """Truth, output and weights for NumPy. Sums of the weights stay exact."""
        return np.array(self.truth), np.array(self.output), self.weights()

    def weights(self) -> Any:
        return np.array([Fraction(w) for w in self.weight], object)

    def changed(self, **columns: Any) -> Self:
        return replace(self, **{name: as_tuples(values) for name, values in columns.items()})


class FloatTable(Table):
    """Columns as arrays, of any length. ``weight`` is None where all rows count alike."""

    exact = False

    def __iter__(self) -> Iterator[tuple[Any, Any, Number]]:
        truth, output, weight = (self.merged or self).arrays()
        if output.size > MOST_LISTED and not self.merged:
            raise Undecidable
        weights = [1.0] * len(truth) if weight is None else weight.tolist()
        exact = (int(w) if w % 1 == 0 else Fraction(w) for w in weights)
        return zip(truth.tolist(), output.tolist(), exact, strict=True)

    @cached_property
    def total(self) -> Number:
        if self.merged:  # so that it is the very sum of the cells
            return sum(w for _, _, w in self)
        return len(self.truth) if self.weight is None else Fraction(float(self.weight.sum()))

    def mean(self, term: Term) -> Fraction:
        value = np.average(term(self.truth, self.output), weights=self.weight)
        if not np.isfinite(value):
            raise Undecidable
        return Fraction(value)

    def arrays(self) -> tuple[Any, Any, Any]:
        return self.truth, self.output, self.weight

    def weights(self) -> Any:
        return self.weight

    def changed(self, **columns: Any) -> Self:
        arrays: dict[str, Any] = {name: np.asarray(values) for name, values in columns.items()}
        return replace(self, **arrays)

    def take(self, rows: Any) -> Self:
        weight = None if self.weight is None else self.weight[rows]
        columns = {"truth": self.truth[rows], "output": self.output[rows], "weight": weight}
        others = {name: column[rows] for name, column in self.others.items()}
        return replace(self, others=others, **columns)

    @cached_property
    def merged(self) -> Self | None:
        """Two columns of labels, with one row for each cell of the confusion matrix."""
        are_labels = self.classes and self.truth.dtype.kind == self.output.dtype.kind == "i"
        if self.others or not are_labels:
            return None
        size = int(max(self.truth.max(), self.output.max())) + 1
        cells = self.truth * size + self.output
        seen = np.flatnonzero(np.bincount(cells))
        weight = np.bincount(cells, self.weight)[seen].astype(float)
        return self.changed(truth=seen // size, output=seen % size, weight=weight)


def weighted_sum(terms: Iterable[tuple[Number, Number]]) -> Fraction:
    """Reduced only once, where ``sum`` would find a common divisor twice for each term."""
    over: defaultdict[int, int] = defaultdict(int)
    for weight, value in terms:
        above = int(weight.numerator) * int(value.numerator)
        over[weight.denominator * value.denominator] += above
    common = math.lcm(*over)
    return Fraction(sum(above * (common // below) for below, above in over.items()), common)


def as_tuples(values: Any) -> Any:
    values = values.tolist() if isinstance(values, np.ndarray) else values
    return tuple(map(as_tuples, values)) if isinstance(values, list) else values


def kept_with_its_argument(compute: Callable[..., T]) -> Callable[..., T]:
    """Cache a function for as long as its first argument, such as a table, lives."""

    @wraps(compute)
    def cached(table: object, *more: object) -> T:
        kept = vars(table).setdefault("_kept", {})
        if (compute, more) not in kept:
            kept[compute, more] = compute(table, *more)
        return kept[compute, more]  # type: ignore[no-any-return]

    return cached
