"""The exact search against brute force, and its threads, time limit and interruption."""

import _thread
import copy
import signal
import threading
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from pytest import approx
from scipy.linalg import hadamard

import lecturekit as lk
from lecturekit import best_subset, best_subset_path
from lecturekit.inputs.prepare import prepare
from lecturekit.methods.subset import branch_and_bound, compiled_loop, nodes, stack
from lecturekit.numerics import lanes

CRITERIA = ["adjr2", "cp", "aic", "bic", 0, 7.5]
KINDS = ["plain", "correlated", "dependent", "nearly", "powers", "wide", "ties", "sharp"]


def problem(kind, seed, p=9):
    rng = np.random.default_rng(seed)
    n = p - 1 if kind == "wide" else 64
    X, noise = rng.standard_normal((n, p)), rng.standard_normal(n)
    if kind == "correlated":
        X = 0.2 * X + rng.standard_normal((n, 2)) @ rng.standard_normal((2, p))
    if kind in ("dependent", "nearly"):
        blur = 1e-7 * (kind == "nearly")
        X[:, 0] = X[:, 1] + blur * (X[:, 0] + noise)  # the small difference predicts y
        X[:, 2] = X[:, 3] - 2 * X[:, 4] + X[:, 5] + blur * X[:, 2]
    if kind == "powers":
        X[:, :7] = rng.uniform(1, 3, (n, 1)) ** np.arange(1, 8)
    beta = rng.standard_normal(p) * (rng.random(p) < 0.5)
    if kind == "ties":
        X, noise, beta = hadamard(n)[:, 1 : p + 1], hadamard(n)[:, -1], rng.integers(0, 3, p)
    return X[:, rng.permutation(p)], X @ beta + noise * (1e-7 if kind == "sharp" else 1)


def brute_force(X, y, top, keep=()):
    """For each size, the lowest SSE and the first columns that reach it."""
    Z = X - X.mean(axis=0)
    data = np.column_stack([Z / np.linalg.norm(Z, axis=0), y - y.mean()])
    best = {} if keep else {0: (data[:, -1] @ data[:, -1], ())}
    for m in range(max(len(keep), 1), top + 1):
        subsets = [s for s in combinations(range(X.shape[1]), m) if set(keep) <= set(s)]
        R = np.linalg.qr(data.T[[[*s, -1] for s in subsets]].mT, mode="r")
        independent = np.linalg.svd(R[:, :m, :m], compute_uv=False)[:, -1] > 1e-12
        sses = np.where(independent, R[:, m, m] ** 2, np.inf)
        if independent.any():
            best[m] = sses.min(), subsets[(sses <= sses.min() * (1 + 1e-11)).argmax()]
    return best


def check_path(kind, seed, p=9, keep=()):
    X, y = problem(kind, seed, p)
    expected = brute_force(X, y, len(y) // 2 if kind == "wide" else p, keep)
    path = best_subset_path(X, y, keep=[f"x{j}" for j in keep])
    assert path.sizes.tolist() == list(expected)
    for model, (sse, columns) in zip(path, expected.values(), strict=True):
        assert model.proved
        assert model.sse == approx(sse, rel=1e-6, abs=0)
        if kind not in ("nearly", "powers", "sharp"):  # there, round-off may swap near ties
            assert tuple(model.columns) == columns


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 10**6), keep=st.sampled_from([(), (4,)]))
def test_every_size_agrees_with_brute_force(kind, seed, keep):
    check_path(kind, seed, keep=keep)


@pytest.mark.parametrize("kind", KINDS)
def test_a_deeper_tree_agrees_with_brute_force(kind):
    check_path(kind, seed=1, p=14)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "wide"])
def test_a_criterion_finds_the_best_model_on_the_path(kind):
    for seed, p in [(0, 9), (1, 14), (2, 18)]:
        X, y = problem(kind, seed, p)
        path = best_subset_path(X, y)
        for criterion in CRITERIA:
            model = best_subset(X, y, criterion=criterion)
            assert model.proved
            assert model.score(criterion) == approx(path.best(criterion).score(criterion))


