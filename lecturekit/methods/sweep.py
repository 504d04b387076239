"""Move one column into or out of a regression without refitting it."""

import copy
from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.linalg import lapack

from ..inputs.design import EPSILON, Design
from ..numerics.compiling import cached, compiled, dot

TIE = 1e-9  # moves this close are equal but for round-off, and the first column wins
WORK_PER_CALL = 10**8  # compiled code cannot hear Ctrl-C, so it returns this often


class Sweep:
    """A regression that knows what adding or dropping each column would do to its SSE.

    It keeps one vector v per column. For a column outside the model, v is its residual on the
    columns inside. For one inside, v is its row of (X'X)⁻¹X', so that v·y is its coefficient.
    Either way, moving the column changes SSE by (v·y)² / v·v, and changes every other vector
    by a multiple of v. This is the classical sweep operator, applied to vectors instead of
    cross-products so that nearly dependent columns keep their digits.

    ``changes`` holds each column's change as a share of SST; it is 0 if the column cannot be
    added. A search that only adds, or only drops, sets ``two_way=False``. Columns that have
    moved are then forgotten, which halves the work.
    """

    def __init__(self, design: Design, *, full: bool, two_way: bool) -> None:
        self.data = np.ascontiguousarray(design.factor.T)  # a row per column, then y
        self.sst, self.shortest, self.two_way = design.sst, design.tolerance**2, two_way
        self.inside = np.full(design.p + 1, full)
        self.inside[-1] = False  # y stays outside, so its vector is the residual
        self.vectors, self.changes = self.data.copy(), np.empty(design.p)
        self.sse, self.size = design.sst, 0
        if full:  # the factor is then triangular, and its inverse holds the rows wanted
            R = design.factor
            self.vectors[:-1, :-1] = lapack.dtrtri(R[:-1, :-1])[0] if design.p else 0
            self.vectors[-1, :-1] = 0
            self.sse, self.size = design.sst * R[-1, -1] ** 2, design.p
        _fill_changes(*self.state)

    @property
    def state(self) -> tuple:
        return self.data, self.vectors, self.inside, self.changes, self.shortest

    def copy(self) -> "Sweep":
        twin = copy.copy(self)
        twin.vectors, twin.inside = self.vectors.copy(), self.inside.copy()
        twin.changes = self.changes.copy()
        return twin

    def best(self, offered: ndarray, adding: bool) -> int:
        """The offered column whose move leaves the lowest SSE, or -1 if none can move."""
        return best_column(self.changes, self.inside, offered, adding)

    def joint_change(self, first: int, end: int, adding: bool) -> tuple[float, int]:
        """The change in SSE when this run of columns moves together, and how many of them count."""
        share, count = _joint_change(*self.state, first, end, adding)
        return self.sst * share, count

    def depended_on(self, outside: list[int]) -> ndarray:
        """The columns inside without which one of these would no longer depend on the rest."""
        inside = self.inside.nonzero()[0]
        vectors = self.vectors[inside]
        weights = (vectors @ self.data[outside].T) ** 2
        return inside[weights.max(axis=1) > self.shortest / 4 * np.vecdot(vectors, vectors)]

    def move(self, j: int) -> None:
        """Drop column j if it is inside. Otherwise add it, unless it depends on those inside."""
        if self.two_way and self.inside[j]:
            self.shortest = shortest_after_drop(self.vectors, self.shortest)
        share = move_column(*self.state, self.two_way, int(j))
        if share >= 0:
            self.sse, self.size = self.sst * share, self.size + (1 if self.inside[j] else -1)

    def run(self, offered: ndarray, adding: bool, most: int) -> Iterator[tuple[int, ndarray]]:
        """Make the best move up to ``most`` times, giving each one's column and members.

        ``sse`` and ``size`` keep pace with the moves given.
        """
        stretch = 1 + WORK_PER_CALL // self.vectors.size
        for done in range(0, most, stretch):
            steps = min(stretch, most - done)
            columns, shares = np.empty(steps, np.int64), np.empty(steps)
            members = np.empty((steps, len(self.inside)), bool)
            made = _run(*self.state, self.two_way, offered, adding, columns, shares, members)
            for j, share, inside in zip(
                columns[:made].tolist(), shares.tolist(), members, strict=False
            ):
                self.sse, self.size = self.sst * share, self.size + (1 if adding else -1)
                yield j, inside
            if made < steps:
                return


