"""Judges implementations of the metric formulas."""

from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module
from typing import cast

from enew.estimators.spec.domain import DOMAINS
from enew.estimators.spec.formula import FORMULAS
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.examiner import SingleCase
from enew.properties.engine.loop import examine
from enew.properties.engine.plan import Unit
from enew.properties.engine.trials import Checks
from enew.properties.metrics import convention_check, evidence
from enew.properties.metrics.agreement import Forms, forms_agree
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.convention_check import convention
from enew.properties.metrics.examiner import MetricExaminer, broken_on
from enew.properties.metrics.families.family import FAMILIES, MetricFamily
from enew.properties.metrics.identification import identify
from enew.properties.metrics.laws.scope import laws_on
from enew.properties.metrics.laws.values import definition
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.users import oracles as user_oracles
from enew.properties.metrics.users.formula import UserFormula, laws_of
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Effort, Result, Settings, Topic
from enew.properties.records.subject import Implementation

# Importing a module of families declares them, in the order in which they run.
_FAMILIES = ("values", "rows", "shapes", "kinds", "images", "climbs", "representations", "searches")
for _name in _FAMILIES:
    import_module(f"{__name__}.families.{_name}")

_COSTLY_SECONDS, _CHEAP_SECONDS = 0.3, 0.03
_ORACLES_KEPT = 16
"""Each holds megabytes of answers, and a library has hundreds. Another is identified afresh."""
_NOT_OF_THE_VALUE = ("inputs-unchanged", "thresholds", "invalid-input")


def law_claims() -> dict[str, str]:
    laws = {id: law for formula in FORMULAS.values() for id, law in laws_of(formula).items()}
    return {law.id: law.claim for law in (convention, forms_agree, *laws.values())}


def family_descriptions() -> dict[str, str]:
    probes = {"probes": "Fixed inputs on which the accepted definitions differ."}
    return probes | {id: family.description for id, family in FAMILIES.items()}


def topics() -> dict[str, Topic]:
    usual = {domain: place for place, domain in enumerate(DOMAINS.values())}
    by_section = sorted(FORMULAS.values(), key=lambda f: usual.get(f.domain, len(usual)))
    return {
        formula.id: Topic(
            id=formula.id,
            title=formula.title,
            kind="definition",
            section=formula.domain.section,
            statement=formula.statement,
            latex=formula.latex,
            equation=formula.equation,
            aliases=formula.aliases,
        )
        for formula in by_section
    }


def oracle_for(implementation: Implementation, effort: Effort = "standard") -> Oracle:
    """Judges the implementation under the conventions that it is found to follow."""
    return _oracle(implementation, EFFORTS[effort].call_seconds)  # type: ignore[arg-type]


@lru_cache(maxsize=_ORACLES_KEPT)
def _oracle(implementation: Implementation, patience: float) -> Oracle:
    formula = FORMULAS[implementation.capabilities.formula]
    if isinstance(formula, UserFormula):
        return user_oracles.oracle_for(formula, implementation, patience)
    return identify(MetricCalls(formula, implementation, patience))


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    capabilities = implementation.capabilities
    formula = FORMULAS[capabilities.formula]
    convention_check.require_known_conventions(formula, capabilities)

    def oracle() -> Oracle:
        return oracle_for(implementation, settings.effort)

    def run(family: MetricFamily, checks: Checks) -> list[Result]:
        return examine(MetricExaminer(oracle(), family, settings), checks)

    planned = []
    for law in (convention, forms_agree) if implementation.first_form else (convention,):
        check = capabilities.check(law.id, "probes")
        planned.append(Unit((check,), partial(_on_the_probes, implementation, check, settings)))
    for family in FAMILIES.values():
        laws = laws_on(family, laws_of(formula).values(), formula, capabilities)
        checks = {capabilities.check(law.id, family.id): law for law in laws}
        if checks and (implementation.native or not family.form):
            is_costly = "large" in family.tags or family.searched
            seconds = _COSTLY_SECONDS if is_costly else _CHEAP_SECONDS
            planned.append(Unit(tuple(checks), partial(run, family, checks), seconds=seconds))
    return planned


def _on_the_probes(implementation: Implementation, check: str, settings: Settings) -> list[Result]:
    """For the laws that choose their own inputs."""
    oracle = oracle_for(implementation, settings.effort)
    first = implementation.first_form
    law, subject = convention, cast(object, oracle)
    if first and CheckId.of(check).law == forms_agree.id:
        law, subject = forms_agree, Forms(oracle, oracle_for(first, settings.effort))
    examiner = SingleCase(settings, lambda: subject)
    examiner.method = oracle.method
    return examine(examiner, {check: law})


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    oracle, name = oracle_for(implementation, settings.effort), CheckId.of(check).law
    if name in (convention.id, forms_agree.id):
        return _on_the_probes(implementation, check, settings)[0].counterexample
    stored = Case.from_data(counterexample.inputs, oracle.formula)
    case = oracle.prepare(replace(stored, series=None))
    # A stored case is the one with the wrong value, unless its law judges something else.
    laws = laws_of(oracle.formula)
    if oracle.method != "exact":
        deciding = [laws[name], definition]
    else:
        deciding = [laws[name] if name in _NOT_OF_THE_VALUE else definition]
    try:
        wrong = next(filter(None, (broken_on(oracle, law, case) for law in deciding)), None)
    except TooSlow:
        return counterexample
    return evidence.counterexample(oracle, wrong) if wrong else None


def answer_to(implementation: Implementation, counterexample: Counterexample) -> object:
    """What this implementation says on another's counterexample. None if it cannot be asked."""
    oracle = oracle_for(implementation)
    return evidence.answer_to(oracle, Case.from_data(counterexample.inputs, oracle.formula))


def forget() -> None:
    """Let go of the implementations that have been judged, and of their answers."""
    _oracle.cache_clear()
