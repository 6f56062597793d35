"""Statistical laws of splitters: the split is drawn uniformly from all that are allowed.

A replicate is one call, recorded as the test fold of each row. A hold-out split counts as fold 0
and the rest. Every experiment holds out a quarter of the rows at a time.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.law import Broken, Suspects, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, Split, read_folds, read_split
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.replicates import consecutive_seeds, draw, drawn, near
from enew.properties.procedures.splitters.splits import (
    require_complement,
    require_even_classes,
    require_even_folds,
    require_partition,
    require_share,
)

SHARE = 0.25
NOT_TESTED = -1
LAGS = (1, 2, 3, 4, 500)
_FIRST_TEST_SET = "ask(seed=seed)[0][1]"


def read_sound(answer: Any, case: Inputs) -> list[Split]:
    """The chances below are those of even folds, so other faults are reported as what they are."""
    y = case["y"]
    if "k" not in case:
        split = read_split(answer, len(y))
        require_complement(split, len(y), "the training and test sets together")
        require_share(len(split[1]), case["test_fraction"], list(Counter(y).values()))
        return [split]
    folds = read_folds(answer, len(y))
    require_partition(folds, len(y), case["k"])
    require_even_folds(folds, len(y), case["k"])
    if case.get("balanced"):
        require_even_classes(folds, y, case["k"])
    return folds


def sample_folds(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    y, size = np.array(case["y"]), case.get("k") or case["test_fraction"]
    folds = np.full((case["block"], len(y)), NOT_TESTED, dtype=np.int16)
    answers = f.each([(y, size, seed) for seed in consecutive_seeds(rng, case)])
    for call, answer in enumerate(answers):
        for fold, (_, test) in enumerate(read_sound(answer, case)):
            folds[call, test] = fold
    return folds


def seed_mistakes(replicates: Array) -> dict[Mistake, bool]:
    """Tests on the answers to consecutive seeds."""
    as_before = (replicates[1:] == replicates[:-1]).all(axis=1)
    return {
        Mistake("seed-ignored", "every seed gives the same answer"): as_before.all(),
        Mistake(
            "seeds-merged", "neighbouring seeds often give the very same answer"
        ): as_before.mean() > 0.4 and len(np.unique(replicates, axis=0)) > 8,
    }


def why_not_uniform(f: Tested, case: Inputs) -> Suspects:
    folds, y = drawn(f), np.array(case["y"])
    first, second = folds[:, y == 0], folds[:, y == 1]
    alike = first.shape == second.shape and (first == second).all()
    return {
        **seed_mistakes(folds),
        Mistake("one-permutation", "every class is shuffled by the same permutation"): alike,
    }


def row_labels(case: Inputs) -> dict[str, tuple[int, int]]:
    n, k = len(case["y"]), case.get("k", 1)
    text = "the chance that row {} is in fold {}" if k > 1 else "the chance that row {} is held out"
    return {text.format(row, fold): (row, fold) for row in range(n) for fold in range(k)}


def row_chance(folds: Array, case: Inputs) -> dict[str, Array]:
    """Each row has the same, right chance of being picked."""
    return {label: folds[:, row] == fold for label, (row, fold) in row_labels(case).items()}


def row_targets(case: Inputs) -> list[Target]:
    return [rate(label, SHARE, margin=case["margin"]) for label in row_labels(case)]


def rows_spelled(case: Inputs) -> list[str]:
    return [f"{row} in ask(seed=seed)[{fold}][1]" for row, fold in row_labels(case).values()]


def pair_labels(n: int) -> dict[str, tuple[int, int]]:
    pairs = itertools.combinations(range(n), 2)
    return {f"the chance that rows {i} and {j} are tested together": (i, j) for i, j in pairs}


def pair_chance(folds: Array, case: Inputs) -> dict[str, Array]:
    """Each pair of rows is as likely to share a test set as any other from the same strata."""
    return {
        label: (folds[:, i] == folds[:, j]) & (folds[:, i] != NOT_TESTED)
        for label, (i, j) in pair_labels(len(case["y"])).items()
    }


def pair_targets(case: Inputs) -> list[Target]:
    strata = case["strata"]

    def together(i: int, j: int) -> float:
        size = strata.count(strata[i])
        j_given_i = (SHARE * size - 1) / (size - 1) if strata[i] == strata[j] else SHARE
        return float(case.get("k", 1) * SHARE * j_given_i)

    labels = pair_labels(len(strata))
    return [rate(label, together(*pair), margin=case["margin"]) for label, pair in labels.items()]


def pairs_spelled(case: Inputs) -> list[str]:
    together = "any({} in test and {} in test for _, test in ask(seed=seed)[:{}])"
    return [
        together.format(i, j, case.get("k", 1)) for i, j in pair_labels(len(case["y"])).values()
    ]


def adjacent_labels(n: int) -> dict[str, tuple[int, int]]:
    text = "the chance that seed s picks row {} and seed s + 1 picks row {}"
    return {text.format(i, j): (i, j) for i in range(n) for j in range(n)}


def adjacent_picks(picked: Array) -> dict[str, Array]:
    labels = adjacent_labels(picked.shape[1])
    return {label: picked[0::2, i] & picked[1::2, j] for label, (i, j) in labels.items()}


def adjacent_seeds(folds: Array, case: Inputs) -> dict[str, Array]:
    """What seed s picks says nothing about what seed s + 1 picks."""
    return adjacent_picks(folds == 0)


def adjacent_targets(case: Inputs) -> list[Target]:
    labels = adjacent_labels(len(case["y"]))
    return [rate(label, SHARE**2, margin=case["margin"]) for label in labels]


def adjacent_spelled(case: Inputs) -> list[str]:
    both = "{} in ask(seed=seed)[0][1] and {} in ask(seed=seed + 1)[0][1]"
    return [both.format(*pair) for pair in adjacent_labels(len(case["y"])).values()]


def holdout_error(folds: Array, case: Inputs) -> dict[str, Array]:
    """On fair labels, stored in sorted order, a majority vote still has hold-out error 1/2.

    Each split's error is averaged exactly over all labelings, sorted within each stratum.
    """
    strata = np.array(case["strata"])
    labels = np.array(list(itertools.product((0, 1), repeat=len(strata))))
    for stratum in set(case["strata"]):
        labels[:, strata == stratum] = np.sort(labels[:, strata == stratum], axis=1)
    labels, times = np.unique(labels, axis=0, return_counts=True)
    test = (folds == 0).astype(float)
    n_test = np.maximum(test.sum(axis=1, keepdims=True), 1)
    votes_one = 2 * (1 - test) @ labels.T > len(strata) - n_test
    ones_tested = test @ labels.T / n_test
    errors = np.where(votes_one, 1 - ones_tested, ones_tested)
    return {"the hold-out error": errors @ times / times.sum()}


def error_targets(case: Inputs) -> list[Target]:
    return [near("the hold-out error", 0.5, case["margin"]).within(0, 1)]


def error_spelled(case: Inputs) -> list[str]:
    n = len(case["strata"])
    steps = [
        f"strata = np.array({case['strata']})",
        f"labels = np.arange(2**{n})[:, None] >> np.arange({n}) & 1",
        "labels = np.hstack([np.sort(labels[:, strata == each]) for each in np.unique(strata)])",
        "train, test = ask(seed=seed)[0]",
        "np.mean(labels[:, test] != (labels[:, train].mean(axis=1) > 0.5)[:, None])",
    ]
    return ["\n".join(steps)]


@law(method="Monte Carlo")
def uniform_split(f: Tested, **case: Any) -> None:
    """All possible splits are equally likely. This sees biases too slight for the margins.

    The evidence is a Bayes factor against the uniform law, from an even mixture of Dirichlet
    priors. For a uniform shuffle it reaches 1/a with chance at most a (Markov's inequality).
    """
    calls, possible = case["calls"], case["possible"]
    counts = np.unique(draw(f, sample_folds, case, 0, calls), axis=0, return_counts=True)[1]
    log_factors = [
        calls * math.log(possible)
        + math.lgamma(possible * weight)
        - math.lgamma(possible * weight + calls)
        + sum(math.lgamma(weight + count) - math.lgamma(weight) for count in counts)
        for weight in (1, 4, 16, 64, 256, 1024)
    ]
    if np.logaddexp.reduce(log_factors) - math.log(len(log_factors)) >= math.log(256e6):
        ratio = float(possible * np.sum(counts * (counts - 1.0)) / (calls * (calls - 1)))
        summary = (
            f"Two seeds give the same split {ratio:.3g} times as often as they should."
            f" {len(counts)} splits occur in {calls} calls, and {possible} are allowed."
        )
        first = int(np.random.RandomState([case["stream"], 0]).randint(2**31 - 2 * calls))
        steps = [
            f"seeds = range({first}, {first + 2 * calls})",
            "splits = [str([sorted(test) for _, test in ask(seed=seed)]) for seed in seeds]",
            "counts = np.unique(splits, return_counts=True)[1]",
            f"{possible} * np.sum(counts * (counts - 1.0)) / (len(seeds) * (len(seeds) - 1))",
        ]
        broken = Broken("not-uniform", summary, ratio, 1).suspecting(why_not_uniform, f, case)
        raise broken.asserting("\n".join(steps), f"got < {(1 + ratio) / 2:.4f}")


def possible_splits(strata: Sequence[int], k: int | None) -> int:
    sizes = [strata.count(stratum) for stratum in set(strata)]
    if k is None:
        return math.prod(math.comb(size, int(SHARE * size)) for size in sizes)
    return math.prod(math.factorial(size) // math.factorial(size // k) ** k for size in sizes)


def require_movement(picked: Array, cause: str, picks: str) -> None:
    """If each row is picked about a quarter of the time, 192 calls fail by chance once in 10²⁰.

    ``picks`` is Python for the rows that a seed picks.
    """
    shares = picked.mean(axis=0)
    stuck = np.flatnonzero((shares == 0) | (shares == 1))
    if len(stuck):
        row = stuck[-1]
        summary = (
            f"Row {row} is {'always' if shares[row] else 'never'} picked in {len(picked)} calls."
        )
        broken = Broken(cause, summary, float(shares[row]), "between 0 and 1")
        share = f"np.mean([{row} in {picks} for seed in range({len(picked)})])"
        raise broken.asserting(share, "0 < got < 1")


@law(method="Monte Carlo")
def rows_move(f: Tested, **case: Any) -> None:
    """Every row is sometimes picked and sometimes not, even one left over from n/k."""
    require_movement(
        draw(f, sample_folds, case, 0, case["calls"]) == 0, "not-uniform", _FIRST_TEST_SET
    )


def spread_of(picked: Array) -> dict[str, Array]:
    """How picks fall over the stored order. Each outcome has a row's chance as its mean."""
    outcomes = {
        f"the share picked from tenth {tenth + 1} of the rows": part.mean(axis=1)
        for tenth, part in enumerate(np.array_split(picked, 10, axis=1))
    }
    for lag in LAGS:
        both = (picked[:, lag:] & picked[:, :-lag]).sum(axis=1)
        first = np.maximum(picked[:, :-lag].sum(axis=1), 1)
        outcomes[f"the chance that row i + {lag} is picked when row i is"] = both / first
    return outcomes


def spread(folds: Array, case: Inputs) -> dict[str, Array]:
    """In a long sorted file, every stretch is picked from alike, and neighbours part company."""
    return spread_of(folds == 0)


def spread_around(case: Inputs, chance: float = SHARE) -> list[Target]:
    labels = spread_of(np.zeros((1, 1000), dtype=bool))
    return [near(label, chance, case["margin"]).within(0, 1) for label in labels]


def spread_spelled(case: Inputs, picks: str = _FIRST_TEST_SET) -> list[str]:
    picked = f"picked = np.isin(np.arange({case.get('n') or len(case['y'])}), {picks})"
    tenths = [f"np.array_split(picked, 10)[{tenth}].mean()" for tenth in range(10)]
    lags = [
        f"(picked[{lag}:] & picked[:-{lag}]).sum() / max(picked[:-{lag}].sum(), 1)" for lag in LAGS
    ]
    return [f"{picked}\n{outcome}" for outcome in (*tenths, *lags)]


_experiment = partial(statistical, suspects=why_not_uniform)
ON_FEW_ROWS = (
    uniform_split,
    _experiment("row-chance", sample_folds, row_chance, row_targets, rows_spelled, "not-uniform"),
    _experiment(
        "pair-chance", sample_folds, pair_chance, pair_targets, pairs_spelled, "not-uniform"
    ),
    _experiment(
        "unbiased-error", sample_folds, holdout_error, error_targets, error_spelled, "not-uniform"
    ),
    _experiment(
        "seed-independence",
        sample_folds,
        adjacent_seeds,
        adjacent_targets,
        adjacent_spelled,
        "related-seeds",
        2,
    ),
)
ON_LONG_INPUT = (
    _experiment(
        "spread",
        sample_folds,
        spread,
        spread_around,
        spread_spelled,
        "not-uniform",
        by_betting=True,
    ),
    rows_move,
)
