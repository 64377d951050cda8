"""Returns of factors, as in Ken French's files."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from peermap.core import frequency
from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.notes import listed
from peermap.data.readers.columns import Choices
from peermap.data.readers.refusals import naming
from peermap.data.readers.sources import read_source
from peermap.data.readers.values import key

# The market, size and value factors from July 1926 to November 2018, as `arch` ships them.
PUBLIC_FACTORS = "french-monthly"
RATE = "RF"
MISSING_CODES = (-99.99, -999)
# No factor swings by 150% a year, and hardly any by less than 1.5%. So this tells the units apart.
VOLATILITY_IN_PERCENT = 1.5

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
        risk-free return, and no factor.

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
    if len({frequency.periods_per_year(table.index) for table in tables}) > 1:
        raise InputError("The files of `factors` differ in frequency. Give all daily or monthly.")
    joined = pd.concat(tables, axis="columns", join="inner", sort=True)
    repeated = joined.columns[joined.columns.duplicated()].difference([RATE])
    if len(repeated):
        raise InputError(f"Several files of `factors` hold {listed(repeated)}. Give each once.")
    joined = joined.loc[:, ~joined.columns.duplicated()].dropna()
    if joined.empty or joined.columns.difference([RATE]).empty:
        raise InputError("There is no date on which `factors` has a return for every factor.")
    return joined.rename_axis(columns=None)


def _read_one(source: TableSource) -> pd.DataFrame:
    if isinstance(source, str) and source == PUBLIC_FACTORS:
        source = Path(str(files("arch") / "data" / "frenchdata" / "frenchdata.csv.gz"))
    with naming(source):
        numbers = read_source(source, Choices())
        table = numbers.table.mask(numbers.table.isin(MISSING_CODES))
        table = table.rename(columns={name: RATE for name in table if key(name) == "rf"})
        factors = table.drop(columns=RATE, errors="ignore")
        never_fall = factors.columns[factors.min() >= 0]
        if len(never_fall):
            raise InputError(
                f"{listed(never_fall)} never falls, so it is no factor's return. Give returns, not "
                f"prices, and name a risk-free rate {RATE}."
            )
        if numbers.percent_signs or not _are_in_percent(factors):
            return table
        return table / 100


def _are_in_percent(factors: pd.DataFrame) -> bool:
    volatility = factors.std() * np.sqrt(frequency.periods_per_year(factors.index))
    is_large = volatility > VOLATILITY_IN_PERCENT
    # In percent, these would swing by under 0.5% a year.
    is_small = volatility < VOLATILITY_IN_PERCENT / 3
    if is_large.any() and is_small.any():
        raise InputError(
            f"{listed(factors.columns[is_large])} seem to be in percent, and "
            f"{listed(factors.columns[is_small])} fractions. Give all columns one unit."
        )
    return bool(is_large.any())
