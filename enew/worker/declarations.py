"""What users declare: a library to check, and formulas of their own.

The worker also loads this file where enew is not installed, so it keeps to Python 3.7.
"""

from __future__ import annotations

import json
import keyword
import re
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, Mapping, Sequence


@dataclass(frozen=True)
class Subject:
    """Formula ids mapped to the functions or streaming classes that implement them.

    >>> from statistics import fmean
    >>> def mae(y_true, y_pred):
    ...     return fmean(abs(y - p) for y, p in zip(y_true, y_pred))
    >>> mine = Subject("mine", {"mae": mae}, precision="float64", accepts=["lists"])
    """

    name: str
    formulas: Mapping[Any, Any]
    """A callable for each id or ``enew.formula``, or a list of them."""
    version: str = ""
    precision: str | Mapping[str, str] | None = None
    """ "float64" or "float32", for all or by formula. It is detected where it is left out."""
    conventions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By formula, the conventions to enforce, named as a report names them."""
    accepts: Sequence[str] = ()
    """Representations that must be read right, such as "lists", "bool" or "uint8"."""
    tolerance: float | Mapping[str, float] | None = None
    """A further error that is allowed: 1e-4 for a function that rounds to 4 decimals."""
    scale: float | Mapping[str, float] | None = None
    """The answers are this many times the formula's value: 100 for a percentage."""
    max_rows: int | Mapping[str, int] | None = None
    """It is given no more rows than this."""
    domain: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None
    """What its input must meet, such as "y_pred >= 0". These four are for all formulas, or by
    formula."""

    def _entries(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each callable with what is declared about it."""
        formulas, conventions = _by_id(self.formulas), _by_id(self.conventions)
        facts = {
            name: getattr(self, name)
            for name in ("precision", "tolerance", "scale", "max_rows", "domain")
        }
        by_formula = {
            name: _by_id(value) if isinstance(value, Mapping) else dict.fromkeys(formulas, value)
            for name, value in facts.items()
        }
        for formula in set(conventions).union(*by_formula.values()) - set(formulas):
            raise ValueError(f"{self.name} declares something for {formula!r}, which it lacks")
        for formula, given in formulas.items():
            for place, target in enumerate(given if isinstance(given, (list, tuple)) else [given]):
                name = getattr(target, "__name__", type(target).__name__)
                declared = {
                    "formula": formula,
                    "label": f"{place + 1}-{name.strip('<>')}" if place else "",
                    "call": name,
                    **{
                        k: v[formula]
                        for k, v in by_formula.items()
                        if v.get(formula) not in (None, "")
                    },
                    "conventions": dict(conventions.get(formula, {})),
                    "accepts": list(self.accepts),
                }
                yield target, declared

    def _own_formulas(self) -> dict[str, DeclaredFormula]:
        found = (DECLARED.get(key, key) for key in self.formulas)
        return {each.id: each for each in found if isinstance(each, DeclaredFormula)}


def _by_id(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {getattr(key, "id", key): value for key, value in mapping.items()}


_PREDICTED = {
    "labels": "label[n]",
    "classes": "class[n]",
    "targets": "real[n]",
    "positive-targets": "positive[n]",
    "amounts": "amount[n]",
    "label-columns": "label[n, columns]",
    "target-columns": "real[n, columns]",
    "amount-columns": "amount[n, columns]",
}
_SCORED = {
    "scores": ("label[n]", "score[n]"),
    "probabilities": ("label[n]", "probability[n]"),
    "class-scores": ("class[n]", "score[n, classes]"),
    "class-probabilities": ("class[n]", "probability[n, classes]"),
    "score-columns": ("label[n, columns]", "score[n, columns]"),
    "queries": ("grade[n, items]", "score[n, items]"),
}
USUAL_INPUTS = {
    **{name: {"y_true": each, "y_pred": each} for name, each in _PREDICTED.items()},
    **{name: {"y_true": truth, "y_score": scores} for name, (truth, scores) in _SCORED.items()},
}
"""The declarations that have a short name."""
KINDS = (
    *("label", "class", "grade", "score", "probability", "real", "positive", "amount"),
    *("count", "group", "text", "box", "log-probability"),
)
_MOST_AXES = 4
_LONGEST_FIXED_AXIS = 100
_RESERVED = (
    *("sample_weight", "num_classes", "zero_division", "counts", "classes", "form", "feed"),
    *("series", "answers", "statistic", "learner"),
)
_NAME = r"[^\W\d]\w*"


def domain(like: str, **columns: str) -> dict[str, str]:
    """Short for one of the usual declarations, with further inputs that have a value for each row.

    >>> domain("labels", amount="positive")
    {'y_true': 'label[n]', 'y_pred': 'label[n]', 'amount': 'positive[n]'}
    """
    if like not in USUAL_INPUTS:
        raise ValueError(
            f"inputs must be one of {', '.join(USUAL_INPUTS)}, or a declaration such as"
            f" {{'y_true': 'real[n]', 'ensemble': 'real[n, members]'}}; got {like!r}"
        )
    for name, kind in columns.items():
        if kind not in KINDS:
            raise ValueError(f"the column {name} must be one of {', '.join(KINDS)}; got {kind!r}")
        if name in USUAL_INPUTS[like]:
            raise ValueError(f"enew uses the name {name} itself. Choose another")
    return {**USUAL_INPUTS[like], **{name: f"{kind}[n]" for name, kind in columns.items()}}


def _problem_with(name: str, declared: object) -> str:
    """What is wrong with one input's declaration, if anything."""
    axis = rf"\s*({_NAME}|\d+)\s*"
    found = re.fullmatch(rf"\s*(\w+)\s*\[({axis}(,{axis})*)\]\s*", str(declared))
    if not found:
        return (
            f"declare the input {name} with its kind and its axes, as in 'real[n]' or"
            f" 'label[n, h, w]'; got {declared!r}. A single number is a parameter"
        )
    kind, axes = found.group(1), [each.strip() for each in found.group(2).split(",")]
    if kind not in KINDS:
        return f"the kind of the input {name} must be one of {', '.join(KINDS)}; got {kind!r}"
    if "n" in axes[1:]:
        return f"the axis n counts the rows, so it must come first in {name}, and only there"
    if len(axes) > _MOST_AXES:
        return f"the input {name} has {len(axes)} axes, and the most is {_MOST_AXES}"
    if any(each.isdigit() and not 1 <= int(each) <= _LONGEST_FIXED_AXIS for each in axes):
        return f"a fixed axis of {name} must have a length from 1 to {_LONGEST_FIXED_AXIS}"
    return ""


@dataclass(frozen=True, eq=False)
class DeclaredFormula:
    """What ``formula`` returns."""

    id: str
    inputs: Mapping[str, str]
    reference: Callable[..., Any] | None
    own_laws: Mapping[str, Callable[..., Any]]
    facts: Mapping[str, Any]
    """All that can be said as JSON."""

    @property
    def columns(self) -> list[str]:
        return list(self.inputs)

    @property
    def signature(self) -> list[str]:
        return [*self.columns, *self.facts["parameters"]]


DECLARED: dict[str, DeclaredFormula] = {}
"""The latest of each id."""


def formula(
    id: str,
    inputs: str | Mapping[str, str],
    *,
    reference: Callable[..., Any] | None = None,
    laws: Sequence[str | Callable[..., Any]] = (),
    parameters: Mapping[str, Sequence[Any]] | None = None,
    bounds: tuple[float, float] | None = None,
    perfect: float | None = None,
    degree: int | None = None,
) -> DeclaredFormula:
    """A formula of your own, to check functions against. Give a reference, laws, or both.

    ``inputs`` gives each argument's kind and axes, as in ``{"y_true": "real[n]", "y_train":
    "real[m]"}``, or is a short name such as "labels". The axis n counts the rows.

    ``reference`` is a plain, slow function. Where it raises or gives NaN, the formula is
    undefined. A law is the name of one of enew's, or a function ``law(f, y_true, y_pred)`` that
    asserts something about ``f``. ``parameters`` lists the values to try for each, the plainest
    first. ``bounds``, ``perfect`` and ``degree`` turn on the laws range, perfect and scale.

    >>> def slow_cost(y_true, y_pred, miss):
    ...     return sum(miss if y else 1 for y, p in zip(y_true, y_pred) if y != p) / len(y_true)
    >>> COST = formula("cost", "labels", reference=slow_cost, parameters={"miss": [1, 5, 0.5]})
    """

    def require(holds: object, problem: str) -> None:
        if not holds:
            raise ValueError(f"the formula {id!r}: {problem}")

    inputs = dict(inputs) if isinstance(inputs, Mapping) else domain(str(inputs))
    require(inputs, "it needs at least one input")
    for name, declared in inputs.items():
        problem = _problem_with(name, declared)
        require(not problem, problem)
    require(re.fullmatch(r"\w[\w.-]*", id, re.ASCII), "an id holds only letters, digits, . _ and -")
    require(reference is None or callable(reference), "reference must be a function")
    require(isinstance(laws, (list, tuple)), "laws must be a list")
    numbers = {
        "range": ("bounds", bounds),
        "perfect": ("perfect", perfect),
        "scale": ("degree", degree),
    }
    named = [law for law in laws if not callable(law)]
    for law, (argument, value) in numbers.items():
        require(value is not None or law not in named, f"the law {law} needs {argument}=")
        named += [] if value is None else [law]
    own = {getattr(law, "__name__", "").replace("_", "-"): law for law in laws if callable(law)}
    require(
        len(own) == sum(map(callable, laws)) and all(re.fullmatch(r"[\w-]+", law) for law in own),
        "write each law with def, under a name of its own",
    )
    require(reference or named or own, "give a reference, laws, or both")
    tried = {name: _values(id, name, values) for name, values in (parameters or {}).items()}
    for name in [*inputs, *tried]:
        require(name not in _RESERVED, f"enew uses the name {name} itself. Choose another")
        is_a_name = re.fullmatch(_NAME, str(name)) and not keyword.iskeyword(name)
        require(is_a_name, f"{name!r} cannot be the name of an argument")
    require("threshold" not in inputs, "enew uses the name threshold itself. Choose another")
    require(not set(tried) & set(inputs), "an input and a parameter have the same name")
    facts = {"parameters": tried, "laws": named, **dict(numbers.values())}
    DECLARED[id] = DeclaredFormula(id, inputs, reference, own, facts)
    return DECLARED[id]


def _values(id: str, name: str, values: Any) -> list[Any]:
    try:
        if isinstance(values, str) or not len(values):
            raise ValueError
        return list(
            json.loads(json.dumps(list(values), allow_nan=False, default=lambda a: a.tolist()))
        )
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            f"the formula {id!r}: give {name} a list of values to try. Each is a finite number,"
            f" text, True, False, None or a list of them; got {values!r}"
        ) from None
