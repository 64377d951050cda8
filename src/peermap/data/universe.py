"""Which companies a fit may use, and which can be held on each day, from the past alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.core.protocols import Flags

# A few halted days should not keep a company out for years.
MAX_MISSING_SHARE = 0.02
MIN_RETURNS = 10
MIN_COMPANIES = 3
# A company helps to form the groups if it has this share of the median company's returns.
ESTABLISHED_SHARE = 0.8

# From a reason for leaving a company out to whether it applies to each; the first one is given.
Faults = Mapping[str, Flags]


@dataclass(frozen=True, eq=False)
class Universe:
    """The companies that get a group on a date.

    Attributes
    ----------
    established
        Whether each has enough history to shape the groups. The others join the nearest group.
    window
        Their returns; None for features alone.
    left_out
        From each other company to the reason.
    """

    companies: pd.Index
    established: Flags
    window: pd.DataFrame | None
    left_out: pd.Series

    def check(self) -> None:
        """Refuse too few companies to group, saying why the others are out, or too many."""
        check_company_count(len(self.companies))
        if len(self.companies) >= MIN_COMPANIES:
            return
        counts = self.left_out.value_counts()
        causes = "".join(f" Left out: {count} ({reason})." for reason, count in counts.items())
        raise InputError(
            f"Grouping needs at least {MIN_COMPANIES} companies, and there are "
            f"{len(self.companies)}.{causes}"
        )


def with_full_history(
    window: pd.DataFrame,
    barred: Faults,
    closed: Flags | bool = False,
    awaited: Flags | bool = False,
) -> Universe:
    """The rule for fitting a model: almost every return, and the last. Gaps are set to 0.

    A day on which its exchange is `closed`, or a last close that is only `awaited`, does not count
    against a company.
    """
    missing = window.isna().to_numpy() & np.logical_not(closed)
    missing[-1] &= np.logical_not(awaited)
    filled = window.fillna(0.0)
    faults = {
        **barred,
        "no return on the last day": missing[-1],
        f"over {MAX_MISSING_SHARE:.0%} of returns missing": (
            missing.mean(axis=0) > MAX_MISSING_SHARE
        ),
        "a price that never moves": ~(filled.to_numpy() != 0).any(axis=0),
    }
    kept, left_out = _sort_out(window.columns, faults)
    return Universe(window.columns[kept], np.ones(kept.sum(), bool), filled.loc[:, kept], left_out)


def with_recent_history(window: pd.DataFrame, barred: Faults, periods_per_year: int) -> Universe:
    """The rule for classifying: a quarter's returns, and one in the last fortnight. Gaps stay."""
    known = window.notna().to_numpy()
    counts = known.sum(axis=0)
    fortnight = max(periods_per_year // 25, 1)
    needed = min(max(periods_per_year // 4, MIN_RETURNS), len(window) // 2)
    faults = {
        **barred,
        "no recent return": ~known[-fortnight:].any(axis=0),
        f"fewer than {needed} returns": counts < needed,
    }
    kept, left_out = _sort_out(window.columns, faults)
    usual_count = np.median(counts[kept]) if kept.any() else 0
    established = counts[kept] >= ESTABLISHED_SHARE * usual_count
    trading = known[:, kept][:, established].sum(axis=1)
    is_open = trading >= established.sum() / 2
    return Universe(window.columns[kept], established, window.loc[is_open, kept], left_out)


def with_features(table: pd.DataFrame, barred: Faults) -> Universe:
    """The rule without returns: any figure in `table` (companies, features)."""
    faults = {**barred, "no features": table.isna().all(axis=1).to_numpy()}
    kept, left_out = _sort_out(table.index, faults)
    return Universe(table.index[kept], np.ones(kept.sum(), bool), None, left_out)


def usable_window(window: pd.DataFrame) -> pd.DataFrame:
    """The returns of the companies that `with_full_history` keeps."""
    return with_full_history(window, {}).window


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


def investable(
    returns: pd.DataFrame,
    membership: pd.DataFrame | None = None,
    paused: pd.DataFrame | None = None,
) -> Flags:
    """(days, companies): whether a company was a member the day before, with a return or paused."""
    is_there = returns.notna()
    if paused is not None:
        is_there |= paused.reindex(returns.index, fill_value=False)
    known = is_there.to_numpy() & is_member(membership, returns.index, returns.columns)
    return np.vstack([np.zeros_like(known[:1]), known[:-1]])


def _sort_out(companies: pd.Index, faults: Faults) -> tuple[Flags, pd.Series]:
    """Which companies have no fault, and the first fault of each of the others."""
    reasons = np.select(list(faults.values()), list(faults), "")
    kept = reasons == ""
    return kept, pd.Series(reasons[~kept], companies[~kept], str, "reason")
