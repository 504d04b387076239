"""Ridge regression, which shrinks every coefficient and removes none."""

import numpy as np

from ..inputs.design import Design
from ..inputs.prepare import prepare
from ..inputs.table import Response, Table
from ..numerics.threads import tame_threads
from ..results.penalized import PenalizedPath


class RidgePath(PenalizedPath):
    """Ridge at five penalties a decade, from nearly the empty model to nearly least squares."""

    _plot_title = "Every coefficient grows as the penalty falls"

    def __init__(self, design: Design) -> None:
        # With X'X = V diag(w) V', β = V (V'X'y) / (w + α). Wide data use the smaller XX' instead.
        X, y = design.factor[:, :-1], design.factor[:, -1]
        w, V = np.linalg.eigh(X @ X.T if design.wide else X.T @ X)
        real = w > 1e-14 * w.max(initial=0)  # the rest are round-off
        self._w, self._V = w, V = w[real], V[:, real]
        self._along = (y if design.wide else y @ X) @ V
        top, bottom = np.log10([w.max(initial=1), w.min(initial=1)])
        self.penalties = 10 ** (np.arange(np.ceil(5 * top) + 15, 5 * bottom - 20, -1) / 5)
        explained = self._along**2 / (1 if design.wide else w)
        left = (self.penalties[:, None] / (w + self.penalties[:, None])) ** 2
        sses = design.sst * (max(1 - explained.sum(), 0) + left @ explained)
        super().__init__(design, "Ridge", [design.p] * len(sses), sses)

    def solutions(self, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        betas = self._V @ (self._along[:, None] / (self._w[:, None] + penalties))
        betas = self.design.factor[:, :-1].T @ betas if self.design.wide else betas
        return np.arange(self.design.p), betas * self.design.y_scale

    def betas(self, by: str, values: np.ndarray, refit: bool) -> tuple[np.ndarray, np.ndarray]:
        return super().betas(by, values, refit) if refit else self.solutions(values)

    def best(self, criterion: object = None) -> None:  # type: ignore[override]
        raise ValueError("Criteria count columns, and ridge keeps them all. Use lk.tune.")

    def grid(self, by: str, size: float = np.inf) -> np.ndarray:
        if by != "penalty":
            raise ValueError(f"Ridge has no setting {by!r}. Try 'penalty'.")
        return self.penalties

    def __repr__(self) -> str:
        return f"Ridge at {len(self)} penalties. See .table, .plot() and .of_penalty(α)."


@tame_threads
def ridge_path(X: Table, y: Response) -> RidgePath:
    """Minimise SSE / n + α Σβ_j² for every penalty α, on columns standardised inside.

    Examples
    --------
    >>> import lecturekit as lk
    >>> model = lk.ridge_path(*lk.load_diabetes()).of_penalty(1)
    >>> model.size, round(model.r2, 2)
    (10, 0.45)
    """
    return RidgePath(prepare(X, y))
