"""One subject's part of a run: the checks it owes, their results, and the findings among them."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from enew import repro
from enew.estimators.spec.formula import FORMULAS
from enew.findings import grouping, statuses, upgrading
from enew.findings.baseline import Baseline
from enew.findings.known import Listed
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError
from enew.properties.records.run import (
    Counterexample,
    Finding,
    Reach,
    Result,
    Settings,
    SubjectInfo,
    joined_reach,
)
from enew.run import tasks
from enew.run.tasks import Plan, PlannedUnit
from enew.subjects.source import Source


@dataclass
class SubjectRun:
    source: Source
    plan: Plan
    checks: dict[str, Result | None]
    """The selected checks in their planned order, each with its result once it is in."""
    unselected: list[Result] = field(default_factory=list)
    """Results that came with the selected ones. A failure among them keeps a run from green."""
    results: list[Result] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    inputs: dict[str, set[int]] = field(default_factory=dict)
    reach: dict[str, Reach] = field(default_factory=dict)

    @property
    def info(self) -> SubjectInfo:
        counted = {key: len(digests) for key, digests in sorted(self.inputs.items())}
        return self.plan.info.model_copy(
            update={"inputs": counted, "reach": dict(sorted(self.reach.items()))}
        )

    def add(self, done: tasks.Done) -> int:
        """Gives the number of its results that were selected."""
        selected = {result.id: result for result in done.results if result.id in self.checks}
        self.checks.update(selected)
        self.unselected += [result for result in done.results if result.id not in self.checks]
        for key, digests in done.inputs.items():
            self.inputs.setdefault(key, set()).update(digests)
        self.reach = joined_reach(self.reach, done.reach)
        return len(selected)

    def batches(self, jobs: int) -> Iterator[list[PlannedUnit]]:
        """A metric's units stay together where there is enough else, to identify it only once."""
        work = self.plan.work
        owners = {unit.owner for unit in work if not self.checks.keys().isdisjoint(unit.checks)}
        selected = [unit for unit in work if unit.owner in owners and self._is_due(unit)]
        plenty = len({unit.owner for unit in selected}) > 4 * jobs
        for owner, units in groupby(selected, lambda unit: unit.owner):
            batch = list(units)
            together = plenty and CheckId.of(owner).topic in FORMULAS
            yield from [batch] if together else ([unit] for unit in batch)

    def _is_due(self, unit: PlannedUnit) -> bool:
        """Every check is judged by the conventions, so no pass counts unless they are allowed."""
        is_of_conventions = CheckId.of(unit.checks[0]).law == "convention"
        return is_of_conventions or not self.checks.keys().isdisjoint(unit.checks)

    def settle(self, executor: Executor | None, settings: Settings, baseline: Baseline) -> None:
        info = self.plan.info

        def replay(check: str, stored: Counterexample) -> Counterexample | None:
            key = CheckId.of(check).implementation
            if executor is None or key not in self.plan.offers:
                return stored
            task = (self.source, key, check, stored, settings)
            try:
                return executor.submit(tasks.replay, *task).result()
            except (TypeError, KeyError, ValueError, IndexError) as error:
                problem = f"the baseline's counterexample for {check} is damaged: {error}"
                raise UsageError(problem) from error

        pins = baseline.conventions.get(baseline.name_for(info), {})
        selected = [statuses.pinned(result, pins) for result in self.checks.values() if result]
        others = [statuses.pinned(result, pins) for result in self.unselected]
        hidden = [result for result in others if result.verdict == "fail"]
        self._hold_against(baseline, selected, replay)
        if hidden and not any(finding.is_new_failure for finding in self.findings):
            as_selected = self.results, self.findings
            self._hold_against(baseline, selected + hidden, replay)
            if not any(finding.is_new_failure for finding in self.findings):
                self.results, self.findings = as_selected

    def _hold_against(
        self, baseline: Baseline, results: list[Result], replay: statuses.Replay
    ) -> None:
        """Group the results into findings, and give each its status."""
        info = self.plan.info
        accepted = statuses.Accepted(self.entries(baseline), replay)
        listed = Listed(self.source, info.version, replay)
        named = (
            r.model_copy(update={"subject": info.name}) for r in (*results, *self.source.undecided)
        )
        tagged = map(accepted.tagged, named)
        self.results = accepted.with_replays(list(map(listed.documented_as_warning, tagged)))
        self.findings = []
        for finding in grouping.group(self.results, info.calls):
            capabilities = self.plan.offers.get(finding.parts.implementation)
            finding = repro.with_script(finding, self.source, capabilities, info.version)
            finding = accepted.with_status(finding)
            self.findings.append(
                listed.with_status(finding) if finding.status == "new" else finding
            )
        self._fail_what_got_worse(baseline.passed.get(baseline.name_for(info), {}))
        self.findings += accepted.without_results(info.name, self.findings)

    def _fail_what_got_worse(self, passed: dict[str, list[str]]) -> None:
        worse = {each.id for each in self.findings if statuses.has_got_worse(each, passed)}
        for index, finding in enumerate(self.findings):
            if finding.id in worse:
                update = {"verdict": "fail", "reason": statuses.GOT_WORSE}
                self.findings[index] = finding.model_copy(update=update)
        for index, result in enumerate(self.results):
            if result.finding in worse:
                self.results[index] = result.model_copy(update={"verdict": "fail"})

    def entries(self, baseline: Baseline) -> list[AcceptedFinding]:
        name = baseline.name_for(self.plan.info)
        own = (entry for entry in baseline.finding if entry.subject == name)
        return [upgrading.with_planned_checks(entry, self._planned) for entry in own]

    @cached_property
    def _planned(self) -> set[str]:
        return {check for unit in self.plan.work for check in unit.checks}

    def pinned(self, baseline: Baseline, owner: str) -> list[AcceptedFinding]:
        """The entries whose behaviour one implementation's checks are to allow for."""
        stem = grouping.finding_id(CheckId.of(owner), "")
        entries = (entry for entry in self.entries(baseline) if entry.behaviour)
        return [entry for entry in entries if CheckId.of(entry.id).implementation == stem]
