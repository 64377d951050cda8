"""Tell prices, returns and percent returns apart, and refuse values that cannot be such."""

import re

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.frequency import periods_per_year
from peermap.data.notes import Note, flag
from peermap.data.readers import vendors
from peermap.data.readers.sources import SourceNumbers

KINDS = {
    "prices": "prices",
    "returns": "simple returns",
    "percent": "returns in percent",
    "log": "log returns",
}
GUESS_ROWS = 100
# By periods a year. Returns that typically lie further from their middle may well be in percent.
_LARGEST_SPREAD = {365: 0.1, 252: 0.05, 52: 0.1, 12: 0.2, 4: 0.5, 1: 1}
# No factor swings by 150% a year, and hardly any by less than 1.5%. So this tells the units apart.
VOLATILITY_IN_PERCENT = 1.5
MAX_ANNUAL_RATE = 0.3  # above this, the unit is far more likely to be wrong than the rate
_ASK = "Say what they are with `kind='prices'`, `kind='returns'` or `kind='percent'`."


def annual_volatility(table: pd.DataFrame) -> pd.Series:
    """Of each column, in its own unit."""
    return table.std() * np.sqrt(periods_per_year(table.index))


def settle_kind(numbers: SourceNumbers, kind: str | None) -> tuple[pd.DataFrame, bool, list[Note]]:
    """Positive prices or simple returns, whether they are prices, and how that was decided."""
    table, notes = _without_codes(numbers, kind)
    if np.isnan(table.to_numpy()).all():
        raise InputError("There are no numbers in the data rows.")
    kind, how = _decide(table, numbers, kind)
    notes.append(how)
    if kind == "prices":
        table, impossible = _without_impossible(table)
        return table, True, notes + impossible
    return _simple_returns(table, kind), False, notes


def _decide(table: pd.DataFrame, numbers: SourceNumbers, stated: str | None) -> tuple[str, Note]:
    """The kind of the numbers, and a note on what settled it."""
    named = numbers.field.kind
    if numbers.percent_signs:  # such cells are divided by 100 already
        if stated == "prices":
            raise InputError("The values have percent signs, so they are not prices.")
        kind = "log" if "log" in (stated, named) else "returns"
        return kind, Note("The numbers are returns with percent signs")
    if stated:
        return stated, Note(f"The numbers are {KINDS[stated]}, as you said")
    kind = _guess(table, numbers)
    why = "by their name" if named else "by their look"
    return kind, Note(f"The numbers are {KINDS[kind]}, {why}")


def _simple_returns(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    why = "A simple return cannot be below -1."
    if kind == "percent":
        table = table / 100
    else:
        why += " If the returns are in percent, pass `kind='percent'`."
    if kind == "log":
        with np.errstate(over="ignore"):  # screening refuses what overflows
            table = np.expm1(table)
    _refuse(table, table.to_numpy() < -1, why)
    return table


def _refuse(table: pd.DataFrame, wrong: np.ndarray, why: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(
            f"{table.columns[column]} is {table.iat[row, column]:g} on "
            f"{table.index[row]:%Y-%m-%d}. {why}"
        )


def _without_impossible(prices: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Set aside prices of 0 or less, each by what was known on its day."""
    impossible = prices <= 0
    affected = prices.columns[impossible.any()]
    if affected.empty:
        return prices, []
    negative = prices < 0
    if negative.any().sum() > max(1, prices.shape[1] / 2):
        why = f"Most companies have negative numbers, which prices cannot be. {_ASK}"
        _refuse(prices, negative.to_numpy(), why)
    # One is a bad print. A run comes from subtracting dividends, which spoils later ratios too.
    is_spoilt = (negative & negative.shift(fill_value=False)).cummax()
    single = []
    spoilt = []
    for company in affected:
        first = (
            f"{company} ({impossible[company].sum()} from {impossible[company].idxmax():%Y-%m-%d})"
        )
        if is_spoilt[company].any():
            spoilt.append(first)
        else:
            single.append(first)
    return prices.mask(impossible | is_spoilt), [
        *flag("Read 0 as missing, and a negative price too", single),
        *flag("Set aside all prices from two negative ones in a row on", spoilt),
    ]


def _without_codes(numbers: SourceNumbers, kind: str | None) -> tuple[pd.DataFrame, list[Note]]:
    """Blank the numbers that vendors write for no value, and undo CRSP's sign on quotes."""
    table = numbers.table
    field = numbers.field
    codes = vendors.FRENCH_MISSING
    if field.crsp and field.kind == "prices":
        table = table.abs()
        codes = [0.0]
    elif field.crsp and kind != "percent":
        codes = vendors.CRSP_MISSING_RETURNS + codes
    coded = np.isin(table.to_numpy(), codes)
    if not coded.any():
        return table, []
    companies = list(table.columns[coded.any(axis=0)])
    return table.mask(coded), flag("Read a vendor's code for no value as missing", companies)


def _guess(table: pd.DataFrame, numbers: SourceNumbers) -> str:
    """The kind by the field's name or the numbers' look. Returns may still be in percent."""
    named = numbers.field.kind
    if named is not None and named != "returns":
        return named
    # Only the first rows count, so that no later day can change how an earlier one is read.
    first = (np.abs(table.to_numpy()) > 0).any(axis=1).argmax()
    sample = table.iloc[first : first + GUESS_ROWS]
    values = sample.to_numpy()
    nonzero = values[np.abs(values) > 0]
    if not nonzero.size:
        return "returns"
    if named is None and _look_like_prices(sample, nonzero):
        return "prices"
    size = np.median(np.abs(nonzero))
    spread = np.median(np.abs(nonzero - np.median(nonzero)))
    largest = _LARGEST_SPREAD[periods_per_year(sample.index)]
    too_large = spread > largest or size > max(largest, 0.2)
    title_says_percent = re.search(vendors.PERCENT_TITLE, numbers.titles, re.IGNORECASE)
    if title_says_percent and (too_large or size > 0.1):
        return "percent"
    if too_large and nonzero.min() >= -1:
        raise InputError(
            f"The numbers, typically {size:.2g}, are too large for simple returns. {_ASK}"
        )
    return "returns"


def _look_like_prices(sample: pd.DataFrame, nonzero: np.ndarray) -> bool:
    """Whether unnamed numbers are prices rather than returns. Refuses those that could be both."""
    size = np.median(np.abs(nonzero))
    negative_share = np.mean(nonzero < 0)
    # Prices wander, so that a step is small beside their range. Returns jump about, at near 1.4.
    jumpiness = (sample.diff().abs().mean() / (sample - sample.mean()).abs().mean()).median()
    wander = jumpiness < 0.5
    is_long = len(sample) > 20
    if negative_share < 0.1:
        if 0.5 < size < 3 and jumpiness > 1.2 and is_long:
            raise InputError(
                f"The numbers jump about too much for prices. If each is 1 plus a return, "
                f"subtract 1. {_ASK}"
            )
        if size > 0.5 or (wander and negative_share == 0):
            return True
        if negative_share == 0 and (jumpiness < 1 or not is_long):
            raise InputError(f"The numbers could be penny prices or returns. {_ASK}")
    if wander and is_long:
        raise InputError(
            f"The numbers wander like prices, but some are negative. If they are cumulative "
            f"returns, add 1. {_ASK}"
        )
    return False
