import numpy as np
import pandas as pd
import pytest

from peermap.statistics.sharpe import bootstrap_standard_error, has_heavy_day, sharpe_ratio

pytestmark = pytest.mark.filterwarnings("error")


def test_sharpe_ratio_uses_the_sample_deviation_and_annualises():
    assert sharpe_ratio([0.01, 0.02, 0.03]) == pytest.approx(2 * np.sqrt(252))
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [-1, -2, -3]})
    assert sharpe_ratio(frame, 4).to_dict() == pytest.approx({"a": 4, "b": -4})


@pytest.mark.parametrize("returns", [[0.0] * 9, [0.1] * 1259, [0.1], [], [0.1, np.nan, 0.2]])
def test_sharpe_ratio_is_nan_where_there_is_none(returns):
    assert np.isnan(sharpe_ratio(returns))


def test_standard_error_equals_plain_resampling():
    returns = np.random.default_rng(0).standard_t(4, (80, 3)) + 0.2
    draws = np.random.default_rng(5).integers(80, size=(200, 80))
    expected = np.std([sharpe_ratio(returns[rows], 12) for rows in draws], axis=0, ddof=1)
    assert bootstrap_standard_error(returns, 12, samples=200, seed=5) == pytest.approx(expected)


def test_standard_error_of_five_normal_years_is_near_theory():
    returns = np.random.default_rng(0).normal(size=(1260, 1))
    assert bootstrap_standard_error(returns, seed=0)[0] == pytest.approx(5**-0.5, rel=0.08)


def test_a_broken_series_leaves_the_others_standard_errors():
    returns = np.random.default_rng(0).normal(size=(50, 4))
    returns[:, 0], returns[3, 1], returns[1:, 2] = 0.01, np.nan, 0
    assert np.isnan(bootstrap_standard_error(returns, seed=0)).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("days", [24, 1259])
def test_only_an_extraordinary_day_is_heavy(days):
    returns = np.random.default_rng(0).normal(size=(days, 50))
    returns[7, 0] = 17
    assert has_heavy_day(returns).sum() == (days > 25)
