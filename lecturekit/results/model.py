"""A fitted linear model: its coefficients, fit and predictions."""

import copy
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..inputs.design import Design
from ..inputs.table import Response, Table, read_groups
from ..numerics import least_squares
from . import criteria, safeguards, summaries


class Model:
    """Some columns of a design, with a coefficient for each.

    Attributes
    ----------
    variables : tuple
        The input columns that the model uses, in the table's order.
    coef : Series
        Coefficients in the data's own units. A category has one for each indicator.
    intercept : float
        The prediction when every predictor is 0.
    size : int
        The number of coefficients, m. The intercept is not counted.
    n : int
        The number of rows fitted.
    sse : float
        The sum of the squared errors of ``predict`` on those rows.
    r2 : float
        1 - SSE / SST on those rows.
    """

    def __init__(
        self,
        design: Design,
        columns: Sequence[int] | np.ndarray,
        method: str,
        *,
        beta: np.ndarray | None = None,
        sse: float | None = None,
        selected: bool = True,
    ) -> None:
        """``beta`` multiplies these columns of ``design.Z``; by default, least squares finds it."""
        order = np.argsort(columns)
        self.design, self.method, self.selected = design, method, selected
        self.columns = np.asarray(columns, dtype=int)[order]
        self.size, self.n = len(self.columns), design.n
        self.shrunk = beta is not None
        self.notes: list[str] = []
        # What a search already knows replaces the lazy computations below.
        if beta is not None:
            self.beta = np.asarray(beta)[order]
        if sse is not None:
            self.sse = float(sse)

    @cached_property
    def beta(self) -> np.ndarray:
        """The coefficients of the standardised columns."""
        unit_beta, _ = least_squares.fit(self.design.block(self.columns))
        return unit_beta * self.design.y_scale

    @cached_property
    def sse(self) -> float:
        block = self.design.block(self.columns)
        residual = block[:, -1] * self.design.sst**0.5 - block[:, :-1] @ self.beta * self.n**0.5
        return float(residual @ residual)

    @property
    def r2(self) -> float:
        return self.design.r2(self.sse)

    @property
    def variables(self) -> tuple[Hashable, ...]:
        return self.design.variables(self.columns)

    @property
    def coef(self) -> pd.Series:
        slopes = self.beta / self.design.x_scale[self.columns]
        return self.design.labelled(slopes, "coef", self.columns)

    @property
    def intercept(self) -> float:
        means = self.design.x_mean[self.columns] / self.design.x_scale[self.columns]
        return float(self.design.y_mean - means @ self.beta)

    def score(self, criterion: criteria.Criterion) -> float:
        """The value of "adjr2", "cp", "aic", "bic" or Crit_λ, as the lectures define them."""
        return float(criteria.scorer(criterion, self.design)(self.sse, self.size))

    def predict(self, X: Table) -> pd.Series | np.ndarray:
        """Predict every row of X, matching columns by name. A row with a gap gets NaN.

        A warning names any levels not seen in training, and any rows far outside the training rows.
        """
        Z = self.design.encode(X, self.columns)
        deviations = Z @ self.beta
        labelled = isinstance(X, pd.DataFrame | pd.Series)
        index = X.index if labelled else pd.RangeIndex(len(Z))  # type: ignore[union-attr]
        safeguards.point_out_far_rows(self.design, self.columns, Z, deviations, index)
        predictions = self.design.y_mean + deviations
        if labelled:
            return pd.Series(predictions, index=index, name=self.design.response.name)
        return predictions

    def osr2(self, X: Table, y: Response) -> float:
        """Out-of-sample R²: 1 - Σ(y - ŷ)² / Σ(y - ȳ)², with ȳ the mean of the *training* rows."""
        Z, deviations = self.design.to_score(X, y, self.columns)
        return float(1 - ((deviations - Z @ self.beta) ** 2).sum() / (deviations**2).sum())

    def refit(self, X: Table | None = None, y: Response | None = None) -> "Model":
        """Least squares on the same columns, which undoes any shrinkage.

        Given X and y, it uses their rows. That regains those set aside for gaps in other columns.
        """
        design, columns = self.design, self.columns
        if _both(X, y):
            design = design.on_rows(X, y, columns)
            columns = np.arange(design.p)
        method = f"Least-squares refit of: {self.method}"
        return Model(design, design.independent_among(columns), method, selected=self.selected)

    def summary(
        self, X_new: Table | None = None, y_new: Response | None = None, *, groups: Any = None
    ) -> Any:
        """The regression table, with standard errors and p-values only where they are valid.

        Selection favours columns that look good by luck in the rows it sees, so a selected
        model has none. Given fresh rows, its columns are refitted there, and it has them all.
        With ``groups``, a label for each row, the standard errors treat a group as one unit.
        """
        if not _both(X_new, y_new):
            if self.selected:
                return summaries.Text(f"{self._describe()}\n{summaries.NO_INFERENCE}")
            fit: Model = self
        else:
            design = self.design.on_rows(X_new, y_new, self.columns)
            if self.selected:
                safeguards.refuse_training_rows(self.design, self.columns, design)
            criteria.refuse_if_wide(design, "A summary on new rows")
            fit = Model(design, design.independent, self.method)
        units = read_groups(groups, fit.design.response.index, fit.design.complete)
        left_out = [name for name in self.coef.index if name not in fit.coef.index]
        return summaries.classical(
            fit.design, fit.columns, fit.intercept, fit.coef, units, left_out
        )

    def without_rows(self) -> Self:
        """A small copy that can be read and can predict, and lets the training rows be freed."""
        light = copy.copy(self)
        light.beta, light.sse, light.design = self.beta, self.sse, self.design.without_rows()
        return light

    def _describe(self, most: int | None = None) -> str:
        fit = f"m = {self.size} of {self.design.p} predictors, n = {self.n}, R² = {self.r2:z.3f}"
        lines = [self.method, fit, *self.notes, *[summaries.BINARY] * self.design.binary]
        return "\n".join(lines + summaries.coefficient_lines(self.intercept, self.coef, most))

    def __repr__(self) -> str:
        return self._describe(most=25)


def _both(X: Any, y: Any) -> bool:
    if (X is None) != (y is None):
        raise ValueError("Give both X and y, or neither.")
    return X is not None
