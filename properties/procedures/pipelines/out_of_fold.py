"""Judging a pipeline by its predictions, and a study by its table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.effort import EFFORTS
from enew.properties.engine.plan import Unit, stream
from enew.properties.procedures.broken import Broken
from enew.properties.procedures.findings import failure
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.data_alone import no_giveaway, no_shared_rows
from enew.properties.procedures.pipelines.declarations import OUT_OF_FOLD, context_of
from enew.properties.procedures.pipelines.future import no_future
from enew.properties.procedures.pipelines.gains import SCORE_NAMES, row_scores
from enew.properties.procedures.pipelines.other_rows import other_rows
from enew.properties.procedures.pipelines.own_label import own_label
from enew.properties.procedures.pipelines.predictions import OutOfFold
from enew.properties.procedures.pipelines.probing import Leak, NotTried, ProbedPipeline, Undecided
from enew.properties.procedures.pipelines.scenarios import size_of
from enew.properties.procedures.pipelines.study import Study
from enew.properties.procedures.pipelines.whole_groups import whole_groups
from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Capabilities, Implementation

ROWS = 120
_WARNINGS = ("carries-state", "uses-test-rows", "groups-span-periods")


def repeatable(pipeline: ProbedPipeline) -> str:
    """The same data and seed give the same predictions and folds."""
    study = pipeline.studies()[-1]
    pipeline.require_repeatable(study)
    base = pipeline.predictions(study)
    summary = f"It tests {np.sum(base.fold >= 0)} of {len(study.y)} rows, in {base.folds} folds."
    return summary if pipeline.given is None else summary + _pooled_score(study, base)


LAWS: dict[str, Callable[[ProbedPipeline], str]] = {
    "repeatable": repeatable,
    "whole-groups": whole_groups,
    "own-label": own_label,
    "no-future": no_future,
    "other-test-rows": other_rows,
    "no-shared-rows": no_shared_rows,
    "no-giveaway": no_giveaway,
}
_COMPARING = ("own-label", "no-future", "other-test-rows")
"""The laws that compare the predictions of two calls."""


def holds_again(
    f: Any, law: Callable[[ProbedPipeline], str], given: Any = None, **case: Any
) -> None:
    """Run a whole law again, since a changed pipeline may need other probes."""
    try:
        law(ProbedPipeline(f, given, case))
    except NotTried:
        return


def context_given(capabilities: Capabilities, settings: Settings) -> list[str]:
    """Which of groups and time the data have."""
    if not settings.data:
        return context_of(capabilities)
    return [name for name in ("groups", "time") if getattr(settings.data.study, name) is not None]


def plan(implementation: Implementation, settings: Settings) -> list[Unit]:
    """One unit, since the laws share their first calls. A score has only the table's laws."""
    capabilities = implementation.capabilities
    has_folds, context = (
        capabilities.formula == OUT_OF_FOLD.id,
        context_given(capabilities, settings),
    )
    laws = ["no-shared-rows", "no-giveaway"] if settings.data else []
    if has_folds:
        comparing = ["no-future"] if "time" in context else ["own-label", "other-test-rows"]
        groups = ["whole-groups"] if "groups" in context else []
        laws = ["repeatable", *groups, *comparing, *laws]
    rng = stream(settings.seed, OUT_OF_FOLD.id)
    case = {
        **({} if settings.data or not has_folds else size_of(settings, ROWS)),
        "stream": int(rng.integers(2**32)),
        "seed": int(rng.integers(2**31 - 1000)),
        "scale": float(np.clip(EFFORTS[settings.effort].scale, 1, 5)),
        "takes": context_of(capabilities),
        "has_folds": has_folds,
        **({} if has_folds else {"score": capabilities.formula.removesuffix("-estimate")}),
    }
    family = "own-data" if settings.data else "simulated-data"
    checks = tuple(capabilities.check(law, family) for law in laws)
    run = partial(_judge, implementation, settings, case, checks)
    return [Unit(checks, run, seconds=2)] if checks else []


def _judge(
    implementation: Implementation, settings: Settings, case: dict[str, Any], checks: Sequence[str]
) -> list[Result]:
    f = PipelineCalls(implementation, settings)
    pipeline = ProbedPipeline(f, f.given, case)
    results: dict[str, Result] = {}
    for check in checks:
        law, before = CheckId.of(check).law, f.count
        first, label = results.get("repeatable"), results.get("own-label")
        if first and first.verdict == "error" and law != "no-giveaway":
            result = Result(id=check, verdict="error", summary=first.summary)
        elif first and first.verdict != "pass" and law in _COMPARING:
            result = Result(id=check, verdict=first.verdict, summary=first.summary)
        elif law == "other-test-rows" and label and label.verdict == "fail":
            summary = (
                "Dependence on the features of other test rows, which a label leak would mimic."
            )
            result = Result(id=check, verdict="skip", summary=summary)
        else:
            result = _result(check, pipeline, f)
        results[law] = result.model_copy(update={"cases": f.count - before})
    return [f.with_private_text(result) for result in results.values()]


def _result(check: str, pipeline: ProbedPipeline, f: PipelineCalls) -> Result:
    try:
        return Result(id=check, verdict="pass", summary=LAWS[CheckId.of(check).law](pipeline))
    except Leak as leak:
        result = failure(check, leak, pipeline.case, leak.shown)
        assert result.counterexample
        example = result.counterexample.model_copy(update={"working": leak.working})
        verdict = "warn" if leak.warns or leak.cause in _WARNINGS else "fail"
        return result.model_copy(update={"verdict": verdict, "counterexample": example})
    except Broken as broken:
        advice = "" if broken.cause == "malformed-answer" else f.what_it_gets
        return Result(id=check, verdict="error", summary=f"{broken}\n{advice}".strip())
    except NotTried as reason:
        return Result(id=check, verdict="skip", summary=str(reason))
    except Undecided as reason:
        return Result(id=check, verdict="inconclusive", summary=str(reason))
    except OutOfTime:
        return Result(id=check, verdict="inconclusive", summary=f"{f.out_of_time}.")


def _pooled_score(study: Study, base: OutOfFold) -> str:
    """The laws judge predictions, so the user gets a score to hold their own against."""
    score, parts = row_scores(study, base)
    if not score:
        return ""
    value = float(f"{np.nanmean(parts):.4g}")
    return f" Pooled over the folds, the predictions' {SCORE_NAMES[score]} is {value:,g}."
