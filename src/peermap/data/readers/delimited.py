"""The bytes of a text file to a grid of text. charset-normalizer decodes, and Arrow splits."""

import csv
import re
from collections import Counter
from itertools import zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.cells import Cells
from peermap.data.readers.dates import is_date
from peermap.data.readers.limits import MAX_CELLS, TOP_ROWS, check_size
from peermap.data.readers.refusals import NoRowsError
from peermap.data.readers.values import key

# With more code pages to choose from, a few accents are too little to go on.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# No western word has four accents in a row, though a line of one sign may be ruled.
_GARBLED = re.compile(r"([\xa1-\xff])(?!\1)[\xa1-\xff]{3}")
# Commas and spaces also occur inside cells, so they have to win clearly.
_SEPARATOR_WEIGHTS = {"\t": 1.0, ";": 1.0, "|": 1.0, ",": 0.7, " ": 0.3}


def split_text(data: bytes) -> Cells:
    """The cells of a text file, with the number of fields in each row."""
    # Judging next to nothing by its looks: valid UTF-8 may score worse than its garbled form.
    decoded = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS
    ).best()
    if decoded is None:
        raise InputError(
            "The file is not UTF-8 text or a format that peermap reads. Save it as UTF-8 CSV."
        )
    text = str(decoded).lstrip("\ufeff").rstrip("\x1a")
    head = text[:2_000_000]
    if decoded.encoding == "cp1252" and _GARBLED.search(head):
        raise InputError("The text is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 CSV.")
    if not head.strip():
        raise NoRowsError("The file is empty.")
    if re.match(r"(?i)\s*<(!doctype|html|\?xml|head|body|table)", head):
        raise InputError(
            "This is a web page (HTML), not a table. The download probably failed; if the page "
            "does show the data, open it in a spreadsheet and save it as CSV."
        )
    separator, width = _separator_and_width(head.splitlines()[:TOP_ROWS])
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?= |\r?$)", "", text)
    elif f'{separator} "' in head:
        text = re.sub(f'("[^"]*")|(?<=[{separator}]) +(?=")', r"\1", text)  # outside quotes
    return _grid(text, separator, width)


def _separator_and_width(lines: list[str]) -> tuple[str, int]:
    """The mark that gives the most rows of one width. Title rows mislead ``csv.Sniffer``."""
    best = (",", 1)
    best_score = 0.0
    for mark, weight in _SEPARATOR_WEIGHTS.items():
        rows = (_split_line(line.strip(" "), mark) for line in lines)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        n_rows, width = max(((n, width) for width, n in widths.items()), default=(0, 1))
        if n_rows * weight > best_score:
            best = (mark, width)
            best_score = n_rows * weight
    return best


def _split_line(line: str, mark: str) -> list[str]:
    """A line's cells, or none if one of them is too long, as a wrong mark leaves a wide row."""
    try:
        return next(csv.reader([line], delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return []


def _pad_header(uneven: dict[int, list[str]], body: pd.DataFrame) -> None:
    """R's write.table and aligned text give the first column no header, not even an empty one."""
    top = body.iloc[:TOP_ROWS]
    data_rows = top.index[top[0].str.match(r"\d") & (top.iloc[:, -1] != "")]
    if data_rows.empty:
        return
    header = uneven.get(data_rows[0] - 1)
    if not header or len(header) != body.shape[1] - 1:
        return
    first_name = header[0]
    first_cell = top.at[data_rows[0], 0]
    names_dates = key(first_name) in vendors.DATE_NAMES and is_date(first_cell, numbers=True)
    if not names_dates and not is_date(first_name, numbers=len(first_name) == 8):
        header.insert(0, "")


def _grid(text: str, separator: str, width: int) -> Cells:
    """Arrow splits the rows that have `width` cells, and ``csv`` the few others."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            ignore_empty_lines=False,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    body = table.to_pandas().set_axis(range(width), axis=1)
    numbers = pd.RangeIndex(1, len(body) + len(uneven) + 1)
    widths = pd.Series(np.full(len(numbers), width, dtype=np.int32), index=numbers)
    if uneven:
        rows = {n: next(csv.reader([line], delimiter=separator)) for n, line in uneven.items()}
        body.index = numbers[~numbers.isin(list(rows))]
        _pad_header(rows, body)
        widths.loc[list(rows)] = np.array([len(row) for row in rows.values()], dtype=np.int32)
        check_size(len(numbers) * int(widths.max()), MAX_CELLS, "cells")
        others = pd.DataFrame(dict(enumerate(zip_longest(*rows.values()))), list(rows), dtype="str")
        body = pd.concat([body, others]).sort_index().astype("str")
    check_size(body.size, MAX_CELLS, "cells")
    if any("\n" in str(cell) for cell in body.iloc[-1]) and text.count('"') % 2:
        raise InputError(f'A quotation mark (") in row {len(body)} is never closed.')
    return Cells(body.set_axis(numbers), widths=widths)
