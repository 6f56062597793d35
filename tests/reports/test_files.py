import json
import subprocess
import sys
from pathlib import Path

import pytest
from sample_runs import clean, everything, failing

from enew.properties.records.errors import UsageError
from enew.reports import files


@pytest.fixture
def saved(tmp_path):
    files.save(failing(), tmp_path)
    return tmp_path / "run.json"


def test_a_run_survives_saving_with_its_infinities(tmp_path):
    files.save(everything(), tmp_path)
    assert files.load(tmp_path / "run.json") == files.load(tmp_path) == everything()
    json.loads((tmp_path / "run.json").read_text("utf-8"), parse_constant=pytest.fail)


def test_the_promised_fields_are_always_written(tmp_path):
    files.save(clean(name=""), tmp_path)
    data = json.loads((tmp_path / "run.json").read_text("utf-8"))
    assert data["format_version"] == 3
    assert all({"subject", "id", "verdict"} <= result.keys() for result in data["results"])


def test_the_report_is_made_from_run_json_alone(tmp_path):
    files.save(everything(), tmp_path / "first")
    files.render([files.load(tmp_path / "first")], tmp_path / "again")
    for name in ("index.html", "summary.md", "badge.svg", "repro/roc-auc-tied-scores.py"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "first" / name).read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: b"", "not valid JSON"),
        (lambda text: b"\xff\xd8\xff\xe0 a picture", "not valid JSON"),
        (lambda text: b"[" * 100_000, "not valid JSON"),
        (lambda text: b"[1]", "no format_version"),
        (lambda text: text.replace(b'"pass"', b'"fine"'), r"results\.1\.verdict"),
        (lambda text: b'{"format_version": 4, "new": 1}', "version 4, newer .* Upgrade enew"),
    ],
)
def test_a_damaged_or_newer_file_is_named_as_such(saved, damage, message):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(UsageError, match=message):
        files.load(saved)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"cannot read .*absent\.json"):
        files.load(tmp_path / "absent.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_loads(saved, encoding):
    saved.write_text(saved.read_text("utf-8"), encoding)
    assert files.load(saved) == failing()


@pytest.mark.parametrize("name", ["../../out.py", "/out.py", "..\\out.py", "..", "", "a" * 999])
def test_a_script_stays_in_its_folder(tmp_path, name):
    run = failing()
    finding = run.findings[0].model_copy(update={"script_name": name})
    files.render([run.model_copy(update={"findings": [finding]})], tmp_path / "a" / "report")
    assert [script.parent for script in tmp_path.rglob("*.py")] == [tmp_path / "a/report/repro"]


def test_two_releases_keep_a_script_each(tmp_path):
    files.render([failing(), failing(version="2.0")], tmp_path)
    assert len(list(tmp_path.glob("repro/*.py"))) == 2


def test_a_failed_write_keeps_the_old_file(saved, monkeypatch):
    before = {path: path.stat().st_size for path in saved.parent.iterdir()}

    def full_disk(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(UsageError, match=r"cannot write .*run\.json: No space"):
        files.save(clean(), saved.parent)
    assert {path: path.stat().st_size for path in saved.parent.iterdir()} == before


def test_a_report_without_figures_loads_no_plotting_library(saved):
    program = (
        "import sys, pathlib; from enew.reports import files; out = pathlib.Path(sys.argv[1]);"
        "files.render([files.load(out)], out); print('matplotlib' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program, saved.parent]).strip() == b"False"
    )


@pytest.mark.parametrize("name", ["index.html", "summary.md", "badge.svg", "run.json"])
def test_a_user_s_own_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("My notes\non enew: it is strict.")
    with pytest.raises(UsageError, match=f"{name} was not written by enew"):
        files.save(clean(), tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_the_script_of_a_mended_finding_goes_unless_it_was_edited(saved):
    script = saved.parent / "repro/roc-auc-tied-scores.py"
    edited = script.with_name("mine.py")
    edited.write_text(script.read_text() + "print('and more')")
    files.save(clean(), saved.parent)
    assert list(script.parent.iterdir()) == [edited]


def test_a_failure_without_its_finding_is_not_rendered_green(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"findings": []}))
    with pytest.raises(UsageError, match="tied-scores failed, but has no finding"):
        files.load(saved)
