"""Check an answer in a problem set, and say what went wrong with it.

A check is a ``with check(answer):`` block of calls to `expect` and `require`. The inputs, the right
results and the usual mistakes are all in the notebook, so it works wherever the notebook is moved.
"""

import math
import textwrap
import traceback
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd


class Feedback(AssertionError):
    """A check that did not pass. It is an error so that a grader awards no points."""

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows these lines in place of the traceback.
        return textwrap.wrap(str(self), width=88)


class NotAttempted(Feedback):
    """An answer that is still the stub it was handed out as."""


@contextmanager
def needs(*answers: object) -> Iterator[None]:
    """Run a block that uses earlier answers, or say in one line that they are still stubs.

    A stub is the value ``...``, or a function that raises ``NotImplementedError``.

    Examples
    --------
    >>> with needs(0.5):
    ...     print("drawn")
    drawn
    """
    if any(answer is ... for answer in answers):
        raise NotAttempted("Not attempted yet: replace the ... with your answer, and run it.")
    try:
        yield
    except NotImplementedError as error:
        # A library's own NotImplementedError carries a reason; a stub's does not.
        if error.args:
            raise
        left = traceback.extract_tb(error.__traceback__)[-1].name
        raise NotAttempted(f"Not attempted yet: {left} still raises NotImplementedError.") from None


@contextmanager
def check(*answers: object) -> Iterator[None]:
    """Run a block of `expect` and `require` calls on `answers`, and give a one-line verdict.

    Examples
    --------
    >>> with check(abs):
    ...     expect(abs(-2), 2, what="abs(-2)")
    Passed.
    """
    try:
        with needs(*answers):
            yield
    except Feedback:
        raise
    except Exception as error:
        # The last line reached in the notebook itself, not in a library that it called.
        frames = traceback.walk_tb(error.__traceback__)
        own = [step for step in frames if step[0].f_globals.get("__name__") == "__main__"]
        line = traceback.StackSummary.extract(iter(own))[-1].line if own else None
        where = f" at `{line}`" if line else ""
        raise Feedback(f"Not yet: {type(error).__name__}{where}: {error}") from error
    print("Passed.")


def require(condition: object, message: str) -> None:
    """Stop the check with `message` unless `condition` holds.

    Examples
    --------
    >>> require(0 <= 0.4 <= 1, "a probability lies between 0 and 1.")
    """
    if not condition:
        raise Feedback(f"Not yet: {message}")


def expect(
    got: Any,
    want: Any,
    *,
    what: str = "your answer",
    mistakes: Iterable[tuple[Any, str]] = (),
    hint: str | None = None,
    tol: float | None = None,
) -> None:
    """Stop the check unless `got` agrees with `want`, naming the mistake if it is a known one.

    Parameters
    ----------
    got, want
        The student's result and the right one. A list, tuple, array or Series stands for any of the
        others. If `want` is a set, order is free; if it is a dict or Series, labels are matched.
    what
        The message's name for `got`, such as the call that produced it.
    mistakes
        Pairs of a wrong result and the sentence that explains it.
    hint
        Said of any other wrong result. Without it, the message shows `want`.
    tol
        Numbers agree if ``|got - want| <= tol``. By default, if they differ by under 0.01%.

    Examples
    --------
    >>> expect(2.0, 4.60517, what="log(100)", mistakes=[(2, "That is the base-10 logarithm.")])
    Traceback (most recent call last):
    lecturekit.checks.Feedback: Not yet: log(100) is 2. That is the base-10 logarithm.
    """
    got = list(got) if isinstance(got, Iterator) else got
    if _agrees(got, want, tol):
        return
    require(got is not None, f"{what} is None. Is a `return` missing?")
    known = (message for wrong, message in mistakes if _agrees(got, wrong, tol))
    advice = next(known, hint or f"It should be {_show(want)}.")
    raise Feedback(f"Not yet: {what} is {_show(got)}. {advice}")


def _agrees(got: Any, want: Any, tol: float | None) -> bool:
    """Compare by content, letting `want` say what kind of thing is being compared."""
    labelled = (Mapping, pd.Series, pd.DataFrame)
    try:
        if isinstance(want, labelled) and isinstance(got, labelled):
            if set(got.keys()) == set(want.keys()):
                return all(_agrees(got[key], value, tol) for key, value in want.items())
            # Default labels 0, 1, 2, ... say nothing, so only then does position decide.
            if not any(isinstance(x.keys(), pd.RangeIndex) for x in (got, want)):
                return False
        if isinstance(want, Mapping):
            return False
        if isinstance(want, Set):
            items = [got] if isinstance(got, str) else list(got)
            return len(items) == len(want) and set(items) == want
        if isinstance(want, str):
            return isinstance(got, str) and got.strip().casefold() == want.casefold()
        if want is None or got is None:
            return got is want
        if np.iterable(want):
            got, want = (x.to_numpy() if isinstance(x, pd.DataFrame) else x for x in (got, want))
            ordered = not isinstance(got, str | Set | Mapping)
            return ordered and all(_agrees(g, w, tol) for g, w in zip(got, want, strict=True))
        number = np.asarray(got).item()
        if math.isnan(want):
            return math.isnan(number)
        return math.isclose(number, want, rel_tol=1e-4 if tol is None else 0, abs_tol=tol or 1e-9)
    except (TypeError, ValueError):  # The wrong kind of thing, or the wrong length.
        return False


def _show(value: Any) -> str:
    """Write a value on one short line, the same way under every NumPy and pandas."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} rows with columns {_show(value.columns)}"
    if isinstance(value, Mapping):
        items, ends = [f"{_show(key)}: {_show(item)}" for key, item in value.items()], "{}"
    elif isinstance(value, Set):
        items, ends = sorted(map(_show, value)), "{}"
    elif isinstance(value, list | tuple):
        items, ends = [_show(item) for item in value[:9]], "[]"
    else:
        return f"{value:.6g}" if isinstance(value, float) else " ".join(repr(value).split())[:80]
    more = [f"... {len(value)} in all"] if len(items) > 8 else []
    return ends[0] + ", ".join(items[:8] + more) + ends[1]
