"""Formulas on ranked lists. A row is a query, with a grade and a score for each of its items."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from enew.estimators.formulas import retrieval
from enew.estimators.formulas.ties import TIES, doubting, tie_variants, tied_groups
from enew.estimators.spec.domain import SCORES, Parameter
from enew.estimators.spec.exact import Exact, Number, Scalar, Undecidable, Undefined, log
from enew.estimators.spec.formula import Ask, Convention, Formula, Variant
from enew.estimators.spec.lift import QUERIES, Lifting, lift
from enew.estimators.spec.mistakes import (
    Definition,
    Mistake,
    instead,
    on_input,
    on_output,
    on_parameter,
    on_value,
)
from enew.estimators.spec.resamples import RowMean
from enew.estimators.spec.table import Table

Groups = list[list[int]]
"""The grades of the items that share a rank, from the top down."""


@cache
def _discount(rank: int) -> Fraction:
    """1/log₂(rank + 1), cut to a binary fraction so that sums of it stay short."""
    return Fraction(round(log(Fraction(2)) / log(Fraction(rank + 1)) * 2**120), 2**120)


_GAINS: dict[str, Callable[[int], int]] = {"the grade": int, "2^grade - 1": lambda g: 2**g - 1}


def _shared(groups: Groups, value: Callable[[int], int], k: int) -> list[Number]:
    """What each of the first k ranks holds, on average."""
    means = (Fraction(sum(map(value, g)), len(g)) if g[1:] else value(g[0]) for g in groups)
    return [mean for mean, group in zip(means, groups, strict=True) for _ in group][:k]


_DISCOUNTS = {
    "from rank 2": "rank i is discounted by log₂(i + 1)",
    "from rank 3": "rank i is discounted by log₂(i), and ranks 1 and 2 not at all",
}
"""The second is the form in which Järvelin and Kekäläinen (2002) defined it."""


def _dcg(
    groups: Groups, k: int, gain: str = "the grade", discount: str = "from rank 2", late: int = 0
) -> Number:
    total: Number = 0
    for rank, value in enumerate(_shared(groups, _GAINS[gain], k), 1 + late):
        if value:
            total += value * _discount(rank if discount == "from rank 2" else max(1, rank - 1))
    return total


def _ndcg(groups: Groups, k: int, best_to: int = 0, **how: Any) -> Number:
    best = sorted(([grade] for group in groups for grade in group), reverse=True)
    return Fraction(_dcg(groups, k, **how), _dcg(best, best_to or k, **how))


def _relevant(grades: list[int]) -> int:
    return sum(grade > 0 for grade in grades)


def _hits(groups: Groups, k: int) -> Number:
    return sum(_shared(groups, bool, k))


def _precision(groups: Groups, k: int, **choices: str) -> Number:
    short = choices.get("short-list") == "over its length"
    return Fraction(_hits(groups, k), min(k, sum(map(len, groups))) if short else k)


def _recall(groups: Groups, k: int) -> Number:
    return Fraction(_hits(groups, k), sum(map(_relevant, groups)))


def _first_hits(groups: Groups, k: int) -> Iterator[tuple[int, Fraction]]:
    """Each rank up to k at which the first relevant item may stand, with its chance."""
    first = next(at for at, group in enumerate(groups) if any(group))
    above, n, r = sum(map(len, groups[:first])), len(groups[first]), _relevant(groups[first])
    for place in range(1, min(n - r + 1, k - above) + 1):
        yield above + place, Fraction(math.comb(n - place, r - 1), math.comb(n, r))


def _reciprocal_rank(groups: Groups, k: int) -> Number:
    return sum(chance / rank for rank, chance in _first_hits(groups, k))


def _over_the_most_possible(groups: Groups, k: int) -> Number:
    return Fraction(_hits(groups, k), min(k, sum(map(_relevant, groups))))


def _hit_rate(groups: Groups, k: int) -> Number:
    return sum(chance for _, chance in _first_hits(groups, k))


def _average_precision(groups: Groups, k: int, divisor: str = "all relevant") -> Number:
    total: Number = 0
    above = found = 0
    for group in groups:
        n, r = len(group), _relevant(group)
        for place in range(min(n, k - above) if r else 0):
            others = Fraction(place * (r - 1), n - 1) if place else 0
            total += Fraction(r, n) * (found + others + 1) / (above + place + 1)
        above, found = above + n, found + r
    divisors = {"all relevant": found, "at most k": min(found, k), "hits": _hits(groups, k)}
    return Fraction(total, divisors[divisor] or 1)


def _of_a_query(score: Callable[..., Number], ties: str = "averaged", **choices: Any) -> Definition:
    def definition(query: Table) -> Scalar:
        if not any(query.truth):
            return Undefined("no relevant item")
        k = query.parameters["k"]
        if choices.get("divisor") == "hits":  # then the best order of ties may not score best
            best, worst = (
                _hits(tied_groups(query, order), k) for order in ("in favour", "against")
            )
            if best != worst:
                raise Undecidable
        return Fraction(score(tied_groups(query, ties), k, **choices))

    return definition


def _binary_only(variants: list[Variant]) -> Convention:
    """Many functions are written for relevance of 0 and 1, and say so."""
    scores = [0.875, 0.75, 0.5, 0.25]

    def on_binary(definition: Definition, query: Table) -> Exact:
        if max(query.truth) > 1:
            raise Undecidable
        return definition(query)

    def measure(ask: Ask) -> list[Variant]:
        if ask(([2, 3, 0, 4], scores)) == ask(([1, 1, 0, 1], scores)):
            return []
        return [
            replace(
                v,
                choices={"grades": "0 and 1 only", **v.choices},
                definition=partial(on_binary, v.definition),
                caution="It does not take a grade above 1 as one relevant item, so none was tried.",
            )
            for v in variants
        ]

    choices = {"any": "every grade above 0 is relevant"}
    return Convention("grades", choices, ([2, 3, 0, 4], scores), measure, {"k": 2})


def _within_top_k(query: Table) -> Table:
    kept = sorted(query.output, reverse=True)[: query.parameters["k"]][-1]
    return replace(query, truth=tuple(grade * (score >= kept) for grade, score, _ in query))


def _sum_of_ranks(query: Table, error: float) -> float:
    """The error of adding a term for each rank."""
    return error * min(query.parameters["k"], len(query.truth)) / 8


def _declare(
    score: Callable[..., Number],
    *mistakes: Mistake,
    by: tuple[Convention, ...] = (),
    over: Lifting = QUERIES,
    **declaration: Any,
) -> None:
    """``by`` holds the conventions whose choices ``score`` takes by name."""
    variants = []
    for chosen in product(*(convention.choices for convention in by)):
        form = {convention.name: choice for convention, choice in zip(by, chosen, strict=True)}
        variants += tie_variants(partial(_of_a_query, score, **form), **form)
    variants = doubting(variants, {"in favour": "if declared", "against": "approximate"})
    ties = Convention("ties", TIES, ([0, 1, 0, 0], [0.5] * 4), parameters={"k": 2})
    graded = [] if by is _OF_GAINS else [_binary_only(variants)]
    name = declaration["id"].replace("-", "_")
    common: dict[str, Any] = {
        "source": "Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval,"
        " chapter 8; for ties, McSherry and Najork (2008)",
        "domain": SCORES,
        "parameters": (Parameter("k", (2, 1, 3, 5, 10, 1000), span=(1, 2001)),),
        "definition": variants[0].definition,
        "fast": getattr(retrieval, name),
        "working": str,
        "traits": frozenset({"rank-based"}),
        "bounds": (0, 1),
        "conditioning": _sum_of_ranks,
        "conventions": (*by, ties, *graded),
        "variants": tuple(variants[1:]),
        "mistakes": (
            on_parameter("k-ignored", "k is ignored", "k", lambda _: 10**6),
            on_parameter("k-off-by-one", "k + 1 items are counted", "k", lambda k: k + 1),
            *mistakes,
            on_output("ascending", "the lowest score is ranked first", np.negative),
        ),
    }
    each = RowMean(lambda t: retrieval.by_query(name, t.truth, t.output, t.parameters["k"]))
    lift(Formula(**common | declaration), over, resampled=each)


_FALLING = [0.875, 0.75, 0.5, 0.25]
_OF_GAINS = (
    Convention("gain", {g: f"the gain is {g}" for g in _GAINS}, ([3, 1, 4, 0], _FALLING)),
    Convention("discount", _DISCOUNTS, ([0, 1, 0, 0], _FALLING), parameters={"k": 2}),
)
_BINARY_GRADES = on_input(
    "binary-grades", "every grade above 0 counts as 1", lambda t: t.changed(truth=np.sign(t.truth))
)
_JARVELIN = "Järvelin and Kekäläinen (2002); for ties, McSherry and Najork (2008)"
_LATE = "late-discount", "the discount is log₂(rank + 2)"
_declare(
    _dcg,
    instead(*_LATE, _of_a_query(_dcg, late=1)),
    on_value("natural-log", "the logarithm is the natural one", lambda dcg: dcg / log(Fraction(2))),
    _BINARY_GRADES,
    by=_OF_GAINS,
    over=replace(QUERIES, fill="0"),
    id="dcg",
    title="Discounted cumulative gain",
    latex=r"\mathrm{DCG}=\sum_{i\le k}\frac{g_i}{\log_2(i+1)}",
    statement="g holds a query's grades in the order of the scores. The mean is over queries.",
    source=_JARVELIN,
    bounds=(0, math.inf),
    conditioning=lambda query, error: _sum_of_ranks(query, error) * 2 ** max(query.truth),
)
_declare(
    _ndcg,
    on_input("best-of-top-k", "the best order is taken among the top k alone", _within_top_k),
    instead("best-not-cut", "the best order is not cut at k", _of_a_query(_ndcg, best_to=10**6)),
    instead(*_LATE, _of_a_query(_ndcg, late=1)),
    _BINARY_GRADES,
    by=_OF_GAINS,
    id="ndcg",
    title="Normalised discounted cumulative gain",
    latex=r"\mathrm{NDCG}=\frac{\sum_{i\le k}g_i/\log_2(i+1)}{\sum_{i\le k}g^*_i/\log_2(i+1)}",
    statement="g holds a query's grades in the order of the scores, and g* in the best order."
    " The mean is over queries.",
    source=_JARVELIN,
    perfect=1,
)
_DIVISORS = {
    "all relevant": "it is divided by the number of relevant items",
    "at most k": "it is divided by that number or by k, whichever is less",
    "hits": "it is divided by the relevant items in the top k",
}
_declare(
    _average_precision,
    instead(
        "over-k",
        "the sum is divided by k",
        _of_a_query(lambda g, k: _average_precision(g, k) * sum(map(_relevant, g)) / k),
    ),
    by=(Convention("divisor", _DIVISORS, ([1, 0, 1, 1], _FALLING), parameters={"k": 2}),),
    id="map-at-k",
    title="Mean average precision at k",
    latex=r"\frac1R\sum_{i\le k}\mathbb{1}[g_i>0]\ \mathrm{precision@}i",
    statement="A query has R relevant items, with the grades g in the order of the scores.",
)
_declare(
    _reciprocal_rank,
    instead(
        "every-hit",
        "1/rank is summed over every relevant item",
        _of_a_query(lambda g, k: sum(Fraction(h, i) for i, h in enumerate(_shared(g, bool, k), 1))),
    ),
    id="mrr",
    aliases=("reciprocal-rank",),
    title="Mean reciprocal rank",
    latex=r"\frac{\mathbb{1}[i_1\le k]}{i_1}",
    statement="i₁ is the rank of a query's first relevant item. The mean is over queries.",
    perfect=1,
)
_SHORT = {d: f"a list shorter than k is scored {d}" for d in ("over k", "over its length")}
_declare(
    _precision,
    instead("recall", "it is divided by the number of relevant items", _of_a_query(_recall)),
    instead(
        "at-most-relevant",
        "it is divided by the number of relevant items where that is below k",
        _of_a_query(_over_the_most_possible),
    ),
    by=(Convention("short-list", _SHORT, ([1, 0, 1, 1], _FALLING), parameters={"k": 10}),),
    id="precision-at-k",
    title="Precision at k",
    latex=r"\frac1k\sum_{i\le k}\mathbb{1}[g_i>0]",
    statement="The share of a query's top k items that are relevant. The mean is over queries.",
)
_declare(
    _recall,
    instead("precision", "it is divided by k", _of_a_query(_precision)),
    instead(
        "at-most-k",
        "it is divided by k where more items are relevant",
        _of_a_query(_over_the_most_possible),
    ),
    id="recall-at-k",
    title="Recall at k",
    latex=r"\frac1R\sum_{i\le k}\mathbb{1}[g_i>0]",
    statement="The share of a query's R relevant items that are in its top k.",
)
_declare(
    _hit_rate,
    instead("recall", "the share of relevant items is taken", _of_a_query(_recall)),
    id="hit-rate",
    title="Hit rate",
    latex=r"\mathbb{1}[i_1\le k]",
    statement="The share of queries whose first relevant item, at rank i₁, is in the top k.",
    perfect=1,
)
