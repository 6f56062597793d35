"""The same data in other containers, types, shapes and label codes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from enew.estimators.spec.formula import Inputs
from enew.properties.metrics.case import Case
from enew.properties.metrics.draws import Draw
from enew.properties.metrics.families import values as families
from enew.properties.metrics.families.family import ANY, FAMILIES, MetricFamily

_BINARY: tuple[Inputs, ...] = ("labels", "scores", "probabilities")


@dataclass(frozen=True)
class Representation:
    description: str
    code: str
    """Python that converts the array ``{}``, for a script."""
    convert: Callable[[Any], Any]
    kinds: tuple[Inputs, ...] = ANY
    columns: tuple[str, ...] = ("y_true", "y_pred")


def _typed(name: str, **options: Any) -> Representation:
    return Representation(
        f"{name} arrays", f"{{}}.astype({name!r})", lambda a: a.astype(name), **options
    )


_EVERY = ("y_true", "y_pred", "y_score", "sample_weight")
_WHOLE = ("y_true", "y_pred", "sample_weight")
REPRESENTATIONS = {
    "lists": Representation("Python lists", "{}.tolist()", np.ndarray.tolist, columns=_EVERY),
    "bool": _typed("bool", kinds=_BINARY),
    "uint8": _typed("uint8", columns=_WHOLE),
    "int32": _typed("int32", columns=_WHOLE),
    "float32": _typed("float32", columns=_EVERY),
    "signs": Representation("labels −1 and +1", "2 * {} - 1", lambda a: 2 * a - 1, _BINARY),
    "strings": Representation(
        "the labels 'no' and 'yes'",
        "np.where({} == 1, 'yes', 'no')",
        lambda a: np.where(a == 1, "yes", "no"),
        _BINARY,
    ),
    "columns": Representation(
        "columns of shape (n, 1)", "{}[:, None]", lambda a: a[:, None], ANY, _EVERY
    ),
    "truth-column": Representation(
        "a column of truth beside flat predictions",
        "{}[:, None]",
        lambda a: a[:, None],
        columns=("y_true",),
    ),
}


def fits_its_form(case: Case, kind: Inputs) -> bool:
    """Shrinking may bring in a value that an integer type would change."""
    if case.form not in ("uint8", "int32"):
        return True
    limits = np.iinfo(case.form)
    values = (*case.truth, *(case.output if kind == "targets" else ()), *(case.weights or ()))
    return all(value % 1 == 0 and limits.min <= value <= limits.max for value in values)


def _everyday(d: Draw) -> Iterator[Case]:
    yield from (d.ordinary(n).in_float32() for n in (5, 9, 30))
    yield replace(d.ordinary(8), weights=d.choices((1.0, 2.0, 50.0, 200.0), 8)).in_float32()
    if d.kind in ("scores", "probabilities"):
        yield from (families.certain_and_right(d).in_float32() for _ in range(3))


def _whole(d: Draw, largest: int) -> Iterator[Case]:
    """Values that fit an integer type, though their differences, squares or counts may not."""
    if d.kind == "targets":
        for top, n in product((9, largest // 16, largest), (3, 12)):
            truth, output = (tuple(map(float, d.integers(0, top, n))) for _ in range(2))
            yield Case(truth, output)
        return
    yield from _everyday(d)
    yield d.ordinary(12).in_float32().scaled_to(3000)
    if d.kind == "classes":
        yield from (families.many_classes(d) for _ in range(2))


_CASES: dict[str, Callable[[Draw], Iterator[Case]]] = {
    "bool": partial(_whole, largest=1),
    "uint8": partial(_whole, largest=255),
    "int32": partial(_whole, largest=10**9),
}

for _name, _form in REPRESENTATIONS.items():
    FAMILIES[f"as-{_name}"] = MetricFamily(
        f"as-{_name}",
        f"The same data as {_form.description}.",
        _form.kinds,
        listed=_CASES.get(_name, _everyday),
        tags=("representation",),
    )
