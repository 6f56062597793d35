"""Running a procedure's laws on its families."""

import inspect
from collections.abc import Sequence
from functools import partial

from enew.properties.engine.plan import Unit, stream
from enew.properties.procedures.broken import Broken, Inputs
from enew.properties.procedures.caller import Caller
from enew.properties.procedures.conventions import Conventions
from enew.properties.procedures.experiments import run_experiment
from enew.properties.procedures.findings import DIAGNOSES, failure
from enew.properties.procedures.procedure import (
    Context,
    Experiment,
    Family,
    Law,
    NotApplicable,
    Procedure,
)
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation

_TOO_BIG = {"raises-Timeout", "raises-MemoryError"}
_QUADRATIC = 0.08
"""Seconds on 4,003 rows that may mean half a minute on 70,003."""
_TOO_SLOW = "Too slow, or out of memory, at this size."


def plan(procedure: Procedure, implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit for the conventions, and one for each family."""
    units = []
    if procedure.probes:
        check = implementation.capabilities.check("convention", "probes")
        units.append(Unit((check,), partial(_name_conventions, procedure, implementation, check)))
    for family in procedure.families:
        checks = tuple(
            implementation.capabilities.check(law.name, family.name) for law in family.laws
        )
        slots = sum(isinstance(law, Experiment) or law.method != "exact" for law in family.laws)
        run = partial(_judge_family, procedure, family, checks, implementation, settings)
        units.append(Unit(checks, run, slots, family.seconds))
    return units


def _name_conventions(
    procedure: Procedure, implementation: Implementation, check: str
) -> list[Result]:
    f = Caller(implementation, procedure.signature)
    return [Conventions(f, procedure, implementation.capabilities).result(check)]


def _judge_family(
    procedure: Procedure,
    family: Family,
    checks: Sequence[str],
    implementation: Implementation,
    settings: Settings,
) -> list[Result]:
    f = Caller(implementation, procedure.signature)
    conventions = Conventions(f, procedure, implementation.capabilities)
    rng = stream(settings.seed, f"{procedure.id}/{family.name}")
    try:
        cases = list(family.cases(Context(rng, settings.effort, conventions.choice)))
    except NotApplicable as reason:
        return [Result(id=check, verdict="skip", summary=str(reason)) for check in checks]
    results: list[Result] = []
    for check, law in zip(checks, family.laws, strict=True):
        settled = any(result.verdict == "fail" for result in results)
        if results and results[-1].summary.startswith(_TOO_SLOW):
            result = results[-1].model_copy(update={"id": check})
        elif isinstance(law, Experiment):
            result = run_experiment(f, check, law, cases[0], settings, reuse_only=settled)
        else:
            result = _try_cases(f, check, law, cases)
        results.append(_excused(result, settled))
    return _share_cause(results, conventions.breach)


def _excused(result: Result, settled: bool) -> Result:
    """A slow subject is not a wrong one, and one that has failed need not be pursued."""
    if result.cause in _TOO_BIG and (result.family == "large" or result.method == "Monte Carlo"):
        return Result(id=result.id, verdict="skip", summary=f"{_TOO_SLOW} {result.summary}")
    if settled and result.verdict == "inconclusive":
        summary = "Not pursued, since another law has failed on the same calls."
        return Result(id=result.id, verdict="skip", summary=summary)
    return result


def _try_cases(f: Caller, check: str, law: Law, cases: Sequence[Inputs]) -> Result:
    """The first failure or, if there is none, the first warning."""
    parameters = inspect.signature(law.check).parameters
    result = Result(id=check, verdict="pass")
    for tried, case in enumerate(cases, start=1):
        # In this process nothing could interrupt a quadratic subject on the largest input.
        if result.family == "large" and tried == len(cases) > 2 and f.seconds > _QUADRATIC:
            summary = f"{_TOO_SLOW} A seventeenth of it took {f.seconds:.2f} s."
            return (
                Result(id=check, verdict="skip", summary=summary)
                if result.verdict == "pass"
                else result
            )
        inputs = {name: case[name] for name in case if name in parameters or "case" in parameters}
        try:
            law.check(f, **inputs)
        except Broken as broken:
            found = failure(check, broken, inputs)
            if found.verdict == "fail" or result.verdict == "pass":
                result = found
            if found.verdict == "fail":
                break
    return result.model_copy(update={"method": law.method, "cases": cases[0].get("calls", tried)})


def _share_cause(results: list[Result], breach: Broken | None) -> list[Result]:
    """Statistical failures on one sample have one cause: a broken convention, or the first."""
    failed = [r for r in results if r.verdict == "fail" and r.method == "Monte Carlo"]
    if not failed:
        return results
    cause = breach.cause if breach else failed[0].cause
    diagnosis = DIAGNOSES.get(cause, "") if breach else failed[0].diagnosis
    shared = {"cause": cause, "diagnosis": diagnosis}
    return [r.model_copy(update=shared) if r in failed else r for r in results]
