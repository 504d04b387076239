"""The scikit-learn wrapper."""

import pytest
from pytest import approx
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lecturekit as lk


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([lk.SelectionRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_over_methods_in_a_pipeline():
    X, y = lk.Truth(p=8, signals=2, snr=9).sample(100)
    pipeline = make_pipeline(
        StandardScaler().set_output(transform="pandas"), lk.SelectionRegressor()
    )
    grid = {"selectionregressor__select": [lk.stepwise, lk.emvs_path, lk.best_subset]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_estimator_[-1].model_.variables == ("x0", "x4")
    assert search.predict(X) == approx(lk.ols(X[["x0", "x4"]], y).predict(X).to_numpy(), abs=0.1)


def test_text_columns_reach_the_method():
    X, y = lk.Truth(p=3, signals=1).sample(60)
    X["kind"] = ["a", "b", "c"] * 20
    fitted = lk.SelectionRegressor(options={"keep": ["kind"]}).fit(X, y)
    assert "kind[b]" in fitted.model_.coef
