"""The search for the model, and the slab, with the highest log g. Published EMVS has none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .posterior import Posterior

if TYPE_CHECKING:
    from .neighbours import Neighbours

PATIENCE = 5  # Predictors that help only together make log g dip first, so allow a few falls.
CHEAP = 10**8  # multiplications, up to which a more thorough search is always worth its time
Met = list[tuple[float, np.ndarray]]  # the models that a walk has met: log g's rise, and γ


class Summit(NamedTuple):
    """Where a climb ended: the prior, the model, and log g at each round."""

    posterior: Posterior
    gamma: np.ndarray
    history: list[float]


def explore(slabs: Sequence[Posterior]) -> Summit:
    """Climb from no predictors, from many, and with pairs added; return the highest summit."""
    data = slabs[0].data
    empty = np.zeros(data.p, dtype=bool)
    if not data.p:
        return climb(slabs, empty)
    # Each of many signals hides behind the rest. But this many can be found one at a time:
    few = min(int(0.7 * data.n / np.log(data.p + 2)), data.p // 2, 100) + 1
    posterior = _best_slab(slabs, ~empty).posterior if data.tall else slabs[0]
    pruned = _prune(posterior)
    crowd = min((gamma for _, gamma in pruned), key=lambda gamma: abs(gamma.sum() - 1.5 * few))
    if 2 * data.p > data.n and data.X.size * few <= CHEAP:
        crowd = _swing(posterior, crowd, few)
    best = max((climb(slabs, gamma) for gamma in (empty, _best(pruned), crowd)), key=height)
    while height(paired := climb(slabs, _with_pairs(best))) > height(best) + 1e-6:
        best = paired
    return best


def height(summit: Summit) -> float:
    """log g on a scale that all slabs share: with its constant, and a prior of 1/v1 on the slab.

    Very large models are few, so each gets much prior probability, and one may top a posterior
    that lies elsewhere. A model of over n/2 predictors must therefore lead clearly.
    """
    slab, gamma, history = summit
    weight = slab.nu / 2 * np.log(slab.noise_guess) - np.log(slab.v1)
    return history[-1] + weight - 5 * (2 * gamma.sum() > slab.data.n)


def climb(slabs: Sequence[Posterior], gamma: np.ndarray) -> Summit:
    """Fit the slab to the model, add predictors, remove predictors; repeat while log g rises."""
    from .neighbours import Neighbours  # it loads numba

    gamma, history = slabs[0].independent(gamma), []
    while True:
        posterior, _, (score,) = _best_slab(slabs, gamma)
        history.append(score)
        model, met = Neighbours(posterior, gamma), [(0.0, gamma)]
        _walk(model, met, _largest(posterior, gamma), PATIENCE)
        _walk(model, met, 0, PATIENCE)
        better = posterior.independent(_best(met))
        if posterior.fit(better)[0] <= score + 1e-6:
            return Summit(posterior, gamma, history)
        gamma = better


def _walk(model: "Neighbours", met: Met, size: int, patience: float = np.inf) -> None:
    """Make the best additions, or removals, up to this size or until log g keeps falling."""
    adding, record, falls = size > model.size, met[-1][0], 0
    while model.size != size and falls < patience:
        gains = np.where(model.gamma == adding, -np.inf, model.odds() * (1 if adding else -1))
        model.flip(int(gains.argmax()))
        met.append((met[-1][0] + gains.max(), model.gamma.copy()))
        record, falls = (met[-1][0], 0) if met[-1][0] > record else (record, falls + 1)


def _prune(posterior: Posterior) -> Met:
    """Repeat ridge regression, dropping the smallest coefficients and freeing the largest."""
    data, met = posterior.data, []
    gamma, weights = np.ones(data.p, dtype=bool), np.ones(())
    while m := gamma.sum():
        if m <= _largest(posterior, gamma):
            met.append((posterior.fit(gamma)[0], gamma))
        # A prior variance of |β| would lead to the Lasso. A higher power is sparser.
        pull = abs(posterior.fit(gamma, weights)[1]) ** 1.2 + 1e-100
        kept = np.sort(np.argsort(-pull)[: int(m * (0.8 if data.n**2 * m <= CHEAP else 0.5))])
        gamma = np.isin(np.arange(data.p), np.flatnonzero(gamma)[kept])
        weights = pull[kept] * len(kept) / pull[kept].sum()
    return met


def _swing(posterior: Posterior, gamma: np.ndarray, few: int) -> np.ndarray:
    """Trade predictors in and out. Small models are avoided: they outscore nearly right ones."""
    from .neighbours import Neighbours

    data, model, met = posterior.data, Neighbours(posterior, gamma), [(0.0, gamma)]
    for size in 4 * [3 * few, few]:
        _walk(model, met, min(size, data.n // 2, data.p))
    return _best(met)


def _with_pairs(summit: Summit) -> np.ndarray:
    """The model, and the few pairs of near twins that would best explain what it leaves."""
    data, gamma = summit.posterior.data, summit.gamma.copy()
    first, second, rho = data.twins
    coef = summit.posterior.fit(gamma)[1]
    r = (data.xy - coef @ data.cross(np.flatnonzero(gamma))) / np.sqrt(data.squares)
    gain = r[first] ** 2 + (r[second] - rho * r[first]) ** 2 / np.maximum(1 - rho**2, 1e-12)
    best = np.argsort(-gain)[:4]
    gamma[first[best]] = gamma[second[best]] = True
    return gamma


def _best_slab(slabs: Sequence[Posterior], gamma: np.ndarray) -> Summit:
    return max((Summit(slab, gamma, [slab.fit(gamma)[0]]) for slab in slabs), key=height)


def _best(met: Met) -> np.ndarray:
    return max(met, key=lambda step: step[0])[1]


def _largest(posterior: Posterior, gamma: np.ndarray) -> int:
    """Additions stop at n/2, as in the other methods, unless a tall table's model is past it."""
    n, p = posterior.data.n, posterior.data.p
    return p if 2 * gamma.sum() > n > p + 1 else min(n // 2, p)
