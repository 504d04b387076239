"""Standardise a table's predictors into the numeric design that every method searches."""

import copy
from typing import Any

import numpy as np
import pandas as pd

from ..messages import UnsuitableError, listed, warn_about_table
from ..numerics import least_squares
from ..numerics.memory import require_memory
from ..numerics.threads import lazy
from .coding import Coding, indicate
from .table import CheckedTable, Response, Table, find_gaps, read_response

EPSILON = float(np.finfo(float).eps)


class Design(Coding):
    """Standardised predictors and a centred response, with the way back to the user's table.

    Attributes
    ----------
    Z, x_mean, x_scale
        A private n by p matrix with mean 0 and standard deviation 1 in each column, and
        what was subtracted and divided by.
    response, y, y_mean, sst
        The response as given, the same centred, its mean, and its total sum of squares.
    tolerance
        A column of length 1 that lies closer than this to the span of others depends on them.
    """

    _distinct = False  # whether ``factor`` has shown that no column comes near depending on others

    def __init__(
        self, table: CheckedTable, *, alphabetical: bool = False, every_level: bool = False
    ) -> None:
        super().__init__(table, alphabetical, every_level)
        n, p = table.shape[0], len(self.source)
        require_memory(2.0 * n * p, f"A design of {p:,} columns")
        values = indicate(table.values[:, self.source], self.level) if self.levels else table.values
        if constant := self._standardise(values, table):
            warn_about_table(
                f"Constant columns explain nothing, and were left out: {listed(constant)}."
            )
        self.for_unseen = self.x_mean

    def _standardise(self, values: np.ndarray, table: CheckedTable) -> tuple:
        """Take these rows as the design's, and return the inputs left out for being constant."""
        self.Z, self.x_mean, self.x_scale = _centre(values)
        self.varies = varies = self.x_scale > 2 * EPSILON * np.abs(self.x_mean)
        constant = () if varies.all() else self.variables(np.flatnonzero(~varies))
        if constant:
            for name in ("Z", "x_mean", "x_scale", "source", "level"):
                setattr(self, name, getattr(self, name)[..., varies])
        self.Z /= self.x_scale
        self._take_response(table)
        return constant

    def _take_response(self, table: CheckedTable) -> None:
        self.n, self.p = len(table.y), len(self.source)
        y, (self.y_mean,), (self.y_scale,) = _centre(table.y.to_numpy()[:, None])
        self.response, self.complete, self.y = table.y, table.complete, y[:, 0]
        self.sst = float(self.y @ self.y)
        self.binary = bool(((self.y == self.y.min()) | (self.y == self.y.max())).all())
        # Values far from zero arrive with fewer digits of their variation.
        offset = (abs(self.x_mean) / self.x_scale).max(initial=abs(self.y_mean) / self.y_scale)
        self.tolerance = min(max(10 * EPSILON * float(offset), 1e-11), 1e-6)

    def on_rows(self, X: Table, y: Response, columns: np.ndarray) -> "Design":
        """A design of just these predictors on other rows."""
        response, fill = read_response(X, y), self.for_unseen[columns]
        values = self.predictors(X, columns, fill)
        _, first = np.unique(self.source[columns], return_index=True)  # one shows an input's gaps
        inputs = pd.DataFrame(values[:, first], response.index, list(self.variables(columns)))
        table = CheckedTable(inputs, response)
        other = self.without_rows()
        for cached in ("names", "independent", "noise_share", "_distinct"):
            vars(other).pop(cached, None)
        other.source, other.level = self.source[columns], self.level[columns]
        other._standardise(values[table.complete], table)
        other.for_unseen = fill[other.varies]
        return other

    def encode(self, X: Table, columns: np.ndarray) -> np.ndarray:
        """These columns of Z for new rows, with NaN where a value is missing."""
        values = self.predictors(X, columns, self.for_unseen[columns])
        Z = values - self.x_mean[columns]
        Z /= self.x_scale[columns]
        return Z

    def to_score(self, X: Table, y: Response, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These columns of Z, and y less the training mean, for new rows that have no gaps."""
        response, Z = read_response(X, y), self.encode(X, columns)
        with_gaps = list(self.variables(columns[np.isnan(Z).any(axis=0)]))
        if find_gaps(response.to_numpy()[:, None], [response.name]) is not None:
            with_gaps.append(response.name)
        if with_gaps:
            raise ValueError(
                f"The new rows have gaps in {listed(with_gaps)}. Drop those rows first, with "
                ".dropna() on the whole table, so that every model is scored on the same rows."
            )
        if not len(response):
            raise ValueError("There are no rows to score.")
        return Z, response.to_numpy() - self.y_mean

    def r2(self, sse: Any) -> Any:
        return 1 - sse / self.sst

    @property
    def wide(self) -> bool:
        """Whether p >= n - 1, so that the full model leaves no residual to judge it by."""
        return self.p >= self.n - 1

    @property
    def perfect_sse(self) -> float:
        """An SSE this small is round-off: the fit is perfect."""
        return self.sst * self.tolerance**2

    @lazy
    def correlations(self) -> np.ndarray:
        """The correlation matrix of [Z y]."""
        return least_squares.cross_products(self.Z, self.y / self.y_scale) / self.n

    @lazy
    def factor(self) -> np.ndarray:
        """[Z y] with columns of length 1, squeezed into at most p + 1 rows.

        Its columns have the same lengths and angles as the data's, so every regression gives
        the same answer on it, at a cost that no longer depends on n. Its SSEs are shares of SST.
        """
        require_memory(3.0 * min(self.n, self.p) * self.p, f"A search over {self.p:,} columns")
        if self.wide:
            return self.block(np.arange(self.p))
        R = least_squares.triangle_from_correlations(self.correlations)
        self._distinct = R is not None
        del self.correlations  # the factor holds as much
        return least_squares.triangle_from_rows(self.Z, self.y) if R is None else R

    def block(self, columns: np.ndarray) -> np.ndarray:
        """These columns of ``factor`` and its last, without copying all of a wide design."""
        if not len(self.y):
            raise ValueError("A fold's model does not keep its rows. Fit the method to all rows.")
        if self.wide:
            rows = self.Z.T[np.append(columns, 0)]  # the extra row makes room for y
            rows /= self.n**0.5
            rows[-1] = self.y / self.sst**0.5
            return rows.T
        return self.factor[:, np.append(columns, self.p)]

    def independent_among(self, columns: np.ndarray) -> np.ndarray:
        """Those of these columns that do not depend on earlier ones."""
        block = self.block(columns)[:, :-1]
        if self._distinct:
            return columns
        return columns[least_squares.independent_columns(block, self.tolerance)]

    @lazy
    def independent(self) -> np.ndarray:
        """The same among all columns. Their number is the rank."""
        return self.independent_among(np.arange(self.p))

    @lazy
    def noise_share(self) -> float:
        """The full model's estimate of σ², as a share of SST."""
        full = self.independent
        left = (
            self.factor[-1, -1] ** 2
            if len(full) == self.p
            else least_squares.fit(self.block(full))[1]
        )
        return max(left, self.tolerance**2) / (self.n - len(full) - 1)

    def without_rows(self) -> "Design":
        """A small copy that can still encode new rows, and lets the old ones be freed."""
        light = copy.copy(self)
        light.Z, light.y, light.complete = np.empty((0, self.p)), np.empty(0), np.empty(0, bool)
        light.response = pd.Series(name=self.response.name, dtype=float)
        for large in ("factor", "correlations", "_origin"):
            vars(light).pop(large, None)
        return light

    def refuse_dependent(self, columns: np.ndarray) -> None:
        """Raise ``UnsuitableError``, naming the columns, if some are combinations of others."""
        independent = self.independent_among(columns)
        if len(independent) == len(columns):
            return
        extra = np.flatnonzero(~np.isin(columns, independent))
        weights = np.abs(least_squares.fit(self.block(columns)[:, : extra[0] + 1])[0])
        others = [self.names[j] for j in columns[: extra[0]][weights > 1e-6 * weights.max()]]
        culprits = listed(self.variables(columns[extra]), most=40)
        raise UnsuitableError(
            f"{self.names[columns[extra[0]]]!r} is an exact linear combination of "
            f"{listed(others)}, so their coefficients cannot be told apart. Drop these columns, "
            f"and none is left that depends on others: {culprits}."
        )


def _centre(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A centred copy, with each column's mean and standard deviation."""
    # Subtracting a row first removes a large offset exactly, where a rounded mean would not.
    centred = values - values[0]
    shift = np.einsum("ij->j", centred) / len(values)
    centred -= shift
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    extreme = (lengths < 1e-140) | (lengths > 1e140)  # their squares underflow or overflow
    if extreme.any():
        lengths[extreme] = np.hypot.reduce(centred[:, extreme], axis=0)
    return centred, values[0] + shift, lengths / len(values) ** 0.5
