"""Plain EMVS against its definitions: densities, enumeration, and the report's figures."""

import copy
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx
from scipy import integrate, optimize, special, stats

import lecturekit as lk
from lecturekit.inputs.prepare import prepare
from lecturekit.methods.bayes import m_step
from lecturekit.methods.bayes.cross_products import CrossProducts
from lecturekit.methods.bayes.defaults import slabs_for
from lecturekit.methods.bayes.neighbours import Neighbours


def sample(n=60, p=8, seed=0):
    return lk.Truth(p=p, signals=[2, 0, -1.5], correlation=0.4).sample(n, seed=seed)


def centred(X, y):
    return (X - X.mean()).to_numpy(), (y - y.mean()).to_numpy()


def log_posterior(X, y, beta, sigma, theta, v0, v1, a, b, nu, guess):
    spike, slab = (stats.norm.logpdf(beta, scale=sigma * v**0.5) for v in (v0, v1))
    return (
        stats.norm.logpdf(y, X @ beta, sigma).sum()
        + np.logaddexp(np.log(theta) + slab, np.log1p(-theta) + spike).sum()
        + stats.beta.logpdf(theta, a, b)
        + stats.invgamma.logpdf(sigma**2, nu / 2, scale=nu * guess / 2)
        + np.log(sigma**2)  # The mode is taken in log σ².
    )


def test_em_ends_at_a_maximum_of_the_posterior_and_its_history_tracks_it():
    X, y = sample()
    options = dict(v0=0.02, v1=5, preprocess="center", start=1.0, a=2, b=3, nu=3, noise_guess=0.5)
    (model,) = lk.emvs_path(X, y, tol=1e-22, **options)
    with pytest.warns(UserWarning, match="max_iter"):
        (early,) = lk.emvs_path(X, y, max_iter=1, **options)

    def height(x):
        point = x[2:], np.exp(x[0]), special.expit(x[1])
        return log_posterior(*centred(X, y), *point, 0.02, 5, 2, 3, 3, 0.5)

    end, first = (np.r_[np.log(m.sigma), special.logit(m.theta), m.mode] for m in (model, early))
    assert optimize.minimize(lambda x: -height(x), end + 0.02).x == approx(end, abs=1e-4)
    assert model.history[-1] - model.history[0] == approx(height(end) - height(first))
    assert model.converged and not early.converged and "still moving" in repr(early)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    n=st.integers(8, 40),
    p=st.integers(3, 70),
    v0=st.floats(1e-4, 0.5),
    start=st.floats(-2, 2),
    options=st.sampled_from([{}, {"theta": 0.2}, {"a": 2, "b": 9}, {"v1_prior": (-0.5, 0)}]),
)
def test_em_never_lowers_its_objective_and_selects_by_the_threshold(n, p, v0, start, options):
    (model,) = lk.emvs_path(*sample(n, p), v0=v0, v1=10, start=start, tol=1e-9, **options)
    assert (np.diff(model.history) >= -1e-8).all()
    assert tuple(model.mode.index[model.mode.abs() > model.threshold]) == model.variables
    assert tuple(model.mode.index[model.inclusion > 0.5]) == model.variables


@pytest.mark.parametrize("solver", ["primal", "dual", "sdca"])
@pytest.mark.parametrize(("n", "p"), [(30, 6), (20, 50), (100, 700)])
@pytest.mark.parametrize("unevenness", [0, 0.03, 1])
def test_every_solver_finds_the_ridge_solution(solver, n, p, unevenness):
    data = CrossProducts(prepare(*sample(n, p)), "standardize")
    penalty = 50 * np.exp(unevenness * np.random.default_rng(0).random(p))
    penalty[:3] = 1
    stacked = np.vstack([data.X, np.diag(penalty**0.5)])
    expected = np.linalg.lstsq(stacked, np.r_[data.y, np.zeros(p)])[0]
    beta, sse = m_step.SOLVERS[solver](data, penalty)
    assert beta == approx(expected, abs=1e-7)
    assert sse == approx(np.sum((data.y - data.X @ expected) ** 2), rel=1e-6)


