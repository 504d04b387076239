"""The Lasso's solution at every penalty, from the knots of its path."""

from collections.abc import Hashable, Iterable

import numpy as np

from ...inputs.design import Design
from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import inside_fold
from ...numerics.threads import tame_threads
from ...results.penalized import PenalizedPath

WORK_PER_CALL = 10**9  # compiled code cannot hear Ctrl-C, so it returns this often


class LassoPath(PenalizedPath):
    """The Lasso's solution at each knot. ``penalties`` falls from the first model's to 0."""

    _plot_title = "Columns enter as the penalty falls"

    def __init__(self, design: Design, keep: Iterable[Hashable] = ()) -> None:
        from . import knots  # it loads numba

        super().__init__(design, "Lasso")
        self._kept = design.columns_of(keep).astype(np.int64)
        if len(self._kept):
            design.refuse_dependent(self._kept)
        self.ended, self._state, self._place = False, knots.start(design), [0, np.inf, 0.0]
        self._knots, self._terms = np.empty((0, 4)), np.empty((0, 3))
        self._span = 1e-2 if design.wide else 1e-4
        self.follow(-1)

    def follow(self, size: float = np.inf, penalty: float = 0.0) -> None:
        """Find the knots until one has more than ``size`` predictors, or at most this penalty."""
        from .knots import walk

        found, reached = [(self._knots, self._terms)], self._sizes[-1] if self._sizes else -np.inf
        most = min(1 + WORK_PER_CALL // (self.design.n * self.design.p + 1), 200)
        stop = float(penalty / self.design.y_scale), float(size), most
        try:
            while self._place[1] > stop[0] and reached <= size:
                *self._place, knots, terms = walk(self._state, self._kept, *self._place, stop)
                found.append((knots, terms))
                reached = knots[:, 2].max(initial=reached)
        finally:
            if len(found) > 1:
                self._knots, self._terms = map(np.concatenate, zip(*found, strict=True))
                self._sizes = self._knots[:, 2].astype(int).tolist()
                self._sses = (self._knots[:, 1] * self.design.sst).tolist()
        if self._place[1] == 0:
            self.ended, self._state = True, None  # type: ignore[assignment]

    @property
    def penalties(self) -> np.ndarray:  # type: ignore[override]
        """The penalty at each knot."""
        self.follow()
        return self._knots[:, 0] * self.design.y_scale

    def solutions(
        self, penalties: np.ndarray, refit: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Between knots β = b - αd, where b is the least-squares refit."""
        from .knots import ROUND_OFF, TIE

        self.follow(penalty=penalties.min() * (1 - TIE))
        scale, counts = self.design.y_scale, self._knots[:, 3].astype(int)
        knot = np.searchsorted(-self._knots[:, 0] * scale, -penalties)
        # The terms of those knots, end to end, and the penalty to which each belongs.
        owner = np.repeat(np.arange(len(knot)), counts[knot])
        terms = np.arange(len(owner)) + (counts.cumsum()[knot] - counts[knot].cumsum())[owner]
        column, b, d = self._terms[terms].T
        beta = b - np.minimum(penalties / scale, self._knots[0, 0])[owner] * d
        inside = (abs(beta) > TIE * abs(b) + ROUND_OFF) | np.isin(column, self._kept)
        column, owner = column[inside].astype(int), owner[inside]
        used = np.bincount(column).nonzero()[0]
        betas = np.zeros((len(used), len(knot)))
        betas[np.searchsorted(used, column), owner] = (b if refit else beta)[inside] * scale
        return used, betas

    def betas(self, by: str, values: np.ndarray, refit: bool) -> tuple[np.ndarray, np.ndarray]:
        return (
            self.solutions(values, refit) if by == "penalty" else super().betas(by, values, refit)
        )

    def grid(self, by: str, size: float = np.inf) -> np.ndarray:
        """Penalties that fall by equal ratios to well past the last knot, and then 0."""
        if by != "penalty":
            return super().grid(by)
        self.follow(size)
        knots = self._knots[:, 0] * self.design.y_scale
        if not knots[0]:
            return knots
        ratio = self._span ** (1 / 79)
        lowest = knots[-2] / 30 if self.ended else knots[-1]
        falling = knots[0] * ratio ** np.arange(1 + np.log(lowest / knots[0]) // np.log(ratio))
        return np.append(falling, [0.0] * self.ended)


@tame_threads
def lasso_path(X: Table, y: Response, *, keep: Iterable[Hashable] = ()) -> LassoPath:
    """Minimise SSE / 2n + α Σ|β_j| for every penalty α, on columns standardised inside.

    α is scikit-learn's ``alpha`` and glmnet's ``lambda``; ``of_penalty(α)`` gives its model.
    Coefficients come back in the data's own units. The path has one model per knot.

    Parameters
    ----------
    keep
        Columns that are not penalised, and so are in every model.

    Examples
    --------
    >>> import lecturekit as lk
    >>> model = lk.lasso_path(*lk.load_diabetes()).of_size(3)
    >>> model.variables, round(model.r2, 3), round(model.refit().r2, 3)
    (('bmi', 'map', 'ltg'), 0.417, 0.48)
    """
    path = LassoPath(prepare(X, y), keep)
    if not inside_fold.get():  # there, tuning decides how far to go
        path.follow()
    return path
