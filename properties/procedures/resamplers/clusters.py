"""The cluster bootstrap, which resamples whole groups."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from enew import estimators as est
from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.estimators.spec.table import kept_with_its_argument
from enew.properties.engine.law import Broken, Suspects, law
from enew.properties.montecarlo.decision import Target, rate
from enew.properties.procedures.answers import Inputs, rows
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.experiments import statistical
from enew.properties.procedures.procedure import Context, Family, Probe, Procedure, Search
from enew.properties.procedures.repeatability import (
    inputs_unchanged,
    same_seed,
    seed_matters,
    seeded_cases,
)
from enew.properties.procedures.replicates import consecutive_seeds, drawn, experiment
from enew.properties.procedures.splitters.groupings import (
    Groups,
    any_groups,
    groups_of,
    on_groupings,
)
from enew.properties.procedures.splitters.shuffles import seed_mistakes

WITNESS = [0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4]
_TIMES = """\
group = np.unique(groups, return_inverse=True)[1]
of_rows = np.bincount(ask(seed=seed), minlength=len(groups))
times = np.bincount(group, of_rows) / np.bincount(group)"""


def tally(answer: Any, groups: Groups) -> tuple[Array, Array]:
    """How often each group was drawn, and whether its rows all came that often."""
    group = np.unique(groups, return_inverse=True)[1]
    of_rows = np.bincount(np.array(rows(answer, len(groups)), dtype=int), minlength=len(groups))
    times = np.bincount(group, of_rows) / np.bincount(group)
    return times, np.bincount(group, of_rows != times[group]) == 0


def times_drawn(f: Tested, answer: Any, groups: Groups, follows: str) -> Array:
    times, is_whole = tally(answer, groups)
    sound = times % 1 == 0 if follows == "two" else is_whole
    if not sound.all():
        summary = (
            f"The sample holds only a part of group {sorted(set(groups))[np.argmin(sound)]!r}."
        )
        if follows == "one":
            summary = summary[:-1] + ", or some of its rows more often than others."
        broken = Broken("divided-group", summary, f"{np.sum(~sound)} divided", "none")
        is_sound = "times % 1 == 0" if follows == "two" else "of_rows == times[group]"
        broken.asserting(f"{_TIMES}\nint(np.sum(~({is_sound})))", "got == 0")
        raise broken.suspecting(why_not_clusters, f)
    if times.sum() != len(times):
        summary = f"The sample holds {times.sum():g} groups of {len(times)}, counting repeats."
        broken = Broken("wrong-sample-size", summary, int(times.sum()), len(times))
        broken.asserting(f"{_TIMES}\ntimes.sum()")
        raise broken.suspecting(why_not_clusters, f)
    return times


def witnessed(f: Tested, groups: Groups = WITNESS) -> list[Any]:
    return list(f.each([(np.array(groups), seed) for seed in range(1, 33)]))


@kept_with_its_argument
def why_not_clusters(f: Tested) -> Suspects:
    samples = [rows(answer, len(WITNESS)) for answer in witnessed(f)]
    if_alone = [rows(answer, len(WITNESS)) for answer in witnessed(f, list(range(len(WITNESS))))]
    times, is_whole = np.array([tally(sample, WITNESS) for sample in samples]).transpose(1, 0, 2)
    merged = is_whole.all() and times.max() == 1 and len(set(times.sum(axis=1))) > 1
    return {
        Mistake("groups-ignored", "the groups are ignored"): samples == if_alone,
        Mistake("repeats-merged", "a group that is drawn twice is included only once"): merged,
    }


@law()
def whole_clusters(f: Tested, groups: Groups, seed: int, follows: str) -> None:
    """A sample is G whole groups, counting a group as often as it was drawn."""
    times_drawn(f, f(np.array(groups), seed), groups, follows)


def stages(f: Tested) -> tuple[str, Any]:
    times, is_whole = np.array([tally(answer, WITNESS) for answer in witnessed(f)]).transpose(
        1, 0, 2
    )
    return "two" if not (times % 1).any() and not is_whole.all() else "one", times[0].tolist()


def sample_times(f: Tested, rng: np.random.RandomState, case: Inputs) -> Array:
    groups = case["groups"]
    answers = f.each([(np.array(groups), seed) for seed in consecutive_seeds(rng, case)])
    return np.array([times_drawn(f, answer, groups, case["follows"]) for answer in answers])


def group_counts(times: Array, case: Inputs) -> dict[str, Array]:
    """Whatever its size, a group is drawn a Binomial(G, 1/G) number of times."""
    return {
        f"the chance that group {group} is drawn {name}": times[:, group] == count
        for count, name in enumerate(("never", "once", "twice"))
        for group in range(times.shape[1])
    }


def count_targets(case: Inputs) -> list[Target]:
    g = len(set(case["groups"]))
    chances = np.repeat([math.comb(g, j) * g**-j * (1 - 1 / g) ** (g - j) for j in range(3)], g)
    labels = group_counts(np.zeros((1, g)), case)
    return [rate(label, p, margin=2 * case["margin"]) for label, p in zip(labels, chances.tolist())]


def counts_spelled(case: Inputs) -> list[str]:
    groups = range(len(set(case["groups"])))
    return [f"{_TIMES}\ntimes[{group}] == {count}" for count in range(3) for group in groups]


def why_not_binomial(f: Tested, case: Inputs) -> Suspects:
    times, sizes = drawn(f), np.bincount(case["groups"])
    never = np.flatnonzero(~times.any(axis=0)).tolist()
    by_size = np.allclose(times.mean(axis=0), sizes / sizes.mean(), rtol=0.15, atol=0)
    return {
        Mistake("no-replacement", "every group comes exactly once"): (times == 1).all(),
        **seed_mistakes(times),
        Mistake("by-size", "groups are drawn in proportion to their size"): by_size,
        Mistake("last-never", "the last group cannot be drawn"): never == [len(sizes) - 1],
    }


def _case(context: Context, groups: Groups, seed: int) -> Inputs:
    return {"groups": groups, "seed": seed, "follows": context.convention("stages")}


def _with_seeds(context: Context, groups: Groups) -> Iterator[Inputs]:
    return (_case(context, groups, seed) for seed in ((1, 2) if len(groups) < 500 else (1,)))


def _few_rows(context: Context) -> list[Inputs]:
    groups = groups_of([1, 5, 2, 1, 3, 2])
    return experiment(context, 256, groups=groups, follows=context.convention("stages"))


_LAWS = (whole_clusters,)
_STAGES = {"one": "A drawn group comes whole.", "two": "Each drawn group's rows are resampled too."}

CLUSTER_BOOTSTRAP = Procedure(
    "cluster-bootstrap",
    "Cluster bootstrap sample",
    "The rows of G groups, drawn independently and uniformly from the G, with replacement.",
    ("groups", "seed"),
    "rows",
    [
        *on_groupings(_with_seeds, *_LAWS),
        Search(lambda s, d: _case(s, any_groups(d, 2), d.integer(0, 99)), _LAWS, 0.2),
        Family(
            "seeds",
            lambda context: seeded_cases(context, [*range(12)] * 2),
            (same_seed, seed_matters, inputs_unchanged),
        ),
        Family(
            "few-rows",
            _few_rows,
            (
                statistical(
                    "group-counts",
                    sample_times,
                    group_counts,
                    count_targets,
                    counts_spelled,
                    "not-with-replacement",
                    suspects=why_not_binomial,
                ),
            ),
            1,
        ),
    ],
    (Probe("stages", _STAGES, stages, "how often each of five groups is drawn"),),
    reference=est.cluster_bootstrap,
)
