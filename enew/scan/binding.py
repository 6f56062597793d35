"""Finds the ways in which a formula's inputs and parameters can go into a candidate's arguments."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from enew.estimators.spec.domain import Domain
from enew.scan.candidates import Candidate, Slot, stem
from enew.scan.invocation import (
    ARRAY_BY_ARRAY,
    HISTORY,
    ONES,
    ROW_BY_ROW,
    XARRAY,
    Arguments,
    Container,
    Invocation,
)
from enew.scan.matching import formulas_on
from enew.worker.names import WEIGHTS, has_word, names_a_frame, names_the_output, names_the_truth

_TRUTHS = ("y_true", "labels_true", "references", "truth")
_OUTPUTS = ("y_pred", "y_score", "labels_pred", "predictions", "found")
_WORDS = {
    "lower": "lower lo low lb",
    "upper": "upper hi high ub",
    HISTORY: "train history insample past",
    "ensemble": "ensemble member sample forecast fcst pred prediction",
    "mean": "mean mu loc",
    "sd": "sd std sig sigma scale stddev",
    "time": "time duration",
    "event": "event status observed indicator",
    "risk": "risk hazard score pred predicted prediction estimate",
    "groups": "group sensitive protected cluster",
    "X": "x data feature point embedding",
    "labels": "label cluster pred assignment",
    "spacing": "spacing voxelspacing sampling",
    "attempts": "attempt n sample total",
    "passed": "passed c correct",
    "log_prob": "logprob logp log",
    "lengths": "length len",
    "a": "box boxe bbox bboxe",
    "b": "box boxe bbox bboxe",
}
"""What people call each input that is neither the truth nor the prediction."""
_PARAMETERS = {
    "beta": ("beta",),
    "alpha": ("alpha", "quantile", "q", "tau", "quantile_level"),
    "k": ("k", "top_k", "topk", "at_k", "cutoff"),
    "delta": ("delta",),
    "power": ("power",),
    "n_bins": ("n_bins", "bins", "num_bins", "nbins"),
    "max_fpr": ("max_fpr",),
    "season": ("season", "seasonality", "sp", "m", "period"),
    "n": ("n", "ngram", "n_gram"),
    "iou": ("iou", "iou_threshold"),
    "num_classes": ("num_classes", "n_classes", "num_labels", "n_labels"),
    "ignore_index": ("ignore_index", "ignore_class", "ignore_label"),
}
AVERAGES = ("macro", "micro", "weighted")
_AXES = ("axis", "dim", "dims")


def names_for(parameter: str) -> tuple[str, ...]:
    """What people call a formula's parameter."""
    return _PARAMETERS.get(parameter, (parameter,))


def suits(input: str, slot: Slot) -> bool:
    """The argument is named like that input."""
    if input in _TRUTHS:
        return names_the_truth(slot.name) and not suits(HISTORY, slot)
    if input in _OUTPUTS:
        return names_the_output(slot.name) or has_word(slot.name, ("model",))
    return has_word(slot.name, _WORDS.get(input, input).split())


def is_guessed(call: Invocation) -> bool:
    """It gives a parameter to a required argument whose name does not ask for one."""
    named = {name for ours in call.parameters for name in names_for(ours)}
    return bool(call.parameters) and not any(slot.name in named for slot, _ in call.settings)


def invocations(candidate: Candidate, kind: Domain, container: Container) -> Iterator[Invocation]:
    """Each gives every required argument a value."""
    if not _can_hold(container, kind, candidate):
        return
    for slots in _assignments(candidate, kind, container):
        call = Invocation(candidate, kind, container, slots)
        free = [slot for slot in candidate.slots if slot not in slots]
        if container.is_frame:
            free.remove(candidate.row_slots[0])
        for varied in _with_settings(call, free):
            if all(slot in dict(varied.settings) for slot in free if slot.required):
                yield from _in_both_directions(varied)


def _can_hold(container: Container, kind: Domain, candidate: Candidate) -> bool:
    is_flat = not any(each.wide or each.is_irregular for each in kind.inputs)
    if container.is_frame:
        return is_flat and all(each.by_row or each.name == HISTORY for each in kind.inputs)
    if container is ARRAY_BY_ARRAY:
        return kind.output.wide and not candidate.stream
    # Few functions take one real number at a time, and many take one text or one problem.
    by_item = kind.truth.kind in ("text", "count")
    return container is not ROW_BY_ROW or bool(candidate.stream) or by_item


