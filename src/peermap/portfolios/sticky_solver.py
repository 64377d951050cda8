"""Least variance plus a charge for trading, within bounds, by OSQP.

Few companies are ever held. So OSQP solves a shortlist, starting from the holdings, and the
companies that would improve its answer join the list until there is none.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from peermap.core.errors import PeermapError
from peermap.core.protocols import Floats
from peermap.covariances.factor_models import Covariance

SHORTLIST_STEP = 40
SOLVER_SETTINGS = {
    "eps_abs": 1e-9,
    "eps_rel": 1e-9,
    "max_iter": 50_000,
    # Variances come in units of equal weights'. OSQP's own scaling takes ten times the steps.
    "scaling": 0,
    "rho": 2.0,
    "adaptive_rho_interval": 50,  # in steps, not seconds, so that a run repeats itself
    "verbose": False,
}
# A weight this close to a bound or to the holding is there, and a gain this small is none.
DUST = 1e-7


def least_variance(
    covariance: Covariance, held: Floats, lowest: Floats, highest: Floats, charge: float
) -> Floats:
    """Minimise ``w' covariance w + charge * sum |w - held|`` between the bounds.

    The weights sum to 1, or as near to it as the bounds allow. A company that is not held has a
    lower bound of 0.
    """
    budget = np.clip(1, lowest.sum(), highest.sum())
    if budget == highest.sum():
        return highest
    if budget == lowest.sum():
        return lowest
    listed = held != 0
    calmest = np.argsort(covariance.diagonal(), kind="stable")
    needed = np.searchsorted(highest[calmest].cumsum(), budget) + 1
    if highest[listed].sum() <= budget:
        listed[calmest[: needed + SHORTLIST_STEP]] = True
    weights = np.clip(held, lowest, highest)
    while True:
        shortlist = covariance.select(np.flatnonzero(listed))
        bounds = (lowest[listed], highest[listed])
        weights[listed], price = _solve(
            shortlist.matrix(), held[listed], weights[listed], bounds, budget, charge
        )
        slopes = 2 * (shortlist.common @ weights[listed]) @ covariance.common
        gains = np.where(listed | (highest == 0), 0, price - slopes - charge)
        best = np.argsort(-gains, kind="stable")[:SHORTLIST_STEP]
        if gains[best[0]] <= DUST:
            return _without_dust(weights, [lowest, highest, held], budget)
        listed[best[gains[best] > DUST]] = True


def _solve(
    matrix: Floats,
    held: Floats,
    start: Floats,
    bounds: tuple[Floats, Floats],
    budget: float,
    charge: float,
) -> tuple[Floats, float]:
    """The best weights of a shortlist, and what one more unit of budget would cost.

    The variables are the weights and the purchases. Sales equal purchases but for a constant, so
    ``sum |w - held|`` is twice the purchases less ``sum (w - held)``.
    """
    import osqp

    size = len(held)
    lowest, highest = bounds
    unbounded = np.full(size, np.inf)
    curvature = sparse.csc_matrix(np.triu(2 * matrix))
    curvature.resize(2 * size, 2 * size)  # the purchases have none
    solver = osqp.OSQP(algebra="builtin")
    solver.setup(
        P=curvature,
        q=np.repeat([-charge, 2 * charge], size).astype(float),
        A=_constraints(size).copy(),
        l=np.r_[budget, lowest, np.zeros(size), -held],
        u=np.r_[budget, highest, unbounded, unbounded],
        **SOLVER_SETTINGS,
    )
    solver.warm_start(x=np.r_[start, np.maximum(start - held, 0)])
    answer = solver.solve(raise_error=False)
    if not answer.info.status.startswith("solved"):
        raise PeermapError(f"OSQP found no weights: {answer.info.status}.")
    return answer.x[:size], -answer.y[0]


@lru_cache(maxsize=256)
def _constraints(size: int) -> sparse.csc_matrix:
    """Rows for the budget, the weights, the purchases, and the purchases less the weights."""
    each = sparse.identity(size)
    rows = [[np.ones((1, size)), None], [each, None], [None, each], [-each, each]]
    return sparse.bmat(rows, "csc")


def _without_dust(weights: Floats, resting_places: list[Floats], budget: float) -> Floats:
    """Put weights exactly where they nearly are, so that rounding causes no trade."""
    is_free = np.ones(len(weights), dtype=bool)
    for place in resting_places:
        is_there = is_free & (np.abs(weights - place) < DUST)
        weights[is_there] = place[is_there]
        is_free &= ~is_there
    if is_free.any():
        weights[is_free] += (budget - weights.sum()) * weights[is_free] / weights[is_free].sum()
    return weights
