"""Names the cause of a failure. Nothing is stated that has not been tested."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from enew.estimators.spec.exact import ExactCurve, Undefined
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.law import UNEXPLAINED, blamed
from enew.properties.metrics import answers, circumstances, narrowing, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.judgement import Judgement, as_floats
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.suspects import Suspect, fits, suspects
from enew.properties.records.conditions import parse

_MOST_OTHERS = 8


class Cause(NamedTuple):
    cause: str
    """The stable name."""
    sentence: str
    mistake: Mistake | None = None


def diagnose(oracle: Oracle, judgement: Judgement, others: list[Case]) -> Cause:
    """``judgement`` is fully shrunk. ``others`` are further inputs on which its check failed."""
    case, fault = judgement.case, judgement.fault
    if fault == "mutation":
        return Cause(
            "changes-input", f"The call overwrites the caller's {judgement.note}. Work on a copy."
        )
    if fault == "invalid":
        return Cause("invalid-input", "Raise an error here, or a bug upstream goes unnoticed.")
    if fault == "precision":
        return Cause("float32-drift", _of_lost_digits(oracle, case))
    if _is_within_float32(oracle, case):
        return Cause("convention-precision", "It computes in float32, but declares float64.")
    prefix = f"{fault}-" if fault in ("crash", "refusal") else ""
    if fault == "refusal" and oracle.refuses_the_size(case):
        words = (
            f"It takes fewer rows, but refuses {case.rows:,}. If that is meant, declare max_rows."
        )
        return Cause("refusal-size", words)
    found = circumstances.tested(oracle, judgement, others)
    cause, sentences = prefix + found.name, [found.sentence]
    if (raised := oracle.ask(case).raised) and raised.fatal:
        limit = (
            "If it is only very slow at that size, or not meant for it, declare max_rows."
            if found.name == "many-rows"
            else ""
        )
        size = circumstances.of_its_size(oracle, case) if found.name == "plain-input" else ""
        return Cause(cause, " ".join(filter(None, [found.sentence, limit, size])))
    mistake, words = _mistakes(oracle, case, others[:_MOST_OTHERS])
    if mistake and not (case.form or case.feed):
        cause = mistake.kind
    if raised:
        sentences.append(
            circumstances.of_its_size(oracle, case) if found.name == "plain-input" else ""
        )
        sentences.append(_how_to_declare(oracle, [case, *others]) if fault == "refusal" else "")
        sentences.append(f"It was raised in {raised.where}" if raised.where else "")
    elif kind := _wrong_kind(oracle, judgement):
        sentences = [kind]
    elif words:
        sentences.append(words)
    elif not isinstance(judgement.expected, Undefined):
        sentences += circumstances.further_facts(oracle, case, others)
        sentences += [] if case.form else [_of_an_epsilon(oracle) or UNEXPLAINED]
    return Cause(cause, " ".join(filter(None, sentences)), mistake)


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
        return f"It returns {'None' if value is None else 'text'}, where a number is due."
    if isinstance(expected, Undefined | ExactCurve):
        return ""
    got, due = answers.floats(value), np.size(as_floats(expected))
    if got is None:
        return "Its answer cannot be read as numbers."
    return "" if got.size == due else f"It returns {got.size} values, where the formula has {due}."


def _mistakes(oracle: Oracle, case: Case, others: list[Case]) -> tuple[Mistake | None, str]:
    """The first that fits here and on every probe with good evidence, and a sentence on it."""
    fed = case.feed if case.feed in ("uneven", "rows") else None
    if case.rows > 50 and not case.feed:  # a shrunk case is just large enough, and proves little
        larger = (
            probe.scaled_to(min(3 * case.rows, 10**6))
            for probe in probes.ordinary(oracle.formula)[:2]
        )
        others = [*others, *map(oracle.prepare, larger)]
    everyday, every = _probes(oracle, fed)
    wrong = [c for c in every if (judgement := oracle.judge(c)) and not judgement.holds]
    on_everyday_input = not set(wrong).isdisjoint(everyday)
    partly = None
    for suspect in suspects(oracle):
        if on_everyday_input and not _never_misses(oracle, suspect, everyday):
            continue
        here = fits(oracle, suspect, case) or _gives_up_too(oracle, suspect, case)
        if not (here or on_everyday_input):
            continue
        shown = [each for each in wrong if fits(oracle, suspect, each)]
        if here and _never_misses(oracle, suspect, every):
            proven = _is_evidence(oracle, shown) or _explains_all(oracle, suspect, [case, *others])
            if proven and not _errs_alone(oracle, suspect):
                return suspect.mistake, blamed(suspect.mistake)
        elif len(shown := [c for c in shown if c in everyday]) > 3 and _is_evidence(oracle, shown):
            partly = partly or suspect.mistake
    words = partly and f"On everyday input the answers match this mistake: {partly.description}."
    return None, words or ""


@kept_with_its_argument
def _probes(oracle: Oracle, feed: str | None) -> tuple[tuple[Case, ...], tuple[Case, ...]]:
    """The everyday ones, and all. Those that an accepted fault spoils are left out."""

    def unexcused(cases: Iterable[Case]) -> tuple[Case, ...]:
        prepared = dict.fromkeys(map(oracle.prepare, cases))
        return tuple(c for c in prepared if not (j := oracle.judge(c)) or not j.accepted)

    everyday = [replace(probe, feed=feed) for probe in probes.ordinary(oracle.formula)]
    # What a row of weight 0 means varies even among those who make the same mistake.
    others = [probe for probe in probe_cases(oracle.calls) if all(probe.weights or ())]
    return unexcused(everyday), unexcused([*everyday, *others])


@kept_with_its_argument
def _never_misses(oracle: Oracle, suspect: Suspect, cases: tuple[Case, ...]) -> bool:
    return all(fits(oracle, suspect, case) is not False for case in cases)


@kept_with_its_argument
def _errs_alone(oracle: Oracle, suspect: Suspect) -> bool:
    """Somewhere the mistake would give a wrong answer that the subject does not give."""
    if not _never_misses(oracle, suspect, tuple(map(oracle.prepare, suspect.telling))):
        return True
    for case in map(oracle.prepare, probes.of_every_family(oracle.formula)):
        if all(case.weights or ()) and suspect.predict(case) != oracle.exact(case):
            judgement = oracle.judge(case)
            if (
                judgement
                and judgement.holds
                and not judgement.accepted
                and fits(oracle, suspect, case) is False
            ):
                return True
    return False


def _explains_all(oracle: Oracle, suspect: Suspect, cases: list[Case]) -> bool:
    try:
        fitting = {case: fits(oracle, suspect, case) for case in cases}
    except TooSlow:
        return False
    return False not in fitting.values() and _is_evidence(
        oracle, [c for c in fitting if fitting[c]]
    )


def _is_evidence(oracle: Oracle, cases: list[Case]) -> bool:
    """Many mistakes give 0, ½ or 1, so matching those proves little."""
    got = [answers.stored(oracle.ask(case)) for case in cases]
    plain = [answer for answer in got if answer in (0, 0.5, 1, -1)]
    return len(got) - len(plain) >= min(2, len(got)) > 0 or len(got) >= 6 or len(set(plain)) > 1


def _gives_up_too(oracle: Oracle, suspect: Suspect, case: Case) -> bool:
    """The formula has a value here, but neither the mistake nor the subject has."""
    undefined = isinstance(suspect.predict(case), Undefined)
    return undefined and oracle.is_defined(case) and oracle.stand_in(case) in ("NaN", "raises")


def _of_an_epsilon(oracle: Oracle) -> str:
    def error(case: Case) -> float:
        got, exact = answers.number(oracle.ask(case)), oracle.exact(case)
        return got - float(exact) if got is not None and isinstance(exact, Fraction) else np.nan

    wrong = [judgement.case for judgement in circumstances.wrong_on_everyday_input(oracle)]
    if (
        not wrong
        or "per-row" in oracle.formula.traits
        or not all(abs(error(case)) < 1e-3 for case in wrong)
    ):
        return ""
    doubled = [
        error(oracle.prepare(case.take([*range(case.rows)] * 2))) / error(case) for case in wrong
    ]
    if any(np.allclose(doubled, 1 / 2**power, rtol=0.1) for power in (1, 2, 4)):
        return "Repeating the rows shrinks the error, as it does with an ε in a denominator."
    return ""
