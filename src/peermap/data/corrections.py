"""An expert's corrections to the groups: move, merge and exclude, each from a date on."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import DateLike, TableSource
from peermap.data.readers.columns import Choices
from peermap.data.readers.dates import parse_bound, parse_dates
from peermap.data.readers.text_tables import text_table

COLUMNS = ["date", "action", "company", "target", "reason", "level"]
ACTIONS = ("move", "merge", "exclude")
_NO_ROWS = pd.DataFrame(columns=COLUMNS, dtype=str).astype({"date": "datetime64[us]"})


@dataclass(frozen=True, eq=False)
class Corrections:
    """Corrections in date order, and in the order of the file within a date.

    Attributes
    ----------
    table
        Columns date, action, company, target, reason and level. A target is a company, not a
        group, so that a correction holds for any method, refit and number of groups.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> move = {"date": "2020-01-31", "action": "move", "company": "A", "target": "B"}
    >>> corrections = peermap.read_corrections(pd.DataFrame([move]))
    >>> corrections.apply(pd.Series({"A": 0, "B": 1}), "2020-06-30").tolist()
    [1, 1]
    """

    table: pd.DataFrame

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The distinct dates on which a correction starts, in order."""
        return pd.DatetimeIndex(self.table["date"].unique())

    def in_force(self, as_of: DateLike | None = None) -> pd.DataFrame:
        """The rows dated on or before `as_of`; all of them if it is None."""
        if as_of is None or self.table.empty:
            return self.table
        return self.table[self.table["date"] <= parse_bound(as_of, "`as_of`")]

    def until(self, date: pd.Timestamp) -> Self:
        """Without the corrections that were made later."""
        return type(self)(self.in_force(date))

    def excluded(self, as_of: DateLike | None) -> set[str]:
        """The companies that are excluded on `as_of`."""
        if self.table.empty:
            return set()
        rows = self.in_force(as_of)
        return set(rows.loc[rows["action"] == "exclude", "company"])

    def apply(self, groups: pd.Series, as_of: DateLike | None) -> pd.Series:
        """Correct `groups` (company -> label) as of a date.

        A move or merge that names a company without a group has no effect. Exclusions come last,
        so a move outlasts that of its target. Labels that no correction touches are kept, so the
        result may skip a number.
        """
        groups = groups.copy()
        for row in self.in_force(as_of).itertuples():
            if row.action == "exclude" or {row.company, row.target} - set(groups.dropna().index):
                continue
            if row.action == "move":
                groups.loc[row.company] = groups[row.target]
            else:
                groups.loc[groups == groups[row.company]] = groups[row.target]
        return groups[~groups.index.isin(self.excluded(as_of))]

    def apply_to_levels(self, levels: pd.DataFrame, as_of: DateLike | None) -> pd.DataFrame:
        """Correct nested codes (companies by levels, coarsest first) as of a date.

        A company that moves takes its target's codes at every level. A merge joins two groups of
        its level, by default the finest; their subgroups stay whole, and each that gets a new
        parent ends on its old code: G03.01 merged into G05 is G05.03-01. Exclusions come last.
        """
        codes = levels.to_numpy(dtype=object, copy=True)
        n_levels = codes.shape[1]
        for row in self.in_force(as_of).itertuples():
            company, target = levels.index.get_indexer([row.company, row.target])
            if company < 0 or target < 0:
                continue
            if row.action == "move":
                codes[company] = codes[target]
            elif row.action == "merge":
                _merge(codes, company, target, min(int(row.level or n_levels), n_levels))
        corrected = pd.DataFrame(codes, levels.index, levels.columns, dtype=str)
        return corrected[~levels.index.isin(self.excluded(as_of))]

    def notes(self, companies: Iterable[str], as_of: DateLike | None = None) -> list[str]:
        """Say which corrections apply to these companies, and why the others do not."""
        known = set(companies)
        excluded = self.excluded(as_of)
        notes = []
        applied = []
        for row in self.in_force(as_of).itertuples():
            named = [row.company] if row.action == "exclude" else [row.company, row.target]
            absent = [company for company in named if company not in known]
            if not absent:
                applied.append(row.action)
                continue
            if row.action != "exclude" and absent[0] in excluded:
                cause = "is excluded."
            else:
                cause = f"is not among the companies here.{_hint(absent[0], known)}"
            notes.append(
                f"The correction of {row.date:%Y-%m-%d} ({row.action} {' to '.join(named)}) has "
                f"no effect: {absent[0]} {cause}"
            )
        if applied:
            counts = [
                f"{applied.count(action)} to {action}" for action in ACTIONS if action in applied
            ]
            notes.insert(0, f"Corrections applied: {', '.join(counts)}.")
        return notes


