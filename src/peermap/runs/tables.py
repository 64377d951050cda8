"""Tables as CSV files whose text stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that starts with one of these. A leading apostrophe stops it.
FORMULA_START = r"'*[=+\-@\t\r]"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write the columns of a table so that its text stays text in a spreadsheet."""

    def as_text(cells: pd.Series) -> pd.Series:
        if cells.dtype == float:
            return cells.astype(object)  # Python writes the same digits as NumPy, but sooner
        if pd.api.types.is_numeric_dtype(cells) or pd.api.types.is_datetime64_any_dtype(cells):
            return cells
        return cells.astype(str).str.replace(f"^({FORMULA_START})", r"'\1", regex=True)

    safe = pd.DataFrame(
        {position: as_text(cells) for position, (_, cells) in enumerate(table.items())}
    )
    header = as_text(table.columns.to_series().astype(str)).tolist()
    safe.to_csv(path, index=False, header=header, lineterminator="\n")


def read_csv(path: Path, text: list[str], dates: list[str]) -> pd.DataFrame:
    """Read back exactly what `write_csv` wrote, given its text and date columns."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(text, str),
        parse_dates=dates,
        keep_default_na=False,
        na_values=[""],
    )

    def unguarded(cells: pd.Series) -> pd.Series:
        return cells.str.replace(f"^'({FORMULA_START})", r"\1", regex=True)

    table = table.assign(**{name: unguarded(table[name]) for name in text if name in table})
    header = pd.read_csv(path, header=None, nrows=1, dtype=str, keep_default_na=False).iloc[0]
    return table.set_axis(unguarded(header).array, axis="columns")  # pandas renames repeats
