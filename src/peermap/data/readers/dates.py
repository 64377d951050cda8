"""Cells to dates. A whole column settles the order of day and month, never one cell."""

import calendar
import re
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import DateLike
from peermap.data.readers import vendors
from peermap.data.readers.values import clean, distinct, key

ORDERS = ("dmy", "mdy", "ymd")
_YEAR_FIRST = ORDERS.index("ymd")
_NO_DATE = 0  # dates are held as ordinals, which start at 1
_UNIX_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
_SECONDS_A_DAY = 86_400
_WEEK_START = re.compile(r"^\d{4}-\d\d-\d\d/(?=\d{4})")  # pandas writes a week as FIRST/LAST
_TIME = re.compile(r"[T\s,:]+\d{1,2}:\d\d.*$")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d*(e[-+]?\d+)?", re.IGNORECASE)
_FILLER = re.compile(r"x|m|de|of|st|nd|rd|th|[年月日]|(mon|tue|wed|thu|fri|sat|sun)(\w*day)?")


def _full_year(year: str) -> int:
    """A two-digit year lies between 1950 and 2049."""
    if len(year) != 2:
        return int(year)
    if int(year) < 50:
        return 2000 + int(year)
    return 1900 + int(year)


def _day(year: str, month: str | int, day: str = "") -> int:
    """A date as its ordinal. A month stands for its last day, when all of it is known."""
    full_year = _full_year(year)
    if full_year < 1700 or len(str(month)) > 2 or len(day) > 2:
        return _NO_DATE
    try:
        last = calendar.monthrange(full_year, int(month))[1]
        return date(full_year, int(month), int(day or last)).toordinal()
    except (ValueError, OverflowError):
        return _NO_DATE


def _numbered_day(text: str) -> int:
    """YYYY, a spreadsheet's serial number, YYYYMM, YYYYMMDD, or Unix (milli)seconds."""
    whole, _, fraction = text.replace(",", ".").partition(".")
    if not whole.isdecimal() or (fraction.strip("0") and len(whole) != 5):
        return _NO_DATE
    match len(whole):
        case 4 | 6 | 8 if whole[:2] in ("18", "19", "20", "99"):
            return _day(whole[:4], whole[4:6] or 12, whole[6:])
        case 5 if int(whole) < 73_000:
            return _SPREADSHEET_EPOCH + int(whole)
        case 9 | 10:
            return _UNIX_EPOCH + int(whole) // _SECONDS_A_DAY
        case 12 | 13:
            return _UNIX_EPOCH + int(whole) // (1000 * _SECONDS_A_DAY)
    return _NO_DATE


def _month(word: str) -> int:
    """The one month whose name starts with these three or more letters, or 0."""
    fits = [
        month
        for month, names in enumerate(vendors.MONTHS, 1)
        if any(name.startswith(word) for name in names.split())
    ]
    if len(fits) == 1 and len(word) >= 3:
        return fits[0]
    return 0


@lru_cache(maxsize=100_000)
def _readings(text: str) -> tuple[int, ...]:
    """The ordinal of a cell's date under each of `ORDERS`, or `_NO_DATE`."""
    # The date as written: a time zone must not move it.
    text = _TIME.sub("", _WEEK_START.sub("", text))
    if len(text) > 40:
        return (_NO_DATE,) * 3
    if _NUMBER.fullmatch(text):
        return (_numbered_day(text),) * 3
    parts = re.findall(r"[0-9]+|[^\W\d_]+", key(text))
    numbers = [part for part in parts if part.isascii() and part.isdecimal()]
    words = [part for part in parts if part not in numbers and not _FILLER.fullmatch(part)]
    by_length = sorted(numbers, key=len)  # a four-digit year goes last
    day = _NO_DATE
    match words, numbers:
        case [], [first, month, last] if len(first) == 4:
            day = _day(first, month, last)
        case [], [first, second, last]:
            return (_day(last, second, first), _day(last, first, second), _day(first, second, last))
        case [], [_, _] if len(by_length[1]) == 4 and re.search("[-/mM年]", text):
            day = _day(by_length[1], by_length[0])
        case [], [year] if len(year) == 4 and parts[0] == "x":  # R's name for a year's column
            day = _numbered_day(year)
        case ["q"], [_, _] if len(by_length[0]) == 1:
            day = _day(by_length[1], 3 * int(by_length[0]))
        case [word], [_, _]:
            day = _day(by_length[1], _month(word), by_length[0])
        case [word], [year] if len(year) == 4 or parts[0] == word:
            day = _day(year, _month(word))
    return (day,) * 3


def is_date(cell: object, numbers: bool = False) -> bool:
    """Whether a cell is written as a date; with `numbers`, 20210208 and the like count."""
    if isinstance(cell, str):
        cell = cell.strip()
        if not _NUMBER.fullmatch(cell):
            return any(_readings(cell))
    if isinstance(cell, date):
        return cell is not pd.NaT
    return numbers and any(_readings(clean(cell)))


