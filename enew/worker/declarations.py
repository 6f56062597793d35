"""A library, declared for checking.

The worker also loads this file where enew is not installed, so it keeps to Python 3.7.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Iterator, Mapping, Sequence


@dataclass(frozen=True)
class Subject:
    """Formula ids mapped to the functions or streaming classes that implement them.

    >>> from statistics import fmean
    >>> def mae(y_true, y_pred):
    ...     return fmean(abs(y - p) for y, p in zip(y_true, y_pred))
    >>> mine = Subject("mine", {"mae": mae}, precision="float64", accepts=["lists"])
    """

    name: str
    formulas: Mapping[str, Any]
    """A callable for each id, or a list of them."""
    version: str = ""
    precision: str | Mapping[str, str] | None = None
    """ "float64" or "float32", for all or by formula. It is detected where it is left out."""
    conventions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By formula, the conventions to enforce, named as a report names them."""
    accepts: Sequence[str] = ()
    """Representations that must be read right, such as "lists", "bool" or "uint8"."""

    def _entries(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each callable with what is declared about it."""
        precisions = self.precision if isinstance(self.precision, Mapping) else {}
        for formula in {*precisions, *self.conventions} - set(self.formulas):
            raise ValueError(f"{self.name} declares something for {formula!r}, which it lacks")
        for formula, given in self.formulas.items():
            for place, target in enumerate(given if isinstance(given, (list, tuple)) else [given]):
                name = getattr(target, "__name__", type(target).__name__)
                declared = {
                    "formula": formula,
                    "label": f"{place + 1}-{name.strip('<>')}" if place else "",
                    "call": name,
                    "precision": precisions.get(formula) if precisions else self.precision or None,
                    "conventions": dict(self.conventions.get(formula, {})),
                    "accepts": list(self.accepts),
                }
                yield target, declared
