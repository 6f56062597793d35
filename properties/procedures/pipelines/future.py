"""The law that a forecast depends neither on its own label nor on anything later."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.law import Evidence, Undecided, law
from enew.properties.procedures.pipelines.predictions import OutOfFold
from enew.properties.procedures.pipelines.probing import (
    Leak,
    ProbedPipeline,
    largest_move,
    moved_prediction,
)
from enew.properties.procedures.pipelines.study import (
    Study,
    codes_of,
    columns_of,
    disturbed,
    gaps_in,
    with_columns,
)


@law()
def no_future(pipeline: ProbedPipeline) -> Evidence:
    """A prediction depends neither on its own label nor on any later row.

    Other labels from a row on, and other features after it, leave predictions up to it alone.
    """
    pipeline.require_comparable()
    studies, total = pipeline.studies(), 0
    for study in studies:
        cuts = int((20 if study is studies[-1] else 6) * pipeline.case["scale"])
        found = look_ahead(pipeline, study, cuts, ("labels", "features"))
        if found is not None:
            raise future_leak(found)
        total += cuts
    look_past_gaps(pipeline, studies[0])
    pipeline.require_learning(studies[-1])
    origins = ", and ".join(study.origin for study in studies)
    summary = f"No prediction moved when the future was changed, at {total} moments in {origins}."
    return Evidence(summary=summary)


class TimeCut:
    """The moment of one row, and the data with another future. ``watched`` rows must not move."""

    def __init__(self, pipeline: ProbedPipeline, study: Study, row: int, turn: int) -> None:
        self.pipeline, self.study, self.row = pipeline, study, row
        rng, moment = pipeline.rng(100 + turn), study.time[row]
        self.base = pipeline.predictions(study)
        self.later = np.flatnonzero(study.time > moment)
        # Rows of the same moment have no known order, so they are neither changed nor watched.
        self.watched = np.append(np.flatnonzero(study.time < moment), row)
        self.X = disturbed(study.X, self.later, rng, turn % 3 == 2, clocks(study))
        self.y = study.y.copy()
        self.y[self.later] = rng.choice(study.y, len(self.later))
        self.y[row] = rng.choice(study.y[study.y != study.y[row]])
        if study.has_classes():  # a class that vanished would change every model
            self.y = np.where(np.isin(study.y, self.y), self.y, study.y)

    def changed(self, what: Sequence[str]) -> Study:
        return self.study.but(
            X=self.X if "features" in what else self.study.X,
            y=self.y if "labels" in what else self.study.y,
        )

    def moved_rows(self, changed: Study) -> Any:
        """None if the function raised, or made other folds."""
        after = self.pipeline.in_same_folds(changed, self.base)
        return None if after is None else self.watched[self.base.moves_to(after)[self.watched] > 0]


def clocks(study: Study) -> list[int]:
    """The columns that are the time under another name. A pipeline may sort or split by them."""
    in_time = np.argsort(study.time, kind="stable")
    ticks, found = np.diff(codes_of(study.time)[in_time]), []
    for place, column in enumerate(columns_of(study.X)):
        if not gaps_in(column).any():
            values = np.asarray(column)
            ranks = codes_of(values.astype(str) if values.dtype.kind == "O" else values)
            steps = np.diff(ranks[in_time])
            found += [place] if (steps >= 0).all() and not steps[ticks == 0].any() else []
    return found


def cut_rows(study: Study, base: OutOfFold, count: int, rng: np.random.RandomState) -> Array:
    """A row in the middle, each fold's first row, and then rows anywhere in the folds."""
    tested = np.flatnonzero(base.fold >= 0)
    in_time = tested[np.argsort(study.time[tested], kind="stable")]
    firsts = in_time[np.sort(np.unique(base.fold[in_time], return_index=True)[1])]
    chosen = [
        in_time[len(in_time) // 2 :][:1],
        firsts[:1],
        rng.permutation(firsts[1:])[: count // 4],
        np.resize(rng.permutation(tested), count),
    ]
    return np.concatenate(chosen)[:count]


def look_ahead(pipeline: ProbedPipeline, study: Study, count: int, what: Sequence[str]) -> Any:
    """The first cut that moves a prediction, with what was changed. None if there is none."""
    compared = 0
    rows = cut_rows(study, pipeline.predictions(study), count, pipeline.rng(2))
    for turn, row in enumerate(rows):
        cut = TimeCut(pipeline, study, row, turn)
        changed = cut.changed(what)
        moved = cut.moved_rows(changed)
        compared += moved is not None
        if moved is None and len(what) > 1 and turn < 6:  # stratified folds move with the labels
            changed = cut.changed(("features",))
            moved = cut.moved_rows(changed)
        if moved is not None and len(moved):
            return cut, changed
    if compared < count / 2:
        raise Undecided(
            "When enew changed the later rows, the function mostly raised or made other folds, so"
            " its predictions could not be compared. Make the folds depend on time alone."
        )
    return None


def look_past_gaps(pipeline: ProbedPipeline, study: Study) -> None:
    """A gap that is filled from the next row shows only if the future starts right there."""
    columns = columns_of(study.X)
    gappy = [column for column in columns if gaps_in(column).any()]
    if not gappy:
        return
    rows = pipeline.rng(8).choice(np.flatnonzero(pipeline.predictions(study).fold >= 0), 3)
    for column in gappy:
        column[rows] = column[np.argmax(gaps_in(column))]
    study = study.but(X=with_columns(study.X, columns), origin=f"{study.origin}, with more gaps")
    for turn, row in enumerate(rows if pipeline.attempt(study) else []):
        cut = TimeCut(pipeline, study, row, turn)
        changed = cut.changed(("features",))
        moved = cut.moved_rows(changed)
        if moved is not None and len(moved):
            raise future_leak((cut, changed))


def future_leak(found: tuple[TimeCut, Study]) -> Leak:
    """Narrows the change to labels or features, where either is enough."""
    cut, changed = found
    study, pipeline = cut.study, cut.pipeline
    pipeline.confirm(study, changed)
    name = f"row {study.numbers[cut.row]}"
    own = study.but(y=np.where(np.arange(len(cut.y)) == cut.row, cut.y, study.y))
    change, diagnosis = f"the labels from {name} on, and the features after it", ""
    for narrower, described, cause in (
        (
            own,
            f"the label of {name}",
            "A label reaches a prediction of its own or an earlier time. Look for a split that"
            " trains on later rows, a window over y that is centred or not shifted, and a step"
            " that is fitted to all of y.",
        ),
        (
            cut.changed(("labels",)),
            f"the labels from {name} on",
            "Later labels are enough to move it. Look for a split that trains on later rows, and"
            " for a step or a choice of model that uses the labels of the test period.",
        ),
        (
            cut.changed(("features",)),
            f"the features of the rows later than {name}",
            "Later features are enough to move it. Look for a centred window, gaps filled from"
            " later rows, scaling fitted to all rows, and a split that trains on later rows.",
        ),
    ):
        moved = cut.moved_rows(narrower)
        if moved is not None and len(moved):
            changed, change, diagnosis = narrower, described, cause
            break
    if are_interleaved(study, cut.base):
        diagnosis = (
            "The test folds are interleaved in time, as a shuffled split makes them. Test each"
            " period with a model trained on earlier ones, then check again for other leaks."
        )
    pair = cut.base, pipeline.predictions(changed)
    row = largest_move(pair[0].moves_to(pair[1]), cut.watched)
    claim = "This pipeline leaks: a prediction depends on what was not yet known at its time."
    leak = moved_prediction("uses-the-future", claim, change, row, (study, changed), pair)
    return leak.explained(diagnosis)


def are_interleaved(study: Study, base: OutOfFold) -> bool:
    in_time = base.fold[np.lexsort((base.fold, study.time))]
    in_time = in_time[in_time >= 0]
    return bool(np.count_nonzero(np.diff(in_time)) > max(2 * base.folds, len(in_time) / 4))
