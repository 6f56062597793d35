"""The best that can be done without looking at a row."""

from dataclasses import replace

import numpy as np

from enew.audit.predictions import Predictions
from enew.reports.words import number


def trivial(data: Predictions) -> tuple[Predictions, str]:
    """Such predictions, and a sentence that says what they are."""
    says = []
    if rows := data.labels:
        commonest = np.bincount(rows.truth, rows.weight).argmax()
        data = replace(data, labels=rows.changed(output=np.full_like(rows.truth, commonest)))
        says.append(f"the commonest class, {data.classes[commonest]}")
    for kind, what in (("scores", "the prevalence as its score"), ("targets", "the mean")):
        if rows := getattr(data, kind):
            mean = np.average(rows.truth, weights=rows.weight)
            data = replace(data, **{kind: rows.changed(output=np.full(len(rows.truth), mean))})
            says.append(f"{what}, {number(mean, 4)}")
    if rows := data.class_scores:
        totals = np.bincount(rows.truth, rows.weight, len(data.classes))
        shares = np.broadcast_to(totals / totals.sum(), rows.output.shape)
        data = replace(data, class_scores=rows.changed(output=shares))
        says.append("the classes' shares as their scores")
    if rows := data.queries:
        tied = np.where(np.isfinite(rows.output), 0.0, -np.inf)
        data = replace(data, queries=rows.changed(output=tied))
        says.append("all items the same score, which ranks them at random")
    return data, f"The trivial predictor always gives {', and '.join(says)}."
