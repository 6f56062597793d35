"""Every formula, procedure and claim by id, and the judge that each belongs to."""

from types import ModuleType

from enew.estimators.spec.formula import FORMULAS, aliases
from enew.properties import metrics, procedures
from enew.properties.metrics.users.formula import built_in
from enew.properties.records.errors import unknown
from enew.properties.records.run import Topic


def judge_of(formula: str) -> ModuleType:
    """The package whose ``units`` and ``replay`` serve this formula."""
    return procedures if formula in procedures.PROCEDURES else metrics


def signatures() -> dict[str, tuple[str, ...]]:
    return {id: each.signature for id, each in (FORMULAS | procedures.PROCEDURES).items()}


def columns() -> dict[str, int]:
    """How many of each metric's arguments are inputs, and not parameters."""
    return {id: len(formula.domain.inputs) for id, formula in FORMULAS.items()}


def is_built_in(name: str) -> bool:
    """It is one of enew's own ids or aliases, or the part of one before the colon."""
    return any(
        name == id.partition(":")[0] or name == id
        for id in (*built_in(), *aliases(), *procedures.PROCEDURES)
    )


def laws() -> dict[str, str]:
    return procedures.LAWS | metrics.law_claims()


def families() -> dict[str, str]:
    return procedures.FAMILIES | metrics.family_descriptions()


def formula_id(name: str) -> str:
    """The id of a formula that a subject can implement, given it or an alias."""
    id = aliases().get(name, name)
    if id not in FORMULAS and id not in procedures.PROCEDURES:
        raise unknown("formula", name, [*signatures(), *aliases()])
    return id


def topics(claims: bool = True) -> dict[str, Topic]:
    known = metrics.topics() | procedures.topics()
    if not claims:
        return known
    from enew.properties import theory

    return known | theory.topics()
