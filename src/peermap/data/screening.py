"""From prices or returns to a screened panel.

What is dropped or masked on a day depends on that day and earlier ones alone, so a backtest
learns nothing from it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.frequency import periods_per_year
from peermap.core.protocols import Flags
from peermap.data import findings
from peermap.data.calendars import closed_days, known_or_closed
from peermap.data.edits import make_edits
from peermap.data.notes import Note, Place, flag, flag_places, iso_days, on_days
from peermap.data.prints import find_holds, hold_notes, ordinary_limits

STALE_RETURNS = 9  # ten equal prices in a row
HOLIDAY_SHARE = 0.1  # on a holiday, fewer of the trading companies than this move


@dataclass(frozen=True, eq=False)
class Screened:
    """The parts of a `Panel` that come from its numbers."""

    returns: pd.DataFrame
    gap_moves: pd.DataFrame | None
    edits: pd.DataFrame
    periods_per_year: int
    notes: list[Note]


def screen(table: pd.DataFrame, are_prices: bool, keep_holidays: bool) -> Screened:
    """Simple returns, what is set aside among them, and notes on both."""
    raw, dropped = _as_returns(table, are_prices, keep_holidays)
    periods = periods_per_year(table.index if len(raw) < 3 else raw.index)
    gap_moves = _gap_moves(table, raw) if are_prices else None
    unpadded, padded = _without_padding(raw)
    bridged = bridge(unpadded, gap_moves)
    closed = closed_days(bridge(raw, gap_moves), periods)
    # The move across a holiday is an ordinary return.
    reopens = closed.shift(fill_value=False)
    returns = unpadded.mask(reopens, bridged) if closed.any(axis=None) else unpadded
    limits = ordinary_limits(bridged)
    holds = find_holds(bridged, limits, closed, periods)
    # The gravest come first, since a result gives only its first warning in full.
    notes = [
        *findings.splits(returns, holds),
        *findings.twins(returns),
        *hold_notes(holds, bridged),
        *padded,
        *findings.gaps(known_or_closed(raw.notna() | (reopens & bridged.notna()), closed)),
        *findings.calendar(returns.index),
        *findings.holidays(closed),
        *dropped,
    ]
    edits = make_edits(returns, bridged, closed, holds, limits)
    return Screened(returns, gap_moves, edits, periods, notes)


def bridge(returns: pd.DataFrame, gap_moves: pd.DataFrame | None) -> pd.DataFrame:
    """`returns`, and the move across each gap on the day that it ends."""
    if gap_moves is None:
        return returns
    moves = gap_moves.reindex(
        returns.index, columns=gap_moves.columns.intersection(returns.columns)
    )
    columns = returns.columns.get_indexer(moves.columns)
    values = returns.to_numpy().copy(order="K")
    values[:, columns] = np.where(np.isnan(values[:, columns]), moves, values[:, columns])
    return pd.DataFrame(values, returns.index, returns.columns, copy=False)


def _gap_moves(prices: pd.DataFrame, returns: pd.DataFrame) -> pd.DataFrame | None:
    is_kept = prices.index.isin(returns.index) | (prices.index < returns.index[0])
    prices = prices.loc[is_kept, returns.columns[returns.isna().any()]]
    moves = (prices / prices.ffill().shift() - 1).where(prices.shift().isna())
    moves = moves.dropna(how="all").dropna(how="all", axis="columns")
    return None if moves.empty else moves


def _as_returns(
    table: pd.DataFrame, are_prices: bool, keep_holidays: bool
) -> tuple[pd.DataFrame, list[Note]]:
    """Simple returns, without the whole market's holidays and without empty companies."""
    table, notes = _without_holidays(table, are_prices, keep_holidays)
    notes += findings.spellings(table.columns)
    if are_prices:
        if len(table) < 2:
            raise InputError("A return needs prices on two dates, and there are fewer.")
        table = (table / table.shift() - 1).iloc[1:]
    if np.isinf(table.to_numpy()).any():
        raise InputError("Some returns are too large to compute with. Check the numbers.")
    missing = np.isnan(table.to_numpy())
    empty = missing.all(axis=0)
    constant = ~empty & (missing | (table.to_numpy() == 0)).all(axis=0)
    table = table.loc[np.logical_or.accumulate(~missing.all(axis=1))]
    notes += flag("Left out, with no returns", list(table.columns[empty]))
    notes += flag("Left out, as the price never moves", list(table.columns[constant]))
    table = table.loc[:, ~empty & ~constant]
    if table.empty:
        raise InputError("No company has a return other than 0, or prices on two dates in a row.")
    return table, notes


