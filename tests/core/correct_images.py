"""Correct versions of the formulas for masks and boxes, in plain Python and in NumPy."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from statistics import fmean, quantiles

import numpy as np
from scipy import ndimage

# Classes of pixels


def pooled_mean_iou(y_true, y_pred, num_classes, ignore_index):
    pixels = Counter(zip(np.ravel(y_true).tolist(), np.ravel(y_pred).tolist(), strict=True))
    unions = Counter()
    for (true, pred), n in pixels.items():
        if true != ignore_index:
            for label in {true, pred}:
                unions[label] += n
    classes = [c for c in range(num_classes) if c != ignore_index and unions[c]]
    return fmean(pixels[c, c] / unions[c] for c in classes) if classes else 0.0


def mean_iou_by_image(y_true, y_pred, num_classes, ignore_index):
    """Leaves out an image whose pixels are all ignored."""
    true, pred = (np.reshape(y, (len(y), -1)).astype(np.int64) for y in (y_true, y_pred))
    kept = true != ignore_index
    sums, present = np.zeros((2, len(true)))
    for label in range(num_classes):
        if label != ignore_index:
            a, b = true == label, (pred == label) & kept
            union = (a | b).sum(axis=1)
            sums += (a & b).sum(axis=1) / np.maximum(union, 1)
            present += union > 0
    return np.mean(sums[present > 0] / present[present > 0]) if present.any() else np.nan


# Distances between boundaries, in plain Python


def boundary(mask):
    """The voxels that lack a face neighbour, in sorted order."""
    inside = set(map(tuple, np.argwhere(mask).tolist()))

    def neighbours(v):
        return ((*v[:i], v[i] + step, *v[i + 1 :]) for i in range(len(v)) for step in (-1, 1))

    return sorted(voxel for voxel in inside if not inside.issuperset(neighbours(voxel)))


def nearest(voxel, others, spacing):
    """Searches the sorted voxels both ways, until the first axis alone puts them too far."""
    best, start = math.inf, bisect_left(others, voxel)
    for way in (range(start, len(others)), range(start - 1, -1, -1)):
        for i in way:
            steps = [(a - b) * size for a, b, size in zip(voxel, others[i], spacing, strict=True)]
            if abs(steps[0]) >= best:
                break
            best = min(best, math.hypot(*steps))
    return best


def summary_of_distances(summary, y_true, y_pred, spacing):
    longest_first = np.argsort(np.shape(y_true))[::-1].tolist()
    a, b = (boundary(np.transpose(mask, longest_first)) for mask in (y_true, y_pred))
    if not a or not b:
        return math.inf if a or b else math.nan
    spacing = [float(spacing[axis]) for axis in longest_first]
    return summary([nearest(v, b, spacing) for v in a], [nearest(v, a, spacing) for v in b])


def hausdorff_by_voxels(y_true, y_pred, spacing):
    return summary_of_distances(lambda there, back: max(there + back), y_true, y_pred, spacing)


def larger_directed_percentile(y_true, y_pred, spacing):
    def percentile(values):
        return quantiles(values, n=20, method="inclusive")[-1] if len(values) > 1 else values[0]

    return summary_of_distances(lambda *ways: max(map(percentile, ways)), y_true, y_pred, spacing)


def pooled_surface_distance(y_true, y_pred, spacing):
    return summary_of_distances(lambda there, back: fmean(there + back), y_true, y_pred, spacing)


# Distances between boundaries, in SciPy


def directed_distances(y_true, y_pred, spacing, full_neighbourhood=False):
    masks = [np.asarray(mask) != 0 for mask in (y_true, y_pred)]
    if not all(mask.any() for mask in masks):
        raise ValueError("a mask is empty")
    rank = masks[0].ndim
    neighbours = ndimage.generate_binary_structure(rank, rank if full_neighbourhood else 1)
    a, b = (mask & ~ndimage.binary_erosion(mask, neighbours) for mask in masks)
    spacing = np.asarray(spacing, float)
    unit = spacing.max()  # Keeps the squares in range.
    return [
        unit * ndimage.distance_transform_edt(~target, sampling=spacing / unit)[source]
        for source, target in ((a, b), (b, a))
    ]


def hausdorff_with_full_neighbourhoods(y_true, y_pred, spacing):
    ways = directed_distances(y_true, y_pred, spacing, full_neighbourhood=True)
    return np.concatenate(ways).max()


def pooled_percentile(y_true, y_pred, spacing):
    return np.percentile(np.concatenate(directed_distances(y_true, y_pred, spacing)), 95)


def mean_of_directed_means(y_true, y_pred, spacing):
    there, back = directed_distances(y_true, y_pred, spacing)
    return (there.mean() + back.mean()) / 2


# Boxes, in plain Python


@lru_cache(maxsize=4096)
def iou_of_two(a, b):
    def area(x0, y0, x1, y1):
        return max(Fraction(x1) - Fraction(x0), 0) * max(Fraction(y1) - Fraction(y0), 0)

    shared = area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return float(shared / (area(*a) + area(*b) - shared)) if shared else 0.0


def box_iou_by_pairs(a, b):
    a, b = (list(map(tuple, np.asarray(boxes).tolist())) for boxes in (a, b))
    rows = {box: [iou_of_two(box, other) for other in b] for box in set(a)}
    return np.reshape([rows[box] for box in a], (len(a), len(b)))


def ap_at_all_points(truth, found, iou):
    """Tied scores go by image and then row, and a tied IoU to the last object."""
    free, objects, hits = defaultdict(list), Counter(), defaultdict(list)
    for image, label, *box in np.asarray(truth).tolist():
        free[image, label].append(tuple(box))
        objects[label] += 1
    ranked = sorted(np.asarray(found).tolist(), key=lambda row: (-row[6], row[0]))
    for image, label, *box, _ in ranked:
        candidates = free[image, label]
        overlaps = [(iou_of_two(tuple(box), other), i) for i, other in enumerate(candidates)]
        overlap, best = max(overlaps, default=(-math.inf, None))
        hit = overlap >= float(iou)
        hits[label].append(hit)
        if hit:
            del candidates[best]

    def area(label):
        precisions = [right / rank for rank, right in enumerate(accumulate(hits[label]), start=1)]
        envelope = zip(accumulate(reversed(precisions), max), reversed(hits[label]), strict=True)
        return math.fsum(precision for precision, hit in envelope if hit) / objects[label]

    return fmean(map(area, objects)) if objects else math.nan


# Boxes, in NumPy


def broadcast_iou(a, b):
    sides_a, sides_b = a[..., 2:] - a[..., :2], b[..., 2:] - b[..., :2]
    common = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    # Scaling by a power of two is exact, and keeps the areas in range.
    _, powers = np.frexp(np.maximum(sides_a, sides_b))
    area_a, area_b, shared = (
        np.ldexp(sides.clip(min=0), -powers).prod(axis=-1) for sides in (sides_a, sides_b, common)
    )
    return np.divide(shared, area_a + area_b - shared, out=np.zeros_like(shared), where=shared > 0)


def box_iou_in_numpy(a, b):
    return broadcast_iou(np.asarray(a, float)[:, None], np.asarray(b, float)[None])


def matched(truth, found, iou):
    """Which of the ranked boxes hit, and which are among the first 100 of their image and class."""
    places = np.concatenate([truth[:, :2], found[:, :2]])
    _, keys = np.unique(places[:, 0] + 1j * places[:, 1], return_inverse=True)
    true_keys, found_keys = np.split(keys, [len(truth)])
    order = np.argsort(found_keys, kind="stable")
    kept = np.empty(len(found), bool)
    kept[order] = np.arange(len(found)) - found_keys[order].searchsorted(found_keys[order]) < 100

    # Every pair of a box and an object with the same image and class.
    order = np.argsort(true_keys)
    starts, stops = (true_keys[order].searchsorted(found_keys, side) for side in ("left", "right"))
    sizes = (stops - starts) * kept
    boxes = np.repeat(np.arange(len(found)), sizes)
    objects = order[starts[boxes] + np.arange(len(boxes)) - boxes.searchsorted(boxes)]
    overlaps = broadcast_iou(found[boxes, 2:6], truth[objects, 2:6])

    hits, taken = np.zeros(len(found), bool), np.zeros(len(truth), bool)
    pairs = np.lexsort((-objects, -overlaps, boxes))
    for pair in pairs[overlaps[pairs] >= iou]:
        if not hits[boxes[pair]] and not taken[objects[pair]]:
            hits[boxes[pair]] = taken[objects[pair]] = True
    return hits, kept


def ap_at_101_points(truth, found, iou):
    """COCO's rules, with recall compared to the grid in whole numbers."""
    truth, found = np.asarray(truth, float), np.asarray(found, float)
    if not len(truth):
        return -1.0
    found = found[np.lexsort((found[:, 0], -found[:, 6]))]
    hits, kept = matched(truth, found, iou)
    areas = []
    for label, objects in zip(*np.unique(truth[:, 1], return_counts=True), strict=True):
        right = np.cumsum(hits[kept & (found[:, 1] == label)])
        precisions = np.append(right / np.arange(1, len(right) + 1), 0)
        envelope = np.maximum.accumulate(precisions[::-1])[::-1]
        areas.append(envelope[np.searchsorted(100 * right, objects * np.arange(101))].mean())
    return np.mean(areas)


VERSIONS = {
    "mean-iou": (pooled_mean_iou, mean_iou_by_image),
    "hausdorff": (hausdorff_by_voxels, hausdorff_with_full_neighbourhoods),
    "hausdorff-95": (larger_directed_percentile, pooled_percentile),
    "surface-distance": (pooled_surface_distance, mean_of_directed_means),
    "box-iou": (box_iou_by_pairs, box_iou_in_numpy),
    "detection-ap": (ap_at_all_points, ap_at_101_points),
}
