"""Share classes count as one company, and nothing else does."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.data.listings import same_accounts
from peermap.valuation.snapshot import co_movement
from tests.valuation.accounts import simulate_fundamentals

OWN, OTHER = "SIM00007", "CLASS B"
FIGURES = ["earnings", "ebitda", "book_value", "sales"]
WARD = {"embedder": "none", "clusterer": "ward", "n_groups": 4, "jobs": 1}


def with_second_class(market, accounts, clue):
    returns, rows = market.returns.copy(), accounts[accounts["company"] == OWN].copy()
    if clue == "returns":
        noise = np.random.default_rng(0).normal(0, 0.1 * returns[OWN].std(), len(returns))
        returns[OTHER] = returns[OWN] + noise
        rows[FIGURES] *= 0.4
    elif clue == "late accounts":
        rows.loc[rows.index[0], FIGURES] *= 3
    elif clue == "early accounts":
        rows.loc[rows.index[1:], "sales"] *= 3
    else:
        rows[FIGURES] *= [1.001, 1, np.nan, 0.999]
    return returns, pd.concat([accounts, rows.assign(company=OTHER)], ignore_index=True)


@pytest.mark.parametrize("clue", ["accounts", "returns", "late accounts", "early accounts"])
def test_neither_class_is_valued_by_either_market_cap(market, accounts, clue):
    returns, accounts = with_second_class(market, accounts, clue)
    before = peermap.value(returns, accounts, industries=market.industries, **WARD)
    accounts.loc[accounts["company"] == OWN, "market_cap"] *= 30
    accounts.loc[accounts["company"] == OTHER, "market_cap"] = np.nan
    after = peermap.value(returns, accounts, industries=market.industries, **WARD)

    for table in ("companies", "estimates", "values"):
        own = [
            getattr(run, table).set_index("company").loc[[OWN, OTHER]] for run in (before, after)
        ]
        assert_frame_equal(*(rows.drop(columns="market_cap") for rows in own), check_exact=True)
    assert f"{OTHER} = {OWN}" in " ".join(before.notes)
    for name in (OWN, OTHER):
        explanation = before.explain(name)
        peers = explanation.peers
        assert not peers["peer"].isin([OWN, OTHER]).any()
        yields = (peers["weight"] / peers["multiple"]).groupby(peers["driver"], sort=False).sum()
        assert np.allclose(1 / yields, explanation.drivers["multiple"])


def test_a_company_is_one_peer_however_often_it_is_listed(market, accounts, valuation):
    copy = accounts[accounts["company"] == OWN].assign(company="Z")
    twice = peermap.value(market.returns, pd.concat([accounts, copy]), industries=market.industries)
    query = "company != 'Z' and method in ['market', 'SIM2']"
    assert_frame_equal(
        *(run.estimates.query(query).reset_index(drop=True) for run in (twice, valuation))
    )


def test_decide_keeps_one_listing_of_a_company(market, accounts, dates):
    table = accounts[accounts["as_of"] == dates[-1]]
    table = pd.concat([table, table[table["company"] == OWN].assign(company="Z")])
    choice = peermap.decide(table, "valuation-median", features="sales", n_groups=2, jobs=1)
    assert len(choice.groups) == 80
    assert f"{OWN} = Z" in " ".join(choice.notes)


@pytest.fixture(scope="module")
def large():
    return peermap.simulate_market(3000, 250, 11)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda figures: figures,
        lambda figures: figures[["earnings", "sales"]],
        lambda figures: figures.mask(np.random.default_rng(0).random(figures.shape) < 0.2),
        lambda figures: (figures / 1e8).round(),
        lambda figures: figures.assign(**dict.fromkeys(FIGURES[:3], figures["sales"] / 7)),
        lambda figures: figures * 0 + 100,
    ],
    ids=["plain", "two figures", "gaps", "rounded", "proportional", "constant"],
)
def test_no_accounts_match_by_chance_in_a_large_market(large, spoil):
    figures = simulate_fundamentals(large, ["2001-01-01"]).set_index("company")[FIGURES]
    assert same_accounts(spoil(figures)) == []


def test_classes_are_found_in_a_large_market_and_nothing_else(large):
    figures = simulate_fundamentals(large, ["2001-01-01"]).set_index("company")[FIGURES]
    figures.loc[OTHER] = figures.loc[OWN] * 1.001
    returns = large.returns.copy()
    returns[OTHER] = returns[OWN] + 0.2 * returns["SIM00100"]
    for pairs in (same_accounts(figures), co_movement(returns)[2]):
        assert set(map(frozenset, pairs)) == {frozenset([OWN, OTHER])}


def test_a_tight_industry_is_not_one_company():
    random = np.random.default_rng(0)
    returns = random.normal(size=(500, 20)).repeat(8, axis=1) + random.normal(0, 0.1, (500, 160))
    assert co_movement(pd.DataFrame(returns))[2] == []
