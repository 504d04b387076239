"""Hand a method each fold's training rows, and nothing else."""

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from functools import cached_property, partial
from inspect import isfunction
from numbers import Integral
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from ..inputs.subtraction import Rows
from ..inputs.table import CheckedTable, Response, Table, as_frame, read_groups, read_response
from ..messages import inside_fold, warn_about_table
from ..numerics.threads import in_threads
from ..results.model import Model
from ..results.path import Path
from ..results.safeguards import refuse_transformed
from .splits import Pair, folds_of_groups, inner_folds, k_folds

Folds = Any  # a number, a scikit-learn splitter, or pairs of positions
Result = TypeVar("Result")
PACKAGE = __file__[: __file__.rindex("evaluation")]

# While a method runs in a fold: the folds around it, and the positions of its rows.
_around: ContextVar[tuple["FoldedTable", np.ndarray] | None] = ContextVar("around", default=None)


def is_estimator(method: Any) -> bool:
    return hasattr(method, "fit") and hasattr(method, "predict")


def is_ours(method: Any) -> bool:
    """Whether lecturekit wrote it. It then needs no second check, and is safe in threads."""
    if isinstance(method, partial):
        parts = method.func, *method.args, *method.keywords.values()
        return all(map(is_ours, filter(callable, parts)))
    return isfunction(method) and method.__code__.co_filename.startswith(PACKAGE)


class FoldedTable:
    """A table checked once and divided into folds.

    Estimators are fitted to rows with their gaps still in, and functions to complete rows.
    Every method is scored on the rows that all of ``methods`` can use.
    """

    def __init__(
        self, X: Table, y: Response, methods: Sequence[Any], folds: Folds, groups: Any, seed: int
    ) -> None:
        estimators = [is_estimator(method) for method in methods]
        self.X: Any = X if isinstance(X, CheckedTable | np.ndarray) else as_frame(X)
        if not all(estimators):
            self.checked = CheckedTable.of(X, y)
            self.y, used = self.checked.y, self.checked.complete
            self.usable = np.ones(len(self.y), dtype=bool)
            if any(map(is_ours, methods)) or not inside_fold.get():
                self._rows = Rows.all_of(self.checked)
        if any(estimators):
            response = read_response(X, y)
            used = response.notna().to_numpy()
            if all(estimators) and not used.all():
                warn_about_table(f"{sum(~used)} rows have no response, and were set aside.")
            self.X, self.y = cast(Any, self.X)[used], response[used]
            self.usable = used[used] if all(estimators) else self.checked.complete[used]
        self.groups = read_groups(groups, self.y.index, used)
        self.random = isinstance(folds, Integral) and groups is None
        if isinstance(folds, Integral):
            self.folds = self._deal(int(folds), seed)
        else:
            given = folds.split(X, y, groups) if hasattr(folds, "split") else folds
            position = np.where(used, np.cumsum(used) - 1, -1)
            self.folds = [(position[train], position[held_out]) for train, held_out in given]
            self.folds = [(train[train >= 0], held[held >= 0]) for train, held in self.folds]
            if any(np.isin(held_out, train).any() for train, held_out in self.folds):
                raise ValueError("A fold's held-out rows must not be among its training rows.")
        scored = ((train, held_out[self.usable[held_out]]) for train, held_out in self.folds)
        self.folds = [(train, held_out) for train, held_out in scored if len(held_out)]
        if not self.folds:
            raise ValueError("These folds hold out no complete row.")

    def _deal(self, k: int, seed: int) -> list[Pair]:
        """Random folds; but inside grouped or ordered folds, more of their kind."""
        if self.groups is not None:
            return folds_of_groups(self.groups, k, seed)
        outer, rows = _around.get() or (self, np.empty(0, dtype=int))
        if outer.random:
            return k_folds(len(self.y), k, seed=seed)
        self.random, given = False, outer.y.iloc[rows]
        by_label = given.index.is_unique and self.y.index.to_flat_index().isin(given.index).all()
        if by_label and np.array_equal(given.loc[self.y.index], self.y):
            rows = rows[given.index.get_indexer(self.y.index)]
        elif len(rows) != len(self.y):
            raise ValueError(
                "select changed the rows and their labels before tuning, so the inner folds cannot "
                "follow the outer ones. Keep the index, or give lk.tune its own folds or groups."
            )
        self.groups = None if outer.groups is None else outer.groups[rows]
        return inner_folds(outer.folds, outer.groups, rows, k, seed)

    @cached_property
    def _clean(self) -> Any:
        framed = isinstance(self.X, pd.DataFrame) or self.checked.levels
        return self.checked.to_frame() if framed else self.checked.values

    def rows(self, method: Any, positions: np.ndarray) -> tuple[Any, Any]:
        """These rows, in the form that the method takes."""
        if is_estimator(method):
            X, y = self.X, self.y
        else:
            if len(self.checked.y) < len(self.y):
                positions = (np.cumsum(self.usable) - 1)[positions]
            if is_ours(method):
                return (part := self._rows.take(positions)), part.y
            X, y = self._clean, self.checked.y
        if isinstance(X, pd.DataFrame):
            return X.iloc[positions], y.iloc[positions]
        return X[positions], y.to_numpy()[positions]

    def fit(self, method: Any, positions: np.ndarray | None = None) -> Any:
        """Run a method on some training rows, or on all."""
        whole = positions is None
        positions = np.arange(len(self.y)) if positions is None else positions
        if not is_estimator(method):
            positions = positions[self.usable[positions]]
        X, y = self.rows(method, positions)

        def run() -> Any:
            inside_fold.set(True)
            _around.set((self, positions))
            if is_estimator(method):
                from sklearn.base import clone

                return clone(method).fit(X, y)
            return method(X, y)

        result = copy_context().run(run)
        if isinstance(result, Model) and not is_ours(method):
            refuse_transformed(result.design, result.columns, X, y)
        elif isinstance(result, Path) and not is_ours(method) and whole:
            refuse_transformed(result.design, np.arange(result.design.p), X, y)
        return result

    def each(
        self, work: Callable[[int], Result], method: Any, label: str, times: int = 0
    ) -> list[Result]:
        """``work(k)`` for every fold k. The outermost loop has the progress bar and the threads."""
        times = times or len(self.folds)
        if inside_fold.get():
            return [work(k) for k in range(times)]
        from tqdm import tqdm

        def in_fold(k: int) -> Result:
            context = copy_context()
            context.run(inside_fold.set, True)
            return context.run(work, k)

        size = math.prod(self.checked.shape) if is_ours(method) else 0
        bar = partial(tqdm, desc=label, total=times, unit="fold", delay=1, leave=False)
        return in_threads(in_fold, times, size=size, copies=30, shown=bar)
