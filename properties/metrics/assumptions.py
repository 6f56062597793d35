"""The conventions under which an implementation is judged, and the table they make of a case."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import Formula, Variant
from enew.estimators.spec.mistakes import Definition
from enew.estimators.spec.table import Table, kept_with_its_argument
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns import ColumnType, type_of
from enew.properties.metrics.families.representations import INTEGER_TYPES
from enew.properties.records.subject import Precision


@dataclass(frozen=True)
class Conventions:
    formula: Formula
    variant: Variant
    precision: Precision = "float64"
    interface: Mapping[str, str] = field(default_factory=dict)
    """The choices for at-threshold, outside-0-1 and layout, which belong to no one formula."""
    undefined: Mapping[str, str] = field(default_factory=dict)
    """For each cause of an undefined value, what the implementation answers."""
    declares_classes: bool = False
    declared_precision: Precision | None = None
    """It holds for every input, whichever precision the answers show."""
    weights_in_float32: bool = False
    unguessed: Definition | None = None
    """Set where ``variant`` is only the best guess: the definition without the choices that most
    answers do not bear out."""

    def precision_for(self, case: Case) -> Precision:
        if self.declared_precision and case.form != "float32":
            return self.declared_precision
        # A library may turn any other type into its default float.
        narrowed = case.form or (case.weights and self.weights_in_float32)
        return "float32" if narrowed else self.precision

    @property
    def borne_out(self) -> Definition:
        """The definition under those conventions that are more than a guess."""
        return self.unguessed or self.variant.definition

    @property
    def is_reference(self) -> bool:
        return self.variant.definition == self.formula.definition

    @property
    def choices(self) -> dict[str, str]:
        return {
            "precision": self.precision,
            **({"weights": "float32"} if self.weights_in_float32 else {}),
            **self.formula.choices,
            **self.variant.choices,
            **self.interface,
            **{undefined_name(cause): answer for cause, answer in self.undefined.items()},
        }

    def table(self, case: Case) -> Table:
        column = type_of(self.formula.domain)
        cut = case.threshold if column.can_be_cut else None
        labels = None if cut is None else self._labels(case, cut)
        return _table(case, column, self.declares_classes, labels)

    def _labels(self, case: Case, cut: float) -> tuple[int, ...]:
        outside = not all(0 <= score <= 1 for score in case.output)
        if outside and self.interface.get("outside-0-1") == "sigmoid":
            cut = math.log(cut / (1 - cut))
            if any(abs(score - cut) < 1e-5 for score in case.output):
                raise Undecidable
        if self.interface.get("at-threshold") == "positive":
            return tuple(int(score >= cut) for score in case.output)
        return tuple(int(score > cut) for score in case.output)


@kept_with_its_argument
def _table(case: Case, column: ColumnType, told: bool, labels: Values | None) -> Table:
    """All the formulas that meet a case share its table, and so what they have counted in it."""
    return Table(
        case.truth,
        labels or case.output,
        case.mass,
        column.declared_classes(case, told),
        {"threshold": 0.5 if case.threshold is None else case.threshold, **dict(case.parameters)},
        integer_type=case.form if case.form in INTEGER_TYPES else None,
        others=dict(case.others) | dict(case.apart),
        counts=case.counts,
    )


def undefined_name(cause: str) -> str:
    return "if-" + cause.replace(",", "").replace(" ", "-")
