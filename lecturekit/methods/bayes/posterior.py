"""log g, the posterior score of a set of predictors when v0 = 0."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .cross_products import CrossProducts, cholesky, solve
from .priors import Prior


@dataclass(frozen=True)
class Posterior:
    """The data and all the priors. It scores a model γ, with β and σ integrated out."""

    data: CrossProducts
    prior: Prior
    v1: float
    nu: float
    noise_guess: float

    def __str__(self) -> str:
        return f"v1 = {self.v1:g} and noise_guess = {self.noise_guess:g}"

    # The prior on σ² acts like ν earlier rows whose squared errors sum to ν s₀².
    @property
    def df(self) -> float:
        return self.data.n + self.nu

    @property
    def prior_sse(self) -> float:
        return self.nu * self.noise_guess

    def fit(self, gamma: np.ndarray, weights: float | np.ndarray = 1.0) -> tuple[float, np.ndarray]:
        """log g, and the posterior mean A⁻¹X_γ'y of the coefficients, A = X_γ'X_γ + I/v1.

        ``weights`` multiply v1, for all of the model's predictors or for each.
        """
        data, columns = self.data, gamma.nonzero()[0]
        v = np.full(len(columns), self.v1 * weights)
        if len(columns) <= data.n:
            factor = cholesky(data.block(columns), 1 / v)
            coef = solve(factor, data.xy[columns])
            unexplained, log_root = max(data.yy - coef @ data.xy[columns], 0), np.log(v).sum() / 2
        else:  # |I + v1 X'X| = |I + v1 XX'|, and here the second matrix is the smaller.
            whole = gamma.all() and not np.ndim(weights)
            factor = cholesky(v[0] * data.outer if whole else data.weighted_outer(columns, v), 1.0)
            alpha = solve(factor, data.y)
            coef, unexplained, log_root = v * (alpha @ data.X)[columns], alpha @ data.y, 0
        log_root += np.log(factor.diagonal()).sum()
        misfit = self.df / 2 * np.log(self.prior_sse + unexplained)
        return float(self.prior.log_marginal(gamma) - log_root - misfit), coef

    def mode(self, gamma: np.ndarray) -> tuple[np.ndarray, float]:
        """The most probable β, with zeros for the predictors left out, and σ."""
        beta = np.zeros(self.data.p)
        beta[gamma] = self.fit(gamma)[1]
        total = self.prior_sse + max(self.data.yy - beta @ self.data.xy, 0)
        return beta, np.sqrt(total / (self.df + gamma.sum()))

    def estimate(self, gamma: np.ndarray, coef: np.ndarray | None = None) -> dict[str, Any]:
        """The ``beta`` and ``sse`` of a `Model`, from the posterior mean that `fit` gives."""
        data, coef = self.data, self.fit(gamma)[1] if coef is None else coef
        sse = data.yy - coef @ (data.xy[gamma] + coef / self.v1)
        sse -= data.n * (data.x_mean[gamma] @ coef) ** 2  # the intercept's, if X was not centred
        beta = coef * data.x_spread[gamma] * data.y_unit
        return {"beta": beta, "sse": max(sse, 0) * data.y_unit**2}

    def independent(self, gamma: np.ndarray) -> np.ndarray:
        """The model less any column that earlier ones determine."""
        kept = np.zeros_like(gamma)
        kept[self.data.design.independent_among(gamma.nonzero()[0])] = True
        return kept

    def is_independent(self, gamma: np.ndarray) -> bool:
        """Whether no column of the model is a combination of the others."""
        return gamma.sum() < self.data.n and np.array_equal(self.independent(gamma), gamma)
