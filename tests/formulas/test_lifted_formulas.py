"""Formulas with a parameter, on a matrix and on queries go through every door."""

import json
import sys

import numpy as np
import pytest
from core import correct
from sklearn import metrics

import enew
from enew import estimators as e
from enew import manual
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.lift import COLUMNS, lift

RNG = np.random.default_rng(0)
SCORES, WEIGHTS = RNG.dirichlet([1] * 4, 60), RNG.random(60)
CLASSES, GRADES = RNG.integers(4, size=60), RNG.integers(1, 4, (60, 4))
WORKER = """
import json, sys
import numpy as np
from enew import estimators

FUNCTIONS = {
    "pinball": estimators.pinball,
    "roc-auc-ovr:macro": estimators.roc_auc_ovr,
    "ndcg": estimators.ndcg,
}
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = {"protocol": 1, "implementations": [{"formula": id} for id in FUNCTIONS]}
    else:
        value = FUNCTIONS[request["formula"]](**request["arguments"]) * float(sys.argv[1])
        reply = {"value": None if np.isnan(value) else value}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
THREE = ["ndcg", "pinball", "roc-auc-ovr:macro"]


@pytest.mark.parametrize("w", [None, WEIGHTS])
def test_values_agree_with_scikit_learn(w):
    tied = SCORES.round(1)
    pairs = [
        (
            e.pinball(WEIGHTS, CLASSES, 0.9, sample_weight=w),
            metrics.mean_pinball_loss(WEIGHTS, CLASSES, alpha=0.9, sample_weight=w),
        ),
        (
            e.roc_auc_ovr(CLASSES, SCORES, sample_weight=w),
            metrics.roc_auc_score(CLASSES, SCORES, multi_class="ovr", sample_weight=w),
        ),
        (
            e.ndcg(GRADES, tied, 2, sample_weight=w),
            metrics.ndcg_score(GRADES, tied, k=2, sample_weight=w),
        ),
        (
            e.mape(WEIGHTS, CLASSES, sample_weight=w),
            metrics.mean_absolute_percentage_error(WEIGHTS, CLASSES, sample_weight=w),
        ),
    ]
    ours, theirs = zip(*pairs, strict=True)
    assert ours == pytest.approx(theirs, rel=1e-12)


@pytest.mark.parametrize(
    ("faulty", "formula", "finding"),
    [
        (lambda y, p, alpha: e.pinball(y, p, 1 - alpha), "pinball", "pinball/swapped-arguments"),
        (lambda y, p, alpha: e.pinball(y, p, max(alpha, 0.05)), "pinball", "pinball/parameter"),
        (
            lambda y, s: e.roc_auc_ovr(y, np.eye(s.shape[1])[s.argmax(1)]),
            "roc-auc-ovr:macro",
            "roc-auc-ovr/winning-class",
        ),
        (
            lambda y, s: e.roc_auc_ovr(y, np.clip(s, -30, 30)),
            "roc-auc-ovr:macro",
            "roc-auc-ovr/clipped-inputs",
        ),
        (lambda y, s, k: e.ndcg(y, s), "ndcg", "ndcg/k-ignored"),
        (lambda y, s, k: e.ndcg(np.sign(y), s, k), "ndcg", "ndcg/binary-grades"),
        (lambda y, s, k: e.ndcg(y[:, :100], s[:, :100], k), "ndcg", "ndcg/columns-left-out"),
    ],
)
@pytest.mark.one_in(6)
def test_a_fault_is_found_and_named(faulty, formula, finding):
    run = enew.check(faulty, formula, only="*/definition", effort="quick")
    assert finding in [f.id for f in run.findings if f.verdict == "fail"]


@pytest.mark.slow
def test_any_order_of_ties_is_accepted_but_nothing_beyond_it():
    def too_good_on_ties(y, s, k):
        tied = any(len(set(row)) < len(row) for row in s)
        return 1.0 if tied else correct.ndcg_by_an_unstable_sort(y, s, k)

    assert enew.check(too_good_on_ties, "ndcg", only="*/definition/tied-scores").exit_code == 1


@pytest.mark.parametrize(("factor", "code"), [("1", 0), ("0.9", 1)])
@pytest.mark.slow
def test_a_program_is_checked_and_reported(project, factor, code):
    project.write("worker.py", WORKER)
    only = ["--only", "*/definition/ordinary", "--only", "*/convention", "--jobs", "1"]
    done = project.enew("check", f"exec:{sys.executable} worker.py {factor}", *only)
    assert done.returncode == code, done.stderr
    assert sorted(project.run["topics"]) == THREE
    page = (project.folder / "enew-report/index.html").read_text()
    assert all(FORMULAS[id].title in page for id in THREE)
    scripts = list((project.folder / "enew-report").glob("repro/*.py"))
    assert [project.python(script).returncode for script in scripts] == [1] * 3 * code
    json.dumps(project.run)


def test_a_toml_subject_may_stream_a_formula_with_a_parameter(project):
    project.write(
        "numpy.toml",
        """
        distribution = "numpy"
        [[implementation]]
        formulas = { pinball = "losses" }
        new = "[]"
        update = "metric.extend((alpha - (y_true < y_pred)) * (y_true - y_pred))"
        compute = "np.mean(metric)"
    """,
    )
    run = enew.check("numpy.toml", only="*/*/ordinary", jobs=1)
    assert set(run.counts) == {"pass"}


@pytest.mark.parametrize("id", THREE)
def test_explain_gives_the_signature_and_the_source(id):
    text = manual.explanation(id)
    assert f"f({', '.join(FORMULAS[id].signature)})" in text
    assert "Source" in text


@pytest.mark.parametrize(("flat", "right"), [("r2", e.r2), ("f1", e.f1), ("roc-auc", e.roc_auc)])
@pytest.mark.one_in(4)
def test_a_formula_declared_later_is_checked_at_once(flat, right):
    def by_column(y, p):
        return np.mean(
            [right(*pair) for pair in zip(np.transpose(y), np.transpose(p), strict=True)]
        )

    id = lift(FORMULAS[flat], over=COLUMNS, id=f"{flat}:columns", fast=by_column).id
    try:
        assert enew.check(by_column, id, effort="quick").findings == []
        assert (
            enew.check(lambda y, p: by_column(y[:, :2], p[:, :2]), id, effort="quick").exit_code
            == 1
        )
    finally:
        del FORMULAS[id]
