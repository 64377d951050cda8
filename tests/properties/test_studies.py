"""Invariants of a whole backtest, for every registered plugin."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import peermap
from peermap.engine.market import Market
from peermap.registry import make
from tests.properties.plugins import REGISTERED

MARKET = peermap.simulate_market(20, 120, 3)
RETURNS, OTHER = MARKET.returns, peermap.simulate_market(20, 120, 3, seed=1).returns
FIRST_TEST_ROW, SECOND_REFIT = 80, 100
SMALL = {
    **{"training": 60, "validation": 20, "estimation": 50, "refit": 20, "rebalance": 10},
    **{"embedder": "pca", "clusterer": "ward", "groups": [3], "perplexities": [4], "restarts": 2},
    **{"industries": MARKET.industries, "benchmarks": [], "full_model": False, "cost": 5},
    **{"random_paths": 2, "bootstrap": 10, "jobs": 1, "cache": False},
}
CAPS = pd.DataFrame(
    {"company": RETURNS.columns, "as_of": RETURNS.index[0], "market_cap": range(1, 21)}
)
PAPER = {"embedder": "tsne", "clusterer": "specc", "benchmarks": ["industry", "random"]}


def teams():
    """Every plugin that sees returns, in as few studies as can hold one of each kind.

    None hides another's leak, since groups, scores, weights and returns are each compared.
    """
    found = defaultdict(dict)
    for kind, plugins in REGISTERED.groupby("kind"):
        for position, name in enumerate(plugins["name"]):
            if kind == "objective" and getattr(make(kind, name).instance, "cross_sectional", False):
                continue
            found[position]["benchmarks" if kind == "benchmark" else kind] = name
    return list(found.values())


def backtest(returns, **settings):
    return peermap.backtest(returns, **SMALL | settings)


def decided_by(study, row):
    """All that must be known before the returns of `row` are."""
    date = RETURNS.index[row]
    choices = study.selections[["start", "embedder", "clusterer", "restart", "validation_score"]]
    return [
        study.groups.query("start <= @date").reset_index(drop=True),
        choices[choices["start"] <= date],
        study.weights[:date],
        study.returns[:date][:-1],
    ]


def assert_no_look_ahead(row, **settings):
    future = OTHER[row:].copy()
    future.iloc[3:, 0] = np.nan  # a delisting, which must not be foreseen either
    true, other = (backtest(r, **settings) for r in (RETURNS, pd.concat([RETURNS[:row], future])))
    for one, another in zip(decided_by(true, row), decided_by(other, row), strict=True):
        pd.testing.assert_frame_equal(one, another, check_exact=True)
    assert true.weights.iloc[row - FIRST_TEST_ROW].any()
    assert not true.returns.equals(other.returns)
    assert true.manifest["failures"] == []


@pytest.mark.parametrize("team", teams(), ids=lambda team: "+".join(team.values()))
def test_no_plugin_looks_ahead(team):
    # One trade at each refit. A second would fall after the day that is checked, or long before.
    settings = team | {"rebalance": 20}
    if "model" in team and make("model", team["model"]).required_features:
        settings["features"] = CAPS
    assert_no_look_ahead(SECOND_REFIT, **settings)


@settings(max_examples=4)
@given(
    row=st.integers(FIRST_TEST_ROW, 115),
    features=st.sampled_from(["raw", "standardised", "residual", "cleaned"]),
    validation_weights=st.sampled_from(["frozen", "rolling"]),
)
def test_no_day_and_no_scaling_looks_ahead(row, **settings):
    assert_no_look_ahead(row, rebalance=1, full_model=True, **settings)


def test_a_leak_of_one_day_would_be_caught(monkeypatch):
    honest = Market.of
    monkeypatch.setattr(
        Market,
        "of",
        lambda returns, *rest, observed, **more: honest(
            returns, *rest, observed=observed.shift(-1), **more
        ),
    )
    with pytest.raises(AssertionError, match="are different"):
        assert_no_look_ahead(SECOND_REFIT)


@pytest.fixture(scope="module")
def paper():
    return backtest(RETURNS, **PAPER)


@pytest.mark.parametrize("seed", range(2))
def test_reordered_companies_give_the_same_study(paper, seed):
    order = np.random.default_rng(seed).permutation(20)
    study = backtest(RETURNS.iloc[:, order], **PAPER, industries=MARKET.industries[::-1])
    pd.testing.assert_frame_equal(study.groups, paper.groups)
    pd.testing.assert_frame_equal(study.returns, paper.returns, check_exact=True)


@pytest.mark.parametrize("scale", [0.5, 2])  # exact, so that rounding decides nothing
def test_scaled_returns_give_the_same_groups(paper, scale):
    pd.testing.assert_frame_equal(backtest(RETURNS * scale, **PAPER).groups, paper.groups)


def test_a_strategy_is_independent_of_the_rest_of_the_grid(paper):
    wider = backtest(RETURNS, **PAPER, groups=[2, 3, 5])
    rows = paper.returns.columns.drop("TS_auto")
    pd.testing.assert_frame_equal(wider.returns[rows], paper.returns[rows])


def test_company_weights_sum_to_one_and_random_groups_keep_their_sizes(paper):
    assert np.allclose(paper.weights.sum(axis=1), 1)
    sizes = paper.groups.groupby(["strategy", "start"])["group"].agg(
        lambda groups: sorted(groups.value_counts())
    )
    assert sizes["RND_3"].tolist() == sizes["TS_3"].tolist()
