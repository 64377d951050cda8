"""How well a grouping describes returns that it has not seen."""

import math

import numpy as np

from peermap.core.compiled import kernel
from peermap.core.groups import renumber
from peermap.core.protocols import Flags, Floats, Labels

FEWEST_RETURNS = 3  # two companies correlate perfectly, whatever they do
ROWS_AT_ONCE = 200  # bounds the memory of a large market's intermediate tables


def peer_correlations(returns: Floats, labels: Labels) -> Floats:
    """Each day's correlation, across companies, between own and peer return.

    A company's peer return is the mean of the others in its group, or of all others if it is
    alone. A company without a return sits out that day.

    Parameters
    ----------
    returns
        Shape (days, companies).
    labels
        Shape (groupings, companies).

    Returns
    -------
    Shape (groupings, days); NaN on a day when no two returns differ.
    """
    returns = np.array(returns, dtype=np.float64, order="C")
    labels = renumber(labels)
    known = np.isfinite(returns)
    counts = known.sum(axis=1, keepdims=True)
    highest = returns.max(axis=1, where=known, initial=-np.inf)
    lowest = returns.min(axis=1, where=known, initial=np.inf)
    returns -= returns.sum(axis=1, where=known, keepdims=True) / np.maximum(counts, 1)
    correlations = np.empty((len(labels), len(returns)))
    n_groups = labels.max(initial=0) + 1
    totals = np.empty(n_groups)
    sizes = np.empty(n_groups)
    _peer_correlations(returns, known, labels, totals, sizes, correlations)
    correlations[:, (counts[:, 0] < FEWEST_RETURNS) | (lowest == highest)] = np.nan
    return correlations


def peer_r2(correlations: Floats) -> Floats:
    """Peer R² of each grouping: the mean square of its `peer_correlations`.

    It takes a minus sign where peers move against their companies on average. Otherwise one
    group for all would score a perfect 1, since a company's return is then all that its peers'
    mean lacks.
    """
    days = np.isfinite(correlations).sum(axis=-1)
    squares = np.nansum(correlations**2, axis=-1) / np.where(days > 0, days, np.nan)
    return np.copysign(squares, np.nansum(correlations, axis=-1))


def pair_correlations(returns: Floats, least_days: int) -> Floats:
    """(companies, companies): correlations on the days that each pair shares.

    As ``DataFrame.corr(min_periods=least_days)``, but by matrix products, which are much faster.
    """
    known = np.isfinite(returns)
    # Measured from a return of its own, a company that never moves is exactly 0.
    first = returns[known.argmax(axis=0), np.arange(returns.shape[1])]
    values = np.where(known, returns - first, 0.0)
    present = known.astype(float)
    squares = values**2
    n_companies = returns.shape[1]
    correlations = np.empty((n_companies, n_companies))
    for start in range(0, n_companies, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        days = present[:, rows].T @ present
        days[days < least_days] = np.nan
        # Sums over the days that a pair shares, of the row's company and of the column's.
        own = values[:, rows].T @ present
        other = present[:, rows].T @ values
        spreads = squares[:, rows].T @ present - own**2 / days
        spreads *= present[:, rows].T @ squares - other**2 / days
        spreads[spreads <= 0] = np.nan
        correlations[rows] = (values[:, rows].T @ values - own * other / days) / np.sqrt(spreads)
    return correlations


def within_minus_outside(correlations: Floats, labels: Labels) -> float:
    """Mean correlation with a company's own group, less that with the rest, over companies.

    From Chan, Lakonishok and Swaminathan (2007). `correlations` is companies by companies, NaN
    where unknown. A company that is alone in its group does not count.
    """
    known = np.isfinite(correlations) & ~np.eye(len(labels), dtype=bool)
    together = labels[:, None] == labels
    within = known & together
    outside = known & ~together
    counted = within.any(axis=1) & outside.any(axis=1)
    if not counted.any():
        return np.nan
    rows = correlations[counted]
    gaps = rows.mean(axis=1, where=within[counted]) - rows.mean(axis=1, where=outside[counted])
    return float(gaps.mean())


@kernel()
def _peer_correlations(
    centred: Floats, known: Flags, labels: Labels, totals: Floats, sizes: Floats, out: Floats
) -> None:
    """Plain loops, which compile quickly. `totals` and `sizes` are room for each group's sums."""
    n_days, n_companies = centred.shape
    for day in range(n_days):
        for row in range(len(labels)):
            for group in range(len(totals)):
                totals[group] = 0.0
                sizes[group] = 0.0
            count = 0.0
            own_squares = 0.0
            for company in range(n_companies):
                if known[day, company]:
                    own = centred[day, company]
                    totals[labels[row, company]] += own
                    sizes[labels[row, company]] += 1
                    count += 1
                    own_squares += own * own
            products = 0.0
            total = 0.0
            squares = 0.0
            for company in range(n_companies):
                if known[day, company]:
                    own = centred[day, company]
                    group = labels[row, company]
                    if sizes[group] > 1:
                        peers = (totals[group] - own) / (sizes[group] - 1)
                    else:
                        peers = -own / (count - 1)
                    products += own * peers
                    total += peers
                    squares += peers * peers
            out[row, day] = products / math.sqrt(own_squares * (squares - total * total / count))
