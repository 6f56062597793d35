"""What was accepted with an earlier release stays accepted, whatever its checks are now called."""

import tomllib
from functools import partial
from pathlib import Path

import pytest
from core import test_laws as metrics
from procedures import test_planted_faults as procedures

import enew
from enew.estimators.spec.formula import FORMULAS
from enew.findings import baseline, upgrading
from enew.properties.metrics.suspects import GENERAL_MISTAKES

BASELINE = Path(__file__).parents[1] / "formats/planted-faults-at-format-1.toml"
"""Written by release 21fb1c6, on the planted faults that it had. It is never regenerated."""
ENTRIES = tomllib.loads(BASELINE.read_text())["finding"]


def planted(name, formula, fault, **options):
    return name, partial(enew.check, enew.Subject(name, {formula: fault}), **options)


FAMILIES_THEN = {
    "every-size: classes": "hundreds-of-classes",
    "every-size: rows": "awkward-sizes",
    "every-size: different scores": "many-scores",
}
RUNS = dict(
    [
        *(planted(f"law-{law}", row[1], row[0]) for law, row in metrics.PLANTED.items()),
        *(
            planted(f"family-{FAMILIES_THEN.get(family, family)}", row[1], row[0])
            for family, row in metrics.HIDDEN.items()
        ),
        *(planted(f"cause-{name}", row[1], row[0]) for name, row in metrics.NAMED.items()),
        *(
            planted(
                f"{check}-{fault.__name__}",
                check.split("/")[0],
                fault,
                only=check,
                effort="standard" if fault in procedures.SLIGHT else "quick",
            )
            for check, fault, _ in procedures.PLANTED
        ),
    ]
)
STORED = sorted({entry["subject"] for entry in ENTRIES} & RUNS.keys())
HIDDEN_THEN = {"law-merge": ["accuracy/crash-merge"]}
"""Further faults, which that release did not show because the same check had failed already."""


def test_every_stored_subject_is_still_at_hand():
    assert {entry["subject"] for entry in ENTRIES} - set(STORED) == set()


@pytest.mark.parametrize("name", STORED)
@pytest.mark.one_in(8)
def test_a_baseline_of_format_1_still_excuses_its_findings(name):
    run = RUNS[name](baseline=BASELINE)
    assert [f.id for f in run.findings if f.is_new_failure] == HIDDEN_THEN.get(name, [])
    stored = {e["id"] for e in ENTRIES if (e["subject"], e["verdict"]) == (name, "fail")}
    assert stored <= {finding.id for finding in run.findings if finding.status == "known"}


@pytest.mark.parametrize(
    ("sentence", "id"),
    [
        ("ties count as 0", "ties-as-0"),
        ("errors are not squared", "not-squared"),
        ("only the first 1,024 rows count", "rows-left-out=after-1024"),
        ("the inputs are rounded to 6 decimals", "rounded-inputs=6"),
        ("the inputs are rounded to float16", "rounded-inputs=float16"),
        ("another formula is computed: f1:macro", "another-formula=f1:macro"),
        ("-0.5 is added to the value", "added=-0.5"),
        (
            "the value is rounded to 4 decimals. If that is meant, declare a tolerance of 1e-4",
            "rounded-value=4",
        ),
        ("something that no release wrote", ""),
    ],
)
def test_a_mistake_of_format_2_gets_its_id(sentence, id, tmp_path):
    stored = BASELINE.with_name("baseline-2.toml").read_text()
    path = tmp_path / "enew-baseline.toml"
    path.write_text(stored.replace('mistake = "ties count as 0"', f'mistake = "{sentence}"'))
    assert baseline.read(path).finding[0].behaviour.mistake == id


def test_a_pin_that_enew_now_reads_in_another_way_is_dropped():
    pinned = {
        "confusion-matrix@stat-scores": {"rows": "predictions", "precision": "float32"},
        "confusion-matrix": {"rows": "truth"},
        "d2-log-loss": {"if-one-class": "NaN"},
    }
    assert upgrading.pins({"library": pinned}, [])["library"] == {
        "confusion-matrix@stat-scores": {"precision": "float32"},
        "confusion-matrix": {"rows": "truth"},
        "d2-log-loss": {},
    }


def test_a_slight_fault_that_was_taken_for_float32_stays_accepted():
    assert RUNS["family-extreme-probabilities"](baseline=BASELINE, effort="quick").exit_code == 0


def test_every_id_that_format_2_leads_to_is_that_of_a_mistake():
    table = Path(upgrading.__file__).with_name("format-2-mistakes.toml").read_text("utf-8")
    known = {mistake.id for formula in FORMULAS.values() for mistake in formula.every_mistake}
    kinds = {id.partition("=")[0] for id in tomllib.loads(table).values()}
    assert kinds - known - GENERAL_MISTAKES.keys() == set()
