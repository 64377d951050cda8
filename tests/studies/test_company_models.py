import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.testing import ConformanceError, check_plugin
from tests.studies.test_calendars import QUICK


@pytest.fixture(scope="module")
def caps(market):
    dates = market.returns.index
    sizes = np.random.default_rng(0).lognormal(20, 1, (2, 32))
    tables = [
        pd.DataFrame({"company": market.returns.columns, "as_of": date, "market_cap": size})
        for date, size in zip([dates[0], pd.Timestamp("2000-09-29")], sizes, strict=True)
    ]
    return pd.concat(tables, ignore_index=True)


class Pair:
    """Long the first company and short the second, by the same amount."""

    def __init__(self):
        self.calls = []

    def allocate(self, returns, groups, *, held, companies):
        self.calls.append((returns, held, companies))
        return pd.Series([0.5, -0.5], returns.columns[:2])


def test_a_dollar_neutral_book_earns_its_spread_and_sees_only_the_past(market, caps):
    model = Pair()
    settings = QUICK | {"cost": 0, "features": caps, "industries": market.industries}
    study = peermap.backtest(market.returns, **settings, model=model, objective="peer-r2")
    first, second = market.returns.loc["2000-09-01"].iloc[:2]
    assert study.returns.loc["2000-09-01", "TS_auto"] == pytest.approx((first - second) / 2)
    calls = {returns.index[-1]: (held, known) for returns, held, known in model.calls}
    for close, (_, known) in calls.items():
        assert known["as_of"].max() == caps["as_of"][caps["as_of"] <= close].max()
        assert {"SIM2", "market_cap", "tradable"} <= set(known)
    close = pd.Timestamp("2000-08-31")
    drifted = study.weights.loc[close] * (1 + market.returns.loc[close])
    np.testing.assert_allclose(calls[close][0], drifted / (1 + study.returns["TS_auto"][close]))


@pytest.mark.usefixtures("unpainted")
def test_value_weights_follow_the_dated_caps_and_verify(market, caps, tmp_path):
    settings = QUICK | {"model": "value-weighted", "features": caps}
    study = peermap.backtest(market.returns, **settings, out=tmp_path)
    groups = study.groups.query("strategy == 'TS_4' and start == start.min()")
    groups = groups.set_index("company")["group"]
    sizes = caps[32:].set_index("company")["market_cap"]
    expected = sizes / sizes.groupby(groups).transform("sum") / 4
    np.testing.assert_allclose(study.weights.loc["2000-10-02"], expected)
    assert study.selections["validation_score"].notna().all()
    assert peermap.verify(tmp_path, market.returns, jobs=1).ok
    with pytest.raises(peermap.InputError, match="needs market_cap"):
        peermap.backtest(market.returns, **settings | {"features": None})


def test_market_caps_shape_the_groups_only_on_request(market, caps):
    def study(**settings):
        return peermap.backtest(market.returns, **QUICK, model=Pair(), **settings)

    plain = study()
    with_caps = study(features=caps)
    assert_frame_equal(with_caps.groups, plain.groups)
    assert any("do not shape the groups" in note for note in with_caps.notes)
    assert not study(features=caps, feature_weight=0.9).groups.equals(plain.groups)


def test_rolling_validation_asks_on_every_day(market):
    model = Pair()
    returns = market.returns[:165]
    study = peermap.backtest(returns, **QUICK, model=model, validation_weights="rolling")
    spread = (returns.iloc[120:160, 0] - returns.iloc[120:160, 1]) / 2
    assert study.selections["validation_score"][0] == pytest.approx(-252 * spread.var())
    assert [call[0].index[-1] for call in model.calls[:40]] == list(returns.index[119:159])


class Stranger:
    def allocate(self, returns, groups, *, held, companies):
        return pd.Series({"NOBODY": 1.0})


class Unnamed:
    def allocate(self, returns, groups, *, held, companies):
        return np.ones(len(groups))


class Meddler:
    def allocate(self, returns, groups, *, held, companies):
        held.iloc[0] = 1.0
        return held


class Forgetless:
    calls = 0

    def allocate(self, returns, groups, *, held, companies):
        self.calls += 1
        return held + self.calls


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        (Stranger(), "weight to 'NOBODY'"),
        (Unnamed(), "did not return a Series"),
        (Meddler(), "modifies the arguments"),
        (Forgetless(), "carries state"),
    ],
)
def test_the_conformance_check_names_the_fault(model, fault):
    with pytest.raises(ConformanceError, match=fault):
        check_plugin("model", model)


def test_the_defaults_and_what_perplexities_select(market):
    windows = {"training": 120, "validation": 40, "jobs": 1}
    study = peermap.backtest(market.returns[:190], **windows)
    names = ["method", "model", "rebalance", "cost", "groups"]
    chosen = [study.manifest["settings"][name] for name in names]
    assert chosen == ["default", "least-variance", "monthly", 10, [10, 25]]
    assert (study.weights >= 0).all(axis=None) and study.weights.iloc[0].max() <= 2 / 32
    today = peermap.weights(market.returns[:190], perplexities=5, groups=4, **windows)
    assert [plugin["name"] for plugin in today.manifest["plugins"][:2]] == ["tsne", "specc"]
