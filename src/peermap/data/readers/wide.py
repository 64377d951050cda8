"""Which company each column of a wide table belongs to."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.data.readers import vendors
from peermap.data.readers.fields import best_field, names_fields, split_names
from peermap.data.readers.headers import Sheet
from peermap.data.readers.limits import TOP_ROWS
from peermap.data.readers.numbers import read_numbers
from peermap.data.readers.values import as_text, counts_rows, is_missing, key

_NO_NAME = re.compile(r"(Unnamed: \d+.*)?")  # pandas names a column that had no name
_MOST_BAR_COLUMNS = 15


def value_columns(sheet: Sheet) -> tuple[dict[int, list[int]], list[str]]:
    """The value columns that go with each date column, and the names of columns of remarks.

    Bloomberg and Eikon sheets give each company a date column of its own.
    """
    body = sheet.body
    names = sheet.header[-1]
    labels = [re.sub(r"_\d+$", "", key(name)) for name in names]  # pandas numbers repeated names
    dates = sorted(n for n in sheet.date_columns if labels[n] == labels[sheet.date_columns[0]])
    blocks: dict[int, list[int]] = {n: [] for n in dates}
    remarks = []
    kinds = [dtype.kind for dtype in body.dtypes]
    for n in body.columns.difference(sheet.date_columns):
        unnamed = all(_NO_NAME.fullmatch(row[n]) for row in sheet.header[-4:])
        if n > dates[0] and not names[n] and body[n].isna().all():  # only a title is this wide
            continue
        if n < dates[0] and (unnamed or counts_rows(body[n])):
            continue
        if (unnamed and _is_empty(sheet, n)) or _is_part_of_date(sheet, n, labels[n]):
            continue
        if kinds[n] not in "fiu" and _holds_remarks(sheet, n):
            remarks.append(names[n] or f"column {n + 1}")
        else:
            dates_to_the_left = max((date for date in dates if date < n), default=dates[0])
            blocks[dates_to_the_left].append(n)
    if not any(blocks.values()):
        raise InputError("There is no column of prices or returns beside the dates.")
    return blocks, remarks


def _is_empty(sheet: Sheet, column: int) -> bool:
    return bool(is_missing(as_text(sheet.body[column])).all())


def _is_part_of_date(sheet: Sheet, column: int, label: str) -> bool:
    """Whether a column such as Month is that, and not a company (DAY is a ticker)."""
    if label not in vendors.CALENDAR_NAMES:
        return False
    return bool(as_text(sheet.body[column]).str.fullmatch(r"[^.,]*(\.0)?").all())


def _holds_remarks(sheet: Sheet, column: int) -> bool:
    """Whether a column has text but never a digit, and is no download that is still loading."""
    cells = sheet.body[column]
    if re.search(r"\d", str(cells.iloc[len(cells) // 2])):  # spares most columns the full test
        return False
    text = as_text(cells)
    text = text[~is_missing(text)]
    loading = "|".join(vendors.STILL_LOADING)
    return len(text) > 0 and not text.str.contains(rf"(?i)\d|{loading}").any()


def plain_names(sheet: Sheet, columns: list[int]) -> dict[int, str]:
    """The name of each column, in a table that has no fields."""
    row = _company_row(sheet.header, columns, min(sheet.date_columns))
    return _unique({n: row[n] for n in columns}, sheet)


def name_columns(
    sheet: Sheet, columns: list[int], file_name: str, wanted: str | None
) -> tuple[dict[int, str], str]:
    """The company of each column that is to be read, and the name of their field, if any."""

    def has_fields(row: list[str]) -> bool:
        names = [row[n] for n in columns]
        return names_fields(names) or (wanted is not None and key(wanted) in map(key, names))

    field_rows = list(filter(has_fields, sheet.header))
    rows = [row for row in sheet.header if row not in field_rows] or sheet.header
    fields = {}
    if field_rows:
        field_row = _unmerged(field_rows[-1])
        fields = {n: field_row[n] for n in columns}
    n_fields = len(set(fields.values()))
    if n_fields == len(columns):
        ids = dict.fromkeys(columns, _only_company(sheet, columns[0], file_name))
    else:
        if len(sheet.date_columns) > 1 or n_fields > 1:
            rows = [_unmerged(row) for row in rows]
        row = _company_row(rows, columns, min(sheet.date_columns))
        ids = {n: row[n] or _error_mark(sheet, n) for n in columns}
    if not fields:
        ids, fields = split_names(ids)
    if not fields and wanted is None and _are_bars(sheet, ids):
        raise InputError(
            "The columns look like one company's open, high, low and close. Name the close with "
            "`field` or, if they are companies, name them by ticker."
        )
    field = ""
    if fields or wanted:
        field = best_field(list(fields.values()), wanted)
    ids = {n: company for n, company in ids.items() if fields.get(n, field) == field}
    check_company_count(len(ids))
    return _unique(ids, sheet), field


def _are_bars(sheet: Sheet, names: dict[int, str]) -> bool:
    """Whether, under names in any language, a high and a low closely enclose two other columns."""
    if not 4 <= len(names) <= _MOST_BAR_COLUMNS or len(sheet.body) < 20:
        return False
    if any(name.isascii() and name == name.upper() for name in names.values()):  # a ticker
        return False
    try:
        values, _, _ = read_numbers(sheet.body[list(names)].iloc[:TOP_ROWS])
    except InputError:
        return False
    for high, low in permutations(values.T, 2):
        is_between = (values <= high[:, None]) & (values >= low[:, None])
        if is_between.all(axis=0).sum() >= 4 and low.min() > 0 and _keep_together(high, low):
            return True
    return False


def _keep_together(high: np.ndarray, low: np.ndarray) -> bool:
    """A day's range is narrow and soon forgotten, while two companies' prices drift apart."""
    spread = np.log(high / low)
    if np.median(spread) > 0.15 or high.std() == 0 or low.std() == 0:
        return False
    move_alike = np.corrcoef(np.diff(high), np.diff(low))[0, 1] > 0.5
    return bool(move_alike and spread.std() < 1.2 * np.diff(spread).std() + 1e-3)


def _unmerged(row: list[str]) -> list[str]:
    """A header row in which a merged cell's text stands in each of its columns."""
    return pd.Series([text or None for text in row], dtype="str").ffill().fillna("").tolist()


