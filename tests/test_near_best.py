"""The list of models near the best, against brute force."""

import copy
import pickle
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from test_exact import problem

import lecturekit as lk
from lecturekit.inputs.prepare import prepare
from lecturekit.methods.subset import branch_and_bound
from lecturekit.results import criteria


def brute_force(X, y, criterion, within, top, keep=()):
    """The columns and Δ of every independent model within the margin, in the promised order."""
    design, scores = prepare(X, y), {}
    data, score = np.column_stack([design.Z, design.y]).T, criteria.scorer(criterion, design)
    for m in range(len(keep), top + 1):
        subsets = [s for s in combinations(range(design.p), m) if set(keep) <= set(s)]
        R = np.linalg.qr(data[[[*s, -1] for s in subsets]].mT, mode="r")
        smallest = np.linalg.svd(R[:, :m, :m], compute_uv=False).min(axis=1, initial=1)
        values = np.where(smallest > 1e-11, score(R[:, m, m] ** 2, m), np.inf)
        scores |= dict(zip(subsets, values, strict=True))
    best = min(scores.values())
    near = {s: value - best for s, value in scores.items() if value <= best + within + 1e-8}
    return dict(sorted(near.items(), key=lambda item: (round(item[1], 7), len(item[0]), item[0])))


def check(X, y, criterion="bic", within=6, top=None, keep=()):
    expected = brute_force(X, y, criterion, within, X.shape[1] if top is None else top, keep)
    names = [f"x{j}" for j in keep]
    found = lk.near_best(X, y, criterion=criterion, within=within, max_size=top, keep=names)
    assert found.proved
    assert [tuple(model.columns) for model in found] == list(expected)
    assert found.behind == approx(list(expected.values()), abs=1e-4)
    return found


@pytest.mark.parametrize("kind", ["plain", "correlated", "dependent", "powers", "ties", "sharp"])
def test_the_list_agrees_with_brute_force(kind):
    for seed, (criterion, within) in enumerate([("bic", 6), ("aic", 4), ("cp", 3), (9, 20)]):
        X, y = problem(kind, seed, p=11)
        check(X, y, criterion, within)
        check(X, y, criterion, within, top=4, keep=(3,))
    check(X, y, within=0)


@pytest.mark.parametrize("top", [0, 1, 2, 3])
def test_wide_data_agree_with_brute_force(top):
    check(*problem("wide", seed=1, p=34), within=8, top=top)


def test_threads_and_short_turns_change_nothing(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "WORK_PER_SECOND", 1)
    monkeypatch.setattr(branch_and_bound, "FIRST_TURNS", (0,))
    check(*problem("correlated", seed=5, p=12))


def test_a_perfect_fit_is_followed_by_the_models_that_add_to_it():
    X, _ = problem("plain", seed=2)
    found = check(X, X[:, 1] - X[:, 4])
    assert found[0].variables == ("x1", "x4") and found.sizes.tolist() == [2] + [3] * 7


def test_an_endless_margin_lists_every_model():
    assert len(lk.near_best(*problem("plain", seed=3, p=7), within=np.inf)) == 2**7


def test_weights_inclusion_and_predictions_follow_from_the_list():
    X, y = lk.load_diabetes()
    X = X.assign(twin=X["bmi"], band=pd.qcut(X["ltg"], 4, labels=list("abcd")), flat=1.0)
    with pytest.warns(UserWarning, match="Constant"):
        found = lk.near_best(X.drop(columns="ltg"), y)
    odds = np.exp([(found[0].score("bic") - model.score("bic")) / 2 for model in found])
    assert found.weights == approx(odds / odds.sum())
    assert found.inclusion[["bmi", "twin", "band", "flat"]].tolist() == approx([0.5, 0.5, 1, 0])
    each = [model.predict(X) for model in found]
    assert found.predict(X).to_numpy() == approx(found.weights @ each)
    assert found.table["variables"].tolist() == [model.variables for model in found[:]]
    assert f"{len(found)} models" in repr(found)
    for twin in (pickle.loads(pickle.dumps(found)), copy.deepcopy(found)):
        assert twin.table.equals(found.table) and twin[-1].coef.equals(found[-1].coef)


def test_a_list_cut_short_says_so():
    X, y = lk.load_crime()
    with pytest.warns(UserWarning, match="complete"):
        found = lk.near_best(X, y, within=2, time_limit=0)
    assert not found.proved and "complete" in repr(found)
    assert found.behind.max() <= 2 + 1e-6


def test_a_long_list_is_refused(monkeypatch):
    X, y = lk.load_diabetes()
    count, module = len(lk.near_best(X, y)), sys.modules[lk.near_best.__module__]
    monkeypatch.setattr(module, "MOST_MODELS", count)
    assert len(lk.near_best(X, y)) == count
    monkeypatch.setattr(module, "MOST_MODELS", count - 1)
    with pytest.raises(lk.UnsuitableError, match="too many"):
        lk.near_best(X, y)


def test_a_criterion_with_no_minimum_is_refused():
    rng = np.random.default_rng(4)
    with pytest.raises(lk.NoMinimumError):
        lk.near_best(rng.standard_normal((30, 60)), rng.standard_normal(30), time_limit=None)


@pytest.mark.parametrize("option", [{"within": -1}, {"within": "6"}, {"criterion": "adjr2"}])
def test_bad_options_are_refused(option):
    with pytest.raises(ValueError, match=r"within|adjusted"):
        lk.near_best(*lk.load_diabetes(), **option)
