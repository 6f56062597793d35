"""Gives a finding a script that shows it without enew."""

import re

from enew.estimators.spec.formula import FORMULAS
from enew.properties.metrics.calls import Caller
from enew.properties.procedures import PROCEDURES
from enew.properties.procedures.pipelines.declarations import is_pipeline
from enew.properties.records.run import Finding, StudyData
from enew.properties.records.subject import Capabilities
from enew.repro import metrics, pipelines, procedures
from enew.repro.loading import loading_code, stand_in_for_enew
from enew.subjects.sources import Source


def with_script(
    finding: Finding,
    source: Source,
    capabilities: Capabilities | None,
    version: str,
    data: StudyData | None = None,
) -> Finding:
    start = loading_code(source, capabilities, version) if capabilities else None
    if not (start and capabilities and finding.counterexample):
        return finding
    body: str | None
    if is_pipeline(capabilities.formula):
        body = pipelines.script(finding.check, finding.counterexample, data)
    elif capabilities.formula in PROCEDURES:
        body = procedures.script(
            PROCEDURES[capabilities.formula], finding.check, finding.counterexample
        )
    else:
        body = metrics.script(
            Caller(FORMULAS[capabilities.formula], capabilities), finding.counterexample
        )
    if body is None:
        return finding
    about = f"{finding.subject} {version}".strip() + f": {finding.id}"
    # ascii() keeps a name with a line break in it inside the comment.
    title = f"# {ascii(about)[1:-1]}\n# Exits with 1 for as long as the fault is there.\n"
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"{finding.subject[-40:]}-{finding.id}").strip("-")
    return finding.model_copy(
        update={
            "script": f"{title}{stand_in_for_enew(source)}{start}\n\n{body}",
            "script_name": f"{name}.py",
        }
    )
