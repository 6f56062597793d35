TEST = """
from enew import conformance
from metrics import auc

ONLY = ["*/definition/*tied*", "*/definition/ordinary", "*/as-signs"]
test_auc = conformance(auc, "roc-auc", only=ONLY)
"""
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "error")


def test_checks_are_items_and_accepted_findings_xfail_under_xdist(project):
    project.write_auc(tie=0)
    project.write("test_metrics.py", TEST)
    done = project.python(*PYTEST, "--enew-report", "enew-report")
    assert "3 failed, 2 passed" in done.stdout
    assert "test_auc[roc-auc/definition/tied-scores]" in done.stdout
    failures = done.stdout.partition("short test summary")[0]
    assert failures.count("ties count as 0") == 1
    assert failures.count("Same cause as test_metrics.py::test_auc[") == 2
    assert "Reproduce: python enew-report/repro/" in failures
    assert "Accept: enew accept enew-report --only roc-auc/ties-as-0 --reason" in failures
    assert "warn: metrics:auc roc-auc/as-signs" in done.stdout
    alone = project.run
    assert project.python(next(project.folder.glob("enew-report/repro/*ties*"))).returncode == 1

    assert project.enew("accept", "enew-report/run.json", "--reason", "rare").returncode == 0
    done = project.python(*PYTEST, "-n", "2", "--enew-report", "enew-report")
    assert "1 passed, 4 xfailed" in done.stdout
    assert project.run["results"] == alone["results"]
    assert {finding["status"] for finding in project.run["findings"]} == {"known"}

    assert "4 failed, 1 passed" in project.python(*PYTEST, "--enew-strict").stdout
    # The same baseline serves the command line, where the function has another name.
    only = ("--only", "*/tied-scores")
    assert project.enew("check", "metrics.py:auc", "--as", "roc-auc", *only).returncode == 0
