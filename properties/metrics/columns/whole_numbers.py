"""Counts, grades and the names of groups."""

from collections.abc import Iterator
from functools import partial

from enew.properties.metrics.case import Case, Values, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span

_ROWS_IN_A_GROUP = 3


class Count(ColumnType):
    name = "counts"
    dtypes = ("int64", "int64")
    truths: Values = (1, 0, 3)
    outputs: Values = (1, 0, 3)
    exhaustive_rows = 2
    values = Span("the count {}", 2, 101, 30_000)
    most = 30

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        """In half of the cases the second never exceeds the first, as successes do not trials."""
        n = n or d.size()
        truth, output = (tuple(d.integers(1, self.most, n)) for _ in range(2))
        return Case(truth, tuple(map(min, truth, output)) if d.integer(0, 1) else output)

    def hazards(self, case: Case) -> dict[str, bool]:
        return {"zeros": 0 in case.cells, "large-scale": max(case.cells) > 100}

    def plainer(self, case: Case) -> Iterator[Case]:
        yield case.with_values(lambda count: count or 1)
        for divisor in (1000, 10, 2):
            yield case.with_values(partial(_divided_upwards, divisor))

    def decoy(self, case: Case) -> str:
        return "{0} + 1"


def _divided_upwards(divisor: int, count: int) -> int:
    return -(-count // divisor)


class Grade(Count):
    name, most = "grades", 4
    values = Span("the grade {}", 2, 11, 30)  # 2³¹ would overflow an int32

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        n = n or d.size()
        truth, output = (tuple(d.integers(0, self.most, n)) for _ in range(2))
        return Case(truth, output)

    def hazards(self, case: Case) -> dict[str, bool]:
        return {"grades": max(case.cells) > 1}

    def plainer(self, case: Case) -> Iterator[Case]:
        yield case.with_values(lambda grade: min(grade, 1))


class Group(ColumnType):
    """The two columns of a case are two ways to group the same rows, which partly agree."""

    name = "groups"
    dtypes = ("int64", "int64")
    truths = outputs = (0, 1, 2)
    exhaustive_rows = 2
    widths = Span("{} groups", 1, 101, 1025)
    distinct_rows = 24
    values = Span("a group named {}", -10_000, 101, 10_000)

    def width_of(self, case: Case) -> int:
        return len(set(case.truth))

    def with_value(self, values: Values, value: int) -> Values:
        return mapped(lambda name: value if name == 1 else name, values)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        n = n or d.size()
        most = max(2, min(n // _ROWS_IN_A_GROUP, 5))
        true, found = (min(d.width or d.integer(2, most), n) for _ in range(2))
        truth, guesses = d.every_label(true, n), d.every_label(found, n)
        # A cluster's number is seldom that of its class.
        rows = zip(truth, guesses, d.integers(0, 1, n), strict=True)
        output = tuple((y + 1) % found if follows else guess for y, guess, follows in rows)
        is_complete = len(set(output)) == found
        return Case(truth, output if is_complete else guesses)

    def decoy(self, case: Case) -> str:
        return "{0} % 2"

    def hazards(self, case: Case) -> dict[str, bool]:
        sizes = [len(set(column)) for column in (case.truth, case.output)]
        names = set(case.cells)
        return {
            "one-group": 1 in sizes,
            "single-members": len(case.truth) in sizes,
            "group-names": names != set(range(len(names))),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        yield case.with_values(sorted(set(case.cells)).index)
        yield case.with_values(lambda name: name % 2)


COUNT, GRADE, GROUP = Count(), Grade(), Group()
