"""Least squares, the criteria and summaries, against statsmodels."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import lecturekit as lk


@pytest.fixture(scope="module")
def diabetes():
    return lk.load_diabetes()


def test_least_squares_matches_statsmodels(diabetes):
    X, y = diabetes
    model, reference = lk.ols(X, y), sm.OLS(y, sm.add_constant(X)).fit()
    assert [model.intercept, *model.coef] == approx(reference.params.tolist())
    assert (model.sse, model.r2) == approx((reference.ssr, reference.rsquared))
    assert model.predict(X).tolist() == approx(reference.fittedvalues.tolist())
    ours, theirs = model.summary().tables[1].data, reference.summary().tables[1].data
    assert [row[1:] for row in ours] == [row[1:] for row in theirs]


def test_criteria_differ_from_statsmodels_by_known_constants(diabetes):
    X, y = diabetes
    model, n = lk.stepwise(X, y), len(y)
    reference = sm.OLS(y, sm.add_constant(X[list(model.variables)])).fit()
    constant = n * (1 + np.log(2 * np.pi))
    assert model.score("aic") == approx(reference.aic - constant - 2)
    assert model.score("bic") == approx(reference.bic - constant - np.log(n))
    assert model.score("adjr2") == approx(reference.mse_resid)
    assert model.score(2) == model.score("aic")
    full = sm.OLS(y, sm.add_constant(X)).fit()
    assert model.score("cp") == approx(reference.ssr / full.mse_resid + 2 * (model.size + 1) - n)


@pytest.mark.parametrize("criterion", ["r2", -1, np.nan, None])
def test_an_unknown_criterion_is_refused(diabetes, criterion):
    with pytest.raises(ValueError, match="criterion must be"):
        lk.stepwise(*diabetes, criterion=criterion)


def test_osr2_uses_the_training_mean(diabetes):
    X, y = diabetes
    model = lk.ols(X[:300], y[:300])
    errors = ((y[300:] - model.predict(X[300:])) ** 2).sum()
    baseline = ((y[300:] - y[:300].mean()) ** 2).sum()
    assert model.osr2(X[300:], y[300:]) == approx(1 - errors / baseline)


def test_the_empty_model_predicts_the_mean(diabetes):
    X, y = diabetes
    model = lk.stepwise(X, y, criterion=1e6)
    assert (model.size, model.variables, model.intercept) == (0, (), approx(y.mean()))
    assert model.osr2(X, y + 1) == approx(0)
    assert "m = 0" in repr(model)
    assert "P>|t|" in str(model.summary(X, y + 1))


def test_selection_withholds_p_values_until_rows_are_fresh(diabetes):
    X, y = diabetes
    model = lk.stepwise(X[:300], y[:300])
    for spoiled in (model, model.refit()):
        assert "P>|t|" not in str(spoiled.summary())
        assert "fresh rows" in str(spoiled.summary())
    fresh = sm.OLS(y[300:], sm.add_constant(X[300:][list(model.variables)])).fit()
    ours = model.summary(X[300:], y[300:]).tables[1].data
    assert [row[1:] for row in ours] == [row[1:] for row in fresh.summary().tables[1].data]
    with pytest.raises(ValueError, match="300 of these rows helped"):
        model.summary(X, y)
    values, response = X.to_numpy(), y.to_numpy()
    with pytest.raises(ValueError, match="342 of these rows helped"):
        lk.stepwise(values[50:], response[50:]).summary(values[100:], response[100:])


def test_discrete_rows_that_match_by_chance_count_as_fresh():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (200, 3))
    y = 2 * X[:, 0] + rng.integers(0, 3, 200)
    assert "P>|t|" in str(lk.stepwise(X[:100], y[:100]).summary(X[100:], y[100:]))


def test_t_statistics_do_not_depend_on_units(diabetes):
    X, y = diabetes
    rescaled = X.assign(bmi=X["bmi"] * 1e-12, age=X["age"] * 1e9)
    plain, other = (lk.ols(table, y).summary().tables[1].data for table in (X, rescaled))
    assert [row[3] for row in plain] == [row[3] for row in other]


def test_a_name_stays_text_in_html(diabetes):
    X, y = diabetes
    page = lk.ols(X.rename(columns={"bmi": "<b>bmi"}), y).summary()._repr_html_()
    assert "&lt;b&gt;bmi" in page and "<b>" not in page


def test_nearly_dependent_columns_keep_their_digits():
    rng = np.random.default_rng(0)
    x = rng.uniform(-9, -3, 80)
    y = np.sin(x) + 0.01 * rng.standard_normal(80)
    powers = pd.DataFrame({k: x**k for k in range(1, 11)})
    stable = np.polynomial.Chebyshev.fit(x, y, 10)
    sse = ((y - stable(x)) ** 2).sum()
    assert lk.ols(powers, y).sse == approx(sse, rel=1e-5)
    assert lk.stepwise_path(powers, y)[-1].sse == approx(sse, rel=1e-5)
    assert lk.stepwise_path(powers, y, direction="backward")[-1].r2 == approx(0, abs=1e-6)


def test_importing_loads_no_heavy_library():
    code = "import sys, lecturekit; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    modules = set(loaded.stdout.split())
    assert "lecturekit" in modules
    assert not modules & {"numba", "matplotlib", "statsmodels", "sklearn"}
