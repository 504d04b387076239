"""Splits, simulated truths, cross-validation, tuning and comparison."""

import tracemalloc

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx
from sklearn.model_selection import TimeSeriesSplit

import lecturekit as lk


def sample(n=80, p=8, seed=0):
    return lk.Truth(p=p, signals=3, correlation=0.5, snr=3).sample(n, seed=seed)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(10, 300), st.integers(2, 10), st.integers(0, 1000))
def test_splits_and_folds_use_each_row_once(n, k, seed):
    assert sorted(np.concatenate(lk.split(n, (0.6, 0.2, 0.2), seed=seed))) == list(range(n))
    folds = lk.k_folds(n, k, seed=seed)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(n))
    assert all(sorted(np.concatenate(fold)) == list(range(n)) for fold in folds)
    assert np.ptp([len(held_out) for _, held_out in folds]) <= 1


def test_true_risk_matches_a_large_test_set():
    truth = lk.Truth(p=10, signals=3, correlation=-0.6, snr=2)
    model = lk.stepwise(*truth.sample(25), criterion="aic")
    X, y = truth.sample(400_000, seed=1)
    assert ((y - model.predict(X)) ** 2).mean() == approx(truth.risk(model), rel=0.01)
    assert model.osr2(X, y) == approx(truth.osr2(model), abs=0.005)
    assert y.var() == approx(3, rel=0.01)


def test_repeat_gives_the_same_rows_in_parallel():
    def experiment(seed):
        return [{"draw": value} for value in np.random.default_rng(seed).random(2)]

    serial = lk.repeat(experiment, 3, jobs=1)
    assert serial.index.tolist() == [0, 0, 1, 1, 2, 2]
    assert serial.equals(lk.repeat(experiment, 3, jobs=2))


def test_leave_one_out_matches_the_leverage_formula():
    X, y = sample(n=30)
    n, columns = len(y), X.assign(one=1).to_numpy()
    hat = columns @ np.linalg.pinv(columns)
    press = (((y - hat @ y) / (1 - hat.diagonal())) ** 2).sum()
    baseline = (((y - y.mean()) * n / (n - 1)) ** 2).sum()
    assert lk.cross_validate(lk.ols, X, y, folds=n).osr2 == approx(1 - press / baseline)


def test_nested_cross_validation_finds_nothing_in_noise():
    def select(X, y):
        return lk.tune(lk.stepwise_path, X, y, by="size", grid=range(4), folds=3).model

    noise = lk.Truth(p=100, signals=0)
    scores = [lk.cross_validate(select, *noise.sample(40, seed=s), folds=4).osr2 for s in range(20)]
    assert np.mean(scores) < 2 * np.std(scores) / np.sqrt(20)


def test_folds_survive_a_rare_level_and_warn_once_about_gaps():
    X, y = sample()
    X["kind"] = ["a", "b"] * 39 + ["rare", "a"]
    X.loc[:2, "x1"] = np.nan
    with pytest.warns(UserWarning, match="3 of 80 rows") as caught:
        result = lk.cross_validate(lk.ols, X, y)
    assert len(caught) == 1
    assert sorted(result.errors.index) == list(range(3, 80))
    assert 0.5 < result.osr2 < 1


