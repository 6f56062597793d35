"""Which known mistake a subject makes.

A wrong hint costs the reader more than none. So a mistake is blamed only if it gives the subject's
answer on every probe, if those answers could not well agree by chance, and if it is nowhere wrong
where the subject is right. The inputs that confirm it are fresh: they did not lead to the failure.

A mistake in one branch of the code fails the last of these tests. It is stated with that limit,
if it gives every wrong answer.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.law import LEAST_MATCHES, MATCHES_WHERE_WRONG, blamed
from enew.properties.metrics import answers, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.suspects import Suspect, fits, suspects

_MOST_OTHERS = 8
_MOST_FRESH = 4
_MOST_HELD = 24
_TELLING_VALUES = 8
"""On an input with fewer, many mistakes give one answer."""
_FEW_ROWS = 50
"""A shrunk case with more rows than this fails because of its size."""
_MOST_ROWS = 10**6
_OTHER_SIZES = (0.7, 1.37, 3)
_PLAIN_ANSWERS = (0, 0.5, 1, -1)
"""Many mistakes give these, so matching them proves little."""
_ENOUGH_PLAIN_ANSWERS = 6
_LEAST_EVERYDAY_MATCHES = 4


class Blame(NamedTuple):
    mistake: Mistake | None
    """None if it explains only the answers on everyday input, or if there is none."""
    sentence: str


def blame(oracle: Oracle, case: Case, others: list[Case], right: list[Case]) -> Blame:
    """``case`` is the shrunk failure. Its check failed on ``others``, and held on ``right``."""
    # What a row of weight 0 means varies, and a mistake in a function knows nothing of batches.
    held = tuple(each for each in right if all(each.weights or ()) and each.feed == case.feed)[
        :_MOST_HELD
    ]
    resized = _of_other_sizes(oracle, case)
    failures = [case, *others[:_MOST_OTHERS], *resized]
    everyday, every = _probes(oracle, case.feed if case.feed in ("uneven", "rows") else None)
    wrong = [probe for probe in every if _is_wrong_on(oracle, probe)]
    on_everyday_input = not set(wrong).isdisjoint(everyday)
    # Everyday probes are fresh already.
    fresh = [] if on_everyday_input else _fresh_failures(oracle, case)
    fresh += [each for each in resized if _is_wrong_on(oracle, each)]
    wrong_answers = [case, *others[:_MOST_OTHERS], *fresh, *wrong]
    in_part = Blame(None, "")
    for suspect in suspects(oracle):
        fits_here = fits(oracle, suspect, case) or _gives_up_too(oracle, suspect, case)
        if not (fits_here or on_everyday_input) or not _never_misses(oracle, suspect, tuple(fresh)):
            continue
        words = suspect.mistake.description
        if fits_here and _never_misses(oracle, suspect, (*every, *resized)):
            explained = [probe for probe in wrong if fits(oracle, suspect, probe)]
            is_shown = _is_evidence(oracle, explained) or _explains_all(oracle, suspect, failures)
            if (
                is_shown
                and not _errs_alone(oracle, suspect)
                and _never_misses(oracle, suspect, held)
            ):
                return Blame(suspect.mistake, blamed(suspect.mistake))
        elif on_everyday_input and _never_misses(oracle, suspect, everyday):
            # A second fault may spoil the match on rare input, and leave it on everyday input.
            matches = [
                probe for probe in wrong if probe in everyday and fits(oracle, suspect, probe)
            ]
            is_enough = len(matches) >= _LEAST_EVERYDAY_MATCHES and _is_evidence(oracle, matches)
            if is_enough and not in_part.sentence:
                in_part = Blame(None, f"On everyday input the answers match this mistake: {words}.")
        elif fits_here and not in_part.sentence and _gives_each(oracle, suspect, wrong_answers):
            in_part = Blame(None, f"{MATCHES_WHERE_WRONG}{words}.")
    return in_part


def _fresh_failures(oracle: Oracle, case: Case) -> list[Case]:
    """The case with everyday rows added, if it still fails. On few rows, mistakes look alike."""
    longer = (case.joined(probe) for probe in probes.ordinary(oracle.formula))
    prepared = [oracle.prepare(each) for each in longer if each and case.rows <= _FEW_ROWS]
    return [each for each in prepared[:_MOST_FRESH] if _is_wrong_on(oracle, each)]


def _gives_each(oracle: Oracle, suspect: Suspect, cases: list[Case]) -> bool:
    if not _explains_all(oracle, suspect, cases):
        return False
    matched = [
        case for case in cases if len(case.cells) >= _TELLING_VALUES and fits(oracle, suspect, case)
    ]
    got = {repr(answers.stored(oracle.ask(case))) for case in matched}
    return len(got - {repr(float(each)) for each in _PLAIN_ANSWERS}) >= LEAST_MATCHES


def _of_other_sizes(oracle: Oracle, case: Case) -> list[Case]:
    """A case that was shrunk to a size is only just large enough to fail, and proves little."""
    if case.rows <= _FEW_ROWS or case.feed not in (None, "uneven"):
        return []
    sizes = (min(round(share * case.rows), _MOST_ROWS) for share in _OTHER_SIZES)
    scaled = map(Case.scaled_to, probes.ordinary(oracle.formula), sizes)
    return [oracle.prepare(replace(each, feed=case.feed)) for each in scaled]


def _is_wrong_on(oracle: Oracle, case: Case) -> bool:
    judgement = oracle.judge(case)
    return judgement is not None and not judgement.holds


@kept_with_its_argument
def _probes(oracle: Oracle, feed: str | None) -> tuple[tuple[Case, ...], tuple[Case, ...]]:
    """The everyday ones, and all. Those that an accepted fault spoils are left out."""

    def is_excused(case: Case) -> bool:
        judgement = oracle.judge(case)
        return judgement is not None and bool(judgement.accepted)

    def unexcused(cases: Iterable[Case]) -> tuple[Case, ...]:
        prepared = dict.fromkeys(map(oracle.prepare, cases))
        return tuple(case for case in prepared if not is_excused(case))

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
        if not all(case.weights or ()) or suspect.predict(case) == oracle.exact(case):
            continue
        judgement = oracle.judge(case)
        subject_is_right = judgement is not None and judgement.holds and not judgement.accepted
        if subject_is_right and fits(oracle, suspect, case) is False:
            return True
    return False


def _explains_all(oracle: Oracle, suspect: Suspect, cases: list[Case]) -> bool:
    try:
        fitting = {case: fits(oracle, suspect, case) for case in cases}
    except TooSlow:
        return False
    matched = [case for case in fitting if fitting[case]]
    return False not in fitting.values() and _is_evidence(oracle, matched)


def _is_evidence(oracle: Oracle, matched: list[Case]) -> bool:
    """The subject's answers on these cases would hardly match a mistake by chance."""
    got = [answers.stored(oracle.ask(case)) for case in matched]
    if any(answer not in _PLAIN_ANSWERS for answer in got):
        return True
    return len(got) >= _ENOUGH_PLAIN_ANSWERS or len(set(got)) > 1


def _gives_up_too(oracle: Oracle, suspect: Suspect, case: Case) -> bool:
    """The formula has a value here, but neither the mistake nor the subject has."""
    undefined = isinstance(suspect.predict(case), Undefined)
    return undefined and oracle.is_defined(case) and oracle.stand_in(case) in ("NaN", "raises")
