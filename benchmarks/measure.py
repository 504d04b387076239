"""Time one call, in Python or in R, and record its answer and peak memory."""

import shutil
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil

PATIENCE = 1.0  # seconds: a quick call is repeated for this long, and its median time is kept


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any


def in_python(call: Callable[[], Any]) -> Measurement:
    """Memory is the most that the call holds at once, traced in a run that is not timed."""
    call()  # so that loading compiled code counts as neither time nor memory
    tracemalloc.start()
    answer = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measurement(median_seconds(call), peak / 1e6, answer)


def median_seconds(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while sum(times) < PATIENCE:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@cache
def r_has(package: str) -> bool:
    command = ["Rscript", "-e", f"library({package})"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def in_r(job: str, X: pd.DataFrame, y: pd.Series, *options: Any) -> Measurement:
    """Run a job of peers.R, which times itself. Memory is the whole R process's, sampled."""
    with tempfile.TemporaryDirectory() as folder:
        data, result = Path(folder, "data"), Path(folder, "result")
        np.column_stack([X, y]).T.tofile(data)
        script = Path(__file__).with_name("peers.R")
        arguments = [script, job, data, result, len(y), PATIENCE, *options]
        process = psutil.Popen(["Rscript", *map(str, arguments)], stdout=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error):  # it may end between the two calls
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError(f"The R job {job!r} failed.")
        seconds, *answer = np.fromfile(result)
    return Measurement(seconds, peak / 1e6, answer)


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:,.{1 if seconds < 100 else 0}f} s"
    )


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1}f}×"


def row(*cells: Any) -> None:
    """Print a row of a Markdown table, at once, since the next may take minutes."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
