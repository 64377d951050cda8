"""Which rows of a study's table are on trial, and which are benchmarks.

Where a study has several models or methods, their names go before a row's: ``ward:TS_5``.
"""

import numpy as np
import pandas as pd

from peermap.core.protocols import Flags

# The family of the strategies on trial: TS_2, TS_3 and so on.
ENGINE = "TS"
# The strategy that chooses its number of groups in advance.
AUTO = "TS_auto"
# Stands for the number of groups in the name of a row whose clusterer chose it.
OWN = "own"
EQUAL_WEIGHTS = "N_full"
# The portfolio model with each company as its own group.
FULL_MODEL = "MW_full"
# The role of a benchmark with one row, as opposed to a row for each number of groups.
STANDALONE = "stands alone"
ROW_WORDS = {
    AUTO: "the strategy that could have been chosen in advance",
    f"{ENGINE}_{OWN}": "the clusterer's own number of groups",
    EQUAL_WEIGHTS: "equal weights",
    FULL_MODEL: "the same model without groups",
}
RANDOM_FAMILIES = {
    "RND": "random groups of the same sizes",
    "RNDsel": "random groups selected the same way",
}


def roles(table: pd.DataFrame) -> pd.Series:
    """The role of each strategy in `Study.table`.

    It is `ENGINE` for those on trial, the family (such as ``RND``) for a benchmark that comes
    with each number of groups, and `STANDALONE` for any other benchmark.
    """
    families = dict(zip(table["strategy"], table["family"].replace(AUTO, ENGINE), strict=True))
    counted = table["strategy"][table["family"] == ENGINE].tolist()
    matched = {ENGINE, *RANDOM_FAMILIES}
    # A name that merely ends in a number, such as level_2, does not make a matched family.
    for family in set(families.values()):
        if counted and all(counterpart(name, family) in families for name in counted):
            matched.add(family)
    found = [family if family in matched else STANDALONE for family in families.values()]
    return pd.Series(found, table["strategy"], dtype="str")


def in_words(strategy: str) -> str:
    """What a row is, and then its name: ``equal weights (N_full)``."""
    ending = strategy.rpartition(":")[2]
    count = ending.removeprefix(f"{ENGINE}_")
    if ending in ROW_WORDS:
        return f"{ROW_WORDS[ending]} ({strategy})"
    if ending != count and count.isdecimal():
        return f"the grouping into {count} ({strategy})"
    return f"the groups of {strategy}"


def counterpart(strategy: str, family: str) -> str:
    """The row of `family` that is matched to an engine's strategy: RND_5 for TS_5."""
    prefix, _, suffix = strategy.rpartition(ENGINE)
    return prefix + family + suffix


def prefixes(table: pd.DataFrame) -> pd.Series:
    """What each row's name says of its model and method, such as ``ward:``; often nothing."""
    names = zip(table["strategy"], table["family"], strict=True)
    return pd.Series([name.rpartition(family)[0] for name, family in names], table["strategy"])


def benchmark_kinds(table: pd.DataFrame) -> pd.Series:
    """What each row is tested as: a matched family, or a standalone row under any model."""
    kinds = roles(table)
    for name, prefix in prefixes(table).items():
        if kinds[name] == STANDALONE:
            kinds[name] = name.removeprefix(prefix)
        elif kinds[name] == ENGINE:
            kinds[name] = name
    return kinds


def auto_rows(table: pd.DataFrame) -> list[str]:
    """``TS_auto``, once for each model and method."""
    return table.loc[table["family"] == AUTO, "strategy"].tolist()


def mostly_failed(table: pd.DataFrame) -> list[str]:
    """The rows that had no groups or no weights on most days, and so show nothing of either."""
    return table["strategy"][_failed_mostly(table)].tolist()


def _failed_mostly(table: pd.DataFrame) -> Flags:
    if "failed_share" not in table:  # as in a folder of release 0.1.0
        return np.zeros(len(table), bool)
    return table["failed_share"].to_numpy() > 0.5


def contenders(table: pd.DataFrame, family: str = ENGINE) -> pd.DataFrame:
    """The rows of a family that have a Sharpe ratio of their own making, by name."""
    is_rated = (table["family"] == family) & table["sharpe"].notna()
    return table[is_rated & ~_failed_mostly(table)].set_index("strategy")


def by_count(table: pd.DataFrame, role: str) -> pd.DataFrame:
    """The `contenders` whose number of groups was set, indexed by that number."""
    rows = contenders(table, role).reset_index()
    return rows[~rows["strategy"].str.endswith(f"_{OWN}")].set_index("groups")


def matched_families(table: pd.DataFrame) -> list[str]:
    """The benchmarks that come with each number of groups."""
    return [role for role in roles(table).unique() if role not in (ENGINE, STANDALONE)]


def best_strategy(table: pd.DataFrame) -> str:
    """The number of groups that did best in the test: the row that a paper would headline."""
    sharpe = contenders(table)["sharpe"]
    if sharpe.empty:
        return next(iter(auto_rows(table)), AUTO)
    return str(sharpe.idxmax())
