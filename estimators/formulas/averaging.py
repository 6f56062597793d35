"""Exact macro, micro and weighted averages of a ratio, under each convention for them."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from enew.estimators.formulas.cells import Cells, count_each
from enew.estimators.spec.exact import Number, Scalar, Table, Undefined

Average = Literal["macro", "micro", "weighted"]
PerClass = Callable[[Cells, Table], Scalar]

CLASSES: dict[str, Callable[[Table], list[float]]] = {
    "seen": lambda table: sorted({*table.truth, *table.output}),
    "declared": lambda table: list(range(table.classes)),
    "true": lambda table: sorted(set(table.truth)),
}

# What becomes of a class whose own ratio is undefined. "contagious" is NaN times a weight of 0.
UNDEFINED_CLASS = ("undefined", "0", "left out", "1", "contagious")


@dataclass(frozen=True)
class Averaged:
    per_class: PerClass
    average: Average
    classes: str = "seen"
    undefined_class: str = "undefined"

    def __call__(self, table: Table) -> Scalar:
        cells = count_each(table, CLASSES[self.classes](table))
        if self.average == "micro":
            return self.per_class(Cells(*map(sum, zip(*cells, strict=True))), table)
        terms: list[tuple[Number, Fraction]] = []
        spoiled = False
        for c in cells:
            share = 1 if self.average == "macro" else c.tp + c.fn
            value = self.per_class(c, table)
            if isinstance(value, Fraction):
                terms.append((share, value))
            elif self.undefined_class in ("0", "1"):
                terms.append((share, Fraction(self.undefined_class)))
            elif self.undefined_class == "contagious" or (
                self.undefined_class == "undefined" and share
            ):
                if value.otherwise is None:
                    return Undefined("a class with no value", answers=())
                terms.append((share, value.otherwise))
                spoiled = True
        total = sum(share for share, _ in terms)
        if not total:
            return Undefined("no class with a value")
        mean = Fraction(sum(share * value for share, value in terms), total)
        return Undefined("no true positives", (), otherwise=mean) if spoiled else mean
