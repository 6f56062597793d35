"""Names the cause of a failure. Nothing is stated that has not been tested."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from enew.estimators.spec.exact import ExactCurve, Undefined
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.metrics import answers, circumstances, narrowing, probes
from enew.properties.metrics.blame import blame
from enew.properties.metrics.case import Case
from enew.properties.metrics.error_factor import of_a_factor
from enew.properties.metrics.judgement import Judgement, as_floats
from enew.properties.metrics.oracle import Oracle
from enew.properties.records.conditions import parse

_ONLY_SLOW = "If the function is only very slow at that size, or not meant for it, set --max-rows."
_OF_ITS_STATE = {
    "kept-arrays": "The class keeps the caller's arrays, and not copies. Copy them in update().",
    "shared-state": "The instances share their state. Make that state in __init__().",
}
_LARGEST_ERROR_OF_AN_EPSILON = 1e-3
_COUNTS_IN_A_DENOMINATOR = (1, 2, 4)
"""One for a rate, two for a number of pairs, and four for the margins of MCC."""


class Cause(NamedTuple):
    cause: str
    """The stable name."""
    sentence: str
    mistake: Mistake | None = None
    condition: str = ""
    """What the failure needs of its input."""
    needs: str = ""
    """The name of the hardest thing about the example."""


def diagnose(oracle: Oracle, judgement: Judgement, others: list[Case], right: list[Case]) -> Cause:
    """``judgement`` is fully shrunk. Its check also failed on ``others``, and held on ``right``."""
    if evident := _evident_cause(oracle, judgement):
        return evident
    case, raised = judgement.case, oracle.ask(judgement.case).raised
    found = circumstances.tested(oracle, judgement, others)
    cause, needs = found.name, found.name
    if judgement.fault in ("crash", "refusal"):
        cause = f"{judgement.fault}-{cause}"
    conditions, sentences = [found.sentence], []
    if raised and found.name == "plain-input":
        conditions.append(circumstances.of_its_size(oracle, case))
    if raised and raised.fatal:  # such calls are too dear to test mistakes on
        advice = _ONLY_SLOW if found.name == "many-rows" else ""
        return Cause(cause, advice, condition=_joined(conditions), needs=needs)
    if found.name in _OF_ITS_STATE:
        return Cause(cause, _joined([*conditions, _OF_ITS_STATE[found.name]]))

    mistake, of_the_mistake = blame(oracle, case, others, right)
    if mistake and not (case.form or case.feed):
        cause = mistake.kind
    if raised:
        if judgement.fault == "refusal":
            sentences.append(_how_to_declare(oracle, [case, *others]))
        if raised.where:
            sentences.append(f"The error was raised in {raised.where}")
    elif wrong_kind := _wrong_kind(oracle, judgement):
        conditions, sentences = [], [wrong_kind]
    elif of_the_mistake:
        sentences.append(of_the_mistake)
    elif not isinstance(judgement.expected, Undefined):
        conditions += circumstances.further_facts(oracle, case, others)
        if not case.form:
            sentences.append(_of_its_error(oracle))
    if case.feed:  # a gate does not say that the batches matter
        return Cause(cause, _joined(conditions + sentences), mistake)
    return Cause(cause, _joined(sentences), mistake, _joined(conditions), needs)


def _joined(sentences: list[str]) -> str:
    return " ".join(filter(None, sentences))


def _evident_cause(oracle: Oracle, judgement: Judgement) -> Cause | None:
    """Where the kind of fault says it all, and no mistake need be looked for."""
    case, fault = judgement.case, judgement.fault
    if fault == "mutation":
        words = f"The function overwrites the caller's {judgement.note}. Work on a copy."
        return Cause("changes-input", words)
    if fault == "invalid":
        return Cause("invalid-input", "")
    if fault == "precision" and not _is_wrong_on_few_rows(oracle, case):
        return Cause("float32-drift", _of_lost_digits(oracle, case))
    if _is_within_float32(oracle, case):
        return Cause(
            "convention-precision", "The function computes in float32, but declares float64."
        )
    if fault == "refusal" and oracle.refuses_the_size(case):
        words = f"The function takes fewer rows, but refuses {case.rows:,}."
        return Cause("refusal-size", f"{words} If you intend this, set --max-rows.")
    return None


def _is_wrong_on_few_rows(oracle: Oracle, case: Case) -> bool:
    """On ordinary data, whole or in this case's batches. That then explains many rows too."""
    feeds = (None,) if case.feed in (None, "long") else (None, case.feed)
    return any(circumstances.wrong_on_everyday_input(oracle, feed) for feed in feeds)


