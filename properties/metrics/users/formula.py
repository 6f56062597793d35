"""A user's declaration, made into a formula of the registry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

from enew.estimators.spec.domain import Domain, Parameter
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS, Formula, Trait, aliases
from enew.estimators.spec.table import as_tuples
from enew.properties.engine.law import Law
from enew.properties.metrics.laws import LAWS
from enew.properties.metrics.users.own_laws import as_law
from enew.properties.records.base import Record
from enew.properties.records.errors import UsageError


class NamedLaw(NamedTuple):
    """A law that holds only if the user names it."""

    trait: Trait | None
    is_for: str
    suits: Callable[[Domain], object]


def _of_pairs(trait: Trait, *ids: str) -> NamedLaw:
    return NamedLaw(trait, " or ".join(ids), lambda domain: domain.pair and domain.pair.id in ids)


def _are_alike(domain: Domain) -> bool:
    return bool(domain.output.name) and domain.truth[1:] == domain.output[1:]


def _are_reals(domain: Domain) -> bool:
    return domain.truth.kind == domain.output.kind and domain.truth.kind in ("real", "positive")


def _can_be_perfect(domain: Domain) -> bool:
    truth, output = domain.truth, domain.output
    is_spread = truth.kind == output.kind and output.axes[: len(truth.axes)] == truth.axes
    return bool(domain.pair or (output.name and is_spread))


def _has_columns(domain: Domain) -> bool:
    return domain.output.wide and not domain.output.axes[-1].isdigit()


_OF_ROWS = NamedLaw(None, "inputs that have the axis n", lambda domain: domain.by_row)
NAMED_LAWS = {
    "row-order": _OF_ROWS,
    "replication": _OF_ROWS,
    "weights-as-repetition": _OF_ROWS,
    "symmetry": NamedLaw("symmetric", "two inputs of one kind and shape", _are_alike),
    "relabelling": _of_pairs("class-blind", "labels", "classes", "probabilities"),
    "column-order": NamedLaw("order-blind", "predictions of several values a row", _has_columns),
    "increasing-map": _of_pairs("rank-based", "scores", "queries", "score-columns"),
    "complement": _of_pairs("complement", "scores", "score-columns"),
    "shift": NamedLaw("shift-invariant", "real targets and predictions", _are_reals),
    "scale": NamedLaw(None, "real targets and predictions", _are_reals),
    "range": NamedLaw(None, "any input", lambda domain: True),
    "perfect": NamedLaw(None, "a truth and a prediction of it", _can_be_perfect),
}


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
    inputs: dict[str, str]
    """Each as in "real[n, members]"."""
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
    domain = Domain.of("Your formulas", **declared.inputs)
    if domain.pair:
        domain = replace(domain, mistakes=domain.pair.mistakes)
    _validate(declared, domain)
    exempt = {law: "the formula does not name it" for law in NAMED_LAWS if law not in declared.laws}
    exempt["invalid-input"] = "enew cannot know what is invalid for it"
    exempt["options"] = "only a built-in formula knows what zero_division should do"
    exempt["counts-survive"] = "it would take a single call on 25 million rows"
    traits: set[Trait] = {"users", "relative", "one-sided"}
    traits |= {trait for law in declared.laws if (trait := NAMED_LAWS[law].trait)}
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
        domain=domain,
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


def _validate(declared: Declaration, domain: Domain) -> None:
    def refuse(problem: str) -> NoReturn:
        raise UsageError(f"the formula {declared.id}: {problem}")

    if declared.id in (*built_in(), *aliases()):
        refuse("enew has a formula of this name. Give yours another id")
    for law in declared.laws:
        if law not in NAMED_LAWS:
            refuse(f"there is no law {law!r} to name. Choose from {', '.join(NAMED_LAWS)}")
        if not NAMED_LAWS[law].suits(domain):
            given = domain.pair.id if domain.pair else " and ".join(map(str, domain.inputs))
            refuse(f"the law {law} is for {NAMED_LAWS[law].is_for}, not for {given}")
    for law in declared.own_laws.keys() & {*LAWS, "convention"}:
        refuse(f"enew has a law called {law}. Give your function another name")
