"""A public set is screened once, and what is kept equals what screening gives."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import peermap
from peermap.data import kept, panel


@pytest.fixture
def prices(tmp_path, monkeypatch):
    """An invented sp500 in the cache, with a gap, a late start, a bad print and a twin."""
    table = 100 * (1 + peermap.simulate_market(8, 80, 2).returns).cumprod()
    table.iloc[20:24, 0] = np.nan
    table.iloc[:30, 1] = np.nan
    table.iloc[50, 2] *= 100
    table["TWIN"] = table.iloc[:, 3]
    file = tmp_path / "data" / "sp500" / "prices.parquet"
    file.parent.mkdir(parents=True)
    table.to_parquet(file)
    monkeypatch.setenv("PEERMAP_CACHE", str(tmp_path))
    monkeypatch.setattr(panel, "screen", Mock(wraps=panel.screen))
    return file


def test_the_kept_panel_is_the_screened_one(prices):
    first = peermap.read_panel("sp500")
    again = peermap.read_panel("sp500")
    assert panel.screen.call_count == 1
    for table in ("returns", "gap_moves", "edits"):
        pd.testing.assert_frame_equal(
            getattr(again, table), getattr(first, table), check_exact=True
        )
    # The order in memory decides the order of sums, and so the last bits.
    assert again.returns.to_numpy().strides == first.returns.to_numpy().strides
    assert again.notes == first.notes
    assert any(note.places for note in again.notes)


def test_other_prices_other_options_and_a_damaged_file_are_screened_anew(prices):
    peermap.read_panel("sp500")
    pd.read_parquet(prices).drop(columns="TWIN").to_parquet(prices)
    whole = peermap.read_panel("sp500").returns
    assert "TWIN" not in whole
    assert len(peermap.read_panel("sp500", end=whole.index[40]).returns) == 41
    file = prices.with_name(kept.FILE_NAME)
    file.write_bytes(file.read_bytes()[:-500])
    pd.testing.assert_frame_equal(peermap.read_panel("sp500").returns, whole)
    assert panel.screen.call_count == 4


def test_a_users_own_prices_are_not_kept(prices):
    peermap.read_panel(prices)
    assert [file.name for file in prices.parent.iterdir()] == ["prices.parquet"]