def _of_lost_digits(oracle: Oracle, case: Case) -> str:
    """The number of rows is to blame only if the same rows are right when they are not repeated."""
    unrepeated = case.counts and oracle.judge(replace(case, counts=None, feed=None))
    if unrepeated and not unrepeated.holds:
        return (
            "The same rows are wrong without the repetition too, so their number is not the cause."
        )
    return "The error is within what float32 loses on so many rows."


def _how_to_declare(oracle: Oracle, refused: list[Case]) -> str:
    """Names a condition only if the refused inputs break it, and those that meet it are taken."""
    caller = oracle.caller
    everyday = [oracle.prepare(probe) for probe in probes.ordinary(oracle.formula)]
    for text in narrowing.likely_conditions(caller):
        conditions = parse(text)
        if any(narrowing.is_inside(caller, case, conditions) for case in refused):
            continue
        moved = [narrowing.moved_inside(caller, c, conditions) for c in (refused[0], *everyday)]
        inside = [case for case in moved if narrowing.is_inside(caller, case, conditions)]
        if inside and not any(oracle.ask(case).raised for case in inside):
            return f'If the function is meant for {text} only, declare that: --domain "{text}".'
    return "If the function is not meant for such input, declare its domain with --domain."


def why_a_law_is_broken(oracle: Oracle, judgement: Judgement) -> str:
    """For a law that fails though no single answer is known to be wrong."""
    of_the_user = judgement.requirement and "law" in judgement.requirement.data
    if oracle.method != "your reference, in floats" or of_the_user:
        return ""
    return "Your reference gives the same answers. Correct it, or take this law off the formula."


def _is_within_float32(oracle: Oracle, case: Case) -> bool:
    found = oracle.conventions
    if (found.declared_precision, found.precision) != ("float64", "float32"):
        return False
    judgement = type(oracle)(oracle.calls, replace(found, declared_precision=None)).judge(case)
    return judgement is not None and judgement.verdict != "fail"


def _wrong_kind(oracle: Oracle, judgement: Judgement) -> str:
    value, expected = oracle.ask(judgement.case).value, judgement.expected
    if value is None or isinstance(value, str):
        return f"The function returns {'None' if value is None else 'text'}, where a number is due."
    if isinstance(expected, Undefined | ExactCurve):
        return ""
    got, due = answers.floats(value), np.size(as_floats(expected))
    if got is None:
        return "The answer cannot be read as numbers."
    return (
        ""
        if got.size == due
        else f"The function returns {got.size} values, where the formula has {due}."
    )


@kept_with_its_argument
def _of_its_error(oracle: Oracle) -> str:
    """What the error on everyday input depends on, where no mistake gives it."""
    if not circumstances.wrong_on_everyday_input(oracle):
        return ""
    return _of_an_epsilon(oracle) or of_a_factor(oracle)


def _of_an_epsilon(oracle: Oracle) -> str:
    """An ε in a denominator makes a small error, which shrinks as the denominator grows."""

    def error(case: Case) -> float:
        got, exact = answers.number(oracle.ask(case)), oracle.exact(case)
        if got is None or not isinstance(exact, Fraction):
            return np.nan
        return got - float(exact)

    wrong = [judgement.case for judgement in circumstances.wrong_on_everyday_input(oracle)]
    are_small = all(abs(error(case)) < _LARGEST_ERROR_OF_AN_EPSILON for case in wrong)
    if not wrong or not are_small or "per-row" in oracle.formula.traits:
        return ""
    doubled = [oracle.prepare(case.take([*range(case.rows)] * 2)) for case in wrong]
    ratios = [error(twice) / error(once) for once, twice in zip(wrong, doubled, strict=True)]
    if any(np.allclose(ratios, 1 / 2**counts, rtol=0.1) for counts in _COUNTS_IN_A_DENOMINATOR):
        return "Repeating the rows shrinks the error, as it does with an ε in a denominator."
    return ""
