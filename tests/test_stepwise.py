"""Stepwise selection against a version that refits every candidate."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lecturekit as lk
from lecturekit.methods import sweep

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
SEARCHES = [("forward", "empty"), ("backward", "full"), ("hybrid", "empty"), ("hybrid", "full")]


def table(seed, categories):
    rng = np.random.default_rng(seed)
    X, y = lk.Truth(p=7, signals=3, correlation=0.8).sample(70, seed=rng)
    if categories:
        X["a"], X["b"] = rng.choice(list("pqr"), 70), rng.choice(list("stuv"), 70)
        y += (X["a"] == "q") * rng.normal() + (X["b"] == "v") * rng.normal()
    if categories == "nested":
        X["region"] = X["b"].isin(["s", "t"]).map({True: "north", False: "south"})
        y += 2 * (X["region"] == "north")
    return X, y


def refit(X, y, chosen):
    columns = pd.get_dummies(X[sorted(chosen)].assign(one=1), drop_first=True).to_numpy(float)
    beta, _, rank, _ = np.linalg.lstsq(columns, y)
    return ((y.to_numpy() - columns @ beta) ** 2).sum(), rank - 1


def slow_stepwise(X, y, lam, direction, start, keep):
    def score(chosen):
        sse, m = refit(X, y, chosen)
        return len(y) * np.log(sse / len(y)) + lam * m

    chosen = set(X if start == "full" else keep)
    while True:
        moves = [chosen | {v} for v in X if v not in chosen and direction != "backward"]
        moves += [chosen - {v} for v in chosen - set(keep) if direction != "forward"]
        best = min(moves, key=score, default=chosen)
        if score(best) >= score(chosen) - 1e-9:
            return chosen
        chosen = best


@seeded
@given(
    st.integers(0, 10**6),
    st.sampled_from(SEARCHES),
    st.floats(0.1, 8),
    st.booleans(),
    st.sampled_from([(), ("x1",)]),
)
def test_stepwise_matches_refitting(seed, search, lam, categories, keep):
    X, y = table(seed, categories)
    direction, start = search
    model = lk.stepwise(X, y, criterion=lam, direction=direction, start=start, keep=keep)
    expected = slow_stepwise(X, y, lam, direction, start, keep)
    assert set(model.variables) == expected
    assert (model.sse, model.size) == approx(refit(X, y, expected))
    assert ((y - model.predict(X)) ** 2).sum() == approx(model.sse)
    assert model.steps["score"].is_monotonic_decreasing


@seeded
@given(st.integers(0, 10**6), st.sampled_from(SEARCHES))
def test_nested_categories_cost_only_their_independent_columns(seed, search):
    X, y = table(seed, "nested")
    model = lk.stepwise(X, y, criterion="aic", direction=search[0], start=search[1])
    assert (model.sse, model.size) == approx(refit(X, y, model.variables))
    assert ((y - model.predict(X)) ** 2).sum() == approx(model.sse)
    assert {"region", "b"} & set(model.variables)


@seeded
@given(st.integers(0, 10**6), st.sampled_from(["forward", "backward"]), st.booleans())
def test_one_path_serves_every_criterion(seed, direction, categories):
    X, y = table(seed, categories)
    path = lk.stepwise_path(X, y, direction=direction)
    for criterion in ("adjr2", "cp", "aic", "bic", 0, 30):
        direct = lk.stepwise(X, y, criterion=criterion, direction=direction)
        assert path.of_lam(criterion).variables == direct.variables
        assert path.best(criterion).sse == min(path, key=lambda m: m.score(criterion)).sse
    assert path.table["sse"].tolist() == approx([refit(X, y, m.variables)[0] for m in path])


@pytest.mark.parametrize(("direction", "start"), SEARCHES)
def test_a_perfect_fit_ends_at_the_true_variables(direction, start):
    X, _ = lk.Truth(p=8).sample(50)
    model = lk.stepwise(X, X["x1"] - X["x4"], direction=direction, start=start)
    assert (model.variables, model.r2) == (("x1", "x4"), approx(1))


@pytest.mark.parametrize(("direction", "start"), SEARCHES)
def test_dependent_columns_are_candidates_but_never_together(direction, start):
    X, y = lk.Truth(p=5, signals=[3, -2]).sample(100)
    X["gap"] = 3 * X["x0"] - 2 * X["x1"]
    model = lk.stepwise(X, y, direction=direction, start=start)
    if start == "full":
        assert "Started without 'gap'" in repr(model)
        model = lk.stepwise(X.iloc[:, ::-1], y, direction=direction, start=start)
    assert model.variables == ("gap",)
    assert lk.stepwise(X, y, criterion=0, direction=direction, start=start).size == 5


def test_wide_data_needs_a_heavier_penalty():
    X, y = lk.Truth(p=80, signals=[3, 3]).sample(30)
    path = lk.stepwise_path(X, y)
    assert path[-1].size == 15
    assert lk.stepwise_path(X, y, max_size=20)[-1].size == 20
    assert lk.stepwise(X, y, criterion=np.log(30) + 2 * np.log(80)).variables == ("x0", "x1")
    for call in (lambda: lk.stepwise(X, y), path.best, lambda: path.of_lam("bic")):
        with pytest.raises(lk.NoMinimumError, match="heavier λ"):
            call()
    for options in ({"criterion": "cp"}, {"direction": "backward"}):
        with pytest.raises(ValueError, match="more rows"):
            lk.stepwise(X, y, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"direction": "up"}, "direction"), ({"start": "full"}, "start"), ({"keep": "z"}, "'z'")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lk.stepwise(*table(0, False), **options)


def test_the_lectures_table():
    X, y = lk.load_diabetes(extended=True)
    train, test = lk.lecture_split()
    printed = {
        ("aic", "backward"): (23, 0.611, 0.335),
        ("bic", "backward"): (14, 0.585, 0.358),
        ("aic", "forward"): (14, 0.587, 0.370),
        ("bic", "forward"): (5, 0.537, 0.416),
    }
    for (criterion, direction), row in printed.items():
        model = lk.stepwise(X.iloc[train], y.iloc[train], criterion=criterion, direction=direction)
        ours = model.size, model.r2, model.osr2(X.iloc[test], y.iloc[test])
        assert ours == approx(row, abs=5e-4)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_path_is_the_same_when_walked_in_short_stretches(direction, monkeypatch):
    X, y = lk.load_diabetes(extended=True)
    whole = lk.stepwise_path(X, y, direction=direction, keep=["age"])
    monkeypatch.setattr(sweep, "WORK_PER_CALL", 20_000)
    pieces = lk.stepwise_path(X, y, direction=direction, keep=["age"])
    assert pieces.table.equals(whole.table) and len(pieces) == 64
    assert [model.variables for model in pieces] == [model.variables for model in whole]


@pytest.mark.parametrize("gap", [1e-6, 1e-8, 1e-10])
def test_a_near_copy_does_not_let_a_dependent_column_in(gap):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.standard_normal((41, 8))).add_prefix("x")
        X["x1"] = X["x0"] + gap * X["x1"]
        X["group"] = rng.choice(list("abc"), 41)
        X["is_a"], X["total"] = 1.0 * (X["group"] == "a"), X["x4"] + X["x5"]
        y = X["x0"] + X["total"] + X["is_a"] + rng.standard_normal(41)
        hybrid = lk.stepwise(X, y, direction="hybrid", start="full", criterion=0.5)
        for model in [hybrid, *lk.stepwise_path(X, y, direction="backward", keep=["is_a"])]:
            assert model.sse == pytest.approx(((y - model.predict(X)) ** 2).sum(), rel=1e-3)


@seeded
@given(
    st.integers(0, 10**6),
    st.sampled_from([True, "nested"]),
    st.sampled_from(["forward", "backward"]),
    st.sampled_from([{}, {"max_size": 5}, {"keep": ["a"]}]),
)
def test_lambdas_that_descend_together_end_where_each_would_alone(seed, categories, way, options):
    X, y = table(seed, categories)
    lams = np.geomspace(40, 0.1, 15)
    together = lk.stepwise_path(X, y, direction=way, **options).models_at("lam", lams)
    for lam, model in zip(lams, together, strict=True):
        alone = lk.stepwise(X, y, direction=way, criterion=lam, **options)
        pd.testing.assert_frame_equal(model.steps, alone.steps)


def test_tuning_with_categories_leaves_out_the_lambdas_that_run_away():
    X, y = lk.Truth(p=60, signals=2, snr=4).sample(40, seed=1)
    X["kind"] = list("abcd") * 10
    lams = lk.tune(lk.stepwise_path, X, y, folds=3).table.index
    assert 1 < len(lams) < 50
    lk.stepwise(X, y, criterion=lams.min())
