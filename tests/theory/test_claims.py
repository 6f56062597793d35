"""The claims hold for the real estimators, and are complete, repeatable and fit to show."""

import math
import pickle
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from latex2mathml.converter import convert

from enew.properties import theory
from enew.properties.engine.law import Broken
from enew.properties.montecarlo.decision import Looks, equal, positive, rate
from enew.properties.records.run import Result, Settings
from enew.properties.theory import oracles, registry
from enew.properties.theory.check import Check
from enew.properties.theory.registry import CLAIMS

QUICK = Settings(effort="quick")
FORMULAS = """misclassification squared-error confusion-matrix fpr tnr tpr fnr precision fdr npv
false-omission-rate prevalence error-rate accuracy f1 f-beta threshold roc roc-auc pr-curve"""
OTHERS = """zero-one-flat e-new e-train e-bar train-not-an-estimate holdout-unbiased
holdout-variance holdout-tradeoff holdout-shuffle holdout-leak kfold kfold-unbiased-smaller-n
kfold-biased-final kfold-variance selection-optimism test-set-unbiased split-60-20-20
augmentation-leak gap gap-nonnegative train-falls-with-complexity gap-grows-with-complexity u-shape
e-new-falls-with-n train-rises-with-n complex-wins-eventually diagnose-underfit diagnose-overfit
vc-bound vc-conservative curve-iterations-train curve-iterations-test estimator-bias
variance-identity mse-decomposition average-model pointwise-decomposition bias-variance
bias-variance-tradeoff zero-one-not-additive ols-unbiased train-below-bias-noise gap-above-variance
bagging-variance auc-extremes imbalance-accuracy imbalance-roc-blind imbalance-neglect
jackknife-mean jackknife-variance jackknife-bias jackknife-conservative jackknife-consistent
bootstrap-sample bootstrap-mean bootstrap-variance bootstrap-more-b bootstrap-consistent erm srm
mdl occam missing-mcar missing-informative example-ridge example-knn example-methods
complexity-not-scalar X-jk-mean X-boot-var X-fbeta X-4.18 X-4.23b X-confusion X-confusion-data
X-roc-axis X-curve X-kfold-share X-4.1b X-4.10 X-holdout-equal X-test-set X-red-red X-knn-table
X-origin X-both X-srm X-bias-estimable"""


@cache
def result_of(check_id):
    return registry.result_of(CLAIMS[check_id], QUICK)


@pytest.mark.parametrize("check_id", CLAIMS)
def test_the_claim_holds(check_id):
    result = result_of(check_id)
    assert result.verdict == "pass"
    assert result.cases > 0
    assert result.summary.endswith(".")
    assert bool(result.intervals) == (result.method == "Monte Carlo")
    assert Result.model_validate_json(result.model_dump_json()) == result
    if check_id.startswith("X-") or check_id.endswith("/counterexample"):
        assert result.counterexample or result.intervals
    for series in (s for f in result.figures for panel in f.panels for s in panel.series):
        assert len(series.x) == len(series.y) == len(series.error or series.y) > 0
        assert np.isfinite([series.x, series.y]).all()


def test_every_claim_has_a_check_and_a_topic():
    checked, topics = {check_id.split("/")[0] for check_id in CLAIMS}, theory.topics()
    assert set(OTHERS.split()) <= set(topics)
    assert checked == set(topics) | set(FORMULAS.split())
    assert [t.id for t in topics.values() if not (t.title and t.statement)] == []
    assert [name for name in OTHERS.split() if not topics[name].latex] == []


def test_every_formula_is_typeset():
    for topic in theory.topics().values():
        assert "\\" not in convert(topic.latex or "x"), topic.id


def test_every_tendency_has_a_counterexample():
    tendencies = {topic.id for topic in theory.topics().values() if topic.kind == "tendency"}
    bounded = {
        i.split("/")[0] for i in CLAIMS if i.endswith(("/counterexample", "/early-stopping"))
    }
    assert tendencies - bounded == {"vc-conservative"}


def test_units_fit_the_budget_and_survive_a_process_boundary():
    units = theory.units(QUICK)
    assert [unit.checks for unit in units] == [(check_id,) for check_id in CLAIMS]
    assert 0 < sum(unit.slots for unit in units) <= 190
    (unit,) = (u for u in units if u.checks == ("gap-nonnegative/least-squares",))
    assert unit.slots == 1
    assert pickle.loads(pickle.dumps(unit)).run() == [result_of(unit.checks[0])]
    assert (
        registry.result_of(CLAIMS[unit.checks[0]], Settings(seed=1)).intervals
        != unit.run()[0].intervals
    )


