"""A sequence of models from one search, and the ways to choose among them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..inputs.design import Design
from ..messages import UnsuitableError, listed
from ..numerics import least_squares
from ..numerics.threads import lazy
from . import criteria
from .model import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Path(Sequence):
    """The models that a method passes through. Index it, loop over it, or ask for one.

    Attributes
    ----------
    sizes : ndarray
        Each model's size m.
    sses : ndarray
        Each model's SSE.
    table : DataFrame
        One row per model.
    """

    tuned_by = "size"  # the setting that lk.tune varies unless told otherwise
    ended = True  # tuning seldom needs all of a path, so some are followed only on demand

    def __init__(
        self,
        design: Design,
        method: str,
        sizes: Sequence[int] | np.ndarray = (),
        sses: Sequence[float] | np.ndarray = (),
        *,
        max_size: int | None = None,
    ) -> None:
        self.design, self.method = design, method
        self._sizes, self._sses = list(sizes), list(sses)
        self.max_size, self.size_limit = max_size, criteria.size_limit(design, max_size)
        self._built: dict[int, Model] = {}

    def follow(self, size: float = np.inf) -> None:
        """Find the models as far as the first with more than ``size`` predictors."""

    @lazy
    def sizes(self) -> np.ndarray:
        self.follow()
        return np.array(self._sizes)

    @lazy
    def sses(self) -> np.ndarray:
        self.follow()
        return np.array(self._sses)

    def _model(self, k: int) -> Model:
        """Make model k. It is called on first use, since most models are never wanted."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, k: Any) -> Any:
        chosen = range(len(self))[k]
        if isinstance(chosen, range):
            return [self[k] for k in chosen]
        if chosen not in self._built:
            self._built[chosen] = self._model(chosen)
        return self._built[chosen]

    def of_size(self, m: int) -> Model:
        """The best-fitting model on the path with exactly m predictors."""
        matches = np.flatnonzero(self.sizes == m)
        if not len(matches):
            sizes = listed(np.unique(self.sizes).tolist(), most=30)
            raise UnsuitableError(f"No model on this path has size {m}. Its sizes are {sizes}.")
        return self[matches[self.sses[matches].argmin()]]

    def of_lam(self, lam: float) -> Model:
        """The model that the method chooses under Crit_λ."""
        return self.best(lam)

    def best(self, criterion: criteria.Criterion = "bic") -> Model:
        """The model on the path with the lowest criterion; the smallest, if several tie."""
        scores = criteria.scorer(criterion, self.design)(self.sses, self.sizes)
        searched = self.sizes <= max(self.size_limit, self.sizes.min())
        k = np.lexsort((self.sizes, scores, ~searched))[0]
        if self.design.wide and self.sizes[k] >= max(self.size_limit, self.design.n // 2):
            raise criteria.no_minimum(criterion, self.design, self.sizes[k])
        if self.max_size is None:
            criteria.refuse_runaway(criterion, self.design, self.sizes[k], self.sizes, self.sses)
        return self[k]

    def at(self, by: str, value: Any) -> Model:
        """The model at one value of a setting. If the path skips a size, the next below."""
        if by == "size":  # the paths of different folds may skip different sizes
            value = self.sizes[self.sizes <= value].max(initial=self.sizes.min())
        return getattr(self, f"of_{by}")(value)

    def models_at(self, by: str, values: np.ndarray) -> Iterator[Model]:
        return (self.at(by, value) for value in values)

    def betas(self, by: str, values: np.ndarray, refit: bool) -> tuple[np.ndarray, np.ndarray]:
        """The columns used, and their β at each value up to the first that has no model."""
        models: list[Model] = []
        try:
            for model in self.models_at(by, values):
                models.append(model.refit() if refit and model.shrunk else model)
        except criteria.NoMinimumError:
            if not models:
                raise
        order = pd.unique(np.concatenate([model.columns for model in models]))
        used, sizes = np.sort(order), [model.size for model in models]
        places = [np.searchsorted(used, model.columns) for model in models]
        entry = np.argsort(order)  # when each used column first appears
        nested = all(entry[at].max(initial=-1) < len(at) for at in places)
        if nested and not any(model.shrunk for model in models):
            fits = least_squares.nested_fits(self.design.block(order))
            return used, fits[entry][:, sizes] * self.design.y_scale
        betas = np.zeros((len(used), len(models)))
        for k, model in enumerate(models):
            repeat = k and not model.shrunk and np.array_equal(places[k], places[k - 1])
            betas[places[k], k] = betas[places[k], k - 1] if repeat else model.beta
        return used, betas

    def grid(self, by: str, size: float = np.inf) -> np.ndarray:
        """Values of a setting that span the path, at least as far as ``size``, for ``lk.tune``."""
        if by == "size":
            return np.unique(self.sizes)
        if by == "lam":  # beyond the largest, even the best fit on the path cannot pay its way
            fits = criteria.scorer(0, self.design)(self.sses, self.sizes)
            rates = (self.design.n * np.log(self.design.sst / self.design.n) - fits) / np.maximum(
                self.sizes, 1
            )
            return np.geomspace(0.25, max(1.1 * rates.max(), 10), 50)
        raise ValueError(f"{self.method} has no setting {by!r}. Try {self.tuned_by!r}.")

    @property
    def table(self) -> pd.DataFrame:
        """One row per model: size, SSE, R², AIC and BIC."""
        scores = {c: criteria.scorer(c, self.design)(self.sses, self.sizes) for c in ("aic", "bic")}
        r2 = self.design.r2(self.sses)
        return pd.DataFrame({"size": self.sizes, "sse": self.sses, "r2": r2.clip(0), **scores})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw R² against size."""
        from .. import plots

        return plots.fit_by_size(self.sizes, self.design.r2(self.sses), self.method, ax)

    def __repr__(self) -> str:
        return (
            f"{self.method}: {len(self)} models of {self.sizes.min()} to {self.sizes.max()} "
            "predictors. See .table, .plot(), .best() and .of_size(m)."
        )
