"""What a formula declares beside its two bodies agrees with them."""

import math
from fractions import Fraction

import numpy as np
import pytest
from formulas.worked import as_numbers, rows

from enew import estimators as est
from enew.estimators.formulas.partitions import lost_in_a_difference
from enew.estimators.formulas.residuals import beyond_float32
from enew.estimators.spec.derived import derived
from enew.estimators.spec.exact import Undecidable
from enew.estimators.spec.formula import FORMULAS, Variant
from enew.estimators.spec.mistakes import SQUASHES
from enew.estimators.spec.resamples import Resamples
from enew.estimators.spec.table import FloatTable
from enew.properties.engine.tolerance import rounding
from enew.properties.metrics import probes
from enew.properties.metrics.assumptions import Conventions
from enew.properties.metrics.columns import type_of
from enew.properties.metrics.users.formula import built_in


def having(field):
    return [id for id, each in built_in().items() if getattr(each, field) not in (None, ())]


def table_of(formula, case):
    case = case.but(parameters=tuple((p.name, p.values[0]) for p in formula.parameters))
    conventions = Conventions(formula, Variant({}, formula.definition))
    return conventions.table(type_of(formula.domain).fitted(case))


def scalars_on_the_probes(formula):
    for group in (probes.ordinary(formula), *probes.telling(formula, weights=False)):
        for case in group:
            try:
                value = formula.definition(table_of(formula, case))
            except Undecidable:
                continue
            if isinstance(value, Fraction):
                yield value


@pytest.mark.parametrize("id", having("bounds"))
def test_an_upper_bound_is_approached(id):
    formula = FORMULAS[id]
    high = formula.bounds[1]
    if formula.shape != "scalar" or math.isinf(high):
        assert high in (1, math.inf)
    else:
        assert any(value > high - 0.6 for value in scalars_on_the_probes(formula))


@pytest.mark.parametrize("id", having("no_skill"))
def test_no_skill_is_not_the_best_value(id):
    assert FORMULAS[id].no_skill != FORMULAS[id].perfect


@pytest.mark.parametrize("id", having("resampled"))
def test_a_resample_of_each_row_once_gives_the_value(id):
    formula = FORMULAS[id]
    tables = (table_of(formula, case) for case in probes.ordinary(formula))
    exact = next(each for each in tables if isinstance(formula.definition(each), Fraction))
    others = {name: np.array(values) for name, values in exact.others.items()}
    truth, output = np.array(exact.truth), np.array(exact.output)
    table = FloatTable(truth, output, None, exact.classes, exact.parameters, others=others)
    once = Resamples(table, np.arange(len(truth)), np.ones((1, len(truth))))
    assert formula.resampled(once)[0] == pytest.approx(float(formula.definition(exact)))


def variant(id, **choices):
    wanted = {name.replace("_", "-"): choice for name, choice in choices.items()}
    formula = FORMULAS[id]
    return next(each for each in formula.variants if formula.departures(each) == wanted)


def test_dice_goes_on_after_an_empty_truth():
    table = rows([[[0, 0]], [[1, 1]]], [[[1, 0]], [[1, 0]]])
    left_out = variant("dice", both_empty="any empty truth left out")
    assert as_numbers(left_out.definition(table)) == pytest.approx(2 / 3)


def test_the_distance_to_an_empty_mask_is_infinite_and_between_two_undefined():
    empty, full = np.zeros((2, 2), int), np.ones((2, 2), int)
    assert est.hausdorff_95(empty, full) == math.inf
    assert math.isnan(est.hausdorff_95(empty, empty))


def test_rounding_never_excuses_an_error_in_the_first_digits_of_a_clustering_score():
    assert lost_in_a_difference(rows([0, 1], [0, 1]), 1e-6, 1e12) == 1e-3


def test_only_float32_has_too_little_range_for_a_product_of_squares():
    large = rows([0.0, 1e8], [0.0, 1e8])
    assert beyond_float32(large, rounding(2, "float32")) == math.inf
    assert beyond_float32(large, rounding(2, "float64")) == 0


def test_mistakes_that_clip_or_take_a_root_give_the_values_on_paper():
    assert SQUASHES["scores are clipped to [0, 1]"](np.array([-1, 0.5, 3])).tolist() == [0, 0.5, 1]
    log_loss, huber = FORMULAS["log-loss"], FORMULAS["huber"]
    clipped = next(each for each in log_loss.mistakes if each.id == "clipped")
    on_a_negative = clipped.compute(log_loss.definition, rows([0], [0.25]))
    assert float(on_a_negative) == pytest.approx(-math.log(0.75))
    root = next(each for each in derived(huber, ()) if each.description.startswith("√delta"))
    assert root.compute(huber.definition, rows([0.0], [5.0], delta=4.0)) == 8
