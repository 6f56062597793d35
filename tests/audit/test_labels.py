"""Which spellings are one class, and which labels stay out of the reports."""

import pandas as pd
import pytest

import enew
from enew.properties.records.errors import UsageError
from enew.tables.study import study_data

TWINS = [("2.1", "2.10"), ("1", "01"), ("20", "2E1"), ("007", "07"), ("2", "2.00001")]


def audit(y, p, **options):
    return enew.audit_predictions(pd.DataFrame({"y": y, "p": p}), "y", prediction="p", **options)


@pytest.mark.parametrize(("one", "other"), TWINS)
def test_codes_that_are_equal_as_numbers_are_two_classes(one, other):
    y, p = (
        [one, other, other, "3", "3", one, other, "3"],
        [other, *[other] * 2, "3", "3", *[one] * 3],
    )
    found = audit(y, p, task="multi-class")
    assert (set(found.classes), found.values["accuracy"]) == ({one, other, "3"}, 5 / 8)


@pytest.mark.parametrize(("positive", "prevalence"), [("2.1", 1 / 4), ("2.10", 3 / 4)])
def test_either_code_can_be_the_positive_class(positive, prevalence):
    frame = pd.DataFrame({"y": ["2.10", "2.1", "2.10", "2.10"], "s": [0.9, 0.2, 0.6, 0.4]})
    found = enew.audit_predictions(frame, "y", score="s", positive=positive)
    assert (found.positive, found.values["prevalence"]) == (positive, prevalence)


@pytest.mark.parametrize(
    ("y", "p"),
    [
        (["01", "02", "10"], ["1.0", "2.0", "10.0"]),
        (["0.5", "1.5", "2"], ["0.50", "1.50", "2.00"]),
        (["1", "1.0", "2", "3"], ["1", "1", "2.0", "3e+00"]),
    ],
)
def test_each_column_may_write_its_numbers_in_its_own_way(y, p):
    found = audit(y, p, task="multi-class")
    assert (len(found.classes), found.values["accuracy"]) == (3, 1)


def test_zeros_after_a_whole_code_are_asked_about():
    codes = ["250.0", "250.00", "250.01"]
    with pytest.raises(UsageError, match=r"'250\.00' is nearly '250\.0'"):
        audit(codes, codes, task="multi-class")


def test_a_study_keeps_codes_apart_and_measurements_as_numbers(tmp_path):
    codes, typed = ["2.1", "2.10", "2.2"] * 8, ["2.1", "2.10", *map(str, range(22))]
    pd.DataFrame({"y": codes, "code": codes, "x": typed}).to_csv(tmp_path / "a.csv", index=False)
    data = study_data(tmp_path / "a.csv", "y", None, None)
    assert data.study.y.tolist() == data.study.X.code.tolist() == codes
    assert data.study.X.x.tolist()[:3] == [2.1, 2.1, 0]
    assert "3 classes" in data.described
    assert "2.1" not in data.described


NAMES = [f"MARKED {n}" for n in range(24)]
KINDS = ["a", "b", "c"] * 8


def test_no_note_on_the_reading_quotes_ids_or_free_text(tmp_path):
    frame = pd.DataFrame({"id": NAMES, "y": ["a", "a", *NAMES[:11] * 2], "g": NAMES[:12] * 2})
    text = "MARKED title\n" + frame.assign(p="a").to_csv(index=False) + "MARKED,,,\nMARKED\n"
    (tmp_path / "a.csv").write_text(text)
    options = {"group": "g", "positive": "a", "drop_missing": True, "out": tmp_path / "out"}
    found = enew.audit_predictions(tmp_path / "a.csv", "y", prediction="p", **options)
    assert "'a' is taken against the other 11 classes." in found.notes
    for name in ("audit.json", "index.html"):
        assert "MARKED" not in (tmp_path / "out" / name).read_text("utf-8")


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_studys_labels_are_held_to_the_audits_rules(tmp_path, name):
    def study(y):
        frame = pd.DataFrame({"x": range(24), "y": y})
        (frame.to_csv if name == "a.csv" else frame.to_parquet)(tmp_path / name, index=False)
        return study_data(tmp_path / name, "y", None, None).study

    assert study(["ａ", *KINDS[1:]]).y.tolist() == KINDS
    with pytest.raises(UsageError, match="'C' is nearly 'c'"):
        study([*KINDS[:-1], "C"])
    with pytest.raises(UsageError, match="it has a currency sign"):
        study([f"${n}.50" for n in range(24)])


def test_a_typed_file_with_its_targets_as_text_is_refused(tmp_path):
    frame = pd.DataFrame({"x": range(24), "y": [f"{n}.5" for n in range(24)]})
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(UsageError, match="numbers that are stored as text"):
        study_data(tmp_path / "a.parquet", "y", None, None)


def test_a_feature_of_amounts_is_text_and_the_run_says_why(tmp_path):
    frame = pd.DataFrame({"y": KINDS, "cost": [f"${n}" for n in range(24)]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    described = study_data(tmp_path / "a.csv", "y", None, None).described
    assert "Column 'cost' is text, because row 2 is not a number." in described


def test_a_studys_description_quotes_no_cell(tmp_path):
    frame = pd.DataFrame({"id": NAMES, "y": KINDS, "x": [*range(23), "MARKED"], "g": NAMES})
    (tmp_path / "a.csv").write_text("MARKED title\n" + frame.to_csv(index=False))
    data = study_data(tmp_path / "a.csv", "y", "g", None)
    assert "row 26 is not a number" in data.described
    assert "MARKED" not in data.model_dump_json()


def test_without_a_task_codes_are_asked_about_and_measurements_are_not():
    with pytest.raises(UsageError, match=r"'2\.1' and '2\.10' are one number.*--task multi-class"):
        audit(["2.1", "2.10", "2.2"], ["2.10", "2.10", "2.2"])
    assert audit(["2.1", "2.10", "2.2"], ["2.6", "1.6", "2.7"]).values["mae"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("y", "names"),
    [(["2.1", "2.10", "3"], ["2.1", "2.10", "3"]), (["01", "02", "03"], ["1", "2", "3"])],
)
def test_each_code_finds_its_column_of_scores(y, names):
    scores = {f"p_{name}": [float(name == other) for other in names] for name in names}
    frame = pd.DataFrame({"y": y, **scores})
    found = enew.audit_predictions(frame, "y", class_scores=list(scores))
    assert (found.classes, found.values["accuracy"]) == (sorted(y, key=lambda c: "." in c), 1)
