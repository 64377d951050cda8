"""A grid of cells from any source, before anything is known of what they mean."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.notes import listed
from peermap.data.readers.limits import TOP_ROWS
from peermap.data.readers.values import clean, count_filled


@dataclass(frozen=True)
class Cells:
    """A grid with numbered columns, indexed by row number as an editor shows it.

    `head` has the column names of a format that stores them apart. `widths` has the number of
    fields in each row of a text file.
    """

    body: pd.DataFrame
    head: list[list[str]] = field(default_factory=list)
    widths: pd.Series | None = None

    def top(self) -> list[list[object]]:
        """The first rows, as lists."""
        return self.body.iloc[:TOP_ROWS].to_numpy(object).tolist()

    def first_full_row(self) -> list[str]:
        """The likeliest names of the columns, to show when no header can be made out."""
        rows = self.head or [list(map(clean, row)) for row in self.body.iloc[:10].to_numpy(object)]
        return max(rows, key=count_filled, default=[])


def pick_sheet(
    sheets: dict[str, Cells], wanted: str | None, fits: Callable[[Cells], bool]
) -> tuple[str, Cells]:
    """The sheet that the user named, or else the only one that `fits`, or else the first."""
    if wanted is not None and list(sheets) != [""]:
        if wanted not in sheets:
            raise InputError(f"There is no sheet {wanted!r}. It has {listed(list(sheets))}.")
        return wanted, sheets[wanted]
    if not sheets:
        raise InputError("The file holds no table.")
    names = list(sheets)
    if len(names) > 1:
        fitting = [name for name in names if fits(sheets[name])]
        names = fitting or names[:1]
    if len(names) > 1:
        raise InputError(f"The file holds several tables: {listed(names)}. Name one with `sheet`.")
    return names[0], sheets[names[0]]


def frame_cells(table: pd.DataFrame | pd.Series) -> Cells:
    """A pandas table as a grid. Its index becomes the first columns, unless it only counts rows."""
    if isinstance(table, pd.Series):
        table = table.to_frame(table.name or "value")
    index = table.index
    index_columns = []
    if not (isinstance(index, pd.RangeIndex) and index.name is None and index.start < 2):
        index_columns = [pd.Series(index.get_level_values(n)) for n in range(index.nlevels)]
    body = pd.concat([*index_columns, table.reset_index(drop=True)], axis=1, ignore_index=True)
    for column, dtype in body.dtypes.items():
        if isinstance(dtype, pd.PeriodDtype):
            body[column] = body[column].dt.end_time
    head = []
    index_names = [clean(column.name) for column in index_columns]
    for level in range(table.columns.nlevels):
        head.append([*index_names, *map(clean, table.columns.get_level_values(level))])
        index_names = [""] * len(index_columns)  # they stand in the first row only
    return Cells(body.set_axis(body.index + 1), head)
