"""A report says of each function whether it can be trusted, and tells of each cause once."""

import numpy as np
import pytest
from markdown_it import MarkdownIt

import enew
from enew import estimators as est
from enew.estimators.spec.formula import FORMULAS
from enew.findings.accepting import accept
from enew.reports import compare, terminal
from enew.reports.functions import function_lines
from enew.reports.markdown import markdown
from enew.reports.page import page
from enew.reports.views import views

FAMILIES = [
    f"*/{name}"
    for name in ("ordinary", "tied-scores", "all-tied", "tiny-weights", "negative-weights")
]


def mean_error(y_true, y_pred, sample_weight=None):
    return np.average(np.abs(y_true - y_pred), weights=sample_weight)


def squared_error(y_true, y_pred, sample_weight=None):
    return np.average((y_true - y_pred) ** 2, weights=sample_weight)


def root_error(y_true, y_pred, sample_weight=None):
    if sample_weight is not None and np.abs(sample_weight).sum() < 1e-8:
        return 0.0
    return abs(squared_error(y_true, y_pred, sample_weight)) ** 0.5


def area(y_true, y_score):
    return np.mean(y_score[y_true == 1, None] > y_score[y_true == 0])


def largest_error(y_true, y_pred):
    return 1.001 * np.abs(y_true - y_pred).max()


def hit_rate(y_true, y_pred):
    return np.mean(y_true != y_pred)


FUNCTIONS = {
    "mae": mean_error,
    "mse": squared_error,
    "rmse": root_error,
    "roc-auc": area,
    "max-error": largest_error,
    "accuracy": hit_rate,
}


@pytest.fixture(scope="module")
def run():
    return enew.check(enew.Subject("lib", FUNCTIONS), only=FAMILIES)


def test_each_function_has_one_line_that_says_when_it_is_wrong(run):
    lines = {line.name: line for line in function_lines(views([run])[0])}
    said = {name: (each.on_ordinary_data, each.notes[0][1]) for name, each in lines.items()}
    assert said["area"] == ("right", "wrong with tied scores")
    assert said["root_error"] == ("right", "wrong with very small weights")
    assert said["mean_error"] == ("right", "no error for a negative weight")
    assert [name for name in said if said[name][0] == "wrong"] == ["hit_rate", "largest_error"]
    html = page([run])
    assert html.index('id="functions"') < html.index('id="findings"')


def test_a_function_is_not_called_right_on_data_that_a_filter_left_out():
    filtered = enew.check(enew.Subject("lib", FUNCTIONS), only="*/negative-weights")
    assert {line.on_ordinary_data for line in function_lines(views([filtered])[0])} == {
        "not decided"
    }


def test_findings_are_ordered_by_reach_and_then_by_harm(run):
    leads = [fault.lead for fault in views([run])[0].faults("new")]
    assert [(each.call, each.impact.reach) for each in leads[:4]] == [
        ("hit_rate", "ordinary"),
        ("largest_error", "ordinary"),
        ("area", "realistic"),
        ("root_error", "limits"),
    ]
    right, got = leads[1].impact.values
    assert (got / right, leads[1].impact.harm) == pytest.approx((1.001, 0.001))


def test_one_cause_is_told_once_and_every_document_gives_one_count(run, tmp_path):
    assert len(run.findings) == 7
    for text in (terminal.as_text(run), markdown([run])):
        assert text.count("for a negative weight, with no error") == 1
        assert "4 failures and 1 warning, from" in text
    assert page([run]).count('class="card finding fold') == 5
    *accepted, done = accept(run, "for now", tmp_path / "baseline.toml")
    assert (len(accepted), "5 accepted" in done) == (5, True)
    assert (tmp_path / "baseline.toml").read_text().count("[[finding]]") == 7


def test_the_summary_s_sentences_are_prose(run):
    html = MarkdownIt().render(markdown([run]))
    assert "<p>The error appears only with tied scores." in html


def test_side_by_side_has_one_group_for_each_cause_with_the_failures_first():
    right = {"mae": est.mae, "mse": est.mse, "roc-auc": est.roc_auc}
    wrong = {id: FUNCTIONS[id] for id in right}
    both = enew.check([enew.Subject("a", wrong), enew.Subject("b", right)], only=FAMILIES)
    causes = compare.value_differences(views([both]))
    assert [[row.finding.parts.topic for row in rows] for rows in causes] == [
        ["roc-auc"],
        ["mae", "mse"],
    ]


def on_probabilities_only(y_true, y_score):
    if y_score.min() < 0 or not np.allclose(y_score.sum(axis=1), 1):
        raise ValueError("not probabilities")
    return FORMULAS["roc-auc-ovr:macro"].fast(y_true, y_score)


@pytest.mark.parametrize(
    ("function", "formula", "only", "says"),
    [
        (area, "roc-auc", "*/as-uint8-scores", "already wrong on the same values"),
        (on_probabilities_only, "roc-auc-ovr:macro", "*/large-logits", "sum to 1"),
    ],
)
def test_a_skip_gives_its_real_reason(function, formula, only, says):
    (skipped,) = enew.check(function, formula, only=only).results
    assert (skipped.verdict, says in skipped.summary) == ("skip", True), skipped.summary


def test_a_floor_that_only_tiny_predictions_feel_is_not_called_wrong_on_ordinary_data():
    def deviance(y_true, y_pred):
        return est.poisson_deviance(y_true, np.where(y_pred > 0, np.maximum(y_pred, 1e-7), y_pred))

    run = enew.check(deviance, "poisson-deviance", only=["*/every-value", "*/small-scale"])
    assert [(each.id, each.impact.reach) for each in run.findings] == [
        ("poisson-deviance/clipped-inputs", "limits")
    ]


def test_a_mean_over_batches_is_not_put_down_to_float32_where_its_error_is_slight():
    class MeanOfBatches:
        def __init__(self):
            self.values = []

        def update(self, y_true, y_pred):
            self.values.append(np.float32(est.pearson(y_true, y_pred)))

        def compute(self):
            return np.mean(self.values, dtype=np.float32)

    run = enew.check(MeanOfBatches, "pearson", only="*/batches/long-runs-of-ties", effort="quick")
    assert [each.id for each in run.findings] == ["pearson/batches"]