@pytest.mark.parametrize("p", [3, 12])
def test_log_g_is_the_marginal_likelihood_times_the_prior(p):
    X, y = sample(8, p)
    Xc, yc = centred(X, y)

    def integral(q):
        shape = np.eye(8) + 4 * Xc[:, :q] @ Xc[:, :q].T

        def density(s2):
            return stats.multivariate_normal.pdf(yc, cov=s2 * shape) * stats.invgamma.pdf(
                s2, 1.5, scale=3
            )

        likelihood = integrate.quad(density, 0, np.inf, epsabs=0)[0]
        return np.log(likelihood * stats.betabinom.pmf(q, p, 2, 5) / special.comb(p, q))

    options = dict(v1=4, preprocess="center", a=2, b=5, nu=3, noise_guess=2)
    gaps = [lk.log_g(X, y, X.columns[:q], **options) - integral(q) for q in (0, 2, p)]
    assert gaps == approx([gaps[0]] * 3, abs=1e-6)


def test_a_fixed_theta_enters_log_g():
    X, y = sample()
    gap = lk.log_g(X, y, ["x0"], theta=0.1) - lk.log_g(X, y, ["x0"], theta=0.5)
    assert gap == approx(np.log(0.1) + 7 * np.log(0.9) - 8 * np.log(0.5))


@pytest.mark.parametrize(("n", "p"), [(40, 10), (12, 30)])
def test_the_odds_of_all_single_changes_match_log_g(n, p):
    (posterior,) = slabs_for(prepare(*sample(n, p)), preprocess="none", v1=3, a=2, b=3)
    moving = Neighbours(posterior, np.arange(p) % 2 == 0)
    for share in (0, 0.3, 0.7, 1, 0.2):
        gamma = np.random.default_rng(0).random(p) < share
        one = np.eye(p, dtype=bool)
        expected = [posterior.fit(gamma | j)[0] - posterior.fit(gamma & ~j)[0] for j in one]
        assert Neighbours(posterior, gamma).odds() == approx(expected, abs=1e-7)
        for j in np.flatnonzero(moving.gamma != gamma):
            moving.flip(j)
        assert moving.odds() == approx(expected, abs=1e-6)


def test_the_odds_stay_accurate_on_near_twins_under_a_wide_slab():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1)) + 1e-4 * rng.normal(size=(100, 30)).cumsum(1).cumsum(1)
    y = 1e3 * (X[:, 5] - X[:, 9]) + 0.1 * rng.normal(size=100)
    (posterior,) = slabs_for(prepare(X, y), v1=1e7, noise_guess=1e-7)
    model = Neighbours(posterior, rng.random(30) < 0.7)
    for j in rng.integers(30, size=10):
        model.flip(j)
    gamma, one = model.gamma, np.eye(30, dtype=bool)
    expected = [posterior.fit(gamma | j)[0] - posterior.fit(gamma & ~j)[0] for j in one]
    assert model.odds() == approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_the_defaults_reach_the_best_of_all_models(seed):
    X, y = sample(30, 6, seed)
    best = lk.emvs_path(X, y).best()
    prior = {"v1": best.v1, "noise_guess": best.noise_guess}
    scores = [lk.log_g(X, y, X.columns[list(g)], **prior) for g in product([False, True], repeat=6)]
    assert best.log_g == approx(max(scores))


@pytest.mark.parametrize("preprocess", ["standardize", "center", "none"])
@pytest.mark.parametrize(("n", "p", "v0"), [(60, 8, 0.02), (10, 40, 1e-6)])
def test_coefficients_are_the_posterior_mean_and_sse_describes_predict(preprocess, n, p, v0):
    X, y = sample(n, p)
    X = 3 * X + 1
    (model,) = lk.emvs_path(X, y, v0=v0, v1=2, preprocess=preprocess, start=1.0)
    used = X[list(model.variables)]
    scale = used.std(ddof=0).to_numpy() if preprocess == "standardize" else 1
    A = (used - (preprocess != "none") * used.mean()).to_numpy() / scale
    mean = np.linalg.solve(A.T @ A + np.eye(model.size) / 2, A.T @ (y - y.mean()))
    assert model.coef.to_numpy() == approx(mean / scale)
    residual = y - model.predict(X)
    assert (residual.mean(), residual @ residual) == approx((0, model.sse), abs=1e-8)


def test_the_defaults_do_not_depend_on_units():
    X, y = sample()
    units = 10.0 ** np.arange(-4, 4)
    for plain, other in zip(lk.emvs_path(X, y), lk.emvs_path(X * units, y * 1e5), strict=True):
        assert other.variables == plain.variables
        assert (other.log_g, other.sigma) == approx((plain.log_g, plain.sigma * 1e5))
        assert (other.mode * units).to_numpy() == approx(plain.mode.to_numpy() * 1e5)


