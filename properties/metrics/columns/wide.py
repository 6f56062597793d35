"""Columns with several values a row. A case is a few draws of a flat family, side by side."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, Values, flat
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span
from enew.properties.metrics.columns.scores import SCORE

_ROWS_OF_A_WIDE_CASE = 6


def transposed(rows: Values) -> Values:
    return tuple(zip(*rows, strict=True))


class Wide(ColumnType):
    base: ColumnType
    least_width = 2
    draws = (8, 2)
    distinct_rows = 40
    large_sizes = (5_000, 70_000)
    different_rows = Span("{} different rows", 41, 101, 1025)

    @abstractmethod
    def parts(self, case: Case) -> list[Case]:
        """The flat cases that it is made of."""

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        return replace(d, width=width).ordinary(_ROWS_OF_A_WIDE_CASE)

    def width_of(self, case: Case) -> int:
        return len(case.output[0])

    def is_extreme(self, case: Case) -> bool:
        return self.width_of(case) < self.least_width

    def flat_draws(
        self, d: CaseDraw, family: Callable[[CaseDraw], Case], count: int, length: int
    ) -> list[Case]:
        """The first is from the family, and each other one may be ordinary instead."""
        each = replace(d, type=self.base, least_rows=length, most_rows=length)
        special = [1, *d.integers(0, 1, count - 1)]
        drawn = [family(each) if chosen else each.ordinary() for chosen in special]
        # Some families choose their own size.
        return [case.take([row % len(case.truth) for row in range(length)]) for case in drawn]

    def hazards(self, case: Case) -> dict[str, bool]:
        found = [self.base.hazards(part) for part in self.parts(case)]
        hazards = {name: any(each[name] for each in found) for name in found[0]}
        tied = self.base is SCORE and any(len(set(row)) < len(row) for row in case.output)
        return hazards | {"ties": True} if tied else hazards

    def plainer(self, case: Case) -> Iterator[Case]:
        width = len(case.output[0])
        wide_truth = isinstance(case.truth[0], tuple)
        for plain in self.base.plainer(
            Case(flat(case.truth) if wide_truth else (0, 1), flat(case.output))
        ):
            if len(plain.output) == width * len(case.output):
                truth, output = (
                    as_tuples(np.reshape(a, (-1, width)))
                    for a in (plain.truth if wide_truth else plain.output, plain.output)
                )
                yield replace(case, truth=truth if wide_truth else case.truth, output=output)
        halves = [range(width // 2), range(width // 2, width)]
        for gone in [*halves, *([at] for at in range(min(width, 20)))]:
            if width - len(gone) >= self.least_width:
                yield self.keeping(case, [at for at in range(width) if at not in gone])

    def keeping(self, case: Case, places: list[int]) -> Case:
        """With only these places of each row, in this order."""
        truth, output = (
            tuple(tuple(row[at] for at in places) for row in c) for c in (case.truth, case.output)
        )
        return replace(case, truth=truth, output=output)

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        return case, self.keeping(case, [*range(1, len(case.output[0])), 0])


class Columns(Wide):
    """Several targets or labels, each scored on its own."""

    exhaustive_rows = 2
    usual_widths = (2, 4)
    widths = Span("{} columns", 1, 101, 1025)

    def __init__(self, base: ColumnType) -> None:
        self.base, self.name, self.dtypes = base, f"columns of {base.name}", base.dtypes
        self.truths, self.outputs = (
            tuple(product(grid[:2], repeat=2)) for grid in (base.truths, base.outputs)
        )

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        parts = self.flat_draws(d, family, d.width or d.integer(*self.usual_widths), n or d.size())
        return Case(
            transposed(tuple(p.truth for p in parts)), transposed(tuple(p.output for p in parts))
        )

    def parts(self, case: Case) -> list[Case]:
        return list(map(Case, transposed(case.truth), transposed(case.output)))

    def perfect(self, case: Case) -> Case:
        return self.base.perfect(case)

    def at_the_far_end(self, case: Case) -> Case:
        """Every other column is predicted perfectly."""
        rows = zip(self.perfect(case).output, case.output, strict=True)
        return replace(case, output=tuple((*perfect[:-1], own[-1]) for perfect, own in rows))

    def decoy(self, case: Case) -> str:
        return self.base.decoy(case)

    def declared_classes(self, case: Case, told: bool) -> int:
        return len(case.truth[0])


class LabelColumns(Columns):
    """Each row has some of the labels. Only one family has rows with none, or with all."""

    usual_widths = (3, 5)
    widths = Span("{} columns", 2, 101, 1025)  # a single one is the binary task

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        def mixed(rows: Values) -> Values:
            """The first column holds the family's hazard, and is left alone."""
            return tuple(row if len(set(row)) > 1 else (*row[:-1], 1 - row[0]) for row in rows)

        case = super().lifted(d, family, n)
        output = case.output if self.base is SCORE else mixed(case.output)
        return replace(case, truth=mixed(case.truth), output=output)

    def hazards(self, case: Case) -> dict[str, bool]:
        return super().hazards(case) | {"empty-row": any(len(set(row)) < 2 for row in case.truth)}


class TargetColumns(Columns):
    """A parameter that is a tuple has a value for each column."""

    def fitted(self, case: Case) -> Case:
        width = len(case.truth[0])
        return _by_column(self.base.fitted(case), lambda values: (values * width)[:width])

    def keeping(self, case: Case, places: list[int]) -> Case:
        kept = super().keeping(case, places)
        return _by_column(kept, lambda values: tuple(values[at % len(values)] for at in places))

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        for case in self.base.for_integers(d, largest, everyday):
            yield Case(
                transposed((case.truth, case.output)), transposed((case.output, case.truth[::-1]))
            )


def _by_column(case: Case, change: Callable[[Values], Values]) -> Case:
    values = ((name, change(v) if isinstance(v, tuple) else v) for name, v in case.parameters)
    return replace(case, parameters=tuple(values))
