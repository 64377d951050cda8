import numpy as np
import pandas as pd
import pytest

from peermap import read_panel, simulate_market
from tests.data.samples import EXPECTED, FILES, PRICES, assert_expected, said, save


def messy_prices(seed):
    """Prices with holidays, gaps, halts, late listings and padded deaths."""
    random = np.random.default_rng(seed)
    prices = 50 * (1 + simulate_market(15, 120, seed=seed).returns).cumprod().to_numpy()
    for column in range(10):
        start, length = random.integers(5, 100), random.choice([2, 8, 12, 200])
        prices[start : start + length, column] = prices[start - 1, column] if column % 2 else np.nan
    prices[: random.integers(40), 10] = np.nan
    for row in random.integers(2, 119, 5):
        prices[row, 1:] = prices[row - 1, 1:]
    return pd.DataFrame(prices, pd.bdate_range("2020-01-01", periods=120))


@pytest.mark.parametrize("kind", ["prices", "returns"])
@pytest.mark.parametrize("seed", range(3))
def test_the_panel_up_to_a_day_ignores_everything_after_it(seed, kind):
    table, other = messy_prices(seed), messy_prices(seed + 10)
    if kind == "returns":
        table, other = table.pct_change(), other.pct_change()
    whole = read_panel(table).returns
    for cut in range(45, 120, 7):
        day = table.index[cut - 1]
        for future in (other[cut:], table[:0], table[cut:] * np.nan):
            past = read_panel(pd.concat([table[:cut], future])).returns[:day]
            pd.testing.assert_frame_equal(past, whole[:day], check_exact=True)


def test_screening_twice_changes_nothing():
    once = read_panel(messy_prices(0))
    assert read_panel(once.returns).returns.equals(once.returns)


def test_a_padded_price_is_missing_from_the_tenth_equal_one():
    dead = read_panel(FILES / "bad/dead_stock_padded.csv").returns.loc["2021-03-10":, "ZQCW"]
    assert dead.fillna(1).tolist() == [0] * 8 + [1] * 11


def test_a_company_that_never_moves_is_left_out_and_a_late_one_is_kept():
    assert "ZQCW" not in read_panel(FILES / "bad/constant_price.csv").returns
    late = read_panel(FILES / "bad/late_listing.csv").returns
    assert late.isna().sum().to_dict() == dict.fromkeys(EXPECTED, 0) | {"ZQCX": 20}


@pytest.mark.parametrize("kind", ["prices", "returns"])
def test_a_company_that_trades_on_a_holiday_keeps_its_gain(kind, tmp_path):
    prices = PRICES.reindex(pd.bdate_range("2021-02-08", "2021-04-06")).ffill()
    prices.loc["2021-02-15", "ZQAW"] = 27
    panel = read_panel(prices if kind == "prices" else save(tmp_path, prices.pct_change().to_csv()))
    assert_expected(panel.returns)
    assert "2021-02-15, 2021-04-02" in said(panel)


def test_a_callers_own_returns_keep_their_rows_and_values():
    returns = simulate_market(12, 60).returns.copy()
    returns.iloc[[20, 30, -1]] = 0.0
    returns.iloc[30, 0], returns.iloc[40, 1], returns.iloc[41] = 0.01, 3.0, -0.6
    panel = read_panel(returns)
    pd.testing.assert_frame_equal(panel.returns, returns, check_exact=True, check_freq=False)
    assert "look like holidays, as next to nothing moves, left as they are (3)" in said(panel)


@pytest.mark.parametrize("future", [0.5, 1.0, 80.0])
def test_later_rows_do_not_change_the_guess_of_kind(future):
    returns = simulate_market(8, 1000).returns.copy()
    returns.iloc[100:] += future
    assert np.array_equal(read_panel(returns).returns, returns)


def test_the_move_across_a_gap_is_kept_apart_from_the_returns():
    prices = PRICES.copy()
    prices.iloc[9:12, 0] = 100, np.nan, 20
    panel, day = read_panel(prices), prices.index[11]
    assert panel.returns["ZQAW"].isna().sum() == 2
    assert panel.bridged.loc[day, "ZQAW"] == pytest.approx(-0.8)
    assert read_panel(panel, end=prices.index[10]).bridged.equals(panel.bridged[: prices.index[10]])


def test_splits_are_flagged_and_never_repaired():
    prices = PRICES.copy()
    prices.loc["2021-03-09":, "ZQAW"] /= 10
    panel = read_panel(prices)
    assert panel.returns.loc["2021-03-09", "ZQAW"] < -0.89
    assert "split, left as they are (1): ZQAW on 2021-03-09" in said(panel)


def test_a_price_rounded_to_zero_is_missing():
    prices = PRICES.assign(PENNY=[0.03, 0.02, 0.01] + [0] * 37)
    panel = read_panel(prices)
    assert panel.returns["PENNY"].count() == 2
    assert "Read 0 as missing" in said(panel)


def test_a_renamed_company_is_found_by_its_overlap():
    returns = simulate_market(8, 200).returns
    assert "NEW = SIM00003" in said(read_panel(returns.assign(NEW=returns["SIM00003"][120:])))


def test_holes_in_the_calendar_and_stray_spellings_are_flagged():
    summary = said(read_panel(PRICES.drop(PRICES.index[10:25]).assign(zqaw=PRICES["ZQAW"] + 1)))
    assert "hole in the calendar (1): 2021-03-16" in summary
    assert "ZQAW and zqaw" in summary


@pytest.mark.parametrize("gap", ["a blank weekend", "its own holiday"])
def test_a_gain_on_a_holiday_is_kept_across_a_gap(gap, tmp_path):
    returns = simulate_market(30, 60).returns.copy()
    returns.loc["2000-02-04"] = np.nan  # a Friday
    returns.loc["2000-02-04", "SIM00000"] = 0.05
    if gap == "a blank weekend":
        returns = returns.asfreq("D")
    else:
        returns.loc["2000-02-07", "SIM00000"] = np.nan
    read = read_panel(save(tmp_path, returns.to_csv())).returns
    assert (1 + read).prod().tolist() == pytest.approx((1 + returns).prod().tolist())
