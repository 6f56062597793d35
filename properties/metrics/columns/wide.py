"""Columns with several values a row. A case is a few draws of a flat family, side by side."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, Values, flat, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.scores import SCORE


def _transposed(rows: Values) -> Values:
    return tuple(zip(*rows, strict=True))


class Wide(ColumnType):
    base: ColumnType
    least_width = 2
    draws = (12, 3)
    distinct_rows = 40
    large_sizes = (5_000, 70_000)

    @abstractmethod
    def parts(self, case: Case) -> list[Case]:
        """The flat cases that it is made of."""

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
        return {name: any(each[name] for each in found) for name in found[0]}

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

    def __init__(self, base: ColumnType) -> None:
        self.base, self.name, self.dtypes = base, f"columns of {base.name}", base.dtypes
        self.truths, self.outputs = (
            tuple(product(grid[:2], repeat=2)) for grid in (base.truths, base.outputs)
        )

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        parts = self.flat_draws(d, family, d.integer(2, 4), n or d.size())
        return Case(
            _transposed(tuple(p.truth for p in parts)), _transposed(tuple(p.output for p in parts))
        )

    def parts(self, case: Case) -> list[Case]:
        return list(map(Case, _transposed(case.truth), _transposed(case.output)))

    def perfect(self, case: Case) -> Case:
        return self.base.perfect(case)

    def decoy(self, case: Case) -> str:
        return self.base.decoy(case)


class ClassScores(Wide):
    """The truth is a class, and the output has a score for each. Rows in [0, 1] sum to 1."""

    name, base = "class-scores", SCORE
    least_width = 3  # libraries take two columns for the binary task
    truths = (0, 1, 2)
    outputs = ((0.5, 0.25, 0.25), (0.25, 0.5, 0.25), (0.25, 0.25, 0.5))
    exhaustive_rows = 3

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        classes = d.integer(3, 5)
        parts = self.flat_draws(d, family, classes, max(classes, n or d.size()))
        truth = d.every_label(classes, len(parts[0].truth))
        for label, part in enumerate(parts):
            if len(set(part.truth)) == 1:  # a column with one side only: its class goes missing
                truth = tuple((y + (y == label)) % classes for y in truth)
        case = self._summing_to_1(
            Case(truth, _transposed(tuple(p.output for p in parts)), classes=classes)
        )
        turn = d.integer(0, classes - 1)
        return self.keeping(case, [*range(turn, classes), *range(turn)])

    def _summing_to_1(self, case: Case) -> Case:
        """All columns but the last keep their ties and their order."""
        if not all(0 <= score <= 1 for score in flat(case.output)):
            return case
        scale = 2 ** (case.classes - 2).bit_length()
        starts = mapped(lambda score: score / scale, tuple(row[:-1] for row in case.output))
        return replace(case, output=tuple((*start, 1 - sum(start)) for start in starts))

    def case(self, truth: Values, output: Values) -> Case:
        return Case(truth, output, classes=len(output[0]))

    def parts(self, case: Case) -> list[Case]:
        columns = enumerate(_transposed(case.output))
        return [Case(tuple(int(y == k) for y in case.truth), scores) for k, scores in columns]

    def keeping(self, case: Case, places: list[int]) -> Case:
        truth = tuple(places.index(y) if y in places else 0 for y in case.truth)
        return replace(
            case,
            truth=truth,
            output=tuple(tuple(row[at] for at in places) for row in case.output),
            classes=len(places),
        )

    def perfect(self, case: Case) -> Case:
        rows = np.eye(case.classes)[list(case.truth)] / 2 + 0.5 / case.classes
        return replace(case, output=as_tuples(rows))

    def hazards(self, case: Case) -> dict[str, bool]:
        found = super().hazards(case)
        return found | {"absent-class": found["one-class"], "one-class": False}

    def plainer(self, case: Case) -> Iterator[Case]:
        for plain in super().plainer(case):
            yield from (self._summing_to_1(plain), plain)


class Queries(Wide):
    """A row is a query: a grade and a score for each of its items."""

    name, base = "queries", SCORE
    truths = tuple(product((0, 1, 2), repeat=3))
    outputs = ((0.75, 0.5, 0.25), (0.5, 0.5, 0.25), (0.75, 0.5, 0.5), (0.5, 0.5, 0.5))
    exhaustive_rows = 1
    draws = (24, 6)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(replace(d, most_rows=8) if n else d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        parts = self.flat_draws(d, family, n or d.integer(1, 3), d.size())
        top = d.choice([1, 2, 4])
        grades = (np.multiply(p.truth, d.integers(1, top, len(p.truth))) for p in parts)
        return Case(tuple(map(as_tuples, grades)), tuple(part.output for part in parts))

    def for_weights(self, d: CaseDraw, case: Case) -> Case:
        emptied = (mapped(lambda _: 0, case.truth[0]), *case.truth[1:])
        return replace(case, truth=emptied) if d.integer(0, 2) == 2 else case

    def parts(self, case: Case) -> list[Case]:
        return list(map(Case, case.truth, case.output))

    def perfect(self, case: Case) -> Case:
        return replace(case, output=mapped(lambda grade: (grade + 1) / 8, case.truth))

    def decoy(self, case: Case) -> str:
        return "y_true[:, ::-1]"

    def hazards(self, case: Case) -> dict[str, bool]:
        items = len(case.truth[0])
        return super().hazards(case) | {
            "one-class": False,
            "long-query": items > 50,
            "nothing-relevant": not all(map(any, case.truth)),
            "k-past-the-end": dict(case.parameters).get("k", 0) > items,
            "grades": max(flat(case.truth)) > 1,
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        yield replace(case, truth=mapped(lambda grade: min(grade, 1), case.truth))
        yield from super().plainer(case)
