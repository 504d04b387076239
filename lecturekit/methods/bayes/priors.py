"""Priors on γ, the vector of zeros and ones that says which predictors are in the model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import betaln, expit, logit


class Prior(ABC):
    """What EM and log g need to know of a prior π(γ | θ) π(θ). `gamma` may hold probabilities."""

    def for_columns(self, names: Sequence[Hashable]) -> "Prior":
        """This prior, lined up with the predictors that are being fitted."""
        return self

    @abstractmethod
    def update(self, gamma: np.ndarray) -> Any:
        """M step: the θ that maximises `log_joint`."""

    def first_theta(self, p: int) -> Any:
        """The θ from which EM starts."""
        return self.update(np.full(p, 0.5))

    def log_odds(self, gamma: np.ndarray, theta: Any) -> Any:
        """The prior log odds of each γ_j = 1, given θ and the other predictors."""
        return logit(theta)

    def e_step(self, evidence: np.ndarray, gamma: np.ndarray, theta: Any, t: float) -> np.ndarray:
        """p_j = logistic(t [log odds + l_j]), where l_j is the `evidence` for the slab."""
        return expit(t * (self.log_odds(gamma, theta) + evidence))

    def log_joint(self, gamma: np.ndarray, theta: Any) -> float:
        """log π(γ | θ) + log π(θ), up to a constant."""
        m = float(gamma.sum())
        return m * math.log(theta) + (len(gamma) - m) * math.log1p(-theta)

    def log_marginal(self, gamma: np.ndarray) -> float:
        """log π(γ), the prior's term in log g."""
        return self.log_joint(gamma, self.update(gamma))

    def marginal_odds(self, gamma: np.ndarray) -> Any:
        """The prior log odds of each γ_j = 1, given only the other predictors."""
        return self.log_odds(gamma, self.update(gamma))


@dataclass(frozen=True)
class FixedTheta(Prior):
    """Each predictor is in with probability θ."""

    theta: float

    def update(self, gamma: np.ndarray) -> float:
        return self.theta

    def odds_given(self, others: np.ndarray, p: int) -> np.ndarray:
        return np.full(others.shape, logit(self.theta))


@dataclass(frozen=True)
class BetaBinomial(Prior):
    """Each predictor is in with probability θ, and θ ~ Beta(a, b)."""

    a: float
    b: float

    def first_theta(self, p: int) -> float:
        return 0.5

    def update(self, gamma: np.ndarray) -> float:
        # (Σp_j + a − 1)/(a + b + p − 2), kept strictly inside (0, 1) even when a or b is below 1.
        m = float(gamma.sum())
        inside, outside = max(m + (self.a - 1), 1e-15), max(len(gamma) - m + (self.b - 1), 1e-15)
        return min(inside / (inside + outside), 1 - 1e-15)

    def log_joint(self, gamma: np.ndarray, theta: float) -> float:
        log_density = (self.a - 1) * math.log(theta) + (self.b - 1) * math.log1p(-theta)
        return super().log_joint(gamma, theta) + log_density

    def log_marginal(self, gamma: np.ndarray) -> float:
        m = np.count_nonzero(gamma)
        return betaln(self.a + m, self.b + len(gamma) - m) - betaln(self.a, self.b)

    def odds_given(self, others: np.ndarray, p: int) -> np.ndarray:
        """The prior log odds of γ_j = 1 when this many of the other predictors are in."""
        return np.log((self.a + others) / (self.b + p - 1 - others))

    def marginal_odds(self, gamma: np.ndarray) -> np.ndarray:
        m, p = np.count_nonzero(gamma), len(gamma)
        return np.where(gamma, *self.odds_given(np.array([max(m - 1, 0), min(m, p - 1)]), p))


@dataclass(frozen=True, eq=False)
class LogisticPrior(Prior):
    """Let what is known of each predictor, such as its group or its lag, set its prior odds.

    P(γ_j = 1 | θ) = logistic(z_j'θ), and logistic(θ_k) ~ Beta(a, b). EM estimates θ, so the data
    say how much each feature matters. log g integrates θ out by Laplace's approximation.

    Parameters
    ----------
    features : DataFrame or array
        One row z_j per predictor, matched by name for a DataFrame and by position for an array.
        No intercept is added.
    a, b : float

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.load_diabetes()
    >>> groups = pd.get_dummies(X.columns.isin(["tc", "ldl", "hdl", "tch", "ltg", "glu"]))
    >>> lk.emvs_path(X, y, prior=lk.LogisticPrior(groups)).best().variables
    ('sex', 'bmi', 'map', 'tc', 'ldl', 'ltg')
    """

    features: Any
    _: KW_ONLY
    a: float = 1.0
    b: float = 1.0

    def for_columns(self, names: Sequence[Hashable]) -> "LogisticPrior":
        require_positive(a=self.a, b=self.b)
        z = np.asarray(rows_for(self.features, names), dtype=float).reshape(len(names), -1)
        if not np.isfinite(z).all():
            raise ValueError("The prior's features have gaps or infinite values: fill them in.")
        return replace(self, features=z)

    def log_odds(self, gamma: np.ndarray, theta: np.ndarray) -> np.ndarray:
        return self.features @ theta

    def log_joint(self, gamma: np.ndarray, theta: np.ndarray) -> float:
        odds = self.features @ theta
        log_density = np.sum(self.a * theta - (self.a + self.b) * np.logaddexp(0, theta))
        return gamma @ odds - np.logaddexp(0, odds).sum() + log_density

    def _slope_and_curvature(self, gamma: np.ndarray, theta: np.ndarray) -> tuple[Any, Any]:
        z, weight = self.features, self.a + self.b
        fitted, own = expit(z @ theta), expit(theta)
        slope = (gamma - fitted) @ z + self.a - weight * own
        return slope, (z.T * fitted * (1 - fitted)) @ z + np.diag(weight * own * (1 - own))

    def update(self, gamma: np.ndarray) -> np.ndarray:
        # A logistic regression of p_j on z_j: Newton's method, halving any step that overshoots.
        theta = np.zeros(self.features.shape[1])
        height = self.log_joint(gamma, theta)
        for _ in range(100):
            slope, curvature = self._slope_and_curvature(gamma, theta)
            step = np.linalg.solve(curvature, slope)
            if step @ slope < 1e-10:
                return theta + step
            while (reached := self.log_joint(gamma, theta + step)) < height:
                step /= 2
            theta, height = theta + step, reached
        return theta

    def log_marginal(self, gamma: np.ndarray) -> float:
        theta = self.update(gamma)
        _, curvature = self._slope_and_curvature(gamma, theta)
        log_width = -np.linalg.slogdet(curvature / (2 * np.pi))[1] / 2
        return self.log_joint(gamma, theta) + log_width - len(theta) * betaln(self.a, self.b)


