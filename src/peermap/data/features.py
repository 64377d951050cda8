"""Tables of figures about companies, such as fundamentals, which may be dated."""

import warnings
from contextlib import suppress

import pandas as pd

from peermap.core.errors import DataWarning, InputError
from peermap.core.types import DateLike, TableSource
from peermap.data.notes import Note, flag
from peermap.data.readers.columns import Choices
from peermap.data.readers.dates import parse_bound
from peermap.data.readers.ids import id_columns
from peermap.data.readers.numbers import holds_words, parse_numbers
from peermap.data.readers.publication import date_columns, days_known
from peermap.data.readers.text_tables import text_table, without_repeats

_TRUTHS = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
_INFINITE = r"(?i)[-+]?(inf|infinity|∞)"


def read_features(
    source: TableSource,
    *,
    end: DateLike | None = None,
    publication_lag: int | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> pd.DataFrame:
    """Read figures about companies, such as fundamentals.

    Parameters
    ----------
    source
        A file or DataFrame with company ids and columns of figures. A column ``as_of``, or else a
        filing date, or else ``date``, is the day on which each row became known.
    end
        Rows that became known after this day are not read.
    publication_lag
        The days from a period's end until its figures were known, for rows that have no other date.
    sheet, id_column, date_column
        The sheet of a workbook and the columns of ids and of dates, where others would be taken.

    Returns
    -------
    DataFrame
        ``company``, ``as_of`` if the rows are dated, and the other columns in lower case:
        floats, or text where they hold words or ids. ``attrs["roles"]`` says how each was read.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> accounts = pd.DataFrame({"Ticker": ["A", "B"], "Sales": [5.5, 7.5]})
    >>> peermap.read_features(accounts)
      company  sales
    0       A    5.5
    1       B    7.5
    """
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column)
    notes = []
    with text_table(source, choices, "^as_of$|^market_cap$", keep_floats=True) as found:
        table = found.company_rows()
        found.rows = table
        labels = _labels(table)
        keys = ["company"]
        if (known := days_known(found, date_column, publication_lag)) is not None:
            keys = ["as_of", "company"]
            undated = [
                f"{table.at[row, 'company']} (row {row})" for row in known.index[known.isna()]
            ]
            notes += flag("Dropped rows without a date of publication", undated)
            table = table.drop(columns=[known.name], errors="ignore").assign(as_of=known)
            table = _until(table[known.notna()], parse_bound(end, "`end`"))
        table = table.drop(columns=[name for name in table if name.startswith("unnamed_")])
        table, infinite = _with_numbers(table, [*keys, *labels])
        found.give("figures", *table.select_dtypes(float))
        table = without_repeats(table, keys)
    found_wrong = [note.brief(12) for note in [*notes, *infinite]]
    for text in found_wrong:
        warnings.warn(text, DataWarning, stacklevel=2)
    table = table[[*keys, *table.columns.drop(keys)]].reset_index(drop=True)
    table.attrs["roles"] = str(found.roles)
    # A table that was read before keeps its warnings, so that they reach a result's notes.
    table.attrs["warnings"] = [*getattr(source, "attrs", {}).get("warnings", []), *found_wrong]
    return table


def _labels(table: pd.DataFrame) -> list[str]:
    """The columns of ids and dates, which are no figures even where they are numbers."""
    return ["company", *id_columns(table), *date_columns(table)]


def _until(table: pd.DataFrame, last: pd.Timestamp | None) -> pd.DataFrame:
    if last is None:
        return table
    if table["as_of"].min() > last:
        raise InputError(f"No row is dated on or before {last:%Y-%m-%d}.")
    return table[table["as_of"] <= last]


def _with_numbers(table: pd.DataFrame, labels: list[str]) -> tuple[pd.DataFrame, list[Note]]:
    """Turn the columns of figures into floats. A ratio over zero says nothing, so it is missing."""
    text = table.select_dtypes(exclude=float).drop(columns=labels, errors="ignore")
    text = text.replace({n: _TRUTHS for n in text if text[n].isin([*_TRUTHS, ""]).all()})
    figures = {}
    infinite = []
    for name, cells in text.items():
        is_infinite = cells.str.fullmatch(_INFINITE)
        if not holds_words(cells[~is_infinite]):
            figures[name] = cells.mask(is_infinite, "")
            infinite += [f"{name} of {company}" for company in table["company"][is_infinite]]
    numbers = parse_numbers(pd.DataFrame(figures, table.index))
    return table.assign(**numbers), flag("Read infinite figures as missing", infinite)


def features_until(table: pd.DataFrame | None, date: pd.Timestamp) -> pd.DataFrame | None:
    """The rows known on a date. Later rows decide neither the columns nor which hold numbers."""
    if table is None or "as_of" not in table:
        return table
    known = table[table["as_of"] <= date]
    is_filled = (known.notna() & (known != "")).any()
    known = known.loc[:, is_filled | known.columns.isin(["as_of", "company"])]
    text = known.select_dtypes("str").columns.drop("company", errors="ignore")
    if len(known) < len(table) and not all(holds_words(known[name]) for name in text):
        with suppress(InputError):  # words among the numbers leave a column as text
            known, _ = _with_numbers(known, ["as_of", *_labels(known)])
    return known


def latest(table: pd.DataFrame) -> pd.DataFrame:
    """Each company's last row of `read_features`, indexed by company."""
    if "as_of" in table:
        table = table.sort_values("as_of", kind="stable")
    return table.drop_duplicates("company", keep="last").set_index("company").sort_index()
