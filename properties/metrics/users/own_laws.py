"""Runs a law that a user wrote, and puts its questions to the implementation."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.formula import Formula
from enew.properties.engine.law import Evidence, Law, NotApplicable
from enew.properties.metrics import answers
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.family import MetricFamily
from enew.properties.metrics.judgement import Judgement, Requirement
from enew.properties.metrics.laws.scope import on_base_domain
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.wrong_answers import require
from enew.properties.records.base import as_data
from enew.properties.records.errors import UsageError
from enew.properties.records.subject import Answer, Capabilities, Step

_MOST_CALLS = 200


def as_law(id: str, claim: str) -> Law:
    return Law(id, claim, partial(_holds, id, claim), applies=_on_small_inputs)


def _on_small_inputs(formula: Formula, capabilities: Capabilities, family: MetricFamily) -> bool:
    return on_base_domain(family) and "large" not in family.tags and family.needs != "threshold"


def _holds(id: str, claim: str, oracle: Oracle, case: Case) -> Evidence:
    """The law runs elsewhere. It is started again for each call, with the answers so far."""
    law = oracle.calls.implementation.users_code[id]
    if "sample_weight" not in law.capabilities.takes:
        case = replace(case, weights=None)
    if case.threshold is not None or not oracle.is_defined(case):
        raise NotApplicable
    arguments = Caller(oracle.formula, law.capabilities).arguments(case)
    known: list[Any] = []
    while len(known) <= _MOST_CALLS:
        outcome = law.call({**arguments, "answers": known})
        if outcome.raised or "ask" not in outcome.value:
            break
        answer = _ask(oracle, case, outcome.value["ask"])
        value = None if answer.raised else answers.floats(answer.value)
        if value is None or np.isnan(value).any():
            raise NotApplicable  # the law has made an input on which the metric has no value
        known.append([outcome.value["digest"], value if value.ndim else float(value)])
    else:
        raise UsageError(f"your law {id} calls the function over {_MOST_CALLS} times on one input")
    raised = outcome.raised
    if raised and raised.type != "AssertionError":
        raise UsageError(f"your law {id} {raised} ({raised.where})")
    judgement = Judgement("pass", case, Undefined(claim))
    if not raised and outcome.value["holds"]:
        return require(oracle, judgement if known else None)
    said = f"{raised.where}. {raised.message}".removesuffix(". ") if raised else "it returns False"
    got = as_data([value for _, value in known])
    asked = Requirement(f"answers that obey {id}", {"law": id}, got)
    note = f"{claim} ({said})"
    return require(oracle, replace(judgement, verdict="fail", note=note, requirement=asked))


def _ask(oracle: Oracle, case: Case, asked: dict[str, Any]) -> Answer:
    caller = oracle.caller
    declared = zip(caller.inputs, oracle.formula.domain.inputs, strict=True)
    columns = {as_called.name: asked.pop(each.name) for as_called, each in declared}
    columns |= {name: np.asarray(columns[name]).tolist() for name in caller.texts}
    if caller.cuts_scores:
        columns["y_score"] = 0.25 + columns["y_score"] / 2
    weights = {"sample_weight": asked.pop("sample_weight")} if "sample_weight" in asked else {}
    if weights and "sample_weight" not in caller.capabilities.takes:
        return Answer()
    options = caller.options(case) | asked
    if not caller.capabilities.methods:
        return oracle.calls.called(columns | options | weights)
    steps = [Step("update", arguments=columns | weights), Step("compute")]
    return oracle.calls.streamed(options, steps)
