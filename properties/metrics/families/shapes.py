"""The families whose hazard lies in the shape of an input: a history, an ensemble or an image."""

from enew.estimators.spec.domain import ROWS, Domain, Input
from enew.properties.metrics.case import Case, Values, flat, mapped
from enew.properties.metrics.columns import Declared, type_of
from enew.properties.metrics.columns.base import CaseDraw
from enew.properties.metrics.families.family import family


def _has_free_axes(domain: Domain) -> bool:
    column = type_of(domain)
    return isinstance(column, Declared) and bool(column.free_axes)


def _declared(d: CaseDraw) -> Declared:
    assert isinstance(d.type, Declared)
    return d.type


@family(suits=_has_free_axes)
def short_axes(d: CaseDraw) -> Case:
    """Inputs with only one to three values along an axis, such as the members of an ensemble."""
    return _declared(d).drawn(d, {axis: d.integer(1, 3) for axis in _declared(d).free_axes})


@family(suits=_has_free_axes, tags=("narrow",))
def equal_axes(d: CaseDraw) -> Case:
    """Every axis is as long as every other, so that to confuse two of them raises no error."""
    axes = [ROWS, *_declared(d).free_axes]
    return _declared(d).drawn(d, dict.fromkeys(axes, d.integer(2, 6)))


@family(suits=_has_free_axes, tags=("broad",))
def constant_parts(d: CaseDraw) -> Case:
    """Some rows or whole inputs hold one value throughout: an empty mask, or a flat history."""
    case = d.ordinary()
    chosen = d.choices((False, True), len(case.truth))

    def flattened(each: Input, values: Values) -> Values:
        level = d.choice([min, max])(flat(values))
        if each.kind == "box" or not d.integer(0, 3):
            return values
        if not each.by_row:
            return mapped(lambda _: level, values)
        rows = zip(values, chosen, strict=True)
        return tuple(
            mapped(lambda _: level, row) if is_chosen and each.wide else row
            for row, is_chosen in rows
        )

    return _declared(d).changed(case, flattened)
