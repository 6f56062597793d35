"""The types of column. Nothing outside this package asks what kind of input it holds."""

from functools import cache

from enew.estimators.spec.domain import Domain, Input
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.boxes import BOX
from enew.properties.metrics.columns.class_scores import ClassProbabilities, ClassScores
from enew.properties.metrics.columns.declared import Declared
from enew.properties.metrics.columns.labels import CLASS, LABEL
from enew.properties.metrics.columns.queries import Queries
from enew.properties.metrics.columns.reals import AMOUNT, POSITIVE, REAL
from enew.properties.metrics.columns.scores import PROBABILITY, SCORE
from enew.properties.metrics.columns.texts import TEXT
from enew.properties.metrics.columns.whole_numbers import COUNT, GRADE, GROUP
from enew.properties.metrics.columns.wide import LabelColumns, TargetColumns

__all__ = [
    "AMOUNT",
    "BOX",
    "CLASS",
    "COUNT",
    "GROUP",
    "LABEL",
    "PROBABILITY",
    "REAL",
    "SCORE",
    "TEXT",
    "CaseDraw",
    "ColumnType",
    "Declared",
]

FLAT: dict[str, ColumnType] = {
    "label": LABEL,
    "class": CLASS,
    "score": SCORE,
    "probability": PROBABILITY,
    "real": REAL,
    "positive": POSITIVE,
    "amount": AMOUNT,
}
KINDS = FLAT | {"grade": GRADE, "count": COUNT, "group": GROUP, "text": TEXT, "box": BOX}
"""The type that draws, describes and simplifies the values of each kind."""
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
    """A usual pair of truth and output has a type of its own. Any other inputs are Declared."""
    if domain.pair and len(domain.inputs) == 2:
        return _of_a_pair(domain)
    return _declared(domain.inputs)


def _of_a_pair(domain: Domain) -> ColumnType:
    truth, output = domain.truth, domain.output
    return _WIDE[truth.kind, output.kind] if output.wide else FLAT[output.kind]


@cache
def _declared(inputs: tuple[Input, ...]) -> Declared:
    domain = Domain("", "", inputs)
    return Declared(domain, KINDS, _of_a_pair(domain) if domain.pair else None)
