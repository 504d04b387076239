"""Check a user's table, and turn each of its columns into numbers or categories."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias, Union

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..messages import UnsuitableError, listed, warn_about_table
from ..numerics.memory import require_memory
from . import misread

Table: TypeAlias = Union[pd.DataFrame, ArrayLike, "CheckedTable"]
Response: TypeAlias = pd.Series | ArrayLike


def as_frame(X: Table, names: Sequence[Hashable] | None = None) -> pd.DataFrame:
    """View X as a DataFrame. An array's columns are ``names``, or x0, x1, ..."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame("x0" if X.name is None else X.name)
    if not isinstance(X, np.ndarray) and (frame := _from_other_library(X)) is not None:
        return frame
    array = np.asanyarray(X)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2:
        raise ValueError(f"X must be a dense table of rows and columns, not {type(X).__name__}.")
    if names is not None and len(names) != array.shape[1]:
        raise ValueError(f"X has {array.shape[1]} columns; the model was fitted to {len(names)}.")
    return pd.DataFrame(
        array, columns=names or [f"x{j}" for j in range(array.shape[1])], copy=False
    )


def _from_other_library(X: Any) -> pd.DataFrame | None:
    """A polars or Arrow table's columns under their names, or None for anything else."""
    import narwhals as nw

    table = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if not isinstance(table, nw.DataFrame | nw.Series):
        return None
    table = table.to_frame() if isinstance(table, nw.Series) else table
    frame = pd.DataFrame({column.name: column.to_numpy() for column in table.iter_columns()})
    categories = (name for name, kind in table.schema.items() if kind in (nw.Categorical, nw.Enum))
    return frame.astype(dict.fromkeys(categories, "category"))


def tidy_label(value: Any) -> Any:
    """Spaces around text, and how its accents are stored, mean nothing. Empty text is a gap."""
    return (
        (unicodedata.normalize("NFC", value.strip()) or None) if isinstance(value, str) else value
    )


def read_column(column: pd.Series) -> tuple[np.ndarray, list | None]:
    """Numbers and None, if every value is a number. Otherwise codes, and the sorted levels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        found, rows = column.dtype.categories, column.array.codes
        codes, levels = pd.factorize(found, sort=not column.dtype.ordered)
        return np.append(codes, np.nan)[rows], levels.tolist()  # a gap's row is -1
    rows, distinct = pd.factorize(column)
    kind = pd.api.types.infer_dtype(distinct)
    if kind.startswith(("date", "time", "period")):
        value = distinct.astype(str)[:1].tolist() or [""]
        raise ValueError(f"Column {column.name!r} holds {value[0]!r}, {misread.DATE_ADVICE}")
    if kind == "complex":
        raise ValueError(f"Column {column.name!r} is complex. Use its real and imaginary parts.")
    labels = np.fromiter([*map(tidy_label, distinct.tolist()), None], dtype=object)
    numbers = pd.to_numeric(labels, errors="coerce").astype(float)
    present, is_number = pd.notna(labels), ~np.isnan(numbers)
    if is_number[present].all():
        return numbers[rows], None
    words = list(dict.fromkeys(map(str, labels[present & ~is_number])))
    misread.check_text(column.name, words, len({*labels[is_number]}), int((rows >= 0).sum()))
    levels = sorted({*map(str, labels[present])})
    code = {level: k for k, level in enumerate(levels)}
    return np.where(present, [code.get(str(label), -1) for label in labels], np.nan)[rows], levels


def read_columns(frame: pd.DataFrame) -> tuple[np.ndarray, dict[int, list]]:
    """A matrix with a number or a level's code in each cell, and the levels by column."""
    dtypes, levels = frame.dtypes.tolist(), {}
    not_numeric = {dtype for dtype in set(dtypes) if dtype.kind not in "fiub"}
    if not not_numeric:
        return frame.to_numpy(dtype=float), {}
    values, text = np.empty(frame.shape, order="F"), np.array([d in not_numeric for d in dtypes])
    values[:, ~text] = frame.loc[:, ~text].to_numpy(dtype=float)
    for j in text.nonzero()[0].tolist():
        values[:, j], found = read_column(frame.iloc[:, j])
        if found is not None:
            levels[j] = found
    return values, levels


