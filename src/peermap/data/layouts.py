"""Which company and field each column holds. Every layout comes out as `Quotes`."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.data import vendors
from peermap.data.files import Cells
from peermap.data.headers import Sheet, dated_rows, split_header, turned
from peermap.data.notes import Note, flag, listed
from peermap.data.values import as_text, clean, counts_rows, holds_words, is_missing, key

_ALL_FIELDS = {*vendors.FIELDS, *vendors.OTHER_FIELDS}
_FIELD = "|".join(sorted(_ALL_FIELDS - {"p"}, key=lambda n: (-len(n), n))).replace("_", "[ ._]")
_COMPANY_AND_FIELD = [
    re.compile(r"(?i)(?P<company>.+?)\((?P<field>p|ri|mv|vo)\)(?:~.*)?"),  # Datastream
    re.compile(rf"(?i)(?P<company>.+?)(?: - |[ ._])(?P<field>{_FIELD})"),  # AAPL.Adjusted
    re.compile(rf"(?i)(?P<field>{_FIELD})[ ._](?P<company>.+)"),  # Close_AAPL
]
_NO_NAME = re.compile(r"(unnamed_\d+.*)?")  # pandas names a column that had no name


@dataclass(frozen=True)
class Quotes:
    """Cells of values with their dates. `ids` names each row if `long`, else each column.

    `field` is the values' name in the file, if they have one, and `titles` the text above them.
    """

    dates: pd.Series
    ids: pd.Series
    cells: pd.DataFrame
    long: bool
    field: str = ""
    titles: str = ""


def field_key(name: str) -> str:
    """A field's name without its decoration: ``TR.Close (USD)`` gives ``close``."""
    return re.sub(r"^tr_|_(percent|usd|eur|gbp|\d+)$|_in_percent$", "", key(name))


def read_layout(cells: Cells, name: str, field: str | None) -> tuple[list[Quotes], list[Note]]:
    """Find the values in a grid. `name` is the company's if the grid holds one without naming it."""
    notes = []
    if (upright := turned(cells)) is not None:
        cells = upright
        notes.append(
            Note("The dates ran across the page, so the table was turned round", warns=True)
        )
    sheet = split_header(cells)
    if long := _long_columns(sheet, field):
        row, id_column, value_column = long
        blocks = {sheet.date_columns[0]: [id_column, value_column]}
        ids, fields = {}, {value_column: row[value_column]}
        notes.append(Note(f"A long table, with ids from {row[id_column] or 'an unnamed column'}"))
        notes += [Note(vendors.UNUSED[k], warns=True) for k in map(key, row) if k in vendors.UNUSED]
        last_named = max(n for n, text in enumerate(row) if text)
    else:
        blocks = _blocks(sheet)
        columns = [column for block in blocks.values() for column in block]
        ids, fields = _name_columns(sheet, columns, name, field)
        blocks = {date: [c for c in block if c in ids] for date, block in blocks.items()}
        last_named = max(ids)
    titles = " ".join(text for row in sheet.header for text in row[:4])
    quotes = []
    for date, block in blocks.items():
        if not block:
            continue
        used = [date, *block]
        body, skipped = dated_rows(
            sheet.body[used], [[row[c] for c in used] for row in sheet.header]
        )
        notes += skipped
        names = body[block[0]] if long else pd.Series([ids[c] for c in block])
        values = body[block[1:] if long else block]
        quotes.append(
            Quotes(body[date], names, values, bool(long), fields.get(block[-1], ""), titles)
        )
        if cells.widths is not None and len(blocks) == 1:
            notes += _check_widths(sheet, cells.widths, body.index, last_named)
    return quotes, notes


def _check_widths(sheet: Sheet, widths: pd.Series, rows: pd.Index, last_named: int) -> list[Note]:
    """Refuse rows whose cells may have slipped into another column."""
    if widths.min() == widths.max():
        return []
    widths = widths.loc[rows]
    header_width = max(n for row in sheet.header for n, text in enumerate(row) if text) + 1
    short = widths.index[widths <= last_named]
    beyond = sheet.body.loc[widths.index[widths > header_width]].iloc[:, header_width:]
    long = beyond.index[(beyond.fillna("") != "").any(axis=1)]
    # Some programs leave out the empty cells at the end of a row, but then in many rows.
    if len(long) or len(short) == 1:
        row = [*long, *short][0]
        raise InputError(
            f"Row {row} has {widths[row]} cells, but the header has {header_width}. "
            "Look for a stray or lost separator, or a download that was cut off."
        )
    return flag("Rows that end early, read as lacking their last values", [str(n) for n in short])


