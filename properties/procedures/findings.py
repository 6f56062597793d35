"""From a broken law to a result that explains itself."""

import numpy as np

from enew.properties.procedures.broken import Broken, Inputs
from enew.properties.records.base import as_data
from enew.properties.records.run import Counterexample, Result

WARNINGS = {"refuses", "binary-rounding", "integers-misread", "column-misread", "undefined-scores"}

DIAGNOSES = {
    "not-a-partition": "Some rows are never tested, tested twice, or both trained and tested on.",
    "uneven-folds": "The rows left over from n/k are not spread one to a fold.",
    "unbalanced-classes": "The folds do not keep the classes in proportion.",
    "wrong-test-size": "The test fraction is not turned into rows by any rounding rule.",
    "binary-rounding": "The fraction is multiplied in floating point, and lands just beside a"
    " whole number before it is rounded.",
    "not-reproducible": "The seed does not reach every random number generator in use.",
    "ignores-seed": "The seed is not passed on, or a fixed one is used in its place.",
    "mutates-input": "It shuffles, sorts or overwrites the caller's array in place.",
    "not-uniform": "The shuffle is not uniform, so the order in which rows are stored shows in"
    " the estimate.",
    "related-seeds": "Seeds s and s + 1 give related results, so repeats are not independent.",
    "wrong-sample-size": "A bootstrap sample has as many rows as the data.",
    "not-with-replacement": "Rows are not drawn independently, uniformly and with replacement.",
    "cancellation": "Right once the offset is taken away. Behaves like: E θ² − (E θ)², which"
    " cancels in floating point.",
    "not-equivariant": "The answer depends on the unit or origin of the data: look for a fixed"
    " epsilon, clipping or rounding.",
    "integers-misread": "Right on the same values as floats. The statistic is probably stored in"
    " an array of the data's own type.",
    "column-misread": "Right on the same targets as a flat array. A column probably broadcasts"
    " against the predictions.",
    "ties-shift-interval": "Resamples that tie with the estimate are all counted on one side of"
    " it, as in a BCa bias correction with a strict inequality. They should count half.",
    "wrong-level": "The interval does not have its stated level. One that is 0.84 of the right"
    " width leaves α in each tail, not α/2.",
    "undefined-scores": "A test fold probably has only one class at times. Stratify the split.",
    "wrong-variance": "Check that a resample has n rows, that the divisor is B − 1 or B, and that"
    " this is the variance, not the standard error.",
    "wrong-terms": "Check that bias is squared, that each term is a mean over the test rows, and"
    " that every fit sees a whole training set.",
    "batches-lost": "Some batches do not reach the resampled values, which may leave them empty.",
    "stream-variance": "If it is right on one batch, each batch is probably resampled to its own"
    " size, which hides all variation between batches. Poisson weights avoid that.",
}

_SHOWN = {
    *("y", "k", "test_fraction", "n", "x", "statistic", "scale", "shift", "batch_size"),
    *("learner", "x_test", "slope", "noise", "arguments", "seed"),
}
"""The inputs that a reader needs. The rest are kept only for replay."""


def failure(check: str, broken: Broken, inputs: Inputs, shown: str = "") -> Result:
    return Result(
        id=check,
        verdict="warn" if broken.cause in WARNINGS else "fail",
        summary=str(broken),
        cause=broken.cause,
        diagnosis=broken.diagnosis or DIAGNOSES.get(broken.cause, ""),
        counterexample=Counterexample(
            inputs={name: as_data(value) for name, value in inputs.items()},
            shown=shown or _shown(inputs),
            got=as_data(broken.got),
            expected=as_data(broken.expected),
            tolerance=broken.tolerance,
        ),
    )


def _shown(inputs: Inputs) -> str:
    shown = [f"{name}={_brief(value)}" for name, value in inputs.items() if name in _SHOWN]
    if calls := inputs.get("replicates") or inputs.get("calls"):
        shown.append(f"{calls:,} independent replicates, each with its own seed")
    return "  ".join(shown)


def _brief(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], list):
        return f"({', '.join(map(_brief, value))})"
    values = np.asarray(value)
    if values.size <= 16:
        return str(values.tolist())
    ends = [*values[:4].tolist(), "…", *values[-2:].tolist()]
    return f"[{', '.join(map(str, ends))}] ({values.size} rows)"
