"""The same data in other containers, types, shapes and label codes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from enew.properties.metrics.case import Case
from enew.properties.metrics.columns import FLAT, LABEL, PROBABILITY, SCORE, CaseDraw, ColumnType
from enew.properties.metrics.families.family import FAMILIES, MetricFamily

_BINARY = (LABEL, SCORE, PROBABILITY)
_FLAT = tuple(FLAT.values())
INTEGER_TYPES = ("uint8", "int32")
_LARGEST = {"bool": 1, "uint8": 255, "int32": 10**9}


@dataclass(frozen=True)
class Representation:
    description: str
    code: str
    """Python that converts the array ``{}``, for a script."""
    convert: Callable[[Any], Any]
    types: tuple[ColumnType, ...] = ()
    columns: tuple[str, ...] = ("y_true", "y_pred")


def _typed(name: str, **options: Any) -> Representation:
    return Representation(
        f"{name} arrays", f"{{}}.astype({name!r})", lambda a: a.astype(name), **options
    )


_EVERY = ("y_true", "y_pred", "y_score", "sample_weight")
_WHOLE = ("y_true", "y_pred", "sample_weight")
REPRESENTATIONS = {
    "lists": Representation("Python lists", "{}.tolist()", np.ndarray.tolist, columns=_EVERY),
    "bool": _typed("bool", types=_BINARY),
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
        "columns of shape (n, 1)", "{}[:, None]", lambda a: a[:, None], _FLAT, _EVERY
    ),
    "truth-column": Representation(
        "a column of truth beside flat predictions",
        "{}[:, None]",
        lambda a: a[:, None],
        _FLAT,
        ("y_true",),
    ),
}


def _everyday(d: CaseDraw) -> Iterator[Case]:
    yield from (d.ordinary(n).in_float32() for n in (5, 9, 30))
    yield replace(d.ordinary(8), weights=d.choices((1.0, 2.0, 50.0, 200.0), 8)).in_float32()
    yield from (case.in_float32() for case in d.type.edge_cases(d))


def _cases(form: str, d: CaseDraw) -> Iterator[Case]:
    return (
        d.type.for_integers(d, _LARGEST[form], _everyday(d)) if form in _LARGEST else _everyday(d)
    )


for _name, _form in REPRESENTATIONS.items():
    FAMILIES[f"as-{_name}"] = MetricFamily(
        f"as-{_name}",
        f"The same data as {_form.description}.",
        _form.types,
        listed=partial(_cases, _name),
        tags=("representation",),
    )
