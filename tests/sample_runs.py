"""Small runs, built by hand, for the tests of the reports."""

import math

from enew.properties.records.figures import Figure, Mark, Panel, Regions, Series, TextTable
from enew.properties.records.run import (
    Counterexample,
    Environment,
    Finding,
    FoundConvention,
    Interval,
    Result,
    Run,
    Settings,
    SubjectInfo,
    Topic,
)

TIED = "roc-auc/definition/tied-scores"
FORMULAS = {"roc-auc": r"P(s_+ > s_-) + \frac{1}{2}P(s_+ = s_-)", "precision": r"\frac{TP}{P^*}"}
FAMILIES = {"tied-scores": "Scores with ties.", "one-class": "Only one class is present."}
LAWS = {"definition": "Agrees with the definition.", "row-order": "Row order is irrelevant."}


def run_of(results, findings=(), name="lib", version="1.0", **fields):
    topics = {
        key: Topic(
            id=key, title=key, kind="definition", section="Classifiers", latex=latex, equation="4.2"
        )
        for key, latex in FORMULAS.items()
    }
    topics["holdout"] = Topic(id="holdout", title="Hold-out", kind="theorem", section="Errors")
    defaults = {
        "started": "2026-01-02T03:04:05+00:00",
        "seconds": 1.5,
        "command": f"enew check {name}",
        "environment": Environment(enew="0.1.0", python="3.11.9", platform="Linux"),
        "settings": Settings(seed=7),
        "subjects": [SubjectInfo(name=name, version=version, calls={"roc-auc": "RollingROCAUC"})],
        "topics": topics,
        "laws": LAWS,
        "families": FAMILIES,
        "results": [result.model_copy(update={"subject": name}) for result in results],
        "findings": [finding.model_copy(update={"subject": name}) for finding in findings],
    }
    return Run(**defaults | fields)


def passes(zero_division="0"):
    results = [
        Result(id=f"{formula}/{law}/{family}", verdict="pass", cases=40, worst_error=0.03)
        for formula in FORMULAS
        for law in LAWS
        for family in FAMILIES
    ]
    convention = FoundConvention(
        name="zero division",
        choice=zero_division,
        witness="y_true=[1]  y_pred=[0]",
        answer=0.0 if zero_division == "0" else "NaN",
    )
    probes = Result(id="precision/convention/probes", verdict="pass", conventions=[convention])
    return [*results, probes]


def clean(**fields):
    return run_of(passes(fields.pop("zero_division", "0")), **fields)


def failing(status="new", verdict="fail", elsewhere=None, **fields):
    example = Counterexample(
        inputs={"y_true": [0, 1], "y_score": [0.5, 0.5]},
        shown="y_true=[0, 1]  y_score=[0.5, 0.5]",
        got=0.0,
        expected=0.5,
        exact="1/2",
        working="one pair, tied",
        tolerance=4e-15,
    )
    finding = Finding(
        subject="",
        id="roc-auc/ties",
        verdict=verdict,
        status=status,
        check=TIED,
        checks=[TIED],
        call="RollingROCAUC",
        diagnosis="Behaves like: ties count as 0.",
        counterexample=example,
        reason="" if status == "new" else "Reported upstream.",
        script="print('tied')\n",
        script_name="roc-auc-tied-scores.py",
        elsewhere=elsewhere or {},
    )
    broken = Result(id=TIED, verdict=verdict, cases=40, counterexample=example, finding=finding.id)
    results = [broken if r.id == TIED and status != "fixed" else r for r in passes()]
    return run_of(results, [finding], **fields)


def interval(verdict="pass", **fields):
    numbers = {"mean": 0.001, "low": -0.004, "high": 0.006, "region": (-0.01, 0.01)}
    if verdict == "inconclusive":
        numbers |= {"low": -math.inf, "high": math.inf, "reason": "heavy tail or no variation"}
    facts = {"method": "skew-corrected t", "level": 3.26e-10, "seed": 7, "replicates": 65536}
    facts |= {"guarantee": "approximate", "detectable_effect": 0.0205, "certified_bound": 0.006}
    return Interval(verdict=verdict, **numbers | facts | fields)


def figure(text="Learning curve"):
    series = Series(label=text, x=[1, 10, 100], y=[3, 2, 1], error=[0.1] * 3, notes=[text] * 3)
    panels = [
        Panel(title=text, x_label=text, x_log=True, series=[series]),
        Panel(
            marks=[Mark(axis="y", at=0.5, label=text)],
            regions=Regions(extent=(0, 1, 0, 1), rows=["001", "011", "111"]),
        ),
    ]
    table = TextTable(header=["k", text], rows=[["2", text]])
    return Figure(id="curve", title=text, caption=text, panels=panels, tables=[table])


def claim(verdict="pass", name="holdout/unbiased", **fields):
    intervals = [interval(verdict)]
    return Result(id=name, verdict=verdict, method="Monte Carlo", intervals=intervals, **fields)


def everything():
    """A run with every verdict and a figure."""
    run = failing()
    more = [
        claim(figures=[figure()]),
        claim("inconclusive", "holdout/heavy", summary="The tail is too heavy."),
        Result(id="precision/weights/one-class", verdict="skip", summary="takes no weights"),
        Result(id="precision/range/one-class", verdict="error", summary="the worker did not start"),
    ]
    return run_of(run.results + more, run.findings)
