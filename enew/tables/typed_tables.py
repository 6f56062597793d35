"""Tables whose columns have types of their own: Parquet, Feather and a DataFrame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from enew.estimators.spec.arrays import Array
from enew.properties.records.errors import UsageError
from enew.tables.file_table import FileTable, Request, refuse_too_many
from enew.tables.text_column import TextColumn, tidied


def read_parquet(path: Path, request: Request) -> FileTable:
    """One file, or a folder of parts. A subfolder such as fold=3 gives its rows that column."""
    if (path / "_delta_log").exists():
        raise UsageError(
            f"{path} is a Delta table, whose parts include deleted rows. Export it as Parquet."
        )
    return _read_dataset(path, "parquet", request)


def read_feather(path: Path, request: Request) -> FileTable:
    return _read_dataset(path, "feather", request)


def _read_dataset(path: Path, form: str, request: Request) -> FileTable:
    import pyarrow.dataset as ds

    layout = {"format": form, "partitioning": "hive" if path.is_dir() else None}
    dataset = ds.dataset(path, **layout)
    if not dataset.files:
        raise UsageError(f"{path} is a folder with no Parquet files in it.")
    refuse_too_many(path, size=sum(Path(part).stat().st_size for part in dataset.files))
    if len(dataset.files) > 1:
        # Arrow would give every part the first one's types, even float32 for float64.
        schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
        widest = pa.unify_schemas(schemas, promote_options="permissive")
        dataset = ds.dataset(path, widest, **layout)
    rows, names = dataset.count_rows(), dataset.schema.names
    refuse_too_many(path, rows)
    if not names:
        raise UsageError(f"{path} is empty.")

    def column_at(place: int) -> Any:
        return dataset.to_table([names[place]]).column(0)

    table = _text_table(names, column_at, np.arange(1, rows + 1), request)
    if len(dataset.files) > 1:
        note = f"Read {len(dataset.files):,} Parquet parts, in the order of their names."
        table = replace(table, notes=(note,))
    if request.with_others:
        table = replace(table, frame=dataset.to_table().to_pandas())
    return table


def read_frame(frame: Any, request: Request) -> FileTable:
    refuse_too_many("the DataFrame", len(frame))
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame

    def column_at(place: int) -> Any:
        values = frame.iloc[:, place]
        if values.dtype.kind == "O":  # it may mix numbers with text
            values = values.astype("string")
        return pa.array(values, from_pandas=True)

    return _text_table(list(map(str, frame.columns)), column_at, np.arange(len(frame)), request)


def _text_table(
    names: Sequence[str], column_at: Callable[[int], Any], rows: Array, request: Request
) -> FileTable:
    columns = {}
    for place in request.named_and_outer(names):
        try:
            columns[place] = TextColumn(names[place], _as_text(column_at(place)), rows)
        except (pa.ArrowException, TypeError, UnicodeError) as error:
            if place in request.named(names):
                cause = str(error).partition("\n")[0]
                raise UsageError(
                    f"column {names[place]!r} cannot be read as one number or label in each row "
                    f"({cause})."
                ) from error
    return FileTable(names, columns)


def _as_text(cells: Any) -> Any:
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())  # so that the text holds a float32's exact value
    return tidied(cells.cast(pa.string()).fill_null(""))
