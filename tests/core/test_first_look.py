"""What a quick run of a whole library leaves out, and that it says so."""

from dataclasses import replace

import pytest

from enew.properties.records.check_id import CheckId
from enew.properties.records.run import Settings
from enew.run import runner, tasks
from enew.run.executors import TaskRunner
from enew.run.first_look import left_out
from enew.subjects.sources import source_of

QUICK = Settings(effort="quick")


@pytest.fixture(scope="module")
def sklearn():
    source = source_of("sklearn")
    yield source, tasks.plan(source, QUICK)
    tasks.release(source)


def test_a_further_average_is_spared_only_other_sizes_and_types(sklearn):
    left = left_out(*sklearn, QUICK).checks
    assert {"f1:micro/definition/every-size", "f1:micro/representation/as-uint8"} <= left
    for law_and_family in ("convention/probes", "definition/search", "definition/absent-class"):
        assert f"f1:micro/{law_and_family}" not in left


def test_each_function_meets_every_family_on_each_kind_of_input(sklearn):
    source, plan = sklearn
    planned = {id for unit in plan.work for id in unit.checks}
    kept = planned - left_out(source, plan, QUICK).checks

    def met(checks):
        parts = map(CheckId.of, checks)
        return {(plan.info.calls[each.implementation], each.law, each.family) for each in parts}

    assert met(kept) == met(planned)
    first_forms = ("f1", "f1:macro", "f1:multilabel-macro", "partial-auc", "roc-auc-ovo:macro")
    assert {f"{form}/definition/every-size" for form in first_forms} <= kept


@pytest.mark.parametrize("settings", [Settings(), Settings(effort="quick", only=("*",))])
def test_another_effort_or_a_filter_leaves_nothing(sklearn, settings):
    assert left_out(*sklearn, settings) == (set(), [])


def test_a_users_own_subject_loses_nothing(sklearn):
    source, plan = sklearn
    assert left_out(replace(source, spec="mine.toml"), plan, QUICK) == (set(), [])


def test_the_reference_keeps_every_claim_and_says_what_it_leaves():
    source = source_of("reference")
    (subject,) = runner._plan(TaskRunner(), [source], QUICK)
    tasks.release(source)
    claims = {id for unit in subject.plan.work if not unit.owner for id in unit.checks}
    assert claims
    assert claims <= subject.checks.keys()
    assert "f1:macro/definition/ordinary" in subject.checks
    assert "precision:macro/definition/ordinary" not in subject.checks
    averages, sizes = subject.info.not_tested[:2]
    assert "further averages" in averages
    assert sizes.startswith("Other sizes and types of input")
