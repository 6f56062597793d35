import json
import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from enew.audit import claims, selection
from enew.audit.alternatives import alternatives
from enew.audit.examine import examine
from enew.audit.intervals import measure
from enew.audit.predictions import Predictions, cut
from enew.audit.resampling import Units
from enew.estimators.spec.domain import DOMAINS
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS
from enew.estimators.spec.table import FloatTable, Table
from enew.properties.records.base import as_data

DATA = Path(__file__).parents[3] / "shared" / "data"


def generated(n, weighted=False, digits=6, seed=0):
    """A binary, a multi-class and a regression set of predictions."""
    rng = np.random.default_rng(seed)
    weight = rng.integers(0, 4, n) / 2 if weighted else None
    y, k, t = (rng.random(n) < 0.4).astype(int), rng.integers(0, 4, n), rng.normal(5, 2, n)
    scores = FloatTable(y, (0.02 + 0.6 * rng.random(n) + 0.3 * y).round(digits), weight)
    guess = np.where(rng.random(n) < 0.6, k, rng.integers(0, 4, n))
    return [
        Predictions(cut(scores), scores, classes=("0", "1"), thresholded=True),
        Predictions(FloatTable(k, guess, weight, 4), classes=tuple("abcd")),
        Predictions(targets=FloatTable(t, t + rng.normal(0.3, 1, n), weight)),
    ]


def wide(n, weighted=False):
    """Predictions with class scores, and for queries."""
    rng, many = np.random.default_rng(0), generated(n, weighted)[1]
    truth, _, weight = many.labels.arrays()
    grades = rng.integers(0, 3, (n, 5)) * (rng.random((n, 1)) < 0.9)
    return [
        replace(many, class_scores=FloatTable(truth, rng.dirichlet(np.ones(4), n), weight, 4)),
        Predictions(queries=FloatTable(grades, rng.random((n, 5)).round(1), weight)),
    ]


def from_totals(data):
    return [formula for formula in selection.fitting(data) if formula.resampled]


def intervals_of(data, *ids):
    formulas = [FORMULAS[id] for id in ids]
    found = measure(data, formulas, formulas, Units.of(data)).intervals
    return {id: interval.ends for id, interval in found.items() if interval.ends}


@pytest.mark.parametrize(
    ("name", "columns", "positive", "known"),
    [
        (
            "two_class_example.csv",
            {"truth": "truth", "prediction": "predicted", "score": "Class1"},
            "Class1",
            ["accuracy=0.838", "roc-auc=0.939"],
        ),
        (
            "hpc_cv.csv",
            {"truth": "obs", "prediction": "pred", "fold": "Resample"},
            None,
            ["precision:macro=0.631", "precision:micro=0.709"],
        ),
        (
            "pathology.csv",
            {"truth": "pathology", "prediction": "scan"},
            "abnorm",
            [f"tpr={231 / 258}", f"precision={231 / 263}", f"tnr={54 / 86}"],
        ),
        (
            "solubility_test.csv",
            {"truth": "solubility", "prediction": "prediction"},
            None,
            ["mse=0.52144379139872"],
        ),
    ],
)
def test_public_files_give_their_published_values(name, columns, positive, known):
    if not (DATA / name).exists():
        pytest.skip("the public prediction files are not beside the checkout")
    audit = examine(DATA / name, columns, positive=positive, stated=known)
    assert [claim.verdict for claim in audit.claims] == ["right"] * len(known)


