"""The families for a pair of masks, and for objects that are detected in images."""

from dataclasses import replace

import numpy as np

from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns.base import CaseDraw
from enew.properties.metrics.columns.mask_pairs import MASK_PAIR
from enew.properties.metrics.columns.scenes import SCENES
from enew.properties.metrics.families.family import family

_STEPS = (0.5, 1.0, 2.0, 3.0, 0.7, 1.25)


def _uneven(d: CaseDraw, axes: int) -> Values:
    return tuple(_STEPS[place % len(_STEPS)] for place in d.distinct(axes, len(_STEPS)))


@family(MASK_PAIR)
def oblong_masks(d: CaseDraw) -> Case:
    """Masks that are wider than high, or higher than wide."""
    return MASK_PAIR.drawn(d, (d.integer(3, 6), d.integer(8, 16))[:: d.choice([1, -1])])


@family(MASK_PAIR)
def masks_at_the_edge(d: CaseDraw) -> Case:
    """One mask reaches far along an edge of the image, or fills the image."""
    truth, output, spacing = MASK_PAIR.parts(d.ordinary())
    mask, half = d.choice([truth, output]), len(truth) // 2
    d.choice([mask[:half], mask[:, half:], mask[half:, :half], mask]).fill(1)
    return MASK_PAIR.case(truth, output, spacing)


@family(MASK_PAIR, tags=("narrow",))
def empty_masks(d: CaseDraw) -> Case:
    """One mask is empty, or both are."""
    truth, output, spacing = MASK_PAIR.parts(d.ordinary())
    in_truth, in_output = d.choice([(1, 0), (0, 1), (0, 0)])
    return MASK_PAIR.case(truth * in_truth, output * in_output, spacing)


@family(MASK_PAIR)
def uneven_spacing(d: CaseDraw) -> Case:
    """Pixels that are not squares, in any unit."""
    unit = d.choice([1.0, 1.0, 2.0**-12, 2.0**12])
    spacing = tuple(unit * step for step in _uneven(d, 2))
    return MASK_PAIR.drawn(d, [d.integer(8, 12)] * 2, spacing=spacing)


@family(MASK_PAIR)
def three_dimensions(d: CaseDraw) -> Case:
    """Volumes, most of them with sides and spacings that differ."""
    shape = d.choice([(6, 6, 6), (4, 6, 8), (8, 5, 6), (1, 6, 7), (2, 7, 5)])
    spacing = _uneven(d, 3) if d.integer(0, 2) else ()
    return MASK_PAIR.drawn(d, shape, d.integer(0, 1), spacing)


@family(MASK_PAIR)
def scattered_masks(d: CaseDraw) -> Case:
    """Masks with holes in them, and with specks far from the rest."""
    *masks, spacing = MASK_PAIR.parts(MASK_PAIR.drawn(d, [d.integer(10, 20)] * 2))
    for mask in masks:
        inside = mask[1:-1, 1:-1]
        for voxel in d.integers(0, inside.size - 1, d.integer(1, 6)):
            inside.flat[voxel] ^= 1
    return MASK_PAIR.case(*masks, spacing)


@family(MASK_PAIR, tags=("narrow",))
def hollow_masks(d: CaseDraw) -> Case:
    """Two masks with one outline, of which one has a hole."""
    side = d.integer(9, 13)
    whole = np.pad(np.ones((side, side), int), 1)
    hollow, wall = whole.copy(), d.integer(2, 4)
    hollow[wall:-wall, wall:-wall] = 0
    return MASK_PAIR.case(*d.choice([(whole, hollow), (hollow, whole)]), (1, 1))


@family(SCENES)
def nothing_found(d: CaseDraw) -> Case:
    """Nothing is found in some images, or of one class, or at all."""
    images = SCENES.images(d.ordinary())
    lost = d.choice(["images", "images", "class", "all"])
    for number, (_, found) in enumerate(images):
        if lost == "class":
            found[:] = [entry for entry in found if entry[0]]
        elif lost == "all" or not number or d.integer(0, 1):
            found.clear()
    return SCENES.scored(d, images)


@family(SCENES)
def images_without_objects(d: CaseDraw) -> Case:
    """Boxes are found in images that have no object, or of a class that has none."""
    images = SCENES.images(d.ordinary())
    if d.integer(0, 2):
        for objects, _ in images[1 :: d.integer(1, 2)]:
            objects.clear()
    else:
        objects, found = images[-1]
        found.append((7, *objects[0][1:]))
    return SCENES.scored(d, images)


@family(SCENES)
def duplicate_boxes(d: CaseDraw) -> Case:
    """Some objects are found twice, and some are listed twice."""
    images = SCENES.images(d.ordinary())
    for objects, found in images:
        found.extend(d.choices([found[0], objects[0]], d.integer(1, 2)))
        if not d.integer(0, 3):
            objects.append(objects[0])
    return SCENES.scored(d, images)


@family(SCENES, tags=("broad",))
def crowded_boxes(d: CaseDraw) -> Case:
    """Objects of one class overlap, so that a detection may match several."""

    def in_a_row(lefts: list[int], offset: float) -> list[Values]:
        return [(0, left + offset, 0.0, left + offset + 24.0, 8.0) for left in lefts]

    images = []
    for _ in range(d.integer(1, 3)):
        objects, found = (d.distinct(d.integer(2, 4), 20) for _ in range(2))
        images.append((in_a_row(objects, 0.0), in_a_row(found, 0.25)))
    return SCENES.scored(d, images)


@family(SCENES)
def tied_boxes(d: CaseDraw) -> Case:
    """Detections that share a score, or whose overlap is exactly a half or three quarters."""
    if d.integer(0, 1):
        case = SCENES.perfect(d.ordinary())
        tied = tuple(tuple((*entry[:-1], 0.5) for entry in image[:2]) for image in case.output)
        return replace(case, output=tied)
    widths = d.choices([2.0, 3.0, 4.0, 1.0], d.integer(2, 5))
    images = [([(0, 0.0, 0.0, 4.0, 4.0)], [(0, 0.0, 0.0, width, 4.0)]) for width in widths]
    return SCENES.scored(d, images)
