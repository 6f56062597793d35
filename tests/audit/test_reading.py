import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from enew.audit import sheet
from enew.audit.reading import read
from enew.properties.records.errors import UsageError

SCORED = {"truth": "true label", "score": "score"}
PAIRED = {"truth": "y", "prediction": "p"}
CLEAN = "true label,score\n1,0.75\n0,0.25\n1,0.125\n0,0.5\n"


@pytest.fixture
def load(tmp_path):
    def load(text, columns=SCORED, positive=None):
        path = tmp_path / "file.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, columns, positive)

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
    "Windows-1252": CLEAN.replace("\n", ",café\n").encode("cp1252"),
    "other numerals": "true label,score\n1.0,75%\n0.0,2.5E-1\n+1,.125\n-0,+0.50\n",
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
    assert loaded.notes == ["'a' is taken against the rest: 'b', 'c'."]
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
    monkeypatch.setattr(sheet, "MAX_ROWS", 300)
    assert len(load("y,p" + f"{ending}1,1" * 300, PAIRED).data.first.truth) == 300
    with pytest.raises(UsageError, match="beyond the limit of 300 rows"):
        load("y,p" + f"{ending}1,1" * 500, PAIRED)
