"""Each format gives the same columns, to the audit and to --data."""

import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from enew.audit.options import ReadOptions
from enew.audit.reading import read
from enew.properties.records.errors import UsageError
from enew.tables import delimited, file_table
from enew.tables.study import study_data

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "site": RNG.choice(["Zürich", "New York, NY", 'the "Hub"'], 24),
        "y": np.arange(24) % 2,
        "score": RNG.random(24).round(6),
        "age": RNG.integers(20, 80, 24),
    }
)
SCORED = {"truth": "y", "score": "score"}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def in_parts(path):
    path.mkdir()
    for part in range(3):
        TABLE[8 * part : 8 * part + 8].to_parquet(path / f"part-{part}.parquet", index=False)
    (path / "_SUCCESS").touch()
    (path / ".part-0.parquet.crc").write_text("crc")


JSON_LINES = lines(TABLE.to_dict("records"))
WRITERS = {
    "a.csv": lambda path: TABLE.to_csv(path, index=False),
    "a.tsv.gz": lambda path: TABLE.to_csv(path, index=False, sep="\t"),
    "a.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "a.jsonl": lambda path: path.write_text(JSON_LINES),
    "a.NDJSON": lambda path: path.write_text(JSON_LINES + " \n", "utf-8-sig", newline="\r\n"),
    "a.jsonl.gz": lambda path: path.write_bytes(gzip.compress(JSON_LINES.encode())),
    "a.feather": TABLE.to_feather,
    "a.parquet": TABLE.to_parquet,
    "parts": in_parts,
    "parts.parquet": in_parts,
}


