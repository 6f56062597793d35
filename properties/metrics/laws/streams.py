"""Laws for metrics that take their rows batch by batch."""

from contextlib import suppress
from dataclasses import replace

from enew.estimators.spec.exact import Undefined
from enew.properties.engine.law import Evidence, NotApplicable, law
from enew.properties.metrics import probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.laws.scope import (
    Scope,
    on_base_domain,
)
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.wrong_answers import require

_MOST_SINGLE_ROWS = 16
_MOST_ROWS = 140_000
_OF_SIZES = ("every-size", "many-rows")
_AFTER_MANY_BATCHES = {"reset": "reset-after-rows", "merge": "merge-of-rows"}
_PLAINEST_USE = {
    "update": "uneven",
    "compute": "compute-between",
    "reset": "reset",
    "merge": "merge",
}


def _fed(oracle: Oracle, case: Case, *feeds: str, after: str | None = None) -> Evidence:
    """Judge the feeds only where a simpler one is right, so that a failure has one cause."""
    simpler = oracle.judge(replace(case, feed=after)) if case.rows <= _MOST_ROWS else None
    if not simpler or not simpler.holds or isinstance(simpler.expected, Undefined):
        raise NotApplicable
    return require(oracle, *(oracle.judge(replace(case, feed=feed)) for feed in feeds))


def _is_right_in_its_plainest_use(oracle: Oracle, method: str) -> bool:
    everyday = map(oracle.prepare, probes.ordinary(oracle.formula)[:6])
    judged = (oracle.judge(replace(case, feed=_PLAINEST_USE[method])) for case in everyday)
    return all(judgement.holds for judgement in judged if judgement)


def _has(method: str) -> Scope:
    return lambda formula, capabilities, family: (
        method in capabilities.methods and ("everyday" in family.tags or family.id in _OF_SIZES)
    )


@law(
    applies=lambda formula, capabilities, family: capabilities.methods and on_base_domain(family),
    costly=True,
)
def batches(oracle: Oracle, case: Case) -> Evidence:
    """Any split into batches gives the value of the whole data."""
    feeds = ["uneven", "rows"] if case.rows <= _MOST_SINGLE_ROWS else ["uneven"]
    return _fed(oracle, case, *feeds)


@law(applies=lambda formula, capabilities, family: family.id == "many-updates")
def many_batches(oracle: Oracle, case: Case) -> Evidence:
    """The first of a thousand batches counts as much as the last, and is reset or merged alike."""
    held = _fed(oracle, case, "rows")
    for method, feed in _AFTER_MANY_BATCHES.items():
        is_due = (
            method in oracle.capabilities.methods
            and oracle.capabilities.why_excluded(method, "ordinary") is None
        )
        # A method that fails its own law would fail here again, under another name.
        if is_due and _is_right_in_its_plainest_use(oracle, method):
            with suppress(NotApplicable):
                _fed(oracle, case, feed, after="rows")
    return held


@law(applies=_has("update"), costly=True)
def own_state(oracle: Oracle, case: Case) -> Evidence:
    """The rows that it was given stay its own, whatever the caller or another instance does."""
    of_the_caller = ["reused-arrays"] if oracle.calls.implementation.native else []
    return _fed(oracle, case, *of_the_caller, "beside-another", after="uneven")


@law(applies=_has("compute"), costly=True)
def repeatable(oracle: Oracle, case: Case) -> Evidence:
    """compute() changes nothing: it can be called between batches, and twice."""
    return _fed(oracle, case, "compute-between", after="uneven")


@law(applies=_has("reset"), costly=True)
def reset(oracle: Oracle, case: Case) -> Evidence:
    """After reset(), earlier rows leave no trace."""
    return _fed(oracle, case, "reset", after="uneven")


@law(applies=_has("merge"), costly=True)
def merge(oracle: Oracle, case: Case) -> Evidence:
    """Merging two instances gives the value of all their rows, even if one is empty."""
    return _fed(oracle, case, "merge", "merge-into-empty", "merge-empty", after="uneven")


@law(applies=lambda formula, capabilities, family: family.id == "call-sequences")
def any_order_of_calls(oracle: Oracle, case: Case) -> Evidence:
    """After any calls, compute() gives the value of the rows that were added and not reset."""
    # A method that fails its own law would fail here again, under another name.
    methods = [method for method in _PLAINEST_USE if f".{method}" in (case.feed or "")]
    if not all(_is_right_in_its_plainest_use(oracle, method) for method in methods):
        raise NotApplicable
    return _fed(oracle, case, case.feed or "uneven", after="uneven")


@law(applies=lambda formula, capabilities, family: "long" in family.tags)
def counts_survive(oracle: Oracle, case: Case) -> Evidence:
    """Single rows still count after 2²⁴ others."""
    small = oracle.judge(replace(case.scaled_to(50), feed="uneven"))
    if not (small and small.holds):
        raise NotApplicable
    return require(oracle, oracle.judge(replace(case, feed="long")))
