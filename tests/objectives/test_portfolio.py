import numpy as np
import pandas as pd
import pytest

from peermap.registry import make

RETURNS = pd.DataFrame(np.random.default_rng(1).normal(0.002, 0.01, (90, 7)))
GROUPINGS = pd.DataFrame([[0, 0, 1, 1, 1, 2, 2], [5, 9, 5, 9, 5, 9, 5]])


def plain_returns(labels, is_rolling):
    groups = RETURNS.T.groupby(labels.to_numpy()).mean().T
    for day in range(60, 90):
        window = groups.iloc[day - 40 : day] if is_rolling else groups.iloc[20:60]
        direction = np.linalg.solve(window.cov(), window.mean())
        yield groups.iloc[day] @ direction / direction.sum()


@pytest.mark.parametrize("weights", ["frozen", "rolling"])
def test_scores_equal_the_plain_calculation(weights):
    settings = {
        "model": make("model", "tangency"),
        "estimation_days": 40,
        "validation_weights": weights,
    }
    returns = pd.DataFrame(
        [plain_returns(row, weights == "rolling") for _, row in GROUPINGS.iterrows()]
    ).T
    data = RETURNS[:60], RETURNS[60:], GROUPINGS
    sharpe = make("objective", "sharpe", **settings).score(*data)
    variance = make("objective", "min-variance", **settings).score(*data)
    np.testing.assert_allclose(sharpe, returns.mean() / returns.std() * np.sqrt(252))
    np.testing.assert_allclose(variance, -252 * returns.var())
