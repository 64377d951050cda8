import numpy as np
import pandas as pd
import pytest

import peermap
from peermap.data.dataset import read_dataset
from peermap.data.prints import capped

RETURNS = peermap.simulate_market(30, 300, 3).returns
PRICES = 100 * (1 + RETURNS).cumprod()
FIRST = PRICES.columns[0]
DAY = 200


def damaged(factors, lasting=1.0, prices=PRICES):
    """The first company's prices times `factors` from `DAY` on, and times `lasting` after that."""
    prices = prices.copy()
    prices.iloc[DAY : DAY + len(factors), 0] *= np.array(factors)
    prices.iloc[DAY + len(factors) :, 0] *= lasting
    return prices


def growth(source):
    return (1 + read_dataset(source).returns[FIRST]).prod()


def said(source):
    return " ".join(read_dataset(source).notes())


@pytest.mark.parametrize("factor", [0.001, 0.1, 0.5, 2, 100])
@pytest.mark.parametrize("step", ["B", "W-FRI", "ME"])
@pytest.mark.parametrize("as_returns", [False, True])
def test_a_print_that_reverses_is_not_earned(factor, step, as_returns):
    clean = PRICES.set_axis(pd.date_range("1990-01-01", periods=len(PRICES), freq=step))
    source = damaged([factor], prices=clean)
    source = source.pct_change() if as_returns else source
    dataset = read_dataset(source)
    earned = dataset.returns[FIRST]
    assert earned.abs().max() < 0.2
    assert (1 + earned).prod() == pytest.approx(clean[FIRST].iloc[-1] / clean[FIRST].iloc[0])
    note = f"undid, set aside (1): {FIRST} on {clean.index[DAY]:%Y-%m-%d}"
    assert note in " ".join(dataset.notes())


def test_neither_a_repeated_nor_a_late_price_confirms_a_print():
    repeated = damaged([0.01])
    repeated.iloc[DAY + 1, 0] = repeated.iloc[DAY, 0]
    for prices in (repeated, damaged([0.01, np.nan])):
        assert read_dataset(prices).returns[FIRST].abs().max() < 0.2
        assert growth(prices) == pytest.approx(growth(PRICES))


def test_a_crash_is_booked_a_day_late_and_the_company_waits():
    prices = damaged([], lasting=0.05)
    dataset = read_dataset(prices)
    day, next_day = prices.index[DAY : DAY + 2]
    assert np.isnan(dataset.returns.loc[day, FIRST])
    assert dataset.paused.loc[day, FIRST]
    assert FIRST in dataset.until(day).full_universe(100).companies
    assert dataset.returns.loc[next_day, FIRST] == pytest.approx(-0.95, abs=0.01)
    assert growth(prices) == pytest.approx(0.05 * growth(PRICES))
    assert dataset.comparable_returns.loc[next_day, FIRST] > -0.3


def test_a_crash_is_booked_though_a_bad_print_or_no_price_follows():
    for prices in (damaged([0.1, 10], lasting=0.1), damaged([0.1], lasting=np.nan)):
        earned = read_dataset(prices).returns[FIRST]
        assert earned.min() == pytest.approx(-0.9, abs=0.01)
        assert earned.max() < 0.2


def test_a_total_loss_is_booked_at_once():
    returns = RETURNS.copy()
    returns.iloc[-1, 0] = -1
    assert read_dataset(returns).returns.iloc[-1, 0] == -1


def test_a_relisting_is_not_earned_but_a_takeover_is():
    relisted = damaged([], lasting=250)
    assert growth(relisted) == pytest.approx(growth(PRICES) / (1 + RETURNS.iloc[DAY, 0]))
    assert f"consolidation of shares, set aside (1): {FIRST}" in said(relisted)
    assert growth(damaged([], lasting=3)) == pytest.approx(3 * growth(PRICES))
    assert growth(damaged([4], lasting=16)) == pytest.approx(16 * growth(PRICES))


@pytest.mark.parametrize("days", [2, 5, 21])
@pytest.mark.parametrize("factor", [10, 100])
def test_the_end_of_a_rise_that_was_not_earned_is_no_loss(factor, days):
    prices = damaged([factor] * days)
    dataset = read_dataset(prices)
    for returns in (dataset.returns[FIRST], dataset.complete().returns[FIRST]):
        assert returns.abs().max() < 0.2
        assert (1 + returns).prod() == pytest.approx(growth(PRICES))
    assert f"set aside too (1): {FIRST} on {prices.index[DAY + days]:%Y-%m-%d}" in said(prices)


def test_a_later_or_smaller_crash_after_a_relisting_is_earned():
    assert read_dataset(damaged([10] * 22)).returns[FIRST].min() < -0.85
    assert read_dataset(damaged([100] * 5, lasting=10)).returns[FIRST].min() < -0.85


def test_a_crash_of_the_whole_market_is_neither_held_nor_capped():
    prices = PRICES.copy()
    prices.iloc[DAY:] *= 0.6
    dataset = read_dataset(prices)
    assert (dataset.comparable_returns.loc[prices.index[DAY]] < -0.3).all()


def test_an_array_can_be_capped_without_dates():
    returns = pd.DataFrame(RETURNS.to_numpy().copy())
    returns.iloc[DAY, 0] = 99
    assert 0.05 < capped(returns).iloc[DAY, 0] < 0.3
    assert (capped(returns) != returns).mean(axis=None) < 0.002


def test_the_papers_universe_keeps_a_crash_on_its_day_and_earns_no_bad_print():
    crash = damaged([], lasting=0.05)
    paper = read_dataset(crash).complete()
    for returns in (paper.returns, paper.comparable_returns):
        assert np.array_equal(returns, peermap.read_panel(crash).returns)
    assert read_dataset(damaged([0.01])).complete().returns[FIRST].abs().max() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_no_later_price_changes_what_is_set_aside(seed):
    random = np.random.default_rng(seed)
    prices = PRICES.iloc[:60].copy()
    factors = [1, 0.01, 0.5, 40, np.nan]
    odds = [0.92, 0.02, 0.02, 0.02, 0.02]
    prices.iloc[5:] *= random.choice(factors, prices.iloc[5:].shape, p=odds)
    prices.iloc[[20, 21, 40], :10] = np.nan
    whole = peermap.read_panel(prices, kind="prices")
    for date in prices.index[10::5]:
        known = peermap.read_panel(prices, kind="prices", end=date)
        for view in ("earned", "compared", "closed", "paused"):
            pd.testing.assert_frame_equal(getattr(known, view), getattr(whole.until(date), view))
