"""Which columns of a long table hold its ids and its values."""

import numpy as np
import pandas as pd

from peermap.data.notes import Note, flag
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices, find_column
from peermap.data.readers.fields import best_field, field_key
from peermap.data.readers.headers import Sheet
from peermap.data.readers.ids import named_as_ids, of_one_kind, steadiest
from peermap.data.readers.numbers import DECIMAL, holds_words, read_numbers, refuse_unreadable
from peermap.data.readers.values import as_text, clean, counts_rows, key

_LEADING_COLUMNS = 20  # an id without a known name is looked for among these


def _sample(sheet: Sheet) -> pd.DataFrame:
    """At most 100,000 evenly spaced rows, which is enough to tell what a column holds."""
    return sheet.body.iloc[:: len(sheet.body) // 100_000 + 1]


def id_columns(sheet: Sheet, wanted: str | None) -> list[int]:
    """The columns that say whose each row is, best first. A wide table has none."""
    names = sheet.names
    if wanted is not None:
        return [find_column(names, wanted, "id_column")]
    sample = _sample(sheet)
    dates = as_text(sample[sheet.date_columns[0]])

    def may_be_ids(column: int) -> bool:
        # An id has no decimals, which the prices of a company called ID or TIC have.
        has_decimals = any(DECIMAL.fullmatch(clean(cell)) for cell in sample[column].iloc[:50])
        return not has_decimals and column not in sheet.date_columns

    written = dates[dates != ""]
    dates_repeat = written.nunique() < 0.75 * len(written)
    if not dates_repeat and not any(field_key(name) in vendors.FIELDS for name in names):
        return []
    if named := list(filter(may_be_ids, named_as_ids(names))):
        best = steadiest(sheet.body[of_one_kind(names, named)], sheet.body[sheet.date_columns[0]])
        return [best, *(n for n in named if n != best)]
    # Whatever its name, an id recurs, and tells apart rows of one date.
    leading = filter(may_be_ids, range(min(len(names), _LEADING_COLUMNS)))
    recurring = [n for n in leading if 1 < sample[n].nunique() <= len(sample) / 2]
    repeats = written.duplicated().sum()
    return [n for n in recurring if _clashes(sample[n], dates) < repeats / 10]


def _clashes(ids: pd.Series, dates: pd.Series) -> int:
    return int(pd.DataFrame({"id": ids, "date": dates})[dates != ""].duplicated().sum())


def value_column(sheet: Sheet, ids: list[int], wanted: str | None) -> int:
    """The column that the user named, or else the best of those that hold numbers."""
    names = sheet.names
    if wanted is not None:
        return find_column(names, wanted, "field")
    sample = _sample(sheet)

    def holds_values(column: int) -> bool:
        # A known field counts even if it is full of a vendor's words for no value.
        if field_key(names[column]) in vendors.FIELDS:
            return column != ids[0]
        if column in ids or column in sheet.date_columns:
            return False
        return not holds_words(sample[column]) and not counts_rows(sheet.body[column])

    candidates = {names[n]: n for n in reversed(range(len(names))) if holds_values(n)}
    return candidates[best_field(sorted(candidates, key=candidates.__getitem__), None)]


def delisting_column(names: list[str], field: str) -> int | None:
    """Where a legacy CRSP file keeps the return of a delisting, which `field` leaves out."""
    name = vendors.DELISTING_RETURNS.get(key(field))
    return next((n for n in range(len(names)) if key(names[n]) == name), None)


def with_delistings(
    cells: pd.DataFrame, ids: pd.Series, choices: Choices
) -> tuple[pd.DataFrame, list[Note]]:
    """The first column's returns, compounded with the second's delisting returns."""
    numbers, unreadable, _ = read_numbers(cells, choices.decimal, vendors.CRSP_MISSING_LETTERS)
    refuse_unreadable(cells, unreadable, lambda row, _: f"row {cells.index[row]}")
    known = np.where(np.isin(numbers, vendors.CRSP_MISSING_RETURNS), np.nan, numbers)
    regular, delisting = known.T
    # Equal returns show that the delisting is already in both.
    is_due = ~np.isnan(delisting) & (delisting != regular)
    compounded = (1 + np.nan_to_num(regular)) * (1 + delisting) - 1
    returns = pd.DataFrame(np.where(is_due, compounded, numbers[:, 0]), cells.index)
    return returns, flag("Booked delisting returns", list(map(clean, ids[is_due])))
