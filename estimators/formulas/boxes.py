"""The overlap of boxes, each given as x0, y0, x1, y1."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.inputs import Floats
from enew.estimators.spec.domain import Domain
from enew.estimators.spec.exact import Exact, Undefined, text
from enew.estimators.spec.formula import Convention, Formula, every_combination
from enew.estimators.spec.mistakes import instead
from enew.estimators.spec.table import Table

__all__ = ["box_iou"]

TWO_LISTS = Domain.of("Boxes", a="box[n]", b="box[m]")
WIDTHS = {
    "x1 - x0": "a box's width is x1 − x0",
    "plus 1": "both ends are pixels of the box, so its width is x1 − x0 + 1",
}


def lines_of(values: ArrayLike, name: str, columns: int, box_at: int = 0) -> Floats:
    """Any number of lines, none included, each of which holds a box."""
    lines = inputs.matrix(values, name) if np.size(values) else np.zeros((0, columns))
    if lines.shape[1] != columns:
        raise ValueError(f"{name} must have {columns} columns, but has shape {lines.shape}")
    sides = lines[:, box_at + 2 : box_at + 4] - lines[:, box_at : box_at + 2]
    inputs.refuse(sides.min(axis=1) < 0, lines, name, "holds a box that ends before it starts")
    return lines


def box_iou(a: ArrayLike, b: ArrayLike) -> Floats:
    """The intersection over union of each box of ``a`` with each of ``b``. 0 if neither has area.

    >>> box_iou([[0, 0, 2, 2]], [[1, 1, 3, 3], [0, 0, 2, 1]]).round(4).tolist()
    [[0.1429, 0.5]]
    """
    first, second = lines_of(a, "a", 4)[:, None], lines_of(b, "b", 4)[None]
    sides = np.minimum(first, second)[..., 2:] - np.maximum(first, second)[..., :2]
    both = np.maximum(sides, 0).prod(axis=-1)
    either = sum((box[..., 2:] - box[..., :2]).prod(axis=-1) for box in (first, second)) - both
    return np.asarray(both / np.where(either > 0, either, 1))


def areas(
    first: Sequence[float], second: Sequence[float], width: str = "x1 - x0", clipped: str = "sides"
) -> tuple[Fraction, Fraction]:
    """Of the intersection and of the union."""
    (x0, y0, x1, y1), (u0, v0, u1, v1) = (map(Fraction, box) for box in (first, second))
    extra = int(width == "plus 1")
    across, down = min(x1, u1) - max(x0, u0) + extra, min(y1, v1) - max(y0, v0) + extra
    if clipped == "sides":
        across, down = max(across, Fraction(0)), max(down, Fraction(0))
    both = across * down if clipped == "nothing" else max(across * down, Fraction(0))
    sizes = (x1 - x0 + extra) * (y1 - y0 + extra) + (u1 - u0 + extra) * (v1 - v0 + extra)
    return both, sizes - both


def _box_iou(
    table: Table, width: str = "x1 - x0", clipped: str = "sides", counts_twice: bool = False
) -> Exact:
    rows = [[areas(a, b, width, clipped) for b in table.others["b"]] for a in table.truth]
    if not all(either for row in rows for _, either in row):
        return Undefined("two boxes without area")
    return tuple(tuple(both / (either + both * counts_twice) for both, either in r) for r in rows)


def _working(table: Table) -> str:
    both, either = map(text, areas(table.truth[0], table.others["b"][0]))
    return f"the first two boxes: intersection={both}, union={either}"


_WIDTH = Convention("width", WIDTHS, ([[0.0, 0.0, 2.0, 2.0]], [[1.0, 1.0, 3.0, 3.0]]))
Formula(
    id="box-iou",
    title="Intersection over union of boxes",
    latex=r"\frac{|A_i\cap B_j|}{|A_i\cup B_j|}",
    statement="A row for each box of the first list, and a column for each of the second.",
    source="Everingham and others (2010), The PASCAL Visual Object Classes challenge",
    domain=TWO_LISTS,
    shape="array",
    definition=_box_iou,
    fast=box_iou,
    working=_working,
    traits=frozenset({"per-row", "one-sided", "shift-invariant"}),
    bounds=(0, 1),
    degree=0,
    conventions=(_WIDTH,),
    variants=every_combination(_box_iou, _WIDTH)[1:],
    mistakes=(
        instead(
            "product-clipped",
            "the overlap's area is clipped at 0, not its sides, so diagonal boxes seem to meet",
            partial(_box_iou, clipped="product"),
        ),
        instead(
            "not-clipped",
            "the overlap's sides may be negative",
            partial(_box_iou, clipped="nothing"),
        ),
        instead(
            "union-as-sum",
            "the intersection is not subtracted from the union",
            partial(_box_iou, counts_twice=True),
        ),
    ),
).declare()
