"""X'X, XX' and X'y, through which the data enter the posterior, each computed when first needed."""

from copy import copy

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from ...inputs.design import Design
from ...numerics.memory import require_memory
from ...numerics.threads import lazy


class CrossProducts:
    """The preprocessed X and y, and their products."""

    def __init__(self, design: Design, preprocess: str) -> None:
        self.design, self.n, self.p = design, design.n, design.p
        self.tall = self.p <= self.n
        # X = Z · x_spread + x_mean, and one unit of y is y_unit of the user's.
        self.x_spread, self.x_mean, self.y_unit = design.x_scale, np.zeros(self.p), 1.0
        if preprocess == "standardize":
            self.X, self.x_spread = design.Z, np.ones(self.p)
            self.y_unit = design.y_scale
        elif preprocess == "center":
            self.X = design.Z * design.x_scale
        elif preprocess == "none":
            self.X, self.x_mean = design.Z * design.x_scale, design.x_mean
            self.X += self.x_mean
        else:
            raise ValueError(
                f'preprocess must be "standardize", "center" or "none", not {preprocess!r}.'
            )
        self.y = design.y / self.y_unit
        self.xy, self.yy = self.y @ self.X, float(self.y @ self.y)
        self._original: CrossProducts | None = None  # a copy leaves large products to that
        self._rows: dict[int, np.ndarray] = {}
        self._weights, self._sum = np.zeros(self.p), np.zeros(())

    @lazy
    def gram(self) -> np.ndarray:
        """X'X, which is too large to ask for when p ≫ n."""
        if self._original is not None:
            return self._original.gram
        require_memory(3.0 * self.p**2, f"X'X for {self.p:,} columns")
        return self.X.T @ self.X

    @lazy
    def outer(self) -> np.ndarray:
        """XX', which is too large to ask for when n ≫ p."""
        if self._original is not None:
            return self._original.outer
        require_memory(3.0 * self.n**2, f"XX' for {self.n:,} rows")
        return self.X @ self.X.T

    @lazy
    def squares(self) -> np.ndarray:
        """The diagonal of X'X."""
        return np.diag(self.gram) if self.tall else np.einsum("ij,ij->j", self.X, self.X)

    @lazy
    def twins(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns, the one most correlated with each, and that correlation.

        All pairs of a large table would take too long, so the columns nearest to y come first.
        """
        length = np.sqrt(self.squares)
        most = self.p if self.tall else max(10**9 // self.X.size, 20)
        first = np.argsort(-abs(self.xy) / length)[:most]
        second, rho = np.zeros_like(first), np.zeros(len(first))
        for batch in np.array_split(np.arange(len(first)), 1 + len(first) * self.p // 10**6):
            some, rows = first[batch], np.arange(len(batch))
            products = (self.gram[some] if self.tall else self.X[:, some].T @ self.X) / length
            products[rows, some] = 0
            second[batch] = abs(products).argmax(axis=1)
            rho[batch] = products[rows, second[batch]] / length[some]
        return first, second, rho

    def forgetful(self) -> "CrossProducts":
        """A copy without the latest rows and sums, so that threads need not share them."""
        new = copy(self)
        new._original, new._rows = self, {}
        new._weights, new._sum = np.zeros(self.p), np.zeros(())
        return new

    def less_spike(self, v0: float) -> "CrossProducts":
        """Data on which a point spike and a slab of v1 − v0 give the same posterior for γ.

        K = K₀ + (v1 − v0) X_γX_γ' with K₀ = I + v0 XX', so multiply X and y by K₀^(−½).
        """
        new = self.forgetful()
        new._original = None
        for stale in ("squares", "gram", "outer"):
            vars(new).pop(stale, None)
        if self.tall:  # Only cross-products are needed, and X'K₀⁻¹ = (I + v0 X'X)⁻¹X'.
            factor = cholesky(v0 * self.gram, 1.0)
            new.gram, new.xy = solve(factor, self.gram), solve(factor, self.xy)
            new.yy = self.yy - v0 * self.xy @ new.xy
        else:
            factor = cholesky(v0 * self.outer, 1.0)
            new.X, new.y = (solve_triangular(factor, v, lower=True) for v in (self.X, self.y))
            new.xy, new.yy = new.y @ new.X, new.y @ new.y
        return new

    def cross(self, columns: np.ndarray) -> np.ndarray:
        """Some rows of X'X. Each costs a pass over wide data, so the latest are remembered."""
        if self.tall:
            return self.gram[columns]
        if len(self._rows) * self.p > 2e6:
            self._rows = {j: self._rows[j] for j in columns if j in self._rows}
        if new := [j for j in columns if j not in self._rows]:
            self._rows.update(zip(new, self.X[:, new].T @ self.X, strict=True))
        return np.array([self._rows[j] for j in columns]).reshape(len(columns), self.p)

    def block(self, columns: np.ndarray) -> np.ndarray:
        """X'X for a few columns."""
        if self.tall:
            return self.gram.take(columns, axis=0).take(columns, axis=1)
        chosen = self.X[:, columns]
        return chosen.T @ chosen

    def weighted_outer(self, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σ w_j x_j x_j' over some columns, taken in batches so that X is never copied whole."""
        total = np.zeros((self.n, self.n))
        batch = max(self.n, 2000)
        for first in range(0, len(columns), batch):
            part = self.X[:, columns[first : first + batch]]
            part *= np.sqrt(weights[first : first + batch])
            total += part @ part.T
        return total

    def drifting_outer(self, weights: np.ndarray, slack: np.ndarray) -> tuple[np.ndarray, ...]:
        """Σ w_j x_j x_j' over all columns, and the w that it used: within `slack` of those asked.

        Late in a run of EM few weights move, so the last sum is mended when that is less work.
        """
        stale = abs(weights - self._weights) > slack
        if stale.sum() >= np.count_nonzero(weights):
            self._weights, self._sum, stale = np.zeros(self.p), np.zeros(()), weights > 0
        change = np.where(stale, weights - self._weights, 0)
        for sign in (1, -1):
            if len(columns := np.flatnonzero(sign * change > 0)):
                self._sum = self._sum + sign * self.weighted_outer(columns, abs(change[columns]))
        self._weights = self._weights + change
        return self._sum, self._weights


def cholesky(matrix: np.ndarray, ridge: float | np.ndarray) -> np.ndarray:
    """In its lower triangle, the L with LL' = matrix + diag(ridge)."""
    # EM factorises thousands of small matrices, on which SciPy's checks outlast the arithmetic.
    matrix = matrix.copy()
    matrix.ravel()[:: len(matrix) + 1] += ridge
    factor, failed = lapack.dpotrf(matrix.T, lower=1, clean=0, overwrite_a=1)
    if failed:
        raise ValueError(
            "At this scale the columns cannot be told apart within rounding error. "
            'Use preprocess="standardize", or a smaller v1.'
        )
    return factor


def solve(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve LL'x = right, given the Cholesky factor L."""
    if right.ndim == 1 and len(right) > 100:  # for one long vector, this is three times as quick
        return blas.dtrsv(factor, blas.dtrsv(factor, right, lower=1), lower=1, trans=1)
    return lapack.dpotrs(factor, right, lower=1)[0] if right.size else right
