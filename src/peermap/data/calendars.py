"""Several exchanges in one panel: their holidays, their closing times, and longer periods."""

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Flags, Labels

# This many companies, and this share of the trading ones, do not stop together by chance.
FEWEST_ON_AN_EXCHANGE = 3
SMALLEST_EXCHANGE_SHARE = 0.01
# Where closes are hours apart, a day misses much of the common news, and a week a fifth as much.
OVERLAPPING_SPAN = 5
LEAD_ROWS = 756
SMALLEST_LEAD = 0.15
LEADING_SHARE = 0.02
FEWEST_IN_A_COUNTRY = 5
FIRST_WEEK = 5  # rows
# From a frequency to its periods a year and pandas' name. A Sunday session opens the next week.
FREQUENCIES = {
    "daily": (252, "D"),
    "weekly": (52, "W-FRI"),
    "monthly": (12, "M"),
    "quarterly": (4, "Q"),
    "annual": (1, "Y"),
}


def closed_days(returns: pd.DataFrame, periods_per_year: int) -> pd.DataFrame:
    """Where a company's exchange is shut, by that day and earlier ones.

    `returns` include the moves across gaps. An exchange shows itself as companies that stop
    together and also did so last time, or as all the ids with one suffix, such as ``.HK``.
    """
    missing = np.isnan(returns.to_numpy())
    moves = ~missing & (returns.to_numpy() != 0)
    is_listed = np.logical_or.accumulate(moves, axis=0)
    exchanges, _ = pd.factorize(_suffixes(returns.columns))
    longest = periods_per_year // 25  # a fortnight
    closed = np.zeros(missing.shape, bool)
    stopped = np.full(missing.shape[1], -1)  # the first row of each company's latest gap
    stopped_before = stopped.copy()
    for row in np.flatnonzero((missing & is_listed).any(axis=1)):
        stops = missing[row] & ~missing[row - 1]
        stopped_before[stops] = stopped[stops]
        stopped[stops] = row
        away = missing[row] & is_listed[row] & (row - stopped < longest)
        trading = ~missing[row] & is_listed[row]
        fewest = max(FEWEST_ON_AN_EXCHANGE, SMALLEST_EXCHANGE_SHARE * trading.sum())
        holidays = _shared_stops(stopped[away], stopped_before[away], fewest)
        suffix_is_shut = (exchanges >= 0) & ~np.isin(exchanges, exchanges[trading])
        closed[row] = away & (np.isin(stopped, holidays) | suffix_is_shut)
    closed |= _padded_holidays(moves, is_listed & ~moves & ~missing, exchanges)
    return pd.DataFrame(closed, returns.index, returns.columns)


def known_or_closed(is_known: pd.DataFrame, closed: pd.DataFrame) -> pd.DataFrame:
    """Where a company has a return, or a holiday explains why it has none."""
    is_explained = (is_known | closed).to_numpy(copy=True)
    if closed.any(axis=None):
        # A holiday on which the data begin looks like a late listing.
        is_there_by_then = is_explained[FIRST_WEEK : FIRST_WEEK + 1].all(axis=0)
        is_explained[:FIRST_WEEK] |= is_there_by_then
    return pd.DataFrame(is_explained, is_known.index, is_known.columns, copy=False)


def _padded_holidays(moves: Flags, repeats: Flags, exchanges: Labels) -> Flags:
    """Where every id with one suffix, or with none, repeats its price while others move."""
    padded = np.zeros(moves.shape, bool)
    for exchange in np.unique(exchanges):
        own = exchanges == exchange
        rows = moves.any(axis=1) & ~(moves & own).any(axis=1)
        still = repeats[rows] & own
        padded[rows] |= still & (still.sum(axis=1, keepdims=True) >= FEWEST_IN_A_COUNTRY)
    return padded


