"""The formulas by which predictions are scored. Each module lists its own public names."""

# ruff: noqa: F403
from enew.estimators.formulas import (
    areas,
    correctness,
    curves,
    fscore,
    matrix,
    probability,
    rates,
    regression,
)
from enew.estimators.formulas.areas import *
from enew.estimators.formulas.correctness import *
from enew.estimators.formulas.curves import *
from enew.estimators.formulas.fscore import *
from enew.estimators.formulas.matrix import *
from enew.estimators.formulas.probability import *
from enew.estimators.formulas.rates import *
from enew.estimators.formulas.regression import *

_MODULES = (areas, correctness, curves, fscore, matrix, probability, rates, regression)
# Set this way because type checkers take a computed __all__ for an empty one.
globals()["__all__"] = sorted(name for module in _MODULES for name in module.__all__)
