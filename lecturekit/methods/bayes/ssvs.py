"""SSVS (George and McCulloch, 1993): sample the posterior whose modes EMVS finds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import UnsuitableError, listed, warn
from ...numerics.threads import in_threads, tame_threads
from ...results.model import Model
from .defaults import default_v0, slabs_for
from .posterior import Posterior
from .priors import require_positive
from .search import explore

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BATCHES = 10  # per chain; their scatter measures the Monte Carlo error


class SSVSResult:
    """Draws of γ from its posterior.

    Attributes
    ----------
    inclusion, mc_error : Series
        P(γ_j = 1 | y) for each predictor, and its Monte Carlo standard error.
    rhat : Series
        Split R-hat of each γ_j: near 1 if the halves of all chains agree. Above 1.05, they do not.
    variables : tuple
        The input columns with an inclusion probability above ½.
    sizes : DataFrame
        The model's size at each draw, with a column for each chain.
    models : Series
        The share of the draws spent in each model visited, largest first.
    v0, v1, noise_guess : float
        The prior that was used.
    """

    def __init__(
        self, posterior: Posterior, v0: float, draws: list[list[np.ndarray]], means: np.ndarray
    ) -> None:
        self.design = design = posterior.data.design
        self.v0, self.v1, self.noise_guess = float(v0), posterior.v1, posterior.noise_guess
        self._posterior, self._draws = posterior, draws
        self.inclusion = design.labelled(means.mean(axis=0), "inclusion")
        self.mc_error = design.labelled(means.std(axis=0, ddof=1) / len(means) ** 0.5, "mc_error")
        self.variables = design.variables(np.flatnonzero(self.inclusion > 0.5))
        sizes = np.transpose([[len(columns) for columns in chain] for chain in draws])
        self.sizes = pd.DataFrame(sizes).rename_axis(index="draw", columns="chain")
        half = len(sizes) // 2
        halves = [part for chain in draws for part in (chain[:half], chain[-half:])]
        counts = [np.bincount(np.concatenate(part), minlength=design.p) for part in halves]
        self.rhat = design.labelled(split_rhat(np.array(counts) / half, half), "rhat")

    @property
    def models(self) -> pd.Series:
        visits = Counter(tuple(columns) for chain in self._draws for columns in chain)
        names = [tuple(self.design.names[j] for j in columns) for columns in visits]
        shares = pd.Series([*visits.values()], pd.Index(names, tupleize_cols=False), name="share")
        return (shares / self.sizes.size).sort_values(ascending=False, kind="stable")

    @property
    def table(self) -> pd.DataFrame:
        """Inclusion probability, Monte Carlo error and R-hat, likeliest predictor first."""
        table = pd.concat([self.inclusion, self.mc_error, self.rhat], axis=1)
        return table.sort_values("inclusion", ascending=False, kind="stable")

    def best(self) -> Model:
        """The visited model with the highest log g, which predicts by its posterior mean."""
        posterior, every = self._posterior, np.arange(self.design.p)
        visited = dict.fromkeys(tuple(columns) for chain in self._draws for columns in chain)
        gammas = (np.isin(every, columns) for columns in visited)
        gamma = posterior.independent(max(gammas, key=lambda gamma: posterior.fit(gamma)[0]))
        return Model(self.design, every[gamma], "SSVS's best model", **posterior.estimate(gamma))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The trace plot: each chain's model size, draw by draw."""
        from . import plots

        return plots.trace(self.sizes, ax)

    def __repr__(self) -> str:
        draws, chains = self.sizes.shape
        return (
            f"SSVS: {chains} chains of {draws:,} draws, largest R-hat {self.rhat.max():.2f}.\n"
            f"More likely in than out: {listed(self.variables, most=25) or 'none'}.\n"
            f"The prior has v0 = {self.v0:.3g}, {self._posterior}.\n"
            "See .table, .models, .best() and .plot()."
        )


