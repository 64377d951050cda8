import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.engine import selection


def test_table_1_has_every_row_in_order(saved):
    assert list(saved.table.columns[:4]) == ["strategy", "groups", "sharpe", "standard_error"]
    assert saved.table.set_index("strategy")["groups"].drop("TS_auto").to_dict() == {
        **{"TS_2": 2, "TS_4": 4, "RND_2": 2, "RND_4": 4, "RNDsel_2": 2, "RNDsel_4": 4},
        **{"MW_full": 32, "N_full": 1, "SIM2": 4, "SIM4": 8},
    }
    assert saved.table["strategy"].tolist()[:4] == ["TS_2", "TS_4", "RND_2", "RND_4"]


def test_returns_follow_from_the_groups_and_the_prices(market, small):
    study, returns = peermap.replicate(market.returns, **small), market.returns
    for strategy in ["TS_4", "TS_auto", "RND_2", "SIM2", "MW_full"]:
        groups = study.groups[study.groups["strategy"] == strategy]
        for date in study.returns.index[::13]:
            current = groups[groups["start"] == groups["start"][groups["start"] <= date].max()]
            means = returns.T.groupby(current.set_index("company")["group"]).mean().T
            window = means[means.index < date].tail(80)
            direction = np.linalg.solve(window.cov(), window.mean())
            expected = means.loc[date] @ direction / direction.sum()
            assert study.returns.loc[date, strategy] == pytest.approx(expected, rel=1e-7)


def test_one_group_is_n_full_and_one_company_a_group_is_mw_full(market, small):
    returns = peermap.replicate(market.returns, **small | {"groups": [1, 32]}).returns
    np.testing.assert_allclose(returns["TS_1"], market.returns.iloc[160:].mean(axis="columns"))
    np.testing.assert_allclose(returns[["TS_1", "TS_32"]], returns[["N_full", "MW_full"]])


@pytest.fixture(scope="module")
def with_gaps(market):
    """Returns with a late listing, a delisting and one missing day."""
    returns = market.returns.copy()
    returns.iloc[:35, 0] = returns.iloc[180:, 1] = returns.iloc[170, 2] = np.nan
    return returns


def on_the_default_grid(returns, capped):
    """A study whose perplexities adapt to the number of companies."""
    settings = capped | {"method": "paper", "perplexities": None, "restarts": 1}
    return peermap.backtest(returns, **settings)


@pytest.fixture(scope="module")
def study_with_gaps(with_gaps, capped):
    return on_the_default_grid(with_gaps, capped)


@pytest.mark.parametrize("day", [160, 199, 200, 231])
def test_later_returns_entries_and_exits_change_nothing_before_them(
    with_gaps, study_with_gaps, capped, day
):
    changed = with_gaps.copy()
    changed.iloc[day:] = np.random.default_rng(day).normal(0, 0.02, changed.iloc[day:].shape)
    changed.iloc[day + 3 :, 5:12] = np.nan
    first = study_with_gaps
    second = on_the_default_grid(changed, capped)
    date = with_gaps.index[day]
    assert_frame_equal(first.weights[:date], second.weights[:date], check_exact=True)
    assert_frame_equal(first.returns[:date][:-1], second.returns[:date][:-1], check_exact=True)
    groups = [s.groups[s.groups["start"] <= date].reset_index(drop=True) for s in (first, second)]
    assert_frame_equal(*groups)
    assert not first.returns.equals(second.returns)


def test_companies_enter_with_enough_history_and_leave_once_they_stop(with_gaps, unrivalled):
    study = peermap.backtest(with_gaps, **unrivalled | {"groups": 1})
    is_held = (study.weights != 0).set_axis(range(160, 260))
    assert is_held.iloc[:, 0].idxmax() == 200
    # One missing close may only be late, so it takes a second to cause a sale.
    assert is_held.index[is_held.iloc[:, 1]].max() == 181
    assert is_held.iloc[:, 2].all()
    np.testing.assert_allclose(study.weights.sum(axis="columns"), 1)


def test_membership_is_honoured_as_of_each_date(market, unrivalled):
    dates, ids = market.returns.index, market.returns.columns
    membership = pd.DataFrame({"company": ids, "start": dates[0], "end": dates[-1]})
    membership.loc[0, "start"], membership.loc[1, "end"] = dates[170], dates[210]
    study = peermap.backtest(market.returns, **unrivalled | {"groups": 1}, membership=membership)
    is_held = study.weights != 0
    assert is_held[ids[0]].idxmax() == dates[200]
    assert is_held.index[is_held[ids[1]]].max() == dates[211]


