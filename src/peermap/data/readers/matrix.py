"""Values with their dates and ids to one table, sorted by date and company."""

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.data.notes import Note, flag, iso_days
from peermap.data.readers.limits import MAX_CELLS, check_size


class TwoValuesError(InputError):
    """A company has two different values on one date."""


def to_matrix(
    dates: np.ndarray, positions: np.ndarray, ids: np.ndarray, values: np.ndarray, *, long: bool
) -> tuple[pd.DataFrame, list[Note]]:
    """Put each value at its date and company. Two values for one place must agree.

    `dates` has the date of each row of `values`. ``ids[positions]`` has the id of each row if the
    table is `long`, and else of each column.
    """
    rows, days = pd.factorize(dates.view(np.int64), sort=True)
    companies = pd.Index(sorted(set(ids[pd.unique(positions)])), dtype="str", name="company")
    if "" in companies:
        row = (ids == "")[positions].argmax()
        raise InputError(f"A row dated {dates[row]} has no company id. Give it one, or remove it.")
    check_company_count(len(companies))
    check_size(len(days) * len(companies), MAX_CELLS, "cells")
    index = pd.DatetimeIndex(days.view("datetime64[D]").astype("datetime64[us]"), name="date")
    columns = companies.get_indexer(ids)[positions]
    matrix = np.full((len(index), len(companies)), np.nan)
    if long:
        columns = columns[:, None]
    elif values.shape == matrix.shape:  # so no date or company repeats
        matrix[rows[:, None], columns] = values
        return pd.DataFrame(matrix, index, companies, copy=False), []

    known = ~np.isnan(values)
    places = (rows[:, None] * len(companies) + columns)[known]  # in the flattened matrix
    matrix.ravel()[places] = values[known]
    table = pd.DataFrame(matrix, index, companies, copy=False)
    if np.count_nonzero(~np.isnan(matrix)) == len(places):
        return table, []
    return table, _repeats(table, places, values[known])


def _repeats(table: pd.DataFrame, places: np.ndarray, values: np.ndarray) -> list[Note]:
    """Name the dates of the `places` that were written twice, and refuse two `values` for one."""
    kept = table.to_numpy().ravel()[places]
    if (differs := kept != values).any():
        first = differs.argmax()
        row, column = divmod(int(places[first]), table.shape[1])
        raise TwoValuesError(
            f"{table.columns[column]} has two values on {table.index[row]:%Y-%m-%d}: "
            f"{values[first]:g} and {kept[first]:g}."
        )
    rows = np.unique(np.flatnonzero(np.bincount(places) > 1) // table.shape[1])
    return flag("Dropped exact repeats on these dates", iso_days(table.index[rows]))
