"""A fold's design, found by subtraction, against the design of its own rows."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lecturekit as lk
from lecturekit.evaluation.folds import is_ours
from lecturekit.inputs.prepare import prepare
from lecturekit.inputs.subtraction import FoldDesign, Rows
from lecturekit.inputs.table import CheckedTable

pytestmark = pytest.mark.filterwarnings("ignore:Constant columns")
KINDS = ["plain", "offset", "tiny", "outlier", "rare", "constant", "levels", "copies", "perfect"]


def table(kind, seed, n=80):
    rng = np.random.default_rng(seed)
    X, y = lk.Truth(p=6, signals=3, correlation=0.7, snr=3).sample(n, seed=rng)
    if kind == "offset":
        X["x1"], y = X["x1"] + 1e7, y - 1e6
    if kind == "tiny":
        X["x1"], X["x2"] = X["x1"] * 1e-200, X["x2"] * 1e200
    if kind == "outlier":
        X.loc[3, "x1"], y[5] = 1e9, 1e7
    if kind == "rare":
        X["flag"], X["pair"] = np.arange(n) == 7, np.where(np.arange(n) == 9, "odd", "usual")
    if kind == "constant":
        X["same"], X["only"] = 0.1, "one level"
    if kind == "levels":
        X["even"], X["thin"] = list("abcd") * (n // 4), ["z", *rng.choice(list("pq"), n - 1)]
        y += 2 * (X["even"] == "b")
    if kind == "copies":
        X["sum"] = X["x0"] + X["x1"]
    return X, X["x0"] - X["x4"] if kind == "perfect" else y


def fold_and_own(X, y, train, alphabetical=False):
    rows = Rows.all_of(CheckedTable(X, y)).take(train)
    own = prepare(X.iloc[train], y.iloc[train], alphabetical=alphabetical)
    return prepare(rows, rows.y, alphabetical=alphabetical), own


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(st.sampled_from(KINDS), st.integers(0, 999), st.integers(40, 79), st.booleans())
def test_a_fold_has_the_design_of_its_own_rows(kind, seed, size, alphabetical):
    train = np.random.default_rng(seed).permutation(80)[:size]
    fold, own = fold_and_own(*table(kind, seed), train, alphabetical)
    assert fold.names == own.names and fold.independent.tolist() == own.independent.tolist()
    assert (fold.sst, fold.y_mean) == (own.sst, own.y_mean)
    assert fold.x_scale / own.x_scale == approx(1, rel=1e-12)
    assert (fold.x_mean - own.x_mean) / own.x_scale == approx(0, abs=1e-8)
    assert approx(own.Z, abs=1e-11) == fold.Z
    assert fold.factor.T @ fold.factor == approx(own.factor.T @ own.factor, abs=1e-12)


def test_subtraction_is_used_unless_it_would_cancel_digits_or_count_a_row_once():
    X, y = table("outlier", 0)
    assert isinstance(fold_and_own(X, y, np.arange(70))[0], FoldDesign)
    assert not isinstance(fold_and_own(X, y, np.arange(4, 80))[0], FoldDesign)
    fold, own = fold_and_own(X, y, np.arange(70) % 60)
    assert np.array_equal(fold.Z, own.Z)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "perfect"])
@pytest.mark.parametrize("name", ["Backward, BIC", "Lasso, CV", "Ridge, CV", "EMVS"])
def test_each_folds_model_is_the_one_that_its_rows_alone_give(kind, name):
    X, y = table(kind, seed=1)
    method = lk.METHODS[name]
    direct = [method(X.iloc[train], y.iloc[train]) for train, _ in lk.k_folds(len(y), 3)]
    for found, expected in zip(
        lk.cross_validate(method, X, y, folds=3).models, direct, strict=True
    ):
        pd.testing.assert_series_equal(found.coef, expected.coef, rtol=1e-6, atol=0)


def test_a_folds_model_lets_go_of_the_whole_table():
    X, y = lk.Truth(p=5).sample(20_000)
    assert len(pickle.dumps(lk.cross_validate(lk.ols, X, y).models[0])) < X.size


def test_a_partial_is_ours_only_if_all_that_it_calls_is():
    assert is_ours(partial(lk.stepwise, criterion="aic"))
    assert not is_ours(partial(lambda X, y, k: lk.ols(X, y), k=1))
    assert not is_ours(partial(lk.tune, lambda X, y: lk.lasso_path(X, y)))
