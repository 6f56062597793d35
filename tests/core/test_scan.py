"""Metrics are recognised by their answers, in a package or one at a time."""

import tomllib

import numpy as np
import pytest

import enew
from enew import estimators as e
from enew.properties.records.errors import UsageError

PACKAGE = """
import os
import time

import numpy as np

def alpha(a, b):
    return float(np.mean(np.abs(a - b)))

def percent_right(y_pred, y_true):
    return 100 * np.mean(y_pred == y_true)

def precision(y_true, y_pred):
    return np.sum(y_true * y_pred) / np.sum(y_true)

def f2(a, b):
    tp = np.sum((a == 1) & (b == 1))
    return 5 * tp / (4 * np.sum(a == 1) + np.sum(b == 1))

def loss(y, p, quantile):
    return np.mean((quantile - (y < p)) * (y - p))

def auc(y, s):
    open("litter.txt", "w").close()
    return np.mean(s[y == 1, None] > s[y == 0])

def r2(y, p):
    return np.corrcoef(y, p)[0, 1] ** 2

def cubed(y, p):
    return np.mean(np.abs(y - p) ** 3)

def hangs(y, p):
    time.sleep(0 if not hasattr(hangs, "seen") else 1e6)
    hangs.seen = True

def exits(y, p):
    os._exit(3)

def plots(y, p):
    import matplotlib.pyplot as plt
    plt.plot(y, p)
    plt.show()

def save(path, rows):
    raise AssertionError("never called")

class Squares:
    def __init__(self):
        self.total = self.rows = 0
    def update_state(self, y, p):
        self.total, self.rows = self.total + np.sum((y - p) ** 2), self.rows + len(y)
    def result(self):
        return self.total / self.rows
"""


def test_a_package_is_scanned_checked_and_written_down(project):
    project.write("lib/shop/__init__.py", "")
    project.write("lib/shop/scores.py", PACKAGE)
    project.write("lib/shop/broken.py", "import no_such_package")
    only = ["--only", "*/definition/ordinary", "--only", "*/definition/all-tied"]
    done = project.enew("scan", "lib/shop", *only, "--jobs", "1")
    assert done.returncode == 1, done.stderr
    said = " ".join(done.stdout.split())
    for words in (
        "precision: it is named like precision, but computes tpr",
        "r2: it is named like r2, but computes something else: the squared correlation",
        "Matches no formula: cubed",
        "hangs: it hangs",
        "exits: it ends the process",
        "Cannot be imported: shop.broken: ModuleNotFoundError",
    ):
        assert words in said
    assert "Not a metric: plots: it draws a plot save" in said
    assert not list(project.folder.rglob("litter.txt"))
    failing = {f["id"].partition("@")[2]: f["verdict"] for f in project.run["findings"]}
    assert failing == {"auc": "fail", "precision": "fail", "r2": "fail"}
    errors = {r["id"] for r in project.run["results"] if r["verdict"] == "error"}
    assert errors == {"scan/shop.broken", "scan/shop.scores.hangs", "scan/shop.scores.exits"}

    file = project.folder / "enew-report/subject.toml"
    entries = {e["name"]: e for e in tomllib.loads(file.read_text())["implementation"][::-1]}
    assert {name: entry["formula"] for name, entry in entries.items()} == {
        "alpha": "mae",
        "percent_right": "accuracy",
        "precision": "precision",
        "r2": "r2",
        "f2": "f-beta",
        "loss": "pinball",
        "auc": "roc-auc",
        "Squares": "mse",
    }
    assert (entries["percent_right"]["scale"], entries["f2"]["parameters"]) == (100, {"beta": 2})
    (script,) = project.folder.glob("enew-report/repro/*ties*.py")
    shown = project.python(script)
    assert (shown.returncode, shown.stderr) == (1, "")
    assert enew.check(str(file), only="*/definition/ordinary", jobs=1).counts == {
        "pass": 7,
        "fail": 2,
    }


def test_a_corrected_subject_file_is_not_overwritten(project):
    project.write("m.py", "def f(a, b):\n    return abs(a - b).max()")
    project.write("enew-report/subject.toml", "# my corrections")
    assert project.enew("scan", "m.py", "--only", "*/convention", "--jobs", "1").returncode == 0
    assert (project.folder / "enew-report/subject.1.toml").read_text() == "# my corrections"


def test_a_scan_that_recognises_nothing_is_not_green(project):
    project.write("m.py", "def f(a, b):\n    return 1.0")
    done = project.enew("scan", "m.py")
    assert (done.returncode, "no metric was recognised" in done.stderr) == (2, True)


def mathews(y, p):
    tn, fn, fp, tp = e.confusion_matrix(y, p).ravel()
    return float((tp * tn - fp * fn) / np.sqrt((tp + fp) * (fp + fn) * (tn + fp) * (tn + fn)))


@pytest.mark.parametrize(
    ("function", "taken_for", "code"),
    [
        (lambda s, y: e.average_precision(y, s), "average-precision (predictions first)", 0),
        (lambda a, b: -e.rmse(a, b), "rmse (times -1)", 0),
        (lambda y, s, top_k: e.mrr(y, s, top_k), "mrr", 0),
        (lambda y, s: e.top_k_accuracy(y, s, 2), "top-k-accuracy (k = 2)", 0),
        (lambda a, b: round(e.mae(a, b), 4), "mae", 1),
        (mathews, "mcc", 1),
    ],
)
def test_a_lone_function_needs_no_formula(function, taken_for, code):
    run = enew.check(function, only=["*/definition/ordinary", "*/definition/*weights"])
    assert f"to be {taken_for}." in run.subjects[0].not_tested[0]
    assert run.exit_code == code


def test_a_function_is_not_failed_on_its_name_alone():
    def mape(y, p):
        return float(np.mean(np.abs(y - p) / (1 + np.abs(y))))

    with pytest.raises(UsageError, match=r"named like mape, but its answers are.*--as"):
        enew.check(mape)
