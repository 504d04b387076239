"""Turn a table's columns into predictors: numbers as they are, and categories as indicators."""

from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from ..messages import listed, warn_about_table
from .table import CheckedTable, Table, as_frame, find_gaps, read_columns, tidy_label

NUMERIC = -1  # stands in for the level of a column that is not an indicator


class Coding:
    """The predictors that a table gives, and how to find them in new rows.

    Attributes
    ----------
    inputs
        The names of the table's columns.
    source
        For each predictor, the input that it comes from.
    level
        For each predictor, the code of the level that it indicates.
    """

    def __init__(self, table: CheckedTable, alphabetical: bool, every_level: bool = False) -> None:
        self.inputs, self.levels = table.names, table.levels
        self.seen = {j: _level_order(table, j, alphabetical) for j in table.levels}
        widths = np.ones(len(self.inputs), dtype=int)
        widths[list(self.seen)] = [
            max(len(codes) - 1 + every_level, 1) for codes in self.seen.values()
        ]
        self.source = np.repeat(np.arange(len(widths)), widths)
        self.level, ends = np.full(len(self.source), NUMERIC), widths.cumsum()
        for j, codes in self.seen.items():  # the first level is the baseline
            self.level[ends[j] - widths[j] : ends[j]] = codes[-widths[j] :]

    @cached_property
    def names(self) -> list[Hashable]:
        """The name of each predictor; an indicator's is ``column[level]``."""
        return [
            self.inputs[j] if level == NUMERIC else f"{self.inputs[j]}[{self.levels[j][level]}]"
            for j, level in zip(self.source.tolist(), self.level.tolist(), strict=True)
        ]

    def variables(self, columns: np.ndarray) -> tuple[Hashable, ...]:
        """The inputs behind these predictors, in the table's order."""
        return tuple(self.inputs[j] for j in np.unique(self.source[columns]))

    def labelled(self, values: np.ndarray, name: str, columns: Iterable | None = None) -> pd.Series:
        """One value for each of these predictors, or for all, under their names."""
        names = self.names if columns is None else [self.names[j] for j in columns]
        return pd.Series(values, index=pd.Index(names, tupleize_cols=False), name=name)

    def columns_of(self, variables: Iterable[Hashable] | str) -> np.ndarray:
        """The predictors that belong to these inputs or indicators."""
        wanted = [variables] if isinstance(variables, str) else list(variables)
        if not wanted:
            return np.empty(0, dtype=int)
        known = {*self.inputs, *self.names}
        if unknown := [name for name in wanted if name not in known]:
            raise ValueError(f"X has no column {listed(unknown)}. It has {listed(self.inputs)}.")
        asked = set(wanted)
        owners = zip(self.names, self.source, strict=True)
        return np.flatnonzero([name in asked or self.inputs[j] in asked for name, j in owners])

    def predictors(self, X: Table, columns: np.ndarray, for_unseen: np.ndarray) -> np.ndarray:
        """These predictors for any rows: NaN at a gap, and ``for_unseen`` at a new level."""
        sources, position = np.unique(self.source[columns], return_inverse=True)
        # Rows of the table that was coded need no second reading.
        values = X.columns(sources) if isinstance(X, CheckedTable) else self._read(X, sources)
        if not self.levels:
            return values
        unseen = np.zeros(values.shape, dtype=bool)
        for k, j in enumerate(sources.tolist()):
            if j in self.seen:
                unseen[:, k] = (values[:, [k]] != self.seen[j]).all(axis=1) & (values[:, k] >= -1)
        values = indicate(values[:, position], self.level[columns])
        np.copyto(values, for_unseen, where=unseen[:, position])
        return values

    def _read(self, X: Table, sources: np.ndarray) -> np.ndarray:
        """These inputs, found by name: numbers, and level codes with -1 for a new level."""
        frame, names = as_frame(X, self.inputs), [self.inputs[j] for j in sources]
        if missing := [name for name in names if name not in frame.columns]:
            hint = " Pass one row as a table: X.iloc[[i]]." if isinstance(X, pd.Series) else ""
            raise ValueError(f"The model needs columns that X lacks: {listed(missing)}.{hint}")
        frame = frame.take(frame.columns.get_indexer_for(names), axis=1)
        if frame.shape[1] > len(names):
            raise ValueError(f"X repeats one of the names {listed(names)}. Drop one copy.")
        unseen = []
        for k, j in enumerate(sources.tolist()):
            if j in self.levels:
                known = {tidy_label(self.levels[j][code]): code for code in self.seen[j]}
                rows, distinct = pd.factorize(frame.iloc[:, k])
                labels = [*map(tidy_label, distinct.tolist()), None]  # a gap's row is -1
                found = [known.get(label, known.get(str(label), -1)) for label in labels]
                codes = np.where([label is None for label in labels], np.nan, found)
                frame.isetitem(k, codes[rows])
                if new := [label for label, code in zip(labels, codes, strict=True) if code == -1]:
                    unseen.append(f"{listed(new, most=30)} in {names[k]!r}")
        if unseen:
            warn_about_table(
                "Levels not seen in training count as the training rows' average over levels: "
                f"{'; '.join(unseen)}."
            )
        values, text = read_columns(frame)
        for k, levels in text.items():
            raise ValueError(
                f"Column {names[k]!r} held numbers in training, but now holds categories such as "
                f"{levels[0]!r}. Convert it with pd.to_numeric."
            )
        find_gaps(values, names)
        return values


def indicate(values: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Replace level codes, in place, by whether they equal each column's own level."""
    gaps = np.isnan(values)
    np.copyto(values, values == level, where=(level != NUMERIC) & ~gaps)
    return values


def _level_order(table: CheckedTable, j: int, alphabetical: bool) -> np.ndarray:
    """The codes of the levels that occur, baseline first.

    Once indicators are penalised or chosen one by one, the baseline matters, so spelling must not
    decide it. The commonest level does; of those that tie, the one with the most typical response.
    """
    codes, y = table.columns(np.array([j]))[:, 0].astype(int), table.y.to_numpy()
    counts = np.bincount(codes)
    seen = counts.nonzero()[0]
    if alphabetical or j in table.ordered or len(seen) < 3:
        return seen
    distance = abs(np.bincount(codes, y - y.mean())[seen]) / counts[seen] / y.std()
    first_row = np.full(len(counts), len(y))
    np.minimum.at(first_row, codes, np.arange(len(y)))
    return seen[np.lexsort((first_row[seen], distance.round(9), -counts[seen]))]
