"""Reads what a tool's learner recorded of each fit, which gives the tool an exact oracle.

The worker adds the record to the answer. Rows are known by their first feature, which is distinct.
"""

from typing import Any

import numpy as np

from enew.properties.procedures.broken import UNEXPLAINED, Array, Broken

NO_RECORD = "Not tested: its fits could not be recorded, as when they run in another process."


def answer_alone(answer: Any) -> Any:
    return answer["answer"] if isinstance(answer, dict) and "fits" in answer else answer


def read_fits(answer: Any, x: Array, y: Array) -> list[tuple[Array, Array]]:
    """For each fit, the rows of x that it was trained on, and its predictions."""
    row_of = {value: row for row, value in enumerate(x.tolist())}
    fits = []
    for inputs, labels, predictions in answer["fits"] if answer_alone(answer) is not answer else []:
        rows = np.array([row_of.get(value, -1) for value in np.ravel(inputs).tolist()], dtype=int)
        if (rows < 0).any() or not np.array_equal(y[rows], labels):
            what = "inputs that are no training rows" if (rows < 0).any() else "other rows' labels"
            summary = f"The learner is trained on {what}."
            broken = Broken("wrong-training-set", summary, what, "training rows with their labels")
            raise broken.explained(UNEXPLAINED)
        fits.append((rows, np.asarray(predictions)))
    return fits
