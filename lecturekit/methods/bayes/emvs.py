"""EMVS (Ročková and George, 2014): run EM over a grid of spike variances and rank the models."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ...inputs.prepare import prepare
from ...inputs.table import Response, Table
from ...messages import warn
from ...numerics.threads import in_threads, tame_threads
from .defaults import default_v0, slabs_for
from .em import Mode, Settings, Start, run_em
from .posterior import Posterior
from .priors import require_positive, rows_for
from .results import EMVSModel, EMVSPath
from .search import Summit, climb, explore, height


@tame_threads
def emvs_path(
    X: Table,
    y: Response,
    *,
    v0: ArrayLike | None = None,
    start: ArrayLike | None = None,
    warm_start: bool = False,
    search: bool | None = None,
    tol: float | None = None,
    max_iter: int = 1000,
    anneal: Sequence[float] = (),
    v1_prior: tuple[float, float] | None = None,
    solver: str = "auto",
    **prior_options: Any,
) -> EMVSPath:
    """Select predictors by finding modes of a spike-and-slab posterior with the EM algorithm.

    β_j ~ N(0, σ²v1) if predictor j is in the model (γ_j = 1), and N(0, σ²v0) if it is not.
    The E step finds p_j = P(γ_j = 1 | β, σ, θ). The M step is the ridge regression
    β = (X'X + D)⁻¹X'y with D = diag(p_j/v1 + (1 − p_j)/v0). Predictors with p_j > ½ are
    selected, and ``.best()`` is the selection with the highest `log_g`.

    Parameters
    ----------
    v0 : float or list
        The spike's variances. By default eight, doubling from 1/(8n) to 16/n, or to 2/n
        if n < p < 8n.
    start : float or one per predictor
        The first β, with σ = 1 and θ = ½, as in the published method. By default EM starts from
        the search's model (or else zero) and, if p ≤ n/2, from the fit with every predictor in
        the slab. Each v0 keeps the higher log g, less any column that the others determine.
    warm_start : bool
        Work from the largest v0 down, starting each from the β and σ of the one before.
    search : bool
        Also add and remove predictors while log g rises, starting from none, from many, from
        pairs of near twins and from EM's models. The result comes last on the path. By default,
        done unless ``start`` or ``v1_prior`` is given.
    tol, max_iter
        Stop when the squared change in β is at most ``tol`` (by default Var(y)/(1000 n)),
        or, with a warning, after ``max_iter`` iterations.
    anneal : list of float
        Rising inverse temperatures t in (0, 1]. EM converges with each E step's log odds
        multiplied by each t in turn, and last with t = 1. Every t has its own objective.
    v1_prior : (a1, b1)
        A heavy-tailed slab: EM also estimates v1, under π(v1) ∝ v1^b1 (1 + v1)^(−a1−b1−2),
        keeping it above 10 v0. ``coef`` uses the estimate. log g uses the v1 given, so that
        the models can be compared.
    solver : {"auto", "primal", "dual", "sdca"}
        The M step's p equations, its n equations, or stochastic dual coordinate ascent.
    **prior_options
        The keywords below, which `log_g` and `ssvs` take too.

    Other Parameters
    ----------------
    v1 : float
        The slab's variance. By default it is chosen from 1, 10, 100, ... together with the
        search's model, and ``noise_guess`` is 1/v1. It stays at 1 unless the fit is close or the
        coefficients are large. Nothing is chosen, and each defaults to 1, if either is given, if
        ``start`` or ``v1_prior`` is, or if the data are not standardised.
    preprocess : {"standardize", "center", "none"}
        Standardise X and y, or only centre X, or leave X alone. y is always centred.
        v0, v1, ``start``, ``tol`` and ``noise_guess`` refer to the preprocessed data.
    a, b, theta, prior
        The prior on γ: θ ~ Beta(a, b), or a fixed θ, or a `LogisticPrior` or `NetworkPrior`.
    nu, noise_guess : float
        σ² ~ IG(ν/2, ν s₀²/2): a guess s₀² at σ², worth ν rows.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.Truth(p=500, signals=3, snr=4).sample(100, seed=1)
    >>> lk.emvs_path(X, y).best().variables
    ('x0', 'x166', 'x333')
    """
    published = start is not None or v1_prior is not None
    if published and prior_options.get("v1") is None:
        prior_options["v1"] = 1.0
    search = not published if search is None else search
    slabs = slabs_for(prepare(X, y), **prior_options)
    summit = explore(slabs) if search or len(slabs) > 1 else None
    posterior = summit.posterior if summit else slabs[0]

    grid = default_v0(posterior) if v0 is None else _checked_grid(v0, posterior.v1)
    tol = posterior.data.yy / posterior.data.n**2 / 1000 if tol is None else tol
    settings = Settings(solver, tol, max_iter, anneal, v1_prior)
    starts = _starts(posterior, start, summit if search else None)
    models = _modes(posterior, grid, starts, settings, warm_start)
    if start is None:
        models = [_without_copies(posterior, model) for model in models]
    path = EMVSPath(posterior, [*models, _search(summit, models)] if search and summit else models)
    if unsettled := [f"{model.v0:.3g}" for model in models if not model.converged]:
        warn(f"EM had not settled at v0 = {', '.join(unsettled)}. Raise max_iter, or tol.")
    return path


@tame_threads
def log_g(X: Table, y: Response, variables: Iterable[Hashable], **prior_options: Any) -> float:
    """The log posterior probability of the model with these variables, up to a constant.

    The spike is a point mass at zero. For m columns X_γ and A = X_γ'X_γ + I/v1,

        log g = −½ log|v1 A| − ((n + ν)/2) log(ν s₀² + y'y − y'X_γ A⁻¹ X_γ'y) + log π(γ).

    The prior's options and defaults are those of `emvs_path`. X must hold every candidate, since
    π(γ) depends on p. The default v1 takes a search, so to score many models give the ``v1``
    and ``noise_guess`` that `emvs_path` reports.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.load_diabetes()
    >>> lk.log_g(X, y, ["bmi", "ltg"]) > lk.log_g(X, y, ["bmi", "ltg", "age"])
    True
    """
    design = prepare(X, y)
    gamma = np.isin(np.arange(design.p), design.columns_of(variables))
    slabs = slabs_for(design, **prior_options)
    return (explore(slabs).posterior if len(slabs) > 1 else slabs[0]).fit(gamma)[0]


def _checked_grid(v0: ArrayLike, v1: float) -> np.ndarray:
    grid = np.asarray(v0, dtype=float).ravel()
    require_positive(v0=grid)
    if grid.max() >= v1:
        raise ValueError(f"The spike must be narrower than the slab: v0 = {grid.max()}, v1 = {v1}.")
    return grid


def _starts(posterior: Posterior, start: ArrayLike | None, summit: Summit | None) -> list[Start]:
    data, prior = posterior.data, posterior.prior
    given = rows_for(start, data.design.names) if start is not None and np.ndim(start) else start
    beta, theta = np.full(data.p, 0 if start is None else given, float), prior.first_theta(data.p)
    if not np.isfinite(beta).all():
        raise ValueError("start must be finite.")
    starts = [Start(beta, 1.0, theta)]
    if start is None and summit:
        starts = [Start(*posterior.mode(summit.gamma), prior.update(summit.gamma.clip(1e-9, 0.99)))]
    # From few predictors, EM tends to leave too much out; from all, to keep too much in.
    # With few rows to each predictor, the full fit is mostly noise and leads nowhere.
    if start is None and 2 * data.p <= data.n:
        starts.append(Start(*posterior.mode(np.ones(data.p, dtype=bool)), theta))
    return starts


def _modes(
    posterior: Posterior,
    grid: np.ndarray,
    starts: list[Start],
    settings: Settings,
    warm_start: bool,
) -> list[EMVSModel]:
    """EM's model for each v0."""
    from tqdm import tqdm

    data, order = posterior.data, np.argsort(-grid)

    def mode(k: int) -> EMVSModel:
        own = posterior if data.tall else replace(posterior, data=data.forgetful())
        peaks = [run_em(own, grid[order[k]], start, settings) for start in starts]
        if warm_start:
            starts[:] = [Start(peak.beta, peak.sigma, starts[-1].theta) for peak in peaks]
        rivals = (EMVSModel(own, peak.inclusion > 0.5, peak) for peak in peaks)
        return max(rivals, key=lambda model: model.log_g)

    bar = partial(tqdm, desc="EMVS", total=len(grid), unit="v0", delay=1, leave=False)
    size = 0 if warm_start or data.tall else data.X.size  # SciPy's solvers take turns
    found = in_threads(mode, len(grid), size=size, copies=1, shown=bar)
    return [found[k] for k in np.argsort(order)]


def _without_copies(posterior: Posterior, model: EMVSModel) -> EMVSModel:
    """A mode shares an effect among exactly dependent columns. A selection needs only the first."""
    if model.size >= model.n or posterior.is_independent(model.gamma):
        return model
    return EMVSModel(posterior, posterior.independent(model.gamma), model.peak)


def _search(summit: Summit, models: list[EMVSModel]) -> EMVSModel:
    """Climb from EM's best two models too, and take the highest summit of all."""
    from .neighbours import Neighbours  # it loads numba

    posterior, data = summit.posterior, summit.posterior.data
    ranked = sorted(models, key=lambda model: -model.log_g)
    usable = {m.gamma.tobytes(): m.gamma for m in ranked if m.size <= data.n // 2}
    usable.pop(summit.gamma.tobytes(), None)
    climbs = (climb([posterior], gamma) for gamma in list(usable.values())[:2])
    _, gamma, history = max([summit, *climbs], key=height)
    theta, inclusion = posterior.prior.update(gamma), expit(Neighbours(posterior, gamma).odds())
    peak = Mode(*posterior.mode(gamma), theta, 0.0, posterior.v1, inclusion, history, True)
    return EMVSModel(posterior, gamma, peak)
