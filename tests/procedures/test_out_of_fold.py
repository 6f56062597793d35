"""Each law of out-of-fold fails on a planted leak, and none accuses an honest pipeline."""

import ast
import itertools
import re
from functools import partial

import numpy as np
import out_of_fold_subjects as subjects
import pytest
from out_of_fold_subjects import table, with_days, with_patients

import enew
from enew.properties.procedures.pipelines import planning
from enew.repro.loading import imports_for

OWN = {"data": table(), "truth": "y"}
CLASSES = {"data": table("classes"), "truth": "y"}
QUANTITY = {"data": table("quantity"), "truth": "y"}
PATIENTS = {"data": with_patients(table()), "truth": "y", "group": "patient"}
DAYS = {"data": with_days(table("quantity")), "truth": "y", "time": "day"}
SIMULATED = {"features": 20}
COPIED = {"data": table().iloc[[*range(100), *range(10)]].assign(id=range(110)), "truth": "y"}
GIVEAWAY = {"data": table().eval("refund = 3 * y + x1.fillna(0) / 10"), "truth": "y"}


def judged(pipeline, options):
    return enew.check(pipeline, "out-of-fold", **options)


def named(value):
    return getattr(getattr(value, "func", value), "__name__", "")


def plainly(pipeline):
    return partial(pipeline, folds=subjects.plain_folds)


def dealt(pipeline):
    return partial(pipeline, folds=subjects.dealt_folds)


PLANTED = [
    (subjects.selected_first, OWN, "own-label", "fail", "could not tell which step"),
    (subjects.selected_first, SIMULATED, "own-label", "fail", "could not tell which step"),
    (plainly(subjects.selected_first), QUANTITY, "own-label", "fail", "could not tell"),
    (dealt(subjects.selected_first), OWN, "own-label", "fail", "could not tell"),
    (subjects.best_penalty, OWN, "own-label", "fail", "could not tell"),
    (subjects.encoded_first, OWN, "own-label", "fail", "as target encoding does"),
    (subjects.filled_by_class, OWN, "own-label", "fail", "fills the gaps"),
    (subjects.filled_by_class, SIMULATED, "own-label", "fail", "fills the gaps"),
    (subjects.reused_model, OWN, "own-label", "fail", "carried into the next"),
    (partial(subjects.class_names, doubled=True), CLASSES, "own-label", "fail", "on the test rows"),
    (subjects.shared_generator, OWN, "own-label", "warn", "share a random generator"),
    (subjects.scaled_first, OWN, "other-test-rows", "warn", "as scaling"),
    (subjects.ignoring_patients, SIMULATED, "whole-groups", "fail", "Split by group"),
    (subjects.honest, PATIENTS, "whole-groups", "fail", "Split by group"),
    (subjects.held_out, PATIENTS, "whole-groups", "fail", "Split by group"),
    (subjects.centred_features, DAYS, "no-future", "fail", "Later features are enough"),
    (subjects.centred_features, SIMULATED, "no-future", "fail", "Later features are enough"),
    (subjects.filled_backwards, DAYS, "no-future", "fail", "Later features are enough"),
    (subjects.unshifted_labels, DAYS, "no-future", "fail", "of its own or an earlier time"),
    (subjects.shuffled_time, SIMULATED, "no-future", "fail", "interleaved in time"),
    (subjects.honest, COPIED, "no-shared-rows", "warn", "Drop the copies"),
    (subjects.honest, GIVEAWAY, "no-giveaway", "fail", "after the outcome"),
]


@pytest.mark.parametrize(("pipeline", "options", "law", "verdict", "cause"), PLANTED, ids=named)
def test_planted_leak_is_found_with_its_cause(pipeline, options, law, verdict, cause):
    (finding,) = judged(pipeline, options).findings
    assert (finding.parts.law, finding.verdict) == (law, verdict)
    assert cause in finding.diagnosis


def test_every_law_has_a_planted_fault():
    elsewhere = {"no-optimism", "follows-signal", "repeatable"}  # with the scores, and below
    assert {row[2] for row in PLANTED} | elsewhere == {law.id for law in planning.LAWS}


def sorted_by_its_own_clock(X, y, time, seed):
    return subjects.walk_forward(subjects.numbers(X), y, X["tick"].to_numpy())


@pytest.mark.parametrize(
    ("pipeline", "options"),
    [
        (subjects.honest, OWN),
        (subjects.honest, SIMULATED),
        (plainly(subjects.honest), QUANTITY),
        (dealt(subjects.honest), OWN),
        (subjects.class_scores, CLASSES),
        (subjects.class_names, CLASSES),
        (subjects.noisy_at_test_time, OWN),
        (subjects.held_out, OWN),
        (subjects.by_patient, PATIENTS),
        (subjects.by_patient, SIMULATED),
        (subjects.forecast, DAYS),
        (subjects.forecast, SIMULATED),
        (sorted_by_its_own_clock, DAYS | {"data": DAYS["data"].assign(tick=range(100))}),
    ],
    ids=named,
)
def test_honest_pipeline_passes_within_40_calls(pipeline, options):
    run = judged(pipeline, options)
    # Predicted classes cannot show a small dependence on the other test rows.
    assert all(r.verdict == "pass" or "a class hides" in r.summary for r in run.results)
    assert 20 <= run.cases <= 40


