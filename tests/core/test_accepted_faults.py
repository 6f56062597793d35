"""An accepted finding excuses its own fault, in its own function, on any seed, and nothing else."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import enew
from enew.findings import accepting, baseline
from enew.subjects import sources

BASELINE = Path("enew-baseline.toml")
FAMILIES = ("ordinary", "exhaustive", "small-scale", "every-size", "tied-scores", "all-tied")
ONLY = [f"*/definition/{family}" for family in (*FAMILIES, "*-weights")]


def check(function, formula, **options):
    options = {"only": ONLY, "baseline": BASELINE if BASELINE.exists() else None} | options
    return enew.check(enew.Subject("mine", {formula: function}), **options)


def accept(run):
    assert run.exit_code == 1
    accepting.accept(run, "why", BASELINE)


def statuses(run):
    return sorted(finding.status for finding in run.findings if finding.verdict == "fail")


def mae(y, p, sample_weight=None, average=np.average, places=6, rows=slice(None)):
    weights = {} if sample_weight is None else {"weights": sample_weight[rows]}
    return round(float(average(abs(y - p)[rows], **weights)), places)


def median(errors, weights=None):
    return np.median(errors)


def auc(y, s, tie=0.0, longest=np.inf):
    high, low = s[y == 1, None], s[y == 0]
    return np.mean((high > low) + (tie if len(y) <= longest else 0.25) * (high == low))


def recall(y, p, sample_weight=None, epsilon=1e-7, least=0.0):
    w = np.ones(len(y)) if sample_weight is None else np.maximum(sample_weight, least)
    return w @ (y * p) / (w @ y + epsilon)


def odd_mse(y, p, factor=1.0):
    return np.mean((y - p) ** 2) + np.ptp(y) * (factor if len(y) > 500 else 1)


def unweighted_mae(y, p, sample_weight=None):
    return mae(y, p)


# The formula, the accepted fault, and that fault with a second one beside it.
BESIDE = {
    "rounding, and lost rows": ("mae", mae, partial(mae, rows=slice(1000))),
    "rounding, and lost weights": ("mae", mae, unweighted_mae),
    "ties, and other ties when long": ("roc-auc", auc, partial(auc, longest=12)),
    "an epsilon, and zero weights": (
        "recall",
        recall,
        lambda y, p, w=None: recall(y, p, w if w is None else w + (w == 0)),
    ),
    "no known mistake, and worse when long": ("mse", odd_mse, partial(odd_mse, factor=2.0)),
}


@pytest.mark.parametrize("name", BESIDE)
@pytest.mark.one_in(8)
def test_a_second_fault_is_new_and_the_first_stays_known(name, project):
    formula, first, both = BESIDE[name]
    accept(check(first, formula))
    for seed in (0, 1):
        assert check(first, formula, seed=seed).exit_code == 0
        run = check(both, formula, seed=seed)
        assert run.exit_code == 1
        assert {"known", "new"} <= set(statuses(run))
    accept(run)
    assert check(both, formula, seed=2).exit_code == 0


@pytest.mark.parametrize(
    "other",
    [
        partial(mae, average=median),
        partial(mae, places=5),
        lambda y, p: round(mae(y, p) * 1.0001, 6),
    ],
)
@pytest.mark.one_in(6)
def test_another_fault_with_the_same_id_is_not_excused(other, project):
    accept(check(mae, "mae"))
    assert check(other, "mae", seed=3).exit_code == 1


def test_a_fault_accepted_on_a_few_checks_stays_known_on_all(project):
    accept(check(mae, "mae", only="*/definition/ordinary"))
    assert statuses(check(mae, "mae")) == ["known"]


def test_an_accepted_fault_stays_known_where_another_way_of_batching_is_right(project):
    class LastBatch:
        def update(self, y, p):
            self.value = np.mean(abs(y - p))

        def compute(self):
            return self.value

    options = {"only": ["*/batches/*"], "effort": "quick"}
    accept(check(LastBatch, "mae", **options))
    assert statuses(check(LastBatch, "mae", **options)) == ["known"]


def test_accepting_again_pins_an_entry_of_format_1_and_keeps_its_reason(project):
    BASELINE.write_text((Path(__file__).parents[1] / "formats/baseline-1.toml").read_text())
    before = baseline.read(BASELINE).finding[0]
    project.write_auc(tie=0)
    run = enew.check("metrics.py:auc", "roc-auc", baseline=BASELINE, only=ONLY, jobs=1)
    accepting.accept(run, "another", BASELINE)
    after = baseline.read(BASELINE).finding[0]
    assert (after.id, after.reason) == (before.id, before.reason)
    assert after.behaviour.mistake == "ties-as-0"


def test_a_finding_belongs_to_its_own_file(project):
    project.write_auc(tie=0)
    for folder in ("old", "new"):
        project.write(f"{folder}/metrics.py", Path("metrics.py").read_text())
    run = partial(enew.check, formula="roc-auc", only="*/definition/all-tied", jobs=1)
    accept(run("old/metrics.py:auc"))
    names = [
        "old/metrics.py",
        "./old/metrics.py",
        "old.metrics",
        "new/metrics.py",
        "metrics.py",
        "metrics",
    ]
    assert [run(f"{name}:auc", baseline=BASELINE).exit_code for name in names] == [0, 0, 0, 1, 1, 1]


def test_lambdas_have_names_of_their_own():
    first = lambda y, p: np.mean(y - p)  # noqa: E731
    second, third = (lambda y, p: np.sum(y - p)), (lambda y, p: np.sum(y + p))
    made = [lambda y, p, power=power: np.mean((y - p) ** power) for power in (1, 3)]
    names = [sources.source_of(each, "mae").name for each in (first, second, third, *made)]
    assert len(set(names)) == 5


LAMBDAS = """
from functools import partial
import numpy as np
from enew import conformance

