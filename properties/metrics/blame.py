"""Which known mistake a subject makes.

A wrong hint costs the reader more than none. So a mistake is blamed only if it gives the subject's
answer on every probe, if those answers could not well agree by chance, and if it is nowhere wrong
where the subject is right. The inputs that confirm it are fresh: they did not lead to the failure.

A mistake in one branch of the code fails the last of these tests. It is stated with that limit,
if it gives every wrong answer.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from enew.estimators.spec.exact import Undefined
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.calls import TooSlow
from enew.properties.engine.law import LEAST_MATCHES, MATCHES_WHERE_WRONG, blamed
from enew.properties.metrics import answers, probes
from enew.properties.metrics.case import Case
from enew.properties.metrics.circumstances import wrong_samples
from enew.properties.metrics.hints import hazards
from enew.properties.metrics.identification import probe_cases
from enew.properties.metrics.oracle import Oracle
from enew.properties.metrics.suspects import Suspect, fits, predicted, suspects

_MOST_OTHERS = 8
_MOST_FRESH = 4
_MOST_HELD = 24
_MOST_DIFFERENT_ROWS = 2500
"""On more, one exact value may take seconds, and there are hundreds of suspects."""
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


class _Inputs(NamedTuple):
    """Those on which a suspect is tested."""

    case: Case
    """The shrunk failure."""
    others: list[Case]
    """Further failures of its check."""
    held: tuple[Case, ...]
    """Some on which its check held."""
    everyday: tuple[Case, ...]
    probes: tuple[Case, ...]
    """The everyday ones included."""
    resized: list[Case]
    wrong_probes: list[Case]
    fresh_failures: tuple[Case, ...]
    alike: tuple[Case, ...]
    """Failures among other families' samples that have all the hazards of ``case``."""

    @property
    def wrong_everyday(self) -> list[Case]:
        return [probe for probe in self.wrong_probes if probe in self.everyday]


def blame(oracle: Oracle, case: Case, others: list[Case], right: list[Case]) -> Blame:
    """``case`` is the shrunk failure. Its check failed on ``others``, and held on ``right``."""
    if len(case.truth) > _MOST_DIFFERENT_ROWS:
        return Blame(None, "No mistake was tried, since the example is too long.")
    others, right = (
        [each for each in cases if len(each.truth) <= _MOST_DIFFERENT_ROWS]
        for cases in (others, right)
    )
    inputs = _inputs(oracle, case, others, right)
    is_wrong_everyday = bool(inputs.wrong_everyday)
    on_everyday_input, where_wrong = [], []
    for suspect in suspects(oracle):
        fits_here = fits(oracle, suspect, case) or _gives_up_too(oracle, suspect, case)
        if not (fits_here or is_wrong_everyday):
            continue
        if not _never_misses(oracle, suspect, inputs.fresh_failures):
            continue
        if fits_here and _never_misses(oracle, suspect, (*inputs.probes, *inputs.resized)):
            if _is_made_throughout(oracle, suspect, inputs):
                return Blame(suspect.mistake, blamed(suspect.mistake))
        elif is_wrong_everyday and _never_misses(oracle, suspect, inputs.everyday):
            # A second fault may spoil the match on rare input, and leave it on everyday input.
            matches = [probe for probe in inputs.wrong_everyday if fits(oracle, suspect, probe)]
            if len(matches) >= _LEAST_EVERYDAY_MATCHES and _is_evidence(oracle, matches):
                on_everyday_input.append(suspect.mistake)
        elif fits_here and _gives_each_wrong_answer(oracle, suspect, inputs):
            where_wrong.append(suspect.mistake)
    for mistake in on_everyday_input[:1]:
        return Blame(
            None, f"On ordinary data the answers match this mistake: {mistake.description}."
        )
    # The wrong answers alone may not tell two mistakes apart. Then neither is named.
    listed = [mistake for mistake in where_wrong if mistake in oracle.formula.every_mistake]
    descriptions = {mistake.description for mistake in listed or where_wrong}
    return Blame(
        None, f"{MATCHES_WHERE_WRONG}{descriptions.pop()}." if len(descriptions) == 1 else ""
    )


def _inputs(oracle: Oracle, case: Case, others: list[Case], right: list[Case]) -> _Inputs:
    # What a row of weight 0 means varies, and a mistake in a function knows nothing of batches.
    held = [each for each in right if all(each.weights or ()) and each.feed == case.feed]
    everyday, every = _probes(oracle, "uneven" if case.feed in ("uneven", "rows") else None)
    wrong = [probe for probe in every if _is_wrong_on(oracle, probe)]
    resized = _of_other_sizes(oracle, case)
    fresh = [each for each in resized if _is_wrong_on(oracle, each)]
    if set(wrong).isdisjoint(everyday):  # which are fresh already
        fresh += _fresh_failures(oracle, case)
    needed = set(hazards(case, oracle.column))
    alike = [
        each
        for each in wrong_samples(oracle)
        if needed and needed <= set(hazards(each, oracle.column))
    ]
    return _Inputs(
        case,
        others[:_MOST_OTHERS],
        tuple(held[:_MOST_HELD]),
        everyday,
        every,
        resized,
        wrong,
        tuple(fresh),
        tuple(alike),
    )


def _is_made_throughout(oracle: Oracle, suspect: Suspect, inputs: _Inputs) -> bool:
    explained = [probe for probe in inputs.wrong_probes if fits(oracle, suspect, probe)]
    if inputs.wrong_everyday and set(explained).isdisjoint(inputs.everyday):
        return False  # it has no value there, and only so has it never missed
    # Among so many derived mistakes, one may match a few failures of another fault by chance.
    is_derived = suspect.mistake not in oracle.formula.every_mistake
    if is_derived and not _never_misses(oracle, suspect, inputs.alike):
        return False
    failures = [inputs.case, *inputs.others, *inputs.resized]
    is_shown = _is_evidence(oracle, explained) or _explains_all(oracle, suspect, failures)
    return (
        is_shown
        and not _errs_alone(oracle, suspect)
        and _never_misses(oracle, suspect, inputs.held)
    )


def _fresh_failures(oracle: Oracle, case: Case) -> list[Case]:
    """The case with everyday rows added, if it still fails. On few rows, mistakes look alike."""
    longer = (case.joined(probe) for probe in probes.ordinary(oracle.formula))
    prepared = [oracle.prepare(each) for each in longer if each and case.rows <= _FEW_ROWS]
    return [each for each in prepared[:_MOST_FRESH] if _is_wrong_on(oracle, each)]


def _gives_each_wrong_answer(oracle: Oracle, suspect: Suspect, inputs: _Inputs) -> bool:
    cases = [inputs.case, *inputs.others, *inputs.fresh_failures, *inputs.wrong_probes]
    try:
        if not all(fits(oracle, suspect, case) for case in cases if oracle.is_defined(case)):
            return False
    except TooSlow:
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
    within_reach = []
    with suppress(TooSlow):
        for each in (oracle.prepare(replace(each, feed=case.feed)) for each in scaled):
            oracle.judge(each)
            within_reach.append(each)
    return within_reach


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
        if not all(case.weights or ()) or predicted(oracle, suspect, case) == oracle.exact(case):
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
    undefined = isinstance(predicted(oracle, suspect, case), Undefined)
    return undefined and oracle.is_defined(case) and oracle.stand_in(case) in ("NaN", "raises")