def unseeded():
    seeds = itertools.count()
    return lambda X, y, seed: subjects.honest(X, y, next(seeds))


def glitches_once():
    """Its first two calls agree, and the third, a probe, is off."""
    calls = itertools.count()

    def pipeline(X, y, seed):
        prediction, fold = subjects.honest(X, y, seed, subjects.plain_folds)
        return prediction + (next(calls) == 2), fold

    return pipeline


@pytest.mark.parametrize(
    ("pipeline", "options", "why"),
    [
        (unseeded(), OWN, "not repeatable"),
        (glitches_once(), OWN, "not repeatable"),
        (dealt(subjects.noisy_at_test_time), OWN, "depends on the order of the rows"),
        (subjects.joined_end_to_end, OWN, "in the order of X"),
        (lambda X, y, seed: (subjects.honest(X, y, seed)[0], 0 * y), OWN, "in one fold"),
        (lambda X, y, seed: subjects.honest(X, OWN["data"].y.to_numpy(), seed), OWN, "must fit"),
        (lambda X, y, seed: subjects.forecast(X, y, np.arange(100), seed), QUANTITY, "--time"),
        (
            lambda X, y, seed: subjects.honest(X, y, int(abs(X.x0.fillna(1) @ y) * 1e6)),
            OWN,
            "other folds",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_told_is_neither_accused_nor_passed(pipeline, options, why):
    run = judged(pipeline, options)
    (result,) = [result for result in run.results if result.law == "own-label"]
    assert (run.exit_code, result.verdict) == (3, "inconclusive")
    assert why in result.summary


def test_unrepeatable_pipeline_is_still_held_to_its_groups():
    run = judged(unseeded(), PATIENTS)
    assert [finding.id for finding in run.findings] == ["out-of-fold/splits-groups"]
    assert run.results[0].verdict == "inconclusive"


def test_the_evidence_is_what_the_pipeline_returned():
    calls = []

    def recorded(X, y, seed):
        calls.append((y, subjects.selected_first(X, y, seed, subjects.plain_folds)[0]))
        return calls[-1][1], subjects.plain_folds(y, seed)

    (finding,) = judged(recorded, OWN).findings
    found = re.search(r"row (\d+) moved from (\S+) to (\S+) .* its own", finding.summary)
    row, before, after = int(found[1]), float(found[2]), float(found[3])
    assert calls[0][1][row] == pytest.approx(before, rel=1e-3)
    assert any(
        y[row] != calls[0][0][row] and prediction[row] == pytest.approx(after, rel=1e-3)
        for y, prediction in calls
    )


def test_the_pooled_score_is_given():
    def nearly_right(X, y, seed):
        return y + 0.5, np.arange(100) % 5

    assert "mean squared error is 0.25." in judged(nearly_right, QUANTITY).results[0].summary


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (0.7, "returns one number"),
        (np.zeros(100), "does not return a pair"),
        ((np.zeros(99), np.zeros(100)), "99 predictions for 100 rows"),
        ((np.full(100, np.nan), np.zeros(100)), "No row has both"),
        ((np.zeros(100), np.linspace(0, 1, 100)), "not whole numbers"),
    ],
)
def test_unreadable_answer_is_an_error_that_says_what_to_return(answer, problem):
    run = judged(lambda X, y, seed: answer, OWN)
    assert run.exit_code == 2
    assert problem in run.results[0].summary


@pytest.mark.parametrize(
    ("leak", "cure"),
    [
        (subjects.selected_first, subjects.honest),
        (subjects.scaled_first, subjects.honest),
        (subjects.ignoring_patients, subjects.by_patient),
        (subjects.centred_features, subjects.forecast),
    ],
    ids=named,
)
def test_script_shows_the_leak_until_it_is_cured(leak, cure, capsys):
    (finding,) = judged(leak, SIMULATED).findings
    code = imports_for(finding.counterexample.script) + finding.counterexample.script
    assert len(code.splitlines()) <= 50
    ast.parse(code, feature_version=(3, 7))
    with pytest.raises(SystemExit, match="1"):
        exec(code, {"subject": leak})
    with pytest.raises(SystemExit, match="0"):
        exec(code, {"subject": cure})
    assert "got:" in capsys.readouterr().out


def test_few_distinct_rows_and_a_slow_series_raise_no_warning():
    rng = np.random.default_rng(0)
    coarse = table().assign(**{f"x{j}": rng.integers(2, size=100) for j in range(3)})
    assert not judged(subjects.honest, OWN | {"data": coarse[["x0", "x1", "x2", "y"]]}).findings
    rising = DAYS["data"].assign(y=np.arange(100) + rng.random(100))
    rising["last"] = rising["y"].shift()
    assert not judged(subjects.forecast, DAYS | {"data": rising}).findings