@pytest.mark.parametrize("kind", KINDS)
def test_many_columns_and_small_sizes_agree_with_brute_force(kind):
    X, y = problem(kind, seed=3, p=32)
    expected = [sse for sse, _ in brute_force(X, y, 3).values()]
    for top in (0, 1, 3):
        assert best_subset_path(X, y, max_size=top).sses == approx(expected[: top + 1], rel=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_and_short_turns_change_nothing(kind, monkeypatch):
    X, y = problem(kind, seed=4, p=14)
    whole = best_subset_path(X, y, threads=1)
    monkeypatch.setattr(branch_and_bound, "WORK_PER_SECOND", 1)  # one node a turn
    monkeypatch.setattr(branch_and_bound, "workers", lambda _: 4)
    monkeypatch.setattr(branch_and_bound, "FIRST_TURNS", (0,))
    for threads in (1, 4):
        shared = best_subset_path(X, y, threads=threads)
        assert [model.variables for model in shared] == [model.variables for model in whole]
        assert shared.sses.tolist() == whole.sses.tolist()


@pytest.mark.parametrize("kind", ["correlated", "dependent", "nearly", "powers", "wide"])
def test_the_bounds_rule_out_nothing_that_a_search_without_them_finds(kind, monkeypatch):
    X, y = problem(kind, seed=12, p=20)
    bounded, set_up = best_subset_path(X, y), nodes.Node.__init__

    def without_bounds(node, *arguments):
        set_up(node, *arguments)
        node.H = np.zeros((1, 1))

    monkeypatch.setattr(nodes.Node, "__init__", without_bounds)
    assert bounded.sses == approx(best_subset_path(X, y).sses, rel=1e-6)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "wide"])
def test_no_guess_makes_the_bound_rule_out_a_size_that_can_be_reached(kind):
    improve, bound = njit(compiled_loop.improve_guess), njit(compiled_loop.largest_size)
    rng = np.random.default_rng(13)
    for seed in range(3):
        X, y = problem(kind, seed)
        design, best = prepare(X, y), brute_force(X, y, top=9)
        records = nodes.Records.none_yet(design.factor, design.tolerance, top=9)
        node = nodes.Node(nodes.Branch(1, 9, [], list(range(9))), records)
        for m, (sse, _) in list(best.items())[1:]:
            limit = np.full(10, max(sse / design.sst, design.tolerance**2) * (1 + 1e-6))
            guess, work = np.zeros((2, 4, 16))
            guess[compiled_loop.REST] = node.H[0]
            for cap in 10 ** rng.uniform(-6, 0, 8):
                improve(node.H, 9, cap, guess, work)
                assert bound(node.H, 0, 9, m, limit, node.slack, guess, work) == m


