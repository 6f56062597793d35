"""Ranked lists."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, flat, mapped
from enew.properties.metrics.columns.base import CaseDraw, Span
from enew.properties.metrics.columns.scores import SCORE
from enew.properties.metrics.columns.wide import Wide


class Queries(Wide):
    """A row is a query: a grade and a score for each of its items."""

    name, base = "queries", SCORE
    truths = tuple(product((0, 1, 2), repeat=3))
    outputs = ((0.75, 0.5, 0.25), (0.5, 0.5, 0.25), (0.75, 0.5, 0.5), (0.5, 0.5, 0.5))
    exhaustive_rows = 1
    draws = (12, 3)
    widths = Span("{} items in a query", 1, 2100, 10_001)

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        # A draw has both sides, and so two items at least.
        case = replace(d, width=max(width, 2)).ordinary(2)
        return self.keeping(case, list(range(width)))

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(replace(d, most_rows=8) if n else d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        parts = self.flat_draws(d, family, n or d.integer(1, 3), d.width or d.size())
        top = d.choice([1, 2, 4])
        grades = (np.multiply(p.truth, d.integers(1, top, len(p.truth))) for p in parts)
        return Case(tuple(map(as_tuples, grades)), tuple(part.output for part in parts))

    def at_the_far_end(self, case: Case) -> Case:
        """Only the item with the lowest score is relevant."""
        lowest = np.equal(case.output, np.min(case.output, axis=1, keepdims=True))
        truth = as_tuples(lowest.astype(int))
        return replace(case, truth=truth)

    def for_weights(self, d: CaseDraw, case: Case) -> Case:
        emptied = (mapped(lambda _: 0, case.truth[0]), *case.truth[1:])
        return replace(case, truth=emptied) if d.integer(0, 2) == 2 else case

    def parts(self, case: Case) -> list[Case]:
        return list(map(Case, case.truth, case.output))

    def perfect(self, case: Case) -> Case:
        return replace(case, output=mapped(lambda grade: (grade + 1) / 8, case.truth))

    def decoy(self, case: Case) -> str:
        return "{0}[:, ::-1]"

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
