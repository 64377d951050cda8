"""A file, folder or DataFrame to one matrix of numbers, dates by companies."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.notes import Note, flag, listed
from peermap.data.readers import vendors
from peermap.data.readers.cells import frame_cells
from peermap.data.readers.columns import Choices, Roles
from peermap.data.readers.dates import is_date, read_dates
from peermap.data.readers.fields import field_key
from peermap.data.readers.folders import read_files
from peermap.data.readers.layouts import Quotes, read_layout
from peermap.data.readers.matrix import TwoValuesError, to_matrix
from peermap.data.readers.numbers import read_numbers, refuse_unreadable
from peermap.data.readers.refusals import showing
from peermap.data.readers.stamps import are_intraday, refuse_mixed_time_zones
from peermap.data.readers.values import distinct, key


@dataclass(frozen=True)
class SourceNumbers:
    """Values as written, sorted by date and company, and what the source says about them.

    Cells with a percent sign are already divided by 100.
    """

    table: pd.DataFrame
    field: vendors.Field
    titles: str
    percent_signs: bool
    notes: list[Note]
    roles: Roles


def read_source(source: TableSource | np.ndarray, choices: Choices) -> SourceNumbers:
    """Read the numbers of any layout."""
    if isinstance(source, pd.DataFrame | pd.Series | np.ndarray):
        table, notes = _dated(source, choices)
        parts, layout_notes = read_layout(frame_cells(table), "company", choices)
        notes += layout_notes
    else:
        parts, notes = read_files(source, choices)
    if not parts:
        raise InputError("There are no data rows.")
    with showing(parts[0].roles):
        return _numbers(parts, choices, [Note(str(parts[0].roles)), *notes])


def _numbers(parts: list[Quotes], choices: Choices, notes: list[Note]) -> SourceNumbers:
    if not any(part.cells.size for part in parts):
        raise InputError("There are no data rows.")
    meaning, field_notes = _meaning([part.field for part in parts])
    quotes = parts[0] if len(parts) == 1 else _stacked(parts)
    dates = read_dates(quotes.dates, choices.date_order)
    if np.isnat(dates).any():
        row = np.isnat(dates).argmax()
        raise InputError(
            f"The date {quotes.dates.iloc[row]!r} (row {quotes.dates.index[row]}) does not fit the "
            "order of day and month of the others. Write the dates as YYYY-MM-DD."
        )
    refuse_mixed_time_zones(quotes.dates, dates)
    positions, names = distinct(quotes.ids)
    ids = np.array(names, dtype=object)

    def place(row: int, column: int) -> str:
        position = positions[row] if quotes.long else positions[column]
        return f"{ids[position]} on {dates[row]}"

    codes = vendors.CRSP_MISSING_LETTERS if meaning.crsp else []
    values, unreadable, has_percent_sign = read_numbers(quotes.cells, choices.decimal, codes)
    is_infinite = np.isinf(values)
    refuse_unreadable(quotes.cells, unreadable & ~is_infinite, place)
    if is_infinite.any():
        values[is_infinite] = np.nan
        places = [place(row, column) for row, column in np.argwhere(is_infinite)]
        notes = [*notes, *flag("Read infinite values as missing", places)]
    if has_percent_sign.any() and (bare := ~has_percent_sign & (np.abs(values) > 0)).any():
        raise InputError(
            f"Some values have a percent sign, but not that of {place(*np.argwhere(bare)[0])}. "
            "Give all cells one format."
        )
    try:
        table, repeats = to_matrix(dates, positions, ids, values, long=quotes.long)
    except TwoValuesError as error:
        raise InputError(f"{error} {_how_to_keep_one(parts, quotes.dates, dates)}") from None
    titles = f"{quotes.titles} {quotes.field}"
    notes = [*notes, *field_notes, *repeats]
    return SourceNumbers(table, meaning, titles, bool(has_percent_sign.any()), notes, quotes.roles)


def _how_to_keep_one(parts: list[Quotes], stamps: pd.Series, dates: np.ndarray) -> str:
    """The likeliest remedy for two values of one company on one date."""
    if are_intraday(stamps, dates):
        return "The rows are intraday. Keep each day's last one."
    if parts[0].long:
        return (
            "Keep one row for each company and date. If a column that is not used tells them "
            "apart, keep one kind of row, or name it with `id_column` or `date_column`."
        )
    if len(parts) > 1:
        return "If each file is one company, name its column of values with `field`."
    return "Keep one row for each date or, if a column holds ids, name it with `id_column`."


def _dated(
    source: pd.DataFrame | pd.Series | np.ndarray, choices: Choices
) -> tuple[pd.DataFrame, list[Note]]:
    """Give business days to a table of numbers whose rows are only counted."""
    if source.ndim not in (1, 2) or not source.size:
        raise InputError("Expected a table with rows of dates and columns of companies.")
    table = pd.DataFrame(source)
    if choices.date_column or _may_hold_dates(table):
        return table, []
    days = pd.bdate_range("2000-01-03", periods=len(table))
    note = Note("The rows have no dates, and count as weekdays from 2000-01-03")
    return table.set_axis(days), [note]


def _may_hold_dates(table: pd.DataFrame) -> bool:
    """Whether dates may stand in the index, in a column or across the header."""
    if table.index.dtype.kind not in "iu":
        return True
    # A small whole number is a year or a spreadsheet's date only under a date's name.
    first = table.index[0]
    is_named_date = key(table.index.name) in vendors.DATE_NAMES
    if (first > 99_999 or is_named_date) and is_date(first, numbers=True):
        return True
    return (
        any(dtype.kind not in "fiu" for dtype in table.dtypes)
        or any(key(name) in vendors.DATE_NAMES for name in table.columns)
        or any(map(is_date, table.columns[:3]))
    )


def _meaning(fields: list[str]) -> tuple[vendors.Field, list[Note]]:
    """What the fields hold, which must be one kind of number."""
    known = {name: vendors.FIELDS.get(field_key(name), vendors.Field(None)) for name in fields}
    if len({field.kind for field in known.values()}) > 1:
        raise InputError(f"The fields {listed(list(known))} differ in kind. Name one with `field`.")
    notes = []
    for name, field in known.items():
        if not name:
            continue
        text = f"Values come from {name}"
        if field.caveat:
            text += f", which {field.caveat}"
        notes.append(Note(text, warns=field.unadjusted))
    return known[fields[0]], notes


def _stacked(parts: list[Quotes]) -> Quotes:
    """Several tables as one, so that all of them settle the date order and decimal mark."""
    parts = [part.as_long() for part in parts]
    return replace(
        parts[0],
        dates=pd.concat([part.dates.astype("str") for part in parts]),
        ids=pd.concat([part.ids for part in parts]),
        cells=pd.concat([part.cells.iloc[:, 0] for part in parts]).to_frame(),
    )
