"""The types of column. Nothing outside this package asks what kind of input it holds."""

from collections.abc import Callable
from functools import cache

from enew.estimators.spec.domain import Arguments, Domain, Input
from enew.properties.metrics.columns.base import CaseDraw, ColumnType
from enew.properties.metrics.columns.boxes import BOX
from enew.properties.metrics.columns.class_scores import ClassProbabilities, ClassScores
from enew.properties.metrics.columns.declared import Declared
from enew.properties.metrics.columns.labels import CLASS, LABEL
from enew.properties.metrics.columns.mask_pairs import MASK_PAIR
from enew.properties.metrics.columns.queries import Queries
from enew.properties.metrics.columns.reals import AMOUNT, LOG_PROBABILITY, POSITIVE, REAL
from enew.properties.metrics.columns.scenes import SCENES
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
KINDS |= {"log-probability": LOG_PROBABILITY}
KINDS |= {"mask": MASK_PAIR, "objects": SCENES, "detections": SCENES}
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
    """A usual pair has a type of its own, as irregular inputs have. Any others are Declared."""
    if domain.inputs[0].is_irregular:
        return KINDS[domain.inputs[0].kind]
    if domain.pair and len(domain.inputs) == 2:
        return _of_a_pair(domain)
    return _declared(domain.inputs, domain.made_valid)


def _of_a_pair(domain: Domain) -> ColumnType:
    truth, output = domain.truth, domain.output
    return _WIDE[truth.kind, output.kind] if output.wide else FLAT[output.kind]


@cache
def _declared(
    inputs: tuple[Input, ...], made_valid: Callable[[Arguments], Arguments] | None
) -> Declared:
    domain = Domain("", "", inputs, made_valid=made_valid)
    return Declared(domain, KINDS, _of_a_pair(domain) if domain.pair else None)
