"""The one runner behind the command line, ``enew.check`` and the pytest form."""

import platform
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import ValidationError

from enew.estimators.spec.formula import FORMULAS
from enew.findings.baseline import Baseline
from enew.properties import catalogue
from enew.properties.engine.selection import selector
from enew.properties.metrics.users.formula import formula_from
from enew.properties.montecarlo.decision import SLOTS
from enew.properties.records.check_id import CheckId
from enew.properties.records.errors import UsageError, first_problem, unknown
from enew.properties.records.run import INTERRUPTED, Environment, Run, Settings
from enew.run import first_look, tasks
from enew.run.executors import TaskRunner, WorkersLost, task_runner
from enew.run.subject_run import SubjectRun
from enew.run.tasks import Plan, PlannedUnit
from enew.subjects.source import Source

_WARM_UP_SECONDS = 3
"""After so long, the pace so far says more of the remaining work than the estimates do."""
Progress = Callable[[int, int], None]
"""Is told how many checks are done, and how many there are."""


@dataclass(frozen=True)
class Options:
    """How to run, and what to hold the results against. None of it changes a result."""

    jobs: int | None = 1
    """None for one a core, if there is enough work."""
    scheduler: str | None = None
    baseline: Baseline = field(default_factory=Baseline)
    strict: bool = False
    command: str = ""
    progress: Progress = lambda done, total: None


def settings_of(**given: Any) -> Settings:
    for name in ("seed", "rows", "features", "budget"):
        least = 0 if name == "seed" else 1e-9
        if given.get(name) is not None and not given[name] >= least:
            raise UsageError(f"{name} must be {'0 or more' if name == 'seed' else 'positive'}")
    if given.get("data") and (given.get("rows") or given.get("features")):
        raise UsageError("--rows and --features size simulated data: leave them out with --data")
    try:
        return Settings(**given)
    except ValidationError as error:
        raise UsageError(first_problem(error)) from error


def run(sources: Sequence[Source], settings: Settings, options: Options) -> Run:
    """After an interrupt or the loss of a process, the run is partial: it holds what finished."""
    if options.jobs is not None and options.jobs < 1:
        raise UsageError("jobs must be 1 or more")
    started, clock = datetime.now(UTC), time.monotonic()
    if any(source.is_local for source in sources):
        options = replace(options, jobs=1, scheduler=None)
    keys, stopped_by = [source.key for source in sources], ""
    with task_runner(options.jobs, options.scheduler, keys) as executor:
        subjects = _plan(executor, sources, settings)
        try:
            with executor.noticing_losses():
                _execute(executor, subjects, settings, options)
                for subject in subjects:
                    subject.settle(executor, settings, options.baseline)
                _compare(executor, subjects)
        except (KeyboardInterrupt, WorkersLost) as error:
            stopped_by = str(error) if isinstance(error, WorkersLost) else INTERRUPTED
            for subject in subjects:
                subject.settle(None, settings, options.baseline)
    results = [result for subject in subjects for result in subject.results]
    ids = {part for result in results for part in (result.topic, result.law, result.family)}
    has_procedures = any(result.topic not in FORMULAS for result in results)
    has_claims = any(source.is_reference for source in sources)
    topics = catalogue.topics(has_procedures, has_claims)
    laws, families = catalogue.laws(has_procedures), catalogue.families(has_procedures)
    return Run(
        started=started.isoformat(timespec="seconds"),
        seconds=round(time.monotonic() - clock, 2),
        command=options.command,
        environment=environment(),
        settings=settings,
        strict=options.strict,
        partial=bool(stopped_by),
        stopped_by=stopped_by,
        planned=sum(len(subject.checks) for subject in subjects),
        subjects=[subject.info for subject in subjects],
        topics={id: topic for id, topic in topics.items() if id in ids},
        laws={id: claim for id, claim in laws.items() if id in ids},
        families={id: text for id, text in families.items() if id in ids},
        results=results,
        findings=[finding for subject in subjects for finding in subject.findings],
    )


