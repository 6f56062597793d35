"""Laws that every seeded procedure obeys, whatever it returns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.law import Broken, NotApplicable, Suspects, law
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Context

NOT_REPEATABLE = "The same seed gives different answers, so there is nothing to compare."
_SEEDS_FOR_A_CAP = 12
"""A p-value from a few resamples may well stay the same under one seed."""
SAME_ANSWERS = (
    "answers = [ask(), ask(), ask(seed=seed + 1), ask(), ask()]\n"
    "len({repr(each) for each in answers[:2] + answers[3:]})",
    "got == 1",
)


def plain(answer: Any) -> Any:
    """Nested lists, which compare by value."""
    fields = vars(answer) if hasattr(answer, "__dataclass_fields__") else answer
    if isinstance(fields, dict):
        return [plain(item) for item in fields.values()]
    if hasattr(fields, "tolist"):
        return fields.tolist()
    is_nested = np.iterable(fields) and not isinstance(fields, str)
    return [plain(item) for item in fields] if is_nested else fields


def as_arrays(arguments: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(np.array(item) if isinstance(item, list) else item for item in arguments)


def with_seed(arguments: Sequence[Any], seed: int) -> tuple[Any, ...]:
    return (*as_arrays(arguments), seed)


def repeats_itself(f: Tested, arguments: Sequence[Any], seed: int) -> bool:
    calls = [with_seed(arguments, each) for each in (seed, seed, seed + 1, seed, seed)]
    answers = [repr(plain(answer)) for answer in f.each(calls)]
    return len({*answers[:2], *answers[3:]}) == 1


@law()
def same_seed(f: Tested, arguments: Sequence[Any], seed: int) -> None:
    """The same seed gives the same answer, whatever was called in between."""
    if not repeats_itself(f, arguments, seed):
        summary = f"Calls with seed {seed} give different answers."
        broken = Broken("not-reproducible", summary, "different answers", "one answer")
        broken.asserting(*SAME_ANSWERS)
        raise broken.suspecting(why_not_repeatable, f, arguments, seed)


def why_not_repeatable(f: Tested, arguments: Sequence[Any], seed: int) -> Suspects:
    only_0 = seed == 0 and all(repeats_itself(f, arguments, other) for other in (1, 2, 3))
    return {Mistake("seed-0", "seed 0 is taken to mean no seed"): only_0}


@law()
def seed_matters(f: Tested, arguments: Sequence[Any], seed: int) -> None:
    """Other seeds give other resamples."""
    calls = [with_seed(arguments, seed + step) for step in range(16)]
    if len({repr(plain(answer)) for answer in f.each(calls)}) == 1:
        summary = "Sixteen seeds give the same answer."
        broken = Broken("ignores-seed", summary, "one answer", "different answers")
        broken.asserting("len({repr(ask(seed=seed + step)) for step in range(16)})", "got > 1")
        raise broken.explained("Repeating it under another seed adds no information.")


def require_that_resamples_matter(f: Tested, data: Sequence[Any], count: int, seed: int) -> None:
    """The last two arguments are the number of resamples and the seed."""
    more, seen = 2 * count + 1, set()
    for each in range(seed, seed + _SEEDS_FOR_A_CAP):
        first, second = (repr(plain(f(*as_arrays(data), n, each))) for n in (count, more))
        if first != second:
            return
        seen.add(first)
    if len(seen) == 1:
        raise NotApplicable("More resamples, because the function gives one answer for every seed.")
    summary = f"Under one seed, {more:,} resamples give the very answer that {count:,} give."
    broken = Broken("resamples-ignored", summary, "the same answer", "another answer")
    broken.asserting(f"[ask(), ask(n_resamples={more})]", "not np.array_equal(*got)")
    raise broken.explained("It draws no more resamples when it is asked for more.")


def require_unchanged(f: Tested, call: Sequence[Any]) -> None:
    if f.changes(*call):
        broken = Broken("mutates-input", "It changes the data it is given.", "changed", "unchanged")
        arrays = [n for n, value in zip(f.signature, call) if isinstance(value, np.ndarray)]
        listed = f"[{', '.join(arrays)}]"
        steps = f"before = copy.deepcopy({listed})\nask()\n{listed}"
        broken.asserting(steps, "all(map(np.array_equal, before, got))")
        raise broken.explained("The caller's array differs after the call. Work on a copy of it.")


@law()
def inputs_unchanged(f: Tested, arguments: Sequence[Any], seed: int | None = None) -> None:
    """The caller's arrays are left as they were."""
    require_unchanged(f, as_arrays(arguments) if seed is None else with_seed(arguments, seed))


def seeded_cases(context: Context, *arguments: Any) -> list[dict[str, Any]]:
    """Seed 0 is there because ``if seed:`` takes it for no seed."""
    chosen = [1, 0, 2**31 - 20, *(context.seed() // 2 for _ in range(context.cases // 8))]
    return [{"arguments": list(arguments), "seed": seed} for seed in chosen]
