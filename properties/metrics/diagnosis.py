"""Names the cause of a failure."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from enew.estimators.spec.exact import Exact, Table, Undefined
from enew.estimators.spec.formula import Definition, WrongForm
from enew.properties.metrics import probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.representations import REPRESENTATIONS
from enew.properties.metrics.feeds import FEEDS
from enew.properties.metrics.hazards import HINTS, hazards
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Judgement, Oracle
from enew.properties.metrics.reading import undefined_name

_EPSILON = 1e-5


def diagnose(trial: Oracle, judgement: Judgement) -> tuple[str, str]:
    """The cause's stable name and a sentence, for a judgement whose case is fully shrunk."""
    case = judgement.case
    if judgement.fault == "mutation":
        return "changes-input", f"It overwrites {judgement.note}."
    if judgement.fault == "precision":
        return "float32-drift", "Rounding in float32 adds up over the rows."
    raised = trial.ask(case).raised
    form = None if raised and raised.fatal else _wrong_form(trial, case)
    likeness = f" Behaves like: {form.description}." if form else ""
    name, sentence = _circumstance(trial, judgement)
    if form and not (case.form or case.feed):
        name = form.id
    elif judgement.fault in ("crash", "refusal"):
        name = f"{judgement.fault}-{name}"
    return name, (sentence + likeness).strip()


def _circumstance(trial: Oracle, judgement: Judgement) -> tuple[str, str]:
    case = judgement.case
    if case.form:
        return (
            f"as-{case.form}",
            f"Right on the base domain, not on {REPRESENTATIONS[case.form].description}.",
        )
    # Batches change the rounding, which may be all that an unstable variance needs to show.
    if case.feed and "offset" not in hazards(case, trial.formula.inputs):
        feed = FEEDS[case.feed]
        return feed.cause, f"Right in one batch, but not when the rows come {feed.description}."
    if case.zero_division is not None:
        return "zero-division", "zero_division replaces a value that is defined."
    if isinstance(judgement.expected, Undefined):
        cause = judgement.expected.cause
        return undefined_name(cause), f"The formula has no value here ({cause})."
    everyday = [trial.judge(trial.prepare(probe)) for probe in probes.ordinary(trial.formula)]
    wrong = [j for j in everyday if j and not j.holds]
    if 3 * len(wrong) > len(everyday):
        tiny = all(_relative_error(trial, j) < _EPSILON for j in wrong)
        hint = " The errors are small: look for an ε in a denominator, or rounding." * tiny
        return "everyday-input", "Wrong on everyday input." + hint
    found = hazards(case, trial.formula.inputs)
    return (found[0], HINTS[found[0]]) if found else ("plain-input", "")


def _relative_error(trial: Oracle, judgement: Judgement) -> float:
    got, exact = trial.ask(judgement.case).value, judgement.expected
    if isinstance(got, float) and isinstance(exact, Fraction):
        return abs(got - float(exact)) / max(1, abs(float(exact)))
    return 1.0


def _wrong_form(trial: Oracle, case: Case) -> WrongForm | None:
    """A known mistake that gives the subject's answer here and on every probe."""
    # What a row of weight 0 means varies even among those who make the same mistake.
    cases = [trial.prepare(c) for c in probe_cases(trial.dialogue) if all(c.weights or ())]
    for form in wrong_forms(trial):
        here = _fits(trial, form.definition, case) or _gives_up_too(trial, form.definition, case)
        if here and all(_fits(trial, form.definition, c) is not False for c in cases):
            return form
    return None


def _fits(trial: Oracle, definition: Definition, case: Case) -> bool | None:
    value = trial.evaluate(definition, case)
    if value is None or isinstance(value, Undefined) or trial.ask(case).raised:
        return None
    judgement = trial.against(case, value) if trial.is_defined(case) else None
    return None if judgement is None else judgement.holds


def _gives_up_too(trial: Oracle, definition: Definition, case: Case) -> bool:
    """The formula has a value here, but neither the wrong form nor the subject has."""
    undefined = isinstance(trial.evaluate(definition, case), Undefined)
    return undefined and trial.is_defined(case) and trial.stand_in(case) in ("NaN", "raises")


def wrong_forms(trial: Oracle) -> Iterator[WrongForm]:
    """The formula's own wrong forms, then the mistakes that can befall any formula."""
    formula, right = trial.formula, trial.reading.variant.definition
    yield from formula.wrong_forms

    def on(change: Callable[[Table], Table]) -> Definition:
        return lambda table: right(change(table))

    def then(change: Callable[[Fraction], Fraction]) -> Definition:
        def definition(table: Table) -> Exact:
            value = right(table)
            return change(value) if isinstance(value, Fraction) else value

        return definition

    def flipped(values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(1 - value for value in values)

    if formula.inputs in ("labels", "classes", "targets"):
        swap = on(lambda t: replace(t, truth=t.output, output=t.truth))
        yield WrongForm("swapped-arguments", "truth and prediction are swapped", swap)
    if formula.inputs in ("labels", "scores", "probabilities"):
        other = on(lambda t: replace(t, truth=flipped(t.truth), output=flipped(t.output)))
        yield WrongForm("other-class", "0 is taken as the positive class", other)
    if formula.inputs in ("scores", "probabilities"):
        backwards = on(lambda t: replace(t, truth=flipped(t.truth)))
        yield WrongForm("other-class", "the scores are read as those of class 0", backwards)
    unweighted = on(lambda t: replace(t, weight=(1,) * len(t.weight)))
    yield WrongForm("weights-ignored", "sample_weight is ignored", unweighted)
    yield WrongForm("complement", "it gives 1 less the value", then(lambda v: 1 - v))
    yield WrongForm("negated", "the sign is reversed", then(lambda v: -v))
    yield WrongForm("percent", "it gives a percentage", then(lambda v: 100 * v))
    yield WrongForm("absolute", "the sign is dropped", then(abs))
    yield WrongForm("floored", "negative values become 0", then(lambda v: max(v, Fraction(0))))