@tame_threads
def ssvs(
    X: Table,
    y: Response,
    *,
    v0: float | None = None,
    draws: int = 1000,
    chains: int = 4,
    seed: Any = 0,
    **prior_options: Any,
) -> SSVSResult:
    """Estimate P(γ_j = 1 | y) under the model of `emvs_path`, by Gibbs sampling.

    With β, σ and θ integrated out, and K = I + X diag(v_γ) X'::

        π(γ | y) ∝ π(γ) |K|^(−½) (ν s₀² + y'K⁻¹y)^(−(n + ν)/2).

    One draw offers the place of one predictor to all those outside, so that near twins change
    places, and then updates every γ_j in turn, given the others. A sampler that also drew β would
    stick when v0 is small, since a β_j drawn from a narrow spike keeps γ_j at 0.

    Parameters
    ----------
    v0 : float
        The spike's variance, which may be 0. By default 1/(8n), the narrowest of `emvs_path`.
    draws, chains
        Each chain starts from the model that the search of `emvs_path` finds, with random
        predictors added. It discards draws/4 draws, and keeps ``draws``.
        If the chains disagree, a warning says so.
    **prior_options
        v1, preprocess, a, b, theta, nu and noise_guess, with the defaults of `emvs_path`.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.Truth(p=12, signals=2, snr=2).sample(100, seed=1)
    >>> lk.ssvs(X, y, draws=200).variables
    ('x0', 'x6')
    """
    from tqdm import tqdm

    design = prepare(X, y)
    if not design.p:
        raise UnsuitableError("X has no column that varies, so there is nothing to sample.")
    if "prior" in prior_options:
        raise ValueError("ssvs takes no structured prior. Give a and b, or a fixed theta.")
    require_positive(chains=chains)
    posterior, likely, _ = explore(slabs_for(design, **prior_options))
    v0, v1 = default_v0(posterior)[0] if v0 is None else v0, posterior.v1
    if np.ndim(v0) or not 0 <= v0 < v1:
        raise ValueError(f"v0 must be one number, at least 0 and below v1 = {v1}, not {v0}.")
    if draws < 2 * BATCHES:
        raise ValueError(f"draws must be at least {2 * BATCHES}, so that they can be checked.")
    sharp = replace(posterior, data=posterior.data.less_spike(v0), v1=v1 - v0)

    kept: list[list[np.ndarray]] = [[] for _ in range(chains)]
    means = np.zeros((chains, BATCHES, design.p))
    batch, burn_in = np.arange(draws) * BATCHES // draws, draws // 4
    rngs, ended = np.random.default_rng(seed).spawn(chains), Event()
    bar = tqdm(total=chains * (burn_in + draws), desc="SSVS", delay=1, leave=False)

    def sample(c: int) -> None:
        sweeps = _chain(replace(sharp, data=sharp.data.forgetful()), likely, rngs[c])
        for draw, (columns, odds) in enumerate(islice(sweeps, burn_in + draws), start=-burn_in):
            if ended.is_set():
                return
            bar.update()
            if draw >= 0:
                kept[c].append(columns)
                # P(γ_j = 1 | the rest) has the same mean as γ_j, and less variance.
                means[c, batch[draw]] += expit(odds)

    try:
        in_threads(sample, chains, size=0 if sharp.data.tall else sharp.data.X.size, copies=1)
    finally:
        ended.set()  # after Ctrl-C, chains in other threads stop too
        bar.close()
    means /= np.bincount(batch)[:, None]

    result = SSVSResult(posterior, v0, kept, means.reshape(-1, design.p))
    if len(unsettled := result.rhat.index[result.rhat > 1.05]):
        warn(f"The chains disagree about {listed(list(unsettled))} (R-hat > 1.05). Raise draws.")
    return result


def split_rhat(shares: np.ndarray, length: int) -> np.ndarray:
    """R-hat of zero-or-one draws, from the share of ones in each half chain of this length."""
    within = (shares * (1 - shares)).mean(axis=0) * length / (length - 1)
    between = shares.var(axis=0, ddof=1)
    # Chains that never move agree perfectly, or not at all.
    stuck = np.where(between > 0, np.inf, 1 / length)
    return np.sqrt(1 - 1 / length + np.divide(between, within, out=stuck, where=within > 0))


def _chain(
    posterior: Posterior, likely: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Endless Gibbs sweeps: each gives the model, and the log odds of every γ_j given the rest."""
    from .neighbours import Neighbours  # it loads numba

    data, p = posterior.data, posterior.data.p
    crowd = np.less(rng.random(p), min(0.5, data.n / (4 * p), 20 / p))
    model = Neighbours(posterior, likely | crowd)
    prior_odds = posterior.prior.odds_given(np.arange(p), p)  # type: ignore[attr-defined]
    # Start afresh before rounding errors build up, as they soon do under a very wide slab.
    lifetime = 200 if posterior.v1 * data.squares.max() < 1e6 else 5

    def flip(j: int) -> None:
        nonlocal model
        model.flip(j)
        if model.flips > lifetime:
            model = Neighbours(posterior, model.gamma)

    odds = model.odds()
    while True:
        if model.size:
            # The largest of log odds plus Gumbel noise is a draw in proportion to the odds.
            flip(model.gamma.nonzero()[0][rng.integers(model.size)])
            bids = model.evidence() + rng.gumbel(size=p)
            bids[model.gamma] = -np.inf
            flip(bids.argmax())
        # γ_j becomes 1 if its log odds beat a logistic draw.
        hurdles, j = rng.logistic(size=p), -1
        if not data.tall:  # One pass over X serves all that are likely to enter.
            data.cross(np.flatnonzero((odds > hurdles) & ~model.gamma))
        while (j := model.next_switch(j + 1, hurdles, prior_odds)) < p:
            flip(j)
        odds = model.evidence() + prior_odds[model.size - model.gamma]
        yield model.gamma.nonzero()[0], odds