def test_the_reports_path():
    X, y = lk.load_crime()
    v0 = np.arange(1, 13) / 100
    path = lk.emvs_path(X, y, v0=v0, v1=1000, preprocess="none", start=1.0, tol=1e-5)
    assert list(path.table["size"]) == [99, 99, 40, 33, 26, 15, 9, 7, 3, 2, 1, 1]
    assert path.best() is path.of_v0(0.071)
    assert path.best().log_g == approx(-3721.08, abs=0.005)
    assert path.best().mode["MedRent"] == approx(0.2982, abs=1e-4)


def test_the_search_says_what_it_found():
    path = lk.emvs_path(*lk.load_crime())
    best = path.best()
    assert (best.found_by, best.v0, best.size) == ("search", 0, 13)
    assert "additions and removals" in repr(best)
    assert best.mode[best.mode != 0].to_dict() == approx(best.coef.to_dict())
    assert set(best.inclusion.index[best.inclusion > 0.5]) == set(best.variables)
    assert (np.diff(best.history) > 0).all()
    assert len(path.grid("v0")) == 8 and path.of_v0(1e-12).found_by == "EM"


@pytest.mark.parametrize("n", [40, 200])
def test_the_best_model_never_holds_a_column_and_its_copy(n):
    X, y = lk.Truth(p=50, signals=[8]).sample(n)
    best = lk.emvs_path(X.assign(copy=2 * X["x0"]), y).best()
    assert len({"x0", "copy"} & set(best.variables)) == 1


def test_wide_signal_is_found_and_wide_noise_is_left_alone():
    X, y = lk.Truth(p=3000, signals=3, snr=3).sample(100)
    assert lk.emvs_path(X, y).best().variables == ("x0", "x1000", "x2000")
    assert lk.emvs_path(*lk.Truth(p=300, signals=0).sample(100)).best().size == 0


@pytest.mark.parametrize(("n", "p"), [(100, 8), (80, 900)])
@pytest.mark.parametrize("signals", [[30, 1], [3000, 50, 1]])
def test_the_defaults_see_a_modest_signal_beside_a_huge_one(n, p, signals):
    truth = lk.Truth(p=p, signals=signals)
    X, y = truth.sample(n)
    best = lk.emvs_path(X, y).best()
    assert best.variables == truth.variables
    assert best.sse == approx(best.refit().sse, rel=1e-3)
    assert best.log_g == approx(lk.log_g(X, y, best.variables, v1=best.v1, noise_guess=1 / best.v1))


@pytest.mark.parametrize(("n", "p"), [(60, 8), (30, 60), (80, 900)])
def test_a_perfect_fit_stops_at_the_true_variables(n, p):
    X, _ = sample(n, p)
    best = lk.emvs_path(X, X["x1"] - X["x4"]).best()
    assert best.coef.to_dict() == approx({"x1": 1, "x4": -1})


def test_many_strong_signals_are_found_together():
    truth = lk.Truth(p=600, signals=15, snr=20)
    paths = [lk.emvs_path(*truth.sample(100, seed=seed)) for seed in range(100, 106)]
    for choose in (lambda path: path.best(), lambda path: path.modes[0]):
        assert sum(set(choose(path).variables) >= set(truth.variables) for path in paths) >= 5


@pytest.mark.parametrize(("p", "rho"), [(1500, 0.98), (60, 0.9999)])
def test_a_pair_that_helps_only_together_is_found(p, rho):
    X, y = lk.Truth(p=p, signals=[1]).sample(200)
    X["x9"] = rho * X["x5"] + (1 - rho**2) ** 0.5 * X["x9"]
    y += (X["x5"] - X["x9"]) / (1 - rho) ** 0.5
    assert lk.emvs_path(X, y).best().variables == ("x0", "x5", "x9")


def test_large_opposed_coefficients_are_neither_shrunk_nor_spread():
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(300, 1)) + 0.002 * rng.normal(size=(300, 40)).cumsum(axis=1)
    y = 500 * spectra[:, [10, 14, 18]] @ [1, -2, 1] + 0.5 * rng.normal(size=300)
    for result in (lk.emvs_path(spectra, y), lk.ssvs(spectra, y, draws=200)):
        expected = {"x10": 500, "x14": -1000, "x18": 500}
        assert result.best().coef.to_dict() == approx(expected, rel=0.05)


