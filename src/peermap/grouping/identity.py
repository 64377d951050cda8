"""Groups keep their numbers from one refit to the next, so that moves can be told apart."""

from itertools import count, pairwise

import numpy as np
import pandas as pd

MOVE_COLUMNS = [
    "as_of", "company", "from_group", "to_group", "from_name", "to_name", "confidence",
    "from_code", "to_code",
]  # fmt: skip
TURNOVER_COLUMNS = ["as_of", "companies", "moved", "turnover", "entered", "left"]
# To carry on an earlier group, a group must share this much of the smaller of the two.
MIN_OVERLAP = 0.25


def match_groups(groups: pd.Series, earlier: pd.Series) -> dict:
    """From groups to the `earlier` ones that they carry on, keeping the most companies in place."""
    from scipy.optimize import linear_sum_assignment  # slow to load, and a first fit needs none

    shared = groups.index.intersection(earlier.index)
    if shared.empty:
        return {}
    table = pd.crosstab(groups[shared].to_numpy(), earlier[shared].to_numpy())
    overlap = table.to_numpy()
    smaller = np.minimum.outer(overlap.sum(axis=1), overlap.sum(axis=0))
    overlap = overlap * (overlap >= MIN_OVERLAP * smaller)
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {
        table.index[row]: table.columns[column] for row, column in pairs if overlap[row, column]
    }


def number_groups(groups: pd.Series, earlier: pd.Series | None, first_free: int) -> pd.Series:
    """Give groups the `earlier` numbers, and the others new ones from `first_free`, by size."""
    numbers = {} if earlier is None else match_groups(groups, earlier)
    numbers |= dict(zip(groups.value_counts().index.drop(list(numbers)), count(first_free)))
    return groups.map(numbers).astype(int)


def moves(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The companies that changed their finest group, given each refit's `Classification.table`."""
    both = [_side_by_side(before, after) for before, after in pairwise(tables)]
    moved = [table.loc[table["from_code"] != table["to_code"], MOVE_COLUMNS] for table in both]
    return pd.concat(moved, ignore_index=True) if moved else pd.DataFrame(columns=MOVE_COLUMNS)


def turnover(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """For each refit after the first, how many companies moved, entered and left."""
    rows = []
    for before, after in pairwise(tables):
        both = _side_by_side(before, after)
        moved = both["from_code"] != both["to_code"]
        entered = len(after) - len(both)
        left = len(before) - len(both)
        date = after["as_of"].iloc[0]
        values = (date, len(both), moved.sum(), moved.mean(), entered, left)
        row = dict(zip(TURNOVER_COLUMNS, values, strict=True))
        for level in _levels(after)[:-1].intersection(before.columns):
            earlier = both["company"].map(before.set_index("company")[level])
            row[f"turnover_{level}"] = (both[level] != earlier).mean()
        rows.append(row)
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=TURNOVER_COLUMNS)


def _levels(table: pd.DataFrame) -> pd.Index:
    return table.filter(regex=r"^level_\d+$").columns


def _side_by_side(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    old = {"group": "from_group", "name": "from_name", _levels(before)[-1]: "from_code"}
    new = {"group": "to_group", "name": "to_name", _levels(after)[-1]: "to_code"}
    earlier = before[["company", *old]].rename(columns=old)
    return after.rename(columns=new).merge(earlier, on="company")
