"""What looks wrong in the returns. These notes change nothing, so they may look at all dates."""

from calendar import FRIDAY, SATURDAY, SUNDAY
from collections import defaultdict

import numpy as np
import pandas as pd

from peermap.core.frequency import periods_per_year
from peermap.core.protocols import Floats, Labels
from peermap.data.matching import skeleton
from peermap.data.notes import Note, Place, flag, flag_places, iso_days, on_days
from peermap.data.prints import Hold, row_medians

# A split is a lone jump: this many times the company's mean move in the rows on either side.
# Without this, one month in a crash passes for a split.
SPLIT_IN_USUAL_MOVES = 12
ROWS_AROUND_A_SPLIT = 6
FEWEST_IN_A_MARKET = 5
TWIN_ROWS = 30
_SPLITS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100])


def holidays(closed: pd.DataFrame) -> list[Note]:
    """How often some exchanges were shut."""
    n_days = closed.any(axis="columns").sum()
    if n_days == 0:
        return []
    text = (
        f"Dates on which some exchanges were shut: {n_days:,}. Their {closed.any().sum():,} "
        "companies cannot trade then, and the next day carries the move"
    )
    return [Note(text)]


def gaps(is_known: pd.DataFrame) -> list[Note]:
    """The companies that start late, end early, or lack returns in between."""
    known = is_known.to_numpy()
    days = iso_days(is_known.index)
    late = []
    early = []
    holes = []
    for column in np.flatnonzero(~known.all(axis=0)):
        company = is_known.columns[column]
        rows = np.flatnonzero(known[:, column])
        first = rows[0]
        last = rows[-1]
        if first > 0:
            late.append(Place(f"{company} ({days[first]})", (company,), (days[first - 1],)))
        if last < len(days) - 1:
            early.append(Place(f"{company} ({days[last]})", (company,), (days[last + 1],)))
        missing = first + np.flatnonzero(~known[first:last, column])
        if len(missing):
            text = f"{company} ({len(missing)} from {days[missing[0]]})"
            holes.append(Place(text, (company,), tuple(days[row] for row in missing)))
    holed = "Have gaps, which stay missing (studies book a price's move across one)"
    return [
        *flag_places("gaps", holed, holes),
        *flag_places("early ends", "End early, with their last return", early),
        *flag_places("late starts", "Start late, with their first return", late),
    ]


def splits(returns: pd.DataFrame, holds: list[Hold]) -> list[Note]:
    """Lasting moves the size of a split. Real crashes look the same, so they are earned."""
    values = returns.to_numpy()
    is_large = (values < -0.3) | (values > 0.9)
    for hold in holds:
        if hold.outcome in ("reversed", "relisted", "restored"):
            is_large[hold.start : hold.end + 1, hold.column] = False
    market = _market_moves(values, np.flatnonzero(is_large.any(axis=1)))
    places = []
    for row, column in np.argwhere(is_large):
        first = max(row - ROWS_AROUND_A_SPLIT, 0)
        nearby = slice(first, row + ROWS_AROUND_A_SPLIT + 1)
        sizes = np.abs(_log_moves(values[nearby, column]) - market[nearby])
        if _is_like_a_split(sizes[row - first], np.delete(sizes, row - first)):
            company = returns.columns[column]
            day = f"{returns.index[row]:%Y-%m-%d}"
            text = f"{company} on {day} ({values[row, column]:+.0%})"
            places.append(Place(text, (company,), (day,)))
    text = "Moves that look like an unadjusted split, left as they are"
    return flag_places("possible splits", text, places)


def _log_moves(returns: Floats) -> Floats:
    return np.log1p(np.maximum(returns, -0.999))


def _market_moves(returns: Floats, centres: Labels) -> Floats:
    """The median log move in the rows around `centres`; 0 where too few companies trade."""
    steps = np.arange(-ROWS_AROUND_A_SPLIT, ROWS_AROUND_A_SPLIT + 1)
    is_needed = np.isin(np.arange(len(returns)), centres[:, None] + steps)
    rows = is_needed & ((~np.isnan(returns)).sum(axis=1) >= FEWEST_IN_A_MARKET)
    market = np.zeros(len(returns))
    market[rows] = row_medians(_log_moves(returns[rows]))
    return market


def _is_like_a_split(jump: float, around: Floats) -> bool:
    """Whether a log move has a split's size, and dwarfs those `around` it."""
    factor = np.exp(jump)
    # Falls by a third are common enough that a 3:2 split must fit more closely.
    fits = np.abs(factor / _SPLITS - 1).min() < 0.05 or abs(factor / 1.5 - 1) < 0.01
    known = around[~np.isnan(around)]
    return bool(fits and (known.size == 0 or jump > SPLIT_IN_USUAL_MOVES * known.mean()))


def twins(returns: pd.DataFrame) -> list[Note]:
    """Companies with the same returns over any of the stretches that the sample is cut into."""
    values = returns.to_numpy()
    weights = np.random.default_rng(0).integers(1, 2**62, TWIN_ROWS)
    groups: set[tuple[str, ...]] = set()
    last_start = max(len(values) - TWIN_ROWS, 0)
    for start in [*range(0, last_start, TWIN_ROWS), last_start]:
        stretch = np.minimum(values[start : start + TWIN_ROWS], 1e3)
        stretch[np.isnan(stretch)] = 0
        millionths = np.rint(stretch * 1e6).astype(np.int64)
        lively = np.flatnonzero(np.count_nonzero(millionths, axis=0) >= 10)
        # A random weighted sum of whole numbers, wrapping round at 64 bits, is a hash of a column.
        hashes = pd.Index((weights[: len(stretch)] @ millionths)[lively])
        for shared in hashes[hashes.duplicated()].unique():
            groups.add(tuple(returns.columns[lively[hashes == shared]]))
    places = [Place(" = ".join(group), group) for group in sorted(groups)]
    text = "One series under several names, which would count more than once"
    return flag_places("repeated series", text, places)


def spellings(companies: pd.Index) -> list[Note]:
    """Ids that may be one company's."""
    alike = defaultdict(list)
    for company in companies.tolist():
        alike[skeleton(company)].append(company)
    places = [Place(" and ".join(ids), tuple(ids)) for ids in alike.values() if len(ids) > 1]
    text = "Ids that differ only in case or punctuation, kept apart"
    return flag_places("near-identical ids", text, places)


def calendar(dates: pd.DatetimeIndex) -> list[Note]:
    """Dates that do not fit the frequency of the others."""
    periods = periods_per_year(dates)
    steps = np.diff(dates.to_numpy("datetime64[D]")).astype(int)
    usual = 365 / periods
    after_holes = on_days(dates[1:][steps > max(12, 1.9 * usual)])
    text = "Dates that follow a hole in the calendar"
    notes = flag_places("holes in the calendar", text, after_holes)
    if periods < 252:
        return notes + flag(
            "Dates too close to the one before for this frequency",
            iso_days(dates[1:][steps < usual / 3]),
        )
    if periods == 365:
        return notes
    weekend = dates[dates.day_of_week >= SATURDAY]
    text = "Dates on a Saturday or Sunday"
    if (weekend.day_of_week == SUNDAY).all() and not (dates.day_of_week == FRIDAY).any():
        text = "Sundays but no Fridays: local midnight written in UTC makes dates a day early"
    return notes + flag(text, iso_days(weekend))
