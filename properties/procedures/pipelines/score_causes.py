"""Why a score is optimistic or missing, from further calls on data that differ in one way.

This is a hint, and carries none of the verdict's guarantee.
"""

import re
from typing import Any

import numpy as np

from enew.estimators.spec.mistakes import Mistake
from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.law import Broken, Suspects
from enew.properties.procedures.answers import number
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.null_data import null_study
from enew.properties.procedures.pipelines.reported import gain_of, gain_on
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.procedures.pipelines.study import Study, without_gaps

CALLS = 24

IGNORES_INPUT = Mistake(
    "ignores-input",
    "the data are ignored",
    advice="It reports the same score whatever the data. The function must evaluate the X and y"
    " that it is given, and not data or results of its own.",
)
RESAMPLING = Mistake(
    "resampling",
    "rows are resampled before the split",
    advice="It shows only when one class is rare. Likely cause: oversampling or other rebalancing"
    " before the split, which puts copies of test rows in training and changes the mix of classes"
    " that is scored. Resample inside each fold.",
)
FILLED_GAPS = Mistake(
    "filled-gaps",
    "gaps are filled with the help of the labels",
    advice="It shows only when values are missing. Likely cause: filling the gaps with the help of"
    " the labels. Fill them from the training rows' features alone.",
)
ENCODED_CATEGORIES = Mistake(
    "target-encoding",
    "categories are encoded by the labels",
    advice="It shows only when columns hold categories. Likely cause: target encoding, or another"
    " use of the labels in each category, before the split. Fit it inside each fold.",
)
SPLIT_GROUPS = Mistake(
    "split-groups",
    "groups are divided",
    advice="It shows only when the rows of a group share their label. Likely cause: a split that"
    " puts one group on both sides. Split by group.",
)
LATER_FEATURES = Mistake(
    "later-features",
    "later rows' features are used",
    advice="It shows only when later rows' features tell a row's label. Likely cause: a centred"
    " window, or another feature that is computed from later rows.",
)
LATER_LABELS = Mistake(
    "later-labels",
    "later labels are used",
    advice="It shows only when neighbouring rows have similar targets. Likely cause: a shuffled"
    " split, or a feature that is computed from later targets. Train only on the past.",
)
OWN_LABEL = Mistake(
    "trained-on-test",
    "the test rows are trained on",
    advice="It recognises every row that it is scored on. Likely cause: scoring on the training"
    " data, or a feature that is computed from each row's own label.",
)
SEEN_ROWS = Mistake(
    "seen-rows",
    "the labels of test rows reach the model",
    advice="It recognises many of the rows that it is scored on, so their labels reach the model."
    " A score cannot show how: look for copies of rows, for features computed from the labels, and"
    " for a model that is reused between folds. --as out-of-fold can tell more.",
)
SELECTION = Mistake(
    "selection",
    "features are selected before the split",
    advice="The score on random labels rises with the number of noise features."
    " Likely cause: feature selection, or another step that sees the labels, before the split."
    " Fit it inside each fold.",
)
SEARCH = Mistake(
    "search",
    "a search's best score is reported",
    advice="The score on random labels is only a little too high, even with few features. Likely"
    " cause: reporting the best score of a search over models, thresholds or features. Nest the"
    " search inside the split.",
)
UNKNOWN = Mistake(
    "unknown",
    "some step is given the labels",
    advice="enew could not find the cause from the score alone. --as out-of-fold can tell more.",
)

_CONTRASTS: dict[str, tuple[dict[str, Any], Mistake]] = {
    "missing-values": ({"kind": "independent"}, FILLED_GAPS),
    "categories": ({"kind": "independent"}, ENCODED_CATEGORIES),
    "named-columns": ({"kind": "independent"}, ENCODED_CATEGORIES),
    "lagged-labels": ({"kind": "collinear"}, LATER_FEATURES),
    "random-walk": ({"kind": "collinear"}, LATER_LABELS),
}
"""By scenario, the change that makes it ordinary, and the cause if the gain then goes."""


