"""Where and in what company a check runs changes nothing about its result."""

import os
import signal
import threading
import time
from pathlib import Path

import pytest

import enew

FORMULAS = ["roc-auc/*/ordinary", "roc-auc/*/tied-scores", "holdout-unbiased"]
SLOW_AUC = """
import os, time
from metrics import auc as quick

def auc(y, s):
    if abs(s).max() > 100 and not os.path.exists("victim"):
        with open("victim", "w") as file:
            file.write(str(os.getppid()))
        time.sleep(5)
    return quick(y, s)
"""


def test_results_do_not_depend_on_processes_or_selection(project):
    project.write_auc(tie=0)
    subjects = ["reference", "mine.py:MINE"]
    project.write("mine.py", "import enew, metrics\nMINE = enew.Subject('m', {'auc': metrics.auc})")
    one, two = (enew.check(subjects, only=FORMULAS, jobs=jobs) for jobs in (1, 2))
    assert any(result.intervals for result in one.results)
    assert (one.results, one.findings) == (two.results, two.findings)
    (alone,) = enew.check("mine.py:MINE", only="*/row-order/tied-scores", jobs=1).results
    assert alone in one.results


def test_a_seed_pins_the_search_whatever_constants_the_user_s_code_holds(project):
    code = """
        import enew
        seen = []
        enew.check(lambda y, p: seen.append((y, p)) or 0, "mae", only="*/range/search")
        print(len(seen), seen)
    """
    project.write("constants.py", f"NUMBERS = {list(range(-300, 3000, 7))}")
    project.write("plain.py", code)
    project.write("noisy.py", "import constants, plain")
    plain, noisy = (project.python(name).stdout for name in ("plain.py", "noisy.py"))
    assert int(plain.split()[0]) > 100
    assert plain == noisy


def test_dask_gives_the_same_results_though_a_worker_is_killed(project):
    distributed = pytest.importorskip("distributed")
    project.write_auc(tie=0)
    project.write("slow.py", SLOW_AUC + "import enew\nMINE = enew.Subject('m', {'auc': auc})")
    subjects, only = ["reference", "slow.py:MINE"], [*FORMULAS, "roc-auc/*/large-logits"]
    killed = []

    def kill_the_busy_worker():
        while not (Path("victim").exists() and Path("victim").read_text()):
            time.sleep(0.02)
        killed.append(int(Path("victim").read_text()))
        os.kill(killed[0], signal.SIGKILL)

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        workers = {nanny.pid for nanny in cluster.workers.values()}
        threading.Thread(target=kill_the_busy_worker, daemon=True).start()
        remote = enew.check(subjects, only=only, scheduler=cluster.scheduler_address)
    assert killed[0] in workers
    local = enew.check(subjects, only=only, jobs=1)
    assert (remote.results, remote.findings) == (local.results, local.findings)
