"""Formulas on ranked lists. A row is a query, with a grade and a score for each of its items."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import groupby, product

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.spec.domain import SCORES, Parameter
from enew.estimators.spec.exact import Scalar, log, ratio
from enew.estimators.spec.formula import Convention, Formula, Variant
from enew.estimators.spec.lift import QUERIES, lift
from enew.estimators.spec.mistakes import instead, naming, on_input, on_output
from enew.estimators.spec.table import Table

__all__ = ["ndcg"]


def ndcg(
    y_true: ArrayLike,
    y_score: ArrayLike,
    k: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean over queries of Σ grade/log₂(rank + 1) down to rank k, over its best possible value.

    Both arguments have a row for each query, and a weight belongs to a query. Tied items share
    their ranks. NaN if a query has no relevant item.

    >>> round(ndcg([[0, 2, 1]], [[0.9, 0.5, 0.1]], 2), 4)
    0.4796
    """
    grades, scores = (
        inputs.matrix(y_true, "y_true"),
        inputs.matrix(y_score, "y_score", infinite=True),
    )
    if grades.shape != scores.shape:
        raise ValueError(f"y_score has shape {scores.shape}, but y_true has shape {grades.shape}")
    inputs.refuse(grades.ravel() < 0, grades.ravel(), "y_true", "holds a negative grade")
    if k is not None and (k < 1 or k != int(k)):
        raise ValueError(f"k must be a whole number of 1 or more, but is {k!r}")
    ranks = np.arange(1, grades.shape[1] + 1)
    discount = (ranks <= (k or len(ranks))) / np.log2(ranks + 1)
    order = np.argsort(-scores, axis=1)
    ranked, scores = (np.take_along_axis(a, order, 1) for a in (grades, scores))
    starts = np.column_stack([np.ones(len(scores), bool), scores[:, 1:] != scores[:, :-1]])
    tie = starts.cumsum() - 1
    shared = (np.bincount(tie, ranked.ravel()) / np.bincount(tie))[tie].reshape(grades.shape)
    with np.errstate(invalid="ignore"):
        each = (shared @ discount) / (-np.sort(-grades, axis=1) @ discount)
    return inputs.mean(each, inputs.weights(sample_weight, each))


@cache
def _discount(rank: int) -> Fraction:
    """1/log₂(rank + 1), cut to a binary fraction so that sums of it stay short."""
    return Fraction(round(log(Fraction(2)) / log(Fraction(rank + 1)) * 2**120), 2**120)


_GAINS: dict[str, Callable[[int], int]] = {"the grade": int, "2^grade - 1": lambda g: 2**g - 1}


@dataclass(frozen=True)
class _OneQuery:
    gain: str = "the grade"
    ties: str = "averaged"
    discount: Callable[[int], Fraction] = _discount
    best_to: Callable[[Table], int] = lambda query: query.parameters["k"]

    def __call__(self, query: Table) -> Scalar:
        gain = _GAINS[self.gain]
        items = sorted(((score, gain(grade)) for grade, score, _ in query), reverse=True)
        ranked: list[Fraction | int] = []
        for _, tied in groupby(items, lambda item: item[0]):
            gains = [value for _, value in tied]
            shared = [Fraction(sum(gains), len(gains))] * len(gains)
            ranked += (
                shared
                if self.ties == "averaged"
                else gains[:: 1 if self.ties == "in favour" else -1]
            )
        best = sorted((value for _, value in items), reverse=True)[: self.best_to(query)]
        dcg, ideal = (
            sum(value * self.discount(rank) for rank, value in enumerate(values, 1) if value)
            for values in (ranked[: query.parameters["k"]], best)
        )
        return ratio(dcg, ideal, "no relevant item")


def _any_order(gain: str) -> Variant:
    """The answer may lie anywhere between the worst and the best order of the tied items."""

    def half(sign: int) -> Callable[[Table], Scalar]:
        def definition(query: Table) -> Scalar:
            best, worst = (_OneQuery(gain, ties)(query) for ties in ("in favour", "against"))
            return (
                (best + sign * worst) / 2
                if isinstance(best, Fraction) and isinstance(worst, Fraction)
                else best
            )

        return definition

    return Variant({"gain": gain, "ties": "in some order"}, half(1), slack=half(-1))


def _within_top_k(query: Table) -> Table:
    kept = sorted(query.output, reverse=True)[: query.parameters["k"]][-1]
    return replace(query, truth=tuple(grade * (score >= kept) for grade, score, _ in query))


_TIES = {
    "averaged": "tied items share their ranks",
    "in favour": "the better of two tied items comes first",
    "in some order": "tied items come in some order",
}
lift(
    Formula(
        id="ndcg",
        title="Normalised discounted cumulative gain",
        latex=r"\mathrm{NDCG}=\frac{\sum_{i\le k}g_i/\log_2(i+1)}{\sum_{i\le k}g^*_i/\log_2(i+1)}",
        statement="g holds a query's grades in the order of the scores, and g* in the best order."
        " The mean is over queries.",
        source="Järvelin and Kekäläinen (2002); for ties, McSherry and Najork (2008)",
        domain=SCORES,
        parameters=(Parameter("k", (2, 1, 3, 5, 10, 1000)),),
        definition=_OneQuery(),
        fast=ndcg,
        working=str,
        traits=frozenset({"rank-based"}),
        bounds=(0, 1),
        perfect=1,
        conventions=(
            Convention(
                "gain", {g: f"the gain is {g}" for g in _GAINS}, ([1, 3, 0], [0.75, 0.5, 0.25])
            ),
            Convention("ties", _TIES, ([0, 1, 0], [0.5, 0.5, 0.5])),
        ),
        variants=(
            *(
                Variant({"gain": g, "ties": t}, _OneQuery(g, t))
                for g, t in product(_GAINS, list(_TIES)[:2])
            ),
            *map(_any_order, _GAINS),
        ),
        mistakes=naming(
            on_input(
                "k-ignored", "k is ignored", lambda t: replace(t, parameters={"k": len(t.truth)})
            ),
            on_input(
                "k-off-by-one",
                "k + 1 items are counted",
                lambda t: replace(t, parameters={"k": t.parameters["k"] + 1}),
            ),
            on_input(
                "best-of-top-k", "the best order is taken among the top k alone", _within_top_k
            ),
            instead(
                "best-not-cut",
                "the best order is not cut at k",
                _OneQuery(best_to=lambda query: len(query.truth)),
            ),
            instead(
                "late-discount",
                "the discount is log₂(rank + 2)",
                _OneQuery(discount=lambda rank: _discount(rank + 1)),
            ),
            on_input(
                "binary-grades",
                "every grade above 0 counts as 1",
                lambda t: t.changed(truth=np.sign(t.truth)),
            ),
            on_output("ascending", "the lowest score is ranked first", np.negative),
        ),
    ),
    over=QUERIES,
)
