"""The formulas by which predictions are scored. Each module lists its own public names."""

# A module in this folder is found by itself. Those below are named so that they come in this order,
# since some build on earlier ones, and so that type checkers know their functions.
# ruff: noqa: F401, F403, F405, I001
from importlib import import_module
from pkgutil import iter_modules

from enew.estimators.formulas.areas import *
from enew.estimators.formulas.correctness import *
from enew.estimators.formulas.curves import *
from enew.estimators.formulas.fscore import *
from enew.estimators.formulas.matrix import *
from enew.estimators.formulas.probability import *
from enew.estimators.formulas.rates import *
from enew.estimators.formulas.regression import *
from enew.estimators.formulas.agreement import *
from enew.estimators.formulas.operating_points import *
from enew.estimators.formulas.calibration import *
from enew.estimators.formulas.class_scores import *
from enew.estimators.formulas.class_probabilities import *
from enew.estimators.formulas.margins import *
from enew.estimators.formulas.label_sets import *
from enew.estimators.formulas.label_ranking import *
from enew.estimators.formulas.relative_errors import *
from enew.estimators.formulas.robust_errors import *
from enew.estimators.formulas.deviances import *
from enew.estimators.formulas.explained import *
from enew.estimators.formulas.correlations import *
from enew.estimators.formulas.outputs import *
from enew.estimators.formulas.retrieval import *
from enew.estimators.formulas import ranking

_MODULES = [import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)]
_PUBLIC = {name: getattr(each, name) for each in _MODULES for name in getattr(each, "__all__", ())}
# Set this way because type checkers take a computed __all__ for an empty one.
globals().update(_PUBLIC, __all__=sorted(_PUBLIC))
