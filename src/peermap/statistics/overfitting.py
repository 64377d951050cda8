"""How much of the best backtest is due to having tried many.

References
----------
Bailey and López de Prado (2014), Journal of Portfolio Management 40(5), 94-107.
Bailey, Borwein, López de Prado and Zhu (2017), Journal of Computational Finance 20(4), 39-69.
"""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from peermap.core.errors import InputError
from peermap.statistics.sharpe import MIN_DAYS, checked_returns, ratio_of_moments

MAX_BLOCKS = 20


def expected_best_sharpe(trials: int, trial_variance: float) -> float:
    """The highest Sharpe ratio to expect from independent trials whose true ratio is zero."""
    if trials == 1:
        return 0.0
    quantiles = ndtri(1 - 1 / trials), ndtri(1 - 1 / (trials * np.e))
    best = (1 - np.euler_gamma) * quantiles[0] + np.euler_gamma * quantiles[1]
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
    sharpe
        The best trial's annualised Sharpe ratio, measured on `days` returns.
    trials, trial_variance
        How many strategies were tried, and the variance of their annualised Sharpe ratios.
    skew, kurtosis
        Of the best trial's returns. Normal returns have a kurtosis of 3.

    Examples
    --------
    >>> round(deflated_sharpe_ratio(2.5, days=1250, trials=100, trial_variance=0.5,
    ...                             skew=-3, kurtosis=10, periods_per_year=250), 4)
    0.9004
    """
    if not (days >= 2 and trials >= 1 and trial_variance >= 0 and periods_per_year > 0):
        raise InputError(
            "The deflated Sharpe ratio needs days >= 2, trials >= 1, trial_variance >= 0 and "
            "periods_per_year > 0."
        )
    if kurtosis < 1 + skew**2 - 1e-6:
        raise InputError(
            f"No returns have skew {skew:g} and kurtosis {kurtosis:g}. If that is the excess "
            "kurtosis, add 3."
        )
    best, luck = np.array([sharpe, expected_best_sharpe(trials, trial_variance)])
    best, luck = best / np.sqrt(periods_per_year), luck / np.sqrt(periods_per_year)
    variance = (1 - skew * best + (kurtosis - 1) / 4 * best**2) / (days - 1)
    return float(ndtr((best - luck) / np.sqrt(variance)))


def overfitting_probability(returns: ArrayLike, blocks: int = 16) -> float:
    """The probability of backtest overfitting: about 0.5 for noise, 0 if one strategy dominates.

    The days are cut into consecutive blocks. For every way of taking half of them, the strategy
    with the best Sharpe ratio there is ranked on the other half. The result is how often it
    falls below the median; landing on the median counts as half.

    Parameters
    ----------
    returns
        Excess returns of all the strategies that were tried, as (days, strategies).
    blocks
        An even number, at most 20.
    """
    if blocks not in range(2, MAX_BLOCKS + 1, 2):
        raise InputError(f"blocks must be an even number from 2 to {MAX_BLOCKS}, not {blocks}.")
    values = checked_returns(returns, "returns", MIN_DAYS, ndim=2)
    if values.shape[1] < 2:
        raise InputError("The probability of overfitting needs at least two strategies.")
    parts = np.array_split(values, blocks)
    sums = np.array([[(part**power).sum(axis=0) for part in parts] for power in (0, 1, 2)])
    halves = np.eye(blocks)[list(combinations(range(blocks), blocks // 2))].sum(axis=1)

    def ratios(taken: np.ndarray) -> np.ndarray:
        days, total, squares = taken @ sums
        mean = total / days
        return np.nan_to_num(ratio_of_moments(mean, squares / days - mean**2, days))

    winners, later = ratios(halves).argmax(axis=1), ratios(1 - halves)
    winners_later = np.take_along_axis(later, winners[:, None], axis=1)
    beaten_by_most = np.sign(np.sign(later - winners_later).sum(axis=1))
    return float((beaten_by_most.mean() + 1) / 2)