def _shared_stops(stopped: Labels, stopped_before: Labels, fewest: float) -> Labels:
    """The rows on which enough companies stopped whose gaps before that also began together."""
    if len(stopped) < fewest:
        return stopped[:0]
    pairs, counts = np.unique([stopped, stopped_before], axis=1, return_counts=True)
    return pairs[0, counts >= fewest]


def _suffixes(companies: pd.Index) -> pd.Series:
    """The exchange in an id such as ``0005.HK``; NaN where there is none."""
    ids = companies.astype(str).to_series(index=companies)
    return ids.str.extract(r"^[^.]+\.([A-Z]{1,2})$", expand=False)


def comparison_span(returns: pd.DataFrame, periods_per_year: int) -> int:
    """The rows over which to compare companies: more than 1 if some close before the market does.

    Such a company follows the market's previous day more than the market follows the company's.
    Signs are used, so that no crash can give or hide that impression.
    """
    if periods_per_year < 252 or len(returns) < 4 * OVERLAPPING_SPAN:
        return 1
    signs = np.sign(np.nan_to_num(returns.tail(LEAD_ROWS).to_numpy()))
    signs = signs[:, signs.any(axis=0)]
    if signs.size == 0:
        return 1
    market = signs.mean(axis=1, keepdims=True)
    market = (market - market.mean()) / (market.std() or 1)
    lags = signs[1:] * market[:-1] - signs[:-1] * market[1:]
    n_days = np.count_nonzero(signs, axis=0)
    lead = np.abs(lags.sum(axis=0))
    standard_error = np.sqrt((lags**2).sum(axis=0))
    is_apart = (lead > SMALLEST_LEAD * n_days) & (lead > 3.5 * standard_error)
    if is_apart.sum() >= max(FEWEST_ON_AN_EXCHANGE, LEADING_SHARE * len(is_apart)):
        return OVERLAPPING_SPAN
    return 1


def overlapping(returns: pd.DataFrame, span: int) -> pd.DataFrame:
    """Sums over the last `span` rows, scaled to one row's variance. Gaps stay gaps."""
    if span == 1:
        return returns
    filled = returns.fillna(0.0)
    sums = sum(filled.shift(lag, fill_value=0.0) for lag in range(span))
    return (sums / np.sqrt(span)).where(returns.notna())


def find_countries(returns: pd.DataFrame, closed: pd.DataFrame) -> pd.Series:
    """A number for each company's market: by its id's suffix if common, else by holidays."""
    suffixes = _suffixes(returns.columns)
    is_common = suffixes.map(suffixes.value_counts()) >= FEWEST_IN_A_COUNTRY
    countries, _ = pd.factorize(suffixes.where(is_common))
    shut = closed.to_numpy()
    listed = returns.notna().to_numpy() | shut
    # The longest history founds each market, since it has seen the most holidays.
    for founder in np.argsort(-listed.sum(axis=0), kind="stable"):
        if countries[founder] < 0:
            joins = (countries < 0) & _share_holidays(shut, listed, founder)
            countries[joins] = countries.max() + 1
    return pd.Series(countries, returns.columns)


def _share_holidays(shut: Flags, listed: Flags, founder: int) -> Flags:
    both_listed = listed & listed[:, [founder]]
    either = ((shut | shut[:, [founder]]) & both_listed).sum(axis=0)
    only_one = ((shut != shut[:, [founder]]) & both_listed).sum(axis=0)
    return only_one <= either / 3


def compounded(returns: pd.DataFrame, frequency: str, periods_per_year: int) -> pd.DataFrame:
    """Returns over longer periods, each dated by its last row; NaN for a period with none."""
    periods, name = FREQUENCIES[frequency]
    if periods > periods_per_year:
        raise InputError(
            f"The data have {periods_per_year} periods a year, too few for a `frequency` of "
            f"{frequency}."
        )
    period = returns.index.to_period(name)
    growth = (1 + returns).groupby(period).prod(min_count=1)
    return growth.set_axis(returns.index[~period.duplicated(keep="last")]) - 1
