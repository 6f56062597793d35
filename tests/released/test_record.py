"""Every check of the release keeps its id, verdict and finding id. New checks may join them."""

import pytest
from released.record import BASELINE, RUNS, VARIES, outcomes, read

from enew.run import tasks
from enew.run.runner import settings_of
from enew.subjects.sources import source_of

RECORD = read()
RECORDED_SKLEARN = "1.9."
# The published formula leans on tied data too, so the release was wrong to fail it.
CORRECTED = {
    "fail bootstrap-interval/ties-shift-interval": "warn bootstrap-interval/ties-shift-interval"
}
# This fault rounds in float64, so the release was wrong to blame float32 on many rows.
CORRECTED_FOR = {
    "cause-accuracy/everyday-input": {"warn accuracy/float32-drift": "fail accuracy/everyday-input"}
}


def steady(name):
    corrected = CORRECTED | CORRECTED_FOR.get(name, {})
    return {id: corrected.get(was, was) for id, was in RECORD[name].items() if was != VARIES}


def assert_unchanged(name, run, before):
    if name == "sklearn" and not run.subjects[0].version.startswith(RECORDED_SKLEARN):
        pytest.skip("the verdicts are those of another release of scikit-learn")
    now = outcomes(run)
    # The release skipped a size that it predicted to be slow. Now the size is tried.
    changed = {id: now[id] for id, was in before.items() if was not in (now[id], "skip")}
    # Other types of input are not tried on a function that is wrong on plain arrays.
    untried = {r.id for r in run.results if "already wrong on plain arrays" in r.summary}
    assert {id: outcome for id, outcome in changed.items() if id not in untried} == {}
    assert run.findings or not untried
    # A replay from the baseline must not stand in for a check that has gone blind.
    replayed = [r for r in run.results if r.id in before and r.finding and not r.cause]
    is_wrong_on_arrays = any(
        was.startswith("fail") for id, was in RECORD[name].items() if "definition/ordinary" in id
    )
    assert [r.id for r in replayed if not (r.law == "representation" and is_wrong_on_arrays)] == []
    # Only a warning about input of a kind that the release never tried may be new.
    released = {check.split("/")[2] for check in RECORD[name] if check.count("/") == 2}
    new = [f for f in run.findings if f.status != "known"]
    assert [f.id for f in new if f.verdict == "fail" or f.parts.family in released] == []


@pytest.mark.parametrize("name", RECORD)
def test_the_released_ids_and_findings_stand(name):
    source = source_of(*RUNS[name].args)
    try:
        planned = {id for work in tasks.plan(source, settings_of()).work for id in work.checks}
    finally:
        tasks.release(source)
    assert RECORD[name].keys() - planned == set()
    # The first check of each outcome.
    sample = {
        id: was for was, id in {was: id for id, was in reversed(steady(name).items())}.items()
    }
    sample = {id: was for id, was in sample.items() if was != "skip"}
    if sample:
        assert_unchanged(name, RUNS[name](baseline=BASELINE, only=list(sample)), sample)


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORD)
def test_every_released_outcome_stands(name):
    whole = name in ("reference", "sklearn")
    only = {"only": list({id.split("/")[0] for id in RECORD[name]})} if whole else {}
    assert_unchanged(name, RUNS[name](baseline=BASELINE, **only), steady(name))


def test_a_finding_keeps_the_id_of_a_mistake_that_is_no_longer_blamed():
    run = RUNS["family-large-logits"](baseline=BASELINE, only="*/definition/tiny-gaps")
    [finding] = run.findings
    assert (finding.id, finding.status) == ("roc-auc/other-class", "known")
    assert "other class" not in finding.diagnosis
