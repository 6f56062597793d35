"""What a formula is given: the columns of its input, and its parameters."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from enew.estimators.spec.mistakes import (
    OTHER_CLASS,
    OTHER_CLASS_SCORES,
    SQUASHED,
    SWAPPED,
    Mistake,
)

Holds = Literal["label", "class", "score", "probability", "real"]
"""A label is 0 or 1, and a class is 0 to K − 1. properties/metrics/columns draws each type."""


class Column(NamedTuple):
    name: str
    holds: Holds


@dataclass(frozen=True, eq=False)
class Domain:
    id: str
    section: str
    """The heading under which its formulas are listed."""
    truth: Column
    output: Column
    mistakes: tuple[Mistake, ...] = ()
    """Those that can befall any formula on these columns."""


class Parameter(NamedTuple):
    name: str
    values: tuple[Any, ...]
    """The ones to try, the plainest first."""


_LABEL, _OF_SCORES = Column("y_true", "label"), (OTHER_CLASS, OTHER_CLASS_SCORES, *SQUASHED)
LABELS = Domain(
    "labels", "Binary classifiers", _LABEL, Column("y_pred", "label"), (SWAPPED, OTHER_CLASS)
)
CLASS_LABELS = Domain(
    "classes", "Many classes", Column("y_true", "class"), Column("y_pred", "class"), (SWAPPED,)
)
SCORES = Domain("scores", "Scores and curves", _LABEL, Column("y_score", "score"), _OF_SCORES)
PROBABILITIES = Domain(
    "probabilities", "Probabilities", _LABEL, Column("y_score", "probability"), _OF_SCORES
)
TARGETS = Domain(
    "targets", "Regression", Column("y_true", "real"), Column("y_pred", "real"), (SWAPPED,)
)
DOMAINS = {domain.id: domain for domain in (LABELS, CLASS_LABELS, SCORES, PROBABILITIES, TARGETS)}
