"""The check that names an implementation's conventions and holds it to those it declares."""

from dataclasses import replace
from fractions import Fraction

from enew.estimators.spec.exact import Undefined
from enew.properties.metrics import answers, evidence, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.reading import undefined_name
from enew.properties.records.run import Convention, Counterexample, Result
from enew.properties.records.subject import Raised

CLAIM = "The implementation follows one accepted definition, and the one that it declares."
_WIRING = ("ImportError", "ModuleNotFoundError", "NotImplementedError")


def witness(trial: Oracle, name: str) -> Case:
    """An input on which the choices for this convention give different answers."""
    formula = trial.formula
    if name in formula.witnesses:
        return probes.witness(formula.witnesses[name])
    if name in probes.HABIT_WITNESSES:
        case = probes.HABIT_WITNESSES[name]
        return case if trial.dialogue.caller.cuts_scores else replace(case, threshold=None)
    values = {
        case: trial.evaluate(formula.definition, trial.prepare(case))
        for group in [*probes.telling(formula, weights=False)[::-1], probes.ordinary(formula)]
        for case in group
    }
    undefined = [
        case
        for case, value in values.items()
        if isinstance(value, Undefined) and undefined_name(value.cause) == name
    ]
    # Only a value that float32 cannot hold shows the precision.
    inexact = [
        case
        for case, value in values.items()
        if isinstance(value, Fraction) and Fraction(float(value)).denominator > 2**40
    ]
    return min(undefined or inexact or values, key=lambda case: case.rows)


def named(trial: Oracle, name: str, choice: str) -> Convention:
    case = witness(trial, name)
    case = replace(case, beta=trial.prepare(case).beta)
    return Convention(
        name=name,
        choice=choice,
        declared=name in declared(trial),
        witness=evidence.show(trial.dialogue.caller, case),
        answer=answers.stored(trial.ask(case)),
    )


def declared(trial: Oracle) -> dict[str, str]:
    precision = {"precision": trial.capabilities.precision} if trial.capabilities.precision else {}
    return precision | trial.capabilities.conventions


def out_of_reach(trial: Oracle) -> Raised | None:
    """The exception, if every everyday input raises one that points at the call, not the sums."""
    for case in probes.ordinary(trial.formula):
        raised = trial.ask(trial.prepare(case)).raised
        if not raised or not (
            raised.refusal or raised.type in _WIRING or trial.capabilities.adapted
        ):
            return None
        if raised.fatal:  # too dear to meet on every probe
            break
    return raised


def check(trial: Oracle, id: str) -> Result:
    if raised := out_of_reach(trial):
        return Result(id=id, verdict="error", summary=f"no call succeeds: it {raised}")
    choices, promised = trial.reading.choices, declared(trial)
    result = Result(
        id=id,
        verdict="pass",
        cases=len(probe_cases(trial.dialogue)),
        conventions=[named(trial, name, choice) for name, choice in choices.items()],
    )
    variant = trial.reading.variant
    for name, promise in promised.items():
        if name not in choices and not name.startswith("if-"):
            summary = f"it declares the unknown convention {name!r}; known: {', '.join(choices)}"
            return result.model_copy(update={"verdict": "error", "summary": summary})
        if choices.get(name) != promise:
            found = choices.get(name, "no convention")
            summary = f"it declares {name} = {promise}, but behaves as {found}"
            return _broken(trial, result, "fail", name, summary, promise)
    unusual = [k for k, v in variant.choices.items() if v != trial.formula.choices.get(k)]
    if variant.standing != "accepted" and not set(unusual[-1:]) <= set(promised):
        name = unusual[-1]
        summary = f"it behaves as {name} = {choices[name]}, which is not the formula's own value"
        verdict = "warn" if variant.standing == "approximate" else "fail"
        return _broken(trial, result, verdict, name, summary, trial.formula.choices[name])
    return result


def _broken(
    trial: Oracle, result: Result, verdict: str, name: str, summary: str, right: str
) -> Result:
    convention = named(trial, name, right)
    case = trial.prepare(witness(trial, name))
    counterexample = Counterexample(
        inputs=case.as_data(trial.dialogue.caller.output_name),
        shown=convention.witness,
        got=convention.answer,
        expected={"convention": name},
        exact=f"the value under {name} = {right}",
    )
    update = {
        "verdict": verdict,
        "summary": summary,
        "cause": f"convention-{name}",
        "diagnosis": f"If that is meant, declare {name} = {trial.reading.choices.get(name)}.",
        "counterexample": counterexample,
    }
    return result.model_copy(update=update)
