"""Holding a portfolio from day to day: trading to its targets, earning, and drifting."""

import math

import numpy as np

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Flags, Floats, Labels

# The most by which other companies' targets are raised to make up for those that cannot be bought.
MOST_MAKING_UP = 1.25


@kernel(fastmath={"reassoc"})
def hold(
    positions: tuple[Floats, Floats],
    targets: Floats,
    labels: Labels,
    is_trade_day: Flags,
    market: tuple[Floats, Floats, Floats, Flags],
    outcomes: tuple[Floats, Floats, Floats, Floats],
) -> None:
    """Move holdings to their targets on trading days, and let them drift in between.

    Parameters
    ----------
    positions
        (paths, companies): the holdings, and what was sold during a halt and awaits its price.
    targets
        (trading days, paths, 1 + groups): the weight of each member of a group, or NaN to leave
        the holdings alone.
    labels
        (paths, companies): each company's place in `targets`.
    market
        The returns; the risk-free return; 1 for a company with no price at the close before each
        day, and at the last close; and who could not be traded at the close before each day.
    outcomes
        Filled with the returns, turnover and leverage of each path, and the first one's weights.
    """
    returns, risk_free, halted, paused = market
    earned, turnover, leverage, first_path = outcomes
    n_paths, n_companies = labels.shape
    wanted = np.empty(n_companies)
    n_trades = 0
    for day in range(len(returns)):
        today = returns[day]
        halted_before = halted[day]
        halted_after = halted[day + 1]
        cash_return = risk_free[day]
        has_pauses = _any(paused[day])
        for path in range(n_paths):
            held = positions[0][path]
            unsettled = positions[1][path]
            traded = 0.0
            if is_trade_day[day] and not math.isnan(targets[n_trades, path, 1]):
                for company in range(n_companies):
                    wanted[company] = targets[n_trades, path, labels[path, company]]
                if has_pauses:
                    keep_paused(wanted, held, paused[day])
                for company in range(n_companies):
                    sold = held[company] - wanted[company]
                    traded += abs(sold)
                    unsettled[company] += sold * halted_before[company]
                    held[company] = wanted[company]
            excess = 0.0
            gross = 0.0
            for company in range(n_companies):
                excess += held[company] * (today[company] - cash_return)
                excess += unsettled[company] * today[company]
                gross += abs(held[company])
            earned[day, path] = cash_return + excess
            turnover[day, path] = traded
            leverage[day, path] = gross
            if path == 0:
                for company in range(n_companies):
                    first_path[day, company] = held[company]
            # Ruin leaves nothing to hold; the next trading day starts from cash.
            wealth = 1 + earned[day, path]
            scale = 1 / wealth if wealth > 0 else 0.0
            for company in range(n_companies):
                held[company] *= (1 + today[company]) * scale
                unsettled[company] *= scale * halted_after[company]
        if is_trade_day[day]:
            n_trades += 1


@subroutine()
def keep_paused(wanted: Floats, held: Floats, paused: Flags) -> None:
    """Change `wanted` so that paused companies stay as they are held.

    The other short positions are scaled to keep that side's total, and the long ones to keep the
    sum of all.
    """
    shortfall = 0.0
    short_side_shortfall = 0.0
    for company in range(len(wanted)):
        if paused[company]:
            shortfall += wanted[company] - held[company]
            short_side_shortfall += min(wanted[company], 0.0) - min(held[company], 0.0)
            wanted[company] = held[company]
    shortfall -= _make_up(wanted, paused, -1.0, short_side_shortfall)
    _make_up(wanted, paused, 1.0, shortfall)


@subroutine()
def _make_up(weights: Floats, paused: Flags, side: float, shortfall: float) -> float:
    """Scale the weights that are free and have the sign of `side`. Return what they gained."""
    free = 0.0
    for company in range(len(weights)):
        if not paused[company] and weights[company] * side > 0:
            free += weights[company]
    if free == 0:
        return 0.0
    factor = min(max(1 + shortfall / free, 0.0), MOST_MAKING_UP)
    for company in range(len(weights)):
        if not paused[company] and weights[company] * side > 0:
            weights[company] *= factor
    return free * (factor - 1)


@subroutine()
def _any(flags: Flags) -> bool:
    for place in range(len(flags)):  # noqa: SIM110  (numba has no generator expressions)
        if flags[place]:
            return True
    return False
