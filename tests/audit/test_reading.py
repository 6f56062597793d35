import gzip

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from enew.audit.options import ReadOptions
from enew.audit.reading import read
from enew.properties.records.errors import UsageError
from enew.tables import file_table

SCORED = {"truth": "true label", "score": "score"}
PAIRED = {"truth": "y", "prediction": "p"}
CLEAN = "true label,score\n1,0.75\n0,0.25\n1,0.125\n0,0.5\n"


@pytest.fixture
def load(tmp_path):
    def load(text, columns=SCORED, positive=None, name="file.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, columns, positive, ReadOptions(**options))

    return load


def relabelled(yes, no):
    return CLEAN.replace("\n1,", f"\n{yes},").replace("\n0,", f"\n{no},")


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'true label,score\n1,"0,75"\n0,"0,25"\n1,"0,125"\n0,"0,5"',
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", "\n\n,\n  \n"),
    "title": "Model 3; score, by row\n\n" + CLEAN,
    "Excel's hint": "sep=,\n" + CLEAN,
    "other names": CLEAN.replace("true label,score", " True_Label , SCORE"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing delimiters": CLEAN.replace("\n", ",\n").replace("score,", "score"),
    "a note left out": CLEAN.replace("score", "score,note").replace("0.25", "0.25,odd"),
    "other numerals": "true label,score\n1.0,75%\n0.0,2.5E-1\n+1,.125\n-0,+0.50\n",
    "full-width digits": CLEAN.replace("0.25", "０．２５"),
    "yes and no": relabelled("Yes", "no"),
    "booleans": relabelled("TRUE", "FALSE"),
    "signs": relabelled("+1", "−1"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, form):
    truth, score, _ = load(SAVED[form]).data.scores.arrays()
    assert (truth.tolist(), score.tolist()) == ([1, 0, 1, 0], [0.75, 0.25, 0.125, 0.5])


@pytest.mark.parametrize(
    "text",
    ['y,p\n"1,200.5",−3\n7,"1,000"\n', "y;p\n1.200,5;-3\n7;1 000\n", "y;p\n1'200.5;-3\n7;1e3"],
)
def test_thousands_are_read_where_the_file_shows_its_decimal_mark(load, text):
    truth, predicted, _ = load(text, PAIRED).data.targets.arrays()
    assert (truth.tolist(), predicted.tolist()) == ([1200.5, 7], [-3, 1000])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.25", ""), "row 3, column 'score': the cell is empty. Fill"),
        ("t\n\n" + CLEAN.replace("\n0,0.25", "\n\n0,high"), "row 6, column 'score': 'high' is not"),
        (CLEAN.replace("0.25", "NaN"), "row 3, column 'score': 'NaN'"),
        (CLEAN.replace("0.25", "1e999"), "row 3, column 'score': '1e999' is beyond"),
        (CLEAN.replace("0.25", "0,25"), "row 3 has 3 cells, but the header has 2"),
        (CLEAN.replace("0,0.25", "0.25"), "row 3 has 1 cell, .* none for 'score'"),
        (CLEAN.replace("0,0.25", "NA,0.25"), "row 3, column 'true label': 'NA' marks a missing"),
        (CLEAN.replace("0,0.25", "oops,0.25"), "row 3, .* text among numbers"),
        (CLEAN.replace("0,0.25", '0,"0.25'), "row 3 is not valid CSV"),
        (CLEAN + CLEAN, "row 6 repeats the header"),
        (CLEAN + "Total,1.625\n", "row 6 .* totals"),
        (CLEAN + "Average,0.4\n", "row 6 is the last, and the only one that says 'Average'"),
        (CLEAN + ",\nMean (n=4),0.4\n\n", "row 7 .* totals or averages"),
        (f"\ufeff{CLEAN}" * 2, "row 6 repeats the header"),
        (CLEAN + '\ufeff"score","true label"\n0.5,1\n', "row 6 repeats the header"),
        ('true label,score,note\n"1",1,0.7,\n"2",0,0.2,\n', "one cell more .* as R writes"),
        ("true label,score,note\na,1,0.7,\nb,0,0.2,x\n", "row 3 has 4 cells.* as R writes"),
        (CLEAN.replace("\n", ",café\n").encode("cp1252"), "not UTF-8 .* --encoding cp1252"),
        (relabelled("cat", "dog"), "which class is positive, 'cat' or 'dog'.*--positive"),
        (relabelled(2, 1), "which class is positive"),
        (CLEAN + "2,0.5\n", "--score needs two classes"),
        (CLEAN.replace("score", "p"), "--score: there is no column 'score'.* 'true label', 'p'"),
        ("true label,Score,SCORE\n1,2,3\n", "columns 2 and 3 are each called 'score'"),
        ("true label,score\n", "no rows"),
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_ambiguous_stops_with_its_place(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y;p\n1.200;900\n2.500;2.400\n", "row 2 .* decimal '.' or a thousands separator"),
        ("y\tp\n1.200\t1.100\n900\t850\n", "row 2, column 'y': '1.200' may have a decimal '.'"),
        ("y;p\n1,200;900\n", "decimal ',' or a thousands separator"),
        ("y,p\nTrue,True\nNone,None\nFalse,True\n", "row 3, column 'y': 'None' marks a missing"),
        ("y,p\n1,1\n2,None\nNone,3\n", "'None' marks a missing .* --task multi-class"),
        ("y,p\n$100,$200\n$200,$200\n$300,$100\n", "'\\$100' is not a number: it has a currency"),
        ("y,p\n100 €,200 €\n", "it has a currency sign"),
        ("y,p\n100,(20)\n(20),100\n5,5\n", "'\\(20\\)' is not a number: it has brackets"),
        ("y,p\n" + "".join(f"{n} kg,{n + 1} kg\n" for n in range(30)), "it has a unit"),
        *(
            (f"y,p\na,a\nb,c\n{gap},{gap}\n", "row 4, column 'y': .* marks a missing")
            for gap in ("NaT", "#NV", "n.a.", "N/A", "#WERT!", "#N/D", "Err:502", "n.d.")
        ),
        ("y\tp\n1,200\t900\n", "decimal ',' or a thousands separator"),
        ("y;p\n1,5;2,5\n0.5;1,5\n", "row 3, column 'y': '0.5' is not a number"),
        ("y,p\n1.5,2.5\n2.5,abc\n3.5,3.25\n", "row 3, column 'p': 'abc' is not a number"),
        ("y,p\n$1.50,$2.50\n$2.50,$1.50\n$3.50,$1.50\n", "'\\$1.50' is not a number"),
        ("y,p\n1,0.9\n0,0.2\n", "row 2 .* Name scores with --score"),
        ("y,p\nyes,0.9\nno,0.2\n", "row 2 .* Name scores with --score"),
        ("y,p\n1,1\n0,-1\n", "row 3, column 'p': '-1' is not among the true labels"),
        ("y,p\na,0\nb,1\nc,2\n", "is none of the true labels"),
        ("y,p\na,a\nb,c\nA,b\n", "row 4, column 'y': 'A' is nearly 'a'"),
        ("y,p\na,a\nb,c\nc,b.\n", "row 4, column 'p': 'b.' is nearly 'b'"),
    ],
)
def test_so_it_does_for_predictions(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text, PAIRED)


def test_the_positive_class_is_the_one_named(load):
    assert load(CLEAN, positive="0").data.scores.truth.tolist() == [0, 1, 0, 1]
    assert load(relabelled("Cat", "dog"), positive="cat").data.classes == ("dog", "Cat")
    with pytest.raises(UsageError, match="no label 'cow'"):
        load(relabelled("cat", "dog"), positive="cow")


def test_one_class_against_the_rest_is_announced_and_a_stray_label_is_not_absorbed(load):
    text = "y,p\na,a\nb,c\nc,a\nb,b\nc,c\n"
    loaded = load(text, PAIRED, "a")
    assert loaded.data.labels.output.tolist() == [1, 0, 1, 0, 0]
    assert loaded.notes == ["'a' is taken against the other 2 classes."]
    with pytest.raises(UsageError, match="row 7, column 'y': 'aa' looks like a stray"):
        load(text + "aa,a\n", PAIRED, "a")


def test_each_column_may_have_its_own_words_for_yes_and_no(load):
    labels = load("y,p\nyes,TRUE\nno,TRUE\nno,FALSE\n", PAIRED).data.labels
    assert (labels.truth.tolist(), labels.output.tolist()) == ([1, 0, 0], [1, 1, 0])


def test_whole_numbers_are_read_as_classes_and_as_quantities(load):
    data = load("y,p\n1,1\n10,2\n2,2\n", PAIRED).data
    assert (data.classes, data.targets.truth.tolist()) == (("1", "2", "10"), [1, 10, 2])
    counts = "y,p\n" + "".join(f"{7 * n},{7 * n + 1}\n" for n in range(30))
    assert load(counts, PAIRED).data.labels is None


def test_a_negative_weight_is_refused(load):
    with pytest.raises(UsageError, match="row 2, column 'w': '-1' is a negative weight"):
        load("y,p,w\n1,1,-1\n", PAIRED | {"weight": "w"})


def test_parquet_keeps_exact_values_and_names_a_null(tmp_path):
    path = tmp_path / "file.parquet"
    score = np.array([0.1, 1e-30], np.float32)
    pq.write_table(pa.table({"True Label": [True, False], "score": score, "p": [1, None]}), path)
    assert read(path, SCORED).data.scores.output.tolist() == score.tolist()
    with pytest.raises(UsageError, match="row 2, column 'p': the cell is empty"):
        read(path, SCORED | {"prediction": "p"})
    path.write_text(CLEAN)
    with pytest.raises(UsageError, match="cannot read"):
        read(path, SCORED)


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_a_file_beyond_the_limit_is_refused(load, monkeypatch, ending):
    monkeypatch.setattr(file_table, "MAX_ROWS", 300)
    assert len(load("y,p" + f"{ending}1,1" * 300, PAIRED).data.first.truth) == 300
    with pytest.raises(UsageError, match="beyond the limit of 300 rows"):
        load("y,p" + f"{ending}1,1" * 500, PAIRED)


@pytest.mark.parametrize("label", ["None", "Average", "NAT", "#1", "$0-$50", "Total loss"])
def test_a_word_among_words_is_a_label(load, label):
    data = load(f"y,p\nMild,{label}\nSevere,Mild\n{label},Severe\n", PAIRED).data
    assert set(data.classes) == {"Mild", "Severe", label}


def test_three_decimals_in_a_file_with_tabs_are_decimals_unless_hundreds_stand_beside_them(load):
    for text in ("y\tp\n1\t1.200\n4\t3.875\n", "y\tp\n900\t1.200\n4\t0.875\n"):
        assert load(text, PAIRED).data.targets.output[0] == 1.2


def test_numbered_rows_that_end_with_a_delimiter_are_not_taken_for_row_names(load):
    labels = load("id,y,p\n1,1,0,\n2,1,1,\n3,0,0,\n", PAIRED).data.labels
    assert labels.truth.tolist() == [1, 1, 0]


def ids(classes, wrong):
    rows = ((k, k if k % 4 else wrong(k) % classes) for k in range(classes))
    return "y,p\n" + "".join(f"{y},{p}\n" for y, p in rows)


@pytest.mark.parametrize("wrong", [lambda k: k + 1, lambda k: 7 * k + 3])
def test_many_whole_numbers_that_are_mostly_predicted_exactly_are_classes(load, wrong):
    data = load(ids(1000, wrong), PAIRED).data
    assert (len(data.classes), data.targets) == (1000, None)
    with pytest.raises(UsageError, match=r"limit of 1,000 classes.* --task regression"):
        load(ids(1001, wrong), PAIRED)
    for options in ({"task": "regression"}, {"wants_quantities": True}):
        assert load(ids(1001, wrong), PAIRED, **options).data.targets


def test_counts_that_are_mostly_0_stay_quantities(load):
    text = "y,p\n" + "0,0\n" * 60 + "".join(f"{n},{n + 2}\n" for n in range(1, 40))
    assert load(text, PAIRED).data.targets


def test_the_task_can_be_stated(load):
    text = "y,p\n1,1\n2,None\nNone,2\n"
    assert load(text, PAIRED, task="multi-class").data.classes == ("1", "2", "None")
    assert not load("y,p\ncat,dog\ndog,dog\n", PAIRED, task="multi-class").data.binary
    assert load("y,p\n1,0.9\n0,0.2\n", PAIRED, task="regression").data.labels is None
    with pytest.raises(UsageError, match="--task binary needs two classes"):
        load("y,p\n1,2\n3,1\n", PAIRED, task="binary")
    with pytest.raises(UsageError, match="--score has no meaning for a regression task"):
        load(CLEAN, task="regression")


def test_incomplete_rows_are_dropped_and_counted_if_that_is_asked_for(load):
    loaded = load(CLEAN + "None,0.5\n1,\nNA,#N/A\n0,0.1\n1\n", drop_missing=True)
    assert loaded.data.scores.output.tolist() == [0.75, 0.25, 0.125, 0.5, 0.1]
    assert loaded.notes[:2] == [
        "Dropped 1 row with too few cells.",
        "Dropped 3 of 8 rows for a missing value (2 in 'true label', 2 in 'score').",
    ]
    with pytest.raises(UsageError, match="'high' is not a number"):
        load(CLEAN + "1,high\n", drop_missing=True)
    with pytest.raises(UsageError, match="none is left"):
        load("true label,score\n1,\n", drop_missing=True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "UTF8"])
