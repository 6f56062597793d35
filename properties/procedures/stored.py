"""Finds the law behind a stored failure, so that it can be run again."""

from functools import partial
from typing import Any

from enew.properties.procedures.conventions import convention_holds
from enew.properties.procedures.pipelines import planning
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.procedures.procedure import Law, Procedure
from enew.properties.procedures.replicates import mean_is_right
from enew.properties.records.check_id import CheckId


def law_behind(procedure: Procedure, check: str, inputs: dict[str, Any]) -> "partial[Any]":
    """The function of (subject, **inputs) that raises Broken while the fault is there."""
    _, name, family, _ = CheckId.of(check)
    if is_pipeline(procedure.id):
        return planning.law_behind(name, inputs)
    if name == "convention":
        probe = next(probe for probe in procedure.probes if probe.name == inputs["convention"])
        return partial(convention_holds, identify=probe.identify)
    laws = {(law.name, each.name): law for each in procedure.families for law in each.laws}
    law = laws[name, family]
    if isinstance(law, Law):
        return partial(law.check)
    return partial(mean_is_right, sample=law.sample, observe=law.observe)
