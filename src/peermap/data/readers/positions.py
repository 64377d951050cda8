"""Rows of a table about companies that are no company: totals and cash."""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.numbers import read_numbers
from peermap.data.readers.values import key, words

_CODE = r"[A-Z0-9.^=&/ -]{1,8}|[^a-z]*\d[^a-z]*"  # a ticker, an ISIN or a number
_ROUNDING = 1e-3


def is_cash(ids: pd.Series) -> pd.Series:
    """Which ids stand for cash."""
    return ids.map(key).astype("str").str.fullmatch(vendors.CASH)


def with_cash_named(rows: pd.DataFrame) -> pd.DataFrame:
    """Call a row ``cash`` if a column such as Asset Class says that it is."""
    ids = rows["company"]
    for name in rows:
        if re.fullmatch(vendors.ASSET_CLASS, name):
            ids = ids.mask(rows[name].str.contains(vendors.CASH_CLASS), "cash")
    return rows.assign(company=ids)


def without_totals(rows: pd.DataFrame, companies: Collection[str]) -> pd.DataFrame:
    """Drop each row that equals the sum of the others, or of those since the last such row.

    A position may be half of a portfolio, so the row must also be labelled unlike a company.
    """
    ids = rows["company"]
    says_total = ids.isin([label for label in ids.unique() if _says_total(label)])
    is_code = ids.str.fullmatch(_CODE) | ids.isin(companies)
    stands_out = ~is_code & (is_code.mean() > 0.5) & ~is_cash(ids)
    is_outer = np.isin(np.arange(len(rows)), (0, len(rows) - 1))
    is_suspect = says_total | ((stands_out | (ids == "")) & is_outer)
    suspects = np.flatnonzero(is_suspect & ~ids.isin(companies))
    if not len(suspects):
        return rows
    numbers = np.full((len(rows), 1), np.nan)
    with suppress(InputError):  # the reader of the figures will say what is wrong with them
        numbers, _, _ = read_numbers(rows.drop(columns="company"))
    is_kept = np.ones(len(rows), dtype=bool)
    block_start = 0
    for row in suspects:
        others = numbers[is_kept & (np.arange(len(rows)) != row)]
        block = numbers[block_start:row]
        if says_total.iloc[row]:
            # Total is a company too, which may share a figure with the one row above it.
            is_subtotal = len(block) > 1 or not _says_total(words(ids.iloc[row])[0])
            is_total = is_subtotal and _share_summed(numbers[row], block) == 1
            if is_outer[row]:  # beside its sums, such a row may hold averages
                is_total = is_total or _share_summed(numbers[row], others) >= 0.5
        else:
            is_total = len(others) > 1 and _share_summed(numbers[row], others) == 1
        if is_total:
            is_kept[row] = False
            block_start = int(row) + 1
    return rows[is_kept]


def _says_total(label: str) -> bool:
    return not set(vendors.TOTALS).isdisjoint(words(label))


def _share_summed(row: np.ndarray, others: np.ndarray) -> float:
    """Of the numbers in `row` but 0, the share that are the sum of their column in `others`."""
    is_sum = np.isclose(np.nansum(others, axis=0), row, rtol=_ROUNDING)[np.abs(row) > 0]
    return float(is_sum.sum() / max(len(is_sum), 1))
