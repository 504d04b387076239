"""Drive the exact search: cut its tree into branches, and share them among threads."""

import heapq
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from tqdm import tqdm

from .design import Design
from .sweep import Sweep

NUDGE = 1e-12  # more than elimination's round-off in a matrix with 1 on its diagonal
RIDGE = 1e-13  # makes dependent columns invertible, and moves an SSE no more than round-off does
WORK_PER_SECOND = 1e9  # roughly; it only sets how often the kernel reports back
FIRST_TURNS = (2e4, 2e6)  # the work done before any thread starts
STACK_NUMBERS = 10**7  # a thread's stack is cut short rather than outgrow this


class Records(NamedTuple):
    """The data, and the best model so far of each size. SSEs are shares of SST."""

    data: np.ndarray  # a row for each column of the design, then one for y
    tolerance: float
    sse: np.ndarray
    members: np.ndarray
    limit: np.ndarray  # the SSE that a model of each size must reach to be of interest

    def copy(self) -> "Records":
        return Records(*self[:2], self.sse.copy(), self.members.copy(), self.limit.copy())


class Branch(NamedTuple):
    """The models of ``low`` to ``high`` columns with all of ``fixed`` and some of ``free``."""

    low: int
    high: int
    fixed: list[int]
    free: list[int]


def explore(branch: Branch, records: Records, budget: float) -> list[Branch]:
    """Search a branch for a while, improving ``records``, and return what is left of it."""
    return Node(branch, records).explore(records, budget)


