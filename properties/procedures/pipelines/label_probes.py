"""Probes of one study that change a test fold's labels, and the evidence that they add up to."""

from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.procedures.pipelines.predictions import OutOfFold
from enew.properties.procedures.pipelines.probing import ProbedPipeline
from enew.properties.procedures.pipelines.relabelling import (
    RedrawnLabels,
    ShuffledFeatures,
    ShuffledLabels,
    SwappedCloseValues,
    SwappedGroups,
    SwappedNeighbours,
)
from enew.properties.procedures.pipelines.study import Study, codes_of

STYLES = ("against", "for", "random")
"""Labels that contradict the predictions, or bear them out, can topple a choice of model."""
STANDARD_ERRORS = 4
CHANCE_OF_CONTRAST = 1e-3


class LabelProbe:
    """One relabelling of one fold, with the predictions before and after it."""

    def __init__(self, way: Any, source: Array, changed: Study, pair: tuple[Any, Any]) -> None:
        self.way, self.source, self.changed, self.pair = way, source, changed, pair
        self.relabelled = way.study.y[source] != way.study.y
        self.all_moves = pair[0].moves_to(pair[1])
        self.moves = np.where(way.in_fold, self.all_moves, 0.0)
        self.has_moved = bool(self.moves.any())

    def pull(self, rng: np.random.RandomState) -> float:
        """How far the predictions moved towards the new labels, in standard errors.

        The yardstick is the other relabellings that might have been drawn in its place.
        """
        rows, label = np.flatnonzero(self.moves), codes_of(self.way.study.y)
        shift = np.nan_to_num(self.pair[1].values[rows] - self.pair[0].values[rows])
        drawn = np.array([self.source[rows]] + [self.way.draw(rng)[rows] for _ in range(200)])
        if shift.shape[1] == label.max() + 1:  # a column for each class
            agreement = shift[np.arange(len(rows)), label[drawn]].sum(axis=1)
        else:
            agreement = label[drawn] @ shift.mean(axis=1)
        spread = agreement.std()
        return float((agreement[0] - agreement.mean()) / spread) if spread > 0 else 0.0


def ways_to_relabel(study: Study, takes: list[str]) -> list[Any]:
    """The most direct first."""
    ways: list[Any] = [ShuffledLabels]
    if "groups" in takes:
        ways.append(SwappedGroups)
    if len(np.unique(study.y)) <= len(study.y) / 4:
        ways.append(SwappedNeighbours)
    return [*ways, ShuffledFeatures]


class LabelProbes:
    """``ways`` is shared between studies. One that moves the folds goes to its end."""

    def __init__(self, pipeline: ProbedPipeline, study: Study, ways: list[Any], rng: Any) -> None:
        self.pipeline, self.study, self.ways, self.rng = pipeline, study, ways, rng
        self.base: OutOfFold = pipeline.predictions(study)
        self.done: list[LabelProbe] = []
        self.wasted = 0
        """Calls that raised, or whose folds had moved."""
        self._prepared: dict[tuple[Any, int], Any] = {}
        self._pulls: list[float] = []
        self._controls: list[bool] = []

    def moved(self) -> list[LabelProbe]:
        return [probe for probe in self.done if probe.has_moved]

    def probe(self, fold: int, style: str = "") -> Any:
        """Relabel the fold in the first way that works. None if none does.

        Each fold goes through the STYLES in turn. The style "slight" changes only two labels.
        """
        style = style or STYLES[sum(probe.way.fold == fold for probe in self.done) % len(STYLES)]
        for kind in list(self.ways):
            wasted = self.wasted
            found = self._relabel(kind, fold, style)
            if found is None and kind is ShuffledLabels and self.wasted == wasted:
                found = self._relabel(RedrawnLabels, fold)  # the fold has only one label
            if found is not None:
                return found
            if self.wasted > wasted:
                self.ways.append(self.ways.pop(self.ways.index(kind)))
        return None

    def change_the_mix(self) -> None:
        """Only in the first fold: other counts of labels use up other random numbers."""
        if self.ways[0] is ShuffledLabels:
            self._relabel(RedrawnLabels, 0)

    def _relabel(self, kind: Any, fold: int, style: str = "random") -> Any:
        if (kind, fold) not in self._prepared:
            self._prepared[kind, fold] = kind(self.study, self.base.fold, fold, self.rng)
        way = self._prepared[kind, fold]
        source, style = self._new_labels(way, style)
        if source is None:
            return None
        found = self._compare(way, source)
        if found is None:
            self.wasted += 1
            return None
        self.done.append(found)
        if way.changes_only_labels and found.has_moved and style == "random":
            self._pulls.append(found.pull(self.rng))
        elif not way.changes_only_labels and self.moved():
            self._rule_out_order(way)
        return found

    def _new_labels(self, way: Any, style: str) -> tuple[Any, str]:
        """A source that changes some label and, if there is one, has not been tried."""
        y, repeat = way.study.y, None
        tried = [y[probe.source] for probe in self.done if probe.way is way]
        for each in [style] * 20 + ["random"] * 100:
            source = self._draw(way, each)
            if (y[source] != y).any():
                if not any((y[source] == labels).all() for labels in tried):
                    return source, each
                repeat = source
        return repeat, "repeat"

    def _draw(self, way: Any, style: str) -> Any:
        if style in ("for", "against"):
            keys = np.nan_to_num(self.base.values[way.order, -1])
            return way.ranked_by(keys if style == "for" else -keys, self.rng)
        source = way.draw(self.rng)
        if style == "slight" and not isinstance(way, SwappedGroups):
            row = self.rng.choice(np.flatnonzero(way.in_fold))
            pair, source = [row, source[row]], np.arange(len(source))
            source[pair] = pair[::-1]
        return source

    def _compare(self, way: Any, source: Array) -> Any:
        before = self.pipeline.in_same_folds(way.study, self.base.reordered(way.order))
        changed = way.changed(source)
        after = None if before is None else self.pipeline.in_same_folds(changed, before)
        if after is None:
            return None
        return LabelProbe(way, source, changed, (before, way.aligned(after, source)))

    def _rule_out_order(self, way: Any) -> None:
        if not self.study.has_classes():
            self._relabel(SwappedCloseValues, way.fold)
        elif not any(self._controls):
            control = self._compare(way, way.control(self.rng))
            self._controls.append(control is None or control.has_moved)

    def moves_towards_labels(self) -> bool:
        return bool(sum(self._pulls) > STANDARD_ERRORS * np.sqrt(len(self._pulls)))

    def evidence(self) -> Any:
        """A probe that shows a leak, or None.

        A later fold can also move because an earlier one, trained on its rows, used up other
        random numbers. So there the predictions must move towards the labels.
        """
        direct = [probe for probe in self.moved() if probe.way.changes_only_labels]
        first = [p for p in direct if p.way.fold == 0 and not p.way.in_fold.all()]
        if first:
            return first[0]
        if self.moves_towards_labels():
            return direct[0]
        shuffles = [probe for probe in self.done if not probe.way.changes_only_labels]
        moved = [probe for probe in shuffles if probe.has_moved]
        if not moved or any(self._controls):
            return None
        # Fisher's exact test: were order the cause, controls would move as often as probes.
        places = len(shuffles) - np.arange(len(moved))
        chance = np.prod(places / (places + len(self._controls)))
        return moved[0] if chance < CHANCE_OF_CONTRAST else None
