"""A stepwise search in progress: which move it takes next, and when it stops."""

import copy
import math
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from ...inputs.design import Design
from ...results import criteria
from .variables import Move, Variables

STARTS = {"forward": ["empty"], "backward": ["full"], "hybrid": ["empty", "full"]}


class StepwiseSearch:
    """``moves`` lists the steps so far, from the start, and ``members`` the columns after each."""

    def __init__(
        self, design: Design, direction: str, start: str | None, keep: Iterable[Hashable]
    ) -> None:
        if direction not in STARTS:
            raise ValueError(f"direction must be one of {list(STARTS)}, not {direction!r}.")
        if start not in (None, *STARTS[direction]):
            raise ValueError(f"For a {direction} search, start must be one of {STARTS[direction]}.")
        full = (start or STARTS[direction][0]) == "full"
        if full:
            criteria.refuse_if_wide(design, "A search that starts from the full model")
        self.design, self.direction = design, direction
        self.variables = Variables(design, keep, full, two_way=direction == "hybrid")
        self.sweep = self.variables.sweep
        self.moves: list[Move] = [Move(-1, True, self.sweep.sse, self.sweep.size)]
        self.members = [self.sweep.inside.copy()]

    def _take(self, move: Move) -> None:
        self.variables.move(move.variable, move.adding)
        self.moves.append(Move(move.variable, move.adding, self.sweep.sse, self.sweep.size))
        self.members.append(self.sweep.inside.copy())

    def copy(self) -> "StepwiseSearch":
        twin = copy.copy(self)
        twin.variables = self.variables.copy()
        twin.sweep, twin.moves, twin.members = twin.variables.sweep, self.moves[:], self.members[:]
        return twin

    def head_starts(self, lams: np.ndarray, limit: int) -> Iterator[tuple[float, "StepwiseSearch"]]:
        """For each λ, a one-way search that has made the moves which ``descend`` clearly would.

        Neighbouring λs agree on most moves, so they travel together until they part.
        """
        adding, fit = self.direction == "forward", criteria.scorer(0, self.design)
        while self.sweep.size <= limit:
            moves = [self.moves[-1], *self.variables.options(adding)]
            _, _, sses, sizes = np.transpose(moves)
            scores = fit(sses, sizes) + np.outer(lams, sizes)
            scores[:, 0] -= 1e-9 * abs(scores[:, 0])  # staying wins anything close
            picks = np.where(sizes[scores.argmin(axis=1)] <= limit, scores.argmin(axis=1), 0)
            *others, commonest = sorted({*picks.tolist()} - {0}, key=picks.tolist().count) or [0]
            if not commonest:
                break
            yield from ((lam, self.copy()) for lam in lams[picks == 0])
            for pick in others:
                (twin := self.copy())._take(moves[pick])
                yield from twin.head_starts(lams[picks == pick], limit)
            self._take(moves[commonest])
            lams = lams[picks == commonest]
        yield from ((lam, self.copy()) for lam in lams)

    def descend(self, criterion: criteria.Criterion, max_size: int | None) -> int:
        """Take the best move until none lowers the criterion, and return the number of steps."""
        design, sweep = self.design, self.sweep
        score, limit = criteria.scorer(criterion, design), criteria.size_limit(design, max_size)
        ways = {"forward": [True], "backward": [False], "hybrid": [True, False]}[self.direction]
        if max_size is not None and False in ways:
            self.walk(adding=False, until=limit)
        if max_size is not None and sweep.size > limit:
            raise ValueError(f"keep holds {sweep.size} columns, more than max_size={max_size}.")
        most, wide = np.inf if max_size is None else limit, design.wide
        while moves := [m for way in ways for m in self.variables.options(way) if m.size <= most]:
            # The last score is the present model's.
            *scores, current = [score(move.sse, move.size) for move in (*moves, self.moves[-1])]
            move = moves[scores.index(lowest := min(scores))]
            if lowest >= current - 1e-13 * abs(current) and move.size != sweep.size:
                break
            if wide and move.size > limit:
                raise criteria.no_minimum(criterion, design, sweep.size)
            self._take(move)
        steps = len(self.moves) - 1
        if max_size is None and 2 * sweep.size > design.n:
            if False in ways:  # the smaller models that it is judged against lie further on
                self.walk(adding=False, until=0)
            _, _, all_sses, all_sizes = np.transpose(self.moves)
            chosen = self.moves[steps].size
            criteria.refuse_runaway(criterion, design, chosen, all_sizes, all_sses)
        return steps

    def walk(self, adding: bool, until: float, limit: float = np.inf) -> None:
        """Take the move with the best change in log SSE per column, until the size is reached.

        No move leads to more than ``limit`` columns.
        """
        sweep, floor, step = self.sweep, self.design.perfect_sse, 1 if adding else -1
        if not self.variables.categories:  # nothing to weigh, so the sweep can walk alone
            most = int(step * (min(until, limit) - sweep.size))
            source = self.design.source.tolist()
            for j, members in sweep.run(self.variables.single, adding, most):
                self.variables.entered[source[j]] = adding
                self.moves.append(Move(source[j], adding, sweep.sse, sweep.size))
                self.members.append(members)
            return

        def rate(move: Move) -> float:
            change = math.log(max(move.sse, floor) / max(sweep.sse, floor))
            return change / max(abs(move.size - sweep.size), 1)

        while step * (until - sweep.size) > 0:
            if not (moves := [m for m in self.variables.options(adding) if m.size <= limit]):
                return
            self._take(min(moves, key=rate))