class Node:
    """A branch with the matrices A and H that ``kernel`` describes, fresh from the data."""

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

        # A smaller diagonal makes every gain look larger, so no good model is missed.
        scaled = residuals / lengths[:, None]
        self.A = scaled @ scaled.T
        self.A.flat[:: u + 2] *= 1 - NUDGE

        self.H, self.tangled = np.zeros((1, 1)), np.zeros(len(data))
        # With far more columns than rows, the largest model fits perfectly and bounds nothing.
        if u and branch.high > f + 2 and f + u < data.shape[1] + 20:
            ridged = np.vstack([residuals[np.r_[1 : u + 1, 0]].T, RIDGE * np.eye(u, u + 1)])
            R = np.linalg.qr(ridged, mode="r")
            root = lapack.dtrtri(R[:u, :u])[0]  # (X'X)⁻¹ = root root'
            sizes = np.sqrt(np.vecdot(root, root))
            rows = np.vstack([R[:u, u], root / sizes[:, None]])
            # A larger diagonal makes every cost look smaller, so again none is missed.
            self.H = rows @ rows.T
            self.H.flat[:: u + 2] *= 1 + NUDGE
            self.H[0, 0] = -(R[u, u] ** 2)
            self.tangled[self.free[1:]] = 2 * self.A[0, 0] * (sizes * lengths[1:] > 1e4)
            condition = max(condition, sizes.max())
        self.slack = 1 + 1e-9 + 1e-15 * condition  # lets through ties, and the error of QR itself

    def explore(self, records: Records, budget: float, kernel: Any = None) -> list[Branch]:
        (low, high, fixed, _), width = self.branch, len(self.free)
        f, levels = len(fixed), max(2, min(high - len(fixed), STACK_NUMBERS // width**2))
        As, Hs = np.empty((levels, *self.A.shape)), np.empty((levels, *self.H.shape))
        free, spans = np.empty((levels, width), np.int64), np.empty((levels, 3), np.int64)
        As[0], Hs[0], free[0], spans[0] = self.A, self.H, self.free, (width - 1, low, high)
        chosen = np.array(fixed + [0] * width, np.int64)
        left = (kernel or load_kernel()).explore(
            records, chosen, f, free, spans, As, Hs, self.tangled, self.slack, int(budget)
        )
        return [
            Branch(low, high, chosen[: f + level].tolist(), free[level, 1 : u + 1].tolist())
            for level, (u, low, high) in enumerate(spans[:left].tolist())
        ]


@cache
def load_kernel() -> ModuleType:
    """Import the kernel and run it once, with a notice if that means compiling it."""
    from numba.core import event

    from . import kernel

    class Notice(event.Listener):
        def on_start(self, _: event.Event) -> None:
            bar.update()

        on_end = on_start

    message = "Compiling the exact search, on first use only: {elapsed}"
    with (
        tqdm(bar_format=message, delay=1, leave=False, miniters=1) as bar,
        event.install_listener("numba:compile", Notice()),
    ):
        records = Records(np.eye(2), 0.1, np.ones(2), np.zeros((2, 1), bool), np.ones(2))
        Node(Branch(1, 1, [], [0]), records).explore(records, 1, kernel)
        kernel.offer(records, 0, 1.0, records.members[0])
    return kernel


class Search:
    """The best model of each size up to ``top``, or of each size that a criterion could choose.

    ``limits`` turns the SSEs found so far into the SSE that each size needs to be chosen.
    """

    def __init__(
        self,
        design: Design,
        kept: list[int],
        top: int,
        limits: Callable[[np.ndarray], np.ndarray],
        time_limit: float,
    ) -> None:
        self.design, self.kept, self.top, self.limits = design, kept, top, limits
        self.kernel, p = load_kernel(), design.p
        self.began, self.time_limit = time.monotonic(), time_limit
        sse, members = np.full(top + 1, np.inf), np.zeros((top + 1, p), bool)
        data = np.ascontiguousarray(design.factor.T)
        self.records = Records(data, design.tolerance, sse, members, np.full(top + 1, 2.0))
        residual = np.linalg.qr(data[[*kept, p]].T, mode="r")[len(kept) :, -1] if kept else data[p]
        self.offer(float(residual @ residual), np.isin(np.arange(p), kept))
        free = [j for j in range(p) if j not in kept]
        self.open = [Branch(len(kept) + 1, top, kept, free)] if top > len(kept) else []

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def proved(self) -> np.ndarray:
        """For each size, whether every branch that could improve on it has been searched."""
        proved = np.ones(self.top + 1, bool)
        for branch in self.open:
            proved[branch.low : branch.high + 1] = False
        return proved | (self.records.limit < 0)

    def offer(self, sse: float, members: np.ndarray) -> None:
        sse = max(sse, self.design.tolerance**2)
        self.kernel.offer(self.records, int(members.sum()), sse, members)

    def tighten(self) -> None:
        np.minimum(self.records.limit, self.limits(self.records.sse), out=self.records.limit)

    def start_greedily(self) -> None:
        """Forward selection, which steps back whenever that beats the record for a size.

        This is the floating search of Pudil, Novovičová and Kittler (1994). Good early records
        prune more, and they are what the user gets if time runs out.
        """
        sweep, data = Sweep(self.design, full=False, two_way=True), self.records.data
        for j in self.kept:
            sweep.move(j)
        barred = np.zeros(self.design.p, bool)  # found to depend on columns in the model
        while sweep.size < self.top and self.records.limit[sweep.size + 1] > 0:
            gains = np.where(sweep.inside[:-1] | barred, 0, sweep.changes(adding=True))
            if not gains.any():
                break
            before, j = sweep.copy(), int(gains.argmax())
            sweep.move(j)
            if abs(sweep.vectors).max() * self.design.tolerance > 0.01:
                sweep, barred[j] = before, True
                continue
            while True:
                # The SSE of actual coefficients, which round-off in the sweep cannot flatter.
                residual = data[-1] - (sweep.vectors @ data[-1] * sweep.inside) @ data
                record = self.records.sse[sweep.size]
                self.offer(float(residual @ residual), sweep.inside[:-1])
                if self.records.sse[sweep.size] >= record or self.elapsed > self.time_limit / 2:
                    break
                costs = np.where(sweep.inside[:-1], sweep.changes(adding=False), np.inf)
                costs[self.kept] = np.inf
                if (
                    sweep.sse + costs.min()
                    > 0.999999 * sweep.sst * self.records.sse[sweep.size - 1]
                ):
                    break
                sweep.move(int(costs.argmin()))
        self.tighten()

    def finish(self, threads: int | None) -> None:
        """Search the open branches until none is left or time is up."""
        if not self.open:
            return
        # A first dive gives a criterion something to beat. Small problems end in the next call.
        root = Node(self.open[0], self.records)
        for budget in FIRST_TURNS:
            self.open = root.explore(self.records, budget)
            self.tighten()
            if not self.open:
                return
        del root
        from joblib import cpu_count

        threads = int(threads or cpu_count())
        heapq.heapify(self.open)
        running: dict[Future, Records] = {}
        with (
            ThreadPoolExecutor(threads, "exact") as pool,
            tqdm(desc="Exact search", unit=" branches", delay=1, leave=False) as bar,
        ):
            while running or (self.open and self.elapsed < self.time_limit):
                # Turns grow longer, but stay short enough for Ctrl-C and the time limit.
                budget = WORK_PER_SECOND * min(0.005 + self.elapsed / 4, 0.1)
                while self.open and len(running) < 2 * threads and self.elapsed < self.time_limit:
                    records = self.records.copy()
                    running[pool.submit(explore, self._next(), records, budget)] = records
                for turn in wait(running, return_when=FIRST_COMPLETED).done:
                    self._merge(turn.result(), running.pop(turn))
                    bar.total = bar.n + 1 + len(self.open) + len(running)
                    bar.update()

    def _next(self) -> Branch:
        """The branch with the smallest open size. If time is short, only that size of it."""
        branch = heapq.heappop(self.open)
        if self.elapsed > 0.8 * self.time_limit and branch.low < branch.high:
            heapq.heappush(self.open, branch._replace(low=branch.low + 1))
            return branch._replace(high=branch.low)
        return branch

    def _merge(self, left: list[Branch], found: Records) -> None:
        for branch in left:
            heapq.heappush(self.open, branch)
        news = (found.sse != self.records.sse) | (found.members != self.records.members).any(axis=1)
        for m in np.flatnonzero(news):
            self.offer(found.sse[m], found.members[m])
        if news.any():
            self.tighten()