@dataclass(frozen=True, eq=False)
class NetworkPrior(Prior):
    """A Markov random field: a predictor is likelier to be in when its neighbours are.

    π(γ) ∝ exp(μ Σγ_j + γ'Wγ/2) with μ = logit θ, so that W = 0 is the prior with a fixed θ.
    The E step is the mean-field one, p_j = logistic(t [μ + l_j + Σ_k W_jk p_k]).

    Parameters
    ----------
    links : DataFrame, array or SciPy sparse array
        W, symmetric with a zero diagonal. A DataFrame is matched to the predictors by name.
    theta : float
        The prior probability of a predictor none of whose neighbours is in.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.Truth(p=30, signals=[1, 0.3, 1]).sample(60)
    >>> chain = 3 * (np.eye(30, k=1) + np.eye(30, k=-1))
    >>> lk.emvs_path(X, y, prior=lk.NetworkPrior(chain, theta=0.02)).best().variables
    ('x0', 'x1', 'x2')
    """

    links: Any
    _: KW_ONLY
    theta: float

    def for_columns(self, names: Sequence[Hashable]) -> "NetworkPrior":
        require_probability(self.theta)
        links = self.links if hasattr(self.links, "T") else np.asarray(self.links)
        W = sparse.csr_array(rows_for(rows_for(links, names).T, names), dtype=float)
        if not np.isfinite(W.data).all() or W.diagonal().any() or abs(W - W.T).max() > 1e-12:
            raise ValueError("links must be finite and symmetric, with zeros on the diagonal.")
        return replace(self, links=W)

    def update(self, gamma: np.ndarray) -> float:
        return self.theta

    def log_odds(self, gamma: np.ndarray, theta: float) -> np.ndarray:
        return logit(theta) + self.links @ gamma

    def e_step(self, evidence: np.ndarray, gamma: np.ndarray, theta: Any, t: float) -> np.ndarray:
        # Neighbours that all move at once can oscillate. A step this short always climbs, as the
        # entropy curves down by at least 4 and γ'Wγ/2 by at most W's largest absolute row sum.
        pace = 1 / (1 + abs(self.links).sum(axis=1).max() / 4)
        for _ in range(1000):
            move = super().e_step(evidence, gamma, theta, t) - gamma
            gamma = gamma + pace * move
            if np.abs(move).max() < 1e-10:
                break
        return gamma

    def log_joint(self, gamma: np.ndarray, theta: float) -> float:
        return super().log_joint(gamma, theta) + gamma @ (self.links @ gamma) / 2


def choose_prior(a: float, b: float, theta: float | None, prior: Prior | None) -> Prior:
    """The one prior that a public call's options describe."""
    if ((a, b) != (1, 1)) + (theta is not None) + (prior is not None) > 1:
        raise ValueError("Give only one of: a and b, a fixed theta, or a prior.")
    if theta is not None:
        require_probability(theta)
        return FixedTheta(theta)
    require_positive(a=a, b=b)
    return prior or BetaBinomial(a, b)


def require_positive(**options: Any) -> None:
    """Refuse, by name, any option that is not a positive number or a list of them."""
    for name, value in options.items():
        if not (np.size(value) and np.all(np.isfinite(value) & np.greater(value, 0))):
            raise ValueError(f"{name} must be positive and finite, not {value}.")


def require_probability(theta: float) -> None:
    """Refuse a θ that leaves the data nothing to decide."""
    if not 0 < theta < 1:
        raise ValueError(f"theta must lie strictly between 0 and 1, not {theta}.")


def rows_for(table: Any, names: Sequence[Hashable]) -> Any:
    """A table's rows in the predictors' order: by name if it has names, else by position."""
    if isinstance(table, pd.DataFrame | pd.Series) and not isinstance(table.index, pd.RangeIndex):
        if missing := [name for name in names if name not in table.index]:
            raise ValueError(f"No entry was given for {missing[:5]}: label one for each predictor.")
        return table.loc[list(names)]
    if np.shape(table)[0] != len(names):
        raise ValueError(
            f"{np.shape(table)[0]} entries were given for {len(names)} predictors. If constant "
            "columns were left out or categories expanded, use a pandas object labelled by name."
        )
    return table