@compiled
def _change(data: ndarray, vectors: ndarray, i: int, inside: bool, shortest: float) -> float:
    slope, square, p = 0.0, 0.0, len(data) - 1
    for k in range(data.shape[1]):
        # Outside vectors are orthogonal to the fit, so the residual can stand in for y.
        slope += vectors[i, k] * (data[p, k] if inside else vectors[p, k])
        square += vectors[i, k] * vectors[i, k]
    return slope * slope / square if square > shortest else 0.0


@compiled
def longest(vectors: ndarray) -> float:
    """The largest v·v, which grows as the columns inside come close to dependence."""
    most = 0.0
    for i in range(len(vectors)):
        most = max(most, dot(vectors, i, vectors, i))
    return most


@cached
def shortest_after_drop(vectors: ndarray, shortest: float) -> float:
    """A drop passes long vectors' round-off to the residuals, where it must not count as new."""
    return max(shortest, 900 * EPSILON * EPSILON * longest(vectors))


@cached
def _fill_changes(
    data: ndarray, vectors: ndarray, inside: ndarray, changes: ndarray, shortest: float
) -> None:
    for i in range(len(changes)):
        changes[i] = _change(data, vectors, i, inside[i], shortest)


@cached
def _joint_change(
    data: ndarray,
    vectors: ndarray,
    inside: ndarray,
    changes: ndarray,
    shortest: float,
    first: int,
    end: int,
    adding: bool,
) -> tuple[float, int]:
    """Once the vectors are made orthogonal to each other, their changes add up."""
    rest, total, count = vectors[first:end].copy(), 0.0, 0
    for i in range(len(rest)):
        square = dot(rest, i, rest, i)
        if inside[first + i] != adding and square > shortest:
            total += dot(rest, i, vectors if adding else data, len(changes)) ** 2 / square
            count += 1
            for later in range(i + 1, len(rest)):
                overlap = dot(rest, later, rest, i) / square
                for k in range(rest.shape[1]):
                    rest[later, k] -= overlap * rest[i, k]
    return total, count


@cached
def best_column(changes: ndarray, inside: ndarray, offered: ndarray, adding: bool) -> int:
    sign = -1.0 if adding else 1.0
    lowest = 0.0 if adding else np.inf
    for j in range(len(changes)):
        if offered[j] and inside[j] != adding and sign * changes[j] < lowest:
            lowest = sign * changes[j]
    if adding and lowest == 0:
        return -1
    for j in range(len(changes)):
        if offered[j] and inside[j] != adding and sign * changes[j] <= lowest + TIE * abs(lowest):
            return j
    return -1


@cached
def move_column(
    data: ndarray,
    vectors: ndarray,
    inside: ndarray,
    changes: ndarray,
    shortest: float,
    two_way: bool,
    j: int,
) -> float:
    """Return the new SSE / SST, or -1 if column j cannot move."""
    dropping, p, square = inside[j], len(changes), dot(vectors, j, vectors, j)
    if square <= shortest:
        return -1.0
    v = vectors[j] / square
    for i in range(p, -1, -1):  # the residual goes first, since the others' changes depend on it
        if i == j:
            continue
        if inside[i] == dropping:
            overlap = dot(vectors, i, vectors, j)
        elif two_way or i == p:
            overlap = -dot(data, i, vectors, j) if dropping else dot(vectors, i, data, j)
        else:
            continue
        for k in range(len(v)):
            vectors[i, k] -= overlap * v[k]
        if i < p:
            changes[i] = _change(data, vectors, i, inside[i], shortest)
    for k in range(len(v)):
        vectors[j, k] = v[k]
    inside[j] = not dropping
    changes[j] = _change(data, vectors, j, inside[j], shortest)
    return dot(vectors, p, vectors, p)


@cached
def _run(
    data: ndarray,
    vectors: ndarray,
    inside: ndarray,
    changes: ndarray,
    shortest: float,
    two_way: bool,
    offered: ndarray,
    adding: bool,
    columns: ndarray,
    shares: ndarray,
    members: ndarray,
) -> int:
    """Fill the last three arrays with an entry per move, and return how many moves were made."""
    p = len(changes)
    for step in range(len(columns)):
        j = best_column(changes, inside, offered, adding)
        if j < 0 or (adding and dot(vectors, p, vectors, p) <= shortest):  # a perfect fit
            return step
        columns[step] = j
        shares[step] = move_column(data, vectors, inside, changes, shortest, two_way, j)
        for i in range(len(inside)):
            members[step, i] = inside[i]
    return len(columns)
