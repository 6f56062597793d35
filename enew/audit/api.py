"""``enew.audit_predictions``: the audit's work, for the command and for Python."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from enew.audit.examine import examine
from enew.audit.options import ReadOptions, task_named
from enew.properties.records.audit import Audit
from enew.properties.records.errors import UsageError

if TYPE_CHECKING:
    from pandas import DataFrame


def audit_predictions(
    data: "str | os.PathLike[str] | DataFrame",
    truth: str | None = None,
    *,
    score: str | Sequence[str] = (),
    prediction: str | Sequence[str] = (),
    class_scores: Sequence[str] | Sequence[Sequence[str]] = (),
    result: str | Sequence[str] = (),
    lower: str | Sequence[str] = (),
    upper: str | Sequence[str] = (),
    event: str | None = None,
    protected: str | None = None,
    attempts: str | None = None,
    model: str | None = None,
    item: str | None = None,
    positive: object = None,
    threshold: float | None = None,
    weight: str | None = None,
    fold: str | None = None,
    group: str | None = None,
    query: str | None = None,
    parameters: Mapping[str, float] | None = None,
    claims: str | Sequence[str] = (),
    task: str | None = None,
    drop_missing: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    against: object = None,
    formula: str | None = None,
    python: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Audit:
    """Audit a DataFrame or a file of predictions, as ``enew audit`` does.

    The arguments name its columns. A list for ``score`` or ``prediction`` compares several models,
    and so does a list of lists for ``class_scores``. A claim is text such as "f1=0.84", since its
    digits matter. Files are written only if ``out`` is given.

    A file with no ``truth`` has a ``result``: a mark or a number for each item. Name one such
    column for each model or, where the models are in rows, the columns of ``model`` and ``item``.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"sick": [0, 0, 1, 1], "risk": [0.1, 0.4, 0.35, 0.8]})
    >>> audit_predictions(frame, "sick", score="risk").values["roc-auc"]
    0.75
    """
    with withdrawing_on_error(out):
        if not (isinstance(data, str | os.PathLike) or hasattr(data, "itertuples")):
            raise UsageError(
                f"data must be a pandas DataFrame or a path, not {type(data).__name__}"
            )
        if (formula or python) and against is None:
            raise UsageError("--as and --python describe a subject. Name it with --against.")
        source = None
        if against is not None:
            from enew.subjects.sources import source_of

            source = source_of(against, formula, python)
        shared = {"truth": truth, "weight": weight, "fold": fold, "group": group, "query": query}
        shared |= {"model": model, "item": item, "attempts": attempts}
        shared |= {"event": event, "protected": protected}
        columns: dict[str, str | Sequence[str]] = {
            **{option: name for option, name in shared.items() if name is not None},
            "score": _names(score),
            "prediction": _names(prediction),
            "result": _names(result),
            "lower": _names(lower),
            "upper": _names(upper),
            "class-scores": _class_scores(class_scores),
        }
        found = examine(
            data,
            columns,
            positive=None if positive is None else str(positive),
            stated=_names(claims),
            against=source,
            options=ReadOptions(
                task=task_named(task),
                threshold=threshold,
                parameters=parameters or {},
                drop_missing=drop_missing,
                sheet=sheet,
                encoding=encoding,
            ),
        )
    if out is not None:
        from enew.reports import audit as documents

        documents.save(found, Path(out))
    return found


@contextmanager
def withdrawing_on_error(out: str | os.PathLike[str] | None) -> Iterator[None]:
    """An exception goes on its way, after an earlier audit in ``out`` has been withdrawn."""
    try:
        yield
    except (Exception, KeyboardInterrupt):
        if out is not None:
            from enew.reports import audit as documents

            # The first error is the one to show, and it may be that the files cannot be written.
            with suppress(UsageError, OSError):
                documents.withdraw(Path(out))
        raise


def _names(given: object) -> list[str]:
    """A DataFrame's columns may be named by numbers."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [str(given)]


def _class_scores(given: Sequence[str] | Sequence[Sequence[str]]) -> list[str]:
    each = [",".join(_names(names)) for names in ([given] if isinstance(given, str) else given)]
    return each if not each or "," in each[0] else [",".join(each)]
