"""Running a procedure's laws on its families."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice

import numpy as np

from enew.properties.engine.calls import PastItsLimit, TooSlow
from enew.properties.engine.draws import Digits, Draw
from enew.properties.engine.plan import Unit, stream
from enew.properties.engine.search import BROKEN, search
from enew.properties.procedures import behaviour
from enew.properties.procedures.behaviour import AcceptedFaults, Tried
from enew.properties.procedures.broken import Broken, Inputs
from enew.properties.procedures.caller import ProcedureCalls
from enew.properties.procedures.conventions import ProbedConventions
from enew.properties.procedures.experiments import run_experiment
from enew.properties.procedures.findings import failure, show
from enew.properties.procedures.procedure import (
    Context,
    Experiment,
    Family,
    Law,
    NotApplicable,
    Procedure,
    Search,
)
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation

Judge = Callable[[ProcedureCalls, Sequence[str]], list[Result]]

_EXHAUSTED = ("raises-Timeout", "raises-MemoryError")
_FATAL = (*_EXHAUSTED, "raises-Crash")


def plan(procedure: Procedure, implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit for the conventions, and one for each family."""
    check_id = implementation.capabilities.check
    calls = partial(ProcedureCalls, implementation, procedure.signature, settings)
    obstacle = cache(lambda: _obstacle(calls(), procedure, settings))
    units: list[Unit] = []

    def run(checks: Sequence[str], judge: Judge) -> list[Result]:
        if not (broken := obstacle()):
            return judge(calls(), checks)
        summary = f"no call succeeds: it {str(broken).removeprefix('It ')}"
        return [Result(id=check, verdict="error", summary=summary) for check in checks]

    if procedure.probes:
        checks: tuple[str, ...] = (check_id("convention", "probes"),)
        units.append(Unit(checks, partial(run, checks, partial(_name_conventions, procedure))))
    for family in procedure.families:
        checks = tuple(check_id(law.name, family.name) for law in family.laws)
        slots = sum(isinstance(law, Experiment) or law.method != "exact" for law in family.laws)
        judge = partial(_beside_accepted, procedure, family, settings)
        units.append(Unit(checks, partial(run, checks, judge), slots, family.seconds))
    return units


def _obstacle(f: ProcedureCalls, procedure: Procedure, settings: Settings) -> Broken | None:
    """The first exception, if the first cases of every family bring nothing but exceptions."""
    defaults = {probe.name: next(iter(probe.choices)) for probe in procedure.probes}
    context = Context(stream(0, procedure.id), settings.effort, defaults.__getitem__)
    first = None
    for family in (each for each in procedure.families if isinstance(each, Family)):
        law = family.laws[0]
        with suppress(NotApplicable, TooSlow):
            for case in islice(family.cases(context), 8):
                try:
                    if isinstance(law, Law):
                        law.check(f, **_inputs(law, case))
                    else:
                        law.sample(f, np.random.RandomState(0), case)
                except Broken as broken:
                    if not broken.is_exception:  # a hang or a crash is a finding
                        return None
                    first = first or broken
                if f.has_answered:
                    return None
    return first


def _name_conventions(
    procedure: Procedure, f: ProcedureCalls, checks: Sequence[str]
) -> list[Result]:
    return [ProbedConventions(f, procedure, f.implementation.capabilities).result(checks[0])]


def _beside_accepted(
    procedure: Procedure,
    family: Family | Search,
    settings: Settings,
    f: ProcedureCalls,
    checks: Sequence[str],
) -> list[Result]:
    """A failure goes to an accepted finding only if it behaves as that fault did."""

    @cache
    def is_right_on(then: Settings) -> bool:
        afresh = ProcedureCalls(f.implementation, procedure.signature, then)
        results = _judge_family(procedure, family, then, afresh, checks, lambda result: "")
        return not any(result.verdict in ("fail", "warn") for result in results)

    def was_luck(entry: AcceptedFinding) -> bool:
        assert entry.behaviour
        then = entry.behaviour.model_dump(include={"seed", "effort"})
        return is_right_on(Settings(**then))

    excuse = AcceptedFaults(f.implementation.accepted, was_luck)
    results = _judge_family(procedure, family, settings, f, checks, excuse)
    for index, result in enumerate(results):
        if result.verdict in ("fail", "warn"):
            described = result.behaviour or behaviour.described([result])
            update = {"behaviour": described, "finding": excuse(result) or None}
            results[index] = result.model_copy(update=update)
    return results


def _judge_family(
    procedure: Procedure,
    family: Family | Search,
    settings: Settings,
    f: ProcedureCalls,
    checks: Sequence[str],
    excuse: Callable[[Result], str],
) -> list[Result]:
    conventions = ProbedConventions(f, procedure, f.implementation.capabilities)
    rng = stream(settings.seed, f"{procedure.id}/{family.name}")
    context = Context(rng, settings.effort, conventions.choice)
    if isinstance(family, Search):
        laws, seed = dict(zip(checks, family.laws, strict=True)), context.seed()
        try:
            found = _search(f, laws, partial(family.draw, context), 4 * context.cases, seed)
        except TooSlow as reason:
            return _not_reached(checks, reason)
        return list(found.values())
    try:
        cases = list(family.cases(context))
    except NotApplicable as reason:
        return [Result(id=check, verdict="skip", summary=str(reason)) for check in checks]
    results: list[Result] = []
    for check, law in zip(checks, family.laws, strict=True):
        settled = any(result.verdict == "fail" for result in results)
        try:
            if isinstance(law, Experiment):
                result = run_experiment(f, check, law, cases[0], settings, reuse_only=settled)
            else:
                result = _try_cases(f, check, law, cases, excuse, family.is_impossible)
            if result.method == "Monte Carlo" and result.cause in _EXHAUSTED:
                raise TooSlow(result.summary)
        except PastItsLimit as reason:
            result = Result(id=check, verdict="skip", summary=str(reason))
        except TooSlow as reason:
            results += _not_reached(checks[len(results) :], reason)
            break
        if settled and result.verdict == "inconclusive":
            summary = "Not pursued, since another law has failed on the same calls."
            result = Result(id=check, verdict="skip", summary=summary)
        results.append(result)
    return _share_cause(results, conventions.breach)


