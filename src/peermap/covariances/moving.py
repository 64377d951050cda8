"""Volatilities and market betas that move from day to day.

Every table here is (days, companies), with NaN in a gap. A path has one row more than its table:
row ``t`` is the forecast for day ``t``, and the last row is for the day after the window.
"""

from dataclasses import dataclass

import numpy as np

from peermap.core.compiled import kernel
from peermap.core.protocols import Flags, Floats
from peermap.data.prints import row_medians

# Half-lives are in rows, so that weekly and monthly data, which have none to spare, get a long one.
SLOW_HALF_LIFE = 250
# The slow average starts from the window's, and that from the typical company's, with the weight
# of this many days. So a recent listing is taken for typical until it shows otherwise.
WINDOW_DAYS = 10
TYPICAL_DAYS = 2
# This many equal returns in a row are a stale price, and not a measure of risk.
STALE_RUN = 5
# Nor is a stretch in which a company moves this little, as one does under a takeover bid. It would
# draw a large weight, and then jump. A gentler calm is believed, down to a floor.
QUIET_RUN = 10
QUIET_SHARE = 0.25
QUIET_FLOOR = 0.5
# All three in volatilities. A move beyond the first is mostly one piece of news, such as earnings,
# and says no more about next month's beta or volatility than a move of that size would.
LASTING_MOVE = 2
CLIP = 3
LARGEST_JUMP = 10


@dataclass(frozen=True)
class Memory:
    """A fast average's half-life, and the weight in days that pulls it to the slow average."""

    half_life: int
    pull: int


COMPANY_MEMORY = Memory(half_life=30, pull=18)
MARKET_MEMORY = Memory(half_life=8, pull=2)
BETA_MEMORY = Memory(half_life=35, pull=40)


def deviations_of(returns: Floats) -> Floats:
    """Returns less their means, with a gap wherever a price is stale, quiet or never moves."""
    live = np.array(returns, dtype=float, order="C")
    live[_is_stale(live)] = np.nan
    live[_is_quiet(live)] = np.nan
    varies = np.fmax.reduce(live) > np.fmin.reduce(live)
    live -= np.where(varies, known_mean(live, axis=0), np.nan)
    return live


def _is_stale(returns: Floats) -> Flags:
    repeats = np.zeros(returns.shape, dtype=bool)
    repeats[1:] = returns[1:] == returns[:-1]
    ends = repeats.copy()
    for days_ago in range(1, STALE_RUN - 1):
        ends[days_ago:] &= repeats[:-days_ago]
    return _with_days_before(ends, STALE_RUN)


def _is_quiet(returns: Floats) -> Flags:
    """Where a company moves far less than it usually does, and the others do not."""
    sizes = np.abs(returns)
    stretches = sizes.copy()
    for days_ago in range(1, QUIET_RUN):
        stretches[days_ago:] += sizes[:-days_ago]
    stretches[: QUIET_RUN - 1] = np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        stretches /= row_medians(stretches.T)
        stretches /= row_medians(stretches)[:, None]
    return _with_days_before(stretches < QUIET_SHARE, QUIET_RUN)


def _with_days_before(ends: Flags, n_days: int) -> Flags:
    """The whole of each stretch of `n_days`, from its last day."""
    stretches = ends.copy()
    for days_ahead in range(1, n_days):
        stretches[:-days_ahead] |= ends[days_ahead:]
    return stretches


def known_mean(table: Floats, axis: int) -> Floats:
    """The mean of the values that are known, or 0 if none is."""
    known = np.isfinite(table)
    return table.sum(axis=axis, where=known) / np.maximum(known.sum(axis=axis), 1)


def volatility_paths(
    deviations: Floats, memory: Memory = COMPANY_MEMORY, limits: Floats | float = np.inf
) -> Floats:
    """Moving volatilities, from absolute returns, which one jump disturbs less than squares.

    What a move has beyond its limit raises the company's whole path a little, not the days after.
    """
    sizes = np.abs(deviations)
    lasting = np.minimum(sizes, limits)
    known = np.isfinite(sizes)
    counts = known.sum(axis=0)
    totals = lasting.sum(axis=0, where=known)
    typical = np.median(totals[counts > 0] / counts[counts > 0])
    usual = (totals + TYPICAL_DAYS * typical) / (counts + TYPICAL_DAYS)
    paths, slow = _moving_ratios(lasting, np.ones(len(sizes)), usual, memory)
    slow *= QUIET_FLOOR
    np.maximum(paths, slow, out=paths)

    # From a mean size to a volatility: a factor that grows with the tails. A company's own tails
    # are hard to measure, so they count for half, and those of all companies for the rest.
    sizes /= paths[:-1]
    squares = np.square(np.minimum(sizes, LARGEST_JUMP)).sum(axis=0, where=known)
    pooled = squares.sum() / counts.sum()
    own = (squares + WINDOW_DAYS * pooled) / (counts + WINDOW_DAYS)
    paths *= np.sqrt((own + pooled) / 2)
    return paths


def market_returns(deviations: Floats, volatilities: Floats) -> Floats:
    """(days, 1): the mean return, in which the more volatile half of the companies count less."""
    usual = volatilities.mean(axis=0)
    weights = 1 / np.maximum(usual, np.median(usual))
    known = np.isfinite(deviations)
    limits = LARGEST_JUMP * volatilities[:-1]
    clipped = np.where(known, np.clip(deviations, -limits, limits), 0)
    return (clipped @ weights / (known @ weights))[:, None]


def beta_paths(deviations: Floats, market: Floats, market_path: Floats, start: Floats) -> Floats:
    """Moving slopes on the market's returns, from the betas in `start` (companies,)."""
    # Least squares would count a day by the square of the market's move, and leave the betas to a
    # few wild days. Here a large move counts by its size, and an average day has a weight of 1.
    weights = market / np.maximum(np.abs(market), market_path[:-1])
    weights /= np.mean(weights * market)
    squares = (weights * market).ravel()
    betas, _ = _moving_ratios(weights * deviations, squares, start, BETA_MEMORY)
    return betas


def _moving_ratios(
    tops: Floats, bottoms: Floats, start: Floats, memory: Memory
) -> tuple[Floats, Floats]:
    """The fast and the slow path of a ratio of two fading sums. `bottoms` is (days,).

    The slow ratio is pulled towards `start` (companies,), and the fast one towards the slow.
    """
    tops = np.ascontiguousarray(tops)
    slow = np.tile(start, (len(tops) + 1, 1))
    _update_priors(slow, tops, bottoms, 0.5 ** (1 / SLOW_HALF_LIFE), WINDOW_DAYS)
    fast = slow.copy()
    _update_priors(fast, tops, bottoms, 0.5 ** (1 / memory.half_life), memory.pull)
    return fast, slow


@kernel()
def _update_priors(paths: Floats, tops: Floats, bottoms: Floats, decay: float, pull: int) -> None:
    """Add the days before each row of `paths` to the prior in it, which counts for `pull` days."""
    n_days, n_companies = tops.shape
    above = np.empty(n_companies)
    below = np.empty(n_companies)
    for i in range(n_companies):
        above[i] = 0
        below[i] = 0
    for day in range(n_days):
        for i in range(n_companies):
            above[i] *= decay
            below[i] *= decay
            if not np.isnan(tops[day, i]):
                above[i] += tops[day, i]
                below[i] += bottoms[day]
            paths[day + 1, i] = (above[i] + pull * paths[day + 1, i]) / (below[i] + pull)
