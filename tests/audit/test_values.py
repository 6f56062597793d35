import json
import math
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from enew.audit import claims, intervals
from enew.audit.alternatives import alternatives
from enew.audit.examine import examine
from enew.audit.predictions import Predictions, cut
from enew.estimators.spec.exact import Undecidable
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
        (measure,) = (measure for measure in audit.measures if measure.formula == name)
        folds = [peer(y[at], output[at], sample_weight=w[at]) for at in fold == np.c_[:3]]
        assert audit.values[name] == pytest.approx(peer(y, output, sample_weight=w), abs=1e-14)
        assert measure.mean_of_folds == pytest.approx(np.mean(folds), abs=1e-14)
        assert measure.trivial == pytest.approx(peer(y, trivial, sample_weight=w), abs=1e-14)
        assert measure.interval[0] < measure.value < measure.interval[1]
    json.dumps(as_data(audit.model_dump()), allow_nan=False)


@pytest.mark.parametrize("data", generated(25, digits=1) + generated(60, weighted=True))
def test_each_resample_is_the_reference_formula_on_the_resampled_rows(data):
    group, times = intervals.draw(len(data.first.truth))
    found = intervals.replicates(data)
    for resample in range(6):
        index = np.repeat(np.arange(len(group)), times[resample, group].astype(int))
        drawn = data.each(lambda rows, index=index: rows.take(index))
        for formula in data.formulas():
            expected = pytest.approx(drawn.value(formula), abs=1e-12, nan_ok=True)
            assert found[formula.id][resample] == expected, formula.id


@pytest.mark.parametrize("prevalence", [0.4, 0.002])
def test_grouped_intervals_of_a_large_file_are_as_wide_as_delongs(prevalence):
    rng = np.random.default_rng(1)
    y = (rng.random(50_000) < prevalence).astype(int)
    s = rng.normal(y, 1)
    data = Predictions(scores=FloatTable(y, s, None))
    auc = metrics.roc_auc_score(y, s)
    low, high = intervals.intervals(data, {"roc-auc": auc})["roc-auc"]
    rank = stats.rankdata(s)
    placements = [(rank[y == c] - stats.rankdata(s[y == c])) / (y != c).sum() for c in (0, 1)]
    error = math.sqrt(sum(p.var(ddof=1) / len(p) for p in placements))
    # 1,000 groups and 1,000 resamples leave the width a standard error of about 4%.
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert (low + high) / 2 == pytest.approx(auc, abs=0.3 * error)


def test_a_value_that_resamples_often_lose_has_no_interval():
    scores = FloatTable(np.array([1] + [0] * 19), np.linspace(0.9, 0.1, 20), None)
    found = intervals.intervals(Predictions(scores=scores), {"roc-auc": 1.0, "brier": 0.3})
    assert list(found) == ["brier"]


@pytest.mark.parametrize("weighted", [False, True])
def test_every_declared_variant_and_mistake_gives_its_exact_value_in_an_audit(weighted):
    binary, many, regression = generated(40, weighted)
    tied = binary.with_scores(np.floor(binary.scores.output * 9) / 9 + 0.0503)
    never_predicted = many.each(lambda rows: rows.changed(output=rows.output % 3))
    for data in (tied, never_predicted, regression):
        for formula in data.formulas():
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
def test_a_formula_that_is_not_shown_can_still_be_claimed(weighted):
    claimed = set()
    for data in generated(20, weighted):
        for formula in set(data.claimable()) - set(data.formulas()):
            value = data.value(formula)
            assert claims.judge(claims.parse(f"{formula.id}={value:.6f}"), data).verdict == "right"
            assert claims.judge(claims.parse(f"{formula.id}=77.125"), data).verdict == "unexplained"
            claimed.add(formula.id)
    assert {"cohen-kappa", "eer", "spearman", "msle", "median-absolute-error"} <= claimed
