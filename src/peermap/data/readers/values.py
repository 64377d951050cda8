"""Cells and column names as tidy text."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from peermap.data.readers import vendors

_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\xa0\u200b\ufeff]+")
# The guards against spreadsheets, '007 and ="007", and a whole number from a column of floats.
_WRAPPED = re.compile(r"'([=+\-@0].*)|=\"(.*)\"|(\d+)\.0")


def clean(cell: object) -> str:
    """One cell as tidy text, so that an id is the same whichever program saved it."""
    if not isinstance(cell, str):
        cell = "" if pd.isna(cell) is True else str(cell)
    text = _INVISIBLE.sub(" ", unicodedata.normalize("NFC", cell)).strip()
    if wrapped := _WRAPPED.fullmatch(text):
        return "".join(wrapped.groups(""))
    return text


@lru_cache(maxsize=50_000, typed=True)
def key(name: Hashable) -> str:
    """A column name for matching: ``<Adj. Close>`` becomes ``adj_close``."""
    letters = unicodedata.normalize("NFKD", clean(name).replace("%", " percent "))
    bare = re.sub("[\u0300-\u036f]", "", letters).casefold()
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", bare)).strip("_")


def words(name: str) -> list[str]:
    """The words of a column name, in lower case: ``TickerLast`` has two."""
    return key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split("_")


def count_filled(row: Iterable[object]) -> int:
    """How many cells of a row are not empty."""
    return sum(1 for cell in row if cell)


def as_text(cells: pd.Series) -> pd.Series:
    """A column as stripped text, empty where it is missing."""
    return cells.astype("str").fillna("").str.strip()


def is_missing(text: pd.Series, codes: Sequence[str] = ()) -> pd.Series:
    """Which cells of stripped text are empty or hold a vendor's code for no value."""
    lower = text.str.lower()
    return lower.isin([*vendors.MISSING, *codes]) | lower.str.startswith(vendors.ERROR_PREFIXES)


def distinct(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of cleaned cells, so that repeats are worked on once."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        positions = cells.cat.codes.to_numpy()
        found = cells.cat.categories
    elif cells.dtype == object:
        positions, found = pd.factorize(cells.astype("str"))
    else:
        positions, found = pd.factorize(cells)
    return positions, [*map(clean, found.tolist()), ""]  # a missing cell has position -1


def counts_rows(cells: pd.Series) -> bool:
    """Whether a column only numbers the rows, from 0 or 1."""
    first = [clean(cell) for cell in cells.iloc[:5]]
    return any(first == [str(start + n) for n in range(len(first))] for start in (0, 1))
