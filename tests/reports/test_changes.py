from sample_runs import TIED, clean, failing, run_of

from enew.reports import terminal
from enew.reports.conclusion import conclude
from enew.reports.markdown import markdown


def headline(*runs):
    return conclude(runs).headline


def with_answer(run, got):
    (finding,) = run.findings
    example = finding.counterexample.model_copy(update={"got": got})
    return run_of(run.results, [finding.model_copy(update={"counterexample": example})])


def test_two_runs_of_one_subject_are_compared_and_not_added_up():
    assert headline(failing(), failing(version="2")) == "No finding or convention changed"
    assert headline(failing(), clean()) == "1 finding went away"
    assert headline(clean(), failing()) == "1 finding appeared"
    assert headline(failing(verdict="warn"), failing()) == "1 finding changed"
    assert headline(failing(), with_answer(failing(), 1.0)) == "1 finding changed"
    assert headline(clean(), clean(zero_division="NaN")) == "1 convention changed"
    assert headline(failing(name="old/m.py:auc"), clean(name="new/m.py:auc")).endswith("went away")
    assert headline(failing(), failing(name="other")) == "2 new failures"


def test_the_later_run_sets_the_tone():
    assert conclude([failing(), clean()]).tone == "pass"
    assert conclude([failing(), failing()]).tone == "fail"


def test_a_finding_that_was_not_looked_for_again_has_not_gone():
    later = run_of([result for result in clean().results if result.id != TIED])
    assert headline(failing(), later) == "No finding or convention changed"
    assert "Checked in only one of the runs: `roc-auc/ties`" in markdown([failing(), later])


def test_the_terminal_lists_the_changes(capsys, tmp_path):
    terminal.show_changes([failing(), clean()], tmp_path)
    assert capsys.readouterr().out.startswith("Gone\n  roc-auc/ties  ")
