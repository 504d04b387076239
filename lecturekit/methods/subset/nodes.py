"""Prepare one branch of the exact search for the compiled loop, accurately, from the data."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ...numerics.least_squares import triangle

NUDGE = 1e-12  # more than elimination's round-off in a matrix with 1 on its diagonal
RIDGE = 1e-13  # makes dependent columns invertible, and moves an SSE no more than round-off does


class Records(NamedTuple):
    """The data, and the best model so far of each size. SSEs are shares of SST."""

    data: np.ndarray  # a row for each column of the design, then one for y
    tolerance: float
    sse: np.ndarray
    members: np.ndarray
    limit: np.ndarray  # the SSE that a model of each size must reach to be of interest
    room: int = 0  # how many models under the limit to list; with 0, each new record lowers it

    @classmethod
    def none_yet(cls, factor: np.ndarray, tolerance: float, top: int) -> "Records":
        data, members = (
            np.array(factor.T, order="C"),
            np.zeros((top + 1, factor.shape[1] - 1), bool),
        )
        return cls(data, tolerance, np.full(top + 1, np.inf), members, np.full(top + 1, 2.0))

    def copy(self) -> "Records":
        return Records(
            *self[:2], self.sse.copy(), self.members.copy(), self.limit.copy(), self.room
        )

    def offer(self, sse: float, members: np.ndarray) -> int:
        """Keep a model if it beats the record for its size, and return that size."""
        from . import compiled_loop

        size = int(np.count_nonzero(members))
        compiled_loop.offer(self, size, max(sse, self.tolerance * self.tolerance), members)
        return size


class Branch(NamedTuple):
    """The models of ``low`` to ``high`` columns with all of ``fixed`` and some of ``free``."""

    low: int
    high: int
    fixed: list[int]
    free: list[int]

    def bounded(self, records: Records) -> bool:
        """Whether H is worth having: with far more columns than rows, it bounds nothing."""
        f, u = len(self.fixed), len(self.free)
        return self.high > f + 2 and f + u < records.data.shape[1] + 20

    def seconds_to_prepare(self, records: Records) -> float:
        """About how long ``Node`` takes over this branch on a laptop."""
        work = len(self.free) ** 2 * (records.data.shape[1] + 200)
        return work * (4e-10 if self.bounded(records) else 5e-11)


def products(rows: np.ndarray, nudge: float) -> np.ndarray:
    """The rows' cross-products with the diagonal nudged, padded as the compiled loop expects."""
    padded = np.concatenate([rows, np.zeros((-len(rows) % 8, rows.shape[1]))])
    M = (padded @ padded.T)[: len(rows)]
    M.flat[:: M.shape[1] + 1] *= nudge
    return M


class Node:
    """A branch with the matrices A and H of ``compiled_loop``, scaled to unit diagonals."""

    def __init__(self, branch: Branch, records: Records) -> None:
        self.branch, data = branch, records.data
        free, f = np.array([-1, *branch.free]), len(branch.fixed)  # row -1 of the data is y
        residuals, condition = data[free], 1.0
        if f:
            Q, R = np.linalg.qr(data[branch.fixed].T)
            residuals -= residuals @ Q @ Q.T
            condition = 1 / max(abs(R.diagonal()).min(), RIDGE)
        lengths = np.sqrt(np.vecdot(residuals, residuals))
        lengths[0] = 1  # y stays, and in its own units
        usable = lengths > records.tolerance  # the others depend on the fixed columns
        self.free, residuals, lengths = free[usable], residuals[usable], lengths[usable]
        u = len(self.free) - 1

        self.A = products(residuals / lengths[:, None], 1 - NUDGE)  # gains now look larger

        # Limits are raised by a slack, which lets through ties and the error of QR itself.
        self.slack = self.slack_of_A = 1 + 1e-9 + 1e-15 * condition
        self.H, self.priority = np.zeros((1, 1)), np.zeros(u)
        if u and branch.bounded(records):
            y_last = np.arange(-u, 1)
            ridged = np.concatenate([residuals[y_last].T, RIDGE * np.eye(u, u + 1)])
            R = triangle(ridged)
            root = lapack.dtrtri(R[:u, :u])[0]  # (X'X)⁻¹ = root root'
            norms = np.sqrt(np.vecdot(root, root))
            scaled = np.vstack([R[:u, u], root / norms[:, None]])
            self.H = products(scaled, 1 + NUDGE)  # and costs smaller, so no good model is missed
            self.H[0, 0] = -(R[u, u] ** 2)
            # Nearly dependent columns hide each other's costs, so they are settled first.
            self.priority = 2 * self.A[0, 0] * (norms * lengths[1:] > 1e6)
            self.slack = max(self.slack, 1 + 1e-15 * norms.max())
