"""A family: one sort of input, with the formulas and laws that it meets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from enew.estimators.spec.domain import Domain
from enew.estimators.spec.formula import Formula
from enew.properties.engine.axes import Axis
from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import CaseDraw, ColumnType, type_of
from enew.properties.metrics.columns.declared import Declared
from enew.properties.records.subject import Capabilities

Tag = Literal[
    "everyday",  # the laws of streaming methods start from these
    "mixed",  # its cases are a few of every other family's
    "lengthened",  # the same, with their rows repeated
    "narrow",  # one change to ordinary input, which half as many draws cover
    "broad",  # a fault may show on few of its draws, so it gets three times as many
    "large",  # too costly to search, or to repeat
    "representation",
    "invalid",
    "long",  # too long for one batch
    "streams",  # only a streaming metric can take it
]
_OF_DIFFERENT_ROWS = ("every-size", "every-value")
"""The large families that also suit a formula with a value for each row."""


@dataclass(frozen=True)
class MetricFamily:
    id: str
    description: str
    types: tuple[ColumnType, ...]
    """The types of output column that it can draw. Empty for any."""
    draw: Callable[[CaseDraw], Case] | None = None
    listed: Callable[[CaseDraw], Iterable[Case]] | None = None
    """Cases that every run tries, in this order, in place of draws."""
    searched: Callable[[Formula, Capabilities], Callable[[CaseDraw], Case]] | None = None
    """In place of either: gives the draw for which Hypothesis chooses, seeing the answers."""
    climbed: Callable[[Formula, Capabilities], Iterable[Axis]] | None = None
    """In place of any of these: the axes along which the engine asks for its cases."""
    needs: Literal["sample_weight", "threshold"] | None = None
    tags: tuple[Tag, ...] = ()
    form: str | None = None
    """The representation in which its cases are given."""
    suits: Callable[[Domain], bool] | None = None
    """Which formulas it is for, where that depends on their inputs' shapes. Otherwise ``types``."""

    @property
    def share(self) -> float:
        """Of the usual number of draws."""
        return 0.5 if "narrow" in self.tags else 3 if "broad" in self.tags else 1

    def draws(self, column: ColumnType) -> bool:
        if not self.types:
            return True
        if isinstance(column, Declared):
            by_kind = self._can_be_borrowed and any(map(self.draws, column.types.values()))
            return by_kind or (column.pair is not None and self.draws(column.pair))
        return column in self.types or (self._can_be_borrowed and column.is_built_on(self.types))

    @property
    def _can_be_borrowed(self) -> bool:
        return self.draw is not None and not self.needs

    def case(self, d: CaseDraw) -> Case:
        assert self.draw
        if isinstance(d.type, Declared) and self.types:
            if self.needs and d.type.pair:
                return d.type.completed(d, self.case(replace(d, type=d.type.pair)))
            return d.type.drawn(
                d, {}, lambda part: self.case(part) if self.draws(part.type) else None
            )
        borrowed = d.type not in self.types and d.type.is_built_on(self.types)
        return d.type.lifted(d, self.case) if borrowed else self.draw(d)

    def cases(self, d: CaseDraw) -> Iterable[Case]:
        """Of a listed family."""
        assert self.listed
        column = d.type
        if isinstance(column, Declared) and column.pair and self.types and not self.form:
            return [column.completed(d, case) for case in self.listed(replace(d, type=column.pair))]
        return self.listed(d)

    def is_for(self, domain: Domain) -> bool:
        needs_rows = self.needs == "sample_weight" or {"large", "streams"} & set(self.tags)
        if self.suits:
            return self.suits(domain)
        return self.draws(type_of(domain)) and (bool(domain.by_row) or not needs_rows)

    def meets(self, formula: Formula, capabilities: Capabilities) -> bool:
        if "streams" in self.tags and not capabilities.methods:
            return False
        repeats_rows = "large" in self.tags and self.id not in _OF_DIFFERENT_ROWS
        if "per-row" in formula.traits and (repeats_rows or self.needs == "sample_weight"):
            return False
        if self.climbed and not any(self.climbed(formula, capabilities)):
            return False
        if self.needs == "threshold" and "thresholding" in formula.traits:
            return True
        if self.needs == "threshold" and "threshold" in formula.signature:
            return False
        return self.is_for(formula.domain) and (
            self.needs is None or self.needs in capabilities.takes
        )


FAMILIES: dict[str, MetricFamily] = {}


def families_for(formula: Formula, capabilities: Capabilities) -> list[MetricFamily]:
    """Those whose inputs an implementation has to get right."""
    return [
        each
        for each in FAMILIES.values()
        if each.meets(formula, capabilities)
        and capabilities.why_excluded("definition", each.id) is None
    ]


def family(
    *types: ColumnType,
    kind: Literal["draw", "listed", "searched", "climbed"] = "draw",
    **options: Any,
) -> Callable[[Any], Any]:
    """Declare a family. The function's name is its id, and its docstring describes it."""

    def declare(function: Any) -> Any:
        id = function.__name__.replace("_", "-")
        source: dict[str, Any] = {kind: function}
        FAMILIES[id] = MetricFamily(id, function.__doc__, types, **source, **options)
        return function

    return declare
