"""The types of column. Nothing outside this package asks what kind of input it holds."""

from enew.estimators.spec.domain import Domain
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.class_scores import ClassProbabilities, ClassScores
from enew.properties.metrics.columns.labels import CLASS, LABEL
from enew.properties.metrics.columns.queries import Queries
from enew.properties.metrics.columns.reals import AMOUNT, POSITIVE, REAL
from enew.properties.metrics.columns.scores import PROBABILITY, SCORE
from enew.properties.metrics.columns.wide import LabelColumns, TargetColumns

__all__ = ["AMOUNT", "CLASS", "LABEL", "PROBABILITY", "REAL", "SCORE", "CaseDraw", "ColumnType"]

FLAT: dict[str, ColumnType] = {
    "label": LABEL,
    "class": CLASS,
    "score": SCORE,
    "probability": PROBABILITY,
    "real": REAL,
    "positive": POSITIVE,
    "amount": AMOUNT,
}
QUERIES, CLASS_SCORES, CLASS_PROBABILITIES = Queries(), ClassScores(), ClassProbabilities()
LABEL_SETS, LABEL_SCORES = LabelColumns(LABEL), LabelColumns(SCORE)
_WIDE: dict[tuple[str, str], ColumnType] = {
    ("class", "score"): CLASS_SCORES,
    ("class", "probability"): CLASS_PROBABILITIES,
    ("grade", "score"): QUERIES,
    ("label", "label"): LABEL_SETS,
    ("label", "score"): LABEL_SCORES,
    ("real", "real"): TargetColumns(REAL),
    ("amount", "amount"): TargetColumns(AMOUNT),
}


def type_of(domain: Domain) -> ColumnType:
    """That of the output column, which also knows the truth that goes with it."""
    truth, output = domain.truth, domain.output
    return _WIDE[truth.holds, output.holds] if output.wide else FLAT[output.holds]


FURTHER_VALUES: dict[str, tuple[float, ...]] = {
    "label": (1, 0),
    "class": (0, 1, 2),
    "grade": (1, 0, 2, 4),
    "score": (0.5, -2.0, 0.125, 0.75, 3.0),
    "probability": (0.5, 0.0, 0.125, 0.25, 0.875, 1.0),
    "real": (1.0, -7.5, -0.25, 0.0, 2.0, 150.0),
    "positive": (1.0, 0.125, 0.5, 2.0, 19.75, 1200.0),
}
"""What a domain's further columns are filled with, the plainest first."""
