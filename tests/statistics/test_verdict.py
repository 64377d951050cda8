import json

import numpy as np
import pandas as pd
import pytest

from peermap import sharpe_ratio
from peermap.statistics.verdict import _validation_figures, judge
from peermap.studies.variants import split_name

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["TS_2", "TS_3", "RND_2", "RND_3", "RNDsel_2", "TS_auto", "MW_full", "N_full", "GICS2"]
RIVALS = "the same model without groups (MW_full) and the groups of GICS2"


def noise(names=NAMES, days=400, seed=0, **means):
    returns = pd.DataFrame(np.random.default_rng(seed).normal(size=(days, len(names))), None, names)
    return 0.01 * (returns + [means.get(name, 0) for name in names])


def verdict_on(returns, correlations=(0.1, -0.2), **columns):
    table = pd.DataFrame(map(split_name, returns), columns=["family", "groups"]).assign(
        strategy=returns.columns, sharpe=sharpe_ratio(returns).array, seed_mean=np.nan,
        seed_sd=np.nan, reversed_days=0, peak_leverage=1.0,
    )  # fmt: skip
    trading = table[["strategy"]].assign(
        turnover=12.0, sharpe_gross=1.0, sharpe_at_10bp=0.25, ruin_days=0
    )
    selections = pd.DataFrame(
        {
            "start": np.arange(len(correlations)) * len(returns) // len(correlations),
            "rank_correlation": correlations,
        }
    ).assign(validation_score=2.0, test_score=0.5)
    return judge(
        returns, table.assign(**columns), trading, selections, periods_per_year=252, seed=0
    )


def said(verdict):
    return " ".join(verdict.sentences)


def test_the_answer_is_about_the_strategy_chosen_in_advance():
    returns = noise(TS_auto=0.4, TS_3=0.8)
    answer = verdict_on(returns).sentences[0]
    assert answer.startswith(
        "An edge is shown: the strategy that could have been chosen in advance (TS_auto) has a "
        f"Sharpe ratio of {sharpe_ratio(returns)['TS_auto']:.2f}"
    )
    assert "TS_3" not in answer


def test_noise_is_rarely_an_edge_though_its_best_often_looks_like_one():
    names = [*(f"TS_{count}" for count in range(2, 12)), "N_full"]
    verdicts = [verdict_on(noise(names, 120, seed)) for seed in range(60)]
    assert sum(verdict.edge for verdict in verdicts) <= 6
    assert sum(verdict.tests["pvalue_bootstrap"].min() <= 0.05 for verdict in verdicts) > 6


def test_a_planted_edge_is_found_and_named():
    verdict = verdict_on(noise(TS_3=0.5))
    assert verdict.edge is True
    assert verdict.sentences[0].startswith("An edge is shown, but not for the strategy that could")
    assert "TS_3 beats equal weights" in said(verdict)
    assert verdict.beats_all is True
    assert f"TS_3 beats {RIVALS} as well." in said(verdict)
    assert verdict.figures["overfitting_probability"] == 0


def test_an_edge_that_random_groups_share_is_flagged():
    assert "random groups could be chance" in said(verdict_on(noise(TS_3=0.5, RND_3=0.5)))


def test_an_edge_that_industries_share_does_not_beat_all():
    verdict = verdict_on(noise(TS_3=0.5, GICS2=0.5))
    assert (verdict.edge, verdict.beats_all) == (True, False)
    assert f"none is shown to beat both {RIVALS}" in said(verdict)


def test_beating_only_a_bad_benchmark_is_no_edge():
    verdict = verdict_on(noise(MW_full=-0.5))
    assert verdict.edge is False
    assert "At least one does beat the same model without groups (MW_full)." in said(verdict)


def test_a_significant_loss_is_no_edge():
    assert not verdict_on(noise(["TS_2", "N_full"], TS_2=-0.5)).edge