def test_weighted_values_folds_and_trivial_scores_agree_with_scikit_learn(tmp_path):
    y, s, w = generated(90, weighted=True)[0].scores.arrays()
    fold = np.arange(90) % 3
    path = tmp_path / "file.csv"
    np.savetxt(path, np.c_[y, s, w, fold], delimiter=",", header="y,s,w,k", comments="")
    audit = examine(path, {"truth": "y", "score": "s", "weight": "w", "fold": "k"})
    peers = {
        "roc-auc": (metrics.roc_auc_score, s, np.full(90, 0.5)),
        "log-loss": (metrics.log_loss, s, np.full(90, np.average(y, weights=w))),
        "f1": (metrics.f1_score, s > 0.5, np.zeros(90)),
        "accuracy": (metrics.accuracy_score, s > 0.5, np.zeros(90)),
    }
    for name, (peer, output, trivial) in peers.items():
        (one,) = (each for each in audit.measures if each.formula == name)
        folds = [peer(y[at], output[at], sample_weight=w[at]) for at in fold == np.c_[:3]]
        assert audit.values[name] == pytest.approx(peer(y, output, sample_weight=w), abs=1e-14)
        assert one.mean_of_folds == pytest.approx(np.mean(folds), abs=1e-14)
        assert one.trivial == pytest.approx(peer(y, trivial, sample_weight=w), abs=1e-14)
        assert one.interval[0] < one.value < one.interval[1]
    json.dumps(as_data(audit.model_dump()), allow_nan=False)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(
    "data", generated(25, digits=1) + generated(60, weighted=True) + wide(40) + wide(40, True)
)
def test_each_change_is_that_of_the_reference_formula_without_one_unit(data, grouped):
    rows = np.arange(len(data.first.truth))
    data = replace(data, group=rows % 9 if grouped else None, parameters={"beta": 2, "k": 3})
    units = Units.of(data)
    found = units.changes(data.by_score(), from_totals(data))
    for bundle in range(4):
        left_out = rows[units.bundle == bundle]
        assert set(left_out) == set(rows[rows % 9 == left_out[0] % 9] if grouped else left_out[:1])
        rest = data.take(np.delete(rows, left_out))
        for formula in from_totals(data):
            expected = rest.value(formula) - data.value(formula)
            got = found[formula.id].left_out[bundle]
            assert (
                got == pytest.approx(expected, abs=1e-12) or not np.isfinite([got, expected]).any()
            )


@pytest.mark.parametrize("prevalence", [0.4, 0.002])
def test_grouped_intervals_of_a_large_file_are_as_wide_as_delongs(prevalence):
    rng = np.random.default_rng(1)
    y = (rng.random(50_000) < prevalence).astype(int)
    s = rng.normal(y, 1)
    data = Predictions(scores=FloatTable(y, s, None), classes=("0", "1"))
    auc = metrics.roc_auc_score(y, s)
    low, high = intervals_of(data, "roc-auc")["roc-auc"]
    rank = stats.rankdata(s)
    placements = [(rank[y == c] - stats.rankdata(s[y == c])) / (y != c).sum() for c in (0, 1)]
    error = math.sqrt(sum(p.var(ddof=1) / len(p) for p in placements))
    # 1,000 bundles leave the width a standard error of about 2%.
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert (low + high) / 2 == pytest.approx(auc, abs=0.3 * error)


def test_an_area_that_rests_on_one_row_has_no_interval():
    scores = FloatTable(np.array([1] + [0] * 19), np.linspace(0.9, 0.1, 20), None)
    data = Predictions(scores=scores, classes=("0", "1"))
    assert list(intervals_of(data, "roc-auc", "brier")) == ["brier"]


def test_a_perfect_score_has_an_exact_interval_or_one_with_room_for_unseen_rows():
    truth = np.array([1] * 15 + [0] * 25)
    data = Predictions(scores=FloatTable(truth, truth / 1.0, None), classes=("0", "1")).cut_at(0.5)
    found = intervals_of(data, "tpr", "accuracy", "jaccard", "f1", "mcc", "roc-auc")
    for id, rows in (("tpr", 15), ("accuracy", 40)):
        assert found[id] == pytest.approx(tuple(stats.binomtest(rows, rows).proportion_ci()))
    assert found["f1"] == pytest.approx((2 * 0.7820 / 1.7820, 1), abs=1e-4)
    # 3.7 more rows of either class, tied with the other class.
    lost = math.hypot(0.5 * 3.7 / 18.7, 0.5 * 3.7 / 28.7)
    assert found["roc-auc"] == pytest.approx((1 - lost, 1))
    assert found["mcc"][0] < 0.8


