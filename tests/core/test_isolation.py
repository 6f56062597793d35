"""Whatever a subject does costs it a check, and never the run."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import enew
from enew.properties.engine import calls
from enew.subjects import remote, sources

EXAMPLES = Path(__file__).parents[2] / "examples"
MISBEHAVING = """
import ctypes, os, sys, time
import numpy as np

def mae(y, p):
    if abs(y).max() > 1e20:
        {act}
    return np.abs(y - p).mean()
"""


def verdicts(run):
    return {result.family: result.verdict for result in run.results}


@pytest.mark.parametrize(
    ("act", "got"),
    [
        ("ctypes.string_at(0)", "raises Crash: the worker ended (Segmentation fault)"),
        ("os._exit(3)", "raises Crash: the worker ended (exit code 3)"),
        ("sys.exit(1)", "raises SystemExit"),
        ("time.sleep(600)", "raises Timeout"),
        ("hoard = [np.empty(2**27) for _ in range(64)]", "raises MemoryError"),
        ("input()", "raises EOFError"),
    ],
)
def test_a_disaster_costs_one_check(project, monkeypatch, act, got):
    if "hoard" in act and sys.platform != "linux":
        pytest.skip("memory is limited only on Linux")
    monkeypatch.setattr(remote, "_METRIC_SECONDS", 3 if "sleep" in act else 10)
    monkeypatch.setattr(calls, "HANG_SECONDS", 1)
    project.write("m.py", MISBEHAVING.format(act=act))
    run = enew.check("m.py:mae", "mae", only=["*/definition/large-*"], jobs=1)
    assert verdicts(run) == {"large-scale": "fail", "large-offset": "pass"}
    assert run.findings[0].counterexample.got.startswith(got)


def test_chatter_on_any_stream_is_harmless(project):
    noise = """print('{"id": 1}'); os.write(1, b'\\xff' * 9999); sys.stderr.write('x' * 99999)"""
    project.write("m.py", "print('hello')" + MISBEHAVING.format(act=noise))
    assert verdicts(enew.check("m.py:mae", "mae", only="*/large-scale", jobs=1)) == {
        "large-scale": "pass"
    }


@pytest.mark.slow
def test_a_quadratic_function_is_skipped_at_scale_and_not_accused():
    def auc(y, s):
        pairs = [(a > b) + (a == b) / 2 for a in s[y == 1].tolist() for b in s[y == 0].tolist()]
        return sum(pairs) / len(pairs)

    (result,) = enew.check(auc, "roc-auc", only="*/definition/many-rows").results
    assert result.verdict == "skip"
    assert "too slow for" in result.summary


def test_another_environment_needs_only_numpy(project):
    import numpy

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    (packages,) = Path("bare").glob("lib/*/site-packages")
    for folder in Path(numpy.__file__).parents[1].glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    project.write_auc(tie=0)
    project.write(
        "mine.py",
        """
        import importlib.util
        from enew import Subject
        from metrics import auc

        assert importlib.util.find_spec("pydantic") is None
        MINE = Subject("mine", {"roc-auc": auc})
        """,
    )
    run = enew.check("mine.py:MINE", python="bare/bin/python", only="*/all-tied", jobs=1)
    assert [finding.id for finding in run.findings] == ["roc-auc/ties-as-0"]


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def heed_signals():
    """Under nohup or in a shell's background, the tests inherit signals that are ignored."""
    for each in (signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_DFL)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_keeps_finished_results_and_leaves_no_worker(project, jobs):
    act = "open(f'{os.getpid()}-{os.getppid()}.stuck', 'w').close(); time.sleep(600)"
    project.write("m.py", MISBEHAVING.format(act=act))
    command = [sys.executable, "-m", "enew", "check", "m.py:mae", "--as", "mae", "--jobs", jobs]
    only = ["--only", "*/large-scale", "--only", "*/ordinary"]
    process = subprocess.Popen([*command, *only], preexec_fn=heed_signals)
    while process.poll() is None and not list(Path().glob("*.stuck")):
        time.sleep(0.05)
    if jobs == "2":
        time.sleep(2)  # for the other process's results to arrive
    process.send_signal(signal.SIGINT)
    assert process.wait() == 2
    assert project.run["partial"]
    assert 0 < len(project.run["results"]) < project.run["planned"]
    assert not any(map(alive, next(Path().glob("*.stuck")).stem.split("-")))


WITH_A_CHILD = """
import os, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])

def mae(y, p):
    open(f"{os.getpid()}-{child.pid}.started", "w").close()
    while BUSY:
        sum(range(10**12))
    return abs(y - p).mean()
"""


