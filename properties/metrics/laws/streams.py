"""Laws for metrics that take their rows batch by batch."""

from dataclasses import replace

from enew.estimators.spec.exact import Undefined
from enew.properties.metrics import probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.laws.law import Scope, first_broken, law, on_base_domain
from enew.properties.metrics.oracle import Judgement, Oracle

_MOST_SINGLE_ROWS = 16
_MOST_ROWS = 40_000
_PLAINEST_USE = {
    "update": "uneven",
    "compute": "compute-between",
    "reset": "reset",
    "merge": "merge",
}


def _fed(oracle: Oracle, case: Case, *feeds: str, after: str | None = None) -> Judgement | None:
    """Judge the feeds only where a simpler one is right, so that a failure has one cause."""
    simpler = oracle.judge(replace(case, feed=after)) if case.rows <= _MOST_ROWS else None
    if not simpler or not simpler.holds or isinstance(simpler.expected, Undefined):
        return None
    return first_broken(*(oracle.judge(replace(case, feed=feed)) for feed in feeds))


def _has(method: str) -> Scope:
    return lambda formula, capabilities, family: (
        method in capabilities.methods and "everyday" in family.tags
    )


@law(
    lambda formula, capabilities, family: capabilities.methods and on_base_domain(family),
    costly=True,
)
def batches(oracle: Oracle, case: Case) -> Judgement | None:
    """Any split into batches gives the value of the whole data."""
    feeds = ["uneven", "rows"] if case.rows <= _MOST_SINGLE_ROWS else ["uneven"]
    return _fed(oracle, case, *feeds)


@law(lambda formula, capabilities, family: capabilities.methods and family.id == "awkward-sizes")
def many_batches(oracle: Oracle, case: Case) -> Judgement | None:
    """The first of a thousand batches counts as much as the last."""
    return _fed(oracle, case, "rows") if case.rows <= 64 or case.rows == 1025 else None


@law(_has("compute"), costly=True)
def repeatable(oracle: Oracle, case: Case) -> Judgement | None:
    """compute() changes nothing: it can be called between batches, and twice."""
    return _fed(oracle, case, "compute-between", after="uneven")


@law(_has("reset"), costly=True)
def reset(oracle: Oracle, case: Case) -> Judgement | None:
    """After reset(), earlier rows leave no trace."""
    return _fed(oracle, case, "reset", after="uneven")


@law(_has("merge"), costly=True)
def merge(oracle: Oracle, case: Case) -> Judgement | None:
    """Merging two instances gives the value of all their rows, even if one is empty."""
    return _fed(oracle, case, "merge", "merge-into-empty", "merge-empty", after="uneven")


@law(lambda formula, capabilities, family: family.id == "call-sequences")
def any_order_of_calls(oracle: Oracle, case: Case) -> Judgement | None:
    """After any calls, compute() gives the value of the rows that were added and not reset."""
    # A method that fails its own law would fail here again, under another name.
    feeds = [feed for method, feed in _PLAINEST_USE.items() if f".{method}" in (case.feed or "")]
    for each in map(oracle.prepare, probes.ordinary(oracle.formula)[:6]):
        plainest = first_broken(*(oracle.judge(replace(each, feed=feed)) for feed in feeds))
        if plainest and not plainest.holds:
            return None
    return _fed(oracle, case, case.feed or "uneven", after="uneven")


@law(lambda formula, capabilities, family: "long" in family.tags)
def counts_survive(oracle: Oracle, case: Case) -> Judgement | None:
    """Single rows still count after 2²⁴ others."""
    small = oracle.judge(replace(case.scaled_to(50), feed="uneven"))
    return oracle.judge(replace(case, feed="long")) if small and small.holds else None
