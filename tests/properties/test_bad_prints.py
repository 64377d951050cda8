"""One bad print, of any size and anywhere, changes next to nothing."""

import numpy as np
import pytest

import peermap

# Groups of eleven, so that each company has ten true peers.
PRICES = 100 * (1 + peermap.simulate_market(44, 420, 4).returns).cumprod()
QUICK = {"method": "ward", "groups": 4, "restarts": 1, "training": 120, "validation": 40}
QUICK |= {"benchmarks": [], "full_model": False, "bootstrap": 20, "jobs": 1}
QUICK |= {"model": "equal-weight"}  # only N_full is read


def peers_of(prices, company):
    return set(peermap.peers(prices, company, jobs=1)["company"])


def wealth(prices):
    return (1 + peermap.backtest(prices, **QUICK).returns["N_full"]).prod()


@pytest.fixture(scope="module")
def clean_wealth():
    return wealth(PRICES)


@pytest.mark.parametrize("seed", range(8))
def test_one_bad_print_keeps_the_peers_and_the_wealth(seed, clean_wealth):
    random = np.random.default_rng(seed)
    row = random.integers(len(PRICES))
    row = {0: 0, 1: -1}.get(seed, row)
    column = random.integers(PRICES.shape[1])
    factor = random.choice([1.3, 2, 10, 100, 1000]) ** random.choice([-1, 1])
    prices = PRICES.copy()
    prices.iloc[row, column] *= factor
    company = PRICES.columns[column]
    assert len(peers_of(prices, company) & peers_of(PRICES, company)) >= 8
    assert wealth(prices) == pytest.approx(clean_wealth, rel=0.01)
