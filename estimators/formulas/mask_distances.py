"""How far the boundary of a predicted mask lies from the true one."""

import math
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enew.estimators.formulas import inputs
from enew.estimators.formulas.boundaries import Distances, Surface, distances, fast_distances
from enew.estimators.spec.domain import Domain, Input
from enew.estimators.spec.exact import Scalar, Undecidable, Undefined
from enew.estimators.spec.formula import Convention, Formula, every_combination
from enew.estimators.spec.mistakes import Mistake, instead
from enew.estimators.spec.table import Table, weighted_sum

__all__ = ["hausdorff", "hausdorff_95", "surface_distance"]

TWO_MASKS = Domain(
    "",
    "Masks",
    (
        Input("y_true", "mask", ("…",)),
        Input("y_pred", "mask", ("…",)),
        Input("spacing", "positive", ("dimensions",)),
    ),
)
Summary = Callable[[Distances], Fraction]
_LEVEL = Fraction(95, 100)


def hausdorff(y_true: ArrayLike, y_pred: ArrayLike, spacing: ArrayLike | None = None) -> float:
    """The farthest that a voxel of either boundary lies from the other boundary.

    The masks are 2-D or 3-D, and ``spacing`` has a voxel's size along each axis. A boundary voxel
    shares a face with the background or the edge. ∞ if one mask is empty, and NaN if both are.

    >>> hausdorff([[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 1]])
    4.0
    """
    pooled = np.concatenate(fast_distances(y_true, y_pred, spacing))
    return float(pooled.max()) if len(pooled) else math.nan


def hausdorff_95(y_true: ArrayLike, y_pred: ArrayLike, spacing: ArrayLike | None = None) -> float:
    """As ``hausdorff``, with the larger of the two directions' 95th percentiles.

    >>> round(hausdorff_95([[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 1]]), 9)
    3.7
    """
    both = fast_distances(y_true, y_pred, spacing)
    if not all(map(len, both)):
        return math.inf if any(map(len, both)) else math.nan
    return max(float(np.percentile(each, 95)) for each in both)


def surface_distance(
    y_true: ArrayLike, y_pred: ArrayLike, spacing: ArrayLike | None = None
) -> float:
    """As ``hausdorff``, with the mean over the voxels of both boundaries.

    >>> surface_distance([[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 1]])
    1.25
    """
    pooled = np.concatenate(fast_distances(y_true, y_pred, spacing))
    return inputs.over(pooled.sum(), len(pooled))


def _farthest(found: Distances) -> Fraction:
    return found[-1][0]


def _mean(found: Distances) -> Fraction:
    return weighted_sum((size, distance) for distance, size in found) / sum(s for _, s in found)


def _percentile(found: Distances) -> Fraction:
    through = list(accumulate(size for _, size in found))
    if isinstance(through[-1], Fraction):  # lengths of an outline, which are not interpolated
        if any(abs(part / through[-1] - _LEVEL) < 1e-6 for part in through):
            raise Undecidable
        return found[bisect_right(through, _LEVEL * through[-1])][0]
    place = _LEVEL * (through[-1] - 1)
    low, high = (found[bisect_right(through, r)][0] for r in (math.floor(place), math.ceil(place)))
    return low + (high - low) * (place % 1)


def _distance(
    summary: Summary, table: Table, directions: str, boundary: str = "faces", **misread: bool
) -> Scalar:
    filled = [bool(np.any(table.others[name])) for name in ("y_true", "y_pred")]
    if not any(filled):
        return Undefined("two empty masks", ("0", "Infinity"))
    if not all(filled):
        return Undefined(
            "an empty mask", ("Infinity",), least=Fraction(min(table.others["spacing"])) / 2
        )
    there, back = distances(table, Surface(boundary, **misread))
    if directions == "pooled":
        return summary(sorted(there + back))
    first, second = summary(there), summary(back)
    ways = {"larger": max(first, second), "mean": (first + second) / 2}
    return (ways | {"from the truth": first, "from the prediction": second})[directions]


def _working(table: Table) -> str:
    def shown(found: Distances) -> str:
        return (
            f"{sum(size for _, size in found)} voxels, at most {float(_farthest(found)):.6g} away"
        )

    there, back = map(shown, distances(table, Surface()))
    return f"true boundary: {there}; predicted boundary: {back}"


