"""The check that names an implementation's conventions and holds it to those it declares."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from typing import get_args

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.formula import Formula
from enew.properties.engine.conventions import first_breach, require_known
from enew.properties.metrics import answers, evidence, probes
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Oracle, completed
from enew.properties.records.run import Counterexample, FoundConvention, Result
from enew.properties.records.subject import Capabilities, Precision, Raised

CLAIM = "The implementation follows one accepted definition, and the one that it declares."


def witness(oracle: Oracle, name: str) -> Case:
    """An input on which the choices for this convention give different answers."""
    formula = oracle.formula
    for convention in formula.conventions:
        if convention.name == name:
            usual = probes.witness(formula, convention.witness, **convention.parameters)
            measured = oracle.conventions.variant.witness if convention.measure else None
            # Subjects can be compared only on one input, so the usual one serves where it can.
            if not measured or _shows_a_departure(oracle, usual):
                return usual
            return probes.witness(formula, measured, **convention.parameters)
    if name == "weights":
        return probes.drawn(oracle.column, "fractional-weights", 6)[0]
    if name in probes.INTERFACE_WITNESSES:
        case = probes.INTERFACE_WITNESSES[name]
        return case if oracle.caller.cuts_scores else replace(case, threshold=None)
    values = {
        case: oracle.evaluate(formula.definition, oracle.prepare(case))
        for group in [*probes.telling(formula, weights=False)[::-1], probes.ordinary(formula)]
        for case in group
    }
    undefined = [
        case
        for case, value in values.items()
        if isinstance(value, Undefined) and undefined_name(value.cause) == name
    ]
    # The example must show the answer that it stands beside. A single row may meet a guard first.
    choice = oracle.conventions.choices.get(name)
    showing = [case for case in undefined if oracle.stand_in(oracle.prepare(case)) == choice]
    undefined = showing or undefined
    # Only a value that float32 cannot hold shows the precision.
    inexact = [
        case
        for case, value in values.items()
        if isinstance(value, Fraction) and Fraction(float(value)).denominator > 2**40
    ]
    return min(undefined or inexact or values, key=lambda case: case.rows)


def _shows_a_departure(oracle: Oracle, case: Case) -> bool:
    """The subject is right on it by its own conventions, and has not the formula's own value."""
    case = oracle.prepare(case)
    as_found, own = oracle.judge(case), oracle.evaluate(oracle.formula.definition, case)
    if not (as_found and as_found.holds and oracle.is_defined(case)):
        return False
    by_formula = oracle.against(case, own)
    return isinstance(own, Undefined) or bool(by_formula and not by_formula.holds)


def named(oracle: Oracle, name: str, choice: str) -> FoundConvention:
    case = completed(oracle.caller, witness(oracle, name))
    return FoundConvention(
        name=name,
        choice=choice,
        meaning=_meaning(oracle, name, choice),
        declared=name in declared(oracle),
        witness=evidence.show(oracle.caller, case),
        answer=answers.stored(oracle.ask(case)),
    )


def _meaning(oracle: Oracle, name: str, choice: str) -> str:
    for convention in (each for each in oracle.formula.conventions if each.name == name):
        return convention.meaning(choice)
    for cause in (c for c in oracle.conventions.undefined if undefined_name(c) == name):
        does = "it raises an error" if choice == "raises" else f"it returns {choice}"
        return f"{does} where undefined ({cause})"
    return {
        "precision": f"it computes in {choice}",
        "weights": f"weights are stored as {choice}",
        "at-threshold": f"a score equal to the threshold is {choice}",
        "outside-0-1": "scores outside [0, 1] are "
        + ("put through a sigmoid" if choice == "sigmoid" else "taken as given"),
        "layout": f"the curve is returned as {choice}",
    }.get(name, "")


def declared(oracle: Oracle) -> dict[str, str]:
    precision = (
        {"precision": oracle.capabilities.precision} if oracle.capabilities.precision else {}
    )
    return precision | oracle.capabilities.conventions


