"""Holds a candidate to its name, where its answers are not those of the formula that it names."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from enew.estimators.spec.domain import POSITIVE_TARGETS
from enew.scan import neighbours
from enew.scan.candidates import stem
from enew.scan.invocation import ONE_AT_A_TIME
from enew.scan.match import Match
from enew.scan.matcher import Matcher
from enew.scan.matching import Reading, formulas_on, mistake_in, probes, roughly_follows

_WHOLE = ("{}", "np.mean({})")


def ways_as_named(matcher: Matcher) -> Iterator[Match]:
    """Each call that gives an answer on the input of the formula that its name suggests."""
    for container, kinds in matcher.offered.items():
        for kind in kinds:
            named = [f for f in formulas_on(kind) if stem(f) == matcher.candidate.named_like]
            for formula, call in product(named, matcher.calls(kind, container) if named else ()):
                has_its_parameters = call.parameters == tuple(p.name for p in formula.parameters)
                if has_its_parameters and (call.result in _WHOLE or container.is_frame):
                    yield Match(call, Reading.plain(formula), 1)


def is_right_by_class(matcher: Matcher, ways: list[Match]) -> bool:
    of_class_1 = ((way, replace(way.call, result="{}[1]")) for way in ways)
    return any(
        way.reading.fits(matcher.questions.asking(call), probes(call.domain))
        for way, call in of_class_1
    )


def wrong_form(matcher: Matcher, ways: list[Match], found: list[Match]) -> tuple[Match, str] | None:
    """How to call it as the named formula, and what it computes instead."""
    asking = matcher.questions.asking
    if not matcher.candidate.stream:  # the mean over its calls may be enew's own mistake
        ways = [way for way in ways if way.call.container not in ONE_AT_A_TIME]
    if any(neighbours.ignores_the_names_of_classes(asking(w.call), w.call.domain) for w in ways):
        return None
    for other, way in product(found, ways):
        takes_the_same = (other.call.domain, other.call.slots) == (way.call.domain, way.call.slots)
        # A function named for a curve may well give the area under it.
        if takes_the_same and other.reading.formula.shape == way.reading.formula.shape:
            return way, str(other)
    # A precision of ranked lists takes other input than precision. One of reals takes any numbers.
    if any(other.call.domain is not POSITIVE_TARGETS for other in found):
        return None
    for way in ways:
        if words := mistake_in(asking(way.call), way.call.domain, way.reading.formula):
            return way, f"something else: {words}"
    if found:
        return None
    for way in ways:
        if roughly_follows(asking(way.call), way.call.domain, way.reading.formula):
            return way, "something else"
    return None
