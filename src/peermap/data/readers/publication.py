"""The day on which each row of figures became known, which is later than its period's end."""

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.columns import first_column, matching_columns
from peermap.data.readers.dates import is_date, parse_dates
from peermap.data.readers.text_tables import TextTable

_SHORTEST_PERIOD = pd.Timedelta(days=80)  # accounts come at most quarterly


def _dated(rows: pd.DataFrame, patterns: list[str]) -> list[str]:
    """The columns named by the patterns that do hold dates, as public_float does not."""
    columns = []
    for name in matching_columns(rows, *patterns):
        cells = rows[name][~rows[name].astype("str").str.lower().isin(vendors.MISSING)]
        # Any count of 5, 9 or 10 digits could be a date, so the name must leave no doubt.
        is_plain = "_" not in name or name.endswith(("date", "dt", "year", "end"))
        if len(cells) and is_date(cells.iloc[0], numbers=is_plain):
            columns.append(name)
    return columns


def date_columns(rows: pd.DataFrame) -> list[str]:
    """The columns that date a row, and so are no figures even where they are numbers."""
    named = rows.columns.intersection(vendors.EITHER_DATE_NAMES)
    return [*named, *_dated(rows, [*vendors.PUBLISHED, *vendors.PERIOD_END])]


def days_known(table: TextTable, wanted: str | None, lag: int | None) -> pd.Series | None:
    """When each row became known (NaT if unknown), or None for a table without dates.

    The result is named for the column of publication dates, if there is one.
    """
    if lag is not None and not 0 <= lag <= 3650:
        raise InputError(f"`publication_lag` is a number of days from 0 to 3650, not {lag}.")
    published, period = _choose(table, wanted, has_lag=lag is not None)
    table.give("period ends", period)
    table.give("days of publication", published)
    if published is None and period is None:
        if lag is not None:
            raise InputError("`publication_lag` needs period ends. Name them with `date_column`.")
        return None
    if published is None and lag is None:
        raise InputError(
            f"{period} is the period that the figures cover, but they were published later. Say "
            "how many days later with `publication_lag`, or add a column as_of with the day on "
            "which each row became known."
        )
    known = pd.Series(pd.NaT, table.rows.index, "datetime64[us]")
    if published is not None:
        known = _days(table.rows, published)
    if lag is not None:
        known = known.fillna(_days(table.rows, period or published) + pd.Timedelta(days=lag))
    if known.isna().all():
        raise InputError(f"No row has a date in {published or period}.")
    return known.rename(published)


def _days(rows: pd.DataFrame, column: str | None) -> pd.Series:
    return parse_dates(rows[[column]])[column]


def _choose(table: TextTable, wanted: str | None, has_lag: bool) -> tuple[str | None, str | None]:
    """The column of publication dates and that of period ends. Either may be None."""
    rows = table.rows
    period_ends = _dated(rows, vendors.PERIOD_END[:1])
    periods = [*period_ends, *_dated(rows, vendors.PERIOD_END[1:])]
    period = next(iter(periods), None)
    if chosen := table.find(wanted, "date_column"):
        is_period = chosen in periods or (has_lag and not period_ends)
        return (None, chosen) if is_period else (chosen, period)
    sure_names = [name for name in vendors.START_NAMES if name not in vendors.EITHER_DATE_NAMES]
    published = first_column(rows, ["as_of", *_dated(rows, vendors.PUBLISHED), *sure_names])
    either = first_column(rows, vendors.EITHER_DATE_NAMES)
    if either is None or (published and period_ends):
        return published, period
    if period_ends:
        is_later = not rows[either].equals(rows[period])
        return (either, period) if is_later else (None, period)
    is_fiscal = either == "report_date" and period is not None
    if published or has_lag or is_fiscal or _end_periods(rows, either):
        return published, either
    return either, period


def _end_periods(rows: pd.DataFrame, column: str) -> bool:
    """Whether most dates end a quarter, or end months that lie a quarter or more apart."""
    days = _days(rows, column).dropna().sort_values()
    steps = days.groupby(rows["company"]).diff().dropna()
    if steps.empty:
        return bool(days.dt.is_quarter_end.mean() > 0.5)
    return bool(days.dt.is_month_end.mean() > 0.5 and steps.median() > _SHORTEST_PERIOD)
