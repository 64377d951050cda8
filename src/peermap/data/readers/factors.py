"""Returns of factors, as in Ken French's files."""

import re
import warnings
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import pandas as pd

from peermap.core import frequency
from peermap.core.errors import DataWarning, InputError
from peermap.core.types import TableSource
from peermap.data.calendars import FREQUENCIES
from peermap.data.notes import flag, iso_days, listed
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices
from peermap.data.readers.kinds import MAX_ANNUAL_RATE, VOLATILITY_IN_PERCENT, annual_volatility
from peermap.data.readers.refusals import naming
from peermap.data.readers.sources import read_source
from peermap.data.readers.values import key

# The market, size and value factors from July 1926 to November 2018, as `arch` ships them.
PUBLIC_FACTORS = "french-monthly"
RATE = "RF"

FactorSources = TableSource | Sequence[TableSource]


def read_factors(source: FactorSources) -> pd.DataFrame:
    """Read the returns of factors.

    Parameters
    ----------
    source
        One of Ken French's daily, weekly or monthly files as it is downloaded, or any file or
        DataFrame of dates by factors, in percent or as fractions. A list joins several, such as
        his three factors and momentum. ``"french-monthly"`` is the copy of his three monthly
        factors, July 1926 to November 2018, that comes with `arch`.

    Returns
    -------
    DataFrame
        Dates by factors, as fractions, on the dates that have them all. A column ``RF`` is the
        risk-free return, and no factor. A `DataWarning` names the dates that are left out within
        the span.

    Examples
    --------
    >>> import peermap
    >>> factors = peermap.read_factors("french-monthly")
    >>> list(factors), round(float(factors["Mkt-RF"].iloc[0]), 4)
    (['HML', 'Mkt-RF', 'RF', 'SMB'], 0.0296)
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("`factors` is an empty list. Give a file or a table.")
    tables = [_read_one(each) for each in sources]
    frequencies = {frequency.periods_per_year(table.index) for table in tables}
    if len(frequencies) > 1:
        raise InputError("The files of `factors` differ in frequency. Give all daily or monthly.")
    joined = _joined(tables, frequencies.pop())
    repeated = joined.columns[joined.columns.duplicated()].difference([RATE])
    if len(repeated):
        raise InputError(f"Several files of `factors` hold {listed(repeated)}. Give each once.")
    joined = joined.loc[:, ~joined.columns.duplicated()]
    complete = joined.dropna()
    if complete.empty:
        raise InputError("There is no date on which `factors` has a return for every factor.")
    # A holiday's row may be there, but empty.
    span = joined.loc[complete.index[0] : complete.index[-1]].dropna(how="all")
    holes = span.index.difference(complete.index)
    for note in flag("Left out dates on which some factor has no return", iso_days(holes)):
        warnings.warn(note.brief(12), DataWarning, stacklevel=2)
    return complete.rename_axis(columns=None)


def _joined(tables: list[pd.DataFrame], periods_per_year: int) -> pd.DataFrame:
    """Side by side. Sources date a month by its first or last day, and the first one's is kept."""
    _, period = FREQUENCIES[frequency.FREQUENCY_NAMES[periods_per_year]]
    by_period = [table.to_period(period) for table in tables]
    if not all(table.index.is_unique for table in by_period):
        return pd.concat(tables, axis="columns", sort=True)
    dates = pd.concat([table.index.to_series() for table in tables])
    kept = dates[~dates.index.to_period(period).duplicated()].index.sort_values()
    return pd.concat(by_period, axis="columns", sort=True).set_axis(kept)


def _read_one(source: TableSource) -> pd.DataFrame:
    if isinstance(source, str) and source == PUBLIC_FACTORS:
        source = Path(str(files("arch") / "data" / "frenchdata" / "frenchdata.csv.gz"))
    with naming(source):
        numbers = read_source(source, Choices(has_fields=False))
        table = numbers.table.mask(numbers.table.isin(vendors.FRENCH_MISSING))
        if len(empty := table.columns[table.isna().all()]):
            raise InputError(f"There are no numbers for {listed(empty)}. Remove that column.")
        rates = [name for name in table if re.match(vendors.RISK_FREE_NAMES, key(name))]
        factors = table.drop(columns=rates)
        if len(rates) > 1 or factors.empty:
            raise InputError(
                "A table needs a factor, and at most one risk-free rate. Pass a rate that stands "
                "alone as `risk_free`."
            )
        never_fall = factors.columns[factors.min() >= 0]
        if len(never_fall):
            raise InputError(
                f"{listed(never_fall)} never falls, so it is no factor's return. Give returns, not "
                f"prices, and name a risk-free rate {RATE}."
            )
        if not numbers.percent_signs and _are_in_percent(factors):
            table = table / 100
        table = table.rename(columns=dict.fromkeys(rates, RATE))
        if rates:
            _check_rate(table[RATE].dropna())
        return table


def _check_rate(rate: pd.Series) -> None:
    """A rate for a year, or in percent beside fractions, would pass into every alpha."""
    annual = rate.abs().quantile(0.9) * frequency.periods_per_year(rate.index)
    if annual > MAX_ANNUAL_RATE:
        raise InputError(
            f"The risk-free rate comes to {annual:.0%} a year. Give it as the factors are given: "
            "for each period, and in the same unit."
        )


def _are_in_percent(factors: pd.DataFrame) -> bool:
    volatility = annual_volatility(factors)
    is_large = volatility > VOLATILITY_IN_PERCENT
    # In percent, these would swing by under 0.5% a year.
    is_small = volatility < VOLATILITY_IN_PERCENT / 3
    if is_large.any() and is_small.any():
        raise InputError(
            f"{listed(factors.columns[is_large])} seem to be in percent, and "
            f"{listed(factors.columns[is_small])} fractions. Give all columns one unit."
        )
    return bool(is_large.any())
