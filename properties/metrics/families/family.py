"""A family: one sort of input, with the formulas and laws that it meets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from enew.estimators.spec.formula import Formula, Inputs
from enew.properties.metrics.case import Case
from enew.properties.metrics.draws import Draw
from enew.properties.records.subject import Capabilities

ANY: tuple[Inputs, ...] = get_args(Inputs)

Tag = Literal[
    "relations",  # the laws that transform an input start from these
    "narrow",  # one change to ordinary input, which half as many draws cover
    "large",  # too costly to search, or to repeat
    "representation",
    "long",  # only a stream can take it
]


@dataclass(frozen=True)
class MetricFamily:
    id: str
    description: str
    kinds: tuple[Inputs, ...]
    draw: Callable[[Draw], Case] | None = None
    listed: Callable[[Draw], Iterable[Case]] | None = None
    """Cases that every run tries, in this order, in place of draws."""
    needs: Literal["sample_weight", "threshold"] | None = None
    tags: tuple[Tag, ...] = ()

    def meets(self, formula: Formula, capabilities: Capabilities) -> bool:
        if "long" in self.tags and not capabilities.methods:
            return False
        if "per-row" in formula.traits and ("large" in self.tags or self.needs == "sample_weight"):
            return False
        if self.needs == "threshold" and formula.parameter == "threshold":
            return True
        return formula.inputs in self.kinds and (
            self.needs is None or self.needs in capabilities.takes
        )


FAMILIES: dict[str, MetricFamily] = {}


def family(*kinds: Inputs, listed: bool = False, **options: Any) -> Callable[[Any], Any]:
    """Declare a family. The function's name is its id, and its docstring describes it."""

    def declare(function: Any) -> Any:
        id = function.__name__.replace("_", "-")
        source: dict[str, Any] = {"listed" if listed else "draw": function}
        FAMILIES[id] = MetricFamily(id, function.__doc__, kinds or ANY, **source, **options)
        return function

    return declare