def power(y, p, n):
    return np.mean(abs(y - p) ** n)

ONLY = "*/definition/ordinary"
test_a = conformance(lambda y, p: np.median(abs(y - p)), "mae", only=ONLY)
test_b = conformance(lambda y, p: np.median(abs(p - y)), "mae", only=ONLY)
test_c = conformance(partial(power, n=2), "mae", only=ONLY)
test_d = conformance(partial(power, n=3), "mae", only=ONLY)
"""


def test_anonymous_functions_share_neither_a_report_nor_an_entry(project):
    project.write("test_it.py", LAMBDAS)
    project.python("-m", "pytest", "--enew-report", "enew-report")
    assert len(project.run["findings"]) == 4
    project.python("-m", "pytest", "--enew-report", "enew-report", "-k", "test_a or test_c")
    project.enew("accept", "enew-report/run.json", "--reason", "why")
    assert "2 failed, 2 xfailed" in project.python("-m", "pytest").stdout


@pytest.mark.parametrize(("change", "status"), [("", "known"), (" / 2", "new")])
def test_a_library_s_known_finding_stays_known_in_a_later_release(change, status, project):
    project.write(
        "sitecustomize.py",
        f"""
        import sklearn.metrics
        sklearn.__version__, r2 = "9.0", sklearn.metrics.r2_score
        sklearn.metrics.r2_score = lambda *a, **k: (v{change} if (v := r2(*a, **k)) < -1e20 else v)
        """,
    )
    project.write("python", f'#!/bin/sh\nPYTHONPATH=. exec {__import__("sys").executable} "$@"\n')
    Path("python").chmod(0o755)
    run = enew.check("sklearn", python="./python", only="r2/*/inexact-constants", jobs=1)
    assert run.subjects[0].version == "9.0"
    assert [(f.id, f.status) for f in run.findings] == [("r2/if-constant-target", status)]


def test_what_a_library_documents_is_a_warning(project):
    project.write(
        "numpy.toml",
        """
        distribution = "numpy"
        [[implementation]]
        formula = "mae"
        call = "np.median(abs(y_true - y_pred))"
        [[known]]
        findings = ["mae/median"]
        releases = ">1"
        documented = true
        reason = "It says so."
        """,
    )
    (finding,) = enew.check("numpy.toml", only="*/definition/ordinary", jobs=1).findings
    assert (finding.verdict, finding.status) == ("warn", "known")
