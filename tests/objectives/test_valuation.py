import numpy as np
import pandas as pd
import pytest

from peermap.objectives.valuation import MeanSquaredError, MedianAbsoluteError, group_yields


def test_group_yields_match_a_plain_loop():
    random = np.random.default_rng(0)
    yields = np.where(random.random(60) < 0.2, np.nan, random.random(60))
    labels = random.integers(-1, 12, 60)
    for company, found in enumerate(group_yields(yields, labels)):
        others = ~np.isnan(yields) & (np.arange(60) != company)
        peers = others & (labels == labels[company]) & (labels >= 0)
        assert found == pytest.approx(yields[peers if peers.sum() >= 3 else others].mean())


def test_known_errors():
    # The peers' multiples of 10, 20 and 20 have a harmonic mean of 15; the loss is left out.
    table = pd.DataFrame(
        {"market_cap": [10, 20, 20, 5, 10, 15, 30, 9], "earnings": [1, 1, 1, -1, 1, 1, 1, -1]}
    )
    arguments = table[:4], table[4:], pd.DataFrame([[0] * 8])
    assert MedianAbsoluteError().score(*arguments) == pytest.approx([-0.5])
    assert MeanSquaredError("earnings").score(*arguments) == pytest.approx([-0.5 / 3])
