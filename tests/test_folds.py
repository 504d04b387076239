"""Pipelines, groups and splitters in folds, and what cross-validation reports."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

import lecturekit as lk
from lecturekit.evaluation import held_out
from lecturekit.numerics import threads


def sample(n=90, p=6, seed=0):
    X, y = lk.Truth(p=p, signals=2, snr=3).sample(n, seed=seed)
    return X + 10, y + 20


def with_gaps():
    X, y = sample()
    return X.mask(np.random.default_rng(0).random(X.shape) < 0.05), y


@pytest.mark.parametrize(
    "select",
    [
        lambda X, y: lk.stepwise(X / X.std(), y),
        lambda X, y: lk.stepwise(X.clip(upper=11.5), y),
        lambda X, y: lk.stepwise(X, y - y.mean()),
        lambda X, y: lk.ols(X.assign(square=X["x0"] ** 2), y),
        lambda X, y: lk.stepwise(np.log(X)[5:], y[5:]),
    ],
)
def test_a_select_that_transforms_is_refused(select):
    with pytest.raises(ValueError, match="pipeline"):
        lk.cross_validate(select, *sample())


@pytest.mark.parametrize("options", [{}, {"validation": sample(seed=1)}])
def test_a_path_method_that_transforms_is_refused(options):
    with pytest.raises(ValueError, match="pipeline"):
        lk.tune(lambda X, y: lk.lasso_path(X - X.mean(), y), *sample(), **options)


def test_a_select_may_drop_and_reorder_rows_and_columns():
    def select(X, y):
        order = np.argsort(y.to_numpy())[3:]
        return lk.ols(X.iloc[order, :4].reset_index(drop=True), y.to_numpy()[order])

    assert lk.cross_validate(select, *sample()).osr2 > 0.6


def test_a_pipeline_is_scored_as_scikit_learn_scores_it():
    X, y = with_gaps()
    pipeline = make_pipeline(SimpleImputer(), lk.SelectionRegressor())
    logged = TransformedTargetRegressor(pipeline, func=np.log, inverse_func=np.exp)
    result = lk.cross_validate(logged, X, y, folds=KFold(4))
    assert result.predictions.to_numpy() == approx(cross_val_predict(logged, X, y, cv=KFold(4)))
    assert result.chosen["x0"] == 1


def test_estimators_and_functions_are_scored_on_the_same_rows():
    X, y = with_gaps()
    methods = {"ridge": make_pipeline(SimpleImputer(), Ridge()), "stepwise": lk.stepwise}
    with pytest.warns(UserWarning, match="gaps"):
        comparison = lk.compare(X, y, methods=methods, folds=KFold(3))
    ridge, stepwise = comparison.results.values()
    assert ridge.errors.index.equals(X.dropna().index) and ridge.baseline.equals(stepwise.baseline)
    theirs = pd.Series(cross_val_predict(methods["ridge"], X, y, cv=KFold(3)))
    assert ridge.predictions.to_numpy() == approx(theirs[X.dropna().index])
    assert stepwise.models[0].sse == approx(
        lk.stepwise(X[30:].dropna(), y[X[30:].dropna().index]).sse
    )
    assert "<NA>" in repr(comparison)


def inner_training_rows(X, y, reorder=lambda X, y: (X, y), **options):
    """For each outer fold, its rows and those of each inner fold."""
    seen = []

    def path(X, y):
        seen[-1].append(set(X.index))
        return lk.stepwise_path(X, y)

    def select(X, y):
        seen.append([])
        return lk.tune(path, *reorder(X, y), folds=3).model

    lk.cross_validate(select, X, y, **options)
    return [(whole, inner) for whole, *inner in seen]


PATIENT = np.random.default_rng(0).permutation(np.repeat(np.arange(15), 6))


@pytest.mark.parametrize(
    "options",
    [
        {"groups": PATIENT, "folds": 2},
        {"groups": PATIENT, "folds": GroupKFold(3)},
        {"folds": list(GroupKFold(4).split(PATIENT, groups=PATIENT))},
        {"groups": PATIENT, "reorder": lambda X, y: (X[::-1][2:], y[::-1][2:])},
    ],
)
def test_inner_folds_keep_groups_whole(options):
    for whole, inner in inner_training_rows(*sample(), **options):
        assert len(inner) == 3
        for train in inner:
            assert not set(PATIENT[list(train)]) & set(PATIENT[list(whole - train)])


def test_inner_folds_never_train_on_the_future():
    for _, inner in inner_training_rows(*sample(), folds=TimeSeriesSplit(3)):
        assert inner and all(train == set(range(len(train))) for train in inner)


def test_groups_that_do_not_line_up_are_refused():
    X, y = sample()
    with pytest.raises(ValueError, match="different index"):
        lk.cross_validate(lk.ols, X, y, groups=pd.Series(PATIENT)[::-1])
    with pytest.raises(ValueError, match="each of the 90 rows"):
        lk.cross_validate(lk.ols, X, y, groups="patient")


@pytest.mark.parametrize("groups", [None, PATIENT])
def test_standard_errors_match_the_bootstrap(groups):
    X, y = sample()
    methods = {"all": lk.ols, "one": lambda X, y: lk.ols(X[["x0"]], y)}
    comparison = lk.compare(X, y, methods=methods, groups=groups)
    best, worse = comparison.results.values()
    parts = pd.DataFrame({"best": best.errors, "worse": worse.errors, "base": best.baseline})
    units = parts.groupby(y.index if groups is None else groups).sum().to_numpy()
    draws = units[np.random.default_rng(0).integers(len(units), size=(4000, len(units)))].sum(1)
    assert best.osr2_se == approx((draws[:, 0] / draws[:, 2]).std(), rel=0.1)
    behind = (draws[:, 1] - draws[:, 0]) / draws[:, 2]
    assert comparison.table.loc["one", "behind_se"] == approx(behind.std(), rel=0.1)


def test_holding_a_row_out_twice_does_not_shrink_the_standard_error():
    once, twice = (lk.cross_validate(lk.ols, *sample(), folds=lk.k_folds(90) * k) for k in (1, 2))
    assert twice.osr2_se == approx(once.osr2_se)


def test_chosen_counts_folds():
    X, y = sample()
    result = lk.cross_validate(lambda X, y: lk.stepwise(X, y, criterion=0.7), X, y, folds=5)
    picks = [
        lk.stepwise(X.iloc[a], y.iloc[a], criterion=0.7).variables for a, _ in lk.k_folds(90, 5)
    ]
    shares = {name: np.mean([name in pick for pick in picks]) for name in X}
    assert result.chosen.to_dict() == {name: share for name, share in shares.items() if share}
    assert result.chosen.min() < 1


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_intervals_are_the_order_statistics_of_cv_plus(level):
    (X, y), (X_new, _) = sample(n=59), sample(n=7, seed=1)
    X_new.index, X_new.iloc[0] = list("abcdefg"), np.nan
    result = lk.cross_validate(lk.stepwise, X, y, folds=4)
    centres, sizes = np.empty((59, 7)), np.empty((59, 1))
    for train, rows in lk.k_folds(59, 4):
        model = lk.stepwise(X.iloc[train], y.iloc[train])
        centres[rows], sizes[rows, 0] = model.predict(X_new), abs(y - model.predict(X)).iloc[rows]
    rank, bounds = {0.5: 30, 0.9: 54, 0.98: 59}[level], result.interval(X_new, level)
    assert bounds["high"].tolist() == approx(np.sort(centres + sizes, 0)[rank - 1], nan_ok=True)
    assert bounds["low"].tolist() == approx(np.sort(centres - sizes, 0)[-rank], nan_ok=True)
    assert bounds.index.equals(X_new.index)
    with pytest.raises(ValueError, match="With 59 rows"):
        result.interval(X_new, 0.99)


def test_stability_tells_signal_from_noise_and_keeps_groups_whole():
    X, y = sample()
    shares = lk.stability(lk.stepwise, X, y, times=20)
    assert shares.index[:2].tolist() == ["x0", "x3"] and len(shares) == 6
    assert shares.iloc[1] == 1 and shares.iloc[2] < 0.5
    halves = []

    def select(X, y):
        halves.append(set(PATIENT[X.index]))
        return lk.ols(X, y)

    lk.stability(select, X, y, times=4, groups=PATIENT)
    assert not halves[0] & halves[1] and len(halves[0] | halves[1]) == 15
    assert halves[2] not in halves[:2]


def test_compare_skips_only_our_refusals():
    with pytest.raises(ValueError, match="broadcast|Unable to coerce"):
        lk.compare(*sample(), methods={"ok": lk.ols, "bug": lambda X, y: lk.ols(X + [1, 2], y)})


def test_fold_models_keep_their_type():
    X, y = sample()
    assert lk.cross_validate(lk.best_subset, X, y, folds=2).models[0].proved
    assert lk.cross_validate(lk.METHODS["Lasso, CV"], X, y, folds=2).models[0].penalty > 0


def test_warnings_about_a_method_are_not_muted_in_folds():
    with pytest.warns(UserWarning, match="max_iter"):
        lk.tune(lambda X, y: lk.emvs_path(X, y, max_iter=1), *sample(), folds=2)


def test_threads_and_restarted_folds_change_no_result(monkeypatch):
    X, y = lk.Truth(p=400, signals=20, snr=4).sample(120)
    plain = lk.tune(lk.lasso_path, X, y, folds=4).table
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    monkeypatch.setattr(held_out, "ROOM", 0)
    pd.testing.assert_frame_equal(lk.tune(lk.lasso_path, X, y, folds=4).table, plain)


@pytest.mark.parametrize(("method", "by"), [(lk.lasso_path, "penalty"), (lk.stepwise_path, "size")])
@pytest.mark.parametrize("signals", [3, 45])
def test_stopping_early_gives_the_whole_paths_choice(method, by, signals):
    X, y = lk.Truth(p=260, signals=signals, snr=8).sample(300)
    early = lk.tune(method, X, y, by=by, folds=3)
    whole = lk.tune(method, X, y, by=by, folds=3, grid=method(X, y).grid(by))
    assert early.value == whole.value and len(early.table) < len(whole.table)
    pd.testing.assert_frame_equal(early.table, whole.table.iloc[: len(early.table)])


def test_tuning_goes_on_past_a_rise_while_signal_is_left():
    X, y = lk.Truth(p=200, signals=0).sample(600)
    rng = np.random.default_rng(1)
    X["twin"] = X["x0"] + 0.002 * rng.standard_normal(600)
    y = y + 2000 * (X["twin"] - X["x0"])
    assert lk.tune(lk.lasso_path, X, y, folds=3).table["osr2"].max() > 0.85


def test_the_relaxed_lasso_blends_the_lasso_and_its_refit():
    training, (X, y) = sample(p=20), sample(p=20, seed=1)
    tuning = lk.tune(lk.lasso_path, *training, validation=(X, y), refit="relaxed")
    path = lk.lasso_path(*training)
    for penalty, row in tuning.table.iloc[1::15].iterrows():
        model = path.of_penalty(penalty)
        shrunk, refitted = model.predict(X), model.refit().predict(X)
        mses = [((y - shrunk - s * (refitted - shrunk)) ** 2).mean() for s in np.arange(5) / 4]
        assert (row["mse"], row["size"]) == approx((min(mses), model.size))
    assert tuning.model.osr2(X, y) == approx(tuning.table["osr2"].max())


@pytest.mark.parametrize("name", [name for name in lk.__all__ if name.endswith("_path")])
def test_paths_pickle_and_copy(name):
    X, y = sample()
    path = getattr(lk, name)(X, y)
    for twin in (pickle.loads(pickle.dumps(path)), copy.deepcopy(path)):
        assert twin[-1].predict(X).equals(path[-1].predict(X))
