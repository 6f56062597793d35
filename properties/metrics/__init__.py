"""Judges implementations of the metric formulas."""

from functools import cache, partial

import enew.estimators.formulas  # noqa: F401
from enew.estimators.spec.formula import FORMULAS
from enew.properties.engine.plan import Unit
from enew.properties.metrics import conventions, evidence
from enew.properties.metrics.case import Case
from enew.properties.metrics.dialogue import Dialogue, TooSlow
from enew.properties.metrics.examine import examine
from enew.properties.metrics.families import family, representations, values  # noqa: F401
from enew.properties.metrics.identification import identify
from enew.properties.metrics.laws import invariances, law, streams  # noqa: F401
from enew.properties.metrics.laws import values as value_laws  # noqa: F401
from enew.properties.metrics.oracle import Oracle
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Effort, Result, Settings, Topic
from enew.properties.records.subject import Implementation

SIGNATURES = {id: formula.signature for id, formula in FORMULAS.items()}
LAWS = {"convention": conventions.CLAIM} | {id: each.claim for id, each in law.LAWS.items()}
FAMILIES = {"probes": "Fixed inputs on which the accepted definitions differ."} | {
    id: each.description for id, each in family.FAMILIES.items()
}

_PATIENCE: dict[Effort, float] = {"quick": 0.5, "standard": 2.0, "deep": 20.0}
"""The seconds that one call on a large input may be expected to take."""

_SECTIONS = {
    "labels": "Binary classifiers",
    "classes": "Many classes",
    "scores": "Scores and curves",
    "probabilities": "Probabilities",
    "targets": "Regression",
}


def topics() -> dict[str, Topic]:
    by_section = sorted(FORMULAS.values(), key=lambda f: list(_SECTIONS).index(f.inputs))
    return {
        formula.id: Topic(
            id=formula.id,
            title=formula.title,
            kind="definition",
            section=_SECTIONS[formula.inputs],
            statement=formula.statement,
            latex=formula.latex,
            equation=formula.equation,
            aliases=formula.aliases,
        )
        for formula in by_section
    }


def trial_of(implementation: Implementation, effort: Effort = "standard") -> Oracle:
    """The implementation under the conventions that it is found to follow."""
    return _trial(implementation, _PATIENCE[effort])  # type: ignore[arg-type]


@cache
def _trial(implementation: Implementation, patience: float) -> Oracle:
    return identify(
        Dialogue(FORMULAS[implementation.capabilities.formula], implementation, patience)
    )


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    capabilities = implementation.capabilities
    formula = FORMULAS[capabilities.formula]
    convention = capabilities.check("convention", "probes")

    def name_conventions() -> list[Result]:
        return [conventions.check(trial_of(implementation, settings.effort), convention)]

    def run(inputs: family.MetricFamily, laws: dict[str, law.MetricLaw]) -> list[Result]:
        trial = trial_of(implementation, settings.effort)
        if conventions.out_of_reach(trial):
            return [Result(id=id, verdict="skip", summary="no call succeeds") for id in laws]
        return examine(trial, inputs, laws, settings)

    planned = [Unit((convention,), name_conventions)]
    for inputs in family.FAMILIES.values():
        reachable = implementation.native or "representation" not in inputs.tags
        laws = {
            capabilities.check(each.id, inputs.id): each
            for each in law.LAWS.values()
            if reachable
            and inputs.meets(formula, capabilities)
            and each.applies(formula, capabilities, inputs)
        }
        if laws:
            seconds = 0.2 if "large" in inputs.tags else 0.03
            planned.append(Unit(tuple(laws), partial(run, inputs, laws), seconds=seconds))
    return planned


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    trial = trial_of(implementation, settings.effort)
    name = CheckId.of(check).law
    if name == "convention":
        return conventions.check(trial, check).counterexample
    case = trial.prepare(Case.from_data(counterexample.inputs))
    # These two laws judge something other than the value.
    test = law.LAWS[name].test if name in ("inputs-unchanged", "thresholds") else Oracle.judge
    try:
        judgement = test(trial, case)
    except TooSlow:
        return counterexample
    return evidence.counterexample(trial, judgement) if judgement and not judgement.holds else None


def answer_to(implementation: Implementation, counterexample: Counterexample) -> object:
    """What this implementation says on another's counterexample. None if it cannot be asked."""
    return evidence.answer_to(trial_of(implementation), Case.from_data(counterexample.inputs))


def forget() -> None:
    """Let go of the implementations that have been judged, and of their answers."""
    _trial.cache_clear()
