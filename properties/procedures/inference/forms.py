"""Judging a function against closed forms: those that are accepted, and known mistakes.

``forms(*arguments)`` gives the value of each accepted form and of each mistake, and NaN where it is
undefined. A convention is the name of an accepted form, or several joined by " or " where a subject
may switch.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.axes import Axis
from enew.properties.engine.draws import Draw
from enew.properties.engine.law import Broken, Evidence, Law, NotApplicable, Suspects, law
from enew.properties.engine.script import literal
from enew.properties.engine.tolerance import LOST_BELOW_1, ROUNDED_CONSTANTS
from enew.properties.procedures.answers import Inputs, number, parts, refused_or
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.procedure import Climb, Context, Family, Probe, Search
from enew.properties.procedures.repeatability import as_arrays

Arguments = Sequence[Any]
FormValues = Mapping[Any, Any]
"""By the name of an accepted form, or by a Mistake: a number, or the two ends of an interval."""
Forms = Callable[..., FormValues]
STANDARD, UNKNOWN = "standard", "unknown"
UNDEFINED = "The formula divides by zero on these inputs."


def read_interval(answer: Any) -> list[float]:
    return [number(end) for end in parts(answer, ("low", "high"))]


def answer_to(f: Tested, arguments: Arguments, is_interval: bool = False) -> Any:
    """Not through the cache, whose size guard would take a first argument for a count of rows."""
    answer = f.afresh(*as_arrays(arguments))
    return read_interval(answer) if is_interval else number(answer)


def allowance(value: Any) -> float:
    """What rounded constants or single precision could explain, of a number or an interval."""
    size = abs(value[1] - value[0]) if np.ndim(value) else abs(value)
    return float(ROUNDED_CONSTANTS * size + LOST_BELOW_1)


def misfit(got: Any, value: Any) -> float:
    """The error, as a share of the allowance."""
    error = float(np.max(np.abs(np.subtract(got, value)))) / allowance(value)
    return math.inf if math.isnan(error) else error


def least_misfit(got: Any, values: FormValues, form: str | Mistake) -> float:
    names = [form] if isinstance(form, Mistake) else form.split(" or ")
    return min(misfit(got, values[name]) for name in names)


def also_cut(intervals: Mapping[Mistake, Array]) -> dict[Mistake, Array]:
    """To cut the ends off at 0 and 1 must not hide a mistake."""
    cut = {
        Mistake(f"{each.id}=cut", f"{each.description}, cut to [0, 1]"): np.clip(ends, 0, 1)
        for each, ends in intervals.items()
    }
    return {**intervals, **cut}


def compared(f: Tested, forms: Forms, inputs: Iterable[Arguments]) -> list[tuple[Any, Any]]:
    """For each input, the subject's answer (NaN if it raises) and the values of the forms."""
    found = []
    for arguments in inputs:
        values = forms(*arguments)
        got = refused_or(answer_to, f, arguments, bool(np.ndim(next(iter(values.values())))))
        found.append((math.nan if got is None else got, values))
    return found


def misses(found: Sequence[tuple[Any, Any]], form: str | Mistake) -> int:
    return sum(least_misfit(got, values, form) > 1 for got, values in found)


def identify(
    f: Tested, forms: Forms, witnesses: Sequence[Arguments], accepted: Sequence[str]
) -> tuple[str, Any]:
    is_interval = bool(np.ndim(next(iter(forms(*witnesses[0]).values()))))
    answer = answer_to(f, witnesses[0], is_interval)
    found = compared(f, forms, witnesses)
    return next((name for name in accepted if not misses(found, name)), UNKNOWN), answer


def shown(value: Any) -> str:
    return f"({value[0]:.6g}, {value[1]:.6g})" if np.ndim(value) else f"{value:.6g}"


