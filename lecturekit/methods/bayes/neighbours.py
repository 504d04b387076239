"""log g for every model that differs from the present one by a single predictor."""

import math

import numpy as np
from numpy import ndarray
from scipy.linalg import blas

from ...numerics.compiling import cached, compiled
from .cross_products import cholesky, solve
from .posterior import Posterior


class Neighbours:
    """A model γ that takes in or lets go of one predictor at a time, at a cost of mp.

    This is the sweep operator on X'X + I/v1, of which only the model's ``rows`` are kept. For a
    predictor outside, ``pivot`` is the squared length that the model leaves of it and ``link``
    its product with the residual. For one inside, they are −(A⁻¹)_jj and its coefficient.
    """

    def __init__(self, posterior: Posterior, gamma: np.ndarray) -> None:
        data, columns = posterior.data, np.flatnonzero(gamma)
        self.posterior, self.gamma, self.size = posterior, gamma.copy(), len(columns)
        self.members = np.resize(columns, data.p)  # in the order of ``rows``; then spare room
        cross = data.cross(columns)
        factor = cholesky(cross[:, columns], 1 / posterior.v1)
        inverse, coef = solve(factor, np.eye(len(columns))), solve(factor, data.xy[columns])
        self.link = data.xy - coef @ cross
        # A⁻¹ times `cross`, in place, by two triangular solves. The inverse would lose digits.
        half = blas.dtrsm(1.0, factor, cross.T, side=1, lower=1, trans_a=1, overwrite_b=True)
        self.pivot = data.squares + 1 / posterior.v1 - np.einsum("ji,ji->j", half, half)
        self.rows = blas.dtrsm(1.0, factor, half, side=1, lower=1, overwrite_b=True).T
        self.rows[:, columns], self.pivot[columns] = -inverse, -inverse.diagonal()
        self.link[columns] = coef
        self.total = posterior.prior_sse + max(data.yy - coef @ data.xy[columns], 0.0)
        self._constants = float(posterior.v1), float(posterior.df), float(posterior.prior_sse)
        self.flips = 0

    @property
    def _state(self) -> tuple:
        return self.pivot, self.link, self.total, *self._constants

    def evidence(self) -> ndarray:
        """For every j at once, the log likelihood with predictor j in less that with it out."""
        evidence = np.empty(len(self.gamma))
        _fill_evidence(self.gamma, self._state, evidence)
        return evidence

    def odds(self) -> ndarray:
        """The same for log g, which adds the prior."""
        return self.evidence() + self.posterior.prior.marginal_odds(self.gamma)

    def next_switch(self, j: int, hurdles: ndarray, prior_odds: ndarray) -> int:
        """The first predictor from j on that is out with odds above its hurdle, or in without.

        ``prior_odds[k]`` holds when k others are in. With no such predictor, this returns p.
        """
        return _next_switch(self.gamma, self._state, j, hurdles, prior_odds, self.size)

    def flip(self, j: int) -> None:
        """Add predictor j, or remove it."""
        adding, p = not self.gamma[j], len(self.gamma)
        if adding:
            self.pivot[j] = max(self.pivot[j], 1 / self.posterior.v1)
        if adding and self.size == len(self.rows):
            self.rows = np.vstack([self.rows, np.empty((4 + self.size // 2, p))])
        row = self.posterior.data.cross(np.array([j]))[0] if adding else np.empty(p)
        gain = _flip(self.gamma, self.pivot, self.link, self.rows, self.members, self.size, j, row)
        self.total = max(self.total - gain, self.posterior.prior_sse)
        self.size, self.flips = self.size + (1 if adding else -1), self.flips + 1


@compiled
def _evidence(inside: bool, state: tuple, j: int) -> float:
    pivots, links, total, v1, df, floor = state
    link = links[j]
    pivot = pivots[j] if inside else max(pivots[j], 1 / v1)  # it is less only by rounding error
    cost = math.log(abs(pivot)) + df * math.log(max(total - link * link / pivot, floor) / total)
    return ((cost if inside else -cost) - math.log(v1)) / 2


@cached
def _fill_evidence(gamma: ndarray, state: tuple, evidence: ndarray) -> None:
    for j in range(len(gamma)):
        evidence[j] = _evidence(gamma[j], state, j)


@cached
def _next_switch(
    gamma: ndarray, state: tuple, first: int, hurdles: ndarray, prior_odds: ndarray, m: int
) -> int:
    for j in range(first, len(gamma)):
        if (_evidence(gamma[j], state, j) + prior_odds[m - gamma[j]] > hurdles[j]) != gamma[j]:
            return j
    return len(gamma)


@cached
def _flip(
    gamma: ndarray,
    pivot: ndarray,
    link: ndarray,
    rows: ndarray,
    members: ndarray,
    m: int,
    j: int,
    row: ndarray,
) -> float:
    """Sweep on j, and return the fall in the total. For an addition, ``row`` is j's row of X'X."""
    p, sign, inverse, own = len(row), -1 if gamma[j] else 1, 1 / pivot[j], link[j]
    if gamma[j]:  # its row comes out of the table, and the last takes its place
        m, place = m - 1, 0
        while members[place] != j:
            place += 1
        members[place] = members[m]
        for k in range(p):
            row[k], rows[place, k] = rows[place, k], rows[m, k]
    else:  # its row is swept on the members
        for i in range(m):
            rows[m, i] = row[members[i]]
        for i in range(m):
            weight = rows[m, i]
            for k in range(p):
                row[k] -= weight * rows[i, k]
        for i in range(m):
            row[members[i]] = rows[i, j]
        members[m] = j
    for i in range(m):
        weight = row[members[i]] * inverse
        for k in range(p):
            rows[i, k] -= weight * row[k]
        rows[i, j] = sign * weight
    for k in range(p):
        rows[m, k] = scaled = row[k] * inverse
        pivot[k] -= row[k] * scaled
        link[k] -= own * scaled
    gamma[j], link[j], pivot[j], rows[m, j] = sign > 0, sign * own * inverse, -inverse, -inverse
    return own * own * inverse
