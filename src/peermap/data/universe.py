"""Which companies a fit may use, and which can be held on each day, from the past alone."""

import numpy as np
import pandas as pd

from peermap.core.protocols import Flags

# A few halted days should not keep a company out for years.
MAX_MISSING_SHARE = 0.02


def is_member(
    membership: pd.DataFrame | None, dates: pd.DatetimeIndex, companies: pd.Index
) -> Flags:
    """(dates, companies): whether each company is in the universe on each date."""
    if membership is None:
        return np.ones((len(dates), len(companies)), dtype=bool)
    member = np.zeros((len(dates), len(companies)), dtype=bool)
    columns = companies.get_indexer(membership["company"])
    for column, start, end in zip(columns, membership["start"], membership["end"], strict=True):
        if column >= 0:
            member[:, column] |= ~(dates < start) & ~(dates > end)  # NaT leaves a side open
    return member


def usable_window(window: pd.DataFrame, membership: pd.DataFrame | None = None) -> pd.DataFrame:
    """Keep the companies that can be fitted on this window, with their gaps set to 0.

    A company must be a member on the last day and have a return on it, have moved at some
    time, and miss no more than `MAX_MISSING_SHARE` of the days.
    """
    missing = window.isna().to_numpy()
    filled = window.fillna(0.0)
    usable = (
        is_member(membership, window.index[-1:], window.columns)[0]
        & ~missing[-1]
        & (missing.mean(axis=0) <= MAX_MISSING_SHARE)
        & (filled.to_numpy() != 0).any(axis=0)
    )
    return filled.loc[:, usable]


def investable(returns: pd.DataFrame, membership: pd.DataFrame | None = None) -> Flags:
    """(days, companies): whether a company was a member, with a return, on the day before."""
    known = returns.notna().to_numpy() & is_member(membership, returns.index, returns.columns)
    return np.vstack([np.zeros_like(known[:1]), known[:-1]])
