"""The spells in which companies belong to the universe."""

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices, first_column, matching_columns
from peermap.data.readers.dates import is_date, parse_dates
from peermap.data.readers.positions import is_cash, with_cash_named
from peermap.data.readers.text_tables import TextTable, text_table
from peermap.data.readers.values import key

_DATED = "|".join(f"^{name}$" for name in [*vendors.JOINED_NAMES, *vendors.END_NAMES, "start"])


def read_membership(
    source: TableSource,
    *,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> pd.DataFrame:
    """Read the spells in which companies belong to the universe.

    Parameters
    ----------
    source
        A file or DataFrame with company ids, and ``start`` (or ``date_added``), ``end`` or both.
        Both days count, and an empty one leaves that side open. A company may have many spells.
        With only a column ``date``, each date lists all the members until the next one.
    sheet, id_column, date_column
        The sheet of a workbook and the columns of ids and of first days, if others would be taken.

    Returns
    -------
    DataFrame
        ``company``, ``start`` and ``end``. ``attrs["roles"]`` says how each column was read.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> spells = pd.DataFrame({"ticker": ["A"], "start": ["2019-03-01"], "end": ["2021-06-30"]})
    >>> peermap.read_membership(spells)
      company      start        end
    0       A 2019-03-01 2021-06-30
    """
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column)
    with text_table(source, choices, _DATED) as table:
        _refuse_log(table)
        start = table.find(date_column, "date_column")
        start = start or first_column(
            table.rows, ["start", *vendors.JOINED_NAMES, *vendors.START_NAMES]
        )
        end = first_column(table.rows, vendors.END_NAMES)
        table.give("first days", start)
        table.give("last days", end)
        table.rows = with_cash_named(table.rows)
        rows = table.company_rows()
        rows = rows[~is_cash(rows["company"]) | (rows["company"] == "CASH")]  # which is a ticker
        others = rows.drop(columns=["company", start, end], errors="ignore")
        unknown = [name for name in others if any(map(is_date, others[name].unique()))]
        if unknown and not (start and end) and date_column is None:
            raise InputError(
                f"Cannot tell what {unknown[0]} means. Call the dates start and end, or name the "
                "first days with `date_column`."
            )
        if not end:
            _refuse_marks(others)
        text = rows[["company"]].assign(start=rows.get(start, ""), end=rows.get(end, ""))
        spells = _one_company_a_row(text.assign(**parse_dates(text[["start", "end"]])))
        are_lists = start in vendors.SNAPSHOT_NAMES or date_column is not None
        if not end and are_lists and spells["company"].duplicated().any():
            days = spells["start"].drop_duplicates().sort_values()
            last_days = (days.shift(-1) - pd.Timedelta(days=1)).set_axis(days)
            spells["end"] = last_days.reindex(spells["start"]).to_numpy()
        if (backwards := spells["end"] < spells["start"]).any():
            raise InputError(f"The spell in row {backwards.idxmax()} ends before it starts.")
    spells = spells.drop_duplicates().reset_index(drop=True)
    spells.attrs["roles"] = str(table.roles)
    return spells


def _refuse_log(table: TextTable) -> None:
    """A log of changes does not say who was a member before its first row."""
    rows = table.rows.rename(columns={"company": key(table.roles.names[table.places["company"]])})

    def has_ids(pattern: str) -> bool:
        columns = [rows[name] for name in matching_columns(rows, pattern)]
        return any(not any(is_date(cell, numbers=True) for cell in each) for each in columns)

    if has_ids(vendors.ADDITIONS) and has_ids(vendors.REMOVALS):
        raise InputError(
            "This is a log of additions and removals, which does not say who else was a member. "
            "List all the members of each date, or give each spell a start and an end."
        )


def _refuse_marks(others: pd.DataFrame) -> None:
    for name, cells in others.items():
        if cells.str.fullmatch(vendors.NOT_A_MEMBER).any() and cells.nunique() <= 3:
            raise InputError(
                f"The column {name} seems to mark companies that are out. List only the "
                "members of each date, or give each spell a start and an end."
            )


def _one_company_a_row(spells: pd.DataFrame) -> pd.DataFrame:
    """Part cells that list the members of a date, as A,B or as Python's ['A', 'B']."""
    cells = spells["company"]
    if not cells.str.contains(r",|^[\[({].*[\])}]$").all():
        return spells
    members = cells.str.strip("[](){}").str.split(",")
    spells = spells.assign(company=members).explode("company")
    spells["company"] = spells["company"].astype("str").str.strip("'\" ")
    return spells[spells["company"] != ""]


def membership_until(spells: pd.DataFrame | None, date: pd.Timestamp) -> pd.DataFrame | None:
    """The spells that had begun by a date. One that ended later is still open."""
    if spells is None:
        return None
    begun = spells[~(spells["start"] > date)]
    return begun.assign(end=begun["end"].mask(begun["end"] > date))
