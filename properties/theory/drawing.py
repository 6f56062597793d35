"""Turns what a simulation measured into the series of a figure."""

from collections.abc import Iterable, Sequence
from typing import Any

from enew import estimators as est
from enew.properties.montecarlo.decision import Decision
from enew.properties.records.figures import Series
from enew.properties.theory.check import Draws


def rounded(values: Iterable[Any]) -> list[float]:
    """Four digits are all that a plot can show."""
    return [float(f"{float(value):.4g}") for value in values]


def line(label: str, x: Iterable[Any], y: Iterable[Any], **style: Any) -> Series:
    return Series(label=label, x=rounded(x), y=rounded(y), **style)


def measured(
    label: str, x: Iterable[Any], found: Decision, keys: Sequence[str], **style: Any
) -> Series:
    """The means of the named replicates, with their standard errors."""
    moments = [found.moments[key] for key in keys]
    errors = rounded(m.standard_error for m in moments)
    return line(label, x, (m.mean for m in moments), error=errors, **{"style": "points", **style})


def replicates_of(curve: est.Curve, name: str) -> Draws:
    """A curve's replicates, under labels such as "E_new, k = 2"."""
    draws = {}
    for value, point in curve.points.items():
        draws[f"E_train, {name} = {value}"] = point.e_train.replicates
        draws[f"E_new, {name} = {value}"] = point.e_new.replicates
    return draws


def error_series(found: Decision, name: str, values: Sequence[Any], **style: Any) -> list[Series]:
    """Ē_train and Ē_new along a curve whose replicates came from ``replicates_of``."""
    return [
        measured(
            f"Ē{e[1:]}", values, found, [f"{e}, {name} = {v}" for v in values], colour=i, **style
        )
        for i, e in enumerate(("E_train", "E_new"))
    ]