def test_corrections_hold_from_the_close_of_their_date(market, capped):
    dates, (moved, target, dropped) = market.returns.index, market.returns.columns[:3]
    corrections = pd.DataFrame(
        {"date": dates[210], "action": ["move", "exclude"], "company": [moved, dropped]}
    ).assign(target=[target, ""])
    settings = capped | {"groups": 8}
    plain = peermap.backtest(market.returns, **settings)
    corrected = peermap.backtest(market.returns, **settings, corrections=corrections)
    assert_frame_equal(plain.returns[: dates[210]], corrected.returns[: dates[210]])
    later = corrected.groups[corrected.groups["start"] > dates[210]]
    assert later["start"].min() == dates[211] and dropped not in set(later["company"])
    groups = later[later["strategy"] == "TS_8"].pivot(index="start", columns="company")["group"]
    assert (groups[moved] == groups[target]).all()


def test_two_workers_give_identical_tables(market, small, saved):
    again = peermap.replicate(
        market.returns, **small | {"jobs": 2, "cost": 3}, seeds=2, cache=False
    )
    for name in ["table", "trading", "returns", "groups", "selections", "seeds", "maps"]:
        assert_frame_equal(getattr(again, name), getattr(saved, name), check_exact=True)


def test_a_later_seed_is_that_seeds_own_study(market, small, saved):
    alone = peermap.replicate(market.returns, **small | {"cost": 3}, seed=1)
    assert saved.seeds.query("seed == 1")["sharpe"].tolist() == alone.table["sharpe"].tolist()
    assert not alone.table["sharpe"].equals(saved.table["sharpe"])


def test_another_model_reuses_the_maps_and_groups(market, small, saved, monkeypatch):
    recalled, evaluate = [], selection.evaluate_map

    def spy(*arguments):
        recalled.append(arguments[-1] is not None)
        return evaluate(*arguments)

    monkeypatch.setattr(selection, "evaluate_map", spy)
    peermap.replicate(market.returns, **small, model="min-variance")
    peermap.replicate(market.returns * 1.01, **small)
    assert recalled == [True] * 6 + [False] * 6


def test_ts_auto_takes_the_best_validation_score(saved):
    best = saved.selections.loc[saved.selections.groupby("start")["validation_score"].idxmax()]
    assert best["chosen"].all() and saved.selections["chosen"].sum() == 3
    counts = saved.groups.query("strategy == 'TS_auto'").groupby("start")["group"].nunique()
    assert counts.tolist() == best["groups"].tolist()


def test_random_groups_keep_the_winners_sizes(saved):
    labels = saved.record.labels[0]
    sizes = {
        name: np.sort(np.apply_along_axis(np.bincount, 2, labels[name]))
        for name in ("TS_4", "RND_4")
    }
    assert (sizes["RND_4"] == sizes["TS_4"]).all()
    assert len(np.unique(labels["RND_4"][0], axis=0)) == 3


def test_capped_tangency_is_never_reversed_and_is_capped(market, small):
    falling = market.returns - 0.004
    paper = peermap.replicate(falling, **small)
    safe = peermap.backtest(falling, **small, model="capped-tangency")
    assert paper.table["reversed_days"].max() > 50 and paper.table["peak_leverage"].max() > 5
    assert safe.table["reversed_days"].max() == 0 and safe.table["peak_leverage"].max() < 2.0001


def test_monthly_data_annualise_over_twelve_periods_net_of_the_risk_free_rate():
    returns = peermap.simulate_market(20, 100, 4).returns
    returns = returns.set_axis(pd.date_range("2000-01-31", periods=100, freq="ME"))
    risk_free = pd.Series(0.001, returns.index)
    study = peermap.backtest(returns, risk_free=risk_free, groups=2, cost=0, jobs=1)
    excess = returns.iloc[72:].mean(axis="columns") - 0.001
    sharpe = study.table.set_index("strategy").loc["N_full", "sharpe"]
    assert sharpe == pytest.approx(excess.mean() / excess.std() * np.sqrt(12))


