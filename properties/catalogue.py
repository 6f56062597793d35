"""Every formula, procedure and claim by id, and the judge that each belongs to.

The procedures and the claims are slow to load, so they are imported only when they are asked for.
"""

from importlib import import_module
from types import ModuleType

from enew.estimators.spec.formula import FORMULAS, aliases
from enew.properties import metrics
from enew.properties.metrics.users.formula import built_in
from enew.properties.records.errors import unknown
from enew.properties.records.run import Topic


def _procedures() -> ModuleType:
    return import_module("enew.properties.procedures.judge")


def is_a_procedure(id: str) -> bool:
    return id in _procedures().PROCEDURES


def judge_of(formula: str) -> ModuleType:
    """The module whose ``units`` and ``replay`` serve this formula."""
    return metrics if formula in FORMULAS else _procedures()


def signature(id: str) -> tuple[str, ...]:
    found = FORMULAS.get(id) or _procedures().PROCEDURES[id]
    return found.signature


def signatures() -> dict[str, tuple[str, ...]]:
    return {id: signature(id) for id in (*FORMULAS, *_procedures().PROCEDURES)}


def columns() -> dict[str, int]:
    """How many of each metric's arguments are inputs, and not parameters."""
    return {id: len(formula.domain.inputs) for id, formula in FORMULAS.items()}


def is_built_in(name: str) -> bool:
    """It is one of enew's own ids or aliases, or the part of one before the colon."""
    of_metrics = (*built_in(), *aliases())
    return any(name in (id, id.partition(":")[0]) for id in of_metrics) or is_a_procedure(name)


def formula_id(name: str) -> str:
    """The id of a formula that a subject can implement, given it or an alias."""
    id = aliases().get(name, name)
    if id not in FORMULAS and not is_a_procedure(id):
        raise unknown("formula", name, [*signatures(), *aliases()])
    return id


def laws(procedures: bool = True) -> dict[str, str]:
    return (_procedures().LAWS if procedures else {}) | metrics.law_claims()


def families(procedures: bool = True) -> dict[str, str]:
    return (_procedures().FAMILIES if procedures else {}) | metrics.family_descriptions()


def topics(procedures: bool = True, claims: bool = True) -> dict[str, Topic]:
    known = metrics.topics()
    if procedures:
        known |= _procedures().topics()
    if claims:
        from enew.properties import theory

        known |= theory.topics()
    return known
