"""Says what a scan checks and what it leaves out, for the terminal and for the report."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from enew.reports.views import grouped
from enew.scan.outcome import Reason, Recognition

_WIDTH = 100
_WIDEST_NAME = 46
_LONGEST_ERROR = 110
_MOST_NAMES = 30
"""In one list in the terminal. The report has them all."""


class Listing(NamedTuple):
    module: str
    found: list[Recognition]
    others: list[str]
    """The names of what takes no rows."""
    unloaded: dict[str, str]
    """The error of each module that cannot be imported."""

    def headline(self) -> str:
        checked = sum(bool(each.forms) for each in self.found)
        total = len(self.found) + len(self.others)
        counts = (f"{reason.value.lower()}: {len(self._left(reason))}" for reason in Reason)
        return (
            f"{self.module}: {checked} of {total} functions, classes and results are checked."
            f" Of the rest, {', '.join(counts)}."
        )

    def lines(self) -> Iterator[str]:
        yield textwrap.fill(self.headline(), _WIDTH)
        known = [each for each in self.found if each.forms]
        width = min(max((len(each.candidate.name) for each in known), default=0), _WIDEST_NAME)
        for each in known:
            described = ", ".join(form.description for form in each.forms)
            yield _wrapped(f"{each.candidate.name:{width}}  {described}", 2, width + 4)
            yield from [_wrapped(each.remark, 4)] if each.remark else []
        yield from (_wrapped(sentence, 0) for sentence in self._untried())
        for reason in Reason:
            lines = [_wrapped(line, 2) for line in self._by_remark(reason, _MOST_NAMES)]
            yield from [f"\n{reason.value}:", *lines] if lines else []
        if self.unloaded:
            yield "\nCannot be imported:"
        yield from (_wrapped(f"{name}: {error}", 2) for name, error in self.unloaded.items())
        yield ""

    def notes(self) -> Iterator[str]:
        yield self.headline()
        for each in self.found:
            yield from (
                [f"{each.candidate.name}: {each.remark}."] if each.forms and each.remark else []
            )
        yield from self._untried()
        for reason in Reason:
            yield from (f"{reason.value}: {line}." for line in self._by_remark(reason))

    def _untried(self) -> Iterator[str]:
        if names := sorted({name for each in self.found for name in each.untried}):
            yield (
                "These options change nothing on everyday input, and are left at their defaults:"
                f" {', '.join(names)}."
            )

    def _left(self, reason: Reason) -> list[tuple[str, str]]:
        """The name of each with its remark."""
        left = [each for each in self.found if not each.forms and each.reason is reason]
        others = self.others if reason is Reason.NO_METRIC else []
        return [(each.candidate.name, each.remark) for each in left] + [(n, "") for n in others]

    def _by_remark(self, reason: Reason, most: int | None = None) -> Iterator[str]:
        for remark, some in grouped(self._left(reason), lambda each: each[1]).items():
            names = [name for name, _ in some]
            if most and len(names) > most:
                names[most:] = [f"and {len(names) - most} more"]
            if reason is Reason.NOT_CALLED:
                remark = textwrap.shorten(remark, _LONGEST_ERROR)
            yield ", ".join(names) + (f": {remark}" if remark else "")


def _wrapped(text: str, first: int, further: int = 0) -> str:
    """With so many spaces before its first line and before the further ones."""
    margin, hanging = " " * first, " " * (further or first + 2)
    return textwrap.fill(
        text, _WIDTH, initial_indent=margin, subsequent_indent=hanging, break_on_hyphens=False
    )
