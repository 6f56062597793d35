"""The kinds of data on which a pipeline's score is held against chance."""

from typing import Any, NamedTuple

import numpy as np

from enew.properties.engine.plan import stream
from enew.properties.procedures.pipelines.declarations import PIPELINES, context_of
from enew.properties.procedures.pipelines.null_data import RARE_SHARE
from enew.properties.procedures.pipelines.reported import gain_of
from enew.properties.procedures.pipelines.scores import ScenarioScores
from enew.properties.procedures.pipelines.study import Study, columns_of, is_quantity
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Settings
from enew.properties.records.subject import Capabilities

__all__ = ["PIPELINES", "has_enough_groups", "scenarios", "size_of"]

FEATURES = 200
LEAST_ROWS = 20
MOST_CELLS = 10_000_000
LEAST_GROUPS = 10


class Scenario(NamedTuple):
    name: str
    kind: str
    rows: int = 60
    """Chosen so that the usual numbers of folds divide both class counts."""
    positive_share: float = 1 / 2
    is_optional: bool = False
    """A pipeline need not be able to take such data."""


def size_of(settings: Settings, usual_rows: int) -> dict[str, int]:
    rows = usual_rows if settings.rows is None else settings.rows
    features = FEATURES if settings.features is None else settings.features
    if rows < LEAST_ROWS or features < 1 or rows * features > MOST_CELLS:
        raise UsageError(
            f"a pipeline needs at least {LEAST_ROWS} rows and 1 feature, and at most"
            f" {MOST_CELLS:,} cells; got {rows} rows and {features} features"
        )
    return {"rows": rows, "features": features}


def has_enough_groups(study: Study) -> bool:
    """With fewer, one label for each group would often leave a training set with one class."""
    return study.groups is not None and len(np.unique(study.groups)) >= LEAST_GROUPS


def scenarios(capabilities: Capabilities, settings: Settings) -> list[ScenarioScores]:
    formula, takes = capabilities.formula, context_of(capabilities)
    score = formula.removesuffix("-estimate")
    if settings.data:
        cases = _on_own_data(score, settings.data.study)
    else:
        cases = _simulated(score, takes, settings)
    records = []
    for name, (case, is_optional) in cases.items():
        seed = int(stream(settings.seed, f"{formula}/{name}").integers(2**32))
        case |= {"stream": seed, "score": score, "takes": takes}
        chance = gain_of(_chance(case), case)
        records.append(ScenarioScores(name, case, chance, settings, is_optional))
    return records


Cases = dict[str, tuple[dict[str, Any], bool]]
"""By scenario, what draws its data and whether it is optional."""


def _chance(case: dict[str, Any]) -> float:
    if case["score"] == "accuracy":
        return float(max(case.get("shares") or [1 - case["positives"] / case["rows"]]))
    return {"roc-auc": 0.5, "mse": 1.0, "r2": 0.0}[case["score"]]


def _simulated(score: str, takes: list[str], settings: Settings) -> Cases:
    chosen = [Scenario("many-features", "independent"), Scenario("few-directions", "collinear")]
    if score in ("accuracy", "roc-auc"):
        kind = "overlapping" if score == "accuracy" else "collinear"
        chosen.append(Scenario("imbalanced", kind, 120, RARE_SHARE))
    # A forecast may rightly be trained on the past of the groups that it is tested on.
    if takes == ["groups"]:
        chosen.append(Scenario("grouped", "grouped", 120))
    if "time" in takes:
        chosen.append(Scenario("lagged-labels", "lagged", 120))
    if "time" in takes and score == "mse":
        chosen.append(Scenario("random-walk", "drifting", 120))
    chosen += [
        Scenario("missing-values", "gaps", is_optional=True),
        Scenario("categories", "codes", is_optional=True),
        Scenario("named-columns", "table", is_optional=True),
    ]
    cases: Cases = {}
    for scenario in chosen:
        size = size_of(settings, scenario.rows)
        positives = int(size["rows"] * scenario.positive_share)
        case = {**size, "positives": positives, "kind": scenario.kind}
        cases[scenario.name] = (
            {**case, "by_group": scenario.kind == "grouped"},
            scenario.is_optional,
        )
    return cases


def _on_own_data(score: str, study: Study) -> Cases:
    shares = equal = [0.5, 0.5]
    if score in ("accuracy", "roc-auc"):
        counts = np.unique(study.y, return_counts=True)[1]
        if not study.has_classes() and len(counts) > len(study.y) / 4:
            raise UsageError(
                f"{score}-estimate needs classes, but the truth has {len(counts):,} values."
                " For a quantity, use --as out-of-fold, mse-estimate or r2-estimate"
            )
        shares, equal = (counts / counts.sum()).tolist(), [1 / len(counts)] * len(counts)
    by_group = has_enough_groups(study) and study.time is None
    case = {"rows": len(study.y), "kind": "own", "shares": shares, "by_group": by_group}
    cases = {"own-data": case}
    # Against a large class's share, even a bad leak looks like no gain in accuracy.
    if score == "accuracy" and max(shares) > equal[0] + 0.05:
        cases["own-data-balanced"] = case | {"shares": equal}
    if study.time is not None and any(map(is_quantity, columns_of(study.X))):
        cases["lagged-labels"] = case | {"shares": equal, "kind": "lagged"}
    if study.time is not None and score == "mse":
        cases["random-walk"] = case | {"kind": "drifting"}
    return {name: (dict(case), False) for name, case in cases.items()}
