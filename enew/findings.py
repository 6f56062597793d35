"""Groups failures by cause, and gives each group a script that shows it."""

import math
import re
from collections import defaultdict

from enew import catalogue
from enew.preludes import prelude
from enew.properties.implementation import Offer
from enew.properties.metrics.trial import SLIGHT
from enew.properties.results import Counterexample, Finding, Result
from enew.sources import Source


def key_of(check: str) -> str:
    """The implementation that a check belongs to."""
    _, at, label = check.partition("@")
    return check.split("/")[0] + at + label


def tagged(result: Result) -> Result:
    """A ratio's averages share their findings, since one routine usually serves them all."""
    if result.verdict not in ("fail", "warn") or result.finding:
        return result
    id = f"{result.topic.partition(':')[0]}/{result.cause or result.law}"
    return result.model_copy(update={"finding": id + f"@{result.label}" * bool(result.label)})


def group(results: list[Result], calls: dict[str, str]) -> list[Finding]:
    by_cause: defaultdict[str, list[Result]] = defaultdict(list)
    for result in results:
        if result.finding:
            by_cause[result.finding].append(result)
    findings = []
    for id, failures in by_cause.items():
        best = min(failures, key=lambda r: obscurity(r.verdict, r.id, r.counterexample))
        findings.append(
            Finding(
                subject=best.subject,
                id=id,
                verdict="fail" if best.verdict == "fail" else "warn",
                check=best.id,
                checks=[failure.id for failure in failures],
                call=calls.get(key_of(best.id), ""),
                summary=best.summary,
                diagnosis=best.diagnosis,
                counterexample=best.counterexample,
            )
        )
    return sorted(findings, key=lambda finding: (finding.verdict, finding.id))


def obscurity(verdict: str, check: str, example: Counterexample | None) -> tuple[object, ...]:
    """Least for the failure that persuades best: a plainly wrong value on a short input."""
    got, right = (example.got, example.expected) if example else (None, None)
    numbers = isinstance(got, float) and isinstance(right, float)
    slight = numbers and abs(got - right) < SLIGHT * abs(right)  # type: ignore[operator, arg-type]
    size = len(example.shown) if example else math.inf
    return verdict != "fail", slight, "/definition/" not in check, size, check


def with_script(finding: Finding, source: Source, offer: Offer | None, version: str) -> Finding:
    start = prelude(source, offer, version) if offer else None
    if not (start and offer and finding.counterexample):
        return finding
    body = catalogue.judge_of(offer.formula).script(offer, finding.check, finding.counterexample)
    about = f"{finding.subject} {version}".strip() + f": {finding.id}"
    # ascii() keeps a name with a line break in it inside the comment.
    title = f"# {ascii(about)[1:-1]}\n# Exits with 1 for as long as the fault is there.\n"
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"{finding.subject[-40:]}-{finding.id}").strip("-")
    return finding.model_copy(
        update={"script": f"{title}{start}\n\n{body}", "script_name": f"{name}.py"}
    )
