from pathlib import Path

import pytest
from typer.testing import CliRunner

import enew
from enew.cli import app
from enew.findings import baseline
from enew.properties.records.errors import UsageError

FILE = Path("enew-baseline.toml")
ONLY = ["*/convention", "*/definition/*tied*", "*/definition/large-logits"]


def check(**options):
    options = {"only": ONLY, "baseline": FILE if FILE.exists() else None, **options}
    return enew.check("metrics.py:auc", "roc-auc", jobs=1, out="enew-report", **options)


def accept(reason="ties are rare"):
    arguments = ["accept", "enew-report/run.json", "--reason", reason]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def statuses(run):
    return {finding.id: finding.status for finding in run.findings}


@pytest.fixture
def accepted(project):
    project.write_auc(tie=0)
    assert check().exit_code == 1
    assert "1 accepted" in accept()
    return project


def test_an_accepted_finding_is_known_on_any_seed(accepted):
    run = check(seed=5)
    assert statuses(run) == {"roc-auc/ties-as-0": "known"}
    assert (run.findings[0].reason, run.exit_code) == ("ties are rare", 0)
    assert check(strict=True).exit_code == 1


def test_a_changed_wrong_value_fails(accepted):
    accepted.write_auc(tie=0.25)
    assert check().exit_code == 1
    accept()
    accepted.write_auc(tie=0.375)
    run = check()
    assert statuses(run) == {"roc-auc/ties": "changed"}
    assert "was 0.25, and it is now 0.375" in run.findings[0].reason
    assert run.exit_code == 1


def test_a_new_finding_beside_a_known_one_fails(accepted):
    text = Path("metrics.py").read_text()
    accepted.write(
        "metrics.py", text.replace("    high,", "    y_score = np.tanh(y_score)\n    high,")
    )
    run = check()
    assert statuses(run)["roc-auc/ties-as-0"] == "known"
    assert statuses(run)["roc-auc/logits"] == "new"
    assert run.exit_code == 1


def test_a_changed_convention_fails_until_it_is_accepted(accepted):
    accepted.write_auc(tie=0, one_class="0.5")
    run = check()
    assert statuses(run)["roc-auc/changed-convention"] == "new"
    assert run.exit_code == 1
    accept()
    assert check().exit_code == 0


def test_a_fixed_finding_is_reported_and_then_removed(accepted):
    accepted.write_auc()
    run = check()
    assert (statuses(run), run.exit_code) == ({"roc-auc/ties-as-0": "fixed"}, 0)
    assert check(strict=True).exit_code == 1
    assert "1 removed" in accept()
    assert check(strict=True).exit_code == 0


def test_an_entry_outside_the_selection_is_not_called_fixed(accepted):
    assert check(only="*/definition/ordinary", strict=True).findings == []


def test_a_counterexample_is_replayed_where_the_corpus_misses_it(accepted):
    FILE.write_text(FILE.read_text().replace("definition/all-tied", "definition/ordinary"))
    FILE.write_text(FILE.read_text().replace("definition/tied-scores", "definition/ordinary"))
    FILE.write_text(FILE.read_text().replace("definition/tied-at-the-top", "definition/ordinary"))
    run = check(only="*/definition/ordinary")
    assert statuses(run) == {"roc-auc/ties-as-0": "known"}


def test_accepting_again_keeps_comments_and_reasons(accepted):
    FILE.write_text(FILE.read_text().replace("[[finding]]", "# see ticket 12\n[[finding]]"))
    check(only=[*ONLY, "*/as-signs"])
    reason = 'a "quoted"\n[table] \\ reason'
    accept(reason)
    assert "# see ticket 12" in FILE.read_text()
    assert [entry.reason for entry in baseline.read(FILE).finding] == ["ties are rare", reason]


def test_a_file_saved_on_windows_reads_the_same(accepted):
    clean = baseline.read(FILE)
    FILE.write_bytes(b"\xef\xbb\xbf" + FILE.read_bytes().replace(b"\n", b"\r\n"))
    assert baseline.read(FILE) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[finding]", "cannot read the baseline"),
        ("format_version = 99", "needs a newer enew"),
        ("[[finding]]\nid = 'x'", "finding.0.subject: Field required"),
    ],
)
def test_a_damaged_baseline_is_named_and_left_alone(accepted, text, message):
    FILE.write_text(text)
    for action in (check, accept):
        with pytest.raises(UsageError, match=message):
            action()
    assert FILE.read_text() == text


def test_a_known_list_labels_only_what_is_found_in_its_releases(project):
    project.write(
        "mylib.toml",
        """
        distribution = "mylib"
        setup = "import mylib"
        implementation = [{ formula = "roc-auc", call = "mylib.auc(y_true, y_score)" }]
        known = [{ findings = ["roc-auc/ties-as-0"], releases = "<2", reason = "confirmed" }]
        """,
    )

    def statuses_in(version, tie):
        project.write_auc(tie)
        project.write("mylib.py", f"from metrics import auc\n__version__ = '{version}'")
        return list(statuses(enew.check("mylib.toml", only="*/all-tied", jobs=1)).values())

    assert statuses_in("1.0", tie=0) == ["known"]
    assert statuses_in("1.0", tie=0.5) == []
    assert statuses_in("2.0", tie=0) == ["new"]


def test_findings_can_be_added_to_a_baseline_that_has_none(project):
    for tie in (0.5, 0):
        project.write_auc(tie=tie)
        project.enew(
            "check",
            "metrics.py:auc",
            "--as",
            "auc",
            "--only",
            "*/*/all-tied",
            "--only",
            "*/convention",
        )
        assert project.enew("accept", "enew-report/run.json", "--reason", "why").returncode == 0
    assert (
        project.enew("check", "metrics.py:auc", "--as", "auc", "--only", "*/*/all-tied").returncode
        == 0
    )
