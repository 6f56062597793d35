"""Describes a fault by its failures, and recognises an accepted fault in a later run."""

from collections.abc import Callable, Sequence

from enew.properties.engine.examiner import Explanation
from enew.properties.engine.law import Broken
from enew.properties.records.accepted import AcceptedFinding, PinnedFault
from enew.properties.records.run import Behaviour, PinnedAnswer

_ERROR_MARGIN = 100
"""Another seed may bring an input on which the same fault errs this many times as much."""
_NO_BOUND = 0.01
"""An error that may reach this is plain to see, and its size says nothing of its cause."""


def described(
    failures: Sequence[Broken], shown: Explanation, answers: Sequence[PinnedAnswer]
) -> Behaviour:
    """What all the failures of one check have in common."""
    needs = shown.cause.removeprefix("crash-").removeprefix("refusal-")
    fitting = {each.fits(shown.mistake) for each in failures} if shown.mistake else set()
    return Behaviour(
        faults=tuple(sorted({each.cause for each in failures})),
        largest_error=max(each.error for each in failures),
        mistake=shown.mistake if fitting - {None} == {True} else "",
        needs=needs if all(needs in each.features for each in failures) else "",
        answers=tuple(answers),
    )


class Excuses:
    """Tells which accepted findings explain a failure on one family.

    ``was_luck`` says whether the family is still right on the seed and effort of a pinned fault.
    A family that was right then may fail on another seed, but not on the same one.
    """

    def __init__(
        self,
        accepted: Sequence[AcceptedFinding],
        family: str,
        was_luck: Callable[[PinnedFault], bool],
    ) -> None:
        # The finding with a tested mistake knows its own failures best.
        self._accepted = sorted(accepted, key=lambda e: not (e.behaviour and e.behaviour.mistake))
        self._family, self._was_luck = family, was_luck

    def __call__(self, broken: Broken) -> str:
        return next((entry.id for entry in self._accepted if self._explains(entry, broken)), "")

    def all_for(self, broken: Broken) -> list[str]:
        return [entry.id for entry in self._accepted if self._explains(entry, broken)]

    def _explains(self, entry: AcceptedFinding, broken: Broken) -> bool:
        pinned = entry.behaviour
        if not pinned or (entry.verdict, broken.verdict) == ("warn", "fail"):
            return False
        fits = broken.fits(pinned.mistake) if pinned.mistake else None
        if fits is not None:
            return fits
        bound = _ERROR_MARGIN * pinned.largest_error
        is_alike = (
            broken.cause in pinned.faults
            and (bound > _NO_BOUND or broken.error <= bound)
            and (not pinned.needs or pinned.needs in broken.features)
        )
        return is_alike and (self._family not in pinned.right_on or self._was_luck(pinned))
