"""Once there is a baseline, a check that gets worse fails, for every kind of subject."""

import shutil
from pathlib import Path

import pytest

MSE = """
import numpy as np

def mse(y_true, y_pred):
    return np.mean((np.asarray(y_true{cast}) - np.asarray(y_pred{cast})) ** 2)
"""


@pytest.mark.parametrize("accepting", [(), ("--only", "mse/as-truth-column")])
def test_a_new_warning_fails_where_the_check_passed_before(accepting, project):
    project.write("m.py", MSE.format(cast=", float"))
    project.check("m.py:mse", "mse")
    project.accept(*accepting)
    assert project.check("m.py:mse", "mse").returncode == 0
    project.write("m.py", MSE.format(cast=""))
    assert project.check("m.py:mse", "mse").returncode == 1
    assert "passed in the baseline" in project.findings("fail")["mse/as-uint8"]["reason"]
    project.accept()
    assert project.check("m.py:mse", "mse").returncode == 0
    assert project.findings("warn")["mse/as-uint8"]["status"] == "known"


def test_a_warning_from_a_check_that_the_baseline_never_saw_stays_a_warning(project):
    project.write("m.py", MSE.format(cast=""))
    project.check("m.py:mse", "mse", "--only", "*/definition")
    project.accept()
    assert project.check("m.py:mse", "mse").returncode == 0
    assert project.findings("warn")["mse/as-uint8"].get("status", "new") == "new"


FOLDS = """
import numpy as np

def folds(y, k, seed):
    rows = np.random.{generator}(seed).permutation(len(y))
    tests = {tests}
    return [(np.setdiff1d(rows, test[:{most}]), test[:{most}]) for test in tests]
"""
FAULTS = {
    "a known mistake": "rows[: len(y) // k * k].reshape(k, -1)",
    "no known mistake": "np.array_split(rows[1:], k)",
}


@pytest.mark.parametrize("tests", FAULTS.values(), ids=FAULTS)
def test_a_second_fault_in_a_splitter_is_not_excused_by_the_first(tests, project):
    def check(*options, most=None, generator="RandomState"):
        project.write("m.py", FOLDS.format(tests=tests, most=most, generator=generator))
        return project.check("m.py:folds", "kfold", "--only", "*/partition", *options).returncode

    assert check() == 1
    project.accept()
    assert check() == 0
    assert check("--seed", "5", generator="default_rng") == 0
    assert check(most=25) == 1
    assert project.findings("fail")["kfold/not-a-partition"]["status"] == "known"
    project.accept()
    assert check(most=25) == 0


RELEASED = Path(__file__).parents[1] / "formats" / "accepted-at-format-2"
"""What enew wrote at 707fcf2, for the findings whose verdicts have changed since."""


@pytest.mark.parametrize(
    "arguments",
    [
        "m.py:rmse rmse",
        "m.py:interval proportion-interval",
        "m.py:folds kfold --only */partition",
        "m.py:group_folds group-kfold --only */impossible",
        "m.py:nearest out-of-fold --data d.csv --truth y",
        "m.py:leaking out-of-fold --data d.csv --truth y --only */own-label",
    ],
)
def test_what_was_accepted_stays_accepted(arguments, project):
    shutil.copytree(RELEASED, project.folder, dirs_exist_ok=True)
    for _ in ("as it was", "after it has been written again"):
        done = project.check(*arguments.split())
        assert done.returncode == 0, done.stdout
        assert {finding.get("status") for finding in project.run["findings"]} == {"known"}
        project.accept()


def test_an_accepted_fault_may_show_in_more_families_where_the_tolerance_has_changed(project):
    shutil.copytree(
        RELEASED.with_name("one-pass-r2-at-format-2"), project.folder, dirs_exist_ok=True
    )
    done = project.enew(
        "check", "m.py:R2", "--as", "r2", "--only", "*/definition/long-runs-of-ties"
    )
    assert (done.returncode, project.run["results"][0]["verdict"]) == (0, "warn"), done.stdout