def _assignments(
    candidate: Candidate, kind: Domain, container: Container
) -> list[tuple[Slot, ...]]:
    """Those in which every name suits or, if there is none, those that names do not rule out."""
    inputs = [each.name for each in kind.inputs]
    slots = candidate.row_slots[1:] if container.is_frame else candidate.row_slots
    may_take = (s for s in slots if s.required or s.is_unset or (container.is_frame and s.text))
    suited = [slot for slot in may_take if any(suits(name, slot) for name in inputs)]
    named = [
        chosen
        for chosen in permutations(suited, len(inputs))
        if all(map(suits, inputs, chosen))
        and (not container.is_frame or _frames_suit(inputs, chosen))
    ]
    if named or container.is_frame:
        return named
    # Inputs of their own are offered only on some sign, since any function could be given them.
    particular = [name for name in inputs if name not in (*_TRUTHS, *_OUTPUTS)]
    has_a_sign = any(suits(name, slot) for name in particular for slot in slots)
    is_named = candidate.named_like in map(stem, formulas_on(kind))
    leading = [slot for slot in slots[: len(inputs)] if slot.required or slot.is_unset]
    if len(leading) < len(inputs) or (particular and not (has_a_sign or is_named)):
        return []
    return list(permutations(leading))


def _frames_suit(inputs: list[str], slots: tuple[Slot, ...]) -> bool:
    """A history is a frame of its own, and every other input a column."""
    pairs = zip(inputs, slots, strict=True)
    return all((name == HISTORY) == names_a_frame(slot.name) for name, slot in pairs)


def _with_settings(call: Invocation, free: list[Slot]) -> Iterator[Invocation]:
    by_name = {slot.name: slot for slot in free}
    counts = tuple((by_name[n], "num_classes") for n in names_for("num_classes") if n in by_name)
    weights = tuple((slot, ONES) for slot in free if slot.name in WEIGHTS and slot.required)
    truth = call.domain.truth
    many = truth.kind == "class" or (truth.wide and truth.kind == "label")
    averages = AVERAGES if many and "average" in by_name else ()
    for (parameters, given), average, axis in product(
        _parameters(call.domain, free), ("", *averages), _axes(call.container, free)
    ):
        averaged = ((by_name["average"], f'"{average}"'),) if average else ()
        settings = (*counts, *weights, *given, *averaged, *axis)
        yield replace(call, parameters=parameters, settings=settings, average=average)


def _parameters(kind: Domain, free: list[Slot]) -> Iterator[tuple[tuple[str, ...], Arguments]]:
    """None, and then those of each formula that it seems to take, with Python for them."""
    yield (), ()
    known = ("average", *WEIGHTS, *(name for names in _PARAMETERS.values() for name in names))
    unknown = [s for s in free if s.required and s.name not in known and not _is_an_axis(s)]
    for names in dict.fromkeys(tuple(p.name for p in f.parameters) for f in formulas_on(kind)):
        slots = {name: slot for name in names for slot in free if slot.name in names_for(name)}
        if slots:
            yield tuple(slots), tuple((slot, name) for name, slot in slots.items())
        elif len(names) == len(unknown) == 1:
            yield names, ((unknown[0], names[0]),)
            if names == ("alpha",):  # an interval is often stated by its confidence
                yield names, ((unknown[0], "1 - alpha"),)


def _is_an_axis(slot: Slot) -> bool:
    return has_word(slot.name, _AXES) and (slot.required or slot.name in _AXES or bool(slot.text))


def _axes(container: Container, free: list[Slot]) -> Iterator[Arguments]:
    """The default, the axis of the rows, and the axis within a row."""
    yield ()
    values = ("'dim_0'", "'dim_1'") if container is XARRAY else ("0", "-1")
    for slot in filter(_is_an_axis, free):
        yield from (((slot, value),) for value in values)


def _in_both_directions(call: Invocation) -> Iterator[Invocation]:
    """A survival model gives a risk or a time. Only the name "risk" or "hazard" says which."""
    yield call
    for each, slot in zip(call.domain.inputs, call.slots, strict=True):
        if each.name == "risk" and not has_word(slot.name, ("risk", "hazard")):
            yield replace(call, negated=each.name)
