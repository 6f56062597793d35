"""The formulas by which predictions are scored. Each module lists its own public names."""

# ruff: noqa: F403
from types import ModuleType

from enew.estimators.formulas.areas import *
from enew.estimators.formulas.class_scores import *
from enew.estimators.formulas.correctness import *
from enew.estimators.formulas.curves import *
from enew.estimators.formulas.fscore import *
from enew.estimators.formulas.matrix import *
from enew.estimators.formulas.probability import *
from enew.estimators.formulas.ranking import *
from enew.estimators.formulas.rates import *
from enew.estimators.formulas.regression import *

# Set this way because type checkers take a computed __all__ for an empty one.
_MODULES = [value for value in vars().values() if isinstance(value, ModuleType)]
globals()["__all__"] = sorted(name for each in _MODULES for name in getattr(each, "__all__", ()))
