"""Batched learners: thousands of training sets are fitted in one array operation."""

from enew.estimators.learners.base import BatchedLearner, BatchedModel, ConstantModel, Mean
from enew.estimators.learners.linear import GradientDescent, LeastSquares, LinearModel, Ridge
from enew.estimators.learners.neighbours import NearestNeighbours, NeighboursModel
from enew.estimators.learners.trees import Forest, RegressionTree, StepModel

REGRESSORS = (
    *(Mean, Ridge, GradientDescent, NearestNeighbours, RegressionTree),
    *(ConstantModel, LinearModel, NeighboursModel, StepModel),
)
"""Every built-in learner and model predicts a mean of targets, and never a class."""

__all__ = [
    "REGRESSORS",
    "BatchedLearner",
    "BatchedModel",
    "Forest",
    "GradientDescent",
    "LeastSquares",
    "Mean",
    "NearestNeighbours",
    "RegressionTree",
    "Ridge",
]