def test_random_groups_meet_only_their_own_count():
    tests = verdict_on(noise()).tests
    rivals = tests.groupby("benchmark")["strategy"].agg(list)
    assert (rivals["RND_3"], rivals["RNDsel_2"]) == (["TS_3"], ["TS_2"])
    assert rivals["GICS2"] == ["TS_2", "TS_3", "TS_auto"]
    assert (tests["pvalue_adjusted"] >= tests["pvalue_bootstrap"]).all()


def test_an_industry_level_that_ends_in_a_number_must_still_be_beaten():
    assert not verdict_on(noise([*NAMES, "level_2"], TS_3=0.5, level_2=0.5)).beats_all


def test_a_heavy_day_is_named():
    returns = noise()
    assert "single day" not in verdict_on(returns).sentences[-1]
    returns.loc[9, "MW_full"] = 17.55
    assert "variance of MW_full (100%)" in verdict_on(returns).sentences[-1]


@pytest.mark.parametrize(
    ("correlations", "words"),
    [
        ([0.4, 0.5, 0.45, 0.4, 0.5], "scores do predict"),
        ([1.0, 1.0, 1.0], "(p = 0.125 over refits)"),  # two candidates, in order three times
        ([0.9, -0.3, 0.3], "are not shown to predict"),
        ([0.9], "too few refits"),
    ],
)
def test_validation_predicts_only_if_it_does_so_across_refits(correlations, words):
    assert words in " ".join(verdict_on(noise(), correlations).sentences)


def test_sentences_give_seeds_costs_and_leverage():
    verdict = verdict_on(noise(), seed_mean=0.3, seed_sd=0.41, peak_leverage=1234, reversed_days=3)
    text = " ".join(verdict.sentences)
    for words in ["deviation of 0.41", "from 1.00 to 0.25", "1,234.0", "For 3 days", "TS_auto"]:
        assert words in text


@pytest.mark.parametrize(
    "returns",
    [
        noise(days=2),
        noise(days=20),
        noise(["TS_2"]),
        noise(["N_full"]),
        noise(["TS_auto", "N_full"]),
        noise(["TS_2", "RND_2"]),
        noise().assign(TS_2=np.nan, RND_3=0.0),
        noise().assign(TS_2=0.0, TS_3=0.0, TS_auto=0.0),
        noise().assign(TS_2=lambda frame: frame["N_full"], TS_3=lambda frame: frame["N_full"]),
        noise().assign(TS_2=[0.01] + [0.0] * 399),
        noise() * np.nan,
    ],
)
def test_any_subset_of_rows_gives_a_storable_verdict(returns):
    verdict = verdict_on(returns, [np.nan])
    assert not verdict.edge
    assert verdict.sentences[0].startswith("No ")
    assert "nan" not in json.dumps([verdict.sentences, verdict.figures], allow_nan=False)
    assert verdict.tests.notna().all(axis=None)


def test_a_row_that_mostly_failed_cannot_win_and_is_named():
    failed = np.array([260 * (name == "TS_3") for name in NAMES])
    verdict = verdict_on(noise(TS_3=0.5), failed_days=failed, failed_share=failed / 400)
    assert not verdict.edge
    assert "TS_3 (260 days, 65% of the test)" in verdict.sentences[1]
    assert "TS_3" not in " ".join([verdict.sentences[0], *verdict.sentences[2:]])


def test_rows_with_the_same_returns_were_tried_once():
    returns = noise().assign(TS_auto=lambda frame: frame["TS_2"])
    assert "allowing for the 2 tried" in said(verdict_on(returns))
    assert "allowing for" not in said(verdict_on(returns.assign(TS_3=returns["TS_2"])))


def test_a_refit_counts_by_its_test_days_and_a_stub_not_at_all():
    selections = pd.DataFrame({"start": [0, 300, 400], "test_score": [1.0, 3.0, -90.0]})
    selections = selections.assign(validation_score=2.0, rank_correlation=[0.2, -0.2, 1.0])
    figures = _validation_figures(selections, pd.RangeIndex(403))
    assert figures["winner_test_score"] == pytest.approx(1.5)
    assert figures["rank_correlation"] == pytest.approx(0.1)
