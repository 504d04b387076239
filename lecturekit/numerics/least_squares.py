"""The linear algebra of least squares: one factorisation and one fit."""

import numpy as np
from scipy.linalg import lapack, solve_triangular


def triangle(columns: np.ndarray) -> np.ndarray:
    """The R of a QR factorisation: these columns, rotated until they are upper triangular."""
    if not (columns[-1:, :1].any() or np.tril(columns, -1).any()):  # as a factor's first columns
        return columns[: columns.shape[1]]
    return np.asarray(np.linalg.qr(columns, mode="r"))


def cross_products(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """[Z y]'[Z y], without copying Z to put y beside it."""
    p = Z.shape[1]
    products = np.empty((p + 1, p + 1))
    products[:p, :p], products[p, p] = Z.T @ Z, y @ y
    products[p, :p] = products[:p, p] = y @ Z
    return products


def triangle_from_correlations(correlations: np.ndarray) -> np.ndarray | None:
    """Upper triangular R such that R'R is this matrix, unless R would be inaccurate.

    Cross-products are quick, but their errors grow as 1 / (smallest eigenvalue). They will do when
    that costs at most half of the sixteen digits, and the last column is not nearly fitted.
    """
    R, failed = lapack.dpotrf(correlations.T)
    return R if not failed and lapack.dpocon(R, 1.0)[0] > 1e-8 and R[-1, -1] ** 2 > 1e-5 else None


def triangle_from_rows(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same R for the standardised Z and centred y, slowly and to full accuracy."""
    n, p = Z.shape
    lengths = np.sqrt(np.append(np.full(p, n), y @ y))
    R = np.empty((0, p + 1))
    rows = max(4 * p, 10_000)  # a batch at a time, so that the data are never copied whole
    for start in range(0, n, rows):
        batch = np.column_stack([Z[start : start + rows], y[start : start + rows]])
        R = triangle(np.vstack([R, batch / lengths]))
    return R


def fit(block: np.ndarray) -> tuple[np.ndarray, float]:
    """Coefficients and SSE of the last column regressed on the others, which are independent."""
    R = triangle(block)
    m = block.shape[1] - 1
    return solve_triangular(R[:m, :m], R[:m, m], check_finite=False), float(R[m:, m] @ R[m:, m])


def nested_fits(block: np.ndarray) -> np.ndarray:
    """Column m holds the coefficients of the last column regressed on the first m."""
    R, m = triangle(block), block.shape[1] - 1
    steps = solve_triangular(R[:m, :m], np.diag(R[:m, m]), check_finite=False)
    return np.column_stack([np.zeros(m), steps.cumsum(axis=1)])


def project(basis: np.ndarray, column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column's coordinates along the orthonormal rows of ``basis``, and what is left of it."""
    overlap = basis @ column
    residual = column - overlap @ basis
    if residual @ residual < 0.5 * (column @ column):  # cancellation has magnified the round-off
        residual -= (basis @ residual) @ basis
    return overlap, residual


def independent_columns(columns: np.ndarray, tolerance: float) -> np.ndarray:
    """The positions of the columns that do not depend on earlier ones.

    A column depends on others if some mix of it and them, with weights of length 1, is shorter
    than ``tolerance``. Measuring the mix finds total = 10⁷a + b whichever column comes last.
    """
    rows, p = columns.shape
    if rows >= p > 0:  # usually none does, as the mixes in the triangle's inverse show at once
        mixes, singular = lapack.dtrtri(triangle(columns))
        if not singular and abs(mixes).max() * tolerance * p**0.5 < 1:
            return np.arange(p)
    most = min(rows, p)
    basis, mixes = np.empty((most, rows)), np.zeros((most, most))  # basis = mixes @ kept columns
    kept: list[int] = []
    for j in range(p):
        if (m := len(kept)) == most:
            break
        overlap, residual = project(basis[:m], columns[:, j])
        mix, length = np.append(-overlap @ mixes[:m, :m], 1), np.linalg.norm(residual)
        if length > tolerance * np.linalg.norm(mix):
            basis[m], mixes[m, : m + 1] = residual / length, mix / length
            kept.append(j)
    return np.array(kept, dtype=int)
