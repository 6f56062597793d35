"""Laws that say what the answer is."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from enew.estimators.spec.exact import ExactCurve, Undefined
from enew.properties.metrics import answers, curve_points, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.laws.law import first_broken, law, on_base_domain, relation
from enew.properties.metrics.oracle import Judgement, Oracle


@law(lambda formula, capabilities, family: on_base_domain(family))
def definition(trial: Oracle, case: Case) -> Judgement | None:
    """The answer is the exact value up to rounding or, where there is none, a known stand-in."""
    return trial.judge(case)


@law(lambda formula, capabilities, family: formula.bounds and on_base_domain(family), id="range")
def within_range(trial: Oracle, case: Case) -> Judgement | None:
    """The answer lies in the formula's range."""
    judgement, got = trial.judge(case), answers.floats(trial.ask(case).value)
    low, high = trial.formula.bounds or (-np.inf, np.inf)
    if judgement is None or got is None:
        return None
    beyond = (got < low - (judgement.tolerance or 0)) | (got > high + (judgement.tolerance or 0))
    # An accepted variant may have another range.
    if not beyond.any() or (judgement.holds and not trial.reading.is_reference):
        return replace(judgement, verdict="pass", share=0.0)
    judgement = replace(judgement, verdict="fail") if judgement.holds else judgement
    return replace(judgement, note=f"the range is [{low:g}, {high:g}]")


@law(lambda formula, capabilities, family: on_base_domain(family))
def inputs_unchanged(trial: Oracle, case: Case) -> Judgement | None:
    """The call leaves its arguments as they were."""
    mutated, expected = trial.ask(case).mutated, Undefined("the arguments as they were")
    verdict = "fail" if mutated else "pass"
    return Judgement(verdict, case, expected, fault="mutation", note=", ".join(mutated))  # type: ignore[arg-type]


@law(
    lambda formula, capabilities, family: (
        family.id == "exhaustive" and probes.ever_undefined(formula)
    )
)
def undefined(trial: Oracle, case: Case) -> Judgement | None:
    """Wherever the formula has no value for one cause, the answer follows one convention."""
    literal = trial.evaluate(trial.formula.definition, case)
    return trial.judge(case) if isinstance(literal, Undefined) else None


@relation(lambda formula: formula.identity)
def identity(trial: Oracle, case: Case) -> Judgement | None:
    """The answer equals the same quantity, worked out from other formulas."""
    assert trial.formula.identity
    judgement = trial.predicts(case, trial.evaluate(trial.formula.identity, case))
    return judgement and replace(judgement, note=trial.formula.identity_statement.rstrip("."))


@relation(lambda formula: formula.perfect is not None)
def perfect(trial: Oracle, case: Case) -> Judgement | None:
    """A predictor that is always right gets the best value."""
    assert trial.formula.perfect is not None
    scores = trial.formula.inputs == "scores"
    output = tuple(0.25 + y / 2 for y in case.truth) if scores else case.truth
    best = Fraction(trial.formula.perfect)
    expected = (best,) * case.rows if "per-row" in trial.formula.traits else best
    return trial.predicts(replace(case, output=output), expected)


def _constant(case: Case, output: float) -> Case:
    return replace(case, output=(output,) * len(case.output))


@relation(lambda formula: formula.constant)
def constant(trial: Oracle, case: Case) -> Judgement | None:
    """A predictor that always says the same gets the value that chance gives."""
    assert trial.formula.constant
    cases = _constant(case, min(case.output)), _constant(case, max(case.output))
    values = [trial.evaluate(trial.formula.constant, each) for each in cases]
    return first_broken(*map(trial.predicts, cases, values))


@law(
    lambda formula, capabilities, family: (
        formula.no_skill is not None and family.id in ("ordinary", "constant-predictions")
    ),
    costly=True,
)
def no_skill(trial: Oracle, case: Case) -> Judgement | None:
    """A constant predictor shows no skill, even where the formula has no value."""
    case = _constant(case, case.output[0])
    judgement, got = trial.judge(case), answers.number(trial.ask(case))
    if judgement is None or len(set(case.truth)) < 2:
        return None
    if judgement.holds or got is None or not got > (trial.formula.no_skill or 0):
        return replace(judgement, verdict="pass")
    return replace(judgement, note="a constant predictor is credited with skill")


@law(
    lambda formula, capabilities, family: (
        "zero_division" in capabilities.takes and family.id == "exhaustive"
    ),
)
def options(trial: Oracle, case: Case) -> Judgement | None:
    """An option for undefined values, such as zero_division, never changes a defined one."""
    every_class_seen = len({*case.truth, *case.output}) == case.classes
    if isinstance(trial.evaluate(trial.formula.definition, case), Undefined):
        return None
    usual = trial.judge(case)
    if not (usual and usual.holds and every_class_seen):
        return None
    return first_broken(*(trial.judge(replace(case, zero_division=value)) for value in (1, 0)))


@law(lambda formula, capabilities, family: formula.shape == "curve" and on_base_domain(family))
def thresholds(trial: Oracle, case: Case) -> Judgement | None:
    """Each point of the curve is the confusion matrix at the threshold returned with it."""
    exact, answer = trial.exact(case), trial.ask(case)
    if not isinstance(exact, ExactCurve) or answer.raised:
        return None
    points, cuts = trial.read_curve(answer, exact) or (None, None)
    if points is None or cuts is None:
        return None
    logits = not all(0 <= score <= 1 for score in case.output)
    if logits and trial.reading.habits.get("outside-0-1") == "sigmoid":
        return None
    judgement = trial.grade(case, exact, curve_points.threshold_distance(points, cuts, exact))
    return replace(judgement, note="a point does not belong to its threshold")


@law(lambda formula, capabilities, family: "representation" in family.tags)
def representation(trial: Oracle, case: Case) -> Judgement | None:
    """Another representation of the same data gives the same value, or an exception."""
    usual = trial.judge(replace(case, form=None))
    if not usual or not usual.holds or isinstance(usual.expected, Undefined):
        return None
    return trial.judge(case)
