"""Measure held-out error along a path, going no further than is needed."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..results.path import Path
from .folds import FoldedTable

FIRST_SIZE = 32  # how far a long path is followed before the error is first looked at
ROOM = 5e7  # numbers of X that unfinished folds may hold; the rest start again each time


class Curve:
    """The error at each value of a setting, for each share of the shrinkage undone.

    ``judge`` is a ``FoldedTable``, or the X and y of a validation set.
    """

    def __init__(
        self, method: Callable, path: Path, by: str, shares: list[float], judge: Any
    ) -> None:
        self.method, self.path, self.by, self.shares, self.judge = method, path, by, shares, judge
        self.values = np.empty(0, dtype=int)
        self._parts: list[tuple[np.ndarray, ...]] = []
        self._unfinished: dict[int, Path] = {}

    def extend_until_turned(self) -> None:
        n, p = self.path.design.n, self.path.design.p
        # Some whole paths cost little more than reading the table.
        size = np.inf if min(n, p) ** 2 * p < max(2e6, 20 * n * p) else FIRST_SIZE
        while self.extend(self.path.grid(self.by, size), more=True) and not self.path.ended:
            sizes, shares_left, errors = map(np.concatenate, zip(*self._parts, strict=True))
            best, share = np.unravel_index((mse := errors @ self._weights).argmin(), mse.shape)
            rise = errors[-1, mse[-1].argmin()] - errors[best, share]
            # While the columns left out hold more than noise, the error may yet fall again.
            noise = np.inf if self.path.design.wide else self.path.design.noise_share
            exhausted = shares_left[-1].min() / (n - sizes[-1] - 1) < noise
            wanted = min(1.5 * sizes[best] + FIRST_SIZE / 2, (sizes[best] + min(n, p)) / 2)
            if sizes[-1] >= wanted and rise @ self._weights > _standard_error(rise) and exhausted:
                return
            size = max(1.2 * size, 1.1 * wanted)

    def extend(self, grid: Sequence[float] | np.ndarray, more: bool = False) -> bool:
        """Add the values that are new, simplest first. Say whether every fold reached them all."""
        values = np.unique(grid)[:: 1 if self.by == "size" else -1][len(self.values) :]
        if not len(values):
            return True
        used, betas = self._betas(self.path, values)
        errors = self._errors(values[: len(betas)], more and not self.path.ended)
        betas = betas[: len(errors)]
        block = self.path.design.block(used)
        residuals = block[:, -1] - _times(betas, block[:, :-1]) / self.path.design.y_scale
        self._parts.append((betas.any(axis=1).sum(axis=1), (residuals**2).sum(axis=2), errors))
        self.values = np.append(self.values, values[: len(errors)])
        return len(errors) == len(values)

    def _betas(self, path: Path, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns used, and β by value, share and column."""
        ends = [
            path.betas(self.by, values, refit=bool(share))
            for share in self.shares
            if share in (0, 1)
        ]
        (used, shrunk), (refitted_columns, refitted) = ends[0], ends[-1]
        if len(ends) == 1:
            return used, shrunk.T[:, None]
        change = -shrunk
        change[np.searchsorted(used, refitted_columns)] += refitted
        return used, shrunk.T[:, None] + np.array(self.shares)[:, None] * change.T[:, None]

    def _squares(self, path: Path, values: np.ndarray, X: Any, y: Any) -> tuple[np.ndarray, ...]:
        """Squared errors by value, share and row, and those of the training mean."""
        used, betas = self._betas(path, values)
        Z, deviations = path.design.to_score(X, y, used)
        errors = _times(betas, Z)
        errors -= deviations
        return np.square(errors, out=errors), deviations**2

    def _errors(self, values: np.ndarray, more: bool) -> np.ndarray:
        """Errors by value, share and unit: a fold, or a row if there is only one fold."""
        table = self.judge

        def in_fold(k: int) -> tuple[np.ndarray, np.ndarray]:
            train, held_out = table.folds[k]
            path = self._unfinished[k] if k in self._unfinished else table.fit(self.method, train)
            if more and k * path.design.n * path.design.p < ROOM:
                self._unfinished[k] = path
            errors, baseline = self._squares(path, values, *table.rows(self.method, held_out))
            return (
                errors.mean(axis=2, keepdims=True) if len(table.folds) > 1 else errors
            ), baseline

        if isinstance(table, FoldedTable):
            errors, baselines = zip(*table.each(in_fold, self.method, "Tuning"), strict=True)
        else:
            errors, baselines = zip(self._squares(self.path, values, *table), strict=True)
        rows = [len(part) for part in baselines] if len(errors) > 1 else [1] * len(baselines[0])
        self._weights, self._baseline = np.divide(rows, sum(rows)), np.concatenate(baselines).mean()
        return np.concatenate([part[: min(map(len, errors))] for part in errors], axis=2)

    @property
    def table(self) -> pd.DataFrame:
        """One row per value, at the share that suits it best."""
        sizes, shares_left, errors = map(np.concatenate, zip(*self._parts, strict=True))
        best = np.arange(len(sizes)), (errors @ self._weights).argmin(axis=1)
        mse, se = errors[best] @ self._weights, _standard_error(errors[best])
        relax = {"relax": np.take(self.shares, best[1])} if len(self.shares) > 1 else {}
        fits = {"size": sizes, **relax, "r2": (1 - shares_left[best]).clip(0)}
        scores = {"mse": mse, "se": se, "osr2": 1 - mse / self._baseline}
        return pd.DataFrame(fits | scores, index=pd.Index(self.values, name=self.by))


def _times(betas: np.ndarray, Z: np.ndarray) -> np.ndarray:
    return np.tensordot(betas, Z, axes=(2, 1))


def _standard_error(errors: np.ndarray) -> np.ndarray:
    return errors.std(axis=-1, ddof=1) / errors.shape[-1] ** 0.5
