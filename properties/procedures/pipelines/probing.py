"""Calling an out-of-fold pipeline on data and on changed copies, and what can come of that."""

import weakref
from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

import numpy as np

from enew.properties.procedures.broken import Array, Broken, Inputs
from enew.properties.procedures.pipelines.null_data import simulated_study
from enew.properties.procedures.pipelines.predictions import OutOfFold, read_predictions
from enew.properties.procedures.pipelines.study import Study

CONFIRMATIONS = 3


class Undecided(Exception):
    """The law applies, but the calls neither bear it out nor break it."""


class NotTried(Exception):
    """The law does not apply to this pipeline or these data."""


class Leak(Broken):
    """``shown`` says what was changed, and ``working`` what the expected value is."""

    def __init__(
        self, cause: str, summary: str, shown: str, got: Any, expected: Any, working: str = ""
    ) -> None:
        super().__init__(cause, summary, got, expected)
        self.shown, self.working = shown, working


class ProbedPipeline:
    """``given`` is the user's study. Without one, ``case`` says what to simulate."""

    def __init__(self, f: Callable[..., Any], given: Any, case: Inputs) -> None:
        self.f, self.given, self.case = f, given, case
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

    def attempt(self, study: Study) -> Any:
        """The predictions, or None. A pipeline may well refuse data that enew has changed."""
        try:
            return self.predictions(study)
        except Broken:
            return None

    def in_same_folds(self, study: Study, before: OutOfFold) -> Any:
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
    cause: str, claim: str, change: str, row: int, study: Study, pair: tuple[Any, Any]
) -> Leak:
    """``pair`` holds the predictions before and after the ``change`` to ``study``."""
    digits = next((d for d in (4, 7, 10) if pair[0].shown(row, d) != pair[1].shown(row, d)), 17)
    before, after = pair[0].shown(row, digits), pair[1].shown(row, digits)
    if pair[0].words or pair[1].words:  # text from the user's file is never stored
        before, after = "one class", "another class"
    summary = (
        f"{claim} The prediction for row {study.numbers[row]} moved from {before} to {after}"
        f" when enew changed {change}."
    )
    shown = f"row {study.numbers[row]} of {study.origin}"
    return Leak(cause, summary, shown, after, before, "its prediction before the change")


def largest_move(moves: Array, rows: Array) -> int:
    return int(rows[np.argmax(moves[rows])])
