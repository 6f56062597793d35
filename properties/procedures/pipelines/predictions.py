"""Reading what an out-of-fold pipeline returns, and telling whether a prediction has moved."""

from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.law import Broken
from enew.properties.procedures.answers import NoAnswer, parts


class OutOfFold:
    """``values`` has a row of numbers for each row. ``fold`` counts from 0, and is -1 if untested.

    Where the predictions were text, the numbers are places in ``words``.
    """

    def __init__(self, values: Array, fold: Array, words: list[str]) -> None:
        self.values, self.fold, self.words = values, fold, words
        self.folds = int(fold.max()) + 1

    def rows_of(self, fold: int) -> Array:
        return np.flatnonzero(self.fold == fold)

    def reordered(self, rows: Array) -> "OutOfFold":
        return OutOfFold(self.values[rows], self.fold[rows], self.words)

    def has_the_folds_of(self, other: "OutOfFold") -> bool:
        return self.values.shape == other.values.shape and bool((self.fold == other.fold).all())

    def equals(self, other: "OutOfFold") -> bool:
        return self.has_the_folds_of(other) and not self.moves_to(other).any()

    def moves_to(self, after: "OutOfFold") -> Array:
        """How far each tested row's prediction has moved. Rounding counts as 0."""
        both = np.stack([self.values, after.values])
        both = np.where(np.isfinite(both) & (self.fold >= 0)[:, None], both, 0.0)
        is_single_precision = (both.astype(np.float32) == both).all()
        rounding = (1e-5 if is_single_precision else 1e-9) * np.abs(both).max(axis=(0, 1))
        distance = np.abs(both[1] - both[0])
        return np.asarray(np.where(distance > rounding, distance, 0.0).max(axis=1))

    def shown(self, row: int, digits: int) -> Any:
        cells = [
            self.words[int(value)] if self.words else float(f"{value:.{digits}g}")
            for value in self.values[row]
        ]
        return cells[0] if len(cells) == 1 else cells


def unreadable(problem: str) -> NoAnswer:
    wanted = (
        "Return (prediction, fold), each with one entry for each row of X and in the order of X."
        " A row that is never tested has the prediction NaN and the fold -1."
    )
    return NoAnswer("malformed-answer", f"{problem} {wanted}", "", "(prediction, fold)")


def read_predictions(answer: Any, n: int, words: list[str]) -> OutOfFold:
    """``words`` gains any text that is new, so that all calls number their text alike."""
    if isinstance(answer, float):
        raise unreadable("The function returns one number. To check a score, see 'enew list'.")
    try:
        prediction, fold = parts(answer, ("prediction", "fold"))
    except Broken:
        raise unreadable("The function does not return a pair.") from None
    cells = np.array(prediction, dtype=object)
    for name, part in (("predictions", cells), ("folds", np.array(fold, dtype=object))):
        if part.ndim == 0 or len(part) != n or not part.size:
            found = len(part) if part.ndim else 1
            raise unreadable(f"The function returns {found} {name} for {n} rows.")
    has_text = any(isinstance(cell, str) for cell in cells.flat)
    if has_text:
        words.extend(sorted({cell for cell in cells.flat if isinstance(cell, str)} - set(words)))
        cells = np.array([words.index(c) if isinstance(c, str) else None for c in cells.flat])
    try:
        values, ids = cells.astype(float).reshape(n, -1), np.array(fold, dtype=float).reshape(n)
    except (TypeError, ValueError):
        problem = "A prediction must be a label, a number or a row of numbers, and a fold a number."
        raise unreadable(problem) from None
    tested = (np.nan_to_num(ids, nan=-1) >= 0) & np.isfinite(values).any(axis=1)
    if not tested.any():
        raise unreadable("No row has both a prediction and a fold.")
    if (ids[tested] != np.floor(ids[tested])).any():
        raise unreadable("The folds are not whole numbers.")
    numbered = np.full(n, -1)
    numbered[tested] = np.unique(ids[tested], return_inverse=True)[1]
    return OutOfFold(values, numbered, words if has_text else [])
