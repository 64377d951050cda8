import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import peermap
from peermap import InputError, classify

MARKET = peermap.simulate_market(48, 600, 4)
RETURNS, SECTORS = MARKET.returns, MARKET.sectors
IDS, DATES = RETURNS.columns, RETURNS.index


def agreement(result, truth=SECTORS):
    return adjusted_rand_score(result.groups, truth[result.groups.index])


def figures(kinds):
    noise = np.random.default_rng(0).normal(0, 0.05, (len(kinds), 2))
    columns = {"sales": 1e9 * (kinds + noise[:, 0]), "margin": 1e-3 * (kinds % 2 + noise[:, 1])}
    return pd.DataFrame(columns)


def test_the_number_of_groups_is_chosen_on_held_out_returns():
    result = classify(RETURNS)
    assert agreement(result) == 1
    assert result.candidates["groups"].tolist() == list(range(2, 17))
    assert result.as_of == DATES[-1]


def test_validation_scores_are_out_of_sample():
    noise = peermap.simulate_market(48, 80, 4, sector_strength=0).returns
    assert classify(noise, [8, 12]).candidates["score"].max() < 0.05


def test_nothing_after_the_date_is_used_and_order_does_not_matter():
    changed = RETURNS.iloc[:, ::-1].copy()
    changed.iloc[400:, :20] = np.nan
    early, cut = classify(changed, [7, 9], as_of=DATES[399]), classify(RETURNS.iloc[:400], [7, 9])
    pd.testing.assert_frame_equal(early.table, cut.table)
    pd.testing.assert_frame_equal(early.candidates, cut.candidates)


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "paper", "restarts": 3},
        {"method": "standardised+pca+ward", "options": {"pca": {"n_components": [1, 4]}}},
        {"clusterer": AgglomerativeClustering()},
        {"remove_factors": 1},
    ],
)
def test_other_methods_find_the_sectors(settings):
    assert agreement(classify(RETURNS, 4, jobs=1, **settings)) > 0.9


@pytest.mark.parametrize(("rule", "rows"), [("W", "260"), ("ME", "60")])
def test_weekly_and_monthly_returns_use_five_years(rule, rows):
    market = peermap.simulate_market(24, 1600, 3, sector_strength=2)
    result = classify((1 + market.returns).resample(rule).prod() - 1, [2, 3])
    assert agreement(result, market.sectors) == 1
    assert f"Formed on {rows} returns" in " ".join(result.notes)


def test_late_listings_are_placed_and_dead_companies_left_out():
    returns = RETURNS.mask(np.random.default_rng(0).random(RETURNS.shape) < 0.05)
    returns.iloc[:-150, 0] = returns.iloc[:-20, 1] = returns.iloc[-30:, 2] = np.nan
    result = classify(returns, 4)
    assert agreement(result) == 1
    assert result.left_out.to_dict() == {
        IDS[1]: "fewer than 63 returns",
        IDS[2]: "no recent return",
    }
    assert f"nearest group: {IDS[0]}" in " ".join(result.notes)


def test_the_window_shortens_when_most_companies_are_young():
    returns = RETURNS.copy()
    returns.iloc[:-200, 5:] = np.nan
    assert classify(returns, 4).features.shape == (48, 200)


def test_a_company_between_two_sectors_has_low_confidence():
    returns = RETURNS.assign(
        MIXED=RETURNS.loc[:, SECTORS < 2].mean(axis=1) + RETURNS.iloc[::-1, 0].to_numpy()
    )
    confidence = classify(returns, 4).confidence
    assert 0.4 < confidence["MIXED"] < 0.7 < 0.8 < confidence.drop("MIXED").min()


def test_groups_are_named_for_their_industries_or_members():
    labels = SECTORS.map({0: "Banks", 1: "Oil", 2: "Food", 3: "Food"}).rename("sector")
    labels[SECTORS.index[SECTORS == 1][:6]] = "Gas"
    named = classify(RETURNS, 4, industries=labels)
    assert {name.partition(" (")[0] for name in named.names} == {"Banks", "Food", "Mixed"}
    plain = classify(RETURNS, 4)
    for group, name in plain.names.items():
        assert plain.groups[name.split(", ")].tolist() == [group] * 3


def test_features_alone_count_whatever_their_units():
    result = classify(features=figures(SECTORS).assign(city="Oslo"))
    assert agreement(result) == 1
    assert result.as_of is None
    assert result.confidence.min() > 0.8


def test_the_feature_weight_moves_between_returns_and_features():
    kinds = pd.Series(np.arange(48) % 4, IDS)
    for weight, truth in [(0.05, SECTORS), (0.95, kinds)]:
        result = classify(RETURNS, 4, features=figures(kinds), feature_weight=weight)
        assert agreement(result, truth) == 1


def test_features_published_later_are_not_used():
    kinds = pd.Series(np.arange(48) % 4, IDS)
    dated = pd.concat(
        [figures(SECTORS).assign(as_of="2020-01-31"), figures(kinds).assign(as_of="2021-01-31")]
    )
    assert agreement(classify(n_groups=4, features=dated, as_of="2020-12-31")) == 1
    result = classify(n_groups=4, features=dated, history=1)
    assert (agreement(result.earlier[0]), agreement(result, kinds)) == (1, 1)


def test_features_too_recent_for_validation_still_count():
    recent = figures(SECTORS).assign(as_of=DATES[-5])
    assert agreement(classify(RETURNS, [3, 4], features=recent)) == 1


def test_corrections_hold_from_their_date():
    moved, target = SECTORS.index[SECTORS == 0][0], SECTORS.index[SECTORS == 1][0]
    gone = SECTORS.index[SECTORS == 2][0]
    corrections = pd.DataFrame(
        {"date": f"{DATES[500]:%F}", "action": ["move", "exclude"]}
        | {"company": [moved, gone], "target": [target, ""]}
    )
    result = classify(RETURNS, 4, corrections=corrections, history=1)
    assert agreement(result.earlier[0]) == 1
    assert result.groups[moved] == result.groups[target]
    assert result.confidence[moved] < 0.1
    assert result.left_out.to_dict() == {gone: "excluded by a correction"}
    assert "1 to move, 1 to exclude" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"returns": None}, "nothing to group by"),
        ({"n_groups": 49}, "more groups"),
        ({"n_groups": 2.5}, "whole numbers"),
        ({"n_groups": 0}, "whole numbers"),
        ({"returns": RETURNS.iloc[:5]}, "at least 10 returns"),
        ({"returns": RETURNS.iloc[:11]}, "none for choosing"),
        ({"returns": RETURNS.iloc[:, :2]}, "at least 3 companies"),
        ({"method": "wart"}, "Unknown method 'wart'"),
        ({"method": "paper", "perplexities": [40]}, "too large"),
        ({"perplexities": [5]}, "t-SNE"),
        ({"options": {"pca": {"n_components": 2}}}, "pca.n_components"),
        ({"history": 3}, "room for 2"),
        ({"previous": SECTORS}, "`previous` must be"),
        ({"steady": True}, "needs earlier groups"),
        ({"feature_weight": 2}, "from 0 to 1"),
        ({"features": figures(SECTORS).add_prefix("X", axis=0)}, "ids are those of the prices"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        classify(**{"returns": RETURNS} | settings)
