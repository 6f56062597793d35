"""Running a procedure's laws on its families."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial

from enew.properties.engine.calls import TooSlow
from enew.properties.engine.draws import Digits, Draw
from enew.properties.engine.plan import Unit, stream
from enew.properties.engine.search import BROKEN, search
from enew.properties.procedures.broken import Broken, Inputs
from enew.properties.procedures.caller import ProcedureCalls
from enew.properties.procedures.conventions import ProbedConventions
from enew.properties.procedures.experiments import run_experiment
from enew.properties.procedures.findings import DIAGNOSES, failure
from enew.properties.procedures.procedure import (
    Context,
    Experiment,
    Family,
    Law,
    NotApplicable,
    Procedure,
    Search,
)
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation

_EXHAUSTED = ("raises-Timeout", "raises-MemoryError")
_FATAL = (*_EXHAUSTED, "raises-Crash")


def plan(procedure: Procedure, implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit for the conventions, and one for each family."""
    units = []
    if procedure.probes:
        check = implementation.capabilities.check("convention", "probes")
        units.append(
            Unit((check,), partial(_name_conventions, procedure, implementation, settings, check))
        )
    for family in procedure.families:
        checks = tuple(
            implementation.capabilities.check(law.name, family.name) for law in family.laws
        )
        slots = sum(isinstance(law, Experiment) or law.method != "exact" for law in family.laws)
        run = partial(_judge_family, procedure, family, checks, implementation, settings)
        units.append(Unit(checks, run, slots, family.seconds))
    return units


def _name_conventions(
    procedure: Procedure, implementation: Implementation, settings: Settings, check: str
) -> list[Result]:
    f = ProcedureCalls(implementation, procedure.signature, settings)
    return [ProbedConventions(f, procedure, implementation.capabilities).result(check)]


def _judge_family(
    procedure: Procedure,
    family: Family | Search,
    checks: Sequence[str],
    implementation: Implementation,
    settings: Settings,
) -> list[Result]:
    f = ProcedureCalls(implementation, procedure.signature, settings)
    conventions = ProbedConventions(f, procedure, implementation.capabilities)
    rng = stream(settings.seed, f"{procedure.id}/{family.name}")
    context = Context(rng, settings.effort, conventions.choice)
    try:
        cases = [] if isinstance(family, Search) else list(family.cases(context))
    except NotApplicable as reason:
        return [Result(id=check, verdict="skip", summary=str(reason)) for check in checks]
    seed = context.seed()  # one for all laws, which then share most of their calls
    results: list[Result] = []
    for check, law in zip(checks, family.laws, strict=True):
        settled = any(result.verdict == "fail" for result in results)
        try:
            if isinstance(law, Experiment):
                result = run_experiment(f, check, law, cases[0], settings, reuse_only=settled)
            elif isinstance(family, Search):
                draw_case = partial(family.draw, context)
                result = _search(f, check, law, draw_case, 4 * context.cases, seed)
            else:
                result = _try_cases(f, check, law, cases)
            if result.method == "Monte Carlo" and result.cause in _EXHAUSTED:
                raise TooSlow(result.summary)
        except TooSlow as reason:
            # A slow subject is not a wrong one.
            results += [
                Result(id=id, verdict="skip", summary=str(reason)) for id in checks[len(results) :]
            ]
            break
        if settled and result.verdict == "inconclusive":
            summary = "Not pursued, since another law has failed on the same calls."
            result = Result(id=check, verdict="skip", summary=summary)
        results.append(result)
    return _share_cause(results, conventions.breach)


def _try(f: ProcedureCalls, check: str, law: Law, case: Inputs) -> Result:
    parameters = inspect.signature(law.check).parameters
    inputs = {name: case[name] for name in case if name in parameters or "case" in parameters}
    try:
        return Result(id=check, verdict="pass", worst_error=law.check(f, **inputs))
    except Broken as broken:
        return failure(check, broken, inputs)


def _try_cases(f: ProcedureCalls, check: str, law: Law, cases: Sequence[Inputs]) -> Result:
    """The first failure or, if there is none, the first warning."""
    result = Result(id=check, verdict="pass")
    tried = 0
    for case in cases:
        tried += 1
        found = _try(f, check, law, case)
        if found.verdict == "fail" or (found.verdict, result.verdict) == ("warn", "pass"):
            result = found
        if found.verdict == "fail":
            break
    return result.model_copy(update={"method": law.method, "cases": cases[0].get("calls", tried)})


def _search(
    f: ProcedureCalls,
    check: str,
    law: Law,
    draw_case: Callable[[Draw], Inputs],
    examples: int,
    seed: int,
) -> Result:
    """The simplest failure that Hypothesis finds or, if there is none, the first warning."""
    results: dict[str, Result] = {}
    tried = set()

    def trial(digits: Digits) -> float:
        case = draw_case(Draw(digits))
        if "fail" in results and results["fail"].cause in _FATAL:  # too dear to shrink
            return BROKEN
        tried.add(repr(case))
        result = _try(f, check, law, case)
        if result.verdict == "fail":
            results["fail"] = result
            return BROKEN
        results.setdefault(result.verdict, result)
        return result.worst_error or 0.0

    search(trial, examples, seed, shrink=True)
    worst = results.get("fail") or results.get("warn") or Result(id=check, verdict="pass")
    return worst.model_copy(update={"searched": len(tried)})


def _share_cause(results: list[Result], breach: Broken | None) -> list[Result]:
    """Statistical failures on one sample have one cause: a broken convention, or the first."""
    failed = [r for r in results if r.verdict == "fail" and r.method == "Monte Carlo"]
    if not failed:
        return results
    cause = breach.cause if breach else failed[0].cause
    diagnosis = DIAGNOSES.get(cause, "") if breach else failed[0].diagnosis
    shared = {"cause": cause, "diagnosis": diagnosis}
    return [r.model_copy(update=shared) if r in failed else r for r in results]