_BOUNDARIES = {
    "faces": "a boundary voxel shares a face with the background",
    "corners": "a boundary voxel shares at least a corner with the background",
    "outline": "the outline between the voxels is measured, by its length or area",
}
_DIRECTIONS = {
    "larger": "the larger of the two directions' values is taken",
    "pooled": "the distances in both directions are pooled",
    "mean": "the mean of the two directions' values is taken",
}
_NOTCHED = [[1] * 6 + [0], *[[1] * 7] * 6]
_FRAMED = [[1] * 7, *[[1, 0, 0, 0, 0, 0, 1]] * 5, [1] * 6 + [0]]


def _declared(
    summary: Summary, directions: list[str], boundaries: dict[str, str], *mistakes: Mistake
) -> dict[str, Any]:
    of_any = partial(_distance, summary)
    definition = partial(of_any, directions=directions[0])
    conventions = [Convention("boundary", boundaries, (_NOTCHED, _FRAMED, [1, 1]))]
    if directions[1:]:
        witness = ([[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 1]], [1, 1])
        conventions.append(
            Convention("directions", {d: _DIRECTIONS[d] for d in directions}, witness)
        )
    return {
        "source": "Taha and Hanbury (2015), Metrics for evaluating 3D medical image segmentation",
        "domain": TWO_MASKS,
        "definition": definition,
        "working": _working,
        # The usual form multiplies each coordinate by the spacing before it subtracts two.
        "conditioning": lambda t, error: error * max(t.others["spacing"]),
        "traits": frozenset({"order-blind", "one-sided", "relative"}),
        "bounds": (0, math.inf),
        "perfect": 0,
        "degree": 1,
        "conventions": tuple(conventions),
        "variants": every_combination(definition, *conventions)[1:],
        "mistakes": (
            *(
                instead(
                    f"one-direction={side}",
                    f"only the distances from the {side} count",
                    partial(of_any, directions=f"from the {side}"),
                )
                for side in ("truth", "prediction")
            ),
            instead(
                "spacing-reversed",
                "the spacing is read in the reverse order of the axes",
                partial(definition, axes_reversed=True),
            ),
            instead(
                "edge-not-boundary",
                "the edge of the image is not taken as background",
                partial(definition, edge_is_background=False),
            ),
            *mistakes,
        ),
    }


def _of_every_voxel(summary: Summary, directions: str) -> Mistake:
    mistaken = partial(_distance, summary, directions=directions, boundary="every voxel")
    return instead("interior", "every voxel of a mask counts, not only its boundary", mistaken)


Formula(
    id="hausdorff",
    aliases=("hausdorff-distance",),
    title="Hausdorff distance",
    latex=r"\max(D_1\cup D_2)",
    statement="D₁ and D₂ hold the distances from each voxel of one boundary to the nearest of the"
    " other, for a pair of 2-D or 3-D masks.",
    fast=hausdorff,
    **_declared(
        _farthest,
        ["larger"],
        _BOUNDARIES | {"every voxel": "every voxel of a mask counts, not only its boundary"},
    ),
).declare()
Formula(
    id="hausdorff-95",
    aliases=("hd95",),
    title="95th percentile Hausdorff distance",
    latex=r"\max(Q_{0.95}(D_1),\ Q_{0.95}(D_2))",
    statement="The Hausdorff distance with an interpolated percentile in place of each maximum.",
    fast=hausdorff_95,
    **_declared(
        _percentile,
        ["larger", "pooled"],
        _BOUNDARIES,
        instead(
            "share-of-the-maximum",
            "0.95 times the largest distance is taken",
            partial(_distance, lambda found: _LEVEL * _farthest(found), directions="larger"),
        ),
        _of_every_voxel(_percentile, "larger"),
    ),
).declare()
Formula(
    id="surface-distance",
    aliases=("assd",),
    title="Average symmetric surface distance",
    latex=r"\mathrm{mean}(D_1\cup D_2)",
    statement="The mean distance from a voxel of either boundary to the nearest of the other.",
    fast=surface_distance,
    **_declared(_mean, ["pooled", "mean"], _BOUNDARIES, _of_every_voxel(_mean, "pooled")),
).declare()
