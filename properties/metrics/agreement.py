"""Holds the forms of one formula in a subject, such as a function and a class, to each other.

Each form is judged by the definition on its own, under the conventions that it is found to follow.
So two right forms can still give two values, and people who switch between them get another number.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from enew.estimators.spec.exact import ExactCurve, Undefined
from enew.properties.engine.law import Broken, Evidence, NotApplicable, law
from enew.properties.metrics import answers, convention_check, evidence, probes
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.judgement import SLIGHT
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.scripts import with_script
from enew.properties.records.run import Counterexample

_OF_ROUNDING = ("precision", "weights")
_NO_VALUE = {"NaN", "raises"}
"""Both say that there is no value, so neither misleads."""
_ONLY_LAWS_TOLERANCE = 1e-4
"""Of the value. With no reference, float32 in either form cannot be ruled out."""


class Forms(NamedTuple):
    own: Oracle
    first: Oracle


@law()
def forms_agree(forms: Forms) -> Evidence:
    """Every form of a formula in one subject gives the same answers, in its conventions too."""
    for oracle in forms:
        convention_check.require_within_reach(oracle)
    cases = list(_shared_cases(forms))
    if not cases:
        raise NotApplicable("the two forms take no input in common")
    differences = filter(None, (_difference(forms, case) for case in cases))
    if broken := min(differences, key=lambda each: each.warns, default=None):
        broken.evidence.cases = len(cases)
        raise broken
    return Evidence(cases=len(cases))


def _shared_cases(forms: Forms) -> Iterator[Case]:
    """The probes that both get with the same parameters, the shortest first."""
    formula = forms.own.formula
    cases = probe_cases(forms.own.calls)
    if "laws-only" in formula.traits:  # no definition holds them together on the other families
        cases += probes.of_every_family(formula)
    for case in sorted(cases, key=lambda each: len(each.cells)):
        shared = forms.first.prepare(forms.own.prepare(case))
        is_taken = all(
            each.prepare(shared) == shared and each.is_in_its_domain(shared) for each in forms
        )
        if is_taken and (shared.threshold is None or forms.first.caller.cuts_scores):
            yield shared


def _difference(forms: Forms, case: Case) -> Broken | None:
    if forms.own.method == "laws only":
        return _disagreeing(forms, case, "") if _answers_differ(forms, case) else None
    judgements = [oracle.judge(case) for oracle in forms]
    # A wrong answer has a finding of its own.
    if not all(each and each.holds and not each.accepted for each in judgements):
        return None
    values = [oracle.exact(case) for oracle in forms]
    if any(isinstance(value, ExactCurve) for value in values):
        return None  # a curve may be listed in several ways
    own, first = (oracle.conventions.choices for oracle in forms)
    undefined = [v for v in values if isinstance(v, Undefined) and v.otherwise is None]
    names = [name for name in own if own[name] != first.get(name) and not name.startswith("if-")]
    names = [name for name in names if name not in _OF_ROUNDING]
    # Where only one has no value, a difference in their definitions may be the reason.
    if len(undefined) == len(values) or not names:
        names = [undefined_name(value.cause) for value in undefined]
    is_declared = any(name in oracle.capabilities.conventions for name in names for oracle in forms)
    if not names or is_declared or not _answers_differ(forms, case):
        return None
    broken = _disagreeing(forms, case, names[0])
    stand_ins = {oracle.stand_in(case) for oracle in forms}
    return broken.as_warning() if stand_ins <= _NO_VALUE else broken


def _answers_differ(forms: Forms, case: Case) -> bool:
    own, first = (oracle.ask(case) for oracle in forms)
    if own.raised or first.raised:
        return forms.own.method != "laws only" and not (own.raised and first.raised)
    got, other = answers.floats(own.value), answers.floats(first.value)
    if got is None or other is None or got.size != other.size:
        return False
    share = _ONLY_LAWS_TOLERANCE if forms.own.method == "laws only" else SLIGHT
    return not np.allclose(got.ravel(), other.ravel(), share, share, equal_nan=True)


def _disagreeing(forms: Forms, case: Case, convention: str) -> Broken:
    own, first = forms
    got, other = (answers.stored(oracle.ask(case)) for oracle in forms)
    name = first.capabilities.call or first.capabilities.key
    summary, advice = (
        f"It disagrees with {name}, another form of the same formula.",
        "Make them agree.",
    )
    if convention:
        mine, theirs = (oracle.conventions.choices.get(convention, "a value") for oracle in forms)
        summary += f" It follows {convention} = {mine}, and the other {theirs}."
        advice = "Make them agree or, if the difference is meant, accept this finding."
    example = Counterexample(
        inputs=own.caller.stored(case),
        shown=evidence.show(own.caller, case),
        got=got,
        expected={"convention": convention},
        exact=f"{other}, as {name} gives",
    )
    seen = Evidence(counterexample=with_script(own.caller, example))
    return Broken("forms-disagree", summary, got, other).explained(advice).having(seen)
