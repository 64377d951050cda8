"""Cells to numbers. A cell that cannot be read is an error, never a silent gap."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.values import as_text, clean, is_missing

NUMBER = re.compile(r"[-+$€£(]*[\d.,][\d.,' ]*([eE][-+]?\d+)?%?\)?")  # loosely, in any locale
DECIMAL = re.compile(r"-?\d*[.,]\d+")
_MARKS = {"point": ".", "comma": ","}


def _number_pattern(mark: str) -> str:
    """A number with this decimal mark, whose thousands may be set off in any common way."""
    other_mark = "," if mark == "." else "."
    group = f"[{other_mark} '\u2019]"
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}}|[0-9]+)"
    return rf"[+-]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"


def _undecorated(text: pd.Series) -> pd.Series:
    """Remove currency and percent signs, and read (1.5) and 1.5- as -1.5."""
    text = text.str.normalize("NFKC").str.replace("[\u2212\u2013]", "-", regex=True)
    text = text.str.replace(r"\s*([$€£¥₹%]|USD|EUR|GBP|CHF)\s*|^'", "", regex=True)
    return text.str.replace(r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2", regex=True)


def _decimal_mark(text: pd.Series) -> str:
    """The mark that more cells need. 1.234 and 1,234 fit both, so they settle nothing."""
    sample = text.iloc[:: len(text) // 1000 + 1]  # which nearly always settles it
    for cells in (sample, text):
        bare = _undecorated(cells.dropna())
        fits_point = bare.str.fullmatch(_number_pattern("."))
        fits_comma = bare.str.fullmatch(_number_pattern(","))
        if (fits_point != fits_comma).any():
            return "." if fits_point.sum() >= fits_comma.sum() else ","
    numbers = bare[fits_point]
    marked = numbers[numbers.str.contains("[.,]")]
    # Three decimals in every cell is a common format; a mix such as 998 and 1.002 is unclear.
    if marked.empty or numbers[numbers != "0"].str.contains(".", regex=False).all():
        return "."
    raise InputError(
        f"In {marked.iloc[0]!r} the mark could set off decimals or thousands, and no other cell "
        "settles it. Save the numbers without thousands marks or, for prices, pass "
        "`decimal='point'` or `decimal='comma'`."
    )


def read_numbers(
    cells: pd.DataFrame, decimal: str | None = None, codes: Sequence[str] = ()
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read a block of cells under one decimal mark.

    Returns
    -------
    values, unreadable, percent : arrays in the shape of `cells`
        The numbers (5% is 0.05; NaN if missing or unreadable) and two masks.
    """
    if decimal is not None and decimal not in _MARKS:
        raise InputError(f"`decimal` is point or comma, not {decimal!r}.")
    typed = np.array([dtype.kind in "fiu" for dtype in cells.dtypes], dtype=bool)
    values = np.empty(cells.shape, order="F")
    unreadable = np.zeros(cells.shape, dtype=bool)
    percent = np.zeros(cells.shape, dtype=bool)
    values[:, typed] = cells.loc[:, typed].to_numpy(float, na_value=np.nan)
    if cells.size and not typed.all():
        shape = (-1, len(cells))
        columns = [column for _, column in cells.loc[:, ~typed].items()]
        parts = _read_column(pd.concat(columns, ignore_index=True), decimal, codes)
        for whole, part in zip((values, unreadable, percent), parts, strict=True):
            whole[:, ~typed] = part.reshape(shape).T
    return values, unreadable | np.isinf(values), percent


def _read_column(
    cells: pd.Series, decimal: str | None, codes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # A workbook's cells that hold numbers are free of any locale.
    typed = np.zeros(len(cells), dtype=bool)
    if cells.dtype == object:
        typed = cells.map(type).isin([float, int, np.float64]).to_numpy()
    text = as_text(cells.mask(typed) if typed.any() else cells)
    text = text.mask(is_missing(text, codes))
    mark = _MARKS[decimal] if decimal else _decimal_mark(text)
    numbers = None
    percent = np.zeros(len(cells), dtype=bool)
    if mark == ".":
        with suppress(pa.ArrowInvalid):  # plain numbers, the usual case, need no patterns
            numbers = _floats(text)
    if numbers is None:
        percent = text.str.contains("%", regex=False).to_numpy()
        bare = _undecorated(text)
        bare = bare.where(bare.str.fullmatch(_number_pattern(mark)))
        bare = bare.str.replace(f"[^0-9eE+{mark}-]", "", regex=True).str.replace(",", ".")
        numbers = _floats(bare) / np.where(percent, 100, 1)
    if typed.any():
        numbers = np.where(typed, cells.where(typed).to_numpy(float, na_value=np.nan), numbers)
    return numbers, np.isnan(numbers) & text.notna().to_numpy(), percent


def holds_words(cells: pd.Series) -> bool:
    """Whether a column is text: most of its filled cells are no number in any locale."""
    text = as_text(cells.iloc[:: len(cells) // 200 + 1])
    text = _undecorated(text[~is_missing(text)])
    numbers = text.str.fullmatch(f"{_number_pattern('.')}|{_number_pattern(',')}")
    return bool(numbers.sum() < len(text) / 2)


def _floats(text: pd.Series) -> np.ndarray:
    # Arrow rounds correctly, so numbers survive a trip through text bit for bit.
    return np.asarray(pa.array(text).cast(pa.float64()))


def refuse_unreadable(
    cells: pd.DataFrame, unreadable: np.ndarray, place: Callable[[int, int], str]
) -> None:
    """Raise for the first cell marked `unreadable`; `place` words its row and column."""
    if unreadable.any():
        row, column = np.unravel_index(unreadable.argmax(), unreadable.shape)
        cell = clean(cells.iloc[row, column])
        advice = "Correct the cell, or empty it if there is no value."
        if any(word in cell.lower() for word in vendors.STILL_LOADING):
            advice = "The sheet was saved while still loading. Refresh it, and save it again."
        where = place(int(row), int(column))
        raise InputError(f"Cannot read {cell[:60]!r} as a finite number ({where}). {advice}")


def parse_numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """Read columns of text as floats under one decimal mark, NaN where a cell is empty."""
    values, unreadable, _ = read_numbers(cells)
    refuse_unreadable(
        cells, unreadable, lambda row, column: f"row {cells.index[row]}, {cells.columns[column]}"
    )
    return pd.DataFrame(values, cells.index, cells.columns)
