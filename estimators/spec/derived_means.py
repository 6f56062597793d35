"""Mistakes in how values are combined: those of classes, columns and queries, or of single rows."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from enew.estimators.spec.exact import Exact, Undecidable
from enew.estimators.spec.formula import Formula
from enew.estimators.spec.means import Combine, Terms, weighted_mean
from enew.estimators.spec.mistakes import Definition, Mistake, on_input
from enew.estimators.spec.table import Table, weighted_sum

KINDS = {
    "parts-combined": "the values of the classes, columns or queries are combined in another way",
    "rows-combined": "each row is scored alone, and those values are combined",
    "rows-as-0": "some rows count as 0",
    "rows-mispaired": "a truth is not paired with its own prediction",
}
_MOST_ROWS = 64
"""These mistakes take a value for each row, or for each pair of rows."""


def of_means(formula: Formula) -> Iterator[Mistake]:
    if hasattr(formula.definition, "combine"):
        over = getattr(formula.definition, "over", None)
        yield from _of_parts(over.part if over else "class")
    domain = formula.domain
    if domain.pair and not domain.truth.wide and len(domain.inputs) == 2:
        yield from _of_rows(domain.truth.kind)


def _mean_of(terms: Terms) -> Fraction:
    if not any(share for share, _ in terms):
        raise Undecidable
    return weighted_mean(terms)


def _values(terms: Terms) -> list[Fraction]:
    return [value for share, value in terms if share]


def _harmonic_mean(terms: Terms) -> Fraction:
    if not all(value > 0 for _, value in terms):
        raise Undecidable
    return 1 / weighted_mean([(share, 1 / value) for share, value in terms])


def _of_parts(part: str) -> Iterator[Mistake]:
    def combined(combine: Combine, right: Any, table: Table) -> Exact:
        if not hasattr(right, "combine"):  # as a variant that judges only some input
            raise Undecidable
        value: Exact = replace(right, combine=combine)(table)
        return value

    def over_one_more(terms: Terms) -> Fraction:
        return weighted_mean(terms) * len(terms) / (len(terms) + 1)

    def over_one_fewer(terms: Terms) -> Fraction:
        return _mean_of(terms if terms[1:] else []) * len(terms) / (len(terms) - 1)

    ways: dict[str, tuple[str, Combine]] = {
        "zeros-left-out": (
            f"a {part} whose value is 0 is left out of the mean",
            lambda terms: _mean_of([each for each in terms if each[1]]),
        ),
        "first-left-out": (
            f"the first {part} is left out of the mean",
            lambda terms: _mean_of(terms[1:]),
        ),
        "last-left-out": (
            f"the last {part} is left out of the mean",
            lambda terms: _mean_of(terms[:-1]),
        ),
        "first": (f"only the first {part} counts", lambda terms: terms[0][1]),
        "last": (f"only the last {part} counts", lambda terms: terms[-1][1]),
        "sum": (f"the value of each {part} is summed, not averaged", weighted_sum),
        "unweighted": (f"every {part} counts alike", lambda terms: statistics.mean(_values(terms))),
        "median": (
            f"the median {part} is taken, not the mean",
            lambda terms: statistics.median(_values(terms)),
        ),
        "greatest": (
            f"the {part} with the greatest value is taken",
            lambda terms: max(_values(terms)),
        ),
        "least": (f"the {part} with the least value is taken", lambda terms: min(_values(terms))),
        "harmonic": (f"the harmonic mean is taken of each {part}'s value", _harmonic_mean),
        "one-more": (f"the sum is divided by one {part} too many", over_one_more),
        "one-fewer": (f"the sum is divided by one {part} too few", over_one_fewer),
    }
    for way, (words, combine) in ways.items():
        yield Mistake(f"parts-combined={way}", words, partial(combined, combine))


def _by_row(right: Definition, table: Table) -> Terms:
    if len(table.truth) > _MOST_ROWS:
        raise Undecidable
    terms = []
    for truth, output, weight in table:
        value = right(replace(table, truth=(truth,), output=(output,), weight=(1,), counts=None))
        if not isinstance(value, Fraction):
            raise Undecidable
        terms.append((weight, value))
    return terms


def _of_rows(kind: str) -> Iterator[Mistake]:
    def combined(combine: Combine, right: Definition, table: Table) -> Exact:
        return combine(_by_row(right, table))

    def median(terms: Terms) -> Fraction:
        if any(share != 1 for share, _ in terms):
            raise Undecidable
        return statistics.median(_values(terms))

    def as_0(is_lost: Callable[[Any, Any], bool], right: Definition, table: Table) -> Exact:
        rows = zip(table, _by_row(right, table), strict=True)
        return weighted_mean([(w, value * (not is_lost(y, p))) for (y, p, w), (_, value) in rows])

    ways: dict[str, Combine] = {
        "mean": weighted_mean,
        "median": median,
        "greatest": lambda terms: max(_values(terms)),
    }
    for way, combine in ways.items():
        words = f"each row is scored alone, and the {way} of those values is taken"
        yield Mistake(f"rows-combined={way}", words, partial(combined, combine))
    lost: dict[str, Callable[[Any, Any], bool]] = {
        "truth is 0": lambda y, p: y == 0,
        "truth is 1": lambda y, p: y == 1,
    }
    if kind not in ("label", "class"):
        lost = {
            "prediction is too high": lambda y, p: p > y,
            "prediction is too low": lambda y, p: p < y,
        }
    for which, is_lost in lost.items():
        id = f"rows-as-0={which.rpartition(' ')[2]}"
        yield Mistake(id, f"a row whose {which} counts as 0", partial(as_0, is_lost))
    pairings = {
        "all": ("every truth is paired with every prediction, as by broadcasting", _all_pairs),
        "sorted": ("truths and predictions are each sorted on their own", _each_sorted),
        "shifted": (
            "each truth is paired with the prediction before its own",
            partial(_shifted, 1),
        ),
        "shifted-back": (
            "each truth is paired with the prediction after its own",
            partial(_shifted, -1),
        ),
    }
    for way, (words, pair) in pairings.items():
        yield on_input(f"rows-mispaired={way}", words, partial(_paired_anew, pair))


def _paired_anew(pair: Any, table: Table) -> Table:
    """The table does not know the order of repeated rows, and a weight would lose its row."""
    if not 1 < len(table.truth) <= _MOST_ROWS or any(weight != 1 for weight in table.weight):
        raise Undecidable
    truth, output = zip(*pair(table.truth, table.output), strict=True)
    return replace(table, truth=truth, output=output, weight=(1,) * len(truth), counts=None)


def _all_pairs(truth: Any, output: Any) -> list[tuple[Any, Any]]:
    return [(y, p) for y in truth for p in output]


def _each_sorted(truth: Any, output: Any) -> list[tuple[Any, Any]]:
    return list(zip(sorted(truth), sorted(output), strict=True))


def _shifted(step: int, truth: Any, output: Any) -> list[tuple[Any, Any]]:
    later, earlier = slice(1, None), slice(-1)
    of_truth, of_output = (later, earlier)[::step]
    return list(zip(truth[of_truth], output[of_output], strict=True))