@pytest.mark.parametrize(
    "run",
    [
        lambda *data, folds: lk.cross_validate(lk.stepwise, *data, folds=folds),
        lambda *data, folds: lk.tune(lk.lasso_path, *data, folds=folds),
    ],
)
def test_memory_does_not_grow_with_the_number_of_folds(run):
    X, y = sample(n=10_000, p=30)
    run(X, y, folds=2)
    tracemalloc.start()
    run(X, y, folds=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.to_numpy().nbytes


def test_a_folds_model_predicts_but_cannot_be_refitted():
    X, y = sample()
    model = lk.cross_validate(lk.stepwise, X, y, folds=[(range(60), range(60, 80))]).models[0]
    assert model.predict(X).tolist() == approx(lk.stepwise(X[:60], y[:60]).predict(X).tolist())
    with pytest.raises(ValueError, match="does not keep its rows"):
        model.refit()


def test_given_folds_count_rows_before_gaps_are_set_aside():
    X, y = sample()
    X.loc[0, "x1"] = np.nan
    with pytest.warns(UserWarning, match="gaps"):
        result = lk.cross_validate(lk.ols, X, y, folds=TimeSeriesSplit(2, test_size=10).split(X))
    assert result.errors.index.tolist() == list(range(60, 80))
    assert [model.n for model in result.models] == [59, 69]
    with pytest.raises(ValueError, match="held-out rows must not"):
        lk.cross_validate(lk.ols, *sample(), folds=[(range(50), range(40, 80))])


TUNED = {
    "lam": (lk.stepwise_path, [1, 30], lambda X, y, v: lk.stepwise(X, y, criterion=v)),
    "size": (lk.best_subset_path, [1, 4], lambda X, y, v: lk.best_subset_path(X, y)[v]),
    "penalty": (lk.lasso_path, [0.01, 0.5], lambda X, y, v: lk.lasso_path(X, y).of_penalty(v)),
    "v0": (lk.emvs_path, [0.002, 0.05], lambda X, y, v: lk.emvs_path(X, y).of_v0(v)),
}


@pytest.mark.parametrize("by", TUNED)
def test_the_tuning_curve_is_cross_validation_at_each_value(by):
    method, grid, fit = TUNED[by]
    X, y = sample()
    table = lk.tune(method, X, y, grid=grid, folds=4).table
    assert table.index.name == by
    for value in grid:
        direct = lk.cross_validate(lambda X, y, value=value: fit(X, y, value), X, y, folds=4)
        assert table.loc[value, "osr2"] == approx(direct.osr2)


def test_tuning_on_a_validation_set():
    training, validation = sample(), sample(seed=1)
    tuning = lk.tune(lk.lasso_path, *training, validation=validation, refit=True)
    assert tuning.model.osr2(*validation) == approx(tuning.table["osr2"].max())
    assert tuning.model.sse == approx(tuning.model.refit().sse)


def test_the_one_standard_error_rule_takes_the_simplest_close_model():
    tuning = lk.tune(lk.lasso_path, *sample(), rule="one_se")
    table = tuning.table
    limit = table["mse"].min() + table.loc[tuning.best, "se"]
    assert tuning.model.penalty == table.index[table["mse"] <= limit].max() > tuning.best


def test_tuning_on_wide_data_leaves_out_light_penalties():
    tuning = lk.tune(lk.stepwise_path, *lk.Truth(p=90, signals=[3, 3]).sample(40))
    assert tuning.table.index.min() > 2
    assert {"x0", "x1"} <= set(tuning.model.variables)


def test_comparison_skips_what_wide_data_forbids():
    comparison = lk.compare(*lk.Truth(p=60, signals=[3, 3]).sample(30), folds=3)
    assert {"Full model", "Backward, BIC"} <= set(comparison.skipped)
    assert {"Lasso, CV", "EMVS", "Forward, CV"} <= set(comparison.results)
    table = comparison.table
    assert (table["osr2"] + table["behind"]).tolist() == approx([table["osr2"].max()] * len(table))


def test_plots_keep_names_as_text_and_settings_untouched():
    X, y = sample()
    X = X.rename(columns={"x0": r"_$\oops{$"})
    before = matplotlib.rcParams.copy()
    comparison = lk.compare(X, y, methods={r"$\oops{$": lk.ols})
    for result in (comparison, lk.tune(lk.lasso_path, X, y), lk.stepwise_path(X, y)):
        result.plot(Figure().subplots()).figure.draw_without_rendering()
    ax = lk.lasso_path(X, y).plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert r"_\$\oops{\$" in [text.get_text() for text in ax.texts]
    assert dict.items(matplotlib.rcParams) == dict.items(before)
