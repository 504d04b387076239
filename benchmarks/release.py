"""Time an earlier release, given its Python: in the races, and on slow jobs that have no peer."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .grading import ROOT, grading
from .measure import duration, header, row, times

LONGEST = 600  # seconds, after which a job is stopped

# The same text runs under both Pythons. A small search first loads the compiled code.
PROGRAM = """
import json, time, lecturekit as lk
{warm_up}(*lk.Truth(p=35).sample(99))
X, y = {data}
start = time.perf_counter()
answer = {call}
print(json.dumps([time.perf_counter() - start, answer]))
"""
# The earlier release imports its own lecturekit first, and then finds this tree's races.
RACE = """
import itertools, sys, lecturekit
sys.path.insert(0, {root!r})
from benchmarks import measure, races
race = next(itertools.islice(races.GROUPS[{group!r}][1](), {number}, None))
race.ours()
print(measure.median_seconds(race.ours))
"""
DIABETES = "lk.load_diabetes(extended=True)"
OPTIMUM = "lk.best_subset(X, y, criterion={0!r}, time_limit=None).score({0!r})"
SEARCHES = {
    "Crime, all 99 columns, BIC optimum": ("lk.load_crime()", OPTIMUM.format("bic")),
    "Diabetes, all 64, AIC optimum": (DIABETES, OPTIMUM.format("aic")),
    "Diabetes, all 64, every size": (
        DIABETES,
        "lk.best_subset_path(X, y, time_limit=None).sses.tolist()",
    ),
}
COMPARISONS = {
    "1,000 × 2,000, ρ 0.5, 10 signals, SNR 2": (
        "lk.Truth(p=2000, signals=10, correlation=0.5, snr=2).sample(1000, seed=(1000, 2000))",
        "lk.compare(X, y) and None",  # releases run different methods, so no answer is compared
    )
}


def run(python: str, program: str) -> Any:
    """Run it in an empty folder, so that each Python imports its own lecturekit."""
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-W", "ignore", "-c", program]
        return json.loads(subprocess.check_output(command, cwd=folder, timeout=LONGEST))


def time_race(earlier: str, group: str, number: int) -> float:
    """The seconds that an earlier release takes over our side of a race."""
    return run(earlier, RACE.format(root=str(ROOT), group=group, number=number))


def race(title: str, warm_up: str, jobs: dict[str, tuple[str, str]], earlier: str | None) -> bool:
    """Print one table, and say whether all its answers agreed."""
    header(
        title, "Problem", "Ours", *(["Earlier release", "Ratio", "Same answer"] if earlier else [])
    )
    agreed = True
    for name, (data, call) in jobs.items():
        program = PROGRAM.format(warm_up=warm_up, data=data, call=call)
        seconds, answer = run(sys.executable, program)
        cells = [name, duration(seconds)]
        if earlier:
            try:
                before, their_answer = run(earlier, program)
            except subprocess.TimeoutExpired:
                row(*cells, f"stopped after {duration(LONGEST)}", "", "not compared")
                continue
            same = answer is None or np.allclose(answer, their_answer, rtol=1e-9, atol=0)
            verdict = "not compared" if answer is None else "yes" if same else "NO"
            cells += [duration(before), times(before / seconds), verdict]
            agreed &= same
        row(*cells)
    return agreed


def race_grading(earlier: str | None) -> bool:
    if not earlier:
        return grading()
    package = run(earlier, "import json, lecturekit; print(json.dumps(lecturekit.__file__))")
    return grading((Path(earlier), Path(package).parents[1]))


GROUPS: dict[str, Callable[[str | None], bool]] = {
    "proofs": partial(race, "The largest exact searches", "lk.best_subset", SEARCHES),
    "compare": partial(race, "compare on a wide table", "lk.compare", COMPARISONS),
    "grading": race_grading,
}