def _plan(executor: TaskRunner, sources: Sequence[Source], settings: Settings) -> list[SubjectRun]:
    # Asking every process makes them all load a slow library at the same time.
    times = 1 if executor.is_inline else executor.jobs
    try:
        with executor.noticing_losses():
            asked = [
                [executor.submit(tasks.plan, s, settings) for _ in range(times)] for s in sources
            ]
            while wait([futures[0] for futures in asked], timeout=1).not_done:
                executor.expect(0)
            plans: list[Plan] = [futures[0].result() for futures in asked]
    except WorkersLost as error:
        raise UsageError(f"nothing was checked: {error}") from None
    subjects: list[SubjectRun] = []
    planned: list[str] = []
    for source, plan in zip(sources, plans, strict=True):
        for declaration in plan.formulas:
            formula_from(declaration).declare()
        if sum(work.slots for work in plan.work) > SLOTS:
            raise UsageError(f"{source.name} has over {SLOTS} Monte Carlo checks: split it in two")
        if any(subject.plan.info.name == plan.info.name for subject in subjects):
            name = f"{plan.info.name} ({len(subjects) + 1})"
            plan = replace(plan, info=plan.info.model_copy(update={"name": name}))
        ids = [id for work in plan.work for id in work.checks]
        left = first_look.left_out(source, plan, settings)
        notes = [*left.notes, *plan.info.not_tested]
        plan = replace(plan, info=plan.info.model_copy(update={"not_tested": notes}))
        selected = dict.fromkeys(
            id for id in filter(selector(settings.only), ids) if id not in left.checks
        )
        subjects.append(SubjectRun(source, plan, selected))
        planned += ids
    if not any(subject.checks for subject in subjects):
        raise nothing_selected(settings.only, planned)
    return subjects


def nothing_selected(only: Sequence[str], checks: list[str]) -> UsageError:
    names = checks if "/" in only[0] else {CheckId.of(id).topic for id in checks}
    return UsageError(f"nothing was checked: {unknown('check', only[0], names)}")


def _execute(
    executor: TaskRunner, subjects: list[SubjectRun], settings: Settings, options: Options
) -> None:
    """Fill in the subjects' results."""
    queue = [(subject, batch) for subject in subjects for batch in subject.batches(executor.jobs)]
    queue.sort(key=lambda item: -_estimate(item[1]))
    total, done = sum(len(subject.checks) for subject in subjects), 0
    running: dict[Future[tasks.Done], SubjectRun] = {}
    started, whole = time.monotonic(), sum(_estimate(batch) for _, batch in queue)
    left = whole
    while queue or running:
        options.progress(done, total)
        elapsed = time.monotonic() - started
        pace = elapsed / (whole - left) if elapsed > _WARM_UP_SECONDS and left < whole else 1
        executor.expect(left * pace if queue[1:] else 0)
        while queue and not (executor.is_inline and running):
            subject, batch = queue.pop(0)
            task = subject.source, batch, settings, subject.pinned(options.baseline, batch[0].owner)
            running[executor.submit(tasks.run, *task)] = subject
            left -= _estimate(batch)
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            done += running.pop(future).add(future.result())
    options.progress(done, total)


def _estimate(batch: list[PlannedUnit]) -> float:
    return sum(work.seconds for work in batch)


def _compare(executor: TaskRunner, subjects: list[SubjectRun]) -> None:
    """Put each metric's counterexample to the other subjects that offer the formula."""
    for subject in subjects:
        for index, finding in enumerate(subject.findings):
            formula, example = finding.parts.topic, finding.counterexample
            if formula not in FORMULAS or not example or not example.inputs:
                continue
            asked = {
                other.plan.info.name: executor.submit(
                    tasks.answer_to, other.source, formula, example
                )
                for other in subjects
                if other is not subject and formula in other.plan.offers
            }
            answers = {name: a for name, f in asked.items() if (a := f.result()) is not None}
            subject.findings[index] = finding.model_copy(update={"elsewhere": answers})


@cache
def environment() -> Environment:
    return Environment(
        enew=version("enew"),
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        packages={name: version(name) for name in ("numpy", "scipy", "hypothesis")},
    )
