"""Small tables with named columns, read as text: industries, features, corrections, holdings."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.readers import vendors
from peermap.data.readers.cells import Cells, frame_cells, pick_sheet
from peermap.data.readers.columns import Choices, Roles, find_column
from peermap.data.readers.files import list_files, read_sheets
from peermap.data.readers.ids import company_column
from peermap.data.readers.positions import without_totals
from peermap.data.readers.refusals import naming, showing
from peermap.data.readers.values import clean, count_filled, counts_rows, distinct, key


@dataclass
class TextTable:
    """A table of text, empty where a cell is, and the roles of its columns.

    Columns are named in lower case with underscores, and rows are numbered as in the file.
    `places` has each column's position in the file.
    """

    rows: pd.DataFrame
    roles: Roles
    places: dict[str, int]

    def give(self, role: str, *names: str | None) -> None:
        """Record the role of some columns."""
        self.roles.give(role, [self.places[name] for name in names if name in self.places])

    def find(self, wanted: str | None, keyword: str) -> str | None:
        """The column that a user named with `keyword`, if they named one."""
        if wanted is None:
            return None
        written = [self.roles.names[place] for place in self.places.values()]
        return list(self.places)[find_column(written, wanted, keyword)]

    def rename(self, name: str, new_name: str) -> None:
        """Rename a column, and move aside any other that has the new name."""
        if name == new_name:
            return
        aside = f"{new_name}_name"
        if aside in self.places:
            aside += "_2"
        names = {name: new_name, new_name: aside}
        self.rows = self.rows.rename(columns=names)
        self.places = {names.get(old, old): place for old, place in self.places.items()}

    def company_rows(self, companies: Collection[str] = ()) -> pd.DataFrame:
        """The rows but for totals. Each must name a company; `companies` are known to be such."""
        if self.rows.empty:
            raise InputError("There are no data rows.")
        rows = without_totals(self.rows, companies)
        if (unnamed := rows["company"] == "").any():
            raise InputError(
                f"Row {unnamed.idxmax()} has no company id. Give it one, or remove it."
            )
        return rows


@contextmanager
def text_table(
    source: TableSource,
    choices: Choices,
    sought: str,
    *,
    required: Sequence[str] = (),
    keep_floats: bool = False,
) -> Iterator[TextTable]:
    """Read a file, DataFrame, Series or dict. A refusal inside names it and shows its columns.

    The ids are in ``company``. Of several sheets, the one with a column that fits the pattern
    `sought` is taken. With `keep_floats`, typed figures skip the trip through text.
    """
    named = [name for name in (choices.id_column, choices.date_column, choices.field) if name]
    known_names = [*required, *map(key, named)]
    roles = Roles()
    with naming(source), showing(roles):
        cells = _cells(source, choices.sheet, sought, known_names)
        table = _below_header(cells, known_names, keep_floats, roles)
        ids = table.find(choices.id_column, "id_column") or company_column(table.rows, required)
        if ids is None or table.rows[ids].dtype.kind == "f":
            raise InputError("No column holds company ids. Name one with `id_column`.")
        table.rename(ids, "company")
        table.give("ids", "company")
        yield table


def _cells(source: TableSource, sheet: str | None, sought: str, known: Sequence[str]) -> Cells:
    if isinstance(source, Mapping):
        source = pd.Series(source)
    if isinstance(source, pd.Series):
        source = source.rename_axis(source.index.name or "company").to_frame(source.name or "code")
    if isinstance(source, pd.DataFrame):
        return frame_cells(source)

    def headers(cells: Cells) -> list[Sequence[object]]:
        rows: list[Sequence[object]] = [*cells.head, *cells.top()]
        return [row for row in rows if count_filled(row) > 1 and _has_known_name(row, known)]

    def has_sought(cells: Cells) -> bool:
        return any(re.search(sought, key(name)) for row in headers(cells) for name in row)

    files = list(list_files(source).values())
    if len(files) != 1:
        raise InputError(f"Expected one file of data, but found {len(files)}.")
    sheets = read_sheets(files[0])
    if len(sheets) > 1 and any(map(has_sought, sheets.values())):
        return pick_sheet(sheets, sheet, has_sought)[1]
    return pick_sheet(sheets, sheet, lambda cells: bool(headers(cells)))[1]


def _has_known_name(row: Sequence[object], known: Sequence[str]) -> bool:
    return not {*known, *vendors.ID_NAMES, *vendors.DATE_NAMES}.isdisjoint(map(key, row))


def _width(row: list[str]) -> int:
    # pandas and R give the first column no name, which makes a header no narrower.
    if len(row) > 1 and all(row[1:]):
        return len(row)
    return count_filled(row)


def _header_row(top: list[list[str]], known: Sequence[str]) -> int:
    """Titles are narrower than the table, or at least name none of its usual columns."""
    filled = [_width(row) for row in top]
    if not any(filled):
        raise InputError("The table is empty.")
    wide = [n for n, count in enumerate(filled) if count and count >= max(filled) / 2]
    return max(wide[:10], key=lambda n: (filled[n] > 1, _has_known_name(top[n], known)))


def _below_header(cells: Cells, known: Sequence[str], keep_floats: bool, roles: Roles) -> TextTable:
    if cells.head:
        header = [" ".join(parts) for parts in zip(*cells.head, strict=True)]
        body = cells.body
    else:
        top = [[clean(cell) for cell in row] for row in cells.top()]
        number = _header_row(top, known)
        header = top[number]
        body = cells.body.iloc[number + 1 :]
    roles.names = header
    figures = _typed_figures(body) if keep_floats else {}
    text = pd.DataFrame({n: figures[n] if n in figures else _cleaned(body[n]) for n in body})
    is_filled = (text != "").any(axis=1)
    repeats_header = (text == header).all(axis=1)
    text = text[is_filled & ~repeats_header]
    if not cells.head and len(header) > 1:
        text = _without_trimmings(text)
    last_named = max((n for n, name in enumerate(header) if name), default=len(header))
    if (beyond := (text.iloc[:, last_named + 1 :] != "").any(axis=1)).any():
        raise InputError(
            f"Row {beyond.idxmax()} has more cells than the header. Put quotes around any text "
            "that holds the separator."
        )
    text.columns = [key(name) or f"unnamed_{n}" for n, name in enumerate(header)]
    if text.columns.has_duplicates:
        raise InputError(f"Two columns are named {text.columns[text.columns.duplicated()][0]}.")
    unnamed = [name for name in text if name.startswith("unnamed_")]
    idle = [name for name in unnamed if counts_rows(text[name]) or not any(text[name])]
    places = {name: place for place, name in enumerate(text) if name not in idle}
    return TextTable(text.drop(columns=idle), roles, places)


def _typed_figures(body: pd.DataFrame) -> dict[int, pd.Series]:
    """Ids and dates are whole, so a typed column with fractions can only hold figures."""
    floats = body.select_dtypes(float).astype(float)
    holds_figures = (floats % 1 > 0).any() & ~np.isinf(floats).any()
    return dict(floats.loc[:, holds_figures].items())


def _without_trimmings(text: pd.DataFrame) -> pd.DataFrame:
    """Drop remarks and a first row of units."""
    alone = (text.iloc[:, 1:] == "").all(axis=1)
    text = text[~(alone & text.iloc[:, 0].str.contains(r"^#|: |^\S+ .* [a-z]|^[-=_*`~ ]+$"))]
    if len(text) < 2:
        return text
    only_first_lacks_id = text.iat[0, 0] == "" and text.iat[1, 0] != ""
    if only_first_lacks_id and _has_digits(text.iloc[1]) and not _has_digits(text.iloc[0]):
        text = text.iloc[1:]
    return text


def _has_digits(row: pd.Series) -> bool:
    return bool(row.str.contains(r"\d").any())


def _cleaned(cells: pd.Series) -> pd.Series:
    positions, found = distinct(cells)
    midnight = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00$")
    return pd.Series(
        pd.array([midnight.sub("", text) for text in found], dtype="str")[positions], cells.index
    )


def without_repeats(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Drop exact repeats, and refuse two different rows with the same `keys`."""
    table = table.drop_duplicates()
    if (again := table.duplicated(keys)).any():
        raise InputError(
            f"Row {again.idxmax()} gives {table['company'][again].iloc[0]} again, with other "
            "values. Keep one row, or name the right column with `id_column` or `date_column`."
        )
    return table
