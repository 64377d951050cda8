"""What a page is made of. A plain string among them is a paragraph."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import pandas as pd

from peermap.report.style import CHART_WIDTH

# In letters: what fits across A4 and Letter, the gap between columns, and where words wrap.
PAGE_WIDTH = 104
COLUMN_GAP = 2
WRAPPED_WIDTH = 18
MOST_ROWS = 1_000
NUMBER = re.compile(r"[-+±\d.,%()e ]*(million|billion|trillion)?")


@dataclass(frozen=True, eq=False)
class Table:
    """Cells of text, whose first column names the rows.

    Attributes
    ----------
    source
        The stem of the CSV file that holds the numbers.
    marked
        The cells to set in bold, as (row name, heading).
    folded_under
        If given, the table opens at a click on these words. It always prints.
    """

    cells: pd.DataFrame
    caption: str = ""
    source: str = ""
    marked: Collection[tuple[str, str]] = ()
    folded_under: str = ""

    def pieces(self) -> list[pd.DataFrame]:
        """The columns in as many tables as it takes to fit on paper, each with the row names."""
        names_width, *widths = [_width(heading, column) for heading, column in self.cells.items()]
        pieces = [[0]]
        used = names_width
        for position, width in enumerate(widths, start=1):
            if used + width > PAGE_WIDTH:
                pieces.append([0])
                used = names_width
            pieces[-1].append(position)
            used += width
        return [self.cells.iloc[:, positions] for positions in pieces]

    def folded_after(self, n_rows: int) -> list["Table"]:
        """The first rows, and the others behind a click."""
        rest = self.cells[n_rows:MOST_ROWS]
        if rest.empty:
            return [self]
        words = "The other rows" if len(self.cells) <= MOST_ROWS else "More rows; the file has all"
        return [replace(self, cells=self.cells[:n_rows]), Table(rest, folded_under=words)]


@dataclass(frozen=True, eq=False)
class Picture:
    """``draw(figure, *data)`` fills an empty figure, which is saved as ``name.png``.

    Nothing is drawn, and matplotlib is not loaded, until the picture is wanted.
    """

    name: str
    caption: str
    draw: Callable[..., None]
    data: Sequence[object]
    width: float = CHART_WIDTH
    has_pdf: bool = False


@dataclass(frozen=True, eq=False)
class Terms:
    """Names and what they mean."""

    meanings: Mapping[str, str]


Part: TypeAlias = str | Table | Picture | Terms
# From a heading to what stands under it. A section with no parts is left out.
Sections: TypeAlias = Mapping[str, Sequence[Part]]


def column_kinds(cells: pd.DataFrame) -> list[str]:
    """How each column is set: as a ``number``, a short ``word`` or ``long`` text that wraps."""
    return [_kind(column) for _, column in cells.items()]


def _kind(column: pd.Series) -> str:
    if all(NUMBER.fullmatch(cell) for cell in column):
        return "number"
    return "long" if max(map(len, column)) > WRAPPED_WIDTH else "word"


def _width(heading: object, column: pd.Series) -> int:
    longest_cell = WRAPPED_WIDTH if _kind(column) == "long" else max(map(len, column), default=0)
    longest_word = max(map(len, str(heading).split()), default=0)
    return max(longest_cell, longest_word) + COLUMN_GAP
