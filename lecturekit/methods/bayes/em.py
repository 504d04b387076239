"""The EM loop that climbs to a mode of the spike-and-slab posterior."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr

from .m_step import SOLVERS
from .posterior import Posterior
from .priors import Prior, require_positive


@dataclass(frozen=True)
class Settings:
    """How EM is to run; `emvs_path` explains each."""

    solver: str
    tol: float
    max_iter: int
    anneal: Sequence[float]
    v1_prior: tuple[float, float] | None

    def __post_init__(self) -> None:
        require_positive(tol=self.tol, max_iter=self.max_iter)
        if np.ndim(self.anneal) != 1 or not all(0 < t <= 1 for t in self.anneal):
            raise ValueError("anneal must list inverse temperatures in (0, 1], such as [0.1, 0.5].")
        if (pair := self.v1_prior) is not None and not (np.shape(pair) == (2,) and min(pair) > -1):
            raise ValueError("v1_prior must be a pair (a1, b1), both above -1, such as (-0.5, 0).")
        if self.solver not in SOLVERS:
            raise ValueError(f"solver must be one of {list(SOLVERS)}, not {self.solver!r}.")


class Start(NamedTuple):
    """Where EM sets out from."""

    beta: np.ndarray
    sigma: float
    theta: Any


@dataclass(frozen=True)
class Mode:
    """Where a climb ended, in the units of the preprocessed data."""

    beta: np.ndarray
    sigma: float
    theta: Any
    v0: float
    v1: float
    inclusion: np.ndarray
    history: list[float]
    converged: bool


def run_em(posterior: Posterior, v0: float, start: Start, settings: Settings) -> Mode:
    """Alternate E and M steps until β stops moving, at each inverse temperature t in turn."""
    data, prior, v1 = posterior.data, posterior.prior, posterior.v1
    beta, sigma2, theta = start.beta, start.sigma**2, start.theta
    inclusion, history, m_step = np.zeros(data.p), [], SOLVERS[settings.solver]
    for t in (*settings.anneal, 1.0):
        inclusion = prior.e_step(slab_evidence(beta**2 / sigma2, v0, v1), inclusion, theta, t)
        for _ in range(settings.max_iter):
            # M step
            penalty = inclusion / v1 + (1 - inclusion) / v0
            previous, (beta, sse) = beta, m_step(data, penalty)
            squares = beta * beta
            sigma2 = (sse + squares @ penalty + posterior.prior_sse) / (posterior.df + data.p)
            squares /= sigma2
            theta = prior.update(inclusion)
            if settings.v1_prior:
                # Were the slab to shrink into the spike, nothing would tell the two apart.
                floor = min(10 * v0, posterior.v1)
                v1 = max(slab_variance(inclusion, squares, *settings.v1_prior), floor)

            # E step
            evidence = slab_evidence(squares, v0, v1)
            inclusion = prior.e_step(evidence, inclusion, theta, t)

            # Straight after an E step, Q plus the entropy of γ is the log posterior of (β, σ, θ).
            misfit = (posterior.df + data.p) * math.log(sigma2)
            misfit += (sse + posterior.prior_sse) / sigma2
            spike = data.p * math.log(v0) + squares.sum() / v0
            entropy = (entr(inclusion) + entr(1 - inclusion)).sum() / t
            objective = inclusion @ evidence - (misfit + spike) / 2 + entropy
            if settings.v1_prior:
                a1, b1 = settings.v1_prior
                objective += b1 * np.log(v1) - (a1 + b1 + 2) * np.log1p(v1)
            history.append(objective + prior.log_joint(inclusion, theta))

            change = beta - previous
            if converged := bool(change @ change <= settings.tol):
                break
    return Mode(beta, np.sqrt(sigma2), theta, v0, v1, inclusion, history, converged)


def slab_evidence(squares: np.ndarray, v0: float, v1: float) -> np.ndarray:
    """l_j, the log of the slab's density over the spike's, given `squares` = β_j²/σ²."""
    return math.log(v0 / v1) / 2 + squares * ((1 / v0 - 1 / v1) / 2)


def slab_variance(inclusion: np.ndarray, squares: np.ndarray, a1: float, b1: float) -> float:
    """M step for v1 under π(v1) ∝ v1^b₁ (1 + v1)^(−a₁−b₁−2): the positive root of a quadratic."""
    P, B = inclusion.sum(), inclusion @ squares
    h, k = B - P + 2 * b1, P + 2 * a1 + 4
    return (h + np.sqrt(h**2 + 4 * k * B)) / (2 * k)


def threshold(mode: Mode, prior: Prior) -> Any:
    """The |β_j| above which p_j > ½: σ √(2 v0 log(ωc) c²/(c² − 1)), with ω the odds against."""
    log_omega_c = np.log(mode.v1 / mode.v0) / 2 - prior.log_odds(mode.inclusion, mode.theta)
    return mode.sigma * np.sqrt(2 * np.maximum(log_omega_c, 0) / (1 / mode.v0 - 1 / mode.v1))
