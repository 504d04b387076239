"""Memory limits, thread limits, and the direction of imports."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import lecturekit as lk
from lecturekit.numerics import memory
from lecturekit.numerics.threads import tame_threads


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/hub/ann", "hub/memory.max"), ("4:memory:/hub", "memory/hub/memory.limit_in_bytes")],
)
def test_a_cgroups_limit_bounds_jobs_and_workers(line, file, tmp_path, monkeypatch):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_bytes(b"1000\n")
    (tmp_path / "memory.max").write_bytes(b"max\n")
    (tmp_path / "cgroup").write_bytes(line.encode())
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "cgroup")
    assert memory.workers(1e6) == 1
    with pytest.raises(lk.UnsuitableError, match="0.2 GB"):
        lk.Truth(p=5000).sample(5000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_ulimit_gives_a_refusal_and_not_a_memory_error():
    code = (
        "import resource, psutil, lecturekit as lk\n"
        "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**8, -1))\n"
        "lk.Truth(p=5000).sample(10_000)"
    )
    assert (
        b"UnsuitableError"
        in subprocess.run([sys.executable, "-c", code], capture_output=True).stderr
    )


def test_small_jobs_get_one_thread_and_the_setting_is_restored():
    def threads(X):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        before = threads(None)
        assert tame_threads(threads)(np.zeros((9, 9))) == {1}
        assert max(tame_threads(threads)(np.broadcast_to(0.0, (10**4, 10**4)))) == max(before)
        assert threads(None) == before


def test_folds_in_threads_leave_the_setting_as_it_was(monkeypatch):
    monkeypatch.setattr("lecturekit.numerics.threads.workers", lambda _: 4)
    X, y = lk.Truth(p=40).sample(10_000)
    with threadpool_limits(2):
        before = threadpool_info()
        lk.cross_validate(lk.ols, X, y, folds=40)
        assert threadpool_info() == before


LAYERS = ["messages", "plots", "numerics", "inputs", "results", "methods", "evaluation"]


def test_no_import_points_back_up():
    root = Path(lk.__file__).parent
    for path in root.rglob("*.py"):
        *package, _ = parts = path.relative_to(root.parent).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level and parts[1] in LAYERS:
                module = resolve_name("." * node.level + (node.module or ""), ".".join(package))
                target = f"{module}.{node.names[0].name}".split(".")[1]
                assert LAYERS.index(target) <= LAYERS.index(parts[1]), path
