"""Get a fold's design from the whole table's, by subtracting the rows that it leaves out.

Means and cross-products are sums over rows. So ten folds need little more work than one fit,
where starting each from its own rows would need nine times as much.
"""

from typing import Any, Self

import numpy as np

from ..numerics.least_squares import cross_products
from ..numerics.threads import lazy
from .coding import Coding
from .design import Design
from .table import CheckedTable

LEAST_SHARE = 0.05  # of a column's spread. Subtracting more than the rest would cancel its digits.


class Rows(CheckedTable):
    """Some rows of a checked table, which are copied only if their values are asked for.

    ``whole_design`` is kept only if the table is tall enough to subtract from.
    """

    def __init__(
        self, whole: CheckedTable, whole_design: Design | None, positions: np.ndarray
    ) -> None:
        self.whole, self.whole_design, self.positions = whole, whole_design, positions
        self.names, self.levels, self.ordered = whole.names, whole.levels, whole.ordered
        self.y, self.complete = whole.y.take(positions), np.ones(len(positions), dtype=bool)

    @classmethod
    def all_of(cls, table: CheckedTable) -> Self:
        """Every row of a table. This reports its constant columns, once for all folds."""
        if isinstance(table, cls):
            return table
        design = Design(table, every_level=True)  # folds may differ in their baselines
        return cls(table, design if design.n > 1.2 * design.p else None, np.arange(design.n))

    def take(self, positions: np.ndarray) -> "Rows":
        return Rows(self.whole, self.whole_design, self.positions[positions])

    @lazy
    def values(self) -> np.ndarray:  # type: ignore[override]
        return _take(self.whole.values, self.positions)

    def columns(self, which: np.ndarray) -> np.ndarray:
        if 3 * len(which) > len(self.names):  # copying whole rows is then quicker
            return self.values[:, which]
        return self.whole.values.T[which[:, None], self.positions].T


class FoldDesign(Design):
    """What ``Design`` would make of these rows, but with ``Z`` left until a method asks for it."""

    _origin: tuple[Any, ...]  # what ``Z`` is made from

    @classmethod
    def by_subtraction(cls, rows: Rows, alphabetical: bool) -> Self | None:
        """None if subtracting would not be both quicker and accurate."""
        whole, n = rows.whole_design, len(rows.y)
        if whole is None or not whole.p + 1 < n < whole.n <= 2 * n + 1:
            return None
        left_out = np.flatnonzero(np.bincount(rows.positions, minlength=whole.n) == 0)
        if n + len(left_out) > whole.n:  # some row is there twice
            return None
        design = cls.__new__(cls)
        Coding.__init__(design, rows, alphabetical)
        columns = np.append(design._place_in(whole), whole.p)

        Z, y = _take(whole.Z, left_out), whole.y[left_out] / whole.y_scale
        shift = -np.append(np.ones(len(y)) @ Z, y.sum()) / n  # over all rows, the sums are 0
        products = whole.n * whole.correlations - cross_products(Z, y) - n * np.outer(shift, shift)
        products, shift = products[columns][:, columns], shift[columns]
        if products.diagonal().min() < LEAST_SHARE * whole.n:
            return None
        lengths = np.sqrt(products.diagonal())
        design.correlations = products / lengths / lengths[:, None]

        columns, shift, spread = columns[:-1], shift[:-1], lengths[:-1] / n**0.5
        design._origin = whole, rows.positions, columns, shift, spread
        design.x_mean = design.for_unseen = whole.x_mean[columns] + shift * whole.x_scale[columns]
        design.x_scale = spread * whole.x_scale[columns]
        design._take_response(rows)
        return design

    def _place_in(self, whole: Design) -> np.ndarray:
        """Where each predictor is in the whole design. Those constant there are left out here."""
        mine, theirs = (design.source * (whole.n + 1) + design.level for design in (self, whole))
        places = dict(zip(theirs.tolist(), range(whole.p), strict=True))
        found = np.array([places.get(key, -1) for key in mine.tolist()], dtype=int)
        self.source, self.level = self.source[found >= 0], self.level[found >= 0]
        return found[found >= 0]

    @lazy
    def Z(self) -> np.ndarray:  # type: ignore[override]
        whole, positions, columns, shift, spread = self._origin
        Z = _take(whole.Z, positions)[:, columns]
        Z -= shift
        Z /= spread
        return Z


def _take(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """matrix[rows], which is slow if the matrix is stored by columns, as a DataFrame's is."""
    return matrix.T.take(rows, axis=1).T if matrix.flags.f_contiguous else matrix[rows]
