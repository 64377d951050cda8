import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering

import peermap


def correction(action, company, target=""):
    return pd.DataFrame(
        [{"date": "2000-01-01", "action": action, "company": company, "target": target}]
    )


def test_selected_peers_beat_industries_which_beat_the_market(valuation, dates):
    errors = valuation.errors["mean"]
    assert errors["selected"] < 0.8 * errors["SIM2"] < 0.8 * min(errors["market"], errors["random"])
    assert list(valuation.estimates["as_of"].unique()) == list(dates[1:])
    assert valuation.estimates.groupby("method").size().nunique() == 1
    values = valuation.values
    assert 0.7 < values["market_cap"].between(values["low"], values["high"]).mean() < 0.9


def test_an_industry_estimate_is_the_harmonic_mean_of_the_others(
    market, accounts, dates, valuation
):
    rows = accounts[accounts["as_of"] == dates[-1]].set_index("company")
    peers = rows[market.sectors == market.sectors["SIM00003"]].drop("SIM00003")
    expected = rows.loc["SIM00003", "sales"] / (peers["sales"] / peers["market_cap"]).mean()
    estimates = valuation.estimates.set_index(["as_of", "company", "driver", "method"])
    assert estimates["estimate"][dates[-1], "SIM00003", "sales", "SIM2"] == pytest.approx(expected)


def test_scores_follow_from_the_estimates(valuation):
    rows = valuation.estimates.query("method == 'market' and driver == 'sales'")
    error = rows["estimate"] / rows["market_cap"] - 1
    scores = valuation.scores.set_index(["method", "driver"]).loc["market", "sales"]
    medians = [part.groupby(rows["as_of"]).median().mean() for part in (error.abs(), error)]
    expected = [medians[0], (error.abs() <= 0.15).mean(), medians[1], 1]
    assert scores.tolist() == pytest.approx(expected)


def test_the_peers_shown_give_the_value_shown(valuation):
    for company in valuation.values["company"].unique()[:6]:
        explanation = valuation.explain(company)
        peers, drivers = explanation.peers, explanation.drivers.set_index("driver")
        multiple = 1 / (peers["weight"] / peers["multiple"]).groupby(peers["driver"]).sum()
        assert np.allclose(drivers["figure"] * multiple[drivers.index], drivers["value"])
        assert company not in set(peers["peer"])
        assert explanation.low < explanation.value < explanation.high


def test_a_private_company_is_valued_from_its_fundamentals(market, accounts, dates):
    twin = accounts[accounts["as_of"] == dates[-1]].iloc[[0]]
    later = dates[-1] + pd.Timedelta(days=9)
    private = twin.assign(company="Private", market_cap=np.nan, as_of=later)
    industries = pd.concat([market.industries, market.industries[:1].set_axis(["Private"])])
    result = peermap.value(market.returns, pd.concat([accounts, private]), industries=industries)
    explanation = result.explain("Private")
    assert explanation.value == pytest.approx(twin["market_cap"].item(), rel=0.3)
    assert not explanation.drivers["method"].str.contains("returns").any()


def test_no_returns_are_needed_at_all(accounts):
    errors = peermap.value(fundamentals=accounts).errors["sales"]
    assert errors["selected"] < errors["market"]


def test_losses_and_gaps_give_no_estimate_and_are_no_peers(market, accounts):
    accounts.loc[accounts["company"] == "SIM00000", "earnings"] = -5e12
    accounts.loc[accounts["company"] == "SIM00001", "earnings"] = np.nan
    result = peermap.value(market.returns, accounts)
    by_driver = result.estimates.groupby("driver")["company"].unique().map(set)
    assert by_driver["sales"] - by_driver["earnings"] == {"SIM00000", "SIM00001"}
    assert (result.estimates["estimate"] > 0).all()
    assert result.scores.query("driver == 'earnings'")["coverage"].eq(78 / 80).all()


def test_a_tiny_group_gets_the_whole_market(market, accounts):
    labels = pd.Series(["few"] * 3 + ["enough"] * 4 + ["rest"] * 73, market.returns.columns)
    result = peermap.value(None, accounts, industries=labels.to_frame("sector"), drivers="sales")
    wide = result.estimates.pivot_table("estimate", "company", "method")
    (level,) = result.candidates.query("granularity == 'industry'")["method"].unique()
    assert (wide[level] == wide["market"]).tolist() == [True] * 3 + [False] * 77


def test_four_companies_are_enough(market, accounts):
    few = accounts[accounts["company"] < "SIM00004"]
    result = peermap.value(market.returns, few)
    assert len(result.values) == 2 * 4 * 4
    assert len(result.explain("SIM00000").peers) == 4 * 3


def test_own_drivers(market, accounts):
    accounts["subscribers"] = accounts["earnings"] / 300
    result = peermap.value(market.returns, accounts, drivers="subscribers")
    assert result.errors.loc["selected", "subscribers"] < 0.15
    only_own = accounts[["as_of", "company", "market_cap", "subscribers"]].assign(price=9.0)
    assert set(peermap.value(market.returns, only_own).values["driver"]) == {"subscribers"}


