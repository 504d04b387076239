"""The website builds without a warning, and holds solutions only when asked."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("myst_nb")
ROOT = Path(__file__).parents[1]


def build(folder, *options):
    command = [sys.executable, "-m", "sphinx", "-q", "-W", *options, "-c", "docs", ".", folder]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")


def test_the_public_site_has_no_solutions(tmp_path):
    run = build(tmp_path)
    assert run.returncode == 0, run.stderr
    assert len(list(tmp_path.glob("lectures/*.html"))) == 13
    assert len(list(tmp_path.glob("exercises/*.html"))) == 13
    assert "spike" in (tmp_path / "searchindex.js").read_text(encoding="utf-8")
    assert b'class="math' in (tmp_path / "lectures" / "01-criteria.html").read_bytes()
    notebooks = [*tmp_path.rglob("*.ipynb"), *tmp_path.rglob("exercises/*.html")]
    assert not [path for path in notebooks if b"Marking guide" in path.read_bytes()]


def test_a_site_with_solutions_is_never_passed_off_as_public(tmp_path):
    run = build(tmp_path, "-t", "solutions")
    assert run.returncode == 0, run.stderr
    assert b"Marking guide" in (tmp_path / "solutions" / "01-criteria.html").read_bytes()
    assert "still holds solutions" in build(tmp_path).stderr