@law()
def definition(
    f: Tested,
    arguments: Arguments,
    follows: str,
    *,
    forms: Forms,
    witnesses: Sequence[Arguments],
    accepted: Sequence[str],
    what: str,
) -> Evidence:
    """It equals the definition in exact arithmetic, to within rounding."""
    values = forms(*arguments)
    allowed = [name for each in accepted for name in each.split(" or ")]
    names = allowed if follows == UNKNOWN else follows.split(" or ")
    if np.isnan([values[name] for name in names]).any():
        raise NotApplicable(UNDEFINED)
    got = answer_to(f, arguments, bool(np.ndim(values[names[0]])))
    if follows == UNKNOWN:  # each answer may fit some form, and the answers together fit none
        names = min(accepted, key=partial(misses, compared(f, forms, witnesses))).split(" or ")
    name = min(names, key=lambda each: misfit(got, values[each]))
    error = misfit(got, values[name])
    if error <= 1:
        return Evidence(error)
    right = "the formula" if name == STANDARD else f"the {name} form"
    summary = f"The {what} is {shown(got)}, where {right} gives {shown(values[name])}."
    broken = Broken(f"wrong-{what}", summary, got, values[name]).within(allowance(values[name]))
    broken.matching(
        {each: misfit(got, values[each]) <= 1 for each in values if isinstance(each, Mistake)}
    )
    raise broken.asserting("ask()").suspecting(why_wrong, f, forms, [arguments, *witnesses])


def why_wrong(f: Tested, forms: Forms, inputs: Sequence[Arguments]) -> Suspects:
    found = compared(f, forms, inputs)
    return {each: not misses(found, each) for each in found[0][1] if isinstance(each, Mistake)}


def require_same(
    f: Tested, arguments: Arguments, changed: Arguments, change: str, cause: str
) -> None:
    """``changed`` are other arguments that must have the same answer."""
    before, after = (f.afresh(*as_arrays(each)) for each in (arguments, changed))
    is_interval = np.iterable(before) and len(list(before)) == 2
    read: Any = read_interval if is_interval else number
    before, after = read(before), read(after)
    if misfit(after, before) > 2 and not (np.isnan(before).any() and np.isnan(after).any()):
        summary = f"{change} should leave the answer at {shown(before)}, but gives {shown(after)}."
        broken = Broken(cause, summary, after, before).within(2 * allowance(before))
        after_the_change = f"ask({', '.join(map(literal, as_arrays(changed)))})"
        raise broken.asserting(after_the_change, "np.allclose(got, ask(), 0, tolerance, True)")


@dataclass(frozen=True)
class ClosedForms:
    """What is known of one procedure, from which its probe and its definition's law are made."""

    what: str
    """The answer's name, in one word."""
    forms: Forms
    witnesses: Sequence[Arguments]
    """Inputs that together tell all of the forms apart."""
    accepted: Mapping[str, str] | None = None
    """Each accepted form with a sentence, if there are others than STANDARD."""
    check: Law = definition

    @property
    def _known(self) -> dict[str, Any]:
        accepted = list(self.accepted or [STANDARD])
        return {"forms": self.forms, "witnesses": self.witnesses, "accepted": accepted}

    def probe(self, witness: str) -> Probe:
        choices = {**(self.accepted or {}), UNKNOWN: "It follows none of the accepted forms."}
        return Probe("method", choices, partial(identify, **self._known), witness)

    def case(self, context: Context, arguments: Arguments) -> Inputs:
        follows = context.convention("method") if self.accepted else STANDARD
        return {"arguments": list(arguments), "follows": follows}

    @property
    def definition(self) -> Law:
        return self.check.given(**self._known, what=self.what)

    def family(
        self,
        name: str,
        inputs: Callable[[Context], Iterable[Arguments]],
        *laws: Law,
        about: str = "",
    ) -> Family:
        def cases(context: Context) -> list[Inputs]:
            return [self.case(context, arguments) for arguments in inputs(context)]

        return Family(name, cases, laws or (self.definition,), about=about)

    def search(self, draw: Callable[[Draw], Arguments]) -> Search:
        return Search(lambda context, d: self.case(context, draw(d)), (self.definition,), 0.3)

    def climb(self, *axes: Axis) -> Climb:
        """Each axis gives the arguments of a call."""

        def case(axis: Axis, context: Context, size: float, room: float) -> Inputs:
            return self.case(context, axis.case(context, size, room))

        return Climb([replace(axis, case=partial(case, axis)) for axis in axes], (self.definition,))


def of_confidence(arguments: Callable[[Context, float], Arguments]) -> Axis:
    """Levels that no table of quantiles holds, though some lie beside one that it does."""
    levels = (0.57, 0.6827, 0.83, 0.9545, 0.9973, 0.99994)
    return Axis(
        "a confidence of {}",
        lambda context, level, _: arguments(context, level),
        levels,
        0.99999,
        0.55,
        is_a_size=False,
    )
