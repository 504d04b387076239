"""lecturekit, installed into a clean environment, runs a lecture far from the checkout."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.network
ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV", "uv")  # `uv run` sets it
USE = """
import sys, lecturekit as lk
assert lk.__file__.startswith(sys.prefix), lk.__file__
X, y = lk.load_crime()
print(X.shape, len(lk.lecture_split()[0]), lk.best_subset(X.iloc[:, :20], y).proved)
"""


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def clean_python(folder):
    run(UV, "venv", "--seed", "env", cwd=folder)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"


def test_the_wheel_runs_a_lone_lecture_from_a_read_only_install(tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    python, (wheel,) = clean_python(tmp_path), tmp_path.glob("*.whl")
    run(UV, "pip", "install", "--python", python, wheel, "nbval", cwd=tmp_path)
    (package,) = (tmp_path / "env").resolve().rglob("site-packages/lecturekit")
    # Permissions do not stop root, but a file where the cache folder would go stops anyone.
    (package / "__pycache__").touch()
    package.chmod(stat.S_IREAD | stat.S_IEXEC)
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    plain["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    try:
        assert run(python, "-c", USE, cwd=tmp_path, **plain) == "(1994, 99) 309 True"
        shutil.copy(ROOT / "lectures" / "04-out-of-sample.ipynb", tmp_path / "lone.ipynb")
        run(
            python,
            "-m",
            "pytest",
            "--nbval",
            "--nbval-current-env",
            "lone.ipynb",
            cwd=tmp_path,
            **plain,
        )
    finally:
        package.chmod(stat.S_IRWXU)


def test_pip_installs_from_a_git_address(tmp_path):
    python = clean_python(tmp_path)
    run(python, "-m", "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    assert run(python, "-c", USE, cwd=tmp_path) == "(1994, 99) 309 True"
