"""How claims and their checks are declared, and how a check becomes a Result."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial, partialmethod
from typing import Any

from enew.properties.engine.examiner import SingleCase
from enew.properties.engine.law import Broken, Evidence, Law, Undecided
from enew.properties.engine.loop import examine
from enew.properties.montecarlo.decision import combine
from enew.properties.records.run import Method, Result, Settings, Topic
from enew.properties.theory.check import Check

Test = Callable[[Check], None]
"""Its docstring says what it shows, and becomes the result's summary."""


def as_law(check_id: str, method: Method, test: Test, expects_refusal: bool = False) -> Law:
    """With ``expects_refusal`` its simulation is to end undecided, and the test judges that."""
    claim = " ".join((inspect.getdoc(test) or "").split())

    def holds(check: Check) -> Evidence:
        try:
            # Claims try degenerate data on purpose, of which the estimators warn their users.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                test(check)
            verdict = combine(interval.verdict for interval in check.evidence.intervals)
            if verdict == "fail" and not expects_refusal:
                raise check.broken()
        except Broken as broken:
            broken.summary = f"This does not hold: {claim}"
            raise
        if verdict == "inconclusive" and not expects_refusal:
            raise Undecided(f"Undecided: {claim}").having(check.evidence)
        return replace(check.evidence, summary=claim)

    return Law(check_id, claim, holds, method)


def result_of(claim: Law, settings: Settings) -> Result:
    examiner = SingleCase(settings, partial(Check, claim.id, settings))
    return examine(examiner, {claim.id: claim})[0]


SECTIONS: list[str] = []
"""The headings, in reading order: the order in which they are made below."""
TOPICS: dict[str, Topic] = {}
CLAIMS: dict[str, Law] = {}
SECONDS: dict[str, float] = {}
"""The rough cost of each claim."""


def _declare(
    method: Method, check_id: str, seconds: float = 0.03, expects_refusal: bool = False
) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        if check_id in CLAIMS:
            raise ValueError(f"the check {check_id} is declared twice")
        CLAIMS[check_id] = as_law(check_id, method, test, expects_refusal)
        SECONDS[check_id] = seconds
        return test

    return register


exact = partial(_declare, "exact")
enumerated = partial(_declare, "enumerated")
closed_form = partial(_declare, "closed form")
monte_carlo = partial(_declare, "Monte Carlo", seconds=0.3)


class Section:
    """A heading of the report. Its methods declare the claims that stand under it."""

    def __init__(self, title: str) -> None:
        self.title = title
        SECTIONS.append(title)

    def _add_topic(
        self, kind: Any, id: str, title: str, statement: str, latex: str = "", equation: str = ""
    ) -> None:
        texts: dict[str, Any] = {"statement": statement, "latex": latex, "equation": equation}
        TOPICS[id] = Topic(id=id, title=title, kind=kind, section=self.title, **texts)

    definition = partialmethod(_add_topic, "definition")
    theorem = partialmethod(_add_topic, "theorem")
    tendency = partialmethod(_add_topic, "tendency")
    example = partialmethod(_add_topic, "worked example")
    wrong_form = partialmethod(_add_topic, "wrong form")


ERRORS = Section("Errors and their estimates")
GAP = Section("Generalisation gap and complexity")
BIAS_VARIANCE = Section("Bias and variance")
CLASSIFIERS = Section("Binary classifiers")
RESAMPLING = Section("Resampling and model selection")
EXAMPLES = Section("Worked examples")
WRONG_FORMS = Section("Wrong forms")
MACHINERY = Section("Learners and estimators")
