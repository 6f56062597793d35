"""The formulas that a whole pipeline can be checked as."""

from enew.properties.procedures.procedure import Procedure
from enew.properties.records.subject import Capabilities

SIGNATURE = ("X", "y", "seed")

_CONTEXT = " It may take groups or time before the seed."


def _estimate(id: str, score: str, bound: str) -> Procedure:
    statement = (
        f"The {score} that a whole pipeline reports, preprocessing and tuning included. On data"
        f" whose features cannot tell the label, it {bound} on average.{_CONTEXT}"
    )
    return Procedure(id, f"Pipeline reporting {score}", statement, SIGNATURE, "number")


OUT_OF_FOLD = Procedure(
    "out-of-fold",
    "Pipeline returning out-of-fold predictions",
    "Each row's prediction and test fold, from a whole pipeline. No prediction depends on its own"
    f" label or on the future, and no group is split.{_CONTEXT}",
    SIGNATURE,
    ("prediction", "fold"),
)
PIPELINES = (
    OUT_OF_FOLD,
    _estimate("accuracy-estimate", "accuracy", "does not exceed the larger class's share"),
    _estimate("roc-auc-estimate", "ROC-AUC", "does not exceed 1/2"),
    _estimate("mse-estimate", "mean squared error", "is at least the variance of the target"),
    _estimate("r2-estimate", "R²", "does not exceed 0"),
)


def is_pipeline(formula: str) -> bool:
    return any(formula == pipeline.id for pipeline in PIPELINES)


def context_of(capabilities: Capabilities) -> list[str]:
    """Which of groups and time the function takes, in its own order."""
    return [name for name in capabilities.takes if name in ("groups", "time")]
