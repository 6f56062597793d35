"""Tries each value of a recognised function's options, since faults hide in the unusual ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from enew.properties.metrics import answers
from enew.scan import neighbours
from enew.scan.candidates import Slot
from enew.scan.invocation import Invocation
from enew.scan.match import Match, chooses_how
from enew.scan.matcher import Matcher
from enew.scan.matching import mistake_in, probes
from enew.scan.questions import GivenUp
from enew.worker.names import has_word

_NO_VARIANTS = (
    *("check", "validate", "verbose", "copy", "warn", "progress", "debug", "quiet"),
    *("average", "col", "column", "dim", "name", "return", "include", "device", "dtype"),
)
"""Words for an option that chooses no variant, or one that is tried elsewhere."""
_ROUNDING = 1e-9
_NEAR = 0.15
"""A value within this share of the default's is a variant of it, and not another quantity."""


class Variations(NamedTuple):
    matches: list[Match]
    remarks: list[str]
    """On each value that is unusual, or is not checked."""
    untried: list[str]
    """The options that change nothing on everyday input."""


def variations(matcher: Matcher, found: list[Match]) -> Variations:
    every = Variations([], [], [])
    for match in found:
        for call in _varied_calls(matcher, match):
            assert call.option
            slot, value = call.option
            try:
                # Such an option is there to depart from the formula on some other input.
                if not chooses_how(call) and _is_within(0, matcher, match, call):
                    every.untried.append(slot.name)
                    continue
                varied, words = _variation(matcher, match, call)
            except GivenUp as why:
                varied, words = None, f"{why}, and is not checked"
            if varied:
                every.matches.append(varied)
            remark = f"with {slot.name}={value} {words}"
            if words and remark not in every.remarks:
                every.remarks.append(remark)
    return every


def _varied_calls(matcher: Matcher, match: Match) -> Iterator[Invocation]:
    call, candidate = match.call, matcher.candidate
    taken: list[Slot] = [*call.slots, *dict(call.settings)]
    for slot in candidate.slots:
        if slot in taken or has_word(slot.name, _NO_VARIANTS):
            continue
        # An option of an object that holds many metrics is seldom about this one.
        is_of_many = candidate.member or (
            candidate.method and slot.call == candidate.rows_call == 0
        )
        varied = (replace(call, option=(slot, value)) for value in slot.choices)
        yield from filter(chooses_how, varied) if is_of_many else varied


def _variation(matcher: Matcher, default: Match, call: Invocation) -> tuple[Match | None, str]:
    reading, kind, ask = default.reading, call.domain, matcher.questions.asking(call)
    formula = reading.formula
    if error := matcher.questions.error(call, reading.completed(probes(kind)[0])):
        # Some values were only guessed from the docstring, and those are refused.
        return None, "" if error.refusal else f"it {error}, and is not checked"
    matcher.doubt = ""
    if found := matcher.matches_of(call):
        match = min(found, key=lambda match: match.reading.formula is not formula)
        is_another_variant = match.reading.variant.choices != reading.variant.choices
        return replace(match, is_another_variant=is_another_variant), ""
    as_the_default = replace(default, call=call)
    if chooses_how(call) and not matcher.doubt and (mistake := mistake_in(ask, kind, formula)):
        return as_the_default, f"it computes something else than {formula.id}: {mistake}"
    if _is_within(_NEAR, matcher, default, call) and neighbours.out_of_bounds(
        reading, ask, kind, default.scale
    ):
        return as_the_default, f"it leaves the range of {formula.id}, and is checked as that"
    return None, f"{matcher.doubt or 'it computes something else'}, and is not checked"


def _is_within(share: float, matcher: Matcher, default: Match, call: Invocation) -> bool:
    """Of the default's answers, on every probe."""
    cases = [default.reading.completed(case) for case in probes(call.domain)]
    usual, varied = (
        answers.floats([matcher.questions.ask(each, case) for case in cases])
        for each in (default.call, call)
    )
    if usual is None or varied is None or usual.size != varied.size:
        return False
    return bool(np.allclose(varied.ravel(), usual.ravel(), rtol=share, atol=_ROUNDING))