def _lately(happened: Flags) -> Flags:
    """For each cell, whether it happened in that column within the last `STALE_RETURNS` rows."""
    lately = happened.copy(order="K")
    for lag in range(1, STALE_RETURNS):
        lately[lag:] |= happened[:-lag]
    return lately


def _without_holidays(
    table: pd.DataFrame, are_prices: bool, keep: bool
) -> tuple[pd.DataFrame, list[Note]]:
    """Drop empty rows and, unless asked to `keep` them, rows on which next to nothing moves."""
    empty = np.isnan(table.to_numpy()).all(axis=1)
    still = _still_rows(table, are_prices)
    notes = []
    if keep:
        text = "Rows that look like holidays, as next to nothing moves, left as they are"
        notes += flag_places("holidays", text, on_days(table.index[still & ~empty]))
        dropped = empty
    else:
        dropped = still | empty
    if not dropped.any():
        return table, notes
    if not are_prices:
        table = _carried_forward(table, dropped)
    has_started = np.logical_or.accumulate(~empty)
    text = "Dropped holidays, on which prices repeat or are missing"
    notes += flag_places("dropped holidays", text, on_days(table.index[dropped & has_started]))
    return table[~dropped], notes


def _still_rows(table: pd.DataFrame, are_prices: bool) -> np.ndarray:
    """The rows on which next to none of the trading companies has a new price."""
    values = table.to_numpy()
    if_unmoved = table.ffill().shift().to_numpy() if are_prices else 0
    moved = ~np.isnan(values) & (values != if_unmoved)
    n_trading = np.r_[0, _lately(moved).sum(axis=1)[:-1]]  # as known on the row before
    # Of one or two companies, all may well stand still on a trading day.
    return (n_trading > 2) & (moved.sum(axis=1) < HOLIDAY_SHARE * n_trading)


def _carried_forward(returns: pd.DataFrame, dropped: np.ndarray) -> pd.DataFrame:
    """Compound each return in a `dropped` row into the company's next, so that no gain is lost."""
    values = returns.to_numpy().copy()
    for row in np.flatnonzero(dropped[:-1]):
        for column in np.flatnonzero(np.abs(values[row]) > 0):
            later = values[row + 1 :, column]  # a view
            # If no later return is known this is 0, and that cell stays NaN.
            first_known = np.argmax(~np.isnan(later))
            later[first_known] = (1 + values[row, column]) * (1 + later[first_known]) - 1
    return pd.DataFrame(values, returns.index, returns.columns)


def _without_padding(returns: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Mask a run of zero returns from the day on which it is long enough to tell."""
    values = returns.to_numpy()
    stale = ~_lately(values != 0)
    stale[: STALE_RETURNS - 1] = False
    if not stale.any():
        return returns, []
    days = iso_days(returns.index)
    dead: list[Place] = []
    halted: list[Place] = []
    for column in np.flatnonzero(stale.any(axis=0)):
        end = np.flatnonzero(stale[:, column])[-1]
        length = end - np.flatnonzero(values[:end, column] != 0).max(initial=-1)
        last_move = days[max(end - length, 0)]
        company = returns.columns[column]
        stale_days = tuple(days[row] for row in np.flatnonzero(stale[:, column]))
        text = f"{company} ({length} zero returns after {last_move})"
        entry = Place(text, (company,), stale_days)
        if (np.abs(values[end:, column]) > 0).any():
            halted.append(entry)
        else:
            dead.append(entry)
    rule = "missing from the tenth equal price"
    padding = f"Dead companies padded with their last price, so incomplete and {rule}"
    return returns.mask(stale), [
        *flag_places("dead companies", padding, dead),
        *flag_places("still prices", f"Prices that stand still for a time, {rule}", halted),
    ]
