"""The two stepwise calls, and what they return."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...inputs.design import Design
from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import inside_fold, listed
from ...numerics.threads import tame_threads
from ...results import criteria
from ...results.model import Model
from ...results.path import Path
from .search import StepwiseSearch


class StepwiseModel(Model):
    """A model reached by stepwise moves, which ``steps`` lists."""

    def __init__(
        self, search: StepwiseSearch, step: int, criterion: criteria.Criterion | None = None
    ) -> None:
        by = "" if criterion is None else f" by {criteria.label(criterion)}"
        method, columns = f"{search.direction.title()} stepwise{by}", search.members[step].nonzero()
        super().__init__(search.design, columns[0], method, sse=search.moves[step].sse)
        self.moves, self.criterion = search.moves[: step + 1], criterion
        if aside := search.variables.set_aside:
            self.notes.append(f"Started without {listed(aside)}: combinations of earlier columns.")

    @property
    def steps(self) -> pd.DataFrame:
        """One row per step, from the start: the move, and the size, SSE and criterion after it."""
        rows = [
            ("start", "", size, sse)
            if j < 0
            else ("add" if adding else "drop", self.design.inputs[j], size, sse)
            for j, adding, sse, size in self.moves
        ]
        steps = pd.DataFrame(rows, columns=["move", "variable", "size", "sse"]).rename_axis("step")
        if self.criterion is not None:
            steps["score"] = criteria.scorer(self.criterion, self.design)(
                steps["sse"], steps["size"]
            )
        return steps


class StepwisePath(Path):
    """Every model that forward or backward stepwise passes through if it never stops."""

    tuned_by = "lam"

    def __init__(self, design: Design, direction: str, keep: Any, max_size: int | None) -> None:
        super().__init__(design, f"{direction.title()} stepwise", max_size=max_size)
        self._setting, self.ended = (design, direction, None, keep), False
        self._search = StepwiseSearch(*self._setting)

    def follow(self, size: float = np.inf) -> None:
        search = self._search
        if self.ended or (search.direction == "forward" and self._sizes[-1:] > [size]):
            return
        if search.direction == "forward":
            search.walk(adding=True, until=size + 1, limit=self.size_limit)
        else:
            search.walk(adding=False, until=0)
        _, _, self._sses, self._sizes = map(list, zip(*search.moves, strict=True))
        self.ended = search.direction == "backward" or self._sizes[-1] <= size

    def _model(self, k: int) -> Model:
        return StepwiseModel(self._search, k)

    def of_lam(self, lam: criteria.Criterion) -> Model:
        """The model that ``stepwise`` returns for this criterion: where it first stops.

        ``best`` may differ, because it also looks past that step.
        """
        if self._search.variables.categories:  # λ then affects which move is best
            return self._descend(StepwiseSearch(*self._setting), lam)
        sizes, sses = self.sizes, self.sses
        rising = np.diff(criteria.scorer(lam, self.design)(sses, sizes)) >= 0
        stops = np.flatnonzero(rising & (sizes[:-1] <= self.size_limit))
        if not len(stops):
            return self.best(lam)
        if self.max_size is None:
            met = slice(stops[0] + 1 if self._search.direction == "forward" else None)
            criteria.refuse_runaway(lam, self.design, sizes[stops[0]], sizes[met], sses[met])
        return StepwiseModel(self._search, stops[0], lam)

    def _descend(self, search: StepwiseSearch, lam: criteria.Criterion) -> Model:
        return StepwiseModel(search, search.descend(lam, self.max_size), lam)

    def models_at(self, by: str, values: np.ndarray) -> Iterator[Model]:
        if by == "size":
            self.follow(max(values))  # in one stretch, and not a step for each
        if by != "lam" or not self._search.variables.categories:
            yield from super().models_at(by, values)
            return
        found: dict[float, Model] = {}
        for lam, search in StepwiseSearch(*self._setting).head_starts(values, self.size_limit):
            with suppress(criteria.NoMinimumError):
                found[lam] = self._descend(search, lam)
        yield from (found.get(lam) or self.of_lam(lam) for lam in values)  # which refuses again

    def at(self, by: str, value: Any) -> Model:
        if by != "size" or self._search.direction == "backward":
            return super().at(by, value)
        self.follow(value)
        return self._model(max(bisect_right(self._sizes, value) - 1, 0))

    def grid(self, by: str, size: float = np.inf) -> np.ndarray:
        if by != "size":
            return super().grid(by)
        self.follow(size)
        return np.unique(self._sizes)

    @property
    def table(self) -> pd.DataFrame:
        """One row per step: the move, then size, SSE, R², AIC and BIC."""
        return self[-1].steps[["move", "variable"]].join(super().table)


@tame_threads
def stepwise(
    X: Table,
    y: Response,
    *,
    criterion: criteria.Criterion = "bic",
    direction: str = "forward",
    start: str | None = None,
    keep: Iterable[Hashable] = (),
    max_size: int | None = None,
) -> StepwiseModel:
    """Add or drop one variable at a time, for as long as the criterion falls.

    Parameters
    ----------
    criterion : "adjr2", "cp", "aic", "bic" or a number
        A number is the λ of Crit_λ = n log(SSE / n) + λm.
    direction : "forward", "backward" or "hybrid"
        Hybrid considers every addition and every removal at each step.
    start : "empty" or "full"
        Where a hybrid search begins; empty by default. As in R, the full model leaves out
        any column that is an exact combination of earlier ones.
    keep
        Columns that stay in the model.
    max_size
        The most predictors allowed. Without it, a criterion that runs away for lack of rows
        raises ``NoMinimumError``.

    Examples
    --------
    >>> import lecturekit as lk
    >>> model = lk.stepwise(*lk.load_diabetes(), criterion="bic")
    >>> model.steps["variable"].tolist()[1:]
    ['bmi', 'ltg', 'map', 'tc', 'sex', 'ldl']
    """
    search = StepwiseSearch(prepare(X, y, alphabetical=True), direction, start, keep)
    return StepwiseModel(search, search.descend(criterion, max_size), criterion)


@tame_threads
def stepwise_path(
    X: Table,
    y: Response,
    *,
    direction: str = "forward",
    max_size: int | None = None,
    keep: Iterable[Hashable] = (),
) -> StepwisePath:
    """Run forward or backward stepwise to the end, and return the model after each step.

    All criteria agree on the best single column to move, so one path serves them all:
    ``path.of_lam(λ)`` is what ``stepwise`` would return. A forward path ends at ``max_size``,
    which by default is p, or n / 2 when p >= n - 1.

    Examples
    --------
    >>> import lecturekit as lk
    >>> lk.stepwise_path(*lk.load_diabetes()).of_size(2).variables
    ('bmi', 'ltg')
    """
    if direction == "hybrid":
        raise ValueError("A hybrid search depends on its criterion, so use lk.stepwise for it.")
    kept = keep if isinstance(keep, str) else list(keep)
    path = StepwisePath(prepare(X, y, alphabetical=True), direction, kept, max_size)
    if not inside_fold.get():  # there, tuning decides how far to go
        path.follow()
    return path
