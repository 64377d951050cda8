"""The highest Sharpe ratio under a cap on leverage, solved exactly.

A fully invested portfolio with sum |w| <= cap is a positive mix of *pairs*: long 1 in one
group and short up to (cap - 1) / (cap + 1) in another. The highest Sharpe ratio is the
regression of a constant on returns (Britten-Jones 1999). Together they make a non-negative
least squares problem over pairs, which has an answer even if the covariance is singular.
Lawson and Hanson's active set method solves it without listing the pairs, since the best one
to add is long the group of highest gradient and short that of the lowest.
"""

import numpy as np

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats

# The search ends when no pair's gradient is above this share of the largest mean.
TOLERANCE = 1e-10
# A pair that those already held explain up to this share adds only rounding error.
REDUNDANT_PAIR = 1e-13
# Groups added to each side of the shortlist in a round: this many, or this share of the pairs held
# if that is more. Each round factors those pairs anew, so a large answer must take few rounds.
SHORTLIST_STEP = 32
SHORTLIST_GROWTH = 0.25
# A row of pairs holds the long group, the short group, the size of the short leg and the amount.
NO_PAIRS: Floats = np.empty((0, 4))
AMOUNT = 3


def max_sharpe(means: Floats, covariances: Floats, cap: float) -> Floats:
    """Weights (batch, groups) that sum to 1, with sum |w| <= cap.

    Where no such portfolio has a positive mean, the one of least variance is returned.
    """
    means = np.ascontiguousarray(means, dtype=np.float64)
    covariances = np.ascontiguousarray(covariances, dtype=np.float64)
    short = (cap - 1) / (cap + 1)
    variances = np.einsum("bii->bi", covariances)
    positions, _ = _regress(_promising(means, variances, short), covariances, short, NO_PAIRS)
    with np.errstate(invalid="ignore"):
        return positions / positions.sum(axis=1, keepdims=True)


def max_sharpe_from_days(means: Floats, deviations: Floats, cap: float, ridge: float = 0) -> Floats:
    """`max_sharpe` for the covariance ``D'D + ridge I``, where D is (days, groups).

    No more pairs than days are ever held, so it solves a shortlist, adds the groups that would
    improve the answer most, and goes on from the pairs it holds. The full covariance is never
    formed.
    """
    short = (cap - 1) / (cap + 1)
    variances = np.einsum("ij,ij->j", deviations, deviations) + ridge
    if not np.isfinite(variances).all():
        return np.full(len(means), np.nan)
    means = _promising(means[None], variances[None], short)[0]
    positions = np.zeros(len(means))
    listed = np.empty(0, dtype=int)
    pairs = NO_PAIRS
    gradient = means
    while _gain(gradient.max(), gradient.min(), short) > TOLERANCE * np.abs(means).max():
        order = np.argsort(gradient, kind="stable")
        if np.isin(order[[0, -1]], listed).all():
            break
        # Newcomers go last, since the pairs name groups by their place in the list.
        waiting = order[~np.isin(order, listed)]
        step = max(SHORTLIST_STEP, int(SHORTLIST_GROWTH * len(pairs)))
        listed = np.r_[listed, np.union1d(waiting[:step], waiting[-step:])]
        chosen = deviations[:, listed]
        covariance = chosen.T @ chosen + ridge * np.eye(len(listed))
        solved, pairs = _regress(means[listed][None], covariance[None], short, pairs)
        pairs = pairs[pairs[:, AMOUNT] > 0]
        positions = np.zeros(len(means))
        positions[listed] = solved[0]
        risk = (chosen @ solved[0]) @ deviations + ridge * positions
        gradient = means * (1 - means @ positions) - risk
    return positions / positions.sum()


def _gain(highest: Floats, lowest: Floats, short: float) -> Floats:
    """The value of the best pair, given the highest and lowest value of a group."""
    return highest - short * np.minimum(lowest, 0)


def _promising(means: Floats, variances: Floats, short: float) -> Floats:
    """Replace hopeless rows of means by equal ones, whose best portfolio has least variance."""
    highest = means.max(axis=1)
    lowest = means.min(axis=1)
    hopeless = _gain(highest, lowest, short) <= 2 * TOLERANCE * np.maximum(highest, -lowest)
    if not hopeless.any():
        return means
    # Any positive level would do; one near the volatilities keeps rounding error small.
    level = np.sqrt(np.abs(variances).max(axis=1, keepdims=True))
    return np.where(hopeless[:, None], np.where(level > 0, level, 1), means)


