"""Each class against the rest: its size, precision, recall, F1 and, with class scores, its AUC."""

from collections.abc import Iterator

import numpy as np

from enew.audit.intervals import Z
from enew.audit.predictions import Predictions
from enew.estimators.formulas.inputs import over
from enew.estimators.inference.proportions import wilson
from enew.estimators.spec.formula import FORMULAS
from enew.properties.records.audit import ClassValues


def by_class(data: Predictions) -> Iterator[ClassValues]:
    if not (data.labels and data.cells):
        return
    truth, predicted, weight = data.cells.arrays()
    size = len(data.classes)
    right = np.bincount(truth, weight * (truth == predicted), size)
    true, called = (np.bincount(column, weight, size) for column in (truth, predicted))
    rows = np.bincount(data.labels.truth, minlength=size)
    each = data.against_the_rest() if data.class_scores else ()
    areas = [one.value(FORMULAS["roc-auc"]) for one in each]
    are_counts = data.labels.weight is None and data.group is None
    for at, name in enumerate(data.classes):
        trials = {"precision": called[at], "tpr": true[at]}
        values = {id: over(right[at], total) for id, total in trials.items()}
        values["f1"] = over(2 * right[at], called[at] + true[at])
        yield ClassValues(
            name=name,
            rows=int(rows[at]),
            values=values | ({"roc-auc": areas[at]} if areas else {}),
            intervals={id: wilson(right[at], n, Z) for id, n in trials.items() if n and are_counts},
        )
