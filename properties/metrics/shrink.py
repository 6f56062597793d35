"""Makes a failing case as small and as plain as it can be while it still fails.

It works on the case and not on Hypothesis's draws, so corpus cases and users' data shrink too.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from enew.estimators.spec.formula import Inputs
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.hazards import hazards

_ATTEMPTS = 150


def shrink(
    case: Case, kind: Inputs, fails: Callable[[Case], bool], attempts: int = _ATTEMPTS
) -> Case:
    tried = {case}
    budget = float(attempts)
    while budget > 0:
        size, allowed = _size(case, kind), set(hazards(case, kind))
        for candidate in _candidates(case, kind):
            if candidate in tried or _size(candidate, kind) >= size:
                continue
            tried.add(candidate)
            # A new hazard could bring in another fault, and lose this one.
            if not allowed.issuperset(hazards(candidate, kind)):
                budget -= len(candidate.truth) / 2000
                continue
            budget -= _cost(candidate)
            if fails(candidate):
                case = candidate
                break
            if budget <= 0:
                break
        else:
            break
    return case


def _cost(case: Case) -> float:
    """An attempt on a larger case uses up more of the budget."""
    updates = case.rows * (case.feed == "rows")
    return 1 + case.rows / 30_000 + len(case.truth) / 200 + updates / 100 + case.classes / 20


def _size(case: Case, kind: Inputs) -> tuple[Any, ...]:
    extras = (case.form, case.feed, case.zero_division)
    found = hazards(case, kind)
    numbers = (*case.truth, *case.output, *(case.weights or ()))
    return (
        sum(extra is not None for extra in extras),
        len(found),
        case.rows,
        len(case.truth),
        case.counts is not None,
        case.classes,
        sum(len(repr(number).removesuffix(".0")) for number in numbers),
        sum(map(abs, numbers)),
    )


def _candidates(case: Case, kind: Inputs) -> Iterator[Case]:
    yield replace(case, form=None)
    yield replace(case, feed=None)
    yield replace(case, zero_division=None)
    yield replace(case, weights=None)
    yield replace(case, counts=None)
    yield from _plainer_values(case, kind)
    if kind != "targets":
        yield _with_every_class(case, kind)
    if kind == "classes":
        yield from _fewer_classes(case)
    yield from _fewer_rows(case)
    yield from _plainer_weights(case)
    if len(case.truth) <= 8:
        yield from _one_plainer_value(case, kind)


def _fewer_rows(case: Case) -> Iterator[Case]:
    n = len(case.truth)
    if case.counts:
        yield _merged(case)
        for share in (100, 10, 2):
            yield case.scaled_to(max(n, case.rows // share))
    chunk = n // 2
    while chunk:
        for start in range(0, n, chunk):
            smaller = case.take([*range(start), *range(start + chunk, n)])
            if smaller.weights is None or any(smaller.weights):
                yield smaller
        chunk //= 2
    for first in range(1, min(n, 8)):
        if case.weights is None or any(case.weights[:first]):
            yield case.take(list(range(first)))
    for row, count in enumerate(case.counts or ()):
        tidy = int(float(f"{count * 0.95:.0e}"))
        for fewer in (1, count // 10, count // 2, tidy):
            counts = list(case.counts or ())
            counts[row] = max(fewer, 1)
            yield replace(case, counts=tuple(counts))


def _merged(case: Case) -> Case:
    """Equal rows become one, with the sum of their counts."""
    first: dict[tuple[float, ...], int] = {}
    counts: dict[int, int] = {}
    for row, count in enumerate(case.counts or ()):
        key = (case.truth[row], case.output[row], case.weights[row] if case.weights else 1)
        at = first.setdefault(key, row)
        counts[at] = counts.get(at, 0) + count
    return replace(case.take(list(counts)), counts=tuple(counts.values()))


def _with_every_class(case: Case, kind: Inputs) -> Case:
    """Adds a row that is right for each missing class, to learn whether its absence matters."""
    labelled = kind in ("labels", "classes") and case.threshold is None
    present = set(case.truth) & set(case.output) if kind == "classes" else set(case.truth)
    missing = tuple(label for label in range(case.classes) if label not in present)
    longer = case.take([*range(len(case.truth)), *[0] * len(missing)])
    output = missing if labelled else tuple(0.125 + 0.75 * label for label in missing)
    counts = case.counts and case.counts + (1,) * len(missing)
    return replace(longer, truth=case.truth + missing, output=case.output + output, counts=counts)


def _fewer_classes(case: Case) -> Iterator[Case]:
    for classes in (3, case.classes // 2) if case.classes > 5 else ():
        truth, output = (tuple(y % classes for y in x) for x in (case.truth, case.output))
        yield replace(case, truth=truth, output=output, classes=classes)
    for gone in reversed(range(case.classes if 2 < case.classes <= 40 else 0)):
        truth, output = (
            tuple(max(0, label - (label >= gone)) for label in column)
            for column in (case.truth, case.output)
        )
        yield replace(case, truth=truth, output=output, classes=case.classes - 1)


def _plainer_weights(case: Case) -> Iterator[Case]:
    if case.weights:
        least = min(weight for weight in case.weights if weight)
        yield replace(case, weights=tuple(weight or least for weight in case.weights))
        for level in (2.0, 0.5, float(f"{least:.0e}")):
            yield replace(case, weights=(level,) * len(case.weights))
            yield replace(case, weights=tuple(level * round(w / least) for w in case.weights))
        yield replace(case, weights=tuple(float(round(w / least)) for w in case.weights))


def _spread_out(order: dict[Any, int], keys: list[Any]) -> Values:
    steps = 4 if len(order) < 4 else 2 ** len(order).bit_length()
    return tuple((order[key] + 1) / steps for key in keys)


def _plainer_values(case: Case, kind: Inputs) -> Iterator[Case]:
    if kind == "targets":
        values = [*case.truth, *case.output]
        low, span = min(values), (max(values) - min(values)) or 1.0
        ranks = sorted(set(values))
        maps: list[Callable[[float], float]] = [
            ranks.index,
            lambda v: round((v - low) / span * 9),
            lambda v: v - low,
            round,
            lambda v: float(f"{v:.0e}"),
        ]
        for plain in maps:
            truth, output = (tuple(float(plain(v)) for v in x) for x in (case.truth, case.output))
            yield replace(case, truth=truth, output=output)
        yield replace(case, output=(0.0,) * len(case.output))
        if len(set(case.truth)) == 1:
            yield from (replace(case, truth=(k / 10,) * len(case.truth)) for k in range(1, 10))
    elif case.threshold is not None:
        sides = tuple(0.5 + ((s > case.threshold) - (s < case.threshold)) / 4 for s in case.output)
        yield replace(case, output=sides, threshold=0.5)
    elif kind in ("scores", "probabilities"):
        for sign in (1, -1, 0):  # with ties broken either way, then kept
            keys = [(score, sign * row) for row, score in enumerate(case.output)]
            order = {key: place for place, key in enumerate(sorted(set(keys)))}
            yield replace(case, output=_spread_out(order, keys))
        for digits in (0, 1, 2):
            yield replace(case, output=tuple(float(round(s, digits)) for s in case.output))


def _one_plainer_value(case: Case, kind: Inputs) -> Iterator[Case]:
    if kind == "targets":
        columns, simple = ("truth", "output"), (0.0, 1.0)
    elif kind in ("scores", "probabilities"):
        columns, simple = ("output",), (0.5, 0.25)  # type: ignore[assignment]
    else:
        return
    for name in columns:
        values = getattr(case, name)
        for row, value in enumerate(values):
            for plain in (*simple, float(f"{value:.0e}")):
                changed: dict[str, Any] = {name: (*values[:row], plain, *values[row + 1 :])}
                yield replace(case, **changed)
