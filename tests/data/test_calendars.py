import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import peermap
from peermap.data.dataset import read_dataset
from peermap.data.universe import investable

N_DAYS = 600
DATES = pd.bdate_range("2015-01-01", periods=N_DAYS)
IDS = [f"C{number:02d}" for number in range(40)]
SECTORS = np.arange(40) % 4
IS_EASTERN = np.arange(40) < 20
EASTERN_HOLIDAYS = [30, 31, 32, *range(60, N_DAYS, 30)]
WESTERN_HOLIDAYS = list(range(45, N_DAYS, 30))


def market(lateness=0.0, country_risk=0.0):
    """The east closes first, and learns the share `lateness` of a day's news on the next."""
    random = np.random.default_rng(0)
    news = random.normal(0, 0.01, (N_DAYS, 1)) + random.normal(0, 0.008, (N_DAYS, 4))[:, SECTORS]
    late = lateness * np.roll(news, 1, axis=0) + (1 - lateness) * news
    countries = random.normal(0, country_risk, (N_DAYS, 2))[:, IS_EASTERN.astype(int)]
    returns = np.where(IS_EASTERN, late, news) + countries + random.normal(0, 0.006, news.shape)
    prices = pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), DATES, IDS)
    prices.iloc[EASTERN_HOLIDAYS, :20] = np.nan
    prices.iloc[WESTERN_HOLIDAYS, 20:] = np.nan
    return prices


PRICES = market()


@pytest.mark.parametrize("source", [PRICES, PRICES.pct_change()], ids=["prices", "returns"])
def test_a_holiday_is_not_missing_data(source):
    dataset = read_dataset(source)
    assert list(dataset.until(DATES[300]).full_universe(250).companies) == IDS
    assert list(dataset.complete().companies) == IDS
    assert dataset.paused.loc[DATES[EASTERN_HOLIDAYS], IDS[:20]].all(axis=None)
    assert investable(dataset.returns, None, dataset.paused)[1:].all()
    assert not [note for note in dataset.notes() if "gaps" in note]


def test_the_day_after_a_holiday_keeps_its_return():
    expected = PRICES.iloc[33, 0] / PRICES.iloc[29, 0] - 1
    assert peermap.read_returns(PRICES).loc[DATES[33], "C00"] == pytest.approx(expected)


def test_a_holiday_on_the_first_day_leaves_a_company_complete():
    assert list(read_dataset(PRICES.iloc[30:]).complete().companies) == IDS


def test_a_halt_is_no_holiday_and_a_holiday_ends():
    prices = PRICES.copy()
    prices.iloc[100:104, 0] = np.nan
    prices.iloc[120:, 1] = np.nan  # from a holiday on
    prices.iloc[200:, 30:] = np.nan
    panel = peermap.read_panel(prices)
    assert panel.paused.loc[DATES[100:104], "C00"].tolist() == [True, False, False, False]
    assert not panel.closed.loc[DATES[100:104], "C00"].any()
    assert not panel.paused.loc[DATES[121] :, "C01"].any()
    assert not panel.paused.loc[DATES[210] :, "C39"].any()


def test_a_lone_foreign_listing_is_known_by_its_suffix():
    prices = PRICES.rename(columns={"C00": "7203.T"})
    prices.iloc[7::20, 0] = np.nan
    assert "7203.T" in read_dataset(prices).full_universe(500).companies


def test_a_holiday_padded_with_the_last_price_is_known_by_the_suffix():
    prices = PRICES.rename(columns={company: f"{company}.HK" for company in IDS[:20]})
    padded = peermap.read_panel(prices.ffill())
    pd.testing.assert_frame_equal(padded.paused, peermap.read_panel(prices).paused)


def test_late_closes_leave_the_universe_as_it_is():
    prices = PRICES.copy()
    prices.iloc[-1, 5] = np.nan
    assert list(read_dataset(prices).full_universe(500).companies) == IDS


def test_different_closing_times_are_bridged_and_noted():
    assert read_dataset(PRICES).span == 1
    prices = market(lateness=0.8)
    peers = peermap.peers(prices, "C00", n=9, jobs=1)
    assert set(peers["company"]) == set(IDS[4::4])
    assert "overlapping spans of 5 days" in " ".join(peers.attrs["notes"])


def test_within_country_finds_sectors_where_the_default_finds_countries():
    prices = market(country_risk=0.02)
    assert adjusted_rand_score(read_dataset(prices).countries, IS_EASTERN) == 1
    scores = [
        adjusted_rand_score(peermap.classify(prices, n_groups=4, method=m, jobs=1).groups, SECTORS)
        for m in ("default", "within_country")
    ]
    assert scores[0] < 0.5
    assert scores[1] == 1


def test_a_longer_frequency_compounds_what_was_earned():
    prices = PRICES.copy()
    prices.loc["2015-03-31", "C00"] /= 100
    panel = peermap.read_panel(prices, frequency="monthly")
    assert (panel.periods_per_year, panel.options) == (12, {"frequency": "monthly"})
    month_ends = PRICES.ffill().loc[panel.returns.index]
    assert np.allclose(panel.returns["C01"][1:], month_ends["C01"].pct_change()[1:])
    assert panel.returns["C00"].abs().max() < 0.5
    with pytest.raises(peermap.InputError, match="too few for a `frequency` of weekly"):
        peermap.read_panel(panel, frequency="weekly")
    with pytest.raises(peermap.InputError, match="`frequency` is one of"):
        peermap.read_panel(prices, frequency="W")


def test_seven_day_weeks_have_365_periods_and_no_warning():
    panel = peermap.read_panel(PRICES.set_axis(pd.date_range("2019-01-01", periods=N_DAYS)))
    assert panel.periods_per_year == 365
    assert not [note for note in panel.notes if note.warns]


@pytest.mark.parametrize(("step", "periods"), [("D", 365), ("B", 252), ("W", 52), ("ME", 12)])
def test_a_sharpe_ratio_reads_the_frequency_from_the_dates(step, periods):
    values = np.random.default_rng(0).normal(0.01, 0.04, 120)
    dated = pd.Series(values, pd.date_range("2010-01-01", periods=120, freq=step))
    expected = values.mean() / values.std(ddof=1) * periods**0.5
    assert peermap.sharpe_ratio(dated) == pytest.approx(expected)
    assert peermap.sharpe_ratio(dated[::-1].tz_localize("UTC")) == pytest.approx(expected)
    assert peermap.sharpe_ratio(dated, 1) == pytest.approx(expected / periods**0.5)
    assert peermap.sharpe_ratio(values) == pytest.approx(expected * (252 / periods) ** 0.5)


def test_the_share_of_members_with_prices_is_noted():
    members = pd.DataFrame({"company": [*IDS[:30], *"ABCDEFGHIJ"], "start": "2010-01-01"})
    dataset = read_dataset(PRICES, membership=members)
    assert dataset.priced_share(DATES[30]) == (30, 40)  # on a holiday too
    assert "Members that have prices: 30 of 40 (75%)" in " ".join(dataset.notes())


def test_a_holiday_on_the_first_day_is_no_late_start():
    prices = PRICES.copy()
    prices.iloc[0, :20] = np.nan
    prices.iloc[:30, -1] = np.nan
    [late] = [note for note in peermap.read_panel(prices).notes if note.topic == "late starts"]
    assert [place.companies for place in late.places] == [(IDS[-1],)]
