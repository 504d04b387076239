"""Move whole variables in and out of a regression: a category's indicators go together."""

import copy
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...inputs.design import Design


class Move(NamedTuple):
    """A variable entering or leaving, with the SSE and size that it leads to."""

    variable: int
    adding: bool
    sse: float
    size: int


class Variables:
    """The variables in a model, and the moves open to it. Only this class knows of categories."""

    def __init__(self, design: Design, keep: Iterable[Hashable], full: bool, two_way: bool) -> None:
        from ..sweep import Sweep  # it loads numba

        self.design = design
        widths = np.bincount(design.source, minlength=len(design.inputs))
        self.ends = [0, *widths.cumsum().tolist()]  # of each variable's run of columns
        self.categories = (widths > 1).nonzero()[0].tolist()
        self.kept = sorted({*design.source[design.columns_of(keep)].tolist()})
        self.single = widths[design.source] == 1  # the columns that may move by themselves
        if self.kept:
            self.single[kept_columns := np.isin(design.source, self.kept)] = False
            design.refuse_dependent(kept_columns.nonzero()[0])
        at_once = full and len(design.independent) == design.p
        self.sweep = Sweep(design, full=at_once, two_way=two_way or (full and not at_once))
        self.entered = np.full(len(widths), at_once)
        # Of dependent columns, the full model holds those that come first, as R's does.
        for variable in [*self.kept, *(widths.nonzero()[0] if full and not at_once else ())]:
            if not self.entered[variable]:
                self.move(variable, adding=True)
        aside = (widths * ~self.entered).nonzero()[0] if full else ()
        self.set_aside = [design.inputs[variable] for variable in aside]

    def copy(self) -> "Variables":
        twin = copy.copy(self)
        twin.sweep, twin.entered = self.sweep.copy(), self.entered.copy()
        return twin

    def move(self, variable: int, adding: bool) -> None:
        size = self.sweep.size
        for j in self._to_move(variable, adding):
            self.sweep.move(j)
        self.entered[variable] = adding and self.sweep.size > size

    def options(self, adding: bool) -> Iterator[Move]:
        """The moves worth comparing: the best single column's, and every category's."""
        sweep, step = self.sweep, 1 if adding else -1
        if adding and sweep.sse <= self.design.perfect_sse:
            return
        single, whole, blocking = self.single, self.categories, []
        if not adding and (waiting := self._waiting()):
            # Dropping a variable that those depend on lets them in, so that move is tried out.
            blocking = np.unique(self.design.source[sweep.depended_on(waiting)]).tolist()
            single, whole = single & ~np.isin(self.design.source, blocking), [*{*whole, *blocking}]

        if (j := sweep.best(single, adding)) >= 0:
            sse = sweep.sse - step * sweep.sst * sweep.changes.item(j)
            yield Move(self.design.source.item(j), adding, sse, sweep.size + step)
        for variable in sorted(whole):
            if self.entered[variable] == adding or variable in self.kept:
                continue
            if variable in blocking:
                trial = sweep.copy()
                for j in self._to_move(variable, adding):
                    trial.move(j)
                yield Move(variable, adding, trial.sse, trial.size)
                continue
            change, count = sweep.joint_change(self.ends[variable], self.ends[variable + 1], adding)
            if count or not adding:
                sse, size = sweep.sse - step * change, sweep.size + step * count
                yield Move(variable, adding, sse, size)

    def _to_move(self, variable: int, adding: bool) -> Iterable[int]:
        """The variable's columns; and after a drop, any that were waiting for the room."""
        own = range(self.ends[variable], self.ends[variable + 1])
        if not self.categories:
            return own
        waiting = [] if adding else [j for j in self._waiting() if j not in own]
        return [j for j in own if self.sweep.inside[j] != adding] + waiting

    def _waiting(self) -> list[int]:
        """Indicators of entered categories that are out only because they depend on others."""
        if not self.categories:
            return []
        return (self.entered[self.design.source] & ~self.sweep.inside[:-1]).nonzero()[0].tolist()
