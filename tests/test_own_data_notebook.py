"""Lecture 13 works on another table when only its path and response are changed."""

import re
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient

import lecturekit as lk

LECTURE = Path(__file__).parents[1] / "lectures" / "13-your-own-data.ipynb"


def test_a_wide_table_with_categories_and_gaps_gets_its_report(tmp_path):
    X, y = lk.Truth(p=60, signals=[3, 3]).sample(40)
    X = X.rename(columns={"x0": r"coût $\x{$"}).assign(kind=["a", "b"] * 19 + ["rare", None])
    X.loc[0, "x5"] = np.nan
    X.assign(price=y).to_csv(tmp_path / "mine.csv", index=False)

    notebook = nbformat.read(LECTURE, as_version=4)
    (settings,) = [cell for cell in notebook.cells if "settings" in cell.metadata.get("tags", ())]
    settings.source += "\nPATH, RESPONSE = 'mine.csv', 'price'"
    last = next(k for k, cell in enumerate(notebook.cells) if "report = " in cell.source)
    del notebook.cells[last + 1 :]
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    report = " ".join(notebook.cells[-1].outputs[0].text.split())
    assert "price from 61 candidate columns, using 38 complete rows out of 40" in report
    assert re.search(r"at least nine folds are: coût .*x1", report)
