"""What the scan has made of one candidate."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from enew.scan.candidates import Candidate


@dataclass(frozen=True)
class Form:
    """One implementation for subject.toml."""

    formula: str
    description: str
    snippets: dict[str, str]
    declared: dict[str, Any] = field(default_factory=dict)
    excludes: dict[str, str] = field(default_factory=dict)
    setup: str = ""
    """Python that the snippets need."""
    variation: tuple[str, ...] = ()
    """What sets it apart from the candidate's other forms of the formula."""
    may_differ: bool = False
    """From those other forms, in its conventions."""
    swapped: bool = False


class Reason(Enum):
    """Why a candidate is not checked, as the heading of a list."""

    NOT_CALLED = "Could not be called"
    NEARLY = "Nearly a formula"
    NO_FORMULA = "Matches no formula"
    NO_METRIC = "Not a metric"


@dataclass
class Recognition:
    candidate: Candidate
    forms: list[Form] = field(default_factory=list)
    remark: str = ""
    """Why there is no form, or what is unusual about those that there are."""
    reason: Reason = Reason.NO_FORMULA
    """Where there is no form."""
    undecided: Literal["error", "inconclusive"] | None = None
    """It may well be a metric, but could not be run, or not be told right or wrong."""
    untried: list[str] = field(default_factory=list)
    """The options that are left at their defaults."""
