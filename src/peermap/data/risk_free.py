"""A risk-free rate, as the return that it earns in each period of a panel."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.core import frequency
from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.notes import listed
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices, Roles
from peermap.data.readers.kinds import MAX_ANNUAL_RATE, VOLATILITY_IN_PERCENT, annual_volatility
from peermap.data.readers.refusals import naming, showing
from peermap.data.readers.sources import SourceNumbers, read_source
from peermap.data.readers.values import key


def read_risk_free(
    source: float | TableSource,
    dates: pd.DatetimeIndex,
    periods_per_year: int | None = None,
    *,
    field: str | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> pd.Series:
    """The risk-free return on each of `dates`, from the latest rate known by then.

    Parameters
    ----------
    source
        A constant annual rate (0.02 for 2%), or a file, Series or DataFrame of dated rates.
        These are returns for each of their own periods, unless their name says otherwise:
        ``annual``, ``annual_percent`` or ``percent``, a FRED series such as ``DTB3``, or ``RF``
        beside factors, whose unit it has. Rates with a percent sign are annual.
    dates
        The sorted dates of the returns that the rate goes with.
    periods_per_year
        How many of those returns make a year. By default, that follows from their spacing.
    field
        The column of rates, where there are several.
    sheet, id_column, date_column
        The sheet of a workbook and the columns of series' names (in a long table) and of dates.

    Returns
    -------
    Series
        The simple return that the rate earns in each period, by date.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> months = pd.date_range("2021-01-31", periods=3, freq="ME")
    >>> peermap.read_risk_free(0.02, months).round(5).tolist()
    [0.00165, 0.00165, 0.00165]
    >>> bills = pd.Series([1.2, 1.2, 2.4], index=months, name="annual_percent")
    >>> peermap.read_risk_free(bills, months).round(5).tolist()
    [0.00099, 0.00099, 0.00198]
    """
    if periods_per_year is None:
        periods_per_year = frequency.periods_per_year(dates)
    is_written_number = isinstance(source, str) and re.fullmatch(r"-?[\d.]+%?", source)
    if isinstance(source, int | float | np.number) or is_written_number:
        return pd.Series(_constant(str(source), periods_per_year), index=dates)
    table = source.to_frame(source.name or "rate") if isinstance(source, pd.Series) else source
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column, field=field)
    with naming(source):
        numbers = read_source(table, choices)
    with naming(source), showing(numbers.roles):
        beside_percent = _factors_are_in_percent(table, choices, numbers.roles)
        rates, own_periods = _dated_rates(numbers, field, beside_percent)
        reach = pd.Timedelta(days=max(10, 380 // own_periods))
        if rates.index[0] - reach > dates[0] or rates.index[-1] + reach < dates[-1]:
            raise InputError(
                f"The rates run from {rates.index[0]:%Y-%m-%d} to {rates.index[-1]:%Y-%m-%d}, but "
                f"are needed from {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}. Extend them, or "
                "narrow the study with `start` and `end`."
            )
    if own_periods != periods_per_year:
        span = max(1, round(own_periods / periods_per_year))
        growth = np.log1p(rates).rolling(span, min_periods=1).mean()
        rates = np.expm1(growth * own_periods / periods_per_year)
    # A period's rate is set at its start, so the first one also holds in the days before its date.
    return rates.reindex(dates, method="ffill").fillna(rates.iloc[0]).rename(None)


def _constant(text: str, periods_per_year: int) -> float:
    rate = pd.to_numeric(text.rstrip("%"), errors="coerce")
    if "%" in text:
        rate = rate / 100
    if np.isnan(rate) or abs(rate) > MAX_ANNUAL_RATE:
        raise InputError(f"A risk-free rate of {text} is not plausible. Write 2% a year as 0.02.")
    return float((1 + rate) ** (1 / periods_per_year) - 1)


def _factors_are_in_percent(source: TableSource, choices: Choices, roles: Roles) -> bool:
    """Whether this is a file of factors, as Ken French's are, whose market return is in percent."""
    markets = [name for name in roles.names if re.fullmatch(vendors.MARKET_FACTOR, key(name))]
    if not markets:
        return False
    market = read_source(source, replace(choices, field=markets[0])).table
    return not (annual_volatility(market) < VOLATILITY_IN_PERCENT).all()


def _dated_rates(
    numbers: SourceNumbers, field: str | None, beside_percent: bool
) -> tuple[pd.Series, int]:
    """The return in each of the source's own periods, and how many of those make a year."""
    table = numbers.table
    column = _rate_column(list(table.columns))
    _record_role(numbers.roles, column)
    rates = table[column].dropna()
    if rates.empty:
        raise InputError("There are no rates in it.")
    headings = numbers.roles.names
    # A column that was chosen as the field leaves its values under the file's name.
    is_long = "ids" in numbers.roles.given.values()
    series = column if field is None or is_long else field
    name = key(series)
    is_from_fred = vendors.FRED_DATE_NAME in headings and series.isupper() and name != "rf"
    is_market_quote = re.search(vendors.ANNUAL_PERCENT_RATES, name) or is_from_fred
    title_says_percent = re.search(vendors.PERCENT_TITLE, numbers.titles, re.IGNORECASE)
    in_percent = is_market_quote or "percent" in name or title_says_percent or beside_percent
    if in_percent and not numbers.percent_signs:
        rates = rates / 100
    periods = frequency.periods_per_year(rates.index)
    is_annual = is_market_quote or numbers.percent_signs or re.search("annual|year|yield", name)
    rates_a_year = 1 if is_annual else periods
    if rates.abs().quantile(0.9) * rates_a_year > MAX_ANNUAL_RATE or rates.min() <= -1:
        span = "year" if is_annual else "period"
        raise InputError(
            f"Rates of up to {table[column].abs().max():g} are not plausible for one {span}. "
            "Name the column annual (0.02 for 2% a year), annual_percent (2 for 2% a year) or "
            "percent (percent in each period)."
        )
    for pattern, days in vendors.BILL_DAYS.items():
        if re.search(pattern, name):
            price = 1 - rates * days / 360
            rates = price ** (-365 / days) - 1
    if is_annual:
        rates = (1 + rates) ** (1 / periods) - 1
    return rates, periods


def _record_role(roles: Roles, rate: str) -> None:
    """The layout took each column for a company."""
    roles.given = {n: role for n, role in roles.given.items() if role != "companies"}
    roles.give("rates", [n for n, name in enumerate(roles.names) if name == rate])


def _rate_column(names: list[str]) -> str:
    """The one column that is named as a risk-free rate, or else the only one."""
    candidates = [name for name in names if re.match(vendors.RISK_FREE_NAMES, key(name))] or names
    if len(candidates) != 1:
        raise InputError(f"Cannot tell which of {listed(names)} is the rate. Name it with `field`.")
    return candidates[0]