def columns(path, **options):
    truth, score, _ = read(path, SCORED, None, ReadOptions(**options)).data.scores.arrays()
    return truth.tolist(), score.tolist()


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert columns(tmp_path / name) == (TABLE.y.tolist(), TABLE.score.tolist())
    study = study_data(tmp_path / name, "y", None, None).study
    pd.testing.assert_frame_equal(study.X, TABLE.drop(columns="y"))
    assert study.y.tolist() == TABLE.y.tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_is_held_to_the_limit(tmp_path, name, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(file_table, "MAX_ROWS", 23)
    with pytest.raises(UsageError, match="beyond the limit of 23 rows"):
        columns(tmp_path / name)


def test_json_lines_may_be_as_loose_as_a_harness_writes_them(tmp_path):
    records = [
        {"id": 10**30, "doc": {"answer": 3}, "y": True, "m": {"p": 1e-320}, "out": ["\ud83d"]},
        {"m": {"p": "0.5"}, "y": False, "doc": {"answer": "B"}, "id": "cut \ud83d", "n": np.nan},
    ]
    path = written(tmp_path, "a.jsonl", lines(records))
    scores = read(path, {"truth": "y", "score": "m.p"}).data.scores
    assert (scores.truth.tolist(), scores.output.tolist()) == ([1, 0], [1e-320, 0.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"y": 1, "score": 0.5}\n\n{"y": 0}\n', "row 3, column 'score': the cell is empty"),
        ('{"y": 1, "score": NaN}\n', "row 1, column 'score': 'NaN' marks a missing value"),
        ('{"y": 1, "score": 0.5}\n{"y": 0, "sco', "line 2 of .* is not valid JSON"),
        ('[{"y": 1, "score": 0.5}]', "line 1 of .* is not a JSON object"),
        ('{"y": 1, "score": [0.5]}', "row 1, column 'score': the cell is a list"),
        ('{"y": 1, "p": 0.5}', "there is no column 'score'. The columns are 'y', 'p'"),
        ("\n", "is empty"),
    ],
)
def test_bad_json_lines_are_refused_with_their_place(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        columns(written(tmp_path, "a.jsonl", text))


def test_a_list_is_no_feature_and_the_run_says_so(tmp_path):
    records = [record | {"tokens": [1, 2]} for record in TABLE.to_dict("records")]
    data = study_data(written(tmp_path, "a.jsonl", lines(records)), "y", None, None)
    assert list(data.study.X) == ["site", "score", "age"]
    assert "Left out, as lists: 'tokens'." in data.described


def test_parts_keep_their_own_precision_and_their_folders_column(tmp_path):
    for y, score in ((0, np.float32([0.5])), (1, np.float64([0.1]))):
        (tmp_path / f"y={y}").mkdir()
        pq.write_table(pa.table({"score": score}), tmp_path / f"y={y}" / "part.parquet")
    assert columns(tmp_path) == ([0, 1], [0.5, 0.1])


def test_a_folder_that_is_not_one_table_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no Parquet files"):
        columns(tmp_path)
    TABLE.to_parquet(tmp_path / "a.parquet")
    TABLE.drop(columns="score").to_parquet(tmp_path / "b.parquet")
    with pytest.raises(UsageError, match=r"row 25 .* column 'score': the cell is empty"):
        columns(tmp_path)
    (tmp_path / "notes.txt").write_text("These are the parts.")
    with pytest.raises(UsageError, match=r"cannot read .*notes\.txt"):
        columns(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(UsageError, match="Delta table"):
        columns(tmp_path)


def test_a_typed_file_with_no_columns_is_empty(tmp_path):
    pd.DataFrame().to_parquet(tmp_path / "a.parquet")
    with pytest.raises(UsageError, match="is empty"):
        columns(tmp_path / "a.parquet")


def test_a_typed_column_of_lists_matters_only_if_it_is_named(tmp_path):
    TABLE.assign(tokens=[[1, 2]] * 24).to_feather(tmp_path / "a.feather")
    assert columns(tmp_path / "a.feather")[1] == TABLE.score.tolist()
    with pytest.raises(UsageError, match="'tokens' cannot be read as one number or label"):
        read(tmp_path / "a.feather", SCORED | {"score": "tokens"})


def workbook(path, **states):
    """Each sheet has its own first score: 0.1, 0.2 and so on."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, (name, state) in enumerate(states.items(), start=1):
        sheet = book.create_sheet(name)
        rows = [["y", "score"], [1, number / 10], *TABLE[["y", "score"]].to_numpy().tolist()]
        for row in [["Read me"]] if name == "notes" else rows:
            sheet.append(row)
        sheet.sheet_state = state
    book.active = list(states.values()).index("visible")
    book.save(path)
    return path


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_the_sheet_that_the_user_sees_is_read_and_named(tmp_path, state):
    path = workbook(tmp_path / "a.xlsx", old=state, notes="visible", new="visible")
    assert columns(path)[1][0] == 0.3
    assert read(path, SCORED).notes[0].startswith("Read the sheet 'new'.")
    data = study_data(path, "y", None, None)
    assert (data.study.X.score[0], "Read the sheet 'new'." in data.described) == (0.3, True)
    named = read(path, SCORED, None, ReadOptions(sheet="old"))
    assert named.data.scores.output[0] == 0.1
    assert named.notes[0].startswith("Read the sheet 'old' (hidden).")


def test_no_sheet_is_guessed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", old="hidden", notes="visible")
    with pytest.raises(UsageError, match=r"no column 'y'.* 'old' \(hidden\), 'notes'"):
        columns(path)
    path = workbook(tmp_path / "b.xlsx", train="visible", test="visible")
    with pytest.raises(UsageError, match=r"'train', 'test'\. Name one with --sheet"):
        columns(path)
    with pytest.raises(UsageError, match=r"'train', 'test'\. Show only the sheet to read"):
        study_data(path, "y", None, None)


def test_rows_keep_their_order_and_numbers_across_blocks_and_widths(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 128)
    ends = ["", "", ',"two\nlines"', "", ', "a, b"', "\n", "", ",,", ""]
    rows = [f"{n % 2},{n}{ends[n % 9]}\n" for n in range(200)]
    text = "A title\ny,score,note\n" + "".join(rows)
    assert columns(written(tmp_path, "a.csv", text))[1] == list(range(200))
    with pytest.raises(UsageError, match="row 225, column 'score': 'x'"):  # 22 are empty
        columns(written(tmp_path, "a.csv", text + "1,x\n"))


@pytest.mark.parametrize("later", ["b", '"b'])
@pytest.mark.parametrize("block", [64, 2**20])
def test_a_stray_quote_swallows_no_rows(tmp_path, monkeypatch, later, block):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block)
    text = 'y,score,note\n1,0.1,a\n0,0.2,"a\n' + "1,0.3,a\n" * 50 + f"0,0.4,{later}\n1,0.5,c\n"
    with pytest.raises(UsageError, match="row 3 is not valid CSV"):
        columns(written(tmp_path, "a.csv", text))


def test_quotes_after_a_space_are_quotes(tmp_path):
    text = 'y, p\n"a", "a"\n"b ""2""", "b ""2"""\n"c, d", "c, d"\n'
    data = read(written(tmp_path, "a.csv", text), {"truth": "y", "prediction": "p"}).data
    assert data.classes == ("a", 'b "2"', "c, d")
    assert data.labels.output.tolist() == [0, 1, 2]


def test_a_row_that_is_filled_only_in_an_unread_column_is_not_empty(tmp_path):
    text = "y,score,a,b,c\n1,0.1,,,\n,,,x,\n0,0.2,,,\n"
    with pytest.raises(UsageError, match="row 3, column 'y': the cell is empty"):
        columns(written(tmp_path, "a.csv", text))


def test_an_accent_that_is_stored_apart_makes_no_other_group(tmp_path):
    text = "y,score,g\n1,0.1,Zo\u00eb\n0,0.2,Zoe\u0308\n1,0.3,Al\n"
    data = read(written(tmp_path, "a.csv", text), SCORED | {"group": "g"}).data
    assert data.group.tolist() == [0, 0, 1]
