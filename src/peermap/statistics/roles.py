"""Which rows of a study's table are on trial, and which are benchmarks."""

import pandas as pd

OURS, FIXED = "TS", ""
AUTO, EQUAL_WEIGHTS = "TS_auto", "N_full"
RANDOM = {"RND": "random groups of the same sizes", "RNDsel": "random groups selected the same way"}


def roles(table: pd.DataFrame) -> pd.Series:
    """The role of each strategy in `Study.table`.

    It is `OURS` for the engine's, the family (such as ``RND``) for a benchmark that comes with
    each number of groups, and `FIXED` for a benchmark that stands alone.
    """
    names = set(table["strategy"])
    family = pd.Series(table["family"].array, table["strategy"]).replace(AUTO, OURS)
    suffixes = [name.removeprefix(OURS) for name in family.index[family == OURS] if name != AUTO]
    matched = [own for own in family.unique() if all(own + end in names for end in suffixes)]
    return family.where(family.isin([OURS, *RANDOM, *(matched if suffixes else [])]), FIXED)


def by_count(table: pd.DataFrame, role: str) -> pd.DataFrame:
    """The rows of one family that have a Sharpe ratio, indexed by their number of groups."""
    is_own = (roles(table) == role).to_numpy() & (table["strategy"] != AUTO)
    return table[is_own].dropna(subset="sharpe").set_index("groups")


def matched_families(table: pd.DataFrame) -> list[str]:
    """The benchmarks that come with each number of groups."""
    return [role for role in roles(table).unique() if role not in (OURS, FIXED)]


def best_strategy(table: pd.DataFrame) -> str:
    """The number of groups that did best in the test: the row that a paper would headline."""
    ours = by_count(table, OURS)
    return ours["strategy"][ours["sharpe"].idxmax()] if len(ours) else AUTO
