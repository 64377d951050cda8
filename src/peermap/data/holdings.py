"""What an investor holds now, and the trades that lead to a target."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.matching import unmatched_notes
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices, first_column, matching_columns
from peermap.data.readers.dates import parse_dates
from peermap.data.readers.numbers import parse_numbers
from peermap.data.readers.positions import is_cash, with_cash_named
from peermap.data.readers.text_tables import TextTable, text_table
from peermap.data.readers.values import key

# Weights that sum to more than this are percentages or money, not shares of wealth.
LARGEST_WEIGHT_SUM = 1.5
PERCENT_TOLERANCE = 10  # weights whose sum is this near to 100 are percentages


@dataclass(frozen=True, eq=False)
class Holdings:
    """A portfolio as it stands, as `read_holdings` returns it.

    Attributes
    ----------
    amounts
        The money or weight in each company, without cash.
    wealth
        The whole portfolio with its cash, in the same unit: 1 for weights.
    notes
        The holdings that are not among the companies with prices, and likely matches.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> held = peermap.read_holdings(pd.Series({"KO": 600, "cash": 400}, name="value"))
    >>> held.trades(pd.Series({"KO": 0.5, "PEP": 0.5}))
      company   held  target  trade
    0      KO  600.0   500.0 -100.0
    1     PEP    0.0   500.0  500.0
    """

    amounts: pd.Series
    wealth: float
    notes: list[str]

    def trades(self, weights: pd.Series) -> pd.DataFrame:
        """The trades that lead to a target.

        Parameters
        ----------
        weights
            The share of `wealth` to hold in each company.

        Returns
        -------
        DataFrame
            ``company``, ``held``, ``target`` and ``trade``. A negative trade is a sale.
        """
        table = pd.DataFrame({"held": self.amounts, "target": weights * self.wealth}).fillna(0.0)
        table = table.assign(trade=table["target"] - table["held"]).sort_index()
        return table.rename_axis("company").reset_index()


def read_holdings(
    source: TableSource | Holdings,
    companies: Iterable[str] | None = None,
    *,
    field: str | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> Holdings:
    r"""Read what an investor holds, as weights or as money.

    Parameters
    ----------
    source
        A file or DataFrame with company ids and either ``weight`` or ``value``. A dict holds
        weights, and so does a Series unless it is named ``value``. Rows of one company are added
        up, a row called ``cash`` counts towards wealth, and a row of totals is skipped.
    companies
        The ids that have prices. Other holdings are then named in the notes, and an id among
        these is a company even if it is spelt ``CASH`` or ``TOTAL``.
    field
        The column of amounts: weights if its name has weight or percent in it, and else money.
    sheet, id_column
        The sheet of a workbook and the column of ids, where others would be taken.
    date_column
        A column of days, of which the last is read.

    Returns
    -------
    Holdings
        The amount in each company, and the wealth.

    Examples
    --------
    >>> from pathlib import Path
    >>> import peermap
    >>> _ = Path("holdings.csv").write_text("ticker,value\nKO,600\nPEP,300\ncash,100\n")
    >>> held = peermap.read_holdings("holdings.csv")
    >>> held.wealth
    1000.0
    >>> held.amounts.to_dict()
    {'KO': 600.0, 'PEP': 300.0}
    """
    if isinstance(source, Holdings):
        return source
    if isinstance(source, pd.Series | Mapping):
        series = pd.Series(source)
        source = series.rename("value" if series.name == "value" else "weight")
    priced = [] if companies is None else list(companies)
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column, field=field)
    with text_table(source, choices, f"{vendors.HOLDING_VALUE}|{vendors.HOLDING_WEIGHT}") as table:
        unit = table.find(field, "field") or _amount_column(table.rows)
        if unit == "company":
            raise InputError("The ids and the amounts need a column each.")
        are_weights = bool(re.search(f"{vendors.HOLDING_WEIGHT}|percent", unit))
        table.give("weights" if are_weights else "money", unit)
        table.rows = with_cash_named(_of_one_day(table, date_column))[["company", unit]]
        rows = table.company_rows(priced)
        rows = rows[rows["company"].isin(priced) | ~rows["company"].map(key).isin(vendors.TOTALS)]
        amounts = _amounts(rows, unit)
        if are_weights:
            amounts = _as_shares(amounts)
        elif amounts.sum() <= 0:
            raise InputError(
                f"The holdings are worth {amounts.sum():g}. Add a row 'cash' to invest."
            )
    wealth = 1.0 if are_weights else float(amounts.sum())
    amounts = amounts[amounts.index.isin(priced) | ~is_cash(amounts.index.to_series())]
    notes = []
    if companies is not None:
        notes = unmatched_notes(priced, amounts.index, "prices, so they are sold")
    return Holdings(amounts, wealth, notes)


def _amount_column(rows: pd.DataFrame) -> str:
    plain = first_column(rows, ["value", "market_value"])
    named = matching_columns(rows, vendors.HOLDING_VALUE, "^weights?$", vendors.HOLDING_WEIGHT)
    if not named:
        raise InputError(
            "The holdings need a column 'weight' or 'value'. Name another with `field`, and "
            "multiply numbers of shares by their prices first."
        )
    return plain or named[0]


def _of_one_day(table: TextTable, date_column: str | None) -> pd.DataFrame:
    rows = table.rows
    if dated := table.find(date_column, "date_column"):
        table.give("dates", dated)
        days = parse_dates(rows[[dated]])[dated]
        return rows[~(days < days.max())]
    dated = first_column(rows, vendors.SNAPSHOT_NAMES)
    if dated and (rows.groupby("company")[dated].nunique() > 1).any():
        raise InputError(
            f"The holdings are those of several days. Pass `date_column={dated!r}` to read the "
            "last or, if the rows are purchases to add up, remove that column."
        )
    return rows


def _amounts(rows: pd.DataFrame, unit: str) -> pd.Series:
    """The amount under each id."""
    numbers = parse_numbers(rows[[unit]])[unit]
    if numbers.isna().any():
        raise InputError(f"There is no {unit} for {rows['company'][numbers.isna()].iloc[0]}.")
    if "percent" in unit:
        numbers = numbers.where(rows[unit].str.contains("%"), numbers / 100)
    return numbers.groupby(rows["company"]).sum()


def _as_shares(weights: pd.Series) -> pd.Series:
    total = weights.sum()
    if abs(total - 100) <= PERCENT_TOLERANCE:
        return weights / 100
    if abs(total) > LARGEST_WEIGHT_SUM:
        raise InputError(
            f"The weights in the holdings sum to {total:g}. Write percentages with a % sign, or "
            "name the column 'value'."
        )
    return weights
