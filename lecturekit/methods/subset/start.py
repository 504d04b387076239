"""Good models to start the exact search from: forward selection that may step back."""

import numpy as np
from numpy import ndarray

from ...inputs.design import Design
from ...numerics.compiling import cached, compiled, dot
from ..sweep import WORK_PER_CALL, Sweep, best_column, longest, move_column, shortest_after_drop
from .compiled_loop import offer
from .nodes import Records


class FloatingSearch:
    """It offers every model that it passes through to ``records``.

    A step drops a column if that beats the best model yet of the smaller size. Otherwise it adds
    the column that gains most.
    """

    def __init__(self, design: Design, kept: ndarray, records: Records) -> None:
        self.sweep, self.records = Sweep(design, full=False, two_way=True), records
        for j in kept:
            self.sweep.move(j)
        self.movable, self.ended = ~self.sweep.inside, False
        self.best = np.full(len(records.sse), np.inf)  # SSE by size
        self.best[: len(kept) + 1] = 0  # the kept columns alone are nothing to go back to

    def advance(self, until: int, may_drop: bool) -> None:
        """Go on towards this size, for as long as Ctrl-C and the time limit can wait."""
        sweep, steps = self.sweep, 1 + WORK_PER_CALL // (10 * self.sweep.vectors.size)
        best = self.best if may_drop else np.zeros_like(self.best)
        sweep.size, sweep.shortest, self.ended = _advance(
            *sweep.state, self.movable, self.records, best, sweep.size, until, steps
        )


@cached
def _advance(
    data: ndarray,
    vectors: ndarray,
    inside: ndarray,
    changes: ndarray,
    shortest: float,
    movable: ndarray,
    records: Records,
    best: ndarray,
    size: int,
    until: int,
    steps: int,
) -> tuple[int, float, bool]:
    p, perfect = len(changes), records.tolerance * records.tolerance
    yes, no = np.bool_(True), np.bool_(False)  # a plain True would compile each callee again
    for _ in range(steps):
        j, sse = best_column(changes, inside, movable, no), dot(vectors, p, vectors, p)
        if j >= 0 and sse + changes[j] < 0.999999 * best[size - 1]:
            shortest, size = shortest_after_drop(vectors, shortest), size - 1
            best[size] = sse + changes[j]
        elif size >= until:
            return size, shortest, size == len(best) - 1
        else:
            j, size = best_column(changes, inside, movable, yes), size + 1
        if j < 0 or move_column(data, vectors, inside, changes, shortest, yes, j) < 0:
            return size, shortest, True
        if longest(vectors) * perfect > 0.01:
            return size, shortest, True  # so close to dependence that the exact search must judge
        sse = max(_actual_sse(data, vectors, inside), perfect)
        best[size] = min(best[size], sse)
        offer(records, size, sse, inside[:-1])
        if sse == perfect:
            return size, shortest, True
    return size, shortest, False


@compiled
def _actual_sse(data: ndarray, vectors: ndarray, inside: ndarray) -> float:
    """The SSE of the model's coefficients, which round-off in the sweep cannot flatter."""
    p = len(data) - 1
    residual = data[p:].copy()
    for i in range(p):
        if inside[i]:
            coefficient = dot(vectors, i, data, p)
            for k in range(data.shape[1]):
                residual[0, k] -= coefficient * data[i, k]
    return dot(residual, 0, residual, 0)
