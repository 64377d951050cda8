"""How much of the best backtest is due to having tried many.

References
----------
Bailey and López de Prado (2014), Journal of Portfolio Management 40(5), 94-107.
Bailey, Borwein, López de Prado and Zhu (2017), Journal of Computational Finance 20(4), 39-69.
"""

from itertools import combinations
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from peermap.core.errors import InputError
from peermap.core.protocols import Floats
from peermap.statistics.sharpe import check_periods_per_year, checked_returns, ratio_of_moments

MAX_BLOCKS = 20


def expected_best_sharpe(trials: int, trial_variance: float) -> float:
    """The highest Sharpe ratio to expect from independent trials whose true ratio is zero."""
    if trials == 1:
        return 0.0
    lower = ndtri(1 - 1 / trials)
    upper = ndtri(1 - 1 / (trials * np.e))
    best = (1 - np.euler_gamma) * lower + np.euler_gamma * upper
    return float(np.sqrt(trial_variance) * best)


def deflated_sharpe_ratio(
    sharpe: float,
    *,
    days: int,
    trials: int,
    trial_variance: float,
    skew: float = 0,
    kurtosis: float = 3,
    periods_per_year: float = 252,
) -> float:
    """Confidence that the best of several trials has a true Sharpe ratio above zero.

    Above 0.95 is significant at 5%. The comparison is with zero, not with a benchmark.

    Parameters
    ----------
    sharpe : float
        The best trial's annualised Sharpe ratio.
    days : int
        How many returns it was measured on.
    trials : int
        How many strategies were tried.
    trial_variance : float
        The variance of their annualised Sharpe ratios.
    skew, kurtosis : float
        Of the best trial's returns. Normal returns have a kurtosis of 3.
    periods_per_year : float
        The number that annualised the ratios.

    Returns
    -------
    float
        A confidence from 0 to 1.

    Examples
    --------
    The worked example of Bailey and López de Prado (2014):

    >>> import peermap
    >>> confidence = peermap.deflated_sharpe_ratio(
    ...     2.5, days=1250, trials=100, trial_variance=0.5,
    ...     skew=-3, kurtosis=10, periods_per_year=250,
    ... )
    >>> round(confidence, 4)
    0.9004
    """
    check_periods_per_year(periods_per_year)
    if not (days >= 2 and trials >= 1 and trial_variance >= 0):
        raise InputError(
            "The deflated Sharpe ratio needs `days` >= 2, `trials` >= 1 and `trial_variance` >= 0."
        )
    if kurtosis < 1 + skew**2 - 1e-6:
        raise InputError(
            f"No returns have `skew` {skew:g} and `kurtosis` {kurtosis:g}. If that is the "
            "excess kurtosis, add 3."
        )
    # The formula works in ratios of one period.
    best = sharpe / np.sqrt(periods_per_year)
    luck = expected_best_sharpe(trials, trial_variance) / np.sqrt(periods_per_year)
    variance = (1 - skew * best + (kurtosis - 1) / 4 * best**2) / (days - 1)
    return float(ndtr((best - luck) / np.sqrt(variance)))


def overfitting_probability(returns: ArrayLike, blocks: int = 16) -> float:
    """The probability of backtest overfitting: about 0.5 for noise, 0 if one strategy dominates.

    The days are cut into consecutive blocks. For every way of taking half of them, the strategy
    with the best Sharpe ratio there is ranked on the other half. The result is how often it
    falls below the median; landing on the median counts as half.

    Parameters
    ----------
    returns : array-like of shape (days, strategies)
        Excess returns of all the strategies that were tried.
    blocks : int
        An even number, at most 20.

    Returns
    -------
    float
        A probability from 0 to 1.

    Examples
    --------
    A strategy that is far better than the rest wins on every half:

    >>> import numpy as np
    >>> import peermap
    >>> returns = np.random.default_rng(0).normal(0, 0.01, size=(500, 10))
    >>> returns[:, 0] += 0.01
    >>> peermap.overfitting_probability(returns, blocks=8)
    0.0
    """
    if not isinstance(blocks, Integral) or blocks not in range(2, MAX_BLOCKS + 1, 2):
        raise InputError(f"`blocks` must be an even number from 2 to {MAX_BLOCKS}, not {blocks!r}.")
    values = checked_returns(returns, "returns", ndim=2)
    if values.shape[1] < 2:
        raise InputError("The probability of overfitting needs at least two strategies.")
    parts = np.array_split(values, blocks)
    # Each block's days, total and sum of squares, as (3, blocks, strategies).
    sums = np.array([[(part**power).sum(axis=0) for part in parts] for power in (0, 1, 2)])
    # One row for each way of taking half the blocks, with 1 for a block that is taken.
    halves = np.eye(blocks)[list(combinations(range(blocks), blocks // 2))].sum(axis=1)

    winners = _ratios_on(halves, sums).argmax(axis=1)
    held_out = _ratios_on(1 - halves, sums)
    winners_ratios = np.take_along_axis(held_out, winners[:, None], axis=1)
    n_better = (held_out > winners_ratios).sum(axis=1)
    n_worse = (held_out < winners_ratios).sum(axis=1)
    outcomes = np.sign(n_better - n_worse)  # 1 below the median, 0 on it, -1 above it
    return float((outcomes.mean() + 1) / 2)


def _ratios_on(taken: Floats, sums: Floats) -> Floats:
    """Sharpe ratios (halves, strategies) on the blocks taken; 0 where returns are constant."""
    days, total, squares = taken @ sums
    mean = total / days
    return np.nan_to_num(ratio_of_moments(mean, squares / days - mean**2, days))
