"""A class for the truth, and a score or a probability for each class."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, Values, flat, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span
from enew.properties.metrics.columns.scores import PROBABILITY, SCORE
from enew.properties.metrics.columns.wide import Wide, transposed


class ClassScores(Wide):
    """The truth is a class, and the output has a score for each. Rows in [0, 1] sum to 1."""

    name = "class-scores"
    base: ColumnType = SCORE
    least_width = 3  # libraries take two columns for the binary task
    truths = (0, 1, 2)
    outputs = ((0.5, 0.25, 0.25), (0.25, 0.5, 0.25), (0.25, 0.25, 0.5))
    exhaustive_rows = 3
    widths = Span("{} classes", 2, 40, 130)

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        return replace(d, width=width).ordinary(room + 8)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        classes = d.width or d.integer(3, 5)
        parts = self.flat_draws(d, family, classes, max(classes, n or d.size()))
        truth = d.every_label(classes, len(parts[0].truth))
        for label, part in enumerate(parts):
            if len(set(part.truth)) == 1:  # a column with one side only: its class goes missing
                truth = tuple((y + (y == label)) % classes for y in truth)
        case = self._summing_to_1(
            Case(truth, transposed(tuple(p.output for p in parts)), classes=classes)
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

    def case(self, *inputs: Values) -> Case:
        truth, output = inputs
        return Case(truth, output, classes=len(output[0]))

    def parts(self, case: Case) -> list[Case]:
        columns = enumerate(transposed(case.output))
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


class ClassProbabilities(ClassScores):
    name, base = "class-probabilities", PROBABILITY

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        """Each row is turned, or the column that takes the remainder would nearly always win."""
        case = super().lifted(d, family, n)
        turns = d.integers(0, case.classes - 1, len(case.truth))
        rows = (row[at:] + row[:at] for row, at in zip(case.output, turns, strict=True))
        return replace(case, output=tuple(rows))

    def fitted(self, case: Case) -> Case:
        def fit(row: Values) -> Values:
            total = sum(row)
            if abs(total - 1) < 1e-5:
                return row
            return tuple(score / total if total else 1 / len(row) for score in row)

        return replace(case, output=tuple(map(fit, case.output)))

    def perfect(self, case: Case) -> Case:
        return replace(case, output=as_tuples(np.eye(case.classes)[list(case.truth)]))