def find_gaps(values: np.ndarray, names: Sequence[Hashable]) -> np.ndarray | None:
    """Where values are missing, or None if nowhere. Infinite values are refused."""
    if np.isfinite(values).all():
        return None
    rows, columns = np.nonzero(np.isinf(values))
    if len(rows):
        raise ValueError(
            f"Column {names[columns[0]]!r} holds {values[rows[0], columns[0]]} in row {rows[0]} "
            "(counting from 0). Correct it, or make it a gap: .replace([np.inf, -np.inf], np.nan)."
        )
    return np.isnan(values)


def read_response(X: Table, y: Response) -> pd.Series:
    """The response as floats, once it is known to line up with X."""
    if isinstance(X, CheckedTable):
        return X.y
    if np.ndim(y) == 0 or np.shape(y)[1:] not in ((), (1,)):
        raise ValueError("y must be one column of numbers, such as table['price'].")
    if isinstance(y, pd.DataFrame):
        y = y.iloc[:, 0]
    response = y
    if not isinstance(response, pd.Series):
        response = pd.Series(np.ravel(y), name=getattr(y, "name", None) or "y")
    if len(response) != np.shape(X)[0]:
        raise ValueError(
            f"X has {np.shape(X)[0]} rows but y has {len(response)}. Take both from the same rows."
        )
    if isinstance(X, pd.DataFrame | pd.Series):
        if not isinstance(y, pd.Series):
            response = response.set_axis(X.index)
        elif not X.index.equals(y.index):
            raise ValueError(
                "X and y have a different index, so their rows may not line up. Use "
                "y.loc[X.index] to match rows by label, or y.to_numpy() to match by position."
            )
    name = "y" if response.name is None else response.name
    if response.dtype.kind not in "fiub":
        numbers, levels = read_column(response.astype(object).rename(name))
        response = pd.Series(numbers, index=response.index)
        if levels is not None:
            raise ValueError(
                f"The response {name!r} is text, such as {levels[0]!r}. "
                "Linear regression needs a number: code it as one, or choose another response."
            )
    values = response.to_numpy(dtype=float, copy=True)
    return pd.Series(values, index=response.index, name=name, copy=False)


def read_groups(groups: Any, index: pd.Index, complete: np.ndarray) -> np.ndarray | None:
    """A number 0, 1, ... for the group of each complete row. ``index`` labels those rows."""
    if groups is None:
        return None
    if np.shape(groups) != complete.shape:
        raise ValueError(
            f"groups needs one label for each of the {len(complete)} rows, such as table['firm']."
        )
    labels = pd.Series(groups)[complete]
    if isinstance(groups, pd.Series) and not labels.index.equals(index):
        raise ValueError(
            "groups and the table have a different index, so their rows may not line up. Use "
            "groups.loc[X.index] to match by label, or groups.to_numpy() to match by position."
        )
    codes, distinct = pd.factorize(labels.map(tidy_label))
    if (codes < 0).any() or len(distinct) < 2:
        raise ValueError("groups must name at least two groups, and leave no row without one.")
    return codes


def require_variation(response: pd.Series) -> None:
    values = response.to_numpy()
    if len(values) < 3:
        raise UnsuitableError(f"There are {len(values)} complete rows. At least 3 are needed.")
    if np.ptp(values) <= 1e-15 * abs(values[0]):
        raise UnsuitableError(
            f"The response {response.name!r} is constant (always {values[0]:g}), so there is "
            "nothing to explain. Choose another response, or other rows."
        )


