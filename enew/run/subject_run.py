"""One subject's part of a run: the checks it owes, their results, and the findings among them."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import groupby

from enew import repro
from enew.estimators.spec.formula import FORMULAS
from enew.findings import grouping, statuses
from enew.findings.baseline import AcceptedFinding, Baseline
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Counterexample, Finding, Result, Settings
from enew.run import tasks
from enew.run.tasks import Plan, PlannedUnit
from enew.subjects.sources import Source


@dataclass
class SubjectRun:
    source: Source
    plan: Plan
    checks: dict[str, Result | None]
    """The selected checks in their planned order, each with its result once it is in."""
    results: list[Result] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def batches(self, jobs: int) -> Iterator[list[PlannedUnit]]:
        """A metric's units stay together where there is enough else, to identify it only once."""
        selected = [
            work for work in self.plan.work if not self.checks.keys().isdisjoint(work.checks)
        ]
        plenty = len({work.owner for work in selected}) > 4 * jobs
        for owner, units in groupby(selected, lambda work: work.owner):
            batch = list(units)
            together = plenty and CheckId.of(owner).topic in FORMULAS
            yield from [batch] if together else ([work] for work in batch)

    def settle(self, executor: Executor | None, settings: Settings, baseline: Baseline) -> None:
        info, name = self.plan.info, baseline.name_for(self.plan.info.name)

        def replay(entry: AcceptedFinding) -> Counterexample | None:
            key = CheckId.of(entry.check).implementation
            if executor is None or entry.counterexample is None or key not in self.plan.offers:
                return entry.counterexample
            task = (self.source, key, entry.check, entry.counterexample, settings)
            try:
                return executor.submit(tasks.replay, *task).result()
            except (TypeError, KeyError, ValueError, IndexError) as error:
                problem = f"the baseline's counterexample for {entry.id} is damaged: {error}"
                raise UsageError(problem) from error

        pins = baseline.conventions.get(name, {})
        named = (r.model_copy(update={"subject": info.name}) for r in self.checks.values() if r)
        results = [grouping.tagged(statuses.pinned(result, pins)) for result in named]
        entries = [entry for entry in baseline.finding if entry.subject == name]
        self.results, replays = statuses.replayed(results, entries, replay)
        known = [k for a in self.source.adapters for k in a.known if k.covers(info.version)]
        for finding in grouping.group(self.results, info.calls):
            capabilities = self.plan.offers.get(finding.parts.implementation)
            if finding.counterexample and finding.counterexample.inputs:
                finding = repro.with_script(finding, self.source, capabilities, info.version)
            self.findings.append(statuses.with_status(finding, replays, known))
        self.findings += statuses.fixed(info.name, self.findings, replays)
