"""The Sharpe ratio and its bootstrap standard error."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from peermap.core.errors import InputError

# Fewer returns than this support no test.
MIN_DAYS = 20
# A variance below this share of the mean square is rounding error: the returns are constant.
CONSTANT = 1e-13


def sharpe_ratio(returns: ArrayLike, periods_per_year: float = 252) -> Any:
    """Mean over standard deviation (``ddof=1``), times the root of `periods_per_year`.

    Parameters
    ----------
    returns
        Excess returns, with days along the first axis.

    Returns
    -------
    A float for one series, a Series for a DataFrame, and otherwise an array. It is NaN where
    the returns are constant, hold a missing value, or number fewer than two.
    """
    values = np.asarray(returns, dtype=float)
    days = len(values)
    with np.errstate(all="ignore"):
        mean = values.sum(axis=0) / days
        ratio = ratio_of_moments(mean, ((values - mean) ** 2).sum(axis=0) / days, days)
    ratio = ratio * np.sqrt(periods_per_year)
    if isinstance(returns, pd.DataFrame):
        return pd.Series(ratio, returns.columns, name="sharpe")
    return float(ratio) if values.ndim == 1 else ratio


def bootstrap_standard_error(
    returns: ArrayLike, periods_per_year: float = 252, *, samples: int = 1000, seed: int
) -> np.ndarray:
    """Standard error of each Sharpe ratio, from resampling days with replacement.

    Every series of `returns` (days, series) sees the same resamples, so its result does not
    depend on the others. Resamples in which a series is constant are left out.
    """
    values = np.asarray(returns, dtype=float)
    days = len(values)
    counts = draw_counts(np.random.default_rng(seed).integers(days, size=(samples, days)), days)
    with np.errstate(all="ignore"):
        mean = counts @ values / days
        ratios = ratio_of_moments(mean, counts @ values**2 / days - mean**2, days)
        n_finite = np.isfinite(ratios).sum(axis=0)
        squares = np.nansum((ratios - np.nansum(ratios, axis=0) / n_finite) ** 2, axis=0)
        return np.where(n_finite > 1, np.sqrt(squares / (n_finite - 1) * periods_per_year), np.nan)


def ratio_of_moments(mean: np.ndarray, variance: np.ndarray, days: Any) -> np.ndarray:
    """The Sharpe ratio of one period, given the mean and the ``ddof=0`` variance."""
    varies = variance > CONSTANT * mean**2
    return mean / np.sqrt(np.where(varies, variance, np.nan) * days / (days - 1))


def draw_counts(draws: np.ndarray, days: int) -> np.ndarray:
    """How often each resample (a row of `draws`) drew each day.

    A resample's sums are then one matrix product for all series at once.
    """
    return np.array([np.bincount(row, minlength=days) for row in draws], dtype=float)


def largest_day_share(returns: ArrayLike) -> Any:
    """The share of each series' variance that its most extreme day carries."""
    values = np.asarray(returns, dtype=float)
    squares = (values - values.mean(axis=0)) ** 2
    return squares.max(axis=0) / squares.sum(axis=0)


def has_heavy_day(returns: ArrayLike) -> Any:
    """Whether one day carries over a tenth of the variance, and more than chance would give.

    The second condition, a move of five standard deviations, matters only in short samples.
    """
    return largest_day_share(returns) > max(0.1, 5**2 / len(np.asarray(returns)))


def checked_returns(returns: ArrayLike, name: str, min_days: int, ndim: int = 1) -> np.ndarray:
    """A user's returns as an array, refused unless every series has a Sharpe ratio."""
    try:
        values = np.asarray(returns, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only.") from None
    if values.ndim != ndim:
        wanted = "one series of returns" if ndim == 1 else "a table of days by strategies"
        raise InputError(f"{name} must be {wanted}, but has shape {values.shape}.")
    if len(values) < min_days:
        raise InputError(f"{name} has {len(values)} returns, and at least {min_days} are needed.")
    if not np.isfinite(values).all():
        raise InputError(f"{name} has missing or infinite values. Drop those days first.")
    if np.isnan(sharpe_ratio(values)).any():
        raise InputError(f"{name} has constant returns, which have no Sharpe ratio.")
    return values
