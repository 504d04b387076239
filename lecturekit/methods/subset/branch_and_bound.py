"""Drive the exact search: find starting models, then share its branches among threads."""

import heapq
import time
from collections.abc import Hashable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

import numpy as np
from tqdm import tqdm

from ...inputs.design import Design
from ...numerics import least_squares
from ...numerics.memory import require_memory, workers
from ...results import criteria
from .loading import load_search, load_start
from .nodes import Branch, Node, Records
from .results import SubsetPath
from .stack import Stack, Turn

WORK_PER_SECOND = 1e9  # roughly; it only sets how often the compiled loop reports back
FIRST_TURNS = (2e4, 8e6)  # a dive that gives a criterion something to beat, then a small search
PATIENCE = 0.1  # seconds; in a longer search, a runaway is refused without waiting for the proof
BATCH = 500  # columns in a branch when only one may be added, so that no matrix is large


class BranchAndBound:
    """The best model of each size, or of each size that a criterion could choose.

    ``records`` holds the best so far, and ``open`` the branches that are still to be searched.
    """

    within = 0.0  # how far behind the criterion's winner a model may be, and still be wanted

    def __init__(
        self,
        design: Design,
        criterion: criteria.Criterion | None,
        keep: Iterable[Hashable],
        max_size: int | None,
        time_limit: float | None,
        threads: int | None,
    ) -> None:
        self.design, self.criterion, self.max_size = design, criterion, max_size
        self.kept, self.threads = design.columns_of(keep), threads
        _check_options(design, self.kept, max_size, time_limit, threads)
        self.time_limit = np.inf if time_limit is None else time_limit
        p, f, most = design.p, len(self.kept), criteria.size_limit(design, max_size)
        self.numbers_each = (5 if design.wide else 12) * (p if most > f + 1 else BATCH) ** 2
        numbers = self.numbers_each + 5 * min(design.n, p) * p
        require_memory(numbers, f"An exact search over {p:,} columns")
        if criterion is not None:
            self.score = criteria.scorer(criterion, design)
        # On few columns the whole search is quicker, but telling a runaway needs every size.
        starting = p > 38 or (criterion is not None and (p > 30 or 2 * p > design.n))
        load_search()
        if starting:
            load_start()
        self.began = time.monotonic()
        self.top = max(_rank(design, most), f)
        self.records = Records.none_yet(design.factor, design.tolerance, self.top)
        sse = least_squares.fit(design.block(self.kept))[1] if f else 1.0
        self.records.offer(sse, np.bincount(self.kept, minlength=p) > 0)
        self.open = self._roots(without=_copies(design))
        if starting:
            self._start()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    def path(self, method: str = "") -> SubsetPath:
        """The records so far. A size is proved once no open branch could improve on it."""
        proved = np.ones(self.top + 1, bool)
        for branch in self.open:
            proved[branch.low : branch.high + 1] = False
        proved |= self.records.limit < 0
        if self.criterion is not None:
            proved[:] = proved.all()  # any open size might yet win
        return SubsetPath(self.design, method, self.records, proved, self.max_size)

    def refuse_runaway(self) -> None:
        """Raise ``NoMinimumError`` if, by the records so far, the criterion has no minimum."""
        if self.criterion is not None and self.top >= self.design.n // 2:
            path = SubsetPath(self.design, "", self.records, self.records.limit < 0, self.max_size)
            path.best(self.criterion)

    def run(self, until: float = np.inf) -> None:
        """Search until no branch is left or time is up. Small searches need no threads."""
        paused: list[Stack] = []
        if self.open and self._affordable(self.open[0]):
            if self.open[0].seconds_to_prepare(self.records) > PATIENCE:
                self.refuse_runaway()
            paused.append(Stack(Node(self.open.pop(0), self.records)))
            for budget in FIRST_TURNS:
                self._tighten()
                self._merge(paused[0].explore(self.records, budget))
                if not paused[0].depth:
                    paused.clear()
                    break
        if paused or self.open:
            self._share(paused, min(until, self.time_limit))

    def _roots(self, without: Iterable[int] = ()) -> list[Branch]:
        fixed, f = self.kept.tolist(), len(self.kept)
        free = sorted({*range(self.design.p)} - {*fixed, *without})
        step = BATCH if self.top == f + 1 else len(free) + 1
        starts = range(0, len(free) if self.top > f else 0, step)
        return [Branch(f + 1, self.top, fixed, free[k : k + step]) for k in starts]

    def _start(self) -> None:
        """Good early records prune more, and they are what the user gets if time runs out."""
        from .start import FloatingSearch  # it loads numba

        design, records = self.design, self.records
        search, until = FloatingSearch(design, self.kept, records), self.top
        with tqdm(desc="Starting", total=self.top, delay=1, leave=False) as bar:
            while not search.ended:
                # With more columns than this, the criterion may fall again.
                if self.criterion is not None and 2 * design.p <= design.n:
                    scores = self.score(design.sst * records.sse, np.arange(self.top + 1))
                    until = min(int(1.5 * scores.argmin()) + 5, self.top)
                    if search.sweep.size >= until:
                        return
                search.advance(until, may_drop=self.elapsed <= self.time_limit / 2)
                bar.update(search.sweep.size - bar.n)
                if self.elapsed > self.time_limit and search.sweep.size * records.data.size > 1e8:
                    return

    def _tighten(self) -> None:
        """Lower each size's limit to the SSE at which it would score ``within`` of the winner."""
        if self.criterion is None:
            return
        shares, sizes, sst = self.records.sse, np.arange(self.top + 1), self.design.sst
        scores = self.score(sst * shares, sizes)
        share = shares[scores.argmin()]
        # A criterion is a straight line in SSE or in log SSE, so two points invert it.
        at_share, at_double = (self.score(times * share * sst, sizes) for times in (1, 2))
        with np.errstate(all="ignore"):  # adjusted R² is infinite at size n - 1
            steps = (scores.min() + self.within - at_share) / (at_double - at_share)
            ties = share * (1 + steps if self.criterion in ("adjr2", "cp") else 2**steps)
        ties *= 1 + 1e-10  # round-off must not decide a tie
        ties[ties < self.design.tolerance**2] = -1  # not even a perfect fit would do
        np.fmin(self.records.limit, ties, out=self.records.limit)

    def _affordable(self, branch: Branch) -> bool:
        """Whether there is time to compute a branch's matrices, which cannot be interrupted."""
        return branch.seconds_to_prepare(self.records) < max(self.time_limit - self.elapsed, 0.2)

    def _share(self, paused: list[Stack], until: float) -> None:
        """Keep every thread busy, and one more turn waiting."""
        heapq.heapify(self.open)
        threads = int(min(self.threads or np.inf, workers(self.numbers_each)))
        running: set[Future[Turn]] = set()
        pool = ThreadPoolExecutor(threads, "exact")
        bar = tqdm(desc="Exact search", unit=" turns", delay=1, leave=False)
        try:
            while True:
                if self.elapsed > PATIENCE:
                    self.refuse_runaway()
                if self._hurried or self.elapsed >= until:
                    for stack in paused:
                        self._reopen(stack.give_up(stack.depth))
                    paused.clear()
                scarce = len(paused) + len(running) + len(self.open) <= threads
                if paused and scarce and threads > 1:
                    paused += paused.pop().halves()
                # Turns grow longer, but stay short enough for Ctrl-C and the time limit.
                budget = WORK_PER_SECOND * min(0.001 + self.elapsed / 8, 0.1)
                while len(running) <= threads and (work := self._next(paused, until)):
                    running.add(pool.submit(take_turn, work, self.records.copy(), budget))
                if not running:
                    break
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for turn in map(Future.result, done):
                    self._merge(turn)
                    paused += [turn.stack] * bool(turn.stack.depth)
                bar.update(len(done))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            bar.close()

    @property
    def _hurried(self) -> bool:
        """Whether a path is so short of time that it should prove one size after another."""
        return self.criterion is None and self.elapsed > 0.8 * self.time_limit

    def _next(self, paused: list[Stack], until: float) -> Stack | Branch | None:
        """A paused stack, or else the branch with the smallest open size."""
        if paused:
            return paused.pop()
        if not self.open or self.elapsed >= until or not self._affordable(self.open[0]):
            return None
        branch = heapq.heappop(self.open)
        if self._hurried and branch.low < branch.high:
            self._reopen([branch._replace(low=branch.low + 1)])
            return branch._replace(high=branch.low)
        return branch

    def _reopen(self, branches: list[Branch]) -> None:
        for branch in branches:
            heapq.heappush(self.open, branch)

    def _merge(self, turn: Turn) -> None:
        self._reopen(turn.left)
        found = turn.records
        news = (found.sse < self.records.sse) | (found.members > self.records.members).any(axis=1)
        for m in np.flatnonzero(news):
            self.records.offer(found.sse[m], found.members[m])
        if news.any():
            self._tighten()


