"""A check accepts any form of the right answer, and says in one line why another is wrong."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecturekit.checks import Feedback, NotAttempted, check, expect, needs, require


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=12), st.data())
def test_the_container_never_matters_and_every_element_does(want, data):
    wrong = list(want)
    wrong[data.draw(st.integers(0, len(want) - 1))] += 1000
    for container in (list, tuple, iter, np.array, pd.Series, pd.DataFrame):
        expect(container(want), want)
        for bad in (wrong, want + [0.0]):
            with pytest.raises(Feedback):
                expect(container(bad), want)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (1 / 3, 0.333333),
        (np.array([[2.0]]), 2),
        (1e-14, 0),
        (np.True_, True),
        (float("nan"), float("nan")),
        (np.inf, np.inf),
        (" BIC", "bic"),
        (pd.Index(["s5", "bmi"]), {"bmi", "s5"}),
        ("bmi", {"bmi"}),
        ((["b", "a"], np.eye(2)), [{"a", "b"}, [[1, 0], [0, 1]]]),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}),
        (pd.Series({"b": 2, "a": 1}), pd.Series({"a": 1, "b": 2})),
        (pd.DataFrame({"a": [1, 2]}), {"a": [1, 2]}),
        (np.array([1, 2]), pd.Series({"a": 1, "b": 2})),
    ],
)
def test_right_answers_pass(got, want):
    expect(got, want)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (0.334, 0.333333),
        (float("nan"), 1),
        ("1", 1),
        (1, [1, 1]),
        ([1, 1], 1),
        ([], [1]),
        (["a", "a"], {"a"}),
        ({"a", "b"}, ["a", "b"]),
        ("ab", ["a", "b"]),
        ({"a": 1}, {"a": 1, "b": 2}),
        (pd.Series({"b": 1, "a": 2}), pd.Series({"a": 1, "b": 2})),
        (pd.Series({"a": 1, "c": 2}), pd.Series({"a": 1, "b": 2})),
        (len, 1),
    ],
)
def test_wrong_answers_fail(got, want):
    with pytest.raises(Feedback, match="Not yet"):
        expect(got, want)


def test_a_tolerance_is_absolute():
    expect(100.4, 100, tol=0.5)
    with pytest.raises(Feedback):
        expect(100.6, 100, tol=0.5)


@pytest.mark.parametrize(
    ("got", "hint", "message"),
    [
        (np.float64(9), None, "Not yet: f(3) is 9. Squared."),
        (7, None, "Not yet: f(3) is 7. It should be 6."),
        (7, "Add.", "Not yet: f(3) is 7. Add."),
        (None, None, "Not yet: f(3) is None. Is a `return` missing?"),
        (
            np.zeros(99),
            "",
            "Not yet: f(3) is [0, 0, 0, 0, 0, 0, 0, 0, ... 99 in all]. It should be 6.",
        ),
    ],
)
def test_jupyter_shows_one_line(got, hint, message, capsys):
    with pytest.raises(Feedback) as caught, check():
        expect(got, 6, what="f(3)", mistakes=[(9, "Squared.")], hint=hint)
    assert caught.value._render_traceback_() == [message]
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("block", [check, needs])
def test_stubs_are_not_attempted(block):
    def stub():
        raise NotImplementedError

    with pytest.raises(NotAttempted), block(1, ...):
        pass
    with pytest.raises(NotAttempted, match="stub still raises"), block(stub):
        stub()


def test_a_crash_names_the_line_in_the_notebook(tmp_path):
    cell = tmp_path / "cell.py"
    cell.write_text("def f():\n    return np.linalg.inv([[0]])\n", encoding="utf-8")
    notebook = {"__name__": "__main__", "np": np}
    exec(compile(cell.read_bytes(), cell, "exec"), notebook)
    with pytest.raises(Feedback, match=r"LinAlgError at `return np.linalg.inv"), check():
        notebook["f"]()


def test_require_stops_a_check():
    with pytest.raises(Feedback, match="Not yet: too short."), check():
        require(False, "too short.")