def _error_mark(sheet: Sheet, column: int) -> str:
    """Datastream marks a failed request in one header row, and leaves its code empty."""
    return next((row[column] for row in sheet.header if row[column].startswith("#")), "")


def _only_company(sheet: Sheet, column: int, file_name: str) -> str:
    for row in sheet.header[:-1]:
        if key(row[0]) in vendors.ID_NAMES and row[column]:
            return row[column]
    return file_name


def _company_row(rows: list[list[str]], columns: list[int], date_column: int) -> list[str]:
    """The header row that tells the columns apart, best under a label such as Code or Ticker."""
    counts = [len({row[n] for n in columns} - {""}) for row in rows]

    def rank(number: int) -> tuple[bool, int, bool, int, int]:
        label = key(rows[number][date_column])
        sparse = counts[number] <= max(counts) / 2
        id_rank = vendors.rank(vendors.ID_NAMES, label)
        lacks_date_name = label not in vendors.DATE_NAMES
        # Earlier entries weigh more, and the least wins: last come most names, then the lowest row.
        return sparse, id_rank, lacks_date_name, -counts[number], -number

    return rows[min(range(len(rows)), key=rank)]


def _unique(ids: dict[int, str], sheet: Sheet) -> dict[int, str]:
    """Refuse a column that has no name, or another's, unless it is empty."""
    columns: dict[str, int] = {}
    for column, company in ids.items():
        if company in columns or _NO_NAME.fullmatch(company):
            if not _is_empty(sheet, column):
                raise _badly_named(sheet, column, company, repeats=company in columns)
            company = f"{company or 'unnamed'} (column {column + 1})"
        columns[company] = column
    return {column: company for company, column in columns.items()}


def _badly_named(sheet: Sheet, column: int, name: str, *, repeats: bool) -> InputError:
    if repeats:
        return InputError(f"Column {column + 1} repeats the name {name}. Rename or remove it.")
    row = (~is_missing(as_text(sheet.body[column]))).idxmax()
    return InputError(
        f"Column {column + 1} has no name, but a value in row {row}. Name the column, or look for "
        "a stray separator in that row."
    )
