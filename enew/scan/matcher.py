"""Tries each way to call a candidate on each kind of input, until its answers match a formula's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from enew.estimators.spec import domain
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.formula import Formula
from enew.properties.metrics import narrowing
from enew.properties.metrics.case import mapped
from enew.properties.records.conditions import parse
from enew.scan import neighbours
from enew.scan.binding import invocations, names_for
from enew.scan.candidates import Candidate, formula_named, stem
from enew.scan.invocation import ARRAYS, LISTS, ONE_AT_A_TIME, SERIES, XARRAY, Container, Invocation
from enew.scan.match import Match, chooses_how
from enew.scan.matching import formulas_on, kinds, matches, probes
from enew.scan.questions import Questions, size_of
from enew.worker.names import WEIGHTS

_MOST_PARTS = 4
"""Of an answer such as (statistic, p) or (precision, recall, F, support)."""
_THE_VALUE = re.compile(r"\W*(total|value|score|statistic|result|estimate)\W*")
"""Names for the part of a result that is the metric itself."""
_CURVES = ("roc", "det", "pr-curve")
_OTHER_AXES = "(lambda y, x, *rest: (x, y, *rest))(*{})"
"""Libraries give the two axes of a curve in either order."""
_OF_LABELS = (domain.LABELS, domain.CLASS_LABELS)


class Matcher:
    """``plain`` keeps to calls that need no adapter."""

    def __init__(
        self,
        candidate: Candidate,
        questions: Questions,
        offered: Mapping[Container, Sequence[Domain]],
        plain: bool,
    ) -> None:
        self.candidate, self.questions, self.offered = candidate, questions, offered
        self._plain = plain
        self.doubt = ""
        """How it differs from a formula whose values it has on everyday input."""

    def best(self) -> list[Match]:
        """In the first container that works or, since both are meant to, in each kind of frame."""
        found: list[Match] = []
        for container in self.offered:
            if not found or container.is_frame:
                found += self._best_in(container)
        return found

    def is_the_value(self, member: str) -> bool:
        named = self.candidate.named_like
        return bool(_THE_VALUE.fullmatch(member) or (named and formula_named(member) == named))

    def calls(self, kind: Domain, container: Container) -> Iterator[Invocation]:
        """Those that give an answer. Where that is several numbers, also the ways to take one."""
        for call in invocations(self.candidate, kind, container):
            if self._plain and not _needs_no_adapter(call):
                continue
            if self.questions.ask(call, probes(kind)[0]) is not None:
                yield call
                yield from () if self._plain else self._parts(call)

    def _parts(self, call: Invocation) -> Iterator[Invocation]:
        case = probes(call.domain)[0]
        value = self.questions.ask(call, case)
        members = self.questions.members[call.domain, call.container]
        if call.container.is_frame:  # the result has a column for each model
            own_column = f"[{call.domain.output.name!r}]"
            yield from [replace(call, result="{}" + own_column)] if own_column in members else []
        elif members or not (size := size_of(value)):
            own = filter(self.is_the_value, members)
            yield from (replace(call, result="{}" + member) for member in own)
        elif self._is_by_class(call):
            yield from self._of_the_classes(call, isinstance(value, dict))
        elif isinstance(value, dict):
            return
        elif size == case.rows:
            # Without some sign, any subtraction would be a mean error.
            if self.candidate.seems_a_metric and not self.candidate.member:
                yield replace(call, result="np.mean({})")
        elif 2 <= size <= _MOST_PARTS and not self.candidate.member:
            yield from (replace(call, result=f"{{}}[{item}]") for item in range(size))
            if self.candidate.named_like in _CURVES:
                yield replace(call, result=_OTHER_AXES)

    def _is_by_class(self, call: Invocation) -> bool:
        kind = call.domain if call.domain.truth.kind == "class" else domain.CLASS_LABELS
        if len(call.slots) != len(kind.inputs):
            return False
        ask = self.questions.asking(replace(call, domain=kind))
        return all(size_of(ask(case)) == case.classes for case in probes(kind))

    def _of_the_classes(self, call: Invocation, is_a_dictionary: bool) -> Iterator[Invocation]:
        """Class 1 has a value on every input only if the candidate is told that it exists."""
        classes = self.candidate.slot(("classes", "labels"))
        if classes and is_a_dictionary:
            if call.domain is domain.LABELS:
                yield replace(call, settings=(*call.settings, (classes, "[0, 1]")), result="{}[1]")
        else:
            values = "list({}.values())" if is_a_dictionary else "{}"
            yield replace(call, result=f"np.mean({values})")

    def matches_of(self, call: Invocation) -> list[Match]:
        """The least odd first."""
        readings = matches(self.questions.asking(call), call.domain, call.parameters)
        found = sorted((Match(call, *each) for each in readings), key=lambda m: m.oddness)
        return list(filter(self._is_borne_out, found))

    def _is_borne_out(self, match: Match) -> bool:
        """Without a name that agrees, a match may be a coincidence of the probes."""
        formula, call = match.reading.formula, match.call
        if any(self.candidate.slot(names_for(name)) for name, _ in match.reading.fixed):
            return False  # it has the parameter, and is right only at its default
        is_accepted = match.reading.variant.standing == "accepted"
        # The name speaks for the defaults. It does not speak for enew's own mean over calls.
        is_vouched = match.is_as_named and (not call.option or self._is_a_mere_method(match))
        if is_vouched and (is_accepted or call.container not in ONE_AT_A_TIME):
            return match.scale > 0  # a percentage is a custom, but the other sign is a mistake
        # Nearly any ratio's micro average is the accuracy.
        if (call.average == "micro" and not match.is_as_named) or not is_accepted:
            return False
        ask = self.questions.asking(call)
        if words := neighbours.difference_from(match.reading, ask, call.domain, match.scale):
            self.doubt = self.doubt or f"it agrees with {formula.id} on everyday input, but {words}"
            return False
        if call.domain.truth.kind not in ("label", "class") or len(call.slots) != 2:
            return True
        on_reals = self.questions.asking(replace(call, domain=domain.POSITIVE_TARGETS))
        return not neighbours.measures_reals(on_reals)

    def _is_a_mere_method(self, match: Match) -> bool:
        call, ask = match.call, self.questions.asking(match.call)
        return chooses_how(call) and not neighbours.differs_on_poor_predictions(
            match.reading, ask, call.domain, match.scale
        )

    def _best_in(self, container: Container) -> list[Match]:
        """The kinds of input that its name suggests are tried first."""
        named, order = self.candidate.named_like, list(kinds())
        found: list[Match] = []
        for kind in sorted(self.offered[container], key=lambda kind: not _holds(kind, named)):
            if self._is_worth_trying(kind, found):
                for call in self.calls(kind, container):
                    found += self.matches_of(call)
                found.sort(key=lambda m: (not m.is_as_named, order.index(m.call.domain), m.oddness))
        return _one_for_each_call([match for match in found if match.is_as_named] or found)

    def _is_worth_trying(self, kind: Domain, found: list[Match]) -> bool:
        named = self.candidate.named_like
        if _holds(kind, named):
            return True
        # What takes the input of its name is no function of masks or texts. It may be of clusters.
        if named and self.questions.has_answered and not kind.id and kind.truth.kind != "group":
            return False
        return not found or _is_related(kind, found[0])

    def completed(self, match: Match) -> Match:
        return self._with_domain(self._with_weights(match))

    def _with_weights(self, match: Match) -> Match:
        """An argument called sample_weight is taken at its word. Any other has to act like one."""
        call, reading, plain = match.call, match.reading, probes(match.call.domain)
        slots = (slot for name in WEIGHTS for slot in self.candidate.row_slots if slot.name == name)
        slot = next(slots, None)
        is_averaged_here = "per-row" in reading.formula.traits or "np.mean" in call.result
        if not slot or call.container not in (ARRAYS, XARRAY, SERIES, LISTS) or is_averaged_here:
            return match
        weighted = [replace(c, weights=tuple(1.0 + r % 3 for r in range(c.rows))) for c in plain]
        ask = self.questions.asking(call := replace(call, weights=slot))
        acts_like_one = slot.name.startswith("sample") or reading.fits(ask, weighted, match.scale)
        takes_none = reading.fits(ask, plain, match.scale)
        return replace(match, call=call) if acts_like_one and takes_none else match

    def _with_domain(self, match: Match) -> Match:
        """To refuse part of the formula's domain on purpose, such as scores over 1, is no fault."""
        call, reading = match.call, match.reading
        if reading.formula.domain is call.domain or not call.domain.id:
            return match
        wider = [reading.completed(case) for case in probes(reading.formula.domain)]
        if reading.formula.domain.output.kind == "score":
            wider = [replace(case, output=mapped(_as_a_logit, case.output)) for case in wider]
        errors = {case: self.questions.error(call, case) for case in wider}
        refused = [case for case, error in errors.items() if error and error.refusal]
        for text in narrowing.likely_conditions(reading.caller) if refused else ():
            inside = (narrowing.moved_inside(reading.caller, c, parse(text)) for c in refused)
            if not any(self.questions.error(call, case) for case in inside):
                return replace(match, domain=text)
        return match


