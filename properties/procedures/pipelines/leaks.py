"""The likely cause of an optimistic estimate, from the data on which it shows.

This is a hint, and carries none of the verdict's guarantee.
"""

from collections.abc import Callable, Sequence

import numpy as np

from enew.properties.procedures.pipelines.null_data import null_arguments
from enew.properties.procedures.pipelines.scores import ScenarioScores

PROBES = 8

RESAMPLING = (
    "It shows only when one class is rare. Likely cause: oversampling or other rebalancing"
    " before the split, which puts copies of test rows in training and changes the mix of classes"
    " that is scored. Resample inside each fold."
)
TRAINING_SCORE = (
    "It recognises every row that it is scored on. Likely cause: scoring on the training data,"
    " or on copies of it. Score on rows that were held out."
)
COPIES = (
    "It recognises many of the rows that it is scored on. Likely cause: augmenting or"
    " duplicating rows before the split, or scoring on the training data. Split first."
)
SELECTION = (
    "It gains a lot from noise features without recognising single rows. Likely cause: feature"
    " selection, or another step that sees the labels, before the split. Fit it inside each fold."
)
SEARCH = (
    "The gain is small, and it does not recognise single rows. Likely cause: reporting the best"
    " score of a search over models, thresholds or features. Nest the search inside the split."
)


def likely_cause(
    records: Sequence[ScenarioScores], score: Callable[[Sequence[object]], float]
) -> str:
    wide, narrow, imbalanced = records
    gains = [_mean_score(score, t, t.case["kind"], 3 * PROBES) - t.chance for t in (wide, narrow)]
    if imbalanced.verdict == "fail" and max(gains) < max(
        0.04, (imbalanced.reported - imbalanced.chance) / 3
    ):
        return RESAMPLING
    # With a marker for each row and nothing else, only a row seen in training can be told.
    recognised = _mean_score(score, wide, "row markers", PROBES)
    if recognised > 0.6:
        return TRAINING_SCORE if recognised == 1 else COPIES
    return SELECTION if gains[0] > max(0.1, 1.5 * gains[1]) else SEARCH


def _mean_score(
    score: Callable[[Sequence[object]], float], record: ScenarioScores, kind: str, calls: int
) -> float:
    case = {**record.case, "kind": kind}
    scores = np.array([score(null_arguments(case, 1, call)) for call in range(calls)])
    return record.reported if np.isnan(scores).all() else float(np.nanmean(scores))
