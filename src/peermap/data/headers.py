"""Where a grid's dates are, and so which rows are titles, header, data and footnotes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data import vendors
from peermap.data.dates import is_date
from peermap.data.files import Cells
from peermap.data.limits import NoRowsError
from peermap.data.notes import Note, flag
from peermap.data.values import clean, distinct, key

_NUMBER = re.compile(r"[-+$€£(]*[\d.,][\d.,' ]*%?\)?")


@dataclass(frozen=True)
class Sheet:
    """A grid parted at its first dated row. `date_columns` has the best one first."""

    header: list[list[str]]
    body: pd.DataFrame
    date_columns: list[int]


def _date_scores(cells: Cells) -> dict[int, float]:
    """How strongly the first rows of each column speak for dates; left out if not at all."""
    scores = {}
    for column, values in enumerate(zip(*cells.head, *cells.top(), strict=True)):
        names = {key(v) for v in values if isinstance(v, str) and v and not v[-1].isdigit()}
        named = not names.isdisjoint(vendors.DATE_NAMES)
        values = values[len(cells.head) :]
        score = 2.0 * sum(map(is_date, values))
        # A bare number is a date only under a date's name, or in a first column that is no id.
        if named or (column == 0 and names.isdisjoint(vendors.NUMBERED_IDS)):
            numbers = [v for v in values if _NUMBER.fullmatch(clean(v))]
            dated = sum(is_date(number, numbers=True) for number in numbers)
            if dated > 0.9 * len(numbers):  # a few prices or row numbers may pass for years
                score += dated * (1.5 if named else 0.9)
        if score:
            scores[column] = score
    return scores


def turned(cells: Cells) -> Cells | None:
    """The grid turned round, if its dates run across the page."""
    rows = [*cells.head, *cells.body.iloc[:12].to_numpy(object).tolist()]
    for number, row in enumerate(rows):
        texts = [text for cell in row[:200] if (text := clean(cell))]
        dates = sum(is_date(text, numbers=len(text) == 8) for text in texts)
        if dates >= 3 and dates > 0.6 * len(texts):
            if any(
                is_date(c, len(clean(c)) == 8) for later in rows[number + 1 :] for c in later[:2]
            ):
                return None
            grid = pd.DataFrame([*cells.head, *cells.body.to_numpy(object)][number:]).T
            return Cells(grid.set_axis(grid.index + 1))
        if any(map(is_date, row[:2])) and len(texts) > 2:
            break
    return None


def has_dates(cells: Cells) -> bool:
    """Whether a sheet looks like a table of dates and values."""
    return max(_date_scores(cells).values(), default=0) > 6 or turned(cells) is not None


def split_header(cells: Cells) -> Sheet:
    """Part a grid into the rows above the data, and the rest."""
    top, scores = cells.top(), _date_scores(cells)
    if not scores:
        if sum(any(map(clean, row)) for row in top) + len(cells.head) < 2:
            raise NoRowsError("There are no data rows.")
        raise InputError(
            "No column holds dates. Add one named date, written as YYYY-MM-DD. (In R, write.csv "
            "loses the dates of an xts object: use write.zoo or saveRDS.)"
        )
    ranks = {
        column: min(vendors.rank(vendors.DATE_NAMES, key(row[column])) for row in cells.head + top)
        for column in scores
    }
    # A lone date in a title makes no date column.
    columns = [c for c, score in scores.items() if score > max(scores.values()) / 2 or not ranks[c]]
    columns.sort(key=ranks.__getitem__)
    start = (
        0 if len(cells.head) and _is_data(top[0], columns[0]) else _first_data_row(top, columns[0])
    )
    header = [*cells.head, *([clean(cell) for cell in row] for row in top[:start])]
    if not any(map(any, header)):
        raise InputError("There is no header. Add a first row that names the columns.")
    return Sheet([row for row in header if any(row)], cells.body.iloc[start:], columns)


def _is_data(row: list[Any], column: int) -> bool:
    return is_date(row[column], numbers=True)


def _has_numbers(row: list[Any], column: int) -> bool:
    others = [text for n, cell in enumerate(row) if n != column and (text := clean(cell))]
    return any(_NUMBER.fullmatch(text) for text in others)


def _first_data_row(top: list[list[Any]], column: int) -> int:
    dated = [n for n, row in enumerate(top) if _is_data(row, column)]
    named = [n for n, row in enumerate(top) if key(row[column]) in vendors.DATE_NAMES]
    # A title may be a date, but no numbers stand beside it.
    first = next((n for n in dated if _has_numbers(top[n], column)), dated[0])
    header = max((n for n in named if n < first), default=-1)
    # Under the header, a mistyped first date is data to refuse, not a title to skip.
    for n in range(header + 1, first):
        if (
            header >= 0
            and re.search(r"\d", clean(top[n][column]))
            and not clean(top[n][column]).startswith("#")
        ):
            return n
    while first and _is_data(top[first - 1], column):
        first -= 1
    return first


def dated_rows(body: pd.DataFrame, header: list[list[str]]) -> tuple[pd.DataFrame, list[Note]]:
    """Drop blank rows, repeated headers, remarks, totals and any further table.

    The dates are in the first column of `body`, and `header` is cut to the same columns. A row
    of values without a date is refused: it cannot be placed, and dropping it would hide a day.
    """
    if body.dtypes.iloc[0].kind == "M" and body.iloc[:, 0].notna().all():
        return body, []
    body = body.copy(deep=False)
    body.isetitem(0, pd.Categorical.from_codes(*pd.factorize(body.iloc[:, 0])))
    positions, found = distinct(body.iloc[:, 0])
    dated = np.array([is_date(text, numbers=True) for text in found])[positions]
    filled = np.array([bool(text) for text in found])[positions]
    undated = body[~dated]
    others = undated.iloc[:, 1:].fillna("").astype(str).map(clean) if len(undated) else undated
    last = np.flatnonzero(dated).max(initial=-1)
    skipped, titled = [], False
    for at, cells in zip(np.flatnonzero(~dated), others.to_numpy(object).tolist(), strict=True):
        label = found[positions[at]]
        if not filled[at] and all(cell.lower() in vendors.MISSING for cell in cells):
            continue
        has_numbers = any(_NUMBER.fullmatch(cell) for cell in cells)
        repeats = any(cells == row[1:] for row in header) and any(cells)
        is_header = repeats or (
            not has_numbers and sum(map(bool, cells)) >= max(2, 0.8 * len(cells))
        )
        titled = titled and not dated[at - 1]
        if is_header and titled and at < last:
            following = positions[at + dated[at:].argmax()]
            if (
                not repeats
                or following in positions[:at]
                or len(found[following]) != len(found[positions[0]])
            ):
                note = Note(
                    f"Read only the first table, which ends above row {body.index[at]}", warns=True
                )
                return body.iloc[:at][dated[:at]], [note]
        is_total = at > last and not re.search(r"\d", label) and (label or not has_numbers)
        if not repeats and (has_numbers or is_header) and not is_total and label[:1] != "#":
            raise InputError(
                f"Cannot read {label[:60]!r} as a date (row {body.index[at]}). "
                "Write it as YYYY-MM-DD, or remove the row."
            )
        titled = not is_header
        skipped.append(f"{body.index[at]} ({(label or next(filter(None, cells)))[:30]})")
    return body if dated.all() else body[dated], flag(
        "Skipped rows that hold no dated values", skipped
    )
