"""Exact macro, micro and weighted averages of a ratio, under each convention for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from enew.estimators.formulas.cells import Cells, count, tallies
from enew.estimators.spec.exact import Scalar
from enew.estimators.spec.formula import Convention
from enew.estimators.spec.means import Combine, mean_of_parts, weighted_mean
from enew.estimators.spec.table import Table, kept_with_its_argument

Average = Literal["macro", "micro", "weighted"]
PerClass = Callable[[Cells, Table], Scalar]


@kept_with_its_argument
def _true_classes(table: Table) -> list[float]:
    return sorted({y for y, _, _ in table})


CLASSES: dict[str, Callable[[Table], list[float]]] = {
    "seen": lambda table: list(tallies(table)),
    "declared": lambda table: list(range(table.classes)),
    "true": _true_classes,
}

_WITNESS = ([0, 0, 0, 1, 1, 1, 1, 4, 4], [0, 0, 2, 1, 1, 1, 0, 1, 0])
AVERAGED_CLASSES = Convention(
    "classes",
    {
        "seen": "the classes that occur in the data are averaged",
        "declared": "all declared classes are averaged",
        "true": "only the true classes are averaged",
    },
    _WITNESS,
)
UNDEFINED_CLASS = Convention(
    "undefined-class",
    {
        "undefined": "a class with no value leaves the average without one",
        "0": "a class with no value counts as 0",
        "left out": "a class with no value is left out",
        "1": "a class with no value counts as 1",
        "contagious": "a class with no value spoils the average, even at a weight of 0",
    },
    _WITNESS,
)


@dataclass(frozen=True)
class Averaged:
    per_class: PerClass
    average: Average
    classes: str = "seen"
    undefined_class: str = "undefined"
    combine: Combine = weighted_mean

    def __call__(self, table: Table) -> Scalar:
        cells = [count(table, label) for label in CLASSES[self.classes](table)]
        if self.average == "micro":
            return self.per_class(Cells(*map(sum, zip(*cells, strict=True))), table)
        values = (
            (1 if self.average == "macro" else c.tp + c.fn, self.per_class(c, table)) for c in cells
        )
        return mean_of_parts(values, "class", self.undefined_class, ("0", "1"), self.combine)
