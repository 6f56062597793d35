"""Files with no truth column: a mark or a number for each item and model."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.contingency_tables import mcnemar
from typer.testing import CliRunner

from enew import audit_predictions
from enew.cli import app
from enew.properties.records.errors import UsageError

RNG = np.random.default_rng(31)
SUBJECT = np.arange(20).repeat(15)
EASE = RNG.normal(size=20)[SUBJECT] + RNG.normal(size=300)
WIDE = pd.DataFrame(
    {
        "question": [f"q{n}" for n in range(300)],
        "subject": SUBJECT,
        "small": EASE + RNG.normal(0, 0.5, 300) > 0,
        "large": EASE + RNG.normal(0, 0.5, 300) > -0.8,
        "slow": 10 + EASE,
        "quick": 9.5 + EASE + RNG.normal(0, 0.5, 300),
    }
)
LONG = WIDE.melt(["question", "subject"], ["small", "large"], "model", "correct")
IN_ROWS = {"result": "correct", "model": "model", "item": "question"}


def test_marks_give_each_models_share_and_mcnemars_test(tmp_path):
    WIDE.to_csv(tmp_path / "marks.csv", index=False)
    options = f"--result small --result large --claim accuracy@large={WIDE.large.mean():.3f}"
    command = ["audit", str(tmp_path / "marks.csv"), *options.split(), "--out", str(tmp_path)]
    ran = CliRunner().invoke(app, command)
    saved = json.loads((tmp_path / "audit.json").read_text("utf-8"))
    assert (ran.exit_code, saved["task"]) == (0, "results")
    for model in saved["models"]:
        (mean,), right = model["measures"], int(WIDE[model["name"]].sum())
        assert mean["value"] == pytest.approx(right / 300)
        wilson = stats.binomtest(right, 300).proportion_ci(method="wilson")
        assert mean["interval"] == pytest.approx(list(wilson))
    (gain,) = saved["comparisons"]
    assert gain["p_value"] == pytest.approx(mcnemar(pd.crosstab(WIDE.small, WIDE.large)).pvalue)
    assert gain["better"] == "large"


def test_numbers_get_the_paired_t_and_neither_is_called_better():
    audit = audit_predictions(WIDE, result=["slow", "quick"])
    (gain,) = audit.comparisons
    assert audit.values == {"mean": pytest.approx(WIDE.slow.mean())}
    assert gain.p_value == pytest.approx(stats.ttest_rel(WIDE.quick, WIDE.slow).pvalue)
    assert (gain.higher, gain.better) == ("slow", None)


def test_groups_widen_the_interval_and_the_test_is_the_cluster_robust_one():
    alone, grouped = (
        audit_predictions(WIDE, result=["small", "large"], group=g) for g in (None, "subject")
    )
    assert np.ptp(grouped.measures[0].interval) > 2 * np.ptp(alone.measures[0].interval)
    frame = WIDE.assign(gain=1.0 * WIDE.large - WIDE.small)
    peer = ols("gain ~ 1", frame).fit(cov_type="cluster", cov_kwds={"groups": SUBJECT}, use_t=True)
    assert grouped.comparisons[0].p_value == pytest.approx(peer.pvalues.iloc[0])


@pytest.mark.parametrize("words", [(0, 1), ("Incorrect", "Correct"), ("fail", "pass"), ("I", "C")])
def test_a_row_for_each_item_and_model_is_paired_by_the_item(words):
    shuffled = pd.concat([LONG[:1], LONG[1:].sample(frac=1, random_state=0)])
    shuffled["correct"] = np.array(words)[shuffled.correct.astype(int)]
    found = audit_predictions(shuffled, **IN_ROWS, group="subject")
    expected = audit_predictions(WIDE, result=["small", "large"], group="subject")
    assert (found.rows, found.items, found.values) == (600, 300, expected.values)
    assert found.comparisons[0].interval == pytest.approx(expected.comparisons[0].interval)


def test_an_item_that_a_model_lacks_is_dropped_only_if_asked():
    with pytest.raises(UsageError, match="'q0' does not have a row for every model"):
        audit_predictions(LONG[1:], **IN_ROWS)
    audit = audit_predictions(LONG[1:], **IN_ROWS, drop_missing=True)
    assert audit.models[1].values["mean"] == pytest.approx(WIDE.large[1:].mean())
    assert "Dropped 1 of 300 items that a model lacks." in audit.notes


def test_repeated_tries_at_an_item_count_as_one_item():
    once, thrice = (audit_predictions(pd.concat([LONG] * n), **IN_ROWS) for n in (1, 3))
    assert thrice.measures[0].interval == once.measures[0].interval


def test_the_mean_over_subjects_explains_a_claim():
    some = WIDE[7:]
    claim = f"mean={some.groupby('subject').small.mean().mean():.5f}"
    audit = audit_predictions(some, result="small", group="subject", claims=claim)
    assert audit.claims[0].explanations[0].way == "the mean of the groups' means is taken"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"result": "lost"}, "--result: there is no column 'lost'"),
        ({"result": "question"}, "'q0' is not a mark"),
        ({"result": "small", "truth": "large"}, "--truth has no meaning"),
        ({"result": "small", "threshold": 0.5}, "--threshold has no meaning"),
        ({"result": "small", "model": "subject"}, "--model and --item go together"),
        ({"result": "slow", "claims": "accuracy=0.50"}, "has only their mean"),
        ({"prediction": "small"}, "with --truth. If the file holds only a mark"),
    ],
)
def test_what_cannot_be_read_as_results_names_its_cause(options, message):
    with pytest.raises(UsageError, match=message):
        audit_predictions(WIDE, **options)
