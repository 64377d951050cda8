from itertools import combinations

import numpy as np
import pytest

from peermap import InputError, deflated_sharpe_ratio, overfitting_probability, sharpe_ratio

EXAMPLE = {"days": 1250, "trial_variance": 0.5, "skew": -3, "kurtosis": 10, "periods_per_year": 250}


@pytest.mark.parametrize(("trials", "published"), [(100, 0.9004), (46, 0.9505)])
def test_bailey_and_lopez_de_prados_example(trials, published):
    assert round(deflated_sharpe_ratio(2.5, trials=trials, **EXAMPLE), 4) == published


def test_one_trial_is_not_deflated():
    assert deflated_sharpe_ratio(0, trials=1, **EXAMPLE) == 0.5


@pytest.mark.parametrize("change", [{"trials": 0}, {"trial_variance": -1}, {"kurtosis": 7}])
def test_impossible_trials_are_refused(change):
    with pytest.raises(InputError):
        deflated_sharpe_ratio(1, **EXAMPLE | {"trials": 5} | change)


def test_noise_is_overfitted_half_the_time():
    noise = np.random.default_rng(0).normal(size=(200, 160, 5))
    assert np.mean([overfitting_probability(x, 8) for x in noise]) == pytest.approx(0.5, abs=0.05)


def test_a_dominant_strategy_is_never_overfitted():
    returns = np.random.default_rng(0).normal(size=(800, 10))
    returns[:, 3] += 1
    assert overfitting_probability(returns) == 0


def test_identical_strategies_tie():
    assert overfitting_probability(np.tile(np.sin(np.arange(64.0))[:, None], 4)) == 0.5


def test_probability_equals_a_plain_count():
    returns = np.random.default_rng(1).normal(size=(63, 6))
    blocks, below = np.array_split(np.arange(63), 6), []
    for half in combinations(blocks, 3):
        rows = np.concatenate(half)
        later = sharpe_ratio(np.delete(returns, rows, axis=0))
        below.append(later[sharpe_ratio(returns[rows]).argmax()] < np.median(later))
    assert overfitting_probability(returns, 6) == pytest.approx(np.mean(below))


@pytest.mark.parametrize(("shape", "blocks"), [((50, 1), 4), ((50,), 4), ((50, 3), 5), ((9, 3), 4)])
def test_bad_tables_are_refused(shape, blocks):
    with pytest.raises(InputError):
        overfitting_probability(np.random.default_rng(0).normal(size=shape), blocks)
