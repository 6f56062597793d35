"""The three splitters, and the inputs on which they are tried."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from enew import estimators as est
from enew.properties.engine.axes import Axis
from enew.properties.engine.draws import Draw
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.law import Law, NotApplicable
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.procedure import (
    AnyFamily,
    Climb,
    Context,
    Family,
    Procedure,
    Search,
)
from enew.properties.procedures.repeatability import inputs_unchanged, same_seed, seeded_cases
from enew.properties.procedures.replicates import experiment
from enew.properties.procedures.splitters import shuffles, sizes, splits
from enew.properties.procedures.splitters.conventions import (
    FOLDS_SHUFFLE,
    FOLDS_STRATIFY,
    HOLDOUT_PROBES,
    require_shuffling,
)
from enew.properties.procedures.splitters.reuse import used_object

Cases = Callable[[Context], Iterator[Inputs]]
MIXED = [1, 0, 0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1]


def labels(counts: Sequence[int]) -> list[int]:
    return [label for label, count in enumerate(counts) for _ in range(count)]


def _random_labels(context: Context, least: int, classes: int) -> list[int]:
    counts = context.rng.integers(least, least + 40, classes).tolist()
    return [int(label) for label in context.rng.permutation(labels(counts))]


def small_folds(context: Context) -> Iterator[Inputs]:
    """Every two classes of up to 8 rows, and every k that both can fill."""
    for counts in sorted(itertools.product(range(2, 9), repeat=2), key=sum):
        for k in range(2, min(counts) + 1):
            yield {"y": labels(counts), "k": k, "seed": 1}


def remainders(context: Context) -> Iterator[Inputs]:
    """Every remainder of n/k for the usual k, then mixed labels."""
    for k in (3, 5, 10):
        for extra in range(1, k):
            yield {"y": labels([k, k + extra]), "k": k, "seed": 1}
    for _ in range(context.cases):
        k = int(context.rng.integers(2, 13))
        yield {"y": _random_labels(context, k, 2), "k": k, "seed": context.seed()}


def tiny_folds(context: Context) -> Iterator[Inputs]:
    """Folds of one or two rows, up to leave-one-out."""
    for n in range(2, 9 + context.cases // 4):
        for k in range(max(2, n // 2), n + 1):
            yield {"y": [0] * n, "k": k, "seed": 1}


def many_classes(context: Context) -> Iterator[Inputs]:
    """Each class leaves a remainder, and these must not pile up in the same folds."""
    for classes, k in itertools.product((3, 5, 12), (2, 5)):
        yield {"y": labels([k + 1] * classes), "k": k, "seed": 1}
    for _ in range(context.cases):
        k, classes = context.rng.integers(2, 11, 2).tolist()
        yield {"y": _random_labels(context, k, classes), "k": k, "seed": context.seed()}


def rare_class(context: Context) -> Iterator[Inputs]:
    for k in (2, 3, 5, 10):
        for rare in range(1, k):
            yield {"y": labels([3 * k, rare]), "k": k, "seed": 1}


def large(size: Inputs, context: Context) -> Iterator[Inputs]:
    """Past what 8 and 16 bits can index."""
    for counts in ((200, 101), (3000, 1003), (50_000, 20_003)):
        yield {"y": labels(counts), **size, "seed": context.seed()}


def _holdout_fits(y: Sequence[int], fraction: float) -> bool:
    """Each class has rows enough for both sides, so that a stratified split exists too."""
    return bool(np.bincount(y).min() * min(fraction, 1 - fraction) >= 1.01)


def small_holdouts(context: Context) -> Iterator[Inputs]:
    for n, fraction in itertools.product(range(6, 25), (0.5, 0.25, 0.75, 0.125)):
        if _holdout_fits(y := labels([n // 2, n - n // 2]), fraction):
            yield {"y": y, "test_fraction": fraction, "seed": 1}


def decimal_fractions(context: Context) -> Iterator[Inputs]:
    """Every percentage that is a whole number of rows."""
    for n, percent in itertools.product((10, 20, 50, 100, 200), range(1, 100)):
        y = labels([n // 2, n // 2])
        if n * percent % 100 == 0 and _holdout_fits(y, percent / 100):
            yield {"y": y, "test_fraction": percent / 100, "seed": 1}


def mixed_holdouts(context: Context) -> Iterator[Inputs]:
    """Fractions that are exact in binary, so that rounding has a family of its own."""
    for _ in range(context.cases):
        y = _random_labels(context, 9, int(context.rng.integers(2, 8)))
        fraction = int(context.rng.integers(4, 29)) / 32
        yield {"y": y, "test_fraction": fraction, "seed": context.seed()}


def _drawn_labels(d: Draw, least: int) -> list[int]:
    """Up to 12 classes of any sizes, sorted, interleaved or in random order."""
    extras = d.integers(0, d.choice([3, 20, 99]), d.integer(2, 12))
    y = labels([least + extra for extra in extras])
    order = d.integer(0, 3)
    if order == 3:
        return [int(label) for label in np.random.default_rng(d.integer(0, 99)).permutation(y)]
    ranks = [row - y.index(label) for row, label in enumerate(y)]
    return (y, y[::-1], [label for _, label in sorted(zip(ranks, y, strict=True))])[order]


def any_folds(context: Context, d: Draw) -> Inputs:
    k = d.integer(2, 25)
    return {"y": _drawn_labels(d, k), "k": k, "seed": d.integer(0, 99)}


def any_holdout(context: Context, d: Draw) -> Inputs:
    """Fractions that are exact in binary, as in ``mixed_holdouts``."""
    fraction = d.integer(1, 63) / 64
    y = _drawn_labels(d, int(1.01 / min(fraction, 1 - fraction)) + 1)
    rounded = context.convention("rounded")
    return {"y": y, "test_fraction": fraction, "seed": d.integer(0, 99), "rounded": rounded}


def _shuffles(context: Context) -> bool:
    return context.convention("shuffle") != "unshuffled"


def _folds_case(context: Context, y: list[int], k: int) -> Inputs:
    return {"y": y, "k": k, "seed": context.seed(), "shuffles": _shuffles(context)}


def _holdout_case(context: Context, y: list[int], k: int, fraction: float = 0.25) -> Inputs:
    return {
        "y": y,
        "test_fraction": fraction,
        "seed": context.seed(),
        "rounded": context.convention("rounded"),
        "stratified": context.convention("stratified") == "yes",
        "shuffles": _shuffles(context),
    }


def _with_fraction(context: Context, fraction: float, room: float) -> Inputs:
    """A prime number of rows, of which no fraction is a whole number."""
    return _holdout_case(context, labels([5000, 5007]), 0, fraction)


_FRACTIONS = Axis(
    "a test fraction of {}", _with_fraction, (1 / 128, 0.06, 0.3, 127 / 128), is_a_size=False
)


def _with_rounding(cases: Cases, context: Context) -> Iterator[Inputs]:
    rounded = context.convention("rounded")
    return ({**case, "rounded": rounded} for case in cases(context))


def _if_stratified(context: Context) -> Iterator[Inputs]:
    if context.convention("stratified") == "no":
        raise NotApplicable(splits.NOT_STRATIFIED)
    yield {"y": labels([90, 10]), "test_fraction": 0.25, "seed": 1}
    yield from mixed_holdouts(context)


def _shuffled_strata(context: Context, y: list[int], stratified: bool) -> list[int]:
    require_shuffling(context)
    return y if stratified or context.convention("stratified") == "yes" else [0] * len(y)


def few_rows(size: Inputs, stratified: bool, context: Context) -> list[Inputs]:
    y = labels([4, 4])
    strata = _shuffled_strata(context, y, stratified)
    possible = shuffles.possible_splits(strata, size.get("k"))
    calls, margin = EFFORTS[context.effort].splits
    return experiment(
        context,
        256,
        y=y,
        **size,
        strata=strata,
        balanced=stratified,
        possible=possible,
        calls=calls,
        margin=margin,
    )


def long_sorted(size: Inputs, stratified: bool, context: Context) -> list[Inputs]:
    y = labels([501, 502])
    _shuffled_strata(context, y, stratified)
    return experiment(context, 32, y=y, **size, calls=192)


def _randomness(size: Inputs, stratified: bool = False) -> list[Family]:
    (value,) = size.values()
    return [
        Family(
            "seeds",
            lambda s: seeded_cases(s, MIXED, value),
            (same_seed, inputs_unchanged),
            about="One input under several seeds, 0 included.",
        ),
        Family(
            "few-rows",
            partial(few_rows, size, stratified),
            shuffles.ON_FEW_ROWS,
            5,
            "A few sorted rows, where an error of one row is large.",
        ),
        Family(
            "long-sorted",
            partial(long_sorted, size, stratified),
            shuffles.ON_LONG_INPUT,
            1,
            "1,003 rows in sorted order.",
        ),
        used_object((MIXED[:12], value, 1), (MIXED, value, 1)),
    ]


def _fold_families(*laws: Law) -> list[AnyFamily]:
    return [
        Family("small", small_folds, laws, about="Small inputs, the simplest first."),
        Family(
            "remainders",
            remainders,
            laws,
            about="Every remainder of n/k for the usual k, and labels in random order.",
        ),
        Family(
            "many-classes",
            many_classes,
            laws,
            about="Up to 12 classes, each of which leaves a remainder.",
        ),
        Family(
            "rare-class", rare_class, laws, about="A class with fewer rows than there are folds."
        ),
        Family(
            "large",
            partial(large, {"k": 3}),
            laws,
            0.5,
            "Inputs long enough to overflow a narrow index or count.",
        ),
        Search(any_folds, laws),
        Climb(
            [*sizes.of_labels(_folds_case), sizes.of_folds(_folds_case)], (*laws, sizes.shuffled)
        ),
    ]


_FOLD_LAWS = (splits.folds_partition, splits.fold_sizes)
_HOLDOUT_LAWS = (splits.holdout_partition, splits.holdout_size)


def _holdouts(name: str, cases: Cases, about: str = "") -> Family:
    return Family(name, partial(_with_rounding, cases), _HOLDOUT_LAWS, about=about)


KFOLD = Procedure(
    "kfold",
    "k-fold splitter",
    "The k test folds partition the rows, and their sizes differ by at most 1. A shuffled"
    " splitter draws the partition uniformly.",
    ("y", "k", "seed"),
    "splits",
    [
        *_fold_families(*_FOLD_LAWS),
        Family(
            "tiny-folds",
            tiny_folds,
            _FOLD_LAWS,
            about="Folds of one or two rows, up to leave-one-out.",
        ),
        *_randomness({"k": 4}),
    ],
    (FOLDS_SHUFFLE, FOLDS_STRATIFY),
    reference=est.kfold,
)
STRATIFIED_KFOLD = Procedure(
    "stratified-kfold",
    "Stratified k-fold splitter",
    "A k-fold split in which each class's count also differs by at most 1 between folds. A"
    " shuffled splitter permutes each class uniformly and independently.",
    ("y", "k", "seed"),
    "splits",
    [
        *_fold_families(*_FOLD_LAWS, splits.folds_balance_classes),
        *_randomness({"k": 4}, stratified=True),
    ],
    (FOLDS_SHUFFLE,),
    reference=est.stratified_kfold,
)
HOLDOUT = Procedure(
    "holdout",
    "Hold-out splitter",
    "The training and test sets partition the rows, and the test set has the stated fraction of"
    " them. A shuffled splitter draws it uniformly.",
    ("y", "test_fraction", "seed"),
    "split",
    [
        _holdouts("small", small_holdouts),
        _holdouts(
            "decimal-fractions", decimal_fractions, "Every percentage that comes to a whole number."
        ),
        _holdouts("many-classes", mixed_holdouts),
        _holdouts("large", partial(large, {"test_fraction": 0.25})),
        Search(any_holdout, _HOLDOUT_LAWS),
        Climb(
            [*sizes.of_labels(_holdout_case), _FRACTIONS],
            (*_HOLDOUT_LAWS, splits.holdout_balances_classes, sizes.shuffled),
        ),
        Family(
            "uneven-classes",
            _if_stratified,
            (splits.holdout_balances_classes,),
            about="Classes of very different sizes.",
        ),
        *_randomness({"test_fraction": shuffles.SHARE}),
    ],
    HOLDOUT_PROBES,
    reference=est.holdout,
)
