"""Move one column into or out of a regression without refitting it."""

import copy

import numpy as np
from scipy.linalg import blas, lapack

from .design import Design


class Sweep:
    """A regression that knows what adding or dropping each column would do to its SSE.

    It keeps one vector v per column. For a column outside the model, v is its residual on the
    columns inside. For one inside, v is its row of (X'X)⁻¹X', so that v·y is its coefficient.
    Either way, moving the column changes SSE by (v·y)² / v·v, and changes every other vector
    by a multiple of v. This is the classical sweep operator, applied to vectors instead of
    cross-products so that nearly dependent columns keep their digits.

    A search that only adds, or only drops, sets ``two_way=False`` and skips half the work.
    """

    def __init__(self, design: Design, *, full: bool, two_way: bool) -> None:
        self.data = np.ascontiguousarray(design.factor.T)  # a row per column, then y
        self.sst, self.shortest, self.two_way = design.sst, design.tolerance**2, two_way
        self.inside = np.full(design.p + 1, full)
        self.inside[-1] = False  # y stays outside, so its vector is the residual
        self.vectors = self.data.copy()
        self.sse, self.size = design.sst, 0
        if full:  # the factor is then triangular, and its inverse holds the rows wanted
            R = design.factor
            self.vectors[:-1, :-1] = lapack.dtrtri(R[:-1, :-1])[0] if design.p else 0
            self.vectors[-1, :-1] = 0
            self.sse, self.size = design.sst * R[-1, -1] ** 2, design.p

    def copy(self) -> "Sweep":
        twin = copy.copy(self)
        twin.vectors, twin.inside = self.vectors.copy(), self.inside.copy()
        return twin

    def changes(self, adding: bool) -> np.ndarray:
        """How far each column's move would change SSE / SST; 0 if it cannot be added."""
        vectors = self.vectors[:-1]
        # Outside vectors are orthogonal to the fit, so the residual can stand in for y.
        slopes = vectors.dot(self.vectors[-1] if adding else self.data[-1])
        squares = np.vecdot(vectors, vectors)
        squares[squares <= self.shortest] = np.inf
        return slopes * slopes / squares

    def joint_change(self, columns: np.ndarray, adding: bool) -> tuple[float, int]:
        """The change in SSE when these columns move together, and how many of them count."""
        _, lengths, directions = np.linalg.svd(self.vectors[columns], full_matrices=False)
        directions = directions[lengths**2 > self.shortest]
        slopes = directions @ (self.vectors[-1] if adding else self.data[-1])
        return self.sst * float(slopes @ slopes), len(directions)

    def move(self, j: int) -> None:
        """Drop column j if it is inside. Otherwise add it, unless it depends on those inside."""
        vectors, dropping = self.vectors, self.inside[j]
        v = vectors[j]
        overlap = vectors.dot(v)
        square = overlap.item(j)
        if square <= self.shortest:
            return
        if dropping and self.two_way:
            overlap = np.where(self.inside, overlap, -(self.data @ v))
        elif dropping:
            overlap[-1] = -self.data[-1].dot(v)
        elif self.two_way:
            overlap = np.where(self.inside, vectors @ self.data[j], overlap)
        v = v / square
        blas.dger(-1.0, v, overlap, a=vectors.T, overwrite_a=True)  # vectors -= outer(overlap, v)
        vectors[j] = v if self.two_way else 0
        self.inside[j] = not dropping
        self.size += -1 if dropping else 1
        self.sse = self.sst * blas.dnrm2(vectors[-1]) ** 2