def take_turn(work: Stack | Branch, records: Records, budget: float) -> Turn:
    """One thread's turn, on its own copy of the records. Other threads run meanwhile."""
    stack = work if isinstance(work, Stack) else Stack(Node(work, records))
    return stack.explore(records, budget)


def _rank(design: Design, most: int) -> int:
    """The number of independent columns, up to ``most``. On wide data the first few settle it."""
    if design.p > 2 * most and len(design.independent_among(np.arange(2 * most))) >= most:
        return most
    return min(len(design.independent), most)


def _copies(design: Design) -> list[int]:
    """The columns that repeat an earlier one but for units or sign, as "no" repeats "yes".

    The earlier one fits as well and wins the tie, so each copy would double the search for nothing.
    """
    if not design.wide and len(design.independent) == design.p:
        return []
    columns = design.factor[:, :-1]
    mix = np.cos(np.arange(len(columns))) @ columns  # any uneven mix of rows will do as a signature
    _, first, kind = np.unique(abs(mix).round(9), return_index=True, return_inverse=True)
    return [
        j
        for j, i in enumerate(first[kind].tolist())
        if i < j and abs(columns[:, j] - np.sign(mix[i] * mix[j]) * columns[:, i]).max() < 1e-14
    ]


def _check_options(
    design: Design,
    kept: np.ndarray,
    max_size: int | None,
    time_limit: float | None,
    threads: int | None,
) -> None:
    if time_limit is not None and not time_limit >= 0:
        raise ValueError(f"time_limit must be a number of seconds or None, not {time_limit!r}.")
    if threads is not None and (threads < 1 or threads != int(threads)):
        raise ValueError(f"threads must be a whole number, 1 or more, not {threads!r}.")
    if len(kept):
        design.refuse_dependent(kept)
    if max_size is not None and 0 <= max_size < len(kept):
        raise ValueError(f"keep holds {len(kept)} columns, more than max_size={max_size}.")
