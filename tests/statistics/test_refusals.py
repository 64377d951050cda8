"""An argument of the wrong type gives a message that names it."""

import numpy as np
import pandas as pd
import pytest

import peermap

RETURNS = pd.DataFrame(
    np.random.default_rng(0).normal(0, 0.01, size=(60, 2)),
    pd.bdate_range("2020-01-01", periods=60),
    ["a", "b"],
)
A = RETURNS["a"]
B = RETURNS["b"]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: peermap.sharpe_ratio(RETURNS.reset_index()), "returns"),
        (lambda: peermap.sharpe_ratio(0.1), "returns"),
        (lambda: peermap.sharpe_ratio(A, "daily"), "periods_per_year"),
        (lambda: peermap.overfitting_probability(RETURNS, 4.0), "blocks"),
        (lambda: peermap.romano_wolf(RETURNS, "a", seed=-1), "seed"),
        (lambda: peermap.model_confidence_set(RETURNS, seed=-1), "seed"),
        (lambda: peermap.sharpe_difference(A, B, "bootstrap", block_size=3, seed=1.5), "seed"),
        (lambda: peermap.factor_alphas(A, B.to_frame(), risk_free=0.01), "risk_free"),
    ],
)
def test_the_argument_is_named(call, name):
    with pytest.raises(peermap.InputError, match=f"`{name}`"):
        call()
