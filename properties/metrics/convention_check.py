"""The check that names an implementation's conventions and holds it to those it declares."""

import re
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import get_args

from enew.estimators.spec.exact import Exact, Undefined
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.conventions import first_breach, how_to_declare, require_known
from enew.properties.engine.law import Broken, CannotRun, Evidence, NotApplicable, law
from enew.properties.metrics import answers, evidence, probes
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import deciding_cases
from enew.properties.metrics.oracle import Oracle, completed
from enew.properties.metrics.scripts import with_script
from enew.properties.records.run import Counterexample, FoundConvention, InputKind
from enew.properties.records.subject import Capabilities, Precision, Raised


def witness(oracle: Oracle, name: str) -> Case:
    """An input on which the choices for this convention give different answers."""
    formula = oracle.formula
    for each in formula.conventions:
        if each.name == name:
            usual = probes.witness(formula, each.witness, **each.parameters)
            measured = oracle.conventions.variant.witness if each.measure else None
            # Subjects can be compared only on one input, so the usual one serves where it can.
            if not measured or _shows_a_departure(oracle, usual):
                return usual
            return probes.witness(formula, measured, **each.parameters)
    if name == "weights":
        return probes.drawn(oracle.formula, "fractional-weights", 6)[0]
    if name in probes.INTERFACE_WITNESSES:
        case = probes.INTERFACE_WITNESSES[name]
        return case if oracle.caller.cuts_scores else replace(case, threshold=None)
    groups = [*probes.telling(formula, weights=False)[::-1], probes.ordinary(formula)]
    shortest_first = sorted(chain(*groups), key=lambda case: case.rows)
    undefined = [] if name == "precision" else _undefined_for(oracle, name, shortest_first)
    # The example must show the answer that it stands beside. A single row may meet a guard first.
    choice = oracle.conventions.choices.get(name)
    showing = (case for case in undefined if oracle.stand_in(oracle.prepare(case)) == choice)
    inexact = (case for case in shortest_first if _shows_the_precision(oracle, case))
    return next(chain(showing, undefined, inexact, shortest_first))


@kept_with_its_argument
def _own_value(oracle: Oracle, case: Case) -> Exact | None:
    return oracle.evaluate(oracle.formula.definition, oracle.prepare(case))


def _undefined_for(oracle: Oracle, name: str, cases: list[Case]) -> list[Case]:
    """Those on which the formula is undefined for the cause that this convention is about."""
    values = ((case, _own_value(oracle, case)) for case in cases)
    return [
        case
        for case, value in values
        if isinstance(value, Undefined) and undefined_name(value.cause) == name
    ]


def _shows_the_precision(oracle: Oracle, case: Case) -> bool:
    """Only a value that float32 cannot hold does."""
    value = _own_value(oracle, case)
    return isinstance(value, Fraction) and Fraction(float(value)).denominator > 2**40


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
    for each in oracle.formula.conventions:
        if each.name == name:
            return each.meaning(choice)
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


def require_within_reach(oracle: Oracle) -> None:
    """Nothing can be judged unless some everyday input gets as far as a comparison."""
    everyday = list(map(oracle.prepare, probes.ordinary(oracle.formula)))
    everyday = list(filter(oracle.is_in_its_domain, everyday))
    if not everyday:
        domain = " and ".join(oracle.capabilities.domain)
        raise CannotRun(f"enew has no ordinary input within the declared domain, {domain}")
    if raised := _always_raises(oracle, everyday):
        place = f" ({raised.where})" if raised.where else ""
        raise CannotRun(f"no call succeeds: it {raised}{place}")
    if oracle.method != "exact" and not any(map(oracle.is_defined, everyday)):
        raise CannotRun(f"no ordinary input has a value: {oracle.why_it_has_no_value(everyday[0])}")


def _always_raises(oracle: Oracle, cases: list[Case]) -> Raised | None:
    for case in cases:
        raised = oracle.ask(case).raised
        if not raised or (raised.fatal and not oracle.capabilities.adapted):
            return None
        if raised.fatal:  # too dear to meet on every probe
            break
    return raised


@law()
def convention(oracle: Oracle) -> Evidence:
    """The implementation follows one accepted definition, and the one that it declares."""
    require_within_reach(oracle)
    if "laws-only" in oracle.formula.traits:
        raise NotApplicable("Conventions, because the formula has no reference to compare with.")
    variant, promised = oracle.conventions.variant, declared(oracle)
    found = [named(oracle, name, choice) for name, choice in oracle.conventions.choices.items()]
    seen = Evidence(cases=len(deciding_cases(oracle.calls)), conventions=found)
    if breach := first_breach(promised, found):
        raise _broken(oracle, seen, breach.name, breach.summary, breach.promised)
    unusual = list(oracle.formula.departures(variant))
    if variant.standing != "accepted":
        name, why = variant.objection or (unusual[-1], "So the value is not the formula's own.")
        if name not in promised:
            summary = f"{_in_words(oracle, name)}{why}"
            broken = _broken(oracle, seen, name, summary, oracle.formula.choices[name])
            raise broken.as_warning() if variant.standing == "approximate" else broken
    if variant.caution and unusual[0] not in promised:
        name = unusual[0]
        summary = f"{_in_words(oracle, name)}{variant.caution}"
        raise _broken(oracle, seen, name, summary, oracle.formula.choices[name]).as_warning()
    return seen


def _in_words(oracle: Oracle, name: str) -> str:
    """A sentence with a space after it, or nothing for a choice that has no words of its own."""
    meaning = _meaning(oracle, name, oracle.conventions.choices[name])
    meaning = re.sub(r"^it\b", "the function", meaning)
    return f"{meaning[0].upper()}{meaning[1:]}. " if meaning else ""


def _broken(oracle: Oracle, seen: Evidence, name: str, summary: str, right: str) -> Broken:
    due, choice = named(oracle, name, right), oracle.conventions.choices.get(name, "")
    example = Counterexample(
        inputs=oracle.caller.stored(oracle.prepare(witness(oracle, name))),
        shown=due.witness,
        got=due.answer,
        expected={"convention": name},
        exact=f"the value under {name} = {right}",
    )
    seen.counterexample = with_script(oracle.caller, example)
    broken = Broken(f"convention-{name}", summary, due.answer, right).having(seen)
    broken.reach, broken.brief = _reach_of(oracle, name), _meaning(oracle, name, choice)
    return broken.explained(how_to_declare(oracle.formula.id, name, choice))


def _reach_of(oracle: Oracle, name: str) -> InputKind:
    """Whether the subject's definition parts from the formula on ordinary data already."""
    formula = oracle.formula
    for case in map(oracle.prepare, probes.ordinary(formula)):
        as_the_formula = oracle.against(case, oracle.evaluate(formula.definition, case))
        if name in formula.choices and as_the_formula and not as_the_formula.holds:
            return "ordinary"
    return "edge" if name.startswith("if-") else "realistic"
