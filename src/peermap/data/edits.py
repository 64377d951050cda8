"""The few cells in which what is earned, or compared, differs from the returns as printed."""

import numpy as np
import pandas as pd

from peermap.core.protocols import Flags, Labels
from peermap.data.prints import Hold


def make_edits(
    returns: pd.DataFrame,
    bridged: pd.DataFrame,
    closed: pd.DataFrame,
    holds: list[Hold],
    limits: np.ndarray,
) -> pd.DataFrame:
    """A row for each such (date, company), with a column for each of `Panel`'s views of it."""
    printed = bridged.to_numpy()
    is_closed = closed.to_numpy()
    earned = printed.copy()
    hindsight = printed.copy()
    has_no_price = np.isnan(printed)
    paused = is_closed.copy()
    paused[1:] |= has_no_price[1:] & ~has_no_price[:-1]  # the close may only be late
    for hold in holds:
        held = (slice(hold.start, hold.end), hold.column)
        settled = (slice(hold.end, hold.end + 1), hold.column)
        earned[held] = np.nan
        earned[settled] = hold.booked
        paused[held] = True
        if hold.outcome != "confirmed":
            hindsight[held] = np.where(has_no_price[held], np.nan, 0.0)
            hindsight[settled] = hold.booked

    is_changed = (earned != printed) & ~(np.isnan(earned) & has_no_price)
    cells = np.nonzero(paused | is_changed | (np.abs(earned) > limits))
    is_capped = np.abs(earned[cells]) > limits[cells]
    capped = np.where(is_capped, np.sign(earned[cells]) * limits[cells], earned[cells])
    spans_a_gap = np.isnan(returns.to_numpy()[cells])

    def for_comparing(values: np.ndarray) -> np.ndarray:
        return np.where(is_closed[cells], 0.0, np.where(spans_a_gap, np.nan, values))

    views = {
        "earned": earned[cells],
        "compared": for_comparing(capped),
        "closed": is_closed[cells],
        "paused": paused[cells],
        "earned_in_hindsight": hindsight[cells],
        "compared_in_hindsight": for_comparing(hindsight[cells]),
    }
    return pd.DataFrame(views, pd.MultiIndex([returns.index, returns.columns], cells))


def edits_within(edits: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The edits to the dates and companies of `table`, indexed by its own rows and columns."""
    is_inside, cells = _cells_in(table, edits)
    return edits[is_inside].set_axis(pd.MultiIndex([table.index, table.columns], cells))


def edited(table: pd.DataFrame, edits: pd.DataFrame | None, view: str) -> pd.DataFrame:
    """`table` with one column of the edits written into it."""
    if edits is None or edits.empty:
        return table
    is_inside, cells = _cells_in(table, edits)
    values = table.to_numpy().copy(order="F")
    values[cells] = edits[view].to_numpy()[is_inside]
    return pd.DataFrame(values, table.index, table.columns, copy=False)


def _cells_in(table: pd.DataFrame, edits: pd.DataFrame) -> tuple[Flags, tuple[Labels, Labels]]:
    """Which edits lie in `table`, and their rows and columns there."""
    dates, companies = edits.index.levels
    rows = table.index.get_indexer(dates)[edits.index.codes[0]]
    columns = table.columns.get_indexer(companies)[edits.index.codes[1]]
    is_inside = (rows >= 0) & (columns >= 0)
    return is_inside, (rows[is_inside], columns[is_inside])
