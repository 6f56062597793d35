"""What a type of output column knows: how to draw, list, describe and simplify its cases."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import Input
from enew.properties.engine.draws import Draw
from enew.properties.metrics.case import Case, Values, mapped
from enew.properties.metrics.columns.layouts import BY_POSITION


@dataclass(frozen=True)
class CaseDraw(Draw):
    type: "ColumnType"
    single: bool = False
    """The subject computes in float32, whose range and resolution are narrower."""
    most_rows: int = 40
    least_rows: int = 0
    width: int | None = None
    """The number of classes, columns or items, where that is not left to chance."""

    def size(self, least: int = 3) -> int:
        least = max(least, self.least_rows)
        return self.integer(least, max(least, self.most_rows))

    def ordinary(self, n: int | None = None) -> Case:
        return self.type.ordinary(self, n)


class Span(NamedTuple):
    """The sizes or values that are valid, and how far every subject is taken."""

    words: str
    least: float
    top: float
    most: float
    """How far the constants in a subject's code may take it."""


class ColumnType(ABC):
    """The defaults suit a truth of 0 and 1."""

    name: str
    """Seeds its corpus."""
    base: "ColumnType | None" = None
    """Another type, whose families it borrows through ``lifted``."""
    dtypes = ("int64", "float64")
    """Of the truth and of the output."""
    truths: Values = (0, 1)
    outputs: Values
    """The values that the exhaustive tables are made of."""
    exhaustive_rows = 4
    probed_tables = 54
    """How many of those tables it takes to meet every cause of an undefined value."""
    draws = (16, 3)
    """A family's cases, and how many of them also meet the costly laws."""
    distinct_rows = 120
    """In a large case, which repeats them."""
    large_sizes: tuple[int, ...] = (5_000, 33_000, 150_000, 10**6)
    different_rows: Span | None = Span("{} different rows", 41, 301, 2100)
    """None where there are only a few, so that many rows are repeated ones anyway."""
    widths: Span | None = None
    """Of ``CaseDraw.width``."""
    values: Span | None = None
    """Of one value that ``with_value`` puts into an input."""
    plain_values: Values = ()
    """What the shrinker tries in place of one value."""
    plain_columns: tuple[str, ...] = ("output",)
    can_be_cut = False
    """A subject may take scores and a threshold in its place."""
    adds_exactly = False
    """A formula on it only counts rows."""
    has_inner_sums = False
    """A formula on it may add up all the values of a case, and not only one for each row."""
    layout = BY_POSITION
    extreme = ""
    """The cases for which ``is_extreme`` holds, where a family has no others."""

    @abstractmethod
    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        """n rows with nothing hard about them."""

    @abstractmethod
    def hazards(self, case: Case) -> dict[str, bool]:
        """What may be hard about the case, by the names in hints.py."""

    @abstractmethod
    def plainer(self, case: Case) -> Iterator[Case]:
        """Cases with simpler values, for the shrinker."""

    def array(self, each: Input, values: Values) -> Array:
        """An input of this kind, as a subject gets it."""
        return np.array(values, self.dtypes[1])

    def read(self, arrays: Mapping[str, Array]) -> dict[str, Values]:
        """Undoes ``array``, for irregular inputs. Raises ValueError if they have another shape."""
        raise NotImplementedError

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case]) -> Case:
        """A case of this type from a family of its base."""
        raise NotImplementedError

    def is_built_on(self, types: "tuple[ColumnType, ...]") -> bool:
        return self.base is not None and (self.base in types or self.base.is_built_on(types))

    def fitted(self, case: Case) -> Case:
        """With every value moved into the type's range."""
        return case

    def everyday(self, d: CaseDraw) -> Case:
        return d.ordinary()

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        """With as many rows as the width ``room`` needs."""
        return replace(d, width=width).ordinary(2 * room + 8)

    def at_the_far_end(self, case: Case) -> Case | None:
        """Changed so that only its last place decides the value. None where every place does."""
        return None

    def width_of(self, case: Case) -> int:
        return case.classes

    def is_extreme(self, case: Case) -> bool:
        """A library may take it for another task, and refuse it: a single column, or a volume."""
        return False

    def with_value(self, values: Values, value: Any) -> Values:
        """An input of this kind, with ``value`` in a third of its places."""
        if isinstance(values[0], tuple):
            return tuple(
                row if at % 2 else self.with_value(row, value) for at, row in enumerate(values)
            )
        return tuple(old if at % 3 else value for at, old in enumerate(values))

    def tables(self) -> Iterator[Case]:
        """Every small table, the smallest first."""
        for n in range(1, self.exhaustive_rows + 1):
            tables = combinations_with_replacement(product(self.truths, self.outputs), n)
            for index, rows in enumerate(tables):
                truth, output = zip(*(rows[::-1] if index % 2 else rows), strict=True)
                yield self.case(truth, output)

    def case(self, *inputs: Values) -> Case:
        """From the values of each input."""
        truth, output = inputs
        return Case(truth, output)

    def probes(self, weights: bool) -> list[Case]:
        """Fixed inputs that tell conventions apart, beyond those that the families give."""
        return []

    def edge_cases(self, d: CaseDraw) -> Iterator[Case]:
        """Those that another representation most often gets wrong."""
        return iter(())

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        """Values that fit an integer type, though their differences, squares or counts may not."""
        yield from everyday
        yield d.ordinary(12).in_float32().scaled_to(3000)

    def for_weights(self, d: CaseDraw, case: Case) -> Case:
        """An ordinary case, changed where that makes weights harder to get right."""
        return case

    def with_truth(self, d: CaseDraw, case: Case, truth: Values) -> Case:
        return replace(case, truth=truth)

    def imbalanced(self, d: CaseDraw, label: int) -> Case:
        """A few rows of each class, and last a row of ``label`` that is predicted well."""
        case = d.ordinary(8)
        return replace(case, truth=(*case.truth, label), output=(*case.output, 0.05 + 0.9 * label))

    def with_values(self, case: Case, change: Callable[[float], float]) -> Case:
        """With the truth and the prediction in another unit, or from another origin."""
        return case.with_values(change)

    def perfect(self, case: Case) -> Case:
        return replace(case, output=case.truth)

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        """A case like this one, and the same with its classes renamed."""
        return case, case.with_values(lambda label: (label + 1) % case.classes)

    def decoy(self, case: Case) -> str:
        """Python for another truth of the same shape, made from the array ``{0}``."""
        return f"({{0}} + 1) % {case.classes}"

    def declared_classes(self, case: Case, told: bool) -> int:
        """How many classes a subject can know of, if it is ``told`` their number or not."""
        return case.classes

    def with_every_class(self, case: Case, present: set[int], output: Any) -> Case:
        """Adds a row for each missing class, to learn whether its absence matters."""
        missing = tuple(label for label in range(case.classes) if label not in present)
        longer = case.take([*range(len(case.truth)), *[0] * len(missing)])
        return replace(
            longer,
            truth=case.truth + missing,
            output=case.output + mapped(output, missing),
            counts=case.counts and case.counts + (1,) * len(missing),
        )