def assert_nothing_is_left():
    started = [pid for file in Path().glob("*.started") for pid in file.stem.split("-")]
    assert started
    for _ in range(400):
        if not any(map(alive, started)):
            return
        time.sleep(0.05)
    pytest.fail("a worker or its child is still running")


@pytest.mark.parametrize(("ending", "jobs"), [("SIGHUP", "1"), ("SIGKILL", "1"), ("SIGKILL", "2")])
def test_no_busy_worker_and_no_child_of_one_outlives_a_signal(project, ending, jobs):
    project.write("m.py", WITH_A_CHILD.replace("BUSY", "True"))
    command = [sys.executable, "-m", "enew", "check", "m.py:mae", "--as", "mae", "--jobs", jobs]
    process = subprocess.Popen(command, preexec_fn=heed_signals)
    while process.poll() is None and not list(Path().glob("*.started")):
        time.sleep(0.05)
    process.send_signal(getattr(signal, ending))
    assert process.wait() == (2 if ending == "SIGHUP" else -signal.SIGKILL)
    assert_nothing_is_left()


def test_no_child_of_a_subject_outlives_pytest(project):
    project.write("m.py", WITH_A_CHILD.replace("BUSY", "False"))
    project.write(
        "test_m.py", "import enew\ntest = enew.conformance('m.py:mae', 'mae', only='*/nan')"
    )
    assert project.python("-m", "pytest").returncode == 0
    assert_nothing_is_left()


def test_a_windows_command_keeps_its_backslashes(monkeypatch):
    monkeypatch.setattr(sources, "os", SimpleNamespace(name="nt"))
    command = sources.source_of(r'exec:"C:\Program Files\node.exe" tools\worker.js').command
    assert command == (r"C:\Program Files\node.exe", r"tools\worker.js")


@pytest.mark.parametrize("file", ["a-b.v2.py", "package/a-b.v2.py"])
def test_a_file_with_a_dot_in_its_name_loads_and_its_script_runs(project, file):
    project.write("package/__init__.py", "POWER = 2")
    start = "from . import POWER" if "/" in file else "POWER = 2"
    project.write(file, f"{start}\ndef mae(y, p): return (abs(y - p) ** POWER).mean()")
    (finding,) = enew.check(f"{file}:mae", "mae", only="*/definition/ordinary").findings
    shown = project.python("-c", finding.script)
    assert (shown.returncode, shown.stderr) == (1, "")


def findings_of(command, *only):
    run = enew.check(f"exec:{command}", only=only, effort="quick", jobs=1)
    assert not run.counts["error"]
    return run


def test_a_program_may_chatter_and_its_script_runs(project):
    project.write(
        "worker.py",
        """
        import json, sys
        for line in sys.stdin:
            request = json.loads(line)
            print("thinking {", end="\\nstill ")
            if request["op"] == "hello":
                reply = {"protocol": 1, "implementations": [{"formula": "recall"}]}
            else:
                y, p = request["arguments"].values()
                reply = {"value": sum(map(min, y, p)) / sum(p) if sum(p) else "NaN"}
            print(json.dumps({"id": request["id"], **reply}), flush=True)
        """,
    )
    (finding,) = findings_of(f"{sys.executable} worker.py", "*/definition/ordinary").findings
    assert finding.id == "tpr/swapped-arguments"
    shown = project.python("-c", finding.script)
    assert (shown.returncode, shown.stderr) == (1, "")


def test_the_sql_example():
    run = findings_of(f"{sys.executable} {EXAMPLES / 'sql.py'}", "*/definition/all-tied")
    assert [finding.id for finding in run.findings] == ["roc-auc/lowest-ranks@rank"]


def succeeds(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


def test_the_r_example():
    if not succeeds("Rscript", "-e", "library(pROC); library(jsonlite)"):
        pytest.skip("needs R with pROC and jsonlite")
    run = findings_of(f"Rscript {EXAMPLES / 'proc.R'}", "*/convention", "*/tied-scores")
    assert run.exit_code == 0
    choices = {c.choice for result in run.results for c in result.conventions}
    assert {"higher is positive", "by the class medians"} <= choices


def test_the_node_example():
    if not succeeds("node", "-e", "require('ml-confusion-matrix')"):
        pytest.skip("needs Node.js with ml-confusion-matrix on NODE_PATH")
    run = findings_of(f"node {EXAMPLES / 'confusion-matrix.cjs'}", "f1/*/ordinary", "npv/*/mixed")
    assert {r.law for r in run.results if r.verdict != "pass"} == {"inputs-unchanged"}
    assert run.subjects[0].name == "ml-confusion-matrix"
