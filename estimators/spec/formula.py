"""A formula's declaration: its two bodies, its traits and its named variants."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np

from enew.estimators.spec.domain import Domain, Parameter
from enew.estimators.spec.exact import Scalar
from enew.estimators.spec.mistakes import ANY_FORMULA, Definition, Mistake
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import FloatTable, Table, Term

_NUMBER = re.compile(r"\d[\d.]*(?:e-?\d+)?")
Rows = tuple[Sequence[Any], ...]
"""The values of each input, in order."""
Ask = Callable[[Rows], float | None]
"""Puts those values to an implementation. None where it gives no finite number."""

Standing = Literal["accepted", "approximate", "if declared"]
Trait = Literal[
    "symmetric",  # truth and prediction may change places
    "class-blind",  # classes may be renamed
    "order-blind",  # the values within a row may change places
    "one-sided",  # too high and too low are scored differently
    "rank-based",  # only the order of the scores matters
    "complement",  # reversing the scores gives 1 - value
    "shift-invariant",
    "relative",  # rounding error is judged against the value itself, however small
    "total",  # grows with the data, where most formulas are averages
    "per-row",  # gives one value a row, and takes no weights
    "users",  # a user declared it, so its reference may itself be wrong
    "laws-only",  # has no definition, so only its laws can be checked
    "counts",  # gives whole numbers unless rows have weights, so nothing rounds
    "multiplies-counts",  # so float32 may round it, though it holds the counts exactly
    "thresholding",  # takes scores and a threshold, and no truth
]


@dataclass(frozen=True)
class Variant:
    """Another definition that goes by the formula's name."""

    choices: Mapping[str, str]
    """The conventions that set it apart, by name."""
    definition: Definition
    standing: Standing = "accepted"
    """Undeclared, these give a pass, a warn and a fail."""
    unit: int = 1
    """100 for a percentage, whose rounding errors are that much larger."""
    slack: Definition | None = None
    """How far from its definition an answer may lie, where it allows a range of them."""
    caution: str = ""
    """How it can mislead. That is a warning, unless the variant is declared."""
    objection: tuple[str, str] | None = None
    """For one that is not accepted: the convention that is to blame, and a sentence on why. By
    default that is its last departure from the formula."""
    witness: Rows | None = None
    """For one that was measured: an input on which it differs from the reference."""


@dataclass(frozen=True)
class Convention:
    """A point on which accepted definitions differ."""

    name: str
    choices: Mapping[str, str]
    """The reference's first. Each has a clause that says what is then done."""
    witness: Rows
    """An input on which the choices give different values."""
    measure: Callable[[Ask], Sequence[Variant]] | None = None
    """Gives the variants that have a free constant, which it reads from the implementation."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The values that the witness needs."""

    def meaning(self, choice: str) -> str:
        """A measured choice borrows the clause of a listed one with another number."""
        if choice in self.choices:
            return self.choices[choice]
        for listed, clause in self.choices.items():
            old, new = _NUMBER.findall(listed), _NUMBER.findall(choice)
            if old and _NUMBER.sub("", listed) == _NUMBER.sub("", choice) and old[0] in clause:
                return clause.replace(old[0], new[0])
        return ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Formula:
    id: str
    title: str
    latex: str
    domain: Domain
    definition: Definition
    """Literal, in exact rationals."""
    fast: Callable[..., Any]
    """In NumPy. It is judged by the definition like any other subject."""
    working: Callable[[Table], str]
    """The quantities from which a reader can redo the sum."""
    source: str
    """Where it is published."""
    aliases: tuple[str, ...] = ()
    equation: str = ""
    statement: str = ""
    shape: Literal["scalar", "array", "curve"] = "scalar"
    parameters: tuple[Parameter, ...] = ()
    resampled: Callable[[Resamples], Any] | None = None
    """The fast body on many resamples at once, which gives a large file an interval."""
    share: Term | None = None
    """For a proportion: flags the rows that count for it, and the rows that it is a share of."""
    exempt: Mapping[str, str] = field(default_factory=dict)
    """The laws that do not hold for it, each with the reason."""
    traits: frozenset[Trait] = frozenset()
    bounds: tuple[float, float] | None = None
    perfect: float | None = None
    """The value for a predictor that is always right."""
    constant: Callable[[Table], Scalar] | None = None
    """The value for a predictor that always says the same."""
    no_skill: Fraction | None = None
    """The value that means no skill, which an audit sets a model against."""
    degree: int | None = None
    """Scaling truth and prediction by c scales the value by c to this power."""
    identity: Definition | None = None
    """The same value by another route."""
    identity_statement: str = ""
    conditioning: Callable[[Table, float], float] | None = None
    """Seldom needed, since enew measures how sensitive a formula is to rounding. It is for a usual
    way to write the formula that loses more digits than that: the further error that is allowed,
    given the relative error of a sum. Infinite where that way may leave no value at all."""
    conventions: tuple[Convention, ...] = ()
    variants: Sequence[Variant] = ()
    mistakes: tuple[Mistake, ...] = ()

    def declare(self) -> "Formula":
        """From now on it can be checked, explained and audited, in place of any of the same id."""
        FORMULAS[self.id] = self
        return self

    @property
    def signature(self) -> tuple[str, ...]:
        if "thresholding" in self.traits:
            return (self.domain.output.name, "threshold")
        return (
            *(column.name for column in self.domain.inputs),
            *(p.name for p in self.parameters if not p.optional),
        )

    @property
    def choices(self) -> dict[str, str]:
        """The conventions that ``definition`` follows."""
        return {each.name: next(iter(each.choices)) for each in self.conventions}

    def departures(self, variant: Variant) -> dict[str, str]:
        """The choices in which a variant differs from ``definition``."""
        return {k: v for k, v in variant.choices.items() if v != self.choices.get(k)}

    @property
    def every_mistake(self) -> list[Mistake]:
        """Its own, which are the likelier, and then the general ones."""
        return [*self.mistakes, *self.domain.mistakes, *ANY_FORMULA]

    def value(self, table: FloatTable) -> float:
        """By the fast body."""
        truth, output, weight = (table.merged or table).arrays()
        weights = {} if weight is None else {"sample_weight": weight}
        with np.errstate(all="ignore"):
            return float(self.fast(truth, output, **table.others, **table.parameters, **weights))


FORMULAS: dict[str, Formula] = {}


def like(shared: Mapping[str, Any], **changes: Any) -> dict[str, Any]:
    """The fields that several formulas share, with some changed."""
    return {**shared, **changes}


def every_combination(definition: Callable[..., Any], *conventions: Convention) -> list[Variant]:
    """``definition`` takes a table, and each convention's choice by that convention's name."""
    names = [each.name for each in conventions]
    variants = []
    for chosen in product(*(each.choices for each in conventions)):
        choices = dict(zip(names, chosen, strict=True))
        options = {name.replace("-", "_"): choice for name, choice in choices.items()}
        variants.append(Variant(choices, partial(definition, **options)))
    return variants


def aliases() -> dict[str, str]:
    """The id for each other name of a formula."""
    return {alias: formula.id for formula in FORMULAS.values() for alias in formula.aliases}
