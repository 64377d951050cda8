"""Which column says whose each row is."""

import re
from collections.abc import Sequence

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.columns import first_column
from peermap.data.readers.numbers import DECIMAL
from peermap.data.readers.values import as_text, key, words


def named_as_ids(names: Sequence[str]) -> list[int]:
    """The columns with an id's name, best first, and those with one as a word (yahoo_ticker)."""
    ranks = {}
    for column, name in enumerate(names):
        if key(name) in vendors.ID_NAMES:
            ranks[column] = (vendors.rank(vendors.ID_NAMES, key(name)), 0)
        elif word := _id_word(name):
            ranks[column] = (vendors.rank(vendors.ID_NAMES, word), 1)
    return sorted(ranks, key=ranks.__getitem__)


def _id_word(name: str) -> str | None:
    return next((word for word in words(name) if word in vendors.ID_WORDS), None)


def of_one_kind(names: Sequence[str], columns: list[int]) -> list[int]:
    """The first of `columns`, and those that hold the same kind of id, as two tickers do."""
    kind = _id_word(names[columns[0]])
    return [columns[0], *(n for n in columns[1:] if kind and _id_word(names[n]) == kind)]


def steadiest(candidates: pd.DataFrame, dates: pd.Series | str) -> int:
    """The column that best tells apart the rows of a date, and then has the fewest ids.

    A ticker that changes would split one company in two.
    """

    def faults(column: int) -> tuple[int, int]:
        ids = as_text(candidates[column])
        clashes = pd.DataFrame({"id": ids, "date": dates}).duplicated() | (ids == "")
        return int(clashes.sum()), ids.nunique()

    if candidates.shape[1] == 1:
        return int(candidates.columns[0])
    return int(min(candidates, key=faults))


def id_columns(table: pd.DataFrame) -> list[str]:
    """The columns that are named as ids, best first."""
    return list(table.columns[named_as_ids(list(table))])


def company_column(table: pd.DataFrame, required: Sequence[str]) -> str | None:
    """The column that best stands for ``company``, if there is one."""
    names = list(table)
    named = [n for n in named_as_ids(names) if names[n] != "code" or n == 0]
    # Beside a ticker, a column called company may hold full names.
    if "company" in table and not table["company"].astype("str").str.contains("[a-z ]").any():
        return "company"
    best = None
    if named:
        dated = first_column(table, [*vendors.START_NAMES, *vendors.DATE_NAMES])
        numbered = table.set_axis(range(len(names)), axis=1)
        best = names[steadiest(numbered[of_one_kind(names, named)], table.get(dated, ""))]
    no_ids = {*vendors.DATE_NAMES, *vendors.START_NAMES, *vendors.END_NAMES, *required}
    leftmost = next((name for name in table if name not in no_ids), None)
    if leftmost is None:
        return best
    if leftmost.startswith("unnamed_") and best in ("name", None):
        return str(leftmost)  # an index that pandas or R saved
    if best is None and not required and (table[leftmost] != "").any():
        if _looks_like_data(table):
            raise InputError("The first row is no header. Add one, and call the ids company.")
        if not _holds_figures(table[leftmost]):
            return str(leftmost)
    return best


def _holds_figures(cells: pd.Series) -> bool:
    """Whether a column's name or its decimals rule it out as the ids."""
    is_amount = re.search(vendors.AMOUNT, str(cells.name))
    return bool(is_amount or cells.astype("str").str.fullmatch(DECIMAL).any())


def _looks_like_data(table: pd.DataFrame) -> bool:
    """Whether a column's name is a number, or recurs among its own cells."""
    return any(
        re.fullmatch(r"[\d_]+", name) or name in set(map(key, table[name].unique()))
        for name in table
    )
