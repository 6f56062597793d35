"""The overlap of each predicted text with its reference, averaged over the texts."""

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.formulas import inputs, word_counts
from enew.estimators.formulas.inputs import Floats
from enew.estimators.formulas.scales import in_both_scales, scale_convention
from enew.estimators.formulas.word_counts import TEXTS, Units, counted, counted_in, fast_overlap
from enew.estimators.spec.domain import Parameter
from enew.estimators.spec.exact import Number, Scalar, ratio
from enew.estimators.spec.formula import Convention, Formula, every_combination
from enew.estimators.spec.means import FILLS, mean_of_parts
from enew.estimators.spec.mistakes import Mistake, instead
from enew.estimators.spec.resamples import RowMean
from enew.estimators.spec.table import Table, kept_with_its_argument

__all__ = ["rouge_l", "rouge_n", "token_f1"]

Matching = Callable[[Units, Units], int]
_ARTICLES = ("a", "an", "the")


def _f1s(counts: Floats, both_empty: float) -> Floats:
    both, true, predicted = counts
    return np.where(true + predicted, 2 * both / np.maximum(true + predicted, 1), both_empty)


def _in_sequence(reference: str, prediction: str) -> tuple[int, int, int]:
    first, second = reference.split(), prediction.split()
    return word_counts.fast_subsequence(first, second), len(first), len(second)


def token_f1(references: Iterable[str], predictions: Iterable[str]) -> float:
    """The mean F1 of the words that each pair shares. Two empty texts score 1.

    >>> round(token_f1(["red red fox"], ["red fox fox ran"]), 4)
    0.5714
    """
    return float(_f1s(counted(fast_overlap, references, predictions, 1), 1).mean())


def rouge_n(references: Iterable[str], predictions: Iterable[str], n: int) -> float:
    """The mean F1 of the runs of n words that each pair shares. A pair with none scores 0.

    >>> rouge_n(["red red fox"], ["red fox fox ran"], n=2)
    0.4
    """
    counts = counted(fast_overlap, references, predictions, inputs.whole(n, "n"))
    return float(_f1s(counts, 0).mean())


def rouge_l(references: Iterable[str], predictions: Iterable[str]) -> float:
    """The mean F1 of each pair's longest common subsequence of words. Two empty texts score 0.

    >>> round(rouge_l(["red fox ran"], ["ran red fox far"]), 4)
    0.5714
    """
    return float(_f1s(counted(_in_sequence, references, predictions), 0).mean())


@kept_with_its_argument
def _counts(
    table: Table, matching: Matching, articles: str = "kept", letters: str = "all"
) -> list[tuple[Number, int, int, int]]:
    """For each text: its weight, and the units of both, of the reference and of the prediction."""

    def units(text: str) -> Units:
        words = (text if letters == "all" else re.sub("[^a-z0-9]", " ", text)).split()
        kept = [word for word in words if articles == "kept" or word not in _ARTICLES]
        return word_counts.ngrams(kept, table.parameters.get("n", 1))

    rows = ((units(reference), units(prediction), w) for reference, prediction, w in table)
    return [(w, matching(first, second), len(first), len(second)) for first, second, w in rows]


def _overlap(
    table: Table,
    matching: Matching,
    no_words: str,
    measure: str = "F1",
    articles: str = "kept",
    letters: str = "all",
) -> Scalar:
    scores = []
    for weight, both, true, predicted in _counts(table, matching, articles, letters):
        size = {"F1": true + predicted, "recall": 2 * true, "precision": 2 * predicted}[measure]
        # Only where neither has a unit do libraries differ.
        scores.append((weight, ratio(2 * both, size or true + predicted, "no words")))
    return mean_of_parts(scores, "text", no_words, ("0", "1"))


def _f1_of_the_means(table: Table, matching: Matching) -> Scalar:
    recall, precision = (_overlap(table, matching, "0", name) for name in ("recall", "precision"))
    assert isinstance(recall, Fraction)
    assert isinstance(precision, Fraction)
    return 2 * recall * precision / (recall + precision or 1)


def _pooled(table: Table, matching: Matching) -> Scalar:
    rows = _counts(table, matching)
    sizes = sum(weight * (true + predicted) for weight, _, true, predicted in rows)
    return ratio(sum(2 * weight * both for weight, both, _, _ in rows), sizes, "no words")


def _of_sets(table: Table) -> Scalar:
    def distinct(text: str) -> str:
        return " ".join(dict.fromkeys(text.split()))

    truth, output = (list(map(distinct, column)) for column in (table.truth, table.output))
    return _overlap(table.changed(truth=truth, output=output), word_counts.shared, "1")


def _longest_run(first: Units, second: Units) -> int:
    return SequenceMatcher(None, first, second, autojunk=False).find_longest_match().size


