"""What strategies earn beyond their exposure to factors.

References
----------
Newey and West (1987), Econometrica 55, 703-708; (1994), Review of Economic Studies 61, 631-653.
"""

import numpy as np
import pandas as pd

from peermap.core import frequency
from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.statistics.sharpe import MIN_DAYS

RATE = "RF"
# From periods in a year to the name that pandas has for the period.
CALENDAR_PERIODS = {52: "W", 12: "M", 4: "Q", 1: "Y"}
WEEKS = 52


def factor_alphas(
    returns: pd.DataFrame | pd.Series,
    factors: pd.DataFrame,
    *,
    risk_free: pd.Series | None = None,
    lags: int | None = None,
) -> pd.DataFrame:
    """Regress each strategy's excess returns on factors, with Newey and West's standard errors.

    The finer of the two tables is compounded to the other's frequency. Only whole periods that
    both cover count.

    Parameters
    ----------
    returns : DataFrame or Series
        Dates by strategies, as fractions, with the risk-free rate still in them.
    factors : DataFrame
        As `read_factors` gives them. Their column ``RF`` is taken off the returns.
    risk_free : Series, optional
        The risk-free return on the dates of `returns`, for factors without ``RF``. By default 0.
    lags : int, optional
        Of the Bartlett kernel. By default ``4 (n / 100) ** (2 / 9)``, rounded down, for n periods.

    Returns
    -------
    DataFrame
        One row a ``strategy``: the annualised ``alpha``, ``alpha_error``, ``alpha_t`` and the
        two-sided ``alpha_pvalue``; ``beta_F`` and ``error_F`` for each factor F; ``r_squared``; and
        the number of ``periods``.

    Examples
    --------
    >>> import peermap
    >>> factors = peermap.read_factors("french-monthly")
    >>> fund = (factors["RF"] + 0.8 * factors["Mkt-RF"] + 0.001).rename("fund")
    >>> row = peermap.factor_alphas(fund, factors).iloc[0]
    >>> print(f"{row['alpha']:.3f} {row['beta_Mkt-RF']:.2f}")
    0.012 0.80
    """
    from statsmodels.regression.linear_model import OLS  # takes a second to import

    returns = _dated(returns, "returns")
    factors = _dated(factors, "factors")
    periods, factor_periods = shared_periods(returns.index, factors.index)
    regressors = _compounded(factors, factor_periods)
    earned = _compounded(returns, periods)
    if RATE in regressors:
        earned = earned.sub(regressors.pop(RATE), axis="index")
    elif risk_free is not None:
        if not isinstance(risk_free, pd.Series | pd.DataFrame):
            raise InputError("`risk_free` must be a Series with a return for each date.")
        rate = _dated(risk_free.reindex(returns.index), "risk_free")
        earned -= _compounded(rate, periods).to_numpy()
    design = np.column_stack([np.ones(len(regressors)), regressors])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InputError("One of the `factors` follows from the others. Leave it out.")
    if lags is None:
        lags = int(4 * (len(earned) / 100) ** (2 / 9))
    check_count(lags, "`lags`", least=0)
    year = min(frequency.periods_per_year(table.index) for table in (returns, factors))

    rows = []
    for strategy, excess in earned.items():
        with np.errstate(all="ignore"):  # a row that never traded has no variance
            fit = OLS(excess.to_numpy(), design).fit(
                cov_type="HAC", cov_kwds={"maxlags": lags, "use_correction": True}, use_t=True
            )
            row = {
                "strategy": strategy,
                "alpha": fit.params[0] * year,
                "alpha_error": fit.bse[0] * year,
                "alpha_t": fit.tvalues[0],
                "alpha_pvalue": fit.pvalues[0],
            }
            for position, factor in enumerate(regressors, start=1):
                row[f"beta_{factor}"] = fit.params[position]
                row[f"error_{factor}"] = fit.bse[position]
            rows.append(row | {"r_squared": fit.rsquared, "periods": len(earned)})
    return pd.DataFrame(rows)


def shared_periods(
    dates: pd.DatetimeIndex, factor_dates: pd.DatetimeIndex
) -> tuple[pd.Series, pd.Series]:
    """For the dates of returns and of factors, the period that each is compounded into.

    Dates outside the whole periods that both cover are left out. Too few periods are refused.
    """
    year = frequency.periods_per_year(dates)
    factor_year = frequency.periods_per_year(factor_dates)
    coarser = min(year, factor_year)
    if max(year, factor_year) == WEEKS and coarser < WEEKS:
        raise InputError("Weeks do not add up to months. Give daily `factors`.")
    if factor_year > WEEKS and year >= WEEKS:
        closes = dates[(dates >= factor_dates[0]) & (dates <= factor_dates[-1])]
        if year > WEEKS:
            closes = closes.intersection(factor_dates)
        periods = _up_to_closes(dates, closes)
        factor_periods = _up_to_closes(factor_dates, closes)
    else:
        periods = _in_calendar(dates, CALENDAR_PERIODS[coarser], year > coarser)
        factor_periods = _in_calendar(
            factor_dates, CALENDAR_PERIODS[coarser], factor_year > coarser
        )
    periods = periods[periods.isin(factor_periods)]
    if periods.nunique() < MIN_DAYS:
        raise InputError(
            f"The `factors` ({_span(factor_dates)}) and the returns ({_span(dates)}) share "
            f"{periods.nunique()} whole periods, and alphas need {MIN_DAYS}. Give factors that "
            "cover the test, or finer ones."
        )
    return periods, factor_periods[factor_periods.isin(periods)]


def _up_to_closes(dates: pd.DatetimeIndex, closes: pd.DatetimeIndex) -> pd.Series:
    """Number each date by the first of the `closes` at or after it."""
    periods = pd.Series(closes.searchsorted(dates), dates)
    # Nothing says when the first period began, so it is taken to be its closing day alone.
    is_first_close = dates.isin(closes[:1]) & (frequency.periods_per_year(closes) > WEEKS)
    return periods[is_first_close | periods.between(1, len(closes) - 1)]


def _in_calendar(dates: pd.DatetimeIndex, period: str, are_finer: bool) -> pd.Series:
    """Each date's week or month, but for a first or last one that finer dates cover in part."""
    periods = pd.Series(dates.to_period(period), dates)
    if not are_finer:
        return periods
    # The first weekday of a month is often a holiday, as on 1 January.
    allowance = 2 if period != "W" and dates[0].month == 1 else 1
    outside = [dates[0] - pd.offsets.BDay(allowance), dates[-1] + pd.offsets.BDay()]
    return periods[~periods.isin(pd.DatetimeIndex(outside).to_period(period))]


def _compounded(returns: pd.DataFrame, periods: pd.Series) -> pd.DataFrame:
    return (1 + returns.loc[periods.index]).groupby(periods).prod() - 1


def _dated(table: pd.DataFrame | pd.Series, name: str) -> pd.DataFrame:
    table = pd.DataFrame(table)
    if isinstance(table.index, pd.PeriodIndex):
        table = table.to_timestamp(how="end")
    if not isinstance(table.index, pd.DatetimeIndex) or table.empty or table.index.has_duplicates:
        raise InputError(f"`{name}` must be a table with one row for each date in its index.")
    if not np.isfinite(table.apply(pd.to_numeric, errors="coerce")).all(axis=None):
        raise InputError(f"`{name}` has values that are missing or no numbers. Drop those first.")
    return table.set_axis(table.index.tz_localize(None).normalize()).sort_index().astype(float)


def _span(dates: pd.DatetimeIndex) -> str:
    return f"{dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}"
