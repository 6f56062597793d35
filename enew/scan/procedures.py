"""Recognises splitters and intervals, by their arguments and by what they do on a few inputs."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np

from enew.properties.metrics import answers
from enew.scan.candidates import Candidate, Slot
from enew.scan.invocation import spelled
from enew.scan.outcome import Form, Reason, Recognition
from enew.scan.questions import Questions
from enew.subjects.remote import answer_in
from enew.worker.procedures import SETTINGS

_SEEDS = ("random_state", "random_seed", "seed", "rng")
_ROWS, _GROUPS, _FOLDS = 120, 24, 4
_TRIAL = {"k": _FOLDS, "test_fraction": 0.25, "repeats": 2, "gap": 0}
_TRIES = 3
"""On one input, folds may be stratified by chance."""
_SUCCESSES = ("successes", "count", "k", "x", "n_success", "n_successes", "positives", "correct")
_TRIALS = ("n", "nobs", "total", "trials", "n_trials", "n_total")
_DATA = ("data", "x", "values", "sample", "samples", "a")
_STATISTICS = ("statistic", "stat_func", "statfunction", "func", "stat", "fn")
_LEVELS = ("confidence", "confidence_level", "conf_level", "conf", "level", "ci", "alpha")
_SAME_WIDTH = 0.3
"""Of the normal interval's half-width. Every sound method is this near on a thousand rows."""
Split = tuple[set[int], set[int]]


def as_a_procedure(candidate: Candidate, questions: Questions) -> Recognition | None:
    if candidate.method == "split":
        return _as_a_splitter(candidate, questions)
    is_a_function = not (candidate.method or candidate.stream or candidate.member)
    if is_a_function and (forms := list(_intervals(candidate, questions))):
        return Recognition(candidate, forms)
    if _is_a_bootstrap(candidate):  # each call is slow, and its answer is random
        words = "it resamples, and enew checks only intervals that take a statistic and a seed"
        return Recognition(candidate, remark=words)
    return None


def _is_a_bootstrap(candidate: Candidate) -> bool:
    return "bootstrap" in candidate.name.lower()


def _evaluate(questions: Questions, call: str, variables: dict[str, Any]) -> Any:
    trial = {"code": f"result = {call}", "take": "(result)", "is_a_member": False}
    return answer_in(questions.evaluate(trial, variables))


def _as_a_splitter(candidate: Candidate, questions: Questions) -> Recognition:
    slots = {ours: slot for ours in _TRIAL if (slot := candidate.slot(SETTINGS[ours]))}
    is_a_holdout = "test_fraction" in slots and "gap" not in slots
    settings = {slot: ours for ours, slot in slots.items() if ours != "test_fraction"}
    if is_a_holdout:
        settings = {slot: "1" if ours == "k" else ours for ours, slot in slots.items()}
    shuffle, seed = candidate.slot(("shuffle",)), candidate.slot(_SEEDS)
    settings |= {shuffle: "True"} if shuffle and seed else {}
    settings |= {seed: "seed"} if seed else {}
    made = f"{candidate.path}({spelled(candidate.slots, {}, settings)})"
    has_groups = any(slot.name == "groups" for slot in candidate.row_slots)
    rows = "np.arange(len(y))[:, None]", "y", "groups=groups"
    taken = rows[: min(2, len(candidate.row_slots) - has_groups)] + rows[2:] * has_groups
    seen = []
    for number in range(_TRIES):
        rng = np.random.default_rng(number)
        y, groups = rng.permutation(_ROWS) % 3 // 2, rng.permutation(_ROWS) % _GROUPS
        variables = _TRIAL | {"y": y, "groups": groups, "seed": number}
        answer = _evaluate(questions, f"list({made}.split({', '.join(taken)}))", variables)
        if answer.raised:
            return Recognition(candidate, [], f"it {answer.raised}", Reason.NOT_CALLED)
        seen.append((_splits(answer.value), y, groups))
    formula = _splitter_seen(candidate.names[0].lower(), set(slots), is_a_holdout, seen)
    if not formula:
        return Recognition(candidate, remark="it splits in a way that enew has no procedure for")
    return Recognition(candidate, [Form(formula, formula, {"call": made})])


