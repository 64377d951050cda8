"""Which rows under a header are data, and which are remarks, totals or a further table."""

import re

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data.notes import Note, flag
from peermap.data.readers import vendors
from peermap.data.readers.dates import is_date
from peermap.data.readers.headers import Sheet
from peermap.data.readers.numbers import NUMBER
from peermap.data.readers.values import clean, distinct


def dated_rows(sheet: Sheet, columns: list[int]) -> tuple[pd.DataFrame, list[Note]]:
    """The data in `columns`, of which the first holds the dates.

    A row of values without a date is refused: dropping it would hide a day.
    """
    body = sheet.body[columns]
    date_column, *value_columns = columns
    if body[date_column].dtype.kind == "M" and body[date_column].notna().all():
        return body, []
    # As categories, the dates of a long table are told apart only once.
    body[date_column] = pd.Categorical.from_codes(*pd.factorize(body[date_column]))
    positions, labels = distinct(body[date_column])
    dated = np.array([is_date(label, numbers=True) for label in labels])[positions]
    if dated.all():
        return body, []

    def dates_start_anew(at: np.integer) -> bool:
        """Whether the next date came before, or has another form (years after months)."""
        following = positions[at + dated[at:].argmax()]
        return following in positions[:at] or len(labels[following]) != len(labels[positions[0]])

    headers = [[row[n] for n in value_columns] for row in sheet.header]
    last_dated = np.flatnonzero(dated).max(initial=-1)
    skipped = []
    under_title = False
    for at, row in zip(np.flatnonzero(~dated), body[~dated].to_numpy(object), strict=True):
        label, *cells = map(clean, row)
        if all(cell.lower() in vendors.MISSING for cell in (label, *cells)):
            continue
        has_numbers = any(map(NUMBER.fullmatch, cells))
        # Aligned text has no header cell above the dates, so a repeated header starts there.
        is_shifted_header = [label, *cells[:-1]] in headers and not any(cells[-1:])
        same_header = (any(cells) and cells in headers) or is_shifted_header
        is_header = same_header or (not has_numbers and cells.count("") < len(cells) / 5)
        heads_more_dates = is_header and under_title and not dated[at - 1] and at < last_dated
        if heads_more_dates and (not same_header or dates_start_anew(at)):
            text = f"Read only the first table, which ends above row {body.index[at]}"
            return body.iloc[:at][dated[:at]], [Note(text, warns=True)]
        # Numbers beside no label, or beside one with a digit, are a day whose date is damaged.
        is_damaged_day = has_numbers and (not label or re.search(r"\d", label))
        is_footer = at > last_dated and not is_damaged_day
        may_skip = same_header or is_footer or label.startswith("#")
        if (has_numbers or is_header) and not may_skip:
            raise InputError(
                f"Cannot read {label[:60]!r} as a date (row {body.index[at]}). "
                "Write it as YYYY-MM-DD, or remove the row."
            )
        under_title = not is_header
        skipped.append(f"{body.index[at]} ({(label or max(cells))[:30]})")
    return body[dated], flag("Skipped rows that hold no dated values", skipped)
