"""The formulas by which predictions are scored. Each module lists its own public names."""

# A module may build on the formulas that earlier ones declare.
# ruff: noqa: F401, F403, I001
from types import ModuleType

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

# Set this way because type checkers take a computed __all__ for an empty one.
_MODULES = [value for value in vars().values() if isinstance(value, ModuleType)]
globals()["__all__"] = sorted(name for each in _MODULES for name in getattr(each, "__all__", ()))
