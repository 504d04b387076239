"""Every model that scores within a margin of the best, and their weighted average."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import UnsuitableError, warn
from ...numerics.threads import tame_threads
from ...results import criteria
from ...results.model import Model
from .branch_and_bound import BranchAndBound
from .results import REMEDY, UNPROVED
from .stack import Turn

MOST_MODELS = 100_000
HEAD_START = 1  # seconds to look for the winner alone, so that the margin starts from it
INCOMPLETE = f"{UNPROVED} the list complete; it holds the best models found."


class Listing(BranchAndBound):
    """The same search with its limits raised by a margin. It lists the models under them."""

    def list_within(self, within: float) -> None:
        """Fill ``found`` with each model's SSE under its columns, so that none is there twice."""
        self.found: dict[tuple[int, ...], float] = {}
        self._add(zip(self.records.sse, self.records.members, strict=True))
        self.within, self.open = within, self._roots()
        self.records = self.records._replace(room=MOST_MODELS + 1)
        self.records.limit[:] = 2.0
        self._tighten()
        self.run()
        self._forget_beaten()

    def _add(self, models: Iterable[tuple[float, np.ndarray]]) -> None:
        self.found |= {tuple(m.nonzero()[0].tolist()): sse for sse, m in models if sse < np.inf}

    def _forget_beaten(self) -> None:
        limit = self.records.limit.tolist()
        self.found = {model: sse for model, sse in self.found.items() if sse <= limit[len(model)]}

    def _merge(self, turn: Turn) -> None:
        super()._merge(turn)
        if not turn.listed:
            return
        self._add(turn.listed)
        if len(self.found) > MOST_MODELS:
            self._forget_beaten()
        if max(len(turn.listed), len(self.found)) > MOST_MODELS:
            raise UnsuitableError(
                f"Over {MOST_MODELS:,} models score within {self.within:.4g} of the best found, "
                "which is too many to list. Lower within or max_size, or use a heavier criterion."
            )


class NearBest(Sequence):
    """Models that score nearly as well as the best, best first. Index it, or loop over it.

    Attributes
    ----------
    behind : ndarray
        Each model's Δ: its criterion minus the best model's.
    weights : ndarray
        Proportional to exp(-Δ / 2), and adding up to 1 over the models listed.
    proved : bool
        Whether the list is complete. It is False if time ran out.
    """

    def __init__(self, search: Listing, criterion: criteria.Criterion) -> None:
        self.design, self.proved = search.design, not search.open
        self.method = f"Within {search.within:.4g} of the best by {criteria.label(criterion)}"
        columns = sorted(search.found)
        sses = self.design.sst * np.array([search.found[model] for model in columns])
        sizes = np.array([len(model) for model in columns])
        scores = search.score(sses, sizes)
        order = np.lexsort((sizes, (scores - scores.min()).round(7)))  # ties as in best_subset
        self._columns = [columns[k] for k in order]
        self.sses, self.sizes, self.scores = sses[order], sizes[order], scores[order]
        self.behind = self.scores - scores.min()
        self.weights = np.exp(-self.behind / 2) / np.exp(-self.behind / 2).sum()

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, k: Any) -> Any:
        if isinstance(k, slice):
            return [self[i] for i in range(len(self))[k]]
        return Model(self.design, self._columns[k], self.method, sse=self.sses[k])

    @cached_property
    def inclusion(self) -> pd.Series:
        """For each column of X, the total weight of the models that use it."""
        totals = np.zeros(len(self.design.inputs))
        for columns, weight in zip(self._columns, self.weights, strict=True):
            totals[self.design.source[list(columns)]] += weight  # a category counts once
        names = pd.Index(self.design.inputs, tupleize_cols=False)
        return pd.Series(totals.round(12), index=names, name="inclusion")

    @cached_property
    def average(self) -> Model:
        """One model, whose coefficients are the weighted average of all the models'."""
        beta, used = np.zeros(self.design.p), sorted(set().union(*self._columns))
        for model, weight in zip(self, self.weights, strict=True):
            beta[model.columns] += weight * model.beta
        return Model(self.design, used, f"Average of: {self.method}", beta=beta[used])

    def predict(self, X: Table) -> pd.Series | np.ndarray:
        """The weighted average of the models' predictions."""
        return self.average.predict(X)

    @property
    def table(self) -> pd.DataFrame:
        """One row per model: its size, R², criterion, Δ, weight and variables."""
        return pd.DataFrame(
            {
                "size": self.sizes,
                "r2": self.design.r2(self.sses).clip(0),
                "score": self.scores,
                "behind": self.behind,
                "weight": self.weights,
                "variables": [model.variables for model in self],
            }
        )

    def __repr__(self) -> str:
        count, fewest, most = len(self), self.sizes.min(), self.sizes.max()
        sizes = f"{fewest}" if fewest == most else f"{fewest} to {most}"
        lines = [f"{self.method}: {count:,} model{'s' * (count > 1)} of size {sizes}."]
        lines += [INCOMPLETE] * (not self.proved) + ["  behind  weight  variables"]
        for model, behind, weight in zip(self[:5], self.behind, self.weights, strict=False):
            names = ", ".join(map(str, model.variables)) or "(none)"
            lines.append(f"  {behind:6.2f}  {weight:6.3f}  {names}")
        return "\n".join([*lines, "See .table, .weights, .inclusion, .average and .predict(X)."])


@tame_threads
def near_best(
    X: Table,
    y: Response,
    *,
    criterion: criteria.Criterion = "bic",
    within: float = 6,
    keep: Iterable[Hashable] = (),
    max_size: int | None = None,
    time_limit: float | None = 60,
    threads: int | None = None,
) -> NearBest:
    """Every model whose criterion is at most ``within`` above the lowest, among all 2^p.

    A model that is Δ behind gets a weight proportional to exp(-Δ / 2). Under BIC, that is roughly
    its posterior probability, if all models were equally likely and one of those listed is true.
    A model whose columns depend on each other is not listed, so two copies of a column share
    its weight. A list of over 100,000 models is refused with ``UnsuitableError``.

    The other options are those of ``best_subset``, but adjusted R² has no scale for Δ.

    Examples
    --------
    >>> import lecturekit as lk
    >>> found = lk.near_best(*lk.load_diabetes(), within=6)
    >>> found[0].variables, found.proved
    (('sex', 'bmi', 'map', 'hdl', 'ltg'), True)
    >>> float(found.inclusion["bmi"])
    1.0
    """
    criteria.label(criterion)
    if criterion == "adjr2":
        raise ValueError("Differences in adjusted R² give no weights. Use 'bic', 'aic' or 'cp'.")
    if not (isinstance(within, Real) and within >= 0):
        raise ValueError(f"within must be a number, 0 or more, not {within!r}.")
    search = Listing(prepare(X, y), criterion, keep, max_size, time_limit, threads)
    search.run(until=min(HEAD_START, search.time_limit / 2))
    search.refuse_runaway()
    search.list_within(float(within))
    search.refuse_runaway()
    found = NearBest(search, criterion)
    if not found.proved:
        warn(f"{INCOMPLETE} {REMEDY}")
    return found
