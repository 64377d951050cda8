import numpy as np
import pandas as pd
import pytest

import peermap


@pytest.mark.parametrize("rebalance", ["daily", "weekly"])
def test_weights_as_of_a_date_are_the_backtests_for_the_next_day(market, capped, rebalance):
    returns = market.returns.copy()
    returns.iloc[:35, 0] = returns.iloc[205:, 1] = np.nan
    settings = capped | {"rebalance": rebalance}
    study = peermap.backtest(returns, **settings)
    for row in [159, 177, 199, 206, 258]:
        today = peermap.weights(returns, as_of=returns.index[row], **settings)
        expected = study.weights.loc[returns.index[row + 1]]
        assert today.weights.reindex(returns.columns, fill_value=0).tolist() == expected.tolist()


def test_trades_lead_from_the_holdings_to_the_target(market, capped, tmp_path):
    first = market.returns.columns[0]
    holdings = tmp_path / "holdings.csv"
    holdings.write_text(f"Ticker;Value\n{first};300\n{first};100\nGONE;100\nCash;500\nTotal;1000\n")
    today = peermap.weights(market.returns, holdings=holdings, **capped, out=tmp_path / "out")
    trades = pd.read_csv(tmp_path / "out" / "trades.csv", index_col="company")["trade"]
    assert trades[first] == pytest.approx(1000 * today.weights[first] - 400)
    assert trades["GONE"] == -100 and trades.sum() == pytest.approx(500)
    assert any("GONE" in note for note in today.notes)


@pytest.mark.parametrize(
    ("column", "cause"), [("weight", "sum to 1000"), ("shares", "'weight' or 'value'")]
)
def test_holdings_in_an_unclear_unit_are_refused(market, capped, column, cause):
    holdings = pd.DataFrame({"company": market.returns.columns[:2], column: [600, 400]})
    with pytest.raises(peermap.InputError, match=cause):
        peermap.weights(market.returns, holdings=holdings, **capped)


def test_the_default_grid_follows_a_market_that_grows_and_shrinks(market, unrivalled):
    returns = market.returns.iloc[:, :15].copy()
    returns.iloc[:30, 8:] = returns.iloc[230:, 0] = np.nan
    settings = unrivalled | {"groups": None, "embedder": "pca", "clusterer": "ward", "restarts": 1}
    study = peermap.backtest(returns, **settings)
    assert study.selections.groupby("start")["groups"].max().tolist() == [8, 15, 14]
    today = peermap.weights(returns, as_of=returns.index[210], **settings)
    assert today.weights.tolist() == study.weights.loc[returns.index[211]].tolist()


def test_a_company_with_no_price_is_never_bought(market, capped):
    returns, dead = market.returns.copy(), market.returns.columns[0]
    returns.iloc[205:, 0] = np.nan
    settings = capped | {"groups": 1, "rebalance": "monthly", "as_of": returns.index[215]}
    today = peermap.weights(returns, holdings={"cash": 1.0}, **settings)
    trades = today.trades.set_index("company")["trade"]
    assert trades[dead] == 0 and (trades.drop(dead) > 0).all()
    assert today.rebalanced == pd.Timestamp("2000-09-29")


def test_holdings_that_differ_only_in_cash_are_another_run(market, capped, tmp_path):
    holdings = pd.Series({market.returns.columns[0]: 100.0, "cash": 50.0}, name="value")
    peermap.weights(market.returns, holdings=holdings, **capped, out=tmp_path)
    with pytest.raises(peermap.InputError, match="holds another run"):
        peermap.weights(
            market.returns, holdings=holdings.replace(50.0, 900.0), **capped, out=tmp_path
        )
