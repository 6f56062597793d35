"""A hold-out splitter that keeps each group whole."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.properties.engine.axes import Axis
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Evidence, NotApplicable, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, Split, read_split, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import inputs_unchanged, same_seed, seeded_cases
from enew.properties.procedures.replicates import consecutive_seeds, experiment
from enew.properties.procedures.splitters.conventions import (
    ROUNDING,
    ROUNDINGS,
    SHUFFLE,
    require_shuffling,
    rounded_by,
)
from enew.properties.procedures.splitters.groupings import (
    Groups,
    any_groups,
    groups_of,
    on_groupings,
    require_undivided,
    require_whole_groups,
)
from enew.properties.procedures.splitters.reuse import used_object
from enew.properties.procedures.splitters.splits import (
    require_both_sides,
    require_complement,
    require_share,
)

BOTH_SIDES = "the training and test sets together"


def call_on(groups: Any, test_fraction: float, seed: int) -> tuple[Any, ...]:
    return np.arange(len(groups)) % 2, np.array(groups), test_fraction, seed


def split_of(f: Tested, groups: Any, test_fraction: float, seed: int) -> Split:
    return read_split(f(*call_on(groups, test_fraction, seed)), len(groups))


@law()
def partition(f: Tested, groups: Groups, test_fraction: float, seed: int) -> None:
    """Each row is in the training set or in the test set, and not in both."""
    require_complement(split_of(f, groups, test_fraction, seed), len(groups), BOTH_SIDES)


@law()
def whole_groups(f: Tested, groups: Groups, test_fraction: float, seed: int) -> None:
    """No group has rows on both sides of the split."""
    require_whole_groups(lambda given: [split_of(f, given, test_fraction, seed)], groups)


def require_size(split: Split, groups: Groups, test_fraction: float, follows: str) -> float:
    sizes, held = Counter(groups), {groups[row] for row in split[1]}
    if sum(sizes[group] for group in held) != len(split[1]):
        raise NotApplicable(
            "The size of the test set, because the splitter divides groups, as another check shows."
        )
    if follows == "groups":
        return require_share(len(held), test_fraction, [len(sizes)], "groups")
    wanted, largest = Fraction(str(test_fraction)) * len(groups), max(sizes.values())
    if abs(len(split[1]) - wanted) > largest:
        summary = f"{test_fraction} of {len(groups)} rows comes out as {len(split[1])}."
        right = f"{float(wanted):g}, give or take the {largest} rows of the largest group"
        raise Broken("wrong-test-size", summary, len(split[1]), right).asserting(
            "len(ask()[0][1])", f"abs(got - {float(wanted)}) <= {largest}"
        )
    return float(abs(len(split[1]) - wanted)) / largest


@law()
def held_share(
    f: Tested, groups: Groups, test_fraction: float, seed: int, follows: str
) -> Evidence:
    """The test set has the stated fraction of the groups, rounded, or about that of the rows."""
    split = split_of(f, groups, test_fraction, seed)
    return Evidence(require_size(split, groups, test_fraction, follows))


@law()
def not_empty(f: Tested, groups: Groups, test_fraction: float, seed: int) -> None:
    """A fraction that rounds to no group or to all gives an exception, or still two sides."""
    require_both_sides(refused_or(lambda: [split_of(f, groups, test_fraction, seed)]) or [])


def sample_held(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    """Faults that exact laws know are reported as what they are, and not as a wrong chance."""
    groups, fraction, held = case["groups"], case["test_fraction"], []
    for answer in f.each(
        [call_on(groups, fraction, seed) for seed in consecutive_seeds(rng, case)]
    ):
        split = read_split(answer, len(groups))
        require_complement(split, len(groups), BOTH_SIDES)
        require_undivided([split], groups)
        require_size(split, groups, fraction, "groups")
        held.append(np.bincount([groups[row] for row in split[1]], minlength=max(groups) + 1))
    return np.array(held) > 0


def group_chance(held: Array, case: Inputs) -> dict[str, Array]:
    """Each group is as likely to be held out as any other."""
    label = "the chance that group {} is held out"
    return {label.format(group): held[:, group] for group in range(held.shape[1])}


def chance_targets(case: Inputs) -> list[Target]:
    labels = group_chance(np.zeros((1, len(set(case["groups"])))), case)
    return [rate(label, case["test_fraction"], margin=2 * case["margin"]) for label in labels]


def chance_spelled(case: Inputs) -> list[str]:
    return [f"{group} in groups[ask(seed=seed)[0][1]]" for group in sorted(set(case["groups"]))]


def shuffles(f: Tested) -> tuple[str, Any]:
    tests = [sorted(split_of(f, groups_of([2] * 12), 0.25, seed)[1]) for seed in range(1, 17)]
    return "unshuffled" if all(test == tests[0] for test in tests) else "shuffled", tests[0]


def fraction_of(f: Tested) -> tuple[str, Any]:
    """With few large groups among many small, only a fraction of groups is always as many."""
    counts = []
    for sizes, seed in itertools.product(([12] * 4 + [1] * 12, [1] * 12 + [12] * 4), range(1, 13)):
        groups = groups_of(sizes)
        counts.append(len({groups[row] for row in split_of(f, groups, 0.25, seed)[1]}))
    return "groups" if len(set(counts)) == 1 else "rows", counts[:4]


def rounding(f: Tested) -> tuple[str, Any]:
    probes = [(17, 0.25), (19, 0.25), (18, 0.25), (22, 0.25), (13, 0.5), (15, 0.5)]
    sizes = [len(split_of(f, range(count), fraction, 1)[1]) for count, fraction in probes]
    fitting = [r for r in ROUNDINGS if sizes == [rounded_by(r, share, n) for n, share in probes]]
    return fitting[0] if fitting else "irregular", sizes[:4]


def _case(context: Context, groups: Groups, fraction: float, seed: int = 1) -> Inputs:
    follows = context.convention("fraction-of")
    return {"groups": groups, "test_fraction": fraction, "seed": seed, "follows": follows}


def _fits(context: Context, groups: Groups, fraction: float) -> bool:
    """Both sides get a group however the fraction is rounded, so a refusal is not called for."""
    sizes = Counter(groups).values()
    by_rows = context.convention("fraction-of") == "rows"
    units = len(groups) / max(sizes) if by_rows else len(sizes)
    return min(fraction, 1 - fraction) * units >= 1


def _with_fractions(context: Context, groups: Groups) -> Iterator[Inputs]:
    """Fractions that are exact in binary, so that rounding has a family of its own."""
    fractions = (0.5, 0.25, 0.75) if len(groups) < 500 else (0.25,)
    return (_case(context, groups, each) for each in fractions if _fits(context, groups, each))


def _percentages(context: Context) -> Iterator[Inputs]:
    for count, percent in itertools.product((10, 20, 50, 100), range(2, 99)):
        if count * percent % 100 == 0 and 1 < count * percent // 100 < count - 1:
            yield _case(context, groups_of([2] * count), percent / 100)


def _with_fraction(context: Context, fraction: float, room: float) -> Inputs:
    """A prime number of groups, of which no fraction is a whole number."""
    return _case(context, groups_of([2] * 211), fraction, context.seed())


_FRACTIONS = Axis("a test fraction of {}", _with_fraction, (1 / 64, 0.3, 63 / 64), is_a_size=False)


def _extremes(context: Context) -> Iterator[Inputs]:
    for count, fraction in itertools.product((2, 3, 5, 1), (0.0625, 0.9375)):
        yield _case(context, groups_of([2] * count), fraction)


def _any_case(context: Context, d: Draw) -> Inputs:
    fraction = d.integer(2, 14) / 16
    groups = any_groups(d, 8)
    fits = _fits(context, groups, fraction)
    return _case(context, groups if fits else groups_of([2] * 9), fraction, d.integer(0, 99))


def _eight_groups(context: Context) -> list[Inputs]:
    """A fraction of rows may favour small groups, so it is given equal ones."""
    require_shuffling(context)
    sizes = [2] * 8 if context.convention("fraction-of") == "rows" else [6, 1, 1, 2, 1, 3, 1, 1]
    return experiment(context, 256, groups=groups_of(sizes), test_fraction=0.25)


def _arguments(groups: Sequence[int]) -> list[Any]:
    return [[row % 2 for row in range(len(groups))], list(groups), 0.25, 1]


_LAWS = (
    partition,
    whole_groups,
    held_share,
)
_LONG = _arguments([*range(12)] * 3)
_FRACTION_OF = {
    "groups": "The test fraction is one of the groups.",
    "rows": "The test fraction is one of the rows.",
}

GROUP_HOLDOUT = Procedure(
    "group-holdout",
    "Group hold-out splitter",
    "The training and test sets partition the rows without dividing a group, and the test set has"
    " the stated fraction of the groups, or of the rows.",
    ("y", "groups", "test_fraction", "seed"),
    "split",
    [
        *on_groupings(_with_fractions, *_LAWS, axes=[_FRACTIONS]),
        Family("decimal-fractions", _percentages, _LAWS),
        Family("impossible", _extremes, (not_empty,)),
        Search(_any_case, _LAWS),
        Family("seeds", lambda s: seeded_cases(s, *_LONG[:-1]), (same_seed, inputs_unchanged)),
        used_object(_arguments(groups_of([2] * 8)), _LONG),
        Family(
            "few-rows",
            _eight_groups,
            (
                statistical(
                    "group-chance",
                    sample_held,
                    group_chance,
                    chance_targets,
                    chance_spelled,
                    "not-uniform",
                ),
            ),
            2,
        ),
    ],
    (
        Probe("shuffle", SHUFFLE, shuffles, "a quarter of 12 equal groups, under 16 seeds"),
        Probe(
            "fraction-of", _FRACTION_OF, fraction_of, "groups in a quarter of 4 large and 12 small"
        ),
        Probe("rounding", ROUNDING, rounding, "a quarter of 17, 19, 18 and 22 groups of one row"),
    ),
    reference=est.group_holdout,
)
