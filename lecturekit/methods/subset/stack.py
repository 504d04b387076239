"""A depth-first search below one node, which can pause, resume, and hand half its work away."""

import copy
import math
from typing import NamedTuple

import numpy as np

from .nodes import Branch, Node, Records

STACK_NUMBERS = 10**7  # a stack is cut short rather than outgrow this


class Turn(NamedTuple):
    """What a spell of searching leaves: its stack, branches to start afresh, and what it found."""

    stack: "Stack"
    left: list[Branch]
    records: Records
    listed: list[tuple[float, np.ndarray]]


class Stack:
    """The arrays of ``compiled_loop.explore``. The first ``depth`` levels are still open."""

    def __init__(self, node: Node) -> None:
        from .compiled_loop import PRIORITY, REST

        (low, high, fixed, _), width = node.branch, len(node.free)
        self.fixed, self.depth = len(fixed), 1
        levels = max(2, min(high - len(fixed), STACK_NUMBERS // width**2))
        self.As, self.Hs = _aligned(levels, *node.A.shape), _aligned(levels + 1, *node.H.shape)
        self.guesses = _aligned(levels + 1, 4, node.A.shape[1])  # the extra levels are scratch
        self.As[0], self.Hs[0], self.guesses[:] = node.A, node.H, 0
        self.guesses[0, REST], self.guesses[0, PRIORITY, 1:width] = node.H[0], node.priority
        self.free, self.spans = np.empty((levels, width), np.int64), np.empty((levels, 3), np.int64)
        self.free[0], self.spans[0] = node.free, (width - 1, low, high)
        self.slacks = np.array([node.slack] * levels + [node.slack_of_A])
        self.chosen, self.slot = np.array(fixed + [0] * width, np.int64), np.arange(levels + 1)

    def explore(self, records: Records, budget: float) -> Turn:
        """Search for a while, improving ``records``."""
        from .compiled_loop import explore

        nodes = self.chosen, self.fixed, self.free, self.spans
        matrices = self.As, self.Hs, self.slot, self.guesses, self.slacks
        self.depth, stuck, listed = explore(records, *nodes, *matrices, self.depth, int(budget))
        return Turn(self, self.give_up(stuck), records, listed)

    def give_up(self, levels: int) -> list[Branch]:
        """Take up to this many levels off the top, as branches."""
        depth, self.depth = self.depth, max(self.depth - levels, 0)
        return [
            Branch(
                low, high, self.chosen[: self.fixed + d].tolist(), self.free[d, 1 : u + 1].tolist()
            )
            for d, (u, low, high) in enumerate(self.spans[self.depth : depth].tolist(), self.depth)
            if low <= high
        ]

    def halves(self) -> list["Stack"]:
        """Two stacks that take turns at the open levels, since nobody knows which hold the work."""
        _, low, high = self.spans[: self.depth].T
        if len(open_levels := np.flatnonzero(low <= high)) < 2:
            return [self]
        twin, given = copy.copy(self), open_levels[1::2]
        for name in ("chosen", "free", "spans", "slot", "slacks"):
            setattr(twin, name, getattr(self, name).copy())
        for name, used in (("As", given), ("Hs", self.slot[given]), ("guesses", slice(None))):
            setattr(twin, name, _aligned(*getattr(self, name).shape))
            getattr(twin, name)[used] = getattr(self, name)[used]
        twin.As[0, 0, 0] = self.As[0, 0, 0]  # the root's SSE, by which wear is judged
        self.spans[given, 2] = twin.spans[open_levels[::2], 2] = -1  # no size is open there
        return [self, twin]


def _aligned(*shape: int) -> np.ndarray:
    """An empty array in which no group of 8 numbers straddles two cache lines."""
    room = np.empty(math.prod(shape) + 8)
    return room[-room.ctypes.data % 64 // 8 :][: len(room) - 8].reshape(shape)
