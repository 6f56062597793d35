import subprocess
import sys

import numpy as np
import pytest
from core import correct
from core.test_laws import LAWS, PLANTED, checked

import enew
from enew import subjects
from enew.estimators.spec.formula import FORMULAS
from enew.repro.loading import imports_for
from enew.subjects import adapters
from enew.worker.calling import Callee


@pytest.mark.parametrize("name", subjects.built_in())
def test_a_built_in_subject_is_well_formed(name):
    assert all(list(adapters.read(path).each()) for path in subjects.built_in()[name])


def test_scikit_learn_s_findings_are_known_and_their_scripts_show_them():
    run = enew.check(
        "sklearn",
        only=["r2/definition", "r2/*/ordinary", "roc-auc/*/tied-scores", "f1:macro/*/zero-weights"],
    )
    assert run.counts["pass"] > 15
    for finding in run.findings:
        assert finding.id == "r2/if-constant-target"
        shown = subprocess.run([sys.executable, "-c", finding.script], capture_output=True)
        assert (shown.returncode, shown.stderr) == (1, b"")


def exit_code(script, subject):
    try:
        with np.errstate(all="ignore"):
            exec(imports_for(script) + script, {"subject": subject})
    except SystemExit as stop:
        return int(stop.code)
    except ZeroDivisionError:  # the subject's own, which ends a script with 1
        return 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("law", LAWS)
@pytest.mark.one_in(6)
def test_a_script_shows_the_fault_and_clears_a_mended_subject(law, monkeypatch):
    faulty, formula, family, _ = PLANTED[law]
    mended = FORMULAS[formula].fast
    (result,) = checked(faulty, formula, law, family, monkeypatch)
    callee = Callee(faulty, formula, None)
    script = result.counterexample.script
    assert len(script.splitlines()) < 50
    assert exit_code(script, faulty) == 1
    mended = correct.StreamingAccuracy if callee.methods else mended
    if law in ("many-batches", "own-state"):
        mended = correct.StoringAuc
    if law != "options":  # it is about a convention that the twin lacks
        assert exit_code(script, mended) == 0