class Patchy:
    """Splits by the first coordinate, but fails for 4 groups and for odd seeds."""

    def partition(self, points, n_groups, seeds):
        if 4 in n_groups or any(seed % 2 for seed in seeds):
            raise ValueError("unlucky")
        ranks = points[:, 0].argsort().argsort()
        return np.array([[ranks * k // len(points)] * len(seeds) for k in n_groups])


def test_failed_candidates_are_counted_and_neither_win_nor_stop_the_run(market, capped):
    study = peermap.backtest(market.returns, **capped | {"restarts": 6}, clusterer=Patchy())
    table, failed = study.table.set_index("strategy"), study.selections.groupby("groups")["failed"]
    assert 0 < failed.sum()[2] < 18 == failed.sum()[4]
    assert table.loc[["TS_2", "TS_4"], "failed_days"].tolist() == [0, 100]
    assert np.isfinite(table.loc["TS_2", "sharpe"]) and np.isnan(table.loc["TS_4", "sharpe"])
    assert any("Patchy" in line and "unlucky" in line for line in study.manifest["failures"])
    with pytest.raises(peermap.PluginError, match=r"Every candidate failed.*Patchy"):
        peermap.backtest(market.returns, **capped | {"groups": 4}, clusterer=Patchy())


def test_a_clusterer_that_returns_nonsense_harms_no_other(market, unrivalled):
    class Nonsense:
        def partition(self, points, n_groups, seeds):
            return "groups"

    mixed = peermap.backtest(market.returns, **unrivalled, clusterer=[Nonsense(), "ward"])
    alone = peermap.backtest(market.returns, **unrivalled, clusterer="ward")
    assert_frame_equal(mixed.weights, alone.weights)
    assert any("Nonsense" in line for line in mixed.manifest["failures"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"training": 250}, r"250 training \+ 40 validation"),
        ({"perplexities": [4, 11]}, "Perplexity 11 is too large for 32 companies"),
        ({"groups": [33]}, r"more groups \(33\) than companies \(32\)"),
        ({"estimation": 30}, "singular covariance.*`full_model=False`"),
        ({"estimation": 4, "full_model": False}, "singular covariance for 4 groups"),
        ({"clusterer": "spec"}, "Unknown clusterer 'spec'"),
        ({"method": "papre"}, "Unknown method 'papre'"),
        ({"estimation": 121}, "Shorten `estimation`"),
        ({"feature_weight": 2}, "`feature_weight` runs from 0 to 1"),
        ({"cost": -1}, "`cost` cannot be -1"),
        ({"options": {"tsne": {"step": 3}}}, "setting tsne.step"),
    ],
)
def test_bad_input_is_refused_before_any_map(market, small, change, cause, monkeypatch):
    monkeypatch.setattr(selection, "evaluate_map", None)
    with pytest.raises(peermap.InputError, match=cause):
        peermap.replicate(market.returns, **small | change)


@pytest.mark.parametrize("rebalance", [1, 21])
@pytest.mark.parametrize("gap", [1, 30])
def test_a_crash_that_ends_a_halt_is_booked_even_after_a_sale(market, unrivalled, rebalance, gap):
    prices = 100 * (1 + market.returns * 1e-3).cumprod()
    prices.iloc[190:, 0] *= 0.2
    prices.iloc[190 : 190 + gap, 0] = np.nan
    settings = unrivalled | {"groups": 1, "embedder": "none", "rebalance": rebalance}
    returns = peermap.backtest(prices, **settings).returns["N_full"]
    # So extreme a print counts once the next price confirms it.
    assert returns[prices.index[191 + gap]] == pytest.approx(-0.8 / 32, abs=2e-4)
    assert returns.abs().nlargest(2).iloc[1] < 2e-4


def test_a_move_keeps_the_rebalancing_calendar_and_the_other_rows(market, capped):
    dates, (moved, target) = market.returns.index, market.returns.columns[:2]
    move = {"date": [dates[165]], "action": "move", "company": moved, "target": target}
    settings = capped | {"groups": 8, "rebalance": 21}
    plain = peermap.backtest(market.returns, **settings)
    corrected = peermap.backtest(market.returns, **settings, corrections=pd.DataFrame(move))
    assert corrected.groups["start"].unique()[1] == dates[181]
    others = ["N_full", "MW_full", "SIM2"]
    assert_frame_equal(plain.returns[others], corrected.returns[others], rtol=1e-6)


def test_an_industry_column_that_ends_in_a_number_is_not_a_count_of_groups(market, capped):
    labels = market.sectors.map("abcd".__getitem__).rename("sector_1")
    table = peermap.backtest(market.returns, **capped | {"industries": labels}).table
    assert table.set_index("strategy").loc["sector-1", "groups"] == 4
