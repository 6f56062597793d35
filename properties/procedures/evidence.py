"""Turns a broken law of a procedure into a counterexample, and into what a baseline pins."""

from collections.abc import Sequence

import numpy as np
from pydantic import JsonValue

from enew.properties.engine.law import Broken
from enew.properties.engine.script import written
from enew.properties.procedures.answers import Inputs
from enew.properties.records.base import as_data
from enew.properties.records.run import Counterexample

_FOR_REPLAY = {
    *("margin", "block", "stream", "outcome", "truth", "accept", "replicates", "calls", "follows"),
    *("strata", "possible", "balanced", "rounded", "weights", "precision", "centre"),
    *("noise_in_bias", "training_sets", "mean", "reach", "shuffles", "stratified"),
}
"""The entries of a case that are no input of the subject, and that a reader is spared."""
_MOST_SHOWN = 16


def counterexample(
    broken: Broken, case: Inputs, setup: Sequence[str], signature: Sequence[str] = ()
) -> Counterexample:
    """``setup`` starts the script. ``signature`` names the items of the case's ``arguments``."""
    inputs, script = {**case, **broken.inputs}, ""
    if broken.assertion:
        right = np.array(broken.expected, dtype=object).tolist()
        script = written(setup, broken.assertion, right, broken.limit, broken.tolerance)
    return Counterexample(
        inputs={name: as_data(value) for name, value in inputs.items()},
        shown=broken.shown or _shown(inputs, signature),
        got=as_data(broken.got),
        expected=as_data(broken.expected),
        exact=broken.limit,
        working=broken.working,
        tolerance=broken.tolerance,
        script=script,
    )


def _shown(inputs: Inputs, signature: Sequence[str]) -> str:
    named = dict(zip(signature, inputs.get("arguments", ()), strict=False))
    named |= {name: inputs[name] for name in inputs if not (signature and name == "arguments")}
    shown = [f"{name}={_brief(value)}" for name, value in named.items() if name not in _FOR_REPLAY]
    if calls := inputs.get("replicates") or inputs.get("calls"):
        shown.append(f"{calls:,} independent replicates, each with its own seed")
    return "  ".join(shown)


def _brief(value: object) -> str:
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        items = [*map(_brief, value[:6]), *(["…"] if len(value) > 6 else [])]
        return f"({', '.join(items)})"
    values = np.asarray(value)
    if values.size <= _MOST_SHOWN:
        return str(values.tolist())
    ends = [*values[:4].tolist(), "…", *values[-2:].tolist()]
    return f"[{', '.join(map(str, ends))}] ({values.size} rows)"


def outline(got: JsonValue, answer: object) -> dict[str, JsonValue]:
    """What is pinned: the wrong value, and how long the parts of the answer are.

    The wrong value alone says little, since a row is left out once whether 1 or 100 rows are. The
    whole answer says too much, since it changes with every other way to shuffle.
    """
    return {"wrong value": got, "sizes": _sizes(answer)}


def is_outline(got: JsonValue) -> bool:
    return isinstance(got, dict) and "sizes" in got


def _sizes(answer: object) -> JsonValue:
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    if not isinstance(parts, list | tuple | np.ndarray):
        return 1
    if any(isinstance(part, list | tuple | dict | np.ndarray) for part in parts[:1]):
        return [_sizes(part) for part in parts]
    return len(parts)
