import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import peermap
from peermap import InputError
from peermap.statistics.quality import pair_correlations, peer_correlations, peer_r2

MARKET = peermap.simulate_market(40, 530, 4)
RETURNS, DATES = MARKET.returns, MARKET.returns.index


def compare(returns=RETURNS, methods="default", n_groups=None, **settings):
    return peermap.compare(returns, methods, n_groups, training=200, test=100, jobs=1, **settings)


def score(returns, groups):
    return peer_r2(peer_correlations(returns[groups.index].to_numpy(), groups.to_numpy()[None]))[0]


def test_methods_meet_each_industry_level_at_its_number_of_groups():
    result = compare(methods={"ours": "default", "theirs": KMeans()}, industries=MARKET.industries)
    table = result.table.set_index(["groups", "method"])
    assert table.index.tolist() == [
        (k, name) for k, level in [(4, "SIM2"), (8, "SIM4")] for name in ("ours", "theirs", level)
    ]
    found = table.loc[(4, "ours"), ["ratio", "industry_ari", "refit_stability", "seed_stability"]]
    assert found.tolist() == pytest.approx([1] * 4)
    assert table.loc[(4, "ours"), "ratio_se"] == pytest.approx(0)
    yearly = [score(RETURNS.iloc[start : start + 100], MARKET.sectors) for start in (200, 300, 400)]
    assert table.loc[(4, "SIM2"), "peer_r2"] == pytest.approx(np.mean(yearly))
    assert table.loc[(4, "SIM2"), "peer_r2_se"] == pytest.approx(np.std(yearly, ddof=1) / 3**0.5)


def test_a_period_scores_what_classify_gave_on_its_date():
    returns = RETURNS.copy()
    returns.iloc[350:, 0] = returns.iloc[:220, 1] = np.nan
    periods = compare(returns, n_groups=7).periods
    groups = peermap.classify(returns, 7, as_of=DATES[299], training=200).groups
    assert periods["peer_r2"][1] == pytest.approx(score(returns.iloc[300:400], groups))
    assert periods["companies"].tolist() == [39, 40, 39]
    assert compare(returns, n_groups=7, complete=True).periods["companies"].tolist() == [38] * 3


def test_a_correction_counts_from_its_date():
    gone = RETURNS.columns[0]
    corrections = pd.DataFrame({"date": [f"{DATES[349]:%F}"], "action": "exclude", "company": gone})
    scores = compare(n_groups=4, corrections=corrections).periods["peer_r2"]
    halves = [
        score(RETURNS.iloc[300:350], MARKET.sectors),
        score(RETURNS.iloc[350:400], MARKET.sectors.drop(gone)),
    ]
    assert scores[0] == pytest.approx(score(RETURNS.iloc[200:300], MARKET.sectors))
    assert scores[1] == pytest.approx(np.mean(halves))


def test_scoring_starts_once_the_features_are_known():
    features = MARKET.sectors.to_frame("size").assign(as_of=DATES[250])
    assert compare(n_groups=4, features=features).periods["as_of"].tolist() == [*DATES[[299, 399]]]


def test_a_grid_is_chosen_from_the_past():
    returns = peermap.simulate_market(40, 530, 8, sector_strength=2).returns
    grid, best = (
        compare(returns, "pca", 8, options={"pca": {"n_components": axis}}) for axis in ([1, 7], 7)
    )
    assert grid.periods["peer_r2"].tolist() == best.periods["peer_r2"].tolist()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"returns": RETURNS.iloc[:250]}, r"200 training \+ 100 test returns = 300"),
        ({"features": MARKET.sectors.to_frame("size")}, "later knowledge"),
        ({"methods": ["ward", "ward"]}, "each once"),
        ({"n_groups": 41}, "more groups"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        compare(**settings)


@pytest.mark.parametrize(
    ("lengths", "first", "periods"),
    [({}, 265, 3), ({"test": 50}, 265, 5), ({"training": 500}, 500, 3)],
)
def test_lengths_that_are_not_given_fit_a_short_sample(lengths, first, periods):
    board = peermap.compare(RETURNS, "ward", 4, **lengths).periods
    assert (board["as_of"].iloc[0], len(board)) == (DATES[first - 1], periods)


def test_pair_correlations_are_pandas():
    returns = peermap.simulate_market(210, 30, 3).returns
    returns = returns.mask(np.random.default_rng(0).random(returns.shape) < 0.5)
    returns = returns.assign(still=0.01, absent=np.nan)
    ours = pair_correlations(returns.to_numpy(), least_days=6)
    assert np.allclose(ours, returns.corr(min_periods=6), equal_nan=True)
