"""Judges implementations of the metric formulas."""

from dataclasses import replace
from functools import cache, partial
from importlib import import_module

from enew.estimators.spec.domain import DOMAINS
from enew.estimators.spec.formula import FORMULAS
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import Unit
from enew.properties.metrics import convention_check, evidence
from enew.properties.metrics.calls import MetricCalls
from enew.properties.metrics.case import Case
from enew.properties.metrics.examine import beside_accepted, examine
from enew.properties.metrics.families.family import FAMILIES, MetricFamily
from enew.properties.metrics.identification import identify
from enew.properties.metrics.laws.law import MetricLaw, first_broken, laws_on
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.users import oracles as user_oracles
from enew.properties.metrics.users.formula import UserFormula, laws_of
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Effort, Result, Settings, Topic
from enew.properties.records.subject import Implementation

# Importing a module of families or laws declares them, in the order in which they run.
for _name in ("values", "rows", "representations", "searches"):
    import_module(f"{__name__}.families.{_name}")
for _name in ("invariances", "streams", "values"):
    import_module(f"{__name__}.laws.{_name}")


def law_claims() -> dict[str, str]:
    laws = {id: law for formula in FORMULAS.values() for id, law in laws_of(formula).items()}
    return {"convention": convention_check.CLAIM} | {id: law.claim for id, law in laws.items()}


def family_descriptions() -> dict[str, str]:
    probes = {"probes": "Fixed inputs on which the accepted definitions differ."}
    return probes | {id: family.description for id, family in FAMILIES.items()}


def topics() -> dict[str, Topic]:
    by_section = sorted(FORMULAS.values(), key=lambda f: list(DOMAINS).index(f.domain.id))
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


@cache
def _oracle(implementation: Implementation, patience: float) -> Oracle:
    formula = FORMULAS[implementation.capabilities.formula]
    if isinstance(formula, UserFormula):
        return user_oracles.oracle_for(formula, implementation, patience)
    return identify(MetricCalls(formula, implementation, patience))


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    capabilities = implementation.capabilities
    formula = FORMULAS[capabilities.formula]
    convention_check.require_known_conventions(formula, capabilities)
    convention = capabilities.check("convention", "probes")

    def name_conventions() -> list[Result]:
        return [convention_check.check(oracle_for(implementation, settings.effort), convention)]

    def run(family: MetricFamily, checks: dict[str, MetricLaw]) -> list[Result]:
        oracle = oracle_for(implementation, settings.effort)
        if problem := convention_check.out_of_reach(oracle):
            return [Result(id=id, verdict="error", summary=problem) for id in checks]
        if family.needs and family.needs not in (*oracle.capabilities.takes, *formula.signature):
            name = capabilities.keywords["sample_weight"]
            reason = f"weights were not tried: its argument {name} is not a weight for each row"
            return [Result(id=id, verdict="skip", summary=reason) for id in checks]
        if family.searched and not EFFORTS[settings.effort].searched:
            reason = f"Hypothesis does not search at --effort {settings.effort}"
            return [Result(id=id, verdict="skip", summary=reason) for id in checks]
        if accepted := [e for e in implementation.accepted if e.behaviour]:
            return beside_accepted(oracle, family, checks, settings, accepted)
        return examine(oracle, family, checks, settings)

    planned = [Unit((convention,), name_conventions)]
    for family in FAMILIES.values():
        laws = laws_on(family, laws_of(formula).values(), formula, capabilities)
        checks = {capabilities.check(law.id, family.id): law for law in laws}
        if checks and (implementation.native or not family.form):
            seconds = 0.3 if "large" in family.tags or family.searched else 0.03
            planned.append(Unit(tuple(checks), partial(run, family, checks), seconds=seconds))
    return planned


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    oracle, name = oracle_for(implementation, settings.effort), CheckId.of(check).law
    if name == "convention":
        return convention_check.check(oracle, check).counterexample
    stored = Case.from_data(counterexample.inputs, oracle.formula)
    case = oracle.prepare(replace(stored, series=None))
    # A stored case is the one with the wrong value, unless its law judges something else.
    by_law = name in ("inputs-unchanged", "thresholds", "invalid-input") or oracle.method != "exact"
    tests = [laws_of(oracle.formula)[name].test] if by_law else []
    tests += [Oracle.judge] if not by_law or oracle.method != "exact" else []
    try:
        judgement = first_broken(*(test(oracle, case) for test in tests))
    except TooSlow:
        return counterexample
    return evidence.counterexample(oracle, judgement) if judgement and not judgement.holds else None


def answer_to(implementation: Implementation, counterexample: Counterexample) -> object:
    """What this implementation says on another's counterexample. None if it cannot be asked."""
    oracle = oracle_for(implementation)
    return evidence.answer_to(oracle, Case.from_data(counterexample.inputs, oracle.formula))


def forget() -> None:
    """Let go of the implementations that have been judged, and of their answers."""
    _oracle.cache_clear()
