"""Helpers for a course on choosing variables in linear regression.

Data flows one way: table -> checked design -> a method's search -> Model or Path -> scores, plots.
"""

from importlib import import_module
from typing import Any

from .bayes import LogisticPrior, NetworkPrior, emvs_path, log_g, ssvs
from .comparison import METHODS, compare
from .criteria import NoMinimumError
from .datasets import crime_columns, lecture_split, load_crime, load_diabetes
from .exact import best_subset, best_subset_path
from .greedy import stepwise, stepwise_path
from .lasso import lasso_path
from .model import Model, ols
from .path import Path
from .simulation import Truth, repeat
from .splits import k_folds, split
from .table import split_response
from .tuning import tune
from .validation import cross_validate


def __getattr__(name: str) -> Any:
    # These two need matplotlib and scikit-learn, which are slow to load, so they wait until used.
    if name == "plots":
        return import_module(".plots", __name__)
    if name == "SelectionRegressor":
        return import_module(".estimator", __name__).SelectionRegressor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
