"""Invented files that all hold the same 39 days of returns, and ways to save them again."""

from pathlib import Path

import numpy as np
import pandas as pd

FILES = Path(__file__).parent / "files"
EXPECTED = pd.read_csv(FILES / "ok/expected_returns.csv", index_col=0, parse_dates=True)
PRICES = pd.read_csv(FILES / "ok/wide_prices.csv", index_col=0, parse_dates=True)
LONG = PRICES.rename_axis(columns="ticker").stack().rename("price").reset_index()


def save(folder: Path, content: str | bytes, name: str = "table.csv") -> Path:
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_expected(returns: pd.DataFrame, ids: list[str] | None = None) -> None:
    ids = ids or list(EXPECTED)
    assert list(returns) == sorted(ids)
    assert list(returns.index) == list(EXPECTED.index)
    np.testing.assert_allclose(returns[ids], EXPECTED, rtol=0, atol=1e-8)


def said(panel) -> str:
    return "\n".join(panel.summary(limit=None))
