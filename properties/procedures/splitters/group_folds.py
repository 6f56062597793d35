"""k-fold splitters that keep each group whole, with and without stratification."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.engine.axes import Axis, ladder
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Evidence, Law, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, Split, read_folds, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import (
    AnyFamily,
    Context,
    Family,
    Probe,
    Procedure,
    Search,
)
from enew.properties.procedures.repeatability import inputs_unchanged, same_seed, seeded_cases
from enew.properties.procedures.replicates import consecutive_seeds, experiment, seeds
from enew.properties.procedures.splitters.conventions import SHUFFLE, require_shuffling
from enew.properties.procedures.splitters.groupings import (
    Groups,
    any_groups,
    groups_of,
    on_groupings,
    require_undivided,
    require_whole_groups,
    scatter,
)
from enew.properties.procedures.splitters.reuse import used_object
from enew.properties.procedures.splitters.splits import (
    EVEN,
    TEST_SIZES,
    ignored_labels,
    require_both_sides,
    require_partition,
    rows_of_class,
    unevenness,
)

WINS = "the chance of a better balance than random dealing gives"
_GROUPS_TESTED = "[len(set(groups[test])) for _, test in ask()]"


def folds_of(f: Tested, y: Sequence[int], groups: Any, k: int, seed: int) -> list[Split]:
    return read_folds(f(np.array(y), np.array(groups), k, seed), len(y))


@law()
def partition(f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int) -> None:
    """The k test sets partition the rows, and each is trained on the rest."""
    require_partition(folds_of(f, y, groups, k, seed), len(y), k)


@law()
def whole_groups(f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int) -> None:
    """No group has rows on both sides of a split."""
    require_whole_groups(lambda given: folds_of(f, y, given, k, seed), groups)


@law()
def not_empty(f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int) -> None:
    """Every split has rows to train on and rows to test."""
    require_both_sides(folds_of(f, y, groups, k, seed))


@law("refusal")
def too_few_groups(f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int) -> None:
    """Input that allows no sound split is refused with an exception."""
    folds = refused_or(folds_of, f, y, groups, k, seed)
    if folds is not None:
        sizes = [len(test) for _, test in folds]
        summary = f"It makes {len(folds)} folds from {len(set(groups))} groups, for k = {k}."
        raise Broken("too-few-groups", summary, sizes, "an exception").asserting(
            TEST_SIZES, "False"
        )


@law()
def fold_balance(
    f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int, follows: str
) -> Evidence:
    """Folds differ by at most one group, or by at most the rows of the largest group."""
    tests = [test for _, test in folds_of(f, y, groups, k, seed)]
    if follows == "groups":
        sizes, allowed = [len({groups[row] for row in test}) for test in tests], 1
    else:
        sizes, allowed = [len(test) for test in tests], max(Counter(groups).values())
    if sizes and 0 not in sizes and max(sizes) - min(sizes) > allowed:
        summary = f"The folds have from {min(sizes)} to {max(sizes)} {follows}."
        broken = Broken("uneven-folds", summary, sizes, f"at most {allowed} apart")
        counted = _GROUPS_TESTED if follows == "groups" else TEST_SIZES
        raise broken.asserting(counted, f"max(got) - min(got) <= {allowed}")
    return Evidence(unevenness(sizes) / allowed)


@law()
def exact_balance(f: Tested, y: Sequence[int], groups: Groups, k: int, seed: int) -> None:
    """Equal groups of one class each, a multiple of k for every class, are spread exactly."""
    folds = folds_of(f, y, groups, k, seed)
    for label, total in sorted(Counter(y).items()):
        counts = [sum(y[row] == label for row in test) for _, test in folds]
        if len(set(counts)) > 1:
            summary = f"The folds have from {min(counts)} to {max(counts)} rows of class {label}."
            broken = Broken("unbalanced-classes", summary, counts, [total // k] * k).asserting(
                rows_of_class(label)
            )
            raise broken.suspecting(ignored_labels, f, y, np.array(groups), k, seed)


def fold_of_each_group(answer: Any, groups: Groups, k: int) -> list[int]:
    """Faults that exact laws know are reported as what they are, and not as a wrong chance."""
    folds = read_folds(answer, len(groups))
    require_partition(folds, len(groups), k)
    require_undivided(folds, groups)
    require_both_sides(folds)
    fold = {groups[row]: number for number, (_, test) in enumerate(folds) for row in test}
    return [fold[group] for group in sorted(fold)]


def sample_equal_groups(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    y, groups, k = np.array(case["y"]), case["groups"], case["k"]
    answers = f.each([(y, np.array(groups), k, seed) for seed in consecutive_seeds(rng, case)])
    folds = np.array([fold_of_each_group(answer, groups, k) for answer in answers])
    for sizes in np.array([(folds == fold).sum(axis=1) for fold in range(k)]).T.tolist():
        if max(sizes) - min(sizes) > 1:
            summary = f"The folds have from {min(sizes)} to {max(sizes)} groups of equal size."
            raise Broken("uneven-folds", summary, sizes, "at most 1 apart").asserting(
                _GROUPS_TESTED, EVEN
            )
    return folds


def pair_labels(case: Inputs) -> dict[str, tuple[int, int]]:
    pairs = itertools.combinations(sorted(set(case["groups"])), 2)
    return {f"the chance that groups {i} and {j} are tested together": (i, j) for i, j in pairs}


def group_pairs(folds: Array, case: Inputs) -> dict[str, Array]:
    """Among groups of equal size, each pair shares a fold as often as any other."""
    return {label: folds[:, i] == folds[:, j] for label, (i, j) in pair_labels(case).items()}


def pair_targets(case: Inputs) -> list[Target]:
    count = len(set(case["groups"]))
    together = (count / case["k"] - 1) / (count - 1)
    return [rate(label, together, margin=2 * case["margin"]) for label in pair_labels(case)]


def pairs_spelled(case: Inputs) -> list[str]:
    together = "any({} in groups[test] and {} in groups[test] for _, test in ask(seed=seed))"
    return [together.format(*pair) for pair in pair_labels(case).values()]


def sample_wins(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    """The subject against the same folds with the groups dealt anew. A tie is half a win."""
    count, k, calls = case["n_groups"], case["k"], []
    for seed in seeds(rng, case):
        groups = np.repeat(np.arange(count), rng.randint(4, 6, count))
        calls.append(((rng.permutation(count) < count // 3).astype(int)[groups], groups, k, seed))
    wins = []
    for (y, groups, _, _), answer in zip(calls, f.each(calls)):
        fold = np.array(fold_of_each_group(answer, groups.tolist(), k))
        own, dealt = (
            np.bincount(2 * each[groups] + y, minlength=2 * k)
            for each in (fold, rng.permutation(fold))
        )
        wins.append((1 + np.sign(dealt @ dealt - own @ own)) / 2)
    return np.array(wins)


def beats_dealing(wins: Array, case: Inputs) -> dict[str, Array]:
    """Classes are spread over the folds more evenly than by dealing the groups at random."""
    return {WINS: wins}


def dealing_targets(case: Inputs) -> list[Target]:
    """Dealing at random wins half of the time. No optimum is asked for."""
    return [Target(WINS, (0.6, 2.0), bounds=(0, 1))]


def dealing_spelled(case: Inputs) -> list[str]:
    count = case["n_groups"]
    steps = [
        f"groups = np.repeat(np.arange({count}), rng.randint(4, 6, {count}))",
        f"y = (rng.permutation({count}) < {count // 3}).astype(int)[groups]",
        f"fold = np.zeros({count}, dtype=int)",
        "for number, (_, test) in enumerate(ask(y, groups, k, seed)):",
        "    fold[groups[test]] = number",
        "own, dealt = (np.bincount(2 * f[groups] + y) for f in (fold, rng.permutation(fold)))",
        "(1 + np.sign(dealt @ dealt - own @ own)) / 2",
    ]
    return ["\n".join(steps)]


def shuffles(f: Tested) -> tuple[str, Any]:
    y, groups = [0, 1] * 12, groups_of([2] * 12)
    found = [folds_of(f, y, groups, 3, seed) for seed in range(1, 17)]
    tests = [[sorted(test) for _, test in folds] for folds in found]
    return "unshuffled" if all(each == tests[0] for each in tests) else "shuffled", tests[0][:1]


def balances(f: Tested) -> tuple[str, Any]:
    spreads = []
    for sizes, seed in itertools.product(([20] + [1] * 11, [1] * 10 + [9, 9]), range(1, 13)):
        groups = groups_of(sizes)
        folds = folds_of(f, _alternating(groups), groups, 3, seed)
        spreads.append([len({groups[row] for row in test}) for _, test in folds] or [0])
    is_even = all(max(counts) - min(counts) <= 1 for counts in spreads)
    return "groups" if is_even else "rows", spreads[0]


def _alternating(groups: Groups) -> list[int]:
    return [row % 2 for row in range(len(groups))]


def _case(context: Context, stratified: bool, y: list[int], groups: Groups, k: int) -> Inputs:
    """One class has at least k rows, since a stratifying splitter may refuse anything less."""
    y = y if max(Counter(y).values()) >= k else [0] * len(y)
    follows = "" if stratified else context.convention("balances")
    return {"y": y, "groups": groups, "k": k, "seed": 1, "follows": follows}


def _with_folds(stratified: bool, context: Context, groups: Groups) -> Iterator[Inputs]:
    for k in (2, 3, 5) if len(groups) < 500 else (3,):
        if k <= len(set(groups)):
            yield _case(context, stratified, _alternating(groups), groups, k)


def _many_folds(stratified: bool, context: Context, k: int, room: int) -> Inputs:
    groups = scatter(groups_of(context.rng.integers(2, 5, 2 * room + 1).tolist()), context.rng)
    return _case(context, stratified, _alternating(groups), groups, k)


def _any_case(stratified: bool, context: Context, d: Draw) -> Inputs:
    k = d.integer(2, 10)
    groups = any_groups(d, k)
    y = np.random.default_rng(d.integer(0, 99)).integers(d.integer(2, 4), size=len(groups))
    return {**_case(context, stratified, y.tolist(), groups, k), "seed": d.integer(0, 99)}


def _few_groups(stratified: bool, context: Context) -> list[Inputs]:
    cases = []
    for _ in range(4 * context.cases):
        k = int(context.rng.integers(2, 8))
        groups = groups_of(context.rng.integers(1, 5, k + (context.rng.random() < 0.2)).tolist())
        y = (context.rng.random(len(groups)) < context.rng.choice([0.2, 0.5])).astype(int)
        cases.append(_case(context, stratified, y.tolist(), groups, k))
    return sorted(cases, key=lambda case: len(case["y"]))


def _one_label_a_group(context: Context) -> list[Inputs]:
    """Folds that lack a class tie for its next group, and a tie may be broken in a rare way."""
    cases = []
    for _ in range(48 * context.cases):
        k, classes = int(context.rng.integers(5, 8)), context.rng.integers(2, 4)
        groups = groups_of(context.rng.integers(1, 10, k).tolist())
        y = context.rng.integers(classes, size=k)[groups].tolist()
        cases.append(_case(context, True, y, groups, k))
    return sorted(cases, key=lambda case: len(case["y"]))


def _too_few(context: Context) -> Iterator[Inputs]:
    for count, extra in itertools.product((2, 3, 1, 5), (1, 3)):
        groups = groups_of([2 * (count + extra)] * count)
        yield {"y": _alternating(groups), "groups": groups, "k": count + extra, "seed": 1}


def _pure_groups(context: Context) -> Iterator[Inputs]:
    for k, multiples, size in itertools.product((2, 3, 5), ((1, 1), (3, 1), (1, 2, 2)), (2, 3)):
        label_of = groups_of([k * multiple for multiple in multiples])
        groups = groups_of([size] * len(label_of))
        yield {"y": [label_of[group] for group in groups], "groups": groups, "k": k, "seed": 1}
        label_of, groups = scatter(label_of, context.rng), scatter(groups, context.rng)
        y = [label_of[group] for group in groups]
        yield {"y": y, "groups": groups, "k": k, "seed": context.seed()}


def _equal_groups(context: Context) -> list[Inputs]:
    require_shuffling(context)
    return experiment(context, 256, y=[0] * 8 + [1] * 8, groups=[*range(8)] * 2, k=4)


def _families(stratified: bool, *others: Law) -> list[AnyFamily]:
    laws = (
        partition,
        whole_groups,
        not_empty,
        *others,
    )
    folds = Axis("k = {}", partial(_many_folds, stratified), ladder(2, 130), 301)
    short, long = ([_alternating(g), g, 3, 1] for g in (groups_of([2] * 6), [*range(11)] * 3))
    return [
        *on_groupings(partial(_with_folds, stratified), *laws, axes=[folds]),
        Family(
            "few-groups",
            partial(_few_groups, stratified),
            laws,
            0.5,
            "As many groups as folds, or one more, with random sizes and labels.",
        ),
        Family(
            "impossible",
            _too_few,
            (too_few_groups,),
            about="Too few rows or groups for the split that is asked for.",
        ),
        Search(partial(_any_case, stratified), laws),
        Family("seeds", lambda s: seeded_cases(s, *long[:-1]), (same_seed, inputs_unchanged)),
        used_object(short, long),
    ]


_SHUFFLES = Probe("shuffle", SHUFFLE, shuffles, "the first of 3 folds of 12 equal groups, 16 seeds")
_BALANCES = {
    "rows": "It evens out the rows of the folds.",
    "groups": "It evens out the number of groups, so folds can differ widely in rows.",
}

GROUP_KFOLD = Procedure(
    "group-kfold",
    "Group k-fold splitter",
    "The k test folds partition the rows, none is empty, and no group is divided. The folds are"
    " even in rows or in groups.",
    ("y", "groups", "k", "seed"),
    "splits",
    [
        *_families(False, fold_balance),
        Family(
            "equal-groups",
            _equal_groups,
            (
                statistical(
                    "group-pairs",
                    sample_equal_groups,
                    group_pairs,
                    pair_targets,
                    pairs_spelled,
                    "not-uniform",
                ),
            ),
            2,
            "Eight groups of two rows.",
        ),
    ],
    (
        _SHUFFLES,
        Probe(
            "balances", _BALANCES, balances, "groups in 3 folds, of one large and 11 small groups"
        ),
    ),
    reference=est.group_kfold,
)
STRATIFIED_GROUP_KFOLD = Procedure(
    "stratified-group-kfold",
    "Stratified group k-fold splitter",
    "A group k-fold split that also spreads each class over the folds. That is exact where equal"
    " groups of one class each allow it, and otherwise better than chance.",
    ("y", "groups", "k", "seed"),
    "splits",
    [
        *_families(True),
        Family(
            "one-group-a-fold",
            _one_label_a_group,
            (not_empty,),
            1,
            "As many groups as folds, each with one label, so that every fold must get one.",
        ),
        Family(
            "pure-groups",
            _pure_groups,
            (exact_balance,),
            about="Groups of equal size and of one class each, which can be balanced exactly.",
        ),
        Family(
            "random-groups",
            lambda context: experiment(context, 16, n_groups=24, k=4),
            (
                statistical(
                    "beats-dealing",
                    sample_wins,
                    beats_dealing,
                    dealing_targets,
                    dealing_spelled,
                    "unbalanced-classes",
                    by_betting=True,
                ),
            ),
            1,
            "24 groups of four or five rows, a third of them positive, drawn afresh for each call.",
        ),
    ],
    (_SHUFFLES,),
    reference=est.stratified_group_kfold,
)
