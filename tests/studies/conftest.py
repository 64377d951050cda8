import pytest

import peermap

# The paper's way to choose and trade. test_defaults.py covers the defaults.
SMALL = {
    "objective": "sharpe",
    "rebalance": 1,
    "cost": 0,
    "groups": [2, 4],
    "perplexities": [4, 9],
    "restarts": 2,
    "training": 120,
    "validation": 40,
    "estimation": 80,
    "refit": 40,
    "random_paths": 3,
    "bootstrap": 50,
    "jobs": 1,
}


@pytest.fixture(scope="session")
def market():
    return peermap.simulate_market(32, 260, 4, seed=1)


@pytest.fixture(scope="session")
def small(market):
    """Settings of a study that takes a moment: three refits, of 40, 40 and 20 test days."""
    return SMALL | {"industries": market.industries}


@pytest.fixture(scope="session")
def capped(small):
    """The same for `backtest` and `weights`, with a model of groups."""
    return small | {"model": "capped-tangency", "method": "raw+pca+ward"}


@pytest.fixture(scope="session")
def unrivalled(capped):
    """The same without benchmarks, for a test that reads only the engine's rows and N_full."""
    return capped | {"industries": None, "benchmarks": [], "full_model": False}


@pytest.fixture(scope="session")
def saved(market, small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return peermap.replicate(market.returns, **small | {"cost": 3}, seeds=2, out=folder)