@pytest.mark.parametrize("rows", [10, 12, 14])
def test_slightly_wide_data_agree_with_brute_force(rows):
    for seed in range(2):
        X, y = (part[:rows] for part in problem("correlated", seed, p=15))
        expected = [columns for _, columns in brute_force(X, y, rows // 2).values()]
        assert [tuple(model.columns) for model in best_subset_path(X, y)] == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_halves_of_a_paused_stack_share_out_its_branches(seed):
    design = prepare(*problem("correlated", seed, p=30))
    records = nodes.Records.none_yet(design.factor, design.tolerance, top=30)
    paused = stack.Stack(nodes.Node(nodes.Branch(1, 30, [], list(range(30))), records))
    paused.explore(records, budget=2e4)
    whole = copy.copy(paused).give_up(paused.depth)
    first, second = (half.give_up(half.depth) for half in paused.halves())
    assert first and second and sorted(first + second) == sorted(whole)


def test_lanes_do_what_numpy_does():
    @njit
    def combine(M):
        first, second = lanes.load(M, 0, 8), lanes.load(M, 1, 0)
        lanes.store(M, 2, 8, max(first * second - 0.5, lanes.copies(0.0)) + 2.0 * first)

    M = np.random.default_rng(0).standard_normal((3, 16))
    expected = M.copy()
    expected[2, 8:] = np.maximum(M[0, 8:] * M[1, :8] - 0.5, 0) + 2 * M[0, 8:]
    combine(M)
    assert approx(expected) == M


@pytest.mark.parametrize("keep", [[], ["x3"], ["again x3"]])
def test_copies_of_columns_change_neither_the_models_nor_the_work(keep):
    X, y = lk.Truth(p=24, signals=5).sample(90)
    both = X.join((1 - 3 * X).add_prefix("again "))
    found = best_subset_path(both, y, keep=keep, time_limit=None)
    plain = best_subset_path(X, y, keep=["x3"] * len(keep))
    assert found.sses == approx(plain.sses)
    assert all({*model.variables} <= {*X, *keep} for model in found)
    assert branch_and_bound._copies(prepare(both, y)) == list(range(24, 48))


def test_a_short_stack_changes_nothing(monkeypatch):
    monkeypatch.setattr(stack, "STACK_NUMBERS", 1)
    check_path("correlated", seed=2, p=12)


def test_a_large_search_is_the_same_on_any_threads_and_in_any_column_order():
    X, y = lk.load_diabetes(extended=True)
    X = X.iloc[:, :42]
    one, many = best_subset_path(X, y, threads=1), best_subset_path(X.iloc[:, ::-1], y, threads=3)
    assert [set(model.variables) for model in one] == [set(model.variables) for model in many]
    assert (one.sses <= lk.stepwise_path(X, y).sses * (1 + 1e-9)).all()


def test_the_bic_model_of_the_extended_diabetes_data():
    model = best_subset(*lk.load_diabetes(extended=True))
    assert model.proved
    assert set(model.variables) == {"sex", "bmi", "map", "hdl", "ltg", "age:sex", "bmi:map"}


def test_the_bic_model_of_all_99_crime_columns():
    model = best_subset(*lk.load_crime(), time_limit=None)  # as the first release proved it
    assert (model.size, model.proved) == (16, True)
    assert model.score("bic") == approx(-7902.434, abs=1e-3)


@pytest.mark.parametrize("p", [8, 40])
def test_a_perfect_fit_ends_the_search(p):
    X, _ = problem("plain", seed=5, p=p)
    y = X[:, 1] - X[:, 4] + 2 * X[:, 6]
    assert best_subset_path(X, y)[-1].variables == ("x1", "x4", "x6")
    for criterion in CRITERIA:
        assert best_subset(X, y, criterion=criterion).variables == ("x1", "x4", "x6")


@pytest.mark.parametrize("p", [6, 32])
def test_a_total_never_joins_both_its_parts_even_if_one_is_tiny(p):
    X, y = problem("plain", seed=6, p=p)
    X[:, 1] = 1e7 * X[:, 0] + X[:, 2]
    assert best_subset_path(X, y)[-1].size == p - 1


def test_a_kept_category_stays_whole():
    X, y = problem("plain", seed=7)
    X = pd.DataFrame(X).assign(group=list("abcd") * 16)
    assert best_subset_path(X, y, keep="group")[0].size == 3
    assert "group" in best_subset(X, y, keep=["group"]).variables


def test_wide_data_need_a_size_limit_or_a_heavy_penalty():
    rng = np.random.default_rng(8)
    X = rng.standard_normal((30, 60))
    y = 3 * X[:, 1] - 2 * X[:, 4] + rng.standard_normal(30)
    assert best_subset(X, y, criterion=12, max_size=4).variables == ("x1", "x4")
    with pytest.raises(lk.NoMinimumError, match="Lasso"):
        best_subset(X, y, time_limit=None)
    with pytest.raises(ValueError, match="Cp"):
        best_subset(X, y, criterion="cp")


@pytest.mark.parametrize("method", [best_subset, lk.near_best])
@pytest.mark.parametrize(("n", "p"), [(22, 20), (102, 100)])
def test_a_runaway_on_a_nearly_square_table_is_refused_without_the_proof(method, n, p):
    X, y = lk.Truth(p=p, signals=3, snr=2).sample(n, seed=1)
    with pytest.raises(lk.NoMinimumError):
        method(X, y, time_limit=None)
    method(X, y, max_size=3)


def test_an_explicit_max_size_allows_a_large_model():
    X, y = lk.Truth(p=20, signals=3, snr=2).sample(22, seed=1)
    assert best_subset(X, y, max_size=20).size > 11


def test_one_column_of_very_many_needs_no_large_matrix():
    X, y = lk.Truth(p=30_000, signals=1, snr=5).sample(20)
    strength = abs(X.to_numpy().T @ (y - y.mean())) / X.std().to_numpy()
    found = lk.near_best(X, y, max_size=1, within=25)
    assert found.proved and len(found) > 1
    assert [model.columns[0] for model in found[:2]] == np.argsort(-strength)[:2].tolist()


def test_matrices_that_would_overrun_the_time_limit_are_not_computed(monkeypatch):
    X, y = lk.Truth(p=5000, signals=2, snr=9).sample(60)
    monkeypatch.delattr(branch_and_bound, "Node")
    with pytest.warns(UserWarning, match="could prove"):
        model = best_subset(X, y, max_size=2, time_limit=0.01)
    assert model.variables == lk.stepwise(X, y, max_size=2).variables and not model.proved


@pytest.fixture
def endless():
    rng = np.random.default_rng(9)
    return rng.standard_normal((300, 150)), rng.standard_normal(300)


def test_a_criterion_cut_short_says_so_and_beats_forward_selection(endless):
    with pytest.warns(UserWarning, match="could prove") as caught:
        model = best_subset(*endless, criterion="aic", time_limit=0.2)
    assert not model.proved
    assert model.notes[0] in repr(model) and model.notes[0] in str(caught[0].message)
    assert model.score("aic") <= lk.stepwise(*endless, criterion="aic").score("aic") + 1e-6
    assert model.sse == approx(model.refit().sse)


def test_a_path_cut_short_is_proved_size_by_size(endless):
    with pytest.warns(UserWarning, match="could prove"):
        path = best_subset_path(*endless, time_limit=0)
    assert path.sizes.tolist() == list(range(151))
    assert path[2].proved and not path[40].proved
    assert path[2].variables == best_subset_path(*endless, max_size=2)[2].variables
    assert path.table["proved"].tolist() == [model.proved for model in path]
    assert "could prove" in repr(path)


@pytest.fixture
def listening_for_ctrl_c():
    """A shell starts its background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_the_search_and_its_threads(endless, monkeypatch, listening_for_ctrl_c):
    take_turn, first = branch_and_bound.take_turn, threading.Lock()

    def interrupted(*arguments):
        if first.acquire(blocking=False):
            _thread.interrupt_main()
        return take_turn(*arguments)

    monkeypatch.setattr(branch_and_bound, "take_turn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        best_subset_path(*endless)
    for thread in threading.enumerate():
        if thread.name.startswith("exact"):
            thread.join(30)
            assert not thread.is_alive()


def test_a_search_too_large_for_memory_is_refused():
    rng = np.random.default_rng(10)
    X, y = rng.standard_normal((8, 300_000)), rng.standard_normal(8)
    with pytest.raises(ValueError, match="GB"):
        best_subset_path(X, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads"),
        ({"time_limit": -1}, "time_limit"),
        ({"criterion": "r2"}, "criterion"),
        ({"keep": ["x0", "x1"], "max_size": 1}, "max_size"),
        ({"keep": ["x0", "x9"]}, "combination"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    X, y = problem("plain", seed=11)
    with pytest.raises(ValueError, match=message):
        best_subset(np.column_stack([X, X[:, 0]]), y, **options)
