"""The types of column. Nothing outside this package asks what kind of input it holds."""

from enew.estimators.spec.domain import Domain
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.labels import CLASS, LABEL
from enew.properties.metrics.columns.reals import REAL
from enew.properties.metrics.columns.scores import PROBABILITY, SCORE

__all__ = ["CLASS", "LABEL", "PROBABILITY", "REAL", "SCORE", "CaseDraw", "ColumnType", "type_of"]

TYPES = {"label": LABEL, "class": CLASS, "score": SCORE, "probability": PROBABILITY, "real": REAL}


def type_of(domain: Domain) -> ColumnType:
    """That of the output column, which also knows the truth that goes with it."""
    return TYPES[domain.output.holds]