@pytest.mark.parametrize(
    ("check_id", "shown", "wrong", "right"),
    [
        ("X-jk-mean/rejected", "x=[1, 1, 1]", 2, 1),
        ("X-boot-var/rejected", "x=[0, 2]", 1, 0.5),
        ("X-fbeta/rejected", "tn=0  fn=0  fp=0  tp=1  beta=1", 2, 1),
        ("X-4.18/rejected", "bias=0  noise=-1", -1, 1),
        ("X-4.18/square-is-not-enough", "bias=1  noise=1", 2, 0),
        ("X-confusion/rejected", "tn=0  fn=0  fp=0  tp=1", 0, 1),
        ("X-confusion/row-totals", "tn=0  fn=0  fp=1  tp=0", 1, 0),
        ("X-roc-axis/rejected", "y=[0, 1]  scores=[0, 1]", 0.5, 1),
        ("X-kfold-share/rejected", "k=2", -0.5, 0.5),
        ("X-4.1b/rejected", "y_true=0  y_pred=2", 1, 4),
    ],
)
def test_a_wrong_form_shows_its_smallest_counterexample(check_id, shown, wrong, right):
    found = result_of(check_id).counterexample
    assert (found.shown, found.got, found.expected) == (shown, pytest.approx(wrong), right)


def test_the_oracles_give_the_independently_computed_values():
    ridge = oracles.ridge_smoother(0.1)
    got = [ridge.bias_squared, ridge.variance, ridge.errors.gap, ridge.errors.new]
    assert got == pytest.approx([0.02531, 0.21675, 0.49867, 1.24206], abs=5e-6)
    descent = [e for t in (1, 10, 100, 10_000) for e in oracles.descent_smoother(t).errors]
    expected = [3.3456, 3.5235, 1.1082, 1.4513, 0.7607, 1.2472, 0.6046, 1.3544]
    assert descent == pytest.approx(expected, abs=5e-5)
    assert [oracles.minimum_norm(n) for n in (5, 10, 15)] == pytest.approx(
        [2.11, 2.61, 5], abs=5e-3
    )
    assert oracles.least_of_fair_errors(2, 2) == Fraction(5, 16)
    assert oracles.least_of_fair_errors(100, 20) == pytest.approx(0.40689, abs=5e-6)
    assert oracles.random_average_precision(4, 2) == Fraction(49, 72)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("equal", (1 + 1e-10, 1)),
        ("equal", (math.nan, 0)),
        ("equal", (0, math.nan)),
        ("equal", (math.inf, 1)),
        ("equal", ([1, 1], 1)),
        ("same", ([1], [2])),
        ("below", (1, 1)),
        ("below", ([0, 2], [1, 1])),
        ("below", (math.nan, 1)),
        ("at_most", (1 + 1e-9, 1)),
        ("at_most", (math.nan, 1)),
        ("witness", (1, "<", 1, "the same")),
        ("witness", (1, ">", 2, "the other side")),
        ("witness", (math.nan, ">", 2, "no value")),
        ("witness", (1, "<", math.nan, "no value")),
        ("rejects", (lambda x: math.nan, lambda x: x, lambda x: x, [{"x": 1}])),
        ("rejects", (lambda x: x, lambda x: x, lambda x: x, [{"x": 1}])),
        ("rejects", (lambda x: 0, lambda x: 2, lambda x: x, [{"x": 1}])),
    ],
)
def test_a_false_comparison_breaks_the_check(method, arguments):
    check = Check("id", QUICK)
    with pytest.raises(Broken):
        getattr(check, method)(*arguments)
    assert check.evidence.counterexample


def noise(rng, n):
    return {"d": rng.normal(size=n), "bit": rng.random(n) < 0.5}


def test_an_undecided_simulation_is_not_a_pass():
    claim = registry.as_law(
        "id",
        "Monte Carlo",
        lambda c: c.simulate(noise, positive("d"), looks=Looks(largest=1024)),
    )
    assert registry.result_of(claim, QUICK).verdict == "inconclusive"


def test_a_check_cannot_spend_the_budget_twice():
    check = Check("id", QUICK)
    check.simulate(noise, rate("bit", 0.5, margin=0.1))
    with pytest.raises(RuntimeError, match="already used"):
        check.simulate(noise, rate("bit", 0.5, margin=0.1))


@pytest.mark.parametrize(
    ("effort", "rounds", "margin"), [("quick", 5, 1), ("standard", 40, 0.5), ("deep", 800, 0.375)]
)
def test_effort_sets_the_search_and_the_margin(effort, rounds, margin):
    check = Check("id", Settings(effort=effort))
    check.simulate(noise, equal("d", 0, scale=1, margin=0.5))
    assert (len(check.repeat(40)), check.evidence.intervals[0].region) == (
        rounds,
        (-margin, margin),
    )
