"""The same data in other containers, types, shapes and label codes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from enew.estimators.formulas.formula import Inputs
from enew.properties.metrics import families
from enew.properties.metrics.case import Case
from enew.properties.metrics.draws import Draw
from enew.properties.metrics.family import ANY, FAMILIES, Family

_BINARY: tuple[Inputs, ...] = ("labels", "scores", "probabilities")


@dataclass(frozen=True)
class Form:
    description: str
    code: str
    """Python that converts the array ``{}``, for a script."""
    convert: Callable[[Any], Any]
    kinds: tuple[Inputs, ...] = ANY
    columns: tuple[str, ...] = ("y_true", "y_pred")


def _typed(name: str, **options: Any) -> Form:
    return Form(f"{name} arrays", f"{{}}.astype({name!r})", lambda a: a.astype(name), **options)


_EVERY = ("y_true", "y_pred", "y_score", "sample_weight")
FORMS = {
    "lists": Form("Python lists", "{}.tolist()", np.ndarray.tolist, columns=_EVERY),
    "bool": _typed("bool", kinds=_BINARY),
    "uint8": _typed("uint8"),
    "int32": _typed("int32"),
    "float32": _typed("float32", columns=_EVERY),
    "signs": Form("labels −1 and +1", "2 * {} - 1", lambda a: 2 * a - 1, _BINARY),
    "strings": Form(
        "the labels 'no' and 'yes'",
        "np.where({} == 1, 'yes', 'no')",
        lambda a: np.where(a == 1, "yes", "no"),
        _BINARY,
    ),
    "columns": Form(
        "columns of shape (n, 1)", "{}[:, None]", lambda a: a[:, None], ANY, _EVERY[:3]
    ),
    "truth-column": Form(
        "a column of truth beside flat predictions",
        "{}[:, None]",
        lambda a: a[:, None],
        columns=("y_true",),
    ),
}


def _whole(d: Draw, largest: int) -> Case:
    """Values that fit an integer type, though their differences, squares or counts may not."""
    if d.kind == "targets":
        n, top = d.size(), d.choice([largest, largest // 16, 9])
        truth, output = (tuple(map(float, d.integers(0, top, n))) for _ in range(2))
        return Case(truth, output)
    case: Case = (
        families.many_classes(d) if d.kind == "classes" and d.integer(0, 1) else d.ordinary()
    )
    return case.scaled_to(d.choice([700, 3000])) if d.integer(0, 2) == 2 else case


def _draw_for(form: str) -> Callable[[Draw], Case]:
    def draw(d: Draw) -> Case:
        if form in ("uint8", "int32", "bool"):
            return _whole(d, 10**9 if form == "int32" else 255)
        if d.kind == "probabilities" and d.integer(0, 1):
            return families.certain_and_right(d).in_float32()
        return d.ordinary().in_float32()

    return draw


for _name, _form in FORMS.items():
    FAMILIES[f"as-{_name}"] = Family(
        f"as-{_name}",
        f"The same data as {_form.description}.",
        _form.kinds,
        _draw_for(_name),
        tags=("representation",),
    )
