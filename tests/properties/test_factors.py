"""The signs and rotations that an eigensolver is free to choose change nothing."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from peermap.embedders.pca import fit_factors
from peermap.testing import strategies

RETURNS = strategies.returns(companies=(5, 50))
MATRICES = st.sampled_from(["correlation", "covariance"])


@given(RETURNS, MATRICES, strategies.rotations(3))
def test_flipped_and_rotated_loadings_reconstruct_the_same_returns(returns, on, rotation):
    factors = fit_factors(returns[:20], 3, on=on)
    turned = replace(factors, loadings=factors.loadings @ rotation)
    assert np.allclose(turned.reconstruct(returns[20:]), factors.reconstruct(returns[20:]))


@given(RETURNS, MATRICES, st.floats(1e-3, 1e3), st.data())
def test_reconstructions_follow_scaled_and_reordered_returns(returns, on, scale, data):
    returns, order = returns.to_numpy(), data.draw(st.permutations(range(returns.shape[1])))
    changed = returns[:, order] * scale
    expected = fit_factors(returns, 3, on=on).reconstruct(returns)[:, order]
    assert np.allclose(fit_factors(changed, 3, on=on).reconstruct(changed) / scale, expected)
