"""The types of column. Nothing outside this package asks what kind of input it holds."""

from enew.estimators.spec.domain import Domain
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.labels import CLASS, LABEL
from enew.properties.metrics.columns.reals import POSITIVE, REAL
from enew.properties.metrics.columns.scores import PROBABILITY, SCORE
from enew.properties.metrics.columns.wide import ClassScores, Columns, Queries

__all__ = ["CLASS", "LABEL", "PROBABILITY", "REAL", "SCORE", "CaseDraw", "ColumnType"]

FLAT: dict[str, ColumnType] = {
    "label": LABEL,
    "class": CLASS,
    "score": SCORE,
    "probability": PROBABILITY,
    "real": REAL,
    "positive": POSITIVE,
}
QUERIES = Queries()
_WIDE: dict[tuple[str, str], ColumnType] = {
    ("class", "score"): ClassScores(),
    ("grade", "score"): QUERIES,
    ("label", "label"): Columns(LABEL),
    ("label", "score"): Columns(SCORE),
    ("real", "real"): Columns(REAL),
}


def type_of(domain: Domain) -> ColumnType:
    """That of the output column, which also knows the truth that goes with it."""
    truth, output = domain.truth, domain.output
    return _WIDE[truth.holds, output.holds] if output.wide else FLAT[output.holds]
