"""Timings that have no peer: the public calls at several sizes, and a student's waits."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from nbclient import NotebookClient
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import lecturekit as lk

from .measure import duration, header, in_python, median_seconds, row
from .races import simulated


def drawn(result: Any) -> None:
    result.plot(Figure().subplots()).figure.savefig(io.BytesIO())


def public_calls(X: pd.DataFrame, y: pd.Series) -> dict[str, Callable[[], Any]]:
    model, path, whole = lk.stepwise(X, y), lk.lasso_path(X, y), X.assign(y=y)
    mixed = X.assign(
        kind=pd.Series(["a", "b", "c", "d"]).sample(len(y), replace=True, random_state=0).to_numpy()
    )
    return {
        "split_response": lambda: lk.split_response(whole, "y"),
        "ols": lambda: lk.ols(X, y).coef,
        "ols with a text column": lambda: lk.ols(mixed, y).coef,
        "ols and summary": lambda: lk.ols(X, y).summary(),
        "stepwise, hybrid": lambda: lk.stepwise(X, y, direction="hybrid").coef,
        "stepwise_path and table": lambda: lk.stepwise_path(X, y).table,
        "best_subset": lambda: lk.best_subset(X, y).coef,
        "lasso_path and table": lambda: lk.lasso_path(X, y).table,
        "emvs_path": lambda: lk.emvs_path(X, y).best().coef,
        "ssvs": lambda: lk.ssvs(X, y).inclusion,
        "predict": lambda: model.predict(X),
        "osr2": lambda: model.osr2(X, y),
        "summary on new rows": lambda: model.summary(X, -y),
        "Path.plot": lambda: drawn(path),
        "cross_validate, stepwise": lambda: lk.cross_validate(lk.stepwise, X, y),
        "tune, Lasso": lambda: lk.tune(lk.lasso_path, X, y),
        "SelectionRegressor": lambda: lk.SelectionRegressor().fit(X, y).predict(X),
    }


def calls() -> None:
    sizes = [(300, 20), (100_000, 50), (1_000_000, 50)]
    header("Public calls at three sizes", "Call", *(f"{n:,} × {p}" for n, p in sizes))
    columns = [public_calls(*simulated(n, p)) for n, p in sizes]
    for name in columns[0]:
        results = [in_python(column[name]) for column in columns]
        row(name, *(f"{duration(seconds)}, {mb:,.1f} MB" for seconds, mb, _ in results))


def analysis(X: pd.DataFrame, y: pd.Series) -> dict[str, Callable[[], Any]]:
    """The calls that take an analysis from a table to intervals."""
    select = partial(lk.stepwise, criterion=np.log(len(y)) + 2 * np.log(X.shape[1]))
    cv, numeric = lk.cross_validate(select, X, y), X.select_dtypes("number").columns
    fill = make_column_transformer(
        (SimpleImputer(), numeric), remainder="passthrough", verbose_feature_names_out=False
    )
    pipeline = make_pipeline(fill.set_output(transform="pandas"), lk.SelectionRegressor(select))
    return {
        "stepwise": lambda: select(X, y).coef,
        "near_best, at most 2 predictors": lambda: lk.near_best(X, y, max_size=2).inclusion,
        "ridge_path and table": lambda: lk.ridge_path(X, y).table,
        "emvs_path": lambda: lk.emvs_path(X, y).best(),
        "tune, stepwise by λ": lambda: lk.tune(lk.stepwise_path, X, y),
        "tune, ridge": lambda: lk.tune(lk.ridge_path, X, y),
        "tune, Lasso": lambda: lk.tune(lk.lasso_path, X, y),
        "tune, relaxed Lasso": lambda: lk.tune(lk.lasso_path, X, y, refit="relaxed"),
        "cross_validate, stepwise": lambda: lk.cross_validate(select, X, y),
        "cross_validate, your own function": lambda: lk.cross_validate(
            lambda X, y: select(X, y), X, y
        ),
        "cross_validate, a pipeline": lambda: lk.cross_validate(pipeline, X, y),
        "cv.interval, 1,000 rows": partial(
            cv.interval, X.sample(1000, replace=True, random_state=0)
        ),
        "stability, stepwise": lambda: lk.stability(select, X, y),
    }


def shapes() -> None:
    X, y = simulated(3000, 40)
    labels = {
        name: pd.qcut(X[name], 10, labels=list("abcdefghij")).astype(str) for name in X.columns[10:]
    }
    tables = {
        "100,000 × 50": simulated(100_000, 50),
        "600 × 550": simulated(600, 550),
        "200 × 5,000": simulated(200, 5000),
        "3,000 × 40, of which 30 have 10 levels": (X.assign(**labels), y),
    }
    header("An analysis on tall, square, wide and category-heavy tables", "Call", *tables)
    columns = [analysis(*table) for table in tables.values()]
    for name, call in analysis(*simulated(100, 12)).items():
        call()  # so that loading code is not timed
        row(name, *(duration(median_seconds(column[name])) for column in columns))


def large() -> None:
    header("Large problems", "Problem", "Time", "Peak memory")
    jobs: dict[str, Callable[[], Any]] = {
        "near_best, 64 diabetes columns, within 6": partial(
            lk.near_best, *lk.load_diabetes(extended=True)
        ),
        "near_best, 99 crime columns, within 6": partial(lk.near_best, *lk.load_crime()),
        "compare, crime": partial(lk.compare, *lk.load_crime()),
    }
    for name, call in jobs.items():
        seconds, megabytes, _ = in_python(call)
        row(name, duration(seconds), f"{megabytes:,.0f} MB")
    wide = simulated(300, 10_000, snr=2)
    row("ssvs, 300 × 10,000", duration(median_seconds(partial(lk.ssvs, *wide))), "")
    for p in (30_000, 300_000):
        X, y = lk.Truth(p=p, signals=[3, 2, 1.5], correlation=0.6).sample(300)
        seconds, megabytes, _ = in_python(partial(lk.emvs_path, X, y))
        ratio = 1 + megabytes / (8 * X.size / 1e6)
        row(f"emvs_path, 300 × {p:,}", duration(seconds), f"{ratio:.2f} × X, counting X")


def waits() -> None:
    header("A student's waits", "Wait", "Time")

    def fresh_python(code: str, **environment: str) -> str:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
        return duration(time.perf_counter() - start)

    row("Start Python and import lecturekit", fresh_python("import lecturekit"))
    # On more than 30 columns, the exact search also needs its starting search.
    for call, p in (
        ("stepwise_path", 10),
        ("emvs_path", 10),
        ("best_subset", 10),
        ("best_subset", 35),
    ):
        search = f"import lecturekit as lk; lk.{call}(*lk.Truth(p={p}).sample(99))"
        with tempfile.TemporaryDirectory() as cache:
            for state in ("compiling it", "once compiled"):
                seconds = fresh_python(search, NUMBA_CACHE_DIR=cache)
                row(f"The same and {call} on {p} columns, {state}", seconds)


def lectures() -> None:
    header("Running the lectures", "Lecture", "Time", "Longest cell")
    for lecture in sorted((Path(__file__).parents[1] / "lectures").glob("*.ipynb")):
        notebook, start = nbformat.read(lecture, as_version=4), time.perf_counter()
        NotebookClient(notebook, skip_cells_with_tag="slider").execute()  # widgets can hang it
        whole = duration(time.perf_counter() - start)
        stamps = [
            cell.metadata["execution"] for cell in notebook.cells if "execution" in cell.metadata
        ]
        longest = max(
            pd.Timestamp(stamp["iopub.status.idle"]) - pd.Timestamp(stamp["iopub.status.busy"])
            for stamp in stamps
        )
        row(lecture.stem, whole, duration(longest.total_seconds()))


GROUPS = {"calls": calls, "shapes": shapes, "large": large, "waits": waits, "lectures": lectures}
