"""What an audit's page and its terminal summary both say."""

import math
from collections.abc import Iterator

from enew.properties.records.audit import (
    Alternative,
    Audit,
    AuditedModel,
    Claim,
    Hazard,
    Measure,
    PairedDifference,
)
from enew.properties.records.figures import Figure, Mark, Panel, Series, TextTable
from enew.properties.records.run import Verdict
from enew.reports.conclusion import Conclusion
from enew.reports.views import grouped
from enew.reports.words import count, listed, number

TONES: dict[str, Verdict] = {
    "right": "pass",
    "explained": "warn",
    "unexplained": "fail",
    "unconfirmed": "warn",
}
_USUAL_NAMES = {"tpr": "recall", "tnr": "specificity"}
Moves = list[list[Alternative]]


def conclude(audit: Audit) -> Conclusion:
    detail = f"{count(audit.rows, 'row')} of {audit.task}{'' if audit.items else ' predictions'}"
    detail += f", with {audit.positive} as the positive class." if audit.positive else "."
    if audit.claims:
        return Conclusion(*_of_claims(audit.claims), detail, "")
    hazards = count(len(audit.hazards), "hazard") if audit.hazards else "no hazard"
    headline = count(len(audit.measures), "reference value")
    headline = f"{_of_models(audit)}; {hazards}" if audit.comparisons else f"{headline}, {hazards}"
    return Conclusion("warn" if audit.hazards else "pass", headline, detail, "")


def _of_claims(claims: list[Claim]) -> tuple[Verdict, str]:
    noun = "answer" if all(claim.source for claim in claims) else "claim"
    every = f"The {noun} is" if len(claims) == 1 else f"All {len(claims)} {noun}s are"
    wrong = [claim for claim in claims if claim.verdict in ("explained", "unexplained")]
    unconfirmed = sum(claim.verdict == "unconfirmed" for claim in claims)
    if not (wrong or unconfirmed):
        return "pass", f"{every} right"
    if not wrong:
        which = f"The {noun}" if len(claims) == 1 else f"{unconfirmed} of {len(claims)} {noun}s"
        return "fail", f"{which} cannot be confirmed"
    if len(wrong) < len(claims):
        every = f"{len(wrong)} of {len(claims)} {noun}s {'is' if len(wrong) == 1 else 'are'}"
    known = sum(claim.verdict == "explained" for claim in wrong)
    if len(wrong) == 1:
        cause = "its likely cause is known" if known else "enew knows no cause"
    else:
        cause = f"a likely cause is known for {'each' if known == len(wrong) else known or 'none'}"
    others = f"; {unconfirmed} more cannot be confirmed" if unconfirmed else ""
    return "fail", f"{every} wrong, and {cause}{others}"


def _of_models(audit: Audit) -> str:
    """By the first formula, which is fixed before the data is seen."""
    formula = audit.comparisons[0].formula
    outcomes = (_outcome(one) for one in audit.comparisons if one.formula == formula)
    return f"{'; '.join(outcomes)} on {'average' if formula == 'mean' else name(formula)}"


def _outcome(one: PairedDifference) -> str:
    ahead = one.better or one.higher
    if not ahead:
        return f"No clear difference between {one.first} and {one.second}"
    behind = one.first if ahead == one.second else one.second
    return f"{ahead} {'beats' if one.better else 'is higher than'} {behind}"


def how_it_was_read(audit: Audit) -> Iterator[tuple[str, str]]:
    """Headings, each with its text."""
    yield "Task", audit.task
    units = [f"{audit.queries:,} queries"] if audit.queries else []
    units += [count(audit.items, "item")] if audit.items and audit.items != audit.rows else []
    units += [count(audit.groups, "group")] if audit.groups else []
    yield "Rows", ", in ".join([f"{audit.rows:,}", *units])
    named = (
        f"{option} {listed((repr(model.columns[option]) for model in audit.models), 20)}"
        for option in audit.columns
    )
    yield "Columns", "; ".join(named)
    if classes := audit.models[0].by_class:
        positive = {audit.positive: ", positive"}
        sizes = (f"{c.name} ({count(c.rows, 'row')}{positive.get(c.name, '')})" for c in classes)
        yield "Classes", listed(sizes, 12)


def name(formula: str) -> str:
    """What most people call it, which a claim may use too."""
    stem, colon, average = formula.removesuffix(":multiclass").partition(":")
    return _USUAL_NAMES.get(stem, stem) + colon + average


def label(measure: Measure) -> str:
    settings = ", ".join(f"{key}={value:g}" for key, value in measure.parameters.items())
    return name(measure.formula) + (f" ({settings})" if settings else "")


def digits(value: float | None, places: int = 4) -> str:
    """Trailing zeros are kept, so that a column lines up.

    >>> digits(0.838), digits(0.0), digits(1.5e-7), digits(123456.7)
    ('0.8380', '0.0000', '1.5e-07', '123,457')
    """
    if value is not None and (value == 0 or 0.001 <= abs(value) < 100):
        return f"{value + 0.0:.{places}f}"
    return number(value, places)


def ends(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(digits, interval or ())) or "–"


def if_given(value: float | None) -> str:
    return "–" if value is None else digits(value)


def against_claim(claim: Claim, value: float) -> str:
    """With enough digits to show how it differs from what was stated."""
    return number(value, min(max(sum(map(str.isdigit, claim.stated)) + 1, 6), 15))


def support(audit: Audit, claim: Claim, explanation: Alternative) -> str:
    claims = len({c.formula for c in audit.claims if c.model == claim.model and not c.source})
    if claims < 2 or explanation.fits is None:
        return ""
    if explanation.fits < claims:
        return f" (fits {explanation.fits} of the {claims} claims)"
    return " (fits both claims)" if claims == 2 else f" (fits all {claims} claims)"


