import numpy as np
import pytest
from core import correct
from core.correct import CORRECT

import enew
from enew import Subject
from enew.estimators.spec.formula import FORMULAS
from enew.properties.metrics import probes
from enew.properties.metrics.assumptions import Conventions


def convention_check(*subject):
    (result,) = enew.check(*subject, only="*/convention").results
    return result, {convention.name: convention.choice for convention in result.conventions}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("precision_that_raises", {"if-no-predicted-positives": "raises", "precision": "float64"}),
        ("precision_with_zero_division", {"if-no-predicted-positives": "0"}),
        ("recall_of_scores", {"at-threshold": "positive", "outside-0-1": "as given"}),
        ("f1_harmonic", {"form": "harmonic"}),
        ("f1_in_float32", {"form": "counts", "precision": "float32"}),
        ("matrix_with_truth_in_rows", {"rows": "truth", "classes": "declared"}),
        ("macro_precision_skipping_empty_classes", {"undefined-class": "left out"}),
        ("auc_of_float32_scores", {"precision": "float32"}),
        ("ap_by_trapezoids", {"area": "trapezoid"}),
        ("roc_as_points", {"layout": "points"}),
        ("log_loss_clipped", {"zero-probability": "clips at 1e-15"}),
        ("log_loss_with_a_floor", {"zero-probability": "raises to 3e-13"}),
        ("log_loss_adding_epsilon", {"zero-probability": "adds 1e-12"}),
        ("brier_over_both_classes", {"classes-summed": "both"}),
        ("mse_by_a_float32_dot_product", {"precision": "float32"}),
    ],
)
def test_conventions_are_named(name, expected):
    result, choices = convention_check(*CORRECT[name])
    assert result.verdict == ("warn" if name == "ap_by_trapezoids" else "pass")
    assert expected.items() <= choices.items()


@pytest.mark.parametrize(("most", "choice"), [(1 - 1e-7, "clips at"), (1, "raises to")])
def test_a_clip_of_class_probabilities_is_told_from_a_floor(most, choice):
    def log_loss(y, p):
        return -np.log(np.clip(p[np.arange(len(y)), y], 1e-7, most)).mean()

    result, choices = convention_check(log_loss, "log-loss:multiclass")
    assert (result.verdict, choices["zero-probability"]) == ("pass", f"{choice} 1e-07")


def test_a_fault_on_some_truths_of_one_class_is_not_taken_for_a_convention():
    def macro_ap(y_true, y_score):
        seen = np.unique(y_true)
        values = [enew.estimators.average_precision(y_true == c, y_score[:, c]) for c in seen]
        return sum(values) / (len(seen) if y_true.any() else y_score.shape[1])

    _, found = convention_check(macro_ap, "average-precision:macro")
    assert (found["no-negatives"], found["undefined-class"]) == ("1", "left out")


def test_a_declared_convention_is_enforced():
    def declaring(area):
        formulas = {"average-precision": correct.ap_by_trapezoids}
        return Subject("s", formulas, conventions={"average-precision": {"area": area}})

    assert convention_check(declaring("trapezoid"))[0].verdict == "pass"
    result, _ = convention_check(declaring("step"))
    assert result.verdict == "fail"
    assert "declared as 'step', but the answers show 'trapezoid'" in result.summary


def test_a_declared_precision_is_enforced():
    subject = Subject("s", {"f1": correct.f1_in_float32}, precision="float64")
    assert convention_check(subject)[0].verdict == "fail"


def test_a_representation_that_is_accepted_must_be_read_right():
    formulas = {"mse": lambda y, p: np.mean((y - p) ** 2)}
    for accepts, verdict in (([], "warn"), (["uint8"], "fail")):
        run = enew.check(Subject("s", formulas, accepts=accepts), only="*/as-uint8")
        assert [result.verdict for result in run.results] == [verdict]


def test_binning_warns_and_choosing_the_direction_fails_unless_declared():
    def binned(y, s):
        return correct.auc_by_mid_ranks(y, np.minimum(np.floor(s * 199), 198))

    def either_way(y, s):
        return max(correct.auc_by_mid_ranks(y, s), correct.auc_by_mid_ranks(y, -s))

    for function, verdict, choice in (
        (binned, "warn", {"thresholds": "200"}),
        (either_way, "fail", {"direction": "whichever scores better"}),
    ):
        result, choices = convention_check(function, "roc-auc")
        assert result.verdict == verdict
        assert choice.items() <= choices.items()
        declared = Subject("s", {"roc-auc": function}, conventions={"roc-auc": choice})
        assert enew.check(declared, only=["*/convention", "*/ordinary"]).findings == []


@pytest.mark.parametrize("id", [id for id, f in FORMULAS.items() if f.domain.id == "labels"])
@pytest.mark.parametrize("name", probes.INTERFACE_WITNESSES)
def test_a_convention_s_witness_moves_every_label_metric(id, name):
    formula = FORMULAS[id]
    readings = [
        Conventions(formula, None, interface={name: choice}) for choice in probes.INTERFACE[name]
    ]
    first, second = (
        formula.definition(r.table(probes.INTERFACE_WITNESSES[name])) for r in readings
    )
    assert first != second or id == "prevalence"


@pytest.mark.parametrize("id", FORMULAS)
def test_every_choice_of_a_variant_is_described(id):
    described = {each.name: each.choices for each in FORMULAS[id].conventions}
    chosen = {pair for variant in FORMULAS[id].variants for pair in variant.choices.items()}
    assert [choice for name, choice in chosen if not described[name][choice]] == []


@pytest.mark.parametrize("declared", [{"aera": "step"}, {"area": "steps"}])
def test_an_unknown_convention_is_a_usage_error(declared):
    subject = Subject("s", {"ap": correct.ap_in_steps}, conventions={"ap": declared})
    with pytest.raises(ValueError, match=r"It (has|is one of).*(area|step)"):
        enew.check(subject)