@kernel(fastmath={"reassoc"})
def _regress(
    means: Floats, covariances: Floats, short: float, start: Floats
) -> tuple[Floats, Floats]:
    """For each row, minimise y'(cov + mean mean')y / 2 - mean'y over positive mixes of pairs.

    Each search begins at the pairs in `start`. Returns every y, and the last row's pairs.
    """
    n_rows, size = means.shape
    positions = np.empty((n_rows, size))
    # Held pairs: their two groups, short leg, amount, and second moments with every group.
    longs = np.empty(size, np.uint64)
    shorts = np.empty(size, np.uint64)
    legs = np.empty(size)
    amounts = np.empty(size)
    moments = np.empty((size, size))
    # The Cholesky factor of the pairs' second moments, with reciprocals on its diagonal.
    factor = np.empty((size, size))
    forward = np.empty(size)
    target = np.empty(size)
    gradient = np.empty(size)
    turns = np.empty((2, size))
    n_held = 0
    for row in range(n_rows):
        mean = means[row]
        covariance = covariances[row]
        n_held = len(start)
        for p in range(n_held):
            longs[p] = start[p, 0]
            shorts[p] = start[p, 1]
            legs[p] = start[p, 2]
            amounts[p] = start[p, AMOUNT]
            pair_mean = mean[longs[p]] - legs[p] * mean[shorts[p]]
            for i in range(size):
                risk = covariance[longs[p], i] - legs[p] * covariance[shorts[p], i]
                moments[p, i] = risk + pair_mean * mean[i]
        n_factored = 0
        is_settled = n_held == 0
        enough = 0.0
        for i in range(size):
            enough = max(enough, TOLERANCE * abs(mean[i]))
            positions[row, i] = 0 * (mean[i] + covariance[i, i])  # hands on a NaN
        for _ in range(100 * size):  # exact arithmetic needs no limit, but rounding could cycle
            if is_settled:
                for i in range(size):
                    gradient[i] = mean[i]
                for p in range(n_held):
                    for i in range(size):
                        gradient[i] -= amounts[p] * moments[p, i]
                best = 0
                worst = 0
                highest = gradient[0]
                lowest = gradient[0]
                for i in range(size):
                    if gradient[i] > highest:
                        best = i
                        highest = gradient[i]
                    if gradient[i] < lowest:
                        worst = i
                        lowest = gradient[i]
                leg = short if lowest < 0 and best != worst else 0.0
                if n_held == size or not highest - leg * lowest > enough:
                    break
                longs[n_held] = best
                shorts[n_held] = worst
                legs[n_held] = leg
                amounts[n_held] = 0
                pair_mean = mean[best] - leg * mean[worst]
                for i in range(size):
                    risk = covariance[best, i] - leg * covariance[worst, i]
                    moments[n_held, i] = risk + pair_mean * mean[i]
                n_held += 1

            # The best amounts of the held pairs, if they could be negative.
            for p in range(n_factored, n_held):
                for q in range(p + 1):
                    whole = moments[p, longs[q]] - legs[q] * moments[p, shorts[q]]
                    rest = whole
                    for r in range(q):
                        rest -= factor[p, r] * factor[q, r]
                    if q < p:
                        factor[p, q] = rest * factor[q, q]
                    else:
                        factor[p, p] = 1 / np.sqrt(rest) if rest > REDUNDANT_PAIR * whole else 0
                rest = mean[longs[p]] - legs[p] * mean[shorts[p]]
                for r in range(p):
                    rest -= factor[p, r] * forward[r]
                forward[p] = rest * factor[p, p]
            n_factored = n_held
            if is_settled and not forward[n_held - 1] > 0:
                break
            for p in range(n_held):
                target[p] = forward[p]
            for p in range(n_held - 1, -1, -1):
                solved = target[p] * factor[p, p]
                target[p] = solved
                for r in range(p):
                    target[r] -= factor[p, r] * solved

            # Move towards them, and drop the first pair to reach zero.
            step = 1.0
            dropped = -1
            for p in range(n_held):
                if target[p] < 0 and amounts[p] <= step * (amounts[p] - target[p]):
                    step = amounts[p] / (amounts[p] - target[p])
                    dropped = p
            for p in range(n_held):
                amounts[p] = max(amounts[p] + step * (target[p] - amounts[p]), 0.0)
            is_settled = dropped < 0
            if not is_settled:
                _drop_from_factor(factor, forward, turns, dropped, n_held)
                n_held -= 1
                n_factored = n_held
                for p in range(dropped, n_held):
                    longs[p] = longs[p + 1]
                    shorts[p] = shorts[p + 1]
                    legs[p] = legs[p + 1]
                    amounts[p] = amounts[p + 1]
                    for i in range(size):
                        moments[p, i] = moments[p + 1, i]
        for p in range(n_held):
            positions[row, longs[p]] += amounts[p]
            positions[row, shorts[p]] -= legs[p] * amounts[p]
    pairs = np.empty((n_held, 4))
    for p in range(n_held):
        pairs[p, 0] = longs[p]
        pairs[p, 1] = shorts[p]
        pairs[p, 2] = legs[p]
        pairs[p, AMOUNT] = amounts[p]
    return positions, pairs


@subroutine(fastmath={"contract"})
def _drop_from_factor(
    factor: Floats, forward: Floats, turns: Floats, dropped: int, n_held: int
) -> None:
    """Take a pair out of the Cholesky factor by Givens rotations, in place of factoring again.

    Each later row moves up, and turning two columns at a time makes it triangular again.
    """
    cosines = turns[0]
    sines = turns[1]
    for p in range(dropped, n_held - 1):
        for q in range(dropped):
            factor[p, q] = factor[p + 1, q]
        carried = factor[p + 1, dropped]
        for q in range(dropped, p):
            following = factor[p + 1, q + 1]
            factor[p, q] = cosines[q] * carried + sines[q] * following
            carried = cosines[q] * following - sines[q] * carried
        diagonal = 1 / factor[p + 1, p + 1] if factor[p + 1, p + 1] > 0 else 0.0
        length = np.sqrt(carried**2 + diagonal**2)
        factor[p, p] = 1 / length if length > 0 else 0.0
        cosines[p] = carried * factor[p, p]
        sines[p] = diagonal * factor[p, p]
        first = forward[p]
        forward[p] = cosines[p] * first + sines[p] * forward[p + 1]
        forward[p + 1] = cosines[p] * forward[p + 1] - sines[p] * first
