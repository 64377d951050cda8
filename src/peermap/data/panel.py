"""Returns of many companies, with a record of how they were read."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Panel:
    """Simple returns, dates by companies."""

    returns: pd.DataFrame
    notes: tuple[Any, ...] = ()
    source: str = "a DataFrame"
    periods_per_year: int = 252
    name: str | None = None

    @property
    def digest(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.returns.to_numpy()).tobytes()).hexdigest()

    def summary(self, limit: int | None = 12) -> list[str]:
        return [f"{self.source}: {self.returns.shape[1]} companies", *map(str, self.notes)]


def read_panel(source: Any, *, kind: Any = None, date_order: Any = None, decimal: Any = None, sheet: Any = None, start: Any = None, end: Any = None) -> Panel:
    """Read prices or returns."""
    if isinstance(source, Panel):
        return replace(source, returns=source.returns.loc[start:end])
    name = "a DataFrame" if isinstance(source, pd.DataFrame) else str(source)
    table = source if isinstance(source, pd.DataFrame) else pd.read_parquet(name) if name.endswith("parquet") else pd.read_csv(name)
    if not isinstance(table.index, pd.DatetimeIndex):
        table = table.set_index(pd.DatetimeIndex(table.iloc[:, 0])).iloc[:, 1:]
    table = table.rename(columns=str).sort_index().sort_index(axis=1).loc[start:end].astype(float)
    if kind == "prices" or (kind is None and not (table < 0).any().any()):
        table = (table / table.shift() - 1).iloc[1:]
    step = np.median(np.diff(table.index.to_numpy()) / np.timedelta64(1, "D"))
    periods = 252 if step < 5 else 52 if step < 10 else 12 if step < 45 else 4 if step < 135 else 1
    return Panel(table.rename_axis(index="date", columns="company"), (), name, periods)


def read_returns(source: Any, **options: Any) -> pd.DataFrame:
    """Read prices or returns as simple returns."""
    return read_panel(source, **options).returns
