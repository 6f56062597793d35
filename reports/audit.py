"""The documents of an audit: audit.json, its page and its terminal summary."""

import math
from collections.abc import Iterator
from pathlib import Path

from enew.properties.records.audit import Alternative, Audit, Claim, Hazard, Measure
from enew.properties.records.figures import TextTable
from enew.properties.records.run import Verdict
from enew.reports import explanation, terminal
from enew.reports.conclusion import Conclusion
from enew.reports.files import write_atomically, write_json
from enew.reports.templating import fill
from enew.reports.terminal import BLANK, STYLES, Line
from enew.reports.typeset import typeset
from enew.reports.views import grouped
from enew.reports.words import count, listed, number, plain

TONES: dict[str, Verdict] = {"right": "pass", "explained": "warn", "unexplained": "fail"}
_LEADING = ("accuracy", "balanced-accuracy", "precision", "tpr", "f1", "mcc")
"""Of the averaged formulas, only these are shown unfolded."""
_MOVES_PRINTED = 6


def save(audit: Audit, out: Path) -> None:
    write_json(out / "audit.json", audit.model_dump())
    page = fill(
        "audit.html",
        audit=audit,
        conclusion=conclude(audit),
        groups=_main_and_further(audit),
        moves=lambda hazard: _moves(audit, hazard),
        tones=TONES,
        digits=_digits,
        against_claim=_against_claim,
        expected=explanation.expected,
        expected_label=explanation.expected_label,
        typeset=typeset,
    )
    write_atomically(out / "index.html", page)


def show(audit: Audit, out: Path) -> None:
    terminal.write(_lines(audit, out))


def conclude(audit: Audit) -> Conclusion:
    detail = f"{count(audit.rows, 'row')} of {audit.task} predictions"
    detail += f", with {audit.positive} as the positive class." if audit.positive else "."
    hazards = count(len(audit.hazards), "hazard") if audit.hazards else "no hazard"
    wrong = [claim for claim in audit.claims if claim.verdict != "right"]
    if not audit.claims:
        headline = f"{count(len(audit.measures), 'reference value')}, {hazards}"
        return Conclusion("warn" if audit.hazards else "pass", headline, detail, "")
    noun = "answer" if all(claim.source for claim in audit.claims) else "claim"
    every = f"The {noun} is" if len(audit.claims) == 1 else f"All {len(audit.claims)} {noun}s are"
    if not wrong:
        return Conclusion("pass", f"{every} right", detail, "")
    if len(wrong) < len(audit.claims):
        every = f"{len(wrong)} of {len(audit.claims)} {noun}s {'is' if len(wrong) == 1 else 'are'}"
    kinds = grouped(wrong, lambda claim: claim.verdict)
    how = ", ".join(f"{len(some)} {verdict}" for verdict, some in kinds.items())
    return Conclusion("fail", f"{every} off: {how if wrong[1:] else wrong[0].verdict}", detail, "")


def _digits(value: float | None, digits: int = 4) -> str:
    """Trailing zeros are kept, so that a column lines up.

    >>> _digits(0.838), _digits(0.0), _digits(1.5e-7), _digits(123456.7)
    ('0.8380', '0.0000', '1.5e-07', '123,457')
    """
    if value is not None and (value == 0 or 0.01 <= abs(value) < 100):
        return f"{value + 0.0:.{digits}f}"
    return number(value, digits)


def _against_claim(claim: Claim, value: float) -> str:
    """With enough digits to show how it differs from what was stated."""
    return number(value, min(max(sum(map(str.isdigit, claim.stated)) + 1, 6), 15))


def _main_and_further(audit: Audit) -> tuple[list[Measure], list[Measure]]:
    """The values that most readers want, and the further averages."""

    def leads(measure: Measure) -> bool:
        name, _, average = measure.formula.partition(":")
        if average in ("", "multiclass"):
            return True
        return len(audit.classes) > 2 and name in _LEADING[2:]

    def place(measure: Measure) -> int:
        name = measure.formula.partition(":")[0]
        order = ("roc-auc", "average-precision", "log-loss", "brier", *_LEADING)
        return order.index(name) if name in order else len(order)

    ordered = sorted(audit.measures, key=place)
    return [m for m in ordered if leads(m)], [m for m in ordered if not leads(m)]


def _moves(audit: Audit, hazard: Hazard) -> tuple[list[list[Alternative]], list[list[Alternative]]]:
    by_formula = grouped(hazard.moves, lambda move: move.formula)
    main, more = (
        [by_formula[m.formula] for m in group if m.formula in by_formula]
        for group in _main_and_further(audit)
    )
    return (main, more) if main else (more, [])


def _lines(audit: Audit, out: Path) -> Iterator[Line]:
    conclusion = conclude(audit)
    yield f"{audit.file}: {conclusion.detail}", "bold"
    yield from ((note, "") for note in audit.notes)
    yield BLANK
    yield from _aligned(_values(audit))
    yield audit.trivial, "dim"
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
    for claim in audit.claims:
        if claim not in agreed:
            yield from _claim(claim)
    yield conclusion.headline, STYLES[conclusion.tone]
    yield f"Report: {out / 'index.html'}", ""


def _values(audit: Audit) -> TextTable:
    measures = _main_and_further(audit)[0]
    header = ["formula", "value", "95% interval", "trivial"]
    rows = [
        [
            measure.formula,
            _digits(measure.value),
            " to ".join(map(_digits, measure.interval or ())) or "-",
            _digits(measure.trivial),
        ]
        for measure in measures
    ]
    if audit.measures[0].mean_of_folds is not None:
        header.append("mean of folds")
        for row, measure in zip(rows, measures, strict=True):
            row.append(_digits(measure.mean_of_folds))
    return TextTable(header=header, rows=rows)


def _aligned(table: TextTable) -> Iterator[Line]:
    rows = [list(map(plain, row)) for row in (table.header, *table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for place, (name, *cells) in enumerate(rows):
        line = "   ".join([name.ljust(first), *map(str.rjust, cells, widths)])
        yield line, "" if place else "bold"


def _hazard(audit: Audit, hazard: Hazard) -> Iterator[Line]:
    yield f"Hazard: {hazard.title}. {hazard.description}", "yellow"
    main, more = _moves(audit, hazard)
    for moves in main[:_MOVES_PRINTED]:
        name = moves[0].formula
        ends = "; ".join(f"{_digits(move.value)} if {move.way}" for move in moves)
        yield f"  {name} {_digits(audit.values[name])} becomes {ends}", ""
    if others := len(main[_MOVES_PRINTED:]) + len(more):
        yield f"  The report has {others} more.", "dim"
    yield BLANK


def _claim(claim: Claim) -> Iterator[Line]:
    heading = f"{claim.formula} = {claim.stated}   {claim.verdict.upper()}   {claim.source}"
    yield heading.rstrip(), STYLES[TONES[claim.verdict]]
    undefined = math.isnan(claim.reference)
    value = _against_claim(claim, claim.reference)
    yield f"  The {'formula' if undefined else 'reference value'} is {value}.", ""
    for one in claim.explanations[:5]:
        yield f"  Reproduced where {one.way}: {_against_claim(claim, one.value)}", ""
    if claim.verdict == "unexplained":
        yield "  No variant that enew knows reproduces it.", ""
    if example := claim.counterexample:
        yield f"  {example.shown}", ""
        yield f"  {explanation.got_and_exact(example)}", ""
    yield BLANK
