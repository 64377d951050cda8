"""Terminal output. Users' text is printed as it is, never read as rich markup."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def say(*lines: object) -> None:
    """Print plain lines."""
    for line in lines:
        print(line)


def show_table(table: "pd.DataFrame", title: str | None = None, digits: int = 3) -> None:
    """Print the columns of a table, without its index."""
    import pandas as pd
    from rich import box
    from rich.console import Console
    from rich.table import Table

    def cells(row: Iterable[object]) -> list[str]:
        return [
            "" if pd.isna(cell) else f"{cell:,.{digits}f}" if isinstance(cell, float) else str(cell)
            for cell in row
        ]

    shown = Table(title=title, box=box.SIMPLE_HEAD, title_justify="left")
    for name, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        shown.add_column(str(name), justify="right" if numeric else "left", overflow="fold")
    for row in table.itertuples(index=False):
        shown.add_row(*cells(row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a pipe has no width, and folded cells are hard to search
    console.print(shown)