def read_dates(cells: pd.Series, order: str | None = None) -> np.ndarray:
    """Read a column as ``datetime64[D]``, with NaT for each cell that is no date."""
    if order is not None and order not in ORDERS:
        raise InputError(f"`date_order` is dmy, mdy or ymd, not {order!r}.")
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M":
        return cells.to_numpy("datetime64[D]")
    positions, found = distinct(cells)
    readings = np.array([_readings(text) for text in found], dtype=np.int64).reshape(-1, 3)
    if order is None:
        order = ORDERS[_settle_order(readings, found)]
    days = readings[:, ORDERS.index(order)]
    if 0 < days.max(initial=0) < _UNIX_EPOCH and re.fullmatch(r"\d{5}", found[days.argmax()]):
        raise InputError(
            f"Dates such as {found[days.argmax()]} count days from an unknown start (R, Stata and "
            "spreadsheets differ). Save them as YYYY-MM-DD."
        )
    dates = (days - _UNIX_EPOCH).astype("datetime64[D]")
    dates[days == _NO_DATE] = np.datetime64("NaT")
    return dates[positions]


def _settle_order(readings: np.ndarray, texts: list[str]) -> int:
    """The place in `ORDERS` of the order that a column is written in.

    `readings` has a row for each of the distinct `texts`, and a column for each order.
    """
    orders = _likeliest_orders(readings)
    one_way = readings[:, orders[0]]
    other_way = readings[:, orders[-1]]
    differs = one_way != other_way
    if not differs.any():
        return orders[0]
    only_one_way = (one_way != _NO_DATE) & (other_way == _NO_DATE)
    only_other_way = (one_way == _NO_DATE) & (other_way != _NO_DATE)
    if only_one_way.any():  # both orders read equally many, so each has a date of its own
        raise InputError(
            f"The dates mix two orders, as in {texts[only_one_way.argmax()]!r} and "
            f"{texts[only_other_way.argmax()]!r}. Save them as YYYY-MM-DD."
        )
    # More than twelve dates that read as firsts of a month are monthly, not early January days.
    for order in orders:
        ordinals = set(readings[:, order].tolist()) - {_NO_DATE}
        if len(ordinals) > 12 and all(date.fromordinal(day).day == 1 for day in ordinals):
            return order
    row = int(differs.argmax())
    raise InputError(
        f"The date {texts[row]!r} is {date.fromordinal(one_way[row])} or "
        f"{date.fromordinal(other_way[row])}, and no other date settles it. Save the dates as "
        f"YYYY-MM-DD or, for prices, pass `date_order={ORDERS[orders[0]]!r}` or "
        f"`date_order={ORDERS[orders[-1]]!r}`."
    )


def _likeliest_orders(readings: np.ndarray) -> list[int]:
    """The orders that read the most cells, less any that the calendar rules out."""
    counts = (readings != _NO_DATE).sum(axis=0)
    if not counts.any():
        return [0]  # no cell is a date, so any order will do
    orders = [order for order in range(len(ORDERS)) if counts[order] == counts.max()]
    rivals = [order for order in orders if order != _YEAR_FIRST]
    if _YEAR_FIRST not in orders or not rivals:
        return orders
    # With two-digit years, taking days for years tears holes in the calendar.
    days = {order: np.setdiff1d(readings[:, order], [_NO_DATE]) for order in orders}
    longest_hole = {order: np.diff(days[order]).max(initial=0) for order in orders}
    if longest_hole[_YEAR_FIRST] >= min(100, *(longest_hole[order] for order in rivals)):
        return rivals
    if len(days[_YEAR_FIRST]) > 31:  # fewer could be one day in each year
        return [_YEAR_FIRST]
    return orders


def parse_dates(cells: pd.DataFrame) -> pd.DataFrame:
    """Read columns of text as dates in one order of day and month, NaT where a cell is empty."""
    text = pd.concat([column for _, column in cells.items()]).astype("str")
    dates = read_dates(text)
    unreadable = np.isnat(dates) & ~text.str.lower().isin(vendors.MISSING).to_numpy()
    if unreadable.any():
        column, row = divmod(int(unreadable.argmax()), len(cells))
        raise InputError(
            f"Cannot read {cells.iat[row, column][:60]!r} as a date (row {cells.index[row]}, "
            f"{cells.columns[column]}). Write it as YYYY-MM-DD."
        )
    dates = dates.astype("datetime64[us]").reshape(cells.shape, order="F")
    return pd.DataFrame(dates, cells.index, cells.columns)


def parse_bound(
    bound: DateLike | int | None, name: str, *, first_day: bool = False
) -> pd.Timestamp | None:
    """A date that a user gave. `name` is what an error message calls it.

    A year or a month, such as 2018 or 2018-03, means its last day, or its first with `first_day`.
    """
    if bound is None:
        return None
    text = clean(bound)
    day_first, month_first, _ = _readings(text)
    readings = {day_first, month_first} - {_NO_DATE}
    if len(readings) != 1:
        raise InputError(f"Cannot read {name} {text!r} as a date. Write it as YYYY-MM-DD.")
    if first_day and re.fullmatch(r"\d{4}(-\d\d?)?", text):
        return pd.Timestamp(text)
    return pd.Timestamp(date.fromordinal(readings.pop()))
