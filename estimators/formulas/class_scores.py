"""Formulas on a score for each of many classes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.areas import roc_auc
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.lift import CLASSES, MeanOfParts, Parts, lift
from enew.estimators.spec.mistakes import instead, naming, on_output
from enew.estimators.spec.table import Table

__all__ = ["roc_auc_ovr"]


def roc_auc_ovr(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean, over the classes, of the ROC-AUC of each against the rest. NaN if one is absent.

    ``y_true`` holds 0 to K − 1, and ``y_score`` has a column for each class.

    >>> roc_auc_ovr([0, 1, 2], [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.2, 0.7, 0.1]])
    0.75
    """
    truth, scores = (
        inputs.numbers(y_true, "y_true"),
        inputs.matrix(y_score, "y_score", infinite=True),
    )
    classes = np.arange(scores.shape[1])
    inputs.refuse(
        ~np.isin(truth, classes), truth, "y_true", "holds a class with no column of scores"
    )
    return float(
        np.mean([roc_auc(truth == k, scores[:, k], sample_weight=sample_weight) for k in classes])
    )


def _by_support(table: Table) -> Parts:
    return ((sum(w for y, _, w in part if y), part) for _, part in CLASSES.parts(table))


def _pooled(table: Table) -> Parts:
    parts = [part for _, part in CLASSES.parts(table)]
    truth, output = (sum((getattr(p, name) for p in parts), ()) for name in ("truth", "output"))
    yield 1, Table(truth, output, table.weight * len(parts))


_AUC = FORMULAS["roc-auc"]
lift(
    _AUC,
    over=CLASSES,
    id="roc-auc-ovr:macro",
    title="ROC-AUC, each class against the rest",
    latex=r"\frac1K\sum_k\mathrm{AUC}(y=k,\ s_k)",
    statement="The mean, over the classes, of the AUC with which its column of scores finds each.",
    source="Fawcett (2006), An introduction to ROC analysis, section 9, with equal class weights",
    fast=roc_auc_ovr,
    mistakes=naming(
        instead(
            "weighted-average",
            "classes are weighted by their size",
            MeanOfParts(_AUC.definition, replace(CLASSES, parts=_by_support)),
        ),
        instead(
            "micro-average",
            "all classes are pooled into one AUC",
            MeanOfParts(_AUC.definition, replace(CLASSES, parts=_pooled)),
        ),
        on_output(
            "winning-class",
            "only the winning class of each row is used",
            lambda s: np.eye(s.shape[1])[s.argmax(1)],
        ),
    ),
)
