"""From a broken law to a result that explains itself."""

from collections.abc import Sequence

import numpy as np

from enew.properties.procedures.broken import Broken, Inputs
from enew.properties.records.base import as_data
from enew.properties.records.run import Counterexample, Result

# The published BCa correction counts only the resamples strictly below the estimate.
WARNINGS = {"undefined-scores", "ties-shift-interval"}
DIAGNOSES = {
    "undefined-scores": "enew has not found out why these data sets get no score.",
    "refuses": "This input is valid. If the function is not meant for it, declare its domain,"
    ' as in --domain "k <= 10".',
}
"""For causes that no law raises. A law tests and words its own diagnosis."""

_FOR_REPLAY = {
    *("margin", "block", "stream", "outcome", "truth", "accept", "replicates", "calls", "follows"),
    *("strata", "possible", "balanced", "rounded", "weights", "precision", "centre"),
    *("noise_in_bias", "training_sets", "mean", "reach"),
}
"""The entries of a case that are no input of the subject, and that a reader is spared."""


def failure(check: str, broken: Broken, inputs: Inputs, shown: str = "") -> Result:
    return Result(
        id=check,
        verdict="warn" if broken.warns or broken.cause in WARNINGS else "fail",
        summary=str(broken),
        cause=broken.cause,
        diagnosis=broken.diagnosis or DIAGNOSES.get(broken.cause, ""),
        counterexample=Counterexample(
            inputs={name: as_data(value) for name, value in inputs.items()},
            shown=shown or show(inputs),
            got=as_data(broken.got),
            expected=as_data(broken.expected),
            exact=broken.limit,
            tolerance=broken.tolerance,
        ),
    )


def show(inputs: Inputs, signature: Sequence[str] = ()) -> str:
    """A case on one line. ``signature`` names the items of its ``arguments``."""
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
    if values.size <= 16:
        return str(values.tolist())
    ends = [*values[:4].tolist(), "…", *values[-2:].tolist()]
    return f"[{', '.join(map(str, ends))}] ({values.size} rows)"
