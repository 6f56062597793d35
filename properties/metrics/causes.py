"""What the second part of a metric's finding id means."""

import re
from collections.abc import Sequence

from enew.estimators.spec.formula import Formula
from enew.properties.metrics.families.representations import FORMS
from enew.properties.metrics.hints import HINTS
from enew.properties.metrics.suspects import GENERAL_MISTAKES

_GENERAL = {
    "everyday-input": "it is wrong on everyday input",
    "plain-input": "it is wrong on an input with none of the hard features that enew looks for",
    "changes-input": "it overwrites one of its arguments",
    "invalid-input": "it returns a plausible number for invalid input, where an error is due",
    "float32-drift": "it is off by no more than float32 loses on many rows",
    "zero-division": "its option zero_division replaces a value that is defined",
    "changed-convention": "it follows another convention than the baseline holds",
    "forms-disagree": "it disagrees with another form of the formula in the same subject",
    "size": "it takes fewer rows, but not this many",
    "batches": "it is right in one batch, but not in several",
    "kept-arrays": "it keeps the caller's arrays, and is wrong once the caller reuses them",
    "shared-state": "its instances share their state",
    **{name: f"it is right until {name}() is called" for name in ("merge", "reset", "compute")},
}
_FAULTS = {"crash-": "It crashes, hangs or raises", "refusal-": "It refuses valid input"}


def described(cause: str, formulas: Sequence[Formula]) -> str:
    """Empty for a name that no finding on these formulas has."""
    for prefix, fault in _FAULTS.items():
        if cause.startswith(prefix) and (rest := _clause(cause.removeprefix(prefix), formulas)):
            return f"{fault}: {rest}."
    if clause := _clause(cause, formulas):
        return f"{clause[0].upper()}{clause[1:]}."
    first = re.sub(r"-\d+$", "", cause)
    if first != cause and (words := described(first, formulas)):
        return f"{words} It is a further fault, beside the one that was accepted as {first}."
    return ""


def _clause(cause: str, formulas: Sequence[Formula]) -> str:
    mistakes = (m for formula in formulas for m in formula.every_mistake)
    if named := dict.fromkeys(mistake.description for mistake in mistakes if mistake.id == cause):
        return f"the answers match this mistake: {', or '.join(named)}"
    if cause in GENERAL_MISTAKES:
        return f"the answers match this mistake: {GENERAL_MISTAKES[cause]}"
    if cause in HINTS:
        return f"the fault shows on input with {HINTS[cause]}"
    kind, _, name = cause.partition("-")
    if kind == "as" and name in FORMS:
        return f"it gets an input right as plain arrays, but not as {FORMS[name].description}"
    if kind == "if":
        return f"its answer is unexpected where the formula has no value ({name.replace('-', ' ')})"
    if kind == "convention":
        return f"its choice for the convention {name} can mislead, or is not the declared one"
    return _GENERAL.get(cause, "")