def test_corrections_exclude_and_move(market, accounts):
    sectors = market.sectors
    moved, target = sectors.idxmin(), sectors.idxmax()
    corrections = pd.concat([correction("exclude", "SIM00050"), correction("move", moved, target)])
    result = peermap.value(market.returns, accounts, corrections=corrections, drivers="earnings")
    assert "SIM00050" not in set(result.companies["company"])
    with pytest.raises(peermap.InputError, match="not among the companies"):
        result.explain(moved, peers="SIM00050")
    peers = result.explain(moved).peers
    assert (
        peers.groupby(sectors[peers["peer"]].to_numpy())["weight"].sum().idxmax() == sectors[target]
    )


def test_clustered_peers_are_scored_on_request_and_the_planted_count_wins(
    market, accounts, valuation
):
    assert not valuation.errors.index.str.contains("+", regex=False).any()
    result = peermap.value(
        market.returns, accounts, embedder="none", clusterer="ward", n_groups=[2, 4, 30], jobs=1
    )
    errors = result.candidates.query("method == 'none+ward'").groupby("granularity")["earnings"]
    assert errors.mean().idxmin() == "4 groups"
    assert result.errors.loc["none+ward", "earnings"] < 0.1


@pytest.mark.parametrize(
    ("spoil", "settings", "message"),
    [
        (lambda rows: None, {}, "needs `fundamentals`"),
        (lambda rows: rows[:80].drop(columns="as_of"), {}, "no column as_of"),
        (lambda rows: rows.assign(market_cap="large"), {}, "words in market_cap"),
        (lambda rows: rows.assign(market_cap=0.0), {}, "at least 4 companies"),
        (lambda rows: pd.concat([rows, rows[:1].assign(sales=1.0)]), {}, "SIM00000"),
        (lambda rows: rows.assign(sales=-1.0), {"drivers": "sales"}, "No company could be"),
        (lambda rows: rows, {"drivers": "salse"}, "Choose from"),
        (lambda rows: rows, {"company": "sim00001"}, "Did you mean SIM00001"),
        (lambda rows: rows, {"test_from": "2030-01-01"}, "after the last snapshot"),
        (lambda rows: rows, {"as_of": "2000-01-10"}, "on or before"),
        (lambda rows: rows.assign(debt="high"), {}, "words in debt"),
        (lambda rows: rows.assign(debt=-5.0), {}, "mostly negative"),
        (lambda rows: rows, {"drop": "SIM00001"}, "Name it with `company`"),
        (lambda rows: rows, {"method": "wrad"}, "Unknown method"),
        (lambda rows: rows, {"features": pd.DataFrame({"company": ["A"], "x": [1]})}, "no dates"),
    ],
)
def test_bad_input_names_its_cause(market, accounts, spoil, settings, message):
    with pytest.raises(peermap.InputError, match=message):
        peermap.value(market.returns, spoil(accounts), **settings)


def test_only_members_are_valued_or_are_peers(accounts, dates):
    membership = pd.DataFrame({"company": accounts["company"].unique(), "end": pd.NaT})
    membership.loc[0, "end"] = dates[1]
    result = peermap.value(None, accounts, membership=membership, drivers="sales")
    assert list(result.values.query("company == 'SIM00000'")["as_of"]) == [dates[1]]
    assert "SIM00000" not in result.history.models_on(dates[2]).snapshot.companies


def test_a_method_equals_its_steps_and_each_restart_competes(market, accounts):
    shared = {"drivers": "sales", "n_groups": 4, "restarts": 2, "jobs": 1}
    named = peermap.value(market.returns, accounts, method="residual+pca+kmeans", **shared)
    steps = {"features": "residual", "embedder": "pca", "clusterer": ["kmeans"]}
    in_steps = peermap.value(market.returns, accounts, **steps, **shared)
    pd.testing.assert_frame_equal(named.estimates, in_steps.estimates)
    assert named.candidates.query("method == 'pca+kmeans'")["granularity"].nunique() == 2


def test_one_perplexity_needs_no_list(market, accounts):
    result = peermap.value(market.returns, accounts[-80:], perplexities=5, n_groups=4, jobs=1)
    assert result.candidates["granularity"].str.contains("perplexity=5").any()


def test_a_year_as_test_from_means_its_first_day(accounts, dates):
    result = peermap.value(None, accounts, drivers="sales", test_from=str(dates[0].year))
    assert list(result.companies["as_of"].unique()) == list(dates)


def test_notes_label_a_simulated_market_and_carry_warnings(market, accounts):
    prices = 100 * (1 + market.returns).cumprod()
    prices.iloc[100, 3] *= 100
    result = peermap.value(prices, accounts, drivers="sales")
    assert result.notes[0].startswith("Simulated market")
    assert any(note.startswith("Warning") and "SIM00003" in note for note in result.notes)
    assert repr(result).startswith("Simulated market.")


@pytest.mark.usefixtures("unpainted")
def test_a_run_with_another_clusterer_is_refused_the_folder(market, accounts, tmp_path):
    shared = {"drivers": "sales", "n_groups": 4, "embedder": "pca", "jobs": 1, "out": tmp_path}
    peermap.value(market.returns, accounts, clusterer=AgglomerativeClustering(), **shared)
    single = AgglomerativeClustering(linkage="single")
    with pytest.raises(peermap.InputError, match="another run"):
        peermap.value(market.returns, accounts, clusterer=single, **shared)