def _not_reached(checks: Sequence[str], reason: TooSlow) -> list[Result]:
    """A slow subject is not a wrong one."""
    return [Result(id=id, verdict="skip", summary=str(reason), cause=reason.cause) for id in checks]


def _inputs(law: Law, case: Inputs) -> Inputs:
    parameters = inspect.signature(law.check).parameters
    return {name: case[name] for name in case if name in parameters or "case" in parameters}


def _try(f: ProcedureCalls, check: str, law: Law, case: Inputs) -> Result:
    inputs = _inputs(law, case)
    f.heard = []
    try:
        outcome = law.check(f, **inputs)
    except PastItsLimit as reason:
        outcome = str(reason)
    except Broken as broken:
        return failure(check, broken, inputs, show(inputs, f.signature))
    if isinstance(outcome, str):
        return Result(id=check, verdict="skip", summary=outcome)
    return Result(id=check, verdict="pass", worst_error=outcome)


def _worst(by_verdict: dict[str, Result]) -> Result:
    """A check is skipped only if every case of it was."""
    worst = next(by_verdict[v] for v in ("fail", "warn", "pass", "skip") if v in by_verdict)
    return worst.model_copy(update={"worst_error": None})


def _try_cases(
    f: ProcedureCalls,
    check: str,
    law: Law,
    cases: Sequence[Inputs],
    excuse: Callable[[Result], str],
    is_impossible: bool,
) -> Result:
    """The first failure or, if there is none, the first warning. Accepted ones come last."""
    tried: list[Tried] = []
    for case in cases:
        try:
            result = _try(f, check, law, case)
        except TooSlow:
            if any(each.is_broken for each in tried):
                break
            raise
        result = result.model_copy(update={"method": law.method})
        if is_impossible and result.verdict == "fail":
            result = _as_not_refused(result)
        tried.append(Tried(_inputs(law, case), result, next(iter(f.heard), None)))
        if result.cause in _FATAL:  # too dear to meet again
            break
    broken = [each.result for each in tried if each.is_broken]
    unexcused = [result for result in broken if not excuse(result)]
    shown = unexcused or broken or [each.result for each in tried]
    worst = _worst({result.verdict: result for result in reversed(shown)})
    judged = sum(each.result.verdict != "skip" for each in tried)
    update: dict[str, object] = {"cases": judged and cases[0].get("calls", judged)}
    if broken:
        pinned = behaviour.pins(tried) if law.method == "exact" else []
        update["behaviour"] = behaviour.described(shown, pinned)
    return worst.model_copy(update=update)


def _as_not_refused(result: Result) -> Result:
    """No answer to an impossible request is right, so none is the function's fault alone."""
    diagnosis = "No sound split exists for this request. Raise an error to tell the caller so."
    return result.model_copy(update={"verdict": "warn", "diagnosis": diagnosis})


def _search(
    f: ProcedureCalls,
    laws: dict[str, Law],
    draw_case: Callable[[Draw], Inputs],
    examples: int,
    seed: int,
) -> dict[str, Result]:
    """By check, the simplest failure that Hypothesis finds or, if none, the first warning.

    Laws share one search for as long as they hold, since choosing inputs is most of its cost.
    """
    results: dict[str, dict[str, Result]] = {check: {} for check in laws}
    tried: dict[str, set[str]] = {check: set() for check in laws}

    def trial(digits: Digits) -> float:
        case, errors = draw_case(Draw(digits)), [0.0]
        for check, law in laws.items():
            found = results[check]
            if "fail" in found and found["fail"].cause in _FATAL:  # too dear to shrink
                return BROKEN
            result = _try(f, check, law, case)
            if result.verdict != "skip":
                tried[check].add(repr(case))
            if result.verdict == "fail":
                found["fail"] = result
                return BROKEN
            found.setdefault(result.verdict, result)
            errors.append(result.worst_error or 0.0)
        return max(errors)

    search(trial, examples, seed, shrink=len(laws) == 1)
    if len(laws) > 1 and any("fail" in found for found in results.values()):
        alone = {c: _search(f, {c: law}, draw_case, examples, seed)[c] for c, law in laws.items()}
        # A search of its own may miss what the shared one found.
        return {
            c: r if r.verdict == "fail" else results[c].get("fail", r) for c, r in alone.items()
        }
    return {c: _worst(results[c]).model_copy(update={"searched": len(tried[c])}) for c in laws}


def _share_cause(results: list[Result], breach: Broken | None) -> list[Result]:
    """Statistical failures on one sample have one cause: a broken convention, or the first."""
    failed = [r for r in results if r.verdict == "fail" and r.method == "Monte Carlo"]
    if not failed:
        return results
    cause = breach.cause if breach else failed[0].cause
    diagnosis = breach.diagnosis if breach else failed[0].diagnosis
    shared = {"cause": cause, "diagnosis": diagnosis}
    return [r.model_copy(update=shared) if r in failed else r for r in results]