def require_known_conventions(formula: Formula, capabilities: Capabilities) -> None:
    known: dict[str, Collection[str] | None] = {
        "precision": get_args(Precision),
        "weights": ("float32",),
        **probes.INTERFACE,
    }
    known |= {each.name: None if each.measure else each.choices for each in formula.conventions}
    if capabilities.conventions.keys() - known.keys():
        known |= dict.fromkeys(map(undefined_name, probes.undefined_causes(formula)))
    require_known(capabilities, known)


def out_of_reach(oracle: Oracle) -> str:
    """Why nothing can be judged, if no everyday input gets as far as a comparison."""
    everyday = list(map(oracle.prepare, probes.ordinary(oracle.formula)))
    everyday = list(filter(oracle.is_in_its_domain, everyday))
    if not everyday:
        domain = " and ".join(oracle.capabilities.domain)
        return f"enew has no everyday input within the declared domain, {domain}"
    if raised := _always_raises(oracle, everyday):
        return f"no call succeeds: it {raised}" + (f" ({raised.where})" if raised.where else "")
    if oracle.method != "exact" and not any(map(oracle.is_defined, everyday)):
        return f"no everyday input has a value: {oracle.why_nothing_was_judged()}"
    return ""


def _always_raises(oracle: Oracle, cases: list[Case]) -> Raised | None:
    for case in cases:
        raised = oracle.ask(case).raised
        if not raised or (raised.fatal and not oracle.capabilities.adapted):
            return None
        if raised.fatal:  # too dear to meet on every probe
            break
    return raised


def check(oracle: Oracle, id: str) -> Result:
    if problem := out_of_reach(oracle):
        return Result(id=id, verdict="error", summary=problem)
    if "laws-only" in oracle.formula.traits:
        return Result(id=id, verdict="skip", summary="the formula has no reference to compare with")
    choices, promised = oracle.conventions.choices, declared(oracle)
    result = Result(
        id=id,
        verdict="pass",
        method=oracle.method,
        cases=len(probe_cases(oracle.calls)),
        conventions=[named(oracle, name, choice) for name, choice in choices.items()],
    )
    variant = oracle.conventions.variant
    if breach := first_breach(promised, result.conventions):
        return _broken(oracle, result, "fail", breach.name, breach.summary, breach.promised)
    unusual = list(oracle.formula.departures(variant))
    if variant.standing != "accepted":
        name, why = variant.objection or (unusual[-1], "Its value is then not the formula's own.")
        if name not in promised:
            summary = f"{_in_words(oracle, name)}. {why}"
            verdict = "warn" if variant.standing == "approximate" else "fail"
            return _broken(oracle, result, verdict, name, summary, oracle.formula.choices[name])
    if variant.caution and unusual[0] not in promised:
        name = unusual[0]
        summary = f"{_in_words(oracle, name)}. {variant.caution}"
        return _broken(oracle, result, "warn", name, summary, oracle.formula.choices[name])
    return result


def _in_words(oracle: Oracle, name: str) -> str:
    choice = oracle.conventions.choices[name]
    meaning = _meaning(oracle, name, choice)
    return f"It behaves as {name} = {choice}" + (f": {meaning}" if meaning else "")


def _broken(
    oracle: Oracle, result: Result, verdict: str, name: str, summary: str, right: str
) -> Result:
    convention = named(oracle, name, right)
    case = oracle.prepare(witness(oracle, name))
    counterexample = Counterexample(
        inputs=case.as_data(oracle.caller.output_name),
        shown=convention.witness,
        got=convention.answer,
        expected={"convention": name},
        exact=f"the value under {name} = {right}",
    )
    update = {
        "verdict": verdict,
        "summary": summary,
        "cause": f"convention-{name}",
        "diagnosis": f"If that is meant, declare {name} = {oracle.conventions.choices.get(name)}.",
        "counterexample": counterexample,
    }
    return result.model_copy(update=update)
