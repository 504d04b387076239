"""Seeded problems on which lecturekit and a peer must give the same answer, and are timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LinearRegression, lars_path
from sklearn.model_selection import cross_val_predict

import lecturekit as lk

from .measure import Measurement, in_python, in_r

Data = tuple[pd.DataFrame, pd.Series]


@dataclass
class Race:
    problem: str
    ours: Callable[[], Any]
    peer: str  # "R package", or a Python library
    theirs: Callable[[], Measurement]
    rtol: float = 1e-6
    share: float = 1.0  # of the work that the peer does; its time is scaled up to the whole


def simulated(n: int, p: int, rho: float = 0.5, signals: int = 10, snr: float = 1) -> Data:
    return lk.Truth(p=p, signals=signals, correlation=rho, snr=snr).sample(n, seed=(n, p))


def first(columns: int, data: Data) -> Data:
    return data[0].iloc[:, :columns], data[1]


def every_size(X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    return lk.best_subset_path(X, y, time_limit=None).sses[1:]


def exact() -> Iterator[Race]:
    diabetes, crime = lk.load_diabetes(extended=True), lk.load_crime()
    problems = {
        "Diabetes, first 50 columns": first(50, diabetes),
        "Crime, first 60 columns": first(60, crime),
        "500 × 60, ρ 0.35, 10 signals, SNR 1": simulated(500, 60, 0.35),
        "300 × 55, ρ 0.9, 10 signals, SNR 1": simulated(300, 55, 0.9),
        "70 × 50, ρ 0.5, 5 signals, SNR 2": simulated(70, 50, 0.5, 5, 2),
        "200 × 60, pure noise": simulated(200, 60, 0, 0),
        "1,000 × 58, ρ 0.7, 20 signals, SNR 0.3": simulated(1000, 58, 0.7, 20, 0.3),
        "Crime, last 50 columns": (crime[0].iloc[:, -50:], crime[1]),
        "120 × 48, ρ 0.6, 24 signals, SNR 4": simulated(120, 48, 0.6, 24, 4),
        "3,000 × 52, ρ 0.95, 8 signals, SNR 0.5": simulated(3000, 52, 0.95, 8, 0.5),
    }
    for name, data in problems.items():
        yield Race(name, partial(every_size, *data), "R lmSubsets", partial(in_r, "subsets", *data))

    def ours(data: Data, criterion: str) -> list[float]:
        return [lk.best_subset(*data, criterion=criterion.lower(), time_limit=None).sse]

    for name, data, criterion in (
        ("Diabetes, all 64", diabetes, "BIC"),
        ("Crime, last 62 columns", (crime[0].iloc[:, -62:], crime[1]), "BIC"),
        ("250 × 56, ρ 0.6, 12 signals, SNR 1", simulated(250, 56, 0.6, 12), "AIC"),
    ):
        theirs = partial(in_r, "select", *data, criterion)
        yield Race(
            f"{name}, {criterion} optimum", partial(ours, data, criterion), "R lmSubsets", theirs
        )


def drawn_at_random() -> Iterator[Race]:
    """Problems that nobody chose, so that the search cannot have been tuned to them."""
    rng = np.random.default_rng(20270104)
    real = {"Crime": lk.load_crime(), "Diabetes": lk.load_diabetes(extended=True)}
    for name in [*real, *["simulated"] * 4] * 3:
        p = int(rng.integers(46, 55))
        if name in real:
            X, y = real[name]
            name, data = f"{name}, {p} random columns", (X.sample(p, axis=1, random_state=rng), y)
        else:
            n, signals = rng.choice([80, 200, 600, 2000]), rng.choice([3, 8, 15, 25])
            rho, snr = rng.choice([0, 0.3, 0.6, 0.9]), rng.choice([0.3, 1, 3])
            name = f"{n:,} × {p}, ρ {rho:g}, {signals} signals, SNR {snr:g}"
            data = simulated(int(n), p, rho, int(signals), snr)
        yield Race(name, partial(every_size, *data), "R lmSubsets", partial(in_r, "subsets", *data))


def small_exact() -> Iterator[Race]:
    for p in (10, 20, 30, 40):
        data = first(p, lk.load_diabetes(extended=True))
        name, ours = f"Diabetes, first {p} columns", partial(every_size, *data)
        yield Race(name, ours, "R lmSubsets", partial(in_r, "subsets", *data))
        yield Race(name, ours, "R leaps", partial(in_r, "leaps", *data, "exhaustive"))


def stepwise() -> Iterator[Race]:
    X, y = lk.load_diabetes(extended=True)
    train, _ = lk.lecture_split()
    data = X.iloc[train], y.iloc[train]

    def ours(criterion: str, direction: str) -> list[float]:
        return [lk.stepwise(*data, criterion=criterion, direction=direction).sse]

    for direction, in_r_terms in (("forward",) * 2, ("backward",) * 2, ("hybrid", "both")):
        for criterion in ("aic", "bic"):
            yield Race(
                f"309 × 64, {direction}, {criterion.upper()}",
                partial(ours, criterion, direction),
                "R stats",
                partial(in_r, "step", *data, criterion, in_r_terms),
            )


def stepwise_paths() -> Iterator[Race]:
    def ours(data: Data, direction: str) -> np.ndarray:
        return np.sort(lk.stepwise_path(*data, direction=direction).sses)[-2::-1]

    problems = {"442 × 64": lk.load_diabetes(extended=True), "5,000 × 500": simulated(5000, 500)}
    for name, data in problems.items():
        for way in ("forward", "backward"):
            theirs = partial(in_r, "leaps", *data, way)
            yield Race(f"{name}, {way}", partial(ours, data, way), "R leaps", theirs)


def table() -> Iterator[Race]:
    X, y = lk.load_diabetes(extended=True)
    splits, sampled = [lk.split(len(y), seed=seed) for seed in range(1000)], 10

    def ours() -> list[float]:
        scores = []
        for train, test in splits:
            training, held_out = (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])
            paths = [lk.stepwise_path(*training, direction=way) for way in ("backward", "forward")]
            models = [
                lk.ols(*training),
                *(path.of_lam(c) for path in paths for c in ("aic", "bic")),
            ]
            scores += [model.osr2(*held_out) for model in models]
        return scores[: 5 * sampled]

    rows = [",".join(map(str, train + 1)) for train, _ in splits[:sampled]]
    name = f"1,000 splits (R's time scaled up from {sampled})"
    yield Race(name, ours, "R stats", partial(in_r, "table", X, y, *rows), share=sampled / 1000)


def emvs() -> Iterator[Race]:
    def ours(data: Data, v0: np.ndarray) -> np.ndarray:
        return lk.emvs_path(*data, v0=v0, v1=1000, preprocess="none", start=1.0, tol=1e-5).sizes

    problems = {
        "The report's path": (lk.load_crime(), np.arange(1, 13) / 100),
        "300 × 10,000, 20 values of v0": (
            lk.Truth(p=10_000, signals=[3, 2, 1.5], correlation=0.6).sample(300),
            np.geomspace(1e-3, 1, 20),
        ),
    }
    for name, (data, v0) in problems.items():
        yield Race(name, partial(ours, data, v0), "R EMVS", partial(in_r, "emvs", *data, *v0))


def lasso() -> Iterator[Race]:
    def penalties(data: Data) -> np.ndarray:
        return lk.lasso_path(*data).penalties[:200]

    def sses(data: Data) -> np.ndarray:
        return lk.lasso_path(*data).sses

    def bare(Z: np.ndarray, y: np.ndarray, gram: str | None) -> np.ndarray:
        return lars_path(Z, y, Gram=gram, method="lasso", max_iter=5000)[0][:200]

    problems = {"5,000 × 500": simulated(5000, 500), "300 × 10,000": simulated(300, 10_000)}
    for name, (X, y) in problems.items():
        Z, centred = ((X - X.mean()) / X.std(ddof=0)).to_numpy(), (y - y.mean()).to_numpy()
        for gram in (None, "auto") if len(X) > X.shape[1] else (None,):
            peer = "scikit-learn lars_path" + (", Gram" if gram else "")
            theirs = partial(in_python, partial(bare, Z, centred, gram))
            yield Race(name, partial(penalties, (X, y)), peer, theirs)
    crime = lk.load_crime()
    yield Race("Crime", partial(sses, crime), "R lars", partial(in_r, "lars", *crime))


def validation() -> Iterator[Race]:
    X, y = lk.load_crime()
    folds = lk.k_folds(len(y))

    def their_ols() -> list[float]:
        return [((y - cross_val_predict(LinearRegression(), X, y, cv=folds)) ** 2).mean()]

    def our_ols() -> list[float]:
        return [lk.cross_validate(lk.ols, X, y, folds=folds).mse]

    yield Race("Crime, least squares", our_ols, "scikit-learn", partial(in_python, their_ols))
    Z, grid = (X - X.mean()) / X.std(ddof=0), lk.lasso_path(X, y).grid("penalty")

    def their_lasso() -> list[float]:
        search = LassoCV(alphas=grid, cv=folds, max_iter=100_000).fit(Z, y)
        return [search.mse_path_.mean(axis=1).min()]

    def our_lasso() -> list[float]:
        return [lk.tune(lk.lasso_path, X, y, folds=folds).table["mse"].min()]

    # LassoCV stops short of the optimum, and does not standardise again in each fold.
    theirs = partial(in_python, their_lasso)
    yield Race("Crime, tuning the Lasso", our_lasso, "scikit-learn LassoCV", theirs, rtol=2e-3)


GROUPS = {
    "exact": ("Exact best subset", exact),
    "random": ("Exact best subset, problems drawn at random", drawn_at_random),
    "small": ("Exact best subset, small problems", small_exact),
    "stepwise": ("Stepwise by a criterion, against R's step", stepwise),
    "paths": ("Whole stepwise paths", stepwise_paths),
    "table": ("The lecture's table, against R's step", table),
    "emvs": ("EMVS", emvs),
    "lasso": ("Lasso path", lasso),
    "validation": ("Ten-fold cross-validation", validation),
}
