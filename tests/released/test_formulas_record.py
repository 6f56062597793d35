import pytest
from released import formulas

from enew.properties.metrics.users.formula import built_in

RECORDED = formulas.recorded()


@pytest.mark.parametrize("id", RECORDED)
def test_a_formula_knows_what_it_knew(id):
    """To see what changed, or to record a change that was meant, read formulas.py."""
    now = formulas.digests(built_in()[id])
    assert now == {
        facet: (text, pytest.approx(number, abs=formulas.TOLERANCE.get(facet, 1e-7), rel=1e-12))
        for facet, (text, number) in zip(now, RECORDED[id], strict=True)
    }