def _best_field(names: list[str], wanted: str | None) -> str | None:
    if wanted is not None:
        chosen = next((name for name in names if key(name) == key(wanted)), None)
        if chosen is None:
            raise InputError(
                f"There is no field {wanted!r}. It has {listed([*dict.fromkeys(names)])}."
            )
        return chosen
    known = [name for name in names if field_key(name) in vendors.FIELDS]
    return min(known, key=lambda n: vendors.rank(vendors.FIELDS, field_key(n)), default=None)


def _no_field(names: list[str]) -> InputError:
    return InputError(
        f"Cannot tell which of these holds the prices or returns: "
        f"{listed([*dict.fromkeys(names)]) or 'there is no column of numbers'}. Name it with --field."
    )


def _names_fields(names: list[str]) -> bool:
    """Whether these are names of fields. A few may just be tickers, as LOW and OPEN are."""
    keys = [field_key(name) for name in names if name]
    known = sum(name in _ALL_FIELDS for name in keys)
    return known > 0 and (known > len(keys) / 2 or {"close", "volume"} <= set(keys))


def _long_columns(sheet: Sheet, field: str | None) -> tuple[list[str], int, int] | None:
    """The header row, id column and value column, if one column says whose each row is."""
    row = max(reversed(sheet.header), key=lambda texts: sum(map(bool, texts)))
    sample = sheet.body.iloc[:: len(sheet.body) // 100_000 + 1]
    dates = as_text(sample[sheet.date_columns[0]])
    dates = dates[dates != ""]
    others = [n for n in range(len(row)) if n not in sheet.date_columns]
    named = [n for n in others if key(row[n]) in vendors.ID_NAMES]
    named.sort(key=lambda n: vendors.rank(vendors.ID_NAMES, key(row[n])))
    # An id has no decimals, which the prices of a company called ID or TIC have.
    named = [
        n for n in named if not any(re.fullmatch(r"-?\d*[.,]\d+", clean(c)) for c in sample[n][:50])
    ]
    if dates.nunique() < 0.75 * len(dates):
        ids = named or [
            n for n in others[:20] if holds_words(sample[n]) and sample[n].nunique() > 1
        ]
    else:
        ids = named if any(field_key(text) in vendors.FIELDS for text in row) else []
    if not ids:
        return None
    others = [n for n in others if row[n] and n not in (ids[0], *named)]
    best = _best_field([row[n] for n in others], field)
    if best is None:
        others = [
            n for n in others if not holds_words(sample[n]) and not counts_rows(sheet.body[n])
        ]
        others = [n for n in others if field_key(row[n]) not in vendors.OTHER_FIELDS]
        if len(others) != 1:
            raise _no_field([row[n] for n in others])
        best = row[others[0]]
    return row, ids[0], row.index(best)


def _blocks(sheet: Sheet) -> dict[int, list[int]]:
    """The value columns that go with each date column. Bloomberg gives each company its own."""
    body = sheet.body
    label = {n: field_key(sheet.header[-1][n]) for n in body.columns}
    first = sheet.date_columns[0]
    dates = sorted(n for n in sheet.date_columns if label[n] == label[first])
    blocks: dict[int, list[int]] = {n: [] for n in dates}
    for n in body.columns.difference(sheet.date_columns):
        unnamed = all(_NO_NAME.fullmatch(key(row[n])) for row in sheet.header[-4:])
        if unnamed and (n < dates[0] or is_missing(as_text(body[n])).all()):
            continue
        if n < dates[0] and counts_rows(body[n]):
            continue
        if label[n] in vendors.CALENDAR_NAMES and body[n].nunique() <= max(1, len(body) // 4):
            continue
        blocks[max((date for date in dates if date < n), default=dates[0])].append(n)
    if not any(blocks.values()):
        raise InputError("There is no column of prices or returns beside the dates.")
    return blocks


def _filled(row: list[str]) -> list[str]:
    """A header row in which a merged cell's text stands in each of its columns."""
    return pd.Series([text or None for text in row], dtype=object).ffill().fillna("").tolist()


def _name_columns(
    sheet: Sheet, columns: list[int], file_name: str, field: str | None
) -> tuple[dict[int, str], dict[int, str]]:
    """The company and the field of each column that is to be read."""
    field_rows = [row for row in sheet.header if _names_fields([row[n] for n in columns])]
    fields = (
        {n: text for n, text in enumerate(_filled(field_rows[-1])) if n in set(columns)}
        if field_rows
        else {}
    )
    rows = [row for row in sheet.header if row not in field_rows]
    if len(sheet.date_columns) > 1 or len(set(fields.values())) > 1:
        rows = [_filled(row) for row in rows]
    if fields and len(set(fields.values())) == len(columns):
        ids = dict.fromkeys(columns, _only_company(sheet, columns, file_name))
    else:
        row = _company_row(rows or sheet.header, columns, min(sheet.date_columns))
        # Datastream marks a failed request in another header row, and leaves its code empty.
        ids = {n: row[n] or _error_mark(sheet, n) for n in columns}
    if not fields:
        ids, fields = _split_names(ids)
    if fields:
        best = _best_field(list(fields.values()), field)
        if best is None:
            raise _no_field(list(fields.values()))
        ids = {n: company for n, company in ids.items() if fields.get(n, best) == best}
        fields = dict.fromkeys(ids, best)
    _check_names(ids, sheet.body)
    return ids, fields


def _error_mark(sheet: Sheet, column: int) -> str:
    return next((row[column] for row in sheet.header if row[column].startswith("#")), "")


def _only_company(sheet: Sheet, columns: list[int], file_name: str) -> str:
    for row in sheet.header[:-1]:
        if key(row[0]) in vendors.ID_NAMES and row[columns[0]]:
            return row[columns[0]]
    stooq = re.fullmatch(vendors.STOOQ_FILE_NAME, file_name)
    return stooq[1].upper() if stooq else file_name


def _company_row(rows: list[list[str]], columns: list[int], date_column: int) -> list[str]:
    """The header row that tells the columns apart, best under a label such as Code or Ticker."""
    counts = [len({row[n] for n in columns} - {""}) for row in rows]

    def rank(number: int) -> tuple[int, bool, int, int]:
        label = key(rows[number][date_column])
        by_label = vendors.rank(vendors.ID_NAMES, label)
        return by_label, label not in vendors.DATE_NAMES, -counts[number], -number

    return rows[
        min(
            (n for n, count in enumerate(counts) if count > max(counts) / 2 or not max(counts)),
            key=rank,
        )
    ]


def _split_names(names: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
    """Part names such as ``AAPL.Adjusted`` into company and field, if nearly all are such."""
    for pattern in _COMPANY_AND_FIELD:
        found = {n: match for n, name in names.items() if (match := pattern.fullmatch(name))}
        if len(found) > 0.6 * len(names):
            companies = {n: match["company"] for n, match in found.items()}
            return names | companies, {n: match["field"] for n, match in found.items()}
    return names, {}


def _check_names(ids: dict[int, str], body: pd.DataFrame) -> None:
    """Refuse a column of values that has no name, or another's. A vendor's failures may."""
    check_company_count(len(ids))
    seen = set()
    for column, company in ids.items():
        if company in seen or _NO_NAME.fullmatch(key(company) or company):
            if is_missing(as_text(body[column])).all():
                ids[column] = f"{company or 'unnamed'} (column {column + 1})"
                continue
            fault = (
                f"has the same name as an earlier one, {company}"
                if company in seen
                else "has no name"
            )
            raise InputError(f"Column {column + 1} {fault}. Rename or remove it.")
        seen.add(company)


def as_long(quotes: Quotes) -> Quotes:
    """The same quotes with one value in each row."""
    if quotes.long:
        return quotes
    rows, columns = quotes.cells.shape
    cells = pd.concat([column for _, column in quotes.cells.items()]).to_frame()
    dates = quotes.dates.iloc[np.tile(np.arange(rows), columns)]
    return replace(quotes, dates=dates, ids=quotes.ids.repeat(rows), cells=cells, long=True)