def _as_a_logit(score: float) -> float:
    return 8 * score - 4


def _needs_no_adapter(call: Invocation) -> bool:
    """``enew check`` gives the inputs by position, with the first two in either order."""
    order = call.order
    is_in_order = sorted(order[:2]) + order[2:] == list(range(len(order)))
    given = ("num_classes", f'"{call.average}"', *call.parameters)
    are_usual = all(code in given or slot.name in WEIGHTS for slot, code in call.settings)
    return is_in_order and are_usual and not call.negated


def _holds(kind: Domain, named: str) -> bool:
    return named in map(stem, formulas_on(kind))


def _one_for_each_call(found: list[Match]) -> list[Match]:
    """Of those on the first one's kind of input, or on a kind that goes with it."""
    answered_whole = {match.call.domain for match in found if match.call.result == "{}"}
    best: dict[object, Match] = {}
    for match in found:
        call = match.call
        is_a_needless_mean = "np.mean" in call.result and call.domain in answered_whole
        if _belongs_with(match, found[0]) and not is_a_needless_mean:
            best.setdefault((call.domain, call.average, call.result), match)
    # Two ways to call it may give the same formula.
    by_formula: dict[Formula, Match] = {}
    for match in best.values():
        by_formula.setdefault(match.reading.formula, match)
    return list(by_formula.values())


def _is_related(kind: Domain, match: Match) -> bool:
    """Once a function is known, it is asked only for the same formula on other inputs."""
    if kind is domain.CLASS_LABELS and match.call.domain is domain.LABELS:
        return True
    is_of_scores = kind is domain.CLASS_PROBABILITIES and match.call.domain is domain.PROBABILITIES
    # A name led to a later kind first, and what is found there may be a coincidence.
    is_earlier = list(kinds()).index(kind) < list(kinds()).index(match.call.domain)
    return is_of_scores or (is_earlier and not match.is_as_named)


def _belongs_with(match: Match, first: Match) -> bool:
    own, other = match.call.domain, first.call.domain
    of_scores = {own, other} == {domain.PROBABILITIES, domain.CLASS_PROBABILITIES}
    is_the_same = stem(match.reading.formula) == stem(first.reading.formula)
    return own is other or {own, other} == set(_OF_LABELS) or (of_scores and is_the_same)
