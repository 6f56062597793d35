"""Predicted labels: 0 and 1, or the classes 0 to K − 1."""

from collections.abc import Iterator
from dataclasses import replace

from enew.properties.metrics.case import Case, Values, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span
from enew.properties.metrics.columns.scores import SCORE


class Label(ColumnType):
    """A case with a threshold holds scores, which the subject is to cut into labels."""

    name = "labels"
    dtypes = ("int64", "int64")
    outputs: Values = (0, 1)
    probed_tables = 34
    draws = (8, 2)
    distinct_rows = 24
    different_rows = None
    can_be_cut = adds_exactly = True

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.labelled(d, 2, n or d.size())

    def labelled(self, d: CaseDraw, classes: int, n: int) -> Case:
        """Predictions that are right more often than chance, and name every class."""
        truth = d.every_label(classes, n)
        guesses = d.integers(0, 2 * classes - 1, n)
        output = [g if g < classes else y for y, g in zip(truth, guesses, strict=True)]
        while missing := set(range(classes)) - set(output):
            output[truth.index(min(missing))] = min(missing)
        return Case(truth, tuple(output), classes=classes)

    def with_truth(self, d: CaseDraw, case: Case, truth: Values) -> Case:
        return replace(case, truth=truth, output=truth if d.integer(0, 2) == 2 else case.output)

    def imbalanced(self, d: CaseDraw, label: int) -> Case:
        case = d.ordinary(8)
        return Case((*case.truth, 0, 1, 0, 1, label), (*case.output, 1, 0, 0, 1, label))

    def for_weights(self, d: CaseDraw, case: Case) -> Case:
        # A ratio that is 0 or 1 stays so under any weights.
        return replace(case, truth=(*case.truth, 1, 1, 0, 0), output=(*case.output, 1, 0, 1, 0))

    def hazards(self, case: Case) -> dict[str, bool]:
        if case.threshold is not None:
            return SCORE.hazards(case) | {"ties": False}
        return {"one-class": len(set(case.truth)) == 1}

    def plainer(self, case: Case) -> Iterator[Case]:
        if case.threshold is not None:
            return SCORE.plainer(case)
        return iter([self.with_every_class(case, set(case.truth), int)])


class ClassLabel(Label):
    name = "classes"
    truths = outputs = (0, 1, 2)
    exhaustive_rows = 2
    probed_tables = 54
    draws = (8, 2)
    large_sizes = (5_000, 150_000)
    widths = Span("{} classes", 2, 301, 1025)
    values = Span("the label {}", 6, 40, 1025)
    can_be_cut = False

    def with_value(self, values: Values, value: int) -> Values:
        """Class 1 has that label."""
        return mapped(lambda label: value if label == 1 else label, values)

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        classes = d.width or d.integer(3, 5)
        return self.labelled(d, classes, max(classes, n or d.size()))

    def many(self, d: CaseDraw) -> Case:
        classes = d.integer(17, 24)
        return self.labelled(d, classes, classes + d.size())

    def case(self, *inputs: Values) -> Case:
        truth, output = inputs
        return Case(truth, output, classes=max(2, *truth, *output) + 1)

    def probes(self, weights: bool) -> list[Case]:
        # Class 2 is seen, but every one of its cells is empty.
        unweighed = Case((0, 1, 1, 2), (0, 1, 0, 2), (1.0, 1.0, 1.0, 0.0), classes=3)
        return [unweighed] if weights else []

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        yield from super().for_integers(d, largest, everyday)
        yield from (self.many(d) for _ in range(2))

    def imbalanced(self, d: CaseDraw, label: int) -> Case:
        case = d.ordinary(8)
        return replace(case, truth=(*case.truth, label), output=(*case.output, label))

    def declared_classes(self, case: Case, told: bool) -> int:
        return case.classes if told else int(max(*case.truth, *case.output)) + 1

    def hazards(self, case: Case) -> dict[str, bool]:
        return {
            "many-classes": case.classes > 8,
            "absent-class": min(len(set(case.truth)), len(set(case.output))) < case.classes,
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        yield self.with_every_class(case, set(case.truth) & set(case.output), int)
        for classes in (3, case.classes // 2) if case.classes > 5 else ():
            yield replace(case.with_values(classes.__rmod__), classes=classes)
        for gone in reversed(range(case.classes if 2 < case.classes <= 40 else 0)):
            fewer = case.with_values(lambda label, gone=gone: max(0, label - (label >= gone)))  # type: ignore[misc]
            yield replace(fewer, classes=case.classes - 1)


LABEL, CLASS = Label(), ClassLabel()