def test_another_encoding_is_read_when_named_also_from_gzip(load, encoding):
    text = relabelled("malade", "guéri").encode("utf-8-sig" if encoding == "UTF8" else encoding)
    for name, content in (("file.csv", text), ("file.csv.gz", gzip.compress(text))):
        data = load(content, positive="malade", name=name, encoding=encoding).data
        assert data.classes == ("guéri", "malade")


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv.gz", CLEAN, {}, "cannot read .* gzip"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "cannot read .* ended"),
        ("a.xlsx", CLEAN, {}, "cannot read .* zip"),
        ("a.xls", CLEAN, {}, "Save or unpack it"),
        ("a.csv", CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        ("a.csv", CLEAN, {"sheet": "one"}, "--sheet is for an .xlsx file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_is_not_what_its_name_says_is_refused(load, name, content, options, message):
    with pytest.raises(UsageError, match=message):
        load(content, name=name, **options)


def test_a_workbook_is_read_by_sheet_with_its_own_row_numbers(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "file.xlsx"
    book.active.append(["About"])
    rows = [["Model 3"], [], ["true label", "score"], [True, 0.1 + 0.6], [False, 1e-9, "note"]]
    for name, more in (("good", []), ("bad", [[True, "#N/A"]])):
        page = book.create_sheet(name)
        for row in rows + more:
            page.append(row)
    book.save(path)
    scores = read(path, SCORED, None, ReadOptions(sheet="good")).data.scores
    assert (scores.truth.tolist(), scores.output.tolist()) == ([1, 0], [0.1 + 0.6, 1e-9])
    for name, message in (
        (None, "more than one sheet: 'good', 'bad'. Name one with --sheet"),
        ("Sheet", "there is no column .* The sheets are 'Sheet', 'good', 'bad'"),
        ("bad", "row 6, column 'score': '#N/A' marks a missing value"),
        ("ugly", "there is no sheet 'ugly'"),
    ):
        with pytest.raises(UsageError, match=message):
            read(path, SCORED, None, ReadOptions(sheet=name))


@pytest.mark.parametrize("dtype", [object, "boolean", "category", "string", "Int64", float])
def test_a_dataframe_of_any_type_reads_as_its_file_does(dtype):
    truth = pd.Series([True, False, None, True], dtype="boolean").astype(dtype)
    frame = pd.DataFrame({"true label": truth, "score": np.float32([0.1, 0.2, 0.3, 0.4])})
    frame.index = [9, 7, 5, 3]
    with pytest.raises(UsageError, match="row 2, column 'true label': the cell is empty"):
        read(frame, SCORED)
    scores = read(frame, SCORED, None, ReadOptions(drop_missing=True)).data.scores
    assert scores.truth.tolist() == [1, 0, 1]
    assert scores.output.tolist() == frame.score[[9, 7, 3]].tolist()
