"""What `emvs_path` returns: models in the user's own units, and the path that holds them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...results.model import Model
from ...results.path import Path
from .em import Mode, threshold
from .posterior import Posterior
from .priors import require_positive

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class EMVSModel(Model):
    """The predictors selected at one posterior mode.

    ``coef`` is their posterior mean when the others are exactly zero (v0 = 0).

    Attributes
    ----------
    v0, v1, noise_guess : float
        The prior: the variances of the spike and the slab, as multiples of σ², and s₀².
    log_g : float
        The log posterior probability of this set of predictors, up to a constant.
    mode, threshold : Series
        All p coefficients at the mode, and the size that each must pass to be selected,
        in the data's own units.
    inclusion : Series
        P(γ_j = 1) *given the mode*. It looks surer than P(γ_j = 1 | y), which ``ssvs`` gives.
    sigma, theta
        σ, in the units of y, and θ at the mode.
    history, iterations, converged
        EM's objective after each iteration, their number, and whether β had settled.
    found_by : {"EM", "search"}
        A model from the search has v0 = 0. Its ``mode`` is ``coef`` with zeros elsewhere, its
        ``inclusion`` is given the other predictors' γ, and its ``history`` is of log g.
    """

    def __init__(self, posterior: Posterior, gamma: np.ndarray, peak: Mode) -> None:
        data, design = posterior.data, posterior.data.design
        self.gamma, self.peak, self.theta = gamma, peak, peak.theta
        self.v0, self.v1, self.noise_guess = float(peak.v0), float(peak.v1), posterior.noise_guess
        self.sigma = float(peak.sigma * data.y_unit)
        self.history, self.converged = np.array(peak.history), peak.converged
        self.found_by = "EM" if peak.v0 else "search"
        self.iterations = len(peak.history) - (self.found_by == "search")
        self.log_g, coef = posterior.fit(gamma)
        self._limit = threshold(peak, posterior.prior) if self.v0 else 0.0
        self._unit = data.y_unit * data.x_spread / design.x_scale
        method = f"EMVS at v0 = {peak.v0:.3g}" if peak.v0 else "EMVS, with additions and removals"
        note = f"log g = {self.log_g:.2f}, with {posterior}."
        if peak.v1 != posterior.v1:  # EM has estimated it
            posterior = replace(posterior, v1=peak.v1)
            coef = posterior.fit(gamma)[1]
        estimate = posterior.estimate(gamma, coef)
        super().__init__(design, np.flatnonzero(gamma), method, **estimate)
        self.notes.append(note)
        if not self.converged:
            self.notes.append(f"EM was stopped after {self.iterations} iterations, still moving.")

    @property
    def mode(self) -> pd.Series:
        return self.design.labelled(self.peak.beta * self._unit, "mode")

    @property
    def threshold(self) -> pd.Series:
        return self.design.labelled(self._limit * self._unit, "threshold")

    @property
    def inclusion(self) -> pd.Series:
        return self.design.labelled(self.peak.inclusion, "inclusion")


class EMVSPath(Path):
    """One model for each v0, in the order given; then the search's, if there was a search."""

    tuned_by = "v0"

    def __init__(self, posterior: Posterior, models: Sequence[EMVSModel]) -> None:
        sizes, sses = [model.size for model in models], [model.sse for model in models]
        super().__init__(models[0].design, "EMVS", sizes, sses)
        self._posterior, self._built = posterior, dict(enumerate(models))

    @cached_property
    def modes(self) -> list[EMVSModel]:
        """The models that EM itself found, from the narrowest spike to the widest."""
        return sorted((model for model in self if model.v0), key=lambda model: model.v0)

    def best(self, criterion: Any = "log_g") -> Any:
        """The model with the highest log g, or the lowest of another criterion.

        log g passes over models with exactly dependent columns, unless all have them.
        """
        if criterion != "log_g":
            return super().best(criterion)
        ranked = sorted(self, key=lambda model: (-model.log_g, model.found_by == "EM"))
        return next((m for m in ranked if self._posterior.is_independent(m.gamma)), ranked[0])

    def of_v0(self, v0: float) -> EMVSModel:
        """EM's model at the nearest v0 on the path, measured on the log scale."""
        require_positive(v0=v0)
        return min(self.modes, key=lambda model: abs(np.log(model.v0 / v0)))

    def grid(self, by: str, size: float = np.inf) -> np.ndarray:
        return np.unique([model.v0 for model in self.modes]) if by == "v0" else super().grid(by)

    @property
    def table(self) -> pd.DataFrame:
        """One row per model: v0, size, log g, R², σ, and how it was found."""
        names = ["v0", "size", "log_g", "r2", "sigma", "iterations", "found_by"]
        return pd.DataFrame({name: [getattr(model, name) for model in self] for name in names})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The regularisation plot: every coefficient of the preprocessed data against v0."""
        from . import plots

        peaks = [model.peak for model in self.modes]
        modes = pd.DataFrame([peak.beta for peak in peaks], [peak.v0 for peak in peaks])
        inside = np.array([model.gamma for model in self.modes])
        limits = np.array([model._limit for model in self.modes])
        named = modes.set_axis(self[0].mode.index, axis=1)
        return plots.regularisation(named, inside, limits, self.best().gamma, ax)

    def plot_log_g(self, ax: "Axes | None" = None) -> "Axes":
        """Draw log g against v0."""
        from . import plots

        return plots.log_g(self.table, ax)