def read_corrections(
    source: TableSource | Corrections | None,
    *,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> Corrections:
    """Read an expert's corrections.

    Parameters
    ----------
    source
        A file or DataFrame with the columns date, action, company, target and reason, or None
        for no corrections. ``move`` puts the company in the target's group, ``merge`` puts the
        company's whole group there, and ``exclude`` drops the company and takes no target.
        Among nested groups, an optional column level says where a merge is made: 1 is the
        coarsest, and blank the finest.
    sheet, id_column, date_column
        The sheet of a workbook and the columns of ids and of dates, where others would be taken.

    Returns
    -------
    Corrections
        What `corrections` takes in any workflow, which also takes the source itself.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> rows = pd.DataFrame({"date": ["2020-01-31"], "action": ["exclude"], "company": ["A"]})
    >>> peermap.read_corrections(rows).excluded("2020-06-30")
    {'A'}
    """
    if isinstance(source, Corrections):
        return source
    if source is None:
        return Corrections(_NO_ROWS.copy())
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column)
    with text_table(source, choices, "^action$", required=COLUMNS[:3]) as found:
        if dated := found.find(date_column, "date_column"):
            found.rename(dated, "date")
        found.give("dates", "date")
        found.give("corrections", "action", "target", "reason", "level")
        if absent := [name for name in COLUMNS[:3] if name not in found.rows]:
            raise InputError(f"There is no column named {' or '.join(absent)}.")
        table = found.rows.reindex(columns=COLUMNS, fill_value="")
        table = table.assign(action=table["action"].str.lower())
        for row in table.itertuples(index=False):
            if fault := _fault(row.date, row.action, row.company, row.target, row.level):
                raise InputError(f"The row '{', '.join(row[:4])}' {fault}")
        table = table.assign(**parse_dates(table[["date"]]))
    return Corrections(table.sort_values("date", kind="stable", ignore_index=True))


def _merge(codes: np.ndarray, company: int, target: int, level: int) -> None:
    """Merge one row's group of a level into another's, in `codes` (companies, levels)."""
    old = codes[company, level - 1]
    new = codes[target, level - 1]
    if old == new:
        return
    prefix = f"{new}.{old[1:].replace('.', '-')}-"
    for member in np.flatnonzero(codes[:, level - 1] == old):
        finer = [prefix + code.removeprefix(f"{old}.") for code in codes[member, level:]]
        codes[member] = [*codes[target, :level], *finer]


def _fault(date: str, action: str, company: str, target: str, level: str) -> str | None:
    if action not in ACTIONS:
        return f"has an unknown action. Write one of: {', '.join(ACTIONS)}."
    if not date:
        return "has no date. Give the day from which it holds, as YYYY-MM-DD."
    if not company:
        return "names no company."
    if level and not (action == "merge" and level.isdecimal() and int(level) >= 1):
        return f"has the level {level}. Only a merge takes one: a number from 1, the coarsest."
    if action == "exclude":
        return "has a target, but exclude takes none. Give each company a row." if target else None
    if target in ("", company):
        return "needs a target: another company, whose group it joins."
    return None


def _hint(company: str, known: set[str]) -> str:
    by_lower_case = {other.lower(): other for other in sorted(known)}
    likely = get_close_matches(company.lower(), by_lower_case, n=2, cutoff=0.7)
    return f" Did you mean {' or '.join(by_lower_case[key] for key in likely)}?" if likely else ""
