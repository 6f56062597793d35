"""The mathematics of model evaluation, as pure functions that are useful alone."""

from enew.estimators import formulas
from enew.estimators.fitting import Learner, vote_error
from enew.estimators.formulas import *  # noqa: F403
from enew.estimators.learners import (
    BatchedLearner,
    BatchedModel,
    Forest,
    GradientDescent,
    LeastSquares,
    Mean,
    NearestNeighbours,
    RegressionTree,
    Ridge,
)
from enew.estimators.resampling.bootstrapping import (
    Bootstrap,
    ConfidenceInterval,
    bootstrap,
    bootstrap_interval,
    bootstrap_variance,
)
from enew.estimators.resampling.jackknifing import Jackknife, jackknife, jackknife_variance
from enew.estimators.resampling.splitters import (
    Split,
    ThreeWaySplit,
    bootstrap_sample,
    holdout,
    kfold,
    stratified_kfold,
    train_validation_test,
)
from enew.estimators.resampling.validation import (
    CrossValidation,
    HoldOut,
    Selection,
    e_train,
    holdout_error,
    kfold_error,
    leave_one_out_error,
    select_model,
)
from enew.estimators.selection import Code, coin_code, erm, mdl, regression_code, srm, vc_bound
from enew.estimators.simulation.curves import (
    Curve,
    Diagnosis,
    complexity_curve,
    diagnose,
    iteration_curve,
    learning_curve,
)
from enew.estimators.simulation.decomposition import Decomposition, bias_variance
from enew.estimators.simulation.errors import (
    Estimate,
    ExpectedErrors,
    Simulation,
    e_new,
    expected_errors,
)
from enew.estimators.simulation.problems import (
    Classification,
    FixedDesign,
    Problem,
    Regression,
    normal_inputs,
    uniform_inputs,
)

__all__ = [
    "BatchedLearner",
    "BatchedModel",
    "Bootstrap",
    "Classification",
    "Code",
    "ConfidenceInterval",
    "CrossValidation",
    "Curve",
    "Decomposition",
    "Diagnosis",
    "Estimate",
    "ExpectedErrors",
    "FixedDesign",
    "Forest",
    "GradientDescent",
    "HoldOut",
    "Jackknife",
    "Learner",
    "LeastSquares",
    "Mean",
    "NearestNeighbours",
    "Problem",
    "Regression",
    "RegressionTree",
    "Ridge",
    "Selection",
    "Simulation",
    "Split",
    "ThreeWaySplit",
    "bias_variance",
    "bootstrap",
    "bootstrap_interval",
    "bootstrap_sample",
    "bootstrap_variance",
    "coin_code",
    "complexity_curve",
    "diagnose",
    "e_new",
    "e_train",
    "erm",
    "expected_errors",
    "holdout",
    "holdout_error",
    "iteration_curve",
    "jackknife",
    "jackknife_variance",
    "kfold",
    "kfold_error",
    "learning_curve",
    "leave_one_out_error",
    "mdl",
    "normal_inputs",
    "regression_code",
    "select_model",
    "srm",
    "stratified_kfold",
    "train_validation_test",
    "uniform_inputs",
    "vc_bound",
    "vote_error",
]
__all__ += vars(formulas)["__all__"]
