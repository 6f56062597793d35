"""Batched learners: thousands of training sets are fitted in one array operation."""

from enew.estimators.learners.base import BatchedLearner, BatchedModel, Mean
from enew.estimators.learners.linear import GradientDescent, LeastSquares, Ridge
from enew.estimators.learners.neighbours import NearestNeighbours
from enew.estimators.learners.trees import Forest, RegressionTree

__all__ = [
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
