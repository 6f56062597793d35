"""What a formula is given: the columns of its input, and its parameters."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from enew.estimators.spec.mistakes import (
    BY_ARRIVAL,
    CONFIDENCE,
    OTHER_CLASS,
    OTHER_CLASS_SCORES,
    SQUASHED,
    SWAPPED,
    TRUTH_BY_ARRIVAL,
    Mistake,
)

Holds = Literal["label", "class", "score", "probability", "real", "positive", "amount", "grade"]
"""A label is 0 or 1, and a class is 0 to K − 1. An amount is a real number that is seldom below 0
and always above −1. A grade is a whole relevance of 0 or more."""


class Column(NamedTuple):
    name: str
    holds: Holds
    wide: bool = False
    """Each row holds several values."""


@dataclass(frozen=True, eq=False)
class Domain:
    id: str
    section: str
    """The heading under which its formulas are listed."""
    truth: Column
    output: Column
    mistakes: tuple[Mistake, ...] = ()
    """Those that can befall any formula on these columns."""
    others: tuple[Column, ...] = ()
    """Further columns, such as an amount for each row."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.truth, self.output, *self.others


@dataclass(frozen=True)
class Parameter:
    name: str
    values: tuple[Any, ...]
    """The ones to try, the plainest first."""
    extremes: tuple[Any, ...] = ()
    """Tried too, but not on the probes, since a library may refuse them."""
    optional: bool = False
    """An implementation that does not name it is held to the first value."""

    @property
    def every_value(self) -> tuple[Any, ...]:
        return self.values + self.extremes

    def rank(self, value: Any) -> int:
        every = self.every_value
        return every.index(value) if value in every else len(every)


_LABEL = Column("y_true", "label")
_OF_SCORES = (OTHER_CLASS, OTHER_CLASS_SCORES, *SQUASHED, CONFIDENCE, TRUTH_BY_ARRIVAL)
LABELS = Domain(
    "labels",
    "Binary classifiers",
    _LABEL,
    Column("y_pred", "label"),
    (SWAPPED, OTHER_CLASS, *BY_ARRIVAL),
)
CLASS_LABELS = Domain(
    "classes",
    "Many classes",
    Column("y_true", "class"),
    Column("y_pred", "class"),
    (SWAPPED, *BY_ARRIVAL),
)
SCORES = Domain("scores", "Scores and curves", _LABEL, Column("y_score", "score"), _OF_SCORES)
PROBABILITIES = Domain(
    "probabilities", "Probabilities", _LABEL, Column("y_score", "probability"), _OF_SCORES
)
TARGETS = Domain(
    "targets", "Regression", Column("y_true", "real"), Column("y_pred", "real"), (SWAPPED,)
)
POSITIVE_TARGETS = Domain(
    "positive-targets",
    "Regression",
    Column("y_true", "positive"),
    Column("y_pred", "positive"),
    (SWAPPED,),
)
AMOUNTS = Domain(
    "amounts", "Regression", Column("y_true", "amount"), Column("y_pred", "amount"), (SWAPPED,)
)

_SCORE_ROWS, _LABEL_ROWS = Column("y_score", "score", True), Column("y_true", "label", True)
CLASS_SCORES = Domain("class-scores", "Scores for many classes", CLASS_LABELS.truth, _SCORE_ROWS)
CLASS_PROBABILITIES = Domain(
    "class-probabilities",
    CLASS_SCORES.section,
    CLASS_LABELS.truth,
    Column("y_score", "probability", True),
)
GRADES = Domain("queries", "Ranking", Column("y_true", "grade", True), _SCORE_ROWS)
LABEL_COLUMNS = Domain(
    "label-columns",
    "Several labels a row",
    _LABEL_ROWS,
    Column("y_pred", "label", True),
    (SWAPPED,),
)
SCORE_COLUMNS = Domain("score-columns", "Several labels a row", _LABEL_ROWS, _SCORE_ROWS)
TARGET_COLUMNS = Domain(
    "target-columns",
    "Regression",
    Column("y_true", "real", True),
    Column("y_pred", "real", True),
    (SWAPPED,),
)
AMOUNT_COLUMNS = Domain(
    "amount-columns",
    "Regression",
    Column("y_true", "amount", True),
    Column("y_pred", "amount", True),
    (SWAPPED,),
)
DOMAINS = {
    domain.id: domain
    for domain in (
        *(LABELS, CLASS_LABELS, SCORES, PROBABILITIES, CLASS_SCORES, CLASS_PROBABILITIES),
        *(LABEL_COLUMNS, SCORE_COLUMNS, TARGETS, POSITIVE_TARGETS, AMOUNTS),
        *(TARGET_COLUMNS, AMOUNT_COLUMNS, GRADES),
    )
}
