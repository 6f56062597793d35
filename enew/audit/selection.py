"""Which formulas an audit shows, which of them lead, and which one a claim means."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from enew.audit.mean_result import AUDITED, MEAN, RESULTS
from enew.audit.predictions import QUANTITIES, Predictions
from enew.estimators.formulas.benchmark_scores import ATTEMPTS
from enew.estimators.formulas.fairness import BY_GROUP
from enew.estimators.formulas.forecast_ranges import INTERVALS
from enew.estimators.formulas.partitions import CLUSTERINGS
from enew.estimators.formulas.survival import SURVIVAL
from enew.estimators.formulas.word_counts import TEXTS
from enew.estimators.spec import domain
from enew.estimators.spec.formula import FORMULAS, Formula
from enew.properties.records.errors import UsageError, unknown
from enew.reports.words import listed
from enew.tables.labels import is_whole

MOST_VALUES = 200_000
"""In a larger table, a formula that is neither quick nor leading is computed only if claimed."""
ASK_FOR_THRESHOLD = (
    "Pass --threshold with the score above which a row is positive, such as 50 for percentages or "
    "0 for logits."
)
_MOST_PAIRED_CLASSES = 50
_LEADING = (
    *("interval-score", "interval-coverage", "c-index", "pass-at-k"),
    *("adjusted-rand", "ami", "v-measure", "homogeneity", "completeness", "purity"),
    *("rouge-l", "token-f1", "bleu", "wer", "cer", "rouge-n"),
    *("roc-auc", "average-precision", "roc-auc-ovr:macro", "roc-auc-ovo:macro", "log-loss"),
    *("log-loss:multiclass", "brier", "brier:multiclass", "ece", "ece:multiclass", "accuracy"),
    *("balanced-accuracy", "balanced-accuracy:multiclass", "precision", "tpr", "tnr", "f1", "mcc"),
    *("precision:macro", "tpr:macro", "f1:macro", "f1:weighted", "mcc:multiclass", "cohen-kappa"),
    *("rmse", "mse", "mae", "r2", "mape", "median-absolute-error", "max-error", "pearson"),
    *("ndcg", "map-at-k", "mrr", "precision-at-k", "recall-at-k", "hit-rate", "mean"),
    *("demographic-parity-difference", "demographic-parity-ratio", "equalized-odds-difference"),
)
_ORDERED = ("cohen-kappa:linear", "cohen-kappa:quadratic")
_NEEDS = {
    domain.LABELS: "two classes",
    domain.CLASS_LABELS: "class labels in --truth and --prediction",
    domain.SCORES: "--score",
    domain.PROBABILITIES: "a --score that lies in [0, 1]",
    domain.CLASS_SCORES: "--class-scores, for more than two classes",
    domain.CLASS_PROBABILITIES: "--class-scores whose rows sum to 1, for more than two classes",
    domain.GRADES: "--query and --score",
    **dict.fromkeys(QUANTITIES, "numbers in --truth and --prediction"),
    RESULTS: "--result",
    INTERVALS: "--lower and --upper",
    CLUSTERINGS: "--task clustering",
    SURVIVAL: "times in --truth, with --event and --score",
    BY_GROUP: "two classes and --protected",
    ATTEMPTS: "--result, with --attempts or --item, and --param k",
    TEXTS: "--task text",
}
"""What a file must have for the formulas of each domain."""


def fitting(data: Predictions) -> list[Formula]:
    """Every formula that gives one number from these columns and parameters."""

    def is_distinct(id: str) -> bool:
        if id in _ORDERED:
            return not data.binary and all(map(is_whole, data.classes))
        return id != "cohen-kappa:binary" and not (data.binary and "multiclass" in id)

    scalars = (formula for formula in AUDITED.values() if formula.shape == "scalar")
    return [formula for formula in scalars if data.table(formula) and is_distinct(formula.id)]


def leading(data: Predictions, claimed: Iterable[Formula] = ()) -> list[Formula]:
    """The ten or so that matter for the task, and those that the user has shown an interest in."""
    offered = {f.id: f for f in fitting(data) if not _has_too_many_pairs(f, data)}
    usual = [id for id in _LEADING if not (data.binary and (":" in id or id == "cohen-kappa"))]
    # The alpha of an interval score shows no interest in a quantile's loss.
    given = data.parameters.keys() - ({"alpha"} if "interval-score" in offered else set())
    with_parameter = [
        id
        for id, formula in offered.items()
        if any(parameter.name in given for parameter in formula.parameters)
        and (":" not in id or (id.endswith(":macro") and not data.binary))
    ]
    named = (offered[id] for id in (*usual, *with_parameter) if id in offered)
    return list(dict.fromkeys([*named, *claimed]))


def shown(data: Predictions, leaders: Sequence[Formula] = ()) -> list[Formula]:
    """The leaders, then all others that are not too slow for this file."""

    def is_quick(formula: Formula) -> bool:
        table = data.table(formula)
        small = table and table.output.size <= MOST_VALUES
        return bool(formula.resampled or (small and not _has_too_many_pairs(formula, data)))

    return list(dict.fromkeys([*leaders, *filter(is_quick, fitting(data))]))


def _has_too_many_pairs(formula: Formula, data: Predictions) -> bool:
    return "-ovo:" in formula.id and len(data.classes) > _MOST_PAIRED_CLASSES


def check_parameters(data: Predictions) -> None:
    known = {p.name for f in FORMULAS.values() if f.domain in _NEEDS for p in f.parameters}
    first_row = data.take(np.arange(1)).each(lambda table: replace(table, weight=None))
    for name in data.parameters:
        if name not in known:
            raise unknown("parameter", name, known)
        users = [f for f in fitting(data) if any(p.name == name for p in f.parameters)]
        if not users:
            raise UsageError(f"--param {name}: no formula for these columns has this parameter.")
        try:
            first_row.value(users[0])
        except ValueError as error:
            raise UsageError(f"--param: {error}.") from None


def applicable(formula: Formula, data: Predictions) -> Formula:
    """The formula, or its form for this number of classes."""
    offered, id = {one.id: one for one in fitting(data)}, formula.id
    forms = [id, f"{id}:multiclass", id.removesuffix(":multiclass")]
    forms += ["cohen-kappa"] if data.binary and id.startswith("cohen-kappa") else []
    forms += [MEAN.id] if data.are_marks and id == "accuracy" else []
    for name in forms:
        if name in offered:
            return offered[name]
    if data.results and formula.domain is not ATTEMPTS:
        raise UsageError(f"--claim {id}: a file of results has only their mean, as in mean=0.84.")
    if data.scores and not data.labels and formula.domain in (domain.LABELS, domain.CLASS_LABELS):
        raise UsageError(
            f"--claim {id} needs predicted classes, and the scores of {data.name} are not "
            f"probabilities. {ASK_FOR_THRESHOLD}"
        )
    for form in (FORMULAS[name] for name in (id, f"{id}:macro") if name in FORMULAS):
        unset = [p for p in form.parameters if p.name not in data.settings]
        if unset and data.tables.get(form.domain):
            example = f"{unset[0].name}={unset[0].values[0]:g}"
            raise UsageError(f"--claim {id} needs its parameter, as in --param {example}.")
    averages = [n for n in offered if n.partition(":")[0] in (id, f"{id}-ovr", f"{id}-ovo")]
    if averages:
        raise UsageError(
            f"--claim {id}: with {len(data.classes)} classes, say which average: "
            f"{listed(averages)}."
        )
    needs = _NEEDS.get(formula.domain, "columns that an audit does not read")
    needs = "classes that are whole numbers, which give their order" if id in _ORDERED else needs
    raise UsageError(f"--claim {id} needs {needs}.")
