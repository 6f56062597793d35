"""The mathematics of model evaluation, as pure functions that are useful alone."""

from enew.estimators import formulas
from enew.estimators.fitting import Learner, vote_error
from enew.estimators.formulas import *  # noqa: F403
from enew.estimators.inference.delong import auc_interval, delong_test, delong_variance
from enew.estimators.inference.discordance import mcnemar
from enew.estimators.inference.interval import ConfidenceInterval
from enew.estimators.inference.permutations import paired_permutation, unpaired_permutation
from enew.estimators.inference.proportions import proportion_interval
from enew.estimators.inference.t_tests import corrected_t, five_by_two_f, five_by_two_t, resampled_t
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
    bootstrap,
    bootstrap_interval,
    bootstrap_variance,
    paired_bootstrap_interval,
)
from enew.estimators.resampling.decomposing import (
    SquaredDecomposition,
    ZeroOneDecomposition,
    bias_variance_from_data,
    zero_one_decomposition,
)
from enew.estimators.resampling.grouped import (
    cluster_bootstrap,
    group_holdout,
    group_kfold,
    leave_one_group_out,
    stratified_group_kfold,
)
from enew.estimators.resampling.jackknifing import Jackknife, jackknife, jackknife_variance
from enew.estimators.resampling.learning import LearningCurve, learning_curve_from_data
from enew.estimators.resampling.ordered import block_bootstrap, purged_kfold, time_series_split
from enew.estimators.resampling.out_of_bag_error import point632, point632_plus
from enew.estimators.resampling.splitters import (
    Split,
    ThreeWaySplit,
    bootstrap_sample,
    holdout,
    kfold,
    out_of_bag,
    repeated_kfold,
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
    "LearningCurve",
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
    "SquaredDecomposition",
    "ThreeWaySplit",
    "ZeroOneDecomposition",
    "auc_interval",
    "bias_variance",
    "bias_variance_from_data",
    "block_bootstrap",
    "bootstrap",
    "bootstrap_interval",
    "bootstrap_sample",
    "bootstrap_variance",
    "cluster_bootstrap",
    "coin_code",
    "complexity_curve",
    "corrected_t",
    "delong_test",
    "delong_variance",
    "diagnose",
    "e_new",
    "e_train",
    "erm",
    "expected_errors",
    "five_by_two_f",
    "five_by_two_t",
    "group_holdout",
    "group_kfold",
    "holdout",
    "holdout_error",
    "iteration_curve",
    "jackknife",
    "jackknife_variance",
    "kfold",
    "kfold_error",
    "learning_curve",
    "learning_curve_from_data",
    "leave_one_group_out",
    "leave_one_out_error",
    "mcnemar",
    "mdl",
    "normal_inputs",
    "out_of_bag",
    "paired_bootstrap_interval",
    "paired_permutation",
    "point632",
    "point632_plus",
    "proportion_interval",
    "purged_kfold",
    "regression_code",
    "repeated_kfold",
    "resampled_t",
    "select_model",
    "srm",
    "stratified_group_kfold",
    "stratified_kfold",
    "time_series_split",
    "train_validation_test",
    "uniform_inputs",
    "unpaired_permutation",
    "vc_bound",
    "vote_error",
    "zero_one_decomposition",
]
__all__ += vars(formulas)["__all__"]
