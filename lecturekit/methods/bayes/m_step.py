"""Solvers for the M step's ridge problem: minimise |y − Xβ|² + β'Dβ for a diagonal D.

Each takes the diagonal of D and returns β with its sum of squared errors.
"""

from collections.abc import Callable

import numpy as np

from .cross_products import CrossProducts, cholesky, solve

Solver = Callable[[CrossProducts, np.ndarray], tuple[np.ndarray, float]]
PRECISION = 1e-8
MAX_EPOCHS = 5000


def primal(data: CrossProducts, penalty: np.ndarray) -> tuple[np.ndarray, float]:
    """β = (X'X + D)⁻¹X'y, a system of p equations."""
    beta = solve(cholesky(data.gram, penalty), data.xy)
    return beta, max(data.yy - beta @ (data.xy + penalty * beta), 0.0)


def dual(data: CrossProducts, penalty: np.ndarray) -> tuple[np.ndarray, float]:
    """β = D⁻¹X'α with (I + XD⁻¹X')α = y, a system of n equations.

    Forming XD⁻¹X' would cost n²p. But most columns lie in the spike and have nearly the same
    variance 1/d_j, so a multiple of XX' stands in for them. The answer is then corrected.
    """
    variance = 1 / penalty
    if data.n**2 * data.p <= 5e6:  # Too small for the shortcut to repay its corrections.
        root = data.X * np.sqrt(variance)
        alpha = solve(cholesky(root @ root.T, 1.0), data.y)
        return variance * (alpha @ data.X), alpha @ alpha
    # Treat exactly any column more than a tenth out, and as many as cost a few corrections.
    rank = max(data.p - 1 - min(data.n // 4, 5 * data.p // data.n), 0)
    near = variance <= min(1.1 * variance.min(), np.partition(variance, rank)[rank])
    shared = variance[near].mean()
    rest, extra = data.drifting_outer(np.where(near, 0, variance - shared), 1e-5 * variance)
    factor = cholesky(shared * data.outer + rest, 1.0)
    spread = abs(variance / (shared + extra) - 1).max()  # A correction leaves this share undone.
    alpha, gap = np.zeros(data.n), data.y
    for _ in range(12):
        alpha += solve(factor, gap)
        beta = variance * (alpha @ data.X)
        if spread**2 * (gap @ gap) <= PRECISION**2 * data.yy:
            break
        gap = data.y - data.X @ beta - alpha
    return beta, float(alpha @ alpha)  # At the solution, α is the residual y − Xβ.


def sdca(data: CrossProducts, penalty: np.ndarray) -> tuple[np.ndarray, float]:
    """Stochastic dual coordinate ascent: keep β = D⁻¹X'α, and perfect one α_i at a time."""
    X, y = np.ascontiguousarray(data.X), data.y
    steps, totals = X / penalty, X.sum(axis=0)
    curvature = 1 + np.einsum("ij,ij->i", X, steps)
    alpha, beta = np.zeros(data.n), np.zeros(data.p)
    rng = np.random.default_rng(0)  # The order of the rows affects the route, not the answer.
    for _ in range(MAX_EPOCHS):
        for i in rng.permutation(data.n):
            delta = (y[i] - X[i] @ beta - alpha[i]) / curvature[i]
            alpha[i] += delta
            beta += delta * steps[i]
        # One more step, in all α_i together. Single rows hardly move α's mean when X is centred.
        delta = np.sum(y - X @ beta - alpha) / (data.n + totals @ (totals / penalty))
        alpha += delta
        beta += delta * totals / penalty
        residual = y - X @ beta
        if np.sum((residual - alpha) ** 2) <= PRECISION**2 * data.yy:  # Twice the duality gap.
            return beta, residual @ residual
    raise ValueError(
        f"Dual coordinate ascent had not converged after {MAX_EPOCHS:,} passes over the rows. "
        'It is slow when v1 is large: lower v1, or use solver="auto".'
    )


def auto(data: CrossProducts, penalty: np.ndarray) -> tuple[np.ndarray, float]:
    """Whichever exact solver is quicker; the dual's overheads pay only once p is well past n."""
    return (primal if data.p <= 1.5 * data.n else dual)(data, penalty)


SOLVERS: dict[str, Solver] = {"auto": auto, "primal": primal, "dual": dual, "sdca": sdca}
