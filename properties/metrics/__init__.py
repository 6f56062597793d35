"""Judges implementations of the metric formulas."""

from functools import cache, partial

import enew.estimators.formulas  # noqa: F401
from enew.estimators.formulas.formula import FORMULAS
from enew.properties.implementation import Implementation, Offer

# Importing a module of families or laws declares them.
from enew.properties.metrics import (  # noqa: F401
    conventions,
    evidence,
    families,
    family,
    invariance_laws,
    law,
    representations,
    scripts,
    stream_laws,
    value_laws,
)
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.dialogue import Dialogue, TooSlow
from enew.properties.metrics.examine import examine
from enew.properties.metrics.identify import identify
from enew.properties.metrics.trial import Trial
from enew.properties.plan import Unit
from enew.properties.results import Counterexample, Effort, Result, Settings, Topic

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


def trial_of(implementation: Implementation, effort: Effort = "standard") -> Trial:
    """The implementation under the conventions that it is found to follow."""
    return _trial(implementation, _PATIENCE[effort])  # type: ignore[arg-type]


@cache
def _trial(implementation: Implementation, patience: float) -> Trial:
    return identify(Dialogue(FORMULAS[implementation.offer.formula], implementation, patience))


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    offer = implementation.offer
    formula = FORMULAS[offer.formula]
    convention = f"{formula.id}/convention/probes{offer.suffix}"

    def name_conventions() -> list[Result]:
        return [conventions.check(trial_of(implementation, settings.effort), convention)]

    def run(inputs: family.Family, laws: dict[str, law.Law]) -> list[Result]:
        trial = trial_of(implementation, settings.effort)
        if conventions.out_of_reach(trial):
            return [Result(id=id, verdict="skip", summary="no call succeeds") for id in laws]
        return examine(trial, inputs, laws, settings)

    planned = [Unit((convention,), name_conventions)]
    for inputs in family.FAMILIES.values():
        reachable = implementation.native or "representation" not in inputs.tags
        laws = {
            f"{formula.id}/{each.id}/{inputs.id}{offer.suffix}": each
            for each in law.LAWS.values()
            if reachable and inputs.meets(formula, offer) and each.applies(formula, offer, inputs)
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
    name = check.split("/")[1]
    if name == "convention":
        return conventions.check(trial, check).counterexample
    case = trial.prepare(Case.from_data(counterexample.inputs))
    # These two laws judge something other than the value.
    test = law.LAWS[name].test if name in ("inputs-unchanged", "thresholds") else Trial.judge
    try:
        judgement = test(trial, case)
    except TooSlow:
        return counterexample
    return evidence.counterexample(trial, judgement) if judgement and not judgement.holds else None


def answer_to(implementation: Implementation, counterexample: Counterexample) -> object:
    """What this implementation says on another's counterexample. None if it cannot be asked."""
    return evidence.answer_to(trial_of(implementation), Case.from_data(counterexample.inputs))


def script(offer: Offer, check: str, counterexample: Counterexample) -> str:
    return scripts.script(Caller(FORMULAS[offer.formula], offer), counterexample)


def forget() -> None:
    """Let go of the implementations that have been judged, and of their answers."""
    _trial.cache_clear()
