import subprocess
import sys

import pytest
from typer.testing import CliRunner

import enew
from enew.cli import app
from enew.properties.records.errors import UsageError

CHECK = ("check", "metrics.py:auc", "--as", "roc-auc", "--effort", "quick")


def test_a_faulty_function_fails_with_a_report_and_a_script(project):
    project.write_auc(tie=0)
    done = project.enew(*CHECK, "--junit", "junit.xml")
    assert done.returncode == 1
    assert "got 0.0, exact 1/2 (one pair, tied)" in done.stdout
    assert "ties count as 0" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    written = {path.name for path in project.folder.iterdir()}
    assert written == {"metrics.py", "enew-report", "junit.xml"}
    assert (project.folder / "enew-report/index.html").exists()
    assert project.run["format_version"] == 3
    assert all({"subject", "id", "verdict"} <= set(result) for result in project.run["results"])

    (script,) = project.folder.glob("enew-report/repro/*ties*.py")
    assert "enew" not in script.read_text().replace(str(project.folder), "")
    assert project.python(script).returncode == 1
    project.write_auc()
    assert project.python(script).returncode == 0


def test_a_correct_function_passes_unless_warnings_are_strict(project):
    project.write_auc()
    only = ("--only", "*/ordinary", "--only", "*/as-signs")
    assert project.enew(*CHECK, *only).returncode == 0
    assert project.enew(*CHECK, *only, "--strict").returncode == 1


def test_a_usage_error_is_one_line_and_exit_2(project):
    done = project.enew("check", "sklaern")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "enew: unknown subject 'sklaern'. Did you mean sklearn?\n"


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        ("metrics.py:auc", {"formula": "roc_auc"}, "Did you mean roc-auc"),
        ("metrics.py:auk", {"formula": "roc-auc"}, "Did you mean auc"),
        ("metrics.py:np.shape", {}, "--as FORMULA"),
        ("metrics.py", {"formula": "roc-auc"}, "metrics.py:FUNCTION"),
        ("absent.py:auc", {"formula": "roc-auc"}, "there is no file absent.py"),
        ("absent:auc", {"formula": "roc-auc"}, "No module named 'absent'"),
        ("broken.py:auc", {"formula": "roc-auc"}, "SyntaxError"),
        ("metrics.py:auc", {"formula": "f-beta"}, r"is called with \(y_true, y_pred, beta\)"),
        ("metrics.py:np.pi", {"formula": "mse"}, "must be a function"),
        ("metrics.py:auc", {"formula": "roc-auc", "only": "roc"}, "nothing was checked"),
        ("metrics.py:auc", {"formula": "roc-auc", "python": "python0"}, "no program 'python0'"),
        ("metrics.py:auc", {"formula": "roc-auc", "seed": -1}, "seed must be 0 or more"),
        ("metrics.py:auc", {"formula": "roc-auc", "baseline": "none.toml"}, "none.toml"),
        ("exec:absent-program", {}, "cannot start 'absent-program'"),
        ("exec:false", {}, "exit code 1"),
        ("mylib.toml", {}, "mylib is not installed.*pip install my-lib"),
    ],
)
def test_what_cannot_run_names_its_cause(project, subject, options, message):
    project.write_auc()
    project.write("broken.py", "def auc(:")
    project.write(
        "mylib.toml",
        """
        distribution = "my-lib"
        setup = "import mylib"
        implementation = [{ formula = "mse", call = "mylib.mse(y_true, y_pred)" }]
        """,
    )
    with pytest.raises(UsageError, match=message):
        enew.check(subject, jobs=1, **options)


def test_list_and_explain():
    def output(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    for name in ("sklearn", "roc-auc", "bootstrap-variance", "holdout-unbiased", "tied-scores"):
        assert name in output("list")
    assert "f(y_true, y_pred)" in output("explain", "recall")
    assert "Davis-Goadrich" in output("explain", "average-precision")
    assert "few distinct values" in output("explain", "roc-auc/definition/tied-scores")
    with pytest.raises(UsageError, match="Did you mean roc-auc"):
        output("explain", "rocauc")


@pytest.mark.parametrize("module", ["enew.cli", "enew.pytest_plugin"])
def test_the_doors_import_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "hypothesis", "scipy", "pandas"} & set(loaded)


def test_the_check_of_a_metric_loads_no_procedure_claim_or_plot(project):
    project.write_auc()
    code = """
import atexit, sys, enew.cli
atexit.register(lambda: print(*sys.modules))
sys.argv[1:] = "check metrics.py:auc --as roc-auc --effort quick --max-rows 100".split()
enew.cli.main()
"""
    done = project.python("-c", code)
    assert done.returncode == 0
    unneeded = {"enew.properties.procedures.judge", "enew.properties.theory"}
    assert not {*unneeded, "scipy", "pandas", "matplotlib"} & set(done.stdout.split())


def test_a_package_registers_a_subject_through_an_entry_point(project, monkeypatch):
    project.write_auc()
    project.write(
        "plugin.py",
        """
        from enew import Subject
        from metrics import auc

        SUBJECT = Subject("mine", {"auc": auc}, version="2.0")
        """,
    )
    project.write("mine-2.0.dist-info/METADATA", "Name: mine\nVersion: 2.0\n")
    project.write("mine-2.0.dist-info/entry_points.txt", "[enew.subjects]\nmine = plugin:SUBJECT\n")
    monkeypatch.syspath_prepend(project.folder)
    run = enew.check("mine", only="*/ordinary", jobs=1)
    assert (run.subjects[0].name, run.subjects[0].version, run.exit_code) == ("mine", "2.0", 0)


def test_subjects_side_by_side_answer_each_other_s_counterexamples(project):
    project.write_auc(tie=0)
    run = enew.check(["metrics.py:auc", "reference"], "roc-auc", only="*/all-tied", jobs=1)
    (finding,) = run.findings
    assert (finding.counterexample.got, finding.elsewhere) == (0, {"reference": 0.5})
