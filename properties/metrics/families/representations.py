"""The same data in other containers, types, shapes and label codes, or made invalid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from enew.properties.metrics.case import Case, mapped
from enew.properties.metrics.columns import (
    CLASS_SCORES,
    FLAT,
    LABEL,
    LABEL_SCORES,
    PROBABILITY,
    QUERIES,
    SCORE,
    CaseDraw,
    ColumnType,
)
from enew.properties.metrics.families.family import FAMILIES, MetricFamily

_BINARY = (LABEL, SCORE, PROBABILITY)
_FLAT = tuple(FLAT.values())
INTEGER_TYPES = ("uint8", "int32")
_LARGEST = {"bool": 1, "uint8": 255, "int32": 10**9}


@dataclass(frozen=True)
class Representation:
    description: str
    code: str
    """Python that converts the array ``{0}``, for a script."""
    convert: Callable[[Any], Any]
    types: tuple[ColumnType, ...] = ()
    columns: tuple[str, ...] = ("y_true", "y_pred")
    in_series: bool = False
    """Every column that it leaves alone becomes a pandas Series."""


def _typed(name: str, **options: Any) -> Representation:
    return Representation(
        f"{name} arrays", f"{{}}.astype({name!r})", lambda a: a.astype(name), **options
    )


def series(array: Any, shuffled: bool = False) -> Any:
    """What the worker makes into a pandas Series."""
    index = np.random.RandomState(0).permutation(len(array)) if shuffled else None
    return {"series": array, "index": index}


_EVERY = ("y_true", "y_pred", "y_score", "sample_weight")
_WHOLE = ("y_true", "y_pred", "sample_weight")
REPRESENTATIONS = {
    "lists": Representation("Python lists", "{}.tolist()", np.ndarray.tolist, columns=_EVERY),
    "bool": _typed("bool", types=_BINARY),
    "uint8": _typed("uint8", columns=_WHOLE),
    "int32": _typed("int32", columns=_WHOLE),
    "float32": _typed("float32", columns=_EVERY),
    "uint8-scores": replace(
        _typed("uint8", types=(SCORE, CLASS_SCORES, LABEL_SCORES, QUERIES), columns=("y_score",)),
        description="whole scores in a uint8 array",
    ),
    "close-scores": Representation(
        "scores in the same order that only float64 tells apart",
        "0.5 + {} / 2**30",
        lambda a: 0.5 + a / 2**30,
        (QUERIES,),
        ("y_score",),
    ),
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
    "series": Representation("pandas Series", "", series, _FLAT, (), in_series=True),
    "shuffled-series": Representation(
        "pandas Series, the truth with a shuffled index as after a split",
        "pd.Series({0}, index=np.random.RandomState(0).permutation(len({0})))",
        partial(series, shuffled=True),
        _FLAT,
        ("y_true", "sample_weight"),
        in_series=True,
    ),
}
_OUTPUT = ("y_pred", "y_score")
INVALID = {
    "nan": Representation(
        "invalid input: the first prediction is NaN",
        "np.concatenate([{0}[:1] * np.nan, {0}[1:]])",
        lambda a: np.concatenate([a[:1] * np.nan, a[1:]]),
        columns=_OUTPUT,
    ),
    "unequal-lengths": Representation(
        "invalid input: the last prediction is missing",
        "{0}[:-1]",
        lambda a: a[:-1],
        columns=_OUTPUT,
    ),
    "no-rows": Representation(
        "invalid input: no rows at all", "{0}[:0]", lambda a: a[:0], columns=_EVERY
    ),
    "negative-weights": Representation(
        "invalid input: the first weight is negated",
        "np.concatenate([-{0}[:1], {0}[1:]])",
        lambda a: np.concatenate([-a[:1], a[1:]]),
        columns=("sample_weight",),
    ),
}
FORMS = REPRESENTATIONS | INVALID


def _everyday(d: CaseDraw) -> Iterator[Case]:
    yield from (d.ordinary(n).in_float32() for n in (5, 9, 30))
    yield replace(d.ordinary(8), weights=d.choices((1.0, 2.0, 50.0, 200.0), 8)).in_float32()
    yield from (case.in_float32() for case in d.type.edge_cases(d))


def _cases(form: str, d: CaseDraw) -> Iterator[Case]:
    if form == "uint8-scores":
        return (replace(c, output=mapped(lambda s: s * 8 // 1, c.output)) for c in _everyday(d))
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
        form=_name,
    )


def _valid_at_first(weighted: bool, d: CaseDraw) -> Iterator[Case]:
    for n in (6, 9):
        yield replace(d.ordinary(n), weights=(0.5, *[1.0] * (n - 1)) if weighted else None)


for _name, _form in INVALID.items():
    _weighted = _form.columns == ("sample_weight",)
    FAMILIES[_name] = MetricFamily(
        _name,
        f"{_form.description[0].upper()}{_form.description[1:]}.",
        (),
        listed=partial(_valid_at_first, _weighted),
        needs="sample_weight" if _weighted else None,
        tags=("invalid",),
        form=_name,
    )
