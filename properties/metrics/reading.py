"""The conventions under which an implementation is judged, and the exact values they give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from enew.estimators.spec.exact import Table, Undecidable
from enew.estimators.spec.formula import Formula, Variant
from enew.properties.metrics.case import Case
from enew.properties.records.subject import Precision


@dataclass(frozen=True)
class Reading:
    formula: Formula
    variant: Variant
    precision: Precision = "float64"
    habits: Mapping[str, str] = field(default_factory=dict)
    """Conventions of the interface: at-threshold, outside-0-1 and layout."""
    undefined: Mapping[str, str] = field(default_factory=dict)
    """For each cause of an undefined value, what the implementation answers."""
    declares_classes: bool = False

    @property
    def is_reference(self) -> bool:
        return self.variant.definition == self.formula.definition

    @property
    def choices(self) -> dict[str, str]:
        return {
            "precision": self.precision,
            **self.formula.choices,
            **self.variant.choices,
            **self.habits,
            **{undefined_name(cause): answer for cause, answer in self.undefined.items()},
        }

    def table(self, case: Case) -> Table:
        cut = self.formula.inputs == "labels" and case.threshold is not None
        classes = case.classes
        if self.formula.inputs == "classes" and not self.declares_classes:
            classes = int(max(*case.truth, *case.output)) + 1
        return Table(
            case.truth,
            self._labels(case) if cut else case.output,
            case.mass,
            classes,
            beta=1.0 if case.beta is None else case.beta,
            threshold=0.5 if case.threshold is None else case.threshold,
            integer_type=case.form if case.form in ("uint8", "int32") else None,
        )

    def _labels(self, case: Case) -> tuple[int, ...]:
        cut = case.threshold
        assert cut is not None
        outside = not all(0 <= score <= 1 for score in case.output)
        if outside and self.habits.get("outside-0-1") == "sigmoid":
            cut = math.log(cut / (1 - cut))
            if any(abs(score - cut) < 1e-5 for score in case.output):
                raise Undecidable
        if self.habits.get("at-threshold") == "positive":
            return tuple(int(score >= cut) for score in case.output)
        return tuple(int(score > cut) for score in case.output)


def undefined_name(cause: str) -> str:
    return "if-" + cause.replace(",", "").replace(" ", "-")
