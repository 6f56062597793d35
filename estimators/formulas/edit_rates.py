"""The edits that turn predicted texts into their references, for each word or character."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any

from enew.estimators.formulas import inputs, word_counts
from enew.estimators.formulas.scales import in_both_scales, scale_convention
from enew.estimators.formulas.word_counts import TEXTS, Counting, Units, counted, counted_in
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.exact import Number, Scalar, Undefined, ratio, text
from enew.estimators.spec.formula import Formula, Variant
from enew.estimators.spec.means import mean_of_parts
from enew.estimators.spec.mistakes import Mistake, instead, on_value
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import Table

__all__ = ["cer", "wer"]

Split = Callable[[str], Units]


def _in_words(reference: str, prediction: str) -> tuple[int, int]:
    words = reference.split()
    return word_counts.fast_edits(words, prediction.split()), len(words)


def _in_characters(reference: str, prediction: str) -> tuple[int, int]:
    return word_counts.fast_edits(reference, prediction), len(reference)


def wer(references: Iterable[str], predictions: Iterable[str]) -> float:
    """All words changed, added or lost, over all words of the references. NaN if those have none.

    >>> wer(["red fox ran far"], ["red ran far up"])
    0.5
    """
    return inputs.over(*counted(_in_words, references, predictions).sum(axis=1))


def cer(references: Iterable[str], predictions: Iterable[str]) -> float:
    """As ``wer``, on characters. Spaces count.

    >>> cer(["kitten"], ["sitting"])
    0.5
    """
    return inputs.over(*counted(_in_characters, references, predictions).sum(axis=1))


def _resampled(count: Counting, resamples: Resamples) -> Array:
    edits, lengths = counted_in(resamples.table, count)
    return resamples.mean(edits) / resamples.mean(lengths)


def _words(text: str) -> Units:
    return tuple(text.split())


def _by_text(split: Split, table: Table) -> list[tuple[Number, int, int]]:
    """Its weight, its edits and the length of its reference."""
    rows = ((weight, split(first), split(second)) for first, second, weight in table)
    return [(weight, word_counts.edits(a, b), len(a)) for weight, a, b in rows]


def _totals(split: Split, table: Table) -> tuple[Number, Number]:
    rows = _by_text(split, table)
    return sum(w * edits for w, edits, _ in rows), sum(w * length for w, _, length in rows)


def _rate(split: Split, table: Table) -> Scalar:
    edits, length = _totals(split, table)
    if length:
        return Fraction(edits) / length
    return (
        Undefined("only empty references", ("Infinity", "0", "1"))
        if edits
        else Undefined("no words")
    )


def _mean_of_rates(split: Split, table: Table) -> Scalar:
    rates = [(weight, ratio(edits, length, "")) for weight, edits, length in _by_text(split, table)]
    return mean_of_parts(rates, "text", "undefined", ())


def _declared(split: Split, count: Counting, *mistakes: Mistake) -> dict[str, Any]:
    definition = partial(_rate, split)
    return {
        "source": "Morris, Maier and Green (2004), From WER and RIL to MER and WIL",
        "domain": TEXTS,
        "definition": definition,
        "resampled": partial(_resampled, count),
        "working": lambda t: "edits={}, length of the references={}".format(
            *map(text, _totals(split, t))
        ),
        "bounds": (0, math.inf),
        "perfect": 0,
        "conventions": (scale_convention((["red fox"], ["red ran"])),),
        "variants": in_both_scales([Variant({}, definition)]),
        "mistakes": (
            instead(
                "mean-of-rates",
                "each text's own rate is averaged, whatever its length",
                partial(_mean_of_rates, split),
            ),
            on_value(
                "capped", "the rate is never more than 1", lambda rate: min(rate, Fraction(1))
            ),
            *mistakes,
        ),
    }


Formula(
    id="wer",
    aliases=("word-error-rate",),
    title="Word error rate",
    latex=r"\frac{\sum_i\mathrm{edits}_i}{\sum_i r_i}",
    statement="The fewest words to change, add or delete in all texts, over the words of all"
    " references. It may exceed 1.",
    fast=wer,
    **_declared(_words, _in_words),
).declare()
Formula(
    id="cer",
    aliases=("character-error-rate",),
    title="Character error rate",
    latex=r"\frac{\sum_i\mathrm{edits}_i}{\sum_i r_i}",
    statement="The word error rate on characters. Spaces count.",
    fast=cer,
    **_declared(
        str,
        _in_characters,
        instead("bytes", "bytes are counted, not characters", partial(_rate, str.encode)),
        instead("no-spaces", "spaces are dropped", partial(_rate, lambda s: s.replace(" ", ""))),
    ),
).declare()
