"""What the scan has made of one candidate."""

from dataclasses import dataclass, field
from typing import Any, Literal

from enew.scan.candidates import Candidate, Invocation, stem
from enew.scan.matching import Reading


@dataclass(frozen=True)
class Match:
    call: Invocation
    reading: Reading
    scale: int

    @property
    def is_as_named(self) -> bool:
        return stem(self.reading.formula) == self.call.candidate.named_like

    @property
    def oddness(self) -> tuple[Any, ...]:
        """Of several that give the same answers, the least odd one is taken."""
        formula, variant, call = self.reading.formula, self.reading.variant, self.call
        other_average = bool(call.average) and not formula.id.endswith(call.average)
        unusual = self.scale != 1, variant.standing != "accepted", len(formula.departures(variant))
        return (
            not self.is_as_named,
            other_average,
            bool(self.reading.fixed),
            call.swapped,
            not call.parameter,
            *unusual,
        )

    def declarations(self) -> dict[str, Any]:
        """Its scale and built-in parameters. A doubtful convention is for its author to declare."""
        stated = {
            "scale": self.scale if self.scale != 1 else None,
            "parameters": dict(self.reading.fixed),
        }
        return {name: value for name, value in stated.items() if value}

    def __str__(self) -> str:
        formula, call = self.reading.formula, self.call
        settings = {**dict(self.reading.fixed), **formula.departures(self.reading.variant)}
        details = [
            *(f"{name} = {value}" for name, value in settings.items()),
            *([f"times {self.scale}"] if self.scale != 1 else []),
            *(["predictions first"] if call.swapped else []),
            *([call.result.format("result")] if call.result != "{}" else []),
        ]
        return formula.id + (f" ({', '.join(details)})" if details else "")


@dataclass
class Recognition:
    candidate: Candidate
    matches: list[Match] = field(default_factory=list)
    remark: str = ""
    """Why there is no match, or that its name suggests another formula."""
    undecided: Literal["error", "inconclusive"] | None = None
    """It may well be a metric, but could not be run, or not be told right or wrong."""