def _splits(value: Any) -> list[Split]:
    """Empty unless they are pairs of row numbers."""
    try:
        return [({*map(int, train)}, {*map(int, test)}) for train, test in value]
    except (TypeError, ValueError):
        return []


def _splitter_seen(
    name: str, settings: set[str], is_a_holdout: bool, seen: list[tuple[list[Split], Any, Any]]
) -> str:
    """A name can only make the promise stricter, so that a GroupKFold must keep its groups."""
    splits = seen[0][0]
    if not splits or not all(train and test for train, test in splits):
        return ""
    tests = [(sorted(test), y, groups) for each, y, groups in seen for _, test in each]
    keeps_groups = all(len(rows) == len({*g[rows]}) * _ROWS // _GROUPS for rows, _, g in tests)
    is_grouped = keeps_groups or "group" in name
    is_even = all(abs(y[rows].sum() - y.mean() * len(rows)) <= 1 for rows, y, _ in tests)
    stratified = "stratified-" if "strat" in name or (is_even and not is_grouped) else ""
    if all(max(train) < min(test) for train, test in splits) and "gap" in settings:
        return "time-series-split" if "k" in settings and "group" not in name else ""
    # Any other splitter of time, such as one that purges, trains on fewer than the other rows.
    if any(len(train | test) < _ROWS for train, test in splits) or "gap" in settings:
        return ""
    if is_a_holdout:
        return "group-holdout" if is_grouped else "holdout"
    if "repeats" in settings:
        return "repeated-kfold" if "k" in settings and not is_grouped else ""
    if "k" in settings:
        is_a_kfold = len(splits) == _FOLDS
        return f"{stratified}{'group-' if is_grouped else ''}kfold" if is_a_kfold else ""
    return "leave-one-group-out" if keeps_groups and len(splits) == _GROUPS else ""


def _intervals(candidate: Candidate, questions: Questions) -> Iterator[Form]:
    """With each method. The width shows whether its level is the confidence or the rest."""
    level, leading = candidate.slot(_LEVELS), candidate.slots[:2]
    statistic, seed = candidate.slot(_STATISTICS), candidate.slot(_SEEDS)
    if not level or len(leading) < 2:
        return
    given: dict[Slot, str]
    if leading[0].name in _SUCCESSES and leading[1].name in _TRIALS:
        formula, given = "proportion-interval", dict(zip(leading, ("successes", "n"), strict=True))
    elif _is_a_bootstrap(candidate) and leading[0].name in _DATA and statistic and seed:
        formula = "bootstrap-interval"
        given = {leading[0]: "x", statistic: "statistic", seed: "seed"}
    else:
        return
    method = candidate.slot(("method",))
    for choice in ("", *(method.choices if method else ())):
        option = {method: choice} if method and choice else {}
        for code in ("confidence", "1 - confidence"):
            call = f"{candidate.path}({spelled(candidate.slots, given, option | {level: code})})"
            if _has_the_usual_width(questions, call):
                variation = (f"method={choice}",) if choice else ()
                words = f"{formula} (with method={choice})" if choice else formula
                yield Form(formula, words, {"call": call}, variation=variation, may_differ=True)
                break


def _has_the_usual_width(questions: Questions, call: str) -> bool:
    """For a mean of 0 and 1, which both kinds of interval can be asked for."""
    successes, n, confidence = 300, 1000, 0.9
    x = (np.arange(n) < successes).astype(float)
    variables = {"successes": successes, "n": n, "confidence": confidence, "x": x, "seed": 0}
    answer = _evaluate(questions, f"(lambda statistic: {call})(np.mean)", variables)
    ends = answers.floats(answer.value)
    half = NormalDist().inv_cdf((1 + confidence) / 2) * x.std() / n**0.5
    usual = x.mean() - half, x.mean() + half
    return (
        ends is not None and ends.shape == (2,) and np.allclose(ends, usual, 0, _SAME_WIDTH * half)
    )