def side_by_side(audit: Audit, leading: bool) -> list[list[Measure | None]]:
    """For each formula that leads, or each that does not, every model's measure."""
    each = [{m.formula: m for m in model.measures if m.leads == leading} for model in audit.models]
    formulas = dict.fromkeys(formula for measures in each for formula in measures)
    return [[measures.get(formula) for measures in each] for formula in formulas]


def model_of(audit: Audit, hazard: Hazard) -> AuditedModel:
    return next(model for model in audit.models if hazard.model in ("", model.name))


def moves(audit: Audit, hazard: Hazard) -> tuple[Moves, Moves]:
    """For the leading formulas, and for the others."""
    by_formula = grouped(hazard.moves, lambda move: move.formula)
    moved = [m for m in model_of(audit, hazard).measures if m.formula in by_formula]
    main, more = ([by_formula[m.formula] for m in moved if m.leads == it] for it in (True, False))
    return (main, more) if main else (more, [])


def differences(audit: Audit) -> Iterator[tuple[str, TextTable]]:
    """A titled table for each later model."""
    labels = {m.formula: label(m) for model in audit.models for m in model.measures}
    clear = [one for one in audit.comparisons if one.higher]
    has_direction = not clear or any(one.better for one in clear)
    header = ["formula", "difference", "95% interval", "method", "p-value", "test"]
    header.append("better" if has_direction else "higher")
    for second, some in grouped(audit.comparisons, lambda one: one.second).items():
        rows = [[labels[one.formula], *_cells(one, has_direction)] for one in some]
        yield f"{second} minus {some[0].first}", TextTable(header=header, rows=rows)


def _cells(one: PairedDifference, has_direction: bool) -> list[str]:
    gain = f"{'+' if one.difference > 0 else ''}{digits(one.difference)}"
    interval = [ends(one.interval), one.interval_method or "–"]
    if one.p_value is None:
        return [gain, *interval, "–", "–", "–"]
    p_value = "<0.0001" if one.p_value < 1e-4 else number(one.p_value, 2)
    higher = f"({one.higher} is higher)" if one.higher and has_direction else one.higher
    return [gain, *interval, p_value, one.test, one.better or higher or "unclear"]


def by_class(model: AuditedModel) -> TextTable:
    formulas = list(model.by_class[0].values)
    rows = [
        [one.name, f"{one.rows:,}"]
        + [
            digits(one.values[id])
            + (f" ({ends(one.intervals[id])})" if id in one.intervals else "")
            for id in formulas
        ]
        for one in model.by_class
    ]
    return TextTable(header=["class", "rows", *map(name, formulas)], rows=rows)


def about_class_intervals(model: AuditedModel) -> list[str]:
    """Which methods gave the intervals in ``by_class``, and why some values have none."""
    methods: dict[str, list[str]] = {}
    reasons: dict[str, list[str]] = {}
    for one in model.by_class:
        for id, value in one.values.items():
            which = f"{name(id)} of {one.name}"
            if id in one.interval_methods:
                methods.setdefault(one.interval_methods[id], []).append(which)
            elif id in one.no_interval and math.isfinite(value):
                reasons.setdefault(one.no_interval[id], []).append(which)
    said = [f"There is no interval for {listed(some)}: {why}." for why, some in reasons.items()]
    if not methods:
        return said
    *rarer, commonest = sorted(methods, key=lambda method: len(methods[method]))
    exceptions = "".join(f"; for {listed(methods[method], 12)} it is {method}" for method in rarer)
    return [f"95% intervals are in brackets. The method is {commonest}{exceptions}.", *said]


def fold_range(measure: Measure) -> str:
    """The lowest and the highest value of a fold."""
    if any(map(math.isnan, measure.by_fold)):
        return f"undefined in {sum(map(math.isnan, measure.by_fold))}"
    return ends((min(measure.by_fold), max(measure.by_fold)) if measure.by_fold else None)


def by_fold(audit: Audit, model: AuditedModel) -> TextTable:
    """The spread of the leading values, and then each fold's."""
    leading = [m for m in model.measures if m.leads and m.mean_of_folds is not None]
    rows = [
        ["mean", "", *(digits(measure.mean_of_folds) for measure in leading)],
        ["standard deviation", "", *(digits(measure.sd_of_folds) for measure in leading)],
    ]
    for at, fold in enumerate(audit.folds):
        values = (digits(measure.by_fold[at]) for measure in leading)
        rows.append([fold.name, f"{fold.rows:,}", *values])
    return TextTable(header=["fold", "rows", *(name(m.formula) for m in leading)], rows=rows)


def fold_figure(audit: Audit) -> Figure:
    """The first leading value in each fold, so that a broken fold stands out."""
    measures = side_by_side(audit, leading=True)[0]
    first = next(filter(None, measures))
    start = 0 if audit.folds[0].name == "fold 0" else 1
    places = [float(start + at) for at in range(len(audit.folds))]
    series = [
        Series(label=model.name, x=places, y=measure.by_fold, style="points")
        for model, measure in zip(audit.models, measures, strict=True)
        if measure
    ]
    pooled = [Mark(axis="y", at=first.value, label="pooled")] if len(series) == 1 else []
    panel = Panel(
        x_label="fold, in the order of the table",
        y_label=name(first.formula),
        series=series,
        marks=pooled if math.isfinite(first.value) else [],
    )
    return Figure(id="folds", title="Folds", caption="", panels=[panel])
