"""Each formula, as textbooks and tutorials write it, passes."""

import pytest
from core.correct import CORRECT
from core.correct_from_textbooks import TEXTBOOK
from formulas.worked import formulas

import enew
from enew.estimators.spec.formula import aliases


def test_each_formula_has_a_correct_version():
    """One average stands for the others, since they share their code."""
    named = (id for _, id in (CORRECT | TEXTBOOK).values())
    written = {aliases().get(id, id).partition(":")[0] for id in named}
    assert {formula.id.partition(":")[0] for formula in formulas()} - written == set()


@pytest.mark.parametrize("name", TEXTBOOK)
@pytest.mark.one_in(10)
def test_a_correct_version_passes_the_probes_and_everyday_input(name):
    """benchmarks/false_alarms.py runs every check."""
    only = ["*/convention", "*/definition/ordinary"]
    run = enew.check(*TEXTBOOK[name], only=only, effort="quick")
    assert (run.exit_code, run.counts["pass"] > 0) == (0, True)
