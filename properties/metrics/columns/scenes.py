"""Images, each with its true objects and with what a detector found in it.

A row of a case is an image, so that images are what is repeated, dropped and fed in batches. An
object is its class and its box, and a detection has a score too. A subject gets one line for each.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.estimators.spec.domain import Input
from enew.properties.metrics.case import Case, Values, mapped
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span
from enew.properties.metrics.columns.boxes import BOX
from enew.properties.metrics.columns.layouts import NUMBERED

Image = tuple[list[Values], list[Values]]
"""Its objects, and its detections without their scores."""
_COLUMNS = {"objects": 6, "detections": 7}
_BOX = slice(1, 5)
_MOST_OBJECTS = 3
_MANY_BOXES = 50
_FEW_IMAGES = 8


class Scenes(ColumnType):
    name = "scenes"
    base = BOX
    dtypes = ("float64", "float64")
    outputs = ()
    draws = (8, 2)
    distinct_rows = 12
    large_sizes = (5_000,)
    has_inner_sums = True
    layout = NUMBERED
    different_rows = Span("{} different images", 41, 101, 301)
    widths = Span("{} boxes in an image", 1, 130, 301)

    def array(self, each: Input, values: Values) -> Array:
        lines = [(image, *entry) for image, entries in enumerate(values) for entry in entries]
        return np.array(lines, float).reshape(-1, _COLUMNS[each.kind])

    def read(self, arrays: Mapping[str, Array]) -> dict[str, Values]:
        for array, columns in zip(arrays.values(), _COLUMNS.values(), strict=True):
            if array.size and array.shape[1:] != (columns,):
                raise ValueError("a row is image, class, x0, y0, x1, y1, and in found a score")
        images = sorted({line[0] for array in arrays.values() for line in array.tolist()}) or [0]

        def in_image(image: float, array: Array) -> Values:
            lines = (line for line in array.tolist() if line[0] == image)
            return tuple((int(line[1]), *line[2:]) for line in lines)

        return {n: tuple(in_image(image, a) for image in images) for n, a in arrays.items()}

    # Drawing

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        return self.lifted(d, CaseDraw.ordinary, n)

    def lifted(self, d: CaseDraw, family: Callable[[CaseDraw], Case], n: int | None = None) -> Case:
        """Each image has an object and a detection. Some objects are missed or mislabelled."""
        classes, images = d.integer(1, 3), []
        for number in range(n or replace(d, most_rows=min(d.most_rows, 6)).size()):
            count = d.width or d.integer(1, _MOST_OBJECTS)
            boxes = family(replace(d, type=BOX, least_rows=count, most_rows=count))
            labels = [number % classes, *d.integers(0, classes - 1, count - 1)]
            objects = [(label, *box) for label, box in zip(labels, boxes.truth, strict=False)]
            found = []
            for place, (label, box) in enumerate(zip(labels, boxes.output, strict=False)):
                fate = d.choice(["found", "found", "found", "mislabelled", "missed"])
                if fate != "missed" or not place:
                    found.append((label if fate == "found" else (label + 1) % classes, *box))
            images.append((objects, found))
        return self.scored(d, images)

    def scored(self, d: CaseDraw, images: Sequence[Image]) -> Case:
        """Every detection gets a score of its own."""
        count = sum(len(found) for _, found in images)
        span = max(99, 2 * count)
        scores = (k / 10 ** len(str(span)) for k in d.distinct(count, span))
        truth = tuple(tuple(objects) for objects, _ in images)
        output = tuple(tuple((*entry, next(scores)) for entry in found) for _, found in images)
        return Case(truth, output)

    def images(self, case: Case) -> list[Image]:
        pairs = zip(case.truth, case.output, strict=True)
        return [(list(objects), [entry[:-1] for entry in found]) for objects, found in pairs]

    def of_width(self, d: CaseDraw, width: int, room: int) -> Case:
        """One image, in which each object of one class has a detection, near it or not."""
        boxes = BOX.ordinary(d, width)
        objects, found = ([(0, *box) for box in column] for column in (boxes.truth, boxes.output))
        return self.scored(d, [(objects, found)])

    def tables(self) -> Iterator[Case]:
        """One image with up to two objects, and up to two detections."""
        here, there = (0.0, 0.0, 2.0, 2.0), (4.0, 4.0, 6.0, 6.0)
        entries = [(0, *here), (0, *there), (1, *there)]
        some = [(), *((entry,) for entry in entries), *product(entries[:2], entries)]
        for objects, found in sorted(product(some, repeat=2), key=lambda p: len(p[0] + p[1])):
            scored = tuple(
                (*entry, score) for entry, score in zip(found, (0.75, 0.5), strict=False)
            )
            yield Case((objects,), (scored,))

    # Changing

    def perfect(self, case: Case) -> Case:
        count = sum(map(len, case.truth))
        scores = (place / (count + 1) for place in range(1, count + 1))
        output = tuple(tuple((*entry, next(scores)) for entry in image) for image in case.truth)
        return replace(case, output=output)

    def with_values(self, case: Case, change: Callable[[float], float]) -> Case:
        """Only the boxes have a unit."""
        return _by_entry(case, lambda e: (e[0], *mapped(change, e[_BOX]), *e[_BOX.stop :]))

    def relabelled(self, case: Case) -> tuple[Case, Case]:
        return case, _by_entry(case, lambda entry: (9 - entry[0], *entry[1:]))

    def decoy(self, case: Case) -> str:
        return "{0} + [0, 0, 9, 9, 9, 9]"

    # Describing and simplifying

    def width_of(self, case: Case) -> int:
        return max(map(len, case.output))

    def hazards(self, case: Case) -> dict[str, bool]:
        objects, found = ([e for image in c for e in image] for c in (case.truth, case.output))
        boxes = tuple(entry[_BOX] for entry in objects + found)
        of_the_boxes = BOX.hazards(Case(boxes, boxes)) if boxes else {}
        return of_the_boxes | {
            "many-boxes": self.width_of(case) > _MANY_BOXES,
            "no-detection": not all(case.output),
            "no-object": not all(case.truth),
            "absent-class": len({frozenset(e[0] for e in c) for c in (objects, found) if c}) > 1,
            "ties": len({entry[-1] for entry in found}) < len(found),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        yield _by_entry(case, lambda entry: (0, *entry[1:]))
        for name in ("output", "truth"):
            images = getattr(case, name)
            for at, image in enumerate(images[:_FEW_IMAGES]):
                half = len(image) // 2
                without_one = (image[:gone] + image[gone + 1 :] for gone in range(len(image)))
                for fewer in (image[:half], image[half:], *without_one):
                    changed = (*images[:at], fewer, *images[at + 1 :])
                    yield case.but(**{name: changed})
        least = min((min(e[_BOX]) for image in case.truth + case.output for e in image), default=0)
        yield self.with_values(case, lambda value: value - least)
        yield self.with_values(case, lambda value: float(round(value)))
        scores = sorted({entry[-1] for image in case.output for entry in image})
        plain = {
            score: (rank + 1) / 10 ** len(str(len(scores))) for rank, score in enumerate(scores)
        }
        output = tuple(tuple((*e[:-1], plain[e[-1]]) for e in image) for image in case.output)
        yield replace(case, output=output)


def _by_entry(case: Case, change: Callable[[Values], Values]) -> Case:
    truth, output = (
        tuple(tuple(map(change, image)) for image in column) for column in (case.truth, case.output)
    )
    return replace(case, truth=truth, output=output)


SCENES = Scenes()
