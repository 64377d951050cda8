"""Long, wide and turned tables all come out as `Quotes`: cells with their dates and ids."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data.notes import Note, flag
from peermap.data.readers import long, wide
from peermap.data.readers.cells import Cells
from peermap.data.readers.columns import Choices, Roles
from peermap.data.readers.headers import Sheet, split_header, turned
from peermap.data.readers.refusals import showing
from peermap.data.readers.rows import dated_rows


@dataclass(frozen=True)
class Quotes:
    """Cells of values with their dates. `ids` names each row if `long`, else each column.

    `field` is the values' name in the file, if they have one, and `titles` the text above them.
    """

    dates: pd.Series
    ids: pd.Series
    cells: pd.DataFrame
    long: bool
    field: str
    titles: str
    roles: Roles

    def as_long(self) -> "Quotes":
        """The same quotes with one value in each row."""
        if self.long:
            return self
        rows, columns = self.cells.shape
        cells = pd.concat([column for _, column in self.cells.items()]).to_frame()
        dates = self.dates.iloc[np.tile(np.arange(rows), columns)]
        return replace(self, dates=dates, ids=self.ids.repeat(rows), cells=cells, long=True)


def read_layout(cells: Cells, name: str, choices: Choices) -> tuple[list[Quotes], list[Note]]:
    """Find the values in a grid. `name` stands for a single company that the grid does not name."""
    upright = None if choices.date_column else turned(cells)
    roles = Roles(cells.first_full_row())
    with showing(roles):
        sheet = split_header(upright or cells, choices.date_column)
        roles.names = sheet.names
        roles.give("dates", sheet.date_columns[:1])
        if id_columns := long.id_columns(sheet, None if upright else choices.id_column):
            quotes, notes = _read_long(sheet, id_columns, choices, roles)
        else:
            quotes, notes = _read_wide(sheet, name, choices, roles)
        if upright:
            notes.append(Note("The dates ran across the page, so it was turned round", warns=True))
        elif cells.widths is not None and len(quotes) == 1:
            notes += _check_widths(sheet, cells.widths, quotes[0].cells)
    return quotes, notes


def _read_long(
    sheet: Sheet, id_columns: list[int], choices: Choices, roles: Roles
) -> tuple[list[Quotes], list[Note]]:
    date_column = sheet.date_columns[0]
    id_column = id_columns[0]
    roles.give("ids", [id_column])
    value_column = long.value_column(sheet, id_columns, choices.field)
    if len({date_column, id_column, value_column}) < 3:
        raise InputError("The dates, the ids and the values need a column each.")
    roles.give("values", [value_column])
    field = sheet.names[value_column]
    body, notes = dated_rows(sheet, [date_column, id_column, value_column])
    cells = body[[value_column]]
    if (delistings := long.delisting_column(sheet.names, field)) is not None:
        roles.give("delisting returns", [delistings])
        both = sheet.body.loc[body.index, [value_column, delistings]]
        cells, booked = long.with_delistings(both, body[id_column], choices)
        notes += booked
    quotes = Quotes(
        dates=body[date_column],
        ids=body[id_column],
        cells=cells,
        long=True,
        field=field,
        titles=sheet.titles,
        roles=roles,
    )
    return [quotes], notes


def _read_wide(
    sheet: Sheet, name: str, choices: Choices, roles: Roles
) -> tuple[list[Quotes], list[Note]]:
    blocks, remarks = wide.value_columns(sheet)
    value_columns = [column for block in blocks.values() for column in block]
    if choices.has_fields:
        ids, field = wide.name_columns(sheet, value_columns, name, choices.field)
    else:
        ids = wide.plain_names(sheet, value_columns)
        field = ""
    roles.give("dates", blocks)
    roles.give("values" if field else "companies", ids)
    notes = []
    if not field:  # where a field is chosen, the other columns are not expected to be read
        notes += flag("Skipped columns of text", remarks)
    parts = []
    for date_column, block in blocks.items():
        columns = [n for n in block if n in ids]
        if not columns:
            continue
        body, skipped = dated_rows(sheet, [date_column, *columns])
        notes += skipped
        quotes = Quotes(
            dates=body[date_column],
            ids=pd.Series([ids[n] for n in columns]),
            cells=body[columns],
            long=False,
            field=field,
            titles=sheet.titles,
            roles=roles,
        )
        parts.append(quotes)
    return parts, notes


def _check_widths(sheet: Sheet, widths: pd.Series, values: pd.DataFrame) -> list[Note]:
    """Refuse rows of a text file whose cells may have slipped into another column."""
    if widths.min() == widths.max():
        return []
    widths = widths.loc[values.index]
    header_width = max(n for row in sheet.header for n, text in enumerate(row) if text) + 1
    short = widths.index[widths < header_width]
    beyond = sheet.body.loc[widths.index[widths > header_width]].iloc[:, header_width:]
    overlong = beyond.index[(beyond.fillna("") != "").any(axis=1)]
    # Some programs leave out the empty cells at the end of a row, but then in many rows.
    if len(overlong) or len(short) == 1:
        row = [*overlong, *short][0]
        raise InputError(
            f"Row {row} has {widths[row]} cells, but the header has {header_width}. "
            "Look for a stray or lost separator, or a download that was cut off."
        )
    return flag("Rows that end early, read as lacking their last values", [str(n) for n in short])
