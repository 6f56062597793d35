"""The jobs that an executor runs. Each takes and gives only data, so it can run anywhere."""

import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from enew.findings.statuses import is_unchanged
from enew.properties import catalogue, metrics
from enew.properties.engine.plan import Unit
from enew.properties.metrics.users.formula import Declaration
from enew.properties.procedures.pipelines import coverage
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.base import as_data
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Counterexample, Reach, Result, Settings, SubjectInfo
from enew.properties.records.subject import Capabilities
from enew.subjects.connection import Connection, connect
from enew.subjects.source import Source

THEORY = ""
"""In place of an implementation's key: the claims, which only the reference has."""


@dataclass(frozen=True)
class PlannedUnit:
    """Says where a unit is in its subject's plan, so that any process can run it."""

    owner: str
    index: int
    checks: tuple[str, ...]
    slots: int
    seconds: float


@dataclass(frozen=True)
class Plan:
    info: SubjectInfo
    offers: dict[str, Capabilities]
    work: list[PlannedUnit]
    formulas: list[Declaration]
    """The users' formulas, of which the process that gathers the results has to know."""


class Done(NamedTuple):
    results: list[Result]
    inputs: dict[str, set[int]]
    """For the batch's implementation, digests of the inputs that this process newly gave it."""
    reach: dict[str, Reach]


@dataclass
class _Loaded:
    connection: Connection
    units: dict[tuple[str, Settings], list[Unit]] = field(default_factory=dict)


class _PerThread(threading.local):
    """A Dask worker runs tasks on several threads, and a subject's worker serves only one."""

    def __init__(self) -> None:
        self.loaded: dict[Source, _Loaded] = {}


_state = _PerThread()


def _load(source: Source) -> _Loaded:
    if source not in _state.loaded:
        _state.loaded[source] = _Loaded(connect(source))
    for formula in _state.loaded[source].connection.formulas:
        formula.declare()  # another source may have a formula of the same id
    return _state.loaded[source]


def release(source: Source) -> None:
    if loaded := _state.loaded.pop(source, None):
        loaded.connection.close()
        metrics.forget()


def _units(source: Source, owner: str, settings: Settings) -> list[Unit]:
    loaded, unselected = _load(source), settings.model_copy(update={"only": ()})
    if (owner, unselected) not in loaded.units:
        if owner == THEORY:
            from enew.properties import theory

            units = theory.units(unselected)
        else:
            implementation = loaded.connection.implementations[owner]
            units = catalogue.judge_of(implementation.capabilities.formula).units(
                implementation, unselected
            )
        loaded.units[owner, unselected] = units
    return loaded.units[owner, unselected]


def plan(source: Source, settings: Settings) -> Plan:
    connection = _load(source).connection
    offers = {key: each.capabilities for key, each in connection.implementations.items()}
    owners = [*offers, THEORY] if source.is_reference and not source.formula else list(offers)
    work = [
        PlannedUnit(owner, index, unit.checks, unit.slots, unit.seconds)
        for owner in owners
        for index, unit in enumerate(_units(source, owner, settings))
    ]
    notes = [*connection.info.not_tested, *coverage.not_tested(list(offers.values()), settings)]
    info = connection.info.model_copy(update={"not_tested": notes})
    return Plan(info, offers, work, [each.declaration for each in connection.formulas])


def run(
    source: Source, batch: list[PlannedUnit], settings: Settings, entries: list[AcceptedFinding]
) -> Done:
    """The units of a batch have one owner, and ``entries`` are its accepted findings."""

    @cache
    def accepted() -> list[AcceptedFinding]:
        return [entry for entry in entries if _is_still_there(source, entry, settings)]

    connection, owner = _load(source).connection, batch[0].owner
    implementation, tracer = connection.implementations.get(owner), connection.tracers.get(owner)
    if implementation:
        implementation.accepted = accepted
    results: list[Result] = []
    for work in batch:
        if tracer:
            tracer.start_a_unit()
        results += _run(source, work, settings)
    inputs = {owner: implementation.new_inputs()} if implementation else {}
    return Done(results, inputs, {owner: tracer.reach} if tracer else {})


def _is_still_there(source: Source, entry: AcceptedFinding, settings: Settings) -> bool:
    """A fault that has changed excuses nothing. A damaged entry is reported after the run."""
    key, stored = CheckId.of(entry.check).implementation, entry.counterexample
    with suppress(TypeError, KeyError, ValueError, IndexError):
        return is_unchanged(entry, stored and replay(source, key, entry.check, stored, settings))
    return False


def _run(source: Source, work: PlannedUnit, settings: Settings) -> Iterator[Result]:
    implementation = _load(source).connection.implementations.get(work.owner)
    reasons = {
        check: reason
        for check in work.checks
        if implementation
        and (reason := implementation.capabilities.why_excluded(*CheckId.of(check)[1:3]))
        is not None
    }
    try:
        unit = _units(source, work.owner, settings)[work.index]
        with np.errstate(all="ignore"):  # a subject may answer with any number
            results = {r.id: r for r in unit.run()} if len(reasons) < len(work.checks) else {}
        problem = "the check gave no result"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        results, problem = {}, f"{type(error).__name__} in {frame.name}: {error}"
    for check in work.checks:
        if check in reasons:
            yield Result(id=check, verdict="skip", summary=reasons[check])
        else:
            yield results.get(check) or Result(id=check, verdict="error", summary=problem)


def replay(
    source: Source, key: str, check: str, stored: Counterexample, settings: Settings
) -> Counterexample | None:
    implementation = _load(source).connection.implementations[key]
    judge = catalogue.judge_of(implementation.capabilities.formula)
    with np.errstate(all="ignore"):
        now: Counterexample | None = judge.replay(implementation, check, stored, settings)
    return now


def answer_to(source: Source, key: str, counterexample: Counterexample) -> Any:
    implementation = _load(source).connection.implementations[key]
    return as_data(metrics.answer_to(implementation, counterexample))
