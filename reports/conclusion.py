"""A run's headline, totals and badge text, in words that agree with its exit code."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from enew.properties.records.run import Run, Verdict
from enew.reports.views import SEVERITY
from enew.reports.words import count, plain


@dataclass(frozen=True)
class Conclusion:
    tone: Verdict
    headline: str
    detail: str
    badge: str


def conclude(runs: Sequence[Run]) -> Conclusion:
    counts, kinds = total(runs), _count_findings(runs)
    tone, headline, badge = _headline(runs, counts, kinds)
    ran = count(counts.total() - counts["skip"], "check")
    cases = count(sum(run.cases for run in runs), "case")
    detail = f"{ran} ran on {cases}: {tally(counts)}." if counts else "No check ran."
    order = [f"{a} {b}" for a in ("new", "known", "fixed") for b in ("failure", "warning")]
    if findings := ", ".join(count(kinds[kind], kind) for kind in order if kinds[kind]):
        detail += f" Findings: {findings}."
    for run in (run for run in runs if run.partial):
        detail += f" This run is partial: {plain(run.why_partial)}."
    return Conclusion(tone, headline, detail, badge)


def total(runs: Sequence[Run]) -> Counter[Verdict]:
    return sum((run.counts for run in runs), Counter[Verdict]())


def tally(counts: Counter[Verdict]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in SEVERITY if counts[verdict])


def _headline(
    runs: Sequence[Run], counts: Counter[Verdict], kinds: Counter[str]
) -> tuple[Verdict, str, str]:
    if new := kinds["new failure"]:
        return "fail", count(new, "new failure"), count(new, "new failure")
    if strict := sum(run.fails_the_run(finding) for run in runs for finding in run.findings):
        return "fail", f"{count(strict, 'finding')} in a strict run", count(strict, "finding")
    if slow := sum(run.strict_skips for run in runs):
        return "fail", f"{count(slow, 'check')} too slow to finish in a strict run", "too slow"
    if any(run.partial for run in runs):
        return "error", "Partial run: interrupted", "partial"
    if counts["error"]:
        return "error", f"{count(counts['error'], 'check')} could not run", "error"
    if counts["skip"] == counts.total():
        return "error", "Nothing was checked", "nothing checked"
    if undecided := counts["inconclusive"]:
        return "inconclusive", f"No new failure, {undecided:,} inconclusive", "inconclusive"
    if known := kinds["known failure"]:
        return "warn", f"No new failure, {known:,} known", count(known, "known failure")
    if warnings := kinds["new warning"] + kinds["known warning"]:
        return "warn", f"No failure, {count(warnings, 'warning')}", count(warnings, "warning")
    return "pass", "No deviation found", f"{count(counts['pass'], 'check')} passed"


def _count_findings(runs: Sequence[Run]) -> Counter[str]:
    return Counter(
        f"{'new' if finding.status == 'changed' else finding.status} "
        + ("failure" if finding.verdict == "fail" else "warning")
        for run in runs
        for finding in run.findings
    )
