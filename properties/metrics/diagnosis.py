"""Names the cause of a failure."""

from fractions import Fraction
from functools import partial

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.mistakes import Definition, Mistake
from enew.properties.metrics import probes
from enew.properties.metrics.assumptions import undefined_name
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.representations import REPRESENTATIONS
from enew.properties.metrics.feeds import feed_of
from enew.properties.metrics.hints import HINTS, hazards
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Judgement, Oracle

_EPSILON = 1e-5


def diagnose(oracle: Oracle, judgement: Judgement) -> tuple[str, str]:
    """The cause's stable name and a sentence, for a judgement whose case is fully shrunk."""
    case = judgement.case
    if judgement.fault == "mutation":
        return "changes-input", f"It overwrites {judgement.note}."
    if judgement.fault == "precision":
        return "float32-drift", "Rounding in float32 adds up over the rows."
    mistake = None if oracle.ask(case).fatal else _mistake(oracle, case)
    likeness = f" It gives the answers of this mistake: {mistake.description}." if mistake else ""
    name, sentence = _circumstance(oracle, judgement)
    if mistake and mistake.names_findings and not (case.form or case.feed):
        name = mistake.id
    elif judgement.fault in ("crash", "refusal"):
        name = f"{judgement.fault}-{name}"
    return name, (sentence + likeness).strip()


def why_a_law_is_broken(oracle: Oracle, judgement: Judgement) -> str:
    """For a law that fails though no single answer is known to be wrong."""
    of_the_user = judgement.requirement and "law" in judgement.requirement.data
    if oracle.method != "your reference, in floats" or of_the_user:
        return ""
    return "Your reference gives the same answers. Correct it, or take this law off the formula."


def _circumstance(oracle: Oracle, judgement: Judgement) -> tuple[str, str]:
    case = judgement.case
    if case.form:
        return (
            f"as-{case.form}",
            f"It is right on plain arrays, but not on {REPRESENTATIONS[case.form].description}.",
        )
    # Batches change the rounding, which may be all that an unstable variance needs to show.
    if case.feed and "offset" not in hazards(case, oracle.column):
        feed = feed_of(case)
        return feed.cause, f"Right in one batch, but not when the rows come {feed.description}."
    if case.zero_division is not None:
        return "zero-division", "zero_division replaces a value that is defined."
    if isinstance(judgement.expected, Undefined):
        cause = judgement.expected.cause
        return undefined_name(cause), f"The formula has no value here ({cause})."
    everyday = [oracle.judge(oracle.prepare(probe)) for probe in probes.ordinary(oracle.formula)]
    wrong = [j for j in everyday if j and not j.holds]
    if 3 * len(wrong) > len(everyday):
        tiny = all(_relative_error(oracle, j) < _EPSILON for j in wrong)
        hint = " The errors are small: look for an ε in a denominator, or rounding." if tiny else ""
        return "everyday-input", "Wrong on everyday input." + hint
    found = hazards(case, oracle.column)
    return (found[0], HINTS[found[0]]) if found else ("plain-input", "")


def _relative_error(oracle: Oracle, judgement: Judgement) -> float:
    got, exact = oracle.ask(judgement.case).value, judgement.expected
    if isinstance(got, float) and isinstance(exact, Fraction):
        return abs(got - float(exact)) / max(1, abs(float(exact)))
    return 1.0


def _mistake(oracle: Oracle, case: Case) -> Mistake | None:
    """A known mistake that gives the subject's answer here and on every probe."""
    # What a row of weight 0 means varies even among those who make the same mistake.
    cases = [oracle.prepare(c) for c in probe_cases(oracle.calls) if all(c.weights or ())]
    formula = oracle.formula
    for mistake in formula.every_mistake:
        right = formula if mistake in formula.mistakes else oracle.conventions.variant
        wrong = partial(mistake.compute, right.definition)
        here = _fits(oracle, wrong, case) or _gives_up_too(oracle, wrong, case)
        if here and all(_fits(oracle, wrong, c) is not False for c in cases):
            return mistake
    return None


def _fits(oracle: Oracle, definition: Definition, case: Case) -> bool | None:
    value = oracle.evaluate(definition, case)
    if value is None or isinstance(value, Undefined) or oracle.ask(case).raised:
        return None
    judgement = oracle.against(case, value) if oracle.is_defined(case) else None
    return None if judgement is None else judgement.holds


def _gives_up_too(oracle: Oracle, definition: Definition, case: Case) -> bool:
    """The formula has a value here, but neither the mistake nor the subject has."""
    undefined = isinstance(oracle.evaluate(definition, case), Undefined)
    return undefined and oracle.is_defined(case) and oracle.stand_in(case) in ("NaN", "raises")
