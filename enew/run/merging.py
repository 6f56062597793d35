"""Joins the small runs that pytest's items make into one."""

import shlex
import sys
from collections import Counter
from typing import Any

from enew.findings.grouping import display_rank
from enew.properties.records.run import Finding, Run, SubjectInfo, joined_reach


def merged(texts: list[str], unreached: int) -> Run:
    """One run from those of single units, which several xdist workers may have repeated.

    ``unreached`` counts the checks that pytest stopped short of.
    """
    runs = [Run.model_validate_json(text) for text in texts]
    results = {(r.subject, r.id): r for run in runs for r in run.results}
    findings: dict[tuple[str, str], Finding] = {}
    for finding in sorted((f for run in runs for f in run.findings), key=_prominence):
        best = findings.get((finding.subject, finding.id), finding)
        checks = sorted({*best.checks, *finding.checks})
        findings[finding.subject, finding.id] = best.model_copy(update={"checks": checks})
    infos: dict[str, SubjectInfo] = {}
    for info in (info for run in runs for info in run.subjects):
        before = infos.get(info.name, info.model_copy(update={"inputs": {}}))
        notes = list(dict.fromkeys([*before.not_tested, *info.not_tested]))
        update: dict[str, Any] = {"calls": before.calls | info.calls, "not_tested": notes}
        update["reach"] = joined_reach(before.reach, info.reach)
        update["names"] = before.names | info.names
        update["inputs"] = dict(Counter(before.inputs) + Counter(info.inputs))
        infos[info.name] = info.model_copy(update=update)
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
            "partial": unreached > 0,
            "planned": len(results) + unreached,
            "subjects": list(infos.values()),
            "results": [results[key] for key in sorted(results)],
            "findings": list(findings.values()),
        }
    )


def _prominence(finding: Finding) -> tuple[object, ...]:
    return finding.status == "fixed", display_rank(finding, finding.check)
