"""Judging the procedures around a metric: splitters, resamplers, decompositions and pipelines."""

from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.conventions import require_known
from enew.properties.engine.plan import Unit
from enew.properties.procedures import judging
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.caller import ProcedureCalls
from enew.properties.procedures.catalogue import FAMILIES, LAWS, PROCEDURES, SECTIONS
from enew.properties.procedures.pipelines import planning
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.procedures.pipelines.probing import Undecided
from enew.properties.procedures.stored import law_behind
from enew.properties.records.base import as_data
from enew.properties.records.run import Counterexample, Settings, Topic
from enew.properties.records.subject import Implementation

__all__ = ["FAMILIES", "LAWS", "PROCEDURES", "replay", "topics", "units"]


def topics() -> dict[str, Topic]:
    return {
        procedure.id: Topic(
            id=procedure.id,
            title=procedure.title,
            kind="procedure",
            section=section,
            statement=procedure.statement,
            latex=procedure.latex,
        )
        for section, procedures in SECTIONS.items()
        for procedure in procedures
    }


def units(implementation: Implementation, settings: Settings) -> list[Unit]:
    procedure = PROCEDURES[implementation.capabilities.formula]
    require_known(
        implementation.capabilities, {each.name: each.choices for each in procedure.probes}
    )
    if is_pipeline(procedure.id):
        return planning.plan(implementation, settings)
    return judging.plan(procedure, implementation, settings)


def replay(
    implementation: Implementation, check: str, counterexample: Counterexample, settings: Settings
) -> Counterexample | None:
    """What a stored counterexample gives now, or None if it no longer fails."""
    procedure = PROCEDURES[implementation.capabilities.formula]
    law = law_behind(procedure, check, counterexample.inputs)
    try:
        if is_pipeline(procedure.id):
            planning.run_again(law, implementation, counterexample.inputs, settings)
        else:
            f = ProcedureCalls(implementation, procedure.signature, settings)
            law(f, **counterexample.inputs)
    except (Undecided, OutOfTime):  # which does not show that it is fixed
        return counterexample
    except Broken as broken:
        if _same_mean(broken.got, counterexample):
            return counterexample
        return counterexample.model_copy(update={"got": as_data(broken.got)})
    return None


def _same_mean(now: object, before: Counterexample) -> bool:
    """A Monte Carlo mean moves a little if the subject has randomness that no seed reaches."""
    got, truth = before.got, before.inputs.get("truth")
    if isinstance(now, float) and isinstance(got, float) and isinstance(truth, int | float):
        return abs(now - got) <= abs(got - truth) / 2
    return False
