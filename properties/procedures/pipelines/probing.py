"""Calling an out-of-fold pipeline on data and on changed copies, and what can come of that."""

import weakref
from collections.abc import MutableMapping, Sequence

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.law import Broken, Evidence, NotHeld, Undecided
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.null_data import simulated_study
from enew.properties.procedures.pipelines.predictions import OutOfFold, read_predictions
from enew.properties.procedures.pipelines.study import Study

CONFIRMATIONS = 3


class Leak(Broken):
    """A fault that shows on one study or, with ``changed``, between it and a changed copy."""

    study: Study
    changed: Study | None = None
    row = 0
    """The one whose prediction moved."""
    source: Array | None = None
    """Where the change moved rows of X: for each row, its new place."""


class ProbedPipeline:
    """``given`` is the user's study. Without one, ``case`` says what to simulate."""

    def __init__(self, f: PipelineCalls, given: Study | None, case: Inputs) -> None:
        self.f, self.given, self.case = f, given, case
        self.leaks_labels = False
        self._obstacle: NotHeld | None = None
        self._is_comparable = False
        self.words = [] if given is None else [str(label) for label in np.unique(given.y)]
        # Weak, since each changed study may hold its own copy of a large table.
        self._answers: MutableMapping[Study, OutOfFold] = weakref.WeakKeyDictionary()
        self._studies: list[Study] = []

    def rng(self, purpose: int) -> np.random.RandomState:
        return np.random.RandomState([self.case["stream"], purpose])

    def call(self, study: Study, offset: int = 0) -> OutOfFold:
        """``offset`` is added to the seed."""
        answer = self.f(*study.arguments(self.case["takes"], self.case["seed"] + offset))
        return read_predictions(answer, len(study.y), self.words)

    def predictions(self, study: Study) -> OutOfFold:
        if study not in self._answers:
            self._answers[study] = self.call(study)
        return self._answers[study]

    def attempt(self, study: Study) -> OutOfFold | None:
        """The predictions, or None. A pipeline may well refuse data that enew has changed."""
        try:
            return self.predictions(study)
        except Broken:
            return None

    def in_same_folds(self, study: Study, before: OutOfFold) -> OutOfFold | None:
        """The predictions, or None unless the folds are as before. Only then do they compare."""
        after = self.attempt(study)
        return after if after is not None and after.has_the_folds_of(before) else None

    def studies(self) -> list[Study]:
        """The user's, or else the richest and the plainest simulated data that it takes."""
        if self.given is not None:
            self.predictions(self.given)
            return [self.given]
        if not self._studies:
            targets: Sequence[str] = ("two classes", "three classes", "quantity")
            plain = self._first_accepted(("independent",), targets)
            kinds = ("table with gaps", "table", "gaps and codes", "codes")
            rich = self._first_accepted(kinds, list(plain) or targets)
            self._studies = [*rich.values(), *plain.values()]
        if not self._studies:
            self.call(simulated_study(self.case, "independent", "two classes"))  # for its error
            raise Undecided("The function answers on some calls and raises on others.")
        return self._studies

    def _first_accepted(self, kinds: Sequence[str], targets: Sequence[str]) -> dict[str, Study]:
        """At most one study, by its target."""
        for target in targets:
            for kind in kinds:
                study = simulated_study(self.case, kind, target)
                if self.attempt(study) is not None:
                    return {target: study}
        return {}

    @property
    def own(self) -> Study:
        """The user's study, for a law that is only checked on one."""
        assert self.given is not None
        return self.given

    def require_comparable(self) -> None:
        """Two calls compare only if it repeats itself. That is tested once for all laws."""
        if not (self._is_comparable or self._obstacle):
            try:
                self.require_repeatable(self.studies()[-1])
                self._is_comparable = True
            except NotHeld as problem:
                self._obstacle = problem
        if self._obstacle:
            raise self._obstacle.with_traceback(None).having(Evidence())

    def require_repeatable(self, *studies: Study, times: int = 1) -> None:
        for study in studies * times:
            before = self.predictions(study)
            try:
                again = self.call(study)
            except Broken:
                raise Undecided(
                    "The function answers on some calls and raises on others."
                ) from None
            if not again.equals(before):
                what = "predictions" if again.has_the_folds_of(before) else "folds"
                raise Undecided(
                    f"The function is not repeatable: the same data and seed gave other {what}, so"
                    " a leak cannot be told from chance. Pass the seed to every splitter, sampler"
                    " and model, and build them inside the function."
                )

    def confirm(self, study: Study, changed: Study) -> None:
        """Two calls may agree by luck, so both sides of an accusation are called again."""
        self.require_repeatable(study, changed, times=CONFIRMATIONS)

    def require_learning(self, study: Study) -> None:
        """A function that does not use the labels it is given would pass untested."""
        before, distinct = self.predictions(study), np.unique(study.y)
        reversed_labels = distinct[::-1][np.searchsorted(distinct, study.y)]
        after = self.attempt(study.but(y=self.rng(0).permutation(reversed_labels)))
        if after is None or after.values.shape != before.values.shape:
            return
        if not before.moves_to(after).any():
            raise Undecided(
                "No prediction moved when all the labels were changed, so nothing was tested. The"
                " function must fit its models to the X and y that it is given."
            )


def moved_prediction(
    cause: str,
    claim: str,
    change: str,
    row: int,
    studies: tuple[Study, Study],
    pair: tuple[OutOfFold, OutOfFold],
) -> Leak:
    """``studies`` and ``pair`` hold the data and the predictions, before and after the change."""
    study = studies[0]
    digits = next((d for d in (4, 7, 10) if pair[0].shown(row, d) != pair[1].shown(row, d)), 17)
    before, after = pair[0].shown(row, digits), pair[1].shown(row, digits)
    if pair[0].words or pair[1].words:  # text from the user's file is never stored
        before, after = "one class", "another class"
    summary = (
        f"{claim} The prediction for row {study.numbers[row]} moved from {before} to {after}"
        f" when enew changed {change}."
    )
    shown = f"row {study.numbers[row]} of {study.origin}"
    leak = Leak(cause, summary, after, before, shown, "its prediction before the change")
    leak.study, leak.changed, leak.row = study, studies[1], row
    return leak


def largest_move(moves: Array, rows: Array) -> int:
    return int(rows[np.argmax(moves[rows])])
