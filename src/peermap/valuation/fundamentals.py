"""The fundamentals table: which columns drive value, and which rows count on a date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.data.dataset import Dataset
from peermap.data.features import latest
from peermap.data.notes import listed
from peermap.data.readers.values import key
from peermap.objectives.valuation import MIN_PEERS, STANDARD_DRIVERS

SHELF_LIFE = pd.Timedelta(days=366)
# Growth is measured from a row of this age: a younger one may repeat the same annual accounts.
GROWTH_AGES = (pd.Timedelta(days=270), pd.Timedelta(days=3 * 366))
YEAR = pd.Timedelta(days=365)
# Columns that lead from enterprise value to equity and to one share. They are no default drivers.
BRIDGE_COLUMNS = ("net_debt", "debt", "cash", "enterprise_value", "shares")
MAX_DATES = 500
MAX_DRIVERS = 20
NO_FUNDAMENTALS = "Valuation needs `fundamentals`: as_of, company, market_cap and drivers."
# Names of columns that are made from a company's own price, and so would give its value away.
FROM_PRICE = re.compile(
    r"(^|_)(price|close|m(ar)?ke?t_?(cap\w*|val\w*)|mcap|mv|enterprise_value|ev|yield|multiple"
    r"|p_?[ebs]|peg|to_market|52)(_|$)"
)


@dataclass(frozen=True, eq=False)
class Accounts:
    """The fundamentals that count on one date.

    Attributes
    ----------
    rows
        Each company's latest ``as_of``, ``market_cap``, ``net_debt`` and ``shares``, or NaN.
    figures
        The drivers, and the standard figures, which describe a company in any case.
    growth
        The yearly change in the logarithm of each figure; NaN without an earlier, positive one.
    drivers
        The figures whose multiples give values.
    """

    date: pd.Timestamp
    rows: pd.DataFrame
    figures: pd.DataFrame
    growth: pd.DataFrame
    drivers: list[str]


def published(dataset: Dataset) -> pd.DataFrame:
    """The dataset's fundamentals, which a valuation cannot do without."""
    if dataset.fundamentals is None:
        raise InputError(NO_FUNDAMENTALS)
    return dataset.fundamentals


def accounts_by_date(dataset: Dataset, drivers: str | Sequence[str] | None) -> list[Accounts]:
    """The accounts on each date on which some were published, each from its own past alone."""
    table = published(dataset)
    _check_columns(table)
    _check_rows(table)
    columns = _figure_columns(table)
    named = None if drivers is None else _read_drivers(drivers, columns)
    _check_driver_count(_drivers_among(columns, named))
    dated_accounts = [_accounts(dataset.until(date), named) for date in _dates(table)]
    dated_accounts = [
        accounts for accounts in dated_accounts if accounts.drivers and len(accounts.rows)
    ]
    if not dated_accounts:
        raise InputError("No company is left to value. Check `membership` and `corrections`.")
    return dated_accounts


def dates_to_value(
    dated_accounts: Sequence[Accounts], test_from: pd.Timestamp | None
) -> pd.DatetimeIndex:
    """The dates whose estimates are reported. No estimate depends on which they are.

    By default they are all but the first, unless only one has market caps to score against.
    """
    dates = pd.DatetimeIndex([accounts.date for accounts in dated_accounts])
    if test_from is not None:
        if test_from > dates[-1]:
            raise InputError(f"`test_from` is after the last snapshot, {dates[-1]:%Y-%m-%d}.")
        return dates[dates >= test_from]
    rows = pd.concat(accounts.rows for accounts in dated_accounts)
    if rows.loc[rows["market_cap"] > 0, "as_of"].nunique() > 1:
        return dates[1:]
    return dates


def accounts_notes(table: pd.DataFrame, dated_accounts: Sequence[Accounts]) -> list[str]:
    """Say what in the fundamentals was left aside."""
    notes = []
    used = {name for accounts in dated_accounts for name in accounts.figures} | set(BRIDGE_COLUMNS)
    if unused := [name for name in _figure_columns(table) if name not in used]:
        notes.append(f"Columns not used: {listed(unused)}. Name your own with `drivers`.")
    if "enterprise_value" in table:
        notes.append(
            "Where no debt is given, net debt is enterprise_value less market_cap. Both must rest "
            "on the same share price, or a part of it stays in the company's own estimate."
        )
    worthless = table.loc[table["market_cap"] <= 0, "company"].unique()
    if len(worthless):
        notes.append(f"A market cap of 0 or less counts as unknown: {listed(worthless)}.")
    return notes


def is_from_price(name: str) -> bool:
    """Whether a column's name says that it is made from the company's own price."""
    return bool(FROM_PRICE.search(re.sub(r"[\W_]+", "_", name.lower())))


