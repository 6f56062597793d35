"""Joins the small runs that pytest's items make into one."""

import shlex
import sys

from enew.findings.grouping import display_rank
from enew.properties.records.run import Finding, Run, SubjectInfo


def merged(texts: list[str], partial: bool) -> Run:
    """One run from those of single units, which several xdist workers may have repeated."""
    runs = [Run.model_validate_json(text) for text in texts]
    results = {(r.subject, r.id): r for run in runs for r in run.results}
    findings: dict[tuple[str, str], Finding] = {}
    for finding in sorted((f for run in runs for f in run.findings), key=_prominence):
        best = findings.get((finding.subject, finding.id), finding)
        checks = sorted({*best.checks, *finding.checks})
        findings[finding.subject, finding.id] = best.model_copy(update={"checks": checks})
    infos: dict[str, SubjectInfo] = {}
    for info in (info for run in runs for info in run.subjects):
        calls = infos.get(info.name, info).calls | info.calls
        infos[info.name] = info.model_copy(update={"calls": calls})
    described = {
        name: {id: text for run in runs for id, text in getattr(run, name).items()}
        for name in ("topics", "laws", "families")
    }
    return runs[0].model_copy(
        update={
            **described,
            "started": min(run.started for run in runs),
            "seconds": round(sum(run.seconds for run in runs), 2),
            "command": shlex.join(["pytest", *sys.argv[1:]]),
            "partial": partial,
            "planned": len(results),
            "subjects": list(infos.values()),
            "results": [results[key] for key in sorted(results)],
            "findings": list(findings.values()),
        }
    )


def _prominence(finding: Finding) -> tuple[object, ...]:
    return finding.status == "fixed", display_rank(
        finding.verdict, finding.check, finding.counterexample
    )
