"""The ``enew audit`` command. It imports the work only when it runs, to keep --help quick."""

from pathlib import Path
from typing import Annotated

import typer

from enew.properties.records.errors import UsageError


def _column(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="COL", help=text, show_default=False)
    return option


def audit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV or Parquet file.")],
    truth: Annotated[str, _column("The true labels or values.")],
    score: Annotated[str | None, _column("The scores of the positive class.")] = None,
    prediction: Annotated[str | None, _column("The predicted labels or values.")] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The positive class, unless 1, yes or true.")
    ] = None,
    weight: Annotated[str | None, _column("The weight of each row.")] = None,
    fold: Annotated[str | None, _column("The fold of each row, for the mean of folds.")] = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMULA=VALUE", help="A number to verify or explain. Repeatable."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="SUBJECT", help="Verify a library's answers on this data.")
    ] = None,
    formula: Annotated[
        str | None, typer.Option("--as", metavar="FORMULA", help="What that subject implements.")
    ] = None,
    python: Annotated[
        str | None, typer.Option(metavar="EXE", help="The Python that has that subject.")
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where index.html and audit.json go.")
    ] = Path("enew-report"),
) -> None:
    """Give the right values for a file of predictions, and say why a tool gave others.

    Exits with 1 unless every claim and answer is right, and with 2 if the file cannot be read.
    """
    from enew.audit.examine import examine
    from enew.reports import audit as documents
    from enew.subjects.sources import source_of

    if (formula or python) and not against:
        raise UsageError("--as and --python describe a subject. Name it with --against.")
    source = source_of(against, formula, python) if against else None
    named = {"truth": truth, "score": score, "prediction": prediction}
    named |= {"weight": weight, "fold": fold}
    columns = {option: name for option, name in named.items() if name is not None}
    found = examine(file, columns, positive=positive, stated=claim or (), against=source)
    documents.save(found, out)
    documents.show(found, out)
    raise typer.Exit(found.exit_code)
