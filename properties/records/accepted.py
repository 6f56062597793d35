"""A finding that a project has accepted, with what pins its fault."""

from typing import Literal

from enew.properties.records.base import Record
from enew.properties.records.run import Behaviour, Counterexample, Effort


class PinnedFault(Behaviour):
    """The behaviour of all its checks, and the run that showed it."""

    seed: int
    effort: Effort
    right_on: tuple[str, ...] = ()
    """The families in which that run found nothing."""


class AcceptedFinding(Record):
    subject: str
    id: str
    verdict: Literal["fail", "warn"]
    check: str
    reason: str
    counterexample: Counterexample | None = None
    behaviour: PinnedFault | None = None
