"""The table of comparable companies, the bridge to equity, and the analyst's choices."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.valuation.arithmetic import quantiles
from peermap.valuation.ranges import spread
from peermap.valuation.similarity import NO_PEER, most_similar
from tests.valuation.accounts import with_debt

OWN = "SIM00007"
FIGURES = ["earnings", "ebitda", "book_value", "sales"]


@pytest.fixture
def last(accounts, dates):
    return accounts[accounts["as_of"] == dates[-1]].reset_index(drop=True)


def with_private(table, **figures):
    row = {"as_of": table["as_of"].max(), "company": "Private", **figures}
    return pd.concat([table, pd.DataFrame([row])], ignore_index=True)


def test_the_saved_value_is_the_one_that_the_table_gives(valuation, dates):
    companies = valuation.companies
    assert list(companies) == ["as_of", "company", "value", "low", "high", "market_cap"]
    for saved in companies.iloc[[0, 1, 100, 101]].itertuples():
        one = valuation.explain(saved.company, saved.as_of)
        assert [one.value, one.low, one.high] == pytest.approx([saved.value, saved.low, saved.high])
        assert one.value == pytest.approx(one.drivers["value"] @ one.drivers["weight"])
        assert len(one.comparables) == 10
        assert one.comparables["why"].str.contains("correlation").all()
        steps = one.adjustments
        assert np.allclose(steps.drop(columns="used").prod(axis=1), one.drivers["multiple"])


def test_enterprise_multiples_are_bridged_to_equity_and_to_a_share():
    ebitda = np.arange(1.0, 9) * 100
    debt = np.array([0, 900, 100, 2000, 50, 3000, 0, 700.0])
    table = pd.DataFrame({"company": list("ABCDEFGH"), "ebitda": ebitda, "debt": debt})
    table = table.assign(as_of="2024-03-28", cash=40.0, market_cap=8 * ebitda - debt + 40)
    table = with_private(table, ebitda=450.0, debt=1000.0, cash=200.0, shares=70.0)
    net = table.assign(net_debt=table["debt"] - table["cash"]).drop(columns=["debt", "cash"])
    gross = net.assign(enterprise_value=net["market_cap"] + net["net_debt"])
    gross["net_debt"] = gross["net_debt"].where(gross["company"] == "Private")
    for source in (table, net, gross):
        one = peermap.value(fundamentals=source).explain("Private")
        assert one.value == pytest.approx(8 * 450 - 800)
        assert one.per_share == pytest.approx(40)


def test_debt_beyond_the_enterprise_value_is_said_and_leaves_little_weight(last):
    table = with_debt(last)
    table.loc[table["company"] == OWN, "debt"] *= 1000
    one = peermap.value(fundamentals=table).explain(OWN)
    assert one.drivers.query("basis == 'enterprise'")["weight"].sum() < 0.05
    assert "may be worth nothing" in " ".join(one.notes)


def test_a_company_without_its_debt_gets_equity_multiples(last):
    table = with_private(with_debt(last), ebitda=last["ebitda"].median())
    result = peermap.value(fundamentals=table)
    assert list(result.explain("Private").drivers["basis"]) == ["equity"]
    assert "for lack of net debt" in " ".join(result.notes)
    assert result.estimates["estimate"].notna().all()


def test_a_tiny_company_gets_its_industrys_multiple_and_a_warning(market, last):
    # Small companies trade far higher here, which must not be carried on below the smallest.
    last["market_cap"] *= (last["earnings"] / last["earnings"].median()) ** -0.3
    tiny = last.set_index("company").loc[OWN, FIGURES] / 1e4
    industries = pd.concat([market.industries, market.industries.loc[[OWN]].set_axis(["Private"])])
    result = peermap.value(market.returns, with_private(last, **tiny), industries=industries)
    one = result.explain("Private")
    assert set(market.sectors[one.comparables["peer"]]) == {market.sectors[OWN]}
    assert (one.peers["size"] == 1).all()
    assert "unlike all the listed companies" in one.notes[0]


def test_faster_growth_earns_a_higher_multiple_where_the_market_pays_for_it(last):
    growth = pd.Series(np.linspace(-0.2, 0.4, len(last)))
    earlier = last.assign(as_of=last["as_of"] - pd.Timedelta(days=365))
    earlier[FIGURES] = last[FIGURES].div(np.exp(growth), axis=0)
    last["market_cap"] = 15 * last["earnings"] * np.exp(2 * growth)
    alone = peermap.value(fundamentals=last).errors["overall"]["selected"]
    both = peermap.value(fundamentals=pd.concat([earlier, last])).errors["overall"]["selected"]
    assert both < alone / 2


@pytest.mark.parametrize(
    ("column", "bank", "other"), [("gics", "4010", "2010"), ("sector", "Banks", "Tools")]
)
def test_a_bank_is_not_valued_on_sales(last, column, bank, other):
    industries = pd.DataFrame({"company": last["company"], column: [bank, other] * 40})
    weights = peermap.value(None, last, industries=industries).values
    weights = weights.pivot(index="company", columns="driver", values="weight")
    assert (weights[["sales", "ebitda"]][::2] == 0).all(axis=None)
    assert (weights[1::2] > 0).all(axis=None)


def test_a_noisy_multiple_gets_less_weight(last):
    last["market_cap"] = last["earnings"] * np.linspace(14, 16, len(last))
    values = peermap.value(fundamentals=last[:25]).values
    weights = values.groupby("driver")["weight"].mean()
    assert weights["earnings"] > 10 * weights["sales"]


def test_one_outlier_has_a_limited_pull(last):
    usual = peermap.value(fundamentals=last[:25]).explain(OWN)
    last.loc[last["company"] == usual.comparables["peer"][0], "market_cap"] /= 1000
    assert peermap.value(fundamentals=last[:25]).explain(OWN).value > 0.4 * usual.value


def test_ranges_hold_for_easy_and_for_hard_companies():
    random = np.random.default_rng(0)
    is_hard = random.random((4000, 1)) < 0.25
    misses = random.normal(0, np.where(is_hard[:, 0], 0.8, 0.2))
    found = spread(is_hard[:2000] * 1.0, misses[:2000], is_hard[2000:] * 1.0)
    ratios = np.exp(misses[2000:])
    held = pd.Series((found.low <= ratios) & (ratios <= found.high))
    assert held.groupby(is_hard[2000:, 0]).mean().between(0.75, 0.85).all()


def test_peers_drops_and_industries_are_the_analysts(market, valuation):
    usual = valuation.explain(OWN)
    first = usual.comparables["peer"][0]
    dropped = valuation.explain(OWN, drop=[first])
    assert list(dropped.comparables["peer"][:9]) == list(usual.comparables["peer"][1:])
    assert len(dropped.comparables) == 10
    assert dropped.value != usual.value

    named = valuation.explain(OWN, peers=["SIM00070", "SIM00001", "SIM00040"])
    assert sorted(named.comparables["peer"]) == ["SIM00001", "SIM00040", "SIM00070"]
    assert named.comparables["weight"].tolist() == pytest.approx([1 / 3] * 3)

    other = market.sectors.index[market.sectors != market.sectors[OWN]][0]
    code = peermap.read_industries(market.industries).levels([other]).iloc[0, 0]
    within = valuation.explain(OWN, within=code)
    assert set(market.sectors[within.comparables["peer"]]) == {market.sectors[other]}
    assert valuation.explain(OWN).value == usual.value


def test_a_choice_of_peers_changes_that_company_alone(market, accounts, valuation):
    first = valuation.explain(OWN).comparables["peer"][0]
    changed = peermap.value(
        market.returns, accounts, industries=market.industries, company=OWN, drop=first
    )
    differs = changed.companies["value"] != valuation.companies["value"]
    assert changed.companies.loc[differs, "value"].tolist() == [changed.explain(OWN).value]
    assert_frame_equal(changed.estimates, valuation.estimates)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"peers": ["sim00001"]}, "Did you mean SIM00001"),
        ({"drop": ["Nobody"]}, "'Nobody' in `drop`"),
        ({"peers": [OWN, "SIM00001"]}, "its own peer"),
        ({"peers": ["SIM00001"], "drop": ["SIM00001"]}, "No peer is left"),
        ({"peers": ["SIM00001"], "within": "SIM2"}, "not both"),
        ({"within": "Mining"}, "Try one of"),
    ],
)
def test_a_bad_choice_names_its_cause(valuation, choice, message):
    with pytest.raises(peermap.InputError, match=message):
        valuation.explain(OWN, **choice)


@pytest.mark.parametrize("n", [20, 700])
def test_the_most_similar_match_a_full_sort(n):
    scores = np.random.default_rng(0).random((3, n))
    scores[:, ::7] = -np.inf
    for row, peers in zip(scores, most_similar(scores, 20), strict=True):
        expected = [column for column in (-row).argsort() if column % 7][:20]
        assert list(peers) == expected + [NO_PEER] * (20 - len(expected))


def test_quantiles_match_numpy():
    values = np.random.default_rng(0).random((50, 12))
    values[values < 0.3] = np.nan
    expected = np.nanquantile(values, 0.25, axis=1, keepdims=True)
    assert np.allclose(quantiles(values, 0.25, axis=1), expected)


def test_one_numeric_id_can_be_dropped():
    accounts = pd.DataFrame({"company": range(1, 7), "earnings": range(1, 7)})
    accounts = accounts.assign(as_of="2024-03-28", market_cap=[10, 20, 30, 40, 50, None])
    explanation = peermap.value(fundamentals=accounts).explain(6, drop=1)
    assert sorted(explanation.comparables["peer"]) == ["2", "3", "4", "5"]
