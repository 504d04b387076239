"""The Gibbs sampler against exact enumeration, and its diagnostics."""

from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import special, stats

import lecturekit as lk
from lecturekit.methods.bayes.ssvs import split_rhat
from lecturekit.numerics import threads


def sample(n=40):
    return lk.Truth(p=8, signals=[1, 0, 0.5], correlation=0.7).sample(n, seed=3)


def enumerate_models(X, y, v0, v1, theta=None):
    """Every γ and its posterior probability, from the multivariate t density of y."""
    X, y = (X - X.mean()).to_numpy(), (y - y.mean()).to_numpy()
    n, p = X.shape
    models = np.array(list(product([0, 1], repeat=p)))
    shapes = (np.eye(n) + X * np.where(gamma, v1, v0) @ X.T for gamma in models)
    likelihood = [stats.multivariate_t.logpdf(y, shape=shape, df=1) for shape in shapes]
    q = models.sum(axis=1)
    prior = q * special.logit(theta) if theta else special.betaln(1 + q, 1 + p - q)
    return models, special.softmax(likelihood + prior)


@pytest.mark.parametrize(
    ("n", "v0", "theta"),
    [(40, 0.05, None), (40, 1e-7, None), (40, 0, 0.3), (7, 0.1, None), (7, 1e-4, 0.3)],
)
def test_inclusion_matches_enumeration(n, v0, theta):
    X, y = sample(n)
    models, probability = enumerate_models(X, y, v0, 4, theta)
    result = lk.ssvs(X, y, v0=v0, v1=4, theta=theta, preprocess="center", draws=1500)
    error = (result.inclusion - probability @ models).abs()
    assert (error <= 4 * result.mc_error + 1e-6).all()
    assert result.mc_error.max() < 0.015 and result.rhat.max() < 1.01
    likeliest = tuple(X.columns[models[probability.argmax()] == 1])
    assert result.models.to_dict()[likeliest] == approx(probability.max(), abs=0.03)


def test_the_reported_error_matches_the_scatter_between_seeds():
    runs = [lk.ssvs(*sample(), draws=300, chains=2, seed=seed) for seed in range(20)]
    scatter = np.std([run.inclusion for run in runs], axis=0, ddof=1).mean()
    assert np.mean([run.mc_error for run in runs]) == approx(scatter, rel=0.35)


def test_the_seed_decides_the_draws():
    first, again, other = (
        lk.ssvs(*sample(), draws=300, **s).sizes for s in ({}, {"seed": 0}, {"seed": 1})
    )
    assert first.equals(again) and not first.equals(other)


def test_split_rhat_is_gelman_and_rubins():
    halves = np.random.default_rng(0).random((4, 50)) < [[0.2], [0.3], [0.5], [0.8]]
    within, between = halves.var(axis=1, ddof=1).mean(), 50 * halves.mean(axis=1).var(ddof=1)
    expected = np.sqrt((49 / 50 * within + between / 50) / within)
    shares = np.column_stack([halves.mean(axis=1), [1, 1, 1, 1], [0, 0, 1, 1]])
    assert split_rhat(shares, 50) == approx([expected, 1, np.inf])


def test_twins_share_their_probability_even_if_both_are_never_in():
    X, y = lk.Truth(p=3, signals=[3]).sample(100)
    result = lk.ssvs(X.assign(twin=X["x0"]), y, theta=1e-9, draws=400)
    assert result.inclusion[["x0", "twin"]].tolist() == approx([0.5, 0.5], abs=0.06)


def test_chains_that_disagree_are_reported():
    with pytest.warns(UserWarning, match="disagree about"):
        lk.ssvs(*lk.load_crime(), draws=20)


def test_the_best_model_is_the_best_of_all_when_all_are_visited():
    X, y = sample()
    assert lk.ssvs(X, y, draws=200).best().coef.equals(lk.emvs_path(X, y).best().coef)


@pytest.mark.parametrize("options", [{"v0": 2}, {"v0": [0.1]}, {"draws": 5}, {"chains": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lk.ssvs(*sample(), **options)


def test_the_trace_plot_has_a_line_for_each_chain():
    result = lk.ssvs(*sample(), draws=300, chains=3)
    lines = result.plot(Figure().subplots()).lines
    assert np.array_equal([line.get_ydata() for line in lines], result.sizes.T)


@pytest.mark.filterwarnings("ignore:The chains disagree")
def test_threads_change_no_draw_and_no_mode(monkeypatch):
    X, y = lk.Truth(p=1500, signals=3, snr=4).sample(70)
    plain = lk.ssvs(X, y, draws=20, chains=3).table, lk.emvs_path(X, y).table
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    monkeypatch.setattr(threads, "workers", lambda _: 3)
    assert lk.ssvs(X, y, draws=20, chains=3).table.equals(plain[0])
    assert lk.emvs_path(X, y).table.equals(plain[1])
