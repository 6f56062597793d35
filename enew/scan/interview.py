"""Says what one candidate computes.

Its answers decide, and its name settles a doubt between matches. Where the name says one formula
and the answers another, the candidate is checked as what its name says.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from enew.estimators.spec.domain import Domain
from enew.properties.records.subject import Raised
from enew.scan import misnamed, neighbours
from enew.scan.candidates import Candidate
from enew.scan.invocation import Container
from enew.scan.match import Match
from enew.scan.matcher import Matcher
from enew.scan.matching import probes
from enew.scan.options import variations
from enew.scan.outcome import Reason, Recognition
from enew.scan.procedures import as_a_procedure
from enew.scan.questions import PLOTS, GivenUp, Questions
from enew.subjects.remote import Send
from enew.worker.names import has_word

_BROKEN_CODE = ("ImportError", "ModuleNotFoundError", "NameError", "SyntaxError")
"""Exceptions that say nothing about the input: the function would raise them on any."""
_OF_HELPERS = ("data", "check", "validate", "format", "convert", "prepare", "process", "align")
"""Words in the names of functions that take a metric's arguments, and prepare them."""
_UNKNOWN = "its answers are those of no formula that enew knows"


class Interview:
    """``offered`` has the kinds of input to try in each container. ``plain`` allows no adapter."""

    def __init__(
        self,
        candidate: Candidate,
        send: Send,
        offered: Mapping[Container, Sequence[Domain]],
        plain: bool,
    ) -> None:
        self.candidate, self._send, self._plain = candidate, send, plain
        self._questions = Questions(send)
        self._matcher = Matcher(candidate, self._questions, offered, plain)

    def recognitions(self) -> list[Recognition]:
        """Its own or, if it only returns a result with named parts, one for each part."""
        try:
            if not self._plain and (procedure := as_a_procedure(self.candidate, self._questions)):
                return [procedure]
            found = self._matcher.best()
            members = [] if self._plain else list(self._of_its_members())
            if not any(each.forms or each.undecided for each in members):
                return [self._recognition(found)]
            return [self._recognition(found), *members] if found else members
        except GivenUp as why:
            return [self._given_up(str(why))]

    def _given_up(self, why: str) -> Recognition:
        candidate = self.candidate
        if why == PLOTS:
            return Recognition(candidate, [], why, Reason.NO_METRIC)
        takes_two = sum(slot.required for slot in candidate.row_slots) == 2
        may_be_a_metric = takes_two or candidate.seems_a_metric
        return Recognition(
            candidate, [], why, Reason.NOT_CALLED, "error" if may_be_a_metric else None
        )

    def _of_its_members(self) -> Iterator[Recognition]:
        every = self._questions.members.items()
        seen = {key: members for key, members in every if members and not key[1].is_frame}
        offered: dict[str, dict[Container, list[Domain]]] = {}
        for (kind, container), members in seen.items():
            for member in members if container is next(iter(seen))[1] else ():
                offered.setdefault(member, {}).setdefault(container, []).append(kind)
        for member, kinds in offered.items():
            if not self._matcher.is_the_value(member):
                part = self.candidate.with_member(member)
                yield from Interview(part, self._send, kinds, plain=False).recognitions()

    def _recognition(self, found: list[Match]) -> Recognition:
        named, doubt = self.candidate.named_like, self._matcher.doubt
        if not found and (unrun := self._as_not_run()):
            return unrun
        if named and not any(match.is_as_named for match in found):
            return self._as_misnamed(named, found, doubt)
        return self._checked(found) if found else self._unknown(doubt)

    def _checked(self, found: list[Match], *remarks: str) -> Recognition:
        varied = variations(self._matcher, [] if self._plain else found)
        forms = [self._matcher.completed(match).form() for match in (*found, *varied.matches)]
        remark = "; ".join([*remarks, *varied.remarks])
        return Recognition(self.candidate, forms, remark, untried=varied.untried)

    def _unknown(self, doubt: str) -> Recognition:
        return Recognition(self.candidate, [], doubt, Reason.NEARLY if doubt else Reason.NO_FORMULA)

    def _as_not_run(self) -> Recognition | None:
        """Most functions that only raise take other input. A broken one must not hide there."""
        candidate, raised = self.candidate, self._questions.raised
        for each in raised:
            lacks_a_name = each.type == "AttributeError" and each.message.startswith("module ")
            if each.type in _BROKEN_CODE or lacks_a_name:
                remark = f"it {each} ({each.where})"
                return Recognition(candidate, [], remark, Reason.NOT_CALLED, "error")
        if self._questions.has_answered:
            return None
        is_a_helper = candidate.member or has_word(candidate.names[0], _OF_HELPERS)
        if is_a_helper or not (raised or candidate.seems_a_metric):
            return Recognition(candidate, reason=Reason.NO_METRIC)
        only_crashes = bool(raised) and not any(each.refusal for each in raised)
        # Any one of these signs is common in other functions, such as auc(x, y) for any curve.
        is_a_metric = (
            sum((bool(candidate.named_like), candidate.takes_predictions, only_crashes)) >= 2
        )
        not_called = Recognition(candidate, [], self._why_not_run(raised), Reason.NOT_CALLED)
        return replace(not_called, undecided="error") if is_a_metric and raised else not_called

    def _why_not_run(self, raised: list[Raised]) -> str:
        if raised:
            return f"it {raised[0]}"
        if self._questions.has_asked:
            return "it returns nothing"
        required = ", ".join(slot.name for slot in self.candidate.slots if slot.required)
        return f"enew has no formula with inputs for all of {required or 'its arguments'}"

    def _as_misnamed(self, named: str, found: list[Match], doubt: str) -> Recognition:
        """It is checked as what its name says, if it is seen to take that formula's input."""
        ways = list(misnamed.ways_as_named(self._matcher))
        if not found and misnamed.is_right_by_class(self._matcher, ways):
            words = f"it gives {named} for each class, and enew has no average of that"
            return Recognition(self.candidate, remark=words)
        is_vague = self.candidate.is_vaguely_named
        if not is_vague and (wrong := misnamed.wrong_form(self._matcher, ways, found)):
            match, instead = wrong
            words = f"it is named like {named}, but computes {instead}. So it is checked as {named}"
            return Recognition(self.candidate, [self._matcher.completed(match).form()], words)
        if found:
            return self._checked(
                found, f"its name may also mean {named}. It is checked as what its answers show"
            )
        if is_vague or not ways:
            return self._unknown(doubt)
        reading, ask = ways[0].reading, self._questions.asking(ways[0].call)
        case = reading.difference(ask, probes(ways[0].call.domain))
        shown = f": {neighbours.described(reading, ask, case)}" if case else ""
        words = f"it is named like {named}, but {_UNKNOWN}{shown}"
        return Recognition(self.candidate, [], words, Reason.NEARLY, "inconclusive")
