import numpy as np
import pytest

import peermap
from peermap.embedders import features

RETURNS = peermap.simulate_market(30, 505, 3).returns


def test_a_constant_column_is_standardised_to_zero():
    assert not features.standardise(np.full((7, 2), 0.1)).any()


def test_residuals_are_unrelated_to_the_market():
    market = RETURNS.mean(axis=1).to_numpy()
    np.testing.assert_allclose(market @ features.market_residuals(RETURNS.to_numpy()), 0, atol=1e-9)


def test_cleaning_caps_jumps_discounts_old_days_and_ignores_units():
    returns = RETURNS.to_numpy().copy()
    returns[[0, -1], 0] = 5
    cleaned = features.cleaned(returns)
    # The first day is 504 rows old, which is four times the age at which a day counts half.
    assert cleaned[[0, -1], 0] ** 2 == pytest.approx([9 / 5, 9])
    np.testing.assert_allclose(features.cleaned(100 * returns), cleaned)


def test_a_table_is_scaled_whatever_its_units_tails_and_gaps():
    table = np.random.default_rng(0).normal(size=(200, 3))
    table[0, 0], table[1, 1], table[:, 2] = 1e6, np.nan, 4
    scaled = features.scale_table(table)
    np.testing.assert_allclose(features.scale_table(table * [1e9, 1e-3, 1] + 5), scaled, atol=1e-6)
    assert scaled[1:, 0].std() > 0.5
    assert np.isfinite(scaled).all()


def test_unknown_features_are_refused():
    with pytest.raises(peermap.InputError, match="cleaned"):
        features.to_features(RETURNS, "clean")
