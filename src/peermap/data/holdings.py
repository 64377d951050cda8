"""What an investor holds now, and the trades that lead to a target."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data.company_tables import parse_numbers, read_text_table, unmatched_notes

# Weights that sum to more than this are percentages or money, not shares of wealth.
LARGEST_WEIGHT_SUM = 1.5


@dataclass(frozen=True, eq=False)
class Holdings:
    """Each company's amount, and the whole portfolio's in the same unit: 1 for weights."""

    amounts: pd.Series
    wealth: float
    notes: list[str]

    def trades(self, weights: pd.Series) -> pd.DataFrame:
        """``company``, ``held``, ``target`` and ``trade``; a negative trade is a sale."""
        table = pd.DataFrame({"held": self.amounts, "target": weights * self.wealth}).fillna(0.0)
        table = table.assign(trade=table["target"] - table["held"]).sort_index()
        return table.rename_axis("company").reset_index()


def read_holdings(source: Any, companies: pd.Index) -> Holdings:
    """Read a table of ``company`` and either ``weight`` or ``value``.

    A Series holds weights unless it is named ``value``. Rows of one company are added up, and
    a row called ``cash`` counts towards wealth.
    """
    if isinstance(source, pd.Series | dict):
        source = pd.Series(source)
        source = source.rename("value" if source.name == "value" else "weight").to_frame()
    if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex):
        source = source if "company" in source else source.rename_axis("company").reset_index()
    table = read_text_table(source, ["company"])
    unit = next((name for name in ("value", "market_value", "weight") if name in table), None)
    if unit is None:
        raise InputError(
            f"The holdings need a column 'weight' or 'value', but have {', '.join(table.columns)}. "
            "Multiply numbers of shares by their prices first."
        )
    numbers = parse_numbers(table[unit])
    if not np.isfinite(numbers).all():
        company = table["company"][~np.isfinite(numbers)].iloc[0]
        raise InputError(f"The holdings give no {unit} for {company}.")
    amounts = numbers.groupby(table["company"]).sum()
    word = amounts.index.str.lower().where(~amounts.index.isin(companies))
    amounts, word = amounts[word != "total"], word[word != "total"]
    total = float(amounts.sum())
    if unit == "weight" and abs(total) > LARGEST_WEIGHT_SUM:
        raise InputError(
            f"The weights in the holdings sum to {total:g}. Write percentages with a % sign, or "
            "name the column 'value'."
        )
    if unit != "weight" and total <= 0:
        raise InputError(f"The holdings are worth {total:g}. Add a row 'cash' to invest.")
    amounts = amounts[word != "cash"]
    notes = unmatched_notes(companies, amounts.index, "prices, so they are sold")
    return Holdings(amounts, 1.0 if unit == "weight" else total, notes)