def _accounts(past: Dataset, named_drivers: list[str] | None) -> Accounts:
    table = published(past)
    columns = _figure_columns(table)
    drivers = _drivers_among(columns, named_drivers)
    figures = [name for name in STANDARD_DRIVERS if name in columns]
    figures += [name for name in drivers if name not in figures]

    rows = latest(table[table["as_of"] >= past.date - SHELF_LIFE])
    rows = rows.loc[past.eligible(rows.index)]
    # A column may have had no entry by this date.
    amounts = rows.reindex(columns=["market_cap", *BRIDGE_COLUMNS]).astype(float)
    amounts = amounts.where(np.isfinite(amounts))
    market_cap = amounts["market_cap"].where(amounts["market_cap"] > 0)
    cash = amounts["cash"] if "cash" in rows else 0.0
    net_debt = amounts["net_debt"].fillna(amounts["debt"] - cash)
    net_debt = net_debt.fillna(amounts["enterprise_value"] - market_cap)
    summary = rows[["as_of"]].assign(
        market_cap=market_cap,
        net_debt=net_debt,
        shares=amounts["shares"].where(amounts["shares"] > 0),
    )
    known = rows[figures].astype(float)
    # Vendors write 0 for a figure that does not apply, such as a bank's EBITDA.
    known = known.where(np.isfinite(known) & (known != 0))
    return Accounts(past.date, summary, known, _growth(table, known, rows["as_of"]), drivers)


def _growth(table: pd.DataFrame, figures: pd.DataFrame, dates: pd.Series) -> pd.DataFrame:
    ages = dates.reindex(table["company"]).to_numpy() - table["as_of"]
    earlier = latest(table[ages.between(*GROWTH_AGES)]).reindex(figures.index)
    before = earlier[figures.columns].astype(float)
    ratios = figures.where(figures > 0) / before.where(np.isfinite(before) & (before > 0))
    return np.log(ratios).div((dates - earlier["as_of"]) / YEAR, axis=0)


def _dates(table: pd.DataFrame) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(table["as_of"].unique()).sort_values()


def _figure_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.select_dtypes("number") if name != "market_cap"]


def _drivers_among(columns: list[str], named: list[str] | None) -> list[str]:
    if named is not None:
        return [name for name in named if name in columns]
    standard = [name for name in STANDARD_DRIVERS if name in columns]
    others = [name for name in columns if name not in BRIDGE_COLUMNS and not is_from_price(name)]
    return standard or others


def _read_drivers(drivers: str | Sequence[str], columns: list[str]) -> list[str]:
    """The columns that the user named, each once."""
    names = drivers.split(",") if isinstance(drivers, str) else drivers
    column_of = {key(name): name for name in columns}
    for name in names:
        if is_from_price(name):
            raise InputError(
                f"'{name}' cannot be a driver: its name says that it comes from the company's "
                "own price. Give an amount, such as earnings, or rename the column."
            )
        if key(name) not in column_of:
            raise InputError(
                f"The fundamentals have no numbers in a column '{name}'. "
                f"Choose from: {listed(columns, 20)}."
            )
    return list(dict.fromkeys(column_of[key(name)] for name in names))


def _check_driver_count(drivers: list[str]) -> None:
    if not 1 <= len(drivers) <= MAX_DRIVERS:
        raise InputError(
            f"Valuation takes 1 to {MAX_DRIVERS} drivers, not {len(drivers)}: columns of amounts "
            f"such as {', '.join(STANDARD_DRIVERS)}. Name yours with `drivers`."
        )


def _check_columns(table: pd.DataFrame) -> None:
    if absent := [name for name in ("as_of", "market_cap") if name not in table]:
        raise InputError(
            f"The fundamentals have no column {' or '.join(absent)}, or it is empty. They need "
            "as_of (the day on which a row became known), company, market_cap and drivers such as "
            "earnings."
        )
    for name in table.select_dtypes(exclude="number"):
        if name in ("market_cap", *STANDARD_DRIVERS, *BRIDGE_COLUMNS):
            raise InputError(f"The fundamentals hold words in {name}. Leave unknown cells empty.")


def _check_rows(table: pd.DataFrame) -> None:
    check_company_count(table["company"].nunique())
    if table.loc[table["market_cap"] > 0, "company"].nunique() <= MIN_PEERS:
        raise InputError(
            f"Valuation needs a market cap for at least {MIN_PEERS + 1} companies, published on "
            "or before the valuation date."
        )
    for name in table.columns.intersection(["debt", "cash"]):
        if (table[name] < 0).sum() > (table[name] > 0).sum():
            raise InputError(f"The fundamentals' {name} is mostly negative. Give positive amounts.")
    if (n_dates := table["as_of"].nunique()) > MAX_DATES:
        raise InputError(
            f"The fundamentals have {n_dates:,} dates, over the limit of {MAX_DATES}. "
            "Move each as_of forward to the end of its month."
        )
