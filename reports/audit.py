"""The documents of an audit: audit.json, its page and its terminal summary."""

import math
from collections.abc import Iterator
from pathlib import Path

from enew.properties.records.audit import Audit, Claim, Hazard, Measure
from enew.properties.records.figures import TextTable
from enew.reports import audit_views as view
from enew.reports import explanation, terminal
from enew.reports.conclusion import Conclusion
from enew.reports.files import claim, write_atomically, write_json
from enew.reports.templating import fill
from enew.reports.terminal import BLANK, STYLES, Line
from enew.reports.typeset import typeset
from enew.reports.words import count, listed, plain

_MOVES_PRINTED = 4
_CLASSES_PRINTED = 20
_FILES = ("audit.json", "index.html")
_STOPPED = Conclusion(
    tone="error",
    headline="The audit could not run",
    detail="The terminal shows why. The values of the audit before it have been removed.",
    badge="error",
)


def save(audit: Audit, out: Path) -> None:
    claim(out, _FILES)
    write_json(out / "audit.json", audit.model_dump())
    page = fill(
        "audit.html",
        audit=audit,
        conclusion=view.conclude(audit),
        view=view,
        expected=explanation.expected,
        expected_label=explanation.expected_label,
        typeset=typeset,
    )
    write_atomically(out / "index.html", page)


def withdraw(out: Path) -> None:
    """Leave no earlier audit standing where a new one has stopped.

    The page does not say why, since the message may quote a cell.
    """
    if not (out / "audit.json").is_file():
        return
    claim(out, _FILES)
    (out / "audit.json").unlink()
    write_atomically(out / "index.html", fill("audit_stopped.html", conclusion=_STOPPED))


def show(audit: Audit, out: Path) -> None:
    terminal.write(_lines(audit, out))


def _lines(audit: Audit, out: Path) -> Iterator[Line]:
    conclusion = view.conclude(audit)
    yield f"{audit.file}: {conclusion.detail}", "bold"
    yield from ((f"  {heading}: {text}", "") for heading, text in view.how_it_was_read(audit))
    yield from ((f"  {note}", "") for note in audit.notes)
    yield BLANK
    yield from _aligned(_values(audit))
    if audit.trivial:
        yield audit.trivial, "dim"
    yield BLANK
    for title, table in view.differences(audit):
        yield title, "bold"
        yield from _aligned(table)
        yield BLANK
    yield from ((text, "dim") for text in (audit.method, *audit.cautions))
    yield BLANK
    if len(audit.models) == 1:
        model = audit.models[0]
        if 0 < len(audit.classes) <= _CLASSES_PRINTED and model.by_class[0].values:
            yield from _aligned(view.by_class(model))
            yield from ((text, "dim") for text in view.about_class_intervals(model))
            yield BLANK
        for table in (table for figure in audit.figures for table in figure.tables):
            if len(table.header) <= 9:
                yield from _aligned(table)
                yield BLANK
    for hazard in audit.hazards:
        yield from _hazard(audit, hazard)
    agreed = [claim for claim in audit.claims if claim.source and claim.verdict == "right"]
    if agreed:
        names = listed((claim.formula for claim in agreed), 12)
        yield f"{count(len(agreed), 'answer')} right: {names}", STYLES["pass"]
        yield BLANK
    for each in audit.claims:
        if each not in agreed:
            yield from _claim(audit, each)
    yield conclusion.headline, STYLES[conclusion.tone]
    contents = f", with all {len(audit.measures)} values" if audit.measures[1:] else ""
    yield f"Report{contents}: {out / 'index.html'}", ""


def _values(audit: Audit) -> TextTable:
    folds = audit.measures[0].mean_of_folds is not None
    own = ["95% interval"]
    own += ["mean of folds"] if folds else []
    own += ["range of folds"] if audit.folds else []

    def cells(measure: Measure | None) -> list[str]:
        if measure is None:
            return ["–"] * (1 + len(own))
        of_folds = [view.if_given(measure.mean_of_folds)] if folds else []
        of_folds += [view.fold_range(measure)] if audit.folds else []
        return [view.digits(measure.value), view.ends(measure.interval), *of_folds]

    names = [model.name for model in audit.models] if audit.models[1:] else ["value"]
    rows = [
        [view.label(first), *(c for one in each for c in cells(one)), view.if_given(first.trivial)]
        for each in view.side_by_side(audit, leading=True)
        for first in [next(filter(None, each))]
    ]
    header = ["formula", *(cell for name in names for cell in (name, *own)), "trivial"]
    if not audit.trivial:
        return TextTable(header=header[:-1], rows=[row[:-1] for row in rows])
    return TextTable(header=header, rows=rows)


def _aligned(table: TextTable) -> Iterator[Line]:
    rows = [list(map(plain, row)) for row in (table.header, *table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for place, (name, *cells) in enumerate(rows):
        line = "   ".join([name.ljust(first), *map(str.rjust, cells, widths)])
        yield line, "" if place else "bold"


def _hazard(audit: Audit, hazard: Hazard) -> Iterator[Line]:
    whose = f" in {hazard.model}" if hazard.model else ""
    yield f"Hazard{whose}: {hazard.title}. {hazard.description}", "yellow"
    main, more = view.moves(audit, hazard)
    for moves in main[:_MOVES_PRINTED]:
        formula = moves[0].formula
        reference = view.digits(view.model_of(audit, hazard).values[formula])
        ends = "; ".join(f"{view.digits(move.value)} if {move.way}" for move in moves)
        yield f"  {view.name(formula)} {reference} becomes {ends}", ""
    if others := len(main[_MOVES_PRINTED:]) + len(more):
        yield f"  The report has {others} more.", "dim"
    yield BLANK


def _claim(audit: Audit, claim: Claim) -> Iterator[Line]:
    name = view.name(claim.formula) + (f" of {claim.model}" if claim.model else "")
    heading = f"{name} = {claim.stated}   {claim.verdict.upper()}   {claim.source}"
    yield heading.rstrip(), STYLES[view.TONES[claim.verdict]]
    undefined = math.isnan(claim.reference)
    value = view.against_claim(claim, claim.reference)
    yield f"  The {'formula' if undefined else 'reference value'} is {value}.", ""
    for one in claim.explanations[:5]:
        value = view.against_claim(claim, one.value)
        yield f"  Reproduced where {one.way}: {value}{view.support(audit, claim, one)}", ""
    if claim.verdict == "unexplained":
        yield "  No variant that enew knows reproduces it.", ""
    if claim.note:
        yield f"  {claim.note}", ""
    if example := claim.counterexample:
        yield f"  {example.shown}", ""
        yield f"  {explanation.got_and_exact(example)}", ""
    yield BLANK
