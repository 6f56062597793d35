"""enew's own estimators, as subjects."""

from collections.abc import Callable
from functools import partial
from typing import Any

from enew.estimators.resampling.bootstrapping import bootstrap_interval, bootstrap_variance
from enew.estimators.resampling.jackknifing import jackknife_variance
from enew.estimators.resampling.splitters import bootstrap_sample, holdout, kfold, stratified_kfold

ESTIMATORS: dict[str, Callable[..., Any]] = {
    "kfold": kfold,
    "stratified-kfold": stratified_kfold,
    "holdout": holdout,
    "bootstrap-sample": bootstrap_sample,
    "bootstrap-variance": bootstrap_variance,
    "bootstrap-interval": partial(bootstrap_interval, n_resamples=500),
    "jackknife-variance": jackknife_variance,
}