class CheckedTable:
    """The complete rows of X and y. ``complete`` marks them among the rows given."""

    def __init__(self, X: Table, y: Response) -> None:
        frame = as_frame(X)
        n, p = frame.shape
        require_memory(2.0 * n * p, f"A table of {n:,} by {p:,}")
        self.names: list[Hashable] = frame.columns.tolist()
        misread.check_header(self.names)
        self.values, self.levels = read_columns(frame)
        dtypes = frame.dtypes.tolist() if self.levels else []
        self.ordered = {j for j in self.levels if getattr(dtypes[j], "ordered", False)}
        self.y = read_response(X, y)
        self.complete = np.ones(n, dtype=bool)
        self._set_aside_gaps()
        require_variation(self.y)
        if self.y.name in self.names and np.array_equal(
            self.values[:, self.names.index(self.y.name)], self.y
        ):
            warn_about_table(f"The response {self.y.name!r} is also a column of X. Drop it from X.")

    @classmethod
    def of(cls, X: Table, y: Response) -> "CheckedTable":
        """Check a table, unless it is already a checked one's rows, as inside folds."""
        if not isinstance(X, CheckedTable):
            return cls(X, y)
        require_variation(X.y)
        return X

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.y), len(self.names)

    def columns(self, which: np.ndarray) -> np.ndarray:
        return self.values[:, which]

    def _set_aside_gaps(self) -> None:
        lost: dict[Hashable, int] = {}
        response = self.y.to_numpy()[:, None]
        for values, names in ((self.values, self.names), (response, [self.y.name])):
            gaps = find_gaps(values, names)
            if gaps is not None:
                self.complete &= ~gaps.any(axis=1)
                lost |= {name: k for name, k in zip(names, gaps.sum(axis=0), strict=True) if k}
        if not lost:
            return
        n, kept = len(self.complete), int(self.complete.sum())
        worst = sorted(lost, key=lambda name: -lost[name])
        counts = ", ".join(f"{name!r} ({lost[name]})" for name in worst[:30])
        if 2 * kept < n:
            raise ValueError(
                f"Only {kept} of {n} rows have no gaps. Drop the columns with the most gaps, or "
                f"fill them in, by a pipeline with an imputer. Gaps by column: {counts}."
            )
        warn_about_table(
            f"{n - kept} of {n} rows have gaps and were set aside. Gaps by column: {counts}."
        )
        self.values, self.y = self.values[self.complete], self.y[self.complete]

    def to_frame(self) -> pd.DataFrame:
        """The checked table, with its text columns as categories."""
        frame = pd.DataFrame(self.values, index=self.y.index, columns=self.names, copy=False)
        for j, levels in self.levels.items():
            codes = self.values[:, j].astype(int)
            frame.isetitem(j, pd.Categorical.from_codes(codes, levels, j in self.ordered))
        return frame


def split_response(table: pd.DataFrame, response: Hashable) -> tuple[pd.DataFrame, pd.Series]:
    """Separate a table from ``pandas.read_csv`` into predictors X and response y.

    Unlike ``table.pop``, this says why the response is missing when the file was misread,
    and notices a row of totals. Empty rows, and empty columns with no name, are left out.

    Examples
    --------
    >>> X, y = split_response(pd.DataFrame({"area": [50, 80], "price": [1.0, 1.7]}), "price")
    >>> list(X), y.name
    (['area'], 'price')
    """
    names = table.columns.tolist()
    if response not in names:  # a space after the separator is no reason to miss it
        response = {tidy_label(name): name for name in names}.get(tidy_label(response), response)
    if response not in names:
        if len(names) == 1 and str(response) in str(names[0]):
            misread.check_separator(names[0])
        cells = re.split(r'[,;|\t\n"]', table.head(20).to_csv(header=False))
        if str(response) in map(str.strip, cells):
            raise ValueError(
                f"{response!r} is among the first rows, not in the header: a title seems to have "
                "been read as the header. Skip the lines above with read_csv(..., skiprows=...)."
            )
        lowered = {str(name).lower(): name for name in names}
        close = difflib.get_close_matches(str(response).lower(), lowered, n=1)
        raise ValueError(
            f"No column is named {response!r}. "
            + (f"Did you mean {lowered[close[0]]!r}? " if close else "")
            + f"The columns are {listed(names)}. If those are data or look garbled, see "
            "read_csv's names, sep and encoding options."
        )
    filled = table.notna().to_numpy()
    named = ~table.columns.astype(str).str.startswith(misread.NO_NAME)
    table = table.loc[filled.any(axis=1), filled.any(axis=0) | named]
    misread.check_header(table.columns.tolist())
    misread.check_totals(table)
    return table.drop(columns=[response]), table[response]
