"""The Sharpe ratio and its bootstrap standard error."""

from functools import lru_cache
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from peermap.core import frequency
from peermap.core.errors import InputError
from peermap.core.protocols import Flags, Floats, Labels

# Fewer returns than this support no test.
MIN_DAYS = 20
# A variance below this share of the mean square is rounding error: the returns are constant.
CONSTANT = 1e-13


def sharpe_ratio(
    returns: ArrayLike, periods_per_year: float | None = None
) -> float | pd.Series | Floats:
    """Mean over standard deviation (``ddof=1``), times the root of `periods_per_year`.

    Parameters
    ----------
    returns : array-like of shape (days,) or (days, strategies)
        Excess returns.
    periods_per_year : float, optional
        252 for daily returns, 52 for weekly and 12 for monthly; 1 for no annualising. By default
        it is read from the dates of the returns, and is 252 if they have none.

    Returns
    -------
    float, Series or ndarray
        A float for one series, a Series for a DataFrame, and otherwise an array. It is NaN where
        the returns are constant, hold a missing value, or number fewer than two.

    Examples
    --------
    >>> import peermap
    >>> round(peermap.sharpe_ratio([0.01, 0.03, -0.01], periods_per_year=12), 3)
    1.732
    """
    values = _as_numbers(returns, "returns")
    if values.ndim == 0:
        raise InputError(f"`returns` must be a series or a table of returns, not {returns!r}.")
    ratios = sharpe_ratios(values, periods_of(returns, periods_per_year))
    if isinstance(returns, pd.DataFrame):
        return pd.Series(ratios, returns.columns, name="sharpe")
    if ratios.ndim == 0:
        return float(ratios)
    return ratios


def sharpe_ratios(returns: ArrayLike, periods_per_year: float = 1) -> Floats:
    """`sharpe_ratio` along axis 0, always as an array, and by default of one period."""
    values = np.asarray(returns, dtype=float)
    days = len(values)
    with np.errstate(all="ignore"):
        mean = values.sum(axis=0) / days
        variance = ((values - mean) ** 2).sum(axis=0) / days
        return ratio_of_moments(mean, variance, days) * np.sqrt(periods_per_year)


def bootstrap_standard_error(
    returns: ArrayLike, periods_per_year: float = 252, *, samples: int = 1000, seed: int
) -> Floats:
    """Standard error of each Sharpe ratio, from resampling days with replacement.

    Every series of `returns` (days, series) sees the same resamples, so its result does not
    depend on the others. Resamples in which a series is constant are left out.
    """
    values = np.asarray(returns, dtype=float)
    days = len(values)
    counts = _resampled_days(days, samples, seed)
    with np.errstate(all="ignore"):
        mean = counts @ values / days
        ratios = ratio_of_moments(mean, counts @ values**2 / days - mean**2, days)
        n_finite = np.isfinite(ratios).sum(axis=0)
        squares = np.nansum((ratios - np.nansum(ratios, axis=0) / n_finite) ** 2, axis=0)
        return np.where(n_finite > 1, np.sqrt(squares / (n_finite - 1) * periods_per_year), np.nan)


@lru_cache(maxsize=1)  # every batch of a study's rows asks for the same
def _resampled_days(days: int, samples: int, seed: int) -> Floats:
    draws = np.random.default_rng(seed).integers(days, size=(samples, days))
    return draw_counts(draws, days)


def ratio_of_moments(mean: Floats, variance: Floats, days: int | Floats) -> Floats:
    """The Sharpe ratio of one period, given the mean and the ``ddof=0`` variance."""
    varies = variance > CONSTANT * mean**2
    return mean / np.sqrt(np.where(varies, variance, np.nan) * days / (days - 1))


def draw_counts(draws: Labels, days: int) -> Floats:
    """How often each resample (a row of `draws`) drew each day.

    A resample's sums are then one matrix product for all series at once.
    """
    return np.array([np.bincount(row, minlength=days) for row in draws], dtype=float)


def largest_day_share(returns: ArrayLike) -> Floats:
    """The share of each series' variance that its most extreme day carries."""
    values = np.asarray(returns, dtype=float)
    squares = (values - values.mean(axis=0)) ** 2
    return squares.max(axis=0) / squares.sum(axis=0)


def has_heavy_day(returns: ArrayLike) -> Flags:
    """Whether one day carries over a tenth of the variance, and more than chance would give.

    The second condition, a move of five standard deviations, matters only in short samples.
    """
    return largest_day_share(returns) > max(0.1, 5**2 / len(np.asarray(returns)))


def periods_of(returns: ArrayLike, periods_per_year: float | None) -> float:
    """The periods a year that were given, or else those of the returns' dates, or else 252."""
    if periods_per_year is not None:
        check_periods_per_year(periods_per_year)
        return periods_per_year
    if not isinstance(returns, pd.Series | pd.DataFrame):
        return 252
    index = returns.index
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.inferred_type not in ("datetime64", "datetime", "date"):
        return 252
    dates = pd.DatetimeIndex(index).tz_localize(None).dropna().unique().sort_values()
    return frequency.periods_per_year(dates)


def check_periods_per_year(periods_per_year: float) -> None:
    """Refuse a number that cannot annualise."""
    if not (isinstance(periods_per_year, Real) and periods_per_year > 0):
        raise InputError(f"`periods_per_year` must be a number above 0, not {periods_per_year!r}.")


def checked_returns(returns: ArrayLike, name: str, ndim: int = 1) -> Floats:
    """A user's returns as an array, refused unless every series has a Sharpe ratio."""
    values = _as_numbers(returns, name)
    if values.ndim != ndim:
        wanted = "one series of returns" if ndim == 1 else "a table of days by strategies"
        raise InputError(f"`{name}` must be {wanted}, but has shape {values.shape}.")
    if len(values) < MIN_DAYS:
        raise InputError(f"`{name}` has {len(values)} returns, and at least {MIN_DAYS} are needed.")
    if not np.isfinite(values).all():
        raise InputError(f"`{name}` has missing or infinite values. Drop those days first.")
    if np.isnan(sharpe_ratios(values)).any():
        raise InputError(f"`{name}` has constant returns, which have no Sharpe ratio.")
    return values


def _as_numbers(returns: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(returns, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"`{name}` must hold numbers only.") from None
