"""One true mask and one predicted one, in two dimensions or three, with the voxels' spacing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.table import as_tuples
from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span

_NAMES = ("y_true", "y_pred", "spacing")
_MOST_SINGLE_VOXELS = 24
_LONG_SIDE = 50
_WIDEST_SQUARE = 65
"""A longer mask is narrow, since the exact value compares every two voxels of the boundaries."""


class MaskPair(ColumnType):
    name = "mask pairs"
    dtypes = ("int64", "int64")
    outputs = (0, 1)
    draws = (8, 2)
    has_inner_sums = True
    different_rows = None
    widths = Span("{} pixels along a side", 1, 301, 1025)
    extreme = "masks of three dimensions"

    def case(self, *inputs: Any) -> Case:
        truth, output = (as_tuples(np.asarray(mask, int)) for mask in inputs[:2])
        spacing = tuple(map(float, inputs[2]))
        return Case((0,), (0,), apart=tuple(zip(_NAMES, (truth, output, spacing), strict=True)))

    def parts(self, case: Case) -> tuple[Array, Array, Values]:
        truth, output, spacing = (values for _, values in case.apart)
        return np.array(truth), np.array(output), spacing

    def read(self, arrays: Mapping[str, Array]) -> dict[str, Values]:
        truth, output, spacing = (arrays[name] for name in _NAMES)
        if not (truth.shape == output.shape and spacing.shape == (truth.ndim,) in ((2,), (3,))):
            raise ValueError("give two 2-D or 3-D masks of one shape, and a spacing for each axis")
        return dict(self.case(truth, output, spacing).apart)

    # Drawing

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.drawn(d, [d.integer(8, 12)] * 2)

    def drawn(
        self, d: CaseDraw, shape: Sequence[int], margin: int = 1, spacing: Values = ()
    ) -> Case:
        """Each mask is two boxes that overlap, ``margin`` from the edge if there is room."""
        masks = [self._blob(d, shape, margin) for _ in range(2)]
        return self.case(*masks, spacing or (1.0,) * len(shape))

    def _blob(self, d: CaseDraw, shape: Sequence[int], margin: int) -> Array:
        margins = [margin if side > 2 * margin else 0 for side in shape]
        ranges = [(edge, side - 1 - edge) for side, edge in zip(shape, margins, strict=True)]
        centre = [d.integer(*ends) for ends in ranges]
        mask = np.zeros(shape, int)
        for _ in range(2):
            box = (
                slice(d.integer(low, at), d.integer(at, high) + 1)
                for (low, high), at in zip(ranges, centre, strict=True)
            )
            mask[tuple(box)] = 1
        return mask

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        """One mask keeps to one end, and the other has a pixel in the far corner."""
        other_side = width if room <= _WIDEST_SQUARE else 5
        near, far, spacing = self.parts(self.drawn(d, (other_side, width)))
        near[:, 1 + width // 4 :] = 0
        near[0, 0] = far[-1, -1] = 1
        truth, output = d.choice([(near, far), (near, far), (far, near)])
        if d.integer(0, 1):
            truth, output = truth.T, output.T
        return self.case(truth, output, spacing)

    def tables(self) -> Iterator[Case]:
        for shape in ((1, 1), (1, 2), (2, 1), (1, 3)):
            masks = [np.reshape(cells, shape) for cells in product((0, 1), repeat=max(shape))]
            yield from (self.case(a, b, (1, 1)) for a, b in product(masks, repeat=2))

    def for_integers(self, d: CaseDraw, largest: int, everyday: Iterator[Case]) -> Iterator[Case]:
        yield from everyday
        yield self.of_width(d, 20, 20)  # whose squared distances exceed a byte

    # Changing

    def with_values(self, case: Case, change: Callable[[float], float]) -> Case:
        """Only the spacing has a unit."""
        truth, output, spacing = self.parts(case)
        return self.case(truth, output, [change(step) for step in spacing])

    def perfect(self, case: Case) -> Case:
        truth, _, spacing = self.parts(case)
        return self._like(case, truth, truth, spacing)

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        truth, output, spacing = self.parts(case)
        return case, self._like(case, truth.T, output.T, spacing[::-1])

    def decoy(self, case: Case) -> str:
        return "{0}[::-1, ::-1].copy()"

    def _like(self, case: Case, truth: Array, output: Array, spacing: Values) -> Case:
        return replace(case, apart=self.case(truth, output, spacing).apart)

    # Describing and simplifying

    def width_of(self, case: Case) -> int:
        return int(max(self.parts(case)[0].shape))

    def is_extreme(self, case: Case) -> bool:
        return self.parts(case)[0].ndim > 2

    def hazards(self, case: Case) -> dict[str, bool]:
        truth, output, spacing = self.parts(case)
        both = truth | output
        inside = both[(slice(1, -1),) * both.ndim]
        return {
            "three-dimensions": both.ndim > 2,
            "empty-mask": not (truth.any() and output.any()),
            "uneven-spacing": len(set(spacing)) > 1,
            "spacing": set(spacing) != {1.0},
            "long-side": max(both.shape) > _LONG_SIDE,
            "not-square": len(set(both.shape)) > 1,
            "at-the-edge": bool(inside.sum() < both.sum()),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        for truth, output, spacing in self._plainer_parts(*self.parts(case)):
            yield self._like(case, truth, output, spacing)

    def _plainer_parts(
        self, truth: Array, output: Array, spacing: Values
    ) -> Iterator[tuple[Array, Array, Values]]:
        if truth.ndim > 2:
            yield truth.max(0), output.max(0), spacing[1:]
        yield truth, output, (1.0,) * truth.ndim
        yield truth, output, (2.0,) * truth.ndim
        yield truth, output, (max(spacing),) * truth.ndim
        yield truth, output, tuple(sorted(set(spacing)).index(step) + 1.0 for step in spacing)
        # Larger masks are tried only to learn whether the edge or the shape is to blame.
        yield np.pad(truth, 1), np.pad(output, 1), spacing
        to_a_square = [(0, max(truth.shape) - side) for side in truth.shape]
        yield np.pad(truth, to_a_square), np.pad(output, to_a_square), spacing
        for kept in _crops(truth.shape):
            yield truth[kept], output[kept], spacing
        for fewer in _with_fewer_voxels(truth):
            yield fewer, output, spacing
        for fewer in _with_fewer_voxels(output):
            yield truth, fewer, spacing


def _crops(shape: Sequence[int]) -> Iterator[tuple[slice, ...]]:
    """Along all axes at once, which keeps a square one, and then along each."""
    if min(shape) > 1:
        yield from product((slice(1, None), slice(-1)), repeat=len(shape))
    for axis, side in enumerate(shape):
        for kept in (slice(side // 2), slice(side // 2, None), slice(1, None), slice(-1)):
            if 0 < len(range(side)[kept]) < side:
                yield (*[slice(None)] * axis, kept)


def _with_fewer_voxels(mask: Array) -> Iterator[Array]:
    voxels = np.flatnonzero(mask)
    single = voxels[:_MOST_SINGLE_VOXELS, None]
    for gone in (voxels[1:], voxels[:-1], *np.array_split(voxels, 2), *single):
        fewer = mask.copy()
        fewer.flat[gone] = 0
        yield fewer


MASK_PAIR = MaskPair()