def _greedily(first: Units, second: Units) -> int:
    """Each word of the reference takes the next place in the prediction that holds it."""
    matches = start = 0
    for unit in first:
        if unit in second[start:]:
            matches, start = matches + 1, second.index(unit, start) + 1
    return matches


def _working(matching: Matching, table: Table) -> str:
    shares = [f"2·{both}/({a} + {b})" for _, both, a, b in _counts(table, matching)]
    return f"by text: {', '.join(shares[:6])}" + ", …" * (len(shares) > 6)


def _no_words(*fills: str) -> Convention:
    choices = {fill: f"a pair in which neither text has a unit {FILLS[fill]}" for fill in fills}
    return Convention("no-words", choices, (["", "red fox ran"], ["", "red fox far"]))


def _declared(matching: Matching, *conventions: Convention) -> dict[str, Any]:
    """The first convention is that for two empty texts."""
    definition = partial(_overlap, matching=matching)
    return {
        "domain": TEXTS,
        "definition": partial(definition, no_words=next(iter(conventions[0].choices))),
        "working": partial(_working, matching),
        "traits": frozenset({"symmetric"}),
        "bounds": (0, 1),
        "conventions": (*conventions, scale_convention((["red fox"], ["red fox"]))),
        "variants": in_both_scales(every_combination(definition, *conventions)),
    }


def _unclipped(no_words: str) -> Mistake:
    mistaken = partial(_overlap, matching=word_counts.unclipped, no_words=no_words)
    return instead("no-clipping", "a repeated unit is matched more often than it occurs", mistaken)


_WITH_ARTICLES = Convention(
    "articles",
    {"kept": "every word counts", "dropped": "the words a, an and the are dropped"},
    (["the fox"], ["a fox"]),
)
_OF_ROUGE = (
    _no_words("0", "1", "undefined", "left out"),
    Convention(
        "measure",
        {name: f"it gives the {name}" for name in ("F1", "recall", "precision")},
        (["red fox ran"], ["red fox ran far up"]),
    ),
    Convention(
        "letters",
        {"all": "every letter counts", "ASCII": "letters that are not ASCII count as spaces"},
        (["red fox été"], ["red fox 世界"]),
    ),
)
_LIN = "Lin (2004), ROUGE: a package for automatic evaluation of summaries"
Formula(
    id="token-f1",
    title="Token F1",
    latex=r"\mathrm{mean}\ \frac{2\cdot\mathrm{shared}}{r+p}",
    statement="The words that a reference of r words and a prediction of p share. A repeated word"
    " counts as often as both hold it.",
    source="Rajpurkar, Zhang, Lopyrev and Liang (2016), SQuAD",
    fast=token_f1,
    resampled=RowMean(lambda t: _f1s(counted_in(t, fast_overlap, 1), 1)),
    perfect=1,
    mistakes=(
        instead("sets", "a repeated word counts once", _of_sets),
        _unclipped("1"),
        instead(
            "pooled",
            "the words of all texts are pooled",
            partial(_pooled, matching=word_counts.shared),
        ),
    ),
    **_declared(word_counts.shared, _no_words("1", "0", "undefined", "left out"), _WITH_ARTICLES),
).declare()
Formula(
    id="rouge-n",
    title="ROUGE-N",
    latex=r"\mathrm{mean}\ \frac{2\cdot\mathrm{shared}_n}{r_n+p_n}",
    statement="Token F1 on the runs of n words.",
    source=_LIN,
    parameters=(Parameter("n", (2, 1, 3), span=(1, 9)),),
    fast=rouge_n,
    resampled=RowMean(lambda t: _f1s(counted_in(t, fast_overlap, t.parameters["n"]), 0)),
    mistakes=(
        _unclipped("0"),
        instead(
            "f1-of-means",
            "the F1 of the mean precision and the mean recall is taken",
            partial(_f1_of_the_means, matching=word_counts.shared),
        ),
    ),
    **_declared(word_counts.shared, *_OF_ROUGE),
).declare()
Formula(
    id="rouge-l",
    title="ROUGE-L",
    latex=r"\mathrm{mean}\ \frac{2\cdot\mathrm{LCS}}{r+p}",
    statement="The longest sequence of words that both texts hold in order, with or without gaps.",
    source=_LIN,
    fast=rouge_l,
    resampled=RowMean(lambda t: _f1s(counted_in(t, _in_sequence), 0)),
    mistakes=(
        instead(
            "substring",
            "only words that follow each other without a gap are matched",
            partial(_overlap, matching=_longest_run, no_words="0"),
        ),
        instead(
            "greedy",
            "each word of the reference takes the first match that is left",
            partial(_overlap, matching=_greedily, no_words="0"),
        ),
    ),
    **_declared(word_counts.subsequence, *_OF_ROUGE),
).declare()
