"""Where a grid's dates are, and so where its header ends and its data begins."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.cells import Cells
from peermap.data.readers.dates import is_date
from peermap.data.readers.limits import TOP_ROWS
from peermap.data.readers.numbers import DECIMAL, NUMBER
from peermap.data.readers.refusals import NoRowsError
from peermap.data.readers.values import clean, count_filled, key


@dataclass(frozen=True)
class Sheet:
    """A grid parted at its first dated row. `date_columns` has the best one first."""

    header: list[list[str]]
    body: pd.DataFrame
    date_columns: list[int]

    @property
    def names(self) -> list[str]:
        """The columns' names are in the fullest header row; of several such, in the lowest."""
        return max(reversed(self.header), key=count_filled)

    @property
    def titles(self) -> str:
        """The text at the left of the header rows, where titles stand."""
        return " ".join(text for row in self.header for text in row[:4])


class _DateEvidence(NamedTuple):
    """How much a column's top cells look like dates, and how good a name for dates it has."""

    score: float
    name_rank: int  # 0 is the best


def turned(cells: Cells) -> Cells | None:
    """The grid turned round, if its dates run across the page."""

    def surely_date(cell: object) -> bool:
        text = clean(cell)
        is_compact = len(text) in (6, 8) and text.isdecimal()  # YYYYMM or YYYYMMDD
        return is_date(cell, numbers=is_compact)

    rows = [*cells.head, *cells.body.iloc[:12, :200].to_numpy(object).tolist()]
    if sum(any(map(surely_date, row[:2])) for row in rows) > 3:
        return None
    for number, row in enumerate(rows):
        texts = [text for cell in row[:200] if (text := clean(cell))]
        if sum(map(surely_date, texts)) > max(2, 0.6 * len(texts)) and not surely_date(row[0]):
            grid = pd.DataFrame([*cells.head, *cells.body.to_numpy(object)][number:]).T
            return Cells(grid.set_axis(grid.index + 1))
        if any(map(surely_date, row[:2])) and len(texts) > 2:
            break
    return None


def has_dates(cells: Cells) -> bool:
    """Whether a sheet looks like a table of dates and values."""
    scores = [evidence.score for evidence in _date_evidence(cells).values()]
    return max(scores, default=0) > 6 or turned(cells) is not None


def split_header(cells: Cells, date_column: str | None) -> Sheet:
    """Part a grid into the rows above the data, and the rest."""
    top = cells.top()
    evidence = _date_evidence(cells, date_column)
    if date_column is not None and all(found.name_rank for found in evidence.values()):
        raise InputError(f"There is no column {date_column!r} with dates, for `date_column`.")
    if not evidence:
        if sum(any(map(clean, row)) for row in top) + len(cells.head) < 2:
            raise NoRowsError("There are no data rows.")
        raise InputError(
            "No column holds dates. Add one named date, written as YYYY-MM-DD. (In R, write.csv "
            "loses the dates of an xts object: use write.zoo or saveRDS.)"
        )
    # A lone date in a title makes no date column.
    best = max(found.score for found in evidence.values())
    columns = [n for n, found in evidence.items() if found.score > best / 2 or found.name_rank == 0]
    columns.sort(key=lambda n: evidence[n].name_rank)
    start = _first_data_row(top, columns[0])
    header = [*cells.head, *([clean(cell) for cell in row] for row in top[:start])]
    if not any(map(any, header)):
        raise InputError("There is no header. Add a first row that names the columns.")
    return Sheet([row for row in header if any(row)], cells.body.iloc[start:], columns)


def _date_evidence(cells: Cells, wanted: str | None = None) -> dict[int, _DateEvidence]:
    """The evidence of each column that has dates near the top."""
    date_names = vendors.DATE_NAMES if wanted is None else [key(wanted), *vendors.DATE_NAMES]
    evidence = {}
    top = cells.body.iloc[:TOP_ROWS].to_numpy(object)
    for column, dtype in enumerate(cells.body.dtypes):
        values = [] if dtype.kind in "fiu" else top[:, column]
        texts = [*(row[column] for row in cells.head), *values]
        names = {key(t) for t in texts if isinstance(t, str) and not t[:1].isdigit()}
        named = not names.isdisjoint(date_names)
        score = 2.0 * sum(map(is_date, values))
        # A bare number is a date only under a date's name, or in a first column that is no id.
        if named or (column == 0 and names.isdisjoint(vendors.NUMBERED_IDS)):
            numbers = [value for value in top[:, column] if NUMBER.fullmatch(clean(value))]
            dated = sum(is_date(n, numbers=True) and not is_date(n) for n in numbers)
            if dated > 0.9 * len(numbers):  # a few prices or row numbers may pass for years
                score += dated * (1.5 if named else 0.9)
        if score:
            name_rank = min(vendors.rank(date_names, name) for name in {"", *names})
            evidence[column] = _DateEvidence(score, name_rank)
    return evidence


def _holds_decimals(row: list[object]) -> bool:
    """Whether a row is one of values, whatever stands in place of its date."""
    return sum(bool(DECIMAL.fullmatch(clean(cell))) for cell in row) >= len(row) / 2


def _first_data_row(top: list[list[object]], column: int) -> int:
    labels = [clean(row[column]) for row in top]
    dated = [is_date(label, numbers=True) for label in labels]

    def has_numbers(row: list[object]) -> bool:
        return any(NUMBER.fullmatch(clean(cell)) for n, cell in enumerate(row) if n != column)

    # A title may be a date, but no numbers stand beside it.
    with_numbers = (n for n, row in enumerate(top) if dated[n] and has_numbers(row))
    first = next(with_numbers, dated.index(True))
    # A date's name ends the titles, so a mistyped first date is data to refuse, not to skip.
    named = [n for n in range(first) if key(labels[n]) in vendors.DATE_NAMES]
    mistyped = [n for n in range(max(named, default=first), first) if labels[n][:1].isdigit()]
    first = min(mistyped, default=first)
    while first > 0 and (dated[first - 1] or _holds_decimals(top[first - 1])):
        first -= 1
    return first
