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
import pandas as pd
from matplotlib.figure import Figure
from nbclient import NotebookClient

import lecturekit as lk

from .measure import duration, header, in_python, row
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


def large() -> None:
    header("Large problems", "Problem", "Time", "Peak memory")
    X, y = lk.load_diabetes(extended=True)
    start = time.perf_counter()
    proved = all(model.proved for model in lk.best_subset_path(X, y, time_limit=None))
    row(
        f"Best subset of every size, 64 diabetes columns (proved: {proved})",
        duration(time.perf_counter() - start),
        "",
    )
    seconds, megabytes, _ = in_python(partial(lk.compare, *lk.load_crime()))
    row("compare, crime", duration(seconds), f"{megabytes:,.0f} MB")
    for p in (30_000, 300_000):
        X, y = lk.Truth(p=p, signals=[3, 2, 1.5], correlation=0.6).sample(300)
        seconds, megabytes, _ = in_python(partial(lk.emvs_path, X, y))
        ratio = 1 + megabytes / (8 * X.size / 1e6)
        row(f"emvs_path, 300 × {p:,}", duration(seconds), f"{ratio:.2f} × X, counting X")


def waits() -> None:
    header("A student's waits", "Wait", "Time", "Longest cell")

    def fresh_python(code: str, **environment: str) -> str:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
        return duration(time.perf_counter() - start)

    row("Start Python and import lecturekit", fresh_python("import lecturekit"), "")
    for call in ("stepwise_path", "best_subset"):
        search = f"import lecturekit as lk; lk.{call}(*lk.Truth(p=30).sample(99))"
        with tempfile.TemporaryDirectory() as cache:
            for state in ("compiling it", "once compiled"):
                seconds = fresh_python(search, NUMBA_CACHE_DIR=cache)
                row(f"The same and one {call}, {state}", seconds, "")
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
        row(f"Lecture {lecture.stem}", whole, duration(longest.total_seconds()))


GROUPS = {"calls": calls, "large": large, "waits": waits}