@pytest.mark.parametrize("signals", [[1, 0.8], [30, 1.2]])
def test_the_three_calls_share_their_default_prior_and_show_it(signals):
    X, y = lk.Truth(p=10, signals=signals).sample(50)
    model, sampled = lk.emvs_path(X, y).best(), lk.ssvs(X, y, draws=200)
    assert model.variables == sampled.variables == ("x0", "x1")
    assert (model.v1 > 1) == (signals[0] == 30)
    assert lk.log_g(X, y, model.variables) == approx(model.log_g)
    shown = f"v1 = {model.v1:g} and noise_guess = {model.noise_guess:g}"
    assert shown in repr(model) and shown in repr(sampled)


def test_a_start_keeps_the_published_prior_and_method():
    path = lk.emvs_path(*lk.Truth(p=10, signals=[300]).sample(50), v0=0.01, start=1.0)
    assert [(model.v1, model.noise_guess, model.found_by) for model in path] == [(1, 1, "EM")]


def test_tuning_keeps_one_copy_of_a_column():
    X, y = lk.load_diabetes()
    X["copy"] = X["bmi"]
    for model in [*lk.emvs_path(X, y), lk.tune(lk.emvs_path, X, y, folds=3).model]:
        assert len({"bmi", "copy"} & set(model.variables)) <= 1


@pytest.mark.parametrize(("n", "p"), [(12, 10), (30, 28), (15, 40)])
def test_noise_does_not_bring_in_every_column(n, p):
    truth = lk.Truth(p=p, signals=0)
    assert max(lk.emvs_path(*truth.sample(n, seed=seed)).best().size for seed in range(8)) <= 3


def test_the_default_model_estimates_sigma_on_wide_data():
    X, y = lk.Truth(p=1000, signals=5, snr=4).sample(100, seed=1)
    assert lk.emvs_path(X, y).best().sigma == approx(1, abs=0.2)


def test_results_pickle_and_a_model_holds_rows_only_in_its_design():
    X, y = sample(30, 50)
    for result in (lk.emvs_path(X, y), lk.ssvs(X, y, draws=400)):
        for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            assert twin.best().coef.equals(result.best().coef)
    model = lk.emvs_path(*sample(5000)).best()
    assert len(pickle.dumps({**vars(model), "design": None})) < 5000


def test_starts():
    X, y = sample()
    start = pd.Series(np.linspace(-1, 1, 8), X.columns)
    by_name, by_position = (lk.emvs_path(X, y, start=s)[0] for s in (start[::-1], list(start)))
    assert by_name.history == approx(by_position.history)
    options = dict(v0=[0.01, 0.0101], start=1.0, tol=1e-12)
    cold, warm = (lk.emvs_path(X, y, warm_start=w, **options) for w in (False, True))
    assert warm[1].history == approx(cold[1].history)
    assert warm[0].history[0] > cold[0].history[0] + 1


def test_theta_stays_a_probability_under_a_u_shaped_prior():
    for model in lk.emvs_path(*lk.Truth(p=4, signals=0).sample(50), a=0.1, b=0.1):
        assert 0 < model.theta < 1 and np.isfinite(model.history).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"v0": 0}, "v0"),
        ({"v0": []}, "v0"),
        ({"v0": 2}, "narrower"),
        ({"v1": -1}, "v1"),
        ({"theta": 1}, "theta"),
        ({"theta": 0.1, "b": 5}, "only one"),
        ({"a": 0}, "a must"),
        ({"nu": 0}, "nu"),
        ({"start": [1, 2]}, "8 predictors"),
        ({"start": np.nan}, "finite"),
        ({"preprocess": "scale"}, "standardize"),
        ({"solver": "qr"}, "primal"),
        ({"anneal": 0.5}, "anneal"),
        ({"v1_prior": (-2, 0)}, "v1_prior"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lk.emvs_path(*sample(), **options)


def test_the_plots_show_the_modes_and_their_scores():
    X, y = sample()
    path = lk.emvs_path(X.rename(columns={"x0": "$a^$"}), y, preprocess="center")
    left, right = Figure().subplots(1, 2)
    drawn = {line.get_label().strip(): line.get_ydata() for line in path.plot(left).lines}
    assert drawn["x2"] == approx([model.mode["x2"] for model in path.modes])
    assert path.plot_log_g(right).lines[0].get_ydata() == approx([m.log_g for m in path.modes])
    left.figure.draw_without_rendering()
