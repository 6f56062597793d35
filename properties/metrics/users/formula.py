"""A user's declaration, made into a formula of the registry."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

from enew.estimators.spec.domain import DOMAINS, Column, Holds, Parameter
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS, Formula, Trait, aliases
from enew.estimators.spec.table import as_tuples
from enew.properties.engine.law import Law
from enew.properties.metrics.laws import LAWS
from enew.properties.metrics.users.own_laws import as_law
from enew.properties.records.base import Record
from enew.properties.records.errors import UsageError

_ANY, _CLASSES = tuple(DOMAINS), ("labels", "classes", "probabilities")
_REALS = ("targets", "positive-targets", "target-columns")
_WIDE = ("class-scores", "queries", "label-columns", "score-columns", "target-columns")
NAMED_LAWS: dict[str, tuple[Trait | None, tuple[str, ...]]] = {
    "row-order": (None, _ANY),
    "replication": (None, _ANY),
    "weights-as-repetition": (None, _ANY),
    "symmetry": ("symmetric", ("labels", "classes", "label-columns", *_REALS)),
    "relabelling": ("class-blind", _CLASSES),
    "column-order": ("order-blind", _WIDE),
    "increasing-map": ("rank-based", ("scores", "queries", "score-columns")),
    "complement": ("complement", ("scores", "score-columns")),
    "shift": ("shift-invariant", _REALS),
    "scale": (None, _REALS),
    "range": (None, _ANY),
    "perfect": (None, _ANY),
}
"""The laws that hold only if the user names them, with their traits and the inputs they suit."""


class OwnLaw(Record):
    claim: str
    takes: tuple[str, ...]
    """The parameters, and sample_weight, where it names them."""
    file: str
    name: str


class Declaration(Record):
    """What ``enew.formula`` was given, without the code."""

    id: str
    statement: str
    inputs: str
    others: dict[str, Holds]
    parameters: dict[str, list[Any]]
    reference: str
    """The function's name. Empty where there is none."""
    laws: tuple[str, ...]
    own_laws: dict[str, OwnLaw]
    bounds: tuple[float, float] | None
    perfect: float | None
    degree: int | None


@dataclass(frozen=True, kw_only=True, eq=False)
class UserFormula(Formula):
    """Its code lives with the user, so each implementation brings the means to call it."""

    declaration: Declaration

    @property
    def caveat(self) -> str:
        if self.declaration.reference:
            return (
                f"{self.id} was judged by your function {self.declaration.reference}, in floats."
                " A mistake that both make goes unseen."
            )
        return f"{self.id} has no reference. Its laws were checked, but not its values."

    @property
    def own_laws(self) -> dict[str, Law]:
        return {id: as_law(id, law.claim) for id, law in self.declaration.own_laws.items()}


def built_in() -> dict[str, Formula]:
    return {id: each for id, each in FORMULAS.items() if not isinstance(each, UserFormula)}


def laws_of(formula: Formula) -> dict[str, Law]:
    return LAWS | formula.own_laws if isinstance(formula, UserFormula) else LAWS


def _out_of_reach(*arguments: object, **options: object) -> NoReturn:
    raise Undecidable


def formula_from(declared: Declaration) -> UserFormula:
    _validate(declared)
    exempt = {law: "the formula does not name it" for law in NAMED_LAWS if law not in declared.laws}
    exempt["invalid-input"] = "enew cannot know what is invalid for it"
    exempt["options"] = "only a built-in formula knows what zero_division should do"
    exempt["counts-survive"] = "it would take a single call on 25 million rows"
    traits: set[Trait] = {"users", "relative", "one-sided"}
    traits |= {trait for law in declared.laws if (trait := NAMED_LAWS[law][0])}
    if not declared.reference:
        traits.add("laws-only")
        exempt["definition"] = "the formula has no reference"
    reference = f"by your reference {declared.reference}, in floats"
    working = reference if declared.reference else ""
    return UserFormula(
        id=declared.id,
        title=declared.id,
        statement=declared.statement,
        latex="",
        domain=replace(
            DOMAINS[declared.inputs],
            section="Your formulas",
            others=tuple(Column(*each) for each in declared.others.items()),
        ),
        parameters=tuple(Parameter(*as_tuples(list(each))) for each in declared.parameters.items()),
        definition=_out_of_reach,
        fast=_out_of_reach,
        working=lambda table: working,
        source=reference if declared.reference else "",
        exempt=exempt,
        traits=frozenset(traits),
        bounds=declared.bounds,
        perfect=declared.perfect,
        degree=declared.degree,
        declaration=declared,
    )


def _validate(declared: Declaration) -> None:
    def refuse(problem: str) -> NoReturn:
        raise UsageError(f"the formula {declared.id}: {problem}")

    if declared.id in (*built_in(), *aliases()):
        refuse("enew has a formula of this name. Give yours another id")
    for law in declared.laws:
        if law not in NAMED_LAWS:
            refuse(f"there is no law {law!r} to name. Choose from {', '.join(NAMED_LAWS)}")
        if declared.inputs not in (suited := NAMED_LAWS[law][1]):
            refuse(f"the law {law} is for {' or '.join(suited)}, not for {declared.inputs}")
    for law in declared.own_laws.keys() & {*LAWS, "convention"}:
        refuse(f"enew has a law called {law}. Give your function another name")
