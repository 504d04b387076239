"""EMVS (Ročková and George, 2014): run EM over a grid of spike variances and rank the models."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..design import Design, prepare
from ..table import Response, Table, warn
from .em import Mode, Settings, run_em
from .evidence import Evidence
from .priors import Prior, choose_prior, require_positive, rows_for
from .regression import Regression
from .results import EMVSModel, EMVSPath
from .ridge import SOLVERS


def emvs_path(
    X: Table,
    y: Response,
    *,
    v0: ArrayLike | None = None,
    v1: float = 1.0,
    preprocess: str = "standardize",
    start: ArrayLike | None = None,
    warm_start: bool = False,
    search: bool | None = None,
    tol: float | None = None,
    max_iter: int = 1000,
    a: float = 1.0,
    b: float = 1.0,
    theta: float | None = None,
    prior: Prior | None = None,
    nu: float = 1.0,
    noise_guess: float = 1.0,
    anneal: Sequence[float] = (),
    v1_prior: tuple[float, float] | None = None,
    solver: str = "auto",
) -> EMVSPath:
    """Select predictors by finding modes of a spike-and-slab posterior with the EM algorithm.

    β_j ~ N(0, σ²v1) if predictor j is in the model (γ_j = 1), and N(0, σ²v0) if it is not.
    The E step finds p_j = P(γ_j = 1 | β, σ, θ). The M step is the ridge regression
    β = (X'X + D)⁻¹X'y with D = diag(p_j/v1 + (1 − p_j)/v0). Predictors with p_j > ½ are
    selected, and ``.best()`` is the selection with the highest `log_g`.

    Parameters
    ----------
    v0 : float or list
        The spike's variances. By default eight, doubling from 1/(8n) to 16/n.
    v1 : float
        The slab's variance. With ``noise_guess``, its default expects noise of at least about
        1/n of y's variance. For a closer fit than that, raise v1 and lower ``noise_guess``.
    preprocess : {"standardize", "center", "none"}
        Standardise X and y, or only centre X, or leave X alone. y is always centred.
        v0, v1, ``start``, ``tol`` and ``noise_guess`` refer to the preprocessed data.
    start : float or one per predictor
        The first β, with σ = 1 and θ = ½. By default EM starts from zero and, if p ≤ n, also
        from the fit with every predictor in the slab; each v0 keeps the higher log g.
    warm_start : bool
        Work from the largest v0 down, starting each from the β and σ of the one before.
    search : bool
        Afterwards, add and remove single predictors while log g rises, and append the result
        if it beats EM's models. By default, done unless ``start`` or ``v1_prior`` is given.
    tol, max_iter
        Stop when the squared change in β is at most ``tol`` (by default Var(y)/(1000 n)),
        or, with a warning, after ``max_iter`` iterations.
    a, b, theta, prior
        The prior on γ: θ ~ Beta(a, b), or a fixed θ, or a `LogisticPrior` or `NetworkPrior`.
    nu, noise_guess : float
        σ² ~ IG(ν/2, ν s²/2): a guess s² at σ², worth ν rows. Ročková and George write λ for s².
    anneal : list of float
        Rising inverse temperatures t in (0, 1]. EM converges with each E step's log odds
        multiplied by each t in turn, and last with t = 1. Every t has its own objective.
    v1_prior : (a1, b1)
        A heavy-tailed slab: EM also estimates v1, under π(v1) ∝ v1^b1 (1 + v1)^(−a1−b1−2),
        keeping it above 10 v0. ``coef`` uses the estimate. log g uses the v1 given, so that
        the models can be compared.
    solver : {"auto", "primal", "dual", "sdca"}
        The M step's p equations, its n equations, or stochastic dual coordinate ascent.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.Truth(p=500, signals=3, snr=4).sample(100, seed=1)
    >>> lk.emvs_path(X, y).best().variables
    ('x0', 'x166', 'x333')
    """
    from tqdm import tqdm

    design = prepare(X, y)
    data = Regression(design, preprocess, nu, noise_guess)
    if v0 is None:
        v0 = 2.0 ** np.arange(-3, 5) * min(1 / data.n, v1 / 64)
    grid = np.asarray(v0, dtype=float).ravel()
    tol = data.yy / data.n**2 / 1000 if tol is None else tol
    prior = choose_prior(a, b, theta, prior).for_columns(design.names)
    _check(grid, v1, tol, max_iter, anneal, v1_prior, solver)
    settings = Settings(v1, prior, SOLVERS[solver], tol, max_iter, tuple(anneal), v1_prior)
    evidence = Evidence(data, v1, prior)

    starts = _starts(start, design, data, settings)
    found = {}
    for k in tqdm(np.argsort(-grid), desc="EMVS", unit="v0", delay=1, leave=False):
        peaks = [run_em(data, grid[k], beta, sigma, settings) for beta, sigma in starts]
        rivals = [EMVSModel(design, evidence, peak.inclusion > 0.5, peak) for peak in peaks]
        found[k] = max(rivals, key=lambda model: model.log_g)
        if warm_start:
            starts = [(peak.beta, peak.sigma) for peak in peaks]
    models = [found[k] for k in range(len(grid))]

    if unsettled := [f"{model.v0:.3g}" for model in models if not model.converged]:
        warn(f"EM had not settled at v0 = {', '.join(unsettled)}. Raise max_iter, or tol.")
    if search or (search is None and start is None and v1_prior is None):
        models += _search(design, evidence, models)
    return EMVSPath(models)


def log_g(
    X: Table,
    y: Response,
    variables: Iterable[Hashable],
    *,
    v1: float = 1.0,
    preprocess: str = "standardize",
    a: float = 1.0,
    b: float = 1.0,
    theta: float | None = None,
    prior: Prior | None = None,
    nu: float = 1.0,
    noise_guess: float = 1.0,
) -> float:
    """The log posterior probability of the model with these variables, up to a constant.

    The spike is a point mass at zero. For q columns X_γ and A = X_γ'X_γ + I/v1,

        log g = −½ log|v1 A| − ((n + ν)/2) log(ν s² + y'y − y'X_γ A⁻¹ X_γ'y) + log π(γ).

    The options are those of `emvs_path`. X must hold every candidate, since π(γ) depends on p.

    Examples
    --------
    >>> import lecturekit as lk
    >>> X, y = lk.load_diabetes()
    >>> lk.log_g(X, y, ["bmi", "ltg"]) > lk.log_g(X, y, ["bmi", "ltg", "age"])
    True
    """
    require_positive(v1=v1)
    design = prepare(X, y)
    prior = choose_prior(a, b, theta, prior).for_columns(design.names)
    gamma = np.isin(np.arange(design.p), design.columns_of(variables))
    return Evidence(Regression(design, preprocess, nu, noise_guess), v1, prior).fit(gamma)[0]


def _check(
    grid: np.ndarray,
    v1: float,
    tol: float,
    max_iter: int,
    anneal: Sequence[float],
    v1_prior: tuple[float, float] | None,
    solver: str,
) -> None:
    require_positive(v1=v1, v0=grid, tol=tol, max_iter=max_iter)
    if grid.max() >= v1:
        raise ValueError(f"The spike must be narrower than the slab: v0 = {grid.max()}, v1 = {v1}.")
    if np.ndim(anneal) != 1 or not all(0 < t <= 1 for t in anneal):
        raise ValueError("anneal must list inverse temperatures in (0, 1], such as [0.1, 0.5].")
    if v1_prior is not None and not (np.shape(v1_prior) == (2,) and min(v1_prior) > -1):
        raise ValueError("v1_prior must be a pair (a1, b1), both above -1, such as (-0.5, 0).")
    if solver not in SOLVERS:
        raise ValueError(f"solver must be one of {list(SOLVERS)}, not {solver!r}.")


def _starts(
    start: ArrayLike | None, design: Design, data: Regression, settings: Settings
) -> list[tuple[np.ndarray, float]]:
    """The pairs (β, σ) from which EM sets out."""
    if start is not None:
        given = rows_for(start, design.names) if np.ndim(start) else start
        beta = np.full(data.p, given, dtype=float)
        if not np.isfinite(beta).all():
            raise ValueError("start must be finite.")
        return [(beta, 1.0)]
    # From zero, EM tends to leave too much out; from the full fit, to keep too much in.
    # The full fit of wide data passes through every point, and says nothing.
    starts = [(np.zeros(data.p), 1.0)]
    if data.tall:
        beta, sse = settings.solver(data, np.full(data.p, 1 / settings.v1))
        total = sse + beta @ beta / settings.v1 + data.prior_sse
        starts.append((beta, np.sqrt(total / (data.df + data.p))))
    return starts


def _search(design: Design, evidence: Evidence, models: list[EMVSModel]) -> list[EMVSModel]:
    """Climb from the empty model and from EM's best two; return the summit, if it is new."""
    data = evidence.data
    # Each step costs q²p, and a wide model with more than n/2 predictors is no place to begin.
    ranked = sorted(models, key=lambda model: -model.log_g)
    usable = {m.gamma.tobytes(): m.gamma for m in ranked if data.tall or m.size <= data.n // 2}
    origins = [gamma for gamma in list(usable.values())[:2] if gamma.any()]
    climbs = [evidence.climb(gamma) for gamma in [*origins, np.zeros(data.p, dtype=bool)]]
    gamma, history = max(climbs, key=lambda climb: climb[1][-1])
    if gamma.tobytes() in usable:
        return []
    beta = np.zeros(data.p)
    beta[gamma] = evidence.fit(gamma)[1]
    sigma = np.sqrt((data.prior_sse + max(data.yy - beta @ data.xy, 0)) / (data.df + gamma.sum()))
    theta, inclusion = evidence.prior.update(gamma), expit(evidence.odds(gamma))
    peak = Mode(beta, sigma, theta, 0.0, evidence.v1, inclusion, history, converged=True)
    return [EMVSModel(design, evidence, gamma, peak)]
