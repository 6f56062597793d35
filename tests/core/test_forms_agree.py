"""The forms of one formula in a subject are held to each other."""

import numpy as np
import pytest

import enew
from enew import estimators as est

pytestmark = pytest.mark.usefixtures("forget_formulas")


def precision_or(stand_in):
    def precision(y, p):
        if not np.any(p):
            if stand_in is None:
                raise ValueError("nothing is predicted positive")
            return stand_in
        return est.precision(y, p)

    return precision


def agreement(formula, first, second):
    subject = enew.Subject("two", {formula: [first, second]})
    run = enew.check(subject, only="*/forms-agree", effort="quick")
    (result,) = run.results
    return result


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [(0.0, 0.0, "pass"), (0.0, 1.0, "fail"), (0.0, np.nan, "fail"), (None, np.nan, "warn")],
)
def test_stand_ins_must_agree(first, second, verdict):
    assert agreement("precision", precision_or(first), precision_or(second)).verdict == verdict


def mape_in_percent(y, p):
    return 100 * est.mape(y, p)


def test_a_convention_must_agree():
    result = agreement("mape", est.mape, mape_in_percent)
    assert (result.verdict, result.cause) == ("fail", "forms-disagree")
    with pytest.raises(SystemExit, match="1"):
        exec(result.counterexample.script, {"np": np, "subject": mape_in_percent})


TWO_UNITS = """
distribution = "enew"
library = "enew"
setup = "from enew.estimators import mape"
[[implementation]]
formula = "mape"
call = "mape(y_true, y_pred)"
[[implementation]]
formula = "mape"
label = "percent"
call = "100 * mape(y_true, y_pred)"
"""


@pytest.mark.parametrize(("declared", "code"), [("", 1), ("conventions = {scale = 'percent'}", 0)])
def test_a_declared_convention_may_differ(project, declared, code):
    project.write("two.toml", TWO_UNITS + declared)
    assert enew.check("two.toml", only="*/forms-agree").exit_code == code


def test_float32_is_no_disagreement():
    def in_float32(y, p):
        return np.abs(np.float32(y) - np.float32(p)).mean()

    assert agreement("mae", est.mae, in_float32).verdict == "pass"


def test_forms_of_a_formula_without_a_reference_must_agree():
    spread = enew.formula("spread-of-errors", inputs="targets", laws=["row-order"])
    forms = {spread: [lambda y, p: np.std(y - p), lambda y, p: np.ptp(y - p)]}
    (result,) = enew.check(enew.Subject("two", forms), only="*/forms-agree").results
    assert result.verdict == "fail"


def test_the_forms_of_a_procedure_get_a_warning():
    def unshuffled(y, k, seed):
        return est.kfold(y, k, 0)

    result = agreement("kfold", est.kfold, unshuffled)
    assert (result.verdict, "shuffle = unshuffled" in result.summary) == ("warn", True)


def test_an_accepted_disagreement_stays_accepted(project):
    project.write("two.toml", TWO_UNITS)
    assert project.check("two.toml", None, "--only", "*/forms-agree").returncode == 1
    project.accept()
    assert project.check("two.toml", None, "--only", "*/forms-agree").returncode == 0