def why_optimistic(f: PipelineCalls, record: ScenarioScores) -> Suspects:
    """The tests take many calls, so they end at the first cause that is borne out."""
    return {_first_cause(f, record): True}


def _first_cause(f: PipelineCalls, record: ScenarioScores) -> Mistake:
    def mean(given: Study | None = f.given, calls: int = CALLS, **change: Any) -> float:
        return _mean_gain(f, record.case | change, given, calls)

    is_share = record.case["score"] in ("accuracy", "roc-auc")
    gain, even = record.reported - record.chance, 0.5 if is_share else record.chance
    slight = max(0.04 if is_share else 0.0, gain / 3)
    if _ignores_its_data(f, record):
        return IGNORES_INPUT
    change, cause = _CONTRASTS.get(record.scenario, ({}, UNKNOWN))
    if record.case["by_group"]:
        change, cause = {"by_group": False}, SPLIT_GROUPS
    if change and mean(**change) - record.chance < gain / 3:
        return cause
    if f.given is not None:
        if f.given.X.isna().to_numpy().any():
            filled = f.given.but(X=without_gaps(f.given.X, np.random.RandomState(0)))
            return FILLED_GAPS if mean(filled) - record.chance < gain / 3 else UNKNOWN
        return UNKNOWN
    balanced = {"positives": record.case["rows"] // 2, "by_group": False}
    wide, narrow = (mean(kind=kind, **balanced) - even for kind in ("independent", "collinear"))
    if record.scenario == "imbalanced" and wide < slight and narrow < slight:
        return RESAMPLING
    # With a marker for each row and nothing else, only a row whose label was seen can be told.
    recognised = (mean(calls=CALLS // 3, kind="row markers", **balanced) - even) / (1 - even)
    if recognised > 0.2:
        return OWN_LABEL if recognised > 0.999 else SEEN_ROWS
    if np.isnan(recognised):
        return UNKNOWN
    if wide > max(0.1 if is_share else 0.03, 1.5 * narrow):
        return SELECTION
    return SEARCH if 0 < narrow < 0.15 else UNKNOWN


def _ignores_its_data(f: PipelineCalls, record: ScenarioScores) -> bool:
    """Its score may still vary with the seed. A perfect score says nothing either way."""
    studies = [null_study(record.case, 0, call, f.given)[0] for call in range(6)]
    try:
        scores = {number(f(*study.arguments(record.case["takes"], 0))) for study in studies}
    except (Broken, OutOfTime):
        return False
    return len(scores) == 1 and gain_of(scores.pop(), record.case) < 1 - 1e-3


def _mean_gain(f: PipelineCalls, case: dict[str, Any], given: Study | None, calls: int) -> float:
    """NaN unless most calls give a score. No comparison with it then holds."""
    gains = []
    for call in range(calls):
        try:
            gains.append(gain_on(f, case, 1, call, given))
        except (Broken, OutOfTime):
            continue
    return float(np.mean(gains)) if len(gains) > calls / 2 else np.nan


def of_exception(f: PipelineCalls, record: ScenarioScores) -> str:
    assert record.mishap
    broken, case = record.mishap[0], record.case
    if broken.advice:
        return broken.advice
    if f.given is not None:
        return f.what_it_gets
    rows = {"rows": 4 * case["rows"], "positives": 4 * case["positives"]}
    for option, change in (("rows", rows), ("features", {"features": 4 * case["features"]})):
        # Where only some calls fail, it takes many to show that none does.
        calls = range(3 if record.undefined == sum(record.calls) else CALLS)
        try:
            for call in calls:
                gain_on(f, case | change, 0, call, None)
        except (Broken, OutOfTime):
            continue
        return f"It gives a score on more {option}: add --{option} {change[option]}."
    if re.search(r"too (many|few|small|large)", str(broken)):
        return "If it needs another size of data, set that with --rows and --features."
    return f.what_it_gets
