"""A formula's declaration: its two bodies, its traits and its named variants."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from enew.estimators.spec.exact import Exact, Scalar, Table

Definition = Callable[[Table], Exact]
Rows = tuple[Sequence[float], Sequence[float]]
Ask = Callable[[Rows], float | None]
"""Puts (truth, output) to an implementation. None where it gives no finite number."""

Inputs = Literal["labels", "classes", "scores", "probabilities", "targets"]
Trait = Literal[
    "symmetric",  # truth and prediction may change places
    "class-blind",  # classes may be renamed
    "rank-based",  # only the order of the scores matters
    "complement",  # reversing the scores gives 1 - value
    "shift-invariant",
    "relative",  # rounding error is judged against the value itself, however small
    "total",  # grows with the data, where most formulas are averages
    "per-row",  # gives one value a row, and takes no weights
]


@dataclass(frozen=True)
class Variant:
    """Another definition that goes by the formula's name."""

    choices: Mapping[str, str]
    """The conventions that set it apart, by name."""
    definition: Definition
    standing: Literal["accepted", "approximate", "if declared"] = "accepted"
    """Undeclared, these give a pass, a warn and a fail."""


@dataclass(frozen=True)
class WrongForm:
    """A mistake that people make, so that a failure can be named."""

    id: str
    description: str
    definition: Definition


@dataclass(frozen=True, kw_only=True)
class Formula:
    id: str
    title: str
    latex: str
    inputs: Inputs
    definition: Definition
    """Literal, in exact rationals."""
    fast: Callable[..., Any]
    """In NumPy. It is judged by the definition like any other subject."""
    working: Callable[[Table], str]
    """The quantities from which a reader can redo the sum."""
    aliases: tuple[str, ...] = ()
    equation: str = ""
    statement: str = ""
    shape: Literal["scalar", "array", "curve"] = "scalar"
    parameter: Literal["beta", "threshold"] | None = None
    traits: frozenset[Trait] = frozenset()
    bounds: tuple[float, float] | None = None
    perfect: int | None = None
    """The value for a predictor that is always right."""
    constant: Callable[[Table], Scalar] | None = None
    """The value for a predictor that always says the same."""
    no_skill: Fraction | None = None
    """What such a predictor may not exceed, even where the formula is undefined."""
    degree: int | None = None
    """Scaling truth and prediction by c scales the value by c to this power."""
    identity: Definition | None = None
    """The same value by another route."""
    identity_statement: str = ""
    conditioning: Callable[[Table, float], float] | None = None
    """Further error that a sound algorithm may make, given the relative error of its sums."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The conventions that ``definition`` follows."""
    variants: tuple[Variant, ...] = ()
    measured_variants: Callable[[Ask], Sequence[Variant]] | None = None
    """Variants with a free constant, which is read from the implementation."""
    witnesses: Mapping[str, Rows] = field(default_factory=dict)
    """For each convention, an input on which its choices differ."""
    wrong_forms: tuple[WrongForm, ...] = ()

    @property
    def signature(self) -> tuple[str, ...]:
        if self.parameter == "threshold":
            return ("y_score", "threshold")
        output = "y_score" if self.inputs in ("scores", "probabilities") else "y_pred"
        return ("y_true", output, *([self.parameter] if self.parameter else []))


FORMULAS: dict[str, Formula] = {}


def declare(formula: Formula) -> Formula:
    FORMULAS[formula.id] = formula
    return formula
