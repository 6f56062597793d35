"""A row of totals is never scored, and a row of data is not mistaken for one."""

import numpy as np
import pandas as pd
import pytest

from enew.audit.options import ReadOptions
from enew.audit.reading import read
from enew.properties.records.errors import UsageError
from enew.tables.sheet import sheet_of_frame
from enew.tables.study import study_data

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.normal(0, 50, (30, 2)).round(2), columns=["y", "p"])
TABLE = NUMBERS.assign(case=[f"c{n}" for n in range(30)])[["case", "y", "p"]]
PAIRED = {"truth": "y", "prediction": "p"}


def with_rows(table, *summaries, **cells):
    rows = [NUMBERS.agg(summary).round(2).to_dict() | cells for summary in summaries]
    return pd.concat([table, pd.DataFrame(rows)], ignore_index=True)


WITH_TOTALS = {
    "sums with an empty id": with_rows(TABLE, "sum"),
    "medians with an empty id": with_rows(TABLE, "median"),
    "means, then spreads": with_rows(TABLE, "mean", "std"),
    "an id that repeats": with_rows(NUMBERS.assign(patient_id=np.arange(30) // 3), "max"),
    "an empty site": with_rows(NUMBERS.assign(site="north"), "mean"),
    "a label in another language": with_rows(TABLE, "sum", case="合計"),
    "sums and nothing else": with_rows(NUMBERS, "sum"),
    "means and spreads and nothing else": with_rows(NUMBERS, "mean", "std"),
}
WRITERS = {
    "a.csv": lambda table, path: table.to_csv(path, index=False),
    "b.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    "a.xlsx": lambda table, path: table.to_excel(path, index=False),
    "a.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "a.parquet": lambda table, path: table.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("case", WITH_TOTALS)
def test_totals_stop_the_audit_and_the_study_at_their_row(tmp_path, case, name):
    WRITERS[name](WITH_TOTALS[case], tmp_path / name)
    message = f"row {32 if name.endswith(('csv', 'xlsx')) else 31} .* totals or averages"
    with pytest.raises(UsageError, match=message):
        read(tmp_path / name, PAIRED, None, ReadOptions(drop_missing=True))
    with pytest.raises(UsageError, match=message):
        study_data(tmp_path / name, "y", None, None)


def test_so_they_do_in_a_dataframe_and_in_the_first_row():
    table = with_rows(NUMBERS, "sum")
    for frame, row in ((table, 30), (table[::-1], 0)):
        with pytest.raises(UsageError, match=f"row {row} holds the sum"):
            read(frame, PAIRED)
        with pytest.raises(UsageError, match=f"row {row} holds the sum"):
            study_data(frame, "y", None, None)


def test_counts_of_labels_are_no_third_class():
    with pytest.raises(UsageError, match="row 6 holds the sum"):
        read(pd.DataFrame({"y": [1, 0, 1, 1, 0, 0, 3], "p": [1, 1, 1, 1, 0, 0, 4]}), PAIRED)


def test_a_footnote_does_not_hide_totals(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(with_rows(TABLE, "sum").to_csv(index=False) + "Source: the lab,,\n")
    with pytest.raises(UsageError, match=r"row 32 .* totals or averages"):
        read(path, PAIRED, None, ReadOptions(drop_missing=True))


DRAWS = {
    "rare labels": lambda rng, n: (rng.random(n) < 0.1).astype(int),
    "grades": lambda rng, n: rng.integers(1, 6, n),
    "counts": lambda rng, n: rng.poisson(0.5, n),
    "sorted and skewed": lambda rng, n: np.sort(rng.lognormal(0, 2, n).round(1)),
    "signed": lambda rng, n: rng.normal(0, 1, n).round(2),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_ordinary_rows_are_kept_even_with_a_gap_in_the_last(kind):
    rng = np.random.default_rng(0)
    for n in [10, 30, 200] * 10:
        y, p = DRAWS[kind](rng, n), DRAWS[kind](rng, n)
        frame = pd.DataFrame({"y": y, "p": p, "next": [*rng.normal(size=n - 1), np.nan]})
        assert len(sheet_of_frame(frame, PAIRED).columns["truth"].rows) == n


def test_a_mean_that_was_filled_in_or_is_always_predicted_is_data():
    filled = pd.concat([NUMBERS, pd.DataFrame({"y": [NUMBERS.y.mean()], "p": [7.0]})])
    assert read(filled, PAIRED).rows == 31
    assert read(filled.assign(p=NUMBERS.y.mean()), PAIRED).rows == 31
