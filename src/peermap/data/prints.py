"""Extreme prices: which are held until the next one confirms them, and how much a day may count.

Each rule judges a day by that day and earlier ones alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.protocols import Floats
from peermap.data.notes import Note, Place, flag_places, iso_days

# In mean absolute moves, so about eight standard deviations: a twentieth of five years' variance.
USUAL_MOVES = 10
HALF_LIFE = 63  # rows
# A smaller wrong print, there and back, adds under a sixth of a position to a rebalanced portfolio.
NEVER_HELD = np.log(1.5)
ALWAYS_HELD = np.log(3)
# A print is wrong if the next price leaves less than this share of its move.
LEFT_BY_A_REVERSAL = 0.1
# An unadjusted 1-for-10 consolidation passes the first even on a bad day, and almost no real share
# does. Over a week or a month, some have.
RELISTING_IN_A_DAY = 8
RELISTING_IN_A_LONGER_PERIOD = 20
# Such a rise was a wrong level after all if a fall undoes it within this many rows.
LONGEST_WRONG_LEVEL = 21


@dataclass(frozen=True)
class Hold:
    """An extreme print in row `start`, held as a gap up to row `end`, which earns `booked`.

    The `outcome` is ``reversed``, ``relisted``, ``confirmed``, or ``waiting`` if the data end. A
    fall that undoes a relisting is ``restored``, and is settled on its own row.
    """

    column: int
    start: int
    end: int
    outcome: str
    booked: float = np.nan


_OUTCOMES = {
    "reversed": "Bad prints that the next price undid, set aside",
    "relisted": "Rises that look like a relisting or a consolidation of shares, set aside",
    "restored": "Falls that undid a rise that was set aside, set aside too",
    "confirmed": "Extreme moves that the next price confirmed, and that count",
    "waiting": "Extreme last prices, set aside until another confirms them",
}
_TOPICS = {
    "reversed": "bad prints",
    "relisted": "relistings",
    "restored": "wrong price levels",
    "confirmed": "extreme moves",
    "waiting": "unconfirmed last prices",
}


def ordinary_limits(returns: pd.DataFrame) -> Floats:
    """The largest ordinary move in each cell, by the company's past and the market's day."""
    sizes = np.abs(returns.to_numpy(float))
    sizes[sizes == 0] = np.nan  # a share that seldom trades is not a calm one
    market = row_medians(sizes)
    np.minimum(sizes, NEVER_HELD, out=sizes)
    own = pd.DataFrame(sizes, copy=False).ewm(halflife=HALF_LIFE, ignore_na=True).mean().shift()
    limits: Floats = np.fmax(own.to_numpy(), market[:, None])
    limits *= USUAL_MOVES
    return limits


def row_medians(values: Floats) -> Floats:
    """As ``np.nanmedian(values, axis=1)``, which takes several times as long as a sort."""
    ordered = np.sort(values, axis=1)  # NaN goes last
    counts = (~np.isnan(values)).sum(axis=1)
    rows = np.arange(len(values))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def capped(returns: pd.DataFrame) -> pd.DataFrame:
    """`returns` within their ordinary limits, for arrays that have not been through a `Panel`."""
    limits = ordinary_limits(returns)
    return returns.mask(returns.abs() > limits, np.sign(returns) * limits)


def find_holds(
    returns: pd.DataFrame, limits: Floats, closed: pd.DataFrame, periods_per_year: int
) -> list[Hold]:
    """Every extreme print among `returns`, which include the moves across gaps."""
    values = returns.to_numpy()
    is_closed = closed.to_numpy()
    could_be_extreme = (values >= np.expm1(NEVER_HELD)) | (values <= np.expm1(-NEVER_HELD))
    relisting = RELISTING_IN_A_DAY if periods_per_year >= 252 else RELISTING_IN_A_LONGER_PERIOD
    holds = []
    for column in np.flatnonzero(could_be_extreme.any(axis=0)).tolist():
        with np.errstate(divide="ignore"):
            moves = np.log1p(values[:, column])
        thresholds = np.clip(limits[:, column], NEVER_HELD, ALWAYS_HELD)
        # After a total loss there is no price to wait for.
        is_extreme = (np.abs(moves) > thresholds) & (values[:, column] > -1)
        last = None
        for start in np.flatnonzero(is_extreme).tolist():
            if last is not None and start <= last.end:
                continue
            later = _later_prices(moves, is_closed[:, column], start)
            settled = _restoring(last, moves, start) or _settle(
                moves[start], later, thresholds[start], relisting
            )
            end, outcome, move = settled or (len(values), "waiting", np.nan)
            last = Hold(column, start, end, outcome, np.expm1(move))
            holds.append(last)
    return holds


def _restoring(last: Hold | None, moves: Floats, row: int) -> tuple[int, str, float] | None:
    """As `_settle`, if the move in `row` undoes a rise that was not earned, and so is no loss."""
    if last is None or last.outcome != "relisted" or row - last.start > LONGEST_WRONG_LEVEL:
        return None
    rise = np.nansum(moves[last.start : last.end])
    if abs(rise + moves[row]) < LEFT_BY_A_REVERSAL * rise:
        return row, "restored", rise + moves[row]
    return None


def _later_prices(moves: Floats, closed: np.ndarray, start: int) -> Iterator[tuple[int, float]]:
    """The rows after `start` that can settle a print, and their log moves; NaN if none is coming.

    A holiday, a repeated price and one late close settle nothing.
    """
    for row in range(start + 1, len(moves)):
        is_late = np.isnan(moves[row]) and not np.isnan(moves[row - 1])
        if not (closed[row] or moves[row] == 0 or is_late):
            yield row, moves[row]


def _settle(
    first: float, later: Iterator[tuple[int, float]], threshold: float, relisting: float
) -> tuple[int, str, float] | None:
    """The row that ends a hold, if any does, the outcome, and the log move booked there."""
    net = first
    largest_rise = first
    for row, move in later:
        if abs(net + move) < LEFT_BY_A_REVERSAL * abs(first):
            return row, "reversed", net + move
        if threshold < abs(move) < np.inf:  # another extreme print, to be confirmed in its turn
            net += move
            largest_rise = max(largest_rise, move)
        elif min(net, largest_rise) > np.log(relisting):
            return row, "relisted", move
        else:  # a last price stands too, such as a delisting's
            return row, "confirmed", np.nansum([net, move])
    return None


def hold_notes(holds: list[Hold], returns: pd.DataFrame) -> list[Note]:
    """Name each held print under its outcome, the largest first."""
    values = returns.to_numpy()
    by_size = sorted(holds, key=lambda hold: -abs(np.log1p(values[hold.start, hold.column])))
    days = iso_days(returns.index)

    def place(hold: Hold) -> Place:
        company = returns.columns[hold.column]
        text = f"{company} on {days[hold.start]} ({values[hold.start, hold.column]:+,.0%})"
        return Place(text, (company,), tuple(days[hold.start : hold.end + 1]))

    notes = []
    for outcome, text in _OUTCOMES.items():
        places = [place(hold) for hold in by_size if hold.outcome == outcome]
        notes += flag_places(_TOPICS[outcome], text, places)
    return notes