def test_repeating_each_row_within_a_group_adds_no_precision():
    for data in generated(100):
        ids = [f.id for f in from_totals(data) if f.id in ("accuracy", "roc-auc", "mcc", "mse")]
        copies = np.arange(100).repeat(6)
        once, grouped = (
            intervals_of(d, *ids) for d in (data, replace(data.take(copies), group=copies))
        )
        for id in ids:
            assert np.ptp(grouped[id]) == pytest.approx(np.ptp(once[id]), rel=0.06), id


def test_a_formula_without_totals_is_resampled_row_by_row_in_a_small_file():
    data = generated(200)[2]
    y, p, _ = data.targets.arrays()
    peer = stats.pearsonr(y, p).confidence_interval()
    found = intervals_of(data, "pearson", "max-error")
    assert found == {"pearson": pytest.approx(peer, abs=0.015)}


@pytest.mark.parametrize("weighted", [False, True])
def test_every_declared_variant_and_mistake_gives_its_exact_value_in_an_audit(weighted):
    binary, many, regression = generated(40, weighted)
    tied = binary.with_scores(np.floor(binary.scores.output * 9) / 9 + 0.0503)
    never_predicted = many.each(lambda rows: rows.changed(output=rows.output % 3))
    for data in (tied, never_predicted, regression):
        for formula in from_totals(data):
            truth, output, weight = data.table(formula).arrays()
            exact = (1,) * 40 if weight is None else tuple(map(Fraction, weight))
            columns = tuple(truth.tolist()), tuple(output.tolist())
            table = Table(*columns, exact, len(data.classes))
            ours = [data.value(formula)] + [one.value for one in alternatives(data, [formula])]
            mistakes = (
                partial(m.compute, formula.definition)
                for m in formula.every_mistake
                if data.tables[formula.domain]
            )
            for definition in (*mistakes, *(variant.definition for variant in formula.variants)):
                with suppress(Undecidable):
                    if isinstance(value := definition(table), Fraction):
                        assert np.isclose(ours, float(value), 1e-12, 1e-12).any(), formula.id


@pytest.mark.parametrize("weighted", [False, True])
def test_every_formula_that_fits_can_be_claimed(weighted):
    claimed = set()
    parameters = {"beta": 2, "alpha": 0.3, "delta": 1, "power": 1.5, "max_fpr": 0.5, "k": 2}
    for data in generated(20, weighted) + wide(20, weighted):
        data = replace(data, parameters=parameters)
        for formula in (f for f in selection.fitting(data) if f.id not in claimed):
            value = data.value(formula)
            assert claims.judge(claims.parse(f"{formula.id}={value:.6f}"), data).verdict == "right"
            assert claims.judge(claims.parse(f"{formula.id}=77.125"), data).verdict == "unexplained"
            claimed.add(formula.id)
    of_one_label_a_row = {
        id
        for id, f in FORMULAS.items()
        if f.shape == "scalar" and f.domain.id in DOMAINS and not f.domain.id.endswith("-columns")
    }
    ordered = {"cohen-kappa:linear", "cohen-kappa:quadratic"}
    assert of_one_label_a_row - claimed == {"cohen-kappa:binary", *ordered}


@pytest.mark.parametrize("weight", [None, np.array([1.0, 3.0, 9.0])])
def test_a_part_of_a_file_keeps_its_weights(weight):
    part = FloatTable(np.array([0.5, 1.5, 2.5]), np.zeros(3), weight).take(slice(2))
    assert part.mean(lambda y, p: y - p) == (1 if weight is None else 1.25)
