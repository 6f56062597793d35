"""How well each row's scores rank its true labels above the others."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Flags, Floats
from enew.estimators.formulas.ties import TIES, tie_variants
from enew.estimators.spec.domain import SCORES
from enew.estimators.spec.exact import Scalar, Undefined, ratio
from enew.estimators.spec.formula import FORMULAS, Convention, Formula, Variant
from enew.estimators.spec.lift import ROWS, lift
from enew.estimators.spec.mistakes import Definition, on_output
from enew.estimators.spec.table import Table

__all__ = ["coverage_error", "lrap", "ranking_loss"]


def _ranks(y_true: ArrayLike, y_score: ArrayLike) -> tuple[Flags, Floats, Floats]:
    """For each true label, how many labels score at least as high, and how many true ones."""
    from scipy.stats import rankdata

    truth, scores = inputs.matrices(y_true, y_score, "y_score")
    true = inputs.indicators(truth, "y_true")
    among_all = rankdata(-scores, "max", axis=1)
    among_true = rankdata(np.where(true, among_all, np.inf), "max", axis=1)
    return true, among_all * true, among_true * true


def coverage_error(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean number of top-scored labels that it takes to cover a row's true ones.

    Both arguments have shape (n, L). Ties get their worst rank. NaN if a row has no label.

    >>> coverage_error([[1, 0, 0], [0, 0, 1]], [[0.75, 0.5, 1], [1, 0.2, 0.1]])
    2.5
    """
    true, rank, _ = _ranks(y_true, y_score)
    return inputs.mean_of_rows(np.where(true.any(1), rank.max(1), np.nan), sample_weight)


def lrap(y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean over rows of the average precision of the labels. NaN if a row has no label.

    >>> round(lrap([[1, 0, 0], [0, 0, 1]], [[0.75, 0.5, 1], [1, 0.2, 0.1]]), 4)
    0.4167
    """
    true, rank, among_true = _ranks(y_true, y_score)
    with np.errstate(invalid="ignore"):
        each = (among_true / np.maximum(rank, 1)).sum(1) / true.sum(1)
    return inputs.mean_of_rows(each, sample_weight)


def ranking_loss(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean share of pairs in which a false label scores at least as high as a true one.

    NaN if a row has no label, or every label.

    >>> ranking_loss([[1, 0, 0], [0, 0, 1]], [[0.75, 0.5, 1], [1, 0.2, 0.1]])
    0.75
    """
    true, rank, among_true = _ranks(y_true, y_score)
    with np.errstate(invalid="ignore"):
        each = (rank - among_true).sum(1) / (true.sum(1) * (~true).sum(1))
    return inputs.mean_of_rows(each, sample_weight)


def _sides(row: Table) -> tuple[list[float], list[float]]:
    return [s for y, s, _ in row if y], [s for y, s, _ in row if not y]


def _coverage(row: Table, first: int = 1) -> Scalar:
    if not (true := _sides(row)[0]):
        return Undefined("no label")
    return Fraction(sum(score >= min(true) for score in row.output) + first - 1)


def _lrap(row: Table) -> Scalar:
    true = _sides(row)[0]
    each = (Fraction(sum(t >= s for t in true), sum(t >= s for t in row.output)) for s in true)
    return ratio(sum(each), len(true), "no label")


def _ranking_loss(ties: str) -> Definition:
    tie = {"against": 1, "averaged": Fraction(1, 2), "in favour": 0}[ties]

    def definition(row: Table) -> Scalar:
        pairs = list(product(*_sides(row)))
        return ratio(sum(tie if t == f else t < f for t, f in pairs), len(pairs), "no pair")  # type: ignore[misc]

    return definition


_OVER_ROWS = replace(ROWS, gap=([[0, 1, 1], [0, 0, 0]], [[0.75, 0.5, 0.25]] * 2))
_OF_A_ROW: dict[str, Any] = {
    "source": "Tsoumakas, Katakis and Vlahavas (2010), Mining multi-label data",
    "domain": SCORES,
    "working": str,
    "traits": frozenset({"rank-based"}),
    "mistakes": (on_output("ascending", "the lowest score is ranked first", np.negative),),
}
lift(
    Formula(
        id="coverage-error",
        title="Coverage error",
        latex=r"\frac1n\sum_i\max_{j:y_{ij}=1}\mathrm{rank}_{ij}",
        statement="How far down a row's labels one must go to cover the true ones."
        " A label's rank counts those that score at least as high.",
        definition=_coverage,
        fast=coverage_error,
        bounds=(0, math.inf),
        conventions=(
            Convention(
                "first-rank",
                {r: f"the best label has rank {r}" for r in "10"},
                ([0, 1], [0.5, 0.25]),
            ),
        ),
        variants=(Variant({"first-rank": "0"}, partial(_coverage, first=0)),),
        **_OF_A_ROW,
    ),
    _OVER_ROWS,
)
lift(
    Formula(
        id="lrap",
        title="Label ranking average precision",
        latex=r"\frac1n\sum_i\mathrm{mean}_{j:y_{ij}=1}"
        r"\frac{|\{l:y_{il}=1,\ s_{il}\ge s_{ij}\}|}{\mathrm{rank}_{ij}}",
        statement="The average precision of each row's labels, averaged over the rows.",
        definition=_lrap,
        fast=lrap,
        bounds=(0, 1),
        perfect=1,
        identity=FORMULAS["average-precision"].definition,
        identity_statement="It is the mean area under each row's precision-recall curve.",
        **_OF_A_ROW,
    ),
    _OVER_ROWS,
)
lift(
    Formula(
        id="ranking-loss",
        title="Label ranking loss",
        latex=r"\frac1n\sum_i P(s_{ij}\le s_{il}\mid y_{ij}=1,\ y_{il}=0)",
        statement="The share of a row's pairs of a true and a false label that are not in order.",
        definition=_ranking_loss("against"),
        fast=ranking_loss,
        bounds=(0, 1),
        perfect=0,
        conventions=(Convention("ties", {"against": ""} | TIES, ([0, 1, 0, 0], [0.5] * 4)),),
        variants=tuple(tie_variants(_ranking_loss)),
        **_OF_A_ROW,
    ),
    _OVER_ROWS,
)
